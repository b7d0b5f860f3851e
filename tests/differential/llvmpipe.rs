//! Runs a generated program on Mesa.

#![allow(unsafe_code)]

use glow::HasContext;
use glslc_rs::Stage;

use crate::generate::{HEIGHT, INVOCATIONS, WIDTH};
use crate::mesa::Mesa;
use crate::run::{Words, blank};

const WHOLE_SCREEN: &str = "#version 450
    void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }";

pub fn prepare_target(mesa: &Mesa) -> Result<(), String> {
    let gl = &mesa.gl;
    // SAFETY: the context is current, and no call takes a pointer.
    unsafe {
        let pixels = Some(gl.create_renderbuffer()?);
        gl.bind_renderbuffer(glow::RENDERBUFFER, pixels);
        gl.renderbuffer_storage(glow::RENDERBUFFER, glow::R32UI, WIDTH as i32, HEIGHT as i32);
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer()?));
        gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, glow::RENDERBUFFER, pixels);
        gl.viewport(0, 0, WIDTH as i32, HEIGHT as i32);
        gl.bind_vertex_array(Some(gl.create_vertex_array()?));
    }
    mesa.finish()
}

pub fn run(mesa: &Mesa, text: &str, stage: Stage) -> Result<Words, String> {
    let mut words = blank();
    let (pixels, trace) = words.split_at_mut(INVOCATIONS);
    let storage = mesa.storage(0, trace)?;
    if stage == Stage::Compute {
        mesa.use_program(&[(stage, text)])?;
        mesa.dispatch([HEIGHT, 1, 1])?;
    } else {
        mesa.use_program(&[(Stage::Vertex, WHOLE_SCREEN), (stage, text)])?;
        let pixels = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(pixels)));
        // SAFETY: the context is current, and the slice has a word for each pixel.
        unsafe {
            mesa.gl.clear_buffer_u32_slice(glow::COLOR, 0, &[0; 4]);
            mesa.gl.draw_arrays(glow::TRIANGLES, 0, 3);
            mesa.gl.memory_barrier(glow::ALL_BARRIER_BITS);
            mesa.gl.read_pixels(0, 0, WIDTH as i32, HEIGHT as i32, glow::RED_INTEGER, glow::UNSIGNED_INT, pixels);
        }
        mesa.finish()?;
    }
    trace.copy_from_slice(&storage.read());
    Ok(words)
}
