//! The memory that fragments are written to.

use std::ffi::{c_char, c_void};

use super::boundary::{GlslcStatus, Outcome, pointers};
use crate::{Framebuffer, Rect, Surface};

/// A rectangle of pixels. Row 0 is the first in memory, and has the lowest `gl_FragCoord.y`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct GlslcRect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// Pixels in your memory.
#[repr(C)]
pub struct GlslcSurface {
    /// Such as "rgba8" or "depth32f". That of a stencil surface is "r8ui"; "depth24" holds the stencil itself.
    pub format: *const c_char,
    pub pixels: *mut c_void,
    pub bytes: usize,
    /// From one row to the next, or 0 if there are no gaps.
    pub stride: usize,
}

/// Colour, depth and stencil surfaces of one size. Threads can share it while their areas do not overlap.
pub struct GlslcFramebuffer(Framebuffer<'static>);

impl GlslcFramebuffer {
    /// # Safety
    ///
    /// Nothing else touches these pixels meanwhile.
    #[inline]
    pub(super) unsafe fn part(&self, GlslcRect { x, y, width, height }: GlslcRect) -> Framebuffer<'_> {
        self.0.part(Rect { x, y, width, height })
    }
}

unsafe fn read_surface(&GlslcSurface { format, pixels, bytes, stride }: &GlslcSurface) -> Outcome<Surface<'static>> {
    let pixels = pixels.cast::<u8>();
    pointers!(format, pixels);
    let surface = Surface::new(format.format()?, pixels.slice_mut(bytes, "pixels")?);
    Ok(if stride == 0 { surface } else { surface.with_stride(stride) })
}

/// A framebuffer that borrows the surfaces' pixels. `depth` and `stencil` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_framebuffer_new(
    width: u32,
    height: u32,
    colors: *const GlslcSurface,
    color_count: usize,
    depth: Option<&GlslcSurface>,
    stencil: Option<&GlslcSurface>,
    result: *mut *mut GlslcFramebuffer,
) -> GlslcStatus {
    pointers!(colors, result);
    // SAFETY: the header's contract.
    let read = |surface| unsafe { read_surface(surface) };
    result.create(|| {
        let mut framebuffer = Framebuffer::new(width, height)?;
        for color in colors.slice(color_count, "colors")? {
            framebuffer = framebuffer.with_color(read(color)?)?;
        }
        if let Some(depth) = depth {
            framebuffer = framebuffer.with_depth(read(depth)?)?;
        }
        if let Some(stencil) = stencil {
            framebuffer = framebuffer.with_stencil(read(stencil)?)?;
        }
        Ok(GlslcFramebuffer(framebuffer))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glslc_framebuffer_free(framebuffer: Option<Box<GlslcFramebuffer>>) {
    drop(framebuffer);
}
