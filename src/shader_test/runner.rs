//! Carries out a script's commands in order.

use std::collections::BTreeMap;

use super::Failure;
use super::attributes::Attributes;
use super::command::{Capability, Command};
use super::draw::{self, Targets, Work};
use super::memory::{Memory, TextureId};
use super::probe::PixelProbe;
use super::script::Script;
use super::shaders::{Shaders, Stop};
use super::uniforms::{self, Uniforms};
use super::words::Rectangle;
use crate::raster::{DrawCall, Rasterizer, Topology};
use crate::{Cancel, Format};

/// Three steps of an 8-bit channel, as in piglit.
const DEFAULT_TOLERANCE: f32 = 3.0 / 256.0;
const DEPTH_TOLERANCE: f32 = 0.01;

struct Runner<'a> {
    script: &'a Script,
    shaders: Shaders<'a>,
    cancel: &'a Cancel,
    rasterizer: Rasterizer,
    memory: Memory,
    uniforms: Uniforms<'a>,
    constants: BTreeMap<&'a str, [f32; 4]>,
    window: TextureId,
    /// The window's, made when it is first needed.
    depth: Option<TextureId>,
    colors: Vec<TextureId>,
    tests_depth: bool,
    clip_distances: u32,
    clear_color: Option<[f32; 4]>,
    clear_depth: Option<f32>,
    tolerance: [f32; 4],
}

pub fn run<'a>(script: &'a Script, shaders: Shaders<'a>, cancel: &'a Cancel) -> Vec<Failure> {
    let first_line = script.shaders[0].line;
    let mut runner = match Runner::new(script, shaders, cancel) {
        Ok(runner) => runner,
        Err(stop) => return vec![stop.at(first_line)],
    };
    let mut failures = Vec::new();
    for (line, command) in &script.commands {
        if let Err(stop) = runner.execute(command) {
            failures.push(stop.at(*line));
            if !matches!(command, Command::ProbePixels(_) | Command::ProbeBuffer(_)) {
                return failures;
            }
        }
    }
    // A script that neither asks about linking nor runs its shaders still needs them to link.
    let needs_link = |command: &Command| {
        use Command::*;
        matches!(command, Link { .. } | DrawRectangle { .. } | DrawArrays { .. } | Compute(_))
    };
    if !script.commands.iter().any(|(_, command)| needs_link(command)) {
        failures.extend(runner.shaders.expect_link(true).err().map(|stop| stop.at(first_line)));
    }
    failures
}

impl<'a> Runner<'a> {
    fn new(script: &'a Script, shaders: Shaders<'a>, cancel: &'a Cancel) -> Result<Self, Stop> {
        let mut memory = Memory::default();
        let window = memory.add_surface(Format::Rgba8, script.size)?;
        Ok(Self {
            script,
            shaders,
            cancel,
            rasterizer: Rasterizer::new(1),
            memory,
            uniforms: Uniforms::new(),
            constants: BTreeMap::new(),
            window,
            depth: None,
            colors: vec![window],
            tests_depth: false,
            clip_distances: 0,
            clear_color: None,
            clear_depth: None,
            tolerance: [DEFAULT_TOLERANCE; 4],
        })
    }

    fn execute(&mut self, command: &'a Command) -> Result<(), Stop> {
        if self.cancel.is_cancelled() {
            return Err(crate::Error::Cancelled.into());
        }
        match *command {
            Command::Link { succeeds } => self.shaders.expect_link(succeeds)?,
            Command::Uniform(ref name, ref value) => self.uniforms.set(&self.shaders.first()?, name, value)?,
            Command::UniformBlockElement(element) => self.uniforms.block_element = element,
            Command::Subroutine { stage, ref uniform, ref function } => {
                self.uniforms.choose_subroutine(stage, uniform, function)
            }
            Command::Constant { ref input, value } => _ = self.constants.insert(input, value),
            Command::Ortho(bounds) => {
                let [width, height] = self.size().map(|size| size as f32);
                self.uniforms.projection = uniforms::ortho(bounds.unwrap_or([0.0, width, 0.0, height]));
            }
            Command::Frustum(bounds) => self.uniforms.projection = uniforms::frustum(bounds),
            Command::Enable(Capability::DepthTest, on) => self.tests_depth = on,
            Command::Enable(Capability::ClipDistance(n), on) => {
                self.clip_distances = self.clip_distances & !(1 << n) | u32::from(on) << n
            }
            Command::ClearColor(color) => self.clear_color = Some(color),
            Command::ClearDepth(depth) => self.clear_depth = Some(depth),
            Command::Clear => self.clear()?,
            Command::DrawRectangle { area, in_pixels, texture_area, instances } => {
                self.draw_rectangle(if in_pixels { self.pixels_to_clip(area) } else { area }, texture_area, instances)?;
            }
            Command::DrawArrays { topology, first, count, instances } => {
                self.draw_arrays(topology, first, count, instances)?
            }
            Command::Compute(groups) => self.launch(Work::Compute(groups))?,
            Command::Nothing => {}
            Command::NewBuffer { buffer, bytes } => self.memory.new_buffer(buffer, bytes)?,
            Command::WriteBuffer { buffer, offset, ty, bits } => {
                self.memory.number(buffer, offset, ty)?.copy_from_slice(&bits.to_le_bytes()[..ty.bytes()]);
            }
            Command::NewTexture { unit, ref pattern } => self.memory.new_texture(unit, pattern)?,
            Command::TextureSetting(target, setting) => self.memory.active(target)?.apply(setting),
            Command::BindImage { unit, format } => {
                _ = self.memory.images.insert(unit, (self.memory.newest(unit)?, format))
            }
            Command::Framebuffer(ref units) if units.is_empty() => self.colors = vec![self.window],
            Command::Framebuffer(ref units) => {
                self.colors = units.iter().map(|&unit| self.memory.newest(unit)).collect::<Result<_, _>>()?;
            }
            Command::Tolerance(tolerance) => self.tolerance = tolerance,
            Command::ProbePixels(ref probe) => self.probe(probe)?,
            Command::ProbeBuffer(ref probe) => {
                probe.check(self.memory.number(probe.buffer, probe.offset, probe.ty)?)?
            }
        }
        Ok(())
    }

