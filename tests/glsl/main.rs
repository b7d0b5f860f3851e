//! Shaders with their expectations. Adding a test is adding a file:
//!
//! - `diagnostics/NAME.frag` (or any stage) is checked, and all that is said is compared with `NAME.snap` beside it.
//!   The files of a directory `diagnostics/NAME/` are linked. A comment `// lenient` or `// vulkan` sets that option.
//! - `rules/NAME.txt` has one small shader a line, with the code of the only error that it must get, or `ok`.
//! - `values/NAME.comp` includes `check.glsl` and defines `test()`, in which each `CHECK` must hold in 64 invocations,
//!   on every target and at every level of optimization.

mod hints;

use std::fs;
use std::path::{Path, PathBuf};

use glslc_rs::*;

fn list_entries(directory: impl AsRef<Path>) -> Vec<PathBuf> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/glsl").join(directory);
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<PathBuf> = paths.filter(|path| !path.to_string_lossy().contains(".snap")).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

fn read(path: &Path) -> (String, String) {
    (path.file_name().unwrap().to_string_lossy().into_owned(), fs::read_to_string(path).unwrap())
}

fn read_options(text: &str) -> SourceOptions {
    SourceOptions {
        lenient: text.contains("// lenient"),
        vulkan: text.contains("// vulkan"),
        ..SourceOptions::default()
    }
}

#[test]
fn diagnostics() {
    for path in list_entries("diagnostics") {
        let files: Vec<_> =
            if path.is_dir() { list_entries(&path).iter().map(|path| read(path)).collect() } else { vec![read(&path)] };
        let sources: Vec<Source> = files.iter().map(|(name, text)| Source { name, text }).collect();
        let options = read_options(sources[0].text);
        let report = if path.is_dir() {
            check_linked(&sources, &options, &NoIncludes)
        } else {
            check(sources[0], &options, &NoIncludes)
        };
        insta::with_settings!({snapshot_path => "diagnostics", prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), report.render(false));
        });
    }
}

/// A line is `EXPECTED STAGE source`, with `\n` for a line break; ` &&& STAGE source` adds a shader to link with. Lines
/// that start with `#` or `//` go in front of the shaders after them, up to the next empty line.
#[test]
fn rules() {
    let mut errors = Vec::new();
    for (file, text) in list_entries("rules").iter().map(|path| read(path)) {
        for group in text.split("\n\n") {
            let (head, cases): (Vec<&str>, Vec<&str>) = group.lines().partition(|line| line.starts_with(['#', '/']));
            for case in cases {
                let (expected, shaders) = case.split_once(' ').unwrap();
                let found = collect_error_codes(&head.join("\n"), shaders);
                if found != expected {
                    errors.push(format!("{file}: {found} for: {case}"));
                }
            }
        }
    }
    assert!(errors.is_empty(), "{}", errors.join("\n"));
}

fn collect_error_codes(head: &str, shaders: &str) -> String {
    let file = |shader: &str| {
        let (stage, text) = shader.trim().split_once(' ').unwrap();
        (format!("a.{stage}"), format!("{head}\n{}\n", text.replace("\\n", "\n")))
    };
    let files: Vec<_> = shaders.split(" &&& ").map(file).collect();
    let sources: Vec<Source> = files.iter().map(|(name, text)| Source { name, text }).collect();
    let report = match sources[..] {
        [alone] if !head.contains("// link") => check(alone, &read_options(head), &NoIncludes),
        _ => check_linked(&sources, &read_options(head), &NoIncludes),
    };
    let errors = report.messages().iter().filter(|message| message.severity == Severity::Error);
    errors.map(|error| error.code.to_owned()).reduce(|first, second| first + "," + &second).unwrap_or("ok".to_owned())
}

#[cfg(feature = "raster")]
#[test]
fn values() {
    let (_, header) = read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/glsl/check.glsl"));
    let includes =
        |request: IncludeRequest<'_>| Ok(IncludedFile { name: request.path.to_owned(), text: header.clone() });
    let (targets, skipped): (Vec<Target>, Vec<Target>) =
        Target::ALL.into_iter().partition(|target| target.is_available());
    for target in skipped {
        eprintln!("skipped {target}: this CPU lacks it");
    }
    for (name, text) in list_entries("values").iter().map(|path| read(path)) {
        for (&target, optimize) in targets.iter().flat_map(|target| [(target, false), (target, true)]) {
            let options = Options { source: read_options(&text), target, optimize, ..Options::default() };
            let program = Program::compile(&[Source { name: &name, text: &text }], &options, &includes)
                .unwrap_or_else(|error| panic!("{error}"));
            let mut failed_lines = [u32::MAX; 64];
            let mut bindings = program.bindings();
            bindings.set_storage_block("Results", share(&mut failed_lines)).unwrap();
            raster::Rasterizer::new(1).dispatch(&bindings.bind().unwrap(), [1, 1, 1]).unwrap();
            drop(bindings);
            if let Some(lane) = failed_lines.iter().position(|&line| line != 0) {
                panic!("{name}:{} fails in invocation {lane} on {target}, optimize {optimize}", failed_lines[lane]);
            }
        }
    }
}
