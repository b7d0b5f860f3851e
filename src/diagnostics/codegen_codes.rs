//! The codes of code generation: E0900 and up.

super::code::codes! {
    E0900 CANNOT_RUN "The shader uses a feature that is unsupported in code generation"
}
