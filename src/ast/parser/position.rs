//! Where a syntax error stands: in which brackets, and in which statement.

use super::terminal::{Lexeme, Terminal as T};

#[derive(Clone, Copy, PartialEq)]
pub enum Bracket {
    /// The parentheses after `if`, `while`, `for` or `switch`.
    Header,
    Paren,
    Square,
    Initializer,
    Members,
    Block,
}

#[derive(Clone, Copy)]
pub struct Open {
    pub bracket: Bracket,
    pub at: usize,
    /// The start of the statement that it is in.
    pub statement: usize,
}

pub struct Position {
    /// Outermost first.
    pub open: Vec<Open>,
    /// The first terminal of the innermost statement, member or item.
    pub statement: usize,
}

impl Position {
    /// `lexemes[from..at]` is the valid start of some items.
    pub fn find(lexemes: &[Lexeme], from: usize, at: usize) -> Self {
        let mut position = Self { open: Vec::new(), statement: from };
        for index in from..at {
            let previous = lexemes[from..index].last().map(|lexeme| lexeme.terminal);
            let bracket = match (previous, lexemes[index].terminal) {
                (Some(T::If | T::While | T::For | T::Switch), T::OpenParen) => Bracket::Header,
                (_, T::OpenParen) => Bracket::Paren,
                (_, T::OpenBracket) => Bracket::Square,
                (Some(T::Assign), T::OpenBrace) => Bracket::Initializer,
                (_, T::OpenBrace) if position.innermost() == Some(Bracket::Initializer) => Bracket::Initializer,
                (Some(T::Name(_) | T::Struct), T::OpenBrace) => Bracket::Members,
                (_, T::OpenBrace) => Bracket::Block,
                (_, other) => {
                    position.pass(other, index, lexemes);
                    continue;
                }
            };
            position.open.push(Open { bracket, at: index, statement: position.statement });
            if matches!(bracket, Bracket::Members | Bracket::Block) {
                position.statement = index + 1;
            }
        }
        position
    }

    fn pass(&mut self, terminal: T, index: usize, lexemes: &[Lexeme]) {
        match terminal {
            T::CloseParen | T::CloseBracket | T::CloseBrace => {
                let Some(open) = self.open.pop() else { return };
                let takes_body = open.bracket == Bracket::Header && lexemes[open.at - 1].terminal != T::Switch;
                self.statement = if takes_body || open.bracket == Bracket::Block { index + 1 } else { open.statement };
            }
            T::Semicolon if self.innermost() == Some(Bracket::Header) => {}
            T::Colon if !matches!(lexemes[self.statement].terminal, T::Case | T::Default) => {}
            T::Semicolon | T::Else | T::Do | T::Broken | T::Colon if self.in_statement().is_empty() => {
                self.statement = index + 1
            }
            _ => {}
        }
    }

    pub fn innermost(&self) -> Option<Bracket> {
        self.open.last().map(|open| open.bracket)
    }

    /// The brackets that the current statement has opened.
    pub fn in_statement(&self) -> &[Open] {
        &self.open[self.open.partition_point(|open| open.at < self.statement)..]
    }

    /// The grammar's names of the terminals that may follow an operand here.
    pub fn list_expected_after_operand(&self, lexemes: &[Lexeme]) -> Vec<&'static str> {
        let closer = match self.in_statement().last() {
            Some(open) if open.bracket == Bracket::Header && lexemes[open.at - 1].terminal == T::For => ";",
            Some(Open { bracket: Bracket::Header | Bracket::Paren, .. }) => ")",
            Some(Open { bracket: Bracket::Square, .. }) => "]",
            Some(_) => "}",
            None if lexemes[self.statement].terminal == T::Case => ":",
            None => ";",
        };
        vec![closer, ",", "*"]
    }

    /// Where the statement that is broken at `at` seems to end.
    pub fn find_statement_end(&self, lexemes: &[Lexeme], at: usize) -> usize {
        let mut initializers = self.in_statement().iter().filter(|open| open.bracket == Bracket::Initializer).count();
        let mut depth = 0;
        for (index, lexeme) in lexemes.iter().enumerate().skip(at) {
            match lexeme.terminal {
                T::OpenBrace => depth += 1,
                T::Semicolon if depth == 0 => return index + 1,
                T::CloseBrace if depth == 0 && initializers > 0 => initializers -= 1,
                T::CloseBrace if depth == 0 => return index,
                T::CloseBrace => {
                    depth -= 1;
                    let next = |distance: usize| lexemes.get(index + distance).map(|lexeme| lexeme.terminal);
                    let goes_on = matches!(
                        (next(1), next(2)),
                        (Some(T::Semicolon | T::Comma | T::Else), _) | (Some(T::Name(_)), Some(T::Semicolon))
                    );
                    if depth == 0 && initializers == 0 && !goes_on {
                        return index + 1;
                    }
                }
                _ => {}
            }
        }
        lexemes.len()
    }
}
