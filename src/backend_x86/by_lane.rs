//! Memory accesses at an address for each lane, as sequences of plain loads and stores. They beat the gather
//! instructions on Zen 5, and AVX2 has no scatter.

use super::assembler::{Form, RAX, RBX, RCX, RDX, RSP, Rm};
use super::emit::Emitter;
use super::frame::{Frame, number};
use super::isa::Isa;
use super::opcodes::{Access, Alu, Condition, Locking, Shift, V, X86};
use crate::codegen::allocate::{Assignment, Storage};
use crate::codegen::machine::{Inst, Reg};
use crate::ops::AtomicOp;

const QUARTER: Form = Form::new(16);
const TO_SECOND_LEVEL: u8 = 2;

/// The operands of one access.
#[derive(Clone, Copy)]
struct Site {
    base: Rm,
    offsets: Rm,
    temporaries: [u8; 2],
    result: u8,
}

impl Emitter<'_> {
    fn stored(&mut self, reg: Reg) -> Rm {
        self.memory(self.allocation.location(Storage::Memory(reg)), false).0
    }

    pub(super) fn by_lane(&mut self, inst: &Inst<X86>, assignment: &Assignment) {
        let base = Rm::at(number(assignment.operands[0]), inst.immediate as i32);
        let (temporaries, result) = (assignment.temporaries, assignment.result);
        let site = Site { base, offsets: self.stored(inst.operands[1]), temporaries, result };
        let mask = (inst.operands[3] != Reg::NONE).then(|| number(assignment.operands[3]));
        match inst.op {
            X86::Gather(Access::Vector) => {
                let from = self.address_of(site, 0);
                self.op(V::Movups, self.whole(), result, 0, from);
            }
            X86::Scatter(Access::Vector, _) => self.store_run(site, number(assignment.operands[2]), mask),
            X86::Gather(Access::Fours) => self.gather(site, &[0], Access::Fours),
            X86::Gather(Access::Pairs) => self.gather(site, &[0, 2], Access::Pairs),
            X86::Gather(access) => self.gather(site, &[0, 1, 2, 3], access),
            X86::GatherWide(part) => self.gather(site, &[2 * part, 2 * part + 1], Access::Pairs),
            X86::Prefetch(half) => {
                let from = self.address_of(site, half * self.isa().lanes() as u8 / 2);
                self.out.general(0x0f18, false, TO_SECOND_LEVEL, from);
            }
            X86::Window => {
                let from = self.address_of(site, 0);
                self.op(V::Permd, self.whole(), result, number(assignment.operands[2]), from);
            }
            X86::Scatter(access @ (Access::Pairs | Access::Fours), _) => {
                self.scatter_runs(site, number(assignment.operands[2]), access);
            }
            X86::Scatter(access, is_loop) => {
                let words = self.stored(inst.operands[2]);
                if is_loop {
                    self.scatter_in_loop(site, words, mask, access)
                } else {
                    self.scatter(site, words, mask, access)
                }
            }
            X86::Atomic(op, locking) => {
                let words = self.stored(inst.operands[2]);
                self.atomic(site, words, mask, op, locking);
            }
            op => unreachable!("{op:?} is encoded elsewhere"),
        }
    }

    #[inline]
    fn address_of(&mut self, site: Site, lane: u8) -> Rm {
        self.out.load(false, RAX, site.offsets.plus(4 * i32::from(lane)));
        site.base.indexed(RAX, 0)
    }

    /// Loads that take their data from a recent store run at one a cycle, so each fetches two offsets.
    fn address_of_one_in_two(&mut self, site: Site, lane: u8) -> Rm {
        if lane.is_multiple_of(2) {
            self.out.load(true, RCX, site.offsets.plus(4 * i32::from(lane)));
            self.out.load(false, RAX, Rm::Register(RCX));
            return site.base.indexed(RAX, 0);
        }
        self.out.shift(Shift::Right, true, RCX, 32);
        site.base.indexed(RCX, 0)
    }

    /// Fills each quarter of the result with pieces from the addresses of these lanes of that quarter.
    fn gather(&mut self, site: Site, lanes: &[u8], access: Access) {
        let (whole, in_twos) = (self.whole(), matches!(lanes, [first, second, ..] if first + 1 == *second));
        for quarter in 0..whole.vector_bytes / 16 {
            let to = if quarter == 0 { site.result } else { site.temporaries[0] };
            let mut filled = Rm::Register(to);
            for (&lane, piece) in lanes.iter().zip(0..) {
                let lane = 4 * quarter + lane;
                let mut from =
                    if in_twos { self.address_of_one_in_two(site, lane) } else { self.address_of(site, lane) };
                if matches!(access, Access::Byte | Access::Half) {
                    self.load_general(access, false, RAX, from);
                    from = Rm::Register(RAX);
                }
                match (access, piece) {
                    (Access::Fours, _) if quarter > 0 => filled = from,
                    (Access::Fours, _) => self.op(V::Movups, QUARTER, to, 0, from),
                    (Access::Pairs, 0) => self.op(V::Movq, QUARTER.touching(8), to, 0, from),
                    (Access::Pairs, _) => self.op(V::Movhps, QUARTER.touching(8), to, to, from),
                    (_, 0) => self.op(V::Movd, QUARTER.touching(4), to, 0, from),
                    _ => self.op(V::Pinsrd, QUARTER.touching(4).immediate(piece), to, to, from),
                }
            }
            if quarter > 0 {
                self.op(V::Insertf128, whole.touching(16).immediate(quarter), site.result, site.result, filled);
            }
        }
    }

    fn store_run(&mut self, site: Site, words: u8, mask: Option<u8>) {
        let (to, whole) = (self.address_of(site, 0), self.whole());
        match (mask, self.isa()) {
            (Some(mask), Isa::Avx2) => self.op(V::MaskmovpsStore, whole, words, mask, to),
            _ => self.op(V::MovupsStore, Form { mask: mask.unwrap_or(0), ..whole }, words, 0, to),
        }
    }

    fn scatter_runs(&mut self, site: Site, words: u8, access: Access) {
        let whole = self.whole().touching(16);
        for quarter in 0..whole.vector_bytes / 16 {
            let to = self.address_of(site, 4 * quarter);
            match (access, quarter) {
                (Access::Fours, 0) => self.op(V::MovupsStore, QUARTER, words, 0, to),
                (Access::Fours, _) => self.op(V::Extractf128, whole.immediate(quarter), words, 0, to),
                _ => {
                    let from = if quarter == 0 { words } else { site.temporaries[0] };
                    if quarter > 0 {
                        self.op(V::Extractf128, whole.immediate(quarter), words, 0, Rm::Register(from));
                    }
                    self.op(V::MovqStore, QUARTER.touching(8), from, 0, to);
                    let to = self.address_of(site, 4 * quarter + 2);
                    self.op(V::MovhpsStore, QUARTER.touching(8), from, 0, to);
                }
            }
        }
    }

    fn mask_to_edx(&mut self, mask: Option<u8>) {
        match (mask, self.isa()) {
            (Some(mask), Isa::Avx512) => self.op(V::KmovwToGeneral, QUARTER, RDX, 0, Rm::Register(mask)),
            (Some(mask), Isa::Avx2) => self.op(V::Movmskps, self.whole(), RDX, 0, Rm::Register(mask)),
            (None, isa) => self.out.load_immediate(false, Rm::Register(RDX), (1 << isa.lanes()) - 1),
        }
    }

    /// Has no branch to mispredict: an inactive lane stores to a word that nobody reads.
    fn scatter(&mut self, site: Site, words: Rm, mask: Option<u8>, access: Access) {
        if mask.is_some() {
            self.mask_to_edx(mask);
        }
        for lane in 0..self.isa().lanes() as u8 {
            let mut to = self.address_of(site, lane);
            if mask.is_some() {
                self.out.lea(RAX, to);
                self.out.general_with(0x0fba, false, 4, Rm::Register(RDX), (lane.into(), 1));
                self.out.choose(Condition::BELOW.negated(), true, RAX, Rm::Register(RSP));
                to = Rm::at(RAX, 0);
            }
            self.out.load(false, RCX, words.plus(4 * i32::from(lane)));
            self.store_ecx(access, to);
        }
    }

    /// Runs `body` with each active lane's number in `rcx` and its address in `rdx`.
    fn for_each_lane(&mut self, site: Site, mask: Option<u8>, body: impl FnOnce(&mut Self)) {
        let remaining = Frame::discarded();
        self.mask_to_edx(mask);
        self.out.store(false, remaining, RDX);
        let start = self.out.position();
        self.out.load(false, RAX, remaining);
        self.out.general(0x0fbc, false, RCX, Rm::Register(RAX));
        let done = self.out.jump(Some(Condition::EQUAL));
        self.out.general(0x0fb3, false, RCX, Rm::Register(RAX));
        self.out.store(false, remaining, RAX);
        self.out.load(false, RDX, site.offsets.indexed(RCX, 2));
        self.out.lea(RDX, site.base.indexed(RDX, 0));
        body(self);
        self.out.jump_back(None, start);
        self.out.patch_to_here(done);
    }

    fn scatter_in_loop(&mut self, site: Site, words: Rm, mask: Option<u8>, access: Access) {
        self.for_each_lane(site, mask, |this| {
            this.out.load(false, RCX, words.indexed(RCX, 2));
            this.store_ecx(access, Rm::at(RDX, 0));
        });
    }

    fn atomic(&mut self, site: Site, words: Rm, mask: Option<u8>, op: AtomicOp, locking: Locking) {
        let (results, compared, whole) = (self.frame.temporary(0), self.frame.temporary(1), self.whole());
        self.op(V::Pxor, QUARTER, site.result, site.result, Rm::Register(site.result));
        self.op(V::MovupsStore, whole, site.result, 0, results);
        self.for_each_lane(site, mask, |this| {
            let (word, target) = (words.indexed(RCX, 2), Rm::at(RDX, 0));
            if op == AtomicOp::Add {
                this.out.load(false, RAX, word);
                if locking == Locking::Locked {
                    this.out.lock();
                }
                this.out.general(0x0fc1, false, RAX, target);
            } else {
                this.exchange(op, word, compared.indexed(RCX, 2), target, locking);
            }
            this.out.store(false, results.indexed(RCX, 2), RAX);
        });
        self.op(V::Movups, whole, site.result, 0, results);
    }

    /// Any atomic by compare-and-swap, which leaves the old word in `eax`.
    fn exchange(&mut self, op: AtomicOp, word: Rm, compared: Rm, target: Rm, locking: Locking) {
        let (out, old) = (&mut *self.out, Rm::Register(RAX));
        out.push(RBX);
        out.load(false, RAX, if op == AtomicOp::CompareSwap { compared } else { target });
        let retry = out.position();
        out.load(false, RBX, if op == AtomicOp::Subtract { old } else { word });
        let mut keep_old_if = |condition| {
            out.alu(Alu::Cmp, false, RAX, Rm::Register(RBX));
            out.choose(condition, false, RBX, old);
        };
        match op {
            AtomicOp::Min => keep_old_if(Condition::LESS),
            AtomicOp::Max => keep_old_if(Condition::LESS.negated()),
            AtomicOp::MinUnsigned => keep_old_if(Condition::BELOW),
            AtomicOp::MaxUnsigned => keep_old_if(Condition::BELOW.negated()),
            AtomicOp::Add => out.alu(Alu::Add, false, RBX, old),
            AtomicOp::Subtract => out.alu(Alu::Sub, false, RBX, word),
            AtomicOp::And => out.alu(Alu::And, false, RBX, old),
            AtomicOp::Or => out.alu(Alu::Or, false, RBX, old),
            AtomicOp::Xor => out.alu(Alu::Xor, false, RBX, old),
            AtomicOp::Exchange | AtomicOp::CompareSwap => {}
        }
        if locking == Locking::Locked {
            out.lock();
        }
        out.general(0x0fb1, false, RBX, target);
        if op != AtomicOp::CompareSwap {
            out.jump_back(Some(Condition::NOT_EQUAL), retry);
        }
        out.pop(RBX);
    }
}
