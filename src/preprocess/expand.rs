//! Macro expansion, as in C. A macro's replacement goes onto the front of the input, to be read again, with a marker
//! behind it; until the marker is read, the macro's own name does not expand.

use std::ops::Range;

use smallvec::SmallVec;

use super::{MacroId, Preprocessor, Token, TokenKind, lexer};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::limits::{MAX_EXPANDED_TOKENS, MAX_MACRO_NESTING, MAX_TOKEN_BYTES};

#[derive(Default)]
struct Arguments {
    tokens: Vec<Token>,
    list: SmallVec<Argument, 4>,
}

/// Ranges of `Arguments::tokens`.
struct Argument {
    written: Range<usize>,
    expanded: Option<Range<usize>>,
}

impl Preprocessor<'_> {
    pub(super) fn next_pending(&mut self) -> Option<Token> {
        self.pass_macro_ends();
        let mut token = self.pending.pop()?;
        token.painted |=
            token.word().and_then(|word| self.find_macro(word)).is_some_and(|id| self.result.macros[id].expanding);
        Some(token)
    }

    fn pass_macro_ends(&mut self) {
        while let Some(end) = self.pending.pop_if(|token| token.kind == TokenKind::EndOfMacro) {
            if let Some(id) = end.symbol.and_then(|symbol| self.find_macro(symbol)) {
                self.result.macros[id].expanding = false;
            }
        }
    }

    /// Replaces `token` in the input if it calls a macro. Otherwise returns what goes to the output.
    pub(super) fn expand(&mut self, token: Token) -> Option<Token> {
        let Some(symbol) = token.word().filter(|_| !token.painted && self.may_be_macro(&token)) else {
            return Some(token);
        };
        let Some(id) = self.find_macro(symbol) else {
            return Some(self.find_predefined(symbol).map_or(token, |value| self.create_number(value, token)));
        };
        let mut arguments = Arguments::default();
        let mut call = token.span;
        if let Some(count) = self.result.macros[id].parameters.as_ref().map(Vec::len) {
            self.pass_macro_ends();
            let next = self.pending.last().or(self.file.tokens.get(self.file.next));
            if next.is_none_or(|next| next.kind != TokenKind::OpenParen) {
                return Some(token);
            }
            let Some(close) = self.read_arguments(token, &mut arguments) else {
                // What was taken for arguments is read again, as code.
                self.pending.extend(arguments.tokens.into_iter().rev());
                return Some(token);
            };
            call = call.to(close);
            if !self.check_argument_count(id, call, count, &arguments) {
                return Some(Token { kind: TokenKind::Reported, symbol: None, span: call, ..token });
            }
        }
        self.result.macro_uses.push((token.span, id));
        let mut replacement = self.substitute(id, call, &mut arguments)?;
        if let Some(first) = replacement.first_mut() {
            (first.starts_line, first.follows_space) = (token.starts_line, token.follows_space);
        }
        self.result.macros[id].expanding = true;
        self.pending.push(Token::new(TokenKind::EndOfMacro, Some(symbol), call));
        self.pending.extend(replacement.into_iter().rev());
        None
    }

    fn create_number(&mut self, value: i64, original: Token) -> Token {
        let symbol = self.context.names.intern(&value.to_string());
        self.bind_new_symbols();
        Token { kind: TokenKind::Number, symbol: Some(symbol), ..original }
    }

    /// Counts work towards the limit on expansion.
    fn count_expanded_tokens(&mut self, tokens: usize, span: Span) -> Option<()> {
        self.tokens_expanded = self.tokens_expanded.saturating_add(tokens);
        if self.tokens_expanded > MAX_EXPANDED_TOKENS {
            self.stop(Diagnostic::limit(span, "the number of tokens that macros expand to", MAX_EXPANDED_TOKENS));
        }
        (!self.stopped).then_some(())
    }

    /// The next token of a call. Conditionals may stand between a macro's arguments.
    fn next_in_call(&mut self) -> Option<Token> {
        if let Some(token) = self.next_pending() {
            if token.kind == TokenKind::EndOfInput {
                self.pending.push(token);
                return None;
            }
            return Some(token);
        }
        while self.at_directive() && !self.stopped {
            if self.file.tokens.get(self.file.next + 1).is_some_and(|word| self.text(word) == "include") {
                return None;
            }
            self.read_directive();
        }
        self.next_in_file()
    }

    /// Reads from `(` to its `)`, whose span it returns.
    fn read_arguments(&mut self, name: Token, arguments: &mut Arguments) -> Option<Span> {
        let (mut depth, mut start) = (0_usize, 1);
        while let Some(token) = self.next_in_call() {
            let end = arguments.tokens.len();
            arguments.tokens.push(Token { starts_line: false, ..token });
            if depth == 1 && matches!(token.kind, TokenKind::Comma | TokenKind::CloseParen) {
                arguments.list.push(Argument { written: start..end, expanded: None });
                start = end + 1;
            }
            depth = depth + usize::from(token.kind == TokenKind::OpenParen)
                - usize::from(token.kind == TokenKind::CloseParen);
            if depth == 0 {
                return self.count_expanded_tokens(end, name.span).map(|()| token.span);
            }
        }
        self.count_expanded_tokens(arguments.tokens.len(), name.span);
        self.result.incomplete = true;
        self.error(
            Code::BAD_MACRO_CALL,
            name.span,
            format!("this call of the macro `{}` has no `)`", self.text(&name)),
        );
        None
    }

    fn check_argument_count(&mut self, id: MacroId, call: Span, expected: usize, arguments: &Arguments) -> bool {
        let given = if expected == 0 && arguments.list.len() == 1 && arguments.list[0].written.is_empty() {
            0
        } else {
            arguments.list.len()
        };
        if given != expected {
            let definition = &self.result.macros[id];
            let (name, plural) = (self.context.names.text(definition.symbol), if expected == 1 { "" } else { "s" });
            let message = format!("the macro `{name}` takes {expected} argument{plural}, not {given}");
            self.report(
                Diagnostic::new(Code::BAD_MACRO_CALL, call, message).with_label(definition.name, "defined here"),
            );
        }
        given == expected
    }

    /// The macro's body with its arguments put in and its pastes done.
    fn substitute(&mut self, id: MacroId, call: Span, arguments: &mut Arguments) -> Option<SmallVec<Token, 16>> {
        let definition = &self.result.macros[id];
        let (length, name) = (definition.body.len(), definition.name);
        let shift = self.context.sources.add_expansion(name, definition.span, call);
        // An expansion is remembered, which costs as much memory as a few tokens.
        self.count_expanded_tokens(if shift.is_some() { length + 4 } else { usize::MAX }, call)?;
        let shift = shift?;
        let mut output = SmallVec::<Token, 16>::new();
        // Where the operand that a following `##` would extend begins, and the `##` before this token.
        let (mut operand_start, mut paste) = (0, None);
        for position in 0..length {
            let body = &self.result.macros[id].body;
            let (mut token, parameter) = body[position];
            token.span = Span { start: token.span.start + shift, end: token.span.end + shift };
            if token.kind == TokenKind::Paste {
                paste = Some(token.span);
                continue;
            }
            let start = output.len();
            if let Some(parameter) = parameter {
                let pasted =
                    paste.is_some() || body.get(position + 1).is_some_and(|next| next.0.kind == TokenKind::Paste);
                let range = if pasted {
                    arguments.list[parameter as usize].written.clone()
                } else {
                    self.expand_argument(arguments, parameter as usize)
                };
                self.count_expanded_tokens(range.len(), call)?;
                output.extend(&arguments.tokens[range]);
                if let Some(first) = output.get_mut(start) {
                    first.follows_space = token.follows_space;
                }
            } else {
                output.push(token);
            }
            match paste.take() {
                Some(span) if operand_start < start && start < output.len() => {
                    if let Some(joined) = self.paste(output[start - 1], output[start], span) {
                        output[start - 1] = joined;
                        output.remove(start);
                    }
                }
                Some(_) => {}
                None => operand_start = start,
            }
        }
        Some(output)
    }

    /// The range of `arguments.tokens` that the argument at `position` expands to. It is expanded only once.
    fn expand_argument(&mut self, arguments: &mut Arguments, position: usize) -> Range<usize> {
        let Argument { written, expanded } = &mut arguments.list[position];
        let tokens = &mut arguments.tokens;
        let range = expanded.get_or_insert_with(|| {
            if !tokens[written.clone()].iter().any(|token| self.may_be_macro(token)) {
                return written.clone();
            }
            let start = tokens.len();
            let expansion = self.expand_all(&tokens[written.clone()]);
            tokens.extend(expansion);
            start..tokens.len()
        });
        range.clone()
    }

    fn paste(&mut self, left: Token, right: Token, span: Span) -> Option<Token> {
        let text = [self.text(&left), self.text(&right)].concat();
        self.count_expanded_tokens(text.len() / 4, span)?;
        if text.len() > MAX_TOKEN_BYTES {
            self.stop(lexer::create_token_length_error(span));
            return None;
        }
        let Some(kind) = lexer::lex_single_token(&text) else {
            let message = format!("pasting `{}` and `{}` does not give one token", self.text(&left), self.text(&right));
            self.error(Code::BAD_PASTE, span, message);
            return None;
        };
        let symbol = matches!(kind, TokenKind::Word | TokenKind::Number).then(|| self.context.names.intern(&text));
        self.bind_new_symbols();
        Some(Token { kind, symbol, span, painted: false, ..left })
    }

    /// Expands `tokens` as if nothing followed them.
    pub(super) fn expand_all(&mut self, tokens: &[Token]) -> Vec<Token> {
        self.expand_with(tokens, Self::expand)
    }

    /// Expands the line of an `#if`, where `defined` is an operator.
    pub(super) fn expand_condition(&mut self, tokens: &[Token]) -> Vec<Token> {
        self.expand_with(tokens, |this, token| {
            if this.text(&token) == "defined" { Some(this.evaluate_defined(token)) } else { this.expand(token) }
        })
    }

    fn expand_with(&mut self, tokens: &[Token], step: fn(&mut Self, Token) -> Option<Token>) -> Vec<Token> {
        let mut output = Vec::with_capacity(tokens.len());
        if self.argument_depth >= MAX_MACRO_NESTING {
            let span = tokens.first().map_or(self.file.start, |token| token.span);
            self.stop(Diagnostic::limit(span, "the depth of macro calls in arguments", MAX_MACRO_NESTING));
            return output;
        }
        self.argument_depth += 1;
        self.pending.push(Token::new(TokenKind::EndOfInput, None, Span::default()));
        self.pending.extend(tokens.iter().rev());
        while let Some(token) = self.next_pending().filter(|token| token.kind != TokenKind::EndOfInput && !self.stopped)
        {
            output.extend(step(self, token));
        }
        self.argument_depth -= 1;
        output
    }

    /// The value of `defined NAME` or `defined(NAME)`.
    fn evaluate_defined(&mut self, operator: Token) -> Token {
        let first = self.next_in_call();
        let parenthesized = first.is_some_and(|token| token.kind == TokenKind::OpenParen);
        let name = if parenthesized { self.next_in_call() } else { first };
        let closed = !parenthesized || self.next_in_call().is_some_and(|token| token.kind == TokenKind::CloseParen);
        let Some((symbol, span)) = name.and_then(|name| Some((name.word()?, name.span))).filter(|_| closed) else {
            self.error(Code::BAD_CONDITION, operator.span, "expected `defined NAME` or `defined(NAME)`");
            return self.create_number(0, operator);
        };
        self.record_use(symbol, span);
        let value = self.is_defined(symbol);
        self.create_number(value.into(), operator)
    }
}
