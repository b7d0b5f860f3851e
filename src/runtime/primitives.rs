//! Plane equations, and their set-up from triangles.

use std::ops::{Add, Mul, Sub};

use super::{Error, Program, Result};
use crate::limits::MAX_BUFFER_BYTES;
use crate::stages::abi::primitive;
use crate::stages::varyings::VertexLayout;

/// A value that changes linearly across the window.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    /// At the primitive's origin.
    pub value: f32,
    /// The change from one pixel to the next.
    pub dx: f32,
    pub dy: f32,
}

impl Plane {
    /// The same value everywhere.
    pub const fn constant(value: f32) -> Self {
        Self { value, dx: 0.0, dy: 0.0 }
    }

    /// The plane that has these values at three points, with the first as its origin. It is the one that
    /// [`Primitives::push_triangle`] makes, to the bit.
    #[inline(always)]
    pub fn through(points: [[f32; 2]; 3], values: [f32; 3]) -> Self {
        let [[value, ..], [dx, ..], [dy, ..]] =
            Gradients::new(points).rows([[values[0]; 4], [values[1]; 4], [values[2]; 4]]);
        Self { value, dx, dy }
    }
}

/// How the weights of a triangle's second and third corner change, in x and in y.
struct Gradients([[f32; 2]; 2]);

impl Gradients {
    #[inline(always)]
    fn new([[x0, y0], [x1, y1], [x2, y2]]: [[f32; 2]; 3]) -> Self {
        let (x1, y1, x2, y2) = (x1 - x0, y1 - y0, x2 - x0, y2 - y0);
        // The products of a long, thin triangle nearly cancel.
        let scale = 1.0 / (f64::from(x1) * f64::from(y2) - f64::from(x2) * f64::from(y1)) as f32;
        Self([[y2 * scale, -y1 * scale], [-x2 * scale, x1 * scale]])
    }

    /// The three rows of four planes. Each step is on whole rows, so that it becomes one instruction.
    #[inline(always)]
    fn rows(&self, [values, second, third]: [PlaneCoefficients; 3]) -> [PlaneCoefficients; 3] {
        let (second, third) = (combine(second, values, Sub::sub), combine(third, values, Sub::sub));
        let step =
            |[of_second, of_third]: [f32; 2]| combine(scaled(second, of_second), scaled(third, of_third), Add::add);
        [values, step(self.0[0]), step(self.0[1])]
    }
}

#[inline(always)]
fn combine(a: PlaneCoefficients, b: PlaneCoefficients, operation: impl Fn(f32, f32) -> f32) -> PlaneCoefficients {
    [operation(a[0], b[0]), operation(a[1], b[1]), operation(a[2], b[2]), operation(a[3], b[3])]
}

#[inline(always)]
fn scaled(row: PlaneCoefficients, factor: f32) -> PlaneCoefficients {
    combine(row, [factor; 4], Mul::mul)
}

/// A primitive, by its plane equations. The default is flat, faces the front, and has depth 0.5.
#[derive(Clone, Copy, Debug)]
pub struct Primitive<'a> {
    /// The point, in window coordinates, where the planes have their `value`. Pixel centres lie at halves.
    pub origin: [f32; 2],
    /// `gl_FragCoord.z`.
    pub depth: Plane,
    /// `gl_FragCoord.w`, the reciprocal of `gl_Position.w`.
    pub inverse_w: Plane,
    /// One for each word of the [`VertexLayout`] from word 4 on; missing ones are zero. That of a smooth word is of the
    /// varying divided by `gl_Position.w`. Of a flat word's, only the value counts.
    pub varyings: &'a [Plane],
    /// `gl_PrimitiveID`.
    pub id: u32,
    pub front_facing: bool,
}

impl Default for Primitive<'_> {
    fn default() -> Self {
        let (depth, inverse_w) = (Plane::constant(0.5), Plane::constant(1.0));
        Self { origin: [0.0; 2], depth, inverse_w, varyings: &[], id: 0, front_facing: true }
    }
}

/// A primitive, by its shaded vertices.
#[derive(Clone, Copy, Debug)]
pub struct Triangle<'a> {
    /// Each corner in window coordinates: x, y, depth, and the reciprocal of `gl_Position.w`.
    pub corners: [[f32; 4]; 3],
    /// As [`Draw::shade_vertices`](crate::Draw::shade_vertices) made them. Flat varyings come from the last.
    pub vertices: [&'a [f32]; 3],
    /// `gl_PrimitiveID`.
    pub id: u32,
    pub front_facing: bool,
}

type PlaneCoefficients = [f32; 4];

/// The plane equations of some primitives, for one program.
#[derive(Clone, Debug, Default)]
pub struct Primitives {
    layout: VertexLayout,
    /// It never shrinks, so that adding a primitive need not fill its rows twice.
    rows: Vec<PlaneCoefficients>,
    count: usize,
}

