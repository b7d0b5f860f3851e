//! Type specifiers: arrays (§4.1.9) and structs (§4.1.8).

use rustc_hash::FxHashMap;

use super::qualifier::Words;
use crate::ast::{self, ArraySize, Id, List, Name, TypeName, TypeSpecifier};
use crate::diagnostics::{Code, Span};
use crate::hir::{Contents, Field, Qualifiers, Role, StructId, StructType, Target, Type};
use crate::limits::{MAX_TYPE_COMPONENTS, MAX_TYPE_MEMBERS, MAX_TYPE_NESTING};
use crate::lower::symbols::{Binding, Entry, NameKind};
use crate::lower::{Lowerer, features};

/// Whether the outermost dimension of an array type must have a size.
#[derive(Clone, Copy, PartialEq)]
pub enum OuterSize {
    Required,
    Optional,
}

impl Lowerer<'_> {
    pub fn lower_type(&mut self, id: Id<TypeSpecifier>) -> Type {
        let TypeSpecifier { name, span, array } = self.ast[id];
        let ty = match name {
            TypeName::Builtin(keyword) => Type::from(keyword),
            TypeName::Named(symbol) => self.resolve_type_name(Name { symbol, span }),
            TypeName::Struct(definition) => self.lower_struct(&self.ast[definition], span),
        };
        self.builder.mark_if_unsupported(ty, span);
        self.with_array_sizes(ty, array)
    }

    /// Lowers a type in `context`, where a struct cannot be defined.
    pub(super) fn lower_existing_type(&mut self, id: Id<TypeSpecifier>, context: &str) -> Type {
        if let TypeName::Struct(_) = self.ast[id].name {
            self.reporter.error(Code::BAD_TYPE, self.ast[id].span, format!("a struct cannot be defined in {context}"));
        }
        self.lower_type(id)
    }

    pub(super) fn resolve_type_name(&mut self, name: Name) -> Type {
        match self.scopes.find(name.symbol) {
            Some(&Entry { binding: binding @ Binding::Type(ty), .. }) => {
                self.name_resolver().record_use(name.span, binding);
                ty
            }
            _ => self.interface_checker().find_predeclared_struct(name.symbol).unwrap_or_else(|| {
                self.name_resolver().report_unknown_name(name, NameKind::Type);
                Type::Poison
            }),
        }
    }

    #[inline]
    pub(super) fn with_array_sizes(&mut self, element: Type, sizes: List<ArraySize>) -> Type {
        self.ast[sizes].iter().rev().fold(element, |element, size| self.lower_array_type(element, size))
    }

    fn lower_array_type(&mut self, element: Type, &ArraySize { size, span }: &ArraySize) -> Type {
        let length = match size.map(|size| self.lower_array_length(size)) {
            Some(None) => return Type::Poison,
            length => length.flatten(),
        };
        if element == Type::Void {
            self.reporter.error(Code::BAD_TYPE, span, "an array cannot hold `void`");
            return Type::Poison;
        } else if let Type::Array(_) = element {
            self.reporter.require(features::ARRAYS_OF_ARRAYS, span, "an array of arrays");
        }
        let ty = self.builder.module.types.array(element, length);
        self.check_type_limits(ty, span)
    }

    fn lower_array_length(&mut self, size: ast::ExprId) -> Option<u32> {
        let comma_count = self.expressions.comma_count();
        let span = self.ast[size].span;
        let length = self.lower_constant_integer(size, "the size of an array")?;
        if self.expressions.comma_count() != comma_count && self.setup.at_least(120, 300) {
            self.reporter.error(Code::NOT_CONSTANT, span, "the size of an array cannot use the comma operator");
        } else if length <= 0 {
            let message = format!("the size of an array must be positive, but this is {length}");
            self.reporter.error(Code::BAD_ARRAY_SIZE, span, message);
            return None;
        }
        Some(length.try_into().unwrap_or(u32::MAX))
    }

    pub(super) fn check_type_limits(&mut self, ty: Type, span: Span) -> Type {
        let summary = self.builder.module.types.summary(ty);
        if summary.depth > MAX_TYPE_NESTING {
            self.reporter.report_limit_exceeded(span, MAX_TYPE_NESTING, "levels of arrays and structs in a type");
        } else if summary.members > MAX_TYPE_MEMBERS {
            self.reporter.report_limit_exceeded(span, MAX_TYPE_MEMBERS, "members, at all depths, in a type");
        } else if summary.components > MAX_TYPE_COMPONENTS {
            self.reporter.report_limit_exceeded(span, MAX_TYPE_COMPONENTS, "components in a type");
        } else {
            return ty;
        }
        Type::Poison
    }

    /// Returns poison, after an error, for a type in which an array lacks a required size.
    pub(super) fn require_sizes(&mut self, ty: Type, outer_size: OuterSize, span: Span) -> Type {
        let Some(array) = self.builder.module.types.as_array(ty) else { return ty };
        let outermost_may_be_open = outer_size == OuterSize::Optional;
        let mut dimensions =
            std::iter::successors(Some(array), |array| self.builder.module.types.as_array(array.element));
        if !dimensions.by_ref().skip(outermost_may_be_open.into()).any(|array| array.length.is_none()) {
            return ty;
        }
        let message = if outermost_may_be_open {
            "only the first dimension of this array can be without a size"
        } else {
            "this array needs a size"
        };
        self.reporter.error(Code::BAD_ARRAY_SIZE, span, message);
        Type::Poison
    }

    fn lower_struct(&mut self, definition: &ast::Struct, span: Span) -> Type {
        let mut fields = Vec::new();
        for member in &self.ast[definition.members] {
            let mut written = self.lower_qualifiers(member.qualifiers);
            written.restrict(&mut self.reporter, Words::NONE, &[], "a member of a struct");
            // GLSL 1.10 alone lets one struct be defined inside another.
            let base = if self.setup.at_least(120, 100) {
                self.lower_existing_type(member.ty, "another struct")
            } else {
                self.lower_type(member.ty)
            };
            let base = self.reporter.reject_void(base, self.ast[member.ty].span, "a member");
            let qualifiers =
                Qualifiers { precision: self.resolve_precision(&written, base, member.ty), ..Qualifiers::default() };
            for declarator in &self.ast[member.declarators] {
                let name = declarator.name;
                let ty = self.with_array_sizes(base, declarator.array);
                let ty = self.require_sizes(ty, OuterSize::Required, name.span);
                self.reporter.check_not_reserved(name);
                if self.builder.module.types.contents(ty).contains(Contents::COUNTER) {
                    self.reporter.error(Code::BAD_TYPE, name.span, "a struct cannot hold an atomic counter");
                }
                fields.push(Field { name: name.symbol, ty, qualifiers, implied_length: 0, span: name.span });
            }
        }
        let span = definition.name.map_or(span, |name| name.span);
        let id = self.add_struct(
            StructType { name: definition.name.map(|name| name.symbol), fields, is_block: false, span },
            None,
        );
        let ty = self.check_type_limits(Type::Struct(id), span);
        if let Some(name) = definition.name {
            self.name_resolver().check_no_function_named(name);
            self.name_resolver().declare(name, Binding::Type(ty));
        }
        ty
    }

    /// Adds a struct or block, or fills in one that was `declared` ahead.
    pub(super) fn add_struct(&mut self, definition: StructType, declared: Option<StructId>) -> StructId {
        let members: Vec<Name> =
            definition.fields.iter().map(|field| Name { symbol: field.name, span: field.span }).collect();
        let id = match declared {
            Some(id) => {
                self.builder.module.types.structs[id] = definition;
                self.builder.module.types.summarize(id);
                id
            }
            None => self.builder.module.types.add_struct(definition),
        };
        let mut seen = FxHashMap::default();
        for (index, name) in (0..).zip(members) {
            self.indexer.record(name.span, Role::Declaration, || Some(Target::Field(id, index)));
            if let Some(earlier) = seen.insert(name.symbol, name.span) {
                self.reporter.report_redeclared(name, earlier);
            }
        }
        id
    }
}
