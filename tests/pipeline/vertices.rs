//! Fetching attributes and storing vertices.

use glslc_rs::*;

use crate::{assert_near, on_every_target};

fn shade(bindings: &mut Bindings, vertices: Vertices, count: usize, instance: Instance) -> Result<Vec<Vec<f32>>> {
    let words = bindings.program().reflection().vertex_layout.words();
    let mut output = vec![0.0; count * words];
    bindings.bind()?.shade_vertices(&mut Scratch::default(), vertices, instance, &mut output)?;
    Ok(output.chunks(words).map(<[f32]>::to_vec).collect())
}

#[test]
fn ranges_and_lists_of_any_length_are_shaded() {
    let shader = "in vec2 p; in float offset; out vec3 v;
        void main() { gl_Position = vec4(p, offset, gl_VertexID); v = vec3(gl_InstanceID, gl_BaseVertex, gl_DrawID); }";
    on_every_target(&[("vert", shader)], &Pipeline::default(), |program| {
        let points: Vec<[f32; 3]> = (0..200).map(|n| [n as f32, -n as f32, f32::NAN]).collect();
        let mut bindings = program.bindings();
        bindings.set_attribute("p", VertexBuffer::new(&points)).unwrap();
        bindings
            .set_attribute("offset", VertexBuffer { divisor: 2, ..VertexBuffer::new(&[10.0f32, 11.0, 12.0, 13.0]) })
            .unwrap();
        let instance = Instance { id: 5, base_instance: 1, base_vertex: -3, draw_id: 8 };
        let expected = |n: u32| vec![n as f32, -(n as f32), 13.0, n as f32, 5.0, -3.0, 8.0, 0.0];
        for range in [0..1, 3..67, 7..200, 9..9] {
            let list: Vec<u32> = range.clone().rev().collect();
            let shaded = shade(&mut bindings, Vertices::Range(range.clone()), list.len(), instance).unwrap();
            assert_eq!(shaded, range.map(expected).collect::<Vec<_>>());
            let shaded = shade(&mut bindings, Vertices::List(&list), list.len(), instance).unwrap();
            assert_eq!(shaded, list.into_iter().map(expected).collect::<Vec<_>>());
        }
        for (vertices, room, id) in [
            (Vertices::Range(199..201), 2, 0),
            (Vertices::List(&[0, u32::MAX]), 2, 0),
            (Vertices::Range(0..3), 2, 0),
            (Vertices::Range(0..1), 1, 6),
        ] {
            assert!(matches!(
                shade(&mut bindings, vertices, room, Instance { id, ..instance }),
                Err(Error::OutOfRange(_))
            ));
        }
    });
}

#[test]
fn stored_formats_are_converted() {
    use VertexComponent::*;
    let cases: [(VertexComponent, &[u8], [f32; 2]); 9] = [
        (F16, &[0, 0x3c, 0, 0xc0], [1.0, -2.0]),
        (F64, bytemuck::cast_slice(&[0.5f64, -3.0]), [0.5, -3.0]),
        (I8, &[0xff, 5], [-1.0, 5.0]),
        (I16, &[0, 0x80, 1, 1], [-32768.0, 257.0]),
        (U8, &[0xff, 5], [255.0, 5.0]),
        (U32, &[0, 0, 0, 0x80, 1, 0, 0, 0], [2_147_483_648.0, 1.0]),
        (Snorm8, &[0x80, 0x7f], [-1.0, 1.0]),
        (Unorm8, &[51, 255], [0.2, 1.0]),
        (Unorm16, &[0x33, 0x33, 0, 0], [0.2, 0.0]),
    ];
    for (component, bytes, [x, y]) in cases {
        let attributes = [("p".to_owned(), VertexFormat { component, count: 2 })].into();
        on_every_target(
            &[("vert", "in vec4 p; void main() { gl_Position = p; }")],
            &Pipeline { attributes, ..Pipeline::default() },
            |program| {
                let mut bindings = program.bindings();
                bindings.set_attribute("p", VertexBuffer { bytes, stride: 0, divisor: 0 }).unwrap();
                let shaded = shade(&mut bindings, Vertices::Range(0..9), 9, Instance::default()).unwrap();
                assert_near(shaded[8][..].try_into().unwrap(), [x, y, 0.0, 1.0], 1e-7);
            },
        );
    }
}

#[test]
fn matrices_and_doubles_are_fetched_and_passed_on() {
    let shader = "in dmat2x3 m; flat out double d; void main() { gl_Position = vec4(m[1], m[0].z); d = m[0].x; }";
    on_every_target(&[("vert", shader)], &Pipeline::default(), |program| {
        let (matrices, mut bindings) = ([[0.0f64; 6], [0.1, 2.0, 3.0, 4.0, 5.0, 6.0]], program.bindings());
        assert!(matches!(shade(&mut bindings, Vertices::Range(1..2), 1, Instance::default()), Err(Error::Unbound(_))));
        bindings.set_attribute("m", VertexBuffer::new(&matrices)).unwrap();
        let shaded = shade(&mut bindings, Vertices::Range(1..2), 1, Instance::default()).unwrap().remove(0);
        assert_eq!(shaded[..4], [4.0, 5.0, 6.0, 3.0]);
        assert_eq!(bytemuck::cast::<_, f64>([shaded[4], shaded[5]]), 0.1);
    });
}

#[test]
fn varyings_that_the_fragment_shader_ignores_take_no_room() {
    let vertex = "out vec4 a, b, c; void main() { a = b = c = gl_Position = vec4(1); }";
    let program = crate::compile(
        &[("vert", vertex), ("frag", "in vec4 a, b; out vec4 o; void main() { o = b; }")],
        &Options::default(),
    )
    .unwrap();
    assert_eq!(program.reflection().vertex_layout.words(), 8);
}
