//! Assignments, increments, and what can be written to (§5.8).

use super::ValueUse;
use crate::ast::{self, BinaryOp, UnaryOp};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{Direction, ExprId, ExprKind, Flags, Number, Storage, Type};
use crate::language::{ScalarType, Stage};
use crate::lower::Lowerer;
use crate::lower::builder::Root;
use crate::lower::symbols::Binding;
use crate::ops::Operation;

impl Lowerer<'_> {
    pub(super) fn lower_assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: ast::ExprId,
        value: ast::ExprId,
        value_use: ValueUse,
        span: Span,
    ) -> ExprId {
        let lvalue = self.lower_expression(target);
        let operand = self.builder.mark_operand(lvalue);
        let mut value = self.lower_expression(value);
        self.builder.preserve_order(&[operand], |_| true);
        let ty = self.builder.ty(lvalue);
        let direction = if op.is_some() { Direction::InOut } else { Direction::Out };
        if !self.check_write(target, lvalue, direction)
            || !self.type_checker().check_whole_value(ty, "assignment", span)
        {
            return self.builder.create_poison(span);
        }
        if let Some(op) = op {
            self.builder.materialize_indices(lvalue);
            value = self.type_checker().apply_binary(op, lvalue, value, span);
            if !self.builder.ty(value).is_poison() && self.builder.ty(value) != ty {
                let (result, target) = (self.quote_type(self.builder.ty(value)), self.quote_type(ty));
                let message = format!("`{}=` gives {result} here, but its target is {target}", op.text());
                return self.fail(Code::TYPE_MISMATCH, span, message);
            }
        }
        value = self.type_checker().coerce(value, ty, "the target");
        if value_use == ValueUse::Used {
            value = self.builder.copy_to_temporary(value);
        }
        self.builder.store(lvalue, value, span);
        value
    }

    pub(super) fn lower_increment(
        &mut self,
        op: UnaryOp,
        target: ast::ExprId,
        lvalue: ExprId,
        value_use: ValueUse,
        span: Span,
    ) -> ExprId {
        let ty = self.builder.ty(lvalue);
        let Some(number) = ty.number().filter(|_| self.check_write(target, lvalue, Direction::InOut)) else {
            return self.builder.create_poison(span);
        };
        self.builder.materialize_indices(lvalue);
        let is_postfix = matches!(op, UnaryOp::PostIncrement | UnaryOp::PostDecrement);
        let before =
            if value_use == ValueUse::Used && is_postfix { self.builder.copy_to_temporary(lvalue) } else { lvalue };
        let one = self.builder.create_constant(Type::INT, &[1], span);
        let one = match number.scalar {
            ScalarType::Int => one,
            scalar => {
                self.builder.create_operation(Operation::Construct, &[one], Number::vector(scalar, 1).into(), span)
            }
        };
        let is_up = matches!(op, UnaryOp::PreIncrement | UnaryOp::PostIncrement);
        let mut after = self.builder.create_unfolded(
            if is_up { Operation::Add } else { Operation::Subtract },
            &[before, one],
            ty,
            span,
        );
        if value_use == ValueUse::Used && !is_postfix {
            after = self.builder.copy_to_temporary(after);
        }
        self.builder.store(lvalue, after, span);
        if is_postfix { before } else { after }
    }

    /// Checks and records a write to `lvalue`, which `target` was lowered to. Returns whether it is allowed.
    pub(super) fn check_write(&mut self, target: ast::ExprId, lvalue: ExprId, direction: Direction) -> bool {
        let root = self.builder.find_root(lvalue);
        let span = self.ast[target].span;
        if direction == Direction::Out {
            self.forget_read(root.expression);
        }
        if self.builder.ty(lvalue).is_poison() {
            return false;
        }
        if let Some(error) = self.find_write_error(target, lvalue, root) {
            self.reporter.report(error);
            return false;
        }
        let storage = root.variable.map(|id| {
            self.flow.record_write(id);
            self.builder.module.variables[id].usage.first_write.get_or_insert(span);
            self.builder.module.variables[id].storage
        });
        if !matches!(storage, Some(Storage::Local | Storage::Parameter(_))) {
            self.function.record_global_write();
        }
        true
    }

    fn find_write_error(&self, target: ast::ExprId, lvalue: ExprId, root: Root) -> Option<Diagnostic> {
        let span = self.ast[target].span;
        let create_error = |message: String| Some(Diagnostic::new(Code::NOT_ASSIGNABLE, span, message));
        let mut base = target;
        while let ast::ExprKind::Field { base: inner, .. } | ast::ExprKind::Index { base: inner, .. } =
            self.ast[base].kind
        {
            base = inner;
        }
        if self.builder.repeats_component(lvalue) {
            return create_error("cannot write to a swizzle that names a component twice".to_owned());
        }
        let is_read_only = root.flags.contains(Flags::READ_ONLY);
        let name = match self.ast[base].kind {
            _ if root.is_through_reference && !is_read_only => return None,
            ast::ExprKind::Name(name) => name,
            _ => return create_error("cannot write to this: it is a value, not a variable".to_owned()),
        };
        let reason = match root.variable.map(|id| &self.builder.module.variables[id]) {
            _ if is_read_only => "`readonly`",
            _ if root.flags.contains(Flags::CONST) => "`const`",
            None => Storage::Constant.description(),
            Some(variable) if matches!(variable.storage, Storage::Input | Storage::Uniform | Storage::Constant) => {
                variable.storage.description()
            }
            Some(variable)
                if self.setup.stage == Stage::TessControl
                    && variable.is_per_vertex(self.setup.stage)
                    && !self.is_own_vertex(lvalue) =>
            {
                return create_error(
                    "a tessellation control shader writes only the vertex at `gl_InvocationID`".to_owned(),
                );
            }
            Some(_) => return None,
        };
        let diagnostic = create_error(format!("cannot write to `{}`, which is {reason}", self.reporter.text(name)))?;
        Some(match self.scopes.find(name) {
            Some(entry) if matches!(entry.binding, Binding::Variable(_) | Binding::Member(..)) => {
                diagnostic.with_label(entry.span, "declared here")
            }
            _ => diagnostic,
        })
    }

    /// §4.3.6.
    fn is_own_vertex(&self, lvalue: ExprId) -> bool {
        match self.builder.kind(lvalue) {
            ExprKind::Index(base, index) if matches!(self.builder.kind(base), ExprKind::Variable(_)) => {
                match self.builder.kind(index) {
                    ExprKind::Variable(id) => self.builder.module.variables[id]
                        .name
                        .is_none_or(|name| self.reporter.text(name) == "gl_InvocationID"),
                    _ => false,
                }
            }
            ExprKind::Index(base, _) | ExprKind::Field(base, _) | ExprKind::Swizzle(base, _) => {
                self.is_own_vertex(base)
            }
            _ => false,
        }
    }

    /// The name at `root` looked like a read, but the value is not needed.
    pub(super) fn forget_read(&mut self, root: ExprId) {
        self.flow.forget_read(root);
        if !self.expressions.write_only_reads.is_empty() {
            self.expressions.write_only_reads.remove(&root);
        }
    }

    /// §4.10.
    pub fn report_write_only_reads(&mut self) {
        let mut reads: Vec<_> = self.expressions.write_only_reads.drain().collect();
        reads.sort_by_key(|(root, _)| root.as_u32());
        for (_, span) in reads {
            self.reporter.error(Code::MEMORY_ACCESS, span, "cannot read this, which is `writeonly`");
        }
    }
}
