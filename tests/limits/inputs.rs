//! Large shaders: those that must compile, at a cost in step with their size, and those that must be rejected.

pub fn each(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

pub fn fragment(globals: &str, body: &str) -> String {
    format!(
        "#version 460\nuniform float u; uniform int k; out vec4 o;\n{globals}\n\
         void main() {{ float x = gl_FragCoord.x; int i = int(x);\n{body}\no = vec4(x); }}\n"
    )
}

fn in_main(count: usize, statement: impl Fn(usize) -> String) -> String {
    fragment("", &each(count, |n| statement(n) + "\n"))
}

pub fn nested(levels: usize, open: &str, middle: &str, close: &str) -> String {
    open.repeat(levels) + middle + &close.repeat(levels)
}

/// `f0` and then functions that each call the one before, as `@`.
fn call_chain(length: usize, body: &str) -> String {
    let function = |n| format!("float f{}(float x) {{ {} }}\n", n + 1, body.replace('@', &format!("f{n}")));
    fragment(
        &format!("float f0(float x) {{ return sin(x); }}\n{}", each(length, function)),
        &format!("x = f{length}(x);"),
    )
}

fn table(length: usize) -> String {
    let values = each(length, |n| format!("{}.5, ", n * 7919 % 10007));
    format!("float table[] = float[]({values} 0.0);")
}

/// A name, a size that is real use, and the fragment shader of a given size.
pub type Shape = (&'static str, usize, fn(usize) -> String);

pub const SHAPES: &[Shape] = &[
    ("long function", 10_000, |size| in_main(size, |n| format!("x = x * {n}.5 + u;"))),
    ("long expression", 10_000, |size| fragment("", &format!("x = u{};", each(size, |n| format!(" + x * {n}.5"))))),
    ("many live values", 5000, |size| {
        let (set, read) =
            (each(size, |n| format!("float v{n} = x = x * x + u;\n")), |n| format!("x = x * x + v{n};\n"));
        fragment("", &(set + &each(size, read)))
    }),
    ("live values across branches", 2000, |size| {
        let read = each(size, |n| format!("if (k > {n}) x = sin(x) + v{n};\n"));
        fragment("", &(each(size, |n| format!("float v{n} = x = x * x + u;\n")) + &read))
    }),
    ("many functions", 3000, |size| {
        let function = |n| format!("float f{n}(float x) {{ if (x > u) return x; return x * {n}.5; }}\n");
        fragment(&each(size, function), &each(size, |n| format!("x = f{n}(x);\n")))
    }),
    ("many uniforms", 3000, |size| {
        fragment(&each(size, |n| format!("uniform float u{n};\n")), &each(size, |n| format!("x = x * x + u{n} * u;\n")))
    }),
    ("many globals", 3000, |size| {
        fragment(
            &each(size, |n| format!("float g{n} = u;\n")),
            &each(size, |n| format!("if (x < u) g{n} = x; x += g{n};\n")),
        )
    }),
    ("many precision statements", 5000, |size| {
        let globals = each(size, |n| format!("precision lowp int; float g{n};\n"));
        format!("#version 300 es\nprecision highp float; {globals} void main() {{}}")
    }),
    ("many macros", 5000, |size| in_main(size, |n| format!("#define M{n}(a) (a * {n}.5)\nx = M{n}(x);"))),
    ("many branches", 3000, |size| in_main(size, |n| format!("if (x > {n}.0) x = sin(x); else x += u;"))),
    ("many per-draw values", 3000, |size| in_main(size, |n| format!("if (k > {n}) x = x * sin(u + {n}.0);"))),
    ("many block members", 3000, |size| {
        let block = format!("uniform Block {{ {} }};", each(size, |n| format!("float m{n};\n")));
        fragment(&block, &each(size, |n| format!("x = x * x + m{n};\n")))
    }),
    ("many values in a loop", 3000, |size| {
        let (set, step) = (each(size, |n| format!("float v{n} = u;\n")), each(size, |n| format!("x = v{n} += x;\n")));
        fragment("", &format!("{set} for (int j = 0; j < i; j++) {{ {step} }}"))
    }),
    ("many loops", 2000, |size| in_main(size, |n| format!("for (int j = 0; j < i; j++) x = x * u + {n}.0;"))),
    ("many returns", 3000, |size| in_main(size, |n| format!("x = x * x + u; if (x > {n}.0) {{ o.x = x; return; }}"))),
    ("many breaks", 3000, |size| {
        let body = each(size, |n| {
            format!("float v{n} = x * x + u; if (v{n} > {n}.0) {}; x += v{n};\n", ["break", "continue"][n % 2])
        });
        fragment("", &format!("for (int j = 0; j < i; j++) {{ {body} }}"))
    }),
    ("else-if chain", 5000, |size| {
        in_main(size, |n| format!("{}if (i == {n}) x = x * {n}.5 + u;", ["else ", ""][usize::from(n == 0)]))
    }),
    ("switch", 5000, |size| {
        fragment("", &format!("switch (i) {{ {} }}", each(size, |n| format!("case {n}: x = x * {n}.5 + u; break;\n"))))
    }),
    ("switch that returns", 5000, |size| {
        let cases = each(size, |n| format!("case {n}: return u + {n}.5;\n"));
        fragment(&format!("float f(int i) {{ switch (i) {{ {cases} }} return 0.0; }}"), "x = f(i) + f(k);")
    }),
    ("nested branches", 100, |size| fragment("", &nested(size, "if (x > u) { x = sin(x); ", "x++;", " x *= u; }"))),
    ("nested loops", 100, |size| {
        fragment("", &nested(size, "for (int j = 0; j < i; j++) { x = sin(x); ", "x++;", "}"))
    }),
    ("nested calls", 50, |size| {
        fragment("float f(float x) { return x * x; }", &format!("x = {};", nested(size, "f(", "x", ")")))
    }),
    ("nested loops in calls", 50, |size| call_chain(size, "while (x < u) x = @(x); return x;")),
    ("call chain", 100, |size| call_chain(size, "return @(x * x + u);")),
    ("table of constants", 50_000, |size| fragment(&format!("const {}", table(size)), "x = table[i] + table[k];")),
    ("table in a variable", 50_000, |size| fragment(&table(size), "x = table[i] + table[k];")),
    ("copies of an array", 10_000, |size| {
        let globals = format!("float f(float a[{size}], int i) {{ a[i]++; return a[k]; }}");
        fragment(&globals, &format!("float a[{size}]; a[i] = u; float b[{size}] = a; x = f(b, i);"))
    }),
];

/// A name, words of the message that rejects it, and the shader.
pub type Excess = (&'static str, &'static str, fn() -> String);

pub const EXCESSES: &[Excess] = &[
    ("source size", "16777216", || fragment(&format!("/*{}*/", " ".repeat(17 << 20)), "")),
    ("tokens", "4000000", || fragment("", &";".repeat(4_100_000))),
    ("blocks", "256", || fragment("", &nested(100_000, "{", "", "}"))),
    ("parentheses", "256", || fragment("", &format!("x = {};", nested(100_000, "-(", "x", ")")))),
    ("conditional operators", "256", || fragment("", &format!("x = {}u;", "x > u ? x : ".repeat(20_000)))),
    ("assignments", "256", || fragment("", &format!("{}u;", "x = ".repeat(50_000)))),
    ("swizzles", "256", || fragment("", &format!("x = x{};", ".x".repeat(100_000)))),
    ("operators", "100000", || fragment("", &format!("x = u{};", " + x".repeat(100_001)))),
    ("macro expansion", "8000000", || {
        fragment(&each(40, |n| format!("#define M{} M{n} M{n}\n", n + 1)), "\n#define M0\nM40")
    }),
    ("macro nesting", "128", || fragment("#define M(a) a", &nested(5000, "M(", "x", ")"))),
    ("type nesting", "64", || {
        fragment(&format!("struct S0 {{ int a; }};{}", each(5000, |n| format!("struct S{} {{ S{n} a; }};", n + 1))), "")
    }),
    ("exponential struct", "65536", || {
        fragment(
            &format!("struct S0 {{ int a; }};{}", each(50, |n| format!("struct S{} {{ S{n} a, b; }};", n + 1))),
            "",
        )
    }),
    ("array size", "1048576", || fragment("", "float a[100000000]; x = a[i];")),
    ("frame size", "1048576", || in_main(500, |n| format!("float a{n}[200000]; a{n}[i] = x; x = a{n}[k];"))),
    ("uniform size", "67108864", || {
        fragment(&each(900, |n| format!("uniform float a{n}[1000000];")), &each(900, |n| format!("x += a{n}[i];")))
    }),
    ("names of uniforms", "list of uniforms, textures and block members", || {
        fragment(&format!("struct S {{ float {}; }}; uniform S s[60000];", "a".repeat(60_000)), "")
    }),
    ("arrays of wide blocks", "list of uniforms, textures and block members", || {
        fragment(&format!("buffer B {{ {} }} b[10000];", each(10_000, |n| format!("float m{n};"))), "")
    }),
    ("locations", "16384", || {
        fragment(&each(50_000, |n| format!("in vec4 v{n}[1000];")), &each(50_000, |n| format!("x += v{n}[i].x;")))
    }),
    ("arrays in one expression", "1000000", || {
        fragment("uniform float a[1000000], b[1000000];", &format!("x = u{};", " + (x > u ? a : b)[i]".repeat(20_000)))
    }),
    ("arrays in one call", "1000000", || {
        let parameters = each(5000, |n| format!(", float p{n}[200000]"));
        // A parameter that is never written would go by reference.
        let writes = each(5000, |n| format!("p{n}[0]++;"));
        fragment(
            &format!("float a[200000]; void f(int i{parameters}) {{ {writes} }}"),
            &format!("a[i]++; f(i{});", ", a".repeat(5000)),
        )
    }),
    ("`out` arrays in one call", "1048576", || {
        let parameters = each(5000, |n| format!(", out float p{n}[1000000]"));
        let globals = format!("buffer B {{ float a[1000000]; }}; void f(int i{parameters}) {{}}");
        fragment(&globals, &format!("f(i{});", ", a".repeat(5000)))
    }),
    ("part of a huge value", "1000000", || {
        fragment("struct S { float a[2000000], b; }; buffer B { S s, t; };", "x = (x > u ? s : t).b + S(s.a, x).a[i];")
    }),
    ("a choice of many textures", "1000000", || {
        let samples = each(30, |n| format!(" + texture(s[k + {n}].t, vec2(x)).x"));
        fragment("struct S { sampler2D t; }; uniform S s[50000];", &format!("x = u{samples};"))
    }),
    ("block size", "2146435072", || fragment("buffer B { float a[]; float b; };", "x = a[2147483646] + b;")),
    ("shared memory", "16777216", || {
        let (arrays, uses) =
            (each(2000, |n| format!("shared int a{n}[1000000];")), each(2000, |n| format!("a{n}[0]++;")));
        format!(
            "#version 460\n#pragma shader_stage(compute)\nlayout(local_size_x = 1) in; {arrays} void main() {{ {uses} }}"
        )
    }),
    ("call depth", "600", || call_chain(20_000, "return @(x) + u;")),
    ("exponential inlining", "1000000", || call_chain(60, "return @(@(x));")),
    ("inlining just over the limit", "1000000", || call_chain(17, "return dFdx(@(@(x)));")),
    ("values at each of many exits", "1000000", || {
        let body = each(12_000, |n| format!("x = v{n} += x; if (x > u) break;\n"));
        let (set, sum) = (each(12_000, |n| format!("float v{n} = u;\n")), each(12_000, |n| format!("x += v{n};\n")));
        fragment("", &format!("{set} for (int j = 0; j < i; j++) {{ {body} }} {sum}"))
    }),
    ("callers of many assignments", "1000000", || {
        let (globals, writes) = (each(20_000, |n| format!("float g{n};")), each(20_000, |n| format!("g{n} += u;")));
        let callers = each(20_000, |n| format!("void h{n}() {{ f(); }}"));
        fragment(&format!("{globals} void f() {{ {writes} }} {callers}"), &each(20_000, |n| format!("h{n}();")))
    }),
    ("repeated copies", "1000000", || {
        fragment("", &format!("float a[100000], b[100000]; {}", "a[i]++; b = a; x += b[k];".repeat(5000)))
    }),
];
