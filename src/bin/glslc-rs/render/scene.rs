//! A program with its textures and mesh, and the pixels that it draws.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use glslc_rs::raster::{DrawCall, Rasterizer};
use glslc_rs::{Bindings, DepthState, Error, FragmentEntries, Options, Pipeline, Program, Rect, Stage, Texture};
use image::RgbaImage;

use super::attachments::Attachments;
use super::flags::TextureFlag;
use super::mesh::{ATTRIBUTES, Mesh};
use super::origin::Origin;
use super::uniforms::Uniforms;
use super::{SceneFlags, convert, image_file, viewer_uniforms};
use crate::code_flags::CodeFlags;
use crate::failure::{CommandResult, Failure};
use crate::inputs::Shaders;
use crate::stop::Stop;

impl SceneFlags {
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.textures.iter().map(|flag| flag.path.clone()).chain(self.mesh.clone())
    }

    pub fn options(&self, code: &CodeFlags, shaders: &Shaders) -> Options {
        let mut options = code.options(shaders);
        options.source.default_stage = options.source.default_stage.or(Some(Stage::Fragment));
        self.set_up(&mut options.pipeline, shaders.paths.len() > 1);
        options
    }

    /// Sets the state that the flags and the mesh determine. An object file keeps the rest of its own.
    pub fn set_up(&self, pipeline: &mut Pipeline, may_have_vertices: bool) {
        for flag in &self.textures {
            flag.apply_to(pipeline.samplers.entry(flag.name.clone()).or_default());
        }
        // `compile_for_mesh` sets the formats of the inputs that the program turns out to have.
        pipeline.attributes.clear();
        // Without a mesh, the one triangle covers most tiles whole.
        pipeline.entries =
            Some(FragmentEntries { rectangles: self.mesh.is_none(), quads: may_have_vertices, batches: false });
        pipeline.depth = pipeline.depth.or(self.mesh.as_ref().map(|_| DepthState::default()));
    }
}

/// What the bindings borrow.
pub struct Assets {
    textures: Vec<Texture<'static>>,
    /// Only with a vertex shader.
    mesh: Option<Mesh>,
}

impl Assets {
    pub fn load(flags: &SceneFlags, program: &Program) -> CommandResult<Self> {
        let reflection = program.reflection();
        if !reflection.stages.contains(&Stage::Fragment) {
            return Err(Failure::usage("there is no fragment shader to draw with"));
        }
        let mesh = match (&flags.mesh, reflection.stages.contains(&Stage::Vertex)) {
            (Some(path), true) => Some(Mesh::read(path, Origin::of(program))?),
            (None, true) => Some(Mesh::covering()),
            (Some(_), false) => return Err(Failure::usage("`--mesh` needs a vertex shader")),
            (None, false) => None,
        };
        if let Some(input) = reflection.varyings.iter().find(|input| mesh.is_none() && !input.name.starts_with("gl_")) {
            return Err(Failure::usage(format_args!(
                "the fragment shader reads `{}`, so it needs a vertex shader",
                input.name
            )));
        }
        let read_texture = |flag: &TextureFlag| {
            let state = program.pipeline().samplers[&flag.name];
            convert::check_format(state.format)
                .map_err(|cause| Failure::usage(format_args!("the sampler `{}` {cause}", flag.name)))?;
            image_file::read_texture(&flag.path, state, Origin::of(program))
        };
        Ok(Self { textures: flags.textures.iter().map(read_texture).collect::<CommandResult<_>>()?, mesh })
    }

    /// The viewers' uniforms, overridden by `--uniform`. `frame` is set in an animation.
    pub fn make_uniforms(&self, flags: &SceneFlags, program: &Program, frame: Option<u32>) -> CommandResult<Uniforms> {
        let texture_sizes: Vec<[u32; 3]> = self.textures.iter().map(|texture| texture.extent().size(0)).collect();
        let mut values = viewer_uniforms::collect_values(flags, program, &texture_sizes, frame)?;
        values.extend(flags.uniforms.iter().cloned());
        Uniforms::new(program, values)
    }
}

/// One frame.
pub struct Scene<'a> {
    pub bindings: Bindings<'a>,
    /// The pixels to draw.
    area: Rect,
    mesh: Option<&'a Mesh>,
    stop: &'a Stop,
    attachments: Attachments,
}

