//! The second and third steps: linking, and specializing for a pipeline state.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::cache::{CachedKernel, KernelCache, KernelKey, list_texture_states};
use super::error::{CompileError, create_shader_error};
use super::preambles::PreambleAllocator;
use super::shader::merge_shaders;
use super::{Options, Shader, Variant};
use crate::ast::Unit;
use crate::diagnostics::{Code, Context, Diagnostic, Report};
use crate::frontend::{self, Linked};
use crate::language::Stage;
use crate::passes::{LinkOptions, SeparableStage, connect_separable};
use crate::preprocess::{Includes, Source};
use crate::runtime::kernel::Kernel;
use crate::runtime::program::{Kernels, ProgramParts};
use crate::runtime::reflection::Reflection;
use crate::runtime::{Error, Program, ProgramIdentity, Result, Uniform};
use crate::stages::{Entry, LinkedStage, ProgramLayout};
use crate::target::Target;
use crate::translate::trace::Tracer;

/// Linked shaders, from which [`specialize`](Self::specialize) makes a [`Program`] for each pipeline state.
///
/// All of those variants lay out their uniforms alike, so they share [`Uniform`] handles and slots, and
/// [`Bindings`](crate::Bindings) can move between them. Threads can share it, and a clone shares its cache of kernels.
#[derive(Clone)]
pub struct LinkedProgram(Arc<SharedState>);

struct SharedState {
    layout: ProgramLayout,
    identity: Arc<ProgramIdentity>,
    warnings: Report,
    /// Made on first use, since [`Program::compile`] never reads it.
    reflection: OnceLock<Reflection>,
    cache: Mutex<KernelCache>,
}

/// `units` were parsed in `context`.
pub fn link_units(units: &[Unit], context: Context, options: &LinkOptions) -> Result<Linked> {
    frontend::link(units, context, options).map_err(|context| Report::new(&context).into())
}

