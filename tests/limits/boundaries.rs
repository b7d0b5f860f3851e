//! For each limit that a shader can reach exactly: the largest input that compiles, and so the smallest that does not.

use crate::inputs::{SHAPES, each, fragment, nested};

pub struct Boundary {
    pub name: &'static str,
    /// As docs/limits.md states it.
    pub limit: usize,
    /// Less than `limit` where the rest of the shader counts too, or each step counts several times.
    pub largest_size: usize,
    pub create_shader: fn(usize) -> String,
}

pub fn list_boundaries() -> Vec<Boundary> {
    let exact = |name, limit, create_shader| Boundary { name, limit, largest_size: limit, create_shader };
    let of_shape = |name, limit, largest_size| {
        let &(.., create_shader) = SHAPES.iter().find(|shape| shape.0 == name).unwrap();
        Boundary { name, limit, largest_size, create_shader }
    };
    vec![
        exact("source bytes", 16 << 20, |size| {
            let shader = fragment("", "");
            format!("{shader}//{}", " ".repeat(size - shader.len() - 2))
        }),
        exact("identifier bytes", 65_536, |size| fragment(&format!("float {};", "a".repeat(size)), "")),
        exact("macro nesting", 128, |size| {
            fragment("#define M(a) a", &format!("M({});", nested(size, "M(", "x", ")")))
        }),
        exact("operators", 100_000, |size| fragment(&format!("const int sum = 1{};", " + 1".repeat(size)), "")),
        exact("overloads", 1024, |size| fragment(&each(size, |n| format!("void f(int a[{}]) {{}}", n + 1)), "")),
        exact("array dimensions", 64, |size| fragment(&format!("float a{};", "[1]".repeat(size)), "")),
        exact("struct members", 65_536, |size| {
            fragment(&format!("struct S {{ {} }};", each(size, |n| format!("int m{n};"))), "")
        }),
        exact("components of a variable", 1 << 20, |size| fragment(&format!("uniform float a[{size}];"), "x = a[i];")),
        // An `if` or a `for` with its block is two levels.
        of_shape("nested branches", 256, 125),
        of_shape("nested loops", 256, 125),
        of_shape("nested calls", 256, 252),
        // After inlining, a call in a `return` is two levels, and a loop around it is one more.
        of_shape("call chain", 600, 297),
        of_shape("nested loops in calls", 600, 198),
    ]
}
