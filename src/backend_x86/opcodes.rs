//! The instructions that the back end uses.

use crate::ops::AtomicOp;
use crate::ssa::{LanePattern, MemoryAccess, Width};

/// How a VEX or EVEX instruction is spelt.
#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    /// 0 for none, then 66, F3 and F2.
    pub prefix: u8,
    /// 1 for 0F, then 0F38 and 0F3A.
    pub map: u8,
    pub opcode: u8,
    pub traits: Traits,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u16 {
        const EVEX_W = 1;
        const VEX_W = 1 << 1;
        const EVEX_ONLY = 1 << 2;
        /// A memory operand may be one element.
        const BROADCASTS = 1 << 3;
        const COMMUTES = 1 << 4;
        /// It has one source.
        const UNARY = 1 << 5;
        const IMMEDIATE = 1 << 6;
        /// The result is also a source, before the other two.
        const ACCUMULATES = 1 << 7;
        /// A shift by the immediate. The result goes in `vvvv`, and the `reg` field tells the direction.
        const LEFT = 1 << 8;
        const RIGHT = 1 << 9;
        const SIGNED_RIGHT = 1 << 10;
    }
}

macro_rules! vector_opcodes {
    ($($name:ident $prefix:tt $map:tt $opcode:literal $($trait:ident)*;)*) => {
        /// Named by mnemonic, without the `v`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum V { $($name,)* }

        impl V {
            #[cfg(test)]
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            #[inline]
            pub fn encoding(self) -> Encoding {
                const TABLE: &[Encoding] = &[$(Encoding {
                    prefix: vector_opcodes!(@prefix $prefix),
                    map: vector_opcodes!(@map $map),
                    opcode: $opcode,
                    traits: Traits::empty()$(.union(Traits::$trait))*,
                },)*];
                TABLE[self as usize]
            }
        }
    };
    (@prefix NP) => { 0 };
    (@prefix 66) => { 1 };
    (@prefix F3) => { 2 };
    (@map 0x0f) => { 1 };
    (@map 0x38) => { 2 };
    (@map 0x3a) => { 3 };
}

