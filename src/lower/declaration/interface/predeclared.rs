//! Built-in variables, which come into being when a shader first names them, and their redeclarations (§7).

use super::{InterfaceChecker, inherit_interface};
use crate::ast::{Name, QualifierWord};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{
    BuiltIn, Field, Flags, Qualifiers, Role, Setting, Storage, StructId, StructType, Target, Type, Variable, VariableId,
};
use crate::language::{NEVER, Stage, Symbol, Version};
use crate::lower::builtins::{BuiltinVariable, CONSTANTS, Kind, Missing, Stages, VARIABLES};
use crate::lower::declaration::layout::Key;
use crate::lower::declaration::qualifier::{Words, Written};
use crate::lower::features;
use crate::ops::Scalar;

/// Why a name is not a built-in variable or constant of this shader.
pub enum LookupError {
    Unknown,
    Unavailable(Box<Diagnostic>),
}

#[derive(Debug, thiserror::Error)]
enum RedeclarationError {
    #[error("{0} does not allow it")]
    NotAllowed(Version),
    #[error("`gl_PerVertex` has already been redeclared")]
    AfterPerVertex,
    #[error("its type is {0}")]
    TypeMismatch(String),
    #[error("it is {}", .0.description())]
    StorageMismatch(Storage),
    #[error("`{0}` does not apply to it")]
    MisplacedLayout(String),
    #[error("its interpolation is fixed")]
    FixedInterpolation,
    #[error("it has already been used")]
    AfterUse,
}

impl InterfaceChecker<'_, '_> {
    pub fn find_predeclared(&mut self, name: Name) -> Result<VariableId, LookupError> {
        if let Some(id) = self.scopes.predeclared_variable(name.symbol) {
            return Ok(id);
        }
        let word = self.reporter.text(name.symbol);
        let unavailable = |missing: Missing| {
            LookupError::Unavailable(Box::new(self.reporter.describe_unavailable(
                missing,
                name.span,
                &format_args!("`{word}`"),
            )))
        };
        let mut variable = match BuiltinVariable::find(word, self.setup) {
            Some(entry) => {
                self.create_builtin_variable(entry.map_err(unavailable)?, name).map_err(LookupError::Unavailable)?
            }
            None => {
                let constant = CONSTANTS.iter().find(|constant| constant.name == word).ok_or(LookupError::Unknown)?;
                if let Some(missing) = constant.availability.find_missing(self.setup) {
                    return Err(unavailable(missing));
                }
                let value = self.module.add_constant(&[u64::from(constant.value as u32); 3][..constant.length.into()]);
                let ty = Type::vector(Scalar::Int, constant.length);
                Variable { value: Some(value), ..Variable::new(Some(name.symbol), ty, Storage::Constant, name.span) }
            }
        };
        variable.qualifiers.flags |= Flags::PREDECLARED;
        let id = self.module.variables.push(variable);
        self.shader.variables.push(id);
        self.scopes.set_predeclared_variable(name.symbol, id);
        Ok(id)
    }

    fn create_builtin_variable(&mut self, entry: &BuiltinVariable, name: Name) -> Result<Variable, Box<Diagnostic>> {
        let create_error =
            |code, message: &str| Diagnostic::new(code, name.span, format!("`{}` {message}", entry.name));
        if let Some(block) = self.defaults.outputs.per_vertex.filter(|_| self.is_in_per_vertex(entry)) {
            return Err(create_error(Code::UNDECLARED_NAME, "is not among the members that `gl_PerVertex` keeps")
                .with_label(block, "redeclared here")
                .into());
        }
        self.reporter.require(entry.availability.needs, name.span, format_args!("`{}`", entry.name));
        let mut variable = Variable::new(Some(name.symbol), self.create_builtin_type(entry), entry.storage, name.span);
        variable.built_in = entry.built_in;
        variable.qualifiers.location = entry.location;
        variable.qualifiers.invariant = self.defaults.invariant && entry.storage == Storage::Output;
        if entry.built_in == Some(BuiltIn::Unsupported) {
            self.module.mark_unsupported(name.span, entry.name);
        } else if entry.storage == Storage::Constant {
            let size = self.defaults.local_size.or(self.setup.is_header.then_some([1; 3]));
            let size = size.ok_or_else(|| {
                create_error(Code::UNDECLARED_NAME, "has no value before `layout(local_size_x = ...) in;`")
            })?;
            self.defaults.is_local_size_read = true;
            variable.value = Some(self.module.add_constant(&size.map(u64::from)));
        } else if let Kind::Vertices = entry.kind {
            self.check_per_vertex(&mut variable);
        }
        Ok(variable)
    }

    fn is_in_per_vertex(&self, entry: &BuiltinVariable) -> bool {
        entry.storage == Storage::Output && (entry.per_vertex || entry.built_in == Some(BuiltIn::PointSize))
    }

