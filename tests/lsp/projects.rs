use serde_json::json;

use crate::client::{Client, position};
use crate::{NONE, codes, get_full_capabilities, lines, strings};

const HEADER: &str = "#pragma once\nfloat scaled(float x) { return x * scale; }\n";
const USER: &str = "#version 330\nuniform float scale;\n#include \"lib/util.glsl\"\nout vec4 c;\nvoid main() { c = vec4(scaled(1.0)); }\n";

fn project() -> Client {
    Client::start(&[("lib/util.glsl", HEADER), ("a.frag", USER), ("b.frag", USER)], get_full_capabilities())
}

#[test]
fn an_error_in_an_unsaved_header_shows_there_and_at_the_include() {
    let mut client = project();
    assert_eq!(codes(client.open("a.frag", USER)), NONE);
    assert_eq!(codes(client.open("lib/util.glsl", HEADER)), NONE);
    let in_header = client.change("lib/util.glsl", json!({ "text": HEADER.replace("* scale", "* absent") }));
    assert_eq!((lines(&json!(in_header)), codes(in_header)), (vec![1], vec!["E0300".to_owned()]));
    let at_include = &client.diagnostics[&client.uri("a.frag")]["diagnostics"];
    assert_eq!(lines(at_include), [2]);
    assert_eq!(at_include[0]["relatedInformation"][0]["location"]["uri"], client.uri("lib/util.glsl"));

    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri("lib/util.glsl") } }));
    assert_eq!(codes(client.next_diagnostics("a.frag")), NONE);
    assert_eq!(codes(client.next_diagnostics("lib/util.glsl")), NONE);
}

#[test]
fn a_header_that_appears_on_disk_is_found() {
    let mut client = Client::start(&[("lib/other.glsl", "")], json!({}));
    assert_eq!(codes(client.open("a.frag", USER)), ["E0115"]);
    std::fs::write(client.path("lib/util.glsl"), HEADER).unwrap();
    client.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [{ "uri": client.uri("lib/util.glsl"), "type": 1 }] }),
    );
    assert_eq!(codes(client.next_diagnostics("a.frag")), NONE);
}

#[test]
fn navigation_crosses_files_that_are_not_open() {
    let mut client = project();
    client.open("a.frag", USER);
    let mut ask =
        |method, needle| client.ask(method, "a.frag", position(USER, needle), json!({ "newName": "grown" })).unwrap();
    let (definition, include, references) =
        (ask("definition", "($scaled"), ask("definition", "lib/$util"), ask("references", "($scaled"));
    let (renamed, paths) = (ask("rename", "($scaled"), ask("completion", "lib/$util"));
    assert_eq!([&definition["uri"], &include["uri"]], [&client.uri("lib/util.glsl"); 2]);
    assert_eq!(strings(&references, "/uri"), ["a.frag", "b.frag", "lib/util.glsl"].map(|name| client.uri(name)));
    assert_eq!(renamed["changes"].as_object().unwrap().len(), 3);
    assert_eq!(strings(&paths["items"], "/label"), ["util.glsl"]);
    let symbols = client.request("workspace/symbol", json!({ "query": "scld" })).unwrap();
    assert_eq!(strings(&symbols, "/location/uri"), [client.uri("lib/util.glsl")]);
}

#[test]
fn a_header_is_checked_in_a_shader_that_includes_it_or_else_permissively() {
    let mut client = project();
    client.open("lib/util.glsl", HEADER);
    let definition = client.ask("definition", "lib/util.glsl", position(HEADER, "* $scale"), json!({})).unwrap();
    assert_eq!(definition["uri"], client.uri("a.frag"));
    assert_eq!(
        codes(client.open("lone.glsl", "uint f(Unknown u) { return given(u) + uint(gl_FragCoord.x) << 1u; }")),
        NONE
    );
    assert_eq!(codes(client.open("wrong.glsl", "float f() { return vec3(1.0) * vec2(1.0); }")), ["E0311"]);
}

