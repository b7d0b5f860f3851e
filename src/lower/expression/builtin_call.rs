//! Calls of built-in functions (§8).

use smallvec::SmallVec;

use super::call::Arguments;
use crate::ast::{self, Literal, Name};
use crate::diagnostics::{Code, Span};
use crate::hir::{Direction, ExprId, ExprKind, InstructionKind, Storage, Type, maximum};
use crate::language::{NEVER, Stage};
use crate::lower::Lowerer;
use crate::lower::builtins::{BuiltinFunction, ConstantArgument, Meaning, Signature};
use crate::ops::{Intrinsic, Operation};

impl Lowerer<'_> {
    pub(super) fn lower_builtin_call(
        &mut self,
        builtin: &BuiltinFunction,
        signature: &Signature,
        arguments: &Arguments<'_>,
    ) -> ExprId {
        let ty = signature.result;
        let span = arguments.span;
        self.reporter.require(builtin.availability.needs, span, format_args!("`{}`", builtin.name));
        let takes_lvalue = self.check_lvalue_argument(builtin, signature, arguments);
        let direction = |index| match index {
            0 if takes_lvalue => Direction::InOut,
            _ if signature.is_output(index) => Direction::Out,
            _ => Direction::In,
        };
        let parameters: SmallVec<_, 6> =
            signature.parameters.iter().enumerate().map(|(index, &ty)| (ty, direction(index))).collect();
        let Some(values) = self.pass_arguments(arguments, &parameters) else { return self.builder.create_poison(span) };
        match builtin.constant_argument {
            Some(ConstantArgument::Stream) => {
                _ = self.type_checker().expect_constant_below(values[0], maximum::STREAMS, "the stream")
            }
            Some(ConstantArgument::ClusterSize) => {
                _ = self.type_checker().expect_constant(values[1], "the size of a cluster")
            }
            None => {}
        }
        match builtin.meaning {
            // GLSL 1.10 has no function calls in constant expressions.
            Meaning::Operation(operation) if !self.setup.at_least(120, 100) && !self.setup.dialect.lenient => {
                self.builder.create_unfolded(operation, &values, ty, span)
            }
            Meaning::Operation(operation) => self.builder.create_operation(operation, &values, ty, span),
            Meaning::WithOutput(first, second) => {
                self.type_checker().emit_with_outputs(Some(first), &[second], signature, &values, span)
            }
            Meaning::MultiplyExtended => self.type_checker().emit_with_outputs(
                None,
                &[Operation::MultiplyHigh, Operation::Multiply],
                signature,
                &values,
                span,
            ),
            Meaning::Texture(function) => self.type_checker().create_texture_call(function, &values, ty, span),
            Meaning::Image(intrinsic) => {
                self.type_checker().check_image_access(intrinsic, builtin.name, values[0]);
                self.emit_intrinsic(intrinsic, &values, ty, span)
            }
            // §4.3.3: the derivatives of a constant are a constant.
            Meaning::Intrinsic(
                Intrinsic::DerivativeX { .. } | Intrinsic::DerivativeY { .. } | Intrinsic::Width { .. },
            ) if self.builder.as_constant(values[0]).is_some() && self.setup.at_least(120, 100) => {
                self.builder.create_constant(ty, &[0; 4][..self.builder.module.types.components(ty)], span)
            }
            Meaning::Intrinsic(intrinsic) => self.emit_intrinsic(intrinsic, &values, ty, span),
            Meaning::SubpassLoad | Meaning::Printf => {
                self.emit_intrinsic(Intrinsic::Unsupported(builtin.name), &values, ty, span)
            }
            // §8.15 defines noise as zero, and not as constant.
            Meaning::Noise => {
                let zero = self.builder.create_constant(Type::FLOAT, &[0], span);
                self.builder.create_unfolded(Operation::Construct, &[zero], ty, span)
            }
            Meaning::FixedTransform => {
                let [matrix, vertex] = ["gl_ModelViewProjectionMatrix", "gl_Vertex"].map(|name| {
                    let symbol = self.reporter.intern(name);
                    self.lower_name(Name { symbol, span })
                });
                self.type_checker().apply_binary(ast::BinaryOp::Multiply, matrix, vertex, span)
            }
        }
    }

    /// Checks the first argument of the functions that need a certain kind of variable. Returns whether they write it.
    fn check_lvalue_argument(
        &mut self,
        builtin: &BuiltinFunction,
        signature: &Signature,
        arguments: &Arguments<'_>,
    ) -> bool {
        use Intrinsic::{Atomic, InterpolateAtCentroid, InterpolateAtOffset, InterpolateAtSample};
        let (Meaning::Intrinsic(intrinsic), Some(first)) = (builtin.meaning, arguments.operands.first()) else {
            return false;
        };
        let lvalue = first.value;
        let root = self.builder.find_root(first.value);
        let storage = root
            .variable
            .map(|id| self.builder.module.variables[id].storage)
            .filter(|_| self.builder.ty(lvalue) == signature.parameters[0]);
        let needed = match intrinsic {
            Atomic(_) if self.builder.ty(lvalue) == Type::AtomicCounter => return false,
            Atomic(_) if root.is_through_reference || matches!(storage, Some(Storage::Buffer | Storage::Shared)) => {
                return true;
            }
            Atomic(_) => "a buffer or shared variable of exactly the type of the result",
            InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset => {
                let is_swizzle = matches!(self.builder.kind(lvalue), ExprKind::Swizzle(..))
                    && matches!(self.ast[arguments.source[0]].kind, ast::ExprKind::Field { .. });
                match storage {
                    Some(Storage::Input) if is_swizzle && !self.setup.at_least(440, NEVER) => {
                        "an input without a swizzle"
                    }
                    Some(Storage::Input) => return false,
                    _ => "an input of the shader",
                }
            }
            _ => return false,
        };
        let message = format!("the first argument of `{}` must be {needed}", builtin.name);
        self.reporter.error(Code::BAD_ARGUMENT, self.builder.span(lvalue), message);
        false
    }

    fn emit_intrinsic(&mut self, intrinsic: Intrinsic, values: &[ExprId], ty: Type, span: Span) -> ExprId {
        use Intrinsic::*;
        match intrinsic {
            DerivativeX { .. }
            | DerivativeY { .. }
            | Width { .. }
            | InterpolateAtCentroid
            | InterpolateAtSample
            | InterpolateAtOffset => {}
            VoteAny | VoteAll | VoteEqual | CounterLoad | ImageSize | ImageSamples | ImageLoad => {}
            Unsupported(name) => self.builder.module.mark_unsupported(span, name),
            _ => self.record_global_effect(),
        }
        // §8.16.
        if intrinsic == Barrier && self.setup.stage == Stage::TessControl && !self.is_at_top_of_main() {
            let message = "in a tessellation control shader, `barrier` must be in `main`, outside control flow \
                and before any `return`";
            self.reporter.error(Code::BAD_ARGUMENT, span, message);
        }
        let result = (ty != Type::Void).then(|| self.builder.declare_temporary(ty, span));
        let arguments = self.builder.module.add_list(values);
        self.builder.emit(InstructionKind::Intrinsic { intrinsic, arguments, result }, span);
        self.builder.read_result(result, span)
    }

    /// GL_EXT_debug_printf. It prints nothing here, as on a device without the validation layer.
    pub(super) fn lower_printf(&mut self, format: ast::ExprId, values: &[ast::ExprId], span: Span) -> ExprId {
        if !matches!(self.ast[format].kind, ast::ExprKind::Literal(Literal::String(_))) {
            let message = "the first argument of `debugPrintfEXT` must be a string";
            self.reporter.error(Code::BAD_ARGUMENT, self.ast[format].span, message);
        }
        for &value in values {
            self.lower_expression(value);
        }
        self.builder.create_void(span)
    }
}
