//! Names, members, subscripts and methods (§5.5 to §5.7).

use crate::ast::{self, List, Name};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{ExprId, ExprKind, Flags, Role, Storage, StructId, Target, Type, VariableId, VulkanType};
use crate::lower::Lowerer;
use crate::lower::symbols::{Binding, NameKind};

impl Lowerer<'_> {
    pub(super) fn lower_name(&mut self, name: Name) -> ExprId {
        let binding = match self.scopes.find(name.symbol) {
            Some(entry) => entry.binding,
            None => match self.resolve_predeclared(name) {
                Some(variable) => Binding::Variable(variable),
                None => return self.builder.create_poison(name.span),
            },
        };
        self.name_resolver().record_use(name.span, binding);
        match binding {
            Binding::Variable(variable) => self.use_variable(variable, name.span),
            Binding::Member(block, field) => {
                let block = self.use_variable(block, name.span);
                self.select_member(block, field, name.span)
            }
            _ => {
                self.name_resolver().report_unknown_name(name, NameKind::Variable);
                self.builder.create_poison(name.span)
            }
        }
    }

    pub fn use_variable(&mut self, id: VariableId, span: Span) -> ExprId {
        let variable = &mut self.builder.module.variables[id];
        variable.usage.first_use.get_or_insert(span);
        let ty = variable.ty;
        if let (Storage::Constant, Some(value)) = (variable.storage, variable.value) {
            return self.builder.push(ExprKind::Constant(value), ty, span);
        }
        let expression = self.builder.push(ExprKind::Variable(id), ty, span);
        self.flow.record_read(id, expression, span);
        expression
    }

    pub(super) fn lower_selection(&mut self, base: ast::ExprId, name: Name, span: Span) -> ExprId {
        let base = self.lower_expression(base);
        let ty = self.builder.ty(base);
        match (ty, ty.number()) {
            (Type::Poison, _) => base,
            (_, Some(number)) if !number.is_matrix() => self.type_checker().select_swizzle(base, number, name, span),
            (Type::Struct(id) | Type::Vulkan(VulkanType::Reference(id)), _) => {
                self.select_named_member(base, id, name, span)
            }
            _ => {
                let message = format!("{} has no member `{}`", self.quote_type(ty), self.reporter.text(name.symbol));
                let diagnostic = Diagnostic::new(Code::UNKNOWN_MEMBER, name.span, message);
                self.fail_with(match (ty, self.reporter.text(name.symbol)) {
                    (Type::Array(_), "length") => diagnostic.with_fix("call it", name.span.after(), "()"),
                    (Type::Array(_), _) => diagnostic.with_note("this is an array: pick an element first"),
                    _ => diagnostic,
                })
            }
        }
    }

    fn select_named_member(&mut self, base: ExprId, id: StructId, name: Name, span: Span) -> ExprId {
        if let Some((index, _)) = self.builder.module.types.field_named(id, name.symbol) {
            self.indexer.record(name.span, Role::Use, || Some(Target::Field(id, index)));
            return self.select_member(base, index, span);
        }
        let fields = &self.builder.module.types.structs[id].fields;
        if fields.is_empty() || self.reporter.may_be_declared(name.symbol) {
            return self.builder.create_poison(span);
        }
        let word = self.reporter.text(name.symbol);
        let message = format!("{} has no member `{word}`", self.quote_type(self.builder.ty(base)));
        let diagnostic = Diagnostic::new(Code::UNKNOWN_MEMBER, name.span, message);
        let candidates =
            fields.iter().filter(|_| !self.reporter.should_omit_hints()).map(|field| self.reporter.text(field.name));
        self.fail_with(diagnostic.with_suggestion(word, candidates))
    }

    fn select_member(&mut self, base: ExprId, index: u32, span: Span) -> ExprId {
        let Some(field) = self.builder.module.field(base, index) else { return self.builder.create_poison(span) };
        let ty = field.ty;
        let flags = field.qualifiers.flags;
        if let (Some(range), Type::Struct(id)) = (self.builder.as_constant(base), self.builder.ty(base))
            && let Some((_, offset)) = self.builder.module.types.field_named(id, field.name)
        {
            return self.builder.extract_constant(range, offset, ty, span);
        }
        let member = self.builder.push(ExprKind::Field(base, index), ty, span);
        if flags.contains(Flags::WRITE_ONLY) && !self.builder.module.types.is_opaque(ty) {
            self.expressions.write_only_reads.insert(self.builder.find_root(member).expression, span);
        }
        member
    }

    pub(super) fn lower_subscript(&mut self, base: ast::ExprId, index: ast::ExprId, span: Span) -> ExprId {
        let base = self.lower_expression(base);
        self.lower_index(base, index, span)
    }

    pub(super) fn lower_index(&mut self, base: ExprId, index: ast::ExprId, span: Span) -> ExprId {
        let operand = self.builder.mark_operand(base);
        let index = self.lower_expression(index);
        self.builder.preserve_order(&[operand], |_| true);
        self.type_checker().select_element(base, index, span)
    }

    pub(super) fn lower_method(
        &mut self,
        base: ast::ExprId,
        name: Name,
        arguments: List<ast::ExprId>,
        span: Span,
    ) -> ExprId {
        let base = self.lower_expression(base);
        self.forget_read(self.builder.find_root(base).expression);
        self.type_checker().call_method(base, name, arguments, span)
    }
}
