//! Rectangles, quads and batches.

use std::sync::atomic::{AtomicU32, Ordering};

use glslc_rs::raster::Rasterizer;
use glslc_rs::*;

use crate::{Canvas, assert_near, drawing_to, on_every_target};

fn with_all_entries(format: Format) -> Pipeline {
    Pipeline { entries: Some(FragmentEntries::ALL), ..drawing_to(format) }
}

fn flat(program: &Program) -> Primitives {
    let mut primitives = Primitives::new(program);
    primitives.push(&Primitive::default());
    primitives
}

fn filled(program: &Program, width: u32, height: u32) -> Canvas<[f32; 4]> {
    let mut canvas = Canvas::new(Format::Rgba32F, width, height, [-1.0; 4]);
    Rasterizer::new(2).fill(&program.bindings().bind().unwrap(), &mut canvas.framebuffer()).unwrap();
    canvas
}

#[test]
fn a_rectangle_touches_its_own_pixels_alone() {
    let in_rows = "out uint o; void main() { o = uint(gl_FragCoord.x) + 100u * uint(gl_FragCoord.y); }";
    let in_blocks =
        "out uint o; void main() { o = uint(gl_FragCoord.x * dFdx(gl_FragCoord.x)) + 100u * uint(gl_FragCoord.y); }";
    let in_columns = "out uint o; void main() { float x = floor(gl_FragCoord.x);
        o = uint(sqrt(sqrt(x * x * x * x)) + 0.5) + 100u * uint(gl_FragCoord.y); }";
    for shader in [in_rows, in_blocks, in_columns] {
        on_every_target(&[("frag", shader)], &drawing_to(Format::R32Ui), |program| {
            for (x, y, width, height) in [(0, 0, 83, 19), (3, 5, 70, 9), (1, 1, 1, 1), (80, 17, 50, 50), (90, 0, 4, 4)]
            {
                let (mut canvas, area) = (Canvas::new(Format::R32Ui, 83, 19, u32::MAX), Rect { x, y, width, height });
                let mut bindings = program.bindings();
                bindings
                    .bind()
                    .unwrap()
                    .shade_rectangle(&mut Scratch::default(), &mut canvas.framebuffer(), area, &flat(program), 0)
                    .unwrap();
                for (x, y, found) in canvas.pixels() {
                    let is_inside = (area.x..area.right()).contains(&x) && (area.y..area.top()).contains(&y);
                    assert_eq!(found, if is_inside { x + 100 * y } else { u32::MAX }, "({x}, {y}) for {area:?}");
                }
            }
        });
    }
}

#[test]
fn frag_coord_follows_the_conventions() {
    for (layout, expected) in [
        ("", [2.5, 1.5]),
        ("layout(origin_upper_left) in vec4 gl_FragCoord;", [2.5, 18.5]),
        ("layout(pixel_center_integer) in vec4 gl_FragCoord;", [2.0, 1.0]),
    ] {
        let shader = format!("{layout} out vec4 o; void main() {{ o = gl_FragCoord; }}");
        on_every_target(&[("frag", &shader)], &drawing_to(Format::Rgba32F), |program| {
            assert_eq!(filled(program, 5, 20).at(2, 1), [expected[0], expected[1], 0.5, 1.0]);
        });
    }
}

#[test]
fn coarse_and_fine_derivatives_differ_within_a_quad() {
    let shader = "out vec4 o; void main() { float v = gl_FragCoord.x * gl_FragCoord.y;
        o = vec4(dFdxFine(v), dFdyFine(v), dFdxCoarse(v), dFdyCoarse(v)); }";
    on_every_target(&[("frag", shader)], &drawing_to(Format::Rgba32F), |program| {
        for (x, y, found) in filled(program, 11, 11).pixels() {
            assert_eq!(found, [y, x, y & !1, x & !1].map(|n| n as f32 + 0.5));
        }
    });
}

