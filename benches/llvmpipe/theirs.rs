//! Runs a workload with llvmpipe.

#![allow(unsafe_code)]

use glow::HasContext;
use glslc_rs::{Extent, MipFilter, Stage, Wrap};

use crate::mesa::{Mesa, Storage};
use crate::workload::{BenchResult, Job, Renderer, Scene, Texels, Workload};

/// Follows the fragment shader's `#version` line.
const COVERING_SHADER: &str = "
#if __VERSION__ >= 130
in vec3 position;
#else
attribute vec3 position;
#endif
void main() { gl_Position = vec4(position, 1.0); }
";
const COVERING_TRIANGLE: [[f32; 3]; 3] = [[-1.0, -1.0, 0.0], [3.0, -1.0, 0.0], [-1.0, 3.0, 0.0]];

/// The OpenGL objects that one workload after another fills.
pub struct Objects {
    color: glow::Renderbuffer,
    depth: glow::Renderbuffer,
}

impl Objects {
    pub fn new(mesa: &Mesa, [width, height]: [u32; 2]) -> BenchResult<Self> {
        let gl = &mesa.gl;
        // SAFETY: the context is current, and no call takes a pointer.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(gl.create_framebuffer()?));
            let objects = Self { color: gl.create_renderbuffer()?, depth: gl.create_renderbuffer()? };
            for (buffer, format) in [(objects.color, glow::RGBA8), (objects.depth, glow::DEPTH_COMPONENT32F)] {
                gl.bind_renderbuffer(glow::RENDERBUFFER, Some(buffer));
                gl.renderbuffer_storage(glow::RENDERBUFFER, format, width as i32, height as i32);
            }
            gl.bind_vertex_array(Some(gl.create_vertex_array()?));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(gl.create_buffer()?));
            gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(gl.create_buffer()?));
            gl.vertex_attrib_pointer_f32(0, 3, glow::FLOAT, false, 0, 0);
            gl.enable_vertex_attrib_array(0);
            gl.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS);
            gl.blend_func_separate(glow::SRC_ALPHA, glow::ONE_MINUS_SRC_ALPHA, glow::ONE, glow::ONE_MINUS_SRC_ALPHA);
            mesa.finish()?;
            Ok(objects)
        }
    }
}

pub struct Theirs<'a> {
    mesa: &'a Mesa,
    workload: &'a Workload,
    size: [i32; 2],
    textures: Vec<glow::Texture>,
    /// The input and the output of a dispatch.
    blocks: Vec<Storage<'a>>,
    placement: Option<glow::UniformLocation>,
}

impl<'a> Theirs<'a> {
    pub fn new(mesa: &'a Mesa, objects: &Objects, workload: &'a Workload, size: [u32; 2]) -> BenchResult<Self> {
        let size = size.map(|side| side as i32);
        let mut theirs = Self { mesa, workload, size, textures: Vec::new(), blocks: Vec::new(), placement: None };
        workload.textures.iter().try_for_each(|texels| theirs.load_texture(texels))?;
        match &workload.job {
            Job::Fill => theirs.load_geometry(objects, None),
            Job::Scene(scene) => theirs.load_geometry(objects, Some(scene)),
            Job::Dispatch(dispatch) => {
                theirs.blocks =
                    vec![mesa.storage(0, &dispatch.input)?, mesa.storage(1, &vec![0; dispatch.output_words])?]
            }
        }
        mesa.finish()?;
        Ok(theirs)
    }

