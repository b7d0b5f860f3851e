//! Loads, stores and other effects.

use super::Selector;
use crate::backend_x86::isa::Isa;
use crate::backend_x86::opcodes::{Access, Locking, V, X86};
use crate::codegen::interleave::{Row, Template};
use crate::codegen::machine::{Class, Role, Rules};
use crate::ops::AtomicOp;
use crate::ssa::{AddressSpace, Inst, LanePattern, Op, Ty, Uniformity, Value};

/// So many scatters in a function are unrolled, which is faster but takes ten times the code.
const MAX_UNROLLED_SCATTERS: u32 = 24;

struct Address {
    base: Row,
    /// `None` when all lanes have the same address.
    offsets: Option<Value>,
    displacement: u32,
}

impl Selector<'_> {
    fn address(&mut self, inst: &Inst) -> Address {
        let (mut base, mut offsets) = (inst.args[0], None);
        let mut displacement = if inst.op.arity() < 4 { inst.immediate() } else { 0 };
        while self.function[base].uniformity == Uniformity::Lane {
            let [inner, bytes, ..] = self.function[base].args;
            match self.function.constant(bytes) {
                Some(bytes) => displacement += bytes as u32,
                None => assert!(offsets.replace(bytes).is_none(), "an address is one step from its base"),
            }
            base = inner;
        }
        Address { base: self.general(base), offsets, displacement }
    }

    /// A value that has a spill slot of its own, in which its lanes can be addressed.
    fn storable(&mut self, value: Value) -> Row {
        let row = self.vector(value);
        if self.stream.as_fixed(row).is_some() { self.op(V::Por, &[row, row], 0) } else { row }
    }

    /// An access with the base and the offsets as its first two operands.
    fn by_lane(&mut self, op: X86, address: &Address, words: Row, mask: Row) -> Template<X86> {
        let offsets = self.storable(address.offsets.unwrap_or(Value::ZERO));
        let in_register = matches!(op, X86::Scatter(Access::Pairs | Access::Fours | Access::Vector, _) | X86::Window);
        let rules = Rules { stored: if in_register { 0b10 } else { 0b110 }, ..Rules::default() };
        let template = Template::new(op, &[address.base, offsets, words, mask]).immediate(address.displacement);
        Template { role: Role::Macro, rules, ..template }
    }

    fn contiguous(&self, op: X86, address: &Address, words: Row) -> Template<X86> {
        let template = Template::new(op, &[address.base, words]).immediate(address.displacement);
        Template { step: self.isa.vector_bytes(), varies: true, ..template }
    }

    pub(super) fn load(&mut self, value: Value) -> Row {
        let inst = self.function[value];
        let address = self.address(&inst);
        let plain = |op| Template::new(op, &[address.base]).immediate(address.displacement);
        let template = match inst.op {
            Op::Window => {
                let index = self.vector(inst.args[1]);
                self.by_lane(X86::Window, &address, index, Row::NONE)
            }
            Op::Lookup => return self.lookup(&address, inst.args[1]),
            _ if self.labels[value].is_general => {
                return self.push(plain(X86::LoadGeneral(inst.access.into(), inst.ty == Ty::Pointer)), Class::General);
            }
            _ if inst.access.pattern == LanePattern::Contiguous => {
                self.contiguous(X86::LoadVector(V::Movups), &address, Row::NONE)
            }
            _ if address.offsets.is_some() => {
                self.by_lane(X86::Gather(inst.access.into()), &address, Row::NONE, Row::NONE)
            }
            _ => plain(X86::LoadVector(V::Broadcastss)),
        };
        self.push(template, Class::Vector)
    }

    pub(super) fn load_wide(&mut self, inst: &Inst) -> [Row; 2] {
        let address = self.address(inst);
        if address.offsets.is_none() {
            let template =
                Template::new(X86::LoadVector(V::Broadcastsd), &[address.base]).immediate(address.displacement);
            return [self.push(template, Class::Vector); 2];
        }
        [0, 1].map(|part| {
            let template = self.by_lane(X86::GatherWide(part), &address, Row::NONE, Row::NONE);
            self.push(template, Class::Vector)
        })
    }

    fn lookup(&mut self, address: &Address, index: Value) -> Row {
        let (index, isa) = (self.vector(index), self.isa);
        let mut permuted = |bytes| {
            let load =
                Template::new(X86::LoadVector(V::Movups), &[address.base]).immediate(address.displacement + bytes);
            let table = self.push(load, Class::Vector);
            self.op(V::Permd, &[index, table], 0)
        };
        let first = permuted(0);
        if isa == Isa::Avx512 {
            return first;
        }
        let second = permuted(32);
        let is_second = self.op(V::Pslld, &[index], 28);
        self.op(V::Blendvps, &[first, second, is_second], 0)
    }

    /// The mask of a store or an atomic, unless all lanes are active.
    fn write_mask(&mut self, inst: &Inst) -> Row {
        if inst.args[2] == Value::TRUE { Row::NONE } else { self.mask(inst.args[2]) }
    }

    pub(super) fn atomic(&mut self, value: Value) -> Row {
        let inst = self.function[value];
        let op = inst.op.as_atomic().expect("the instruction is an atomic");
        let locking =
            if inst.access.address_space == AddressSpace::Storage { Locking::Locked } else { Locking::Unlocked };
        let mask = self.write_mask(&inst);
        let (address, words) = (self.address(&inst), self.storable(inst.args[1]));
        let template = self.by_lane(X86::Atomic(op, locking), &address, words, mask);
        let before =
            (op == AtomicOp::CompareSwap).then(|| Template::new(X86::SetCompared, &[self.vector(inst.args[3])]));
        self.stream.push_after(before, Template { varies: true, ..template }, Some(Class::Vector))
    }

    pub(super) fn effect(&mut self, value: Value) -> Row {
        let inst = self.function[value];
        let [a, b, c, _] = inst.args;
        let template = match inst.op {
            Op::Store => self.store(&inst),
            Op::GroupFence | Op::Return => return Row::NONE,
            Op::Call => Template { role: Role::Call, ..Template::new(X86::Call, &[]).immediate(inst.immediate()) },
            Op::SetHoisted => {
                let ty = self.function[a].ty;
                let is_general = ty == Ty::Pointer || (self.labels[a].is_general && self.isa == Isa::Avx512);
                let source = if is_general { self.general(a) } else { self.vector(a) };
                Template::new(X86::SetHoisted(matches!(ty, Ty::B64 | Ty::Pointer)), &[source])
                    .immediate(inst.immediate())
            }
            Op::CallHost => {
                Template { role: Role::Call, ..Template::new(X86::CallHost, &[a, b, c].map(|each| self.general(each))) }
            }
            Op::Prefetch => {
                let address = self.address(&inst);
                Template {
                    role: Role::Plain,
                    ..self.by_lane(
                        X86::Prefetch(inst.immediate() as u8),
                        &Address { displacement: 0, ..address },
                        Row::NONE,
                        Row::NONE,
                    )
                }
            }
            Op::Fence => Template::new(X86::Fence, &[]),
            Op::Yield => Template { role: Role::Call, ..Template::new(X86::Yield, &[]) },
            _ => Template::new(X86::Poll, &[self.general(a)]),
        };
        self.stream.push(template, None)
    }

    fn store(&mut self, inst: &Inst) -> Template<X86> {
        let (access, mask) = (Access::from(inst.access), self.write_mask(inst));
        let (address, word) = (self.address(inst), inst.args[1]);
        if inst.access.pattern == LanePattern::Contiguous {
            let words = self.vector(word);
            return self.contiguous(X86::StoreVector, &address, words);
        } else if address.offsets.is_none() && mask == Row::NONE && self.function[word].uniformity < Uniformity::Lane {
            return Template::new(X86::StoreGeneral(access), &[address.base, self.general(word)])
                .immediate(address.displacement);
        } else if access == Access::Word && self.isa == Isa::Avx512 {
            let [offsets, words] = [address.offsets.unwrap_or(Value::ZERO), word].map(|each| self.vector(each));
            let operands = [address.base, offsets, words, self.mask(inst.args[2])];
            return Template::new(X86::ScatterWords, &operands).immediate(address.displacement);
        }
        let is_run = matches!(access, Access::Pairs | Access::Fours | Access::Vector);
        let words = if is_run { self.vector(word) } else { self.storable(word) };
        self.unrolled_scatters += u32::from(!is_run);
        self.by_lane(X86::Scatter(access, self.unrolled_scatters > MAX_UNROLLED_SCATTERS), &address, words, mask)
    }
}
