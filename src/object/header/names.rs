//! A shader's names, made fit for C and C++.

use rustc_hash::FxHashSet;

/// Keywords of either language, and the lower-case macros of compilers and of the standard headers.
const TAKEN: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await \
    co_return co_yield compl complex concept const const_cast consteval constexpr constinit continue decltype default \
    delete do double dynamic_cast else enum errno explicit export extern false float for friend goto i386 if imaginary \
    inline int linux long math_errhandling mutable namespace new noexcept noreturn not not_eq nullptr operator or or_eq \
    private protected public register reinterpret_cast requires restrict return short signed sizeof static \
    static_assert static_cast stderr stdin stdout struct switch template this thread_local throw true try typedef typeid \
    typename typeof typeof_unqual union unix unsigned using virtual void volatile while xor xor_eq \
    BUFSIZ EOF I INFINITY NAN NDEBUG NULL";

/// Hands out identifiers that differ from one another.
pub struct Names<'a> {
    used: FxHashSet<String>,
    /// What the header's own macros start with.
    macro_prefix: &'a str,
}

impl<'a> Names<'a> {
    pub fn new(macro_prefix: &'a str, reserved: &[&str]) -> Self {
        Self { used: reserved.iter().map(|&name| name.to_owned()).collect(), macro_prefix }
    }

    /// `lights[2].color` becomes `lights_2_color`, and a name that C has taken gets a `_` after it.
    pub fn identifier(&mut self, name: &str) -> String {
        let mut word = name.replace(']', "").replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        if !word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            word.insert(0, '_');
        }
        let is_standard = ["_t", "_MAX", "_MIN", "_WIDTH", "_H"].iter().any(|end| word.ends_with(end))
            || ["__", "M_", "glslc_aot", "GLSLC_AOT", self.macro_prefix].iter().any(|start| word.starts_with(start))
            || word.strip_prefix('_').is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_uppercase()));
        if is_standard || TAKEN.split(' ').any(|taken| taken == word) {
            word.push('_');
        }
        while !self.used.insert(word.clone()) {
            word.push('_');
        }
        word
    }
}

/// A comment that nothing in `text` can end.
pub fn comment(text: &str) -> String {
    let is_harmless = |letter: char| letter.is_ascii_alphanumeric() || " _[].,:=`()".contains(letter);
    format!("/* {} */", text.replace(|letter| !is_harmless(letter), "_"))
}
