//! Running the machine code that a file holds.

use std::sync::Arc;

use super::error::ObjectError;
use super::manifest::StoredKernel;
use super::{ObjectFile, read_section};
use crate::codegen::{FunctionCode, MachineCode};
use crate::runtime::kernel::Kernel;
use crate::runtime::program::{Kernels, ProgramParts};
use crate::runtime::{Error, Program, Result};
use crate::stages::{Entry, ShaderInfo};
use crate::target::Target;
use crate::translate::ShaderFlags;

impl ObjectFile {
    /// Makes a program of the stored machine code, without compiling: for [`Target::Auto`], the fastest that this CPU
    /// can run. It works without the source, but not if another release has changed how code is called.
    ///
    /// # Safety
    ///
    /// The file is as glslc-rs wrote it. Its checksums catch accidents, but a forged file can run any code.
    #[allow(unsafe_code)]
    pub unsafe fn map(&self, target: Target) -> Result<Program> {
        let code = self.read_code()?;
        let reflection = self.reflection()?;
        let pipeline = self.options()?.pipeline;
        let target = self.choose_target(target)?;
        let text = read_section(&self.bytes, ".text")?;
        let context = read_section(&self.bytes, ".rodata")?;
        if [text, context].map(crc32fast::hash) != code.checksums {
            return Err(ObjectError::damaged("the checksum of its code is wrong").into());
        }
        let mut kernels = Kernels::default();
        let mut memory_preambles = Vec::new();
        for stored in code.kernels.iter().filter(|stored| stored.target == target.name()) {
            let entry = Entry::ALL.into_iter().find(|entry| entry.name() == stored.entry);
            let (entry, machine) =
                entry.zip(machine_code(stored, text)).ok_or_else(|| ObjectError::damaged("a kernel is missing"))?;
            kernels[entry as usize] = Some(Arc::new(Kernel::map(&machine).map_err(Error::no_executable_memory)?));
            memory_preambles.extend(stored.preamble_reads_memory.then_some(entry));
        }
        let compute = ShaderInfo {
            flags: if code.has_barriers { ShaderFlags::HAS_BARRIERS } else { ShaderFlags::empty() },
            shared_bytes: reflection.shared_bytes,
            may_wait: code.may_wait,
            ..ShaderInfo::default()
        };
        Ok(Program::new(ProgramParts {
            kernels,
            memory_preambles,
            target,
            pipeline,
            reflection,
            context: context.to_vec(),
            draw_state: code.draw_state,
            compute,
            identity: Arc::default(),
            warnings: Default::default(),
        }))
    }

    fn choose_target(&self, requested: Target) -> std::result::Result<Target, ObjectError> {
        let targets = self.targets();
        let is_suitable = |target: &&Target| [Target::Auto, **target].contains(&requested) && target.is_available();
        targets.iter().find(is_suitable).copied().ok_or_else(|| {
            let stored = if targets.is_empty() { "no target".to_owned() } else { self.manifest.targets.join(" and ") };
            ObjectError::MissingTarget { stored, requested }
        })
    }
}

fn machine_code(stored: &StoredKernel, text: &[u8]) -> Option<MachineCode> {
    let StoredKernel { offsets: [start, preamble, main, end], lanes, context_bytes, scratch_bytes, .. } = *stored;
    let (constants, code) = (text.get(start..preamble)?.to_vec(), text.get(preamble..end)?.to_vec());
    let main_start = main.checked_sub(preamble)?;
    let describe = |bytes| FunctionCode { bytes, unwind_instructions: Vec::new() };
    Some(MachineCode {
        constants,
        code,
        functions: vec![describe(0..main_start), describe(main_start..end - preamble)],
        lanes,
        context_bytes,
        scratch_bytes,
    })
}
