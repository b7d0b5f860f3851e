//! Calls: telling them from constructors, and passing arguments (§6.1.1).

use smallvec::SmallVec;

use crate::ast::{self, ArraySize, Id, List, Name, TypeName, TypeSpecifier};
use crate::diagnostics::{Code, Span};
use crate::hir::{Direction, ExprId, FunctionId, InstructionKind, Role, Target, Type, VariableId};
use crate::lower::Lowerer;
use crate::lower::builder::{Operands, Values, collect_values};
use crate::lower::builtins::Meaning;
use crate::lower::symbols::{Binding, Callee, NameKind};

/// The arguments of a call, as written and as lowered.
pub struct Arguments<'a> {
    pub source: &'a [ast::ExprId],
    pub operands: Operands,
    pub span: Span,
}

impl<'a> Lowerer<'a> {
    pub(super) fn lower_call(&mut self, callee: Id<TypeSpecifier>, list: List<ast::ExprId>, span: Span) -> ExprId {
        let specifier = self.ast[callee];
        let name = match specifier.name {
            TypeName::Named(symbol) => Name { symbol, span: specifier.span },
            _ => return self.lower_constructor_call(callee, list, span),
        };
        match self.scopes.find(name.symbol).map(|entry| entry.binding) {
            Some(Binding::Type(_)) => self.lower_constructor_call(callee, list, span),
            Some(Binding::Variable(id)) if self.is_subroutine_uniform(id) => {
                self.lower_subroutine_call(name, specifier.array, list, span)
            }
            _ if !specifier.array.is_empty() => self.lower_constructor_call(callee, list, span),
            // Only GLSL 1.10 keeps the names of functions apart from those of variables.
            Some(Binding::Variable(_) | Binding::Member(..) | Binding::Block(..)) if self.setup.at_least(120, 100) => {
                self.name_resolver().report_unknown_name(name, NameKind::Function);
                self.lower_constructor(Type::Poison, list, span)
            }
            _ => self.lower_function_call(name, list, span),
        }
    }

    fn lower_constructor_call(&mut self, callee: Id<TypeSpecifier>, list: List<ast::ExprId>, span: Span) -> ExprId {
        let ty = self.lower_type(callee);
        self.lower_constructor(ty, list, span)
    }

    fn lower_function_call(&mut self, name: Name, list: List<ast::ExprId>, span: Span) -> ExprId {
        if self.setup.dialect.vulkan {
            match (
                self.name_resolver().find_available_builtin(name.symbol).map(|builtin| builtin.meaning),
                &self.ast[list],
            ) {
                (Some(Meaning::Printf), [format, rest @ ..]) => return self.lower_printf(*format, rest, span),
                (_, &[only]) if self.reporter.text(name.symbol) == "nonuniformEXT" => {
                    return self.lower_expression(only);
                }
                _ => {}
            }
        }
        let arguments = self.lower_arguments(list, span);
        let declared = self.name_resolver().list_overloads(name.symbol);
        match self.choose_callee(name, &declared, &arguments) {
            Some(Callee::Declared(function)) => {
                self.indexer.record(name.span, Role::Use, || Some(Target::Function(function)));
                self.emit_call(function, None, &arguments)
            }
            Some(Callee::Builtin(builtin, signature)) => {
                let text = || signature.text(builtin.name, &self.builder.module.types, self.reporter.names());
                self.indexer.record(name.span, Role::Use, || Some(Target::BuiltinFunction(builtin.name, Some(text()))));
                self.lower_builtin_call(builtin, &signature, &arguments)
            }
            None => {
                let builtin = self
                    .name_resolver()
                    .find_builtin(name.symbol)
                    .map(|builtin| Target::BuiltinFunction(builtin.name, None));
                self.indexer.record(name.span, Role::Use, || {
                    declared.first().map(|&function| Target::Function(function)).or(builtin)
                });
                self.builder.create_poison(span)
            }
        }
    }

    fn is_subroutine_uniform(&self, id: VariableId) -> bool {
        matches!(self.builder.module.types.innermost(self.builder.module.variables[id].ty), Type::Subroutine(_))
    }

    fn lower_subroutine_call(
        &mut self,
        name: Name,
        indices: List<ArraySize>,
        list: List<ast::ExprId>,
        span: Span,
    ) -> ExprId {
        let mut selector = self.lower_name(name);
        for &ArraySize { size, span } in &self.ast[indices] {
            selector = match size {
                Some(index) => self.lower_index(selector, index, span),
                None => self.fail(Code::BAD_INDEX, span, "an index is missing here"),
            };
        }
        self.builder.materialize_indices(selector);
        let arguments = self.lower_arguments(list, span);
        let dispatcher = match self.builder.ty(selector) {
            Type::Subroutine(name) => self.functions.dispatcher(name),
            Type::Poison => None,
            _ => {
                let message = "this is an array of subroutines: pick an element to call";
                return self.fail(Code::BAD_SUBROUTINE, name.span, message);
            }
        };
        match dispatcher.and_then(|dispatcher| self.choose_callee(name, &[dispatcher], &arguments)) {
            Some(Callee::Declared(dispatcher)) => self.emit_call(dispatcher, Some(selector), &arguments),
            _ => self.builder.create_poison(span),
        }
    }

