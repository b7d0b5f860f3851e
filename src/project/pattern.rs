//! The `pattern` of a `[[files]]` table.

use globset::{Error, GlobBuilder, GlobSet};

/// Compiles `pattern` to match paths relative to the settings file. It is anchored as in `.gitignore`.
pub(super) fn compile_pattern(pattern: &str) -> Result<GlobSet, Error> {
    let mut glob = pattern.trim_start_matches("./").trim_start_matches('/').to_owned();
    if !pattern.trim_end_matches('/').contains('/') {
        glob.insert_str(0, "**/");
    }
    if glob.is_empty() || glob.ends_with('/') {
        glob.push_str("**");
    }
    let compile = |glob: &str| {
        let mut builder = GlobBuilder::new(glob);
        builder.case_insensitive(true).literal_separator(true).backslash_escape(true).empty_alternates(true).build()
    };
    // Braces may also be part of a file name, so they match themselves too.
    let literal = glob.replace('{', r"\{").replace('}', r"\}");
    match (compile(&glob), compile(&literal)) {
        (Err(error), Err(_)) => Err(error),
        (glob, literal) => GlobSet::new(glob.into_iter().chain(literal)),
    }
}

#[cfg(test)]
mod tests {
    use super::compile_pattern;

    #[test]
    fn patterns_match_the_expected_paths() {
        for (pattern, matching, other) in [
            ("*.glsl", "a.glsl x/y/A.GLSL .hidden.glsl", "a.frag a.glsl/b"),
            ("*.{vert,frag}", "a.vert x/a.frag", "a.comp"),
            ("{fx,post}/*.glsl", "fx/a.glsl post/a.glsl", "x/fx/a.glsl fx/x/a.glsl"),
            ("a{,_low}.glsl", "a.glsl a_low.glsl", "a_.glsl"),
            ("{old}.glsl", "old.glsl {old}.glsl", "new.glsl"),
            ("post/**/*.glsl", "post/a.glsl post/x/y/a.glsl", "a.glsl"),
            ("{a.glsl", "{a.glsl", "a.glsl"),
            ("post/**", "post/a.glsl post/x/a.glsl", "poster/a.glsl"),
            ("post/", "post/a.glsl x/post/y/a.glsl", "post poster/a.glsl"),
            ("./*.glsl", "a.glsl", "x/a.glsl"),
            ("/*.glsl", "a.glsl", "x/a.glsl"),
            ("./", "a.glsl x/a.glsl", ""),
            ("[!a]?.glsl", "bc.glsl", "ac.glsl b.glsl"),
            ("[^a].glsl", "b.glsl", "a.glsl"),
            (r"\[a\].glsl", "[a].glsl", "a.glsl"),
        ] {
            let matcher = compile_pattern(pattern).unwrap();
            for path in matching.split_whitespace() {
                assert!(matcher.is_match(path), "`{pattern}` must match {path}");
            }
            for path in other.split_whitespace() {
                assert!(!matcher.is_match(path), "`{pattern}` must not match {path}");
            }
        }
        assert!(compile_pattern("[a.glsl").is_err());
    }
}
