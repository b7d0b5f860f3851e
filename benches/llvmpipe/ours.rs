//! Runs a workload with glslc-rs.

use glslc_rs::raster::{DrawCall, Rasterizer};
use glslc_rs::{
    Bindings, Blend, Clear, DepthState, Format, Framebuffer, NoIncludes, Options, Program, Scalar, Source, Stage,
    Surface, Target, Texture, VertexBuffer, share,
};

use crate::workload::{BenchResult, Job, Renderer, Scene, Texels, Workload};

pub struct Ours<'a> {
    workload: &'a Workload,
    options: Options,
    size: [u32; 2],
    rasterizer: Rasterizer,
    textures: Vec<Texture<'static>>,
    program: Option<Program>,
    input: Vec<u32>,
    output: Vec<u32>,
    depths: Vec<f32>,
}

pub fn compile(shaders: &[(Stage, String)], options: &Options) -> BenchResult<Program> {
    let name = |stage| match stage {
        Stage::Vertex => "shader.vert",
        Stage::Compute => "shader.comp",
        _ => "shader.frag",
    };
    let sources: Vec<_> = shaders.iter().map(|(stage, text)| Source { name: name(*stage), text }).collect();
    Ok(Program::compile(&sources, options, &NoIncludes)?)
}

fn texture(Texels { state, extent, levels, .. }: &Texels) -> BenchResult<Texture<'static>> {
    let bytes = bytemuck::cast_slice(&levels.concat()).to_vec();
    Ok(Texture::with_levels(state.format, *extent, bytes, &extent.packed_levels(state.format, levels.len() as u32))?)
}

impl<'a> Ours<'a> {
    pub fn new(workload: &'a Workload, size: [u32; 2], target: Target, threads: usize) -> BenchResult<Self> {
        let mut options = Options { target, ..Options::default() };
        let pipeline = &mut options.pipeline;
        pipeline.samplers = workload.textures.iter().map(|texels| (texels.sampler.clone(), texels.state)).collect();
        let pixels = size[0] as usize * size[1] as usize;
        if let Job::Scene(scene) = &workload.job {
            pipeline.colors[0].blend = scene.blends.then_some(Blend::ALPHA);
            pipeline.depth = (!scene.blends).then(DepthState::default);
        }
        let (input, output_words) = match &workload.job {
            Job::Dispatch(dispatch) => (dispatch.input.clone(), dispatch.output_words),
            _ => (Vec::new(), pixels),
        };
        Ok(Self {
            workload,
            options,
            size,
            rasterizer: Rasterizer::new(threads),
            textures: workload.textures.iter().map(texture).collect::<BenchResult<_>>()?,
            program: None,
            input,
            output: vec![0; output_words],
            depths: vec![1.0; pixels],
        })
    }
}

fn set_uniform(bindings: &mut Bindings<'_>, name: &str, values: &[f32]) -> glslc_rs::Result {
    match bindings.program().uniform_info(name)?.shape.scalar {
        Scalar::Int => bindings.set(name, values.iter().map(|&value| value as i32).collect::<Vec<_>>()),
        _ => bindings.set(name, values),
    }
}

fn draw_scene<'a>(
    rasterizer: &mut Rasterizer,
    mut bindings: Bindings<'a>,
    framebuffer: &mut Framebuffer<'_>,
    scene: &'a Scene,
) -> glslc_rs::Result {
    bindings.set_attribute("position", VertexBuffer::new(&scene.positions))?;
    let uniform = bindings.program().uniform("placement")?;
    let mut clear = Some(Clear::default().color(0, Format::Rgba8, [0.0; 4]).depth(1.0));
    scene.draws.iter().try_for_each(|(range, placement)| {
        bindings.set(uniform, placement)?;
        let call = DrawCall { vertices: range.clone(), clear: clear.take(), ..DrawCall::indexed(&scene.indices) };
        rasterizer.draw(&bindings.bind()?, framebuffer, &call)
    })
}

impl Renderer for Ours<'_> {
    fn compile(&mut self) -> BenchResult {
        self.program = Some(compile(&self.workload.shaders, &self.options)?);
        Ok(())
    }

    fn run(&mut self) -> BenchResult {
        let Self { workload, rasterizer, input, output, depths, .. } = self;
        let mut bindings = self.program.as_ref().ok_or("nothing is compiled")?.bindings();
        workload.uniforms.iter().try_for_each(|(name, values)| set_uniform(&mut bindings, name, values))?;
        for (texels, texture) in workload.textures.iter().zip(&self.textures) {
            bindings.set_texture(&texels.sampler, texture)?;
        }
        let framebuffer = Framebuffer::new(self.size[0], self.size[1])?;
        match &workload.job {
            Job::Fill => {
                let mut framebuffer = framebuffer.with_color(Surface::new(Format::Rgba8, output))?;
                rasterizer.fill(&bindings.bind()?, &mut framebuffer)?;
            }
            Job::Scene(scene) => {
                let mut framebuffer = framebuffer.with_color(Surface::new(Format::Rgba8, output))?;
                if !scene.blends {
                    framebuffer = framebuffer.with_depth(Surface::new(Format::Depth32F, depths))?;
                }
                draw_scene(rasterizer, bindings, &mut framebuffer, scene)?;
            }
            Job::Dispatch(dispatch) => {
                bindings.set_storage_block("Input", share(input))?;
                bindings.set_storage_block("Output", share(output))?;
                rasterizer.dispatch(&bindings.bind()?, dispatch.groups)?;
            }
        }
        Ok(())
    }

    fn result(&self) -> Vec<u32> {
        self.output.clone()
    }
}
