//! Warnings and hints say only what is true of the file.

use glslc_rs::{NoIncludes, Source, SourceOptions, check};

fn render_report(text: &str) -> String {
    check(Source { name: "a.frag", text }, &SourceOptions::default(), &NoIncludes).render(false)
}

#[test]
fn a_read_in_a_loop_warns_only_if_the_first_iteration_must_reach_it() {
    for (body, is_warning_expected) in [
        ("if (i == 0) x = 1.; else if (x > 0.) break;", false),
        ("if (i == 0) { x = 1.; continue; } gl_FragDepth = x;", false),
        ("for (int j = 0; j < i; j++) gl_FragDepth += x; x = 1.;", false),
        ("gl_FragDepth = i > 0 ? x : 0.; x = 1.;", false),
        ("switch (i) { case 1: gl_FragDepth = x; } x = 1.;", false),
        ("x += 1.;", true),
        ("for (int j = 0; j < 4; j++) x += 1.;", true),
        ("for (int j = 0; j < 4; j++) { if (j > i) continue; } x += 1.;", true),
        ("if (i == 0) continue; gl_FragDepth = x;", true),
    ] {
        let report = render_report(&format!(
            "#version 330\nvoid main() {{ float x; for (int i = 0; i < 4; i++) {{ {body} }} }}"
        ));
        assert_eq!(report.contains("W0301"), is_warning_expected, "{body}\n{report}");
    }
}

#[test]
fn a_hint_names_what_the_file_lacks() {
    for (text, expected, unexpected) in [
        (
            "#version 450\n#extension GL_EXT_buffer_reference : enable\nlayout(buffer_reference) buffer B { int i; };",
            "needs Vulkan GLSL (`--target-env=vulkan`)",
            "`#extension",
        ),
        (
            "#version 450\nlayout(buffer_reference) buffer B { int i; };",
            "(`--target-env=vulkan`) with `#extension GL_EXT_buffer_reference : enable`",
            "needs `#extension",
        ),
        ("#version 300 es\nout vec4 c;\nprecision highp float;", "applies only to what follows", "put `precision"),
        ("void main() { f(); }\nvoid f();", "move the prototype above", "declare a prototype"),
        ("#version 450\nvoid main() { ivec2(1) + uvec3(1); }", "E0311", "do not mix"),
        ("#version 450\nuniform sampler2DAray s;", "did you mean `sampler2DArray`?", "`sampler2D`"),
        ("#version 200", "110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460, 100, 300 es", "110 to"),
    ] {
        let report = render_report(text);
        assert!(report.contains(expected) && !report.contains(unexpected), "{report}");
    }
}
