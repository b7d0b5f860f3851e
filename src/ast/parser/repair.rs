//! Says what a syntax error is in plain words, and edits the terminals so that parsing can go on.
//!
//! A likely slip, such as a missing `;`, is put right, so that the statement still declares and uses its names.
//! Anything else is cut out: a condition, an initializer, or at most one statement.

use std::ops::Range;

use super::position::{Bracket, Position};
use super::terminal::{Lexeme, Terminal as T};
use crate::diagnostics::{Code, Context, Diagnostic, Span};
use crate::language::Word;
use crate::preprocess::{Preprocessed, Token};

/// After this many small repairs, a statement is cut out.
const MAX_REPAIRS_PER_STATEMENT: usize = 4;

/// The state of the recovery from one syntax error.
struct Recovery<'a> {
    lexemes: &'a mut Vec<Lexeme>,
    /// The terminal that does not fit; one past the last at the end of the file.
    at: usize,
    position: Position,
    expected: Vec<&'a str>,
    source: &'a Preprocessed,
    context: &'a mut Context,
}

pub fn repair(
    lexemes: &mut Vec<Lexeme>,
    from: usize,
    at: usize,
    expected: &[String],
    source: &Preprocessed,
    context: &mut Context,
) {
    let position = Position::find(lexemes, from, at);
    let statement = &lexemes[position.statement.min(lexemes.len() - 1)..lexemes.len().min(at + 1)];
    let earlier_errors = statement.iter().filter(|lexeme| lexeme.suspect).count();
    let mut expected: Vec<&str> = expected.iter().map(|quoted| quoted.trim_matches('"')).collect();
    // A name before another name was taken for a constructor's type. More likely an operand ended there.
    if expected == ["("] && matches!(lexemes[at - 1].terminal, T::Name(_) | T::CloseBracket) {
        expected = position.list_expected_after_operand(lexemes);
    }
    let mut recovery = Recovery { lexemes, at, position, expected, source, context };
    recovery.mark_damage();
    let small = if earlier_errors < MAX_REPAIRS_PER_STATEMENT { recovery.try_small_repair() } else { None };
    let diagnostic = small.unwrap_or_else(|| {
        let diagnostic = recovery.describe();
        recovery.cut();
        diagnostic
    });
    if earlier_errors == 0 {
        context.report(diagnostic);
    }
}

fn starts_statement(terminal: T) -> bool {
    use T::*;
    matches!(
        terminal,
        Break
            | Case
            | Continue
            | Default
            | DefaultPrecision
            | Discard
            | Do
            | Else
            | For
            | If
            | Layout
            | Return
            | Struct
            | Switch
            | Void
            | While
            | Qualifier(_)
            | Precision(_)
    )
}

fn brace_step(terminal: T) -> isize {
    isize::from(terminal == T::CloseBrace) - isize::from(terminal == T::OpenBrace)
}

