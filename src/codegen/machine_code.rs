//! What a back end is asked for, and what it gives.

use std::ops::Range;

use gimli::write::CallFrameInstruction;

#[derive(Clone, Copy, Debug)]
pub struct CodeOptions {
    /// Where in the context the preamble's results go: a multiple of 64.
    pub hoisted_offset: u32,
    /// How many vectors share one instruction stream (1, 2 or 4), if that is not left to the back end.
    pub interleave: Option<u32>,
    /// There is no use in batches larger than this, as when a work group is small.
    pub max_lanes: u32,
}

/// It runs at any address that is a multiple of 64, and refers to nothing outside itself.
#[derive(Clone, Debug)]
pub struct MachineCode {
    /// A multiple of 64 bytes, which `code` must directly follow.
    pub constants: Vec<u8>,
    pub code: Vec<u8>,
    /// The preamble, the main function, and then the functions that it calls.
    pub functions: Vec<FunctionCode>,
    pub lanes: u32,
    pub context_bytes: usize,
    pub scratch_bytes: usize,
}

#[derive(Clone, Debug)]
pub struct FunctionCode {
    /// In `MachineCode::code`.
    pub bytes: Range<usize>,
    /// How the stack frame changes, by offsets from the function's start.
    pub unwind_instructions: Vec<(u32, CallFrameInstruction)>,
}

impl MachineCode {
    /// Where in `code` the preamble and the main function start.
    pub fn entries(&self) -> [usize; 2] {
        [0, 1].map(|index| self.functions[index].bytes.start)
    }
}
