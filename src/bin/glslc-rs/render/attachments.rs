//! The colour, depth and stencil buffers that a pipeline draws to.

use glslc_rs::{Clear, Format, Framebuffer, Pipeline, Surface};
use image::RgbaImage;

use super::convert;
use super::flags::Size;
use crate::failure::{CommandResult, Failure};

const CACHE_LINE_BYTES: usize = 64;

/// Pixels that start on a cache line.
struct Attachment {
    format: Format,
    memory: Vec<u8>,
    start: usize,
}

impl Attachment {
    fn new(format: Format, size: Size) -> Self {
        let memory = vec![0; size.pixel_count() * format.bytes() as usize + CACHE_LINE_BYTES];
        Self { format, start: memory.as_ptr().align_offset(CACHE_LINE_BYTES).min(CACHE_LINE_BYTES), memory }
    }

    fn as_surface(&mut self) -> Surface<'_> {
        Surface::new(self.format, &mut self.memory[self.start..])
    }
}

pub struct Attachments {
    size: Size,
    /// The first is the image.
    colors: Vec<Attachment>,
    depth: Option<Attachment>,
    stencil: Option<Attachment>,
}

impl Attachments {
    pub fn new(pipeline: &Pipeline, size: Size) -> CommandResult<Self> {
        let first = pipeline.colors.first().ok_or_else(|| Failure::usage("there is no colour target (`colors=0`)"))?;
        convert::check_format(first.format).map_err(|cause| Failure::usage(format_args!("colour target 0 {cause}")))?;
        let depth_format = pipeline.depth.map(|depth| depth.format);
        let has_stencil_buffer = pipeline.stencil.is_some() && depth_format != Some(Format::Depth24);
        Ok(Self {
            size,
            colors: pipeline.colors.iter().map(|color| Attachment::new(color.format, size)).collect(),
            depth: depth_format.map(|format| Attachment::new(format, size)),
            stencil: has_stencil_buffer.then(|| Attachment::new(Format::R8Ui, size)),
        })
    }

    /// Transparent black, depth 1 and stencil 0.
    pub fn make_clear(&self) -> Clear {
        let mut clear = Clear::default().depth(1.0).stencil(0);
        for (index, color) in self.colors.iter().enumerate() {
            clear = clear.color(index, color.format, [0.0; 4]);
        }
        clear
    }

    pub fn as_framebuffer(&mut self) -> glslc_rs::Result<Framebuffer<'_>> {
        let mut framebuffer = Framebuffer::new(self.size.width, self.size.height)?;
        for color in &mut self.colors {
            framebuffer = framebuffer.with_color(color.as_surface())?;
        }
        if let Some(depth) = &mut self.depth {
            framebuffer = framebuffer.with_depth(depth.as_surface())?;
        }
        if let Some(stencil) = &mut self.stencil {
            framebuffer = framebuffer.with_stencil(stencil.as_surface())?;
        }
        Ok(framebuffer)
    }

    /// Colour target 0, with its rows in memory order.
    pub fn into_image(mut self) -> CommandResult<RgbaImage> {
        let Attachment { format, mut memory, start } = self.colors.swap_remove(0);
        memory.drain(..start);
        memory.truncate(self.size.pixel_count() * format.bytes() as usize);
        let pixels = convert::convert_texels(memory, self.size, format, Format::Rgba8).map_err(Failure::usage)?;
        Ok(RgbaImage::from_raw(self.size.width, self.size.height, pixels).expect("the buffer has the image's size"))
    }
}
