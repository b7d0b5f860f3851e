//! A linked program under one pipeline state, before its target is known.

use std::cell::OnceCell;

use super::Options;
use super::cache::EntryKey;
use super::error::{CompileError, create_shader_error};
use super::preambles::PreambleAllocator;
use super::reflect::reflect_program;
use crate::codegen::{CodeGenerator, CodeOptions, MachineCode};
use crate::diagnostics::{Code, Diagnostic};
use crate::language::Stage;
use crate::optimize::{Pass, run_pipeline};
use crate::runtime::reflection::Reflection;
use crate::runtime::{Error, Result};
use crate::ssa::Module;
use crate::stages::abi::MAX_LANES;
use crate::stages::{
    Entry, Generator, LinkedStage, PipelineError, ProgramLayout, ShaderInfo, find_sampler_state, padded_group_size,
    reduce_pipeline, validate_pipeline,
};
use crate::translate::resources::Resources;
use crate::translate::trace::Tracer;
use crate::translate::{Settings, Summaries};

pub struct Variant<'a> {
    layout: &'a ProgramLayout,
    options: &'a Options,
    pub(super) resources: Resources,
    pub(super) tracer: Option<&'a Tracer>,
    /// Indexed by `Stage`. A stage whose kernels are all cached needs none.
    summaries: [OnceCell<Summaries<'a>>; Stage::ALL.len()],
}

/// One entry after the passes that all targets share.
pub struct OptimizedEntry {
    pub entry: Entry,
    pub module: Module,
    pub info: ShaderInfo,
    max_lanes: u32,
}

impl<'a> Variant<'a> {
    /// Checks that the program can run with `options`.
    pub fn new(layout: &'a ProgramLayout, options: &'a Options) -> Result<Self> {
        if let Some(LinkedStage { linked, module, start }) = layout.list_stages().find(|stage| !has_entry(stage)) {
            let message = format!("{} shaders are unsupported in code generation", module.stage);
            return Err(create_shader_error(linked, Diagnostic::new(Code::CANNOT_RUN, start, message)));
        }
        if let Some(vector_count) = options.interleave.filter(|count| ![1, 2, 4].contains(count)) {
            return Err(CompileError::Interleave(vector_count).into());
        }
        let variant = Self::without_validation(layout, options);
        validate_pipeline(layout, &variant.resources, &options.pipeline).map_err(|error| match error {
            PipelineError::UnknownKey { kind, key } => {
                Error::unknown_name(kind.describe(), &key, layout.list_names(kind))
            }
            error => Error::Options(error.to_string()),
        })?;
        Ok(variant)
    }

    fn without_validation(layout: &'a ProgramLayout, options: &'a Options) -> Self {
        let resources = layout.resources.specialize(|name| find_sampler_state(&options.pipeline, name));
        Self { layout, options, resources, tracer: None, summaries: Default::default() }
    }

    /// The interface that is known at link time, with default sampler states and attribute formats.
    pub(super) fn reflect_default(layout: &ProgramLayout) -> Reflection {
        let options = Options::default();
        let variant = Variant::without_validation(layout, &options);
        let mut infos = Vec::new();
        for (key, stage) in variant.list_keys() {
            infos.push((key.entry, variant.with_generator(&key, stage, |generator| generator.estimate_info())));
        }
        variant.reflect(infos.iter().map(|(entry, info)| (*entry, info)))
    }

    /// The key of each entry that gets code, with its stage.
    pub(super) fn list_keys(&self) -> impl Iterator<Item = (EntryKey, LinkedStage<'a>)> {
        let Options { pipeline, optimize, contract, .. } = self.options;
        self.layout.list_entries(pipeline).map(|(entry, stage)| {
            let has_level_dependent_sampler = !self.resources.opaques.is_empty()
                && self.resources.has_level_dependent_sampler(self.layout.get_live_descriptors(stage.module));
            let pipeline = reduce_pipeline(self.layout, stage, entry, pipeline);
            (EntryKey { entry, pipeline, has_level_dependent_sampler, optimize: *optimize, contract: *contract }, stage)
        })
    }

