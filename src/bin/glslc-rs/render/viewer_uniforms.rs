//! The uniforms that shader viewers set: Shadertoy, glslViewer, GLSL Sandbox, twigl, ISF and Bonzomatic.

use glslc_rs::{Program, Scalar};

use super::SceneFlags;
use super::flags::{Size, UniformFlag};
use super::uniforms::find_declaration;
use crate::failure::{CommandResult, Failure};

const RESOLUTION_NAMES: [&str; 7] =
    ["iResolution", "u_resolution", "uResolution", "resolution", "Resolution", "RENDERSIZE", "v2Resolution"];
const TIME_NAMES: [&str; 7] = ["iTime", "iGlobalTime", "time", "u_time", "uTime", "TIME", "fGlobalTime"];
const TIME_DELTA_NAMES: [&str; 4] = ["iTimeDelta", "u_delta", "TIMEDELTA", "fFrameTime"];
const FRAME_NAMES: [&str; 4] = ["iFrame", "u_frame", "frame", "FRAMEINDEX"];
const DATE_NAMES: [&str; 3] = ["iDate", "u_date", "DATE"];
const CHANNEL_COUNT: usize = 4;
const SAMPLE_RATE: f64 = 44_100.0;

struct Collector<'a> {
    flags: &'a SceneFlags,
    program: &'a Program,
    values: Vec<UniformFlag>,
}

/// The values of the viewers' uniforms that `program` declares. `frame` is set in an animation, and `texture_sizes` has
/// an entry for each `--texture`.
pub fn collect_values(
    flags: &SceneFlags,
    program: &Program,
    texture_sizes: &[[u32; 3]],
    frame: Option<u32>,
) -> CommandResult<Vec<UniformFlag>> {
    let mut collector = Collector { flags, program, values: Vec::new() };
    collector.add_resolutions(texture_sizes);
    if frame.is_some() || flags.time.is_some() || program.reflection().is_shadertoy {
        collector.add_times(frame.unwrap_or(0))?;
    }
    Ok(collector.values)
}

impl Collector<'_> {
    /// Gives each of `names` as many of `values` as it has components. Returns whether any is declared with a type that
    /// holds them.
    fn add_values(&mut self, names: &[&str], values: &[f64]) -> bool {
        let previous_count = self.values.len();
        for &name in names {
            let Some(declaration) = find_declaration(self.program, name) else { continue };
            let shape = declaration.shape;
            let Some(values) = values.get(..shape.components()) else { continue };
            let flag = UniformFlag { name: name.to_owned(), values: values.to_vec() };
            if shape.scalar != Scalar::Bool && declaration.check_values(&flag).is_ok() {
                self.values.push(flag);
            }
        }
        self.values.len() > previous_count
    }

    /// A scalar, or a uniform with an initializer, is a parameter of the shader's own.
    fn add_resolution(&mut self, name: &str, size: [u32; 3]) {
        let declaration = find_declaration(self.program, name);
        if declaration.is_some_and(|declaration| declaration.shape.components() > 1 && !declaration.has_initializer) {
            self.add_values(&[name], &size.map(f64::from));
        }
    }

    /// Whether it has the `vec2 r` of twigl's short names, which are too common to be set without it.
    fn has_short_names(&self) -> bool {
        find_declaration(self.program, "r").is_some_and(|declaration| declaration.shape.components() == 2)
    }

    fn add_resolutions(&mut self, texture_sizes: &[[u32; 3]]) {
        let Size { width, height } = self.flags.size;
        for name in RESOLUTION_NAMES.into_iter().chain(self.has_short_names().then_some("r")) {
            self.add_resolution(name, [width, height, 1]);
        }
        for (texture, &size) in self.flags.textures.iter().zip(texture_sizes) {
            self.add_resolution(&format!("{}Resolution", texture.name), size);
            if let Some(channel) = texture.name.strip_prefix("iChannel") {
                self.add_resolution(&format!("iChannelResolution[{channel}]"), size);
            }
        }
    }

    fn add_times(&mut self, frame: u32) -> CommandResult {
        let fps = self.flags.fps;
        let time = self.flags.time.unwrap_or(0.0) + f64::from(frame) / fps;
        let frame_index = (time * fps).round();
        let mut is_animated = self.add_values(&TIME_NAMES, &[time]);
        is_animated |= self.add_values(&FRAME_NAMES, &[frame_index]);
        if self.has_short_names() {
            is_animated |= self.add_values(&["t"], &[time]);
            is_animated |= self.add_values(&["f"], &[frame_index]);
        }
        is_animated |= self.add_values(&DATE_NAMES, &[2000.0, 0.0, 1.0, time]);
        if !is_animated {
            let names = TIME_NAMES.join("`, `");
            return Err(Failure::usage(format_args!(
                "the shader has no uniform for the time; declare a float named one of `{names}`"
            )));
        }
        self.add_values(&TIME_DELTA_NAMES, &[1.0 / fps]);
        self.add_values(&["iFrameRate"], &[fps]);
        self.add_values(&["iSampleRate"], &[SAMPLE_RATE]);
        for channel in 0..CHANNEL_COUNT {
            self.add_values(&[&format!("iChannelTime[{channel}]")], &[time]);
        }
        Ok(())
    }
}