#[test]
fn planes_interpolate_alike_in_rectangles_and_quads() {
    let shader = "in float s; noperspective in float n; flat in int f; out vec4 o;
        void main() { o = vec4(s, n, f + gl_PrimitiveID + (gl_FrontFacing ? 0 : 100), interpolateAtOffset(s, vec2(0.25, -0.5))); }";
    on_every_target(&[("frag", shader)], &with_all_entries(Format::Rgba32F), |program| {
        let word = |name: &str| {
            program.reflection().varyings.iter().find(|varying| varying.name == name).unwrap().words[0] - 4
        };
        let mut varyings = [Plane::default(); 12];
        varyings[word("s")] = Plane { value: 1.0, dx: 2.0, dy: 3.0 };
        varyings[word("n")] = Plane { value: 5.0, dx: -1.0, dy: 0.5 };
        varyings[word("f")] = Plane::constant(f32::from_bits(7));
        let (inverse_w, mut primitives) = (Plane { value: 2.0, dx: 0.125, dy: 0.0 }, flat(program));
        let primitive = Primitive {
            origin: [1.0, 2.0],
            inverse_w,
            varyings: &varyings,
            id: 30,
            front_facing: false,
            ..Primitive::default()
        };
        let primitive = primitives.push(&primitive);

        let (mut bindings, mut scratch, mut quads) = (program.bindings(), Scratch::default(), Quads::default());
        let (draw, mut canvas) = (bindings.bind().unwrap(), Canvas::new(Format::Rgba32F, 7, 5, [0.0f32; 4]));
        let mut by_quads = canvas.clone();
        draw.shade_rectangle(
            &mut scratch,
            &mut canvas.framebuffer(),
            Rect { x: 0, y: 0, width: 7, height: 5 },
            &primitives,
            primitive,
        )
        .unwrap();
        (0..25).for_each(|n| quads.push(Quad { x: n % 5 * 2, y: n / 5 * 2, coverage: 15, primitive }));
        draw.shade_quads(&mut scratch, &mut by_quads.framebuffer(), &mut quads, &primitives).unwrap();
        assert_eq!(canvas, by_quads);
        for (x, y, found) in canvas.pixels() {
            let (x, y) = (x as f32 - 0.5, y as f32 - 1.5);
            let smooth = |x: f32, y: f32| (1.0 + 2.0 * x + 3.0 * y) / (2.0 + 0.125 * x);
            assert_near(found, [smooth(x, y), 5.0 - x + 0.5 * y, 137.0, smooth(x + 0.25, y - 0.5)], 1e-5);
        }
    });
}

#[test]
fn overlapping_quads_blend_in_their_order() {
    let shader = "out vec4 o; void main() { o = vec4(gl_PrimitiveID, 0, 0, 0.5); }";
    let colors = vec![ColorState { blend: Some(Blend::PREMULTIPLIED), ..Format::R32F.into() }];
    on_every_target(&[("frag", shader)], &Pipeline { colors, ..with_all_entries(Format::R32F) }, |program| {
        let (mut primitives, mut quads, mut random) = (Primitives::new(program), Quads::default(), crate::Random(1));
        let mut canvas = Canvas::new(Format::R32F, 7, 6, 0.0f32);
        let mut expected = canvas.clone();
        for id in 0..200 {
            let primitive = primitives.push(&Primitive { id, ..Primitive::default() });
            let quad = Quad { x: 2 * random.below(5), y: 2 * random.below(3), coverage: random.below(16), primitive };
            quads.push(quad);
            for bit in (0..4).filter(|bit| quad.coverage >> bit & 1 == 1 && quad.x + bit % 2 < 7) {
                let pixel = &mut expected.colors[((quad.y + bit / 2) * 7 + quad.x + bit % 2) as usize];
                *pixel = id as f32 + 0.5 * *pixel;
            }
        }
        program
            .bindings()
            .bind()
            .unwrap()
            .shade_quads(&mut Scratch::default(), &mut canvas.framebuffer(), &mut quads, &primitives)
            .unwrap();
        assert_eq!(canvas, expected);
    });
}

