//! Clipping and culling in clip space (OpenGL 4.6 §13.7).

use super::viewport::{GUARD_BAND, Window};
use crate::VertexLayout;

/// The most clip distances that count.
const CLIP_DISTANCES: usize = 8;
/// A triangle gains at most one vertex from each plane.
const MAX_POLYGON_VERTICES: usize = 3 + 6 + CLIP_DISTANCES;

#[derive(Clone, Copy)]
enum Boundary {
    /// Its product with the position is the distance.
    Plane([f64; 4]),
    /// This word of the vertex is the distance.
    Word(usize),
}

impl Boundary {
    fn distance(self, vertex: &[f32]) -> f64 {
        match self {
            Self::Plane(plane) => plane.iter().zip(vertex).map(|(factor, &value)| factor * f64::from(value)).sum(),
            Self::Word(word) => vertex[word].into(),
        }
    }
}

/// The words of a vertex that hold the clip distances that are switched on.
pub fn clip_words(layout: &VertexLayout, enabled: u32) -> impl Iterator<Item = usize> + Clone + use<> {
    layout
        .clip_distances
        .clone()
        .zip(0..CLIP_DISTANCES)
        .filter(move |(_, n)| enabled >> n & 1 == 1)
        .map(|(word, _)| word)
}

#[derive(Debug, Default)]
pub struct Clipper {
    polygon: Vec<f32>,
    next: Vec<f32>,
}

impl Clipper {
    /// The vertices of the convex polygon that is left of a triangle, one after another. There may be none. Each vertex
    /// comes as its position and its vertex, whose own position does not count.
    pub fn clip(
        &mut self,
        window: &Window,
        layout: &VertexLayout,
        enabled: u32,
        triangle: [([f32; 4], &[f32]); 3],
    ) -> &[f32] {
        self.polygon.clear();
        for (position, vertex) in triangle {
            self.polygon.extend_from_slice(&position);
            self.polygon.extend_from_slice(&vertex[4..]);
        }
        let words = layout.words();
        let side = |axis: usize, limit: f32, sign: f64| {
            let mut plane = [0.0, 0.0, 0.0, sign * (f64::from(window.offset[axis]) - f64::from(limit))];
            plane[axis] = sign * f64::from(window.scale[axis]);
            plane
        };
        let [low, high] = GUARD_BAND;
        let planes = [
            [0.0, 0.0, 1.0, -f64::from(window.near_plane)],
            [0.0, 0.0, -1.0, 1.0],
            side(0, low, 1.0),
            side(0, high, -1.0),
            side(1, low, 1.0),
            side(1, high, -1.0),
        ];
        let boundaries = planes.into_iter().map(Boundary::Plane).chain(clip_words(layout, enabled).map(Boundary::Word));
        let excludes = |boundary: Boundary| self.polygon.chunks(words).all(|vertex| boundary.distance(vertex) < 0.0);
        if boundaries.clone().chain(layout.cull_distances.clone().map(Boundary::Word)).any(excludes) {
            return &[];
        }

        boundaries.for_each(|boundary| self.cut(layout, boundary));
        // Rounding can make a polygon slightly concave, and so give it more vertices.
        self.polygon.truncate(MAX_POLYGON_VERTICES * words);
        let is_drawable = |vertex: &[f32]| vertex[3] > 0.0 && vertex[..4].iter().all(|value| value.is_finite());
        if !self.polygon.chunks(words).all(is_drawable) {
            return &[];
        }
        for vertex in self.polygon.chunks_mut(words) {
            vertex[layout.flat.clone()].copy_from_slice(&triangle[2].1[layout.flat.clone()]);
        }
        &self.polygon
    }

    /// One step of Sutherland and Hodgman's method.
    fn cut(&mut self, layout: &VertexLayout, boundary: Boundary) {
        let vertices = self.polygon.chunks(layout.words()).map(|vertex| (vertex, boundary.distance(vertex)));
        self.next.clear();
        for (from, to) in vertices.clone().zip(vertices.cycle().skip(1)) {
            let (starts_inside, ends_inside) = (from.1 >= 0.0, to.1 >= 0.0);
            if starts_inside {
                self.next.extend_from_slice(from.0);
            }
            if starts_inside != ends_inside {
                // Going outwards whichever way the edge runs, neighbours get the same point.
                let ((inside, near), (outside, far)) = if starts_inside { (from, to) } else { (to, from) };
                let between = |word: usize, t: f64| f64::from(inside[word]) * (1.0 - t) + f64::from(outside[word]) * t;
                let t = near / (near - far);
                let t_in_window = t * f64::from(outside[3]) / between(3, t);
                let value = |word| between(word, if layout.linear.contains(&word) { t_in_window } else { t }) as f32;
                self.next.extend((0..layout.words()).map(value));
            }
        }
        std::mem::swap(&mut self.polygon, &mut self.next);
    }
}
