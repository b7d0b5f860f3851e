//! `glslc-rs trace`.

mod json;
mod text;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use glslc_rs::trace::{LOG_BLOCK, Step, Traced};
use glslc_rs::{Target, share};

use crate::code_flags::CodeFlags;
use crate::failure::{CommandResult, Failure};
use crate::inputs::SourceFlags;
use crate::render::SceneFlags;
use crate::render::attributes::compile_for_mesh;
use crate::render::flags::{self, Size};
use crate::render::scene::{Assets, Scene};
use crate::signals::{self, InterruptAction};
use crate::stage_flags::FileStages;
use crate::stop::Stop;

#[derive(Args)]
pub struct Trace {
    /// A fragment shader, and a vertex shader if there is one
    #[arg(required = true, value_name = "SHADER")]
    files: Vec<PathBuf>,
    /// The pixel to follow, from 0,0 at the bottom left, as in gl_FragCoord
    #[arg(long, value_name = "X,Y", value_parser = pixel)]
    pixel: [u32; 2],
    /// Show every iteration of long loops
    #[arg(long)]
    full: bool,
    /// Print every step as JSON
    #[arg(long)]
    json: bool,
    /// Stop the shader once its log takes so many mebibytes
    #[arg(long, value_name = "MIB", default_value = "64", value_parser = clap::value_parser!(u32).range(1..=1024))]
    log_size: u32,
    /// Stop the shader after so long
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    timeout: Option<Duration>,
    /// These let `render`'s command line be used as it is. No image is written, and one pixel takes one thread.
    #[arg(short, hide = true)]
    output: Option<PathBuf>,
    #[arg(long, hide = true)]
    threads: Option<u16>,
    #[command(flatten)]
    scene: SceneFlags,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    code: CodeFlags,
}

fn pixel(text: &str) -> Result<[u32; 2], &'static str> {
    let both = text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    both.ok_or("expected a column and a row, such as 640,360")
}

/// What happened at the pixel.
struct History<'a> {
    traced: &'a Traced,
    pixel: [u32; 2],
    size: Size,
    fragments: Vec<Vec<Step<'a>>>,
    /// What `render` would write, unless the shader was stopped.
    color: Option<[u8; 4]>,
}

impl Trace {
    pub fn run(mut self, stages: FileStages) -> CommandResult {
        self.source.stages = stages;
        signals::install_handlers(InterruptAction::Fail)?;
        let (Size { width, height }, [x, y]) = (self.scene.size, self.pixel);
        if x >= width || y >= height {
            return Err(Failure::usage(format_args!("the pixel {x},{y} lies outside the image of {width}x{height}")));
        }
        let (traced, stop) = (self.compile()?, Stop::new(self.timeout, false));
        let (assets, mut log) = (Assets::load(&self.scene, &traced.program)?, traced.new_log());
        let uniforms = assets.make_uniforms(&self.scene, &traced.program, None)?;
        let mut scene = Scene::new(&self.scene, &traced.program, &assets, &uniforms, stop)?;
        scene.bindings.set_storage_block(LOG_BLOCK, share(&mut log)).map_err(Failure::usage)?;
        let drawn = scene.into_pixel(self.pixel);

        let stopped = match stop.reason() {
            _ if Traced::is_full(&log) => {
                Some(format!("the log reached its limit of {} MiB (--log-size)", self.log_size))
            }
            Some(_) if drawn.is_err() => Some("the shader timed out".to_owned()),
            _ => None,
        };
        let color = if stopped.is_some() { None } else { Some(drawn?) };
        let fragments = traced.fragments(&log);
        self.print(&History { traced: &traced, pixel: self.pixel, size: self.scene.size, fragments, color })
            .map_err(|error| Failure::file("write", Path::new("standard output"), error))?;
        stopped.map_or(Ok(()), |cause| Err(Failure::invalid(format_args!("the trace is cut short: {cause}"))))
    }

    fn compile(&self) -> CommandResult<Traced> {
        let shaders = self.source.load(&self.files, 0)?;
        let mut options = self.scene.options(&self.code, &shaders);
        if options.target == Target::Auto {
            options.target = Target::Interp;
        }
        let compile = |options: &_| {
            Traced::compile(&shaders.sources(), options, &shaders.includes(), self.pixel, self.log_size << 20)
        };
        let compiled = compile_for_mesh(&options, |traced: &Traced| &traced.program, compile);
        let traced = compiled.map_err(|error| shaders.fail(error))?;
        shaders.show(traced.program.warnings().clone())?;
        Ok(traced)
    }

    fn print(&self, history: &History<'_>) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        if self.json { json::write(&mut out, history) } else { text::write(&mut out, history, self.full) }?;
        out.flush()
    }
}