    fn size(&self) -> [u32; 2] {
        self.memory.textures[self.colors[0]].size()
    }

    fn pixels_to_clip(&self, area: Rectangle) -> Rectangle {
        let size = self.script.size;
        std::array::from_fn(|n| (2.0 * f64::from(area[n] / size[n % 2] as f32) - f64::from(n < 2)) as f32)
    }

    /// Only the window has a depth buffer.
    fn depth(&mut self) -> Result<Option<TextureId>, Stop> {
        if self.depth.is_none() {
            let id = self.memory.add_surface(Format::Depth24, self.script.size)?;
            self.memory.textures[id].fill([1.0; 4]);
            self.depth = Some(id);
        }
        Ok(self.depth.filter(|_| self.colors == [self.window]))
    }

    /// Clears what has been given a value to clear to.
    fn clear(&mut self) -> Result<(), Stop> {
        if let Some(color) = self.clear_color {
            self.colors.iter().for_each(|&id| self.memory.textures[id].fill(color));
        }
        if let Some(depth) = self.clear_depth
            && let Some(id) = self.depth()?
        {
            self.memory.textures[id].fill([depth; 4]);
        }
        Ok(())
    }

    fn probe(&mut self, probe: &PixelProbe) -> Result<(), Stop> {
        let (id, tolerance) = match probe.is_depth {
            true => (self.depth()?.ok_or("only the window has a depth buffer")?, [DEPTH_TOLERANCE; 4]),
            false => (self.colors[0], self.tolerance),
        };
        Ok(probe.check(&self.memory.textures[id], tolerance)?)
    }

    fn draw_rectangle(&mut self, area: Rectangle, texture_area: Option<Rectangle>, instances: u32) -> Result<(), Stop> {
        let program = self.shaders.first()?;
        let inputs = &program.reflection().attributes;
        let mut attributes = Attributes::new(inputs, &self.constants);
        attributes.feed_rectangle(inputs, area, texture_area);
        self.draw(attributes, Topology::Strip, 0..4, instances)
    }

    fn draw_arrays(&mut self, topology: Topology, first: u32, count: u32, instances: u32) -> Result<(), Stop> {
        let (program, data) = (self.shaders.first()?, &self.script.vertex_data);
        let end = first.checked_add(count).filter(|&end| end <= data.vertices || data.columns.is_empty());
        let end = end.ok_or_else(|| format!("the vertex data has only {} vertices", data.vertices))?;
        let inputs = &program.reflection().attributes;
        let mut attributes = Attributes::new(inputs, &self.constants);
        attributes.feed_columns(inputs, &data.columns);
        self.draw(attributes, topology, first..end, instances)
    }

    fn draw(
        &mut self,
        attributes: Attributes,
        topology: Topology,
        vertices: std::ops::Range<u32>,
        instances: u32,
    ) -> Result<(), Stop> {
        let depth = if self.tests_depth { self.depth()? } else { None };
        let call = DrawCall {
            topology,
            instances: 0..instances,
            clip_distances: self.clip_distances,
            ..DrawCall::new(vertices)
        };
        self.launch(Work::Draw(Box::new(call), attributes, Targets { colors: self.colors.clone(), depth }))
    }

    fn launch(&mut self, work: Work) -> Result<(), Stop> {
        self.uniforms.complete(&self.shaders.first()?);
        draw::launch(&mut self.shaders, &mut self.memory, &self.uniforms, &work, &mut self.rasterizer, self.cancel)
    }
}
