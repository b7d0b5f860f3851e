//! Textures and images in the caller's memory.

mod callback;
mod error;
mod extent;
mod layout;
pub(super) mod padding;

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::sync::Arc;

use bytemuck::Zeroable;

use super::SamplerParameters;
use crate::library::sampling::Descriptor;
use crate::ops::{Scalar, TextureKind};
use crate::state::{Format, SamplerState};
use callback::Callback;
pub use callback::TexelPosition;
pub use error::TextureError;
pub use extent::Extent;
pub use layout::LevelLayout;
use padding::{PADDING, copy_with_padding};

/// Texels for a sampler, borrowed or owned, with the defaults for the [`SamplerParameters`] of its bindings.
///
/// ```
/// use glslc_rs::{Extent, Format, Texture};
///
/// let checks = [0, 255, 255, 0];
/// let texture = Texture::new(Format::R8, Extent::D2 { width: 2, height: 2 }, &checks[..])?.generate_mipmaps()?;
/// assert_eq!(texture.levels(), 2);
/// # Ok::<(), glslc_rs::TextureError>(())
/// ```
#[derive(Clone)]
pub struct Texture<'a> {
    texels: Texels<'a>,
    format: Format,
    extent: Extent,
    /// All but the addresses, which change when the texture moves. It covers the chosen range of levels alone.
    descriptor: Descriptor,
    /// The caller's memory, if `texels` is a padded copy of it. A C caller may change it.
    pub(super) unpadded_texels: Option<&'a [u8]>,
}

