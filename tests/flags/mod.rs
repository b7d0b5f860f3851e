//! glslc's flags, and the names that errors list.

use super::{Directory, GOOD, WARNS};

const VERTEX: &str = "#version 330\nvoid main() { gl_Position = vec4(1.0); }\n";
const FRAGMENT: &str = "#version 330\nout vec4 color;\nvoid main() { color = gl_FragCoord; }\n";

#[test]
fn flags_without_effect_on_cpu_code_give_the_same_object() {
    let directory = Directory::with(&[("a.frag", GOOD)]);
    let expected = directory.expect("a.frag -o -", 0, "");
    for flags in [
        "-g -x glsl -xglsl --target-spv=spv1.6 -mfmt=bin -fentry-point=main -fnan-clamp -fmax-id-bound=4194303",
        "-fauto-bind-uniforms -fpreserve-bindings -fhlsl-iomap -fhlsl_functionality1 -fhlsl-16bit-types",
        "-fubo-binding-base 4 -ftexture-binding-base frag 8",
    ] {
        assert_eq!(directory.expect(&format!("{flags} a.frag -o -"), 0, ""), expected, "{flags}");
    }
    directory.expect("-fubo-binding-base a.frag", 2, "expected an optional stage and a number");
    directory.expect("--target-spv=1.5 a.frag", 2, "expected a version such as `spv1.5`");
}

#[test]
fn unsupported_flags_are_rejected_by_name() {
    let directory = Directory::with(&[("a.frag", GOOD)]);
    for flag in
        ["-x hlsl", "-mfmt=c", "-fentry-point=other", "-finvert-y", "-fhlsl-offsets", "-flimit-file", "--show-limits"]
    {
        directory.expect(&format!("{flag} a.frag"), 2, &format!("`{flag}` is not supported"));
    }
    assert!(!directory.path("out.bin").exists());
}

#[test]
fn auto_map_locations_makes_locations_optional_in_vulkan() {
    let shader =
        "#version 450\nin Block { vec4 tint; };\nin vec4 base;\nout vec4 color;\nvoid main() { color = base * tint; }";
    let directory = Directory::with(&[("a.frag", shader)]);
    directory.expect("--target-env=vulkan a.frag", 1, "needs a `location`");
    directory.expect("--target-env=vulkan -fauto-map-locations a.frag", 0, "");
}

#[test]
fn a_stage_flag_applies_to_the_files_after_it() {
    let directory = Directory::with(&[("v.glsl", VERTEX), ("f.glsl", FRAGMENT), ("a.vert", VERTEX)]);
    for command in ["check", "check --link", "-c", "-o a.bin", "render --size 1x1"] {
        directory.expect(&format!("{command} -fshader-stage=vert v.glsl -fshader-stage=frag f.glsl"), 0, "");
        directory.expect(&format!("{command} a.vert -fshader-stage=frag f.glsl"), 0, "");
    }
    assert!(directory.expect("inspect a.bin", 0, "").contains("vertex, fragment"));
    directory.expect("check -fshader-stage=frag f.glsl a.vert", 1, "gl_Position");
    directory.expect("check a.vert f.glsl -fshader-stage=frag", 0, "");
}

#[test]
fn dependency_flags_and_modes_combine_as_in_glslc() {
    let directory = Directory::with(&[("a.frag", WARNS)]);
    assert_eq!(directory.expect("-M -MT $(OUT)/a#b a.frag", 0, ""), "$(OUT)/a#b: a.frag\n");
    assert!(directory.expect("-w -c -S -E a.frag", 0, "").contains("void main"));
}

#[test]
fn an_unknown_name_lists_the_full_names() {
    let with_block = "#version 330\nuniform Block { vec4 tint; };\nout vec4 color;\nvoid main() { color = tint; }";
    let directory = Directory::with(&[("a.frag", with_block)]);
    directory.expect("a.frag --set blend=add", 2, "did you mean `color.N.blend`?");
    directory.expect("a.frag --set color.blend=add", 2, "`color.N.format`, `color.N.blend`, `color.N.write_mask`");
    directory.expect("a.frag --set sampler.t.wrapping=clamp", 2, "`sampler.NAME.filter`, `sampler.NAME.wrap`");
    directory.expect("a.frag --set other=on", 2, "`lenient`, `preamble`, `define.NAME`");
    directory.expect("render a.frag --uniform tnit=1", 2, "`tint` in blocks");
}
