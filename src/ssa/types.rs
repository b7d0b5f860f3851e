//! What the IR knows of each value.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    None,
    /// All bits set, or all clear.
    Bool,
    /// The operation says whether the bits are a float, an integer, two halves or four bytes.
    B32,
    /// A double, or two words.
    B64,
    /// An address. One that differs by lane is an `Offset` from one that does not, and is only loaded or stored through.
    Pointer,
    /// Several values, which only `Projection` reads.
    Tuple,
}

impl Ty {
    /// How many words of 32 bits hold a value.
    pub fn word_count(self) -> u32 {
        if matches!(self, Self::B64 | Self::Pointer) { 2 } else { 1 }
    }
}

/// How often a value changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Uniformity {
    Constant,
    /// Computed once by the preamble.
    Draw,
    /// The same in all active lanes.
    Batch,
    Lane,
}
