//! Built-in functions that look beyond their arguments: at other invocations, at memory, or at the pipeline.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Add,
    Subtract,
    Min,
    Max,
    /// The HIR leaves signedness to the operands' type, and never has these two.
    MinUnsigned,
    MaxUnsigned,
    And,
    Or,
    Xor,
    Exchange,
    CompareSwap,
}

impl AtomicOp {
    /// The same operation on unsigned words.
    pub fn unsigned(self) -> Self {
        match self {
            Self::Min => Self::MinUnsigned,
            Self::Max => Self::MaxUnsigned,
            other => other,
        }
    }
}

/// Arguments are those of the GLSL function, in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// `dFdx` counts as fine, and likewise `dFdy` and `fwidth`.
    DerivativeX {
        coarse: bool,
    },
    DerivativeY {
        coarse: bool,
    },
    Width {
        coarse: bool,
    },
    InterpolateAtCentroid,
    InterpolateAtSample,
    InterpolateAtOffset,
    VoteAny,
    VoteAll,
    VoteEqual,
    /// On a buffer or shared variable, or on an `atomic_uint`. Gives the value from before.
    Atomic(AtomicOp),
    /// `atomicCounter`.
    CounterLoad,
    CounterIncrement,
    CounterDecrement,
    ImageSize,
    ImageSamples,
    ImageLoad,
    ImageStore,
    ImageAtomic(AtomicOp),
    Barrier,
    /// Every `memoryBarrier` function for buffers, images or counters.
    MemoryBarrier,
    /// `groupMemoryBarrier` and `memoryBarrierShared`, whose order only the work group observes.
    GroupMemoryBarrier,
    /// A function that is unsupported in code generation, by its name: `EmitVertex`, for one.
    Unsupported(&'static str),
}