#[test]
fn vulkan_shadertoy_and_unknown_extensions_give_no_false_errors() {
    let vulkan = "#version 450\nlayout(set = 0, binding = 0) uniform texture2D t;\nlayout(set = 0, binding = 1) uniform sampler s;
        layout(push_constant) uniform P { vec2 uv; };\nlayout(location = 0) out vec4 c;\nvoid main() { c = texture(sampler2D(t, s), uv); }";
    let toy = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / iResolution.xy) * iTime; }";
    let unknown = "#version 460\n#extension GL_EXT_ray_tracing : require\nlayout(location = 0) rayPayloadEXT vec3 hit;
        void main() { hit = vec3(gl_LaunchIDEXT); ignoreIntersectionEXT; traceRayEXT(hit); }";
    let mut client = Client::start(&[("gl/glslc-rs.toml", "dialect = 'opengl'")], json!({}));
    assert_eq!(codes(client.open("vulkan.frag", vulkan)), NONE);
    assert_ne!(codes(client.open("gl/vulkan.frag", vulkan)), NONE);
    assert_eq!(codes(client.open("toy.glsl", toy)), NONE);
    for name in ["rays.rgen", "rays.comp"] {
        let said = client.open(name, unknown);
        assert_eq!((said.len(), &said[0]["severity"]), (1, &json!(2)), "{said:?}");
    }
}

#[test]
fn the_syntax_of_vulkans_extensions_gives_no_false_errors() {
    let extensions = [
        "nonuniform_qualifier",
        "control_flow_attributes",
        "debug_printf",
        "buffer_reference",
        "shader_explicit_arithmetic_types",
    ];
    let text = extensions
        .iter()
        .fold("#version 460\n".to_owned(), |text, name| text + "#extension GL_EXT_" + name + " : require\n")
        + r#"layout(buffer_reference) buffer Node;
        layout(buffer_reference) buffer Node { Node next; int value; };
        layout(push_constant) uniform Push { uint64_t address; };
        layout(binding = 0) uniform sampler2D maps[];
        layout(location = 0) out vec4 color;
        void main() {
            nonuniformEXT int index = Node(address + 8ul).next.value;
            [[unroll]] for (int i = 0; i < 2; i++) color += texture(maps[nonuniformEXT(index)], vec2(0.5hf));
            debugPrintfEXT("index \"%d\"", index);
        }"#;
    assert_eq!(Client::start(&[], json!({})).open("a.frag", &text), [serde_json::Value::Null; 0]);
}

#[test]
fn settings_apply_as_they_are_typed() {
    let settings = "version = 330\n[[files]]\npattern = 'fx/*.glsl'\nstage = 'fragment'\ndefines = { N = 2 }\npreamble = 'out vec4 c;'\n";
    let mut client = Client::start(&[("glslc-rs.toml", settings)], json!({}));
    assert_eq!(codes(client.open("fx/a.glsl", "void main() { c = vec4(N << 1); }")), NONE);
    assert_eq!(codes(client.open("glslc-rs.toml", settings)), NONE);
    client.change("fx/a.glsl", json!({ "text": "void main() { c = vec4(N << 2); }" }));
    client.notify("textDocument/didChange", json!({
        "textDocument": { "uri": client.uri("glslc-rs.toml"), "version": 1 }, "contentChanges": [{ "text": settings.replace("N =", "M =") }],
    }));
    assert_eq!(codes(client.next_diagnostics("fx/a.glsl")), ["E0300"]);
    client.next_diagnostics("glslc-rs.toml");
    let error = client.change("glslc-rs.toml", json!({ "text": settings.replace("stage", "stag") }));
    assert_eq!(lines(&json!(error)), [3]);
}

