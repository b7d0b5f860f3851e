//! Reading and writing image files.

use std::io::Cursor;
use std::path::Path;

use glslc_rs::{Extent, Format, MipFilter, SamplerState, Texture};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbaImage};

use super::convert::convert_texels;
use super::flags::Size;
use super::origin::Origin;
use crate::failure::{CommandResult, Failure};

const MAX_TEXTURE_SIZE: u32 = 16384;

pub fn format_of(path: &Path) -> CommandResult<ImageFormat> {
    match path.extension() {
        None => Ok(ImageFormat::Png),
        Some(extension) => ImageFormat::from_extension(extension)
            .filter(ImageFormat::writing_enabled)
            .ok_or_else(|| Failure::file("write", path, "the extension must be .png, .jpg or .gif")),
    }
}

/// `path` is for the error message.
pub fn encode_image(path: &Path, format: ImageFormat, image: RgbaImage) -> CommandResult<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::from(image).write_to(&mut bytes, format).map_err(|error| Failure::file("write", path, error))?;
    Ok(bytes.into_inner())
}

/// The texture has the format and the levels that `state` needs.
pub fn read_texture(path: &Path, state: SamplerState, origin: Origin) -> CommandResult<Texture<'static>> {
    let read = || -> Result<_, Box<dyn std::error::Error>> {
        let mut reader = ImageReader::open(path)?.with_guessed_format()?;
        let mut limits = Limits::default();
        limits.max_alloc = Some(8 * u64::from(MAX_TEXTURE_SIZE).pow(2));
        reader.limits(limits);
        let mut decoder = reader.into_decoder()?;
        let (width, height) = decoder.dimensions();
        if width.max(height) > MAX_TEXTURE_SIZE {
            return Err(format!("{width}x{height} exceeds the limit of {MAX_TEXTURE_SIZE} texels a side").into());
        }
        let orientation = decoder.orientation()?;
        let mut decoded = DynamicImage::from_decoder(decoder)?;
        decoded.apply_orientation(orientation);
        let mut texels = decoded.into_rgba8();
        origin.reorder_rows(&mut texels);
        let (width, height) = texels.dimensions();
        let texels = convert_texels(texels.into_raw(), Size { width, height }, Format::Rgba8, state.format)?;
        let texture = Texture::new(state.format, Extent::D2 { width, height }, texels)?;
        Ok(if state.mip_filter == MipFilter::None { texture.to_fast_layout()? } else { texture.generate_mipmaps()? })
    };
    read().map_err(|error| Failure::file("read", path, error))
}
