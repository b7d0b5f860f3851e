//! Encodes a function whose registers have been allocated.

use super::assembler::{Assembler, Form, OpenJump, RAX, RCX, RDI, RDX, RSI, Rm};
use super::frame::{Frame, number};
use super::isa::Isa;
use super::opcodes::{Access, Alu, Condition, Fixed, Modifiers, Traits, V, X86};
use crate::codegen::AllocatedFunction;
use crate::codegen::allocate::{Allocation, Assignment, IN_MEMORY, Location, NO_SLOT, Physical, Sequencer, Storage};
use crate::codegen::machine::{Class, Code, Inst, Reg};
use crate::interpreter::Status;

pub struct Emitter<'a> {
    pub(super) out: &'a mut Assembler,
    pub(super) code: &'a Code<X86, Fixed>,
    pub(super) allocation: &'a Allocation,
    pub(super) frame: Frame,
    pub(super) lanes: u32,
    pub(super) tables: Rm,
    /// For each fixed register, where the pool has it as one element and as a whole vector.
    pub(super) pooled: Vec<[Option<Rm>; 2]>,
    labels: Vec<usize>,
    jumps: Vec<(OpenJump, u32)>,
    /// Branches whose edge has moves, which go after the function.
    split_edges: Vec<(OpenJump, u32)>,
    cancels: Vec<OpenJump>,
    calls: Vec<(OpenJump, u32)>,
    sequencer: Sequencer,
}

/// Gives each call with the number of its callee, for the caller to patch.
pub fn emit(out: &mut Assembler, function: &AllocatedFunction<Isa>, frame: Frame, lanes: u32) -> Vec<(OpenJump, u32)> {
    let AllocatedFunction { code, allocation, tables } = function;
    out.reserve(9 * (code.insts.len() + allocation.moves.len()) + 256);
    frame.enter(out, code.insts.iter().any(|inst| inst.op == X86::Yield));
    let mut emitter = Emitter {
        tables: out.constant(tables.iter().copied(), 4),
        out,
        code,
        allocation,
        frame,
        lanes,
        pooled: vec![[None; 2]; code.fixed.len()],
        labels: vec![0; code.labels.len()],
        jumps: Vec::new(),
        split_edges: Vec::new(),
        cancels: Vec::new(),
        calls: Vec::new(),
        sequencer: Sequencer::default(),
    };
    emitter.body();
    emitter.ending();
    emitter.calls
}

