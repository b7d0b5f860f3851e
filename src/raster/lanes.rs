//! Moving between records of four words and vectors of sixteen.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u8x64, u32x4, u32x16};

pub type Record = [u32; 4];

/// Four records in a row.
#[inline(always)]
pub fn join<S: Simd>([a, b, c, d]: [u32x4<S>; 4]) -> u32x16<S> {
    a.combine(b).combine(c.combine(d))
}

/// From sixteen records in a row to each of their four words.
#[inline(always)]
pub fn transpose<S: Simd>([a, b, c, d]: [u32x16<S>; 4]) -> [u32x16<S>; 4] {
    let ((first_even, first_odd), (second_even, second_odd)) = (a.deinterleave(b), c.deinterleave(d));
    let ((x, z), (y, w)) = (first_even.deinterleave(second_even), first_odd.deinterleave(second_odd));
    [x, y, z, w]
}

/// Word `n` of each record takes the record's word `from[n]`.
#[inline(always)]
pub fn shuffle<S: Simd>(simd: S, records: f32x16<S>, from: [usize; 4]) -> f32x16<S> {
    records.swizzle_dyn_within_blocks(u8x64::from_fn(simd, |byte| (from[byte / 4 % 4] * 4 + byte % 4) as u8))
}
