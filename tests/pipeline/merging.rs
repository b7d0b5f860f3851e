//! Depth, stencil, blending, write masks and formats.

use std::sync::atomic::{AtomicU32, Ordering};

use glslc_rs::raster::Rasterizer;
use glslc_rs::*;

use crate::{Canvas, assert_near, drawing_to, on_every_target};

const WHITE: &str = "out vec4 o; void main() { o = vec4(1); }";
const COLOR: &str = "uniform vec4 color; out vec4 o; void main() { o = color; }";
const WIDTH: u32 = 70;

fn shade(bindings: &mut Bindings, framebuffer: &mut Framebuffer, primitive: Primitive) {
    let (mut primitives, area) = (Primitives::new(bindings.program()), framebuffer.region());
    primitives.push(&primitive);
    bindings.bind().unwrap().shade_rectangle(&mut Scratch::default(), framebuffer, area, &primitives, 0).unwrap();
}

#[test]
fn every_depth_comparison_works_in_every_format() {
    use Comparison::*;
    // The depth at pixel 32 equals the target's.
    let ramp = Primitive {
        origin: [32.5, 0.0],
        depth: Plane { value: 0.5, dx: 1.0 / 128.0, dy: 0.0 },
        ..Primitive::default()
    };
    for format in [Format::Depth16, Format::Depth24, Format::Depth32F] {
        for (compare, passes) in
            [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always].into_iter().zip(0..)
        {
            let pipeline =
                Pipeline { depth: Some(DepthState { format, compare, write: true }), ..drawing_to(Format::R8) };
            on_every_target(&[("frag", WHITE)], &pipeline, |program| {
                let (mut colors, mut depths) = ([0u8; WIDTH as usize], [0xabu8; 4 * WIDTH as usize]);
                let framebuffer =
                    Framebuffer::new(WIDTH, 1).unwrap().with_color(Surface::new(Format::R8, &mut colors)).unwrap();
                let mut framebuffer = framebuffer.with_depth(Surface::new(format, &mut depths)).unwrap();
                framebuffer.clear(&Clear::default().depth(0.5)).unwrap();
                shade(&mut program.bindings(), &mut framebuffer, ramp);
                for (x, stored) in depths.chunks(format.bytes() as usize).take(colors.len()).enumerate() {
                    let passed = passes >> (x.cmp(&32) as i32 + 1) & 1 == 1;
                    assert_eq!(colors[x] == 255, passed, "{compare:?} at {x}");
                    let depth = match *stored {
                        [low, high] => f32::from(u16::from_le_bytes([low, high])) / 65_535.0,
                        [a, b, c, 0xab] if format == Format::Depth24 => {
                            u32::from_le_bytes([a, b, c, 0]) as f32 / 16_777_215.0
                        }
                        _ => f32::from_le_bytes(stored.try_into().unwrap()),
                    };
                    assert_near([depth], [if passed { 0.25 + x as f32 / 128.0 } else { 0.5 }], 1e-5);
                }
            });
        }
    }
}

#[test]
fn the_shader_can_write_depth() {
    let shader = "out vec4 o; void main() { o = vec4(1); gl_FragDepth = gl_FragCoord.x - 1.0; }";
    on_every_target(
        &[("frag", shader)],
        &Pipeline { depth: Some(DepthState::default()), ..drawing_to(Format::R8) },
        |program| {
            let mut canvas = Canvas::new(Format::R8, 3, 1, 0u8);
            shade(&mut program.bindings(), &mut canvas.framebuffer(), Primitive::default());
            assert_eq!((canvas.colors, canvas.depths), (vec![255, 255, 0], vec![0.0, 0.5, 1.0]));
        },
    );
}

#[test]
fn hidden_fragments_have_side_effects_unless_the_tests_are_early() {
    for (layout, runs, depths) in [("", 2, [1.0, 0.0]), ("layout(early_fragment_tests) in;", 1, [0.5, 0.0])] {
        let shader = format!(
            "{layout} layout(binding = 0) uniform atomic_uint n; void main() {{ atomicCounterIncrement(n); discard; }}"
        );
        on_every_target(
            &[("frag", &shader)],
            &Pipeline { depth: Some(DepthState::default()), ..drawing_to(Format::R8) },
            |program| {
                let (count, mut canvas) =
                    ([AtomicU32::new(0)], Canvas { depths: vec![1.0, 0.0], ..Canvas::new(Format::R8, 2, 1, 0u8) });
                let mut bindings = program.bindings();
                bindings.set_counters(0, &count).unwrap();
                shade(&mut bindings, &mut canvas.framebuffer(), Primitive::default());
                assert_eq!((count[0].load(Ordering::Relaxed), canvas.depths), (runs, depths.to_vec()));
            },
        );
    }
}

