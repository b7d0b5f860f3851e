//! `#define`, `#undef`, and the macros that exist without them.

use cranelift_entity::entity_impl;
use rustc_hash::FxHashMap;

use super::{Preprocessor, Token, TokenKind};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::language::{Extension, Profile, Symbol};

#[derive(Clone, Debug)]
pub struct Macro {
    pub symbol: Symbol,
    pub name: Span,
    /// From the name to the end of the body.
    pub span: Span,
    /// `None` for a macro that is used without parentheses.
    pub parameters: Option<Vec<Symbol>>,
    /// Each token, with the index of the parameter that it names.
    pub(super) body: Vec<(Token, Option<u32>)>,
    /// Its expansion is being read, so its name does not expand.
    pub(super) expanding: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MacroId(u32);
entity_impl!(MacroId, "macro");

impl Macro {
    /// What must be the same in two definitions: the tokens, and where there is space between them.
    fn spelling(&self) -> impl Iterator<Item = (TokenKind, Option<Symbol>, bool)> {
        self.body
            .iter()
            .enumerate()
            .map(|(index, (token, _))| (token.kind, token.symbol, index > 0 && token.follows_space))
    }
}

/// What a word means to the preprocessor.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Binding {
    Plain,
    /// Its spelling is that of a predefined macro. The dialect decides whether it is one.
    MaybePredefined,
    Macro(MacroId),
}

