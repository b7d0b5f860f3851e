//! The first phase of a draw: a chunk's vertices are shaded, and its triangles are clipped and sorted by tile.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x4, i32x16, u32x4, u32x16};

use super::DrawCall;
use super::assembly::{Gatherer, Triangles};
use super::bins::{Bins, Run};
use super::clip::{Clipper, clip_words};
use super::lanes::{self, Record};
use super::viewport::{Bounds, OUTSIDE, Window};
use crate::{Draw, Error, Instance, Result, Scratch, Stage, VertexLayout, Vertices};

/// What the chunks of a draw are made from.
pub struct Source<'a> {
    pub draw: &'a Draw<'a>,
    pub call: &'a DrawCall<'a>,
    pub triangles: &'a Triangles<'a>,
    pub window: &'a Window,
}

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(8))]
pub struct Face {
    /// Indices among the chunk's vertices.
    pub indices: [u16; 3],
    /// The index of the triangle that it is, or is cut from, among the chunk's.
    pub triangle: u16,
}

/// Consecutive triangles of one instance, with their own copy of the vertices that they use.
#[derive(Debug, Default)]
pub struct Chunk {
    pub instance: u32,
    pub triangles: Range<usize>,
    /// With window coordinates in place of `gl_Position`. It never shrinks.
    pub vertices: Vec<f32>,
    /// One for each triangle, and then the parts of those that are clipped.
    pub faces: Vec<Face>,
    /// Indices in `faces`, in the order of `runs`.
    pub binned: Vec<u16>,
    pub runs: Vec<Run>,
}

impl Chunk {
    /// Leaves room for the last group of four that is projected.
    fn vertices_mut(&mut self, vertex_range: Range<usize>, words: usize) -> &mut [f32] {
        if self.vertices.len() < (vertex_range.end + 3) * words {
            self.vertices.resize((vertex_range.end + 3) * words, 0.0);
        }
        &mut self.vertices[vertex_range.start * words..vertex_range.end * words]
    }
}

/// One thread's memory for making chunks.
#[derive(Debug, Default)]
pub struct Sorter {
    counted: Vec<[u32; 3]>,
    gatherer: Gatherer,
    clipper: Clipper,
    /// For each of the chunk's vertices.
    positions: Vec<[f32; 4]>,
    bounds: Vec<Bounds>,
    bins: Bins,
}

impl Sorter {
    #[inline(always)]
    pub fn make<S: Simd>(
        &mut self,
        simd: S,
        scratch: &mut Scratch,
        source: &Source<'_>,
        chunk: &mut Chunk,
        number: u32,
    ) -> Result {
        let layout = &source.draw.program().reflection().vertex_layout;
        let count = self.shade(scratch, source, chunk)?;
        self.project(simd, source.window, chunk, 0..count, layout.words(), true);
        for word in clip_words(layout, source.call.clip_distances).chain(layout.cull_distances.clone()) {
            let vertices = chunk.vertices.chunks_exact(layout.words()).zip(&mut self.bounds);
            vertices.filter(|(vertex, _)| vertex[word] < 0.0).for_each(|(_, bounds)| bounds[0] = OUTSIDE);
        }

        let total = chunk.faces.len();
        chunk.faces.resize(total.next_multiple_of(16), chunk.faces[total - 1]);
        for first in (0..total).step_by(16) {
            let (bounds, count) = (self.bounds_of(simd, &chunk.faces[first..]), 16.min(total - first));
            if bounds[0].min(bounds[1]).min(bounds[2]).simd_eq(OUTSIDE).any_true() {
                self.clip(simd, source, layout, chunk, first..first + count);
            } else {
                self.bins.add(source.window, bounds, first as u32, count);
            }
        }
        self.bins.move_to(number, &mut chunk.binned, &mut chunk.runs);
        Ok(())
    }

    /// Fills in the chunk's vertices and faces, and gives the number of vertices.
    #[inline(always)]
    fn shade(&mut self, scratch: &mut Scratch, source: &Source<'_>, chunk: &mut Chunk) -> Result<usize> {
        let (call, reflection) = (source.call, source.draw.program().reflection());
        let mut triangles = source.triangles.part(chunk.triangles.clone(), &mut self.counted);
        let base_vertex = if call.indices.is_some() { call.base_vertex } else { 0 };
        let (mut least, mut most) = (u32::MAX, 0);
        for &index in triangles.as_flattened() {
            (least, most) = (least.min(index), most.max(index));
        }
        let vertex =
            |index: u32| u32::try_from(i64::from(index) + i64::from(base_vertex)).ok().filter(|&n| n < u32::MAX);
        let (Some(first), Some(last)) = (vertex(least), vertex(most)) else {
            return Err(Error::OutOfRange(format!(
                "indices from {least} to {most}, plus {base_vertex}, are not vertices"
            )));
        };

        // Shading a whole range is faster than finding the vertices in use, if few are not and no one can tell.
        let spanned = (last - first) as usize + 1;
        let is_unnoticed = call.indices.is_none() || !reflection.side_effects.contains(&Stage::Vertex);
        let (vertices, count) = if spanned <= 3 * triangles.len() && is_unnoticed {
            (Vertices::Range(first..last + 1), spanned)
        } else {
            self.gatherer.gather(triangles, base_vertex);
            (triangles, least) = (&self.gatherer.triangles, 0);
            (Vertices::List(&self.gatherer.vertices), self.gatherer.vertices.len())
        };
        chunk.faces.resize(triangles.len(), Face::default());
        let faces = &mut chunk.faces[..triangles.len()];
        for (n, &[a, b, c]) in triangles.iter().enumerate() {
            faces[n] =
                Face { indices: [(a - least) as u16, (b - least) as u16, (c - least) as u16], triangle: n as u16 };
        }
        let (base_instance, words) = (call.instances.start, reflection.vertex_layout.words());
        let instance =
            Instance { id: chunk.instance - base_instance, base_instance, base_vertex, draw_id: call.draw_id };
        source.draw.shade_vertices(scratch, vertices, instance, chunk.vertices_mut(0..count, words))?;
        Ok(count)
    }