#[derive(Clone)]
enum Texels<'a> {
    Memory(Cow<'a, [u8]>),
    Callback(Callback<'a>),
}

impl<'a> Texture<'a> {
    /// A texture of one level, whose rows and layers follow one another without gaps.
    pub fn new(format: Format, extent: Extent, texels: impl Into<Cow<'a, [u8]>>) -> Result<Self, TextureError> {
        Self::with_levels(format, extent, texels, &extent.packed_levels(format, 1))
    }

    /// A texture whose levels lie anywhere in `texels`, with any strides.
    pub fn with_levels(
        format: Format,
        extent: Extent,
        texels: impl Into<Cow<'a, [u8]>>,
        levels: &[LevelLayout],
    ) -> Result<Self, TextureError> {
        let texels = texels.into();
        let descriptor = describe_memory(format, extent, levels, texels.len())?;
        Ok(Self { texels: Texels::Memory(texels), format, extent, descriptor, unpadded_texels: None }.padded())
    }

    /// A texture in a format of the caller's own, for a sampler compiled with [`Format::Callback`]. `fetch` gives the
    /// red, green, blue and alpha of a batch of texels, as `f32`, `i32` or `u32` to match the sampler; wrapping and
    /// filtering are done for it. It may be asked for texels that no pixel needs. A panic in it aborts the process.
    pub fn from_callback<T: bytemuck::Pod>(
        extent: Extent,
        levels: u32,
        fetch: impl Fn(&[TexelPosition], &mut [[T; 4]]) + Send + Sync + 'a,
    ) -> Result<Self, TextureError> {
        const { assert!(size_of::<T>() == 4, "a channel is an f32, an i32 or a u32") };
        let descriptor = describe(extent, levels as usize)?;
        let fetch = move |at: &[TexelPosition], texels: &mut [[u32; 4]]| fetch(at, bytemuck::cast_slice_mut(texels));
        let callback = Callback { fetch: Arc::new(fetch), extent, first_level: 0, levels };
        Ok(Self {
            texels: Texels::Callback(callback),
            format: Format::Callback,
            extent,
            descriptor,
            unpadded_texels: None,
        })
    }

    /// A copy of the first level with room for a whole mip chain. `fill_levels` gets the chain's layouts and memory.
    pub(crate) fn create_chain(
        &self,
        fill_levels: impl FnOnce(&[LevelLayout], &mut [u8]),
    ) -> Result<Texture<'static>, TextureError> {
        let levels = self.extent.spread_levels(self.format, self.extent.max_levels());
        let mut chain = self.copy(&levels, 1)?;
        // Padding may have moved the levels.
        let levels: Vec<LevelLayout> = (0..levels.len()).map(|level| chain.level_layout(level)).collect();
        if let Texels::Memory(texels) = &mut chain.texels {
            fill_levels(&levels, texels.to_mut());
        }
        Ok(chain)
    }

    /// A copy whose rows do not all compete for the same cache sets, as they do when their size is a large power of two.
    /// That speeds up lookups that run down or across the rows.
    pub fn to_fast_layout(&self) -> Result<Texture<'static>, TextureError> {
        self.copy(&self.extent.spread_levels(self.format, self.levels()), self.levels())
    }

    /// Levels from `count` on are left as zeros.
    fn copy(&self, levels: &[LevelLayout], count: u32) -> Result<Texture<'static>, TextureError> {
        let Texels::Memory(source) = &self.texels else { return Err(TextureError::NotInMemory) };
        let (source, padding) = self.unpadded_texels.map_or((&source[..], 0), |texels| (texels, PADDING));
        let (format, extent, last) = (self.format, self.extent, levels.len() - 1);
        let mut texels = vec![0; levels[last].end(format, extent.size(last as u32))? + PADDING];
        for (level, to) in (0..count).zip(levels) {
            let (from, [width, height, layers]) = (self.level_layout(level as usize), extent.size(level));
            let row_bytes = (width * format.bytes()) as usize;
            for (z, y) in (0..layers).flat_map(|z| (0..height).map(move |y| (z, y))) {
                let row = &source[from.row_start(y, z) - padding..][..row_bytes];
                texels[to.row_start(y, z)..][..row_bytes].copy_from_slice(row);
            }
        }
        let mut texture = Texture::with_levels(format, extent, texels, levels)?;
        let Descriptor { border, lod_bias, min_lod, max_lod, .. } = self.descriptor;
        texture.descriptor = Descriptor { border, lod_bias, min_lod, max_lod, ..texture.descriptor };
        Ok(texture)
    }

    /// Keeps these levels alone, the first of which becomes level 0. The range may end past the last level.
    pub fn with_level_range(mut self, range: RangeInclusive<u32>) -> Result<Self, TextureError> {
        let (first, levels) = (*range.start(), self.levels());
        if first >= levels || range.is_empty() {
            return Err(TextureError::NoSuchLevel { level: first, levels });
        }
        self.extent = self.extent.at_level(first);
        let descriptor = &mut self.descriptor;
        descriptor.size = self.extent.size(0);
        descriptor.levels = (*range.end()).min(levels - 1) - first + 1;
        for table in [&mut descriptor.offsets, &mut descriptor.row_strides, &mut descriptor.layer_strides] {
            table.rotate_left(first as usize);
        }
        if let Texels::Callback(callback) = &mut self.texels {
            callback.first_level += first;
            callback.levels = descriptor.levels;
        }
        Ok(self.padded())
    }

    /// Sets the colour beyond the edges for [`Wrap::Border`](crate::Wrap::Border). It starts as zeros.
    pub fn with_border_color(self, color: [f32; 4]) -> Self {
        self.with_integer_border_color(color.map(f32::to_bits))
    }

    /// The same for an integer sampler.
    pub fn with_integer_border_color(mut self, color: [u32; 4]) -> Self {
        self.descriptor.border = color;
        self
    }

    /// Adds to every level of detail.
    pub fn with_lod_bias(mut self, bias: f32) -> Self {
        self.descriptor.lod_bias = bias;
        self
    }

    /// Clamps every level of detail, after the bias.
    pub fn with_lod_range(mut self, range: RangeInclusive<f32>) -> Self {
        SamplerParameters { lod_range: Some(range), ..Default::default() }.override_descriptor(&mut self.descriptor);
        self
    }

    /// The format of the texels.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The kind, and the size of level 0.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// The number of levels.
    pub fn levels(&self) -> u32 {
        self.descriptor.levels
    }

    fn level_layout(&self, level: usize) -> LevelLayout {
        let Descriptor { offsets, row_strides, layer_strides, .. } = &self.descriptor;
        let [offset, row_stride, layer_stride] = [offsets, row_strides, layer_strides].map(|of| of[level] as usize);
        LevelLayout { offset, row_stride, layer_stride }
    }

    /// Copies the texels in the rare layouts where a load of two would leave the caller's memory.
    fn padded(mut self) -> Self {
        let length = match &self.texels {
            Texels::Memory(texels) if self.format.bytes() as usize == PADDING => texels.len(),
            _ => return self,
        };
        let is_narrow = self.descriptor.size[0] == 1;
        let sticks_out = |level: u32| {
            let (layout, [width, height, layers]) = (self.level_layout(level as usize), self.extent.size(level));
            let last_texel = layout.row_start(height - 1, layers - 1);
            width == 1 && if is_narrow { last_texel + 2 * PADDING > length } else { layout.offset < PADDING }
        };
        if (0..self.levels()).any(sticks_out)
            && let Texels::Memory(texels) = &mut self.texels
        {
            let mut copy = Vec::new();
            copy_with_padding(texels, &mut copy);
            if let Cow::Borrowed(original) = std::mem::replace(texels, copy.into()) {
                self.unpadded_texels = Some(original);
            }
            self.descriptor.offsets.iter_mut().for_each(|offset| *offset += PADDING as u32);
        }
        self
    }

    /// Whether code that was generated for this kind and state can read the texture.
    pub(crate) fn check(&self, kind: TextureKind, state: &SamplerState) -> Result<(), TextureError> {
        check(self.format, self.extent, kind, state)
    }

    /// Valid for as long as `self` is borrowed.
    pub(crate) fn descriptor(&self) -> Descriptor {
        let (texels, callback) = match &self.texels {
            Texels::Memory(texels) => (texels.as_ptr().expose_provenance() as u64, 0),
            Texels::Callback(callback) => callback.addresses(),
        };
        Descriptor { texels, callback, ..self.descriptor }
    }
}

