//! The `trace` command.

use glslc_rs::Target;
use serde_json::{Value, json};

use super::Directory;

const TOUR: &str = include_str!("tour.frag");

impl Directory {
    fn trace(&self, arguments: &str) -> Value {
        let run = self.run(&format!("trace --json {arguments}"));
        assert_eq!(run.status, 0, "{}", run.stderr);
        serde_json::from_str(&run.stdout).unwrap()
    }

    /// Checks each pixel's trace against the image that `render` makes, and gives the traces.
    fn trace_like_render(&self, arguments: &str, pixels: &[[u32; 2]]) -> Vec<Value> {
        let run = self.run(&format!("render {arguments} -o out.png"));
        assert_eq!(run.status, 0, "{}", run.stderr);
        let rendered = image::open(self.path("out.png")).unwrap().into_rgba8();
        let trace = |&[x, y]: &[u32; 2]| {
            let trace = self.trace(&format!("{arguments} -o out.png --pixel {x},{y}"));
            assert_eq!(trace["color"], json!(rendered[(x, rendered.height() - 1 - y)].0), "at {x},{y}");
            trace
        };
        pixels.iter().map(trace).collect()
    }
}

fn events<'a>(steps: &'a Value, event: &str) -> Vec<&'a Value> {
    steps.as_array().unwrap().iter().filter(|step| step["event"] == event).collect()
}

/// Every value that the steps show under this name.
fn values_of(steps: &Value, name: &str) -> Value {
    let shown = steps.as_array().unwrap().iter().filter_map(|step| step["values"].as_array()).flatten();
    shown.filter(|shown| shown["name"] == name).map(|shown| shown["value"].clone()).collect()
}

#[test]
fn a_trace_shows_lines_calls_and_values_on_every_target() {
    let directory = Directory::with(&[("tour.frag", TOUR)]);
    let trace = |flags: &str| directory.run(&format!("trace tour.frag --size 8x8 --pixel 3,1{flags}")).stdout;
    let expected = trace("");
    insta::assert_snapshot!("tour", expected);
    assert_eq!(trace(" -O0"), expected);
    for target in Target::ALL {
        match target.is_available() {
            true => assert_eq!(trace(&format!(" --target {target}")), expected, "{target}"),
            false => eprintln!("skipped {target}: this CPU lacks it"),
        }
    }
    assert_eq!(trace(" --full").matches("-- iteration ").count(), 2 + 30 + 1);
    directory.write("tour.frag", format!("\u{feff}{}", TOUR.replace('\n', "\r\n")));
    assert_eq!(trace(""), expected);
}

#[test]
fn a_pixel_shows_nothing_of_what_its_neighbours_run() {
    let directory = Directory::with(&[("tour.frag", TOUR)]);
    let traces = directory.trace_like_render("tour.frag --size 7x5", &[[0, 0], [1, 0], [6, 4]]);
    let [first, second, discarded] = [0, 1, 2].map(|n| &traces[n]["fragments"][0]);
    let functions = |steps| events(steps, "call").iter().map(|call| call["function"].clone()).collect::<Value>();
    assert_eq!(functions(first), json!(["firstSquareAbove"]));
    assert_eq!(functions(second), json!(["split", "firstSquareAbove"]));
    assert_eq!(values_of(first, "sum"), json!([0, 1]));
    assert_eq!(values_of(second, "sum"), json!([0, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109]));
    let counts = |steps| events(steps, "loop").iter().map(|start| start["count"].clone()).collect::<Value>();
    assert_eq!([counts(first), counts(second)], [json!([2, 0, 2]), json!([2, 10, 1])]);
    assert_eq!(values_of(first, "hits[0]"), json!([{"depth": 1.0, "cell": [0, -1]}]));
    assert_eq!(events(first, "end")[0]["values"][0]["value"][3], "inf");
    assert_eq!(discarded.as_array().unwrap().last().unwrap()["event"], "discard");
}

