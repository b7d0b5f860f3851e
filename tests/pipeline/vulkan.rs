//! The rules by which Vulkan GLSL draws, and the default layouts of blocks.

use glslc_rs::raster::{Cull, DrawCall, Rasterizer, Topology};
use glslc_rs::*;

use crate::{Canvas, compile, drawing_to};

fn create_vulkan_options() -> Options {
    let source = SourceOptions { vulkan: true, ..SourceOptions::default() };
    Options { source, pipeline: drawing_to(Format::R32F), ..Options::default() }
}

/// Draws `value` on a target of 4x4 pixels that starts at -1. `vertex` and `instance` are flat.
fn draw_value(value: &str, positions: &[[f32; 4]], call: &DrawCall) -> Canvas<f32> {
    let vertex = "layout(location = 0) in vec4 p;
        layout(location = 0) flat out int vertex; layout(location = 1) flat out int instance;
        void main() { gl_Position = p; vertex = gl_VertexIndex; instance = gl_InstanceIndex; }";
    let fragment = format!(
        "layout(origin_upper_left) in vec4 gl_FragCoord; layout(location = 0) out float o;
        layout(location = 0) flat in int vertex; layout(location = 1) flat in int instance;
        void main() {{ o = float({value}); }}"
    );
    let program = compile(&[("vert", vertex), ("frag", &fragment)], &create_vulkan_options()).unwrap();
    let mut canvas = Canvas::new(Format::R32F, 4, 4, -1.0);
    let mut bindings = program.bindings();
    bindings.set_attribute("p", VertexBuffer::new(positions)).unwrap();
    Rasterizer::new(1).draw(&bindings.bind().unwrap(), &mut canvas.framebuffer(), call).unwrap();
    canvas
}

/// It is clockwise when row 0 is on top.
fn create_covering_triangle(z: f32) -> [[f32; 4]; 3] {
    [[-1.0, -1.0, z, 1.0], [3.0, -1.0, z, 1.0], [-1.0, 3.0, z, 1.0]]
}

#[test]
fn depth_runs_from_zero_to_w() {
    let draw_depth = |z| draw_value("gl_FragCoord.z", &create_covering_triangle(z), &DrawCall::new(0..3)).at(1, 1);
    assert_eq!([-0.25, 0.0, 0.25, 1.0, 1.25].map(draw_depth), [-1.0, 0.0, 0.25, 1.0, -1.0]);
    // z is zero halfway across the target.
    let slope = [[-1.0, -1.0, -0.25, 1.0], [3.0, -1.0, 0.75, 1.0], [-1.0, 3.0, -0.25, 1.0]];
    assert_eq!(draw_value("1", &slope, &DrawCall::new(0..3)).colors[..4], [-1.0, -1.0, 1.0, 1.0]);
}

#[test]
fn row_zero_is_the_top_for_coordinates_and_winding() {
    let triangle = create_covering_triangle(0.5);
    assert_eq!(draw_value("gl_FragCoord.y", &triangle, &DrawCall::new(0..3)).at(0, 0), 0.5);
    assert_eq!(draw_value("gl_FrontFacing", &triangle, &DrawCall::new(0..3)).at(0, 0), 0.0);
    assert_eq!(draw_value("1", &triangle, &DrawCall { cull: Cull::Back, ..DrawCall::new(0..3) }).at(0, 0), -1.0);
}

#[test]
fn the_first_vertex_is_the_provoking_one() {
    let square = [[-1.0, -1.0, 0.5, 1.0], [1.0, -1.0, 0.5, 1.0], [-1.0, 1.0, 0.5, 1.0], [1.0, 1.0, 0.5, 1.0]];
    let calls = [
        (DrawCall { topology: Topology::Strip, ..DrawCall::new(0..4) }, [0.0, 1.0]),
        (DrawCall { topology: Topology::Fan, ..DrawCall::indexed(&[1, 3, 2, 0]) }, [2.0, 3.0]),
        (DrawCall::indexed(&[2, 0, 1, 3, 2, 1]), [2.0, 3.0]),
    ];
    for (call, expected) in calls {
        let canvas = draw_value("vertex", &square, &DrawCall { cull: Cull::Front, ..call.clone() });
        assert_eq!([canvas.at(0, 0), canvas.at(3, 3)], expected, "{call:?}");
    }
}

#[test]
fn the_instance_index_counts_from_the_base_instance() {
    let call = DrawCall { instances: 5..7, ..DrawCall::new(0..3) };
    assert_eq!(draw_value("instance", &create_covering_triangle(0.5), &call).at(0, 0), 6.0);
}

#[test]
fn a_specialization_id_has_one_value() {
    let constant = "layout(constant_id = 3) const uint WIDTH = 8;";
    let get_size = |declarations: &str| {
        let shader = format!("{declarations} void main() {{}}");
        compile(&[("comp", &shader)], &create_vulkan_options()).map(|program| program.reflection().work_group_size)
    };
    assert_eq!(get_size(&format!("{constant} layout(local_size_y_id = 3) in;")).unwrap(), Some([1, 8, 1]));
    assert_eq!(
        get_size(&format!("layout(local_size_x_id = 3, local_size_x = 2) in; {constant}")).unwrap(),
        Some([8, 1, 1])
    );
    assert_eq!(
        get_size("layout(local_size_x_id = 1, local_size_z_id = 1, local_size_z = 4) in;").unwrap(),
        Some([4, 1, 4])
    );
    let late = format!("layout(local_size_x_id = 3) in; shared uint tile[gl_WorkGroupSize.x]; {constant}");
    assert!(get_size(&late).unwrap_err().to_string().contains("after a use of `gl_WorkGroupSize`"));
}

const BLOCKS: &str = "layout(local_size_x = 1) in;
    uniform Settings { vec4 tint; float gain; };
    buffer Data { float values[3]; };
    void main() { values[1] = gain; }";

#[test]
fn a_storage_block_is_std430_by_default() {
    let mut options = Options::default();
    let get_size =
        |options: &Options| compile(&[("comp", BLOCKS)], options).unwrap().reflection().storage_blocks[0].size;
    assert_eq!(get_size(&options), 12);
    options.set("std140_buffers", "on").unwrap();
    assert_eq!(get_size(&options), 48);
}

#[test]
fn a_std140_block_is_padded_but_its_buffer_need_not_be() {
    let program = compile(&[("comp", BLOCKS)], &Options::default()).unwrap();
    assert_eq!(program.reflection().uniform_blocks[0].size, 32);
    assert!(program.bindings().set_uniform_block("Settings", &[0; 20]).is_ok());
    assert!(program.bindings().set_uniform_block("Settings", &[0; 16]).is_err());
}
