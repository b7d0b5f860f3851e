//! What stored code and its caller must agree on.

use crate::library::sampling::Descriptor;
use crate::stages::abi::{
    BatchJob, ComputeJob, Destination, DrawState, MAX_LANES, Quad, QuadsJob, RawAttribute, RawSurface, RectangleJob,
    SURFACES, VertexJob,
};

/// Raise it when generated code expects something else of its caller in a way that changes none of the sizes below.
const REVISION: u32 = 1;

/// By their names in a C header, which checks these sizes.
pub const STRUCTS: [(&str, usize); 10] = [
    ("texture", size_of::<Descriptor>()),
    ("surface", size_of::<RawSurface>()),
    ("quad", size_of::<Quad>()),
    ("attribute", size_of::<RawAttribute>()),
    ("destination", size_of::<Destination>()),
    ("rectangle_job", size_of::<RectangleJob>()),
    ("quads_job", size_of::<QuadsJob>()),
    ("batch_job", size_of::<BatchJob>()),
    ("vertex_job", size_of::<VertexJob>()),
    ("compute_job", size_of::<ComputeJob>()),
];

/// Code is mapped only from a file that has the same name for its ABI.
pub fn name() -> String {
    let sizes = STRUCTS.iter().map(|&(_, bytes)| bytes).chain([size_of::<DrawState>(), MAX_LANES, SURFACES]);
    let bytes: Vec<u8> = sizes.flat_map(|size| (size as u32).to_le_bytes()).collect();
    format!("{REVISION}-{:08x}", crc32fast::hash(&bytes))
}
