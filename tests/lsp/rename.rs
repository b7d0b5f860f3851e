//! A rename edits every occurrence, or is rejected with the reason.
//!
//! In the sources, `@` stands for an occurrence of `old` that must be edited. The cursor is at the first one.

use serde_json::{Value, json};

use crate::client::{Client, position};

const HEADER: &str = "float @() { return 1.0; }\n";
const INCLUDER: &str = "#version 330\n#include \"h.glsl\"\nvoid main() { gl_FragDepth = @(); }\n";

fn start_client(files: &[(&str, &str)]) -> Client {
    let texts: Vec<String> = files.iter().map(|(_, text)| text.replace('@', "old")).collect();
    let files: Vec<(&str, &str)> = files.iter().zip(&texts).map(|((name, _), text)| (*name, &**text)).collect();
    Client::start(&files, json!({}))
}

fn request_rename(client: &mut Client, (name, text): (&str, &str)) -> Result<Value, String> {
    client.open(name, &text.replace('@', "old"));
    let response = client.ask("rename", name, position(text, "@"), json!({ "newName": "new" }));
    response.map(|mut edit| edit["changes"].take()).map_err(|error| error.message)
}

#[track_caller]
fn assert_renamed_in(client: &mut Client, files: &[(&str, &str)]) {
    let mut expected = json!({});
    for (name, text) in files.iter().filter(|(_, text)| text.contains('@')) {
        let create_edit = |(offset, _)| {
            let prefix = text[..offset].replace('@', "old");
            let [start, end] = ["\0", "old\0"].map(|suffix| position(&(prefix.clone() + suffix), "\0"));
            json!({ "range": { "start": start, "end": end }, "newText": "new" })
        };
        expected[client.uri(name)] = text.match_indices('@').map(create_edit).collect();
    }
    assert_eq!(request_rename(client, files[0]), Ok(expected), "{files:?}");
}

#[track_caller]
fn assert_renamed(files: &[(&str, &str)]) {
    assert_renamed_in(&mut start_client(files), files);
}

#[track_caller]
fn assert_rejected(files: &[(&str, &str)], reason: &str) {
    let message = request_rename(&mut start_client(files), files[0]).unwrap_err();
    assert!(message.contains(reason), "{message}");
}

#[test]
fn inactive_branches_and_macros_are_renamed_by_meaning() {
    for text in [
        "uniform float @;\nvoid main() {\n#if A\n gl_FragDepth = @;\n#elif defined(B)\n#ifdef C\n gl_FragDepth = -@;\n#endif\n#endif\n}",
        "uniform float @;\n#ifdef A\nfloat f(float old) { return old; }\n#endif\nvoid main() { gl_FragDepth = @; }",
        "#ifndef A\nuniform float @;\n#else\nconst float @ = 1.0;\n#endif\nvoid main() { gl_FragDepth = @; }",
        "struct S { float @; };\n#ifdef A\nuniform S s;\n#endif\nvoid main() {\n#if defined(A)\n gl_FragDepth = s.@;\n#endif\n}",
        "void main() { float @ = 1.0;\n#if 0\n @++;\n#endif\n}\nvoid f() { float old; }",
        "uniform float @;\n#define UNUSED (@ * 2.0)\n#define TWICE(old) (old * 2.0)\nvoid main() {}",
        "#define @ 1\n#undef @\n#ifndef @\n#endif\nvoid main() {}",
        "\u{feff}\nuniform float @; // old\r\nvoid main() { /* \u{e9} */ gl_FragDepth = @; }",
    ] {
        assert_renamed(&[("a.frag", text)]);
    }
}

#[test]
fn a_rename_that_would_change_a_meaning_is_rejected() {
    for (text, reason) in [
        ("uniform float @;\n#ifdef A\nuniform float new;\n#endif\nvoid main() {}", "would clash"),
        ("uniform float @;\nvoid main() {\n#ifdef A\nfloat new;\n#endif\n#ifdef B\nold;\n#endif\n}", "would clash"),
        ("#define @ 1\n#ifdef new\n#endif\nvoid main() {}", "would clash"),
        ("uniform float @;\n#define J(a, b) a##b\nvoid main() {\n#ifdef A\nJ(o, ld);\n#endif\n}", "pastes"),
        ("uniform float @, old2;\n#define J(a) a##2\nvoid main() { J(old); }", "a.frag:3"),
        ("uniform float @;\n#define F(new) (new * old)\nvoid main() {}", "a.frag:2"),
        ("uniform float @;\nvoid main() {}\n#if 0\nthe old ) code\n#endif", "a.frag:4"),
    ] {
        assert_rejected(&[("a.frag", text)], reason);
    }
}

