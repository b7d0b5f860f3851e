//! The `check` command, and the flags of the compile command.

mod flags;
mod outputs;
mod render;
mod trace;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const GOOD: &str = "#version 330\nout vec4 color;\nvoid main() { color = vec4(1.0); }\n";
const BAD: &str = "#version 330\nout vec4 color;\nvoid main() { color = colour; }\n";
const WARNS: &str = "#version 330\n#extension GL_X_y : enable\nvoid main() {}\n";

/// A directory to run the command in.
struct Directory(tempfile::TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Directory {
    fn with(files: &[(&str, &str)]) -> Self {
        let directory = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| directory.write(name, text));
        directory
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_glslc-rs"));
        command
            .args(arguments.split(' '))
            .current_dir(&self.0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    fn run_with_input(&self, arguments: &str, input: &str) -> Run {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Run { status: output.status.code().unwrap(), stdout, stderr }
    }

    fn run(&self, arguments: &str) -> Run {
        self.run_with_input(arguments, "")
    }

    /// Runs the command, and requires its status and a part of what it says; nothing, if `said` is empty.
    #[track_caller]
    fn expect(&self, arguments: &str, status: i32, said: &str) -> String {
        let run = self.run(arguments);
        let fits = run.status == status && run.stderr.contains(said) && run.stderr.is_empty() == said.is_empty();
        assert!(fits, "`{arguments}` gave status {} and said:\n{}", run.status, run.stderr);
        run.stdout
    }
}

#[test]
fn exit_status_tells_a_wrong_shader_from_wrong_usage() {
    let directory = Directory::with(&[("good.frag", GOOD), ("bad.frag", BAD)]);
    directory.expect("check good.frag", 0, "");
    directory.expect("check good.frag bad.frag", 1, "did you mean `color`?");
    directory.expect("check bad.frag absent.frag", 2, "cannot read absent.frag");
    directory.expect("check -std=331 good.frag", 2, "no GLSL version `331`");
    directory.expect("-M -MD good.frag", 2, "cannot be used with");
}

#[test]
fn the_stage_comes_from_the_flag_then_the_pragma_then_the_name() {
    let (discards, pragma) = ("void main() { discard; }", "#pragma shader_stage(fragment)\nvoid main() { discard; }");
    let names = ["a.frag", "a.FRAG", "a.frag.glsl", "a.fs", "a.vert", "a.glsl"].map(|name| (name, discards));
    let directory = Directory::with(&[&names[..], &[("pragma.vert", pragma)]].concat());
    directory.expect("check a.frag a.FRAG a.frag.glsl a.fs pragma.vert", 0, "");
    directory.expect("check -fshader-stage=frag a.vert a.glsl", 0, "");
    directory.expect("check -fshader-stage=vertex pragma.vert", 1, "discard");
    directory.expect("check a.glsl", 1, "E0002");
    assert_eq!(directory.run_with_input("check -fshader-stage=fragment -", discards).status, 0);
}

#[test]
fn message_formats_and_warning_flags() {
    let directory = Directory::with(&[("bad.frag", BAD), ("warns.frag", WARNS)]);
    directory.expect("check --message-format short bad.frag", 1, "bad.frag:3:23: error: ");
    let message: serde_json::Value =
        serde_json::from_str(&directory.run("check --message-format json bad.frag").stderr).unwrap();
    assert_eq!((&message["code"], &message["location"]["line"]), (&"E0300".into(), &3.into()));
    assert_eq!(message["suggestions"][0]["replacement"], "color");
    assert!(!directory.run("check bad.frag").stderr.contains('\x1b'));
    directory.expect("check --color always bad.frag", 1, "\x1b[");
    directory.expect("check warns.frag", 0, "warning[W0101]");
    directory.expect("check -w warns.frag", 0, "");
    directory.expect("check -Werror warns.frag", 1, "error[W0101]");
}

#[test]
fn many_files_are_reported_in_order() {
    let names: Vec<String> = (0..300).map(|index| format!("{index}.frag")).collect();
    let directory = Directory::with(&names.iter().map(|name| (name.as_str(), BAD)).collect::<Vec<_>>());
    let said = directory.run(&format!("check --message-format short {}", names.join(" "))).stderr;
    assert_eq!(said.lines().map(|line| line.split(':').next().unwrap()).collect::<Vec<_>>(), names);
}

#[test]
fn files_as_people_save_them_compile_alike() {
    let text = format!("// caf\u{e9}\n{GOOD}");
    let utf16 = |order: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(order).collect();
    let latin1 = text.chars().map(|character| character as u8).collect();
    let directory = Directory::with(&[("a.frag", GOOD)]);
    let clean = directory.expect("-E a.frag", 0, "");
    let texts = [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.replace('\n', "\r")];
    for bytes in
        texts.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), latin1])
    {
        directory.write("a.frag", bytes);
        assert_eq!(directory.expect("-E a.frag", 0, ""), clean);
    }
}

