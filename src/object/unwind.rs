//! The `.eh_frame` section, with which debuggers, profilers and `backtrace` walk the stack through generated code.

use std::ops::Range;

use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, EhFrame, EndianVec, FrameDescriptionEntry, FrameTable,
    RelocateWriter, Relocation,
};
use gimli::{DW_EH_PE_pcrel, DW_EH_PE_sdata4, LittleEndian};
use object::write::{Object, SectionId, StandardSection};
use object::{RelocationEncoding, RelocationFlags, RelocationKind};

use super::error::ObjectError;
use crate::codegen::CodeGenerator;
use crate::runtime::Result;

/// The call frame information of the functions in one section of code.
#[derive(Default)]
pub struct UnwindTable {
    frames: FrameTable,
}

impl UnwindTable {
    fn create_cie(backend: &dyn CodeGenerator) -> CommonInformationEntry {
        let mut cie = backend.create_cie();
        // Relative addresses need no relocations at load time.
        cie.fde_address_encoding = DW_EH_PE_pcrel | DW_EH_PE_sdata4;
        cie
    }

    /// `bytes` are the function's offsets in the section.
    pub fn add_function(
        &mut self,
        backend: &dyn CodeGenerator,
        bytes: Range<usize>,
        instructions: Vec<(u32, CallFrameInstruction)>,
    ) {
        // The section is the only symbol, so its number is never read.
        let start = Address::Symbol { symbol: 0, addend: bytes.start as i64 };
        let mut fde = FrameDescriptionEntry::new(start, bytes.len() as u32);
        for (offset, instruction) in instructions {
            fde.add_instruction(offset, instruction);
        }
        // Equal entries are stored once.
        let cie = self.frames.add_cie(Self::create_cie(backend));
        self.frames.add_fde(cie, fde);
    }

    /// Adds the table to `object`, whose section `text` holds the functions.
    pub fn write(&self, object: &mut Object, text: SectionId) -> Result {
        let mut eh_frame = EhFrame(RelocatedBytes { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
        self.frames.write_eh_frame(&mut eh_frame).map_err(ObjectError::write)?;
        let RelocatedBytes { bytes, relocations } = eh_frame.0;

        let section = object.section_id(StandardSection::EhFrame);
        object.set_section_data(section, bytes.into_vec(), 8);
        let symbol = object.section_symbol(text);
        for Relocation { offset, size, addend, .. } in relocations {
            let encoding = RelocationEncoding::Generic;
            let flags = RelocationFlags::Generic { kind: RelocationKind::Relative, encoding, size: 8 * size };
            let relocation = object::write::Relocation { offset: offset as u64, symbol, addend, flags };
            object.add_relocation(section, relocation).map_err(ObjectError::write)?;
        }
        Ok(())
    }
}

struct RelocatedBytes {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl RelocateWriter for RelocatedBytes {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}
