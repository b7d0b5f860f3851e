//! All that the compiler asks of one kind of CPU.

use gimli::write::CommonInformationEntry;

use super::allocate::{Allocation, RegisterFile};
use super::machine::Code;
use super::machine_code::{CodeOptions, MachineCode};
use crate::ssa::{Function, Inst, Module, Value};

/// Nothing that a back end chooses may change a result: the table of operations defines them all.
pub trait Backend: Sync + Sized {
    /// A machine instruction's operation.
    type Opcode: Copy;
    /// Describes a value that is always available in memory, and so is never spilled.
    type Fixed;

    /// Whether this CPU can run the code.
    fn is_available(&self) -> bool;

    /// How many words of 32 bits a vector register holds.
    fn lane_count(&self) -> u32;

    /// How many bytes of the context each word of a preamble's results takes.
    fn hoisted_word_size(&self) -> u32;

    fn register_file(&self) -> RegisterFile;

    /// The cycles until the result can be used, for scheduling.
    fn latency(&self, inst: &Inst) -> u32;

    /// How many vectors should share one instruction stream: 1, 2 or 4.
    fn choose_interleave(&self, module: &Module) -> u32;

    /// Whether `select` takes an instruction that `legalize` could otherwise expand.
    fn is_legal(&self, inst: &Inst) -> bool;

    /// Selects the instructions of the values in `order`, each for `vector_count` vectors.
    fn select(&self, function: &Function, order: &[Value], vector_count: u32) -> Code<Self::Opcode, Self::Fixed>;

    /// `functions` are in the order of [`MachineCode::functions`], and a batch has `lanes` lanes.
    fn encode(
        &self,
        module: &Module,
        functions: &[AllocatedFunction<Self>],
        lanes: u32,
        options: &CodeOptions,
    ) -> MachineCode;

    /// The unwinding rules at the first instruction of every function.
    fn create_cie(&self) -> CommonInformationEntry;

    #[cfg(feature = "disassemble")]
    fn disassemble(&self, code: &MachineCode) -> String;
}

pub struct AllocatedFunction<'a, B: Backend> {
    pub code: Code<B::Opcode, B::Fixed>,
    pub allocation: Allocation,
    pub tables: &'a [u32],
}
