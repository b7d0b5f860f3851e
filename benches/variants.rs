//! What a new pipeline state costs a linked program, against compiling the program from source.
//!
//! `cargo bench --bench variants` times the programs below. With `-- A.vert A.frag`, it times that program.

use std::error::Error;
use std::time::{Duration, Instant};

use glslc_rs::{
    Blend, FragmentEntries, LinkOptions, LinkedProgram, NoIncludes, Options, Program, Shader, Source, Stage,
};

const SAMPLE_COUNT: usize = 101;

const RIGID_VERTEX: &str = "#version 330
    uniform mat4 view_projection, model;
    in vec3 position, normal;
    in vec2 texcoord;
    out vec3 world_normal;
    out vec2 uv;
    void main() {
        world_normal = mat3(model) * normal;
        uv = texcoord;
        gl_Position = view_projection * (model * vec4(position, 1.0));
    }";
const SKINNED_VERTEX: &str = "#version 330
    uniform mat4 view_projection, bones[64];
    in vec3 position, normal;
    in vec2 texcoord;
    in ivec4 joints;
    in vec4 weights;
    out vec3 world_normal;
    out vec2 uv;
    void main() {
        mat4 model = mat4(0.0);
        for (int i = 0; i < 4; i++) model += weights[i] * bones[joints[i]];
        world_normal = mat3(model) * normal;
        uv = texcoord;
        gl_Position = view_projection * (model * vec4(position, 1.0));
    }";
const LIT_FRAGMENT: &str = "#version 330
    uniform vec3 to_light;
    uniform vec4 albedo;
    in vec3 world_normal;
    out vec4 color;
    void main() { color = albedo * (0.15 + 0.85 * max(dot(normalize(world_normal), to_light), 0.0)); }";
const TEXTURED_FRAGMENT: &str = "#version 330
    uniform vec3 to_light;
    uniform sampler2D albedo;
    in vec3 world_normal;
    in vec2 uv;
    out vec4 color;
    void main() { color = texture(albedo, uv) * (0.15 + 0.85 * max(dot(normalize(world_normal), to_light), 0.0)); }";

fn create_options(blend: Blend) -> Options {
    let mut options = Options::default();
    options.pipeline.entries = Some(FragmentEntries { quads: true, ..Default::default() });
    options.pipeline.colors[0].blend = Some(blend);
    options
}

fn time_call<T>(times: &mut Vec<Duration>, call: impl FnOnce() -> glslc_rs::Result<T>) -> glslc_rs::Result<T> {
    let start = Instant::now();
    let result = call();
    times.push(start.elapsed());
    result
}

fn get_median_microseconds(mut times: Vec<Duration>) -> f64 {
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64() * 1e6
}

fn measure_program(name: &str, vertex: &str, fragment: &str) -> glslc_rs::Result {
    let sources = [Source { name: "bench.vert", text: vertex }, Source { name: "bench.frag", text: fragment }];
    let (first_state, new_state) = (create_options(Blend::ADD), create_options(Blend::ALPHA));
    let vertex = Shader::compile(sources[0], &first_state.source, &NoIncludes)?;
    let fragment = Shader::compile(sources[1], &first_state.source, &NoIncludes)?;
    let [mut whole_times, mut miss_times, mut hit_times] = [const { Vec::new() }; 3];
    for _ in 0..SAMPLE_COUNT {
        time_call(&mut whole_times, || Program::compile(&sources, &new_state, &NoIncludes))?;
        let linked = LinkedProgram::link(&[&vertex, &fragment], &LinkOptions::default())?;
        linked.specialize(&first_state)?;
        time_call(&mut miss_times, || linked.specialize(&new_state))?;
        time_call(&mut hit_times, || linked.specialize(&first_state))?;
        let kernel_counts = [Stage::Vertex, Stage::Fragment].map(|stage| linked.count_compiled_kernels(stage));
        assert_eq!(kernel_counts, [1, 2], "a new blend state must compile one fragment kernel and no vertex kernel");
    }
    let [whole, miss, hit] = [whole_times, miss_times, hit_times].map(get_median_microseconds);
    println!("| {name} | {whole:.0} µs | {miss:.0} µs ({:.0}%) | {hit:.1} µs |", 100.0 * miss / whole);
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("| Program | `Program::compile` | A new blend state | A cached state |\n|---|---|---|---|");
    let paths: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if let [vertex, fragment] = &paths[..] {
        return Ok(measure_program(fragment, &std::fs::read_to_string(vertex)?, &std::fs::read_to_string(fragment)?)?);
    }
    measure_program("Rigid, lit", RIGID_VERTEX, LIT_FRAGMENT)?;
    measure_program("Rigid, lit and textured", RIGID_VERTEX, TEXTURED_FRAGMENT)?;
    measure_program("Skinned, lit", SKINNED_VERTEX, LIT_FRAGMENT)?;
    measure_program("Skinned, lit and textured", SKINNED_VERTEX, TEXTURED_FRAGMENT)?;
    Ok(())
}
