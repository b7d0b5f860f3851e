//! Filtering within one level: which texels lie around a point, and their weighted mean.

use smallvec::SmallVec;

use super::blend::{Blend, Texel};
use super::texel::Position;
use super::wrap::{Axis, Tap};
use super::{Texture, cube};
use crate::ops::Dimension;
use crate::ssa::{Builder, MemoryAccess, Ty, Uniformity, Value};
use crate::state::Wrap;

/// A point in a texture, in any level.
#[derive(Clone, Copy)]
pub struct Point<'a> {
    pub b: &'a Builder,
    pub texture: &'a Texture<'a>,
    pub blend: Blend,
    /// Along the filtered axes; for a cube, within the face.
    pub coordinates: [Value; 3],
    /// The first slice of the layer, or zero.
    pub layer: Value,
    /// Of a cube, or zero.
    pub face: Value,
    pub offset: [Value; 3],
}

/// The texels around a point, with x changing fastest, and for each axis a number whose low 16 bits are the weight.
pub struct Footprint {
    pub texels: SmallVec<Texel, 8>,
    fractions: SmallVec<Value, 3>,
}

impl Point<'_> {
    fn axis(&self, axis: usize, level: Value, nearest: Value) -> Axis {
        let Self { b, texture, .. } = *self;
        let wrap = match (texture.kind.dimension, texture.state.wrap[axis]) {
            (Dimension::Rectangle, Wrap::Border) => Wrap::Border,
            (Dimension::Rectangle | Dimension::Cube, _) => Wrap::Clamp,
            (_, wrap) => wrap,
        };
        let normalized = texture.kind.dimension != Dimension::Rectangle;
        let (coordinate, offset) = (self.coordinates[axis], self.offset[axis]);
        Axis { coordinate, size: texture.size(b, axis, level), wrap, normalized, nearest, offset }
    }

    fn position(&self, taps: impl IntoIterator<Item = Tap>, level: Value) -> (Position, Value) {
        let mut at = [Value::ZERO, Value::ZERO, self.b.add(self.layer, self.face)];
        let mut outside = Value::FALSE;
        for (index, tap) in at.iter_mut().zip(taps) {
            *index = tap.index;
            outside = self.b.or(outside, tap.outside);
        }
        (Position { at, level }, outside)
    }

    fn read(&self, (position, outside): (Position, Value)) -> Texel {
        let Self { b, texture, blend, .. } = *self;
        let texel = blend.decode(b, texture, &position.words(b, texture));
        if outside == Value::FALSE { texel } else { blend.select(b, outside, blend.border(b, texture), texel) }
    }

    pub fn nearest(&self, level: Value) -> Texel {
        let taps = (0..self.texture.axes()).map(|axis| self.axis(axis, level, Value::FALSE).nearest_tap(self.b));
        self.read(self.position(taps, level))
    }

    /// The lanes in `nearest` give all weight to one texel.
    pub fn linear(&self, level: Value, nearest: Value) -> Texel {
        let x = self.axis(0, level, nearest);
        let Footprint { mut texels, fractions } =
            if self.can_pair() { self.paired_footprint(&x, level) } else { self.footprint(level, nearest) };
        for fraction in fractions {
            let weight = self.blend.weight(self.b, fraction);
            texels = texels.chunks(2).map(|pair| self.blend.lerp(self.b, pair[0], pair[1], weight)).collect();
        }
        texels[0]
    }

    pub fn footprint(&self, level: Value, nearest: Value) -> Footprint {
        let axes: SmallVec<Axis, 3> = (0..self.texture.axes()).map(|n| self.axis(n, level, nearest)).collect();
        let fractions: SmallVec<Value, 3> = axes.iter().map(|axis| axis.position(self.b)).collect();
        if self.texture.is_cube() {
            return Footprint {
                texels: self.cube_texels(&axes[0], &fractions, level).into_iter().collect(),
                fractions,
            };
        }
        let taps: SmallVec<[Tap; 2], 3> =
            axes.iter().zip(&fractions).map(|(axis, &position)| axis.linear_taps(self.b, position)).collect();
        let texels = (0..1 << taps.len()).map(|n| self.read(self.position(corner(&taps, n), level))).collect();
        Footprint { texels, fractions }
    }

    fn cube_texels(&self, axis: &Axis, positions: &[Value], level: Value) -> [Texel; 4] {
        let b = self.b;
        let last = b.sub(axis.size, 1);
        // A lane that takes the nearest texel at the far edge must stay on its face.
        let first = [0, 1].map(|n| b.min(b.sar(positions[n], 16), last));
        let corners = [0u32, 1, 2, 3].map(|n| [b.add(first[0], n & 1), b.add(first[1], n >> 1), self.face]);
        let flat = |corners: [[Value; 3]; 4]| -> [Value; 12] { std::array::from_fn(|n| corners[n / 3][n % 3]) };
        let at_edge = b.or(b.ule(last, first[0]), b.ule(last, first[1]));
        let cross = || {
            let tables = cube::edge_tables(b);
            flat(corners.map(|corner| cube::cross_edge(b, corner, last, tables)))
        };
        let crossed = b.branch(b.any(at_edge), cross, || flat(corners));
        let texels = std::array::from_fn(|n| {
            // Inactive lanes take no part in the branch, so they are kept inside here.
            let [x, y, face] = [0, 1, 2].map(|axis| crossed[3 * n + axis]);
            let at = [b.umin(x, last), b.umin(y, last), b.add(self.layer, b.umin(face, 5))];
            self.read((Position { at, level }, Value::FALSE))
        });
        let missing = corners.map(|[x, y, _]| b.and(b.ult(last, x), b.ult(last, y)));
        cube::fill_corner(b, self.blend, texels, missing)
    }

    /// Whether both texels of each row can come from one load.
    fn can_pair(&self) -> bool {
        let wraps = &self.texture.state.wrap[..self.texture.axes()];
        self.texture.state.format.bytes() == 4 && !self.texture.is_cube() && !wraps.contains(&Wrap::Border)
    }

    fn paired_footprint(&self, x: &Axis, level: Value) -> Footprint {
        let Self { b, texture, blend, .. } = *self;
        // A pair sticks out of a level that is one texel wide: back into the levels before it, or on into the padding.
        let least = match level {
            Value::ZERO => Value::ZERO,
            _ => b.select(b.eq(texture.size(b, 0, Value::ZERO), 1), 0, -1),
        };
        let (position, columns, start) = if x.wrap == Wrap::Clamp && blend.has_exact_ends() {
            let position = x.position_within(b, least);
            (position, None, b.sar(position, 16))
        } else {
            let position = x.position(b);
            let [left, right] = x.linear_taps(b, position).map(|tap| tap.index);
            let lower = if x.wrap == Wrap::Repeat { left } else { b.min(left, right) };
            (position, Some([left, right]), b.min(lower, b.max(b.sub(x.size, 2), least)))
        };
        let mut fractions = SmallVec::from([position]);
        let rows = self.rows(level, x.nearest, &mut fractions);
        let pairs = self.load_pairs(&rows, start, level);
        let of_column = |column, n: usize| b.select(b.eq(column, start), pairs[n & !1], pairs[n | 1]);
        let words = match columns {
            None => pairs,
            Some([left, _]) if x.wrap == Wrap::Repeat => {
                let at_seam = b.eq(left, b.sub(x.size, 1));
                let mended = |n: usize| match rows.get(n / 2) {
                    Some(&(base, row)) if n % 2 == 1 => b.select(
                        at_seam,
                        b.load_invariant(Ty::B32, MemoryAccess::CONSTANT, b.offset(base, row), 0),
                        pairs[n],
                    ),
                    _ => of_column(left, n),
                };
                // Without a branch the sample can move, and the first texel of a row that is per draw costs nothing.
                let is_per_draw = rows.iter().all(|&(_, row)| b.uniformity(row) <= Uniformity::Draw);
                let is_needed = if is_per_draw { Value::TRUE } else { b.any(at_seam) };
                b.branch(is_needed, || std::array::from_fn(mended), || pairs)
            }
            // At an edge both texels are the same one, and in a mirror image they are swapped.
            Some(columns) => std::array::from_fn(|n| of_column(columns[n % 2], n)),
        };
        let texels = words[..2 * rows.len()].iter().map(|&word| blend.decode(b, texture, &[word])).collect();
        Footprint { texels, fractions }
    }

    fn load_pairs(&self, rows: &[(Value, Value)], column: Value, level: Value) -> [Value; 8] {
        let Self { b, texture, .. } = *self;
        let address = |&(base, row): &(Value, Value)| b.offset(base, b.add(row, b.shl(column, 2)));
        let mut words = [Value::ZERO; 8];
        match rows {
            [first, second]
                if level == Value::ZERO && b.lanes_form_a_row.get() && b.uniformity(column) == Uniformity::Lane =>
            {
                let limit = texture.window_limit(b, first.0 != second.0);
                words[..4].copy_from_slice(&b.load_square(
                    [first, second].map(address),
                    limit,
                    texture.stride(b, 1, level),
                ));
            }
            _ => words.chunks_mut(2).zip(rows).for_each(|(pair, row)| {
                let both = b.load_invariant(Ty::B64, MemoryAccess::CONSTANT, address(row), 0);
                pair.copy_from_slice(&[b.low(both), b.high(both)]);
            }),
        }
        words
    }

    /// The start of each row of the footprint, as a shared pointer and each lane's offset. Appends the other axes' fractions.
    fn rows(&self, level: Value, nearest: Value, fractions: &mut SmallVec<Value, 3>) -> SmallVec<(Value, Value), 4> {
        let Self { b, texture, .. } = *self;
        let column = Tap::inside(Value::ZERO);
        let others: SmallVec<Axis, 2> = (1..texture.axes()).map(|n| self.axis(n, level, nearest)).collect();
        if let [y @ Axis { wrap: Wrap::Clamp, .. }] = &others[..]
            && self.blend.has_exact_ends()
            && y.is_fixed(b)
        {
            // Both rows are at the same offsets, from two pointers.
            let position = y.position_within(b, Value::ZERO);
            fractions.push(position);
            let (first, _) = self.position([column, Tap::inside(b.shr(position, 16))], level);
            let (base, offset) = first.split_address(b, texture);
            let step = b.select(b.eq(y.size, 1), 0, texture.stride(b, 1, level));
            return [(base, offset), (b.offset(base, step), offset)].into_iter().collect();
        }
        fractions.extend(others.iter().map(|axis| axis.position(b)));
        let taps: SmallVec<[Tap; 2], 2> =
            others.iter().zip(&fractions[1..]).map(|(axis, &position)| axis.linear_taps(b, position)).collect();
        let row = |n| self.position([column].into_iter().chain(corner(&taps, n)), level).0.split_address(b, texture);
        (0..1 << taps.len()).map(row).collect()
    }
}

/// Bit `k` of `n` chooses the tap along axis `k`.
fn corner(taps: &[[Tap; 2]], n: usize) -> impl Iterator<Item = Tap> {
    taps.iter().enumerate().map(move |(axis, pair)| pair[n >> axis & 1])
}