    fn with_generator<T>(&self, key: &EntryKey, stage: LinkedStage<'a>, run: impl FnOnce(&Generator) -> T) -> T {
        let summarize = || Summaries::new(stage.module, key.has_level_dependent_sampler);
        run(&Generator {
            layout: self.layout,
            stage,
            pipeline: &key.pipeline,
            resources: &self.resources,
            summaries: self.summaries[stage.module.stage as usize].get_or_init(summarize),
            settings: Settings { optimize: key.optimize, contract: key.contract },
            tracer: self.tracer,
        })
    }

    /// With `stop_after`, the result is only fit to be printed.
    pub(super) fn optimize_entry(
        &self,
        key: &EntryKey,
        stage: LinkedStage<'a>,
        stop_after: Option<Pass>,
    ) -> Result<OptimizedEntry> {
        /// A function of fewer instructions is bound by its loads and stores, not by chains of arithmetic.
        const SHORT_FUNCTION_LENGTH: usize = 250;
        let generated = self.with_generator(key, stage, |generator| generator.generate_entry(key.entry));
        let generated = generated.map_err(|diagnostic| create_shader_error(stage.linked, *diagnostic))?;
        let module = run_pipeline(generated.module, key.optimize, stop_after);
        // Vertices and quads come in small numbers, and their many loads take long to compile for each vector.
        let max_lanes = match key.entry {
            Entry::Vertices | Entry::Quads if module.main.insts.len() < SHORT_FUNCTION_LENGTH => 16,
            Entry::Vertices | Entry::Quads => 32,
            Entry::Compute if generated.info.is_cooperative() => {
                padded_group_size(stage.module.layout.local_size.unwrap_or([1; 3])).next_power_of_two()
            }
            _ => MAX_LANES as u32,
        };
        Ok(OptimizedEntry { entry: key.entry, module, info: generated.info, max_lanes })
    }

    pub fn optimize_entries(&self, stop_after: Option<Pass>) -> Result<Vec<OptimizedEntry>> {
        self.list_keys().map(|(key, stage)| self.optimize_entry(&key, stage, stop_after)).collect()
    }

    /// The machine code of each of `entries`, with their preambles' results packed after the uniforms.
    pub fn compile_entries(&self, entries: &[OptimizedEntry], backend: &dyn CodeGenerator) -> Vec<MachineCode> {
        let mut preambles = PreambleAllocator::new(self.layout.resources.size() as usize);
        let mut compiled = Vec::new();
        for optimized in entries {
            let region = preambles.allocate_region(optimized.entry, optimized.get_preamble_size(Some(backend)));
            let options = optimized.create_code_options(region.start, self.options.interleave);
            compiled.push(backend.compile(&optimized.module, &options));
        }
        compiled
    }

    /// `infos` describes each entry that has code.
    pub fn reflect<'i>(&self, infos: impl Iterator<Item = (Entry, &'i ShaderInfo)>) -> Reflection {
        let infos: Vec<_> = infos.map(|(entry, info)| (entry.stage(), info)).collect();
        reflect_program(self.layout, &self.resources, &self.options.pipeline, &infos)
    }
}

fn has_entry(stage: &LinkedStage) -> bool {
    Entry::ALL.iter().any(|entry| entry.stage() == stage.module.stage)
}

impl OptimizedEntry {
    /// The bytes of the preamble's results, for `backend` or else for the interpreter.
    pub(super) fn get_preamble_size(&self, backend: Option<&dyn CodeGenerator>) -> usize {
        let word_size = backend.map_or(4, CodeGenerator::hoisted_word_size);
        self.module.hoisted_words as usize * word_size as usize
    }

    pub(super) fn create_code_options(&self, preamble_offset: usize, interleave: Option<u32>) -> CodeOptions {
        CodeOptions { hoisted_offset: preamble_offset as u32, interleave, max_lanes: self.max_lanes }
    }
}
