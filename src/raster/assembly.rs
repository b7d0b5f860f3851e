//! From a call's vertices and indices to triangles.

use std::borrow::Cow;
use std::ops::Range;

use super::{DrawCall, Topology};
use crate::{Error, Result};

/// The most triangles in a chunk. Their vertices, with those that clipping makes, can be numbered in 16 bits.
pub const CHUNK: usize = 3072;
const RESTART: u32 = u32::MAX;

/// Which vertex of a triangle gives the flat varyings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProvokingVertex {
    First,
    Last,
}

/// The triangles of one instance, before the base vertex is added. Each has its provoking vertex last.
pub enum Triangles<'a> {
    Listed(Cow<'a, [[u32; 3]]>),
    Counted(Topology, ProvokingVertex, Range<u32>),
}

fn count(topology: Topology, vertices: usize) -> usize {
    if topology == Topology::List { vertices / 3 } else { vertices.saturating_sub(2) }
}

/// The indices of triangle `n`'s vertices. Either provoking vertex gives the same winding.
fn get_vertex_indices(topology: Topology, provoking_vertex: ProvokingVertex, n: u32) -> [u32; 3] {
    let odd = n % 2;
    match (topology, provoking_vertex) {
        (Topology::List, ProvokingVertex::Last) => [3 * n, 3 * n + 1, 3 * n + 2],
        (Topology::List, ProvokingVertex::First) => [3 * n + 1, 3 * n + 2, 3 * n],
        (Topology::Strip, ProvokingVertex::Last) => [n + odd, n + 1 - odd, n + 2],
        (Topology::Strip, ProvokingVertex::First) => [n + 1 + odd, n + 2 - odd, n],
        (Topology::Fan, ProvokingVertex::Last) => [0, n + 1, n + 2],
        (Topology::Fan, ProvokingVertex::First) => [n + 2, 0, n + 1],
    }
}

impl<'a> Triangles<'a> {
    pub fn new(call: &DrawCall<'a>, provoking_vertex: ProvokingVertex) -> Result<Self> {
        let (topology, Range { start, end }) = (call.topology, call.vertices.clone());
        let Some(indices) = call.indices else { return Ok(Self::Counted(topology, provoking_vertex, start..end)) };
        let indices = indices.get(start as usize..end.max(start) as usize).ok_or_else(|| {
            Error::OutOfRange(format!("the call takes indices {start}..{end}, but there are {}", indices.len()))
        })?;
        if (topology, provoking_vertex) == (Topology::List, ProvokingVertex::Last) {
            return Ok(Self::Listed(indices.as_chunks().0.into()));
        }
        let mut triangles = Vec::new();
        for run in indices.split(|&index| index == RESTART && topology != Topology::List) {
            for n in 0..count(topology, run.len()) as u32 {
                triangles.push(get_vertex_indices(topology, provoking_vertex, n).map(|index| run[index as usize]));
            }
        }
        Ok(Self::Listed(triangles.into()))
    }

    /// The triangles of each chunk.
    pub fn parts(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let total = match self {
            Self::Listed(triangles) => triangles.len(),
            Self::Counted(topology, _, vertices) => count(*topology, vertices.len()),
        };
        (0..total).step_by(CHUNK).map(move |start| start..total.min(start + CHUNK))
    }

    pub fn part<'s>(&'s self, part: Range<usize>, buffer: &'s mut Vec<[u32; 3]>) -> &'s [[u32; 3]] {
        match self {
            Self::Listed(triangles) => &triangles[part],
            Self::Counted(topology, provoking_vertex, vertices) => {
                buffer.clear();
                let triangles = part.map(|n| get_vertex_indices(*topology, *provoking_vertex, n as u32));
                buffer.extend(triangles.map(|indices| indices.map(|index| vertices.start + index)));
                buffer
            }
        }
    }
}

/// Finds the distinct vertices of a chunk whose indices lie far apart.
#[derive(Debug, Default)]
pub struct Gatherer {
    /// An open-addressed table of indices in `vertices`.
    table: Vec<u16>,
    pub vertices: Vec<u32>,
    /// As indices into `vertices`.
    pub triangles: Vec<[u32; 3]>,
}

impl Gatherer {
    pub fn gather(&mut self, triangles: &[[u32; 3]], base_vertex: i32) {
        const EMPTY: u16 = u16::MAX;
        let size = (6 * triangles.len()).next_power_of_two();
        self.table.clear();
        self.table.resize(size, EMPTY);
        self.vertices.clear();
        let mut get_local_index = |index: u32| {
            let vertex = index.wrapping_add_signed(base_vertex);
            let mut slot = (vertex.wrapping_mul(0x9e37_79b9) >> 16) as usize;
            loop {
                slot = (slot + 1) & (size - 1);
                if self.table[slot] == EMPTY {
                    self.table[slot] = self.vertices.len() as u16;
                    self.vertices.push(vertex);
                }
                if self.vertices[usize::from(self.table[slot])] == vertex {
                    return u32::from(self.table[slot]);
                }
            }
        };
        self.triangles.clear();
        self.triangles.extend(triangles.iter().map(|indices| indices.map(&mut get_local_index)));
    }
}
