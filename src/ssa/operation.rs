//! The table of operations: for each its name in text, operand and result types, properties, cost and result.
//!
//! Constant folding and the interpreter both take results from here, and every back end must give the same bits.

use super::fold::{self, Apply, EXPONENTS, encode_bool, map_halves, single};
use super::types::{Ty, Uniformity};
use crate::ops::AtomicOp;

/// What the table asks of an operand's or a result's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeRule {
    None,
    Bool,
    B32,
    B64,
    Pointer,
    Tuple,
    /// `B32` or `B64`, and the same in all of an instruction's `Float` operands and results.
    Float,
    /// `B32` or `Bool`, likewise.
    Bits,
    /// Any type, likewise.
    T,
}

impl TypeRule {
    pub fn admits(self, ty: Ty) -> bool {
        match self {
            Self::None => ty == Ty::None,
            Self::Bool => ty == Ty::Bool,
            Self::B32 => ty == Ty::B32,
            Self::B64 => ty == Ty::B64,
            Self::Pointer => ty == Ty::Pointer,
            Self::Tuple => ty == Ty::Tuple,
            Self::Float => matches!(ty, Ty::B32 | Ty::B64),
            Self::Bits => matches!(ty, Ty::B32 | Ty::Bool),
            Self::T => !matches!(ty, Ty::None | Ty::Tuple),
        }
    }

    pub fn is_generic(self) -> bool {
        matches!(self, Self::Float | Self::Bits | Self::T)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug)]
    struct Properties: u16 {
        /// Its value depends on its operands alone, so it may be merged, moved or run needlessly.
        const PURE = 1;
        /// It must run even when nothing uses its value.
        const EFFECT = 1 << 1;
        /// Its first two operands can be swapped.
        const COMMUTES = 1 << 2;
        /// These have a `MemoryAccess`, and an address as their first operand.
        const READS = 1 << 3;
        const WRITES = 1 << 4;
        /// Other code may read or write any memory but private memory while it runs.
        const ORDERS = 1 << 5;
        /// It structures control flow.
        const MARKER = 1 << 6;
        const PHI = 1 << 7;
        /// It has any number of operands, in `Function::operand_pool`.
        const POOLED = 1 << 8;
        const COMPARES = 1 << 9;
        /// It changes at least so often, whatever its operands.
        const PER_DRAW = 1 << 10;
        const PER_BATCH = 1 << 11;
        const PER_LANE = 1 << 12;
        /// It runs the module's function number `immediate`.
        const CALLS = 1 << 13;
    }
}

struct OpInfo {
    name: &'static str,
    operands: &'static [TypeRule],
    result: TypeRule,
    properties: Properties,
    least_uniformity: Uniformity,
    /// Roughly the time that it takes on one vector, in simple instructions.
    cost: u8,
}

const fn get_least_uniformity(properties: Properties) -> Uniformity {
    if properties.contains(Properties::PER_LANE) {
        Uniformity::Lane
    } else if properties.contains(Properties::PER_BATCH) || !properties.contains(Properties::PURE) {
        Uniformity::Batch
    } else if properties.contains(Properties::PER_DRAW) {
        Uniformity::Draw
    } else {
        Uniformity::Constant
    }
}

/// All that an operation's result depends on besides its operands' values.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub op: Op,
    /// Whether its generic type is `B64`.
    pub is_64_bit: bool,
    pub immediate: u32,
}

/// Hands a row's definition to `$apply`.
macro_rules! apply_definition {
    ($form:ident, $apply:ident) => {
        None
    };
    ($form:ident, $apply:ident, bits_32 $definition:expr) => {
        Some($apply.apply_32($definition))
    };
    ($form:ident, $apply:ident, bits_64 $definition:expr) => {
        Some($apply.apply_64($definition))
    };
    ($form:ident, $apply:ident, with_immediate $definition:expr) => {
        Some($apply.apply_32(|a, _, _| $definition(a, $form.immediate)))
    };
    // These two see the items of `fold::single` or `fold::double`, as the type says.
    ($form:ident, $apply:ident, floats $definition:expr) => {
        Some(if $form.is_64_bit {
            use fold::double::*;
            apply_to_values($apply, $definition)
        } else {
            use fold::single::*;
            apply_to_values($apply, $definition)
        })
    };
    ($form:ident, $apply:ident, float_bits $definition:expr) => {
        Some(if $form.is_64_bit {
            use fold::double::*;
            $apply.apply_64($definition)
        } else {
            use fold::single::*;
            $apply.apply_32($definition)
        })
    };
    ($form:ident, $apply:ident, any_bits $definition:expr) => {
        Some(if $form.is_64_bit { $apply.apply_64($definition) } else { $apply.apply_32($definition) })
    };
}

