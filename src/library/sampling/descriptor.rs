//! What generated code knows of a texture at run time, and how it reads that.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};

use crate::ops::{Dimension, TextureKind};
use crate::ssa::{Builder, MemoryAccess, Ty, Value, WINDOW_REACH};
use crate::state::SamplerState;

/// Texels along one axis. Positions are 16.16 fixed point, and a mirrored period is twice this.
pub const MAX_SIZE: u32 = 16384;
/// The length of the tables by level.
pub const MAX_LEVELS: usize = 16;

/// A texture or an image in a draw's context. Ahead-of-time programs fill it in themselves, so the layout is fixed.
///
/// Texel (x, y, z) of level n is at `texels + offsets[n] + z * layer_strides[n] + y * row_strides[n] + x * texel size`,
/// less than 2 GiB from `texels`. z counts slices, layers or faces. Two neighbouring texels may be read at once, so a
/// texture that is one texel wide needs four readable bytes after its last texel, and no later level starts at offset 0.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Descriptor {
    /// The address of the texels, or the first argument of `callback`.
    pub texels: u64,
    /// For `Format::Callback`: `void (void *texels, uint32_t *rows, uint32_t lanes)`. The four rows of `lanes` words
    /// hold x, y, z and the level, and receive red, green, blue and alpha. Inactive lanes hold anything.
    pub callback: u64,
    /// The width, the height, and the number of slices, layers or faces of level 0. Each is at least 1.
    pub size: [u32; 3],
    /// At least 1.
    pub levels: u32,
    /// Four floats or integers, as the sampler's type says.
    pub border: [u32; 4],
    pub lod_bias: f32,
    pub min_lod: f32,
    /// Zero stands for no limit.
    pub max_lod: f32,
    pub reserved: u32,
    pub offsets: [u32; MAX_LEVELS],
    pub row_strides: [u32; MAX_LEVELS],
    pub layer_strides: [u32; MAX_LEVELS],
}

/// A sampler or image variable of a shader.
#[derive(Clone, Copy)]
pub struct Texture<'a> {
    pub kind: TextureKind,
    pub state: &'a SamplerState,
    /// The offset of its [`Descriptor`] in the context.
    pub descriptor: u32,
}

impl Texture<'_> {
    /// How many axes shrink from level to level and are filtered along.
    pub(super) fn axes(&self) -> usize {
        match self.kind.dimension {
            Dimension::D1 | Dimension::Buffer => 1,
            Dimension::D2 | Dimension::Rectangle | Dimension::Cube => 2,
            Dimension::D3 => 3,
        }
    }

    pub(super) fn is_cube(&self) -> bool {
        self.kind.dimension == Dimension::Cube
    }

    /// How many coordinates name a point within one layer.
    pub(super) fn coordinates(&self) -> usize {
        self.axes() + usize::from(self.is_cube())
    }

    fn load(&self, b: &Builder, ty: Ty, field: usize) -> Value {
        b.load_invariant(ty, MemoryAccess::CONSTANT, b.context(), self.descriptor + field as u32)
    }

    pub(super) fn texels(&self, b: &Builder) -> Value {
        self.load(b, Ty::Pointer, offset_of!(Descriptor, texels))
    }

    pub(super) fn callback(&self, b: &Builder) -> Value {
        self.load(b, Ty::Pointer, offset_of!(Descriptor, callback))
    }

    pub(super) fn levels(&self, b: &Builder) -> Value {
        self.load(b, Ty::B32, offset_of!(Descriptor, levels))
    }

    pub(super) fn last_level(&self, b: &Builder) -> Value {
        b.sub(self.levels(b), 1)
    }

    pub(super) fn border(&self, b: &Builder, channel: usize) -> Value {
        self.load(b, Ty::B32, offset_of!(Descriptor, border) + 4 * channel)
    }

    pub(super) fn lod_bias(&self, b: &Builder) -> Value {
        self.load(b, Ty::B32, offset_of!(Descriptor, lod_bias))
    }

    pub(super) fn lod_range(&self, b: &Builder) -> [Value; 2] {
        let fields = [offset_of!(Descriptor, min_lod), offset_of!(Descriptor, max_lod)];
        let [min, max] = fields.map(|field| self.load(b, Ty::B32, field));
        [min, b.select(b.eq(max, 0), f32::MAX, max)]
    }

    pub(super) fn size(&self, b: &Builder, axis: usize, level: Value) -> Value {
        let size = self.load(b, Ty::B32, offset_of!(Descriptor, size) + 4 * axis);
        if level == Value::ZERO || axis >= self.axes() { size } else { b.max(b.shr(size, level), 1) }
    }

    /// The result of `textureSize` and `imageSize`.
    pub(super) fn size_query(&self, b: &Builder, level: Value) -> crate::ssa::Components {
        let sizes = (0..self.axes()).map(|axis| self.size(b, axis, level));
        sizes.chain(self.kind.arrayed.then(|| self.layers(b))).collect()
    }

    pub(super) fn layers(&self, b: &Builder) -> Value {
        let slices = self.size(b, 2, Value::ZERO);
        if self.is_cube() { b.mul_high_unsigned(slices, u32::MAX.div_ceil(6)) } else { slices }
    }

    fn by_level(&self, b: &Builder, table: usize, level: Value) -> Value {
        match level {
            Value::ZERO => self.load(b, Ty::B32, table),
            _ => b.lookup(b.context(), self.descriptor + table as u32, level),
        }
    }

    pub(super) fn level_offset(&self, b: &Builder, level: Value) -> Value {
        self.by_level(b, offset_of!(Descriptor, offsets), level)
    }

    /// The limit that `load_square` takes in level 0 of words, for offsets from its first row or else from its second.
    pub(super) fn window_limit(&self, b: &Builder, from_second_row: bool) -> Value {
        let axes = (0..3).filter(|&axis| axis < self.axes() || self.kind.arrayed);
        let (mut last_texel, mut strides) = (Value::ZERO, Value::ZERO);
        for axis in axes {
            let steps = b.sub(self.size(b, axis, Value::ZERO), 1 + u32::from(axis == 1 && from_second_row));
            let stride = self.stride(b, axis, Value::ZERO);
            (last_texel, strides) = (b.add(last_texel, b.mul(b.max(steps, 0), stride)), b.or(strides, stride));
        }
        b.select(b.eq(b.and(strides, 3), 0), b.max(b.sub(last_texel, WINDOW_REACH - 5), 0), 0)
    }

    /// The bytes from one texel to the next along an axis.
    pub(super) fn stride(&self, b: &Builder, axis: usize, level: Value) -> Value {
        match axis {
            0 => b.value(self.state.format.bytes()),
            1 => self.by_level(b, offset_of!(Descriptor, row_strides), level),
            _ => self.by_level(b, offset_of!(Descriptor, layer_strides), level),
        }
    }
}
