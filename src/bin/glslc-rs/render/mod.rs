//! `glslc-rs render`.

mod animation;
mod attachments;
pub mod attributes;
mod compile;
mod convert;
pub mod flags;
mod image_file;
mod mesh;
mod obj;
pub mod origin;
pub mod scene;
mod uniforms;
mod viewer_uniforms;

use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use glslc_rs::raster::Rasterizer;

use self::flags::{Size, TextureFlag, UniformFlag};
use self::scene::{Assets, Scene};
use crate::code_flags::CodeFlags;
use crate::failure::{self, CommandResult, Failure};
use crate::inputs::SourceFlags;
use crate::output;
use crate::signals::{self, InterruptAction};
use crate::stage_flags::FileStages;
use crate::stop::{Reason, Stop};

#[derive(Args)]
pub struct Render {
    /// A fragment shader, and a vertex shader if there is one; or an object file
    #[arg(required = true, value_name = "SHADER")]
    files: Vec<PathBuf>,
    /// The image to write: .png, .jpg or .gif; `-` is a PNG on standard output
    #[arg(short, value_name = "FILE", default_value = "out.png")]
    output: PathBuf,
    #[command(flatten)]
    scene: SceneFlags,
    /// Draw frames A up to but not including B, as numbered images or as one animated GIF
    #[arg(long, value_name = "A..B", value_parser = flags::frames, conflicts_with_all = ["bench", "watch"])]
    frames: Option<Range<u32>>,
    /// Draw again whenever an input is saved, until Ctrl-C
    #[arg(long, conflicts_with = "bench")]
    watch: bool,
    /// Give up on a frame after so long
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    timeout: Option<Duration>,
    /// [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Draw the frame N times, then print the times to compile and to draw as JSON
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    bench: Option<u32>,
    /// Name the generated code for Linux's `perf`, in /tmp/perf-PID.map
    #[arg(long, hide_short_help = true)]
    perf_map: bool,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    code: CodeFlags,
}

/// What is drawn, besides the shaders.
#[derive(Args)]
pub struct SceneFlags {
    /// The size of the image
    #[arg(long, value_name = "WxH", default_value = "1280x720")]
    pub size: Size,
    /// Set every component of a uniform; matrices go by columns
    #[arg(long = "uniform", value_name = "NAME=V,V,...")]
    uniforms: Vec<UniformFlag>,
    /// Bind an image to a sampler. Add `,filter=nearest|linear|mipmap` or `,wrap=repeat|clamp|mirror` [default: mipmap, repeat]
    #[arg(long = "texture", value_name = "NAME=FILE")]
    textures: Vec<TextureFlag>,
    /// Draw this OBJ file, which feeds the vertex inputs `position`, `texcoord` and `normal`
    #[arg(long, value_name = "FILE")]
    mesh: Option<PathBuf>,
    /// The time of frame 0, for `iTime` or a uniform named `time` or `u_time`
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    time: Option<f64>,
    /// Frames a second
    #[arg(long, value_name = "N", default_value = "30", value_parser = flags::positive)]
    fps: f64,
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

impl Render {
    pub fn run(mut self, stages: FileStages) -> CommandResult {
        self.source.stages = stages;
        signals::install_handlers(if self.watch { InterruptAction::Succeed } else { InterruptAction::Fail })?;
        let format = image_file::format_of(&self.output)?;
        let mut rasterizer = self.rasterizer()?;
        let stop = Stop::new(self.timeout, self.watch);
        if !self.watch {
            return self.draw(&mut rasterizer, format, stop);
        }
        loop {
            let start = Instant::now();
            match self.draw(&mut rasterizer, format, stop) {
                Ok(()) => failure::print_error(&format!(
                    "wrote {} in {:.0} ms\n",
                    self.output.display(),
                    milliseconds(start.elapsed())
                )),
                Err(_) if stop.reason() == Some(Reason::Changed) => {}
                Err(failure) => drop(failure.tell()),
            }
            stop.wait_for_change();
            self.source.clear_settings_cache();
        }
    }

    fn rasterizer(&self) -> CommandResult<Rasterizer> {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = self.threads.map_or_else(cores, usize::from);
        if threads > 1 {
            // This thread works too.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads - 1).build_global();
            pool.map_err(|error| Failure::usage(format_args!("cannot start {threads} threads: {error}")))?;
        }
        Ok(Rasterizer::new(threads))
    }

    fn draw(&self, rasterizer: &mut Rasterizer, format: image::ImageFormat, stop: &Stop) -> CommandResult {
        let mut inputs = Vec::new();
        let mut note = |paths: Vec<PathBuf>| {
            if self.watch {
                stop.watch(&paths);
            }
            inputs.extend(paths);
        };
        note(self.files.iter().cloned().chain(self.scene.files()).collect());
        note(self.source.list_settings_paths(&self.files[0]));
        let (program, compile_time) = self.compile(note)?;
        let inputs = &inputs;
        if self.perf_map {
            let path = PathBuf::from(format!("/tmp/perf-{}.map", std::process::id()));
            output::write_without_following_links(&path, program.perf_map("shader").as_bytes())?;
        }

        let assets = Assets::load(&self.scene, &program)?;
        let mut times = Vec::new();
        let mut draw_frame = |frame: Option<u32>| {
            let uniforms = assets.make_uniforms(&self.scene, &program, frame)?;
            let mut scene = Scene::new(&self.scene, &program, &assets, &uniforms, stop)?;
            times = (0..self.bench.unwrap_or(1)).map(|_| scene.draw(rasterizer)).collect::<CommandResult<_>>()?;
            scene.into_image()
        };
        if let Some(frames) = self.frames.clone() {
            return animation::write(self, frames, format, inputs, |frame| draw_frame(Some(frame)));
        }
        output::write(&self.output, &image_file::encode_image(&self.output, format, draw_frame(None)?)?, inputs)?;
        if self.bench.is_some() {
            times.sort_unstable();
            let median = (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2;
            let line = format!(
                "{{\"compile_ms\": {:.6}, \"frame_ms\": {:.6}}}\n",
                milliseconds(compile_time),
                milliseconds(median)
            );
            output::print(line.as_bytes())?;
        }
        Ok(())
    }
}
