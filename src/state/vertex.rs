//! The formats of vertex attributes.

use serde::{Deserialize, Serialize};

/// How a vertex input, or each column or element of one, is stored. Missing components are read as (0, 0, 0, 1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct VertexFormat {
    pub component: VertexComponent,
    /// From 1 to 4.
    pub count: u8,
}

impl VertexFormat {
    /// So many 32-bit floats.
    pub const fn floats(count: u8) -> Self {
        Self { component: VertexComponent::F32, count }
    }

    /// The size of one value.
    pub fn bytes(self) -> u32 {
        self.component.bytes() * u32::from(self.count)
    }
}

/// One stored component of a vertex input. It is converted to the input's type as a GLSL constructor would.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum VertexComponent {
    F16,
    F32,
    F64,
    I8,
    I16,
    I32,
    U8,
    U16,
    U32,
    Snorm8,
    Snorm16,
    Unorm8,
    Unorm16,
}

impl VertexComponent {
    pub(crate) fn bytes(self) -> u32 {
        match self {
            Self::I8 | Self::U8 | Self::Snorm8 | Self::Unorm8 => 1,
            Self::F16 | Self::I16 | Self::U16 | Self::Snorm16 | Self::Unorm16 => 2,
            Self::F32 | Self::I32 | Self::U32 => 4,
            Self::F64 => 8,
        }
    }
}
