//! How generated code changes its stack frame, and the DWARF call frame information that says so.

use std::ops::Range;

use gimli::write::{CallFrameInstruction, CommonInformationEntry};
use gimli::{Encoding, Format, Register, X86_64};

const SLOT_BYTES: i32 = 8;

/// The general registers, in the order of their encodings.
#[rustfmt::skip]
const DWARF_REGISTERS: [Register; 16] = [
    X86_64::RAX, X86_64::RCX, X86_64::RDX, X86_64::RBX, X86_64::RSP, X86_64::RBP, X86_64::RSI, X86_64::RDI,
    X86_64::R8, X86_64::R9, X86_64::R10, X86_64::R11, X86_64::R12, X86_64::R13, X86_64::R14, X86_64::R15,
];

#[derive(Clone, Copy, Debug)]
pub enum FrameChange {
    /// The stack has grown by one slot.
    Push,
    /// The stack has shrunk by one slot.
    Pop,
    /// The top slot holds the caller's value of this register.
    Save(u8),
    /// This register holds the caller's value again.
    Restore(u8),
    BeginEpilogue,
    /// The code that follows has the frame from before the epilogue.
    EndEpilogue,
}

/// Each change, with the offset in the code of the first instruction to which it applies.
#[derive(Clone, Debug, Default)]
pub struct FrameChanges(Vec<(usize, FrameChange)>);

impl FrameChanges {
    pub(super) fn record(&mut self, offset: usize, change: FrameChange) {
        self.0.push((offset, change));
    }

    /// The rules at the first instruction of every function.
    pub fn create_cie() -> CommonInformationEntry {
        let encoding = Encoding { format: Format::Dwarf32, version: 1, address_size: 8 };
        let mut cie = CommonInformationEntry::new(encoding, 1, -SLOT_BYTES as i8, X86_64::RA);
        cie.add_instruction(CallFrameInstruction::Cfa(X86_64::RSP, SLOT_BYTES));
        cie.add_instruction(CallFrameInstruction::Offset(X86_64::RA, -SLOT_BYTES));
        cie
    }

    /// The instructions for the function that spans `function` in the code, by offsets from its start.
    pub fn to_dwarf(&self, function: Range<usize>) -> Vec<(u32, CallFrameInstruction)> {
        let mut frame_bytes = SLOT_BYTES;
        let mut bytes_before_epilogue = frame_bytes;
        let mut instructions = Vec::new();
        // A change at the very start ends the last epilogue of the previous function.
        for &(offset, change) in self.0.iter().filter(|(offset, _)| (function.start + 1..function.end).contains(offset))
        {
            let instruction = match change {
                FrameChange::Push => {
                    frame_bytes += SLOT_BYTES;
                    CallFrameInstruction::CfaOffset(frame_bytes)
                }
                FrameChange::Pop => {
                    frame_bytes -= SLOT_BYTES;
                    CallFrameInstruction::CfaOffset(frame_bytes)
                }
                FrameChange::Save(register) => {
                    CallFrameInstruction::Offset(DWARF_REGISTERS[usize::from(register)], -frame_bytes)
                }
                FrameChange::Restore(register) => CallFrameInstruction::Restore(DWARF_REGISTERS[usize::from(register)]),
                FrameChange::BeginEpilogue => {
                    bytes_before_epilogue = frame_bytes;
                    CallFrameInstruction::RememberState
                }
                FrameChange::EndEpilogue => {
                    frame_bytes = bytes_before_epilogue;
                    CallFrameInstruction::RestoreState
                }
            };
            instructions.push(((offset - function.start) as u32, instruction));
        }
        instructions
    }
}