    fn load_geometry(&self, objects: &Objects, scene: Option<&Scene>) {
        let (gl, blends) = (&self.mesa.gl, scene.is_some_and(|scene| scene.blends));
        let depth = (scene.is_some() && !blends).then_some(objects.depth);
        let (positions, indices): (&[[f32; 3]], &[u32]) =
            scene.map_or((&COVERING_TRIANGLE, &[0, 1, 2]), |scene| (&scene.positions, &scene.indices));
        // SAFETY: the context is current, and glow passes each slice with its length.
        unsafe {
            for (attachment, buffer) in
                [(glow::COLOR_ATTACHMENT0, Some(objects.color)), (glow::DEPTH_ATTACHMENT, depth)]
            {
                gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, buffer);
            }
            for (state, is_on) in [(glow::BLEND, blends), (glow::DEPTH_TEST, depth.is_some())] {
                if is_on { gl.enable(state) } else { gl.disable(state) }
            }
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytemuck::cast_slice(positions), glow::STATIC_DRAW);
            gl.buffer_data_u8_slice(glow::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(indices), glow::STATIC_DRAW);
            gl.clear(glow::COLOR_BUFFER_BIT);
        }
    }

    fn load_texture(&mut self, texels: &Texels) -> BenchResult {
        let (gl, state) = (&self.mesa.gl, texels.state);
        let (target, first_face) = match texels.extent {
            Extent::D2 { .. } => (glow::TEXTURE_2D, glow::TEXTURE_2D),
            _ => (glow::TEXTURE_CUBE_MAP, glow::TEXTURE_CUBE_MAP_POSITIVE_X),
        };
        let (storage, format, component, comparison) = match texels.is_shadow() {
            true => (glow::DEPTH_COMPONENT32F, glow::DEPTH_COMPONENT, glow::FLOAT, glow::COMPARE_REF_TO_TEXTURE),
            false => (glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE, glow::NONE),
        };
        let filter = if state.mip_filter == MipFilter::None { glow::LINEAR } else { glow::LINEAR_MIPMAP_LINEAR };
        let wrap = if state.wrap[0] == Wrap::Repeat { glow::REPEAT } else { glow::CLAMP_TO_EDGE };
        // SAFETY: the context is current, and each face has a word for each of its texels.
        unsafe {
            gl.active_texture(glow::TEXTURE0 + self.textures.len() as u32);
            self.textures.push(gl.create_texture()?);
            gl.bind_texture(target, self.textures.last().copied());
            for (words, level) in texels.levels.iter().zip(0..) {
                let [width, height, _] = texels.extent.size(level as u32).map(|side| side as i32);
                for (words, face) in words.chunks_exact((width * height) as usize).zip(first_face..) {
                    let data = glow::PixelUnpackData::Slice(Some(bytemuck::cast_slice(words)));
                    gl.tex_image_2d(face, level, storage as i32, width, height, 0, format, component, data);
                }
            }
            for (parameter, value) in [
                (glow::TEXTURE_MIN_FILTER, filter),
                (glow::TEXTURE_WRAP_S, wrap),
                (glow::TEXTURE_WRAP_T, wrap),
                (glow::TEXTURE_COMPARE_MODE, comparison),
            ] {
                gl.tex_parameter_i32(target, parameter, value as i32);
            }
        }
        Ok(())
    }

    fn link(&self) -> Result<glow::Program, String> {
        let Workload { shaders, completed, job, .. } = self.workload;
        let mut shaders: Vec<_> = shaders.iter().map(|(stage, text)| (*stage, text.as_str())).collect();
        if !matches!(job, Job::Fill) {
            return self.mesa.use_program(&shaders);
        }
        shaders[0].1 = completed.as_deref().unwrap_or(shaders[0].1);
        let is_version =
            |line: &&str| line.trim().strip_prefix('#').is_some_and(|rest| rest.trim().starts_with("version"));
        let covering = format!("{}{COVERING_SHADER}", shaders[0].1.lines().find(is_version).unwrap_or_default());
        self.mesa.use_program(&[(Stage::Vertex, &covering), shaders[0]])
    }

    fn set_uniforms(&mut self, program: glow::Program) {
        let (gl, Workload { uniforms, textures, .. }) = (&self.mesa.gl, self.workload);
        // SAFETY: the context is current, and glow passes each slice with its length.
        unsafe {
            for active in (0..gl.get_active_uniforms(program)).filter_map(|index| gl.get_active_uniform(program, index))
            {
                let location = gl.get_uniform_location(program, &active.name);
                let (location, name) = (location.as_ref(), active.name.trim_end_matches("[0]"));
                if let Some(unit) = textures.iter().position(|texels| texels.sampler == name) {
                    gl.uniform_1_i32(location, unit as i32);
                }
                let Some((_, values)) = uniforms.iter().find(|uniform| uniform.0 == name) else { continue };
                match active.utype {
                    glow::INT => gl.uniform_1_i32(location, values[0] as i32),
                    glow::FLOAT_VEC2 => gl.uniform_2_f32_slice(location, values),
                    glow::FLOAT_VEC3 => gl.uniform_3_f32_slice(location, values),
                    glow::FLOAT_VEC4 => gl.uniform_4_f32_slice(location, values),
                    _ => gl.uniform_1_f32_slice(location, values),
                }
            }
            self.placement = gl.get_uniform_location(program, "placement");
        }
    }

    fn draw(&self, [width, height]: [i32; 2], indices: std::ops::Range<u32>) {
        // SAFETY: the context is current, and the indices and their vertices are in its buffers.
        unsafe {
            self.mesa.gl.viewport(0, 0, width, height);
            let offset = 4 * indices.start as i32;
            self.mesa.gl.draw_elements(glow::TRIANGLES, indices.len() as i32, glow::UNSIGNED_INT, offset);
        }
    }

    fn draw_scene(&self, scene: &Scene) {
        // SAFETY: the context is current.
        unsafe { self.mesa.gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT) };
        for (indices, placement) in &scene.draws {
            // SAFETY: the context is current, and glow passes the slice with its length.
            unsafe { self.mesa.gl.uniform_4_f32_slice(self.placement.as_ref(), placement) };
            self.draw(self.size, indices.clone());
        }
    }
}