vector_opcodes! {
    Addps NP 0x0f 0x58 BROADCASTS COMMUTES;
    Subps NP 0x0f 0x5c BROADCASTS;
    Mulps NP 0x0f 0x59 BROADCASTS COMMUTES;
    Divps NP 0x0f 0x5e BROADCASTS;
    Minps NP 0x0f 0x5d BROADCASTS;
    Maxps NP 0x0f 0x5f BROADCASTS;
    Sqrtps NP 0x0f 0x51 BROADCASTS UNARY;
    Cmpps NP 0x0f 0xc2 BROADCASTS IMMEDIATE;
    Roundps 66 0x3a 0x08 BROADCASTS UNARY IMMEDIATE;
    Fixupimmps 66 0x3a 0x54 BROADCASTS IMMEDIATE ACCUMULATES EVEX_ONLY;
    Scalefps 66 0x38 0x2c BROADCASTS EVEX_ONLY;
    Fmadd132ps 66 0x38 0x98 BROADCASTS ACCUMULATES;
    Cvttps2dq F3 0x0f 0x5b BROADCASTS UNARY;
    Cvtps2dq 66 0x0f 0x5b BROADCASTS UNARY;
    Cvtdq2ps NP 0x0f 0x5b BROADCASTS UNARY;
    Cvtps2pd NP 0x0f 0x5a UNARY;
    Cvtdq2pd F3 0x0f 0xe6 UNARY;
    Cvtpd2ps 66 0x0f 0x5a UNARY EVEX_W;
    Cvttpd2dq 66 0x0f 0xe6 UNARY EVEX_W;

    Pand 66 0x0f 0xdb BROADCASTS COMMUTES;
    Pandn 66 0x0f 0xdf BROADCASTS;
    Por 66 0x0f 0xeb BROADCASTS COMMUTES;
    Pxor 66 0x0f 0xef BROADCASTS COMMUTES;
    Pternlogd 66 0x3a 0x25 BROADCASTS IMMEDIATE ACCUMULATES EVEX_ONLY;
    Paddd 66 0x0f 0xfe BROADCASTS COMMUTES;
    Psubd 66 0x0f 0xfa BROADCASTS;
    Pmulld 66 0x38 0x40 BROADCASTS COMMUTES;
    Pmuldq 66 0x38 0x28 EVEX_W COMMUTES;
    Pmuludq 66 0x0f 0xf4 EVEX_W COMMUTES;
    Pabsd 66 0x38 0x1e BROADCASTS UNARY;
    Pminsd 66 0x38 0x39 BROADCASTS COMMUTES;
    Pmaxsd 66 0x38 0x3d BROADCASTS COMMUTES;
    Pminud 66 0x38 0x3b BROADCASTS COMMUTES;
    Pmaxud 66 0x38 0x3f BROADCASTS COMMUTES;
    Psllvd 66 0x38 0x47 BROADCASTS;
    Psrlvd 66 0x38 0x45 BROADCASTS;
    Psravd 66 0x38 0x46 BROADCASTS;
    Pslld 66 0x0f 0x72 UNARY IMMEDIATE LEFT;
    Psrld 66 0x0f 0x72 UNARY IMMEDIATE RIGHT;
    Psrad 66 0x0f 0x72 UNARY IMMEDIATE SIGNED_RIGHT;
    Pcmpeqd 66 0x0f 0x76 BROADCASTS COMMUTES;
    Pcmpgtd 66 0x0f 0x66 BROADCASTS;
    Pcmpd 66 0x3a 0x1f BROADCASTS IMMEDIATE EVEX_ONLY;
    Pcmpud 66 0x3a 0x1e BROADCASTS IMMEDIATE EVEX_ONLY;

    Paddw 66 0x0f 0xfd COMMUTES;
    Psubw 66 0x0f 0xf9;
    Pmulhrsw 66 0x38 0x0b COMMUTES;
    Pmaddubsw 66 0x38 0x04;
    Psrlw 66 0x0f 0x71 UNARY IMMEDIATE RIGHT;

    Pshufb 66 0x38 0x00;
    Unpcklps NP 0x0f 0x14 BROADCASTS;
    Unpckhps NP 0x0f 0x15 BROADCASTS;
    Shufps NP 0x0f 0xc6 IMMEDIATE;
    Permilps 66 0x3a 0x04 BROADCASTS UNARY IMMEDIATE;
    Permq 66 0x3a 0x00 UNARY IMMEDIATE EVEX_W VEX_W;
    Permd 66 0x38 0x36 BROADCASTS;
    Blendmps 66 0x38 0x65 BROADCASTS EVEX_ONLY;
    Blendvps 66 0x3a 0x4a IMMEDIATE;
    Insertf128 66 0x3a 0x18 IMMEDIATE;
    Insertf64x4 66 0x3a 0x1a IMMEDIATE EVEX_W EVEX_ONLY;
    Extractf128 66 0x3a 0x19 UNARY IMMEDIATE;
    Pscatterdd 66 0x38 0xa0 EVEX_ONLY;
    Pinsrd 66 0x3a 0x22 IMMEDIATE;

    Movaps NP 0x0f 0x28 UNARY;
    Movups NP 0x0f 0x10 UNARY;
    MovupsStore NP 0x0f 0x11 UNARY;
    MaskmovpsStore 66 0x38 0x2e;
    Movd 66 0x0f 0x6e UNARY;
    MovdStore 66 0x0f 0x7e UNARY;
    Movq F3 0x0f 0x7e UNARY EVEX_W;
    MovqStore 66 0x0f 0xd6 UNARY EVEX_W;
    Movhps NP 0x0f 0x16;
    MovhpsStore NP 0x0f 0x17 UNARY;
    Broadcastss 66 0x38 0x18 UNARY;
    Broadcastsd 66 0x38 0x19 UNARY EVEX_W;
    PbroadcastdFromGeneral 66 0x38 0x7c UNARY EVEX_ONLY;
    Movmskps NP 0x0f 0x50 UNARY;
    Testps 66 0x38 0x0e UNARY;
    Pmovm2d F3 0x38 0x38 UNARY EVEX_ONLY;
    Pmovd2m F3 0x38 0x39 UNARY EVEX_ONLY;

    Kandw NP 0x0f 0x41;
    Kandnw NP 0x0f 0x42;
    Korw NP 0x0f 0x45;
    Kxorw NP 0x0f 0x47;
    Knotw NP 0x0f 0x44 UNARY;
    Kortestw NP 0x0f 0x98 UNARY;
    Kmovw NP 0x0f 0x90 UNARY;
    KmovwStore NP 0x0f 0x91 UNARY;
    KmovwFromGeneral NP 0x0f 0x92 UNARY;
    KmovwToGeneral NP 0x0f 0x93 UNARY;
}