macro_rules! operations {
    ($(
        $(#[$doc:meta])*
        $variant:ident $name:literal ($($operand:ident),*) -> $result:ident [$($property:ident)*] $cost:literal
        $($kind:ident $definition:expr)?;
    )*) => {
        /// The `F` operations act on floats or doubles as their operands' type says, and flush denormals on the way in
        /// and out.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($(#[$doc])* $variant,)*
        }

        impl Op {
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        static ROWS: [OpInfo; Op::ALL.len()] = [$({
            let properties = Properties::empty()$(.union(Properties::$property))*;
            OpInfo {
                name: $name,
                operands: &[$(TypeRule::$operand),*],
                result: TypeRule::$result,
                properties,
                least_uniformity: get_least_uniformity(properties),
                cost: $cost,
            }
        }),*];

        impl Form {
            /// Hands `apply` the operation's definition. Gives `None` for one that looks beyond its own lane's operands.
            #[inline(always)]
            pub fn dispatch<A: Apply>(self, apply: A) -> Option<A::Output> {
                let form = self;
                match form.op {
                    $(Op::$variant => apply_definition!(form, apply $(, $kind $definition)?),)*
                }
            }
        }
    };
}

operations! {
    /// The bits in the immediate. A `B64` constant is a `Pack` of two.
    Const "const" () -> Bits [PURE] 0;
    /// A value that no lane will look at.
    Undefined "undefined" () -> T [PURE] 0;
    /// The draw's context: uniforms and descriptors, then the preamble's results.
    Context "context" () -> Pointer [PURE PER_DRAW] 1;
    /// The pointer that the caller passes to say what to work on.
    Job "job" () -> Pointer [PURE PER_BATCH] 0;
    /// The batch's own memory, at as many bytes as the immediate times the lane count.
    Private "private" () -> Pointer [PURE PER_BATCH] 0;
    /// The address of word `immediate` of `Function::tables`.
    Table "table" () -> Pointer [PURE PER_DRAW] 1;
    LaneIndex "lane_index" () -> B32 [PURE PER_LANE] 1;
    /// A power of two from 4 to 64, fixed once the target is known.
    LaneCount "lane_count" () -> B32 [PURE PER_DRAW] 1;
    /// The preamble's result that starts at word `immediate`.
    Hoisted "hoisted" () -> T [PURE PER_BATCH] 1;
    /// The function's argument number `immediate`.
    Parameter "parameter" () -> T [PURE PER_LANE] 1;
    /// Element `immediate` of a tuple.
    Projection "projection" (Tuple) -> T [PURE] 0;
    Copy "copy" (T) -> T [PURE] 0;
    /// A copy that counts as differing by lane.
    Vary "vary" (T) -> T [PURE PER_LANE] 0;
    Select "select" (Bool, T, T) -> T [PURE] 1 any_bits |a, b, c| if a & 1 == 1 { b } else { c };
    /// The low word and the high word, as one value.
    Pack "pack" (B32, B32) -> B64 [PURE] 1 bits_64 |low, high, _| high << 32 | low & 0xffff_ffff;
    Low "low" (B64) -> B32 [PURE] 1 bits_64 |a, _, _| a & 0xffff_ffff;
    High "high" (B64) -> B32 [PURE] 1 bits_64 |a, _, _| a >> 32;

    FAdd "fadd" (Float, Float) -> Float [PURE COMMUTES] 1 floats |a, b, _| flush(a + b);
    FSub "fsub" (Float, Float) -> Float [PURE] 1 floats |a, b, _| flush(a - b);
    FMul "fmul" (Float, Float) -> Float [PURE COMMUTES] 1 floats |a, b, _| flush_rounded(a * b, (a + a) * b);
    FDiv "fdiv" (Float, Float) -> Float [PURE] 5 floats |a, b, _| flush_rounded(a / b, (a + a) / b);
    FSqrt "fsqrt" (Float) -> Float [PURE] 5 floats |a, _, _| a.sqrt().to_bits();
    /// `a * b + c`, rounded once.
    Fma "fma" (Float, Float, Float) -> Float [PURE COMMUTES] 1
        floats |a, b, c| flush_rounded(a.mul_add(b, c), (a + a).mul_add(b, c + c));
    FNeg "fneg" (Float) -> Float [PURE] 1 float_bits |a, _, _| a ^ SIGN;
    FAbs "fabs" (Float) -> Float [PURE] 1 float_bits |a, _, _| a & !SIGN;
    /// A comparison and a selection in one, so a NaN in either operand gives `b`.
    FLesser "flesser" (Float, Float) -> Float [PURE] 1 floats |a, b, _| (if a < b { a } else { b }).to_bits();
    FGreater "fgreater" (Float, Float) -> Float [PURE] 1 floats |a, b, _| (if a > b { a } else { b }).to_bits();
    /// `FLesser`, but `a` when `b` is NaN.
    FMin "fmin" (Float, Float) -> Float [PURE] 1 float_bits |a, b, _| choose_number(a, b, |a, b| a < b);
    FMax "fmax" (Float, Float) -> Float [PURE] 1 float_bits |a, b, _| choose_number(a, b, |a, b| a > b);
    FRoundEven "fround_even" (Float) -> Float [PURE] 1 floats |a, _, _| a.round_ties_even().to_bits();
    FFloor "ffloor" (Float) -> Float [PURE] 1 floats |a, _, _| a.floor().to_bits();
    FCeil "fceil" (Float) -> Float [PURE] 1 floats |a, _, _| a.ceil().to_bits();
    FTrunc "ftrunc" (Float) -> Float [PURE] 1 floats |a, _, _| a.trunc().to_bits();
    FEqual "feq" (Float, Float) -> Bool [PURE COMMUTES COMPARES] 1 floats |a, b, _| encode_test(a == b);
    FNotEqual "fne" (Float, Float) -> Bool [PURE COMMUTES COMPARES] 1 floats |a, b, _| encode_test(a != b);
    FLess "flt" (Float, Float) -> Bool [PURE COMPARES] 1 floats |a, b, _| encode_test(a < b);
    FLessEqual "fle" (Float, Float) -> Bool [PURE COMPARES] 1 floats |a, b, _| encode_test(a <= b);
    FUnordered "funordered" (Float, Float) -> Bool [PURE COMMUTES COMPARES] 1
        floats |a, b, _| encode_test(a.is_nan() | b.is_nan());
    /// Truncates. It gives `i32::MIN` for NaN and out of range, as docs/numerics.md promises for `int`.
    FToInt "float_to_int" (Float) -> B32 [PURE] 1 floats |a, _, _| convert_to_int(a);
    /// The same, rounding to even.
    FRoundToInt "round_to_int" (B32) -> B32 [PURE] 1
        bits_32 |a, _, _| single::convert_to_int(single::read(a).round_ties_even());
    IntToFloat "int_to_float" (B32) -> B32 [PURE] 1 bits_32 |a, _, _| (a as i32 as f32).to_bits();
    IntToDouble "int_to_double" (B32) -> B64 [PURE] 1 bits_64 |a, _, _| f64::from(a as i32).to_bits();
    FloatToDouble "float_to_double" (B32) -> B64 [PURE] 1 bits_64 |a, _, _| f64::from(single::read(a as u32)).to_bits();
    DoubleToFloat "double_to_float" (B64) -> B32 [PURE] 1 bits_64 |a, _, _| fold::narrow_double(a);
    /// `a`, but the logarithm of `b` where `b` is zero, negative, infinite or NaN.
    LogEdges "log_edges" (B32, B32) -> B32 [PURE] 1 bits_32 |a, b, _| fold::fix_logarithm(a, b);
    /// `a` times two to the `b`, a whole number from -127, which gives zero, to 128, which gives infinity.
    Scale "scale" (B32, B32) -> B32 [PURE] 1 bits_32 |a, b, _| fold::scale(a, b);
    /// Clamps a float to the range of `Scale`, keeping NaN. It may only feed a `Scale` of a number in [1, 2), so that a
    /// back end whose own instruction saturates can leave it out.
    ClampExponent "clamp_exponent" (B32) -> B32 [PURE] 1
        bits_32 |a, _, _| single::read(a).clamp(EXPONENTS[0], EXPONENTS[1]).to_bits();

    Add "add" (B32, B32) -> B32 [PURE COMMUTES] 1 bits_32 |a, b, _| a.wrapping_add(b);
    Sub "sub" (B32, B32) -> B32 [PURE] 1 bits_32 |a, b, _| a.wrapping_sub(b);
    Mul "mul" (B32, B32) -> B32 [PURE COMMUTES] 1 bits_32 |a, b, _| a.wrapping_mul(b);
    MulHighSigned "mul_high_signed" (B32, B32) -> B32 [PURE COMMUTES] 1
        bits_32 |a, b, _| ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u32;
    MulHighUnsigned "mul_high_unsigned" (B32, B32) -> B32 [PURE COMMUTES] 1
        bits_32 |a, b, _| ((u64::from(a) * u64::from(b)) >> 32) as u32;
    Abs "abs" (B32) -> B32 [PURE] 1 bits_32 |a, _, _| (a as i32).unsigned_abs();
    Min "min" (B32, B32) -> B32 [PURE COMMUTES] 1 bits_32 |a, b, _| (a as i32).min(b as i32) as u32;
    Max "max" (B32, B32) -> B32 [PURE COMMUTES] 1 bits_32 |a, b, _| (a as i32).max(b as i32) as u32;
    MinUnsigned "umin" (B32, B32) -> B32 [PURE COMMUTES] 1 bits_32 |a, b, _| a.min(b);
    MaxUnsigned "umax" (B32, B32) -> B32 [PURE COMMUTES] 1 bits_32 |a, b, _| a.max(b);
    /// A count above 31 shifts everything out, in all three.
    ShiftLeft "shl" (B32, B32) -> B32 [PURE] 1 bits_32 |a, b, _| a.unbounded_shl(b);
    ShiftRight "shr" (B32, B32) -> B32 [PURE] 1 bits_32 |a, b, _| a.unbounded_shr(b);
    ShiftRightSigned "sar" (B32, B32) -> B32 [PURE] 1 bits_32 |a, b, _| (a as i32 >> b.min(31)) as u32;
    Equal "eq" (B32, B32) -> Bool [PURE COMMUTES COMPARES] 1 bits_32 |a, b, _| encode_bool(a == b);
    NotEqual "ne" (B32, B32) -> Bool [PURE COMMUTES COMPARES] 1 bits_32 |a, b, _| encode_bool(a != b);
    Less "lt" (B32, B32) -> Bool [PURE COMPARES] 1 bits_32 |a, b, _| encode_bool((a as i32) < b as i32);
    LessEqual "le" (B32, B32) -> Bool [PURE COMPARES] 1 bits_32 |a, b, _| encode_bool(a as i32 <= b as i32);
    LessUnsigned "ult" (B32, B32) -> Bool [PURE COMPARES] 1 bits_32 |a, b, _| encode_bool(a < b);
    LessEqualUnsigned "ule" (B32, B32) -> Bool [PURE COMPARES] 1 bits_32 |a, b, _| encode_bool(a <= b);
    And "and" (Bits, Bits) -> Bits [PURE COMMUTES] 1 bits_32 |a, b, _| a & b;
    Or "or" (Bits, Bits) -> Bits [PURE COMMUTES] 1 bits_32 |a, b, _| a | b;
    Xor "xor" (Bits, Bits) -> Bits [PURE COMMUTES] 1 bits_32 |a, b, _| a ^ b;
    Not "not" (Bits) -> Bits [PURE] 1 bits_32 |a, _, _| !a;

    /// These act on both 16-bit halves of a word, and wrap.
    Add16 "add16" (B32, B32) -> B32 [PURE COMMUTES] 1 bits_32 |a, b, _| map_halves(a, b, u16::wrapping_add);
    Sub16 "sub16" (B32, B32) -> B32 [PURE] 1 bits_32 |a, b, _| map_halves(a, b, u16::wrapping_sub);
    /// The rounded product of two fractions with 15 bits and a sign. They are never both -1.
    MulRound16 "mul_round16" (B32, B32) -> B32 [PURE COMMUTES] 1 bits_32 |a, b, _| map_halves(a, b, fold::multiply_rounded);
    /// By the immediate.
    ShiftRight16 "shr16" (B32) -> B32 [PURE] 1 with_immediate |a, count: u32| map_halves(a, 0, |a, _| a >> (count & 15));
    /// The low byte of each half, or the high one if the immediate is 1, times 64.
    WidenBytes "widen_bytes" (B32) -> B32 [PURE] 1 with_immediate |a: u32, byte: u32| (a >> (8 * (byte & 1)) & 0x00ff_00ff) << 6;
    /// Byte `n` of the immediate names the operand's byte that becomes byte `n`; 0x80 gives zero.
    ShuffleBytes "shuffle_bytes" (B32) -> B32 [PURE] 1 with_immediate fold::shuffle_bytes;

    /// Lanes form quads: (0, 0), (1, 0), (0, 1), (1, 1). Bits `2n` and `2n + 1` of the immediate name the lane of the
    /// quad that its lane `n` reads, active or not.
    QuadShuffle "quad_shuffle" (B32) -> B32 [PURE] 1;
    /// Whether the operand holds in any active lane. The batch's size varies, so this may only choose between ways
    /// that give the same result.
    Any "any" (Bool) -> Bool [] 1;
    /// The same for all lanes, active or not.
    AnyLane "any_lane" (Bool) -> Bool [] 1;
    /// Whether the lane is active, for the other lanes of its quad to see.
    Active "active" () -> Bool [PER_LANE] 1;

    /// A pointer plus an unsigned number of bytes below 2^31.
    Offset "offset" (Pointer, B32) -> Pointer [PURE] 0;
    /// Reads, at the address plus the immediate, memory that stays the same for the whole draw.
    InvariantLoad "invariant_load" (Pointer) -> T [PURE PER_DRAW READS] 32;
    /// Word `b` of the 16 at the address `a` plus the immediate. All 16 must be readable and invariant.
    Lookup "lookup" (Pointer, B32) -> B32 [PURE PER_DRAW] 1;
    /// Two invariant words at each of two addresses that differ by lane. Lanes' offsets differ by whole words, and
    /// `WINDOW_REACH` bytes are readable from any offset below `c`. `d` is per draw, and a hint: the bytes from one row
    /// to the next.
    LoadSquare "load_square" (Pointer, Pointer, B32, B32) -> Tuple [PURE] 64;
    /// Reads at the address plus the immediate, in order with stores.
    Load "load" (Pointer) -> T [READS] 32;
    /// Address, value, and the lanes to write (`TRUE` until masks are made). Lanes write in order.
    Store "store" (Pointer, B32, Bool) -> None [EFFECT WRITES] 32;
    /// Address, value, lanes as for `Store`, and the word to compare with. Each gives the word from before, or zero in
    /// an inactive lane.
    AtomicAdd "atomic_add" (Pointer, B32, Bool, B32) -> B32 [EFFECT READS WRITES PER_LANE] 32;
    AtomicSubtract "atomic_subtract" (Pointer, B32, Bool, B32) -> B32 [EFFECT READS WRITES PER_LANE] 32;
    AtomicMin "atomic_min" (Pointer, B32, Bool, B32) -> B32 [EFFECT READS WRITES PER_LANE] 32;
    AtomicMax "atomic_max" (Pointer, B32, Bool, B32) -> B32 [EFFECT READS WRITES PER_LANE] 32;
    AtomicMinUnsigned "atomic_umin" (Pointer, B32, Bool, B32) -> B32 [EFFECT READS WRITES PER_LANE] 32;
    AtomicMaxUnsigned "atomic_umax" (Pointer, B32, Bool, B32) -> B32 [EFFECT READS WRITES PER_LANE] 32;
    AtomicAnd "atomic_and" (Pointer, B32, Bool, B32) -> B32 [EFFECT READS WRITES PER_LANE] 32;
    AtomicOr "atomic_or" (Pointer, B32, Bool, B32) -> B32 [EFFECT READS WRITES PER_LANE] 32;
    AtomicXor "atomic_xor" (Pointer, B32, Bool, B32) -> B32 [EFFECT READS WRITES PER_LANE] 32;
    AtomicExchange "atomic_exchange" (Pointer, B32, Bool, B32) -> B32 [EFFECT READS WRITES PER_LANE] 32;
    AtomicCompareSwap "atomic_compare_swap" (Pointer, B32, Bool, B32) -> B32 [EFFECT READS WRITES PER_LANE] 32;
    /// Other threads see all earlier loads and stores before any later one.
    Fence "fence" () -> None [EFFECT ORDERS] 16;
    /// The same for the work group alone. One thread runs that, so it only keeps passes from reordering.
    GroupFence "group_fence" () -> None [EFFECT ORDERS] 0;
    /// Stores the preamble's result that starts at word `immediate`.
    SetHoisted "set_hoisted" (T) -> None [EFFECT] 1;

    /// A target divides a batch into vectors of one or more lanes. This is the word in the first lane of the vector.
    FirstLane "first_lane" (B32) -> B32 [PURE] 1;
    /// Four bytes for each lane of a vector.
    VectorBytes "vector_bytes" () -> B32 [PURE PER_DRAW] 1;
    /// Word `b`, of the `VectorBytes` at the address `a` of the vector's first lane plus the immediate.
    Window "window" (Pointer, B32) -> B32 [PURE] 1;
    /// The word `a` of lane `b` of the vector.
    Permute "permute" (B32, B32) -> B32 [PURE] 1;
    /// A hint that the memory at one lane's address, which need not be valid, will be read soon. It is the lane that
    /// starts half `immediate` of the vector.
    Prefetch "prefetch" (Pointer) -> None [] 1;
    /// Reorders each eight lanes as 0 1 4 5 2 3 6 7. Legalization makes it, for vectors of at least that many.
    SwapPairs "swap_pairs" (B32) -> B32 [PURE] 1;

    /// Calls the module's function number `immediate` if any lane is active, and gives its results.
    Call "call" () -> Tuple [CALLS EFFECT ORDERS POOLED PER_LANE] 1;
    /// A `Call` of a function that writes only memory which nothing else reads, so it is dead when its results are.
    PureCall "pure_call" () -> Tuple [CALLS POOLED PER_LANE] 1;
    /// Ends a function that is called, and has its results. It is the last instruction.
    Return "return" () -> None [EFFECT POOLED] 1;
    /// Calls the C function `a` with the pointers `b` and `c` and the lane count, once a batch.
    CallHost "call_host" (Pointer, Pointer, Pointer) -> None [EFFECT ORDERS] 1;
    /// Returns to the host, which calls again with the same scratch memory to go on from here. Only `main` may.
    Yield "yield" () -> None [EFFECT ORDERS] 1;
    /// Abandons the run if the word at this address is not zero.
    Poll "poll" (Pointer) -> None [] 1;

    If "if" (Bool) -> None [MARKER] 1;
    Else "else" () -> None [MARKER] 0;
    EndIf "end_if" () -> None [MARKER] 0;
    /// The value from the then-block, that from the else-block, and the condition.
    Phi "phi" (T, T, Bool) -> T [PHI] 1;
    Loop "loop" () -> None [MARKER] 1;
    /// The value on entry, and that at the end of the body.
    LoopPhi "loop_phi" (T, T) -> T [PHI] 0;
    /// Leaves the loop if the operand holds. It stands directly in the loop, outside any `If`.
    Break "break" (Bool) -> None [MARKER] 1;
    /// A `Break` for lanes whose results no longer matter. They may stay for as long as others keep the loop running.
    BreakDead "break_dead" (Bool) -> None [MARKER] 1;
    EndLoop "end_loop" () -> None [MARKER] 0;
    /// Has one operand for each break of the loop.
    ExitPhi "exit_phi" () -> T [PHI POOLED] 0;
}

const ATOMICS: [(AtomicOp, Op); 11] = [
    (AtomicOp::Add, Op::AtomicAdd),
    (AtomicOp::Subtract, Op::AtomicSubtract),
    (AtomicOp::Min, Op::AtomicMin),
    (AtomicOp::Max, Op::AtomicMax),
    (AtomicOp::MinUnsigned, Op::AtomicMinUnsigned),
    (AtomicOp::MaxUnsigned, Op::AtomicMaxUnsigned),
    (AtomicOp::And, Op::AtomicAnd),
    (AtomicOp::Or, Op::AtomicOr),
    (AtomicOp::Xor, Op::AtomicXor),
    (AtomicOp::Exchange, Op::AtomicExchange),
    (AtomicOp::CompareSwap, Op::AtomicCompareSwap),
];

impl From<AtomicOp> for Op {
    fn from(atomic: AtomicOp) -> Self {
        ATOMICS[atomic as usize].1
    }
}

impl Op {
    #[inline]
    fn row(self) -> &'static OpInfo {
        &ROWS[self as usize]
    }

    #[inline]
    fn has(self, properties: Properties) -> bool {
        self.row().properties.intersects(properties)
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// Empty if the operands are pooled.
    pub fn operand_types(self) -> &'static [TypeRule] {
        self.row().operands
    }

    pub fn result_type(self) -> TypeRule {
        self.row().result
    }

    /// How many of `Inst::args` are values. With fewer than four, the last holds the immediate.
    #[inline]
    pub fn arity(self) -> usize {
        self.row().operands.len()
    }

    #[inline]
    pub fn least_uniformity(self) -> Uniformity {
        self.row().least_uniformity
    }

    #[inline]
    pub fn cost(self) -> u32 {
        self.row().cost.into()
    }

    pub fn as_atomic(self) -> Option<AtomicOp> {
        ATOMICS.iter().find(|&&(_, op)| op == self).map(|&(atomic, _)| atomic)
    }

    #[inline]
    pub fn is_atomic(self) -> bool {
        self.row().properties.contains(Properties::READS | Properties::WRITES)
    }

    #[inline]
    pub fn is_break(self) -> bool {
        matches!(self, Self::Break | Self::BreakDead)
    }

    #[inline]
    pub fn starts_scope(self) -> bool {
        matches!(self, Self::If | Self::Else | Self::Loop)
    }

    #[inline]
    pub fn ends_scope(self) -> bool {
        matches!(self, Self::Else | Self::EndIf | Self::EndLoop)
    }

    pub fn is_rounding(self) -> bool {
        matches!(self, Self::FRoundEven | Self::FFloor | Self::FCeil | Self::FTrunc)
    }

    #[inline]
    pub fn is_integer_comparison(self) -> bool {
        self.is_comparison() && self.operand_types()[0] == TypeRule::B32
    }

    /// The integer comparison that gives the opposite result when its operands are swapped.
    pub fn negate_and_swap(self) -> Option<Self> {
        Some(match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::LessEqual,
            Self::LessEqual => Self::Less,
            Self::LessUnsigned => Self::LessEqualUnsigned,
            Self::LessEqualUnsigned => Self::LessUnsigned,
            _ => return None,
        })
    }
}

macro_rules! predicates {
    ($($name:ident: $($property:ident)|+;)*) => {
        impl Op {$(
            #[inline]
            pub fn $name(self) -> bool {
                self.has($(Properties::$property)|+)
            }
        )*}
    };
}

predicates! {
    is_pure: PURE;
    has_effect: EFFECT;
    commutes: COMMUTES;
    accesses_memory: READS | WRITES;
    writes_memory: WRITES;
    orders_memory: ORDERS;
    is_call: CALLS;
    is_marker: MARKER;
    is_phi: PHI;
    has_pooled_operands: POOLED;
    is_comparison: COMPARES;
}