impl Emitter<'_> {
    pub(super) fn isa(&self) -> Isa {
        self.frame.isa
    }

    pub(super) fn whole(&self) -> Form {
        Form::new(self.isa().vector_bytes() as u8)
    }

    pub(super) fn op(&mut self, op: V, form: Form, reg: u8, vvvv: u8, rm: Rm) {
        self.out.vector(op.encoding(), form, reg, vvvv, rm);
    }

    fn body(&mut self) {
        let (code, allocation) = (self.code, self.allocation);
        let mut moves = allocation.moves.iter().peekable();
        for ((inst, assignment), position) in code.insts.iter().zip(&allocation.assignments).zip(0..) {
            while let Some((_, each)) = moves.next_if(|&&(at, _)| at == position) {
                self.transfer(each.class, allocation.location(each.to), allocation.location(each.from), None);
            }
            match inst.op {
                X86::Vector(op, modifiers) => self.vector(op, modifiers, inst, assignment),
                X86::Label => self.label(inst.immediate),
                X86::Jump => self.jump(inst.immediate, code.insts.get(position as usize + 1)),
                X86::Branch(condition) => self.branch(condition, inst.immediate),
                _ => self.other(inst, assignment),
            }
            self.store_if_spilled(inst.result, assignment.result);
        }
    }

    fn ending(&mut self) {
        self.frame.leave(self.out, Status::Done);
        for (jump, edge) in std::mem::take(&mut self.split_edges) {
            self.out.patch_to_here(jump);
            self.jump(edge, None);
        }
        if !self.cancels.is_empty() {
            self.cancels.drain(..).for_each(|jump| self.out.patch_to_here(jump));
            self.frame.leave(self.out, Status::Cancelled);
        }
        self.jumps.drain(..).for_each(|(jump, label)| self.out.patch_jump(jump, self.labels[label as usize]));
    }

    #[inline]
    fn store_if_spilled(&mut self, reg: Reg, physical: Physical) {
        let slot = self.allocation.slots[reg.index()];
        if slot != NO_SLOT && physical != IN_MEMORY {
            self.transfer(self.code.class(reg), Location::Slot(slot), Location::Register(physical), None);
        }
    }

    fn label(&mut self, label: u32) {
        self.labels[label as usize] = self.out.position();
        for n in self.code.labels[label as usize].phis.clone().filter(|&n| self.allocation.phi_needs_store[n]) {
            self.store_if_spilled(self.code.phis[n], self.allocation.phis[n]);
        }
    }

    fn has_moves(&mut self, edge: u32) -> bool {
        self.sequencer
            .load(self.allocation, &self.allocation.edge_moves[self.allocation.edges[edge as usize].moves.clone()])
    }

    fn jump(&mut self, edge: u32, next: Option<&Inst<X86>>) {
        if self.has_moves(edge) {
            let (mut sequencer, spare) =
                (std::mem::take(&mut self.sequencer), self.allocation.edges[edge as usize].spare);
            self.run_moves(&mut sequencer, spare);
            self.sequencer = sequencer;
        }
        let label = self.code.edges[edge as usize].label;
        if next.is_none_or(|next| (next.op, next.immediate) != (X86::Label, label)) {
            self.jumps.push((self.out.jump(None), label));
        }
    }

    fn branch(&mut self, condition: Condition, edge: u32) {
        let jump = self.out.jump(Some(condition));
        match self.has_moves(edge) {
            true => self.split_edges.push((jump, edge)),
            false => self.jumps.push((jump, self.code.edges[edge as usize].label)),
        }
    }

    /// Operand `n` as a register or as memory. The form learns whether that memory is one element.
    #[inline]
    fn rm(&mut self, inst: &Inst<X86>, assignment: &Assignment, n: usize, broadcasts: bool, form: &mut Form) -> Rm {
        match assignment.operands[n] {
            IN_MEMORY => {
                let (memory, element) =
                    self.memory(self.allocation.location(Storage::Memory(inst.operands[n])), broadcasts);
                (form.broadcast, form.memory_bytes) = (element.is_some(), element.unwrap_or(form.vector_bytes));
                memory
            }
            physical => Rm::Register(number(physical)),
        }
    }

    #[inline]
    fn vector(&mut self, op: V, modifiers: Modifiers, inst: &Inst<X86>, assignment: &Assignment) {
        let (mut encoding, registers) = (op.sized(modifiers.contains(Modifiers::WIDE)), assignment.operands);
        let (traits, result) = (encoding.traits, number(assignment.result));
        let mut form = self.whole().immediate(inst.immediate as u8);
        if inst.operands[3] != Reg::NONE {
            (form.mask, form.zeroing) = (number(registers[3]), modifiers.contains(Modifiers::ZEROING));
        }
        let (mut first, mut last) = if registers[0] == IN_MEMORY { (1, 0) } else { (0, 1) };
        if traits.contains(Traits::ACCUMULATES) {
            let is_tied = |&n: &usize| inst.rules.tied >> n & 1 == 1 && registers[n] == assignment.result;
            let tied = (0..3).find(is_tied).unwrap_or(0);
            (first, last) = [(1, 2), (0, 2), (0, 1)][tied];
            if registers[first] == IN_MEMORY {
                (first, last) = (last, first);
            }
            if op == V::Fmadd132ps {
                let order = if tied == 2 { 0x20 } else { 0x10 * u8::from(last == 2) };
                let signs = [Modifiers::NEGATE_ADDEND, Modifiers::NEGATE_PRODUCT]
                    .map(|sign| u8::from(modifiers.contains(sign)));
                encoding.opcode += order + 2 * signs[0] + 4 * signs[1];
            } else if op == V::Pternlogd {
                form.immediate = reordered_truth_table(form.immediate, [tied, first, last]);
            }
        } else if op == V::Blendvps {
            form.immediate = number(registers[2]) << 4;
        }
        let is_unary = traits.contains(Traits::UNARY);
        let rm =
            self.rm(inst, assignment, if is_unary { 0 } else { last }, traits.contains(Traits::BROADCASTS), &mut form);
        let (reg, vvvv) = match traits & (Traits::LEFT | Traits::RIGHT | Traits::SIGNED_RIGHT) {
            Traits::LEFT => (6, result),
            Traits::RIGHT => (2, result),
            Traits::SIGNED_RIGHT => (4, result),
            _ => (result, if is_unary { 0 } else { number(registers[first]) }),
        };
        self.out.vector(encoding, form, reg, vvvv, rm);
    }

    fn other(&mut self, inst: &Inst<X86>, assignment: &Assignment) {
        let ([a, b, c, _], result) = (assignment.operands.map(number), number(assignment.result));
        let (address, whole, narrow) = (Rm::at(a, inst.immediate as i32), self.whole(), Form::new(16));
        match inst.op {
            X86::Mask(op) if op.has(Traits::UNARY) => self.op(op, narrow, result, 0, Rm::Register(a)),
            X86::Mask(op) => self.op(op, Form::new(32), result, a, Rm::Register(b)),
            X86::TestLanes if self.isa() == Isa::Avx512 => self.op(V::Kortestw, narrow, a, 0, Rm::Register(b)),
            X86::TestLanes => self.op(V::Testps, whole, a, 0, Rm::Register(a)),
            X86::Spread if self.isa() == Isa::Avx512 => {
                self.op(V::PbroadcastdFromGeneral, whole, result, 0, Rm::Register(a))
            }
            X86::Spread => {
                self.op(V::Movd, narrow, result, 0, Rm::Register(a));
                self.op(V::Broadcastss, whole, result, 0, Rm::Register(result));
            }
            X86::FirstLane => self.op(V::MovdStore, narrow, a, 0, Rm::Register(result)),
            X86::General(_) | X86::Multiply => self.arithmetic(inst, assignment),
            X86::Shift(direction) => self.out.shift(direction, false, result, inst.immediate),
            X86::Address if inst.operands[1] == Reg::NONE => self.out.lea(result, address),
            X86::Address => self.out.lea(result, address.indexed(b, 0)),
            X86::Set(condition) => {
                self.out.load_immediate(false, Rm::Register(result), 0);
                self.out.load_immediate(false, Rm::Register(RAX), !0);
                self.out.choose(condition, false, result, Rm::Register(RAX));
            }
            X86::Choose(condition) => self.out.choose(condition, true, result, Rm::Register(b)),
            X86::LoadGeneral(access, is_64) => self.load_general(access, is_64, result, address),
            X86::StoreGeneral(access) => {
                self.out.load(false, RCX, Rm::Register(b));
                self.store_ecx(access, address);
            }
            X86::LoadVector(V::Broadcastss) => self.op(V::Broadcastss, whole.touching(4), result, 0, address),
            X86::LoadVector(V::Broadcastsd) => self.op(V::Broadcastsd, whole.touching(8), result, 0, address),
            X86::LoadVector(op) => self.op(op, whole, result, 0, address),
            X86::StoreVector => self.op(V::MovupsStore, whole, b, 0, address),
            X86::ScatterWords => {
                // The instruction clears its mask.
                let mask = number(assignment.operands[3]);
                let to = Rm::Lanes { base: a, index: b, displacement: inst.immediate as i32 };
                self.op(V::KmovwToGeneral, narrow, RDX, 0, Rm::Register(mask));
                self.op(V::Pscatterdd, Form { mask, ..whole }, c, b & 16, to);
                self.op(V::KmovwFromGeneral, narrow, mask, 0, Rm::Register(RDX));
            }
            X86::SetCompared => self.op(V::MovupsStore, whole, a, 0, self.frame.temporary(1)),
            X86::SetHoisted(is_64) => self.set_hoisted(inst, a, is_64),
            X86::Call => {
                self.calls.push((self.out.call(), inst.immediate));
                self.out.alu_immediate(Alu::Cmp, false, Rm::Register(RAX), Status::Done as u32);
                self.cancels.push(self.out.jump(Some(Condition::NOT_EQUAL)));
            }
            X86::CallHost => {
                [(RAX, a), (RCX, b), (RSI, c), (RDI, RCX)]
                    .into_iter()
                    .for_each(|(to, from)| self.out.load(true, to, Rm::Register(from)));
                self.out.load_immediate(false, Rm::Register(RDX), self.lanes);
                self.frame.use_callers_control(self.out);
                self.out.general(0xff, false, 2, Rm::Register(RAX));
                Frame::use_our_control(self.out);
            }
            X86::Yield => self.frame.yield_here(self.out),
            // A locked instruction orders as `mfence` does, in half the time.
            X86::Fence => {
                self.out.lock();
                self.out.alu_immediate(Alu::Or, false, Frame::discarded(), 0);
            }
            X86::Poll => {
                self.out.alu_immediate(Alu::Cmp, false, address, 0);
                self.cancels.push(self.out.jump(Some(Condition::NOT_EQUAL)));
            }
            _ => self.by_lane(inst, assignment),
        }
    }

    /// The first operand is in the result's register, or is only compared.
    fn arithmetic(&mut self, inst: &Inst<X86>, assignment: &Assignment) {
        let (to, mut form) = (number(assignment.operands[0]), self.whole());
        match (inst.op, self.code.fixed(inst.operands[1])) {
            (X86::General(op), Some(&Fixed::Word(value))) => self.out.alu_immediate(op, false, Rm::Register(to), value),
            (X86::General(op), _) => {
                let from = self.rm(inst, assignment, 1, true, &mut form);
                self.out.alu(op, false, to, from);
            }
            _ => {
                let from = self.rm(inst, assignment, 1, true, &mut form);
                self.out.general(0x0faf, false, to, from);
            }
        }
    }

    pub(super) fn load_general(&mut self, access: Access, is_64: bool, to: u8, from: Rm) {
        match access {
            Access::Byte => self.out.general(0x0fb6, false, to, from),
            Access::Half => self.out.general(0x0fb7, false, to, from),
            _ => self.out.load(is_64, to, from),
        }
    }

    pub(super) fn store_ecx(&mut self, access: Access, to: Rm) {
        if access == Access::Half {
            self.out.operand_size_prefix();
        }
        self.out.general(if access == Access::Byte { 0x88 } else { 0x89 }, false, RCX, to);
    }

    fn set_hoisted(&mut self, inst: &Inst<X86>, from: u8, is_64: bool) {
        let to = self.frame.hoisted(inst.immediate);
        match (self.code.class(inst.operands[0]), self.isa(), is_64) {
            (Class::General, ..) => self.out.store(is_64, to, from),
            (_, Isa::Avx2, _) => self.op(V::MovupsStore, self.whole(), from, 0, to),
            (_, _, true) => self.op(V::MovqStore, Form::new(16).touching(8), from, 0, to),
            _ => self.op(V::MovdStore, Form::new(16).touching(4), from, 0, to),
        }
    }
}

/// The table for the same function when the instruction's operands are the old ones at these positions.
fn reordered_truth_table(table: u8, order: [usize; 3]) -> u8 {
    let entry = |new: u8| {
        let old = (0..3).fold(0, |old, n| old | (new >> (2 - n) & 1) << (2 - order[n]));
        (table >> old & 1) << new
    };
    (0..8).map(entry).sum()
}
