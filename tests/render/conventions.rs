//! What `render` shares with shader viewers, browsers and OBJ exporters, and the state of object files.

use std::io::BufReader;

use image::{AnimationDecoder, Rgba, RgbaImage};

use super::{Directory, SAMPLING, TOY, VARYING, VERTEX};

fn make_shader(declarations: &str, color: &str) -> String {
    format!("#version 330\n{declarations}\nout vec4 o; void main() {{ o = vec4({color}) / 255.0; }}\n")
}

#[test]
fn viewers_uniforms_are_set() {
    let directory = Directory::with(&[]);
    RgbaImage::new(6, 7).save(directory.path("t.png")).unwrap();
    for (declarations, color, flags, expected) in [
        ("uniform vec2 u_resolution, resolution;", "u_resolution, resolution", "", [5, 3, 5, 3]),
        ("uniform ivec2 RENDERSIZE; uniform vec2 v2Resolution;", "RENDERSIZE, v2Resolution", "", [5, 3, 5, 3]),
        ("uniform vec3 iResolution;", "iResolution, 0", "", [5, 3, 1, 0]),
        ("uniform vec2 r; uniform float t, f;", "r, t, f", " --time 2", [5, 3, 2, 60]),
        ("uniform Frame { vec2 uResolution; float TIME; };", "uResolution, TIME, 0", " --time 4", [5, 3, 4, 0]),
        (
            "uniform sampler2D u_tex0; uniform vec2 u_tex0Resolution;",
            "u_tex0Resolution, 0, 0",
            " --texture u_tex0=t.png",
            [6, 7, 0, 0],
        ),
        ("uniform vec2 resolution;", "resolution, 0, 0", " --uniform resolution=8,9", [8, 9, 0, 0]),
        (
            "uniform vec2 resolution = vec2(20); uniform float Resolution, r;",
            "resolution, Resolution, r",
            "",
            [20, 20, 0, 0],
        ),
    ] {
        directory.write("a.frag", make_shader(declarations, color));
        assert_eq!(directory.render(&format!("a.frag --size 5x3{flags}"))[0], expected, "{declarations}");
        let trace = directory.expect(&format!("trace a.frag --json --pixel 0,0 --size 5x3{flags}"), 0, "");
        assert_eq!(serde_json::from_str::<serde_json::Value>(&trace).unwrap()["color"], serde_json::json!(expected));
    }
}

#[test]
fn shadertoy_shaders_are_recognized_after_preprocessing() {
    let image = "void mainImage(out vec4 c, vec2 p) { c = vec4(HW_PERFORMANCE, iResolution.x, 1u << 2, 0) / 255.0; }\n";
    let directory =
        Directory::with(&[("image.glsl", image), ("main.glsl", "void main() { mainImage(gl_FragColor, vec2(0)); }")]);
    for (shader, expected) in [
        (format!("{image}#if 0\nvoid main() {{}}\n#endif\n// void main() {{}}\n"), [1, 2, 4, 255]),
        ("#include \"image.glsl\"\n".to_owned(), [1, 2, 4, 255]),
        (format!("#define ENTRY mainImage\n{}", image.replace("mainImage", "ENTRY")), [1, 2, 4, 255]),
        (format!("#define HW_PERFORMANCE 9\n{image}"), [9, 2, 4, 255]),
        (image.replace("{ c", "{ st_assert(true); st_assert(iGlobalTime > 1.0, 2); c"), [0, 0, 255, 255]),
        (
            "void mainImage(out vec4 c, vec2 p) { c = vec4(1, 0, 0, 0); }\n#include \"main.glsl\"\n".to_owned(),
            [255, 0, 0, 0],
        ),
    ] {
        directory.write("a.frag", &shader);
        assert_eq!(directory.render("a.frag --size 2x1")[0], expected, "{shader}");
    }
}

