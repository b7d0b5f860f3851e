//! Runs random SSA on every target and width, and compares with a run of one invocation at a time that involves neither
//! the optimizer nor masks.

#![allow(unsafe_code)]

mod generate;
mod reference;

use self::generate::{INPUT_WORDS, INVOCATIONS, OUTPUT_WORDS, PRIVATE_WORDS, generate, interesting_word};
use self::reference::Invocation;
use super::kernel::{CodeOptions, Kernel, Status};
use crate::optimize::{Pass, run_pipeline};
use crate::ssa::{Module, parse};
use crate::target::Target;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u32; 16]);

fn run_kernel(plan: &Module, target: Target, vectors: u32, uniforms: &[u32], mut job: Vec<u32>) -> Vec<u32> {
    let options = CodeOptions { hoisted_offset: 4 * INPUT_WORDS, interleave: Some(vectors), max_lanes: 64 };
    let kernel = Kernel::new(plan, target, &options).unwrap();
    let [mut context, mut scratch] =
        [kernel.context_bytes(), kernel.scratch_bytes()].map(|bytes| vec![Line([0; 16]); bytes.div_ceil(64)]);
    uniforms.iter().enumerate().for_each(|(n, &word)| context[n / 16].0[n % 16] = word);
    let [context, scratch] = [&mut context, &mut scratch].map(|lines| lines.as_mut_ptr().cast());
    // SAFETY: the memory is as the kernel asks, and the generator's addresses stay within the uniforms and the job.
    let status = unsafe {
        kernel.prepare(context, scratch);
        kernel.run(context, job.as_mut_ptr().cast(), scratch)
    };
    assert_eq!(status, Status::Done);
    job
}

/// The uniforms and the job.
fn create_inputs(seed: u64) -> (Vec<u32>, Vec<u32>) {
    let mut random = fastrand::Rng::with_seed(!seed);
    let mut words = |count| (0..count).map(|_| interesting_word(&mut random)).collect::<Vec<u32>>();
    (words(INPUT_WORDS), words(INVOCATIONS * (INPUT_WORDS + OUTPUT_WORDS)))
}

fn check(seed: u64, crosses_lanes: bool) {
    let module = generate(seed, crosses_lanes);
    let (uniforms, job) = create_inputs(seed);
    let plan = run_pipeline(module.clone(), !seed.is_multiple_of(4), None);
    let expected = if crosses_lanes {
        run_kernel(&plan, Target::Interp, 1, &uniforms, job.clone())
    } else {
        let mut memory = [&job[..], &uniforms, &[0; (PRIVATE_WORDS * INVOCATIONS) as usize]].concat();
        for index in 0..INVOCATIONS {
            Invocation { module: &module, index, memory: bytemuck::cast_slice_mut(&mut memory) }
                .call(&module.main, &[]);
        }
        memory[..job.len()].to_vec()
    };
    for target in Target::ALL.into_iter().filter(|target| target.is_available()) {
        for &vectors in if target == Target::Interp { &[1][..] } else { &[1, 2, 4] } {
            let found = run_kernel(&plan, target, vectors, &uniforms, job.clone());
            if let Some(at) = found.iter().zip(&expected).position(|(found, expected)| found != expected) {
                let (row, lane, found, expected) = (at / 64 - INPUT_WORDS as usize, at % 64, found[at], expected[at]);
                panic!(
                    "{plan}seed {seed}, {target} x{vectors}: row {row}, lane {lane} is {found:#x}, not {expected:#x}"
                );
            }
        }
    }
}

/// `GLSLC_RS_SEEDS` sets how many functions are tried.
fn seeds() -> std::ops::Range<u64> {
    Target::ALL.iter().filter(|target| !target.is_available()).for_each(|target| eprintln!("skipped: {target}"));
    0..std::env::var("GLSLC_RS_SEEDS").map_or(100, |count| count.parse().unwrap())
}

#[test]
fn every_target_matches_one_invocation_at_a_time() {
    seeds().for_each(|seed| check(seed, false));
}

#[test]
fn idle_lanes_look_the_same_to_their_quad_on_every_target() {
    seeds().for_each(|seed| check(seed, true));
}

#[test]
fn printing_and_parsing_round_trip_after_each_pass() {
    for seed in seeds() {
        let (mut original, mut reparsed) = (generate(seed, true), generate(seed, true));
        for pass in Pass::ALL {
            original = pass.run(original);
            let text = original.to_string();
            assert_eq!(parse(&text).unwrap().to_string(), text, "seed {seed} after {pass:?}");
            reparsed = parse(&pass.run(reparsed).to_string()).unwrap();
        }
        let (uniforms, job) = create_inputs(seed);
        let [expected, found] =
            [original, reparsed].map(|module| run_kernel(&module, Target::Interp, 1, &uniforms, job.clone()));
        assert!(found == expected, "seed {seed} gives other results through text");
    }
}
