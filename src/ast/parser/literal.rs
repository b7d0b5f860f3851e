//! The value and type of a number (GLSL 4.60 sections 4.1.3 and 4.1.4).

use crate::ast::Literal;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::language::Extension::*;
use crate::language::{Dialect, NEVER, Number, NumberValue, Requirement};

const UNSIGNED: Requirement = Requirement::since(130, 300);
const FLOAT: Requirement = Requirement::since(120, 300);
const DOUBLE: Requirement =
    Requirement::since(400, NEVER).or(&[ARB_gpu_shader_fp64, EXT_shader_explicit_arithmetic_types_float64]);
const HALF: Requirement = Requirement::any_of(&[EXT_shader_explicit_arithmetic_types_float16]);
const SHORT: Requirement = Requirement::any_of(&[EXT_shader_explicit_arithmetic_types_int16]);
const LONG: Requirement = Requirement::any_of(&[EXT_shader_explicit_arithmetic_types_int64, ARB_gpu_shader_int64]);

/// The literal, unless it is malformed, and anything to say about it.
pub fn read(text: &str, span: Span, dialect: &Dialect) -> (Option<Literal>, Option<Diagnostic>) {
    let malformed = |message: String| (None, Some(Diagnostic::new(Code::BAD_NUMBER, span, message)));
    let Number { value, suffix } = match Number::parse(text) {
        Ok(number) => number,
        Err(error) => return malformed(error.to_string()),
    };
    let Some((literal, requirement)) = apply_suffix(value, suffix) else {
        let (none, error) = malformed(format!("`{suffix}` is not a suffix for this number"));
        let is_float = matches!((value, suffix), (NumberValue::Integer { decimal: true, .. }, "f" | "F"));
        let spelled = format!("{}.0", &text[..text.len() - suffix.len()]);
        return (
            none,
            error.map(
                |error| if is_float { error.with_fix(format!("write `{spelled}`"), span, spelled) } else { error },
            ),
        );
    };
    if !dialect.meets(requirement) {
        let error = Diagnostic::unavailable(&format!("the suffix `{suffix}`"), span, requirement, dialect);
        return (
            Some(literal),
            Some(if requirement == FLOAT {
                error.tolerated_if(dialect.lenient || !dialect.version.is_es())
            } else {
                error
            }),
        );
    }
    let NumberValue::Integer { value, decimal } = value else { return (Some(literal), None) };
    let bits = match literal {
        Literal::Int64(_) | Literal::Uint64(_) => return (Some(literal), None),
        Literal::Int16(_) | Literal::Uint16(_) => 16,
        _ => 32,
    };
    let error = match literal {
        _ if value >> bits != 0 => {
            // Older versions leave the range of integers open.
            let code = if dialect.meets(UNSIGNED) { Code::BAD_NUMBER } else { Code::DOUBTFUL_NUMBER };
            Some(Diagnostic::new(code, span, format!("`{text}` does not fit in {bits} bits")))
        }
        Literal::Int(wrapped) if decimal && value > 1 << 31 => Some(Diagnostic::new(
            Code::DOUBTFUL_NUMBER,
            span,
            format!("`{text}` is too large for an `int`, and means {wrapped}"),
        )),
        _ => None,
    };
    (Some(literal), error)
}

fn apply_suffix(value: NumberValue<'_>, suffix: &str) -> Option<(Literal, Requirement)> {
    use NumberValue::*;
    Some(match (value, suffix) {
        (Float(text), "") => (Literal::Float(text.parse().ok()?), Requirement::ALWAYS),
        (Float(text), "f" | "F") => (Literal::Float(text.parse().ok()?), FLOAT),
        (Float(text), "lf" | "LF") => (Literal::Double(text.parse().ok()?), DOUBLE),
        (Float(text), "hf" | "HF") => (Literal::Float16(text.parse().ok()?), HALF),
        (Integer { value, .. }, "") => (Literal::Int(value as i32), Requirement::ALWAYS),
        (Integer { value, .. }, "u" | "U") => (Literal::Uint(value as u32), UNSIGNED),
        (Integer { value, .. }, "s" | "S") => (Literal::Int16(value as i16), SHORT),
        (Integer { value, .. }, "us" | "US") => (Literal::Uint16(value as u16), SHORT),
        (Integer { value, .. }, "l" | "L") => (Literal::Int64(value as i64), LONG),
        (Integer { value, .. }, "ul" | "UL" | "uL" | "Ul") => (Literal::Uint64(value), LONG),
        _ => return None,
    })
}
