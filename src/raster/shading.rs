//! A tile's triangles and quads, and their shading. Planes are set up only for the triangles that have quads.

use super::bins::Run;
use super::chunk::{Chunk, Face};
use super::edges::{Cells, GROUP, area};
use super::tile_around;
use super::viewport::{Window, WindowPosition};
use super::visibility::{Order, PackedQuad};
use crate::{Draw, Framebuffer, Primitives, Quads, Rect, Result, Scratch, Triangle};

const NONE: u32 = u32::MAX;

/// What the tiles of a draw share.
pub struct Scene<'a> {
    pub draw: &'a Draw<'a>,
    pub chunks: &'a [Chunk],
    pub window: &'a Window,
    pub order: Option<Order>,
    pub has_rectangles: bool,
    words: usize,
}

impl<'a> Scene<'a> {
    pub fn new(draw: &'a Draw<'a>, chunks: &'a [Chunk], window: &'a Window) -> Self {
        let (program, has_rectangles) = (draw.program(), draw.entries().rectangles);
        Self {
            draw,
            chunks,
            window,
            order: Order::of(program),
            has_rectangles,
            words: program.reflection().vertex_layout.words(),
        }
    }
}

/// The triangles that are being drawn to a tile. Its vectors never shrink.
#[derive(Debug, Default)]
pub struct List {
    pub length: usize,
    /// Each with its chunk.
    faces: Vec<(Face, u32)>,
    /// The first, second and third vertex of each, with room for a last whole group.
    pub positions: [Vec<WindowPosition>; 3],
}

impl List {
    /// A loop that does nothing but copy keeps many cache misses in flight.
    #[inline(always)]
    pub fn append(&mut self, scene: &Scene<'_>, run: Run) {
        let chunk = &scene.chunks[run.chunk as usize];
        let (binned, start) = (&chunk.binned[run.start as usize..run.end as usize], self.length);
        self.length += binned.len();
        if self.faces.len() < self.length + GROUP {
            self.faces.resize(self.length + GROUP, Default::default());
            self.positions.iter_mut().for_each(|positions| positions.resize(self.length + GROUP, [0.0; 4]));
        }
        let (rows, stride, count) = (chunk.vertices.as_chunks().0, scene.words / 4, binned.len());
        let ([first, second, third], faces) = (&mut self.positions, &mut self.faces[start..][..count]);
        let (first, second, third) =
            (&mut first[start..][..count], &mut second[start..][..count], &mut third[start..][..count]);
        for n in 0..count {
            let face = chunk.faces[usize::from(binned[n])];
            let get_position = |k: usize| rows[usize::from(face.indices[k]) * stride];
            (faces[n], first[n], second[n], third[n]) =
                ((face, run.chunk), get_position(0), get_position(1), get_position(2));
        }
    }
}

#[derive(Debug, Default)]
pub struct Shading {
    pub list: List,
    pub quads: Quads,
    primitives: Primitives,
    /// For each triangle of the list, its index among the primitives, if it has one.
    indices: Vec<u32>,
    /// The other way round, for the first `count`.
    triangles: Vec<u32>,
    count: usize,
}

impl Shading {
    /// Forgets the quads and the primitives, and makes room for those of the list.
    pub fn clear(&mut self) {
        self.quads.clear();
        self.triangles[..std::mem::take(&mut self.count)]
            .iter()
            .for_each(|&triangle| self.indices[triangle as usize] = NONE);
        if self.indices.len() < self.list.length {
            self.indices.resize(self.list.length, NONE);
            self.triangles.resize(self.list.length + 1, 0);
        }
    }

    /// Without a branch, since whether a triangle is new cannot be predicted.
    #[inline(always)]
    pub fn primitive_of(&mut self, triangle: u32) -> u32 {
        let index = &mut self.indices[triangle as usize];
        *index = (*index).min(self.count as u32);
        self.triangles[self.count] = triangle;
        self.count += usize::from(*index == self.count as u32);
        *index
    }

    pub fn triangle_of(&self, primitive: u32) -> u32 {
        self.triangles[primitive as usize]
    }

    /// Queues quads that do not overlap, when there are no others.
    #[inline(always)]
    pub fn queue_visible(&mut self, tile: Rect, lists: [&[PackedQuad]; 2]) {
        let (indices, triangles, mut count) = (&mut self.indices[..self.list.length], &mut self.triangles[..], 0);
        for list in lists {
            list.iter().for_each(|quad| indices[quad.triangle()] = 0);
        }
        for (triangle, index) in indices.iter_mut().enumerate() {
            triangles[count] = triangle as u32;
            let is_visible = *index == 0;
            *index |= count as u32;
            count += usize::from(is_visible);
        }
        self.count = count;
        for list in lists {
            self.quads.extend_disjoint(list.iter().map(|quad| quad.unpack(tile, indices[quad.triangle()])));
        }
    }

    #[inline(always)]
    fn set_up(&mut self, scene: &Scene<'_>) {
        self.primitives.reset(scene.draw.program());
        for &triangle in &self.triangles[..self.count] {
            let (face, chunk) = self.list.faces[triangle as usize];
            let chunk = &scene.chunks[chunk as usize];
            let vertex = |k: usize| &chunk.vertices[usize::from(face.indices[k]) * scene.words..][..scene.words];
            let vertices = [vertex(0), vertex(1), vertex(2)];
            let get_position = |k: usize| vertices[k].as_chunks::<4>().0[0];
            let positions = [get_position(0), get_position(1), get_position(2)];
            let point = |k: usize| [positions[k][0], positions[k][1]];
            self.primitives.push_triangle(&Triangle {
                corners: positions,
                vertices,
                id: chunk.triangles.start as u32 + u32::from(face.triangle),
                front_facing: (area([point(0), point(1), point(2)]) < 0.0) == scene.window.is_front_clockwise,
            });
        }
    }

    /// The quads stay until [`Self::clear`].
    #[inline(always)]
    pub fn shade(&mut self, scratch: &mut Scratch, scene: &Scene<'_>, target: &mut Framebuffer<'_>) -> Result {
        self.set_up(scene);
        scene.draw.shade_quads(scratch, target, &mut self.quads, &self.primitives)
    }

    /// Shades the quads so far, and then whole cells with one triangle.
    pub fn fill(
        &mut self,
        scratch: &mut Scratch,
        scene: &Scene<'_>,
        target: &mut Framebuffer<'_>,
        triangle: u32,
        cells: Cells,
    ) -> Result {
        let primitive = self.primitive_of(triangle);
        self.shade(scratch, scene, target)?;
        cells.try_for_each(tile_around(target.region()), |area| {
            scene.draw.shade_rectangle(scratch, target, area, &self.primitives, primitive)
        })?;
        self.clear();
        Ok(())
    }
}
