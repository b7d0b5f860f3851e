//! Reads the text form. Instructions stay as they are written: nothing is folded or merged.

use rustc_hash::FxHashMap;

use super::names::{self, find_item};
use crate::ssa::emitter::Emitter;
use crate::ssa::ir::{Function, Inst, Module, Value};
use crate::ssa::memory::MemoryAccess;
use crate::ssa::operation::Op;
use crate::ssa::types::{Ty, Uniformity};

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {kind}")]
pub struct ParseError {
    line: usize,
    kind: ErrorKind,
}

#[derive(Debug, thiserror::Error)]
enum ErrorKind {
    #[error("expected {expected}, found `{found}`")]
    Unexpected { expected: &'static str, found: String },
    #[error("`{0}` is not defined")]
    Undefined(String),
    #[error("`{0}` is defined twice")]
    Redefined(String),
    #[error("`{name}` takes {expected} operands, found {found}")]
    OperandCount { name: &'static str, expected: usize, found: usize },
}

/// A line without its comment.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a str,
}

impl Line<'_> {
    fn fail(self, kind: ErrorKind) -> ParseError {
        ParseError { line: self.number, kind }
    }

    fn expect<T>(
        self,
        expected: &'static str,
        word: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, ParseError> {
        parse(word.trim()).ok_or_else(|| self.fail(ErrorKind::Unexpected { expected, found: word.trim().to_owned() }))
    }

    fn parse_number(self, word: &str) -> Result<u32, ParseError> {
        self.expect("a number", word, |word| word.parse().ok())
    }

    fn parse_type(self, word: &str) -> Result<Ty, ParseError> {
        self.expect("a type", word, |word| find_item(names::TYPES, word))
    }

    fn parse_types(self, list: &str) -> Result<Vec<Ty>, ParseError> {
        split_list(list).map(|word| self.parse_type(word)).collect()
    }

    fn parse_access(self, text: &str) -> Result<MemoryAccess, ParseError> {
        let mut access = MemoryAccess::CONSTANT;
        for word in text.split_whitespace() {
            let (name, resource) = word.split_once(':').unwrap_or((word, "0"));
            if let Some(address_space) = find_item(names::ADDRESS_SPACES, name) {
                access.address_space = address_space;
                access.resource = self.expect("a resource number", resource, |word| word.parse().ok())?;
            } else if let Some(width) = find_item(names::WIDTHS, word) {
                access.width = width;
            } else if let Some(pattern) = find_item(names::PATTERNS, word) {
                access.pattern = pattern;
            } else {
                access.flags |= self.expect("a property of an access", word, |word| find_item(names::FLAGS, word))?;
            }
        }
        Ok(access)
    }
}

fn split_list(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|word| !word.is_empty())
}

fn parse_constant(word: &str) -> Option<(Ty, u64)> {
    if let Ok(holds) = word.parse::<bool>() {
        return Some((Ty::Bool, holds.into()));
    } else if !word.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
        return None;
    }
    match (word.strip_prefix("0x"), word.strip_suffix("lf")) {
        (Some(digits), _) if let Some(digits) = digits.strip_suffix('l') => {
            Some((Ty::B64, u64::from_str_radix(digits, 16).ok()?))
        }
        (Some(digits), _) => Some((Ty::B32, u32::from_str_radix(digits, 16).ok()?.into())),
        (None, Some(digits)) => Some((Ty::B64, digits.parse::<f64>().ok()?.to_bits())),
        _ if let Ok(integer) = word.parse::<i32>() => Some((Ty::B32, integer.cast_unsigned().into())),
        _ => Some((Ty::B32, word.parse::<f32>().ok()?.to_bits().into())),
    }
}

/// One instruction, whose operands are still names.
struct Statement<'a> {
    line: Line<'a>,
    name: Option<&'a str>,
    /// With the least uniformity that the text asks for.
    inst: Inst,
    operands: Vec<&'a str>,
}

