//! Register allocation, in one walk over structured SSA code.
//!
//! Eviction follows Belady's rule as in Braun and Hack, "Register spilling and live-range splitting for SSA-form
//! programs", and registers are assigned in the same walk. Unlike in the paper, a spilled value is stored once, at its
//! definition, so no path has to remember whether memory is up to date; and an operand may stay in memory.

mod check;
mod edges;
mod moves;
mod registers;
mod slots;
mod uses;

use std::ops::Range;

pub use self::moves::{Location, Sequencer};
use self::registers::Registers;
use self::uses::{NEVER, Uses};
use super::machine::{Class, Code, Inst, Reg, Role};

/// A physical register, numbered from 0 to 63 across all classes.
pub type Physical = u8;
pub const IN_MEMORY: Physical = 64;
pub const NO_SLOT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub struct RegisterFile {
    /// For each class, a bit for each register that may be allocated.
    pub sets: [u64; 3],
    pub slot_bytes: [u32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Register(Physical),
    /// The value's spill slot, or the memory of a fixed one.
    Memory(Reg),
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub class: Class,
    pub to: Storage,
    pub from: Storage,
}

#[derive(Clone, Copy, Debug)]
pub struct Assignment {
    pub operands: [Physical; 4],
    pub result: Physical,
    pub temporaries: [Physical; 2],
}

#[derive(Clone, Debug, Default)]
pub struct EdgeMoves {
    /// In `Allocation::edge_moves`. They happen all at once.
    pub moves: Range<usize>,
    /// A vector register that holds nothing on either side of the edge.
    pub spare: Option<Physical>,
}

/// A value that has a slot is stored there right after its instruction or, for a phi in a register, its label.
#[derive(Debug, Default)]
pub struct Allocation {
    /// By instruction.
    pub assignments: Vec<Assignment>,
    /// Each goes before the instruction at its position; they are in order.
    pub moves: Vec<(u32, Move)>,
    pub edges: Vec<EdgeMoves>,
    pub edge_moves: Vec<Move>,
    /// Beside `Code::phis`.
    pub phis: Vec<Physical>,
    /// Beside `Code::phis`: false if every argument has left the phi's value in its slot already.
    pub phi_needs_store: Vec<bool>,
    /// By virtual register: the offset of its slot.
    pub slots: Vec<u32>,
    pub slot_bytes: u32,
}

/// A value in memory is loaded, though it could be a memory operand, when it is needed again this soon.
const WORTH_LOADING: u32 = 16;

struct Allocator<'a, O, F> {
    code: &'a Code<O, F>,
    uses: Uses,
    registers: Registers,
    /// By label: the edges that have come so far, or the state that a loop starts in.
    incoming_edges: Vec<Vec<edges::IncomingEdge>>,
    out: Allocation,
}

pub fn allocate<O, F>(code: &Code<O, F>, file: &RegisterFile) -> Allocation {
    let out = Allocation {
        assignments: Vec::with_capacity(code.insts.len()),
        edges: vec![EdgeMoves::default(); code.edges.len()],
        phis: vec![IN_MEMORY; code.phis.len()],
        ..Allocation::default()
    };
    let (uses, registers) = (Uses::of(code), Registers::new(code, file));
    let mut allocator = Allocator { code, uses, registers, incoming_edges: vec![Vec::new(); code.labels.len()], out };
    for (inst, position) in code.insts.iter().zip(0..) {
        allocator.registers.position = position;
        let mut assignment = Assignment { operands: [IN_MEMORY; 4], result: IN_MEMORY, temporaries: [IN_MEMORY; 2] };
        match inst.role {
            Role::Label => allocator.label(inst.immediate),
            Role::Jump | Role::Branch => allocator.edge(inst.immediate),
            _ => allocator.instruction(inst, &mut assignment),
        }
        allocator.out.assignments.push(assignment);
    }
    let spilled = allocator.registers.take_spilled();
    slots::assign_slots(code, spilled, &allocator.uses.definitions, file, &mut allocator.out);
    debug_assert_eq!(check::check(code, &allocator.out, file), Ok(()));
    allocator.out
}