#[test]
fn watchers_cover_the_files_that_are_included() {
    for (relative_patterns, expected) in [(false, "**/lib/table[[]1[]].hpp"), (true, "lib/table[[]1[]].hpp")] {
        let support = json!({ "dynamicRegistration": true, "relativePatternSupport": relative_patterns });
        let capabilities = json!({ "workspace": { "didChangeWatchedFiles": support } });
        let mut client = Client::start(&[("lib/table[1].hpp", "")], capabilities);
        let text = "#version 330\n#include \"lib/table[1].hpp\"\nvoid main() {}";
        assert_eq!(codes(client.open("a.frag", text)), NONE);
        let (_, params) = client.received.iter().rfind(|(method, _)| method == "client/registerCapability").unwrap();
        let watchers = params["registrations"][0]["registerOptions"]["watchers"].as_array().unwrap();
        let pointer = if relative_patterns { "/globPattern/pattern" } else { "/globPattern" };
        assert!(watchers.iter().any(|watcher| watcher.pointer(pointer) == Some(&json!(expected))), "{watchers:?}");

        std::fs::remove_dir_all(client.path("lib")).unwrap();
        client
            .notify("workspace/didChangeWatchedFiles", json!({ "changes": [{ "uri": client.uri("lib"), "type": 3 }] }));
        assert_eq!(codes(client.next_diagnostics("a.frag")), ["E0115"]);
    }
}

#[test]
fn a_revision_has_the_stage_and_includes_of_its_file_but_does_not_replace_it() {
    let shader = "#version 330\n#include \"size.glsl\"\nvoid main() { gl_PointSize = SIZE; }";
    let mut client = Client::start(&[("size.glsl", "#define SIZE 2.0\n")], json!({}));
    let get_revision_uri = |name| client.uri(name).replace("file://", "git:") + "?ref=a/b";
    let [header_revision, shader_revision] = ["size.glsl", "a.vert"].map(get_revision_uri);
    assert_eq!(codes(client.open_uri(&header_revision, "#define OLD_SIZE 2.0\n")), NONE);
    assert_eq!(codes(client.open_uri(&shader_revision, shader)), NONE);
    assert_eq!(codes(client.open("a.vert", shader)), NONE);
    assert_eq!(codes(client.open_uri("remote://host/no/such/directory/a.vert", shader)), NONE);
    let edit = client.ask("rename", "a.vert", position(shader, "$SIZE"), json!({ "newName": "WIDTH" })).unwrap();
    assert_eq!(edit["changes"].as_object().unwrap().len(), 2, "{edit}");
}

#[test]
fn closing_clears_diagnostics_under_the_uri_of_the_client() {
    let mut client = Client::start(&[], json!({}));
    for uri in ["untitled:Untitled-1".to_owned(), client.uri("%61+b.frag")] {
        assert_eq!(codes(client.open_uri(&uri, "void main() { absent; }")), ["E0300"]);
        client.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
        assert_eq!(codes(client.wait_for_diagnostics(&uri)), NONE);
    }
}

#[test]
fn workspace_symbols_are_not_truncated() {
    let text: String = (0..1500).map(|index| format!("const int item{index} = 0;\n")).collect();
    let mut client = Client::start(&[("a.glsl", &text)], json!({}));
    let symbols = client.request("workspace/symbol", json!({ "query": "item" })).unwrap();
    assert_eq!(symbols.as_array().unwrap().len(), 1500);
}

#[cfg(target_os = "linux")]
#[test]
fn an_unreadable_file_is_reported_by_every_search() {
    let mut client = project();
    // Even root cannot read a file whose path exceeds `PATH_MAX`.
    let long_path = vec!["d".repeat(200); 12].join("/");
    for name in ["outer", "inner"] {
        std::fs::create_dir_all(client.path(name).join(&long_path)).unwrap();
    }
    std::fs::write(client.path("inner").join(&long_path).join("c.frag"), USER).unwrap();
    std::fs::rename(client.path("inner"), client.path("outer").join(&long_path).join("inner")).unwrap();
    client.open("a.frag", USER);
    let at = position(USER, "($scaled");
    let error = client.ask("rename", "a.frag", at.clone(), json!({ "newName": "grown" })).unwrap_err();
    assert!(error.message.contains("incomplete"), "{}", error.message);
    assert_eq!(client.ask("references", "a.frag", at, json!({})).unwrap().as_array().unwrap().len(), 3);
    client.request("workspace/symbol", json!({ "query": "" })).unwrap();
    assert_eq!(Vec::from_iter(client.received.iter().map(|(method, _)| method)), ["window/showMessage"; 2]);

    std::fs::write(client.path("lone.glsl"), "float one() { return 1.0; }").unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_glslc-rs"));
    let output = command.args(["check", "lone.glsl"]).current_dir(client.path("")).output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("W0001"), "{output:?}");
}
