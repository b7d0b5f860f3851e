//! The calling convention, and where generated code keeps things.
//!
//! A function is `extern "sysv64" fn(context, job, scratch) -> Status`. It needs 64 bytes of the caller's stack; all else
//! is in the scratch memory: this header, then the spill slots, then private memory. `rbp` points into the scratch
//! memory and `rbx` into the preamble's results, both far enough in that short displacements reach further. `rax`, `rcx`
//! and `rdx` are never allocated, and any instruction may use them.
//!
//! A callee shares those registers and that memory, with spill slots of its own. It keeps no other register.
//!
//! The code suits CET: each target of an indirect branch starts with `endbr64`, and a yield is an ordinary return, so
//! calls and returns pair up. Only `push` and `pop` move `rsp`, and the assembler records both for unwinders.

use super::assembler::{Assembler, OpenJump, RAX, RBP, RBX, RDI, RDX, RSI, RSP, Rm};
use super::isa::Isa;
use super::opcodes::{Alu, Condition};
use super::unwind::FrameChange;
use crate::codegen::allocate::{Physical, RegisterFile};
use crate::interpreter::Status;

/// Where to go on after a yield, or zero.
const RESUME: u32 = 0;
const JOB: u32 = 8;
const CALLERS_CONTROL: u32 = 16;
/// Two vectors that hold nothing from one instruction or edge to the next.
const TEMPORARIES: [u32; 2] = [64, 128];
const SLOTS: u32 = 192;

/// Exceptions masked, denormals flushed on the way in and out.
const OUR_CONTROL: u32 = 0x9fc0;
const CALLEE_SAVED: [u8; 6] = [RBX, RBP, 12, 13, 14, 15];

const FIRST_GENERAL: Physical = 32;
const FIRST_MASK: Physical = 48;

pub fn register_file(isa: Isa) -> RegisterFile {
    let vectors = if isa == Isa::Avx512 { 0xffff_ffff } else { 0xffff };
    RegisterFile {
        sets: [vectors, 0xffc0 << FIRST_GENERAL, 0xfe << FIRST_MASK],
        slot_bytes: [isa.vector_bytes(), 8, 8],
    }
}

/// A register's number within its class.
#[inline]
pub fn number(physical: Physical) -> u8 {
    if physical < FIRST_GENERAL { physical } else { physical & 15 }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FunctionKind {
    /// The host calls it.
    Entry,
    Callee,
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub isa: Isa,
    pub kind: FunctionKind,
    /// Where this function's spill slots start among those of all functions.
    pub slot_start: u32,
    pub all_slot_bytes: u32,
    pub hoisted_offset: u32,
}

impl Frame {
    fn at(self, offset: u32) -> Rm {
        Rm::at(RBP, offset as i32 - self.bias())
    }

    fn bias(self) -> i32 {
        if self.isa == Isa::Avx512 { 128 * 64 } else { (SLOTS + 128) as i32 }
    }

    fn hoisted_bias(self) -> i32 {
        if self.isa == Isa::Avx512 { 128 * 4 } else { 128 }
    }

    #[inline]
    pub fn slot(self, offset: u32) -> Rm {
        self.at(SLOTS + self.slot_start + offset)
    }

    pub fn temporary(self, n: usize) -> Rm {
        self.at(TEMPORARIES[n])
    }

    pub fn job(self) -> Rm {
        self.at(JOB)
    }

    pub fn private_start(self) -> u32 {
        SLOTS + self.all_slot_bytes
    }

    pub fn private(self, offset: u32) -> Rm {
        self.at(self.private_start() + offset)
    }

    #[inline]
    pub fn hoisted(self, word: u32) -> Rm {
        Rm::at(RBX, (word * self.isa.hoisted_stride()) as i32 - self.hoisted_bias())
    }

    pub fn context(self) -> Rm {
        self.hoisted(0).plus(-(self.hoisted_offset as i32))
    }

    /// A word that stores in inactive lanes can go to.
    pub fn discarded() -> Rm {
        Rm::at(RSP, 0)
    }

    pub fn use_our_control(out: &mut Assembler) {
        let control = out.constant([OUR_CONTROL].into_iter(), 4);
        out.general(0x0fae, false, 2, control);
    }

    /// Restores the state that compiled Rust and C expect.
    pub fn use_callers_control(self, out: &mut Assembler) {
        out.general(0x0fae, false, 2, self.at(CALLERS_CONTROL));
        out.vzeroupper();
    }

    pub fn enter(self, out: &mut Assembler, can_resume: bool) {
        if self.kind == FunctionKind::Callee {
            // As below.
            return out.push(RAX);
        }
        out.endbr64();
        for register in CALLEE_SAVED {
            out.push(register);
            out.record(FrameChange::Save(register));
        }
        // This aligns the stack, and is the discarded word.
        out.push(RAX);
        out.lea(RBP, Rm::at(RDX, self.bias()));
        out.lea(RBX, Rm::at(RDI, self.hoisted_offset as i32 + self.hoisted_bias()));
        out.store(true, self.job(), RSI);
        out.general(0x0fae, false, 3, self.at(CALLERS_CONTROL));
        Self::use_our_control(out);
        if can_resume {
            out.load(true, RAX, self.at(RESUME));
            out.alu_immediate(Alu::Cmp, true, Rm::Register(RAX), 0);
            let fresh = out.jump(Some(Condition::EQUAL));
            out.load_immediate(true, self.at(RESUME), 0);
            out.general(0xff, false, 4, Rm::Register(RAX));
            out.patch_to_here(fresh);
        }
    }

    pub fn leave(self, out: &mut Assembler, status: Status) {
        let saved_registers: &[u8] = if self.kind == FunctionKind::Entry { &CALLEE_SAVED } else { &[] };
        if self.kind == FunctionKind::Entry {
            self.use_callers_control(out);
        }
        out.record(FrameChange::BeginEpilogue);
        out.pop(RAX);
        for &register in saved_registers.iter().rev() {
            out.pop(register);
            out.record(FrameChange::Restore(register));
        }
        out.load_immediate(false, Rm::Register(RAX), status as u32);
        out.ret();
        out.record(FrameChange::EndEpilogue);
    }

    pub fn yield_here(self, out: &mut Assembler) {
        let resume: OpenJump = out.lea_ahead(RAX);
        out.store(true, self.at(RESUME), RAX);
        self.leave(out, Status::Yielded);
        out.patch_to_here(resume);
        out.endbr64();
    }
}
