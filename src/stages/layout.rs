//! What linking decides about a program's memory, and no pipeline state changes.

use std::sync::{Arc, OnceLock};

use super::Entry;
use super::abi::DrawState;
use super::attributes::{Attribute, list_attributes};
use super::varyings::{Varyings, interface};
use crate::diagnostics::Span;
use crate::frontend::Linked;
use crate::hir::{Module, Storage, VariableId};
use crate::language::Stage;
use crate::state::{FragmentEntries, Pipeline};
use crate::translate::resources::ResourceLayout;

/// One stage of a program, with the link that its names and spans belong to.
#[derive(Clone, Copy)]
pub struct LinkedStage<'a> {
    pub linked: &'a Linked,
    pub module: &'a Module,
    /// The start of its first file.
    pub start: Span,
}

impl<'a> LinkedStage<'a> {
    /// A block without an instance name goes by its own.
    pub fn get_name(self, id: VariableId) -> &'a str {
        let symbol = self.module.variables[id].name.or_else(|| self.module.interface_name(id));
        symbol.map_or("", |symbol| self.linked.name(symbol))
    }
}

#[derive(Debug)]
pub struct ProgramLayout {
    /// In pipeline order. There are several if separable programs were combined.
    pub parts: Vec<Arc<Linked>>,
    pub resources: ResourceLayout,
    pub varyings: Varyings,
    /// In the formats that the shader declares.
    pub attributes: Vec<Attribute>,
    /// Where the context holds the [`DrawState`].
    pub draw_state: u32,
    /// Indexed by `Stage`.
    live_descriptors: [OnceLock<Vec<u32>>; Stage::ALL.len()],
}

impl ProgramLayout {
    pub fn new(parts: Vec<Arc<Linked>>) -> Self {
        let mut resources = ResourceLayout::new(&parts);
        let draw_state = resources.reserve(size_of::<DrawState>() as u32);
        let mut layout = Self {
            parts,
            resources,
            draw_state,
            varyings: Varyings::default(),
            attributes: Vec::new(),
            live_descriptors: Default::default(),
        };
        let get_module = |stage| layout.find_stage(stage).map(|found| found.module);
        let (vertex, fragment) = (get_module(Stage::Vertex), get_module(Stage::Fragment));
        let capturing = layout.find_capturing_stage().filter(|found| found.module.stage == Stage::Vertex);
        let feedback = capturing.map_or(&[][..], |found| &found.linked.feedback);
        let varyings = Varyings::new(vertex, fragment, feedback);
        let mut attributes = Vec::new();
        if let Some(module) = vertex {
            attributes.extend(interface(module, Storage::Input).flat_map(|id| list_attributes(module, id)));
        }
        layout.varyings = varyings;
        layout.attributes = attributes;
        layout
    }

    /// In pipeline order.
    pub fn list_stages(&self) -> impl DoubleEndedIterator<Item = LinkedStage<'_>> {
        self.parts.iter().flat_map(|linked| {
            linked.modules.iter().zip(&linked.starts).map(|(module, &start)| LinkedStage { linked, module, start })
        })
    }

    pub fn find_stage(&self, stage: Stage) -> Option<LinkedStage<'_>> {
        self.list_stages().find(|found| found.module.stage == stage)
    }

    /// The stage whose outputs transform feedback captures: the last before the rasterizer.
    pub fn find_capturing_stage(&self) -> Option<LinkedStage<'_>> {
        self.list_stages().rfind(|found| found.module.stage < Stage::Fragment)
    }

    /// The sorted descriptors of the textures and buffers that reachable code of `module` names.
    pub fn get_live_descriptors(&self, module: &Module) -> &[u32] {
        self.live_descriptors[module.stage as usize].get_or_init(|| self.resources.find_live_descriptors(module))
    }

    pub fn choose_fragment_entries(&self, pipeline: &Pipeline) -> FragmentEntries {
        let quads = self.find_stage(Stage::Vertex).is_some();
        // Solid meshes have small triangles, or are best shaded by what is visible; the rest is mostly flat and large.
        let is_solid = pipeline.depth.is_some() && pipeline.colors.iter().all(|color| color.blend.is_none());
        pipeline.entries.unwrap_or(FragmentEntries { rectangles: !(quads && is_solid), quads, batches: false })
    }

    /// The entries that get code under `pipeline`, each with its stage.
    pub fn list_entries(&self, pipeline: &Pipeline) -> impl Iterator<Item = (Entry, LinkedStage<'_>)> + use<'_> {
        let fragment_entries = self.choose_fragment_entries(pipeline);
        let is_requested = move |entry: &Entry| match entry {
            Entry::Rectangle => fragment_entries.rectangles,
            Entry::Quads => fragment_entries.quads,
            Entry::Batch => fragment_entries.batches,
            Entry::Vertices | Entry::Compute => true,
        };
        Entry::ALL.into_iter().filter(is_requested).filter_map(|entry| Some((entry, self.find_stage(entry.stage())?)))
    }
}
