use glslc_rs::{Extent, Format, NoIncludes, ObjectFile, Options, Source, Texture};

use crate::{GLSLC, fill, native_targets, run, succeed};

const STRICT: &str = "-O1 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -Wl,--fatal-warnings -I.";
const SWIRL: &str = "$ROOT/examples/c/swirl.frag -o swirl.o --header swirl.h --prefix swirl --sampler tile,filter=nearest,mip_filter=none";

#[test]
fn every_entry_runs_from_c_and_from_cpp() {
    let programs = [
        (
            "scene",
            "$ROOT/tests/c/scene.vert $ROOT/tests/c/scene.frag --sampler albedo,filter=nearest --set depth=on --set entries=rectangles,quads,batches",
        ),
        ("sum", "$ROOT/tests/c/sum.comp --strip-source"),
        ("names", "$ROOT/tests/c/names.frag --set color.0.format=rgba32f"),
    ];
    for target in native_targets() {
        let directory = tempfile::tempdir().unwrap();
        let directory = directory.path();
        for (name, flags) in programs {
            succeed(
                directory,
                GLSLC,
                &format!("{flags} -w --target {target} -o {name}.o --header {name}.h --prefix {name}"),
            );
        }
        for (compiler, language) in [("cc", "-std=gnu11"), ("c++", "-std=c++11 -x c++")] {
            let files = "$ROOT/tests/c/ahead_of_time.c -x none scene.o sum.o names.o -pthread";
            succeed(directory, compiler, &format!("{STRICT} {language} {files} -o test"));
            succeed(directory, directory.join("test").to_str().unwrap(), "");
        }
    }
}

/// Compiles each shader of tests/c with its prefix and flags, then builds and runs `program`, for each target.
fn run_c_test(program: &str, shaders: &[(&str, &str)]) {
    for target in native_targets() {
        let directory = tempfile::tempdir().unwrap();
        let directory = directory.path();
        let mut inputs = format!("$ROOT/tests/c/{program}");
        for (prefix, shader) in shaders {
            let outputs = format!("-o {prefix}.o --header {prefix}.h --prefix {prefix}");
            succeed(directory, GLSLC, &format!("$ROOT/tests/c/{shader} --target {target} {outputs}"));
            inputs += &format!(" {prefix}.o");
        }
        succeed(directory, "cc", &format!("{STRICT} -fcf-protection {inputs} -pthread -o test"));
        succeed(directory, directory.join("test").to_str().unwrap(), "");
    }
}

#[test]
fn a_run_sees_memory_as_it_is() {
    run_c_test("live_memory.c", &[("fill", "live_memory.frag"), ("total", "live_memory.comp")]);
}

#[test]
fn every_instruction_unwinds_and_keeps_the_rules_of_cet() {
    run_c_test("single_step.c", &[("stepped", "single_step.comp --sampler fetched,format=callback")]);
}

#[test]
fn a_run_repeats_only_a_preamble_that_reads_textures_or_blocks() {
    for (color, expected) in [
        ("vec4(sin(weights[index]), table[index], textureSize(t, 0)) + texture(t, gl_FragCoord.xy)", 0),
        ("texture(t, vec2(0.5))", 1),
        ("tint", 1),
    ] {
        let text = format!(
            "#version 330
            uniform sampler2D t; uniform float weights[40]; uniform int index; uniform Block {{ vec4 tint; }};
            const float table[5] = float[](1, 4, 9, 16, 25);
            out vec4 color;
            void main() {{ color = {color}; }}"
        );
        let mut options = Options::default();
        options.set("sampler.t.wrap", "clamp").unwrap();
        let sources = [Source { name: "a.frag", text: &text }];
        let object = ObjectFile::compile(&sources, &options, &NoIncludes, &Default::default()).unwrap();
        assert!(object.c_header().unwrap().contains(&format!("SHADER_MEMORY_PREAMBLES = {expected},")), "{color}");
    }
}

#[test]
fn the_example_draws_what_the_library_does_and_a_stale_header_does_not_link() {
    if native_targets().is_empty() {
        return;
    }
    let directory = tempfile::tempdir().unwrap();
    let (directory, build) =
        (directory.path(), format!("{STRICT} $ROOT/examples/c/ahead_of_time.c swirl.o -o example"));
    succeed(directory, GLSLC, SWIRL);
    succeed(directory, "cc", &build);
    let file = succeed(directory, directory.join("example").to_str().unwrap(), "");

    let texels = [255, 128, 0, 255, 20, 20, 60, 255, 20, 20, 60, 255, 255, 255, 255, 255];
    let tile = Texture::new(Format::Rgba8, Extent::D2 { width: 2, height: 2 }, &texels[..]).unwrap();
    let program = ObjectFile::parse(std::fs::read(directory.join("swirl.o")).unwrap()).unwrap().load().unwrap();
    let mut bindings = program.bindings();
    bindings.set("resolution", [256.0_f32; 2]).unwrap();
    bindings.set("twist", 2.5_f32).unwrap();
    bindings.set_texture("tile", &tile).unwrap();
    let pixels = fill(&mut bindings, 256).unwrap();
    assert!(texels.as_chunks().0.iter().all(|texel| pixels.contains(texel)));
    assert!(pixels.rchunks(256).flatten().flat_map(|pixel| &pixel[..3]).eq(&file["P6 256 256 255\n".len()..]));

    succeed(directory, GLSLC, "$ROOT/examples/c/swirl.frag -o swirl.o --prefix swirl --sampler tile,format=r8");
    assert!(String::from_utf8_lossy(&run(directory, "cc", &build).stderr).contains("swirl_context_"));
}

#[test]
fn invalid_flags_write_nothing() {
    let directory = tempfile::tempdir().unwrap();
    for (flags, words) in [
        ("--sampler tlie,wrap=clamp", "`tile`"),
        ("--sampler tlie,wrap=clamp -S", "`tile`"),
        ("--set attribute.position.count=2", "no vertex input `position`"),
        ("--sampler tile,wrap=edge", "mirror_once"),
        ("--sampler tile", "a name and a state"),
        ("--set depth.comapre=less", "`depth.compare`"),
        ("$ROOT/tests/embedding/stored/version-1.bin", "an object file, not a shader"),
        ("--prefix a-b", "prefix"),
        ("--header ./out.bin", "several files"),
        ("--header missing/a.h", "missing/a.h"),
        ("--header a.h --target interp", "interpreter"),
        ("--strip-source --target interp", "needs its source"),
    ] {
        let output = run(directory.path(), GLSLC, &format!("$ROOT/examples/c/swirl.frag {flags}"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(words), "{flags}: {message}");
        assert_eq!(directory.path().read_dir().unwrap().count(), 0, "{flags}");
    }
}
