//! Types as GLSL spells them.

use std::fmt::Write;

use super::{Number, Type, Types, VulkanType};
use crate::language::{self, BuiltinType, Interner, OpaqueKind, OpaqueType};
use crate::ops::{Dimension, Shape, TextureKind};

const DIMENSIONS: [(language::Dimension, Dimension); 6] = [
    (language::Dimension::D1, Dimension::D1),
    (language::Dimension::D2, Dimension::D2),
    (language::Dimension::D3, Dimension::D3),
    (language::Dimension::Cube, Dimension::Cube),
    (language::Dimension::Rect, Dimension::Rectangle),
    (language::Dimension::Buffer, Dimension::Buffer),
];

impl From<BuiltinType> for Type {
    #[inline]
    fn from(keyword: BuiltinType) -> Self {
        match keyword {
            BuiltinType::Void => Self::Void,
            BuiltinType::Numeric { scalar, columns, rows } => Number { scalar, columns, rows }.into(),
            BuiltinType::AtomicUint => Self::AtomicCounter,
            BuiltinType::SamplerState { shadow } => Self::Vulkan(VulkanType::SamplerState { shadow }),
            BuiltinType::Opaque(OpaqueType { kind, scalar, dimension, multisample, arrayed, shadow }) => {
                let scalar = Number::vector(scalar, 1).stand_in().scalar;
                let dimension = DIMENSIONS[dimension as usize].1;
                let texture = TextureKind { scalar, dimension, arrayed, shadow, multisampled: multisample };
                match kind {
                    OpaqueKind::Sampler => Self::Sampler(texture),
                    OpaqueKind::Image => Self::Image(texture),
                    OpaqueKind::Texture => Self::Vulkan(VulkanType::Texture(texture)),
                    OpaqueKind::SubpassInput => Self::Vulkan(VulkanType::SubpassInput(texture)),
                }
            }
        }
    }
}

/// As GLSL spells the type.
impl std::fmt::Display for Shape {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        Type::Numeric(*self).keyword().map_or(Ok(()), |keyword| keyword.fmt(formatter))
    }
}

impl Type {
    /// The keyword that names this type, if one does.
    pub fn keyword(self) -> Option<BuiltinType> {
        let opaque = |kind, TextureKind { scalar, dimension, arrayed, shadow, multisampled }| {
            let scalar = Number::from(Shape::vector(scalar, 1)).scalar;
            let dimension = DIMENSIONS[dimension as usize].0;
            BuiltinType::Opaque(OpaqueType { kind, scalar, dimension, multisample: multisampled, arrayed, shadow })
        };
        Some(match self {
            Self::Void => BuiltinType::Void,
            Self::AtomicCounter => BuiltinType::AtomicUint,
            Self::Sampler(texture) => opaque(OpaqueKind::Sampler, texture),
            Self::Image(texture) => opaque(OpaqueKind::Image, texture),
            Self::Vulkan(VulkanType::Texture(texture)) => opaque(OpaqueKind::Texture, texture),
            Self::Vulkan(VulkanType::SubpassInput(texture)) => opaque(OpaqueKind::SubpassInput, texture),
            Self::Vulkan(VulkanType::SamplerState { shadow }) => BuiltinType::SamplerState { shadow },
            _ => {
                let Number { scalar, columns, rows } = self.number()?;
                BuiltinType::Numeric { scalar, columns, rows }
            }
        })
    }
}

impl Types {
    /// Such as `vec3`, `Light` or `float[2][]`.
    pub fn name(&self, mut ty: Type, names: &Interner) -> String {
        let mut text = match self.innermost(ty) {
            Type::Struct(id) | Type::Vulkan(VulkanType::Reference(id)) => {
                self.structs[id].name.map_or("struct", |name| names.text(name)).to_owned()
            }
            Type::Subroutine(name) => names.text(name).to_owned(),
            other => other.keyword().map_or_else(|| "?".to_owned(), |keyword| keyword.to_string()),
        };
        while let Some(array) = self.as_array(ty) {
            _ = match array.length {
                Some(length) => write!(text, "[{length}]"),
                None => write!(text, "[]"),
            };
            ty = array.element;
        }
        text
    }
}
