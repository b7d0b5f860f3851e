//! The preprocessor's tokens as the grammar's terminals, under the file's dialect.

use super::literal;
use crate::ast::{BinaryOp, Literal, Precision, QualifierWord, UnaryOp};
use crate::diagnostics::{Code, Context, Diagnostic, Span};
use crate::language::{BuiltinType, Dialect, Extension, Keyword, Requirement, Symbol, Word};
use crate::preprocess::{Token, TokenKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Terminal {
    Name(Symbol),
    Type(BuiltinType),
    /// An index into `Lexemes::literals`.
    Literal(u32),
    Qualifier(QualifierWord),
    Precision(Precision),
    Binary(BinaryOp),
    /// `+` or `-`.
    Sign(BinaryOp),
    CompoundAssign(BinaryOp),
    /// `!` or `~`.
    Prefix(UnaryOp),
    /// `++` or `--`, as the prefix operator.
    Step(UnaryOp),
    Assign,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Dot,
    Comma,
    Colon,
    Semicolon,
    Question,
    Break,
    Case,
    Continue,
    Default,
    DefaultPrecision,
    Discard,
    Do,
    Else,
    For,
    If,
    Layout,
    Return,
    Struct,
    Subroutine,
    Switch,
    Void,
    While,
    Missing,
    Broken,
}

#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub terminal: Terminal,
    pub span: Span,
    /// The token that it came from, or that it was put in before.
    pub token: u32,
    /// An error has been reported here, so another in the same statement would be noise.
    pub suspect: bool,
}

pub struct Lexemes {
    pub list: Vec<Lexeme>,
    pub literals: Vec<Literal>,
}

/// GLSL ES 3.00 section 3.9.
const LONGEST_ES_NAME: usize = 1024;

/// The first two entries of `Lexemes::literals`.
const BOOLEANS: [Literal; 2] = [Literal::Bool(false), Literal::Bool(true)];

impl From<Keyword> for Terminal {
    fn from(keyword: Keyword) -> Self {
        match keyword {
            Keyword::Type(BuiltinType::Void) => Self::Void,
            Keyword::Type(ty) => Self::Type(ty),
            Keyword::Qualifier(word) => Self::Qualifier(word),
            Keyword::Precision(precision) => Self::Precision(precision),
            Keyword::Bool(value) => Self::Literal(value.into()),
            Keyword::Break => Self::Break,
            Keyword::Case => Self::Case,
            Keyword::Continue => Self::Continue,
            Keyword::Default => Self::Default,
            Keyword::DefaultPrecision => Self::DefaultPrecision,
            Keyword::Discard => Self::Discard,
            Keyword::Do => Self::Do,
            Keyword::Else => Self::Else,
            Keyword::For => Self::For,
            Keyword::If => Self::If,
            Keyword::Layout => Self::Layout,
            Keyword::Return => Self::Return,
            Keyword::Struct => Self::Struct,
            Keyword::Subroutine => Self::Subroutine,
            Keyword::Switch => Self::Switch,
            Keyword::While => Self::While,
        }
    }
}