    /// Moves the chunk's last vertices to the window, four at a time.
    #[inline(always)]
    fn project<S: Simd>(
        &mut self,
        simd: S,
        window: &Window,
        chunk: &mut Chunk,
        vertex_range: Range<usize>,
        words: usize,
        may_be_outside: bool,
    ) {
        self.positions.resize(vertex_range.end + 3, [0.0; 4]);
        self.bounds.resize(vertex_range.end + 3, [0; 4]);
        let (rows, stride): (&mut [Record], _) = (bytemuck::cast_slice_mut(&mut chunk.vertices), words / 4);
        for first in vertex_range.clone().step_by(4) {
            let rows = &mut rows[first * stride..][..4 * stride];
            let row = |n: usize| u32x4::simd_from(simd, rows[n * stride]);
            let positions = lanes::join([row(0), row(1), row(2), row(3)]).bitcast();
            let (projected, bounds) = window.project(simd, positions, may_be_outside);
            positions.store_slice(self.positions[first..][..4].as_flattened_mut());
            bounds.store_slice(self.bounds[first..][..4].as_flattened_mut());
            let projected: [Record; 4] = bytemuck::cast(projected.to_array());
            (0..4).for_each(|n| rows[n * stride] = projected[n]);
        }
        self.bounds.truncate(vertex_range.end);
    }

    #[inline(always)]
    fn bounds_of_face<S: Simd>(&self, simd: S, Face { indices: [a, b, c], .. }: Face) -> u32x4<S> {
        let first = i32x4::simd_from(simd, self.bounds[usize::from(a)]);
        first.min(self.bounds[usize::from(b)]).min(self.bounds[usize::from(c)]).bitcast()
    }

    /// Of the first sixteen faces.
    #[inline(always)]
    fn bounds_of<S: Simd>(&self, simd: S, faces: &[Face]) -> [i32x16<S>; 4] {
        let (faces, mut rows) = (&faces[..16], [u32x16::splat(simd, 0); 4]);
        for n in 0..4 {
            let mut records = [u32x4::splat(simd, 0); 4];
            for k in 0..4 {
                records[k] = self.bounds_of_face(simd, faces[4 * n + k]);
            }
            rows[n] = lanes::join(records);
        }
        let [left, bottom, right, top] = lanes::transpose(rows);
        [left.bitcast(), bottom.bitcast(), right.bitcast(), top.bitcast()]
    }

    /// Sorts faces of which some may need clipping. They are all copied, so that they stay in their order.
    #[inline(always)]
    fn clip<S: Simd>(
        &mut self,
        simd: S,
        source: &Source<'_>,
        layout: &VertexLayout,
        chunk: &mut Chunk,
        faces: Range<usize>,
    ) {
        let (start, words) = (chunk.faces.len(), layout.words());
        for face in faces {
            let face = chunk.faces[face];
            if !self.bounds_of_face(simd, face).simd_eq(OUTSIDE as u32).any_true() {
                chunk.faces.push(face);
                continue;
            }
            let whole = face.indices.map(|index| {
                (self.positions[usize::from(index)], &chunk.vertices[usize::from(index) * words..][..words])
            });
            let polygon = self.clipper.clip(source.window, layout, source.call.clip_distances, whole);
            let vertex_range = self.bounds.len()..self.bounds.len() + polygon.len() / words;
            chunk.vertices_mut(vertex_range.clone(), words).copy_from_slice(polygon);
            self.project(simd, source.window, chunk, vertex_range.clone(), words, false);
            let fan = (vertex_range.start + 2..vertex_range.end)
                .map(|last| [vertex_range.start, last - 1, last].map(|index| index as u16));
            chunk.faces.extend(fan.map(|indices| Face { indices, ..face }));
        }
        let end = chunk.faces.len();
        chunk.faces.resize(end + 15, Face::default());
        for first in (start..end).step_by(16) {
            self.bins.add(
                source.window,
                self.bounds_of(simd, &chunk.faces[first..]),
                first as u32,
                16.min(end - first),
            );
        }
        chunk.faces.truncate(end);
    }
}
