//! Subroutines (§6.1.2). A subroutine type is a function that dispatches on its first argument.

use super::layout::Key;
use super::qualifier::Written;
use crate::ast::{self, Name};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{Direction, Function, FunctionId, Storage, Type, Variable, maximum};
use crate::lower::symbols::Binding;
use crate::lower::{Lowerer, features};

impl Lowerer<'_> {
    pub(super) fn declare_subroutine_type(&mut self, mut function: Function, source: &ast::Function) {
        let name = source.name;
        let ty = Type::Subroutine(source.name.symbol);
        if source.body.is_some() {
            let message = "a subroutine type has no body; a function names its type with `subroutine(Type)`";
            self.reporter.error(Code::BAD_SUBROUTINE, name.span, message);
        }
        let selector =
            self.builder.module.variables.push(Variable::new(None, ty, Storage::Parameter(Direction::In), name.span));
        function.parameters.insert(0, selector);
        let id = self.builder.module.functions.push(Function { dispatches: true, ..function });
        self.shader.functions.push(id);
        self.functions.add_dispatcher(name.symbol, id);
        self.name_resolver().declare(name, Binding::Type(ty));
    }

    pub(super) fn declare_subroutine_function(
        &mut self,
        id: FunctionId,
        types: &[Name],
        written: &Written,
        prototype: Option<Span>,
    ) {
        let span = self.builder.module.functions[id].span;
        if let Some(span) = prototype {
            let message = "only a function's definition can name its subroutine types";
            self.reporter.error(Code::BAD_SUBROUTINE, span, message);
        }
        if let Some(index) = written.layout.get(Key::Index) {
            self.reporter.require(features::UNIFORM_LOCATIONS, index.1, "`index` on a subroutine");
            self.reporter.check_below(Some(index), 1, maximum::SUBROUTINES, "subroutine index");
            self.builder.module.functions[id].subroutine_index = Some(index.0);
        }
        for &name in types {
            let ty = self.resolve_type_name(name);
            let Some(dispatcher) =
                self.functions.dispatcher(name.symbol).filter(|_| ty == Type::Subroutine(name.symbol))
            else {
                if !ty.is_poison() {
                    let message = format!("{} is not a subroutine type", self.quote_type(ty));
                    self.reporter.error(Code::BAD_SUBROUTINE, name.span, message);
                }
                continue;
            };
            let expected = &self.builder.module.functions[dispatcher];
            if expected.result != self.builder.module.functions[id].result
                || !self.builder.module.declared_parameters(dispatcher).eq(self.builder.module.declared_parameters(id))
            {
                let message = format!(
                    "this does not fit `{}`",
                    self.builder.module.signature_text(dispatcher, self.reporter.names())
                );
                self.reporter.report(
                    Diagnostic::new(Code::BAD_SUBROUTINE, span, message)
                        .with_label(expected.span, "the subroutine type"),
                );
            }
            self.builder.module.functions[id].subroutine_types.push(name.symbol);
        }
    }
}
