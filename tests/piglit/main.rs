//! piglit's tests, in process. `.ci/piglit` fetches them and runs this; plain `cargo test` skips it.

#![cfg(feature = "cli")]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use glslc_rs::{Cancel, NoIncludes, Options, Source, SourceOptions, Stage, Version, shader_test};
use rayon::prelude::*;

/// `None` for a test that does not apply to us, and otherwise what went wrong, if anything.
type Verdict = Option<Result<(), String>>;

#[test]
#[ignore = "needs piglit's files: run .ci/piglit"]
fn compiler_tests() {
    let is_shader = |name: &str| ["vert", "tesc", "tese", "geom", "frag", "comp"].iter().any(|end| name.ends_with(end));
    run_all("compiler", is_shader, compiler_test);
}

#[test]
#[ignore = "needs piglit's files: run .ci/piglit"]
fn shader_tests() {
    // The 19,000 scripts under `vs_in` permute the types of a few attributes. One family of them stands for all.
    let is_script = |name: &str| {
        name.ends_with(".shader_test") && (!name.contains("/vs_in/") || name.contains("-position-double_dvec4"))
    };
    run_all("shader", is_script, script);
}

fn run_all(kind: &str, is_selected: impl Fn(&str) -> bool, test: impl Fn(Source<'_>) -> Verdict + Sync) {
    let root = PathBuf::from(env::var_os("PIGLIT").expect("PIGLIT names piglit's directory"));
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let names = files.filter(|path| path.is_file()).map(|path| path.strip_prefix(&root).unwrap().display().to_string());
    let names: Vec<String> = names.filter(|name| is_selected(name)).collect();
    let verdict = |name: &String| {
        let text = String::from_utf8_lossy(&fs::read(root.join(name)).unwrap()).into_owned();
        Some((name.clone(), test(Source { name, text: &text })?))
    };
    let verdicts: BTreeMap<String, Result<(), String>> = names.par_iter().filter_map(verdict).collect();
    let failures: BTreeMap<&str, &String> =
        verdicts.iter().filter_map(|(name, result)| Some((&name[..], result.as_ref().err()?))).collect();
    println!(
        "{kind} tests: {} of {} pass; {} do not apply",
        verdicts.len() - failures.len(),
        verdicts.len(),
        names.len() - verdicts.len()
    );
    assert!(verdicts.len() > 10_000, "most of piglit is missing");
    compare_with_list(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/piglit/known-{kind}-failures.txt")),
        &failures,
    );
}

fn compare_with_list(list: &Path, failures: &BTreeMap<&str, &String>) {
    if env::var_os("UPDATE").is_some() {
        failures.iter().for_each(|(name, reason)| println!("{name}: {reason}"));
        return fs::write(list, failures.keys().flat_map(|name| [name, "\n"]).collect::<String>()).unwrap();
    }
    let known = fs::read_to_string(list).unwrap();
    let known: Vec<&str> = known.lines().collect();
    let new = failures
        .iter()
        .filter(|(name, _)| !known.contains(name))
        .map(|(name, reason)| format!("now fails: {name}: {reason}"));
    let mended = known.iter().filter(|name| !failures.contains_key(*name)).map(|name| format!("now passes: {name}"));
    let changes: Vec<String> = new.chain(mended).collect();
    assert!(changes.is_empty(), "{} is out of date (UPDATE=1 rewrites it):\n{}", list.display(), changes.join("\n"));
}

/// Whether any dialect of OpenGL has the extension here.
fn is_supported(extension: &str) -> bool {
    ["460", "320 es"].iter().any(|version| {
        let text = format!("#version {version}\n#extension {extension} : require\nvoid main() {{}}");
        !glslc_rs::check(Source { name: "a.vert", text: &text }, &SourceOptions::default(), &NoIncludes).has_errors()
    })
}

fn compiler_test(source: Source<'_>) -> Verdict {
    let setting =
        |key: &str| source.text.split_once(key).and_then(|(_, rest)| rest.lines().next()).unwrap_or("").trim();
    let is_valid = setting("expect_result:")
        .strip_suffix("fail")
        .map(|_| false)
        .or(setting("expect_result:").starts_with("pass").then_some(true))?;
    let is_met = |word: &str| {
        word.strip_prefix('!')
            .map_or_else(|| is_supported(word) || word.ends_with("_compatibility"), |absent| !is_supported(absent))
    };
    if !setting("require_extensions:").split_whitespace().all(is_met) {
        return None;
    }
    let default_version = matches!(setting("glsl_version:"), "1.00" | "1.0").then_some(Version::es(100));
    let options =
        SourceOptions { default_version, stage: Stage::from_file_name(source.name), ..SourceOptions::default() };
    // Some errors show only at link time. A valid shader may lack what linking needs, such as `main`.
    let report = match !is_valid && setting("check_link:") == "true" {
        true => glslc_rs::check_linked(&[source], &options, &NoIncludes),
        false => glslc_rs::check(source, &options, &NoIncludes),
    };
    Some(match (is_valid, report.messages().iter().find(|message| message.severity == glslc_rs::Severity::Error)) {
        (true, Some(error)) => Err(error.message.clone()),
        (false, None) => Err("accepted".to_owned()),
        _ => Ok(()),
    })
}

fn script(source: Source<'_>) -> Verdict {
    const CANNOT_RUN: [&str; 5] =
        ["[geometry shader", "[tessellation ", "[vertex program]", "[fragment program]", " spirv]"];
    let mut extensions =
        source.text.lines().filter_map(|line| line.trim().strip_prefix("#extension")?.split(':').next());
    if CANNOT_RUN.iter().any(|section| source.text.contains(section))
        || !extensions.all(|name| is_supported(name.trim()))
    {
        return None;
    }
    let result = shader_test::run(source, &Options::default(), &NoIncludes, &Cancel::new());
    Some(result.map_err(|failures| failures[0].to_string()))
}