impl Preprocessor<'_> {
    pub(super) fn bind_new_symbols(&mut self) {
        let binding = |text: &str| match text.as_bytes() {
            [b'G', b'L', b'_', ..] | [b'_', b'_', ..] | b"VULKAN" | b"HW_PERFORMANCE" => Binding::MaybePredefined,
            _ => Binding::Plain,
        };
        self.bindings.extend(self.context.names.texts_from(self.bindings.len()).map(binding));
    }

    #[inline]
    pub(super) fn may_be_macro(&self, token: &Token) -> bool {
        token.symbol.is_some_and(|symbol| self.bindings[symbol.index()] != Binding::Plain)
    }

    pub(super) fn find_macro(&self, symbol: Symbol) -> Option<MacroId> {
        match self.bindings[symbol.index()] {
            Binding::Macro(id) => Some(id),
            _ => None,
        }
    }

    pub(super) fn is_defined(&mut self, symbol: Symbol) -> bool {
        self.find_macro(symbol).is_some() || self.find_predefined(symbol).is_some()
    }

    pub(super) fn record_use(&mut self, symbol: Symbol, span: Span) {
        self.result.macro_uses.extend(self.find_macro(symbol).map(|id| (span, id)));
    }

    pub(super) fn find_predefined(&mut self, symbol: Symbol) -> Option<i64> {
        if self.bindings[symbol.index()] != Binding::MaybePredefined {
            return None;
        }
        let dialect = self.result.dialect;
        let version = dialect.version;
        let defined = match self.context.names.text(symbol) {
            "__LINE__" => {
                let shift = self.context.sources.file(self.file.id).line_directives.last().map_or(0, |line| line.shift);
                return Some(self.real_line() + shift);
            }
            "__FILE__" => return Some(self.file.number),
            "__VERSION__" => return Some(version.number.into()),
            "VULKAN" => return dialect.vulkan.then_some(100),
            "HW_PERFORMANCE" => self.assumes_shadertoy,
            "GL_ES" => version.is_es(),
            "GL_FRAGMENT_PRECISION_HIGH" => version.at_least(130, 100),
            "GL_core_profile" => version.number >= 150 && version.profile == Profile::Core,
            "GL_compatibility_profile" => version.number >= 150 && version.profile == Profile::Compatibility,
            name => Extension::from_name(name).is_some_and(|extension| dialect.offers(extension)),
        };
        defined.then_some(1)
    }

    /// The name that `line` starts with.
    pub(super) fn read_macro_name(&mut self, word: &str, directive: Span, line: &[Token]) -> Option<Symbol> {
        let symbol = line.first().and_then(Token::word);
        if symbol.is_none() {
            let span = line.first().map_or(directive, |token| token.span);
            self.error(Code::MALFORMED_DIRECTIVE, span, format!("expected the name of a macro after `#{word}`"));
        }
        symbol
    }

    /// Whether the shader may define or undefine this name.
    fn check_not_reserved(&mut self, symbol: Symbol, span: Span) -> bool {
        let predefined = self.find_predefined(symbol).is_some();
        let name = self.context.names.text(symbol);
        let reason = match name {
            // Shaders that were ported from Shadertoy define it themselves.
            "HW_PERFORMANCE" => return true,
            _ if predefined => "is a predefined macro, which cannot be changed",
            "defined" => "cannot be the name of a macro",
            _ if name.starts_with("GL_") => "is reserved, like every macro name that starts with `GL_`",
            _ => return true,
        };
        self.error(Code::RESERVED_MACRO, span, format!("`{name}` {reason}"));
        false
    }

    pub(super) fn undefine(&mut self, directive: Span, line: &[Token]) {
        let Some(symbol) = self.read_macro_name("undef", directive, line) else { return };
        self.expect_end("undef", &line[1..]);
        if self.check_not_reserved(symbol, line[0].span) {
            self.record_use(symbol, line[0].span);
            self.bindings[symbol.index()] = Binding::Plain;
        }
    }

    pub(super) fn define(&mut self, directive: Span, line: &[Token]) {
        let Some(symbol) = self.read_macro_name("define", directive, line) else { return };
        let (name, mut body) = (line[0].span, &line[1..]);
        if !self.check_not_reserved(symbol, name) {
            return;
        }
        let mut indices = FxHashMap::default();
        let mut parameters = None;
        if body.first().is_some_and(|token| token.kind == TokenKind::OpenParen && !token.follows_space) {
            match self.read_parameters(&mut body, &mut indices) {
                Ok(list) => parameters = Some(list),
                Err((span, message)) => return self.error(Code::MALFORMED_DIRECTIVE, span, message),
            }
        }
        if !self.check_operators(body) {
            return;
        }
        let body =
            body.iter().map(|token| (*token, token.word().and_then(|word| indices.get(&word).copied()))).collect();
        let span = name.to(line[line.len() - 1].span);
        let definition = Macro { symbol, name, span, parameters, body, expanding: false };
        self.check_redefinition(&definition);
        self.bindings[symbol.index()] = Binding::Macro(self.result.macros.push(definition));
    }

    /// Takes the parameter list from the front of `tokens`.
    fn read_parameters(
        &self,
        tokens: &mut &[Token],
        indices: &mut FxHashMap<Symbol, u32>,
    ) -> Result<Vec<Symbol>, (Span, String)> {
        let mut list = Vec::new();
        loop {
            let (before, name, after) = (tokens[0], tokens.get(1), tokens.get(2).map(|token| token.kind));
            if list.is_empty() && name.is_some_and(|token| token.kind == TokenKind::CloseParen) {
                *tokens = &tokens[2..];
                return Ok(list);
            }
            let span = name.map_or(before.span, |token| token.span);
            let symbol = name.and_then(Token::word).ok_or((span, "expected the name of a parameter".to_owned()))?;
            if indices.insert(symbol, list.len() as u32).is_some() {
                return Err((
                    span,
                    format!("the macro has two parameters named `{}`", self.context.names.text(symbol)),
                ));
            }
            list.push(symbol);
            match after {
                Some(TokenKind::Comma) => *tokens = &tokens[2..],
                Some(TokenKind::CloseParen) => {
                    *tokens = &tokens[3..];
                    return Ok(list);
                }
                _ => return Err((span, "expected `,` or `)` after this parameter".to_owned())),
            }
        }
    }

    fn check_operators(&mut self, body: &[Token]) -> bool {
        if let Some(hash) = body.iter().find(|token| token.kind == TokenKind::Hash) {
            let diagnostic = Diagnostic::new(Code::MALFORMED_DIRECTIVE, hash.span, "GLSL has no `#` operator");
            self.report(diagnostic.tolerated_if(self.result.dialect.lenient));
        }
        let is_paste = |token: &&Token| token.kind == TokenKind::Paste;
        if let Some(paste) = body.iter().find(is_paste).filter(|_| self.result.dialect.version.is_es()) {
            let diagnostic = Diagnostic::new(Code::UNAVAILABLE_FEATURE, paste.span, "GLSL ES has no `##` operator");
            self.report(diagnostic.tolerated_if(self.result.dialect.lenient));
        }
        let dangling = body.first().filter(is_paste).or(body.last().filter(is_paste));
        if let Some(paste) = dangling {
            self.error(Code::BAD_PASTE, paste.span, "`##` needs a token on each side");
        }
        dangling.is_none()
    }

    fn check_redefinition(&mut self, new: &Macro) {
        let name = self.context.names.text(new.symbol);
        let Some(old) = self.find_macro(new.symbol).map(|id| &self.result.macros[id]) else { return };
        if old.parameters != new.parameters || !old.spelling().eq(new.spelling()) {
            let message = format!("the macro `{name}` is already defined differently");
            let diagnostic = Diagnostic::new(Code::MACRO_REDEFINED, new.name, message);
            self.report(
                diagnostic.with_label(old.name, "first defined here").tolerated_if(self.result.dialect.lenient),
            );
        }
    }
}
