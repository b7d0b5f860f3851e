//! The parser, through `syntax_tree`.

use glslc_rs::{Listing, NoIncludes, Report, Source, SourceOptions};

fn parse(text: &str) -> Result<Listing, Report> {
    glslc_rs::syntax_tree(Source { name: "a.frag", text }, &SourceOptions::default(), &NoIncludes)
}

fn in_main(body: &str) -> String {
    format!("#version 460\nvoid main() {{\n{body}\n}}\n")
}

/// The nodes of `body` in prefix order.
fn nodes(body: &str) -> String {
    let tree = parse(&in_main(body)).unwrap().text;
    tree.lines().skip(3).map(str::trim).filter(|line| *line != "expression").collect::<Vec<_>>().join(" ")
}

#[test]
fn builds_the_right_tree() {
    for (body, expected) in [
        ("a + b * c - d;", "- + a * b c d"),
        ("a || b ^^ c && d | e ^ f & g == h < i << j;", "|| a ^^ b && c | d ^ e & f == g < h << i j"),
        ("a = b += c ? d, e : f = g;", "= a += b ?: c sequence d e = f g"),
        ("a + b, c * d, e;", "sequence + a b * c d e"),
        ("-a++ - --b.x;", "- prefix - postfix ++ a prefix -- field x b"),
        ("(a + b) * c;", "* + a b c"),
        ("a[i][j] = S[2](b[1], c)[0];", "= index index a i j index call S array int(2) index b int(1) c int(0)"),
        ("S[2] a[3];", "declaration variables S array int(2) declare a array int(3)"),
        ("f(void); a.length();", "call f method length a"),
        ("1.0.xx; 1..x; 2.f.x;", "field xx float(1.0) field x float(1.0) field x float(2.0)"),
        ("0xe+1; 017; 1e2; .5E-1lf; 7U;", "+ int(14) int(1) int(15) float(100.0) double(0.05) uint(7)"),
        ("0xffffffff;", "int(-1)"),
        ("if (a) if (b) c; else d;", "if a if b c d"),
        ("while (bool b = c);", "while variables bool declare b c empty"),
        ("int a[] = {{1}, 2,};", "declaration variables int declare a array list list int(1) int(2)"),
    ] {
        assert_eq!(nodes(body), expected, "in {body:?}");
    }
}

#[test]
fn a_word_is_a_keyword_only_in_its_versions() {
    assert!(parse("#version 330\nfloat sample, buffer, patch, sampler, texture2D;").is_ok());
    assert!(parse("#version 400\nfloat sample;").is_err());
    assert!(parse("#version 330\n#extension GL_ARB_gpu_shader5 : enable\nfloat sample;").is_err());
    assert!(parse("#version 430\nlayout(shared) buffer B { int a; };").is_ok());
}