#[test]
fn derivatives_and_mip_levels_are_those_of_the_whole_image() {
    let shader = "void mainImage(out vec4 color, vec2 at) {
        float slope = dFdxFine(at.x * at.x);
        color = texture(iChannel0, at * at.yx / 300.0) + 0.1 * sin(iTime + slope);
    }";
    let directory = Directory::with(&[("toy.frag", shader)]);
    let texel = |x: u32, y: u32| image::Rgb([x * 8, y * 8, (x + y) % 2 * 255].map(|channel| channel as u8));
    image::RgbImage::from_fn(32, 32, texel).save(directory.path("noise.png")).unwrap();
    let arguments = "toy.frag -std=450 --size 31x31 --time 2.5 --texture iChannel0=noise.png";
    let traces = directory.trace_like_render(arguments, &[[4, 9], [17, 20], [30, 30]]);
    let slopes: Vec<_> = traces.iter().map(|trace| values_of(&trace["fragments"][0], "slope")).collect();
    assert_eq!(slopes, [json!([10.0]), json!([34.0]), json!([62.0])]);
}

#[test]
fn each_fragment_of_a_mesh_has_its_own_steps() {
    let vertex = "#version 330\nin vec3 position; flat out int layer;
        void main() { layer = int(position.z * 10.0 + 0.5); gl_Position = vec4(position, 1.0); }";
    let fragment = "#version 330\nflat in int layer; out vec4 color;
        void main() { for (int i = 0; i < layer; i++) color.r += 0.25; gl_FragDepth = gl_FragCoord.z; }";
    let triangle = |z: f32| format!("v -1 -1 {z}\nv 1 -1 {z}\nv -1 1 {z}\nf -3 -2 -1\n");
    let mesh = [0.2, 0.1, 0.3].map(triangle).concat();
    let directory = Directory::with(&[("a.vert", vertex), ("a.frag", fragment), ("a.obj", &mesh)]);
    let traces = directory.trace_like_render("a.vert a.frag --mesh a.obj --size 200x100", &[[71, 13], [190, 90]]);
    let counters: Value =
        traces[0]["fragments"].as_array().unwrap().iter().map(|steps| values_of(steps, "i")).collect();
    assert_eq!(counters, json!([[0, 1, 2], [0, 1], [0, 1, 2, 3]]));
    assert_eq!(traces[0]["color"][0], 64);
    assert_eq!(traces[1]["fragments"], json!([]));
}

#[test]
fn steps_in_an_include_name_that_file() {
    let shader = "#version 330\n#include \"half.glsl\"\nout vec4 color;\nvoid main() { color.r = halve(1.0); }";
    let directory =
        Directory::with(&[("a.frag", shader), ("half.glsl", "float halve(float x) {\n    return x / 2.0;\n}\n")]);
    let trace = directory.trace("a.frag --pixel 0,0");
    let location = json!({"event": "return", "file": "half.glsl", "line": 2, "column": 5});
    assert_eq!(events(&trace["fragments"][0], "return"), [&location]);
}

#[test]
fn an_endless_loop_is_traced_until_a_limit() {
    let shader = "#version 330\nout vec4 color;\nvoid main() { mat4 m; while (color.r < 1.0) m += mat4(1.0); }";
    let directory = Directory::with(&[("a.frag", shader)]);
    for (flag, cause) in [("--log-size 1", "limit of 1 MiB"), ("--timeout 0.3 --log-size 1024", "timed out")] {
        let run = directory.run(&format!("trace a.frag --pixel 1,1 {flag}"));
        assert_eq!(run.status, 1);
        assert!(run.stderr.contains(cause), "{}", run.stderr);
        assert!(run.stdout.contains("left out") && run.stdout.lines().count() < 40, "{}", run.stdout);
        assert!(!run.stdout.contains("in the image"));
    }
}

#[test]
fn a_bad_pixel_is_rejected() {
    let directory = Directory::with(&[("tour.frag", TOUR)]);
    for (pixel, message) in [("8,0", "outside the image of 8x8"), ("3", "such as 640,360"), ("1.5,2", "such as")] {
        let run = directory.run(&format!("trace tour.frag --size 8x8 --pixel {pixel}"));
        assert!(run.status == 2 && run.stderr.contains(message), "{}", run.stderr);
    }
}
