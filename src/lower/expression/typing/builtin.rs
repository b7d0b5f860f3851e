//! The rules of built-in functions that their signatures do not express (§8).

use super::TypeChecker;
use crate::diagnostics::{Code, Span};
use crate::hir::{ExprId, ExprKind, Flags, TextureCall, Type, VariableId, VulkanType};
use crate::lower::builtins::{Offsets, Signature, TextureFunction};
use crate::lower::features;
use crate::ops::{AtomicOp, Intrinsic, Operation, TextureOp};

impl TypeChecker<'_, '_> {
    /// Gives the result of the operation `result`, and writes that of each of `outputs` to an `out` argument.
    pub fn emit_with_outputs(
        &mut self,
        result: Option<Operation>,
        outputs: &[Operation],
        signature: &Signature,
        values: &[ExprId],
        span: Span,
    ) -> ExprId {
        let (inputs, lvalues) = values.split_at(values.len() - outputs.len());
        for &input in inputs {
            self.builder.materialize(input);
        }
        for ((&operation, &lvalue), &ty) in outputs.iter().zip(lvalues).zip(&signature.parameters[inputs.len()..]) {
            let value = self.builder.create_operation(operation, inputs, ty, span);
            self.store_converted(lvalue, value);
        }
        match result {
            Some(operation) => self.builder.create_unfolded(operation, inputs, signature.result, span),
            None => self.builder.create_void(span),
        }
    }

    /// §4.10.
    pub fn check_image_access(&mut self, intrinsic: Intrinsic, name: &str, image: ExprId) {
        let root = self.builder.find_root(image);
        let span = self.builder.span(image);
        let reads = matches!(intrinsic, Intrinsic::ImageLoad | Intrinsic::ImageAtomic(_));
        let writes = matches!(intrinsic, Intrinsic::ImageStore | Intrinsic::ImageAtomic(_));
        let format = root.variable.and_then(|id| self.builder.module.variables[id].qualifiers.format);
        if reads && root.flags.contains(Flags::WRITE_ONLY) {
            self.reporter.error(Code::MEMORY_ACCESS, span, format!("`{name}` reads the image, which is `writeonly`"));
        } else if writes && root.flags.contains(Flags::READ_ONLY) {
            self.reporter.error(Code::MEMORY_ACCESS, span, format!("`{name}` writes the image, which is `readonly`"));
        } else if let (Intrinsic::ImageAtomic(op), Some(format)) = (intrinsic, format)
            && !format.supports_atomics()
            && self.setup.is_es()
        {
            let formats = if op == AtomicOp::Exchange { "`r32i`, `r32ui` or `r32f`" } else { "`r32i` or `r32ui`" };
            self.reporter.error(Code::BAD_ARGUMENT, span, format!("`{name}` needs an image whose format is {formats}"));
        }
    }

    /// §4.10: a call may add memory qualifiers, but drop only `restrict`, and under the extension not even that.
    pub fn check_image_argument(&mut self, image: ExprId, parameter: VariableId) {
        let droppable = if self.setup.at_least(420, 310) { Flags::RESTRICT } else { Flags::empty() };
        let kept = self.builder.module.variables[parameter].qualifiers.flags | droppable;
        if let Some((word, _)) =
            (self.builder.find_root(image).flags & Flags::MEMORY).difference(kept).iter_names().next()
        {
            let word = word.replace('_', "").to_lowercase();
            let message = format!("this image is `{word}`, but the parameter is not");
            self.reporter.error(Code::MEMORY_ACCESS, self.builder.span(image), message);
        }
    }

    /// The value of `what`, which must be a constant below `bound`.
    pub fn expect_constant_below(&mut self, value: ExprId, bound: u32, what: &str) -> u8 {
        let number = self.builder.as_integer(value).filter(|number| (0..bound.into()).contains(number));
        if self.expect_constant(value, what) && number.is_none() {
            let message = format!("{what} must be from 0 to {}", bound - 1);
            self.reporter.error(Code::BAD_ARGUMENT, self.builder.span(value), message);
        }
        number.unwrap_or(0) as u8
    }

    pub fn create_texture_call(
        &mut self,
        function: TextureFunction,
        values: &[ExprId],
        ty: Type,
        span: Span,
    ) -> ExprId {
        let (Type::Sampler(kind) | Type::Vulkan(VulkanType::Texture(kind))) = self.builder.ty(values[0]) else {
            return self.builder.create_poison(span);
        };
        let mut rest = values[1..].iter().copied();
        let mut take = |is_present: bool| if is_present { rest.next() } else { None };
        let mut call = TextureCall {
            op: function.op,
            sampler: values[0],
            projective: function.projective,
            coordinate: take(function.has_coordinate()),
            reference: take(function.has_separate_reference(kind)),
            level: take(function.has_level(kind)),
            gradients: take(function.op == TextureOp::SampleGrad).and_then(|along_x| Some([along_x, take(true)?])),
            offset: take(function.offsets != Offsets::None),
        };
        let is_gather = matches!(function.op, TextureOp::Gather(_));
        match rest.next() {
            Some(component) if is_gather => {
                call.op = TextureOp::Gather(self.expect_constant_below(component, 4, "the component"))
            }
            bias => call.level = call.level.or(bias),
        }
        if let Some(offset) = call.offset
            && !(is_gather && function.offsets == Offsets::One && self.setup.meets(features::GPU_SHADER_5))
        {
            self.expect_constant(offset, "the offset");
        }
        let texture = self.builder.module.textures.push(call);
        self.builder.push(ExprKind::Texture(texture), ty, span)
    }
}