impl V {
    pub fn has(self, traits: Traits) -> bool {
        self.encoding().traits.intersects(traits)
    }

    /// The encoding, on doubles or quadwords if `wide`.
    #[inline]
    pub fn sized(self, wide: bool) -> Encoding {
        let mut encoding = self.encoding();
        if wide {
            encoding.traits |= if self == Self::Fmadd132ps { Traits::EVEX_W | Traits::VEX_W } else { Traits::EVEX_W };
            encoding.prefix = encoding.prefix.max(1);
            encoding.opcode += u8::from(self == Self::Roundps);
        }
        encoding
    }
}

/// An operation on general registers, numbered as in its opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alu {
    Add = 0,
    Or = 1,
    And = 4,
    Sub = 5,
    Xor = 6,
    Cmp = 7,
}

/// A condition code. Flipping bit 0 negates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition(pub u8);

impl Condition {
    pub const BELOW: Self = Self(2);
    pub const EQUAL: Self = Self(4);
    pub const NOT_EQUAL: Self = Self(5);
    pub const BELOW_EQUAL: Self = Self(6);
    pub const LESS: Self = Self(12);
    pub const LESS_EQUAL: Self = Self(14);

    pub fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }

    /// The same test, on swapped operands.
    pub fn swapped(self) -> Self {
        match self.0 {
            2 | 3 | 6 | 7 => Self(self.0 ^ 5),
            12..=15 => Self(self.0 ^ 3),
            _ => self,
        }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Modifiers: u8 {
        const WIDE = 1;
        /// The lanes that the mask leaves out become zero.
        const ZEROING = 1 << 1;
        const NEGATE_PRODUCT = 1 << 2;
        const NEGATE_ADDEND = 1 << 3;
    }
}

/// The values are those of the opcode's `reg` field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Left = 4,
    Right = 5,
    SignedRight = 7,
}

/// What one load or store of a sequence moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Byte,
    Half,
    Word,
    Pairs,
    Fours,
    Vector,
}

impl From<MemoryAccess> for Access {
    fn from(access: MemoryAccess) -> Self {
        match (access.width, access.pattern) {
            (Width::B8, _) => Self::Byte,
            (Width::B16, _) => Self::Half,
            (_, LanePattern::Pairs) => Self::Pairs,
            (_, LanePattern::Fours) => Self::Fours,
            (_, LanePattern::Vector) => Self::Vector,
            _ => Self::Word,
        }
    }
}

/// Whether other threads may use the word of an atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Locking {
    Locked,
    Unlocked,
}

/// The predicates of `vcmpps`.
#[derive(Clone, Copy)]
pub enum FloatPredicate {
    Equal = 0,
    Less = 1,
    LessEqual = 2,
    Unordered = 3,
    NotEqual = 4,
    GreaterEqual = 13,
    Greater = 14,
}

