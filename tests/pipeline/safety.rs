//! Whatever the indices and positions, code touches only the memory that it was given.

use glslc_rs::raster::{DrawCall, Rasterizer};
use glslc_rs::*;

use crate::guarded::Guarded;
use crate::{Random, drawing_to, on_every_target};

/// Indices that are small, negative, huge, or such that its product with a stride wraps round to something small.
const WILD_INDEX: &str = "uniform int wild[12];
    int wild_index(uint n) { return wild[n % 12u] + int(n / 12u); }";
const WILD: [i32; 12] = [0, 5, -1, -9, 1000, 1 << 20, 1 << 26, 1 << 28, (1 << 29) - 2, 1 << 30, i32::MAX - 3, i32::MIN];

/// Runs statements for an index that differs by lane, one that does not, and consecutive ones, with inactive lanes too.
fn with_indices(declarations: &str, statements: &str) -> String {
    format!(
        "layout(local_size_x = 37) in; {WILD_INDEX} {declarations}
        layout(std430) buffer Out {{ uint results[]; }};
        uint touch(int i) {{ uint seen = 0u; {statements} return seen; }}
        void main() {{
            uint n = gl_GlobalInvocationID.x, seen = touch(int(n)) | touch(wild[7]) | touch(wild_index(gl_WorkGroupID.x));
            if (n % 3u != 1u) seen |= touch(wild_index(n));
            for (int j = 0; j < 12; j++) seen |= touch(wild[j]) | touch(wild[j] + int(n));
            results[n] = seen;
        }}"
    )
}

/// Gives the bits that any invocation saw.
fn dispatch(bindings: Bindings<'_>, groups: u32) -> u32 {
    let mut results = vec![0u32; 37 * groups as usize];
    let mut bindings = bindings;
    bindings.set("wild", &WILD[..]).unwrap();
    bindings.set_storage_block("Out", share(&mut results)).unwrap();
    Rasterizer::new(1).dispatch(&bindings.bind().unwrap(), [groups, 1, 1]).unwrap();
    results.into_iter().fold(0, |all, each| all | each)
}

#[test]
fn storage_buffers_of_any_size_are_not_overrun() {
    // `head_words` includes the padding that aligns the array.
    for (element, head_words, statements) in [
        ("uint", 1, "seen = items[i]; items[i] = ~0u; atomicOr(items[i], 1u); atomicCompSwap(items[i], 0u, 1u);"),
        ("uvec3", 4, "uvec3 item = items[i]; seen = item[i] | head; items[i] = uvec3(~0u); items[0][i] = head = ~0u;"),
        ("dvec2", 4, "seen = unpackDouble2x32(items[i].y).y; items[i].x = items[items.length() - 1].x;"),
        ("mat3", 4, "seen = floatBitsToUint(items[i][i][i]); items[i][i] = items[1][2];"),
        ("uint[5]", 1, "uint item[5] = items[i]; seen = item[i] | items[1][i]; items[i] = item;"),
    ] {
        let block = format!("layout(std430, row_major) buffer Data {{ uint head; {element} items[]; }};");
        on_every_target(&[("comp", &with_indices(&block, statements))], &Pipeline::default(), |program| {
            for (words, at_end) in [0, 1, 3, 7, 16, 65].into_iter().flat_map(|words| [(words, false), (words, true)]) {
                let (mut memory, mut bindings) = (Guarded::new(), program.bindings());
                let data: &mut [u32] = bytemuck::cast_slice_mut(memory.bytes(4 * words, at_end));
                let is_bound = bindings.set_storage_block("Data", share(data)).is_ok();
                assert_eq!(is_bound, words >= head_words, "{words} words of {element}");
                if is_bound {
                    assert!(dispatch(bindings, 5) != 0 || words < 65, "{element}");
                }
            }
        });
    }
}

#[test]
fn uniform_blocks_and_counters_are_not_overrun() {
    let declarations = "layout(std140) uniform Data { uvec4 a[3]; uint b[2]; } data[2];
        layout(binding = 0) uniform atomic_uint counters[3];";
    let statements = "seen = data[i].a[i][i] | data[1].b[i]; atomicCounterIncrement(counters[i]);";
    on_every_target(&[("comp", &with_indices(declarations, statements))], &Pipeline::default(), |program| {
        for (bytes, at_end) in [0, 4, 66, 68, 80].into_iter().flat_map(|bytes| [(bytes, false), (bytes, true)]) {
            let (mut blocks, mut counters, mut bindings) = (Guarded::new(), Guarded::new(), program.bindings());
            let (block, counters) = (&*blocks.bytes(bytes, at_end), counters.bytes(12, at_end));
            bindings.set_counters(0, share::<u32>(bytemuck::cast_slice_mut(counters))).unwrap();
            let is_bound = ["Data[0]", "Data[1]"].iter().all(|name| bindings.set_uniform_block(name, block).is_ok());
            assert_eq!(is_bound, bytes == 80);
            if is_bound {
                assert_eq!(dispatch(bindings, 3), u32::MAX);
            }
        }
    });
}

/// These lie in memory of the library's own, so a stray read shows as a wrong value, and a far one as a crash.
#[test]
fn indices_stay_inside_variables() {
    let fours = ["4u"; 70].join(", ");
    let declarations = format!(
        "const uint table[] = uint[]({fours}); uniform uint values[] = uint[]({fours}); uniform uint other = 64u;
        shared uint before[9], common_to_all[70], after[9];"
    );
    let statements = "uint small[3], neighbour[300], large[300]; uvec2 pair = uvec2(0u);
        neighbour[i] = before[i] = after[i] = other;
        small[i] = large[i] = pair[i] = common_to_all[i] = 1u;
        seen = table[i] | values[i] | small[~i] | large[~i] | pair[~i] | common_to_all[~i] | (neighbour[i] & 63u);";
    on_every_target(&[("comp", &with_indices(&declarations, statements))], &Pipeline::default(), |program| {
        assert_eq!(dispatch(program.bindings(), 3), 5);
    });
}

