use glslc_rs::raster::{DrawCall, Rasterizer};
use glslc_rs::{Format, Framebuffer, Surface, VertexBuffer};

use crate::{filter, mesh, triangle};

#[test]
fn the_triangle_rasterizer_agrees_with_ours() {
    let mut bindings = triangle::compile().unwrap().bindings();
    bindings.set("distance", 2.0_f32).unwrap();
    bindings.set_attribute("position", VertexBuffer::new(&triangle::POSITIONS)).unwrap();
    bindings.set_attribute("color", VertexBuffer::new(&triangle::COLORS)).unwrap();
    let drawn = triangle::render_image().unwrap();
    let (mut expected, mut depths) = (vec![[0_u8; 4]; drawn.len()], vec![1.0_f32; drawn.len()]);
    let mut framebuffer = Framebuffer::new(triangle::SIZE, triangle::SIZE)
        .and_then(|it| it.with_color(Surface::new(Format::Rgba8, &mut expected)))
        .and_then(|it| it.with_depth(Surface::new(Format::Depth32F, &mut depths)))
        .unwrap();
    Rasterizer::new(1).draw(&bindings.bind().unwrap(), &mut framebuffer, &DrawCall::new(0..6)).unwrap();

    assert!(drawn.iter().filter(|pixel| pixel[3] == 255).count() > drawn.len() / 3);
    let differs = |(one, other): &(&[u8; 4], &[u8; 4])| one.iter().zip(*other).any(|(a, b)| a.abs_diff(*b) > 2);
    // Vertices are snapped in different ways.
    assert!(drawn.iter().zip(&expected).filter(differs).count() < 20);
}

#[test]
fn the_mesh_is_a_ring_with_both_colours_lit_from_the_left() {
    let (pixels, side) = (mesh::render_image().unwrap(), mesh::SIZE as usize);
    let (left, right) = pixels[side * side / 2..][..side].split_at(side / 2);
    assert_eq!([left[0], right[0], right[side / 2 - 1]], [[0; 4]; 3]);
    assert!(pixels.contains(&[255, 128, 0, 255]) && pixels.contains(&[0, 128, 255, 255]));
    // Green is the same all over the texture, so it shows the light alone.
    let greens = |half: &[[u8; 4]]| half.iter().filter(|pixel| pixel[3] > 0).map(|pixel| pixel[1]).collect::<Vec<_>>();
    for across_the_tube in [greens(left), greens(right)] {
        assert!(across_the_tube[10] > 80 && across_the_tube[across_the_tube.len() - 2] < 40, "{across_the_tube:?}");
    }
}

#[test]
fn the_filter_agrees_with_plain_rust() {
    let (original, width, height) = (filter::original(), filter::WIDTH as i32, filter::HEIGHT as i32);
    let edges = filter::edges(&original).unwrap();
    assert!(edges.iter().any(|&edge| edge > 100));
    for (n, &edge) in (0..).zip(&edges) {
        let at = |x: i32, y: i32| {
            f64::from(
                original[((n / width + y).clamp(0, height - 1) * width + (n % width + x).clamp(0, width - 1)) as usize],
            )
        };
        let weighted = |pair: &dyn Fn(i32) -> f64| pair(-1) + 2.0 * pair(0) + pair(1);
        let expected = weighted(&|y| at(1, y) - at(-1, y)).hypot(weighted(&|x| at(x, 1) - at(x, -1))) / 4.0;
        assert!((expected.min(255.0) - f64::from(edge)).abs() < 0.51, "pixel {n}: {edge}, not {expected}");
    }
}
