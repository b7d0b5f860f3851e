//! The preprocessor, through `preprocess`.

use glslc_rs::{IncludeRequest, IncludedFile, Listing, Report, Source, SourceOptions};

const HEADERS: [(&str, &str); 5] = [
    ("once.h", "#pragma once\nonce"),
    ("guarded.h", "#ifndef GUARD\n#define GUARD\nguarded\n#endif\n"),
    ("twice.h", "twice"),
    ("open.h", "#if 1\n"),
    ("self.h", "#include \"self.h\"\n"),
];

fn headers(request: IncludeRequest<'_>) -> Result<IncludedFile, String> {
    let (name, text) = HEADERS.iter().find(|header| header.0 == request.path).ok_or("no such file")?;
    Ok(IncludedFile { name: name.to_string(), text: text.to_string() })
}

fn run(text: &str, options: &SourceOptions) -> Result<Listing, Report> {
    glslc_rs::preprocess(Source { name: "a.frag", text }, options, &headers)
}

/// The code that `text` expands to, without directives or white space.
fn expand_with(text: &str, options: &SourceOptions) -> String {
    let listing = run(text, options).unwrap();
    listing.text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).collect()
}

fn errors(text: &str) -> Vec<String> {
    run(text, &SourceOptions::default()).unwrap_err().messages().iter().map(ToString::to_string).collect()
}

#[test]
fn expands() {
    for (text, expected) in [
        ("#define A A + B\n#define B A\nA B", "A+AA+B"),
        ("#define F(x) x G\n#define G(x) F(x)\nF(1)(2)", "12G"),
        ("#define F(x) [x]\nF F (F(1))\nF\n(\n(a,b)\n)", "F[[1]][(a,b)]"),
        ("#define F() 1\n#define G(x) <x>\nF() G()", "1<>"),
        ("#define F (x) x\nF", "(x)x"),
        ("#define CAT(a, b) a ## b\n#define AB done\n#define A no\nCAT(A, B)", "done"),
        ("#define CAT(a, b) a ## b\n#define X(a, b) CAT(a, b)\n#define N 3\nX(vec, N) CAT(vec, N)", "vec3vecN"),
        ("#define CAT(a, b, c) a ## b ## c\nCAT(,,) CAT(x,,z) CAT(,y,) CAT(1,.,5) CAT(<,<,=)", "xzy1.5<<="),
        ("#define CAT(a, b) a ## b\n#define FN(x) -x\nCAT(F, N)(2)", "-2"),
        ("#define F(x) x\nF(\n#if 0\na\n#else\nb\n#endif\n)", "b"),
        ("#de\\\nfine A\\\r\nB 1 + \\\r 2\nAB fl\\\noat // comment \\\n continued", "1+2float"),
        ("#define A 1 /* two\nlines */ 2\nA /*/ still */ /**/ 3", "123"),
        ("#define A 1\n#define A 1\n#undef A\nA", "A"),
        ("#if 0\n#error\n#unknown ' \"\n#if 1/0\n#endif\n#elif 2 > 1\nyes\n#elif 1/0\n#else\nno\n#endif", "yes"),
        ("#if 1 + 2 * 3 == 7 && -1 < 0 && ~0 == -1 && 010 == 0x8 && (1 || 1 / 0) && !UNSET\nyes\n#endif", "yes"),
        ("#define A\n#define HAS defined(A)\n#if HAS && defined A && !defined(B)\nyes\n#endif", "yes"),
        ("#version 330\n__VERSION__ __LINE__\r\n\r__LINE__\n#line 20 7\n__LINE__ __FILE__", "33024207"),
        ("#version 120\n#line 20\n__LINE__", "21"),
        ("#version 300 es\nGL_ES GL_core_profile GL_ARB_gpu_shader5", "1GL_core_profileGL_ARB_gpu_shader5"),
        ("#version 330\nGL_ES GL_core_profile GL_ARB_gpu_shader5", "GL_ES11"),
        ("#include \"once.h\"\n#include <once.h>\n#include <guarded.h>\n#include <guarded.h>", "onceguarded"),
        ("#include <guarded.h>\n#undef GUARD\n#include <guarded.h>", "guardedguarded"),
        ("#define H \"twice.h\"\n#include H\n#include H", "twicetwice"),
        ("\u{feff}#version 330 // caf\u{e9}\na", "a"),
    ] {
        assert_eq!(expand_with(text, &SourceOptions::default()), expected, "in {text:?}");
    }
}

