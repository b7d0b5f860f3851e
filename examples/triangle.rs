//! A whole triangle rasterizer. It finds the covered pixels, and the library does the rest: shading, interpolation, the
//! depth test and the stores.
//!
//! `cargo run --example triangle > triangle.ppm`

use std::io::Write;

use glslc_rs::{
    DepthState, Draw, Format, Framebuffer, Instance, NoIncludes, Options, Primitives, Program, Quad, Quads, Scratch,
    Source, Surface, Triangle, VertexBuffer, Vertices,
};

pub const SIZE: u32 = 256;

const VERTEX: &str = "#version 330
uniform float distance;
in vec3 position;
in vec3 color;
out vec3 shade;
void main() {
    shade = color;
    gl_Position = vec4(1.8 * position.xy, -position.z, distance - position.z);
}";

const FRAGMENT: &str = "#version 330
in vec3 shade;
out vec4 pixel;
void main() { pixel = vec4(sqrt(shade), 1.0); }";

/// Two triangles that cut through each other.
pub const POSITIONS: [[f32; 3]; 6] =
    [[-0.9, -0.8, 0.0], [0.9, -0.8, 0.0], [0.0, 0.9, 0.0], [-0.7, 0.5, 0.6], [0.1, -0.7, 0.3], [1.2, 0.6, -0.8]];
pub const COLORS: [[f32; 3]; 6] =
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 1.0, 1.0], [1.0, 0.5, 0.0], [0.1, 0.1, 0.1]];

/// Vertices snap to 1/256 of a pixel, so that edge tests are exact.
const SUBPIXELS: i64 = 256;

/// A line through two vertices. Its value is not negative at the pixels to its left.
struct Edge {
    at_first_pixel: i64,
    step: [i64; 2],
}

impl Edge {
    fn new([x0, y0]: [i64; 2], [x1, y1]: [i64; 2]) -> Self {
        let (dx, dy, centre) = (x1 - x0, y1 - y0, SUBPIXELS / 2);
        // Of two triangles that share an edge, only one gets the pixels that lie exactly on it.
        let owns_ties = dy < 0 || (dy == 0 && dx < 0);
        let at_first_pixel = dx * (centre - y0) - dy * (centre - x0) - i64::from(!owns_ties);
        Self { at_first_pixel, step: [-dy * SUBPIXELS, dx * SUBPIXELS] }
    }

    fn covers(&self, x: u32, y: u32) -> bool {
        self.at_first_pixel + self.step[0] * i64::from(x) + self.step[1] * i64::from(y) >= 0
    }
}

/// From `gl_Position` to window x, y and depth, and 1 / w. Nothing is clipped, so vertices must lie in front of the eye.
fn to_window(vertex: &[f32]) -> [f32; 4] {
    let [x, y, z] = [0, 1, 2].map(|axis| vertex[axis] / vertex[3] * 0.5 + 0.5);
    [x * SIZE as f32, y * SIZE as f32, z, 1.0 / vertex[3]]
}

/// Adds the quads that a counter-clockwise triangle touches. A clockwise one covers nothing.
fn cover(positions: [[f32; 4]; 3], primitive: u32, quads: &mut Quads) {
    let snapped = positions.map(|[x, y, ..]| [x, y].map(|at| (at * SUBPIXELS as f32).round() as i64));
    let edges = [0, 1, 2].map(|n| Edge::new(snapped[n], snapped[(n + 1) % 3]));
    let [columns, rows] = [0, 1].map(|axis| {
        let [a, b, c] = positions.map(|position| position[axis] as u32);
        (a.min(b).min(c) & !1..=a.max(b).max(c).min(SIZE - 1)).step_by(2)
    });
    for y in rows {
        for x in columns.clone() {
            let covered = |bit: u32| u32::from(edges.iter().all(|edge| edge.covers(x + bit % 2, y + bit / 2))) << bit;
            let coverage = (0..4).map(covered).sum();
            if coverage != 0 {
                quads.push(Quad { x, y, coverage, primitive });
            }
        }
    }
}

fn draw_triangles(draw: &Draw, framebuffer: &mut Framebuffer, vertex_count: u32) -> glslc_rs::Result {
    let (mut scratch, mut quads) = (Scratch::default(), Quads::default());
    let words = draw.program().reflection().vertex_layout.words();
    let mut shaded = vec![0.0; vertex_count as usize * words];
    draw.shade_vertices(&mut scratch, Vertices::Range(0..vertex_count), Instance::default(), &mut shaded)?;

    let mut primitives = Primitives::new(draw.program());
    for (three, id) in shaded.chunks_exact(3 * words).zip(0..) {
        let vertices = [0, 1, 2].map(|n| &three[n * words..][..words]);
        let positions = vertices.map(to_window);
        let primitive = primitives.push_triangle(&Triangle { corners: positions, vertices, id, front_facing: true });
        cover(positions, primitive, &mut quads);
    }
    draw.shade_quads(&mut scratch, framebuffer, &mut quads, &primitives)
}

pub fn compile() -> glslc_rs::Result<Program> {
    let mut options = Options::default();
    options.pipeline.depth = Some(DepthState::default());
    let sources = [Source { name: "triangle.vert", text: VERTEX }, Source { name: "triangle.frag", text: FRAGMENT }];
    Program::compile(&sources, &options, &NoIncludes)
}

/// The rows go from the bottom up.
pub fn render_image() -> glslc_rs::Result<Vec<[u8; 4]>> {
    let mut bindings = compile()?.bindings();
    bindings.set("distance", 2.0_f32)?;
    bindings.set_attribute("position", VertexBuffer::new(&POSITIONS))?;
    bindings.set_attribute("color", VertexBuffer::new(&COLORS))?;

    let mut pixels = vec![[0_u8; 4]; (SIZE * SIZE) as usize];
    let mut depths = vec![1.0_f32; pixels.len()];
    let mut framebuffer = Framebuffer::new(SIZE, SIZE)?
        .with_color(Surface::new(Format::Rgba8, &mut pixels))?
        .with_depth(Surface::new(Format::Depth32F, &mut depths))?;
    draw_triangles(&bindings.bind()?, &mut framebuffer, POSITIONS.len() as u32)?;
    Ok(pixels)
}

pub fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut file = format!("P6 {SIZE} {SIZE} 255\n").into_bytes();
    file.extend(render_image()?.rchunks(SIZE as usize).flatten().flat_map(|pixel| &pixel[..3]));
    Ok(std::io::stdout().write_all(&file)?)
}
