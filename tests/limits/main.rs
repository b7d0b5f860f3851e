//! The whole compiler on large input, with a small stack. `cargo bench --bench scaling` times the same input.

mod boundaries;
mod heap;
mod inputs;

use glslc_rs::{NoIncludes, Options, Program, Source, Target};

use crate::boundaries::{Boundary, list_boundaries};
use crate::heap::on_small_stack;
use crate::inputs::{EXCESSES, SHAPES};

const MAX_BYTES: usize = 1_000_000_000;

/// The message if it is rejected, and the most heap that it took.
fn compile(name: &str, text: &str, target: Target) -> (Option<String>, usize) {
    let sources = [Source { name: "large.frag", text }];
    let options = Options { target, ..Options::default() };
    let rejection = || Program::compile(&sources, &options, &NoIncludes).err().map(|error| error.to_string());
    on_small_stack(name, rejection)
}

/// Looks at the first error's headline alone, since the rest quotes the source and its line numbers.
fn names_limit(message: &str, words: &str) -> bool {
    let headline = message.lines().find(|line| line.starts_with("error")).unwrap_or_default();
    headline.contains("limit") && format!("{headline} ").contains(&format!(" {words} "))
}

#[test]
fn large_shaders_compile_in_memory_that_follows_their_size() {
    for &(name, size, shader) in SHAPES {
        let (rejection, bytes) = compile(name, &shader(size), Target::Auto);
        assert_eq!(rejection, None, "{name}");
        assert!(bytes < MAX_BYTES, "{name}: {bytes} bytes");
        // Eight is a power of two, so growing vectors are equally full at both sizes. The back end is left to the
        // benchmark, because in debug builds the allocator's checker keeps a state for each branch.
        let [small, large] = [size / 32, size / 4].map(|size| compile(name, &shader(size), Target::Interp).1);
        assert!(large < 12 * small, "{name}: {small} bytes, and then {large}");
    }
}

#[test]
fn input_at_a_limit_compiles_and_one_step_more_is_rejected() {
    let mut failures = Vec::new();
    for Boundary { name, limit, largest_size, create_shader } in list_boundaries() {
        if let (Some(message), _) = compile(name, &create_shader(largest_size), Target::Auto) {
            failures.push(format!("{name}: {largest_size} is rejected: {message:.200}"));
        }
        let (message, _) = compile(name, &create_shader(largest_size + 1), Target::Auto);
        let message = message.unwrap_or_else(|| "accepted".to_owned());
        if !names_limit(&message, &limit.to_string()) {
            failures.push(format!("{name}: {} does not exceed {limit}: {message:.200}", largest_size + 1));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn input_over_a_limit_is_rejected_by_name() {
    for &(name, words, shader) in EXCESSES {
        let (rejection, bytes) = compile(name, &shader(), Target::Auto);
        let message = rejection.unwrap_or_else(|| panic!("{name} is accepted"));
        assert!(names_limit(&message, words), "{name}: {message:.400}");
        assert!(bytes < MAX_BYTES, "{name}: {bytes} bytes");
    }
}
