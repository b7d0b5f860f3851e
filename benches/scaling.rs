//! What ten times the source costs, and what a rejection costs. An argument chooses the inputs whose names contain it.

#[path = "../tests/limits/heap.rs"]
mod heap;
#[path = "../tests/limits/inputs.rs"]
mod inputs;

use std::time::Instant;

use glslc_rs::{NoIncludes, Options, Program, Source, Target, check, preprocess};

/// Each includes those before it, and says whether it accepts the source.
type Phase = (&'static str, fn(Source<'_>) -> bool);

const PHASES: [Phase; 4] = [
    ("preprocess", |source| preprocess(source, &Default::default(), &NoIncludes).is_ok()),
    ("check", |source| !check(source, &Default::default(), &NoIncludes).has_errors()),
    ("optimize", |source| compile(source, Target::Interp)),
    ("machine code", |source| compile(source, Target::Auto)),
];

/// Left to itself, the compiler interleaves larger shaders less, which would hide growth.
fn compile(source: Source<'_>, target: Target) -> bool {
    Program::compile(&[source], &Options { target, interleave: Some(1), ..Options::default() }, &NoIncludes).is_ok()
}

struct Cost {
    is_accepted: bool,
    milliseconds: f64,
    megabytes: f64,
}

/// The least time of up to twenty runs.
fn measure(name: &str, text: &str, phase: fn(Source<'_>) -> bool) -> Cost {
    let ((is_accepted, milliseconds), bytes) = heap::on_small_stack(name, || {
        let (mut runs, first) = (Vec::new(), Instant::now());
        while runs.len() < 20 && first.elapsed().as_millis() < 300 {
            let start = Instant::now();
            runs.push((phase(Source { name: "large.frag", text }), start.elapsed().as_secs_f64() * 1e3));
        }
        runs.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap()
    });
    Cost { is_accepted, milliseconds, megabytes: bytes as f64 / 1e6 }
}

fn main() {
    // Until glibc has seen a large block freed, it hands large blocks back to the system. Then only the larger size would
    // pay for fresh pages on every run.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(30 << 20)));
    let name_filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    println!("Up to the end of each phase: milliseconds, and the time and memory relative to a tenth of the size");
    println!("{:36}{}", "", PHASES.map(|(name, _)| format!("{name:>24}")).concat());
    for &(name, size, shader) in inputs::SHAPES.iter().filter(|(name, ..)| name.contains(&name_filter)) {
        print!("{name:30}{size:6}");
        let texts = [size / 10, size].map(shader);
        for (_, phase) in PHASES {
            let [small, large] = texts.each_ref().map(|text| measure(name, text, phase));
            let (time, memory) = (large.milliseconds / small.milliseconds, large.megabytes / small.megabytes);
            let cell = format!("{:.1} {time:5.1}x {memory:5.1}x", large.milliseconds);
            print!("{:>24}", if large.is_accepted { &cell } else { "rejected" });
        }
        println!();
    }
    println!("\nOver a limit");
    for &(name, _, shader) in inputs::EXCESSES.iter().filter(|(name, ..)| name.contains(&name_filter)) {
        let Cost { is_accepted, milliseconds, megabytes } = measure(name, &shader(), PHASES[3].1);
        println!("{name:30}{milliseconds:8.0} ms {megabytes:6.0} MB {}", if is_accepted { "accepted" } else { "" });
    }
}
