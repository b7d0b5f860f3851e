//! The box filter for sRGB and small floats, as a fragment shader: it converts texels as every other shader does.

use std::sync::OnceLock;

use super::level::MipLevel;
use crate::{
    Extent, Filter, Format, Framebuffer, NoIncludes, Options, Program, Result, SamplerState, Scratch, Source, Surface,
    Texture, Wrap,
};

const SHADER: Source<'_> = Source { name: "downsample.frag", text: include_str!("downsample.frag") };

pub fn downsample(format: Format, source: (&[u8], MipLevel), target: (&mut [u8], MipLevel)) {
    static PROGRAMS: [OnceLock<Program>; Format::ALL.len()] = [const { OnceLock::new() }; _];
    let program = PROGRAMS[format as usize].get_or_init(|| compile_program(format));
    draw_level(program, format, source, target).expect("the levels of a valid texture are valid textures and surfaces");
}

fn compile_program(format: Format) -> Program {
    let mut options = Options::default();
    options.pipeline.samplers.insert("source".to_owned(), SamplerState::new(format, Filter::Nearest, Wrap::Clamp));
    options.pipeline.colors = vec![format.into()];
    Program::compile(&[SHADER], &options, &NoIncludes).expect("the shader is valid for every float format")
}

fn draw_level(
    program: &Program,
    format: Format,
    (source, from): (&[u8], MipLevel),
    (target, to): (&mut [u8], MipLevel),
) -> Result {
    let [width, height, layers] = from.size;
    let source = Texture::with_levels(format, Extent::D2Array { width, height, layers }, source, &[from.layout])?;
    let mut bindings = program.bindings();
    bindings.set_texture("source", &source)?;
    bindings.set("target_size", to.size.map(u32::cast_signed))?;
    // A level of one row has a stride of 0.
    let row_stride = to.layout.row_stride.max((to.size[0] * format.bytes()) as usize);
    let mut scratch = Scratch::default();
    for layer in 0..to.size[2] {
        bindings.set("layer", layer.cast_signed())?;
        let surface = Surface::new(format, &mut target[to.layout.row_start(0, layer)..]).with_stride(row_stride);
        let mut framebuffer = Framebuffer::new(to.size[0], to.size[1])?.with_color(surface)?;
        bindings.bind()?.fill(&mut scratch, &mut framebuffer)?;
    }
    Ok(())
}