impl std::fmt::Debug for Texture<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Texture({}, {:?}, {} levels)", self.format, self.extent, self.levels())
    }
}

/// Texels that shaders read and write, from any number of threads. Drop it to look at the memory again.
#[derive(Debug)]
pub struct Image<'a> {
    format: Format,
    extent: Extent,
    descriptor: Descriptor,
    texels: PhantomData<&'a mut [u8]>,
}

impl<'a> Image<'a> {
    /// An image whose rows and layers follow one another without gaps.
    pub fn new(format: Format, extent: Extent, texels: &'a mut [u8]) -> Result<Self, TextureError> {
        Self::with_layout(format, extent, texels, extent.packed_levels(format, 1)[0])
    }

    /// An image with any strides. One that atomics can act on must be aligned to 4 bytes.
    pub fn with_layout(
        format: Format,
        extent: Extent,
        texels: &'a mut [u8],
        layout: LevelLayout,
    ) -> Result<Self, TextureError> {
        let descriptor = describe_memory(format, extent, &[layout], texels.len())?;
        let address = texels.as_mut_ptr().expose_provenance();
        let steps = (address + layout.offset) as u32 | descriptor.row_strides[0] | descriptor.layer_strides[0];
        if format.supports_atomics() && !steps.is_multiple_of(4) {
            return Err(TextureError::Misaligned(format));
        }
        Ok(Self {
            format,
            extent,
            descriptor: Descriptor { texels: address as u64, ..descriptor },
            texels: PhantomData,
        })
    }

    /// The format of the texels.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The kind and the size.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// Whether code that was generated for this kind and state can use the image.
    pub(crate) fn check(&self, kind: TextureKind, state: &SamplerState) -> Result<(), TextureError> {
        check(self.format, self.extent, kind, state)
    }

    /// Valid for as long as `self` is borrowed.
    pub(crate) fn descriptor(&self) -> Descriptor {
        self.descriptor
    }
}

fn describe(extent: Extent, levels: usize) -> Result<Descriptor, TextureError> {
    extent.validate(levels)?;
    Ok(Descriptor { size: extent.size(0), levels: levels as u32, min_lod: f32::MIN, ..Descriptor::zeroed() })
}

fn describe_memory(
    format: Format,
    extent: Extent,
    levels: &[LevelLayout],
    given: usize,
) -> Result<Descriptor, TextureError> {
    if format == Format::Callback {
        return Err(TextureError::NotInMemory);
    }
    let mut descriptor = describe(extent, levels.len())?;
    let mut needed = 0;
    for (level, layout) in levels.iter().enumerate() {
        let size = extent.size(level as u32);
        needed = layout.end(format, size)?.max(needed);
        descriptor.offsets[level] = layout.offset as u32;
        descriptor.row_strides[level] = if size[1] > 1 { layout.row_stride as u32 } else { 0 };
        descriptor.layer_strides[level] = if size[2] > 1 { layout.layer_stride as u32 } else { 0 };
    }
    if needed <= given { Ok(descriptor) } else { Err(TextureError::TooFewBytes { needed, given }) }
}

fn check(format: Format, extent: Extent, kind: TextureKind, state: &SamplerState) -> Result<(), TextureError> {
    if !extent.suits(kind) {
        return Err(TextureError::WrongKind(extent));
    }
    if format != Format::Callback && format.scalar() != kind.scalar {
        let wanted = match kind.scalar {
            Scalar::Int => "signed integers",
            Scalar::Uint => "unsigned integers",
            _ => "floats",
        };
        return Err(TextureError::WrongType { format, wanted });
    }
    if format == state.format {
        Ok(())
    } else {
        Err(TextureError::WrongFormat { given: format, compiled: state.format })
    }
}
