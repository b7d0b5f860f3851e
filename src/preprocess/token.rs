use logos::{Lexer, Logos};

use crate::diagnostics::Span;
use crate::language::{Interner, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub starts_line: bool,
    pub(super) follows_space: bool,
    /// It was met inside the expansion of the macro that it names, and so is never expanded.
    pub(super) painted: bool,
    /// The spelling of anything but punctuation.
    pub symbol: Option<Symbol>,
    pub span: Span,
}

impl Token {
    pub(super) fn new(kind: TokenKind, symbol: Option<Symbol>, span: Span) -> Self {
        Self { kind, starts_line: false, follows_space: false, painted: false, symbol, span }
    }

    /// Its symbol, if it is an identifier or keyword.
    #[inline]
    pub fn word(&self) -> Option<Symbol> {
        self.symbol.filter(|_| self.kind == TokenKind::Word)
    }

    pub fn text<'a>(&self, names: &'a Interner) -> &'a str {
        self.symbol.map_or(self.kind.punctuation(), |symbol| names.text(symbol))
    }
}

macro_rules! token_kinds {
    ($($name:ident $text:tt)*) => {
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
        #[logos(skip r"[ \t\x0B\x0C]+", utf8 = false)]
        pub enum TokenKind {
            #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
            Word,
            /// With any suffix, valid or not.
            #[regex(r"([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?[A-Za-z0-9_]*")]
            Number,
            #[token("\"", string)]
            String,
            /// A character that GLSL has no use for.
            Stray,
            #[regex(r"[\r\n][\r\n \t]*")]
            Newline,
            #[token("//", line_comment)]
            #[token("/*", block_comment)]
            Comment,
            /// Stands for source whose error has been reported.
            Reported,
            /// In the expander's input: the end of the expansion of the macro `symbol`.
            EndOfMacro,
            /// In the expander's input: the end of an argument or of a directive's line.
            EndOfInput,
            $(#[token($text)] $name,)*
        }

        impl TokenKind {
            fn punctuation(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                    _ => "",
                }
            }
        }
    };
}

token_kinds! {
    OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
    Dot "." Comma "," Colon ":" Semicolon ";" Question "?" Hash "#" Paste "##"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" Bang "!" Tilde "~" Increment "++" Decrement "--"
    ShiftLeft "<<" ShiftRight ">>" Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" Equal "==" NotEqual "!="
    Ampersand "&" Caret "^" Bar "|" And "&&" Xor "^^" Or "||"
    Assign "=" PlusAssign "+=" MinusAssign "-=" StarAssign "*=" SlashAssign "/=" PercentAssign "%="
    ShiftLeftAssign "<<=" ShiftRightAssign ">>=" AmpersandAssign "&=" CaretAssign "^=" BarAssign "|="
}

fn line_comment(lexer: &mut Lexer<'_, TokenKind>) {
    let rest = lexer.remainder();
    lexer.bump(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
}

/// Fails, at the end of the file, if the comment is never closed.
fn block_comment(lexer: &mut Lexer<'_, TokenKind>) -> bool {
    let rest = lexer.remainder();
    let slash = memchr::memchr_iter(b'/', rest).find(|&slash| slash > 0 && rest[slash - 1] == b'*');
    lexer.bump(slash.map_or(rest.len(), |slash| slash + 1));
    slash.is_some()
}

/// Fails, at the end of the line, if the string is never closed.
fn string(lexer: &mut Lexer<'_, TokenKind>) -> bool {
    loop {
        match lexer.remainder() {
            [] | [b'\r' | b'\n', ..] => return false,
            [b'\\', b'"' | b'\\', ..] => lexer.bump(2),
            [b'"', ..] => {
                lexer.bump(1);
                return true;
            }
            _ => lexer.bump(1),
        }
    }
}
