//! Writing a range of frames.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Frame, ImageFormat, RgbaImage};
use indicatif::{ProgressBar, ProgressStyle};

use super::{Render, image_file};
use crate::failure::{CommandResult, Failure};
use crate::output::{self, OpenStream};

/// From 1, which takes seconds a frame, to 30, which gives poor palettes.
const GIF_SPEED: i32 = 10;
/// In centiseconds. Browsers play a shorter delay as 10.
const MIN_GIF_DELAY: u64 = 2;

pub fn write(
    render: &Render,
    frames: Range<u32>,
    format: ImageFormat,
    inputs: &[PathBuf],
    mut draw: impl FnMut(u32) -> CommandResult<RgbaImage>,
) -> CommandResult {
    let path = &render.output;
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} frames, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let progress = ProgressBar::new(frames.len() as u64).with_style(style);
    let first_frame = frames.start;
    let draw = |frame: u32| {
        progress.set_position((frame - first_frame).into());
        draw(frame)
    };
    match format {
        ImageFormat::Gif => output::write(path, &encode_gif(path, frames, render.scene.fps, draw)?, inputs),
        _ => write_images(path, frames, format, inputs, draw),
    }
}

/// A stream takes the frames one after another; otherwise each has a numbered file.
fn write_images(
    path: &Path,
    frames: Range<u32>,
    format: ImageFormat,
    inputs: &[PathBuf],
    mut draw: impl FnMut(u32) -> CommandResult<RgbaImage>,
) -> CommandResult {
    let mut stream = OpenStream::open(path)?;
    for frame in frames {
        let bytes = image_file::encode_image(path, format, draw(frame)?)?;
        match &mut stream {
            Some(stream) => stream.write(&bytes)?,
            None => output::write(&numbered(path, frame), &bytes, inputs)?,
        }
    }
    Ok(())
}

/// Skips each frame that would make a delay shorter than `MIN_GIF_DELAY`, so the duration is kept at any `fps`.
fn encode_gif(
    path: &Path,
    frames: Range<u32>,
    fps: f64,
    mut draw: impl FnMut(u32) -> CommandResult<RgbaImage>,
) -> CommandResult<Vec<u8>> {
    let describe_error = |error| Failure::file("write", path, error);
    let mut bytes = Vec::new();
    let mut encoder = GifEncoder::new_with_speed(&mut bytes, GIF_SPEED);
    encoder.set_repeat(Repeat::Infinite).map_err(describe_error)?;
    // In centiseconds. Rounding the start times, and not the delays, keeps errors from accumulating.
    let get_start_time = |frame: u32| (f64::from(frame) * 100.0 / fps).round() as u64;
    let get_delay = |from: u32, to: u32| get_start_time(to) - get_start_time(from);
    let mut frame = frames.start;
    while frame < frames.end {
        let is_far_enough = |&next: &u32| get_delay(frame, next).min(get_delay(next, frames.end)) >= MIN_GIF_DELAY;
        let next_frame = (frame + 1..frames.end).find(is_far_enough).unwrap_or(frames.end);
        let milliseconds = get_delay(frame, next_frame).max(MIN_GIF_DELAY).saturating_mul(10);
        let delay = Delay::from_saturating_duration(Duration::from_millis(milliseconds));
        encoder.encode_frame(Frame::from_parts(draw(frame)?, 0, 0, delay)).map_err(describe_error)?;
        frame = next_frame;
    }
    drop(encoder);
    Ok(bytes)
}

/// Puts the number in place of a `%d` or `%04d` in the file's name, or else before its extension.
fn numbered(path: &Path, frame: u32) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let from_pattern = || {
        let (before, rest) = name.split_once('%')?;
        let (digits, after) = rest.split_once('d')?;
        let width = if digits.is_empty() { 0 } else { digits.parse::<u8>().ok()?.into() };
        Some(format!("{before}{frame:0width$}{after}"))
    };
    let before_extension = || match name.rsplit_once('.') {
        Some((stem, extension)) => format!("{stem}-{frame:04}.{extension}"),
        None => format!("{name}-{frame:04}.png"),
    };
    path.with_file_name(from_pattern().unwrap_or_else(before_extension))
}
