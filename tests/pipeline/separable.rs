//! Programs that are linked apart and drawn together.

use glslc_rs::{LinkOptions, LinkedProgram, Options, Result, VertexBuffer};

use crate::{FULL_SCREEN_TRIANGLE, assert_fails, draw_triangle, link, variants};

const VERTEX: &str = "in vec2 position; uniform float gain;
    layout(location = 5) out float located; out float first; flat out int second;
    void main() { located = gain; first = 0.4; second = 153; gl_Position = vec4(position, 0, 1); }";

fn link_alone(stage: &str, text: &str) -> LinkedProgram {
    link(&[(stage, text)], &LinkOptions::default()).unwrap()
}

fn combine_with_fragment(text: &str) -> Result<LinkedProgram> {
    link_alone("vert", VERTEX).combine(&link_alone("frag", text))
}

#[test]
fn inputs_match_by_location_or_name_and_each_program_keeps_its_uniforms() {
    let vertex = link_alone("vert", VERTEX);
    let fragment = link_alone(
        "frag",
        "in vec4 unread; flat in int second; in float first; layout(location = 5) in float renamed;
        uniform vec2 gain; out vec4 color;
        vec4 uncalled() { return unread; }
        void main() { color = vec4(renamed, first, second / 255.0, gain.y); }",
    );
    let combined = vertex.combine(&fragment).unwrap();
    let names: Vec<&str> = combined.reflection().uniforms.iter().map(|uniform| uniform.name.as_str()).collect();
    assert_eq!(names, ["gain", "fragment.gain"]);
    for options in variants() {
        let mut bindings = combined.specialize(&options).unwrap().bindings();
        bindings.set(vertex.uniform("gain").unwrap(), 0.2_f32).unwrap();
        bindings.set(fragment.uniform("gain").unwrap(), [0.0_f32, 0.8]).unwrap();
        bindings.set_attribute("position", VertexBuffer::new(&FULL_SCREEN_TRIANGLE)).unwrap();
        assert_eq!(draw_triangle(&mut bindings).unwrap().at(3, 4), [51, 102, 153, 204]);
    }
    assert_eq!(fragment.specialize(&Options::default()).unwrap().reflection().varyings.len(), 4);
}

#[test]
fn interfaces_that_do_not_match_are_rejected() {
    let read_input =
        |declaration| format!("{declaration} value; out vec4 color; void main() {{ color = vec4(value); }}");
    assert_fails(combine_with_fragment(&read_input("in float")), "has no output for `value`");
    assert_fails(combine_with_fragment(&read_input("layout(location = 6) in float")), "at location 6");
    assert_fails(combine_with_fragment(&read_input("layout(location = 5) flat in int")), "of its type at location 5");

    let vertex = link_alone("vert", VERTEX);
    let compute = link_alone("comp", "layout(local_size_x = 1) in; void main() {}");
    assert_fails(vertex.combine(&vertex), "cannot be combined");
    assert_fails(vertex.combine(&compute), "cannot be combined");
}
