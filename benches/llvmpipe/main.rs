//! glslc-rs and Mesa's llvmpipe side by side: the times of frames and of compilation, with the results compared.
//!
//! `cargo bench --bench llvmpipe -- --help` lists the options.

mod catalogue;
mod chart;
mod inputs;
mod mesa;
mod ours;
mod theirs;
mod workload;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use clap::builder::RangedU64ValueParser;
use glslc_rs::{Stage, Target};

use crate::mesa::Mesa;
use crate::ours::Ours;
use crate::theirs::{Objects, Theirs};
use crate::workload::{BenchResult, Job, Renderer, Workload};

/// Times glslc-rs beside Mesa's llvmpipe, and compares what they make
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench llvmpipe --")]
struct Arguments {
    /// Run the plain or Shadertoy fragment shaders in this directory, in place of our own workloads
    directory: Option<PathBuf>,
    /// Run the workloads whose names contain one of these words
    #[arg(long, value_name = "WORD,...", value_delimiter = ',')]
    only: Vec<String>,
    /// auto, avx512, avx2 or interp
    #[arg(long, default_value = "auto")]
    target: Target,
    /// For each renderer
    #[arg(long, default_value = "1", value_parser = RangedU64ValueParser::<usize>::new().range(1..=32))]
    threads: usize,
    #[arg(long, default_value = "1280", value_parser = clap::value_parser!(u32).range(2..=8192))]
    width: u32,
    #[arg(long, default_value = "720", value_parser = clap::value_parser!(u32).range(2..=8192))]
    height: u32,
    /// Each time is the median of so many runs, which the renderers take in turn
    #[arg(long, default_value = "5", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    runs: usize,
    /// The most that images may differ by, as a mean of 8-bit channels. Buffers must be equal
    #[arg(long, default_value = "1")]
    tolerance: f64,
    /// Write the ratios as a bar chart
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// In milliseconds.
#[derive(Clone, Copy)]
struct Times {
    ours: f64,
    theirs: f64,
}

impl Times {
    fn measure(
        runs: usize,
        pair: [&mut dyn Renderer; 2],
        work: fn(&mut dyn Renderer) -> BenchResult,
    ) -> BenchResult<Self> {
        let mut times = [Vec::new(), Vec::new()];
        for turn in (0..2).cycle().take(2 * runs) {
            let start = Instant::now();
            work(&mut *pair[turn])?;
            times[turn].push(start.elapsed().as_secs_f64() * 1e3);
        }
        let [ours, theirs] = times.map(|mut times| *times.select_nth_unstable_by(runs / 2, f64::total_cmp).1);
        Ok(Self { ours, theirs })
    }

    fn ratio(self) -> f64 {
        self.theirs / self.ours
    }
}

struct Measurement {
    name: String,
    frame: Times,
    compile: Times,
    difference: f64,
}

struct Bench {
    arguments: Arguments,
    mesa: Mesa,
    objects: Objects,
}

impl Bench {
    fn size(&self) -> [u32; 2] {
        [self.arguments.width, self.arguments.height]
    }

    fn measure(&self, name: &str, recipe: &catalogue::Recipe) -> BenchResult<Measurement> {
        let (Arguments { runs, target, threads, .. }, (shaders, job)) = (&self.arguments, recipe()?);
        let workload = inputs::supply(name, shaders, job, self.size())?;
        let mut ours = Ours::new(&workload, self.size(), *target, *threads)?;
        let mut theirs = Theirs::new(&self.mesa, &self.objects, &workload, self.size())?;
        let compile = Times::measure(*runs, [&mut ours, &mut theirs], |renderer| renderer.compile())?;
        let frame = Times::measure(*runs, [&mut ours, &mut theirs], |renderer| renderer.run())?;
        let difference = self.compare(&workload, [ours.result(), theirs.result()])?;
        Ok(Measurement { name: workload.name.clone(), frame, compile, difference })
    }

