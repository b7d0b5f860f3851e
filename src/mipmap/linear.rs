//! The box filter for channels that are integers or 32-bit floats. It averages them as they are stored, so no integer
//! loses bits to a conversion.

use smallvec::SmallVec;

use super::level::MipLevel;
use crate::state::{Encoding, Field, Format};

pub fn downsample(format: Format, (source, from): (&[u8], MipLevel), (target, to): (&mut [u8], MipLevel)) {
    if format.is_unorm8() && from.size == [2 * to.size[0], 2 * to.size[1], to.size[2]] {
        return halve_bytes(format.bytes() as usize, (source, from), (target, to));
    }
    let filter = match format.bytes() {
        1 => filter_level::<1>,
        2 => filter_level::<2>,
        4 => filter_level::<4>,
        8 => filter_level::<8>,
        _ => filter_level::<16>,
    };
    filter(&format.fields().collect::<Vec<_>>(), (source, from), (target, to));
}

fn halve_bytes(texel_bytes: usize, (source, from): (&[u8], MipLevel), (target, to): (&mut [u8], MipLevel)) {
    let row_bytes = to.size[0] as usize * texel_bytes;
    let mut columns = vec![0u16; 2 * row_bytes];
    for (y, z) in to.rows() {
        let [upper, lower] = [2 * y, 2 * y + 1].map(|row| &source[from.layout.row_start(row, z)..][..columns.len()]);
        let target = &mut target[to.layout.row_start(y, z)..][..row_bytes];
        for n in 0..columns.len() {
            columns[n] = u16::from(upper[n]) + u16::from(lower[n]);
        }
        for (n, byte) in target.iter_mut().enumerate() {
            let left = n + (n & !(texel_bytes - 1));
            *byte = ((columns[left] + columns[left + texel_bytes] + 2) / 4) as u8;
        }
    }
}

/// The source texels under a target texel along one axis, and the weight of each.
fn list_taps(index: u32, from: u32, to: u32) -> SmallVec<(u32, f64), 3> {
    let (from, to) = (u64::from(from), u64::from(to));
    let start = u64::from(index) * from;
    let end = start + from;
    let get_weight = |tap: u64| (end.min((tap + 1) * to) - start.max(tap * to)) as f64 / from as f64;
    (start / to..end.div_ceil(to)).map(|tap| (tap as u32, get_weight(tap))).collect()
}

fn filter_level<const BYTES: usize>(
    fields: &[Field],
    (source, from): (&[u8], MipLevel),
    (target, to): (&mut [u8], MipLevel),
) {
    let column_taps: Vec<_> = (0..to.size[0]).map(|x| list_taps(x, from.size[0], to.size[0])).collect();
    let mut means = vec![[0.0; 4]; column_taps.len()];
    for (row, layer) in to.rows() {
        means.fill([0.0; 4]);
        for (z, z_weight) in list_taps(layer, from.size[2], to.size[2]) {
            for (y, y_weight) in list_taps(row, from.size[1], to.size[1]) {
                let (texels, _) = source[from.layout.row_start(y, z)..].as_chunks::<BYTES>();
                add_row(fields, texels, &column_taps, [y_weight, z_weight], &mut means);
            }
        }
        let (texels, _) = target[to.layout.row_start(row, layer)..].as_chunks_mut::<BYTES>();
        for (texel, mean) in texels.iter_mut().zip(&means) {
            let mut words = [0u32; 4];
            for (&field, &channel) in fields.iter().zip(mean) {
                words[field.word] |= write_field(field, channel);
            }
            texel.copy_from_slice(&bytemuck::bytes_of(&words)[..BYTES]);
        }
    }
}

/// Adds the weighted `texels` of one source row to the `means` of a target row.
fn add_row<const BYTES: usize>(
    fields: &[Field],
    texels: &[[u8; BYTES]],
    column_taps: &[SmallVec<(u32, f64), 3>],
    [y_weight, z_weight]: [f64; 2],
    means: &mut [[f64; 4]],
) {
    for (mean, taps) in means.iter_mut().zip(column_taps) {
        for &(x, x_weight) in taps {
            let mut words = [0u32; 4];
            bytemuck::bytes_of_mut(&mut words)[..BYTES].copy_from_slice(&texels[x as usize]);
            for (channel, &field) in mean.iter_mut().zip(fields) {
                *channel += read_field(field, words[field.word]) * x_weight * y_weight * z_weight;
            }
        }
    }
}

fn read_field(field: Field, word: u32) -> f64 {
    let unused_bits = 32 - field.bits;
    let at_top = word << (unused_bits - field.shift);
    match field.encoding {
        Encoding::Float => f32::from_bits(word).into(),
        Encoding::Snorm | Encoding::Int => (at_top.cast_signed() >> unused_bits).into(),
        _ => (at_top >> unused_bits).into(),
    }
}

/// The field's bits of its word.
fn write_field(field: Field, mean: f64) -> u32 {
    match field.encoding {
        Encoding::Float => (mean as f32).to_bits(),
        _ => (mean.round() as i64 as u32 & field.max_code()) << field.shift,
    }
}
