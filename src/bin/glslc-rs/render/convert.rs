//! Converts texels between RGBA8 and the formats in an object file's state, with the code that shaders use.

use glslc_rs::raster::Rasterizer;
use glslc_rs::{
    Error, Extent, Filter, Format, Framebuffer, NoIncludes, Options, Program, SamplerState, Scalar, Source, Surface,
    Texture, Wrap,
};

use super::flags::Size;

const COPY_SHADER: &str = "#version 330
uniform sampler2D source; out vec4 color;
void main() { color = texelFetch(source, ivec2(gl_FragCoord.xy), 0); }
";

/// Fails unless `format` holds normalized or floating-point colours, as an image file does.
pub fn check_format(format: Format) -> Result<(), String> {
    if !format.is_color_renderable() || format.scalar() != Scalar::Float {
        return Err(format!(
            "has the format {format}, but an image file needs a normalized or floating-point colour format"
        ));
    }
    Ok(())
}

/// `texels` has packed rows, and so has the result.
pub fn convert_texels(texels: Vec<u8>, size: Size, from: Format, to: Format) -> Result<Vec<u8>, Error> {
    // Image files hold sRGB values as they are stored, so they are copied without decoding.
    let (from, to) = (from.without_srgb(), to.without_srgb());
    if from == to {
        return Ok(texels);
    }
    let mut options = Options::default();
    options.pipeline.samplers.insert("source".to_owned(), SamplerState::new(from, Filter::Nearest, Wrap::Clamp));
    options.pipeline.colors = vec![to.into()];
    let program = Program::compile(&[Source { name: "copy.frag", text: COPY_SHADER }], &options, &NoIncludes)?;

    let Size { width, height } = size;
    let source = Texture::new(from, Extent::D2 { width, height }, texels)
        .map_err(|error| Error::OutOfRange(error.to_string()))?;
    let mut bindings = program.bindings();
    bindings.set_texture("source", &source)?;
    let mut converted = vec![0; size.pixel_count() * to.bytes() as usize];
    let mut framebuffer = Framebuffer::new(width, height)?.with_color(Surface::new(to, &mut converted))?;
    Rasterizer::new(1).fill(&bindings.bind()?, &mut framebuffer)?;
    Ok(converted)
}
