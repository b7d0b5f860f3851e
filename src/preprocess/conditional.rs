//! `#if` and its relatives.

use super::{Preprocessor, Token, TokenKind};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::language::Symbol;

pub(super) struct Conditional {
    opened_at: Span,
    else_at: Option<Span>,
    /// Whether a branch has been chosen.
    taken: bool,
    /// The macro of an `#ifndef` that starts its file.
    guard: Option<Symbol>,
}

impl Conditional {
    fn new(opened_at: Span) -> Self {
        Self { opened_at, else_at: None, taken: false, guard: None }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DefinedTest {
    Ifdef,
    Ifndef,
}

impl Preprocessor<'_> {
    pub(super) fn read_if(&mut self, directive: Span, line: &[Token]) {
        let taken = self.evaluate_condition(directive, line);
        self.open_conditional(Conditional { taken, ..Conditional::new(directive) });
    }

    pub(super) fn read_ifdef(&mut self, directive: Span, line: &[Token], test: DefinedTest) {
        let word = if test == DefinedTest::Ifdef { "ifdef" } else { "ifndef" };
        let Some(symbol) = self.read_macro_name(word, directive, line) else {
            return self.open_conditional(Conditional::new(directive));
        };
        self.expect_end(word, &line[1..]);
        self.record_use(symbol, line[0].span);
        let starts_file = self.file.next == line.len() + 2;
        let taken = self.is_defined(symbol) == (test == DefinedTest::Ifdef);
        let guard = (starts_file && test == DefinedTest::Ifndef).then_some(symbol);
        self.open_conditional(Conditional { taken, guard, ..Conditional::new(directive) });
    }

    fn open_conditional(&mut self, conditional: Conditional) {
        let taken = conditional.taken;
        self.conditionals.push(conditional);
        if !taken {
            self.skip_branch();
        }
    }

    /// `#elif` with its condition, or `#else`.
    pub(super) fn read_next_branch(&mut self, directive: Span, condition: Option<&[Token]>) {
        let word = if condition.is_some() { "elif" } else { "else" };
        let Some(mut conditional) = self.pop_conditional(word, directive) else { return };
        if let Some(earlier) = conditional.else_at {
            let diagnostic =
                Diagnostic::new(Code::UNBALANCED_CONDITIONAL, directive, format!("`#{word}` after `#else`"));
            self.report(diagnostic.with_label(earlier, "the `#else` is here"));
        }
        let chosen = !conditional.taken && condition.is_none_or(|line| self.evaluate_condition(directive, line));
        conditional.taken |= chosen;
        conditional.guard = None;
        conditional.else_at = conditional.else_at.or(condition.is_none().then_some(directive));
        self.conditionals.push(conditional);
        if !chosen {
            self.skip_branch();
        }
    }

    pub(super) fn read_endif(&mut self, directive: Span) {
        let guard = self.pop_conditional("endif", directive).and_then(|conditional| conditional.guard);
        if guard.is_some() && self.file.next == self.file.tokens.len() {
            self.include_once(guard);
        }
    }

    fn pop_conditional(&mut self, word: &str, directive: Span) -> Option<Conditional> {
        if self.conditionals.len() == self.file.outer_conditionals {
            self.error(Code::UNBALANCED_CONDITIONAL, directive, format!("`#{word}` without `#if`"));
            return None;
        }
        self.conditionals.pop()
    }

    /// Reports the conditionals that the current file leaves open.
    pub(super) fn end_conditionals(&mut self) {
        for conditional in self.conditionals.split_off(self.file.outer_conditionals) {
            self.error(Code::UNBALANCED_CONDITIONAL, conditional.opened_at, "this conditional has no `#endif`");
        }
    }

    /// Moves to the directive that ends the current branch.
    fn skip_branch(&mut self) {
        let rest = &self.file.tokens[self.file.next..];
        let mut depth = 0_usize;
        let ends_branch = |pair: &[Token]| {
            if pair[0].kind != TokenKind::Hash || !pair[0].starts_line || pair[1].starts_line {
                return false;
            }
            match pair[1].text(&self.context.names) {
                "elif" | "else" | "endif" if depth == 0 => return true,
                "if" | "ifdef" | "ifndef" => depth += 1,
                "endif" => depth -= 1,
                _ => {}
            }
            false
        };
        let length = rest.windows(2).position(ends_branch).unwrap_or(rest.len());
        if length > 0 {
            self.result.inactive.push(rest[0].span.to(rest[length - 1].span));
        }
        self.file.next += length;
    }
}
