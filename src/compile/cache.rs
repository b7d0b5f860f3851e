//! The kernels that a linked program has compiled.

use std::collections::VecDeque;
use std::sync::Arc;

use super::preambles::PreambleAllocator;
use crate::runtime::kernel::Kernel;
use crate::stages::{Entry, ShaderInfo};
use crate::state::{Pipeline, SamplerState};
use crate::target::Target;
use crate::translate::resources::Resources;

/// How many kernels a linked program keeps for each entry.
pub const MAX_CACHED_KERNELS: usize = 64;

/// All that the SSA of an entry depends on, apart from the states of the textures that it turns out to read.
#[derive(Clone, Debug, PartialEq)]
pub struct EntryKey {
    pub entry: Entry,
    /// Only the state that the entry reads.
    pub pipeline: Pipeline,
    pub has_level_dependent_sampler: bool,
    pub optimize: bool,
    pub contract: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KernelKey {
    pub entry: EntryKey,
    pub target: Target,
    pub interleave: Option<u32>,
}

#[derive(Debug)]
pub struct CachedKernel {
    pub key: KernelKey,
    /// The textures that the code reads, by their index in `Resources::opaques`, with the state it was compiled for.
    pub texture_states: Vec<(usize, SamplerState)>,
    pub kernel: Arc<Kernel>,
    pub info: ShaderInfo,
    pub preamble_reads_memory: bool,
}

impl CachedKernel {
    fn matches(&self, key: &KernelKey, resources: &Resources) -> bool {
        let has_state =
            |&(index, state): &(usize, SamplerState)| resources.opaques[index].kind.get_state() == Some(state);
        self.key == *key && self.texture_states.iter().all(has_state)
    }
}

/// The value of [`CachedKernel::texture_states`] for code that was generated from `resources`.
pub fn list_texture_states(resources: &Resources, info: &ShaderInfo) -> Vec<(usize, SamplerState)> {
    let mut descriptors = info.used_descriptors.clone();
    descriptors.sort_unstable();
    let opaques = resources.opaques.iter().enumerate();
    let used = opaques.filter(|(_, opaque)| descriptors.binary_search(&opaque.descriptor).is_ok());
    used.filter_map(|(index, opaque)| Some((index, opaque.kind.get_state()?))).collect()
}

/// A lookup scans a short list, since which textures belong to a key is known only once its kernel exists.
#[derive(Debug)]
pub struct KernelCache {
    /// Indexed by `Entry`, each with the most recently used kernel first.
    kernels: [VecDeque<Arc<CachedKernel>>; Entry::ALL.len()],
    /// Indexed by `Entry`.
    pub compilation_counts: [u64; Entry::ALL.len()],
    pub preambles: PreambleAllocator,
}

impl KernelCache {
    pub fn new(preambles: PreambleAllocator) -> Self {
        Self { kernels: Default::default(), compilation_counts: Default::default(), preambles }
    }

    pub fn find_kernel(&mut self, key: &KernelKey, resources: &Resources) -> Option<Arc<CachedKernel>> {
        let kernels = &mut self.kernels[key.entry.entry as usize];
        let index = kernels.iter().position(|cached| cached.matches(key, resources))?;
        let found = kernels.remove(index)?;
        kernels.push_front(found.clone());
        Some(found)
    }

    /// Returns the kernel to use, which is another thread's if that compiled the same one first.
    pub fn insert_kernel(&mut self, compiled: CachedKernel, resources: &Resources) -> Arc<CachedKernel> {
        let entry_index = compiled.key.entry.entry as usize;
        self.compilation_counts[entry_index] += 1;
        if let Some(existing) = self.find_kernel(&compiled.key, resources) {
            return existing;
        }
        let compiled = Arc::new(compiled);
        self.kernels[entry_index].truncate(MAX_CACHED_KERNELS - 1);
        self.kernels[entry_index].push_front(compiled.clone());
        compiled
    }
}
