//! A file as logical lines of tokens, before preprocessing.

use std::ops::Range;

use crate::language::Interner;
use crate::preprocess::{self, Token};

pub struct TokenLines {
    tokens: Vec<Token>,
    names: Interner,
}

/// Never empty.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub tokens: &'a [Token],
    names: &'a Interner,
}

impl TokenLines {
    pub fn new(text: &str) -> Self {
        let mut names = Interner::default();
        let tokens = preprocess::tokenize(text, 0, &mut names, &mut Vec::new());
        Self { tokens, names }
    }

    pub fn iter(&self) -> impl Iterator<Item = Line<'_>> {
        self.tokens.chunk_by(|_, next| !next.starts_line).map(|tokens| Line { tokens, names: &self.names })
    }
}

impl<'a> Line<'a> {
    /// The text of the token at `index`, which is empty past the end of the line.
    pub fn get_text(self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text(self.names))
    }

    pub fn get_texts(self) -> impl Iterator<Item = &'a str> {
        self.tokens.iter().map(|token| token.text(self.names))
    }

    pub fn get_bytes(self, index: usize) -> Range<usize> {
        let span = self.tokens[index].span;
        span.start as usize..span.end as usize
    }

    /// The word after `#`, if the line is a directive.
    pub fn get_directive(self) -> Option<&'a str> {
        (self.get_text(0) == "#").then(|| self.get_text(1))
    }

    /// Whether the line defines a macro with the parameter `name`.
    pub fn has_parameter(self, name: &str) -> bool {
        let has_parameters = self.get_directive() == Some("define")
            && self.get_text(3) == "("
            && self.get_bytes(2).end == self.get_bytes(3).start;
        has_parameters && self.get_texts().skip(4).take_while(|&text| text != ")").any(|text| text == name)
    }
}
