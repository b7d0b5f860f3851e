/// A numeric literal, split into its value and its suffix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number<'a> {
    pub value: NumberValue<'a>,
    pub suffix: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NumberValue<'a> {
    Integer {
        value: u64,
        decimal: bool,
    },
    /// Still text, so that it is rounded once, to the type that the suffix chooses.
    Float(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum NumberError {
    #[error("`0x` must be followed by hexadecimal digits")]
    MissingHexDigits,
    #[error("an integer that starts with `0` is octal, with digits 0 to 7")]
    InvalidOctalDigit,
    #[error("this integer is too large")]
    Overflow,
}

impl<'a> Number<'a> {
    pub fn parse(text: &'a str) -> Result<Self, NumberError> {
        let bytes = text.as_bytes();
        let end_of =
            |start: usize, class: fn(&u8) -> bool| start + bytes[start..].iter().take_while(|b| class(b)).count();
        let integer = |start: usize, end: usize, radix: u32| {
            let value = u64::from_str_radix(&text[start..end], radix).map_err(|error| match error.kind() {
                std::num::IntErrorKind::Empty => NumberError::MissingHexDigits,
                std::num::IntErrorKind::InvalidDigit => NumberError::InvalidOctalDigit,
                _ => NumberError::Overflow,
            })?;
            Ok(Self { value: NumberValue::Integer { value, decimal: radix == 10 }, suffix: &text[end..] })
        };
        if let [b'0', b'x' | b'X', ..] = bytes {
            return integer(2, end_of(2, u8::is_ascii_hexdigit), 16);
        }
        let digits = end_of(0, u8::is_ascii_digit);
        let fraction = if bytes.get(digits) == Some(&b'.') { end_of(digits + 1, u8::is_ascii_digit) } else { digits };
        let end = match bytes[fraction..] {
            [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
                end_of(fraction + 2, u8::is_ascii_digit)
            }
            _ => fraction,
        };
        if end == digits {
            return integer(0, end, if text.starts_with('0') { 8 } else { 10 });
        }
        Ok(Self { value: NumberValue::Float(&text[..end]), suffix: &text[end..] })
    }
}
