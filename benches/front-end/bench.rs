//! Source to checked HIR, beside naga's parse and validate; how that time grows; and `check` as a whole process.

use std::process::Command;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use glslc_rs::{NoIncludes, Source, SourceOptions};
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// In Vulkan's GLSL, the only kind that naga reads.
const TOY: &str = include_str!("toy.frag");

fn ours(text: &str) {
    let options = SourceOptions { vulkan: true, ..SourceOptions::default() };
    let report = glslc_rs::check(Source { name: "toy.frag", text }, &options, &NoIncludes);
    assert!(!report.has_errors(), "{report}");
}

fn naga(text: &str) {
    let module = naga::front::glsl::Frontend::default().parse(&naga::ShaderStage::Fragment.into(), text).unwrap();
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
}

fn toy(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("toy");
    group.throughput(Throughput::Bytes(TOY.len() as u64));
    group.bench_function("glslc-rs", |bencher| bencher.iter(|| ours(TOY)));
    group.bench_function("naga", |bencher| bencher.iter(|| naga(TOY)));
}

fn growth(criterion: &mut Criterion) {
    type Part = fn(usize) -> String;
    let shapes: [(&str, &str, Part, &str); 4] = [
        ("statements", "void main() {", |n| format!("float v{n} = sin(x) * {n}.0; x += v{n};\n"), "}"),
        ("functions", "", |n| format!("float f{n}(vec2 p) {{ return length(p) + x; }}\n"), ""),
        ("else-if", "void main() { if (x < 0.0) x = 0.0;", |n| format!("else if (x < {n}.0) x *= 2.0;\n"), "}"),
        ("table", "const float table[] = float[](0.0", |n| format!(", -{n}.5"), ");"),
    ];
    let mut group = criterion.benchmark_group("growth");
    group.sample_size(10);
    for (name, start, part, end) in shapes {
        for count in [5_000, 50_000] {
            let text = format!("#version 450\nfloat x;\n{start}{}{end}", (0..count).map(part).collect::<String>());
            group.bench_function(BenchmarkId::new(name, count), |bencher| bencher.iter(|| ours(&text)));
        }
    }
}

/// Runs the commands that are on `PATH`. Both only check the shader, and write nothing.
fn process(criterion: &mut Criterion) {
    let toy = concat!(env!("CARGO_MANIFEST_DIR"), "/toy.frag");
    let mut group = criterion.benchmark_group("process");
    group.sample_size(20);
    for (program, arguments) in [("glslc-rs", &["check", toy][..]), ("glslang", &[toy])] {
        match Command::new(program).args(arguments).output() {
            Ok(output) => assert!(output.status.success(), "{program} rejects the shader"),
            Err(error) => {
                eprintln!("skipping {program}: {error}");
                continue;
            }
        }
        group.bench_function(program, |bencher| bencher.iter(|| Command::new(program).args(arguments).output()));
    }
}

criterion_group!(benches, toy, growth, process);
criterion_main!(benches);