const fn classify_punctuation(kind: TokenKind) -> Option<Terminal> {
    use {BinaryOp as Op, Terminal as T, TokenKind::*};
    Some(match kind {
        OpenParen => T::OpenParen,
        CloseParen => T::CloseParen,
        OpenBracket => T::OpenBracket,
        CloseBracket => T::CloseBracket,
        OpenBrace => T::OpenBrace,
        CloseBrace => T::CloseBrace,
        Dot => T::Dot,
        Comma => T::Comma,
        Colon => T::Colon,
        Semicolon => T::Semicolon,
        Question => T::Question,
        Plus => T::Sign(Op::Add),
        Minus => T::Sign(Op::Subtract),
        Bang => T::Prefix(UnaryOp::Not),
        Tilde => T::Prefix(UnaryOp::BitNot),
        Increment => T::Step(UnaryOp::PreIncrement),
        Decrement => T::Step(UnaryOp::PreDecrement),
        Star => T::Binary(Op::Multiply),
        Slash => T::Binary(Op::Divide),
        Percent => T::Binary(Op::Remainder),
        ShiftLeft => T::Binary(Op::ShiftLeft),
        ShiftRight => T::Binary(Op::ShiftRight),
        Less => T::Binary(Op::Less),
        Greater => T::Binary(Op::Greater),
        LessEqual => T::Binary(Op::LessEqual),
        GreaterEqual => T::Binary(Op::GreaterEqual),
        Equal => T::Binary(Op::Equal),
        NotEqual => T::Binary(Op::NotEqual),
        Ampersand => T::Binary(Op::BitAnd),
        Caret => T::Binary(Op::BitXor),
        Bar => T::Binary(Op::BitOr),
        And => T::Binary(Op::And),
        Xor => T::Binary(Op::Xor),
        Or => T::Binary(Op::Or),
        Assign => T::Assign,
        PlusAssign => T::CompoundAssign(Op::Add),
        MinusAssign => T::CompoundAssign(Op::Subtract),
        StarAssign => T::CompoundAssign(Op::Multiply),
        SlashAssign => T::CompoundAssign(Op::Divide),
        PercentAssign => T::CompoundAssign(Op::Remainder),
        ShiftLeftAssign => T::CompoundAssign(Op::ShiftLeft),
        ShiftRightAssign => T::CompoundAssign(Op::ShiftRight),
        AmpersandAssign => T::CompoundAssign(Op::BitAnd),
        CaretAssign => T::CompoundAssign(Op::BitXor),
        BarAssign => T::CompoundAssign(Op::BitOr),
        Reported => T::Missing,
        _ => return None,
    })
}

struct Classifier<'a> {
    tokens: &'a [Token],
    dialect: &'a Dialect,
    context: &'a mut Context,
    literals: Vec<Literal>,
}

pub fn classify(tokens: &[Token], dialect: &Dialect, context: &mut Context) -> Lexemes {
    // Each distinct word or number is looked at, and complained about, once.
    let mut by_symbol = vec![None; context.names.count()];
    let mut classifier = Classifier { tokens, dialect, context, literals: BOOLEANS.to_vec() };
    let mut list = Vec::with_capacity(tokens.len());
    let (mut index, mut suspect) = (0, false);
    while let Some(token) = tokens.get(index) {
        let terminal = match token.symbol {
            Some(symbol) => by_symbol[symbol.index()].or_else(|| {
                by_symbol[symbol.index()] = classifier.classify_spelled(index, symbol);
                by_symbol[symbol.index()]
            }),
            None => classify_punctuation(token.kind),
        };
        match terminal {
            Some(Terminal::OpenBracket) if let Some(end) = classifier.find_attribute_end(index) => index = end,
            Some(mut terminal) => {
                if matches!(terminal, Terminal::Qualifier(word) if acts_as_name(word, &list, tokens.get(index + 1))) {
                    terminal = token.symbol.map_or(terminal, Terminal::Name);
                }
                suspect |= token.kind == TokenKind::Reported;
                list.push(Lexeme { terminal, span: token.span, token: index as u32, suspect });
                suspect = false;
            }
            None if suspect => {}
            None => {
                classifier.report_stray_token(token);
                suspect = true;
            }
        }
        index += 1;
    }
    Lexemes { list, literals: classifier.literals }
}

/// As in `layout(shared)` and `nonuniformEXT(index)`.
fn acts_as_name(word: QualifierWord, before: &[Lexeme], next: Option<&Token>) -> bool {
    match word {
        QualifierWord::Shared => {
            before.last().is_some_and(|last| matches!(last.terminal, Terminal::OpenParen | Terminal::Comma))
        }
        QualifierWord::NonUniform => next.is_some_and(|next| next.kind == TokenKind::OpenParen),
        _ => false,
    }
}