#[test]
fn includes_defines_and_version() {
    let directory = Directory::with(&[
        ("src/a.frag", "#include \"near.h\"\n#include <near.h>\n#include \"../lib/near.h\"\nA B"),
        ("src/near.h", "beside"),
        ("lib/near.h", "#pragma once\nsearched"),
    ]);
    assert_eq!(
        directory.expect("-E -Ilib -DA -D B=2 -std=300es src/a.frag", 0, ""),
        "#version 300 es\nbeside\nsearched\n1 2\n"
    );
    directory.write("src/near.h", "#error here");
    directory.expect("-E src/a.frag", 1, "included here");
}

#[test]
fn ssa_stops_after_a_named_pass() {
    let shader = "#version 330\nuniform float u; out vec4 color; void main() { color = vec4(sqrt(u)); }";
    let directory = Directory::with(&[("a.frag", shader)]);
    assert!(!directory.expect("--emit ssa --stop-after dead_code a.frag", 0, "").contains("preamble"));
    assert!(directory.expect("--emit ssa --stop-after hoist a.frag", 0, "").contains("preamble"));
    directory.expect("--emit ssa --stop-after unknown a.frag", 2, "dead_code");
    directory.expect("--emit hir --stop-after hoist a.frag", 2, "--emit ssa");
}

#[test]
fn each_level_can_be_printed() {
    let directory = Directory::with(&[("a.frag", GOOD)]);
    for (level, part) in [("ast", "function main"), ("hir", "color"), ("ssa", "; "), ("asm --target avx2", "ymm")] {
        assert!(directory.expect(&format!("--emit {level} a.frag"), 0, "").contains(part), "{level}");
    }
    directory.expect("-S --target avx512 -O0 -ffp-contract=off a.frag", 0, "");
    assert!(directory.read("a.frag.s").contains("zmm"));
}

#[test]
fn outputs_have_default_names_and_do_not_vary() {
    let directory = Directory::with(&[("src/a.frag", GOOD), ("b.frag", GOOD)]);
    directory.expect("-c src/a.frag b.frag", 0, "");
    directory.expect("b.frag", 0, "");
    assert!(directory.read("a.frag.bin").starts_with("\x7fELF"));
    assert_eq!(fs::read(directory.path("out.bin")).unwrap(), fs::read(directory.path("b.frag.bin")).unwrap());
    assert_eq!(directory.expect("b.frag -o -", 0, ""), directory.read("out.bin"));
}

#[test]
fn a_failure_loses_nothing() {
    let uses = GOOD.replace("out vec4 color;", "#include \"out.h\"");
    let directory = Directory::with(&[
        ("a.frag", &uses),
        ("out.h", "out vec4 color;"),
        ("bad.frag", BAD),
        ("warns.frag", WARNS),
        ("old", "old"),
    ]);
    directory.expect("-S bad.frag -o old", 1, "colour");
    directory.expect("-S -Werror warns.frag -o old", 1, "GL_X_y");
    directory.expect("-S a.frag -o old -MD -MF absent/a.d", 2, "cannot write absent/a.d");
    directory.expect("-E a.frag -o ./a.frag", 2, "it is also an input");
    directory.expect("-E a.frag -o out.h", 2, "it is also an input");
    directory.expect("-S a.frag bad.frag -o old", 2, "several files would be written to old");
    assert_eq!(["old", "a.frag", "out.h"].map(|name| directory.read(name)), ["old", &uses, "out vec4 color;"]);
    assert_eq!(fs::read_dir(&directory.0).unwrap().count(), 5);
    if cfg!(target_os = "linux") {
        directory.expect("-E a.frag -o /dev/full", 2, "No space left");
    }
}

#[test]
fn a_closed_pipe_is_an_error() {
    let directory = Directory::with(&[("a.frag", GOOD)]);
    let (_, writer) = std::io::pipe().unwrap();
    let output = directory.command("-E a.frag").stdout(writer).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write standard output"));
}

const ODD_HEADER: &str = "a b/#1 $x:y.h";

#[test]
fn dependency_rules() {
    let directory = Directory::with(&[("a.frag", &format!("{GOOD}#include \"{ODD_HEADER}\"")), (ODD_HEADER, "")]);
    let inputs = "a.frag a\\ b/\\#1\\ $$x\\:y.h\n";
    assert_eq!(directory.expect("-M a.frag", 0, ""), format!("a.frag.bin: {inputs}"));
    assert_eq!(directory.expect("-M -MT goal a.frag", 0, ""), format!("goal: {inputs}"));
    directory.expect("-S -MD a.frag -o a.s", 0, "");
    assert_eq!(directory.read("a.s.d"), format!("a.s: {inputs}"));
    directory.expect("-S -MF a.d a.frag", 2, "need -M or -MD");
}