    /// Gives the mean difference of two results that agree. Images that do not are saved.
    fn compare(&self, workload: &Workload, results: [Vec<u32>; 2]) -> BenchResult<f64> {
        if let Job::Dispatch(_) = workload.job {
            return match results[0].iter().zip(&results[1]).position(|(ours, theirs)| ours != theirs) {
                Some(word) => Err(format!("the buffers differ, from word {word}").into()),
                None => Ok(0.0),
            };
        }
        let [ours, theirs] = results.each_ref().map(|pixels| bytemuck::cast_slice::<u32, u8>(pixels));
        let sum: u64 = ours.iter().zip(theirs).map(|(ours, theirs)| u64::from(ours.abs_diff(*theirs))).sum();
        let difference = sum as f64 / ours.len() as f64;
        if difference <= self.arguments.tolerance {
            return Ok(difference);
        }
        let (stem, [width, height]) = (Path::new(env!("CARGO_TARGET_TMPDIR")).join(&workload.name), self.size());
        for (renderer, bytes) in [("glslc-rs", ours), ("llvmpipe", theirs)] {
            let top_down = bytes.rchunks(4 * width as usize).collect::<Vec<_>>().concat();
            let path = format!("{}-{renderer}.png", stem.display());
            image::save_buffer(path, &top_down, width, height, image::ColorType::Rgba8)?;
        }
        Err(format!("the images differ by {difference:.2}; see {}-*.png", stem.display()).into())
    }

    /// Keeps either compiler's start-up out of the first workload's times.
    fn warm_up(&self) -> BenchResult {
        let text = "#version 330\nout vec4 o;\nvoid main() { o = fract(gl_FragCoord); }\n";
        let recipe: catalogue::Recipe = Box::new(|| Ok((vec![(Stage::Fragment, text.to_owned())], Job::Fill)));
        self.measure("warm-up", &recipe).map(drop)
    }
}

#[allow(unsafe_code)]
fn configure_mesa(threads: usize) {
    // With 0, llvmpipe works on the calling thread.
    let threads = if threads == 1 { 0 } else { threads }.to_string();
    for (name, value) in
        [("LIBGL_ALWAYS_SOFTWARE", "true"), ("MESA_SHADER_CACHE_DISABLE", "true"), ("LP_NUM_THREADS", &threads)]
    {
        // SAFETY: the process has no other thread yet.
        unsafe { std::env::set_var(name, value) };
    }
}

fn print_row(Measurement { name, frame, compile, difference }: &Measurement) {
    let [frame, compile] = [(frame, 2), (compile, 0)]
        .map(|(times, decimals)| format!("{:10.2}{:10.2}{:8.decimals$}x", times.ours, times.theirs, times.ratio()));
    println!("{name:24}{frame}{compile}{difference:12.3}");
}

fn print_summary(measurements: &[Measurement]) {
    let mean = |ratio: fn(&Measurement) -> f64| {
        (measurements.iter().map(|each| ratio(each).ln()).sum::<f64>() / measurements.len() as f64).exp()
    };
    let label = format!("geometric mean of {}", measurements.len());
    println!("{label:24}{:28.2}x{:28.0}x", mean(|each| each.frame.ratio()), mean(|each| each.compile.ratio()));
}

fn run(arguments: Arguments) -> BenchResult {
    let mut recipes = arguments.directory.as_deref().map_or_else(catalogue::own, catalogue::directory)?;
    recipes.retain(|(name, _)| arguments.only.is_empty() || arguments.only.iter().any(|word| name.contains(word)));
    if recipes.is_empty() {
        return Err("there is no such workload, or no fragment shader in the directory".into());
    }
    configure_mesa(arguments.threads);
    let (mesa, Arguments { width, height, threads, target, .. }) = (Mesa::open()?, &arguments);
    rayon::ThreadPoolBuilder::new().num_threads(1.max(threads - 1)).build_global()?;
    let plural = if *threads == 1 { "" } else { "s" };
    let caption =
        format!("{} against {}; {width}x{height}, {threads} thread{plural}", target.resolved(), mesa.describe());
    let bench = Bench { objects: Objects::new(&mesa, [*width, *height])?, mesa, arguments };
    bench.warm_up()?;

    let columns = format!("{:>10}{:>10}{:>9}", "glslc-rs", "llvmpipe", "ratio");
    println!("{caption}\n{:24}{:^29}{:^29}\n{:24}{columns}{columns}  difference", "", "frame, ms", "compile, ms", "");
    let measured = recipes.iter().filter_map(|(name, recipe)| {
        bench.measure(name, recipe).inspect(print_row).inspect_err(|error| println!("{name:24}FAILED: {error}")).ok()
    });
    let measurements: Vec<_> = measured.collect();
    if !measurements.is_empty() {
        print_summary(&measurements);
    }
    if measurements.len() < recipes.len() {
        return Err(format!("{} of {} workloads failed", recipes.len() - measurements.len(), recipes.len()).into());
    }
    if let Some(path) = &bench.arguments.chart {
        std::fs::write(path, chart::svg(&caption, &measurements)?)?;
    }
    Ok(())
}

fn main() -> ExitCode {
    run(Arguments::parse())
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