impl Classifier<'_> {
    fn classify_spelled(&mut self, index: usize, symbol: Symbol) -> Option<Terminal> {
        let token = &self.tokens[index];
        let literal = match token.kind {
            TokenKind::Word => return Some(self.classify_word(index, symbol)),
            TokenKind::Number => {
                let (value, error) = literal::read(self.context.names.text(symbol), token.span, self.dialect);
                if let Some(error) = error {
                    self.context.report(error);
                }
                let Some(value) = value else { return Some(Terminal::Missing) };
                value
            }
            TokenKind::String if self.dialect.has(Extension::EXT_debug_printf) => Literal::String(symbol),
            _ => return None,
        };
        self.literals.push(literal);
        Some(Terminal::Literal(self.literals.len() as u32 - 1))
    }

    fn classify_word(&mut self, index: usize, symbol: Symbol) -> Terminal {
        let text = self.context.names.text(symbol);
        let (version, span) = (self.dialect.version, self.tokens[index].span);
        let Some(word) = Word::from_text(text) else {
            if text.len() > LONGEST_ES_NAME && version.is_es() {
                self.context.report(Diagnostic::limit(span, "the length of a name in GLSL ES", LONGEST_ES_NAME));
            }
            return Terminal::Name(symbol);
        };
        if self.dialect.meets(word.requirement) {
            let is_old =
                matches!(word.keyword, Some(Keyword::Qualifier(QualifierWord::Attribute | QualifierWord::Varying)));
            if is_old && version.is_es() && version.number >= 300 {
                let message = format!("{version} has no `{text}`; write `in` or `out`");
                self.context.report(Diagnostic::new(Code::RESERVED_WORD, span, message));
            }
            return word.keyword.map_or(Terminal::Name(symbol), Terminal::from);
        }
        if !word.is_reserved(self.dialect) {
            return Terminal::Name(symbol);
        }
        let next = self.tokens.get(index + 1).map(|next| next.kind);
        let used_as_keyword = matches!(next, Some(TokenKind::Word | TokenKind::OpenParen | TokenKind::Colon));
        match word.keyword.filter(|_| used_as_keyword) {
            Some(keyword) => {
                self.context.report(Diagnostic::unavailable(
                    &format!("`{text}`"),
                    span,
                    word.requirement,
                    self.dialect,
                ));
                keyword.into()
            }
            None => {
                self.context.report(Diagnostic::new(
                    Code::RESERVED_WORD,
                    span,
                    format!("`{text}` is a reserved word in {version}"),
                ));
                self.context.damaged.push(span);
                Terminal::Name(symbol)
            }
        }
    }

    /// The last token of an attribute such as `[[unroll]]` that starts at `index`.
    fn find_attribute_end(&mut self, index: usize) -> Option<usize> {
        const LONGEST: usize = 64;
        self.tokens.get(index + 1).filter(|next| next.kind == TokenKind::OpenBracket)?;
        let closes = |pair: &[Token]| pair.iter().all(|token| token.kind == TokenKind::CloseBracket);
        let end = index + 1 + self.tokens[index..].windows(2).take(LONGEST).position(closes)?;
        let requirement = Requirement::any_of(&[Extension::EXT_control_flow_attributes]);
        if !self.dialect.meets(requirement) {
            let span = self.tokens[index].span.to(self.tokens[end].span);
            self.context.report(Diagnostic::unavailable("an attribute", span, requirement, self.dialect));
        }
        Some(end)
    }

    fn report_stray_token(&mut self, token: &Token) {
        let text = token.text(&self.context.names);
        let message = match text.chars().next().unwrap_or_default() {
            '"' => "GLSL has no strings".to_owned(),
            '#' => "`#` starts a directive only at the start of a line".to_owned(),
            '\0' => "a NUL byte: this is not text, or it is UTF-16 without a byte-order mark".to_owned(),
            '\u{fffd}' => "bytes that are not UTF-8 are allowed only in comments".to_owned(),
            plain if plain.is_ascii_graphic() => format!("`{plain}` has no meaning in GLSL"),
            other => format!("the character U+{:04X} is allowed only in comments", u32::from(other)),
        };
        self.context.report(Diagnostic::new(Code::STRAY_CHARACTER, token.span, message));
    }
}