impl<'a> Scene<'a> {
    pub fn new(
        flags: &SceneFlags,
        program: &Program,
        assets: &'a Assets,
        uniforms: &'a Uniforms,
        stop: &'a Stop,
    ) -> CommandResult<Self> {
        let (reflection, mut bindings) = (program.reflection(), program.bindings());
        bindings.set_cancel(&stop.cancel);
        for (flag, texture) in flags.textures.iter().zip(&assets.textures) {
            bindings.set_texture(&flag.name, texture).map_err(Failure::usage)?;
        }
        let is_bound = |name: &str| flags.textures.iter().any(|flag| flag.name == name);
        if let Some(name) =
            reflection.samplers.iter().find(|info| info.is_used && !is_bound(&info.name)).map(|info| &info.name)
        {
            return Err(Failure::usage(format_args!(
                "the sampler `{name}` is read but not bound; add `--texture {name}=FILE`"
            )));
        }
        uniforms.bind(program, &mut bindings)?;
        for (mesh, name) in
            assets.mesh.iter().flat_map(|mesh| reflection.attributes.iter().map(move |info| (mesh, &info.name)))
        {
            let (_, offset, _) =
                ATTRIBUTES.iter().find(|(names, ..)| names.contains(&name.as_str())).ok_or_else(|| {
                    let known = ATTRIBUTES.map(|(names, ..)| names).as_flattened().join("`, `");
                    Failure::usage(format_args!("nothing feeds the vertex input `{name}`; a mesh has `{known}`"))
                })?;
            bindings.set_attribute(name, mesh.buffer(*offset)).map_err(Failure::usage)?;
        }
        Ok(Self {
            bindings,
            area: Rect { x: 0, y: 0, width: flags.size.width, height: flags.size.height },
            mesh: assets.mesh.as_ref(),
            stop,
            attachments: Attachments::new(program.pipeline(), flags.size)?,
        })
    }

    /// Draws only the quad that holds a pixel, and gives the pixel.
    pub fn into_pixel(mut self, [x, y]: [u32; 2]) -> CommandResult<[u8; 4]> {
        self.area = Rect { x: x & !1, y: y & !1, width: 2, height: 2 };
        self.draw(&mut Rasterizer::new(1))?;
        Ok(self.attachments.into_image()?[(x, y)].0)
    }

    /// Draws a whole frame, and gives the time that it took.
    pub fn draw(&mut self, rasterizer: &mut Rasterizer) -> CommandResult<Duration> {
        let (stop, _timer, start) = (self.stop, self.stop.start_frame(), Instant::now());
        match self.draw_frame(rasterizer) {
            Ok(()) => Ok(start.elapsed()),
            Err(Error::Cancelled) => Err(stop.failure()),
            Err(other) => Err(Failure::usage(other)),
        }
    }

    fn draw_frame(&mut self, rasterizer: &mut Rasterizer) -> glslc_rs::Result {
        let draw = self.bindings.bind()?;
        let clear =
            (self.mesh.is_some() || !overwrites_every_pixel(draw.program())).then(|| self.attachments.make_clear());
        let mut framebuffer = self.attachments.as_framebuffer()?;
        let mut framebuffer = framebuffer.crop(self.area);
        if let Some(mesh) = self.mesh {
            return rasterizer.draw(&draw, &mut framebuffer, &DrawCall { clear, ..DrawCall::indexed(&mesh.indices) });
        }
        if let Some(clear) = &clear {
            framebuffer.clear(clear)?;
        }
        rasterizer.fill(&draw, &mut framebuffer)
    }

    /// The frame, with its top row first.
    pub fn into_image(self) -> CommandResult<RgbaImage> {
        let mut image = self.attachments.into_image()?;
        Origin::of(self.bindings.program()).reorder_rows(&mut image);
        Ok(image)
    }
}

/// Whether filling the target with `program` gives the same result whatever the attachments held.
fn overwrites_every_pixel(program: &Program) -> bool {
    let Pipeline { colors, depth, stencil, .. } = program.pipeline();
    let replaces_colors = colors.iter().all(|color| *color == color.format.into());
    replaces_colors && depth.is_none() && stencil.is_none() && !program.reflection().discards
}
