//! Runs a generated program.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use glslc_rs::*;

use crate::generate::{HEIGHT, INVOCATIONS, SYNCHRONIZATION_WORDS, TRACE_WORDS, WIDTH};

/// Miscompiled code may loop forever. Correct code takes milliseconds.
const TIMEOUT: Duration = Duration::from_secs(20);

/// The pixels, and then the block `Trace`. Both start at zero.
pub type Words = Vec<u32>;

pub fn blank() -> Words {
    vec![0; INVOCATIONS * (1 + TRACE_WORDS) + SYNCHRONIZATION_WORDS]
}

pub enum Failure {
    /// Shrinking gives many such programs. The generator must give none.
    Rejected(String),
    Bug(String),
}

pub fn run(text: &str, stage: Stage, options: &Options) -> std::result::Result<Words, Failure> {
    let (cancel, (running, finished)) = (&Cancel::new(), channel::<()>());
    let outcome = std::thread::scope(|scope| {
        scope
            .spawn(move || (finished.recv_timeout(TIMEOUT) == Err(RecvTimeoutError::Timeout)).then(|| cancel.cancel()));
        let _running = running;
        catch_unwind(AssertUnwindSafe(|| compile_and_run(text, stage, options, cancel)))
    });
    match outcome {
        Ok(Err(Error::Cancelled)) => Err(Failure::Bug(format!("{} does not end", describe(options)))),
        Ok(words) => words.map_err(|error| Failure::Rejected(error.to_string())),
        Err(_) => Err(Failure::Bug(format!("{} panics", describe(options)))),
    }
}

pub fn describe(options: &Options) -> String {
    let Options { target, interleave, optimize, contract, .. } = options;
    format!("{target} (interleave {interleave:?}, optimize {optimize}, contract {contract})")
}

pub fn create_pipeline() -> Pipeline {
    Pipeline { colors: vec![Format::R32Ui.into()], ..Pipeline::default() }
}

fn compile_and_run(text: &str, stage: Stage, options: &Options, cancel: &Cancel) -> Result<Words> {
    let name = if stage == Stage::Fragment { "random.frag" } else { "random.comp" };
    let pipeline = create_pipeline();
    let program = Program::compile(&[Source { name, text }], &Options { pipeline, ..options.clone() }, &NoIncludes)?;
    let texels: Vec<u8> = (0..16 * 16 * 4_u32).map(|index| (index.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
    let texture = Texture::new(Format::Rgba8, Extent::D2 { width: 16, height: 16 }, texels)?.generate_mipmaps()?;
    let (mut words, mut scratch, mut bindings) = (blank(), Scratch::default(), program.bindings());
    let (pixels, trace) = words.split_at_mut(INVOCATIONS);
    bindings.set_storage_block("Trace", share(trace))?;
    if !program.reflection().samplers.is_empty() {
        bindings.set_texture("levels", &texture)?;
    }
    bindings.set_cancel(cancel);
    let draw = bindings.bind()?;
    if stage == Stage::Compute {
        draw.dispatch(&mut scratch, [HEIGHT, 1, 1], 0..HEIGHT.into())?;
    } else {
        let mut framebuffer = Framebuffer::new(WIDTH, HEIGHT)?.with_color(Surface::new(Format::R32Ui, pixels))?;
        let (area, mut primitives) = (framebuffer.region(), Primitives::new(&program));
        primitives.push(&Primitive::default());
        draw.shade_rectangle(&mut scratch, &mut framebuffer, area, &primitives, 0)?;
    }
    Ok(words)
}
