//! The part of a pipeline's state that one entry depends on.

use std::collections::BTreeMap;

use super::{Entry, LinkedStage, ProgramLayout};
use crate::state::{Pipeline, SamplerState};

/// Whether `name` is `key`, or an element of the array `key`.
pub fn is_named(name: &str, key: &str) -> bool {
    name.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('['))
}

/// The state that `pipeline` gives the sampler or image `name`, by that name or by the name of its array.
pub fn find_sampler_state(pipeline: &Pipeline, name: &str) -> Option<SamplerState> {
    // Of the keys that fit, the last is the longest.
    let find_array_state =
        || pipeline.samplers.iter().rev().find_map(|(key, state)| is_named(name, key).then_some(state));
    pipeline.samplers.get(name).or_else(find_array_state).copied()
}

/// Drops from `pipeline` all that `entry` does not read. The entry is generated from the result, so its code cannot
/// depend on anything that the result lacks. Samplers reach the code through `Resources` instead.
pub fn reduce_pipeline(layout: &ProgramLayout, stage: LinkedStage, entry: Entry, pipeline: &Pipeline) -> Pipeline {
    // Without `..`, so that a new field must be assigned to the entries that read it.
    let Pipeline { samplers: _, attributes, colors, depth, stencil, entries: _ } = pipeline;
    let mut reduced = Pipeline {
        samplers: BTreeMap::new(),
        attributes: BTreeMap::new(),
        colors: Vec::new(),
        depth: None,
        stencil: None,
        entries: None,
    };
    match entry {
        Entry::Vertices => {
            for attribute in &layout.attributes {
                let name = stage.get_name(attribute.variable);
                if let Some(&format) = attributes.get(name).filter(|&&format| format != attribute.format) {
                    reduced.attributes.insert(name.to_owned(), format);
                }
            }
        }
        Entry::Rectangle | Entry::Quads => {
            reduced.colors.clone_from(colors);
            reduced.depth = *depth;
            reduced.stencil = *stencil;
        }
        Entry::Batch | Entry::Compute => {}
    }
    reduced
}
