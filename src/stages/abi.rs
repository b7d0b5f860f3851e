//! The jobs that generated code is called with. A C program can fill these in as well as we do.

use crate::state::MAX_COLORS;

/// The surfaces of a framebuffer are its colours, then these.
pub const DEPTH_SURFACE: usize = MAX_COLORS;
pub const STENCIL_SURFACE: usize = MAX_COLORS + 1;
pub const SURFACES: usize = MAX_COLORS + 2;
/// The most lanes that any target runs at once.
pub const MAX_LANES: usize = 64;

/// The place of a field of a job, as a displacement.
macro_rules! field {
    ($job:ty, $($field:tt)+) => {
        std::mem::offset_of!($job, $($field)+) as u32
    };
}
pub(super) use field;

/// A rectangle of pixels. Row 0 is the first in memory, and has the lowest `gl_FragCoord.y`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl Rect {
    /// The pixels that lie in both.
    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let (right, top) = (self.right().min(other.right()), self.top().min(other.top()));
        Self { x, y, width: right.saturating_sub(x), height: top.saturating_sub(y) }
    }

    /// Whether it has no pixels.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    /// The first column after it.
    #[inline]
    pub fn right(self) -> u32 {
        self.x.saturating_add(self.width)
    }

    /// The first row after it.
    #[inline]
    pub fn top(self) -> u32 {
        self.y.saturating_add(self.height)
    }
}

/// Per-draw state, in the context.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct DrawState {
    pub blend_constant: [f32; 4],
    /// For front faces, then for back faces.
    pub stencil_reference: [u32; 2],
}

/// Less than 2 GiB of pixels.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RawSurface {
    /// The address of pixel (0, 0).
    pub pixels: *mut u8,
    pub stride: u32,
}

/// Where fragments go.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Destination {
    /// [`SURFACES`] of them; only those that the program was compiled for are looked at.
    pub surfaces: *const RawSurface,
    /// Not empty. Nothing outside it is read or written.
    pub region: Rect,
    /// Of the whole target, for `origin_upper_left`.
    pub height: u32,
}

/// A primitive is a run of groups of four words, one for each group of a vertex. An interpolated group is three rows:
/// the values at the origin, and their steps in x and in y. A flat group is one row.
pub mod primitive {
    pub const ROW_BYTES: u32 = 16;
    /// The first group interpolates only `DEPTH` and `INVERSE_W`. Its other places hold these words.
    pub const ORIGIN_X: usize = 0;
    pub const ORIGIN_Y: usize = 1;
    pub const DEPTH: usize = 2;
    pub const INVERSE_W: usize = 3;
    pub const ID: usize = 4;
    pub const FRONT_FACING: usize = 5;
}

/// Shades every pixel of the destination's region.
#[repr(C)]
pub struct RectangleJob {
    pub destination: Destination,
    pub primitive: *const f32,
}

/// Two by two pixels of one primitive.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quad {
    /// The lower left pixel. Both coordinates are even.
    pub x: u32,
    pub y: u32,
    /// Bits 0 to 3 stand for the pixels at (0, 0), (1, 0), (0, 1) and (1, 1).
    pub coverage: u32,
    /// An index into the [`Primitives`](crate::Primitives).
    pub primitive: u32,
}

/// A shader that discards leaves, this far up in each quad's coverage, the pixels that it discarded.
pub const DISCARDED_SHIFT: u32 = 4;

#[repr(C)]
pub struct QuadsJob {
    pub destination: Destination,
    pub primitives: *const f32,
    /// Padded with uncovered quads to a multiple of 16. No aligned 16 of them cover a pixel twice.
    pub quads: *mut Quad,
    pub last_primitive: u32,
    pub count: u32,
}

/// Rows of [`MAX_LANES`] words: one for each word of a vertex, with `gl_FragCoord` for the position; then these.
pub mod batch_rows {
    /// Not zero where the fragment is still covered. Only written if the shader can drop fragments.
    pub const ALIVE: u32 = 0;
    pub const DEPTH: u32 = 1;
    /// Four rows for each location.
    pub const COLORS: u32 = 2;
}

#[repr(C)]
pub struct BatchJob {
    pub inputs: *const f32,
    pub outputs: *mut f32,
    pub coverage: u64,
    pub count: u32,
    pub primitive_id: u32,
    pub front_facing: u32,
}

/// The values of one vertex input, less than 2 GiB of them.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RawAttribute {
    pub values: *const u8,
    pub stride: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct VertexJob {
    /// In the order of the program's attributes.
    pub attributes: *const RawAttribute,
    /// Has room for `count` vertices, rounded up to a multiple of [`MAX_LANES`].
    pub vertices: *mut f32,
    /// If `is_indexed`, the `count` vertices to shade. Otherwise they start at `first`.
    pub indices: *const u32,
    pub is_indexed: u32,
    pub first: u32,
    pub count: u32,
    pub instance_id: u32,
    pub base_vertex: u32,
    pub base_instance: u32,
    pub draw_id: u32,
}

/// Runs invocations `start..end` of a row of work groups along x. If the shader has shared memory or barriers, they
/// must be of one group; if it has barriers, they must be one batch.
#[repr(C)]
pub struct ComputeJob {
    pub shared: *mut u8,
    pub first_group: [u32; 3],
    pub group_counts: [u32; 3],
    pub start: u32,
    pub end: u32,
}