impl Primitives {
    /// An empty list.
    pub fn new(program: &Program) -> Self {
        Self { layout: program.reflection().vertex_layout.clone(), ..Self::default() }
    }

    /// Empties the list for use with a program, and keeps its memory.
    #[inline]
    pub fn reset(&mut self, program: &Program) {
        (self.layout, self.count) = (program.reflection().vertex_layout.clone(), 0);
    }

    /// How many primitives there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Adds a primitive, and gives its index.
    pub fn push(&mut self, primitive: &Primitive<'_>) -> u32 {
        let Primitive { origin, depth, inverse_w, varyings, id, front_facing } = *primitive;
        let rows_of = |planes: [Plane; 4]| [planes.map(|p| p.value), planes.map(|p| p.dx), planes.map(|p| p.dy)];
        let group =
            |n: usize| rows_of(std::array::from_fn(|k| varyings.get(4 * (n - 1) + k).copied().unwrap_or_default()));
        let first_flat = self.layout.flat.start / 4;
        let (planes, flats) = self.next_rows();
        planes.iter_mut().enumerate().skip(1).for_each(|(n, rows)| *rows = group(n));
        flats.iter_mut().enumerate().for_each(|(n, row)| *row = group(first_flat + n)[0]);
        set_header(planes, rows_of([Plane::default(), Plane::default(), depth, inverse_w]), origin, id, front_facing);
        self.count as u32 - 1
    }

    /// Sets up a triangle's planes, and gives its index.
    ///
    /// # Panics
    ///
    /// If a vertex is shorter than the program's layout.
    #[inline(always)]
    pub fn push_triangle(&mut self, triangle: &Triangle<'_>) -> u32 {
        let Triangle { corners: [a, b, c], vertices: [first, second, third], id, front_facing } = *triangle;
        let (gradients, smooth_groups) =
            (Gradients::new([[a[0], a[1]], [b[0], b[1]], [c[0], c[1]]]), self.layout.smooth.end / 4);
        let (planes, flats) = self.next_rows();
        let (groups, last): (_, &[PlaneCoefficients]) = (planes.len(), third.as_chunks().0);
        let (first, second, third) = (&first.as_chunks().0[..groups], &second.as_chunks().0[..groups], &last[..groups]);
        set_header(planes, gradients.rows([a, b, c]), [a[0], a[1]], id, front_facing);
        for n in 1..groups {
            let weights = if n < smooth_groups { [a[3], b[3], c[3]] } else { [1.0; 3] };
            planes[n] = gradients.rows([
                scaled(first[n], weights[0]),
                scaled(second[n], weights[1]),
                scaled(third[n], weights[2]),
            ]);
        }
        if !flats.is_empty() {
            flats.copy_from_slice(&last[groups..][..flats.len()]);
        }
        self.count as u32 - 1
    }

    /// Adds a primitive, and gives its interpolated groups and its flat ones.
    #[inline(always)]
    fn next_rows(&mut self) -> (&mut [[PlaneCoefficients; 3]], &mut [PlaneCoefficients]) {
        let (groups, length) = (self.layout.flat.start / 4, self.layout.primitive_words() / 4);
        self.count += 1;
        if self.rows.len() < self.count * length {
            self.rows.resize(self.count * length, [0.0; 4]);
        }
        let (planes, flats) = self.rows[(self.count - 1) * length..][..length].split_at_mut(3 * groups);
        (planes.as_chunks_mut().0, flats)
    }

    /// The words of the primitives from `first` on, which exists and is laid out for the program.
    #[inline]
    pub(super) fn words_from(&self, program: &Program, first: u32) -> Result<&[f32]> {
        let (layout, words) = (&program.reflection().vertex_layout, self.layout.primitive_words());
        if (&layout.linear, &layout.flat) != (&self.layout.linear, &self.layout.flat) {
            Err(Error::Mismatch("the primitives were made for another program".to_owned()))
        } else if first as usize >= self.count {
            Err(Error::OutOfRange(format!("there is no primitive {first}")))
        } else if self.count * words > MAX_BUFFER_BYTES / 4 {
            Err(Error::OutOfRange(format!("the primitives exceed the limit of {MAX_BUFFER_BYTES} bytes")))
        } else {
            Ok(&self.rows.as_flattened()[first as usize * words..])
        }
    }
}

#[inline(always)]
fn set_header(
    planes: &mut [[PlaneCoefficients; 3]],
    rows: [PlaneCoefficients; 3],
    [x, y]: [f32; 2],
    id: u32,
    front_facing: bool,
) {
    let Some(header) = planes.first_mut() else { return };
    *header = rows;
    let words = header.as_flattened_mut();
    (words[primitive::ORIGIN_X], words[primitive::ORIGIN_Y]) = (x - 0.5, y - 0.5);
    (words[primitive::ID], words[primitive::FRONT_FACING]) = (f32::from_bits(id), f32::from_bits(front_facing.into()));
}
