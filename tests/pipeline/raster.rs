//! The rasterizer.

use glslc_rs::raster::{Cull, DrawCall, Rasterizer, Topology, Viewport, Winding};
use glslc_rs::*;

use crate::{Canvas, Random, assert_near, compile, drawing_to, on_every_target};

const POSITION: &str = "in vec4 p; void main() { gl_Position = p; }";

fn draw<T: bytemuck::Pod>(
    program: &Program,
    positions: &[[f32; 4]],
    call: &DrawCall,
    canvas: &mut Canvas<T>,
    threads: usize,
) {
    let mut bindings = program.bindings();
    bindings.set_attribute("p", VertexBuffer::new(positions)).unwrap();
    Rasterizer::new(threads).draw(&bindings.bind().unwrap(), &mut canvas.framebuffer(), call).unwrap();
}

fn all(positions: &[[f32; 4]]) -> DrawCall<'static> {
    DrawCall::new(0..positions.len() as u32)
}

fn program(vertex: &str, fragment: &str, pipeline: Pipeline) -> Program {
    compile(&[("vert", vertex), ("frag", fragment)], &Options { pipeline, ..Options::default() }).unwrap()
}

/// Counts the fragments of each pixel.
fn counter(vertex: &str) -> Program {
    let colors = vec![ColorState { blend: Some(Blend::ADD), ..Format::R32F.into() }];
    let pipeline = Pipeline { colors, entries: Some(FragmentEntries::ALL), ..Pipeline::default() };
    program(vertex, "out float o; void main() { o = 1.0; }", pipeline)
}

fn counts(program: &Program, positions: &[[f32; 4]], call: &DrawCall, [width, height]: [u32; 2]) -> Canvas<f32> {
    let mut canvas = Canvas::new(Format::R32F, width, height, 0.0);
    draw(program, positions, call, &mut canvas, 2);
    canvas
}

const SQUARE: [[f32; 4]; 4] =
    [[-1.0, -1.0, 0.0, 1.0], [1.0, -1.0, 0.0, 1.0], [-1.0, 1.0, 0.0, 1.0], [1.0, 1.0, 0.0, 1.0]];

fn square() -> DrawCall<'static> {
    DrawCall { topology: Topology::Strip, ..all(&SQUARE) }
}