    fn create_builtin_type(&mut self, entry: &BuiltinVariable) -> Type {
        let element = match entry.kind {
            Kind::Plain(ty) => ty,
            Kind::Struct(name, groups) => {
                let fields = groups.iter().flat_map(|&(ty, names)| names.iter().map(move |&name| (name, ty)));
                let symbol = self.reporter.intern(name);
                let known =
                    self.module.types.structs.iter().find(|(_, known)| known.name == Some(symbol)).map(|(id, _)| id);
                Type::Struct(known.unwrap_or_else(|| {
                    let definition = self.create_builtin_struct(symbol, fields.collect());
                    self.module.types.add_struct(definition)
                }))
            }
            Kind::Vertices => {
                let members = BuiltinVariable::per_vertex_members(self.setup);
                let fields = members.map(|member| (member.name, self.create_builtin_type(member))).collect();
                let symbol = self.reporter.intern("gl_PerVertex");
                let definition = StructType { is_block: true, ..self.create_builtin_struct(symbol, fields) };
                Type::Struct(self.module.types.add_struct(definition))
            }
        };
        entry.array.map_or(element, |length| self.module.types.array(element, length))
    }

    fn create_builtin_struct(&mut self, name: Symbol, fields: Vec<(&str, Type)>) -> StructType {
        let span = Span::default();
        let field = |(name, ty)| Field {
            name: self.reporter.intern(name),
            ty,
            qualifiers: Qualifiers::default(),
            implied_length: 0,
            span,
        };
        let fields = fields.into_iter().map(field).collect();
        StructType { name: Some(name), fields, is_block: false, span }
    }

    /// A type such as `gl_LightSourceParameters`.
    pub fn find_predeclared_struct(&mut self, name: Symbol) -> Option<Type> {
        let is_named =
            |entry: &&BuiltinVariable| matches!(entry.kind, Kind::Struct(word, _) if word == self.reporter.text(name));
        let entry =
            VARIABLES.iter().filter(is_named).find(|entry| entry.availability.find_missing(self.setup).is_none())?;
        Some(self.create_builtin_type(&BuiltinVariable { array: None, ..*entry }))
    }

    /// Handles a global declaration of a name that starts with `gl_`. Returns whether the name is a built-in one.
    pub fn redeclare(&mut self, name: Name, new: &Variable, written: &Written) -> bool {
        let Ok(id) = self.find_predeclared(name) else { return false };
        if let Err(reason) = self.check_redeclaration(id, new, written) {
            let message = format!("cannot redeclare `{}`: {reason}", self.reporter.text(name.symbol));
            self.reporter.error(Code::BAD_REDECLARATION, name.span, message);
            return true;
        }
        self.indexer.record(name.span, Role::Use, || Some(Target::Variable(id)));
        if self.module.types.is_unsized_array(self.module.variables[id].ty) {
            self.reporter.check_predeclared_length(name, self.module.types.element_count(new.ty));
            self.resize_array(id, new.ty, name);
        }
        match self.module.variables[id].built_in {
            Some(BuiltIn::FragCoord) => {
                let [upper_left, integer] =
                    [Key::OriginUpperLeft, Key::PixelCenterInteger].map(|key| written.layout.get(key).is_some());
                self.declare_setting(Setting::FragCoord, u32::from(upper_left) | u32::from(integer) << 1, name.span);
                // In Vulkan, row 0 is the top one already.
                self.module.layout.origin_upper_left = upper_left && !self.setup.dialect.vulkan;
                self.module.layout.pixel_center_integer = integer;
            }
            Some(BuiltIn::FragDepth) => {
                self.declare_setting(Setting::FragDepth, written.layout.value(Key::Depth).unwrap_or(1), name.span)
            }
            _ => {}
        }
        let variable = &mut self.module.variables[id];
        variable.span = name.span;
        variable.qualifiers.flags |= Flags::REDECLARED;
        variable.qualifiers.interpolation = None;
        inherit_interface(&mut variable.qualifiers, &new.qualifiers);
        true
    }

    fn check_redeclaration(&self, id: VariableId, new: &Variable, written: &Written) -> Result<(), RedeclarationError> {
        let old = &self.module.variables[id];
        let types = &self.module.types;
        let word = self.reporter.variable_name(old);
        let is_open_array = types.is_unsized_array(old.ty);
        let is_same_type = match (types.as_array(old.ty), types.as_array(new.ty)) {
            (Some(old), Some(new)) if is_open_array => old.element == new.element,
            _ => old.ty == new.ty || new.ty.is_poison(),
        };
        let (is_allowed, keys, only_before_use): (_, &[Key], _) = match old.built_in {
            Some(BuiltIn::FragCoord) => (
                self.setup.meets(features::COORDINATE_CONVENTIONS),
                &[Key::OriginUpperLeft, Key::PixelCenterInteger],
                true,
            ),
            Some(BuiltIn::FragDepth) => (self.setup.meets(features::CONSERVATIVE_DEPTH), &[Key::Depth], true),
            Some(BuiltIn::Position | BuiltIn::PointSize) => {
                (self.setup.is_es() && self.setup.meets(features::VARYING_LOCATIONS), &[], true)
            }
            None if matches!(BuiltinVariable::find(word, self.setup), Some(Ok(entry)) if entry.is_color) => {
                (self.setup.at_least(130, NEVER) && self.setup.is_varying(old.storage), &[], false)
            }
            _ => (is_open_array && old.storage != Storage::Uniform, &[], false),
        };
        if !is_allowed {
            Err(RedeclarationError::NotAllowed(self.setup.dialect.version))
        } else if old.storage == Storage::Output && self.defaults.outputs.per_vertex.is_some() {
            Err(RedeclarationError::AfterPerVertex)
        } else if !is_same_type {
            Err(RedeclarationError::TypeMismatch(self.quote_type(old.ty)))
        } else if old.storage != new.storage {
            Err(RedeclarationError::StorageMismatch(old.storage))
        } else if let Some(item) = written.layout.items().iter().find(|item| !keys.contains(&item.key)) {
            Err(RedeclarationError::MisplacedLayout(self.reporter.text(item.name.symbol).to_owned()))
        } else if old.built_in.is_some()
            && written.words.has_any(Words::INTERPOLATION.and(Words::of(&[QualifierWord::Patch])))
            && only_before_use
        {
            Err(RedeclarationError::FixedInterpolation)
        } else if only_before_use && old.usage.first_use.is_some() && !old.qualifiers.flags.contains(Flags::REDECLARED)
        {
            Err(RedeclarationError::AfterUse)
        } else {
            Ok(())
        }
    }

