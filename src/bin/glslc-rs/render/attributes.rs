//! Specializing a program for the formats in which a mesh stores its vertices.

use glslc_rs::{Options, Program};

use super::mesh::ATTRIBUTES;

/// Calls `compile`, and calls it again if the shader declares a vertex input with components that a mesh lacks. A
/// pipeline may name only inputs that exist, and the first program tells which do.
pub fn compile_for_mesh<T>(
    options: &Options,
    get_program: fn(&T) -> &Program,
    mut compile: impl FnMut(&Options) -> glslc_rs::Result<T>,
) -> glslc_rs::Result<T> {
    let compiled = compile(options)?;
    let mut converting = options.clone();
    for input in &get_program(&compiled).reflection().attributes {
        let stored = ATTRIBUTES.iter().find(|(names, ..)| names.contains(&input.name.as_str()));
        let Some(&(.., format)) = stored else { continue };
        if input.format.component != format.component || input.format.count > format.count {
            converting.pipeline.attributes.insert(input.name.clone(), format);
        }
    }
    if converting == *options { Ok(compiled) } else { compile(&converting) }
}
