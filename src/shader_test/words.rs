//! The words and numbers of one line of a script.

use std::str::FromStr;

use super::error::{ScriptError, ScriptResult};
use crate::ops::Scalar;

/// x, y, width and height.
pub type Rectangle = [f32; 4];

/// How a number is written and stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberType {
    Float,
    Double,
    Int,
    Uint,
}

impl NumberType {
    pub const NAMES: [(&str, Self); 4] =
        [("float", Self::Float), ("double", Self::Double), ("int", Self::Int), ("uint", Self::Uint)];

    /// The type of the components of a GLSL scalar, vector or matrix type, with its columns and rows.
    pub fn of_glsl(name: &str) -> Option<(Self, usize, usize)> {
        if let Some(&(_, scalar)) = Self::NAMES.iter().find(|(scalar, _)| *scalar == name) {
            return Some((scalar, 1, 1));
        }
        let (scalar, rest) = match name.split_at_checked(1)? {
            ("d", rest) => (Self::Double, rest),
            ("i", rest) => (Self::Int, rest),
            ("u", rest) => (Self::Uint, rest),
            _ => (Self::Float, name),
        };
        let size = |digit: &u8| (b'2'..=b'4').contains(digit).then(|| usize::from(digit - b'0'));
        match (rest.split_at_checked(3).map(|(kind, size)| (kind, size.as_bytes()))?, scalar) {
            (("vec", [rows]), _) => Some((scalar, 1, size(rows)?)),
            (("mat", [columns @ rows] | [columns, b'x', rows]), Self::Float | Self::Double) => {
                Some((scalar, size(columns)?, size(rows)?))
            }
            _ => None,
        }
    }

    pub fn bytes(self) -> usize {
        if self == Self::Double { 8 } else { 4 }
    }

    pub fn scalar(self) -> Scalar {
        match self {
            Self::Float => Scalar::Float,
            Self::Double => Scalar::Double,
            Self::Int => Scalar::Int,
            Self::Uint => Scalar::Uint,
        }
    }

    /// The bits, in this type, of a number of another.
    pub fn convert(self, from: Self, bits: u64) -> u64 {
        match self {
            _ if self == from => bits,
            Self::Float => (from.value(bits) as f32).to_bits().into(),
            Self::Double => from.value(bits).to_bits(),
            Self::Int | Self::Uint => (from.value(bits) as i64 as u32).into(),
        }
    }

    /// Every value of each type is exactly a double.
    pub fn value(self, bits: u64) -> f64 {
        match self {
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
            Self::Int => (bits as i32).into(),
            Self::Uint => (bits as u32).into(),
        }
    }

    /// A hexadecimal number gives the bits themselves, whatever the type.
    fn bits(self, word: &str) -> Option<u64> {
        if let Some(digits) = word.strip_prefix("0x") {
            return u64::from_str_radix(digits, 16).ok().filter(|&bits| self == Self::Double || bits >> 32 == 0);
        }
        match self {
            Self::Int if word.starts_with("-0x") => {
                self.bits(&word[1..]).map(|bits| (bits as u32).wrapping_neg().into())
            }
            Self::Float => word
                .strip_suffix('f')
                .and_then(|word| word.parse().ok())
                .or(word.parse::<f32>().ok())
                .map(|x| x.to_bits().into()),
            Self::Double => word.parse().ok().map(f64::to_bits),
            Self::Int | Self::Uint => {
                let fits = |number: &i64| (i32::MIN.into()..=u32::MAX.into()).contains(number);
                word.strip_suffix('u').unwrap_or(word).parse().ok().filter(fits).map(|number| (number as u32).into())
            }
        }
    }
}

/// Brackets, commas and semicolons only separate, and `#` starts a comment.
pub struct Words<'a> {
    rest: &'a str,
}

fn separates(character: char) -> bool {
    character.is_whitespace() || "(),;".contains(character)
}

impl<'a> Words<'a> {
    pub fn new(line: &'a str) -> Self {
        Self { rest: line.split('#').next().unwrap_or(line) }
    }

    pub fn peek(&self) -> Option<&'a str> {
        self.rest.split(separates).find(|word| !word.is_empty())
    }

    pub fn word(&mut self, what: &str) -> ScriptResult<&'a str> {
        let word = self.peek().ok_or_else(|| ScriptError::MissingWord { expected: what.to_owned() })?;
        self.rest = &self.rest.trim_start_matches(separates)[word.len()..];
        Ok(word)
    }

    /// Takes the words of `phrase`, if they all come next.
    pub fn take(&mut self, phrase: &str) -> bool {
        let mut ahead = Self { rest: self.rest };
        let found = phrase.split(' ').all(|expected| ahead.peek() == Some(expected) && ahead.word("").is_ok());
        if found {
            self.rest = ahead.rest;
        }
        found
    }

    pub fn parse<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> ScriptResult<T> {
        let word = self.word(what)?;
        read(word).ok_or_else(|| ScriptError::UnexpectedWord { expected: what.to_owned(), found: word.to_owned() })
    }

    pub fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> ScriptResult<T> {
        self.choice_among(choices, &[])
    }

    /// The error also lists `other_words`, which the caller has already tried at this position.
    pub fn choice_among<T: Copy>(&mut self, choices: &[(&str, T)], other_words: &[&str]) -> ScriptResult<T> {
        choices.iter().find(|(name, _)| self.take(name)).map(|&(_, choice)| choice).ok_or_else(|| {
            let names: Vec<&str> = choices.iter().map(|&(name, _)| name).chain(other_words.iter().copied()).collect();
            let found = self.peek().unwrap_or_default().to_owned();
            ScriptError::UnexpectedWord { expected: format!("one of {}", names.join(", ")), found }
        })
    }

    pub fn bits(&mut self, ty: NumberType) -> ScriptResult<u64> {
        let what = if matches!(ty, NumberType::Int | NumberType::Uint) { "a 32-bit integer" } else { "a number" };
        self.parse(what, |word| ty.bits(word))
    }

    pub fn float(&mut self) -> ScriptResult<f32> {
        self.bits(NumberType::Float).map(|bits| f32::from_bits(bits as u32))
    }

    pub fn count<T: FromStr>(&mut self) -> ScriptResult<T> {
        self.parse("a whole number", |word| word.parse().ok())
    }

    pub fn array<T: Copy + Default, const N: usize>(
        &mut self,
        one: fn(&mut Self) -> ScriptResult<T>,
    ) -> ScriptResult<[T; N]> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = one(self)?;
        }
        Ok(items)
    }

    pub fn floats<const N: usize>(&mut self) -> ScriptResult<[f32; N]> {
        self.array(Self::float)
    }

    pub fn counts<const N: usize>(&mut self) -> ScriptResult<[u32; N]> {
        self.array(Self::count)
    }

    /// Scripts in the wild carry spare numbers, which piglit ignores. A spare word is an error.
    pub fn finish(mut self) -> ScriptResult<()> {
        while self.peek().is_some() {
            self.parse("the end of the line", |word| NumberType::Double.bits(word))?;
        }
        Ok(())
    }
}
