//! Runs several vectors through one instruction stream.
//!
//! A shader is a long chain of dependent operations, so one vector leaves most of a core inactive. Instructions are selected
//! once, and each is repeated at once for every vector. That beats repeating longer runs even when it means more spills.

use super::machine::{Class, Code, Edge, Inst, Label, Reg, RegInfo, Role, Rules};

/// A register, or the first of a row of them with one for each vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row(u32);

impl Row {
    pub const NONE: Self = Self(0);
    const VARIES: u32 = 1 << 31;

    pub fn varies(self) -> bool {
        self.0 & Self::VARIES != 0
    }

    pub fn reg(self, vector: u32) -> Reg {
        Reg((self.0 & !Self::VARIES) + (self.0 >> 31) * vector)
    }

    /// One vector's register, as a row that does not vary.
    pub fn part(self, vector: u32) -> Self {
        Self(self.reg(vector).0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Template<O> {
    pub op: O,
    pub role: Role,
    pub rules: Rules,
    pub operands: [Row; 4],
    pub immediate: u32,
    /// What the immediate gains from one vector to the next.
    pub step: u32,
    /// It runs for every vector, even when no operand varies.
    pub varies: bool,
}

impl<O> Template<O> {
    #[inline]
    pub fn new(op: O, operands: &[Row]) -> Self {
        let operands = std::array::from_fn(|n| operands.get(n).copied().unwrap_or(Row::NONE));
        Self { op, role: Role::Plain, rules: Rules::default(), operands, immediate: 0, step: 0, varies: false }
    }

    #[inline]
    fn for_vector(self, result: Row, vector: u32) -> Inst<O> {
        let Self { op, role, rules, operands, immediate, step, .. } = self;
        let (result, operands) = (result.reg(vector), operands.map(|operand| operand.reg(vector)));
        Inst { op, role, rules, result, operands, immediate: immediate.wrapping_add(step * vector) }
    }

    #[inline]
    pub fn foldable(self, foldable: u8) -> Self {
        Self { rules: Rules { foldable, ..self.rules }, ..self }
    }

    #[inline]
    pub fn tied(self, tied: u8) -> Self {
        Self { rules: Rules { tied, ..self.rules }, ..self }
    }

    #[inline]
    pub fn immediate(self, immediate: u32) -> Self {
        Self { immediate, ..self }
    }
}

pub struct Stream<O, F> {
    code: Code<O, F>,
    vectors: u32,
}

impl<O: Copy, F> Stream<O, F> {
    /// `capacity` is a guess at the number of instructions for one vector.
    pub fn new(vectors: u32, capacity: usize) -> Self {
        let mut regs = Vec::with_capacity(capacity * vectors as usize);
        regs.push(RegInfo { class: Class::Vector, fixed: 0 });
        let (insts, fixed) = (Vec::with_capacity(capacity * vectors as usize), Vec::new());
        let (labels, edges, phis, arguments) = Default::default();
        let code = Code { insts, regs, fixed, labels, edges, phis, arguments };
        Self { code, vectors }
    }

    pub fn vectors(&self) -> u32 {
        self.vectors
    }

    pub fn finish(self) -> Code<O, F> {
        self.code
    }

    #[inline]
    pub fn row(&mut self, class: Class, varies: bool) -> Row {
        let first = self.code.regs.len() as u32;
        let count = if varies { self.vectors } else { 1 };
        self.code.regs.resize((first + count) as usize, RegInfo { class, fixed: 0 });
        Row(first | if varies { Row::VARIES } else { 0 })
    }

    /// A register whose value is always available in memory; `describe` is given each vector's number if it varies.
    pub fn fixed(&mut self, class: Class, varies: bool, describe: impl Fn(u32) -> F) -> Row {
        let row = self.row(class, varies);
        for vector in 0..if varies { self.vectors } else { 1 } {
            self.code.fixed.push(describe(vector));
            self.code.regs[row.reg(vector).index()].fixed = self.code.fixed.len() as u32;
        }
        row
    }

    pub fn as_fixed(&self, row: Row) -> Option<&F> {
        self.code.fixed(row.reg(0))
    }

    pub fn class(&self, row: Row) -> Class {
        self.code.class(row.reg(0))
    }

    /// Appends an instruction with a result of the given class, if any.
    #[inline]
    pub fn push(&mut self, template: Template<O>, class: Option<Class>) -> Row {
        self.push_after(None, template, class)
    }

    /// The same, with an instruction without a result that goes before each vector's copy.
    #[inline]
    pub fn push_after(&mut self, before: Option<Template<O>>, template: Template<O>, class: Option<Class>) -> Row {
        let varies = template.varies || template.operands.iter().any(|operand| operand.varies());
        let result = class.map_or(Row::NONE, |class| self.row(class, varies));
        for vector in 0..if varies { self.vectors } else { 1 } {
            self.code.insts.extend(before.map(|before| before.for_vector(Row::NONE, vector)));
            self.code.insts.push(template.for_vector(result, vector));
        }
        result
    }

    pub fn new_label(&mut self, phis: &[Row], is_loop: bool) -> u32 {
        let start = self.code.phis.len();
        for phi in phis {
            self.code.phis.extend((0..if phi.varies() { self.vectors } else { 1 }).map(|vector| phi.reg(vector)));
        }
        self.code.labels.push(Label { phis: start..self.code.phis.len(), is_loop });
        self.code.labels.len() as u32 - 1
    }

    pub fn bind_label(&mut self, op: O, label: u32) {
        self.control(op, Role::Label, label);
    }

    /// `arguments` pairs each of the label's phis with its value.
    pub fn jump(&mut self, op: O, role: Role, label: u32, arguments: &[(Row, Row)]) {
        let start = self.code.arguments.len();
        for (phi, value) in arguments {
            self.code
                .arguments
                .extend((0..if phi.varies() { self.vectors } else { 1 }).map(|vector| value.reg(vector)));
        }
        self.code.edges.push(Edge { label, arguments: start..self.code.arguments.len() });
        self.control(op, role, self.code.edges.len() as u32 - 1);
    }

    fn control(&mut self, op: O, role: Role, immediate: u32) {
        self.push(Template { role, immediate, ..Template::new(op, &[]) }, None);
    }
}
