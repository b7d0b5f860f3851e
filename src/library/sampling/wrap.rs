//! From a coordinate to the texels along one axis. Every index is inside the texture, whatever the coordinate.

use crate::ssa::{Builder, Uniformity, Value};
use crate::state::Wrap;

/// One texel in 16.16 fixed point.
const TEXEL: f64 = 65536.0;
/// Beyond every texture and offset, and still an `i32` in fixed point.
const FAR: f64 = 24576.0;

/// One axis of one level.
#[derive(Clone, Copy)]
pub struct Axis {
    pub coordinate: Value,
    pub size: Value,
    pub wrap: Wrap,
    /// Whether the coordinate runs from 0 to 1, rather than counting texels.
    pub normalized: bool,
    /// The lanes that take the nearest texel although the filter is linear.
    pub nearest: Value,
    /// In texels.
    pub offset: Value,
}

#[derive(Clone, Copy)]
pub struct Tap {
    pub index: Value,
    /// Whether the border colour stands in for the texel.
    pub outside: Value,
}

impl Tap {
    pub fn inside(index: Value) -> Self {
        Self { index, outside: Value::FALSE }
    }
}

impl Axis {
    /// The coordinate within its period, and the number of texels in one unit of it.
    fn reduced(&self, b: &Builder) -> (Value, Value) {
        let x = self.coordinate;
        let within_period = match self.wrap {
            Wrap::Repeat => b.fsub(x, b.floor(x)),
            Wrap::Mirror => b.fma(b.floor(b.fmul(x, 0.5)), -2.0, x),
            _ => x,
        };
        (within_period, if self.normalized { b.int_to_float(self.size) } else { b.value(1.0) })
    }

    pub fn nearest_tap(&self, b: &Builder) -> Tap {
        let (x, scale) = self.reduced(b);
        let texels = b.fmul(x, scale);
        let last = b.sub(self.size, 1);
        match (self.wrap, self.offset) {
            (Wrap::Repeat, Value::ZERO) => Tap::inside(b.umin(b.float_to_int(texels), last)),
            (Wrap::Clamp, Value::ZERO) => Tap::inside(b.umin(b.float_to_int(b.fmax(texels, 0.0)), last)),
            _ => self.tap(b, b.float_to_int(b.floor(b.fclamp(texels, -FAR, 2.0 * FAR)))),
        }
    }

    /// The distance from the centre of texel 0, as a float that counts in fixed point.
    fn distance(&self, b: &Builder) -> Value {
        let (x, scale) = self.reduced(b);
        let exact = b.fma(x, b.fmul(scale, TEXEL), -0.5 * TEXEL);
        match self.nearest {
            Value::FALSE => exact,
            nearest => b.select(nearest, b.fmul(b.floor(b.fmul(x, scale)), TEXEL), exact),
        }
    }

    /// The distance from the centre of texel 0 in fixed point, before wrapping and without the offset.
    pub fn position(&self, b: &Builder) -> Value {
        let distance = self.distance(b);
        let periodic = matches!(self.wrap, Wrap::Repeat | Wrap::Mirror);
        b.round_to_int(if periodic { distance } else { b.fclamp(distance, -FAR * TEXEL, FAR * TEXEL) })
    }

    /// The two texels around a position.
    pub fn linear_taps(&self, b: &Builder, position: Value) -> [Tap; 2] {
        let index = b.sar(position, 16);
        if (self.wrap, self.offset) == (Wrap::Repeat, Value::ZERO) {
            // The index is at least -1, which as an unsigned number is past the last.
            let first = b.umin(index, b.sub(self.size, 1));
            let next = b.add(first, 1);
            return [first, b.umin(next, b.sub(next, self.size))].map(Tap::inside);
        }
        [index, b.add(index, 1)].map(|index| self.tap(b, index))
    }

    /// For `Wrap::Clamp`: a position that has a texel on each side, so that the weights alone do the clamping. Where the
    /// size is 1 there is none, and the position is `at_least`: -1 to give all weight to the second texel, or 0 to the first.
    pub fn position_within(&self, b: &Builder, at_least: Value) -> Value {
        let distance = match self.offset {
            Value::ZERO => self.distance(b),
            offset => b.fma(b.int_to_float(offset), TEXEL, self.distance(b)),
        };
        let (distance, greatest) = (b.fmax(distance, 0.0), b.max(b.sub(b.shl(self.size, 16), 0x1_0001), at_least));
        match at_least {
            // What is too large for an integer converts to 2^31, which `umin` clamps too.
            Value::ZERO => b.umin(b.round_to_int(distance), greatest),
            _ => b.min(b.round_to_int(b.flesser(distance, FAR * TEXEL)), greatest),
        }
    }

    /// Whether all lanes, in the whole draw, have the same size.
    pub fn is_fixed(&self, b: &Builder) -> bool {
        b.uniformity(self.size) <= Uniformity::Draw
    }

    fn tap(&self, b: &Builder, index: Value) -> Tap {
        let (index, last) = (b.add(index, self.offset), b.sub(self.size, 1));
        let reflected = |index| b.xor(index, b.sar(index, 31));
        let wrapped = match self.wrap {
            Wrap::Repeat => modulo(b, index, self.size),
            Wrap::Mirror => {
                let period = b.shl(self.size, 1);
                let index = if self.offset == Value::ZERO { index } else { modulo(b, index, period) };
                b.min(reflected(index), reflected(b.sub(index, period)))
            }
            Wrap::Clamp => b.max(index, 0),
            Wrap::MirrorOnce => reflected(index),
            Wrap::Border => index,
        };
        let outside = if self.wrap == Wrap::Border { b.ult(last, index) } else { Value::FALSE };
        Tap { index: b.umin(wrapped, last), outside }
    }
}

/// Exact while `index` is below 2^20.
fn modulo(b: &Builder, index: Value, period: Value) -> Value {
    let periods = b.floor(b.fdiv(b.fadd(b.int_to_float(index), 0.5), b.int_to_float(period)));
    b.sub(index, b.mul(b.float_to_int(periods), period))
}
