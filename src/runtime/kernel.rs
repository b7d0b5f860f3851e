//! One stage's code, ready to call on some target.

#![allow(unsafe_code)]

use std::io;

use memmap2::{Mmap, MmapOptions};

pub use crate::codegen::CodeOptions;
use crate::codegen::MachineCode;
pub use crate::interpreter::Status;
use crate::interpreter::{self, Interpreted};
use crate::ssa::Module;
use crate::target::Target;

/// The alignment of the context, of `hoisted_offset` and of scratch memory.
pub const ALIGNMENT: usize = 64;

#[cfg(target_arch = "x86_64")]
type Entry = unsafe extern "sysv64" fn(*mut u8, *const u8, *mut u8) -> Status;
#[cfg(not(target_arch = "x86_64"))]
type Entry = unsafe extern "C" fn(*mut u8, *const u8, *mut u8) -> Status;

#[derive(Debug)]
pub struct Kernel {
    code: Code,
    lanes: u32,
    context_bytes: usize,
    scratch_bytes: usize,
}

/// The preamble, then the main function.
#[derive(Debug)]
enum Code {
    Interpreted(Interpreted),
    Native { pages: Mmap, entries: [usize; 2] },
}

impl Kernel {
    /// Fails if the system denies executable memory.
    pub fn new(module: &Module, target: Target, options: &CodeOptions) -> io::Result<Self> {
        if let Some(backend) = target.backend() {
            return Self::map(&backend.compile(module, options));
        }
        let interpreted = Interpreted::new(module, options.hoisted_offset);
        Ok(Self {
            lanes: interpreter::LANES as u32,
            context_bytes: options.hoisted_offset as usize + 4 * module.hoisted_words as usize,
            scratch_bytes: interpreted.scratch_bytes(),
            code: Code::Interpreted(interpreted),
        })
    }

    /// Puts machine code in pages that are never writable and executable at once.
    pub fn map(machine: &MachineCode) -> io::Result<Self> {
        let MachineCode { constants, code, lanes, context_bytes, scratch_bytes, .. } = machine;
        let mut pages = MmapOptions::new().len(constants.len() + code.len()).populate().map_anon()?;
        pages[..constants.len()].copy_from_slice(constants);
        pages[constants.len()..].copy_from_slice(code);
        let code =
            Code::Native { pages: pages.make_exec()?, entries: machine.entries().map(|entry| constants.len() + entry) };
        Ok(Self { code, lanes: *lanes, context_bytes: *context_bytes, scratch_bytes: *scratch_bytes })
    }

    pub fn lanes(&self) -> u32 {
        self.lanes
    }

    /// Where the preamble's results end.
    pub fn context_bytes(&self) -> usize {
        self.context_bytes
    }

    pub fn scratch_bytes(&self) -> usize {
        self.scratch_bytes
    }

    /// The mapped machine code, unless it is interpreted.
    pub fn machine_code(&self) -> Option<&[u8]> {
        match &self.code {
            Code::Interpreted(_) => None,
            Code::Native { pages, entries } => Some(&pages[entries[0]..]),
        }
    }

    /// Runs the preamble. Its results may point into the context, which must then stay where it is.
    ///
    /// # Safety
    ///
    /// As for [`Self::run`], and nothing else uses the context meanwhile.
    pub unsafe fn prepare(&self, context: *mut u8, scratch: *mut u8) {
        // SAFETY: the caller's promise. The preamble has no job.
        unsafe { self.call(0, context, std::ptr::null(), scratch) };
    }

    /// # Safety
    ///
    /// The CPU has the target. The context and the scratch memory are aligned, initialized and as long as this kernel
    /// asks, and the scratch memory is not otherwise in use. The context has been prepared, and it and the job describe
    /// valid memory. If the kernel can yield, either the first 8 bytes of the scratch memory are zero, which starts
    /// afresh, or all of it is as this kernel's last yield left it.
    #[inline]
    pub unsafe fn run(&self, context: *const u8, job: *const u8, scratch: *mut u8) -> Status {
        // SAFETY: the caller's promise. Only the preamble writes to the context.
        unsafe { self.call(1, context.cast_mut(), job, scratch) }
    }

    #[inline]
    unsafe fn call(&self, entry: usize, context: *mut u8, job: *const u8, scratch: *mut u8) -> Status {
        // SAFETY: the caller's promise; and each entry is a function of this type in executable pages.
        unsafe {
            match &self.code {
                Code::Interpreted(interpreted) => interpreted.run(entry, context, job, scratch),
                Code::Native { pages, entries } => {
                    std::mem::transmute::<*const u8, Entry>(pages.as_ptr().add(entries[entry]))(context, job, scratch)
                }
            }
        }
    }
}