#[test]
fn coverage_is_exact_and_follows_the_top_left_rule() {
    let (program, mut random) = (counter(POSITION), Random(2));
    for reach in [3i64, 20, 200, 7000].repeat(40) {
        // In 256ths of a pixel, and often on pixel centres.
        let (step, centre) = ([1, 128][random.below(2) as usize], [(); 2].map(|()| i64::from(random.below(128))));
        let points = [(); 3]
            .map(|()| centre.map(|c| 256 * (c - reach) + i64::from(random.below(512 * reach as u32)) / step * step));
        let positions = points.map(|[x, y]| [x as f32 / 16384.0 - 1.0, y as f32 / 16384.0 - 1.0, 0.0, 1.0]);
        let cross =
            |a: [i64; 2], b: [i64; 2], c: [i64; 2]| (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
        let sign = cross(points[0], points[1], points[2]).signum();
        for (x, y, count) in counts(&program, &positions, &all(&positions), [128, 128]).pixels() {
            let is_inside = (0..3).all(|k| {
                let (from, to) = (points[k], points[(k + 1) % 3]);
                let distance = sign * cross(from, to, [x, y].map(|n| 256 * i64::from(n) + 128));
                (distance, sign * (from[1] - to[1]), sign * (to[0] - from[0])) > (0, 0, 0)
            });
            assert_eq!(count, f32::from(is_inside), "({x}, {y}) of {points:?}");
        }
    }
}

#[test]
fn a_clipped_mesh_covers_each_pixel_once() {
    let (program, mut random) = (counter(POSITION), Random(3));
    for (cells, reach) in [(1, 1e4), (3, 900.0), (9, 30.0), (90, 1.1)] {
        let mut get_coordinate = |n: u32| {
            (2.0 * (n as f32 + if n.is_multiple_of(cells) { 0.0 } else { random.between(-0.2, 0.2) }) / cells as f32
                - 1.0)
                * reach
        };
        let positions: Vec<_> = (0..(cells + 1) * (cells + 1))
            .map(|n| {
                [get_coordinate(n % (cells + 1)), get_coordinate(n / (cells + 1)), 0.0, 1.0]
                    .map(|v| v * (1 + n % 3) as f32)
            })
            .collect();
        let strip =
            |row| (0..=cells).flat_map(move |x| [row * (cells + 1) + x, (row + 1) * (cells + 1) + x]).chain([u32::MAX]);
        let indices: Vec<u32> = (0..cells).flat_map(strip).collect();
        let call = DrawCall { topology: Topology::Strip, ..DrawCall::indexed(&indices) };
        assert!(
            counts(&program, &positions, &call, [201, 131]).colors.iter().all(|&count| count == 1.0),
            "{cells} cells"
        );
    }
}

#[test]
fn varyings_survive_clipping_at_the_near_plane() {
    let vertex = "in vec4 p; out vec4 s; noperspective out vec2 n; flat out int f;
        void main() { gl_Position = s = p; n = p.xy / p.w; f = gl_VertexID; }";
    let fragment = "in vec4 s; noperspective in vec2 n; flat in int f; out vec4 o;
        void main() { o = vec4(s.y / s.w, n.y, s.w * gl_FragCoord.w, f + (s.z / s.w * 0.5 + 0.5 - gl_FragCoord.z)); }";
    // A floor that passes behind the eye.
    let positions = [[-9.0, -1.0, 7.0, 8.0], [0.0, -1.0, -4.0, -3.0], [9.0, -1.0, 7.0, 8.0]];
    on_every_target(&[("vert", vertex), ("frag", fragment)], &drawing_to(Format::Rgba32F), |program| {
        let mut canvas = Canvas::new(Format::Rgba32F, 64, 64, [9.0f32; 4]);
        draw(program, &positions, &all(&positions), &mut canvas, 1);
        for (_, y, found) in canvas.pixels() {
            let height = (y as f32 + 0.5) / 32.0 - 1.0;
            assert_near(found, if y < 28 { [height, height, 1.0, 2.0] } else { [9.0; 4] }, 2e-3);
        }
    });
}

#[test]
fn clip_and_cull_distances_remove_what_is_negative() {
    let program = counter(
        "in vec4 p; out float gl_ClipDistance[2]; out float gl_CullDistance[1];
        void main() { gl_Position = p; gl_ClipDistance = float[](p.x, 0.5 - p.y); gl_CullDistance[0] = gl_InstanceID == 1 ? -1.0 : p.x; }",
    );
    for clip_distances in 0..4 {
        for (x, y, count) in
            counts(&program, &SQUARE, &DrawCall { clip_distances, instances: 0..3, ..square() }, [8, 8]).pixels()
        {
            let is_clipped = (clip_distances & 1 != 0 && x < 4) || (clip_distances & 2 != 0 && y >= 6);
            assert_eq!(count, if is_clipped { 0.0 } else { 2.0 });
        }
    }
}

#[test]
fn topologies_keep_their_winding_and_their_last_vertex() {
    let vertex = "in vec4 p; flat out int last; void main() { gl_Position = p; last = gl_VertexID; }";
    let program = program(
        vertex,
        "flat in int last; out ivec4 o; void main() { o = ivec4(last, gl_PrimitiveID, gl_FrontFacing, 1); }",
        drawing_to(Format::Rgba32I),
    );
    let count_fragments = |call: DrawCall| {
        let mut canvas = Canvas::new(Format::Rgba32I, 8, 8, [0i32; 4]);
        draw(&program, &SQUARE, &call, &mut canvas, 1);
        [canvas.at(1, 0), canvas.at(6, 7)]
    };
    assert_eq!(count_fragments(DrawCall { cull: Cull::Back, ..square() }), [[2, 0, 1, 1], [3, 1, 1, 1]]);
    assert_eq!(count_fragments(DrawCall { cull: Cull::Front, ..square() }), [[0; 4]; 2]);
    assert_eq!(
        count_fragments(DrawCall { cull: Cull::Front, front: Winding::Clockwise, ..square() }),
        [[2, 0, 0, 1], [3, 1, 0, 1]]
    );
    assert_eq!(
        count_fragments(DrawCall { topology: Topology::Fan, ..DrawCall::indexed(&[0, 1, 3, 2]) }),
        [[3, 0, 1, 1], [2, 1, 1, 1]]
    );
    assert_eq!(
        count_fragments(DrawCall { base_vertex: -10, vertices: 3..7, ..DrawCall::indexed(&[0, 0, 0, 13, 11, 12, 0]) }),
        [[0; 4], [2, 0, 0, 1]]
    );
}

#[test]
fn the_viewport_and_the_scissor_bound_the_image() {
    let viewport = Some(Viewport { x: -10.0, y: 150.0, width: 160.0, height: -147.0, near: 0.0, far: 1.0 });
    let (scissor, clear) =
        (Some(Rect { x: 5, y: 0, width: 500, height: 140 }), Some(Clear::default().color(0, Format::R32F, [5.0; 4])));
    let large = SQUARE.map(|[x, y, z, w]| [3.0 * x, 3.0 * y, z, w]);
    for (x, y, count) in
        counts(&counter(POSITION), &large, &DrawCall { viewport, scissor, clear, ..square() }, [260, 200]).pixels()
    {
        assert_eq!(count, 5.0 + f32::from((5..150).contains(&x) && (3..140).contains(&y)), "({x}, {y})");
    }
}

#[test]
fn many_instances_and_scattered_indices_are_all_drawn() {
    let mut positions = vec![[f32::NAN; 4]; 5000];
    let indices = [0, 4999, 77, 77, 4999, 3000, 1, 2, 3];
    [0, 4999, 77, 3000].into_iter().zip(SQUARE).for_each(|(index, vertex)| positions[index] = vertex);
    let call = DrawCall { instances: 5..605, ..DrawCall::indexed(&indices) };
    assert_eq!(counts(&counter(POSITION), &positions, &call, [3, 3]).colors, [600.0; 9]);
}

#[test]
fn bad_indices_are_errors() {
    let (program, mut canvas) = (counter(POSITION), Canvas::new(Format::R32F, 2, 2, 0.0f32));
    let mut bindings = program.bindings();
    bindings.set_attribute("p", VertexBuffer::new(&SQUARE)).unwrap();
    let first = DrawCall::indexed(&[0, 1, 2]);
    for call in [
        DrawCall::indexed(&[0, 1, 4]),
        DrawCall::indexed(&[0, 1, u32::MAX]),
        DrawCall { base_vertex: -1, ..first.clone() },
        DrawCall { vertices: 0..6, ..first },
    ] {
        let outcome = Rasterizer::new(2).draw(&bindings.bind().unwrap(), &mut canvas.framebuffer(), &call);
        assert!(matches!(outcome, Err(Error::OutOfRange(_))), "{call:?}");
    }
}

/// Triangles of all sizes, of which some lie in one plane and some are repeated.
fn soup(count: usize) -> Vec<[f32; 4]> {
    let (mut random, mut positions) = (Random(4), Vec::new());
    for n in 0..count {
        let (reach, [x, y]) = (if n % 50 == 0 { 0.9 } else { 0.06 }, [(); 2].map(|()| random.between(-1.0, 1.0)));
        positions.extend([(); 3].map(|()| {
            let (z, w) = (if n % 3 == 0 { 0.25 } else { random.between(-1.1, 1.1) }, random.between(0.5, 2.0));
            [x + random.between(-reach, reach), y + random.between(-reach, reach), z, 1.0].map(|value| value * w)
        }));
        if n % 7 == 0 {
            positions.extend_from_within(positions.len() - 3..);
        }
    }
    positions
}

#[test]
fn the_image_depends_on_neither_threads_nor_target_nor_hidden_surface_removal() {
    let vertex = "in vec4 p; out vec2 v; void main() { gl_Position = p; v = p.xy; }";
    let positions = soup(3500);
    let cases = [
        (Format::Depth32F, Comparison::Less, ""),
        (Format::Depth16, Comparison::GreaterEqual, ""),
        (Format::Depth24, Comparison::LessEqual, "if (fract(v.x * 9.0) < 0.4) discard;"),
    ];
    for (format, compare, discard) in cases {
        let fragment =
            format!("in vec2 v; out vec4 o; void main() {{ o = vec4(v, dFdx(v.x), gl_PrimitiveID); {discard} }}");
        let render_image = |program: &Program, threads| {
            let (mut colors, mut depths) = (vec![[0.0f32; 4]; 99 * 70], vec![0u32; 99 * 70]);
            let framebuffer =
                Framebuffer::new(99, 70).unwrap().with_color(Surface::new(Format::Rgba32F, &mut colors)).unwrap();
            let (mut framebuffer, mut bindings) =
                (framebuffer.with_depth(Surface::new(format, &mut depths)).unwrap(), program.bindings());
            bindings.set_attribute("p", VertexBuffer::new(&positions)).unwrap();
            let clear = Some(Clear::default().depth(if compare == Comparison::GreaterEqual { 0.3 } else { 0.7 }));
            Rasterizer::new(threads)
                .draw(&bindings.bind().unwrap(), &mut framebuffer, &DrawCall { clear, ..all(&positions) })
                .unwrap();
            (colors, depths)
        };
        let pipeline =
            Pipeline { depth: Some(DepthState { format, compare, write: true }), ..drawing_to(Format::Rgba32F) };
        // Blending makes the rasterizer shade every fragment in order, even where it changes nothing.
        let replace = Blend::both(BlendEquation::add(BlendFactor::One, BlendFactor::Zero));
        let colors = vec![ColorState { blend: Some(replace), ..Format::Rgba32F.into() }];
        let expected = render_image(&program(vertex, &fragment, Pipeline { colors, ..pipeline.clone() }), 1);
        assert!(expected.0.iter().filter(|color| color[3] != 0.0).count() > 3000);
        let mut threads = (1..4).cycle();
        on_every_target(&[("vert", vertex), ("frag", &fragment)], &pipeline, |program| {
            assert!(render_image(program, threads.next().unwrap()) == expected, "{format} {compare:?}");
        });
    }
}
