//! Reading one texel whose position is known.

use super::Texture;
use crate::ssa::{Builder, Components, MemoryAccess, Ty, Value};
use crate::state::Format;

/// A texel inside the texture. Axes that the texture lacks are zero.
#[derive(Clone, Copy)]
pub struct Position {
    pub at: [Value; 3],
    pub level: Value,
}

impl Position {
    /// The texel that a shader names by integers, moved inside if need be, and whether it was inside already.
    pub fn clamped(b: &Builder, texture: &Texture, coordinate: &[Value], level: Value) -> (Self, Value) {
        let mut inside = Value::TRUE;
        let mut clamp = |index: Value, last: Value| {
            if index == Value::ZERO {
                return index;
            }
            inside = b.and(inside, b.ule(index, last));
            b.umin(index, last)
        };
        let level = clamp(level, texture.last_level(b));
        let mut at = [Value::ZERO; 3];
        for (n, &index) in coordinate.iter().enumerate() {
            let axis = if n < texture.axes() { n } else { 2 };
            at[axis] = clamp(index, b.sub(texture.size(b, axis, level), 1));
        }
        (Self { at, level }, inside)
    }

    /// The address, as a pointer that all lanes share and each lane's offset from it.
    pub fn split_address(&self, b: &Builder, texture: &Texture) -> (Value, Value) {
        let (texels, start) = (texture.texels(b), texture.level_offset(b, self.level));
        // A pair of texels may start just before any level but the first, and offsets are unsigned.
        let (base, start) =
            if self.level == Value::ZERO { (b.offset(texels, start), Value::ZERO) } else { (texels, start) };
        // From the slowest axis to the fastest, so that neighbours share the sums.
        let axes = (0..3).rev().filter(|&axis| self.at[axis] != Value::ZERO);
        (base, axes.fold(start, |sum, axis| b.add(sum, b.mul(self.at[axis], texture.stride(b, axis, self.level)))))
    }

    pub fn address(&self, b: &Builder, texture: &Texture) -> Value {
        let (base, offset) = self.split_address(b, texture);
        b.offset(base, offset)
    }

    /// The words of a texel that stays the same for the whole draw.
    pub fn words(&self, b: &Builder, texture: &Texture) -> Components {
        match texture.state.format {
            Format::Callback => self.ask_callback(b, texture),
            format => load_words(b, format, self.address(b, texture), MemoryAccess::CONSTANT, Builder::load_invariant),
        }
    }

    fn ask_callback(&self, b: &Builder, texture: &Texture) -> Components {
        let rows = b.reserve_private(4);
        let row_address = |row| b.private_address(rows, row, Value::ZERO);
        for (row, value) in self.at.into_iter().chain([self.level]).enumerate() {
            b.store(MemoryAccess::PRIVATE, row_address(row as u32), 0, value);
        }
        b.call_host(texture.callback(b), texture.texels(b), row_address(0));
        // Inactive lanes asked for whatever position an earlier batch left, which a derivative must not see.
        let load_row = |row: u32| b.select(b.active(), b.load(Ty::B32, MemoryAccess::PRIVATE, row_address(row), 0), 0);
        (0..4).map(load_row).collect()
    }
}

type Load = fn(&Builder, Ty, MemoryAccess, Value, u32) -> Value;

/// A wide load costs about as much as that of one word.
pub fn load_words(b: &Builder, format: Format, address: Value, access: MemoryAccess, load: Load) -> Components {
    if format.words() == 1 {
        return Components::from([load(b, Ty::B32, access.with_width(format.width()), address, 0)]);
    }
    let pairs = (0..format.bytes()).step_by(8).map(|start| load(b, Ty::B64, access, address, start));
    pairs.flat_map(|pair| [b.low(pair), b.high(pair)]).collect()
}
