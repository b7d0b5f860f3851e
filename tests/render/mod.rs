//! The `render` command.

mod conventions;

use std::io::{BufRead, BufReader};

use image::{AnimationDecoder, RgbaImage};

use super::Directory;

const GRADIENT: &str = "#version 330\nout vec4 o; void main() { o = vec4(floor(gl_FragCoord.xy) / 255.0, 0, 1); }\n";
const SAMPLING: &str =
    "#version 330\nuniform sampler2D t; out vec4 o; void main() { o = texture(t, gl_FragCoord.xy / 2.0); }\n";
const TOY: &str =
    "void mainImage(out vec4 c, in vec2 p) { c = vec4(iTime * 10.0, iFrame, iResolution.x, 0) / 255.0; }\n";
const ENDLESS: &str =
    "#version 330\nuniform float u; out vec4 o; void main() { o = vec4(0); while (u == 0.0) { o += 1.0; } }\n";
const VERTEX: &str = "#version 330\nin vec4 position; in vec2 texcoord; in vec3 normal; out vec4 v;
    void main() { gl_Position = position; v = vec4(texcoord, normal.z, 1); }\n";
const VARYING: &str = "#version 330\nin vec4 v; out vec4 o; void main() { o = v; }\n";

impl Directory {
    fn read_image(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    /// The pixels, from the top row down.
    #[track_caller]
    fn render(&self, arguments: &str) -> Vec<[u8; 4]> {
        self.expect(&format!("render {arguments}"), 0, "");
        self.read_image("out.png").pixels().map(|pixel| pixel.0).collect()
    }

    #[track_caller]
    fn assert_rejected(&self, arguments: &str, status: i32, words: &str) {
        self.expect(&format!("render {arguments}"), status, words);
    }
}

#[test]
fn the_top_row_has_the_highest_y() {
    let directory = Directory::with(&[("a.frag", GRADIENT)]);
    let expected: Vec<_> = (0..21).rev().flat_map(|y| (0..67).map(move |x| [x, y, 0, 255])).collect();
    for flags in ["--threads 1", "--threads 3", "--target interp -O0"] {
        assert_eq!(directory.render(&format!("a.frag --size 67x21 {flags}")), expected);
    }
    let times: serde_json::Value =
        serde_json::from_str(&directory.run("render a.frag --size 8x8 --bench 2").stdout).unwrap();
    assert!(times["compile_ms"].as_f64() > Some(0.0) && times["frame_ms"].as_f64() > Some(0.0));
}

#[test]
fn uniforms_take_the_types_that_are_declared() {
    let shader = "#version 330\nuniform mat2 m; uniform int n[2]; uniform bool on; uniform float unused;
        layout(std140, row_major) uniform Block { float pad; mat2 b[2]; }; out vec4 o;
        void main() { o = vec4(m[1][0], n[1], on, b[1][1][0]) / 255.0; }";
    let directory = Directory::with(&[("a.frag", shader)]);
    let flags = "--uniform m=1,2,3,4 --uniform n=5,6.0 --uniform on=1 --uniform unused=-1e3 --uniform b[1]=7,8,9,10";
    assert_eq!(directory.render(&format!("a.frag --size 1x1 {flags}")), [[3, 6, 1, 9]]);
    directory.assert_rejected("a.frag --uniform m=1,2,3", 2, "given 3 values, but takes 4");
    directory.assert_rejected("a.frag --uniform n=0.5", 2, "not a 32-bit integer");
    directory.assert_rejected("a.frag --uniform one=1", 2, "no uniform `one`; the program has `on`");
}

#[test]
fn textures_keep_their_way_up_in_sources_and_in_objects() {
    let directory = Directory::with(&[("a.frag", SAMPLING), ("not.png", "text"), ("short.bin", "\x7fEL")]);
    let texels = [[1, 2, 3, 4], [50, 0, 0, 255], [0, 60, 0, 255], [0, 0, 70, 0]];
    RgbaImage::from_raw(2, 2, texels.concat()).unwrap().save(directory.path("a,b.png")).unwrap();
    assert_eq!(directory.render("a.frag --size 2x2 --texture t=a,b.png"), texels);
    assert_eq!(directory.render("a.frag --size 3x1 --texture t=a,b.png,filter=nearest")[2], texels[2]);
    assert_eq!(directory.run("a.frag -o a.bin --set sampler.t.wrap=clamp").status, 0);
    assert_eq!(directory.render("a.bin --size 3x1 --texture t=a,b.png")[2], texels[3]);
    assert_eq!(directory.render("a.bin --size 3x1 --texture t=a,b.png,wrap=repeat")[2], texels[2]);
    directory.assert_rejected("a.frag", 2, "the sampler `t` is read but not bound");
    directory.assert_rejected("a.frag --texture t=not.png", 2, "cannot read not.png");
    directory.assert_rejected("a.frag --texture t=a,b.png -o a,b.png", 2, "also an input");
    directory.assert_rejected("short.bin", 2, "cannot read short.bin");
}

#[test]
fn meshes_are_read_as_tools_write_them() {
    let plain = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\nf 1/1/1 2/2/1 3/3/1\nf 1/1/1 3/3/1 4/4/1\n";
    let exported = "\u{feff}# café\r\nmtllib gone.mtl\r\no far\r\nv -1 -1 .5\r\nv 9 -1 .5\r\nv -1 9 .5\r\nf 1 2 3\r\nl 1 2\r\n\
        o near\r\nv -1 -1 0 1 0 0\r\nv 1 -1 0 1 0 0\r\nv 1 1 0 1 0 0\r\nv -1 1 0 1 0 0\r\nvt 0 0 0\r\nvt 1 0 0\r\nvt 1 1 0\r\nvt 0 1 0\r\n\
        usemtl red\r\ns off\r\nf -4/-4 -3/-3 \\\r\n -2/-2 -1/-1 # a quad\r\n";
    let directory = Directory::with(&[
        ("a.vert", VERTEX),
        ("a.frag", VARYING),
        ("plain.obj", plain),
        ("EXPORTED.OBJ", exported),
        ("bad.obj", "v 0 0 0\nf 1 2 3\n"),
    ]);
    let expected = [[64, 191, 255, 255], [191, 191, 255, 255], [64, 64, 255, 255], [191, 64, 255, 255]];
    for mesh in [" --mesh plain.obj", " --mesh EXPORTED.OBJ", ""] {
        assert_eq!(directory.render(&format!("a.vert a.frag --size 2x2{mesh}")), expected);
    }
    directory.assert_rejected("a.vert a.frag --mesh bad.obj", 2, "cannot read bad.obj");
    directory.assert_rejected("a.vert a.frag --mesh a.frag", 2, "cannot read a.frag");
    directory.assert_rejected("a.frag", 2, "reads `v`, so it needs a vertex shader");
}

#[test]
fn shadertoy_shaders_get_the_time_and_the_size() {
    let directory = Directory::with(&[("toy.glsl", TOY), ("still.frag", GRADIENT)]);
    assert_eq!(directory.render("toy.glsl --size 5x1 --time 2")[0], [20, 60, 5, 255]);
    assert_eq!(directory.render("toy.glsl --size 5x1 --uniform iTime=3")[0], [30, 0, 5, 255]);
    for output in ["f.png", "g%02d.png", "all.gif"] {
        assert_eq!(directory.run(&format!("render toy.glsl --size 1x1 --frames 7..9 --fps 5 -o {output}")).status, 0);
    }
    assert_eq!(
        [directory.read_image("f-0007.png").into_raw(), directory.read_image("g08.png").into_raw()],
        [[14, 7, 1, 255], [16, 8, 1, 255]]
    );
    assert!(!directory.path("f-0009.png").exists());
    let gif =
        image::codecs::gif::GifDecoder::new(BufReader::new(std::fs::File::open(directory.path("all.gif")).unwrap()))
            .unwrap();
    let frames: Vec<_> = gif
        .into_frames()
        .map(|frame| frame.map(|frame| (frame.buffer()[(0, 0)][1], frame.delay().numer_denom_ms())).unwrap())
        .collect();
    assert_eq!(frames, [(7, (200, 1)), (8, (200, 1))]);
    directory.assert_rejected("still.frag --time 1", 2, "no uniform for the time");
}

#[test]
fn an_endless_shader_times_out_and_leaves_the_old_image() {
    let directory = Directory::with(&[("a.frag", ENDLESS), ("out.png", "old")]);
    directory.assert_rejected("a.frag --timeout 0.1", 1, "timed out");
    assert_eq!(directory.read("out.png"), "old");
    directory.assert_rejected("a.frag --size 20000x1", 2, "limit of 16384");
}

#[test]
#[cfg(unix)]
fn watching_survives_errors_and_endless_shaders_until_ctrl_c() {
    let directory = Directory::with(&[("a.frag", "#version 330\n#include \"body.glsl\"\n"), ("body.glsl", "oops")]);
    let mut child =
        directory.command("render a.frag --size 1x1 --watch --timeout 0.1 --message-format short").spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    for (words, shader) in [("error", ENDLESS), ("timed out", GRADIENT)] {
        assert!(lines.any(|line| line.contains(words)));
        directory.write("body.glsl", shader.trim_start_matches("#version 330"));
    }
    assert!(lines.any(|line| line.contains("wrote out.png")));
    assert_eq!(directory.read_image("out.png").into_raw(), [0, 0, 0, 255]);
    let interrupt = std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status();
    assert!(interrupt.unwrap().success() && child.wait().unwrap().success());
}
