//! A tiled, multi-threaded triangle rasterizer, written on the public API alone.
//!
//! A draw has two phases. First its triangles are cut into chunks, and each chunk shades its own vertices, clips, and
//! sorts its triangles by tile. Then each tile is drawn by one thread, which takes its triangles in their order, so the
//! image does not depend on the number of threads.

mod assembly;
mod bins;
mod call;
mod chunk;
mod clip;
mod edges;
mod lanes;
mod shading;
mod threads;
mod tile;
mod viewport;
mod visibility;

use fearless_simd::{Level, dispatch};

use self::assembly::ProvokingVertex;
pub use self::call::{Cull, DrawCall, Topology, Viewport, Winding};
use self::chunk::{Chunk, Sorter};
use self::shading::Scene;
use self::tile::TileDrawer;
use self::viewport::Window;
use crate::{Clear, Draw, Framebuffer, Primitive, Primitives, Rect, Result, Scratch, Stage};

/// The side of a tile, in pixels.
const TILE: u32 = 64;
/// Chunks that are sorted before their tiles are drawn, which bounds the memory of a large draw.
const MAX_CHUNKS: usize = 256;

/// Draws triangles, fills targets and runs dispatches, on several threads. It keeps its working memory between calls.
#[derive(Debug)]
pub struct Rasterizer {
    level: Level,
    workers: Vec<Worker>,
    chunks: Vec<Chunk>,
    /// Each run of triangles in `chunks`, in the order of tiles and then of chunks.
    runs: Vec<bins::Run>,
    flat: Primitives,
}

/// What one thread works with.
#[derive(Debug, Default)]
#[repr(align(128))]
struct Worker {
    scratch: Scratch,
    sorter: Sorter,
    drawer: TileDrawer,
}

/// Uses as many threads as rayon's current pool has.
impl Default for Rasterizer {
    fn default() -> Self {
        Self::new(rayon::current_num_threads())
    }
}

impl Rasterizer {
    /// Works on the calling thread, and on up to `threads - 1` of rayon's current pool.
    pub fn new(threads: usize) -> Self {
        let workers = std::iter::repeat_with(Worker::default).take(threads.max(1)).collect();
        Self { level: Level::new(), workers, chunks: Vec::new(), runs: Vec::new(), flat: Primitives::default() }
    }

    /// Runs a fragment shader on every pixel of the framebuffer's region, with the default [`Primitive`].
    pub fn fill(&mut self, draw: &Draw<'_>, framebuffer: &mut Framebuffer<'_>) -> Result {
        /// Small enough to share out evenly, and a whole number of the largest batches high.
        const BAND: u32 = 8;
        self.flat.reset(draw.program());
        let (primitive, flat) = (self.flat.push(&Primitive::default()), &self.flat);
        let bands = framebuffer.tiles(u32::MAX, if self.workers.len() == 1 { u32::MAX } else { BAND });
        threads::run_parallel(&mut self.workers, bands.len(), bands, |worker, mut band| {
            let area = band.region();
            draw.shade_rectangle(&mut worker.scratch, &mut band, area, flat, primitive)
        })
    }

    /// Runs a compute shader on so many work groups in x, y and z.
    pub fn dispatch(&mut self, draw: &Draw<'_>, counts: [u32; 3]) -> Result {
        const PARTS_PER_THREAD: u64 = 16;
        let total = counts.iter().try_fold(1u64, |total, &count| total.checked_mul(count.into()));
        let total = total.ok_or_else(|| crate::Error::OutOfRange(format!("a dispatch of {counts:?} is too large")))?;
        let step = total.div_ceil(PARTS_PER_THREAD * self.workers.len() as u64).max(1);
        let count = total.div_ceil(step);
        let parts = (0..count).map(|part| part * step..total.min((part * step).saturating_add(step)));
        threads::run_parallel(&mut self.workers, count as usize, parts, |worker, part| {
            draw.dispatch(&mut worker.scratch, counts, part)
        })
    }

