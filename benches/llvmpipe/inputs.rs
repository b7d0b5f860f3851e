//! Uniforms and textures for any shader, chosen by their names and types.

use glslc_rs::{
    Extent, Filter, Format, MipFilter, NoIncludes, Options, SamplerState, Scalar, Source, SourceOptions, Stage,
    TextureInfo, UniformInfo, Wrap,
};

use crate::ours;
use crate::workload::{BenchResult, Job, Texels, Workload};

const TIME: f32 = 7.3;
const SIDE: u32 = 512;

pub fn supply(name: &str, shaders: Vec<(Stage, String)>, job: Job, size: [u32; 2]) -> BenchResult<Workload> {
    let program = ours::compile(&shaders, &Options::default())?;
    let reflection = program.reflection();
    let source = Source { name: "shader.frag", text: &shaders[0].1 };
    let completed = match reflection.is_shadertoy {
        true => Some(glslc_rs::preprocess(source, &SourceOptions::default(), &NoIncludes)?.text),
        false => None,
    };
    let uniforms = reflection.uniforms.iter().filter_map(|info| Some((info.name.clone(), values(info, size)?)));
    let samplers = reflection.samplers.iter().filter(|info| info.is_used);
    let textures = samplers.zip(0..).map(|(info, number)| texels(info, number)).collect::<BenchResult<_>>()?;
    Ok(Workload { name: name.to_owned(), completed, uniforms: uniforms.collect(), textures, shaders, job })
}

/// Uniforms whose names say nothing keep their initial values.
fn values(info: &UniformInfo, size: [u32; 2]) -> Option<Vec<f32>> {
    let ([width, height], shape) = (size.map(|side| side as f32), info.shape);
    let name = info.name.strip_prefix("u_").unwrap_or(&info.name).to_lowercase();
    let vector = match name.as_str() {
        "ichannelresolution" => [SIDE as f32, SIDE as f32, 1.0, 0.0],
        "resolution" | "iresolution" | "uresolution" => [width, height, 1.0, 0.0],
        "time" | "itime" | "utime" | "iglobaltime" | "ichanneltime" => [TIME; 4],
        "itimedelta" => [1.0 / 60.0; 4],
        "iframerate" => [60.0; 4],
        "iframe" | "frame" => [(TIME * 60.0).round(); 4],
        "idate" => [2000.0, 0.0, 1.0, TIME],
        "isamplerate" => [44_100.0; 4],
        "progress" => [0.4; 4],
        "ratio" | "aspect" => [width / height; 4],
        _ => return None,
    };
    let is_float = shape.scalar == Scalar::Float && !shape.is_matrix();
    let is_int = shape.scalar == Scalar::Int && shape.components() == 1 && info.length.is_none();
    (is_float || is_int).then(|| vector[..shape.components()].repeat(info.length.unwrap_or(1) as usize))
}

fn texels(info: &TextureInfo, number: u32) -> BenchResult<Texels> {
    let (flat, trilinear) = (Extent::D2 { width: SIDE, height: SIDE }, SamplerState::default());
    let (extent, state) = match info.type_name.as_str() {
        "sampler2D" => (flat, trilinear),
        "samplerCube" => (Extent::Cube { size: SIDE }, trilinear),
        "sampler2DShadow" => (flat, SamplerState::new(Format::Depth32F, Filter::Linear, Wrap::Clamp)),
        other => return Err(format!("the benchmark has no texture for `{other} {}`", info.name).into()),
    };
    let count = if state.mip_filter == MipFilter::None { 1 } else { extent.max_levels() };
    let level = |level| {
        let [side, _, faces] = extent.size(level);
        let texel = |n: u32| {
            let [s, t] = [n % side, n / side % side].map(|along| (along as f32 + 0.5) / side as f32);
            let waves = [0, 1, 2].map(|channel| wave(s, t, 3 * (number + n / side / side) + channel));
            match state.format {
                Format::Depth32F => waves[0].to_bits(),
                _ => u32::from_le_bytes([waves[0], waves[1], waves[2], 1.0].map(|value| (value * 255.0) as u8)),
            }
        };
        (0..side * side * faces).map(texel).collect()
    };
    Ok(Texels { sampler: info.name.clone(), state, extent, levels: (0..count).map(level).collect() })
}

/// A pattern between 0 and 1 that tiles. Each seed gives another.
fn wave(s: f32, t: f32, seed: u32) -> f32 {
    let turn = |across: u32, up: u32| (std::f32::consts::TAU * (across as f32 * s + up as f32 * t) + seed as f32).sin();
    0.5 + 0.3 * turn(1 + seed % 3, 0) * turn(0, 2 + seed % 2) + 0.2 * turn(5 + seed % 4, 7)
}