/// Each error gives one message, and the error after it is still found.
#[test]
fn syntax_errors() {
    let statements = [
        "float a = 1.0\nfloat b = a;",
        "f(a)\nreturn;",
        "a = b\nc = d[1]\ne = f;",
        "a = (b + c;",
        "a = f(b, g(c);",
        "a = b[1;",
        "a = f(b c);",
        "a = b + ;",
        "a = f(b, );",
        "float a =\nfloat b = 1.0;",
        "a = b.;",
        "a = b.\nfloat c;",
        "a = b);",
        "float a = 1 2 3;",
        "if (a b) { c; } else { d; }",
        "if (a { b; }",
        "if a > b { c; } else { d; }",
        "if (a) b = = 1; else c;",
        "for (int i = 0; i < 3) { a; }",
        "for (int i = 0, i < 3; i++) a;",
        "else a;",
        "do { a; } while (b)\nc;",
        "do { a; } b;",
        "switch (a) { case 1 b; }",
        "float sample = 1.0; a = sample * 2.0;",
        "float input = 1.0; a = input;",
        "float a = 1f;",
        "int a = 09;",
        "int a = 4294967296;",
        "a = b @ c;",
        "a = \u{201c}b;",
        "a[] = 1;",
        "int a[2, 3], b[(2, 3)]; c[2, 3];",
        "int a[] = {1, 2;",
        "void f() { a; }",
        "struct S { int a = 1; int b };",
        "a = (float) b;",
    ];
    let files = [
        "void f() {\n  if (a) {\n}\nvoid main() {}",
        "void main() {\n  a;",
        "void main()\n  if (a) b;\n  c = 1;\n}",
        "void main() {\n  if (a) b; }\n  c = 1;\n  return;\n}",
        "void main() {}\n}",
        "struct S { int a; }\nvoid main() {}",
        "uniform float a\nvoid main() {}",
        "void f(int a int b) { a; }\nvoid main() {}",
        "a = 1;\nvoid main() {}",
        "#version 120\nlayout(location = 0) out vec4 a;\nlayout(location = 1) out vec4 b;",
        "#version 330\ndouble a;",
        "#version 300 es\nvarying vec2 a;",
        "#define SQUARE(x) ((x) * * (x))\nfloat a = SQUARE(2.0);",
    ];
    let mut shown = String::new();
    for text in statements.map(|body| in_main(&format!("{body}\nlater + ;"))).iter().map(String::as_str).chain(files) {
        shown += &format!(
            "{}\n",
            text.trim_start_matches("#version 460\nvoid main() {\n").trim_end_matches("\nlater + ;\n}\n")
        );
        let report = parse(text).unwrap_err();
        let mut messages = report.messages();
        if text.contains("later") {
            assert_eq!(messages.split_off_last().unwrap().message, "expected an expression after `+`", "in {text}");
        }
        shown.extend(messages.iter().map(|message| format!("    {message}\n")));
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn a_message_shows_the_macro_and_the_fix() {
    let report = parse("#define TWICE(x) ((x) + )\nfloat a = TWICE(2.0)\nfloat b;").unwrap_err();
    insta::assert_snapshot!(report);
}

const EVERY_CONSTRUCT: &str = "#version 460
#define F ( a , b ) a ## b
precision highp float ; layout ( std140 , binding = 1 ) uniform B { mat4 m [ 2 ] ; } b ; invariant gl_Position ;
struct S { int a , b [ 2 ] ; } s = { 1 , { 2 , 3 } } ; subroutine ( T ) float f ( in S a , float [ 2 ] ) ;
void main ( ) { for ( int i = 0 ; i < 2 ; ++ i ) if ( a ? b : c ) break ; else { x . y [ 1 ] = vec2 ( 1. , - z ) ; }
switch ( a ) { case 1 : default : return ; } do a . length ( ) ; while ( true ) ; while ( bool c = d ) discard ; }";

/// Repair must come to an end, with no more noise than the damage accounts for.
#[test]
fn recovers_from_any_damage() {
    let words: Vec<&str> = EVERY_CONSTRUCT.split(' ').collect();
    let check = |words: &[&str], most: usize| {
        let text = words.join(" ");
        let report = parse(&text).err().unwrap_or_default();
        assert!(
            report.messages().len() <= most && report.messages().iter().all(|it| it.code != "E0001"),
            "{text}\n{report}"
        );
    };
    let mut state = 1_u64;
    let mut random = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    for index in 0..words.len() {
        check(&words[..index], 4);
        check(&[&words[..index], &words[index + 1..]].concat(), 12);
        for _ in 0..20 {
            let mut damaged = words.clone();
            for _ in 0..1 + random(6) {
                damaged[random(words.len())] = words[random(words.len())];
            }
            check(&damaged[..=index.max(random(words.len()))], 40);
        }
    }
}

#[test]
fn long_code_is_fine_and_deep_code_is_rejected() {
    for body in [
        "if (a) b; else ".repeat(20_000) + ";",
        "a + ".repeat(50_000) + "a;",
        format!("int t[] = {{{}}};", "1, ".repeat(50_000)),
    ] {
        assert!(parse(&in_main(&body)).is_ok());
    }
    let nest =
        |open: &str, inner: &str, close: &str| [open.repeat(5000), inner.to_owned(), close.repeat(5000)].concat() + ";";
    for (body, limit) in [
        (nest("{", "", "}"), "depth of nesting"),
        (nest("f(", "a", ")"), "depth of nesting"),
        (nest("- ", "a", ""), "depth of nesting"),
        (nest("", "a", ".x"), "depth of nesting"),
        (nest("a = ", "a", ""), "depth of nesting"),
        (nest("struct { ", "int a", "; } a"), "depth of nesting"),
        ("a + ".repeat(100_001) + "a;", "number of operators"),
    ] {
        let report = parse(&in_main(&body)).unwrap_err();
        assert!(report.messages().len() == 1 && report.messages()[0].message.contains(limit), "{report}");
    }
    assert!(parse(&in_main(&"a + ;\n".repeat(600))).unwrap_err().to_string().contains("too many syntax errors"));
}
