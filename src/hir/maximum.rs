//! The limits of the pipeline that the checks enforce. Most are also `gl_Max` constants; the values are llvmpipe's.

pub const VERTEX_ATTRIBUTES: u32 = 16;
pub const VARYING_VECTORS: u32 = 32;
pub const DRAW_BUFFERS: u32 = 8;
pub const CLIP_DISTANCES: u32 = 8;
pub const TEXTURE_COORDINATES: u32 = 8;
pub const TEXTURE_UNITS: u32 = 160;
pub const IMAGE_UNITS: u32 = 256;
pub const UNIFORM_BUFFER_BINDINGS: u32 = 120;
pub const STORAGE_BUFFER_BINDINGS: u32 = 80;
pub const COUNTER_BINDINGS: u32 = 16;
pub const COUNTER_BUFFER_BYTES: u32 = 16384;
pub const UNIFORM_LOCATIONS: u32 = 81920;
pub const SUBROUTINES: u32 = 256;
pub const SUBROUTINE_LOCATIONS: u32 = 1024;
pub const PATCH_VERTICES: u32 = 32;
pub const GEOMETRY_VERTICES: u32 = 1024;
pub const GEOMETRY_INVOCATIONS: u32 = 32;
pub const STREAMS: u32 = 4;
pub const FEEDBACK_BUFFERS: u32 = 4;
pub const FEEDBACK_COMPONENTS: u32 = 64;
/// In each direction, and in all.
pub const WORK_GROUP_SIZE: u32 = 1024;
pub const GATHER_OFFSET: i32 = 31;