impl Recovery<'_> {
    fn expects(&self, terminal: &str) -> bool {
        self.expected.contains(&terminal)
    }

    fn terminal(&self, index: usize) -> Option<T> {
        self.lexemes.get(index).map(|lexeme| lexeme.terminal)
    }

    fn found(&self) -> Option<T> {
        self.terminal(self.at)
    }

    fn previous(&self) -> Option<T> {
        self.terminal(self.at.checked_sub(1)?)
    }

    /// The lexeme at `index`, or the last one.
    fn near(&self, index: usize) -> Lexeme {
        self.lexemes[index.min(self.lexemes.len() - 1)]
    }

    fn token(&self, index: usize) -> &Token {
        &self.source.tokens[self.near(index).token as usize]
    }

    fn text(&self, index: usize) -> &str {
        self.token(index).text(&self.context.names)
    }

    fn span_before(&self, index: usize) -> Span {
        self.near(index.saturating_sub(1)).span
    }

    /// Marks the statement, as far as its end or its body.
    fn mark_damage(&mut self) {
        let is_end = |lexeme: &Lexeme| matches!(lexeme.terminal, T::Semicolon | T::OpenBrace | T::CloseBrace);
        let goes_on = !self.position.in_statement().is_empty() || !self.token(self.at).starts_line;
        let rest =
            if goes_on { self.lexemes[self.at..].iter().take_while(|lexeme| !is_end(lexeme)).count() } else { 0 };
        self.mark(self.position.statement..self.at + rest);
    }

    fn mark(&mut self, range: Range<usize>) {
        let last = self.near(range.end.saturating_sub(1).max(range.start));
        self.context.damaged.push(self.near(range.start).span.to(last.span));
    }

    /// How many more braces close than open in the rest of the file.
    fn count_surplus_closers(&self) -> isize {
        self.lexemes[self.at..].iter().map(|lexeme| brace_step(lexeme.terminal)).sum()
    }

    fn replace(&mut self, range: Range<usize>, terminals: &[T]) {
        let span = match range.is_empty() {
            true => self.span_before(range.start).after(),
            false => self.lexemes[range.start].span.to(self.lexemes[range.end - 1].span),
        };
        let token = self.near(range.start).token;
        self.lexemes.splice(range, terminals.iter().map(|&terminal| Lexeme { terminal, span, token, suspect: true }));
    }

    /// Puts in `terminal`, which is spelled `text`, before the terminal that does not fit.
    fn insert(&mut self, terminal: T, text: &str, message: String) -> Diagnostic {
        let span = self.span_before(self.at).after();
        self.replace(self.at..self.at, &[terminal]);
        Diagnostic::new(Code::SYNTAX, span, message).with_fix(format!("add `{text}`"), span, text)
    }

    fn try_small_repair(&mut self) -> Option<Diagnostic> {
        let repairs = [
            Self::repair_keyword_from_another_version,
            Self::repair_keyword_as_name,
            Self::repair_missing_member,
            Self::repair_unclosed_function,
            Self::repair_missing_opener,
            Self::repair_outside_function,
            Self::repair_missing_expression,
            Self::repair_unclosed_bracket,
            Self::repair_missing_separator,
        ];
        repairs.into_iter().find_map(|repair| repair(self))
    }

    fn repair_keyword_from_another_version(&mut self) -> Option<Diagnostic> {
        let (index, word, keyword) =
            (self.position.statement..self.lexemes.len().min(self.at + 1)).find_map(|index| {
                let leads = index == self.position.statement
                    || matches!(
                        self.terminal(index - 1)?,
                        T::Qualifier(_) | T::Precision(_) | T::CloseParen | T::OpenParen | T::Comma
                    );
                let is_followed = matches!(
                    self.terminal(index + 1)?,
                    T::Name(_) | T::Type(_) | T::Void | T::Qualifier(_) | T::OpenParen | T::Literal(_)
                );
                let T::Name(symbol) = self.terminal(index).filter(|_| leads && is_followed)? else { return None };
                let word = Word::from_text(self.context.names.text(symbol))
                    .filter(|word| !self.source.dialect.meets(word.requirement))?;
                Some((index, word, T::from(word.keyword?))).filter(|found| !matches!(found.2, T::Type(_)))
            })?;
        let Lexeme { terminal: name, span, .. } = self.lexemes[index];
        for lexeme in self.lexemes[index..].iter_mut().filter(|lexeme| lexeme.terminal == name) {
            lexeme.terminal = keyword;
        }
        self.lexemes[index].suspect = true;
        Some(Diagnostic::unavailable(&format!("`{}`", self.text(index)), span, word.requirement, &self.source.dialect))
    }

    fn repair_keyword_as_name(&mut self) -> Option<Diagnostic> {
        let (keyword, token) = (self.found().filter(|found| !matches!(found, T::Name(_)))?, *self.token(self.at));
        let follows_type = matches!(self.previous()?, T::Type(_) | T::Name(_) | T::Void | T::Struct);
        let ends_name = matches!(
            self.terminal(self.at + 1)?,
            T::Assign | T::Semicolon | T::Comma | T::CloseParen | T::OpenParen | T::OpenBracket | T::OpenBrace
        );
        let symbol =
            token.word().filter(|_| self.expects("name") && follows_type && ends_name && !token.starts_line)?;
        for index in self.at..self.lexemes.len() {
            let next = self.terminal(index + 1);
            let is_keyword = matches!(next, Some(T::Name(_) | T::Type(_) | T::Qualifier(_) | T::Precision(_)))
                || (next == Some(T::OpenParen) && !matches!(keyword, T::Qualifier(_)));
            if index == self.at
                || (self.lexemes[index].terminal == keyword
                    && matches!(keyword, T::Qualifier(_) | T::Type(_))
                    && !is_keyword)
            {
                self.lexemes[index].terminal = T::Name(symbol);
            }
        }
        self.lexemes[self.at].suspect = true;
        let message =
            format!("`{}` is a keyword in {}, and cannot be a name", self.text(self.at), self.source.dialect.version);
        Some(Diagnostic::new(Code::RESERVED_WORD, token.span, message))
    }

    /// The member gets an empty name, so that the expression before the dot is still checked and can be completed.
    fn repair_missing_member(&mut self) -> Option<Diagnostic> {
        self.previous().filter(|&previous| previous == T::Dot)?;
        let diagnostic =
            Diagnostic::new(Code::SYNTAX, self.span_before(self.at), "expected a member or a swizzle after `.`");
        let empty = T::Name(self.context.names.intern(""));
        self.replace(self.at..self.at, &[empty]);
        Some(diagnostic)
    }

    /// A function that starts inside another's body.
    fn repair_unclosed_function(&mut self) -> Option<Diagnostic> {
        let start = self.position.statement;
        let block = *self.position.open.last().filter(|open| open.bracket == Bracket::Block)?;
        let is_header = self.found()? == T::OpenBrace
            && self.previous()? == T::CloseParen
            && self.expects(";")
            && !self.expects("*");
        if !is_header || start == self.at {
            return None;
        }
        if self.count_surplus_closers() >= self.position.open.len() as isize {
            let span = self.lexemes[start].span.to(self.span_before(self.at));
            self.cut();
            return Some(Diagnostic::new(Code::SYNTAX, span, "a function cannot be defined inside another"));
        }
        let close = self.find_first_unindented(block.at, start);
        let (opened, after) = (self.lexemes[block.at].span, self.span_before(close).after());
        let diagnostic = Diagnostic::new(Code::SYNTAX, opened, "this `{` is never closed")
            .with_label(self.lexemes[start].span, "another function starts here");
        self.replace(close..close, &[T::CloseBrace]);
        self.lexemes[start + 1].suspect = true;
        Some(diagnostic.with_fix("add `}`", after, "\n}"))
    }

    /// The first statement of the block that opens at `open` to start in the margin, where its first does not.
    fn find_first_unindented(&self, open: usize, end: usize) -> usize {
        let sources = &self.context.sources;
        let in_margin = |index: usize| {
            sources
                .locate(self.lexemes[index].span)
                .is_some_and(|at| sources.file(at.file).text[..at.bytes.start].ends_with(['\n', '\r']))
        };
        let mut depth = 0;
        let starts_item = |&index: &usize| {
            let previous = self.lexemes[index - 1].terminal;
            depth += brace_step(previous);
            depth == 0 && matches!(previous, T::Semicolon | T::CloseBrace) && in_margin(index)
        };
        (open + 2..end).find(starts_item).filter(|_| !in_margin(open + 1)).unwrap_or(end)
    }

    fn repair_missing_opener(&mut self) -> Option<Diagnostic> {
        if matches!(self.previous()?, T::If | T::While | T::For | T::Switch) && self.found().is_some() {
            return Some(self.insert(T::OpenParen, "(", format!("expected `(` after `{}`", self.text(self.at - 1))));
        }
        let takes_body = self.expects("{") && !self.expects("literal") && self.found() != Some(T::CloseBrace);
        (takes_body && self.count_surplus_closers() > self.position.open.len() as isize)
            .then(|| self.insert(T::OpenBrace, "{", "expected `{`".to_owned()))
    }

    /// Statements after a `}` that closed their function too early.
    fn repair_outside_function(&mut self) -> Option<Diagnostic> {
        let start = self.position.statement;
        let is_statement = matches!(
            self.terminal(start)?,
            T::Name(_) | T::If | T::Else | T::For | T::While | T::Do | T::Switch | T::Return | T::Discard
        );
        if !self.position.open.is_empty() || !is_statement || self.count_surplus_closers() <= 0 {
            return None;
        }
        let mut closed = 0;
        let close = (self.at..self.lexemes.len()).find(|&index| {
            closed += brace_step(self.lexemes[index].terminal);
            closed > 0
        })?;
        let diagnostic =
            Diagnostic::new(Code::SYNTAX, self.lexemes[start].span, "this statement is outside any function")
                .with_label(self.lexemes[close].span, "this closes nothing, so a `{` is probably missing above");
        self.replace(start..close + 1, &[T::Broken]);
        Some(diagnostic)
    }

    fn repair_missing_expression(&mut self) -> Option<Diagnostic> {
        // In `x =` and then `float y;` on the next line, the type was read as a constructor.
        let declaration_follows = matches!((self.previous()?, self.found()), (T::Type(_), Some(T::Name(_))))
            && self.token(self.at - 1).starts_line;
        let at = if declaration_follows { self.at - 1 } else { self.at };
        let ends_here = self.found().is_none_or(|found| match found {
            T::Semicolon | T::Comma | T::CloseParen | T::CloseBracket | T::CloseBrace | T::Colon | T::Binary(_) => true,
            other => starts_statement(other) && self.token(at).starts_line,
        });
        if at <= self.position.statement || !(declaration_follows || (self.expects("literal") && ends_here)) {
            return None;
        }
        let message = format!("expected an expression after `{}`", self.text(at - 1));
        let diagnostic = Diagnostic::new(Code::SYNTAX, self.span_before(at), message);
        self.replace(at..at, &[T::Missing]);
        Some(diagnostic)
    }

    fn repair_unclosed_bracket(&mut self) -> Option<Diagnostic> {
        let open = *self.position.open.last()?;
        let (closer, text) = match open.bracket {
            Bracket::Header | Bracket::Paren => (T::CloseParen, ")"),
            Bracket::Square => (T::CloseBracket, "]"),
            Bracket::Initializer | Bracket::Members | Bracket::Block => (T::CloseBrace, "}"),
        };
        let has_ended = match (open.bracket, self.found()) {
            (_, None) => true,
            (Bracket::Members | Bracket::Block, _) => false,
            (Bracket::Header, Some(T::Semicolon)) => {
                self.previous() == Some(T::Missing) || self.terminal(open.at - 1) != Some(T::For)
            }
            (_, Some(T::Semicolon | T::OpenBrace | T::CloseBrace | T::CloseParen | T::CloseBracket)) => true,
            (_, Some(found)) => {
                self.token(self.at).starts_line
                    && (starts_statement(found) || matches!(self.terminal(self.at + 1), Some(T::Name(_) | T::Assign)))
            }
        };
        if !has_ended || !self.expects(text) {
            return None;
        }
        let (opened, opener) = (self.lexemes[open.at].span, self.text(open.at).to_owned());
        if self.found().is_none() && closer == T::CloseBrace {
            // The function's `return` is yet to be typed.
            self.mark(open.statement..open.at);
            let fix = self.insert(closer, "\n}", String::new()).fixes.pop()?;
            return Some(Diagnostic::new(Code::SYNTAX, opened, "this `{` is never closed").with_fix(
                "add `}`",
                fix.span,
                fix.replacement,
            ));
        }
        Some(
            self.insert(closer, text, format!("expected `{text}`"))
                .with_label(opened, format!("to close this `{opener}`")),
        )
    }

    fn repair_missing_separator(&mut self) -> Option<Diagnostic> {
        let found = self.found();
        let is_operand = matches!(found, Some(T::Name(_) | T::Type(_) | T::Literal(_)));
        let has_ended = found.is_none_or(|found| {
            found == T::CloseBrace || starts_statement(found) || (is_operand && self.token(self.at).starts_line)
        });
        if self.at == self.position.statement && self.previous()? != T::CloseParen {
            return None;
        }
        if self.expects(";") && has_ended && !self.expects("if") {
            let what = match self.terminal(self.position.statement)? {
                T::Struct => "struct",
                T::Type(_) | T::Void | T::Qualifier(_) | T::Precision(_) | T::Layout | T::DefaultPrecision => {
                    "declaration"
                }
                _ => "statement",
            };
            return Some(self.insert(T::Semicolon, ";", format!("expected `;` after this {what}")));
        }
        if self.expects(":")
            && (has_ended || is_operand)
            && matches!(self.terminal(self.position.statement)?, T::Case | T::Default)
        {
            return Some(self.insert(T::Colon, ":", "expected `:` after this label".to_owned()));
        }
        let in_list = matches!(self.position.innermost()?, Bracket::Paren | Bracket::Initializer);
        (in_list && is_operand && self.expects(",")).then(|| {
            let message = format!(
                "expected `,`{} before `{}`",
                if self.expects("*") { " or an operator" } else { "" },
                self.text(self.at)
            );
            self.insert(T::Comma, ",", message)
        })
    }

    fn describe(&self) -> Diagnostic {
        let span = self.near(self.at).span;
        let error = |message: String| Diagnostic::new(Code::SYNTAX, span, message);
        let expectation = match self.found() {
            Some(T::Else) if self.expects("if") => return error("this `else` has no `if`".to_owned()),
            Some(T::CloseBrace) if self.position.open.is_empty() => return error("this `}` closes nothing".to_owned()),
            Some(T::CloseParen | T::CloseBracket) if self.position.in_statement().is_empty() => {
                return error(format!("this `{}` closes nothing", self.text(self.at)));
            }
            Some(T::Assign) if self.position.innermost() == Some(Bracket::Members) && self.expects(";") => {
                return error("a member cannot have an initializer".to_owned());
            }
            Some(T::CloseParen)
                if matches!(self.previous(), Some(T::Type(_)))
                    && self.terminal(self.at.wrapping_sub(2)) == Some(T::OpenParen) =>
            {
                return error(format!("GLSL has no casts; write `{}(value)`", self.text(self.at - 1)));
            }
            _ if self.expects("if") => "a statement",
            _ if self.expects("while") => "`while`",
            _ if self.expects("broken") && self.position.open.is_empty() => "a declaration",
            _ if self.expects("broken") => "a member",
            _ if self.expects("literal") => "an expression",
            _ if self.expects("type") => "a type",
            _ if self.expects("highp") => "`lowp`, `mediump` or `highp`",
            _ if self.expects("name") && !self.expects("*") => "a name",
            _ => [
                ("{", "`{`"),
                (";", "`;`"),
                (")", "`)`"),
                ("]", "`]`"),
                ("}", "`}`"),
                (":", "`:`"),
                ("(", "`(`"),
                ("=", "`=`"),
            ]
            .into_iter()
            .find(|(terminal, _)| self.expects(terminal))
            .map_or("something else", |(_, words)| words),
        };
        match self.found() {
            Some(_) => error(format!("expected {expectation}, found `{}`", self.text(self.at))),
            None => error(format!("expected {expectation} after this, but the file ends")),
        }
    }

    /// Cuts out the least that is sure to hold the error.
    fn cut(&mut self) {
        let (start, at) = (self.position.statement, self.at);
        let end = self.position.find_statement_end(self.lexemes, at);
        let is_fresh = |range: Range<usize>| !self.lexemes[range].iter().any(|lexeme| lexeme.terminal == T::Missing);
        let outermost = self.position.in_statement().first().copied();
        let header =
            outermost.filter(|open| open.bracket == Bracket::Header && self.terminal(open.at - 1) != Some(T::For));
        let equals =
            (start..outermost.map_or(at, |open| open.at)).find(|&index| self.lexemes[index].terminal == T::Assign);
        if let Some(open) = header.filter(|open| is_fresh(open.at..at)) {
            let mut depth = self
                .position
                .in_statement()
                .iter()
                .filter(|open| matches!(open.bracket, Bracket::Header | Bracket::Paren))
                .count();
            let closes = |&index: &usize| {
                depth = depth + usize::from(self.lexemes[index].terminal == T::OpenParen)
                    - usize::from(self.lexemes[index].terminal == T::CloseParen);
                depth == 0
            };
            if let Some(close) = (at..end).find(closes) {
                return self.replace(open.at + 1..close, &[T::Missing]);
            }
        }
        if outermost.is_some_and(|open| self.terminal(open.at.wrapping_sub(1)) == Some(T::For)) {
            let body = (at..self.lexemes.len())
                .take(256)
                .find(|&index| matches!(self.lexemes[index].terminal, T::CloseParen | T::OpenBrace));
            return self
                .replace(start..self.position.find_statement_end(self.lexemes, body.unwrap_or(at)), &[T::Broken]);
        }
        match equals {
            Some(equals) if is_fresh(equals..at) && self.position.innermost() != Some(Bracket::Members) => {
                self.replace(equals + 1..end, &[T::Missing, T::Semicolon])
            }
            _ if self.found() == Some(T::Broken) => self.replace(start.min(at.saturating_sub(1))..at, &[]),
            _ if start == at
                && (self.found() == Some(T::Else)
                    || (end == at && self.position.open.is_empty() && self.found().is_some())) =>
            {
                self.replace(at..at + 1, &[])
            }
            _ => self.replace(start..end, &[T::Broken]),
        }
    }
}
