//! Random programs must give the same bits however they are compiled.
//!
//! `SEEDS=1000..2000 cargo test --release --test differential -- --nocapture` runs other seeds than the first few.

mod generate;
mod llvmpipe;
#[path = "../../benches/llvmpipe/mesa.rs"]
mod mesa;
mod regressions;
mod run;
mod shrink;

use std::ops::Range;

use glslc_rs::{Level, NoIncludes, Options, Pass, Source, Stage, Target, emit, transform_ssa};

use crate::generate::{Generated, generate};
use crate::run::{Failure, Words, create_pipeline, describe, run};
use crate::shrink::{shrink, unmarked};

const MAX_FAILURES: usize = 3;

fn seeds(default: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("SEEDS") else { return default };
    let (first, end) = range.split_once("..").expect("SEEDS is a range such as 0..1000");
    first.parse().unwrap()..end.parse().unwrap()
}

/// Checks the program of each seed, and prints the failures shrunk.
fn check_seeds(seeds: Range<u64>, is_for_mesa: bool, check: impl Fn(u64, &str, &Generated) -> Result<(), Failure>) {
    let mut failed = Vec::new();
    for seed in seeds {
        let program = generate(seed, is_for_mesa);
        let text = unmarked(&program.marked);
        match check(seed, &text, &program) {
            Ok(()) if seed % 1000 == 999 => eprintln!("seed {seed}: {} failures so far", failed.len()),
            Ok(()) => {}
            Err(Failure::Rejected(message)) => {
                eprintln!("seed {seed} is rejected:\n{text}\n{message}");
                failed.push(seed);
            }
            Err(Failure::Bug(message)) => {
                eprintln!("seed {seed}: {message}");
                let fails = |text: &str| matches!(check(seed, text, &program), Err(Failure::Bug(_)));
                eprintln!("seed {seed} shrinks to:\n{}", shrink(&program.marked, fails));
                failed.push(seed);
            }
        }
        if failed.len() == MAX_FAILURES {
            break;
        }
    }
    assert!(failed.is_empty(), "the seeds {failed:?} fail");
}

fn compare(expected: &Words, text: &str, stage: Stage, options: &Options) -> Result<(), Failure> {
    let found = run(text, stage, options)?;
    let Some(n) = (0..found.len()).find(|&n| found[n] != expected[n]) else { return Ok(()) };
    Err(Failure::Bug(format!("{} gives {:#x} for {:#x} in word {n}", describe(options), found[n], expected[n])))
}

#[test]
fn targets_widths_and_levels_agree() {
    let (machines, missing): (Vec<_>, Vec<_>) =
        [Target::Avx512, Target::Avx2].into_iter().partition(|t| t.is_available());
    missing.iter().for_each(|target| eprintln!("skipped {target}: this CPU lacks it"));
    check_seeds(seeds(0..200), false, |seed, text, &Generated { stage, has_derivatives, .. }| {
        // With inexact rewrites allowed, only the same level must agree.
        let contract = seed % 4 == 3;
        let with =
            |target, interleave, optimize| Options { target, interleave, optimize, contract, ..Options::default() };
        let levels_agree = !contract && !has_derivatives;
        let expected = run(text, stage, &with(Target::Interp, None, !levels_agree))?;
        let mut variants: Vec<_> = machines.iter().flat_map(|&t| [1, 2, 4].map(|n| with(t, Some(n), true))).collect();
        if levels_agree {
            // Unoptimized code takes the machine variants in turn.
            let turn = variants.get((seed / 4) as usize % variants.len().max(1));
            variants.push(turn.map_or(with(Target::Interp, None, true), |o| with(o.target, o.interleave, false)));
        }
        variants.iter().try_for_each(|options| compare(&expected, text, stage, options))
    });
}

fn emit_random_ssa(seed: u64, pass: Pass) -> String {
    let program = generate(seed, false);
    let name = if program.stage == Stage::Fragment { "random.frag" } else { "random.comp" };
    let source = Source { name, text: &unmarked(&program.marked) };
    let options = Options { pipeline: create_pipeline(), ..Options::default() };
    emit(Level::SsaAfter(pass), &[source], &options, &NoIncludes).unwrap().text
}

#[test]
fn ssa_text_round_trips() {
    for seed in seeds(0..30) {
        let pass = Pass::ALL[seed as usize % Pass::ALL.len()];
        // A comment names each kernel.
        for kernel in emit_random_ssa(seed, pass).split("; ").skip(1) {
            let (_, text) = kernel.split_once('\n').unwrap();
            assert_eq!(transform_ssa(text, &[]).unwrap().trim(), text.trim(), "seed {seed} after {pass:?}");
        }
    }
}

#[test]
fn random_programs_reach_real_calls() {
    let inline = Pass::from_name("inline").unwrap();
    let count = (0..60).filter(|&seed| emit_random_ssa(seed, inline).contains("\nfunction ")).count();
    assert!(count >= 3, "only {count} of 60 programs have a call");
}

/// This covers what our targets share: the front end, and the translation to SSA.
#[test]
#[ignore = "needs Mesa, which .ci/mesa installs"]
fn integer_programs_agree_with_llvmpipe() {
    let mesa = mesa::Mesa::open().unwrap();
    eprintln!("comparing with {}", mesa.describe());
    llvmpipe::prepare_target(&mesa).unwrap();
    check_seeds(seeds(0..100), true, |_, text, &Generated { stage, .. }| {
        let expected = llvmpipe::run(&mesa, text, stage).map_err(Failure::Rejected)?;
        compare(&expected, text, stage, &Options::default())
    });
}
