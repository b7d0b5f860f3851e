//! From a masked module to machine code, through any back end.

use gimli::write::CommonInformationEntry;

use super::allocate::allocate;
use super::backend::{AllocatedFunction, Backend};
use super::legalize::legalize;
use super::machine::Class;
use super::machine_code::{CodeOptions, MachineCode};
use super::schedule::schedule;
use crate::ssa::{Function, Module};

/// A [`Backend`] as a trait object.
pub trait CodeGenerator: Sync {
    fn is_available(&self) -> bool;

    fn hoisted_word_size(&self) -> u32;

    fn compile(&self, module: &Module, options: &CodeOptions) -> MachineCode;

    fn create_cie(&self) -> CommonInformationEntry;

    #[cfg(feature = "disassemble")]
    fn disassemble(&self, code: &MachineCode) -> String;
}

impl<B: Backend> CodeGenerator for B {
    fn is_available(&self) -> bool {
        Backend::is_available(self)
    }

    fn hoisted_word_size(&self) -> u32 {
        Backend::hoisted_word_size(self)
    }

    fn compile(&self, module: &Module, options: &CodeOptions) -> MachineCode {
        let max_vector_count = options.max_lanes.div_ceil(self.lane_count()).next_power_of_two();
        let vector_count = options.interleave.unwrap_or_else(|| self.choose_interleave(module).min(max_vector_count));
        let sources = [&module.preamble, &module.main].into_iter().chain(module.callees.values());
        let functions: Vec<_> = sources.map(|function| compile_function(self, function, vector_count)).collect();
        self.encode(module, &functions, vector_count * self.lane_count(), options)
    }

    fn create_cie(&self) -> CommonInformationEntry {
        Backend::create_cie(self)
    }

    #[cfg(feature = "disassemble")]
    fn disassemble(&self, code: &MachineCode) -> String {
        Backend::disassemble(self, code)
    }
}

fn compile_function<'a, B: Backend>(backend: &B, source: &'a Function, vector_count: u32) -> AllocatedFunction<'a, B> {
    let register_file = backend.register_file();
    let register_count = register_file.sets[Class::Vector as usize].count_ones();
    let function = legalize(source, backend.lane_count(), |inst| backend.is_legal(inst));
    let order = schedule(&function, vector_count, register_count, |inst| backend.latency(inst));
    let code = backend.select(&function, &order, vector_count);
    AllocatedFunction { allocation: allocate(&code, &register_file), code, tables: &source.tables }
}