#[test]
fn stencil_operations_follow_the_tests_and_the_face() {
    use StencilOperation::*;
    let front = StencilFace {
        compare: Comparison::Less,
        on_stencil_fail: Decrement,
        on_depth_fail: Replace,
        on_pass: Increment,
        read_mask: 0x0f,
        write_mask: 0xff,
    };
    let back = StencilFace {
        compare: Comparison::NotEqual,
        on_stencil_fail: Zero,
        on_depth_fail: Invert,
        on_pass: DecrementWrap,
        read_mask: 0xff,
        write_mask: 0x3f,
    };
    let shader = "out vec4 o; void main() { o = vec4(1); if (gl_FragCoord.x > 5.0) discard; }";
    let (before, depths) = ([0u8, 0x72, 0xff, 9, 9, 9], [1.0f32, 1.0, 1.0, 1.0, 0.0, 1.0]);
    let cases = [
        (true, [0, 0x71, 0xff, 10, 3, 9], [0, 0, 255, 255, 0, 0]),
        (false, [0x3f, 0x40, 0xfe, 8, 0x36, 9], [255, 0, 255, 255, 0, 0]),
    ];
    for format in [Format::Depth24, Format::Depth32F] {
        let (depth, stencil) =
            (Some(DepthState { format, ..DepthState::default() }), Some(StencilState { front, back }));
        on_every_target(&[("frag", shader)], &Pipeline { depth, stencil, ..drawing_to(Format::R8) }, |program| {
            for (front_facing, expected_stencil, expected_colors) in cases {
                let packed = |n: usize| (depths[n] * 16_777_215.0) as u32 | u32::from(before[n]) << 24;
                let mut words =
                    if format == Format::Depth24 { std::array::from_fn(packed) } else { depths.map(f32::to_bits) };
                let (mut colors, mut stencil, mut bindings) = ([0u8; 6], before, program.bindings());
                let framebuffer =
                    Framebuffer::new(6, 1).unwrap().with_color(Surface::new(Format::R8, &mut colors)).unwrap();
                let framebuffer = framebuffer.with_depth(Surface::new(format, &mut words)).unwrap();
                let mut framebuffer = framebuffer.with_stencil(Surface::new(Format::R8Ui, &mut stencil)).unwrap();
                bindings.set_stencil_reference(3, 0x72);
                shade(&mut bindings, &mut framebuffer, Primitive { front_facing, ..Primitive::default() });
                let found = if format == Format::Depth24 { words.map(|word| (word >> 24) as u8) } else { stencil };
                assert_eq!((found, colors), (expected_stencil, expected_colors));
            }
        });
    }
}

#[test]
fn blending_follows_the_equations() {
    use BlendFactor::*;
    let shader = "layout(location = 0) out vec4 a; layout(location = 0, index = 1) out vec4 b;
        void main() { a = vec4(0.5, 0.25, 2, 0.75); b = vec4(0, 1, 0.5, 0.25); }";
    let both = |source, destination, operation| Blend::both(BlendEquation { source, destination, operation });
    let cases = [
        (Blend::ALPHA, [0.625, 0.3125, 1.5, 0.875]),
        (both(Destination, Zero, BlendOperation::Add), [0.5, 0.125, 0.0, 0.375]),
        (both(One, OneMinusConstant, BlendOperation::Subtract), [-0.25, 0.25, 2.0, 0.5]),
        (both(SourceAlphaSaturated, ConstantAlpha, BlendOperation::ReverseSubtract), [0.25, 0.125, -1.0, -0.5]),
        (both(SecondSource, OneMinusSecondSourceAlpha, BlendOperation::Add), [0.75, 0.625, 1.0, 0.5625]),
        (both(Zero, Zero, BlendOperation::Min), [0.5, 0.25, 0.0, 0.5]),
        (both(Zero, Zero, BlendOperation::Max), [1.0, 0.5, 2.0, 0.75]),
    ];
    for (blend, expected) in cases {
        let colors = vec![ColorState { blend: Some(blend), ..Format::Rgba32F.into() }];
        on_every_target(&[("frag", shader)], &Pipeline { colors, ..Pipeline::default() }, |program| {
            let (mut canvas, mut bindings) =
                (Canvas::new(Format::Rgba32F, 3, 3, [1.0f32, 0.5, 0.0, 0.5]), program.bindings());
            bindings.set_blend_constant([0.25, 1.0, 0.0, 0.5]);
            shade(&mut bindings, &mut canvas.framebuffer(), Primitive::default());
            assert_eq!(canvas.colors, [expected; 9], "{blend:?}");
        });
    }
}

