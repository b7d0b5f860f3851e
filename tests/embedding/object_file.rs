#![allow(unsafe_code)]

use glslc_rs::{
    IncludeRequest, IncludedFile, NoIncludes, ObjectFile, ObjectOptions, Options, Program, Scratch, Source, Stage,
    Target, share,
};

use crate::{GLSLC, compile, fill, native_targets, run, succeed};

const WAVES: &str = "#version 330
uniform float scale = 0.3;
out vec4 color;
void main() { color = abs(sin(gl_FragCoord.xyxy * scale + vec4(0, 1, 2, 3))); }";

fn object(name: &str, text: &str, options: &Options, strip_source: bool) -> Vec<u8> {
    let object = ObjectOptions { strip_source, ..ObjectOptions::default() };
    ObjectFile::compile(&[Source { name, text }], options, &NoIncludes, &object).unwrap().into_bytes()
}

fn waves() -> Vec<u8> {
    object("waves.frag", WAVES, &Options::default(), false)
}

fn render_image(program: &Program) -> Vec<[u8; 4]> {
    fill(&mut program.bindings(), 19).unwrap()
}

fn map(bytes: &[u8], target: Target) -> glslc_rs::Result<Program> {
    // SAFETY: the tests' own compiler wrote the code, and it does not run if they have damaged it.
    unsafe { ObjectFile::parse(bytes)?.map(target) }
}

fn position(bytes: &[u8], text: &str) -> usize {
    bytes.windows(text.len()).position(|window| window == text.as_bytes()).unwrap()
}

/// Where a file's manifest lies, and what it says.
pub fn manifest(bytes: &[u8]) -> (std::ops::Range<usize>, serde_json::Value) {
    let start = position(bytes, "{\"compiler\"");
    let mut values = serde_json::Deserializer::from_slice(&bytes[start..]).into_iter();
    let value = values.next().unwrap().unwrap();
    (start..start + values.byte_offset(), value)
}

/// Edits the manifest as another release might have written it, with the right checksum.
fn rewritten(mut bytes: Vec<u8>, old: &str, new: &str) -> Vec<u8> {
    let (at, (json, _)) = (position(&bytes, old), manifest(&bytes));
    bytes[at..][..new.len()].copy_from_slice(new.as_bytes());
    let checksum = format!("{:08x}\n", crc32fast::hash(&bytes[json.clone()]));
    bytes[json.start - checksum.len()..json.start].copy_from_slice(checksum.as_bytes());
    bytes
}