#[test]
fn vertices_are_fetched_and_stored_within_their_buffers() {
    use VertexComponent::*;
    for (component, size, count) in [(U8, 1, 1), (Unorm8, 1, 3), (I16, 2, 1), (F16, 2, 3), (F32, 4, 3), (F64, 8, 1)] {
        let pipeline =
            Pipeline { attributes: [("p".into(), VertexFormat { component, count })].into(), ..Pipeline::default() };
        on_every_target(&[("vert", "in vec4 p; void main() { gl_Position = p; }")], &pipeline, |program| {
            let (mut inputs, mut outputs, mut indices) = (Guarded::new(), Guarded::new(), Guarded::new());
            for (length, at_end) in [1, 2, 15, 64, 67].into_iter().flat_map(|length| [(length, false), (length, true)])
            {
                let (stride, mut bindings) = (size * count as usize, program.bindings());
                let bytes = inputs.bytes(stride * length, at_end);
                bindings.set_attribute("p", VertexBuffer { bytes, stride, divisor: 0 }).unwrap();
                let list: &mut [u32] = bytemuck::cast_slice_mut(indices.bytes(4 * length, at_end));
                list.iter_mut().rev().zip(0..).for_each(|(index, n)| *index = n);
                let output: &mut [f32] = bytemuck::cast_slice_mut(outputs.bytes(16 * length, at_end));
                for vertices in [Vertices::Range(0..length as u32), Vertices::List(list)] {
                    output.fill(0.0);
                    let draw = bindings.bind().unwrap();
                    draw.shade_vertices(&mut Scratch::default(), vertices, Instance::default(), output).unwrap();
                    assert!(output.chunks(4).all(|position| position[3] == 1.0), "{length} of {component:?}");
                }
            }
        });
    }
}

fn wild_triangles() -> Vec<[f32; 4]> {
    let sizes = [0.0, 1e-38, 0.3, 0.9, 1.0, 1.0, 1.0, 7.0, 4e4, 1e20, f32::MAX, f32::INFINITY, f32::NAN];
    let mut random = Random(8);
    let mut wild = || sizes[random.below(sizes.len() as u32) as usize].copysign(random.between(-1.0, 2.0));
    let whole_screen = [[-1.0, -1.0, 0.0, 1.0], [3.0, -1.0, 0.0, 1.0], [-1.0, 3.0, 0.0, 1.0]];
    (0..600).map(|_| [(); 4].map(|()| wild())).chain(whole_screen).collect()
}

#[test]
fn wild_triangles_and_quads_stay_inside_the_surfaces() {
    let shaders = [
        ("vert", "in vec4 p; out vec4 v; void main() { v = gl_Position = p; }"),
        ("frag", "in vec4 v; out vec4 o; void main() { if (v.x > 5.0) discard; o = vec4(0); }"),
    ];
    let positions = wild_triangles();
    for (format, depth) in
        [(Format::R8, Format::Depth16), (Format::Rgba8, Format::Depth32F), (Format::Rgba32F, Format::Depth16)]
    {
        let pipeline = Pipeline {
            depth: Some(DepthState { format: depth, compare: Comparison::Always, write: true }),
            stencil: Some(StencilState::default()),
            entries: Some(FragmentEntries::ALL),
            ..drawing_to(format)
        };
        on_every_target(&shaders, &pipeline, |program| {
            let (mut bindings, mut primitives) = (program.bindings(), Primitives::new(program));
            bindings.set_attribute("p", VertexBuffer::new(&positions)).unwrap();
            primitives.push(&Primitive::default());
            let draw = bindings.bind().unwrap();
            for (width, height, at_end) in [(1, 1, false), (1, 1, true), (3, 7, true), (67, 5, false), (67, 5, true)] {
                let [mut colors, mut depths, mut stencils] = [(); 3].map(|()| Guarded::new());
                let bytes = |format: Format| (width * height * format.bytes()) as usize;
                let colors = colors.bytes(bytes(format), at_end);
                let mut framebuffer = Framebuffer::new(width, height)
                    .and_then(|it| it.with_color(Surface::new(format, colors)))
                    .and_then(|it| it.with_depth(Surface::new(depth, depths.bytes(bytes(depth), at_end))))
                    .and_then(|it| {
                        it.with_stencil(Surface::new(Format::R8Ui, stencils.bytes(bytes(Format::R8Ui), at_end)))
                    })
                    .unwrap();
                Rasterizer::new(1).draw(&draw, &mut framebuffer, &DrawCall::new(0..positions.len() as u32)).unwrap();

                let (mut scratch, everything) =
                    (Scratch::default(), Rect { x: 0, y: 0, width: u32::MAX, height: u32::MAX });
                draw.shade_rectangle(&mut scratch, &mut framebuffer, everything, &primitives, 0).unwrap();
                for (x, y, primitive) in
                    [(width - 1, height - 1, 0), (width + 1, 0, 0), (0, 1 << 31, 0), (0, 0, 1 << 28)]
                {
                    let mut quads = Quads::default();
                    quads.push(Quad { x, y, coverage: 15, primitive });
                    draw.shade_quads(&mut scratch, &mut framebuffer, &mut quads, &primitives).unwrap();
                }
                assert!(colors.iter().all(|&byte| byte == 0), "{width}x{height} of {format}");
            }
        });
    }
}
