//! Prototypes and function definitions (§6.1).

use smallvec::SmallVec;

use super::layout::Key;
use super::qualifier::{Words, Written};
use super::types::OuterSize;
use crate::ast::{self, Name, Precision, QualifierWord::*, StmtId, StmtKind};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{Direction, Flags, Function, FunctionId, Role, Storage, Target, Type, Variable, VariableId};
use crate::language::{NEVER, Requirement};
use crate::limits::MAX_OVERLOADS;
use crate::lower::statement::FunctionState;
use crate::lower::symbols::{Binding, ScopeKind};
use crate::lower::{Lowerer, features};

impl Lowerer<'_> {
    pub(super) fn lower_function(&mut self, source: &ast::Function, span: Span) {
        let name = source.name;
        let mut written = self.lower_qualifiers(source.qualifiers);
        let subroutine = written.subroutine.take();
        let keys: &[Key] = if subroutine.is_some_and(|(types, _)| !types.is_empty()) { &[Key::Index] } else { &[] };
        written.restrict(&mut self.reporter, Words::of(&[Precise]), keys, "a function's return type");
        if !self.scopes.is_global() && self.setup.at_least(120, 100) {
            self.reporter.error(Code::BAD_FUNCTION, name.span, "a function cannot be declared inside another");
        }
        let result = self.lower_return_type(source);
        let precision = self.resolve_precision(&written, result, source.return_type);
        let parameters = self.ast[source.parameters].iter().map(|parameter| self.lower_parameter(parameter)).collect();
        let function = Function {
            name: name.symbol,
            parameters,
            result,
            body: None,
            subroutine_index: None,
            subroutine_types: Vec::new(),
            dispatches: false,
            calls: Vec::new(),
            span: name.span,
        };
        if subroutine.is_some_and(|(types, _)| types.is_empty()) {
            return self.declare_subroutine_type(function, source);
        }
        self.check_function_name(name, &function);
        let id = self.declare_function(function, source, precision);
        if let Some((types, span)) = subroutine {
            self.declare_subroutine_function(id, &self.ast[types], &written, source.body.is_none().then_some(span));
        }
        if let Some(body) = source.body {
            self.define_function(id, body, self.ast[source.return_type].span, span);
        }
    }

    fn lower_return_type(&mut self, source: &ast::Function) -> Type {
        let ty = self.lower_existing_type(source.return_type, "a return type");
        let span = self.ast[source.return_type].span;
        if self.builder.module.types.is_opaque(ty) {
            let message = format!("a function cannot return the opaque type {}", self.quote_type(ty));
            self.reporter.error(Code::BAD_TYPE, span, message);
        } else if self.type_checker().holds_array(ty) {
            self.reporter.require(features::ARRAY_VALUES, span, "returning an array");
        }
        self.require_sizes(ty, OuterSize::Required, span)
    }

    fn lower_parameter(&mut self, parameter: &ast::Parameter) -> VariableId {
        let mut written = self.lower_qualifiers(parameter.qualifiers);
        let span = parameter.name.map_or(parameter.span, |name| name.span);
        let ty = self.lower_existing_type(parameter.ty, "a parameter");
        let ty = self.reporter.reject_void(ty, self.ast[parameter.ty].span, "a parameter");
        let ty = self.with_array_sizes(ty, parameter.array);
        let direction = self.check_direction(&mut written, ty, span);
        let mut variable = Variable::new(
            parameter.name.map(|name| name.symbol),
            self.require_sizes(ty, OuterSize::Required, span),
            Storage::Parameter(direction),
            span,
        );
        variable.qualifiers = written.qualifiers();
        variable.qualifiers.precision = self.resolve_precision(&written, ty, parameter.ty);
        self.check_variable_size(&mut variable);
        self.builder.module.variables.push(variable)
    }

    fn check_direction(&mut self, written: &mut Written, ty: Type, span: Span) -> Direction {
        const PLAIN: Words = Words::of(&[Const, In, Out, InOut, Precise, NonUniform]);
        let is_image =
            matches!(self.builder.module.types.innermost(ty), Type::Image(_) | Type::Poison | Type::Vulkan(_));
        written.restrict(
            &mut self.reporter,
            if is_image { PLAIN.and(Words::MEMORY) } else { PLAIN },
            &[],
            "this parameter",
        );
        if !written.has(Out) && !written.has(InOut) {
            return Direction::In;
        } else if written.has(Const) {
            self.reporter.report_misplaced(
                "const",
                written.find_word_span(Words::of(&[Const])),
                "an `out` or `inout` parameter",
            );
        } else if self.builder.module.types.is_opaque(ty) {
            let message = format!("an `out` or `inout` parameter cannot have the opaque type {}", self.quote_type(ty));
            self.reporter.error(Code::BAD_TYPE, span, message);
            return Direction::In;
        } else if let Type::Array(_) = ty {
            self.reporter.require(Requirement::since(120, 100), span, "an array as an `out` or `inout` parameter");
        }
        if written.has(Out) { Direction::Out } else { Direction::InOut }
    }

    fn check_function_name(&mut self, name: Name, function: &Function) {
        self.reporter.check_not_reserved(name);
        if self.reporter.text(name.symbol) == "main"
            && (!function.parameters.is_empty() || !matches!(function.result, Type::Void | Type::Poison))
        {
            self.reporter.error(Code::BAD_FUNCTION, name.span, "`main` must be `void main()`");
        }
        // GLSL ES 1.00 §8 and GLSL ES 3.00 §6.1.
        if let Some(builtin) =
            self.setup.is_es().then(|| self.name_resolver().find_available_builtin(name.symbol)).flatten()
        {
            let types: SmallVec<Type, 6> =
                function.parameters.iter().map(|&id| self.builder.module.variables[id].ty).collect();
            if self.setup.at_least(NEVER, 300) || self.name_resolver().find_exact_builtin(builtin, &types).is_some() {
                let message = format!(
                    "{} does not let a shader declare the built-in function `{}`",
                    self.setup.dialect.version, builtin.name
                );
                self.reporter.report_tolerable(Diagnostic::new(Code::BAD_REDECLARATION, name.span, message));
            }
        }
    }

    /// Adds a function, or finds its prototype.
    fn declare_function(
        &mut self,
        function: Function,
        source: &ast::Function,
        precision: Option<Precision>,
    ) -> FunctionId {
        let name = source.name;
        let has_own_names = !self.setup.at_least(120, 100);
        match self.scopes.find_in_current(name.symbol) {
            Some(entry) if entry.binding == Binding::Function => {}
            Some(entry) if !has_own_names || matches!(entry.binding, Binding::Type(_)) => {
                self.reporter.report_redeclared(name, entry.span)
            }
            _ if has_own_names => {}
            _ => self.scopes.bind(name.symbol, Binding::Function, name.span),
        }
        let overloads = self.name_resolver().list_overloads(name.symbol);
        let types = || function.parameters.iter().map(|&id| self.builder.module.variables[id].ty);
        let is_same = |&&other: &&FunctionId| {
            self.builder.module.parameter_types(other).eq(types()) && !types().any(Type::is_poison)
        };
        if let Some(&earlier) = overloads.iter().find(is_same)
            && self.matches_prototype(earlier, &function, source, precision)
        {
            self.indexer.record(name.span, Role::Declaration, || Some(Target::Function(earlier)));
            if source.body.is_some() {
                (self.builder.module.functions[earlier].parameters, self.builder.module.functions[earlier].span) =
                    (function.parameters, name.span);
            }
            return earlier;
        }
        let id = self.builder.module.functions.push(function);
        self.shader.functions.push(id);
        self.name_resolver().record_declaration(name, Target::Function(id));
        if overloads.len() < MAX_OVERLOADS {
            let previous = self.scopes.replace_latest_function(name.symbol, id);
            self.functions.add_overload(id, previous, precision);
        } else {
            self.reporter.report_limit_exceeded(name.span, MAX_OVERLOADS, "functions of one name");
        }
        id
    }

    /// Whether `new` can be the function `earlier`, which has the same parameter types. Reports it if not.
    fn matches_prototype(
        &mut self,
        earlier: FunctionId,
        new: &Function,
        source: &ast::Function,
        precision: Option<Precision>,
    ) -> bool {
        let old = &self.builder.module.functions[earlier];
        let has_body = source.body.is_some();
        let passing = |&id: &VariableId| {
            (
                self.builder.module.variables[id].storage,
                self.builder.module.variables[id].qualifiers.flags & (Flags::CONST | Flags::MEMORY),
            )
        };
        let (code, reason) = if old.body.is_some() && has_body {
            (Code::REDECLARED, "is already defined with these parameters")
        } else if old.result != new.result && !old.result.is_poison() && !new.result.is_poison() {
            (Code::BAD_FUNCTION, "was declared with another return type")
        } else if self.functions.result_precision(earlier).zip(precision).is_some_and(|(old, new)| old != new) {
            (Code::BAD_FUNCTION, "was declared with another precision")
        } else if !old.parameters.iter().map(passing).eq(new.parameters.iter().map(passing)) {
            (Code::BAD_FUNCTION, "was declared with other qualifiers on its parameters")
        } else if !has_body && old.body.is_none() && !self.setup.at_least(110, 300) {
            (Code::REDECLARED, "already has a prototype, and GLSL ES 1.00 allows only one")
        } else {
            return true;
        };
        self.reporter.report(
            Diagnostic::new(code, new.span, format!("`{}` {reason}", self.reporter.text(new.name)))
                .with_label(old.span, "first declared here"),
        );
        false
    }

    fn define_function(&mut self, id: FunctionId, body: StmtId, result_span: Span, span: Span) {
        let Function { name, result, .. } = self.builder.module.functions[id];
        let is_main = self.reporter.text(name) == "main";
        let outer = std::mem::replace(&mut self.function, FunctionState::new(id, result, result_span));
        let outer_errors = self.reporter.enter_function(id);
        let outer_poison = self.builder.enter_function();
        self.flow.begin_function();
        if is_main {
            self.builder.module.main = Some(id);
        }
        let (instructions, ()) = self.lower_to_list(|this| {
            this.lower_in_scope(span, ScopeKind::Nested, |this| {
                for index in 0..this.builder.module.functions[id].parameters.len() {
                    let parameter = this.builder.module.functions[id].parameters[index];
                    this.declare_parameter(parameter);
                }
                match this.ast[body].kind {
                    StmtKind::Block(list) => this.lower_statements(&this.ast[list]),
                    _ => this.lower_statement(body),
                }
            });
        });
        self.check_results(id, self.ast[body].span);
        if self.has_errors_in_function() {
            self.flow.discard_warnings();
        } else {
            self.flow.report_warnings(self.builder.module, &mut self.reporter);
        }
        self.builder.leave_function(outer_poison);
        self.reporter.leave_function(outer_errors);
        let state = std::mem::replace(&mut self.function, outer);
        if !state.writes_globals() {
            self.functions.mark_free_of_global_writes(id);
        }
        let function = &mut self.builder.module.functions[id];
        function.body = Some(instructions);
        function.calls = state.into_calls();
    }

    fn declare_parameter(&mut self, parameter: VariableId) {
        match self.builder.module.variables[parameter] {
            Variable { name: Some(symbol), span, .. } => {
                self.name_resolver().declare(Name { symbol, span }, Binding::Variable(parameter))
            }
            Variable { ty, span, .. } if !self.setup.dialect.vulkan && !ty.is_poison() => {
                let message = "in a definition, each parameter needs a name";
                self.reporter.report_tolerable(Diagnostic::new(Code::BAD_FUNCTION, span, message));
            }
            _ => {}
        }
    }

    /// Checks that the function that has just ended returns a value and writes its `out` parameters.
    fn check_results(&mut self, id: FunctionId, body: Span) {
        let Function { name, result, span, .. } = self.builder.module.functions[id];
        if self.has_errors_in_function() {
            return;
        } else if !matches!(result, Type::Void | Type::Poison) && !self.function.has_return() {
            let message =
                format!("`{}` must return {}, but has no `return`", self.reporter.text(name), self.quote_type(result));
            self.reporter.report_tolerable(Diagnostic::new(Code::BAD_RETURN, span, message));
        } else if result != Type::Void && self.flow.is_reachable() {
            let message = format!("`{}` can get here without returning a value", self.reporter.text(name));
            let closing_brace = Span { start: body.end.saturating_sub(1), end: body.end };
            self.reporter.report(
                Diagnostic::new(Code::MISSING_RETURN, closing_brace, message)
                    .with_label(self.function.result().1, "the return type"),
            );
        }
        for index in 0..self.builder.module.functions[id].parameters.len() {
            let parameter = self.builder.module.functions[id].parameters[index];
            let Variable { name, storage, usage, span, .. } = self.builder.module.variables[parameter];
            if storage == Storage::Parameter(Direction::Out) && usage.first_write.is_none() && name.is_some() {
                self.reporter.error(
                    Code::UNWRITTEN_OUT,
                    span,
                    format!(
                        "the `out` parameter `{}` is never written",
                        self.reporter.variable_name(&self.builder.module.variables[parameter])
                    ),
                );
            }
        }
    }
}