#[test]
fn colours_are_clamped_blended_masked_and_packed() {
    let masked = |format: Format| ColorState { write_mask: [true, false, true, false], ..format.into() };
    let cases: [(ColorState, &[u8]); 8] = [
        (Format::Rgba8.into(), &[255, 51, 0, 102]),
        (Format::Bgra8.into(), &[0, 51, 255, 102]),
        (Format::Rgba8Srgb.into(), &[255, 124, 0, 102]),
        (Format::Rgb565.into(), &0b1111_1001_1010_0000_u16.to_le_bytes()),
        (Format::Rgba16F.into(), &[0, 0x40, 0x66, 0x32, 0, 0xbc, 0x66, 0x36]),
        (masked(Format::Bgra8), &[0, 10, 255, 10]),
        (masked(Format::Rg8), &[255, 10]),
        (ColorState { blend: Some(Blend::ADD), ..Format::Rgba8.into() }, &[255, 61, 10, 112]),
    ];
    for (state, expected) in cases {
        on_every_target(&[("frag", COLOR)], &Pipeline { colors: vec![state], ..Pipeline::default() }, |program| {
            let stride = WIDTH as usize * expected.len() + 3;
            let (mut bytes, mut bindings) = (vec![10u8; 2 * stride], program.bindings());
            let surface = Surface::new(state.format, &mut bytes).with_stride(stride);
            bindings.set("color", [2.0f32, 0.2, -1.0, 0.4]).unwrap();
            shade(
                &mut bindings,
                &mut Framebuffer::new(WIDTH, 2).unwrap().with_color(surface).unwrap(),
                Primitive::default(),
            );
            assert_eq!(bytes, [expected.repeat(WIDTH as usize), vec![10; 3]].concat().repeat(2), "{state:?}");
        });
    }
}

#[test]
fn each_output_goes_to_its_own_target() {
    let shader = "layout(location = 0) out vec3 a; layout(location = 2) out ivec2 c; void main() { a = vec3(1, 0, 1); c = ivec2(-5, 6); }";
    let colors = [Format::Rgba8, Format::R8, Format::Rg16I].map(ColorState::from).into();
    on_every_target(&[("frag", shader)], &Pipeline { colors, ..Pipeline::default() }, |program| {
        let (mut a, mut b, mut c) = ([[0u8; 4]; 6], [7u8; 6], [[0i16; 2]; 6]);
        let surfaces = [
            Surface::new(Format::Rgba8, &mut a),
            Surface::new(Format::R8, &mut b),
            Surface::new(Format::Rg16I, &mut c),
        ];
        let mut framebuffer =
            surfaces.into_iter().try_fold(Framebuffer::new(3, 2).unwrap(), Framebuffer::with_color).unwrap();
        Rasterizer::new(1).fill(&program.bindings().bind().unwrap(), &mut framebuffer).unwrap();
        assert_eq!((a, b, c), ([[255, 0, 255, 255]; 6], [7; 6], [[-5, 6]; 6]));
    });
}

#[test]
fn clearing_keeps_to_the_region_and_to_what_is_asked() {
    let (mut colors, mut words) = ([[1u8; 4]; 14], [0x1234_5678u32; 14]);
    let framebuffer = Framebuffer::new(7, 2).unwrap().with_color(Surface::new(Format::Bgra8, &mut colors)).unwrap();
    let mut framebuffer = framebuffer.with_depth(Surface::new(Format::Depth24, &mut words)).unwrap();
    let clear = Clear::default().color(0, Format::Bgra8, [1.0, 0.0, 0.2, 0.0]).stencil(0xee);
    framebuffer.crop(Rect { x: 1, y: 1, width: 5, height: 9 }).clear(&clear).unwrap();
    assert!(matches!(framebuffer.clear(&Clear::default().color(0, Format::R8, [0.0; 4])), Err(Error::Mismatch(_))));
    for n in 0..14 {
        assert_eq!(
            (colors[n], words[n]),
            if (8..13).contains(&n) { ([51, 0, 255, 0], 0xee34_5678) } else { ([1; 4], 0x1234_5678) }
        );
    }
}
