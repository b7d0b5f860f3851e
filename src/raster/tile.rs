//! The second phase of a draw: one tile's triangles are drawn.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::bins::Run;
use super::edges::{BLOCKS, Cells, GROUP, Group, SIDE, block_origin};
use super::shading::{Scene, Shading};
use super::tile_around;
use super::visibility::{Order, Visibility};
use crate::{Framebuffer, Quad, Rect, Result, Scratch};

/// With fewer triangles than this, too little is hidden to pay for finding out.
const WORTH_RESOLVING: usize = 3;
/// With fewer whole cells than this, a triangle does not pay for cutting the list of quads short.
const WORTH_FILLING: u32 = 3;
/// Quads are shaded once there are this many, while they and their planes are still in the cache.
const ENOUGH_QUADS: usize = 512;
/// A list is drawn once it is this long. With one more run it still has few enough triangles for a `PackedQuad`.
const ENOUGH_TRIANGLES: usize = 8192;

/// One thread's memory for drawing tiles.
#[derive(Debug)]
pub struct TileDrawer {
    group: Group,
    visits: Box<[u16; GROUP * BLOCKS + 16]>,
    visibility: Visibility,
    shading: Shading,
    /// At each pixel of each block, one more than the nearest triangle if the shader discarded it, and otherwise zero.
    holes: Box<[[u32; 16]; BLOCKS]>,
    /// The blocks of `holes` that count.
    has_holes: [bool; BLOCKS],
}

impl Default for TileDrawer {
    fn default() -> Self {
        let (group, visibility, shading) = Default::default();
        Self {
            group,
            visits: Box::new([0; _]),
            visibility,
            shading,
            holes: Box::new([[0; _]; _]),
            has_holes: [false; _],
        }
    }
}

impl TileDrawer {
    #[inline(always)]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        scratch: &mut Scratch,
        scene: &Scene<'_>,
        target: &mut Framebuffer<'_>,
        mut runs: &[Run],
    ) -> Result {
        while !runs.is_empty() {
            self.shading.list.length = 0;
            while self.shading.list.length < ENOUGH_TRIANGLES
                && let Some(&run) = runs.split_off_first()
            {
                self.shading.list.append(scene, run);
            }
            self.shading.clear();
            let order = scene.order.filter(|_| self.shading.list.length >= WORTH_RESOLVING);
            if let Some(order) = order {
                self.resolve(simd, scene, target.region(), order);
                self.shading.shade(scratch, scene, target)?;
                if !scene.draw.program().reflection().discards || !self.find_holes() {
                    continue;
                }
                self.shading.clear();
            }
            self.draw_in_order(simd, scratch, scene, target, order.is_some())?;
        }
        Ok(())
    }

    /// Sets up the group that starts at this index in the list.
    #[inline(always)]
    fn set_up<S: Simd>(&mut self, simd: S, scene: &Scene<'_>, region: Rect, first: usize) {
        let list = &self.shading.list;
        let get_positions = |k: usize| &list.positions[k][first..].as_chunks().0[0];
        let count = GROUP.min(list.length - first);
        self.group.set_up(
            simd,
            scene.window,
            tile_around(region),
            region,
            [get_positions(0), get_positions(1), get_positions(2)],
            count,
        );
    }

    /// Queues the nearest fragment of each pixel.
    #[inline(always)]
    fn resolve<S: Simd>(&mut self, simd: S, scene: &Scene<'_>, region: Rect, order: Order) {
        for first in (0..self.shading.list.length).step_by(GROUP) {
            self.set_up(simd, scene, region, first);
            self.visibility.add(simd, order, &self.group, first as u32, self.group.visits(simd, &mut self.visits));
        }
        self.shading.queue_visible(tile_around(region), self.visibility.take_quads(simd));
    }

    /// Says whether the shader discarded anything, which leaves the triangles behind it to be drawn.
    fn find_holes(&mut self) -> bool {
        self.has_holes = [false; _];
        for Quad { x, y, coverage, primitive } in self.shading.quads.discarded() {
            let (x, y) = (x as usize / 2, y as usize / 2);
            let block = y / 2 % SIDE * SIDE + x / 2 % SIDE;
            if !std::mem::replace(&mut self.has_holes[block], true) {
                self.holes[block] = [0; 16];
            }
            let lanes = self.holes[block][8 * (y % 2) + 4 * (x % 2)..][..4].iter_mut().zip(0..);
            lanes
                .filter(|(_, bit)| coverage >> bit & 1 == 1)
                .for_each(|(lane, _)| *lane = self.shading.triangle_of(primitive) + 1);
        }
        self.has_holes.contains(&true)
    }

    #[inline(always)]
    fn draw_in_order<S: Simd>(
        &mut self,
        simd: S,
        scratch: &mut Scratch,
        scene: &Scene<'_>,
        target: &mut Framebuffer<'_>,
        only_holes: bool,
    ) -> Result {
        let (region, tile) = (target.region(), tile_around(target.region()));
        let uses_rectangles = scene.has_rectangles && !only_holes;
        for first in (0..self.shading.list.length).step_by(GROUP) {
            self.set_up(simd, scene, region, first);
            let (mut current, mut filled) = (GROUP, Cells::default());
            for visit in self.group.visits(simd, &mut self.visits) {
                let triangle = (first + visit.triangle()) as u32;
                if uses_rectangles && std::mem::replace(&mut current, visit.triangle()) != current {
                    filled = Some(self.group.interior(simd, current))
                        .filter(|cells| cells.count() >= WORTH_FILLING)
                        .unwrap_or_default();
                    if filled.count() > 0 {
                        self.shading.fill(scratch, scene, target, triangle, filled)?;
                    }
                }
                if filled.contains(visit.block()) || (only_holes && !self.has_holes[visit.block()]) {
                    continue;
                }
                let mut covered = self.group.coverage(simd, visit);
                if only_holes {
                    let holes = u32x16::simd_from(simd, self.holes[visit.block()]);
                    covered &= holes.simd_ne(0) & holes.simd_ne(triangle + 1);
                }
                if covered.any_true() {
                    let (primitive, [x, y]) = (self.shading.primitive_of(triangle), block_origin(visit.block()));
                    self.shading.quads.push_block(
                        tile.x + x as u32,
                        tile.y + y as u32,
                        covered.to_bitmask() as u16,
                        primitive,
                    );
                }
                if self.shading.quads.len() >= ENOUGH_QUADS {
                    self.shading.shade(scratch, scene, target)?;
                    self.shading.clear();
                }
            }
        }
        self.shading.shade(scratch, scene, target)
    }
}
