//! The workloads: our own, or those in a directory.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use glslc_rs::Stage;

use crate::workload::{BenchResult, Dispatch, Job, Scene};

/// Makes a workload's shaders and job, which is put off until it is chosen.
pub type Recipe = Box<dyn Fn() -> BenchResult<(Vec<(Stage, String)>, Job)>>;

type Make<T> = fn() -> T;

fn read(path: &Path) -> BenchResult<String> {
    let bytes = std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn own_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn own_shader(file: &str) -> BenchResult<(Stage, String)> {
    let stage = Stage::from_file_name(file).ok_or("the name gives no stage")?;
    Ok((stage, read(&own_path("benches/llvmpipe/shaders").join(file))?))
}

fn fill(path: PathBuf) -> (String, Recipe) {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    (name, Box::new(move || Ok((vec![(Stage::Fragment, read(&path)?)], Job::Fill))))
}

/// Each fragment shader in the directory, on every pixel.
pub fn directory(directory: &Path) -> BenchResult<Vec<(String, Recipe)>> {
    let mut recipes = Vec::new();
    for entry in walkdir::WalkDir::new(directory).follow_links(true).sort_by_file_name() {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let stage = Stage::from_file_name(&name).or(name.ends_with(".glsl").then_some(Stage::Fragment));
        if entry.file_type().is_file() && stage == Some(Stage::Fragment) {
            recipes.push(fill(entry.into_path()));
        }
    }
    Ok(recipes)
}

pub fn own() -> BenchResult<Vec<(String, Recipe)>> {
    let mut recipes = vec![fill(own_path("examples/shaders/orbs.frag"))];
    recipes.extend(directory(&own_path("benches/llvmpipe/shaders/fill"))?);
    recipes.push(("long".to_owned(), Box::new(|| Ok((vec![(Stage::Fragment, long_shader()?)], Job::Fill)))));
    let scenes: [(&str, &str, Make<Scene>); 3] = [
        ("terrain", "terrain", terrain),
        ("blending", "sprite", blended_sprites),
        ("small-draws", "sprite", small_draws),
    ];
    for (name, shader, scene) in scenes {
        let shaders = move || {
            ["vert", "frag"].iter().map(|stage| own_shader(&format!("{shader}.{stage}"))).collect::<BenchResult<_>>()
        };
        recipes.push((name.to_owned(), Box::new(move || Ok((shaders()?, Job::Scene(scene()))))));
    }
    let dispatches: [(&str, Make<Dispatch>); 3] =
        [("matrix-product", matrix_product), ("reduction", reduction), ("histogram", histogram)];
    for (name, dispatch) in dispatches {
        let recipe = move || Ok((vec![own_shader(&format!("{name}.comp"))?], Job::Dispatch(dispatch())));
        recipes.push((name.to_owned(), Box::new(recipe)));
    }
    Ok(recipes)
}

/// Some 4,000 lines in the manner of a material editor's output: layer upon layer, with branches and small loops.
fn long_shader() -> BenchResult<String> {
    const LAYERS: u32 = 330;
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = String::from("#version 330\nuniform vec2 resolution;\nuniform float time;\nout vec4 color;\n");
    for layer in 0..LAYERS {
        let [x, y, size, speed, r, g, b] = [(); 7].map(|()| random.f32());
        let shape = match layer % 4 {
            0 => "d = length(q);",
            1 => "d = max(abs(q.x), abs(q.y));",
            2 => "if (q.x > q.y) d = abs(q.x) + abs(q.y); else d = sqrt(dot(q, q) + 0.001);",
            _ => "for (int i = 0; i < 2; i++) { q = abs(q.yx) - 0.03; d += 0.5 * length(q); }",
        };
        write!(
            text,
            "
vec3 layer{layer}(vec2 p, vec3 below) {{
    vec2 q = p - vec2({x:.4}, {y:.4});
    q += 0.05 * sin(time * {speed:.4});
    float d = 0.0;
    {shape}
    float cover = 1.0 - smoothstep(0.02, 0.04 + 0.1 * {size:.4}, d);
    vec3 tint = vec3({r:.4}, {g:.4}, {b:.4});
    tint *= 0.8 + q.x - q.y;
    return mix(below, tint, 0.7 * cover);
}}
"
        )?;
    }
    text += "void main() {\n    vec2 p = gl_FragCoord.xy / resolution;\n    vec3 sum = vec3(0.1);\n";
    (0..LAYERS).try_for_each(|layer| writeln!(text, "    sum = layer{layer}(p, sum);"))?;
    Ok(text + "    color = vec4(sum, 1.0);\n}\n")
}

/// The square from -1 to 1, as so many cells each way.
fn grid(cells: u32) -> Scene {
    let (side, along) = (cells + 1, |n: u32| 2.0 * n as f32 / cells as f32 - 1.0);
    let positions = (0..side * side).map(|n| [along(n % side), along(n / side), 0.0]).collect();
    let get_indices =
        |cell: u32| [0, 1, side, 1, side + 1, side].map(|offset| cell / cells * side + cell % cells + offset);
    Scene { positions, indices: (0..cells * cells).flat_map(get_indices).collect(), draws: Vec::new(), blends: false }
}

/// 80,000 triangles in one draw.
fn terrain() -> Scene {
    let grid = grid(200);
    Scene { draws: vec![(0..grid.indices.len() as u32, [0.0, -0.9, 3.2, 3.0])], ..grid }
}

/// A draw for each of so many squares of this radius.
fn sprites(count: usize, radius: f32) -> Scene {
    let mut random = fastrand::Rng::with_seed(2);
    let mut draw = || (0..6, [2.0 * random.f32() - 1.0, 2.0 * random.f32() - 1.0, random.f32(), radius]);
    Scene { draws: (0..count).map(|_| draw()).collect(), ..grid(1) }
}

fn blended_sprites() -> Scene {
    Scene { blends: true, ..sprites(100, 0.4) }
}

fn small_draws() -> Scene {
    sprites(5000, 0.015)
}

fn random_words(count: usize, word: impl Fn(&mut fastrand::Rng) -> u32) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(3);
    (0..count).map(|_| word(&mut random)).collect()
}

/// The elements are small whole numbers, so the sums are exact in any order.
fn matrix_product() -> Dispatch {
    const SIDE: usize = 384;
    let input = random_words(2 * SIDE * SIDE, |random| f32::from(random.i8(-8..8)).to_bits());
    Dispatch { groups: [SIDE as u32 / 16, SIDE as u32 / 16, 1], input, output_words: SIDE * SIDE }
}

fn reduction() -> Dispatch {
    const GROUPS: usize = 4096;
    let input = random_words(GROUPS * 512, |random| random.u32(..1000));
    Dispatch { groups: [GROUPS as u32, 1, 1], input, output_words: GROUPS }
}

fn histogram() -> Dispatch {
    const GROUPS: usize = 512;
    let input = random_words(GROUPS * 256 * 16, |random| random.u32(..));
    Dispatch { groups: [GROUPS as u32, 1, 1], input, output_words: 256 }
}