#[test]
fn an_object_is_drawn_with_its_pipeline_state() {
    let directory = Directory::with(&[("a.frag", &make_shader("", "255, 102, 0, 51"))]);
    for (setting, expected) in [
        ("color.0.write_mask=ga", [0, 102, 0, 51]),
        ("color.0.blend=alpha", [51, 20, 0, 51]),
        ("color.0.blend=add", [255, 102, 0, 51]),
        ("color.0.format=bgra8", [255, 102, 0, 51]),
        ("color.0.format=rgba8_srgb", [255, 170, 0, 51]),
        ("color.0.format=r32f", [255, 0, 0, 255]),
        ("color.1.format=rgba16f", [255, 102, 0, 51]),
        ("depth=on", [255, 102, 0, 51]),
        ("depth.compare=never", [0; 4]),
        ("stencil.compare=not_equal", [0; 4]),
        ("stencil.compare=equal --set stencil.on_pass=increment --set depth.format=depth24", [255, 102, 0, 51]),
    ] {
        directory.expect(&format!("a.frag --set {setting}"), 0, "");
        // Each repetition must start from cleared attachments.
        assert_eq!(directory.render("out.bin --size 3x2 --bench 2"), [expected; 6], "{setting}");
    }
    directory.write("a.frag", "#version 330\nout uvec4 o; void main() { o = uvec4(1); }");
    directory.expect("a.frag --set color.0.format=rgba8ui", 0, "");
    directory.assert_rejected("out.bin", 2, "colour target 0 has the format rgba8ui");
}

#[test]
fn textures_take_the_formats_of_an_objects_samplers() {
    let directory = Directory::with(&[("a.frag", SAMPLING)]);
    RgbaImage::from_pixel(2, 2, Rgba([170, 255, 0, 51])).save(directory.path("t.png")).unwrap();
    for (format, expected) in [
        ("rgba8_srgb", [103, 255, 0, 51]),
        ("r8", [170, 0, 0, 255]),
        ("bgra8", [170, 255, 0, 51]),
        ("rgba32f", [170, 255, 0, 51]),
    ] {
        directory.expect(&format!("a.frag --sampler t,format={format}"), 0, "");
        assert_eq!(directory.render("out.bin --size 1x1 --texture t=t.png"), [expected], "{format}");
    }
    directory.expect("a.frag --sampler t,format=callback", 0, "");
    directory.assert_rejected("out.bin --texture t=t.png", 2, "the sampler `t` has the format callback");
}

#[test]
fn gif_delays_keep_the_duration_in_browsers() {
    let directory = Directory::with(&[("toy.glsl", TOY)]);
    for (frames, fps, expected) in
        [("0..6", 60, &[20, 30, 20, 30][..]), ("0..12", 240, &[20, 30]), ("0..3", 30, &[30, 40, 30])]
    {
        directory.expect(&format!("render toy.glsl --size 1x1 --frames {frames} --fps {fps} -o a.gif"), 0, "");
        let file = BufReader::new(std::fs::File::open(directory.path("a.gif")).unwrap());
        let frames = image::codecs::gif::GifDecoder::new(file).unwrap().into_frames();
        let delays: Vec<u32> = frames.map(|frame| frame.unwrap().delay().numer_denom_ms().0).collect();
        assert_eq!(delays, expected, "{fps} frames a second");
    }
}

#[test]
fn obj_statements_are_read_as_exporters_write_them() {
    const POSITIONS: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n";
    let directory = Directory::with(&[("a.vert", VERTEX), ("a.frag", VARYING)]);
    let render_mesh = |statements: &str| {
        directory.write("a.obj", format!("{POSITIONS}{statements}"));
        directory.render("a.vert a.frag --size 4x4 --mesh a.obj")
    };
    for statements in [
        "usemtl\nusemtl #123\ng\no\ts\nf 1 2 3 4",
        "# C:\\meshes\\\nmtllib meshes\\\nf 1/1/1 2/2/2 3/3/3 4/4/4\n",
        "vt 0\nvn -nan(ind) 0 0\nf 1/1/0 2/1/ 3/1 4//\nf 1 2\np 1\n",
        "vn 0 0 1\nf 1//1 2//1 3//1\no second\nf 1 3 4\n",
        "f 1 2 3 5\nv -1 1 0\n",
    ] {
        assert_eq!(render_mesh(statements), [[0, 0, 255, 255]; 16], "{statements}");
    }
    assert_eq!(render_mesh("l 1 3 4\nf 1 2 3\n")[0], [0; 4]);
    // An L shape. A fan from its first vertex would cover part of the upper right quadrant.
    let concave = render_mesh("v 1 0 0\nv 0 0 0\nv 0 1 0\nf 5 6 7 4 1 2\n");
    let covered: Vec<bool> = concave.iter().map(|pixel| *pixel == [0, 0, 255, 255]).collect();
    assert_eq!(covered, (0..16).map(|index| index >= 8 || index % 4 < 2).collect::<Vec<_>>());
    for (statements, message) in
        [("v 1,5 0 0", "line 5: `1,5` is not a number"), ("\nf 1 2 9", "line 6: the face uses `v` 9")]
    {
        directory.write("a.obj", format!("{POSITIONS}{statements}"));
        directory.assert_rejected("a.vert a.frag --mesh a.obj", 2, message);
    }
}

