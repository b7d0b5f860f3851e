//! Machine code for AVX-512 and AVX2. `frame` describes the calling convention.

mod assembler;
mod by_lane;
mod costs;
#[cfg(feature = "disassemble")]
mod disassemble;
mod emit;
mod frame;
mod isa;
mod opcodes;
mod select;
mod transfer;
mod unwind;

use gimli::write::CommonInformationEntry;

use self::assembler::Assembler;
use self::frame::{Frame, FunctionKind};
pub use self::isa::Isa;
use self::opcodes::{Fixed, X86};
use crate::codegen::allocate::RegisterFile;
use crate::codegen::machine::Code;
use crate::codegen::{AllocatedFunction, Backend, CodeOptions, FunctionCode, MachineCode};
use crate::ssa::{Function, Inst, Module, Op, Value};

/// The preamble and the main function come before the callees.
const ENTRY_COUNT: usize = 2;

impl Backend for Isa {
    type Opcode = X86;
    type Fixed = Fixed;

    fn is_available(&self) -> bool {
        self.is_detected()
    }

    fn lane_count(&self) -> u32 {
        self.lanes()
    }

    fn hoisted_word_size(&self) -> u32 {
        self.hoisted_stride()
    }

    fn register_file(&self) -> RegisterFile {
        frame::register_file(*self)
    }

    fn latency(&self, inst: &Inst) -> u32 {
        costs::get_latency(inst)
    }

    fn choose_interleave(&self, module: &Module) -> u32 {
        costs::choose_interleave(module, *self)
    }

    #[inline]
    fn is_legal(&self, inst: &Inst) -> bool {
        *self == Self::Avx512 && matches!(inst.op, Op::Scale | Op::ClampExponent | Op::LogEdges)
    }

    fn select(&self, function: &Function, order: &[Value], vector_count: u32) -> Code<X86, Fixed> {
        select::select(function, order, *self, vector_count)
    }

    fn encode(
        &self,
        module: &Module,
        functions: &[AllocatedFunction<Self>],
        lanes: u32,
        options: &CodeOptions,
    ) -> MachineCode {
        let slot_bytes = |function: &AllocatedFunction<Self>| function.allocation.slot_bytes.next_multiple_of(64);
        let all_slot_bytes = functions.iter().map(slot_bytes).sum();
        let hoisted_offset = options.hoisted_offset;
        let mut frame = Frame { isa: *self, kind: FunctionKind::Entry, slot_start: 0, all_slot_bytes, hoisted_offset };
        let mut out = Assembler::default();
        let mut calls = Vec::new();
        let mut ranges = Vec::with_capacity(functions.len());
        for (index, function) in functions.iter().enumerate() {
            frame.kind = if index < ENTRY_COUNT { FunctionKind::Entry } else { FunctionKind::Callee };
            let start = out.position();
            calls.extend(emit::emit(&mut out, function, frame, lanes));
            ranges.push(start..out.position());
            // The preamble is over before any other function starts.
            frame.slot_start += if index == 0 { 0 } else { slot_bytes(function) };
        }
        for (call, callee) in calls {
            out.patch_jump(call, ranges[ENTRY_COUNT + callee as usize].start);
        }
        let (constants, code, frame_changes) = out.finish();
        let describe = |bytes: std::ops::Range<usize>| FunctionCode {
            unwind_instructions: frame_changes.to_dwarf(bytes.clone()),
            bytes,
        };
        MachineCode {
            constants,
            code,
            functions: ranges.into_iter().map(describe).collect(),
            lanes,
            context_bytes: hoisted_offset as usize + (module.hoisted_words * self.hoisted_stride()) as usize,
            scratch_bytes: frame.private_start() as usize + (module.private_bytes * lanes) as usize,
        }
    }

    fn create_cie(&self) -> CommonInformationEntry {
        unwind::FrameChanges::create_cie()
    }

    #[cfg(feature = "disassemble")]
    fn disassemble(&self, code: &MachineCode) -> String {
        std::fmt::from_fn(|formatter| disassemble::write_listing(formatter, code)).to_string()
    }
}