impl Renderer for Theirs<'_> {
    /// llvmpipe makes its machine code at the first draw, so this includes the least that one can be.
    fn compile(&mut self) -> BenchResult {
        let program = self.link()?;
        self.set_uniforms(program);
        match &self.workload.job {
            Job::Dispatch(dispatch) => {
                self.mesa.dispatch([1; 3])?;
                self.blocks[1] = self.mesa.storage(1, &vec![0; dispatch.output_words])?;
            }
            Job::Fill => self.draw([2, 2], 0..3),
            Job::Scene(scene) => {
                // SAFETY: the context is current, and glow passes the slice with its length.
                unsafe { self.mesa.gl.uniform_4_f32_slice(self.placement.as_ref(), &scene.draws[0].1) };
                self.draw([2, 2], 0..3);
            }
        }
        Ok(self.mesa.finish()?)
    }

    fn run(&mut self) -> BenchResult {
        match &self.workload.job {
            Job::Fill => self.draw(self.size, 0..3),
            Job::Scene(scene) => self.draw_scene(scene),
            Job::Dispatch(dispatch) => self.mesa.dispatch(dispatch.groups)?,
        }
        Ok(self.mesa.finish()?)
    }

    fn result(&self) -> Vec<u32> {
        if let Some(output) = self.blocks.last() {
            return output.read();
        }
        let [width, height] = self.size;
        let mut pixels = vec![0u32; width as usize * height as usize];
        let data = glow::PixelPackData::Slice(Some(bytemuck::cast_slice_mut(&mut pixels)));
        // SAFETY: the context is current, and there is a word for each pixel.
        unsafe { self.mesa.gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, data) };
        pixels
    }
}

impl Drop for Theirs<'_> {
    fn drop(&mut self) {
        // SAFETY: the context is current.
        self.textures.iter().for_each(|&texture| unsafe { self.mesa.gl.delete_texture(texture) });
    }
}
