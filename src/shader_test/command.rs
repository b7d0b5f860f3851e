//! The commands of the `[test]` section.

use super::error::{ScriptError, ScriptResult};
use super::memory::{BufferKind, BufferName};
use super::pattern::{self, Pattern, Setting, Target};
use super::probe::{BufferProbe, PixelProbe};
use super::words::{NumberType, Rectangle, Words};
use crate::raster::Topology;
use crate::{Format, Stage};

#[derive(Clone, Copy)]
pub enum Capability {
    DepthTest,
    ClipDistance(u32),
}

pub struct UniformValue {
    pub ty: NumberType,
    pub columns: usize,
    pub rows: usize,
    /// Some of piglit's scripts give fewer than the type has.
    pub bits: Vec<u64>,
}

pub enum Command {
    Link {
        succeeds: bool,
    },
    Uniform(String, UniformValue),
    UniformBlockElement(usize),
    Subroutine {
        stage: Stage,
        uniform: String,
        function: String,
    },
    /// A compatibility input's value where no array feeds it.
    Constant {
        input: String,
        value: [f32; 4],
    },
    /// Left, right, bottom and top; the whole target in pixels if absent.
    Ortho(Option<[f32; 4]>),
    /// The same, then near and far.
    Frustum([f32; 6]),
    Enable(Capability, bool),
    ClearColor([f32; 4]),
    ClearDepth(f32),
    Clear,
    DrawRectangle {
        area: Rectangle,
        in_pixels: bool,
        texture_area: Option<Rectangle>,
        instances: u32,
    },
    DrawArrays {
        topology: Topology,
        first: u32,
        count: u32,
        instances: u32,
    },
    Compute([u32; 3]),
    /// Asks for what always holds here, as a memory barrier does.
    Nothing,
    NewBuffer {
        buffer: BufferName,
        bytes: usize,
    },
    WriteBuffer {
        buffer: BufferName,
        offset: usize,
        ty: NumberType,
        bits: u64,
    },
    NewTexture {
        unit: u32,
        pattern: Pattern,
    },
    TextureSetting(Target, Setting),
    BindImage {
        unit: u32,
        format: Format,
    },
    /// The units of the textures to draw into; none for the window.
    Framebuffer(Vec<u32>),
    Tolerance([f32; 4]),
    ProbePixels(PixelProbe),
    ProbeBuffer(BufferProbe),
}

impl Command {
    pub fn parse(mut words: Words) -> ScriptResult<Self> {
        let command = Self::read(&mut words)?;
        words.finish().map(|()| command)
    }

    fn read(words: &mut Words) -> ScriptResult<Self> {
        Ok(match words.word("a command")? {
            "link" => Self::Link { succeeds: words.choice(&[("success", true), ("error", false)])? },
            "uniform" => uniform(words)?,
            "ubo" if words.take("array index") => Self::UniformBlockElement(words.count()?),
            "subuniform" => Self::Subroutine {
                stage: words.choice(STAGES)?,
                uniform: words.word("a subroutine uniform")?.to_owned(),
                function: words.word("a function")?.to_owned(),
            },
            "color" => Self::Constant { input: "gl_Color".to_owned(), value: words.floats()? },
            "texcoord" => {
                Self::Constant { input: format!("gl_MultiTexCoord{}", words.count::<u8>()?), value: words.floats()? }
            }
            "ortho" => Self::Ortho(words.peek().map(|_| words.floats()).transpose()?),
            "frustum" => Self::Frustum(words.floats()?),
            verb @ ("enable" | "disable") => Self::Enable(
                words.parse("GL_DEPTH_TEST, GL_CLIP_DISTANCE0 to 7 or GL_CLIP_PLANE0 to 7", capability)?,
                verb == "enable",
            ),
            "clear" if words.take("color") => Self::ClearColor(words.floats()?),
            "clear" if words.take("depth") => Self::ClearDepth(words.float()?),
            "clear" => Self::Clear,
            "draw" => draw(words)?,
            "compute" => Self::Compute(words.counts()?),
            "memory" if words.take("barrier") => words.word("the barrier's name").map(|_| Self::Nothing)?,
            "atomic" => counters(words)?,
            "ssbo" => storage(words)?,
            "texture" => pattern::parse(words).map(|(unit, pattern)| Self::NewTexture { unit, pattern })?,
            "texparameter" => Self::TextureSetting(words.choice(Target::NAMES)?, Setting::parse(words)?),
            "image" if words.take("texture") => {
                Self::BindImage { unit: words.count()?, format: pattern::format(words)? }
            }
            "fb" if words.take("winsys") => Self::Framebuffer(Vec::new()),
            "fb" if words.take("tex 2d") => {
                let mut units = vec![words.count()?];
                while words.peek().is_some() {
                    units.push(words.count()?);
                }
                Self::Framebuffer(units)
            }
            "tolerance" => Self::Tolerance(words.floats()?),
            "probe" if matches!(words.peek(), Some("ssbo" | "atomic")) => Self::ProbeBuffer(BufferProbe::parse(words)?),
            "probe" => Self::ProbePixels(PixelProbe::parse(words, false)?),
            "relative" if words.take("probe") => Self::ProbePixels(PixelProbe::parse(words, true)?),
            _ => return Err(ScriptError::UnknownCommand),
        })
    }
}

