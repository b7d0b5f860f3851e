//! Writes the text form.

use std::fmt::{self, Display, Formatter};

use cranelift_entity::SecondaryMap;

use super::names::{self, find_name};
use crate::ssa::ir::{Function, Module, Value};
use crate::ssa::memory::MemoryAccess;
use crate::ssa::operation::Op;
use crate::ssa::types::{Ty, Uniformity};

/// Indentation stops growing at this depth, so that the text stays linear in size.
const MAX_INDENTED_DEPTH: usize = 40;

impl Display for Ty {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(find_name(names::TYPES, *self).unwrap_or("none"))
    }
}

impl Display for MemoryAccess {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(find_name(names::ADDRESS_SPACES, self.address_space).unwrap_or_default())?;
        if self.resource != 0 {
            write!(f, ":{}", self.resource)?;
        }
        let flags = names::FLAGS.iter().filter(|(flag, _)| self.flags.contains(*flag)).map(|&(_, name)| name);
        let shape = [find_name(names::WIDTHS, self.width), find_name(names::PATTERNS, self.pattern)];
        shape.into_iter().flatten().chain(flags).try_for_each(|word| write!(f, " {word}"))
    }
}

fn write_constant(f: &mut Formatter<'_>, ty: Ty, bits: u64) -> fmt::Result {
    let (float, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
    match ty {
        Ty::Bool => write!(f, "{}", bits != 0),
        Ty::B64 if double.is_finite() => write!(f, "{double:?}lf"),
        Ty::B64 => write!(f, "{bits:#x}l"),
        _ if (1e-9..1e9).contains(&float.abs()) => write!(f, "{float:?}"),
        _ if (bits as i32).unsigned_abs() < 10_000 => write!(f, "{}", bits as i32),
        _ => write!(f, "{bits:#x}"),
    }
}

fn write_list<T: Display>(f: &mut Formatter<'_>, items: impl IntoIterator<Item = T>) -> fmt::Result {
    for (index, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
    }
    Ok(())
}

struct Printer<'a> {
    function: &'a Function,
    /// Counts only the values that have a line, so the text does not depend on where constants stand.
    numbers: SecondaryMap<Value, u32>,
}

impl<'a> Printer<'a> {
    fn new(function: &'a Function) -> Self {
        let mut numbers = function.create_map(0);
        let is_named =
            |&value: &Value| function[value].uniformity > Uniformity::Constant && function[value].ty != Ty::None;
        for (value, number) in function.values().filter(is_named).zip(0..) {
            numbers[value] = number;
        }
        Self { function, numbers }
    }

    fn format_value(&self, value: Value) -> impl Display {
        let inst = &self.function[value];
        fmt::from_fn(move |f| match (find_name(names::PREFIXES, inst.uniformity), self.function.constant(value)) {
            (Some(prefix), _) => write!(f, "{prefix}{}", self.numbers[value]),
            (None, Some(bits)) => write_constant(f, inst.ty, bits),
            (None, None) => write!(f, "undefined.{}", inst.ty),
        })
    }

    fn write_inst(&self, f: &mut Formatter<'_>, value: Value) -> fmt::Result {
        let inst = &self.function[value];
        if inst.ty != Ty::None {
            write!(f, "{}: {} = ", self.format_value(value), inst.ty)?;
        }
        f.write_str(inst.op.name())?;
        if inst.access != MemoryAccess::CONSTANT {
            write!(f, "({})", inst.access)?;
        }
        if inst.op == Op::Loop && inst.uniformity == Uniformity::Lane {
            write!(f, " {}", names::DIVERGENT)?;
        }
        let operands = self.function.operands(value);
        if !operands.is_empty() {
            f.write_str(" ")?;
            write_list(f, operands.iter().map(|&operand| self.format_value(operand)))?;
        }
        let is_index =
            matches!(inst.op, Op::Hoisted | Op::SetHoisted | Op::Parameter | Op::Projection) || inst.op.is_call();
        if inst.op.arity() < 4 && (inst.immediate() != 0 || is_index) {
            write!(f, " #{}", inst.immediate())?;
        }
        writeln!(f)
    }
}

/// The body, with its braces.
impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{{")?;
        if !self.tables.is_empty() {
            f.write_str("  words ")?;
            write_list(
                f,
                self.tables.iter().map(|&word| fmt::from_fn(move |f| write_constant(f, Ty::B32, word.into()))),
            )?;
            writeln!(f)?;
        }
        let printer = Printer::new(self);
        let mut depth = 1_usize;
        for (value, inst) in self.insts.iter().filter(|(_, inst)| inst.uniformity > Uniformity::Constant) {
            depth = depth.saturating_sub(inst.op.ends_scope().into());
            write!(f, "{:1$}", "", 2 * depth.min(MAX_INDENTED_DEPTH))?;
            printer.write_inst(f, value)?;
            depth += usize::from(inst.op.starts_scope());
        }
        writeln!(f, "}}")
    }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.private_bytes > 0 {
            writeln!(f, "private {}", self.private_bytes)?;
        }
        if self.hoisted_words > 0 {
            write!(f, "preamble {} {}", self.hoisted_words, self.preamble)?;
        }
        for (id, callee) in &self.callees {
            write!(f, "function f{}(", id.as_u32())?;
            write_list(f, &callee.parameters)?;
            f.write_str(") -> (")?;
            write_list(f, &callee.results)?;
            write!(f, ") {callee}")?;
        }
        write!(f, "main {}", self.main)
    }
}