/// The predicates of `vpcmpd` and `vpcmpud`.
#[derive(Clone, Copy)]
pub enum IntegerPredicate {
    Equal = 0,
    Less = 1,
    LessEqual = 2,
    NotEqual = 4,
    GreaterEqual = 5,
    Greater = 6,
}

/// Flipping this bit of either kind of predicate negates it.
pub const NEGATE_PREDICATE: u32 = 4;

/// Operands are listed in order. One in brackets is a base address, to which the immediate is added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum X86 {
    /// The sources; then, as operand 2, what masked-out lanes keep; and as operand 3 the mask, if any. An accumulating
    /// instruction has three sources. `Fmadd132ps` stands for every form of `a * b + c`, and it and `Pternlogd` may have
    /// any source tied. `Blendvps` has its selector as operand 2.
    Vector(V, Modifiers),
    /// On mask registers.
    Mask(V),
    /// Sets the zero flag if no lane holds in either of two masks, or in one vector.
    TestLanes,
    /// Copies between classes: a general register to all lanes, or the first lane to a general register.
    Spread,
    FirstLane,

    General(Alu),
    Multiply,
    /// By the immediate.
    Shift(Shift),
    /// A base plus an optional index plus the immediate.
    Address,
    /// All ones or zero, from the flags.
    Set(Condition),
    /// The second operand if the flags say so, and otherwise the first.
    Choose(Condition),

    /// `[base]` into a general register, and whether it is 64 bits.
    LoadGeneral(Access, bool),
    /// `[base]`, value.
    StoreGeneral(Access),
    /// `[base]`, by `Movups` or a broadcast.
    LoadVector(V),
    /// `[base]`, value.
    StoreVector,
    /// `[base]`, offsets.
    Gather(Access),
    /// The same for the first or second register of a wide value.
    GatherWide(u8),
    /// `[base]`, offsets of which only the first counts, and indices of the words there.
    Window,
    /// `[base]`, offsets of which only the first of this half counts.
    Prefetch(u8),
    /// `[base]`, offsets, words, optional mask; and whether to loop over the lanes instead of unrolling.
    Scatter(Access, bool),
    /// `[base]`, offsets, words, mask: AVX-512's own instruction.
    ScatterWords,
    /// Sets aside the words that the next compare-and-swap compares with.
    SetCompared,
    /// `[base]`, offsets, words, optional mask.
    Atomic(AtomicOp, Locking),
    /// To the word of the preamble's results that the immediate names, and whether it is 64 bits.
    SetHoisted(bool),
    /// The callee that the immediate names.
    Call,
    CallHost,
    Yield,
    /// `[base]`.
    Poll,
    Fence,

    Label,
    Jump,
    Branch(Condition),
}

/// A value that needs no register until it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixed {
    /// The same in every lane.
    Word(u32),
    Wide(u64),
    /// The word of the preamble's results at which it starts, and whether it is 64 bits.
    Hoisted(u32, bool),
    Pattern(Pattern),
    Context,
    Job,
    /// So many bytes into the batch's private memory.
    Private(u32),
    /// So many words into the function's tables.
    Table(u32),
}

/// A constant vector whose lanes differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Counts up from this.
    Ramp(u32),
    /// For `Pshufb`: the same choice of bytes within each word.
    Bytes(u32),
    /// For `Permd`: brings the lanes of this register of a wide value to the lower half.
    ToWide(u32),
    /// Undoes both of those, from the halves of one vector.
    FromWide,
}

impl Pattern {
    /// The two registers of a wide value hold lanes 0 and 1, and lanes 2 and 3, of every four.
    pub fn word(self, lane: u32, lanes: u32) -> u32 {
        match self {
            Self::Ramp(start) => start + lane,
            Self::Bytes(selectors) => selectors + 0x0404_0404 * (lane % 4),
            Self::ToWide(part) => (lane / 2 * 4 + 2 * part + lane % 2) % lanes,
            Self::FromWide => lane / 4 * 2 + lane % 2 + (lane / 2 % 2) * (lanes / 2),
        }
    }
}
