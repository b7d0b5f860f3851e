//! Textures and images.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use super::boundary::{GlslcStatus, Outcome, constant, given, guarded, pointers};
use crate::{Extent, LevelLayout, TexelPosition, Texture};

/// The kinds of texture. `D2` serves `sampler2DRect` too.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum GlslcKind {
    D1,
    D1Array,
    D2,
    D2Array,
    D3,
    Cube,
    CubeArray,
    Buffer,
}

/// The kind of a texture, and the size of its first level. Sizes that the kind lacks are ignored.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct GlslcExtent {
    /// A `GlslcKind`.
    pub kind: u32,
    pub width: u32,
    pub height: u32,
    /// The slices, layers or cubes. A cube is six faces in the order +x, -x, +y, -y, +z, -z.
    pub depth: u32,
}

/// Where one level lies in a texture's memory, in bytes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct GlslcLevel {
    pub offset: usize,
    pub row_stride: usize,
    pub layer_stride: usize,
}

/// Gives the red, green, blue and alpha of `count` texels, each four words of the sampler's type. `positions` holds
/// x, y, z and the level of each, always inside the texture. Several threads may call it at once.
pub type GlslcFetch =
    Option<unsafe extern "C" fn(user: *mut c_void, positions: *const u32, texels: *mut c_void, count: usize)>;

/// Texels for a sampler. A draw keeps what it needs of it, so it may be changed or freed once it is bound.
pub struct GlslcTexture(pub(super) Arc<Texture<'static>>);

impl GlslcExtent {
    pub(super) fn read(self) -> Outcome<Extent> {
        let Self { kind, width, height, depth } = self;
        use GlslcKind::*;
        Ok(match constant(kind, "kind", &[D1, D1Array, D2, D2Array, D3, Cube, CubeArray, Buffer])? {
            D1 => Extent::D1 { width },
            D1Array => Extent::D1Array { width, layers: depth },
            D2 => Extent::D2 { width, height },
            D2Array => Extent::D2Array { width, height, layers: depth },
            D3 => Extent::D3 { width, height, depth },
            Cube => Extent::Cube { size: width },
            CubeArray => Extent::CubeArray { size: width, cubes: depth },
            Buffer => Extent::Buffer { length: width },
        })
    }
}

impl From<&GlslcLevel> for LevelLayout {
    fn from(&GlslcLevel { offset, row_stride, layer_stride }: &GlslcLevel) -> Self {
        Self { offset, row_stride, layer_stride }
    }
}

/// A texture that borrows `texels`, in a format such as "rgba8". If `levels` is null, they follow one another without gaps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_texture_new(
    format: *const c_char,
    extent: GlslcExtent,
    texels: *const c_void,
    bytes: usize,
    levels: *const GlslcLevel,
    level_count: u32,
    result: *mut *mut GlslcTexture,
) -> GlslcStatus {
    let (texels, is_packed) = (texels.cast::<u8>(), levels.is_null());
    pointers!(format, texels, levels, result);
    result.create(|| {
        let (format, extent) = (format.format()?, extent.read()?);
        let levels = match is_packed {
            true => extent.packed_levels(format, level_count),
            false => levels.slice(level_count as usize, "levels")?.iter().map(LevelLayout::from).collect(),
        };
        Ok(GlslcTexture(Texture::with_levels(format, extent, texels.slice(bytes, "texels")?, &levels)?.into()))
    })
}

/// A texture in a format of your own, for a sampler that was compiled with the format "callback".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_texture_from_callback(
    extent: GlslcExtent,
    level_count: u32,
    fetch: GlslcFetch,
    user: *mut c_void,
    result: *mut *mut GlslcTexture,
) -> GlslcStatus {
    pointers!(result);
    result.create(|| {
        let (fetch, user) = (given(fetch, "fetch")?, user.expose_provenance());
        let call = move |positions: &[TexelPosition], texels: &mut [[u32; 4]]| {
            let user = std::ptr::with_exposed_provenance_mut(user);
            // SAFETY: the header's contract. A position is four words, and there are as many as texels.
            unsafe { fetch(user, positions.as_ptr().cast(), texels.as_mut_ptr().cast(), texels.len()) }
        };
        Ok(GlslcTexture(Texture::from_callback(extent.read()?, level_count, call)?.into()))
    })
}

/// Replaces the texels by a copy with a whole mip chain, which borrows nothing.
#[unsafe(no_mangle)]
pub extern "C" fn glslc_texture_generate_mipmaps(texture: Option<&mut GlslcTexture>) -> GlslcStatus {
    change(texture, |texture| Ok(texture.generate_mipmaps()?))
}

/// Sets the colour beyond the edges, as four words of the sampler's type. It starts as zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_texture_set_border(
    texture: Option<&mut GlslcTexture>,
    color: *const c_void,
) -> GlslcStatus {
    let color = color.cast::<[u32; 4]>();
    pointers!(color);
    change(texture, |texture| Ok(texture.clone().with_integer_border_color(color.slice(1, "color")?[0])))
}

/// Adds `bias` to every level of detail, and then clamps it.
#[unsafe(no_mangle)]
pub extern "C" fn glslc_texture_set_lod(
    texture: Option<&mut GlslcTexture>,
    bias: f32,
    min: f32,
    max: f32,
) -> GlslcStatus {
    change(texture, |texture| Ok(texture.clone().with_lod_bias(bias).with_lod_range(min..=max)))
}

fn change(
    texture: Option<&mut GlslcTexture>,
    changed: impl FnOnce(&Texture<'static>) -> Outcome<Texture<'static>>,
) -> GlslcStatus {
    guarded(|| {
        let texture = given(texture, "texture")?;
        changed(&texture.0).map(|changed| texture.0 = changed.into())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glslc_texture_free(texture: Option<Box<GlslcTexture>>) {
    drop(texture);
}
