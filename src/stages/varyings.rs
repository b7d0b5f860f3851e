//! The words of a shaded vertex: its position, then the varyings, grouped by how they are interpolated.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::hir::{BuiltIn, Interpolation, Module, Storage, VariableId};
use crate::ops::Scalar;
use crate::passes::{FeedbackBuffer, OutputPart};

/// What makes an output component and an input component the same varying.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Key {
    Slot(u32),
    BuiltIn(BuiltIn, u32),
}

/// One component of an input or output.
#[derive(Clone, Copy, Debug)]
pub struct Component {
    key: Key,
    pub scalar: Scalar,
    interpolation: Interpolation,
}

/// Where things lie among the 32-bit words of a shaded vertex. Words 0 to 3 are `gl_Position`.
///
/// The three runs of varyings follow in this order, each padded to a multiple of four words. Integers are stored as
/// their bits, and doubles as two words.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct VertexLayout {
    /// Interpolated with perspective.
    pub smooth: Range<usize>,
    /// Interpolated in window space.
    pub linear: Range<usize>,
    pub flat: Range<usize>,
    /// `gl_ClipDistance`, among the smooth words.
    pub clip_distances: Range<usize>,
    /// `gl_CullDistance`, among the smooth words.
    pub cull_distances: Range<usize>,
}

impl VertexLayout {
    /// The size of a vertex, in words.
    #[inline]
    pub fn words(&self) -> usize {
        self.flat.end
    }

    /// The size of a primitive, in words.
    #[inline]
    pub(crate) fn primitive_words(&self) -> usize {
        3 * self.flat.start + self.flat.len()
    }
}

#[derive(Debug, Default)]
pub struct Varyings {
    pub layout: VertexLayout,
    words: FxHashMap<Key, u32>,
}

/// The inputs or outputs that the shader names.
pub fn interface(module: &Module, storage: Storage) -> impl Iterator<Item = VariableId> {
    let variables = module.variables.iter();
    variables.filter(move |(_, v)| v.storage == storage && v.usage.first_use.is_some()).map(|(id, _)| id)
}

pub fn find_built_in(module: &Module, storage: Storage, built_in: BuiltIn) -> Option<VariableId> {
    interface(module, storage).find(|&id| module.variables[id].built_in == Some(built_in))
}

/// Empty for the built-ins that do not pass from vertices to fragments.
pub fn components(module: &Module, id: VariableId) -> Vec<Component> {
    let variable = &module.variables[id];
    let Some(built_in) = variable.built_in else {
        let slots = module.interface_slots(id).into_iter();
        return slots
            .map(|s| Component { key: Key::Slot(s.index), scalar: s.scalar, interpolation: s.interpolation })
            .collect();
    };
    let (scalar, interpolation) = match built_in {
        BuiltIn::ClipDistance | BuiltIn::CullDistance => (Scalar::Float, Interpolation::Smooth),
        BuiltIn::PointCoord => (Scalar::Float, Interpolation::NoPerspective),
        BuiltIn::PointSize | BuiltIn::ClipVertex => (Scalar::Float, Interpolation::Flat),
        BuiltIn::Layer | BuiltIn::ViewportIndex => (Scalar::Int, Interpolation::Flat),
        _ => return Vec::new(),
    };
    let count = module.types.components(variable.ty) as u32;
    (0..count).map(|n| Component { key: Key::BuiltIn(built_in, n), scalar, interpolation }).collect()
}

fn list_part_components(module: &Module, part: OutputPart) -> Vec<Component> {
    components(module, part.variable).get(part.get_components(module)).unwrap_or_default().to_vec()
}

impl Varyings {
    /// Outputs that a fragment shader ignores get no words, unless a rasterizer may need them or `feedback` captures them.
    pub fn new(vertex: Option<&Module>, fragment: Option<&Module>, feedback: &[FeedbackBuffer]) -> Self {
        let mut all = Vec::new();
        if let Some(module) = vertex {
            let kept = |&id: &VariableId| match module.variables[id].built_in {
                Some(built_in) => built_in != BuiltIn::ClipVertex,
                None => fragment.is_none(),
            };
            all.extend(interface(module, Storage::Output).filter(kept).flat_map(|id| components(module, id)));
        }
        if let Some(module) = fragment {
            all.extend(interface(module, Storage::Input).flat_map(|id| components(module, id)));
        }
        if let Some(module) = vertex {
            // These come last and are flat, so they change no word that is interpolated.
            let parts = feedback.iter().flat_map(|buffer| &buffer.outputs).map(|output| output.part);
            let captured = parts.flat_map(|part| list_part_components(module, part));
            all.extend(captured.map(|component| Component { interpolation: Interpolation::Flat, ..component }));
        }
        let (mut words, mut next) = (FxHashMap::default(), 4usize);
        let [smooth, linear, flat] =
            [Interpolation::Smooth, Interpolation::NoPerspective, Interpolation::Flat].map(|kind| {
                let start = next;
                for component in all.iter().filter(|component| component.interpolation == kind) {
                    words.entry(component.key).or_insert_with(|| {
                        next += component.scalar.words() as usize;
                        next as u32 - component.scalar.words()
                    });
                }
                next = next.next_multiple_of(4);
                start..next
            });
        let [clip_distances, cull_distances] = [BuiltIn::ClipDistance, BuiltIn::CullDistance].map(|built_in| {
            let written = vertex.and_then(|module| Some((module, find_built_in(module, Storage::Output, built_in)?)));
            let count = written.map_or(0, |(module, id)| module.types.components(module.variables[id].ty));
            let start = words.get(&Key::BuiltIn(built_in, 0)).map_or(0, |&word| word as usize);
            start..start + count
        });
        Self { layout: VertexLayout { smooth, linear, flat, clip_distances, cull_distances }, words }
    }

    /// The words that hold a captured `part` of an output of the vertex `module`: two for each double.
    pub fn list_captured_words(&self, module: &Module, part: OutputPart) -> Vec<usize> {
        if module.variables[part.variable].built_in == Some(BuiltIn::Position) {
            return (0..4).collect();
        }
        let mut words = Vec::new();
        for component in list_part_components(module, part) {
            let first = self.words[&component.key] as usize;
            words.extend(first..first + component.scalar.words() as usize);
        }
        words
    }

    /// The component's first word, if it has any.
    pub fn word(&self, component: &Component) -> Option<u32> {
        self.words.get(&component.key).copied()
    }
}
