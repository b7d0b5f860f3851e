//! Any text, from the preprocessor to the machine code of every target. What compiles must load again.

#![no_main]

mod tokens;

use glslc_rs::{NoIncludes, ObjectFile, Options, Source, Target, hir_listing, syntax_tree};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A `#pragma shader_stage` overrides the name.
    let source = Source { name: "fuzzed.frag", text: &String::from_utf8_lossy(bytes) };
    let one_in = |count| bytes.len().is_multiple_of(count);
    let mut options = Options { optimize: !one_in(4), interleave: Some(1 << (bytes.len() % 3)), ..Options::default() };
    (options.source.lenient, options.source.vulkan) = (one_in(5), one_in(7));
    if one_in(11) {
        _ = (syntax_tree(source, &options.source, &NoIncludes), hir_listing(source, &options.source, &NoIncludes));
    }
    match ObjectFile::compile(&[source], &options, &NoIncludes, &Default::default()) {
        Ok(compiled) => {
            assert_eq!(compiled.warnings().to_string().is_empty(), compiled.warnings().messages().is_empty());
            let file = ObjectFile::parse(compiled.into_bytes()).unwrap();
            file.c_header().unwrap();
            let loaded = file.load_with(&Options { target: Target::Interp, ..file.options().unwrap() }).unwrap();
            assert_eq!(format!("{:?}", loaded.reflection()), format!("{:?}", file.reflection().unwrap()));
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