impl<O, F> Allocator<'_, O, F> {
    fn insert(&mut self, reg: Reg, to: Physical, from: Storage) {
        let transfer = Move { class: self.code.class(reg), to: Storage::Register(to), from };
        self.out.moves.push((self.registers.position, transfer));
    }

    #[inline]
    fn instruction(&mut self, inst: &Inst<O>, assignment: &mut Assignment) {
        let (position, rules) = (self.registers.position, inst.rules);
        let next = self.uses.gaps[position as usize].map(|gap| gap.after(position));
        let (mut locked, mut absent, mut dying) = (0u64, 0u8, 0u8);
        for (n, &reg) in inst.operands.iter().enumerate().filter(|&(_, &reg)| reg != Reg::NONE) {
            let physical = self.registers.get_physical(reg);
            if rules.stored >> n & 1 == 1 {
                self.registers.spill(reg);
            } else if physical == IN_MEMORY {
                absent |= 1 << n;
            } else {
                assignment.operands[n] = physical;
                locked |= 1 << physical;
                dying |= u8::from(next[n] == NEVER) << n;
            }
        }

        // The result overwrites an operand that dies. Failing that, it starts as one from memory, or as a copy.
        let overwritten = rules.tied & dying;
        let copied = match rules.tied {
            tied if tied == 0 || overwritten != 0 => 0,
            tied if tied & absent & !rules.foldable != 0 => (tied & absent & !rules.foldable).isolate_lowest_one(),
            tied if tied & absent != 0 => (tied & absent).isolate_lowest_one(),
            tied => tied.isolate_lowest_one(),
        };
        if absent & !copied != 0 {
            self.load_operands(inst, absent & !copied, &next, &mut locked, assignment);
        }

        let class = self.code.class(inst.result);
        if copied != 0 {
            let n = copied.trailing_zeros() as usize;
            assignment.result = self.registers.take(class, inst.result, locked);
            self.insert(inst.operands[n], assignment.result, self.registers.locate(inst.operands[n]));
            assignment.operands[n] = assignment.result;
        } else if overwritten != 0 {
            assignment.result = assignment.operands[overwritten.trailing_zeros() as usize];
        } else if inst.role == Role::Macro {
            for physical in assignment.temporaries.iter_mut().chain([&mut assignment.result]) {
                *physical = self.registers.take(Class::Vector, Reg::NONE, locked);
                locked |= 1 << *physical;
            }
        }
        for (&reg, &next) in inst.operands.iter().zip(&next).filter(|&(&reg, _)| reg != Reg::NONE) {
            self.registers.set_next_use(reg, next);
        }
        if inst.role == Role::Call {
            self.registers.evict_all_but(0);
        } else if inst.result != Reg::NONE {
            if assignment.result == IN_MEMORY {
                // An operand is read before the result is written, so even a live one may make way.
                assignment.result = self.registers.take(class, inst.result, 0);
            }
            self.registers.define(inst.result, assignment.result, next[4]);
        }
    }

    fn load_operands(
        &mut self,
        inst: &Inst<O>,
        absent: u8,
        next: &[u32; 5],
        locked: &mut u64,
        assignment: &mut Assignment,
    ) {
        let operands = (0..4).filter(|n| absent >> n & 1 == 1);
        let is_repeated = |n: usize| inst.operands.iter().filter(|&&reg| reg == inst.operands[n]).count() > 1;
        let foldable = operands.clone().filter(|&n| inst.rules.foldable >> n & 1 == 1 && !is_repeated(n));
        let folded = foldable.max_by_key(|&n| next[n]).filter(|&n| {
            let class = self.code.class(inst.operands[n]);
            next[n] > self.registers.position + WORTH_LOADING || !self.registers.has_room(class, next[n])
        });
        for n in operands.filter(|&n| Some(n) != folded) {
            let reg = inst.operands[n];
            if self.registers.get_physical(reg) == IN_MEMORY {
                let physical = self.registers.take(self.code.class(reg), reg, *locked);
                self.registers.define(reg, physical, self.registers.position);
                self.insert(reg, physical, Storage::Memory(reg));
                *locked |= 1 << physical;
            }
            assignment.operands[n] = self.registers.get_physical(reg);
        }
    }
}