    fn lower_arguments(&mut self, list: List<ast::ExprId>, span: Span) -> Arguments<'a> {
        Arguments { source: &self.ast[list], operands: self.lower_operands(list), span }
    }

    fn choose_callee(&mut self, name: Name, declared: &[FunctionId], arguments: &Arguments<'_>) -> Option<Callee> {
        let types: SmallVec<Type, 6> =
            arguments.operands.iter().map(|operand| self.builder.ty(operand.value)).collect();
        let is_unknown =
            |this: &mut Self| declared.is_empty() && this.name_resolver().find_available_builtin(name.symbol).is_none();
        let callee = if !types.contains(&Type::Poison) || is_unknown(self) {
            self.name_resolver().resolve_call(name, declared, &types)
        } else {
            None
        };
        if callee.is_none() {
            // Any of them may have been meant as an `out` argument.
            for operand in &arguments.operands {
                self.forget_read(self.builder.find_root(operand.value).expression);
            }
        }
        callee
    }

    /// Converts the values and checks the lvalues. Returns `None` after an error.
    pub(super) fn pass_arguments(
        &mut self,
        arguments: &Arguments<'_>,
        parameters: &[(Type, Direction)],
    ) -> Option<Values> {
        self.builder.preserve_order(&arguments.operands, |index| parameters[index].1 != Direction::In);
        let mut values = collect_values(&arguments.operands);
        let mut is_valid = true;
        for ((value, &source), &(ty, direction)) in values.iter_mut().zip(arguments.source).zip(parameters) {
            if ty.is_poison() {
                is_valid = false;
            } else if direction == Direction::In {
                *value = self.type_checker().convert(*value, ty);
            } else {
                // Many shaders write `inout` where they mean `out`, and that does no harm.
                self.flow.forget_read(self.builder.find_root(*value).expression);
                is_valid &= self.check_write(source, *value, direction);
                self.builder.materialize_indices(*value);
            }
        }
        is_valid.then_some(values)
    }

    /// Calls a function of the shader. `selector` is the subroutine uniform, if it is called through one.
    fn emit_call(&mut self, function: FunctionId, selector: Option<ExprId>, arguments: &Arguments<'_>) -> ExprId {
        let span = arguments.span;
        let parameters: SmallVec<(Type, Direction), 6> = self.builder.module.declared_parameters(function).collect();
        self.record_call(function, span);
        let Some(mut values) = self.pass_arguments(arguments, &parameters) else {
            return self.builder.create_poison(span);
        };
        let mut converted: SmallVec<(ExprId, VariableId), 2> = SmallVec::new();
        for (index, (value, &(ty, direction))) in values.iter_mut().zip(&parameters).enumerate() {
            if self.builder.ty(*value) != ty {
                let temporary = self.builder.declare_temporary(ty, span);
                converted.push((*value, temporary));
                *value = self.builder.read_variable(temporary, self.builder.span(*value));
            } else if let (Type::Image(_), None) = (self.builder.module.types.innermost(ty), selector) {
                let parameter = self.builder.module.functions[function].parameters[index];
                self.type_checker().check_image_argument(*value, parameter);
            }
            if direction != Direction::In {
                self.builder.record_write();
            }
        }
        values.splice(..0, selector);
        let result_type = self.builder.module.functions[function].result;
        let result = (result_type != Type::Void).then(|| self.builder.declare_temporary(result_type, span));
        let arguments = self.builder.module.add_list(&values);
        self.builder.emit(InstructionKind::Call { function, arguments, result }, span);
        for (lvalue, temporary) in converted {
            let value = self.builder.read_variable(temporary, self.builder.span(lvalue));
            self.type_checker().store_converted(lvalue, value);
        }
        self.builder.read_result(result, span)
    }

    fn record_call(&mut self, function: FunctionId, span: Span) {
        let caller = self.function.id();
        // Code that a constant condition removes may call what no file defines.
        let is_ignored = self.function.is_in_dead_code()
            && self.builder.module.functions[function].body.is_none()
            && caller != Some(function);
        if !is_ignored && self.functions.is_first_call(function, caller) {
            self.function.record_call(function, span);
        }
        if self.functions.may_write_globals(function) {
            self.record_global_effect();
        }
    }

    pub(super) fn record_global_effect(&mut self) {
        self.builder.record_write();
        self.function.record_global_write();
    }
}