#[track_caller]
fn assert_rejected<T: std::fmt::Debug>(result: glslc_rs::Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn loaded_and_mapped_code_draws_what_compiled_code_does() {
    let expected = render_image(&compile(WAVES, &Options::default()).unwrap());
    assert_eq!(render_image(&ObjectFile::parse(waves()).unwrap().load().unwrap()), expected);
    let stripped = object("waves.frag", WAVES, &Options::default(), true);
    assert!(!String::from_utf8_lossy(&stripped).contains("gl_FragCoord"));
    assert_rejected(ObjectFile::parse(&stripped[..]).unwrap().load(), "stripped");
    for target in native_targets() {
        let program = map(&stripped, target).unwrap();
        assert_eq!((program.target(), render_image(&program)), (target, expected.clone()));
    }
}

#[test]
fn a_mapped_compute_shader_keeps_its_barriers() {
    let text = "#version 430
        layout(local_size_x = 200) in;
        layout(std430) buffer Data { uint data[200]; };
        shared uint turned[200];
        void main() { uint n = gl_LocalInvocationIndex; turned[199u - n] = n; barrier(); data[n] = turned[n]; }";
    for target in native_targets() {
        let mut data = [0_u32; 200];
        let mut bindings = map(&object("a.comp", text, &Options::default(), true), target).unwrap().bindings();
        bindings.set_storage_block("Data", share(&mut data)).unwrap();
        bindings.bind().unwrap().dispatch(&mut Scratch::default(), [1; 3], 0..1).unwrap();
        assert!(data.into_iter().eq((0..200).rev()));
    }
}

#[test]
fn a_file_needs_nothing_that_it_was_compiled_with() {
    let text =
        "#pragma shader_stage(vertex)\n#include \"red\"\nout vec4 o;\nvoid main() { o = vec4(RED, GREEN, blue, 1); }";
    let includes = |_: IncludeRequest| Ok(IncludedFile { name: "red".to_owned(), text: "#define RED 1\n".to_owned() });
    let mut options = Options { target: Target::Interp, ..Options::default() };
    let settings =
        [("stage", "fragment"), ("version", "330"), ("define.GREEN", "0.2"), ("preamble", "float blue = 0.4;")];
    settings.iter().for_each(|(name, value)| options.set(name, value).unwrap());
    let file = ObjectFile::compile(&[Source { name: "-", text }], &options, &includes, &Default::default()).unwrap();
    let program = ObjectFile::parse(file.into_bytes()).unwrap().load().unwrap();
    assert_eq!((program.target(), render_image(&program)[0]), (Target::Auto.resolved(), [255, 51, 102, 255]));

    let toy =
        object("toy.glsl", "void mainImage(out vec4 c, vec2 at) { c = vec4(iTime); }", &Options::default(), false);
    assert!(ObjectFile::parse(toy).unwrap().load().unwrap().reflection().is_shadertoy);
}

#[test]
fn the_bytes_depend_on_the_shader_alone() {
    let saved_elsewhere = format!("\u{feff}// caf\u{e9}\r\n{}", WAVES.replace('\n', "\r\n"));
    assert!(object("/other/NAME.FRAG", &saved_elsewhere, &Options::default(), false) == waves());
    assert_eq!(ObjectFile::parse(waves()).unwrap().targets(), [Target::Avx512, Target::Avx2]);
    let narrow = object("a.frag", WAVES, &Options { target: Target::Avx2, ..Options::default() }, false);
    assert_rejected(map(&narrow, Target::Avx512), "has code for avx2");
}

#[test]
fn bad_files_are_clear_errors() {
    let good = waves();
    for length in (4..good.len()).step_by(13) {
        assert_rejected(ObjectFile::parse(&good[..length]), "truncated");
    }
    let changed = |at: usize, byte: u8| [&good[..at], &[byte], &good[at + 1..]].concat();
    assert_rejected(ObjectFile::parse([]), "empty");
    assert_rejected(ObjectFile::parse(WAVES), "not an object file of glslc-rs");
    assert_rejected(ObjectFile::parse([3, 2, 0x23, 7, 0, 0]), "SPIR-V");
    assert_rejected(ObjectFile::parse(changed(position(&good, ".glslc"), b'_')), "without a .glslc section");
    assert_rejected(ObjectFile::parse(changed(position(&good, "glslc-rs 1") + 9, b'2')), "upgrade");
    assert_rejected(ObjectFile::parse(changed(position(&good, "0.3;"), b'1')), "checksum");
    for target in native_targets() {
        assert_rejected(map(&changed(200, !good[200]), target), "checksum");
    }
}

#[test]
fn another_abi_loads_but_does_not_map() {
    let bytes = rewritten(waves(), "\"abi\":\"", "\"abi\":\"0");
    assert_rejected(map(&bytes, Target::Auto), "load it from its source");
    assert_eq!(ObjectFile::parse(bytes).unwrap().load().unwrap().reflection().stages, [Stage::Fragment]);
    let unknown_setting = ObjectFile::parse(rewritten(waves(), "\"contract\"", "\"contrast\"")).unwrap();
    assert_rejected(unknown_setting.load(), "this release cannot read");
}

#[test]
fn a_stored_key_that_names_nothing_still_loads_but_a_new_one_does_not() {
    let mut options = Options::default();
    options.set("sampler.unused.wrap", "clamp").unwrap();
    let bytes = object("a.frag", &format!("{WAVES} uniform sampler2D unused;"), &options, false);
    let file = ObjectFile::parse(rewritten(bytes, "unused;", "absent;")).unwrap();
    assert_eq!(render_image(&file.load().unwrap()), render_image(&compile(WAVES, &Options::default()).unwrap()));
    options.set("sampler.absnet.wrap", "clamp").unwrap();
    assert_rejected(file.load_with(&options), "no sampler or image `absnet`");
}

#[test]
fn inspect_prints_a_table_or_json() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    succeed(directory, GLSLC, "$ROOT/tests/c/scene.vert $ROOT/tests/c/scene.frag --set depth.write=off --strip-source");
    insta::assert_snapshot!(String::from_utf8(succeed(directory, GLSLC, "inspect out.bin")).unwrap());
    let json: serde_json::Value = serde_json::from_slice(&succeed(directory, GLSLC, "inspect out.bin --json")).unwrap();
    assert_eq!(json["reflection"]["uniform_blocks"][0]["members"][1]["offset"], 16);
    assert_eq!(json["settings"]["depth.write"], "off");
    let rejected = run(directory, GLSLC, "inspect $ROOT/tests/c/scene.vert");
    assert!(
        rejected.status.code() == Some(2) && String::from_utf8_lossy(&rejected.stderr).contains("not an object file")
    );
}