#[test]
fn helper_lanes_give_derivatives_and_have_no_side_effects() {
    let shader = "layout(binding = 0) uniform atomic_uint count; out vec4 o;
        void main() { atomicCounterIncrement(count); float h = gl_HelperInvocation ? 1.0 : 0.0;
            o = vec4(dFdxFine(h), dFdyFine(h), gl_SampleMaskIn[0], 0); if (gl_FragCoord.x > 3.0) discard; }";
    on_every_target(&[("frag", shader)], &with_all_entries(Format::Rgba32F), |program| {
        let (count, mut canvas, mut quads) =
            ([AtomicU32::new(0)], Canvas::new(Format::Rgba32F, 4, 2, [9.0f32; 4]), Quads::default());
        let mut bindings = program.bindings();
        bindings.set_counters(0, &count).unwrap();
        quads.push(Quad { x: 0, y: 0, coverage: 0b0001, primitive: 0 });
        quads.push(Quad { x: 2, y: 0, coverage: 0b1110, primitive: 0 });
        bindings
            .bind()
            .unwrap()
            .shade_quads(&mut Scratch::default(), &mut canvas.framebuffer(), &mut quads, &flat(program))
            .unwrap();
        assert_eq!(count[0].load(Ordering::Relaxed), 4);
        assert_eq!(
            [canvas.at(0, 0), canvas.at(1, 0), canvas.at(2, 1), canvas.at(3, 1)],
            [[1.0, 1.0, 1.0, 0.0], [9.0; 4], [0.0, -1.0, 1.0, 0.0], [9.0; 4]]
        );
        assert_eq!(quads.discarded().collect::<Vec<_>>(), [Quad { x: 2, y: 0, coverage: 0b1010, primitive: 0 }]);
    });
}

#[test]
fn the_sample_mask_drops_fragments() {
    let shader = "out vec4 o; void main() { o = vec4(1); gl_SampleMask[0] = int(gl_FragCoord.x); }";
    on_every_target(&[("frag", shader)], &drawing_to(Format::Rgba32F), |program| {
        assert!(program.reflection().discards);
        assert_eq!(filled(program, 4, 1).colors, [[-1.0; 4], [1.0; 4], [-1.0; 4], [1.0; 4]]);
    });
}

#[test]
fn wild_quads_stay_inside_the_target() {
    on_every_target(&[("frag", "out uint o; void main() { o = 1u; }")], &with_all_entries(Format::R32Ui), |program| {
        let (mut canvas, mut quads) = (Canvas::new(Format::R32Ui, 8, 8, 0u32), Quads::default());
        let wild = [(u32::MAX, 2), (2, u32::MAX), (1 << 31, 1 << 31), (1 << 30, 2), (3, 3), (6, 6)];
        quads.extend_disjoint(wild.map(|(x, y)| Quad { x, y, coverage: u32::MAX, primitive: u32::MAX }));
        let (mut framebuffer, mut bindings) = (canvas.framebuffer(), program.bindings());
        let mut part = framebuffer.crop(Rect { x: 2, y: 2, width: 2, height: 2 });
        bindings.bind().unwrap().shade_quads(&mut Scratch::default(), &mut part, &mut quads, &flat(program)).unwrap();
        assert_eq!(canvas.pixels().filter(|pixel| pixel.2 != 0).collect::<Vec<_>>(), [(3, 3, 1)]);
    });
}

#[test]
fn a_batch_takes_the_callers_inputs_and_gives_coverage() {
    let shader = "in vec2 v; uniform float gain; layout(location = 1) out vec2 o;
        void main() { o = vec2(v.x * gain, dFdx(v.y)); gl_FragDepth = gl_FragCoord.z * 0.5; if (int(v.x) % 3 == 0) discard; }";
    on_every_target(&[("frag", shader)], &with_all_entries(Format::Rgba8), |program| {
        let (mut batch, words) = (Batch::new(program), &program.reflection().varyings[0].words);
        batch.inputs()[2] = [0.5; Batch::SIZE];
        batch.inputs()[words[0]] = std::array::from_fn(|n| n as f32);
        batch.inputs()[words[1]] = std::array::from_fn(|n| 7.0 * n as f32);
        let mut bindings = program.bindings();
        bindings.set("gain", 2.0f32).unwrap();
        let (draw, kept) = (bindings.bind().unwrap(), (0..64).filter(|n| n % 3 != 0).fold(0, |bits, n| bits | 1 << n));
        for coverage in [0b10, u64::MAX, 0xf0f0_1234_8000_0001, 0] {
            let left = draw.shade_batch(&mut Scratch::default(), &mut batch, coverage).unwrap();
            assert_eq!(left, coverage & kept);
            for n in (0..64).filter(|n| left >> n & 1 == 1) {
                assert_eq!(
                    [batch.colors()[1][0][n], batch.colors()[1][1][n], batch.depths()[n]],
                    [2.0 * n as f32, 7.0, 0.25]
                );
            }
        }
    });
}
