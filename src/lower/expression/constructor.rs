//! The arguments of constructors (§5.4), and initializer lists (§4.1.11).

use crate::ast::{self, List};
use crate::diagnostics::{Code, Span};
use crate::hir::{ExprId, Type};
use crate::lower::Lowerer;
use crate::lower::builder::{Operands, collect_values};

impl Lowerer<'_> {
    pub(super) fn lower_constructor(&mut self, ty: Type, arguments: List<ast::ExprId>, span: Span) -> ExprId {
        let operands = self.lower_operands(arguments);
        self.builder.preserve_order(&operands, |_| false);
        self.type_checker().construct(ty, collect_values(&operands), span)
    }

    /// Lowers an expression or a list for a variable of type `ty`. The value may still have another type.
    pub fn lower_initializer(&mut self, id: ast::ExprId, ty: Type) -> ExprId {
        let ast::Expr { kind: ast::ExprKind::InitializerList(list), span } = self.ast[id] else {
            return self.lower_expression(id);
        };
        let mut operands = Operands::new();
        for (index, &item) in self.ast[list].iter().enumerate() {
            let part_type = self.type_checker().get_part_type(ty, index).map_or(Type::Poison, |part| part.0);
            let value = self.lower_initializer(item, part_type);
            operands.push(self.builder.mark_operand(value));
        }
        self.builder.preserve_order(&operands, |_| false);
        let parts = collect_values(&operands);
        match self.type_checker().get_part_type(ty, 0) {
            _ if ty.is_poison() || self.builder.any_poison(&parts) => self.builder.create_poison(span),
            Some(_) => self.type_checker().assemble(ty, parts, span),
            None => self.fail(Code::BAD_INITIALIZER, span, format!("a list cannot initialize {}", self.quote_type(ty))),
        }
    }
}
