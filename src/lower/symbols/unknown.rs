//! Errors and suggestions for names that do not resolve.

use super::NameResolver;
use super::scope::Binding;
use crate::ast::{self, DeclarationKind, Name};
use crate::diagnostics::{Code, Diagnostic};
use crate::language::{Keyword, Symbol, Word, keyword_requirement};
use crate::lower::builtins::{BuiltinFunction, CONSTANTS, Missing, VARIABLES};

/// The kind of entity that a name must denote where it is used.
#[derive(Clone, Copy, PartialEq)]
pub enum NameKind {
    Variable,
    Type,
    Function,
}

impl NameKind {
    fn noun(self) -> &'static str {
        match self {
            Self::Variable => "variable",
            Self::Type => "type",
            Self::Function => "function",
        }
    }
}

impl Binding {
    fn name_kind(self) -> Option<NameKind> {
        match self {
            Self::Variable(_) | Self::Member(..) => Some(NameKind::Variable),
            Self::Type(_) => Some(NameKind::Type),
            Self::Function => Some(NameKind::Function),
            Self::Block(..) => None,
        }
    }
}

/// Names from HLSL and C, with their GLSL equivalents.
#[rustfmt::skip]
const FOREIGN_NAMES: &[(&str, &str)] = &[
    ("lerp", "mix"), ("frac", "fract"), ("atan2", "atan"), ("fmod", "mod"), ("rsqrt", "inversesqrt"), ("fabs", "abs"),
    ("ddx", "dFdx"), ("ddy", "dFdy"), ("tex2D", "texture"), ("float2", "vec2"), ("float3", "vec3"), ("float4", "vec4"),
    ("int2", "ivec2"), ("int3", "ivec3"), ("int4", "ivec4"), ("float2x2", "mat2"), ("float3x3", "mat3"),
    ("float4x4", "mat4"),
];

impl NameResolver<'_, '_> {
    #[cold]
    pub fn report_unknown_name(&mut self, name: Name, expected: NameKind) {
        if self.reporter.should_report_unknown(name.symbol) {
            self.reporter.report(self.describe_unknown(name, expected));
        }
    }

    fn describe_unknown(&self, Name { symbol, span }: Name, expected: NameKind) -> Diagnostic {
        let word = self.reporter.text(symbol);
        let noun = expected.noun();
        if let Some(entry) = self.scopes.find(symbol) {
            let actual = entry.binding.name_kind().map_or("block", NameKind::noun);
            return Diagnostic::new(Code::WRONG_KIND_OF_NAME, span, format!("`{word}` is a {actual}, not a {noun}"))
                .with_label(entry.span, "declared here");
        }
        if let Some(requirement) = keyword_requirement(word).filter(|&requirement| !self.setup.meets(requirement)) {
            return self.reporter.describe_unavailable(Missing::Feature(requirement), span, &format_args!("`{word}`"));
        }
        let code = if expected == NameKind::Type { Code::UNKNOWN_TYPE } else { Code::UNDECLARED_NAME };
        let diagnostic = Diagnostic::new(code, span, format!("there is no {noun} named `{word}`"));
        if self.reporter.should_omit_hints() {
            return diagnostic;
        }
        if let Some(later) = self.find_later_function(symbol).filter(|_| expected == NameKind::Function) {
            let note = match later.body {
                Some(_) => "move the function up, or declare a prototype",
                None => "move the prototype above the call",
            };
            return diagnostic.with_label(later.name.span, "declared here, after the call").with_note(note);
        }
        match FOREIGN_NAMES.iter().find(|pair| pair.0 == word) {
            Some((_, ours)) if expected != NameKind::Variable => {
                diagnostic.with_fix(format!("GLSL calls it `{ours}`"), span, *ours)
            }
            _ => diagnostic.with_suggestion(word, self.list_candidate_names(expected)),
        }
    }

    fn find_later_function(&self, name: Symbol) -> Option<ast::Function> {
        self.ast.items.iter().find_map(|item| match item.kind {
            DeclarationKind::Function(function) if function.name.symbol == name => Some(function),
            _ => None,
        })
    }

    fn list_candidate_names(&self, expected: NameKind) -> Vec<&str> {
        const MAX_CANDIDATES: usize = 2000;
        let fits = |found| found == Some(expected) || (found, expected) == (Some(NameKind::Type), NameKind::Function);
        let declared =
            self.scopes.entries().iter().rev().take(MAX_CANDIDATES).filter(|entry| fits(entry.binding.name_kind()));
        let mut names: Vec<&str> = declared.map(|entry| self.reporter.text(entry.name)).collect();
        let builtins: Vec<_> = match expected {
            NameKind::Type => Vec::new(),
            NameKind::Function => BuiltinFunction::all().map(|entry| (entry.name, entry.availability)).collect(),
            NameKind::Variable => {
                let constants = CONSTANTS.iter().map(|entry| (entry.name, entry.availability));
                VARIABLES.iter().map(|entry| (entry.name, entry.availability)).chain(constants).collect()
            }
        };
        names.extend(
            builtins
                .iter()
                .filter(|(_, availability)| availability.find_missing(self.setup).is_none())
                .map(|entry| entry.0),
        );
        if expected == NameKind::Variable {
            names.extend(["true", "false"]);
        } else {
            let types = Word::keywords(&self.setup.dialect).filter(|(_, keyword)| matches!(keyword, Keyword::Type(_)));
            for (type_name, _) in types {
                names.push(type_name);
            }
        }
        names
    }
}
