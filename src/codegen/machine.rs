//! Machine instructions on virtual registers, in SSA form. `O` is the target's operation, and `F` its description of a
//! value that is always available in memory.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(pub u32);

impl Reg {
    /// An absent operand, or an undefined one on an edge.
    pub const NONE: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Vector,
    General,
    Mask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// It needs two more vector registers, and those and its result may not share one with an operand.
    Macro,
    /// No register survives it.
    Call,
    /// The immediate is a label.
    Label,
    /// The immediate is an edge. A jump to a label that came earlier ends that label's loop.
    Jump,
    /// The same, when the flags say so. Moves, spills and reloads leave the flags alone.
    Branch,
}

/// Bit `n` of each set stands for operand `n`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    /// At most one of these may be in memory.
    pub foldable: u8,
    /// One of these must be in the result's register.
    pub tied: u8,
    /// These must be in memory.
    pub stored: u8,
}

#[derive(Clone, Copy, Debug)]
pub struct Inst<O> {
    pub op: O,
    pub role: Role,
    pub rules: Rules,
    pub result: Reg,
    pub operands: [Reg; 4],
    pub immediate: u32,
}

#[derive(Clone, Debug)]
pub struct Label {
    /// In `Code::phis`.
    pub phis: Range<usize>,
    pub is_loop: bool,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub label: u32,
    /// In `Code::arguments`: one for each phi of the label.
    pub arguments: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct RegInfo {
    pub class: Class,
    /// One more than its index in `Code::fixed`, or zero. A fixed register has no definition and is never spilled.
    pub fixed: u32,
}

/// A value that is defined inside a loop or an arm is used outside it only through a phi.
#[derive(Debug)]
pub struct Code<O, F> {
    pub insts: Vec<Inst<O>>,
    pub regs: Vec<RegInfo>,
    pub fixed: Vec<F>,
    pub labels: Vec<Label>,
    pub edges: Vec<Edge>,
    pub phis: Vec<Reg>,
    pub arguments: Vec<Reg>,
}

impl<O, F> Code<O, F> {
    pub fn class(&self, reg: Reg) -> Class {
        self.regs[reg.index()].class
    }

    pub fn fixed(&self, reg: Reg) -> Option<&F> {
        self.fixed.get((self.regs[reg.index()].fixed as usize).wrapping_sub(1))
    }

    pub fn phis_of(&self, label: u32) -> &[Reg] {
        &self.phis[self.labels[label as usize].phis.clone()]
    }

    /// The operands of an instruction, or the arguments of its edge.
    #[inline]
    pub fn reads<'a>(&'a self, inst: &'a Inst<O>) -> &'a [Reg] {
        match inst.role {
            Role::Jump | Role::Branch => &self.arguments[self.edges[inst.immediate as usize].arguments.clone()],
            _ => &inst.operands,
        }
    }
}