#[test]
fn every_kind_of_includer_is_renamed() {
    assert_renamed(&[
        ("h.glsl", HEADER),
        ("a.frag", INCLUDER),
        ("custom.shader", INCLUDER),
        (".hidden/a.frag", &INCLUDER.replace("h.glsl", "../h.glsl")),
        ("conditional.frag", "#ifdef A\n#include \"h.glsl\"\n#endif\nvoid main() {\n#ifdef A\n@();\n#endif\n}"),
        ("computed.frag", "#define PATH \"h.glsl\"\n#include PATH\nvoid main() { @(); }"),
        ("lone.glsl", "#include \"h.glsl\"\nfloat twice() { return 2.0 * @(); }"),
        ("unrelated.frag", "float old() { return 2.0; }\nvoid main() { old(); }"),
    ]);
}

#[test]
fn a_name_that_a_header_takes_from_its_includers_is_renamed_in_all() {
    let shader = "uniform float @;\n#include \"h.glsl\"\nvoid main() {}";
    assert_renamed(&[("a.frag", shader), ("b.frag", shader), ("h.glsl", "float f() { return @; }")]);
}

#[test]
fn an_includer_whose_include_is_not_found_rejects_the_rename() {
    assert_rejected(&[("h.glsl", HEADER), ("other/a.frag", INCLUDER)], "a.frag:3");
}

#[test]
fn the_stages_of_a_program_keep_matching() {
    let vertex = "#version 330\nout float @;\nvoid main() { @ = 1.0; }";
    let fragment = "#version 330\nin float @;\nvoid main() { gl_FragDepth = @; }";
    let [other_vertex, other_fragment] = [vertex, fragment].map(|text| text.replace('@', "old"));
    assert_renamed(&[("a.vert", vertex), ("a.frag", fragment), ("b.vert", &other_vertex), ("b.frag", &other_fragment)]);
    assert_rejected(&[("quad.vert", vertex), ("blur.frag", fragment)], "blur.frag has the same name");
    let both = "#version 330\n#ifndef VERTEX\nin float @;\n#else\nout float @;\n#endif\nvoid main() {}";
    assert_renamed(&[("both.glsl", both)]);
}

#[test]
fn a_closed_file_in_another_encoding_must_be_opened_first() {
    let text = INCLUDER.replace('@', "old");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [text.as_bytes(), b"// caf\xe9"].concat();
    for bytes in [utf16, latin1] {
        let mut client = start_client(&[("h.glsl", HEADER)]);
        std::fs::write(client.path("a.frag"), bytes).unwrap();
        assert!(request_rename(&mut client, ("h.glsl", HEADER)).unwrap_err().contains("a.frag is not UTF-8"));
        client.open("a.frag", &text);
        assert_renamed_in(&mut client, &[("h.glsl", HEADER), ("a.frag", INCLUDER)]);
    }
}

#[cfg(unix)]
#[test]
fn a_file_with_several_paths_is_edited_once() {
    let through_directory = INCLUDER.replace("h.glsl", "link/h.glsl");
    let files =
        [("lib/h.glsl", HEADER), ("lib/a.frag", INCLUDER), ("b.frag", &through_directory), ("c.frag", INCLUDER)];
    let mut client = start_client(&files);
    for (target, name) in [("lib", "link"), ("lib/h.glsl", "h.glsl"), ("c.frag", "d.frag"), ("..", "lib/loop")] {
        std::os::unix::fs::symlink(target, client.path(name)).unwrap();
    }
    assert_renamed_in(&mut client, &files);
    std::fs::hard_link(client.path("c.frag"), client.path("e.frag")).unwrap();
    assert!(request_rename(&mut client, files[0]).unwrap_err().contains("hard links"));
}

#[cfg(unix)]
#[test]
fn a_symlink_to_a_directory_outside_the_workspace_is_searched() {
    let mut client = start_client(&[("h.glsl", HEADER)]);
    let outside = tempfile::tempdir().unwrap();
    let includer = outside.path().canonicalize().unwrap().join("a.frag");
    let text = INCLUDER.replace('@', "old").replace("h.glsl", client.path("h.glsl").to_str().unwrap());
    std::fs::write(&includer, text).unwrap();
    std::os::unix::fs::symlink(outside.path(), client.path("link")).unwrap();
    let changes = request_rename(&mut client, ("h.glsl", HEADER)).unwrap();
    assert_eq!(changes[format!("file://{}", includer.display())][0]["range"]["start"]["line"], 2, "{changes}");
}

#[test]
fn the_search_has_no_limit_on_the_number_of_files() {
    let files = [("h.glsl", HEADER), ("z.frag", INCLUDER)];
    let mut client = start_client(&files);
    for index in 0..21_000 {
        std::fs::File::create(client.path(&format!("{index}.png"))).unwrap();
    }
    assert_renamed_in(&mut client, &files);
}
