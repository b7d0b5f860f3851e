//! Names by which the linker matches the stages of a program.

use std::path::{Path, PathBuf};

use crate::hir::{Storage, Target};
use crate::language::Stage;
use crate::lsp::snapshot::{Entity, Snapshot};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum InterfaceKind {
    Varying,
    Uniform,
    Block,
    /// With the name of the block.
    Member(String),
}

/// One shader's declaration of such a name.
#[derive(Clone)]
pub struct Interface {
    pub kind: InterfaceKind,
    /// The shader's path without extensions. Shaders that have it in common are taken to form a program.
    pub program: PathBuf,
    pub shader: PathBuf,
    /// From the file name.
    pub stage: Option<Stage>,
}

impl Interface {
    pub fn new(snapshot: &Snapshot, entity: &Entity, shader: &Path) -> Option<Self> {
        let module = snapshot.module().filter(|_| !snapshot.unit().preprocessed.dialect.vulkan)?;
        let stage = Stage::from_file_name(&shader.to_string_lossy());
        let kind = match *entity {
            Entity::Code(Target::Variable(id)) => {
                let variable = &module.variables[id];
                match (variable.storage, stage) {
                    _ if module.types.block(variable.ty).is_some() => return None,
                    (Storage::Uniform, _) => InterfaceKind::Uniform,
                    (Storage::Input, Some(Stage::Vertex)) | (Storage::Output, Some(Stage::Fragment)) => return None,
                    // An input without a location finds its output by name, even if that has a location.
                    (Storage::Input, _) if variable.qualifiers.location.is_some() => return None,
                    (Storage::Input | Storage::Output, _) => InterfaceKind::Varying,
                    _ => return None,
                }
            }
            Entity::Code(Target::Struct(id)) if module.types.structs[id].is_block => InterfaceKind::Block,
            Entity::Code(Target::Field(id, _)) if module.types.structs[id].is_block => {
                InterfaceKind::Member(snapshot.name(module.types.structs[id].name?).to_owned())
            }
            _ => return None,
        };
        let program = shader.with_file_name(shader.file_prefix()?);
        Some(Self { kind, program, shader: shader.to_owned(), stage })
    }

    /// Whether the two would have to agree if their shaders were linked.
    pub fn must_match(&self, other: &Self) -> bool {
        let is_other_stage = self.stage.zip(other.stage).is_some_and(|(own, other)| own != other);
        self.kind == other.kind && self.kind != InterfaceKind::Uniform && is_other_stage
    }
}
