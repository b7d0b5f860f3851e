//! What the library costs its host: the time of a call, a frame and a mip chain, and memory over many programs.
//!
//! `cargo bench --bench embedding` runs it all. With `-- SHADER`, it times only that shader's frames.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use glslc_rs::{
    Batch, Extent, Format, FragmentEntries, Framebuffer, NoIncludes, Options, Primitive, Primitives, Program, Quad,
    Quads, Rect, Scratch, Source, Surface, Texture,
};

type BenchResult<T = ()> = Result<T, Box<dyn Error>>;

fn compile(text: &str, entries: Option<FragmentEntries>) -> glslc_rs::Result<Program> {
    let mut options = Options::default();
    options.pipeline.entries = entries;
    Program::compile(&[Source { name: "bench.frag", text }], &options, &NoIncludes)
}

/// The median time of `work`, over rounds of so many calls.
fn median(calls: u32, mut work: impl FnMut() -> glslc_rs::Result) -> BenchResult<f64> {
    let mut round = || {
        let start = Instant::now();
        (0..calls).try_for_each(|_| work()).map(|()| start.elapsed())
    };
    let mut times = (0..31).map(|_| round()).collect::<glslc_rs::Result<Vec<Duration>>>()?;
    times.sort_unstable();
    Ok(times[times.len() / 2].as_secs_f64() / f64::from(calls))
}

/// The shader does next to nothing, so each figure is an upper bound on the call's own cost.
fn calls() -> BenchResult {
    const CALLS: u32 = 100_000;
    let program =
        compile("uniform float grey; void main() { gl_FragColor = vec4(grey); }", Some(FragmentEntries::ALL))?;
    let (mut bindings, grey) = (program.bindings(), program.uniform("grey")?);
    let report = |name: &str, seconds: f64| println!("{name:31}{:.1} ns", seconds * 1e9);
    report("set a uniform, and bind:", median(CALLS, || bindings.set(grey, 0.5_f32).and(bindings.bind().map(drop)))?);

    let (draw, scratch) = (bindings.bind()?, &mut Scratch::default());
    let (mut batch, mut flat, mut quads) = (Batch::new(&program), Primitives::new(&program), Quads::default());
    let mut pixels = vec![0_u32; 64 * 64];
    let target = &mut Framebuffer::new(64, 64)?.with_color(Surface::new(Format::Rgba8, &mut pixels))?;
    let (primitive, area) = (flat.push(&Primitive::default()), Rect { x: 0, y: 0, width: 16, height: 1 });
    report(
        "a batch of 16 fragments:",
        median(CALLS, || draw.shade_batch(scratch, &mut batch, black_box(0xffff)).map(drop))?,
    );
    let rectangle = || draw.shade_rectangle(scratch, target, black_box(area), &flat, primitive);
    report("a rectangle of 16 pixels:", median(CALLS, rectangle)?);
    let one_quad = || {
        quads.clear();
        quads.push(black_box(Quad { x: 0, y: 0, coverage: 15, primitive }));
        draw.shade_quads(scratch, target, &mut quads, &flat)
    };
    report("a list of one quad:", median(CALLS, one_quad)?);
    Ok(())
}

fn frames(text: &str) -> BenchResult {
    let program = compile(text, None)?;
    let (mut bindings, mut scratch) = (program.bindings(), Scratch::default());
    let mut memory = vec![0_u32; 1280 * 720 + 15];
    let cache_line = memory.as_ptr().align_offset(64);
    let mut target = Framebuffer::new(1280, 720)?.with_color(Surface::new(Format::Rgba8, &mut memory[cache_line..]))?;
    let seconds = median(1, || bindings.bind()?.fill(&mut scratch, &mut target))?;
    println!("Rust API:      {:.3} ms", seconds * 1e3);
    Ok(())
}

fn time_mipmaps() -> BenchResult {
    for format in [Format::Rgba8, Format::Rgba8Srgb, Format::Rgba16, Format::Rgba16F, Format::Rgba32F] {
        let texels = Vec::from_iter((0..1024 * 1024 * format.bytes()).map(|index| (index % 59) as u8));
        let texture = Texture::new(format, Extent::D2 { width: 1024, height: 1024 }, texels)?;
        let seconds = median(1, || Ok(texture.generate_mipmaps().map(drop)?))?;
        println!("mip chain of 1024x1024 {format}: {:.1} ms", seconds * 1e3);
    }
    Ok(())
}

/// No two programs have the same names or constants.
fn memory() -> BenchResult {
    for number in 1..=100_000 {
        let text = format!(
            "uniform vec4 u{number}; void main() {{ gl_FragColor = sin(u{number} * gl_FragCoord * {number}.0); }}"
        );
        compile(&text, None)?.bindings().bind()?;
        if [1_000, 10_000, 100_000].contains(&number) {
            let status = std::fs::read_to_string("/proc/self/status")?;
            let sizes = status.lines().filter(|line| line.starts_with("VmSize") || line.starts_with("VmRSS"));
            println!(
                "after {number:6} programs: {}",
                sizes.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
            );
        }
    }
    Ok(())
}

fn main() -> BenchResult {
    if let Some(path) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) {
        return frames(&std::fs::read_to_string(path)?);
    }
    calls()?;
    frames(include_str!("../examples/shaders/orbs.frag"))?;
    // This comes first, since the heap keeps the size that the textures give it.
    memory()?;
    time_mipmaps()
}