    /// §7.1.6: a redeclaration of `gl_PerVertex` keeps some of its members, and declares `instance`.
    pub fn redeclare_per_vertex(&mut self, block: StructId, mut instance: Variable, name: Name) {
        let is_output = instance.storage == Storage::Output;
        let expected = match (self.setup.stage, is_output) {
            _ if self.setup.is_header => return,
            (Stage::TessControl, true) => Some("gl_out"),
            (_, true) => None,
            (_, false) => Some("gl_in"),
        };
        if !is_output {
            self.reporter.require_stage(
                Stages::CONTROL | Stages::EVALUATION | Stages::GEOMETRY,
                name.span,
                "the input block `gl_PerVertex`",
            );
        }
        let create_error = |message: String| Diagnostic::new(Code::BAD_REDECLARATION, name.span, message);
        if instance.name.map(|name| self.reporter.text(name)) != expected
            || self.module.types.as_array(instance.ty).is_some_and(|array| array.element != Type::Struct(block))
        {
            return self.reporter.report(create_error(
                expected.map_or("this `gl_PerVertex` has no instance name".to_owned(), |name| {
                    format!("this `gl_PerVertex` must be named `{name}[]`")
                }),
            ));
        } else if let Some(earlier) = self.defaults.direction_mut(instance.storage).per_vertex {
            return self
                .reporter
                .report(create_error("`gl_PerVertex` is already redeclared".to_owned()).with_label(earlier, "here"));
        }
        let members: Vec<&BuiltinVariable> = BuiltinVariable::per_vertex_members(self.setup).collect();
        let names = expected.map_or_else(|| members.iter().map(|member| member.name).collect(), |name| vec![name]);
        let symbols: Vec<Symbol> = names.iter().filter_map(|name| self.reporter.names().get(name)).collect();
        if let Some(earlier) = symbols.into_iter().find_map(|symbol| self.scopes.predeclared_variable(symbol)) {
            let message = "`gl_PerVertex` must be redeclared before any of its members is named".to_owned();
            self.reporter.report(create_error(message).with_label(self.module.variables[earlier].span, "named here"));
        }
        for field in self.module.types.structs[block].fields.clone() {
            let member = members.iter().find(|member| member.name == self.reporter.text(field.name));
            self.redeclare_member(&field, member.copied(), expected);
        }
        self.defaults.direction_mut(instance.storage).per_vertex = Some(name.span);
        if is_output {
            self.shader.per_vertex = Some(block);
        }
        if let Some(symbol) = instance.name {
            instance.qualifiers.flags |= Flags::PREDECLARED | Flags::REDECLARED;
            let id = self.module.variables.push(instance);
            self.shader.variables.push(id);
            self.scopes.set_predeclared_variable(symbol, id);
        }
    }

    fn redeclare_member(&mut self, field: &Field, member: Option<&BuiltinVariable>, instance_name: Option<&str>) {
        let name = Name { symbol: field.name, span: field.span };
        let element = self.module.types.as_array(field.ty).map(|array| array.element);
        let has_type = |member: &BuiltinVariable| match member.kind {
            Kind::Plain(ty) => Some(ty) == member.array.map_or(Some(field.ty), |_| element),
            _ => false,
        };
        if !member.is_some_and(has_type) {
            let message = format!(
                "`gl_PerVertex` has no member `{}` of type {}",
                self.reporter.text(name.symbol),
                self.quote_type(field.ty)
            );
            return self.reporter.error(Code::BAD_REDECLARATION, name.span, message);
        }
        self.reporter.check_predeclared_length(name, self.module.types.element_count(field.ty));
        if instance_name.is_none()
            && let Ok(id) = self.find_predeclared(name)
        {
            let variable = &mut self.module.variables[id];
            variable.ty = field.ty;
            variable.qualifiers.flags |= Flags::REDECLARED;
            inherit_interface(&mut variable.qualifiers, &field.qualifiers);
        }
    }
}
