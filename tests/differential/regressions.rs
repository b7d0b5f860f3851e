//! What random programs and fuzzing have found.

use glslc_rs::{Options, Stage};

use crate::generate::INVOCATIONS;
use crate::run::{Failure, run};

/// The first word of the trace after one invocation a group, or the message of a rejection.
fn outcome(globals: &str, body: &str) -> Result<u32, String> {
    let text = format!(
        "#version 450\n{globals}\nlayout(local_size_x = 1) in; buffer Trace {{ int result; }};\nvoid main() {{ {body} }}"
    );
    match run(&text, Stage::Compute, &Options::default()) {
        Ok(words) => Ok(words[INVOCATIONS]),
        Err(Failure::Rejected(message)) => Err(message),
        Err(Failure::Bug(message)) => panic!("{message}"),
    }
}

#[test]
fn two_variables_that_a_loop_changes_are_not_taken_for_equal() {
    let body = "int low = 0, high = 9; for (int i = 0; i < high - low; i++) { low++; high--; } result = low;";
    assert_eq!(outcome("", body), Ok(3));
}

#[test]
fn an_unknown_extension_does_not_hide_an_unknown_name() {
    let message = outcome("#extension GL_X_y : enable", "result = nonesuch;").unwrap_err();
    assert!(message.contains("no variable named `nonesuch`"), "{message}");
}

#[test]
fn an_inout_argument_is_indexed_once() {
    let globals = "int k; void f(inout int p) { k = 1; p++; }";
    let body = "ivec2 v[2] = { ivec2(3), ivec2(6) }; f(v[k].y); result = 10 * v[0].y + v[1].y;";
    assert_eq!(outcome(globals, body), Ok(46));
}

#[test]
fn continue_leaves_two_switches() {
    let body = "int n = 0, one = int(gl_NumWorkGroups.y);
        do { switch (one) { case 1: switch (one) { default: continue; } } n = 1; } while (false);
        result = n + 5;";
    assert_eq!(outcome("", body), Ok(5));
}

#[test]
fn dots_without_names_are_a_syntax_error() {
    let message = outcome("", "result = int(vec4(1 ..,0, 0.0, 1.0));").unwrap_err();
    assert!(message.contains("expected"), "{message}");
}