#[test]
#[cfg(unix)]
fn watching_follows_the_settings_file() {
    use crate::outputs::{stop_with_signal, wait_until};

    let directory = Directory::with(&[("src/a.frag", &make_shader("#ifndef LEVEL\n#define LEVEL 1\n#endif", "LEVEL"))]);
    let mut child = directory.command("render src/a.frag --size 1x1 --watch").spawn().unwrap();
    let mut wait_for_level = |level: u8| {
        wait_until(&mut child, |_| {
            directory.path("out.png").exists() && directory.read_image("out.png").into_raw() == [level; 4]
        });
    };
    wait_for_level(1);
    for (path, level) in [("glslc-rs.toml", 2), ("glslc-rs.toml", 30), ("src/glslc-rs.toml", 4)] {
        directory.write(path, format!("defines = {{ LEVEL = {level} }}"));
        wait_for_level(level);
    }
    std::fs::remove_file(directory.path("src/glslc-rs.toml")).unwrap();
    wait_for_level(30);
    assert!(stop_with_signal(child, "INT").success());
}

#[test]
#[cfg(target_os = "linux")]
fn loading_a_texture_holds_one_image_and_one_mip_chain() {
    use crate::outputs::{stop_with_signal, wait_until};

    const SIZE: u32 = 2048;
    let measure_peak_bytes = |size: u32| {
        let directory = Directory::with(&[("a.frag", SAMPLING)]);
        RgbaImage::new(size, size).save(directory.path("t.png")).unwrap();
        // `--watch` keeps the process alive after the frame.
        let mut child =
            directory.command("render a.frag --size 1x1 --threads 1 --texture t=t.png --watch").spawn().unwrap();
        wait_until(&mut child, |_| directory.path("out.png").exists());
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        stop_with_signal(child, "INT");
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        1024.0 * peak.trim_end_matches("kB").trim().parse::<f64>().unwrap()
    };
    let ratio = (measure_peak_bytes(SIZE) - measure_peak_bytes(1)) / f64::from(4 * SIZE * SIZE);
    assert!(ratio < 2.8, "the peak is {ratio} times the image");
}

#[test]
fn vulkan_glsl_has_its_origin_at_the_top() {
    let head = "#version 450\nlayout(binding = 0) uniform sampler2D t; layout(location = 0) out vec4 o;";
    let fill = format!(
        "{head} void main() {{ o = vec4(texelFetch(t, ivec2(gl_FragCoord), 0).r, gl_FragCoord.y < 1.0, 0, 1); }}"
    );
    let vertex = "#version 450\nlayout(location = 0) in vec4 position; layout(location = 1) in vec2 texcoord;
        layout(location = 0) out vec2 uv; void main() { gl_Position = position; uv = texcoord; }";
    let textured = format!("{head} layout(location = 0) in vec2 uv; void main() {{ o = texture(t, uv); }}");
    // It covers y below zero, and has the texture's top row.
    let mesh = "v -1 0 0.5\nv 3 0 0.5\nv -1 -4 0.5\nvt 0.5 0.75\nf 1/1 2/1 3/1\n";
    let directory =
        Directory::with(&[("fill.frag", &fill), ("a.vert", vertex), ("a.frag", &textured), ("a.obj", mesh)]);
    RgbaImage::from_fn(1, 2, |_, row| Rgba([10 + row as u8, 0, 0, 255])).save(directory.path("t.png")).unwrap();
    let flags = "--target-env=vulkan --size 1x2 --texture t=t.png,filter=nearest";
    assert_eq!(directory.render(&format!("fill.frag {flags}")), [[10, 255, 0, 255], [11, 0, 0, 255]]);
    assert_eq!(directory.render(&format!("a.vert a.frag --mesh a.obj {flags}")), [[10, 0, 0, 255], [0; 4]]);
}
