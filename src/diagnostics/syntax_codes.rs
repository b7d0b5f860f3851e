//! The codes of general errors (00), the preprocessor (01) and the parser (02).

super::code::codes! {
    E0001 LIMIT_EXCEEDED "The input exceeds one of the documented limits"
    E0002 UNKNOWN_STAGE "Nothing says which stage the shader is for"
    E0003 UNAVAILABLE_FEATURE "The feature needs another version or an extension"
    #[cfg(any(feature = "project", test))]
    E0004 BAD_SETTINGS "There is an error in `glslc-rs.toml`"
    E0101 UNCLOSED_COMMENT "A block comment is never closed"
    E0102 UNKNOWN_DIRECTIVE "There is no such directive"
    E0103 MALFORMED_DIRECTIVE "A directive does not have the form that it must"
    E0104 EXTRA_TOKENS "There is more on a directive's line than it takes"
    E0105 BAD_VERSION "`#version` names no version, or is not first"
    E0106 UNKNOWN_EXTENSION "A required extension is not supported"
    E0107 LATE_EXTENSION "`#extension` comes after code"
    E0108 UNBALANCED_CONDITIONAL "`#if`, `#elif`, `#else` and `#endif` do not match up"
    E0109 BAD_CONDITION "The expression of a directive cannot be evaluated"
    E0110 MACRO_REDEFINED "A macro is defined again, differently"
    E0111 RESERVED_MACRO "The macro's name is reserved"
    E0112 BAD_MACRO_CALL "A macro's arguments are too few, too many or never closed"
    E0113 BAD_PASTE "`##` does not give one token"
    E0114 ERROR_DIRECTIVE "`#error` was reached"
    E0115 INCLUDE_FAILED "An included file cannot be read"
    #[cfg(any(feature = "project", test))]
    W0001 INCOMPLETE_SEARCH "The search for a shader that includes a header could not read everything"
    W0101 UNSUPPORTED_EXTENSION "An optional extension is not supported"
    W0102 VERSION_OVERRIDDEN "The options override `#version`"
    W0103 WARNING_DIRECTIVE "`#warning` was reached"
    E0201 SYNTAX "The source does not follow the grammar"
    E0202 STRAY_CHARACTER "A character has no meaning in GLSL"
    E0203 RESERVED_WORD "The word is reserved"
    E0204 BAD_NUMBER "A number is malformed or too large"
    W0201 DOUBTFUL_NUMBER "A number may not mean what it says"
}