    /// Draws triangles. The program needs a vertex shader; without a fragment shader, only that runs.
    pub fn draw(&mut self, draw: &Draw<'_>, framebuffer: &mut Framebuffer<'_>, call: &DrawCall<'_>) -> Result {
        let is_vulkan = draw.program().reflection().is_vulkan;
        let provoking_vertex = if is_vulkan { ProvokingVertex::First } else { ProvokingVertex::Last };
        let triangles = assembly::Triangles::new(call, provoking_vertex)?;
        let window = Window::new(call, framebuffer, is_vulkan);
        let mut clear = call.clear.as_ref();
        let mut parts =
            call.instances.clone().flat_map(|instance| triangles.parts().map(move |part| (instance, part))).peekable();
        loop {
            let mut count = 0;
            for (instance, part) in parts.by_ref().take(MAX_CHUNKS) {
                if self.chunks.len() == count {
                    self.chunks.push(Chunk::default());
                }
                (self.chunks[count].instance, self.chunks[count].triangles) = (instance, part);
                count += 1;
            }
            let (level, chunks) = (self.level, &mut self.chunks[..count]);
            let source = chunk::Source { draw, call, triangles: &triangles, window: &window };
            let jobs = chunks.iter().map(|chunk| chunk.triangles.len()).sum::<usize>().div_ceil(assembly::CHUNK);
            threads::run_parallel(
                &mut self.workers,
                jobs,
                chunks.iter_mut().zip(0..),
                |worker, (chunk, number)| dispatch!(level, simd => worker.sorter.make(simd, &mut worker.scratch, &source, chunk, number)),
            )?;
            self.draw_tiles(draw, framebuffer, &window, count, clear.take())?;
            if parts.peek().is_none() {
                return Ok(());
            }
        }
    }

    fn draw_tiles(
        &mut self,
        draw: &Draw<'_>,
        framebuffer: &mut Framebuffer<'_>,
        window: &Window,
        chunks: usize,
        clear: Option<&Clear>,
    ) -> Result {
        /// Waking a thread takes about as long as drawing this many tiles, each partly covered.
        const TILES_WORTH_A_THREAD: usize = 8;
        const STRIPS_PER_THREAD: usize = 20;
        /// Its colours and depths fit the second-level cache with room to spare.
        const MAX_STRIP_TILES: usize = 10;
        let (level, chunks) = (self.level, &self.chunks[..chunks]);
        self.runs.clear();
        if draw.program().reflection().stages.contains(&Stage::Fragment) {
            self.runs.extend(chunks.iter().flat_map(|chunk| &chunk.runs));
            self.runs.sort_unstable_by_key(|run| (run.tile, run.chunk));
        }
        let scene = Scene::new(draw, chunks, window);
        let (runs, columns) = (&self.runs, window.columns.max(1));
        let tiles = framebuffer.tiles(TILE, TILE).len();
        let jobs = if clear.is_some() { tiles } else { runs.len() }.div_ceil(TILES_WORTH_A_THREAD);

        // A thread takes a strip of tiles side by side, since long rows are much faster to clear and to prefetch.
        let strip_tiles = (tiles / (STRIPS_PER_THREAD * self.workers.len())).clamp(1, MAX_STRIP_TILES) as u32;
        let strip_of = |column: u32| column / strip_tiles - window.first_tile[0] / strip_tiles;
        let get_tile = |run: &bins::Run| [window.first_tile[0] + run.tile % columns, run.tile / columns];
        let strips_in_row = strip_of(window.first_tile[0] + columns - 1) + 1;
        let strip_number = |run: &bins::Run| get_tile(run)[1] * strips_in_row + strip_of(get_tile(run)[0]);
        let mut groups = runs.chunk_by(|a, b| a.tile == b.tile || strip_number(a) == strip_number(b)).peekable();
        let (mut strips, mut next) = (framebuffer.tiles(strip_tiles * TILE, TILE), 0);
        // Strips without triangles are visited only to be cleared.
        let work = std::iter::from_fn(|| {
            let number = if clear.is_some() { next } else { strip_number(&groups.peek()?[0]) };
            let strip = strips.nth((number - std::mem::replace(&mut next, number + 1)) as usize)?;
            Some((strip, groups.next_if(|runs| strip_number(&runs[0]) == number).unwrap_or_default()))
        });
        threads::run_parallel(&mut self.workers, jobs, work, |worker, (mut strip, runs)| {
            clear.map_or(Ok(()), |clear| strip.clear(clear))?;
            runs.chunk_by(|a, b| a.tile == b.tile).try_for_each(|runs| {
                let tile = Rect { x: get_tile(&runs[0])[0] * TILE, width: TILE, ..strip.region() };
                let mut target = strip.crop(tile.intersection(window.scissor));
                dispatch!(level, simd => worker.drawer.draw(simd, &mut worker.scratch, &scene, &mut target, runs))
            })
        })
    }
}

/// The whole tile that holds a region.
fn tile_around(region: Rect) -> Rect {
    Rect { x: region.x / TILE * TILE, y: region.y / TILE * TILE, width: TILE, height: TILE }
}
