//! Each `.ssa` file names its passes in its first line, and a snapshot holds their result.
//!
//! `INSTA_UPDATE=always cargo test --test ssa` rewrites the snapshots; read the difference before committing it.

use glslc_rs::transform_ssa;

#[test]
fn passes_give_their_snapshots() {
    insta::glob!("*.ssa", |path| {
        let text = std::fs::read_to_string(path).unwrap();
        let header = text.lines().next().and_then(|line| line.strip_prefix("; passes:"));
        let pass_names: Vec<&str> = header.expect("the first line is `; passes: ...`").split_whitespace().collect();
        let is_invalid = path.file_name().unwrap().to_string_lossy().starts_with("error-");
        let result = transform_ssa(&text, &pass_names);
        assert_eq!(result.is_err(), is_invalid, "{result:?}");
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!("result", result.unwrap_or_else(|error| error.to_string()));
        });
    });
}
