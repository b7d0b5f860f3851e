//! The integer expressions of `#if`, `#elif` and `#line`.

use super::{Preprocessor, Token, TokenKind};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::language::{Interner, Number, NumberValue};
use crate::limits::MAX_NESTING;

/// An operand that `&&` or `||` skips is only parsed, and its value cannot cause an error.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Evaluate,
    Skip,
}

impl Preprocessor<'_> {
    /// Whether the expression in `line` holds. An invalid one is reported, and does not.
    pub(super) fn evaluate_condition(&mut self, directive: Span, line: &[Token]) -> bool {
        let tokens = self.expand_condition(line);
        let Some((value, rest)) = self.evaluate(directive, &tokens) else { return false };
        self.expect_end("if", rest);
        value != 0
    }

    /// The value of the expression that `tokens` start with, and the tokens after it.
    pub(super) fn evaluate<'t>(&mut self, directive: Span, tokens: &'t [Token]) -> Option<(i64, &'t [Token])> {
        let dialect = &self.result.dialect;
        let names_are_errors = dialect.version.is_es() && !dialect.lenient;
        let mut evaluator =
            Evaluator { tokens, last: directive, names: &self.context.names, names_are_errors, depth: 0 };
        let result = evaluator.parse_binary(0, Mode::Evaluate).map(|value| (value, evaluator.tokens));
        result.map_err(|diagnostic| self.report(*diagnostic)).ok()
    }
}

struct Evaluator<'t, 'n> {
    tokens: &'t [Token],
    last: Span,
    names: &'n Interner,
    /// In ES, a name that is not a macro does not count as zero.
    names_are_errors: bool,
    depth: usize,
}

fn reject<T>(span: Span, message: impl Into<String>) -> Result<T, Box<Diagnostic>> {
    Err(Box::new(Diagnostic::new(Code::BAD_CONDITION, span, message)))
}

fn get_precedence(kind: TokenKind) -> Option<u8> {
    use TokenKind::*;
    Some(match kind {
        Or => 1,
        And => 2,
        Bar => 3,
        Caret => 4,
        Ampersand => 5,
        Equal | NotEqual => 6,
        Less | Greater | LessEqual | GreaterEqual => 7,
        ShiftLeft | ShiftRight => 8,
        Plus | Minus => 9,
        Star | Slash | Percent => 10,
        _ => return None,
    })
}

/// `None` for a division by zero.
fn apply_operator(kind: TokenKind, a: i64, b: i64) -> Option<i64> {
    use TokenKind::*;
    Some(match kind {
        Or => i64::from(a != 0 || b != 0),
        And => i64::from(a != 0 && b != 0),
        Bar => a | b,
        Caret => a ^ b,
        Ampersand => a & b,
        Equal => i64::from(a == b),
        NotEqual => i64::from(a != b),
        Less => i64::from(a < b),
        Greater => i64::from(a > b),
        LessEqual => i64::from(a <= b),
        GreaterEqual => i64::from(a >= b),
        ShiftLeft => a.wrapping_shl(b as u32),
        ShiftRight => a.wrapping_shr(b as u32),
        Plus => a.wrapping_add(b),
        Minus => a.wrapping_sub(b),
        Star => a.wrapping_mul(b),
        _ if b == 0 => return None,
        Slash => a.wrapping_div(b),
        _ => a.wrapping_rem(b),
    })
}

impl Evaluator<'_, '_> {
    fn take_token(&mut self) -> Option<Token> {
        self.tokens.split_off_first().copied().inspect(|token| self.last = token.span)
    }

    /// Operators that bind tighter than `floor`.
    fn parse_binary(&mut self, floor: u8, mode: Mode) -> Result<i64, Box<Diagnostic>> {
        self.descend()?;
        let mut value = self.parse_unary(mode)?;
        while let Some(level) =
            self.tokens.first().and_then(|next| get_precedence(next.kind)).filter(|&level| level > floor)
        {
            let Some(operator) = self.take_token() else { break };
            let decided =
                (operator.kind == TokenKind::Or && value != 0) || (operator.kind == TokenKind::And && value == 0);
            let right = self.parse_binary(level, if decided { Mode::Skip } else { mode })?;
            value = match apply_operator(operator.kind, value, right) {
                None if mode == Mode::Evaluate => return reject(operator.span, "division by zero in a directive"),
                result => result.unwrap_or(0),
            };
        }
        self.depth -= 1;
        Ok(value)
    }

    fn descend(&mut self) -> Result<(), Box<Diagnostic>> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(Box::new(Diagnostic::limit(self.last, "the depth of nesting", MAX_NESTING)));
        }
        Ok(())
    }

    fn parse_unary(&mut self, mode: Mode) -> Result<i64, Box<Diagnostic>> {
        let Some(token) = self.take_token() else { return reject(self.last, "expected an expression after this") };
        let operator: fn(i64) -> i64 = match token.kind {
            TokenKind::Plus => |value| value,
            TokenKind::Minus => i64::wrapping_neg,
            TokenKind::Tilde => |value| !value,
            TokenKind::Bang => |value| i64::from(value == 0),
            TokenKind::OpenParen => {
                let value = self.parse_binary(0, mode)?;
                return match self.take_token() {
                    Some(close) if close.kind == TokenKind::CloseParen => Ok(value),
                    _ => reject(token.span, "this `(` is never closed"),
                };
            }
            _ => return self.parse_operand(token, mode),
        };
        self.descend()?;
        let value = operator(self.parse_unary(mode)?);
        self.depth -= 1;
        Ok(value)
    }

    fn parse_operand(&self, token: Token, mode: Mode) -> Result<i64, Box<Diagnostic>> {
        let text = token.text(self.names);
        match token.kind {
            TokenKind::Word if mode == Mode::Evaluate && self.names_are_errors => {
                reject(token.span, format!("`{text}` is not a macro, and GLSL ES does not take that as 0"))
            }
            TokenKind::Word => Ok(0),
            TokenKind::Number => match Number::parse(text) {
                Ok(Number { value: NumberValue::Integer { value, .. }, suffix: "" | "u" | "U" }) => Ok(value as i64),
                Ok(_) => reject(token.span, format!("a directive can compute only with integers, not `{text}`")),
                Err(error) => reject(token.span, error.to_string()),
            },
            _ => reject(token.span, format!("expected an expression, found `{text}`")),
        }
    }
}