pub(super) fn link_sources(
    sources: &[Source<'_>],
    options: &Options,
    includes: &dyn Includes,
) -> Result<ProgramLayout> {
    let (units, context) = frontend::parse(sources, &options.source, includes);
    create_layout(vec![Arc::new(link_units(&units, context, &LinkOptions::default())?)])
}

/// Rejects `parts` whose resources exceed a limit.
pub fn create_layout(parts: Vec<Arc<Linked>>) -> Result<ProgramLayout> {
    let layout = ProgramLayout::new(parts);
    if let Some(((subject, limit), stage)) = layout.resources.excess().zip(layout.list_stages().next()) {
        let message = format!("{subject} exceeds the limit of {limit} bytes");
        return Err(create_shader_error(stage.linked, Diagnostic::new(Code::LIMIT_EXCEEDED, stage.start, message)));
    }
    Ok(layout)
}

impl Program {
    /// Compiles, links and specializes a vertex shader, a fragment shader or both, or a compute shader, in one call. A
    /// stage may have several sources. Pass [`NoIncludes`](crate::NoIncludes) unless the sources use `#include`.
    pub fn compile(sources: &[Source<'_>], options: &Options, includes: &dyn Includes) -> Result<Self> {
        LinkedProgram::from_layout(link_sources(sources, options, includes)?).specialize(options)
    }
}

impl LinkedProgram {
    /// Links `shaders`, as `glLinkProgram` does. A stage may have several. A lone stage links as a separable program.
    pub fn link(shaders: &[&Shader], options: &LinkOptions) -> Result<Self> {
        if shaders.is_empty() {
            return Err(CompileError::NoShaders.into());
        }
        let (units, context) = merge_shaders(shaders)?;
        Ok(Self::from_layout(create_layout(vec![Arc::new(link_units(&units, context, options)?)])?))
    }

    pub(crate) fn from_layout(layout: ProgramLayout) -> Self {
        let warnings = Report::new(&layout.parts[0].context);
        Self::new(layout, ProgramIdentity::default(), warnings)
    }

    fn new(layout: ProgramLayout, identity: ProgramIdentity, warnings: Report) -> Self {
        let cache = Mutex::new(KernelCache::new(PreambleAllocator::new(layout.resources.size() as usize)));
        Self(Arc::new(SharedState {
            layout,
            identity: Arc::new(identity),
            warnings,
            reflection: OnceLock::new(),
            cache,
        }))
    }

    /// Joins this program and `next`, which was linked apart and has later stages, as a program pipeline does.
    ///
    /// Inputs match outputs by location or, if they state none, by name. Each program keeps its own uniforms, and its
    /// [`Uniform`] handles serve the result too. Where both have a resource of one name, that of `next` is called
    /// `fragment.NAME`. The slots of `next` follow this program's. The result has no uniform locations and no warnings.
    pub fn combine(&self, next: &Self) -> Result<Self> {
        let mut next_parts = next.0.layout.parts.clone();
        if let Some((producer, consumer)) = self.0.layout.list_stages().last().zip(next.0.layout.list_stages().next()) {
            check_stage_order(producer, consumer)?;
            let Linked { context, modules, implicit_inputs, .. } = Arc::make_mut(&mut next_parts[0]);
            let producer = SeparableStage { module: producer.module, names: &producer.linked.context.names };
            connect_separable(producer, &mut modules[0], &context.names, implicit_inputs)
                .map_err(|diagnostic| create_shader_error(consumer.linked, *diagnostic))?;
        }
        let layout = create_layout([self.0.layout.parts.clone(), next_parts].concat())?;
        let uniform_count = self.0.layout.resources.uniforms.len();
        let identity = ProgramIdentity::combine(&self.0.identity, uniform_count, &next.0.identity);
        Ok(Self::new(layout, identity, Report::default()))
    }

    /// The program's interface, with default sampler states and attribute formats. A resource counts as used if code
    /// that `main` can reach names it. The reflection of a variant says what that variant needs bound.
    pub fn reflection(&self) -> &Reflection {
        self.0.reflection.get_or_init(|| Variant::reflect_default(&self.0.layout))
    }

    /// What the compiler and the linker had to say about the sources.
    pub fn warnings(&self) -> &Report {
        &self.0.warnings
    }

    /// The handle of a uniform such as `time`, `weights[3]` or `lights[1].color`, for all variants.
    pub fn uniform(&self, name: &str) -> Result<Uniform> {
        Uniform::from_name(&self.0.identity, self.reflection(), name, None)
    }

    /// The handle of the uniform, or of the element of one, at a [location](crate::UniformInfo::location).
    pub fn uniform_at(&self, location: u32) -> Result<Uniform> {
        Uniform::from_location(&self.0.identity, self.reflection(), location)
    }

    /// Makes the variant for `options`, of which [`Options::source`] is not read.
    ///
    /// It compiles only the kernels that are not in the cache. A kernel's key holds just the state that the kernel
    /// reads. The cache keeps the 64 most recently used kernels of each entry; a variant keeps its own alive.
    pub fn specialize(&self, options: &Options) -> Result<Program> {
        Ok(Program::new(self.specialize_parts(options, None)?))
    }

    /// How many kernels of `stage` [`specialize`](Self::specialize) has compiled so far: its cache misses.
    pub fn count_compiled_kernels(&self, stage: Stage) -> u64 {
        let counts = self.lock_cache().compilation_counts;
        Entry::ALL.into_iter().filter(|entry| entry.stage() == stage).map(|entry| counts[entry as usize]).sum()
    }

    /// A `tracer` is no part of a key, so it needs a program that has no other variants.
    pub(super) fn specialize_parts(&self, options: &Options, tracer: Option<&Tracer>) -> Result<ProgramParts> {
        let layout = &self.0.layout;
        let mut variant = Variant::new(layout, options)?;
        variant.tracer = tracer;
        let mut target = options.target.resolved();
        if !target.is_available() {
            return Err(CompileError::UnavailableTarget(target).into());
        }
        let mut result = self.get_kernels(&variant, target, options.interleave);
        if options.target == Target::Auto && matches!(result, Err(Error::Target(_))) {
            // The system denies executable memory.
            target = Target::Interp;
            result = self.get_kernels(&variant, target, options.interleave);
        }
        let cached_kernels = result?;

        let mut parts = ProgramParts {
            kernels: Kernels::default(),
            memory_preambles: Vec::new(),
            compute: Default::default(),
            reflection: variant.reflect(cached_kernels.iter().map(|cached| (cached.key.entry.entry, &cached.info))),
            context: layout.resources.create_context(),
            draw_state: layout.draw_state,
            target,
            pipeline: options.pipeline.clone(),
            identity: self.0.identity.clone(),
            warnings: self.0.warnings.clone(),
        };
        for cached in cached_kernels {
            let entry = cached.key.entry.entry;
            parts.kernels[entry as usize] = Some(cached.kernel.clone());
            parts.memory_preambles.extend(cached.preamble_reads_memory.then_some(entry));
            if entry == Entry::Compute {
                parts.compute = cached.info.clone();
            }
        }
        Ok(parts)
    }

    /// The cache is not locked during a compilation, so threads compile different variants at once.
    fn get_kernels(
        &self,
        variant: &Variant,
        target: Target,
        interleave: Option<u32>,
    ) -> Result<Vec<Arc<CachedKernel>>> {
        let mut kernels = Vec::new();
        for (entry_key, stage) in variant.list_keys() {
            let key = KernelKey { entry: entry_key, target, interleave };
            if let Some(cached) = self.lock_cache().find_kernel(&key, &variant.resources) {
                kernels.push(cached);
                continue;
            }
            let optimized = variant.optimize_entry(&key.entry, stage, None)?;
            let preamble_size = optimized.get_preamble_size(target.backend());
            let region = self.lock_cache().preambles.allocate_region(optimized.entry, preamble_size);
            let code_options = optimized.create_code_options(region.start, interleave);
            let kernel = Kernel::new(&optimized.module, target, &code_options).map_err(Error::no_executable_memory)?;
            assert!(kernel.context_bytes() <= region.end, "the preamble's results must fit their region");
            let compiled = CachedKernel {
                key,
                texture_states: list_texture_states(&variant.resources, &optimized.info),
                kernel: Arc::new(kernel),
                preamble_reads_memory: optimized.module.preamble_reads_memory(),
                info: optimized.info,
            };
            kernels.push(self.lock_cache().insert_kernel(compiled, &variant.resources));
        }
        Ok(kernels)
    }

    /// No update leaves the cache inconsistent, so a poisoned lock is still usable.
    fn lock_cache(&self) -> MutexGuard<'_, KernelCache> {
        self.0.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn check_stage_order(producer: LinkedStage, consumer: LinkedStage) -> std::result::Result<(), CompileError> {
    let (first, second) = (producer.module.stage, consumer.module.stage);
    if first >= second || second == Stage::Compute {
        Err(CompileError::StageOrder(first, second))
    } else if producer.linked.is_vulkan != consumer.linked.is_vulkan {
        Err(CompileError::MixedDialects)
    } else {
        Ok(())
    }
}

impl std::fmt::Debug for LinkedProgram {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let stages: Vec<Stage> = self.0.layout.list_stages().map(|stage| stage.module.stage).collect();
        write!(formatter, "LinkedProgram({stages:?})")
    }
}