fn parse_statement(line: Line<'_>) -> Result<Statement<'_>, ParseError> {
    let (mut name, mut ty, mut uniformity, mut rest) = (None, Ty::None, Uniformity::Constant, line.text);
    if let Some((result, definition)) = rest.split_once('=') {
        let (result_name, type_name) = result.split_once(':').unwrap_or((result, ""));
        uniformity = line.expect("a name that starts with d, s or v", result_name, |word| {
            find_item(names::PREFIXES, word.get(..1)?)
        })?;
        (name, ty, rest) = (Some(result_name.trim()), line.parse_type(type_name)?, definition.trim());
    }
    let (rest, immediate) = rest.split_once('#').unwrap_or((rest, "0"));
    let (op_name, mut rest) = rest.split_at(rest.find([' ', '(']).unwrap_or(rest.len()));
    let op = line.expect("an operation", op_name, |word| Op::ALL.iter().copied().find(|op| op.name() == word))?;
    let mut inst = Inst::new(op, ty, &[]).with_immediate(line.parse_number(immediate)?);
    if let Some((access, after)) = rest.strip_prefix('(').and_then(|inside| inside.split_once(')')) {
        (inst.access, rest) = (line.parse_access(access)?, after);
    }
    if op == Op::Loop && rest.trim() == names::DIVERGENT {
        (uniformity, rest) = (Uniformity::Lane, "");
    }
    let operands: Vec<&str> = split_list(rest).collect();
    if !op.has_pooled_operands() && operands.len() != op.arity() {
        return Err(line.fail(ErrorKind::OperandCount {
            name: op.name(),
            expected: op.arity(),
            found: operands.len(),
        }));
    }
    Ok(Statement { line, name, inst: Inst { uniformity, ..inst }, operands })
}

/// Reads up to the closing brace.
fn parse_body<'a>(lines: &mut impl Iterator<Item = Line<'a>>) -> Result<Function, ParseError> {
    let mut out = Emitter::with_capacities(0, 0);
    let mut statements = Vec::new();
    for line in lines.take_while(|line| line.text != "}") {
        let Some(words) = line.text.strip_prefix("words ") else {
            statements.push(parse_statement(line)?);
            continue;
        };
        for word in split_list(words) {
            out.function.tables.push(line.expect("a constant", word, parse_constant)?.1 as u32);
        }
    }
    // Constants go first, since none may stand between a marker and its phis.
    let mut values = FxHashMap::default();
    for &word in statements.iter().flat_map(|statement| &statement.operands) {
        if let Some((ty, bits)) = parse_constant(word) {
            values.insert(word, out.constant(ty, bits));
        } else if let Some(ty) = word.strip_prefix("undefined.").and_then(|name| find_item(names::TYPES, name)) {
            values.insert(word, out.undefined(ty));
        }
    }
    let mut function = out.function;
    let mut loop_phis = Vec::new();
    for statement in &statements {
        let Statement { line, name, mut inst, ref operands } = *statement;
        let mut names = operands.clone();
        if inst.op == Op::LoopPhi {
            loop_phis.push((function.next_value(), line, names[1]));
            names[1] = names[0];
        }
        let operands = names.iter().map(|name| find_value(&values, line, name)).collect::<Result<Vec<_>, _>>()?;
        let value = if inst.op.has_pooled_operands() {
            function.push_pooled(inst, operands)
        } else {
            inst.args[..operands.len()].copy_from_slice(&operands);
            function.push(inst)
        };
        function[value].uniformity = function[value].uniformity.max(inst.uniformity);
        if let Some(name) = name
            && values.insert(name, value).is_some()
        {
            return Err(line.fail(ErrorKind::Redefined(name.to_owned())));
        }
    }
    for (phi, line, next) in loop_phis {
        function[phi].args[1] = find_value(&values, line, next)?;
    }
    Ok(function)
}

fn find_value(values: &FxHashMap<&str, Value>, line: Line<'_>, name: &str) -> Result<Value, ParseError> {
    values.get(name).copied().ok_or_else(|| line.fail(ErrorKind::Undefined(name.to_owned())))
}

/// The result has not been verified.
pub fn parse(text: &str) -> Result<Module, ParseError> {
    let numbered = text.lines().zip(1..);
    let lines = numbered.map(|(text, number)| Line { number, text: text.split(';').next().unwrap_or_default().trim() });
    let mut lines = lines.filter(|line| !line.text.is_empty());
    let mut module = Module::new(Function::with_capacity(0));
    while let Some(line) = lines.next() {
        let header = line.text.trim_end_matches('{');
        match header.split_once(' ').unwrap_or((header, "")) {
            ("private", bytes) => module.private_bytes = line.parse_number(bytes)?,
            ("preamble", words) => {
                module.hoisted_words = line.parse_number(words)?;
                module.preamble = parse_body(&mut lines)?;
            }
            ("function", signature)
                if let [_, parameters, _, results, _] = signature.split(['(', ')']).collect::<Vec<_>>()[..] =>
            {
                let (parameters, results) = (line.parse_types(parameters)?, line.parse_types(results)?);
                module.callees.push(Function { parameters, results, ..parse_body(&mut lines)? });
            }
            ("main", _) => module.main = parse_body(&mut lines)?,
            _ => return line.expect("`private`, `preamble`, `function` or `main`", line.text, |_| None),
        }
    }
    Ok(module)
}
