//! Cube maps: from a direction to a face, and from a face across its edges.

use super::blend::{Blend, Texel};
use crate::ssa::{Builder, Value};

/// The face that a direction points at (OpenGL 4.6, table 8.19).
pub struct Face {
    along_z: Value,
    along_y: Value,
    /// The sign bit of the major coordinate.
    sign: Value,
    /// One over the major coordinate's magnitude.
    reciprocal: Value,
    /// From -1 to 1.
    centred: [Value; 2],
}

impl Face {
    pub fn new(b: &Builder, direction: &[Value]) -> Self {
        let [x, y, z] = [0, 1, 2].map(|n| b.fabs(direction[n]));
        let (along_z, along_y) = (b.fle(b.fgreater(x, y), z), b.fle(x, y));
        let major = b.select(along_z, direction[2], b.select(along_y, direction[1], direction[0]));
        let (sign, reciprocal) = (b.and(major, i32::MIN), b.fdiv(1.0, b.fabs(major)));
        let face = Self { along_z, along_y, sign, reciprocal, centred: [Value::ZERO; 2] };
        let [s, t, _] = face.turn(b, direction);
        Self { centred: [s, t].map(|across| b.fmul(across, reciprocal)), ..face }
    }

    /// A vector in the face's own axes: s, t and outwards.
    fn turn(&self, b: &Builder, vector: &[Value]) -> [Value; 3] {
        let (x, y, z) = (vector[0], vector[1], vector[2]);
        let signed = |value| b.xor(value, self.sign);
        let choose = |on_x, on_y, on_z| b.select(self.along_z, on_z, b.select(self.along_y, on_y, on_x));
        [choose(signed(b.fneg(z)), x, signed(x)), choose(b.fneg(y), signed(z), b.fneg(y)), signed(choose(x, y, z))]
    }

    pub fn index(&self, b: &Builder) -> Value {
        b.add(b.select(self.along_z, 4, b.select(self.along_y, 2, 0)), b.shr(self.sign, 31))
    }

    pub fn coordinates(&self, b: &Builder) -> [Value; 2] {
        self.centred.map(|centred| b.fclamp(b.fma(centred, 0.5, 0.5), 0.0, 1.0))
    }

    /// The change of the coordinates for a small change of the direction.
    pub fn gradient(&self, b: &Builder, change: &[Value]) -> [Value; 2] {
        let turned = self.turn(b, change);
        let scale = b.fmul(self.reciprocal, 0.5);
        [0, 1].map(|n| b.fmul(b.fma(b.fneg(self.centred[n]), turned[2], turned[n]), scale))
    }
}

/// The s, t and outward axes of each face, as signed axis numbers from 1.
const FRAMES: [[i32; 3]; 6] = [[-3, -2, 1], [3, -2, -1], [1, 3, 2], [1, -3, -2], [1, -2, 3], [-1, -2, -3]];

const FACE_BITS: u32 = 7;
/// The shared edge runs along the neighbour's s axis.
const RUNS_ALONG_S: u32 = 8;
/// It runs the other way there.
const REVERSED: u32 = 16;
/// It is the neighbour's last row or column, not its first.
const AT_END: u32 = 32;

/// For each face, and each of its two edges across an axis, how the neighbouring face meets it.
fn neighbours(axis: usize) -> [u32; 12] {
    std::array::from_fn(|entry| {
        let frame = FRAMES[entry / 2];
        let outward = if entry % 2 == 0 { -frame[axis] } else { frame[axis] };
        let face = 2 * (outward.unsigned_abs() - 1) + u32::from(outward < 0);
        let (neighbour, along) = (FRAMES[face as usize], frame[1 - axis]);
        let flag = |holds: bool, bit: u32| u32::from(holds) * bit;
        face | flag(neighbour[0].abs() == along.abs(), RUNS_ALONG_S)
            | flag(neighbour.contains(&-along), REVERSED)
            | flag(neighbour.contains(&frame[2]), AT_END)
    })
}

/// Moves a texel that lies one step off its face onto the neighbouring face. Gives x, y and the face.
pub fn cross_edge(b: &Builder, [x, y, face]: [Value; 3], last: Value, tables: [Value; 2]) -> [Value; 3] {
    let (off_x, off_y) = (b.ult(last, x), b.ult(last, y));
    let (across, along) = (b.select(off_x, x, y), b.select(off_x, y, x));
    let edge = b.add(b.shl(face, 1), b.shr(b.not(across), 31));
    let entry = b.select(off_x, b.lookup(tables[0], 0, edge), b.lookup(tables[1], 0, edge));
    let has = |bit: u32| b.ne(b.and(entry, bit), 0);
    let along = b.min(b.max(along, 0), last);
    let (along, across) = (b.select(has(REVERSED), b.sub(last, along), along), b.select(has(AT_END), last, 0));
    let moved = [b.select(has(RUNS_ALONG_S), along, across), b.select(has(RUNS_ALONG_S), across, along)];
    let off = b.or(off_x, off_y);
    [b.select(off, moved[0], x), b.select(off, moved[1], y), b.select(off, b.and(entry, FACE_BITS), face)]
}

/// The tables that [`cross_edge`] takes.
pub fn edge_tables(b: &Builder) -> [Value; 2] {
    [0, 1].map(|axis| b.table(&neighbours(axis)))
}

/// Only three texels meet at a corner of the cube; their mean stands for the fourth.
pub fn fill_corner(b: &Builder, blend: Blend, texels: [Texel; 4], missing: [Value; 4]) -> [Texel; 4] {
    let at_corner = missing.into_iter().fold(Value::FALSE, |any, missing| b.or(any, missing));
    let mean = || {
        let [first, second, third] = [0, 1, 2].map(|n| blend.select(b, missing[n], texels[3], texels[n]));
        let [half, one_third] = [0x8000, 0x5555].map(|fraction| blend.weight(b, b.value(fraction)));
        blend.lerp(b, blend.lerp(b, first, second, half), third, one_third)
    };
    let mean = b.branch(b.any(at_corner), mean, || [Value::ZERO; 4]);
    std::array::from_fn(|n| blend.select(b, missing[n], mean, texels[n]))
}
