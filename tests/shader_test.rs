//! Every script under `tests/scripts` passes on every target, and scripts that should fail do, with a reason.

use std::process::Command;

use glslc_rs::{Cancel, NoIncludes, Options, Source, Target, shader_test};

const GREEN: &str = "[require]
GLSL >= 1.30
SIZE 8 4
[fragment shader]
uniform vec2 unused;
void main() { gl_FragColor = vec4(0, gl_FragCoord.x < 6.0 ? 1 : 0, 0, 1); }
[test]
";

fn failures(text: &str) -> Vec<String> {
    let result =
        shader_test::run(Source { name: "a.shader_test", text }, &Options::default(), &NoIncludes, &Cancel::new());
    result.err().unwrap_or_default().iter().map(ToString::to_string).collect()
}

/// Gives the exit status, and all that was printed.
fn test_command(arguments: &[&str]) -> (i32, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_glslc-rs")).arg("test").args(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stderr, output.stdout].concat()).unwrap())
}

fn test_text(text: impl AsRef<[u8]>, flags: &[&str]) -> (i32, String) {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("a.SHADER_TEST"), text).unwrap();
    let path = directory.path().to_str().unwrap();
    let (status, said) = test_command(&[flags, &[path]].concat());
    (status, said.replace(path, ""))
}

#[test]
fn our_scripts_pass() {
    for target in Target::ALL {
        if !target.is_available() {
            eprintln!("skipping {target}");
            continue;
        }
        for level in ["-O", "-O0"] {
            let (status, said) = test_command(&["tests/scripts", "--target", target.name(), level]);
            assert_eq!(status, 0, "on {target} at {level}:\n{said}");
        }
    }
}

#[test]
fn each_failed_probe_is_reported() {
    let commands = "draw rect -1 -1 2 2
        probe all rgb 0 1 0
        probe rgba 5 3 0 1 0 1
        probe rgba 5 3 0 1 0 0.9
        tolerance 0 0 0 0.2
        probe rgba 5 3 0 1 0 0.9
        probe rgb 8 0 0 0 0
        probe depth 0 0 0.5
        ssbo 0 4
        probe ssbo int 0 0 == 1
        probe ssbo int 0 4 == 0";
    assert_eq!(
        failures(&format!("{GREEN}{commands}")),
        [
            "line 9: at pixel (6, 0): expected (0, 1, 0), observed (0, 0, 0)",
            "line 11: at pixel (5, 3): expected (0, 1, 0, 0.9), observed (0, 1, 0, 1)",
            "line 14: 1x1 pixels at (8, 0) are not within the 8x4 target",
            "line 15: at pixel (0, 0): expected (0.5), observed (1)",
            "line 17: at byte 0: expected 1, observed 0",
            "line 18: a number at byte 4 is not within the 4 bytes of ssbo 0",
        ]
    );
}

#[test]
fn the_observed_value_is_on_the_left_of_a_comparison() {
    let setup = "ssbo 0 4\nssbo 0 subdata int 0 5\natomic counters 1\natomic counter 0 0 5";
    for probe in ["probe ssbo int 0 0", "probe atomic counter 0", "probe atomic counter buffer 0 0"] {
        for (holds, fails) in [("< 6", "< 5"), ("<= 5", "<= 4"), ("> 4", "> 5"), (">= 5", ">= 6"), ("!= 4", "!= 5")] {
            assert_eq!(
                failures(&format!("{GREEN}{setup}\n{probe} {holds}\n{probe} {fails}")),
                [format!("line 13: at byte 0: expected a value {fails}, observed 5")]
            );
        }
    }
}

#[test]
fn a_relative_position_is_clamped_to_the_last_pixel() {
    let script = format!("{GREEN}draw rect -1 -1 2 2\nrelative probe rgb (1.5, 2) (0, 1, 0)");
    assert_eq!(failures(&script), ["line 9: at pixel (7, 3): expected (0, 1, 0), observed (0, 0, 0)"]);
}

#[test]
fn errors_are_never_passes() {
    let errors = [
        ("frobnicate 1", "unknown command"),
        ("clear colour 0 0 0 0", "expected the end of the line, not `colour`"),
        ("probe rgba 0 0 1 1 1", "expected a number at the end of the line"),
        ("draw arrays GL_POINTS 0 1", "expected one of GL_TRIANGLES"),
        ("uniform vec2 unusde 1 2", "there is no uniform `unusde`"),
        ("uniform ivec2 unused 1 2", "`unused` is of type `vec2`"),
        ("draw quad", "rect, instanced rect, arrays, arrays instanced"),
        ("probe buffer", "rgba, rgb, depth, all, rect, ssbo, atomic counter"),
        ("link error", "the shaders link, but should not"),
        ("compute 1 1 1", "no compute shader"),
        ("texparameter 2D min linear", "there is no texture"),
        ("texture rgbw 0 (0, 4)", "at least one texel"),
        ("texture rgbw 0 (4000000000, 4000000000)", "exceed the limit of 512 MiB"),
        ("ssbo 0 99999999999", "exceed the limit of 512 MiB"),
        ("[pixel shader]", "unknown section"),
    ];
    for (line, reason) in errors {
        let failures = failures(&format!("{GREEN}{line}"));
        assert!(
            matches!(&failures[..], [only] if only.starts_with("line 8: ") && only.contains(reason)),
            "{line}: {failures:?}"
        );
    }
    assert_eq!(failures(""), ["line 1: the script has no shader section, such as `[fragment shader]`"]);
}

#[test]
fn only_linking_may_fail_where_a_link_error_is_expected() {
    let script = |body: &str, commands: &str| {
        failures(&format!("[vertex shader]\nvoid f();\nvoid main() {{ {body} }}\n{commands}"))
    };
    assert_eq!(script("f();", "[test]\nlink error"), [""; 0]);
    assert_eq!(script("g();", "[test]\nlink error"), ["line 5: a shader does not compile"]);
    assert_eq!(script("f();", ""), ["line 1: the shaders do not link"]);
}

#[test]
fn the_command_shows_places_in_the_script() {
    let (status, said) = test_text(format!("{GREEN}probe rgb 1 2 1 0 0"), &[]);
    let expected = "/a.SHADER_TEST:8: error: at pixel (1, 2): expected (1, 0, 0), observed (0, 0, 0)\n    probe rgb 1 2 1 0 0\n0 passed, 1 failed\n";
    assert_eq!((status, said.as_str()), (1, expected));

    let (status, said) = test_text(GREEN.replace("gl_FragCoord", "nothing"), &["--message-format=short"]);
    assert!(status == 1 && said.contains("/a.SHADER_TEST:6:38: error:"), "{said}");
    assert_eq!(test_command(&["tests/scripts/absent.shader_test"]).0, 2);
    assert_eq!(test_command(&["src"]).0, 2);
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let text = format!("\u{feff}{GREEN}draw rect -1 -1 2 2 # à côté\nprobe rgb 0 0 0 1 0\n").replace('\n', "\r\n");
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16, text.replace('\n', "").as_bytes()] {
        assert_eq!(test_text(bytes, &[]), (0, "1 passed, 0 failed\n".to_owned()));
    }
}

#[test]
fn an_endless_shader_times_out() {
    let endless =
        GREEN.replace("1); }", "1); while (unused.x < gl_FragCoord.x) gl_FragColor *= 0.5; }") + "draw rect -1 -1 2 2";
    let (status, said) = test_text(endless, &["--timeout", "0.2"]);
    assert!(status == 1 && said.contains(":8: error: timed out after 200ms"), "{said}");
}
