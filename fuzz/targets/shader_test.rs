//! Any text as a `.shader_test`, which is compiled and run.

#![no_main]

mod tokens;

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use glslc_rs::{Cancel, NoIncludes, Options, Source, shader_test};

/// A script may loop for ever.
const PATIENCE: Duration = Duration::from_millis(100);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let script = Source { name: "fuzzed.shader_test", text: &String::from_utf8_lossy(bytes) };
    let (cancel, (running, finished)) = (&Cancel::new(), channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            if finished.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                cancel.cancel();
            }
        });
        _ = shader_test::run(script, &Options::default(), &NoIncludes, cancel);
        drop(running);
    });
});
