//! The strings that a program lends out.

use std::ffi::CString;

use super::boundary::{c_string, json};
use crate::{BlockInfo, Program, TextureInfo};

pub struct Variable {
    pub name: CString,
    pub type_name: CString,
    pub location: Option<u32>,
    pub size: usize,
}

pub struct Texts {
    pub target: CString,
    pub warnings: CString,
    pub json: CString,
    /// By `GlslcList`.
    pub lists: [Vec<Variable>; 8],
}

impl Texts {
    pub fn new(program: &Program) -> Self {
        let it = program.reflection();
        let new = |name: &str, type_name: &str, location, size| Variable {
            name: c_string(name),
            type_name: c_string(type_name),
            location,
            size,
        };
        let texture = |info: &TextureInfo| new(&info.name, &info.type_name, info.binding, 0);
        let block = |info: &BlockInfo| new(&info.name, "", info.binding, info.size as usize);
        let uniforms = it.uniforms.iter().map(|info| {
            new(&info.name, &info.shape.to_string(), None, info.shape.components() * info.length.unwrap_or(1) as usize)
        });
        let lists = [
            it.attributes.iter().map(|info| new(&info.name, &info.type_name, Some(info.location), 0)).collect(),
            it.varyings.iter().map(|info| new(&info.name, &info.type_name, None, info.words.len())).collect(),
            it.outputs.iter().map(|info| new(&info.name, &info.type_name, Some(info.location), 0)).collect(),
            uniforms.collect(),
            it.samplers.iter().map(texture).collect(),
            it.images.iter().map(texture).collect(),
            it.uniform_blocks.iter().map(block).collect(),
            it.storage_blocks.iter().map(block).collect(),
        ];
        let (target, warnings) = (c_string(program.target().name()), c_string(&program.warnings().to_string()));
        Self { target, warnings, json: json(it), lists }
    }
}
