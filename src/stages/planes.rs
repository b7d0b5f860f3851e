//! Inputs that are interpolated from a primitive's plane equations.

use super::abi::{Destination, field, primitive};
use super::fragment_io::Inputs;
use super::load_word;
use super::varyings::VertexLayout;
use crate::hir::ShaderLayout;
use crate::ssa::{Builder, LanePattern, MemoryAccess, Ty, Value};

/// Where a batch finds its primitive.
#[derive(Clone, Copy)]
pub enum PrimitiveAddress {
    Shared(Value),
    /// Each lane has the address of its own word of the first row.
    ByQuad(Value),
}

pub struct Planes<'a> {
    pub b: &'a Builder,
    pub layout: &'a VertexLayout,
    pub conventions: ShaderLayout,
    pub primitive: PrimitiveAddress,
    pub pixel: [Value; 2],
}

impl Planes<'_> {
    fn word(&self, index: usize) -> Value {
        let (b, index) = (self.b, index as u32);
        match self.primitive {
            PrimitiveAddress::Shared(address) => load_word(b, address, 4 * index),
            PrimitiveAddress::ByQuad(address) => {
                let row = b.load_invariant(
                    Ty::B32,
                    MemoryAccess::CONSTANT.with_pattern(LanePattern::Fours),
                    address,
                    index / 4 * primitive::ROW_BYTES,
                );
                b.quad_shuffle(row, [index % 4; 4])
            }
        }
    }

    fn plane(&self, word: usize, offset: Option<[Value; 2]>) -> Value {
        let b = self.b;
        // The stored origin is half a pixel low, which accounts for the pixel's centre.
        let [x, y] = [primitive::ORIGIN_X, primitive::ORIGIN_Y].map(|axis| {
            let distance = b.fsub(b.int_to_float(self.pixel[axis]), self.word(axis));
            offset.map_or(distance, |offset| b.fadd(distance, offset[axis]))
        });
        let [value, dx, dy] = [0, 4, 8].map(|row| self.word(word / 4 * 12 + row + word % 4));
        b.fma(dx, x, b.fma(dy, y, value))
    }

    pub fn depth(&self) -> Value {
        self.plane(primitive::DEPTH, None)
    }
}

impl Inputs for Planes<'_> {
    fn frag_coord(&self) -> [Value; 4] {
        let (b, [x, mut y]) = (self.b, self.pixel);
        if self.conventions.origin_upper_left {
            y = b.sub(b.sub(load_word(b, b.job(), field!(Destination, height)), 1), y);
        }
        let centre = if self.conventions.pixel_center_integer { -0.0 } else { 0.5 };
        let [x, y] = [x, y].map(|pixel| b.fadd(b.int_to_float(pixel), centre));
        [x, y, self.depth(), self.plane(primitive::INVERSE_W, None)]
    }

    fn front_facing(&self) -> Value {
        self.b.ne(self.word(primitive::FRONT_FACING), 0)
    }

    fn primitive_id(&self) -> Value {
        self.word(primitive::ID)
    }

    fn varying(&self, word: u32, offset: Option<[Value; 2]>) -> Value {
        let (b, word) = (self.b, word as usize);
        if self.layout.flat.contains(&word) {
            self.word(2 * self.layout.flat.start + word)
        } else if self.layout.linear.contains(&word) {
            self.plane(word, offset)
        } else {
            b.fmul(self.plane(word, offset), b.fdiv(1.0, self.plane(primitive::INVERSE_W, offset)))
        }
    }
}
