//! The words of the text form, other than the names of operations.

use crate::ssa::memory::{AccessFlags, AddressSpace, LanePattern, Width};
use crate::ssa::types::{Ty, Uniformity};

pub type Names<T> = [(T, &'static str)];

pub const TYPES: &Names<Ty> =
    &[(Ty::Bool, "bool"), (Ty::B32, "b32"), (Ty::B64, "b64"), (Ty::Pointer, "pointer"), (Ty::Tuple, "tuple")];
pub const PREFIXES: &Names<Uniformity> = &[(Uniformity::Draw, "d"), (Uniformity::Batch, "s"), (Uniformity::Lane, "v")];
pub const ADDRESS_SPACES: &Names<AddressSpace> = &[
    (AddressSpace::Constant, "constant"),
    (AddressSpace::Storage, "storage"),
    (AddressSpace::Shared, "shared"),
    (AddressSpace::Private, "private"),
    (AddressSpace::Framebuffer, "framebuffer"),
    (AddressSpace::Output, "output"),
];
/// These three leave out the default.
pub const WIDTHS: &Names<Width> = &[(Width::B8, "b8"), (Width::B16, "b16")];
pub const PATTERNS: &Names<LanePattern> = &[
    (LanePattern::Pairs, "pairs"),
    (LanePattern::Fours, "fours"),
    (LanePattern::QuadRows, "quad_rows"),
    (LanePattern::Contiguous, "contiguous"),
    (LanePattern::LikelyContiguous, "likely_contiguous"),
    (LanePattern::LikelyNear, "likely_near"),
    (LanePattern::Vector, "vector"),
];
pub const FLAGS: &Names<AccessFlags> = &[
    (AccessFlags::VOLATILE, "volatile"),
    (AccessFlags::RESTRICT, "restrict"),
    (AccessFlags::INITIALIZES, "initializes"),
];
/// Follows `loop` when lanes may leave it at different times.
pub const DIVERGENT: &str = "divergent";

pub fn find_name<T: PartialEq>(names: &Names<T>, item: T) -> Option<&'static str> {
    names.iter().find(|(each, _)| *each == item).map(|&(_, name)| name)
}

pub fn find_item<T: Copy>(names: &Names<T>, name: &str) -> Option<T> {
    names.iter().find(|&&(_, each)| each == name).map(|&(item, _)| item)
}