#[test]
fn ninja_rebuilds_when_a_header_changes() {
    if Command::new("ninja").arg("--version").output().is_err() {
        assert!(std::env::var_os("CI").is_none(), "CI needs ninja");
        return eprintln!("skipped: ninja is not installed");
    }
    let command = env!("CARGO_BIN_EXE_glslc-rs");
    let plan = format!(
        "rule glsl\n command = '{command}' -S -MD -MF $out.d $in -o $out\n depfile = $out.d\n deps = gcc\nbuild a.s: glsl a.frag\n"
    );
    let directory = Directory::with(&[
        ("build.ninja", &plan),
        ("a.frag", &format!("{GOOD}#include \"{ODD_HEADER}\"")),
        (ODD_HEADER, ""),
    ]);
    let builds = || {
        let output = Command::new("ninja").current_dir(&directory.0).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        !String::from_utf8_lossy(&output.stdout).contains("no work to do")
    };
    assert_eq!([builds(), builds()], [true, false]);
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(5);
    fs::File::options().write(true).open(directory.path(ODD_HEADER)).unwrap().set_modified(later).unwrap();
    assert!(builds());
}

#[test]
fn settings_apply_by_pattern_and_flags_override_them() {
    let settings = "include = ['lib']\nversion = '300 es'\ndefines = { A = 1, B = 'two' }\nallow = ['W0101']
        [[files]]\npattern = 'fx/**/*.frag'\nversion = 330\npreamble = 'first'\ndefines = { A = 2.0 }";
    let text = "#include <h>\n#extension GL_X_y : enable\nA B";
    let directory =
        Directory::with(&[("glslc-rs.toml", settings), ("lib/h", ""), ("src/a.frag", text), ("fx/deep/a.frag", text)]);
    let code = |arguments| directory.expect(arguments, 0, "").replace("#extension GL_X_y : enable\n", "");
    assert_eq!(code("-E src/a.frag"), "#version 300 es\n1 two\n");
    assert_eq!(code("-E -DB=3 fx/deep/a.frag"), "#version 330\nfirst\n2.0 3\n");
    directory.expect("-E --no-settings src/a.frag", 1, "cannot include `h`");
}

#[test]
fn an_error_in_the_settings_has_its_location() {
    for (settings, said) in [
        ("\nincludes = []", "2:1: error: unknown field `includes`"),
        ("version = 333", "1:11: error: there is no GLSL version `333`"),
        ("lenient = yes", "1:11: error: "),
        ("allow = ['E0300']", "1:10: error: `E0300` is not the code of a warning"),
        ("[[files]]\npattern = '*.vert'\nstage = 'pixel'", "3:9: error: `pixel` is not a shader stage"),
        ("[[files]]\nlenient = true", "1:1: error: a `[[files]]` table needs a `pattern`"),
    ] {
        let directory = Directory::with(&[("glslc-rs.toml", settings), ("a.frag", GOOD)]);
        directory.expect("check --message-format short a.frag a.frag", 2, &format!("glslc-rs.toml:{said}"));
    }
}

#[test]
fn headers_and_shadertoy_files_need_no_flags() {
    let directory = Directory::with(&[
        ("a.frag", "#version 330\nuniform vec2 given;\n#include \"lib/used.glsl\"\nvoid main() { unrelated; }"),
        ("lib/used.glsl", "vec2 f() { return given; }"),
        ("lib/lone.glsl", "vec3 f() { return given; }"),
        (
            "toy.glsl",
            "uniform float iTime;\nvoid mainImage(out vec4 c, vec2 p) { c = vec4(p / iResolution.xy, iTime, 1); }",
        ),
    ]);
    directory.expect("check lib/used.glsl lib/lone.glsl", 0, "");
    directory.write("lib/used.glsl", "vec3 f() { return given; }");
    directory.expect("check lib/used.glsl", 1, "vec2");
    directory.expect("check --link toy.glsl", 0, "");
    directory.write("wrapper.glsl", "#include \"toy.glsl\"\nfloat f() { return undeclared; }");
    directory.expect("check wrapper.glsl", 1, "undeclared");
}

#[test]
fn bash_completes_subcommands_and_their_flags() {
    let script = Directory::with(&[]).expect("completions bash", 0, "");
    let directory = Path::new(env!("CARGO_BIN_EXE_glslc-rs")).parent().unwrap().display();
    let cases = [("ren", "render\n"), ("render --timeo", "--timeout\n"), ("check Cargo.t", "Cargo.toml\n")];
    for (typed, offered) in cases {
        let press_tab = format!(
            "PATH='{directory}'; COMP_WORDS=(glslc-rs {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _clap_complete_glslc_rs glslc-rs ${{COMP_WORDS[COMP_CWORD]}}; echo ${{COMPREPLY[*]}}"
        );
        let output = Command::new("bash").args(["-c", &format!("{script}\n{press_tab}")]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), offered, "{typed}");
    }
}

#[test]
fn a_missing_directory_and_an_endless_object_are_named() {
    let directory = Directory::with(&[("a.frag", GOOD)]);
    directory.expect("a.frag -o nowhere/a.bin", 2, "its directory does not exist");
    directory.expect("inspect /dev/zero", 2, "not an object file");
}