const STAGES: &[(&str, Stage)] = &[
    ("GL_VERTEX_SHADER", Stage::Vertex),
    ("GL_FRAGMENT_SHADER", Stage::Fragment),
    ("GL_COMPUTE_SHADER", Stage::Compute),
];

const TOPOLOGIES: &[(&str, Topology)] =
    &[("GL_TRIANGLES", Topology::List), ("GL_TRIANGLE_STRIP", Topology::Strip), ("GL_TRIANGLE_FAN", Topology::Fan)];

fn capability(name: &str) -> Option<Capability> {
    if name == "GL_DEPTH_TEST" {
        return Some(Capability::DepthTest);
    }
    let index = name.strip_prefix("GL_CLIP_DISTANCE").or(name.strip_prefix("GL_CLIP_PLANE"))?;
    index.parse().ok().filter(|&index| index < 8).map(Capability::ClipDistance)
}

fn uniform(words: &mut Words) -> ScriptResult<Command> {
    let (ty, columns, rows) = words.parse("a type such as `int`, `vec3` or `dmat2x4`", NumberType::of_glsl)?;
    let name = words.word("the uniform's name")?.to_owned();
    let mut bits = vec![words.bits(ty)?];
    while bits.len() < columns * rows && words.peek().is_some() {
        bits.push(words.bits(ty)?);
    }
    Ok(Command::Uniform(name, UniformValue { ty, columns, rows, bits }))
}

fn draw(words: &mut Words) -> ScriptResult<Command> {
    if words.take("arrays") {
        let is_instanced = words.take("instanced");
        let (topology, [first, count]) = (words.choice(TOPOLOGIES)?, words.counts()?);
        return Ok(Command::DrawArrays {
            topology,
            first,
            count,
            instances: if is_instanced { words.count()? } else { 1 },
        });
    }
    let is_instanced =
        words.choice_among(&[("rect", false), ("instanced rect", true)], &["arrays", "arrays instanced"])?;
    let (in_pixels, is_textured) = (words.take("ortho"), words.take("tex"));
    let instances = if is_instanced { words.count()? } else { 1 };
    let area = words.floats()?;
    let texture_area = is_textured.then(|| words.floats()).transpose()?;
    Ok(Command::DrawRectangle { area, in_pixels, texture_area, instances })
}

fn counters(words: &mut Words) -> ScriptResult<Command> {
    let new =
        |binding, count: u32| Command::NewBuffer { buffer: (BufferKind::Counters, binding), bytes: 4 * count as usize };
    if words.take("counters") {
        return Ok(new(0, words.count()?));
    }
    let is_new = words.choice_among(&[("counter buffer", true), ("counter", false)], &["counters"])?;
    let ([binding, number], ty) = (words.counts()?, NumberType::Uint);
    if is_new {
        return Ok(new(binding, number));
    }
    Ok(Command::WriteBuffer {
        buffer: (BufferKind::Counters, binding),
        offset: 4 * number as usize,
        ty,
        bits: words.bits(ty)?,
    })
}

fn storage(words: &mut Words) -> ScriptResult<Command> {
    let buffer = (BufferKind::Storage, words.count()?);
    if !words.take("subdata") {
        return Ok(Command::NewBuffer { buffer, bytes: words.count()? });
    }
    let ty = words.choice(&NumberType::NAMES)?;
    Ok(Command::WriteBuffer { buffer, ty, offset: words.count()?, bits: words.bits(ty)? })
}