#[test]
fn tokens_that_meet_through_a_macro_stay_apart() {
    let listing = run("#define MINUS -\n#define ID(x) x\n-MINUS ID(a)ID(b)", &SourceOptions::default()).unwrap();
    assert_eq!(listing.text, "#version 110\n- - a b\n");
}

#[test]
fn defines_and_preamble_come_before_the_code_but_after_the_version() {
    let defines = vec![("N".to_owned(), "4".to_owned())];
    let options = SourceOptions { defines, preamble: "first N __VERSION__".to_owned(), ..SourceOptions::default() };
    assert_eq!(expand_with("#version 330\n#extension GL_ARB_gpu_shader5 : enable\nN", &options), "first43304");
}

#[test]
fn reports_errors() {
    for (text, expected) in [
        ("#defin A", "1:2: error: there is no directive `#defin`"),
        ("#if 1\n", "1:1: error: this conditional has no `#endif`"),
        ("#endif", "1:1: error: `#endif` without `#if`"),
        ("#if 1\n#else\n#elif 1\n#endif", "3:1: error: `#elif` after `#else`"),
        ("#if 1 / 0\n#endif", "1:7: error: division by zero in a directive"),
        ("#if 1.0\n#endif", "1:5: error: a directive can compute only with integers, not `1.0`"),
        ("#version 100\n#if A\n#endif", "2:5: error: `A` is not a macro, and GLSL ES does not take that as 0"),
        ("#define A 1\n#define A 2", "2:9: error: the macro `A` is already defined differently"),
        ("#define GL_A", "1:9: error: `GL_A` is reserved, like every macro name that starts with `GL_`"),
        ("#undef __LINE__", "1:8: error: `__LINE__` is a predefined macro, which cannot be changed"),
        ("#define F(a, a)", "1:14: error: the macro has two parameters named `a`"),
        ("#define F(a) a\nF(1, 2)", "2:1: error: the macro `F` takes 1 argument, not 2"),
        ("#define F(a) a\nF(1", "2:1: error: this call of the macro `F` has no `)`"),
        ("#define A + ## /\nA", "2:1: error: pasting `+` and `/` does not give one token"),
        ("a /* b", "1:3: error: this comment is never closed"),
        ("#error it   broke", "1:1: error: #error it broke"),
        ("#version 300", "1:10: error: version 300 must be written `300 es`"),
        ("a\n#version 330", "2:1: error: `#version` must come first in the file, before all but comments"),
        ("#extension GL_X_y : require", "1:12: error: the extension `GL_X_y` is not supported"),
        ("#include \"absent.h\"", "1:10: error: cannot include `absent.h`: no such file"),
        ("#version 330\n#line 40\n#error", "40:1: error: #error"),
    ] {
        assert_eq!(errors(text), [format!("a.frag:{expected}")], "in {text:?}");
    }
    assert_eq!(errors("#include <open.h>\n"), ["open.h:1:1: error: this conditional has no `#endif`"]);
}

#[test]
fn lenient_turns_common_errors_into_warnings() {
    let lenient = SourceOptions { lenient: true, ..SourceOptions::default() };
    for text in ["int a;\n#extension GL_ARB_gpu_shader5 : enable", "#if 1\n#endif A", "#ifdef A B\n#endif"] {
        assert_eq!(errors(text).len(), 1, "in {text:?}");
        assert_eq!(run(text, &lenient).unwrap().warnings.messages().len(), 1, "in {text:?}");
    }
}

#[test]
fn rejects_input_over_a_limit() {
    let doubling: String = (0..40).map(|level| format!("#define A{level} A{0} A{0}\n", level + 1)).collect();
    for (text, limit) in [
        (doubling + "A0", "tokens that macros expand to"),
        (format!("#define F(x) x\n{}{}", "F(".repeat(1000), ")".repeat(1000)), "depth of macro calls"),
        (format!("#if {}1\n#endif", "(-".repeat(10_000)), "depth of nesting"),
        ("#include \"self.h\"".to_owned(), "depth of includes"),
        ("#include \"twice.h\"\n".repeat(10_001), "number of includes"),
        (";".repeat(4_000_001), "number of tokens"),
        ("a".repeat(100_000), "length of a name"),
        (" ".repeat(17 << 20), "size of the source"),
    ] {
        let errors = errors(&text);
        assert!(errors.len() == 1 && errors[0].contains(limit), "{errors:?} should name the {limit}");
    }
}
