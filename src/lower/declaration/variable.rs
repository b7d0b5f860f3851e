//! Variable declarations and their initializers (§4.3).

use super::interface::LookupError;
use super::layout::Key;
use super::qualifier::{Words, Written};
use super::types::OuterSize;
use crate::ast::{self, Declarator, List, Name, Precision, Qualifier, QualifierWord::*, TypeName};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{ExprId, Flags, InstructionKind, Storage, Type, Variable, VariableId};
use crate::language::Stage;
use crate::limits::MAX_VARIABLE_COMPONENTS;
use crate::lower::builtins::Stages;
use crate::lower::symbols::{Binding, NameKind};
use crate::lower::{Lowerer, features};

const PRIVATE: Words = Words::of(&[Const, Precise, NonUniform]);

/// What the declarators of one declaration share.
struct Common<'a> {
    written: Written<'a>,
    storage: Storage,
    ty: Type,
    precision: Option<Precision>,
}

impl Lowerer<'_> {
    /// Returns the last of the variables.
    pub fn lower_variables(&mut self, variables: &ast::Variables) -> Option<VariableId> {
        let mut written = self.lower_qualifiers(variables.qualifiers);
        let ty = self.lower_type(variables.ty);
        let specifier = &self.ast[variables.ty];
        let storage = self.resolve_storage(&mut written, ty);
        if variables.declarators.is_empty() {
            self.check_empty_declaration(&written, ty, specifier);
            return None;
        }
        let ty = self.reporter.reject_void(ty, specifier.span, "a variable");
        let common = Common { precision: self.resolve_precision(&written, ty, variables.ty), written, storage, ty };
        let mut last = None;
        for declarator in &self.ast[variables.declarators] {
            last = self.lower_declarator(&common, declarator);
        }
        last
    }

    /// Tells the storage from the qualifiers, and reports those that do not go with it.
    fn resolve_storage(&mut self, written: &mut Written, ty: Type) -> Storage {
        if !self.scopes.is_global() {
            written.restrict(&mut self.reporter, PRIVATE, &[], "a local variable");
            return Storage::Local;
        }
        let is_input =
            written.has(In) || written.has(Attribute) || written.has(Varying) && self.setup.stage == Stage::Fragment;
        if written.has(Const) {
            written.restrict(&mut self.reporter, PRIVATE, &[Key::ConstantId], "a constant");
            Storage::Global
        } else if is_input || written.has(Out) || written.has(Varying) {
            let storage = if is_input { Storage::Input } else { Storage::Output };
            self.interface_checker().restrict_interface_qualifiers(written, storage);
            storage
        } else if written.has(Uniform) {
            self.interface_checker().restrict_uniform_qualifiers(written, ty);
            Storage::Uniform
        } else if written.has(Shared) {
            written.restrict(
                &mut self.reporter,
                Words::of(&[Shared, Precise, Coherent, Volatile]),
                &[],
                "a shared variable",
            );
            self.reporter.require_stage(Stages::COMPUTE, written.find_word_span(Words::STORAGE), "`shared`");
            Storage::Shared
        } else {
            written.restrict(&mut self.reporter, PRIVATE, &[], "a global variable outside a block");
            Storage::Global
        }
    }

    fn check_empty_declaration(&mut self, written: &Written, ty: Type, specifier: &ast::TypeSpecifier) {
        if ty == Type::AtomicCounter {
            self.interface_checker().set_default_counter_offset(written);
        } else if let TypeName::Struct(_) = specifier.name {
            written.reject_precision(&mut self.reporter, "a struct");
        } else if self.setup.is_es() {
            self.require_sizes(ty, OuterSize::Required, specifier.span);
        }
    }

    fn lower_declarator(&mut self, common: &Common, declarator: &Declarator) -> Option<VariableId> {
        let Declarator { name, array, initializer } = *declarator;
        let mut variable =
            Variable::new(Some(name.symbol), self.with_array_sizes(common.ty, array), common.storage, name.span);
        variable.qualifiers = common.written.qualifiers();
        variable.qualifiers.precision = common.precision;
        if self.scopes.is_global()
            && self.reporter.text(name.symbol).starts_with("gl_")
            && initializer.is_none()
            && self.interface_checker().redeclare(name, &variable, &common.written)
        {
            return None;
        }
        let value = match initializer {
            Some(initializer) => self.initialize(&mut variable, initializer),
            None => {
                self.check_without_initializer(&mut variable);
                None
            }
        };
        self.check_variable(&mut variable, &common.written);
        if let Some(earlier) = self.find_array_to_resize(name, &variable) {
            self.name_resolver().record_use(name.span, Binding::Variable(earlier));
            self.interface_checker().resize_array(earlier, variable.ty, name);
            if let Some(value) = value {
                self.builder.assign_variable(earlier, value);
            }
            return Some(earlier);
        }
        let storage = variable.storage;
        let ty = variable.ty;
        let id = self.builder.module.variables.push(variable);
        self.name_resolver().declare(name, Binding::Variable(id));
        if self.scopes.is_global() {
            self.shader.variables.push(id);
        } else if storage == Storage::Local {
            self.builder.emit(InstructionKind::Declare(id), name.span);
        }
        match value {
            Some(value) => self.builder.assign_variable(id, value),
            None if storage == Storage::Local && !ty.is_poison() => self.flow.track(id),
            None => {}
        }
        Some(id)
    }

    fn check_without_initializer(&mut self, variable: &mut Variable) {
        let is_per_vertex = variable.is_per_vertex(self.setup.stage);
        let may_be_open = !self.setup.is_es() || is_per_vertex || self.setup.dialect.vulkan;
        let outer_size = if may_be_open { OuterSize::Optional } else { OuterSize::Required };
        variable.ty = self.require_sizes(variable.ty, outer_size, variable.span);
        if variable.qualifiers.flags.contains(Flags::CONST) {
            self.reporter.error(Code::BAD_INITIALIZER, variable.span, "a constant needs an initializer");
            variable.ty = Type::Poison;
        }
    }

    /// Completes the variable from its initializer. Returns the value if an instruction must assign it.
    fn initialize(&mut self, variable: &mut Variable, initializer: ast::ExprId) -> Option<ExprId> {
        let ast::Expr { kind, span } = self.ast[initializer];
        if let ast::ExprKind::InitializerList(_) = kind {
            self.reporter.require(features::PACK_420, span, "an initializer list");
        }
        let (value, is_constant) = self.lower_maybe_constant(|this| this.lower_initializer(initializer, variable.ty));
        let value_type = self.builder.ty(value);
        variable.ty = self.type_checker().with_sizes_of(variable.ty, value_type);
        let value = self.type_checker().coerce(value, variable.ty, "the variable");
        let is_const = variable.qualifiers.flags.contains(Flags::CONST);
        if self.builder.ty(value).is_poison() {
            if is_const || matches!(variable.ty, Type::Array(_)) {
                variable.ty = Type::Poison;
            }
            return Some(value);
        }
        match variable.storage {
            _ if !self.type_checker().check_whole_value(variable.ty, "an initializer", span) => {}
            Storage::Uniform if !is_constant => {
                self.reporter.error(Code::NOT_CONSTANT, span, "a uniform's initializer must be a constant expression")
            }
            Storage::Uniform => {
                self.reporter.require(features::UNIFORM_INITIALIZERS, span, "an initializer on a uniform");
                variable.value = self.builder.as_constant(value);
            }
            Storage::Local | Storage::Global if is_const && is_constant => {
                (variable.storage, variable.value) = (Storage::Constant, self.builder.as_constant(value));
            }
            Storage::Local | Storage::Global => {
                if !is_constant {
                    self.check_computed_initializer(variable, span);
                }
                return Some(value);
            }
            storage => self.reporter.error(
                Code::BAD_INITIALIZER,
                span,
                format!("{} cannot have an initializer", storage.description()),
            ),
        }
        None
    }

    fn check_computed_initializer(&mut self, variable: &mut Variable, span: Span) {
        let is_const = variable.qualifiers.flags.contains(Flags::CONST);
        let what = match variable.storage {
            Storage::Local if !is_const || self.setup.meets(features::PACK_420) || self.setup.is_header => return,
            Storage::Global if !is_const && self.setup.meets(features::COMPUTED_GLOBALS) => return,
            _ if is_const => "a constant",
            _ => "a global variable",
        };
        let message = format!("the initializer of {what} must be a constant expression");
        let diagnostic = Diagnostic::new(Code::NOT_CONSTANT, span, message);
        self.reporter.report_tolerable(diagnostic.with_label(variable.span, "declared here"));
        if is_const && !self.setup.dialect.lenient {
            variable.ty = Type::Poison;
        }
    }

    fn check_variable(&mut self, variable: &mut Variable, written: &Written) {
        match variable.storage {
            Storage::Uniform => self.interface_checker().check_uniform(variable, written),
            Storage::Input | Storage::Output => self.interface_checker().check_interface_variable(variable, written),
            storage if self.builder.module.types.is_opaque(variable.ty) => {
                let message =
                    format!("{} cannot have the opaque type {}", storage.description(), self.quote_type(variable.ty));
                self.reporter.report(
                    Diagnostic::new(Code::BAD_TYPE, variable.span, message)
                        .with_note("only uniforms and parameters can"),
                );
            }
            _ => {}
        }
        if let Some((id, span)) = written.layout.get(Key::ConstantId) {
            self.interface_checker().check_specialization(variable, id, span);
        }
        self.check_variable_size(variable);
    }

    #[inline]
    pub(super) fn check_variable_size(&mut self, variable: &mut Variable) {
        if self.builder.module.types.components(variable.ty) > MAX_VARIABLE_COMPONENTS {
            self.reporter.report_limit_exceeded(
                variable.span,
                MAX_VARIABLE_COMPONENTS,
                "components in a variable outside a buffer",
            );
            variable.ty = Type::Poison;
        }
    }

    /// §4.1.9: an array without a size may be declared again with one.
    fn find_array_to_resize(&self, name: Name, variable: &Variable) -> Option<VariableId> {
        let new = self.builder.module.types.as_array(variable.ty)?;
        let Binding::Variable(id) = self.scopes.find_in_current(name.symbol)?.binding else { return None };
        let earlier = &self.builder.module.variables[id];
        let old = self.builder.module.types.as_array(earlier.ty)?;
        (old.length.is_none() && old.element == new.element && earlier.storage == variable.storage).then_some(id)
    }

    /// The built-in variable or constant of a name that no scope has. Reports it if there is none.
    pub fn resolve_predeclared(&mut self, name: Name) -> Option<VariableId> {
        match self.interface_checker().find_predeclared(name) {
            Ok(id) => return Some(id),
            Err(LookupError::Unavailable(diagnostic)) if self.reporter.should_report_unknown(name.symbol) => {
                self.reporter.report(*diagnostic)
            }
            Err(_) => self.name_resolver().report_unknown_name(name, NameKind::Variable),
        }
        None
    }

    /// `invariant a, b;` (§4.8.1) and `precise a;` (§4.9).
    pub(super) fn requalify(&mut self, qualifiers: List<Qualifier>, names: List<Name>) {
        let mut written = self.lower_qualifiers(qualifiers);
        for &name in &self.ast[names] {
            if written.layout.get(Key::BufferReference).is_some() {
                self.declare_reference_type(name);
            } else if written.words.has_any(Words::STORAGE) || written.precision.is_some() {
                self.resolve_type_name(name);
            } else {
                written.restrict(
                    &mut self.reporter,
                    Words::of(&[Invariant, Precise]),
                    &[],
                    "a variable that is already declared",
                );
                self.add_qualifiers(name, &written);
            }
        }
    }

    fn add_qualifiers(&mut self, name: Name, written: &Written) {
        let binding = self.scopes.find(name.symbol).map(|entry| entry.binding);
        let (id, field) = match binding.or_else(|| self.resolve_predeclared(name).map(Binding::Variable)) {
            Some(Binding::Variable(id)) => (id, None),
            Some(Binding::Member(id, field)) => {
                (id, self.builder.module.types.block(self.builder.module.variables[id].ty).map(|block| (block, field)))
            }
            Some(_) => return self.name_resolver().report_unknown_name(name, NameKind::Variable),
            None => return,
        };
        self.name_resolver().record_use(name.span, binding.unwrap_or(Binding::Variable(id)));
        let Variable { storage, usage, built_in, .. } = self.builder.module.variables[id];
        let word = if written.has(Invariant) { "invariant" } else { "precise" };
        if !self.scopes.is_global() && (written.has(Invariant) || self.scopes.find_in_current(name.symbol).is_none()) {
            let message = format!("`{word}` must stand in the scope of the variable's declaration");
            self.reporter.error(Code::MISPLACED_QUALIFIER, name.span, message);
        } else if written.has(Invariant) && !self.setup.can_be_invariant(storage, built_in) {
            self.reporter.report_misplaced(word, name.span, &self.setup.describe_storage(storage));
        } else if let Some(used) = usage.first_use.filter(|_| field.is_none()) {
            let message = format!("`{}` cannot be made `{word}` after its first use", self.reporter.text(name.symbol));
            self.reporter
                .report(Diagnostic::new(Code::BAD_REDECLARATION, name.span, message).with_label(used, "used here"));
        }
        let qualifiers = match field {
            Some((block, field)) => &mut self.builder.module.types.structs[block].fields[field as usize].qualifiers,
            None => &mut self.builder.module.variables[id].qualifiers,
        };
        qualifiers.invariant |= written.has(Invariant);
        qualifiers.precise |= written.has(Precise);
    }
}
