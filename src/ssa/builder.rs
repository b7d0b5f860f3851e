//! The way to write SSA by hand. Methods take `&self`, so calls nest as in a formula, and literals stand for constants:
//! `b.fma(x, 0.5, b.fsqrt(y))`.

use std::cell::{Cell, RefCell};

use cranelift_entity::EntityRef;

use super::callees::Callees;
use super::emitter::Emitter;
use super::ir::{Function, Inst, Value};
use super::memory::MemoryAccess;
use super::operation::Op;
use super::types::{Ty, Uniformity};
use super::variables::Control;
use crate::ops::AtomicOp;

/// A value or a literal. A float literal is a double when another operand is wide.
#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Value(Value),
    Float(f64),
    Word(u32),
}

macro_rules! operands {
    ($($from:ty: |$x:ident| $operand:expr;)*) => {$(
        impl From<$from> for Operand {
            fn from($x: $from) -> Self {
                $operand
            }
        }
    )*};
}

operands! {
    Value: |x| Self::Value(x);
    f64: |x| Self::Float(x);
    f32: |x| Self::Float(x.into());
    i32: |x| Self::Word(x as u32);
    u32: |x| Self::Word(x);
    bool: |x| Self::Value(if x { Value::TRUE } else { Value::FALSE });
}

pub struct Builder {
    pub(super) emitter: RefCell<Emitter>,
    pub(super) control: RefCell<Control>,
    pub(super) callees: RefCell<Callees>,
    /// A hint that the lanes are invocations side by side along x.
    pub lanes_form_a_row: Cell<bool>,
    /// How much private memory each lane has so far.
    private_bytes: Cell<u32>,
}

/// Methods that emit one operation. The result has the type after the arrow, or else that of the operands.
macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident($($operand:ident),*) $(-> $ty:ident)? = $op:expr;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(&self, $($operand: impl Into<Operand>),*) -> Value {
            self.operation($op, None$(.or(Some(Ty::$ty)))?, &[$($operand.into()),*], 0)
        }
    )*};
}

impl Builder {
    /// `capacity` is a guess at the number of instructions.
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            emitter: RefCell::new(Emitter::with_capacities(capacity, capacity / 2)),
            control: RefCell::default(),
            callees: RefCell::default(),
            lanes_form_a_row: Cell::new(false),
            private_bytes: Cell::new(0),
        }
    }

    pub fn finish(self) -> Function {
        self.emitter.into_inner().function
    }

    /// Forgets every instruction, and keeps the memory.
    pub fn clear(&self) {
        self.emitter.borrow_mut().clear();
    }

    /// How large the functions have grown.
    pub fn size(&self) -> usize {
        let function = &self.emitter.borrow().function;
        let own_size = function.insts.len() + function.operand_pool.len() + self.control.borrow().pending_exits / 4;
        own_size + self.callees.borrow().instruction_count
    }

    /// The value that the next instruction will be.
    pub fn position(&self) -> Value {
        self.emitter.borrow().function.next_value()
    }

    pub fn inspect_from<T>(&self, start: Value, inspect: impl FnOnce(&[Inst]) -> T) -> T {
        inspect(&self.emitter.borrow().function.insts.values().as_slice()[start.index()..])
    }

    pub fn inst(&self, value: Value) -> Inst {
        self.emitter.borrow().function[value]
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.inst(value).ty
    }

    /// `Constant`, `Draw` and `Lane` are final; a `Batch` value inside a loop may yet turn out to differ by lane.
    pub fn uniformity(&self, value: Value) -> Uniformity {
        self.inst(value).uniformity
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        self.emitter.borrow().function.constant(value)
    }

    pub fn as_float(&self, value: Value) -> Option<f64> {
        self.emitter.borrow().float_constant(value)
    }

    pub fn constant(&self, ty: Ty, bits: u64) -> Value {
        self.emitter.borrow_mut().constant(ty, bits)
    }

    pub fn float(&self, ty: Ty, value: f64) -> Value {
        self.emitter.borrow_mut().float(ty, value)
    }

    /// A literal as a value: a word or a Boolean.
    pub fn value(&self, literal: impl Into<Operand>) -> Value {
        self.operation(Op::Copy, None, &[literal.into()], 0)
    }

    pub fn undefined(&self, ty: Ty) -> Value {
        self.emitter.borrow_mut().undefined(ty)
    }

    fn operation(&self, op: Op, result: Option<Ty>, operands: &[Operand], immediate: u32) -> Value {
        self.emit(op, result, MemoryAccess::CONSTANT, operands, immediate)
    }

    fn emit(&self, op: Op, result: Option<Ty>, access: MemoryAccess, operands: &[Operand], immediate: u32) -> Value {
        let emitter = &mut *self.emitter.borrow_mut();
        let typed = operands.iter().skip(usize::from(op == Op::Select)).find_map(|operand| match operand {
            Operand::Value(value) => Some(emitter.function[*value].ty),
            _ => None,
        });
        let ty = typed.unwrap_or(Ty::B32);
        let mut inst = Inst::new(op, result.unwrap_or(ty), &[]).with_immediate(immediate).with_access(access);
        for (arg, operand) in inst.args.iter_mut().zip(operands) {
            *arg = match *operand {
                Operand::Value(value) => value,
                Operand::Float(x) => emitter.float(if ty == Ty::B64 { ty } else { Ty::B32 }, x),
                Operand::Word(bits) => emitter.word(bits),
            };
        }
        emitter.emit(inst)
    }

    operations! {
        context() -> Pointer = Op::Context;
        job() -> Pointer = Op::Job;
        lane_index() -> B32 = Op::LaneIndex;
        lane_count() -> B32 = Op::LaneCount;
        active() -> Bool = Op::Active;
        vary(a) = Op::Vary;

        fadd(a, b) = Op::FAdd;
        fsub(a, b) = Op::FSub;
        fmul(a, b) = Op::FMul;
        fdiv(a, b) = Op::FDiv;
        fsqrt(a) = Op::FSqrt;
        fma(a, b, c) = Op::Fma;
        fneg(a) = Op::FNeg;
        fabs(a) = Op::FAbs;
        flesser(a, b) = Op::FLesser;
        fgreater(a, b) = Op::FGreater;
        fmin(a, b) = Op::FMin;
        fmax(a, b) = Op::FMax;
        round(a) = Op::FRoundEven;
        floor(a) = Op::FFloor;
        ceil(a) = Op::FCeil;
        trunc(a) = Op::FTrunc;
        feq(a, b) -> Bool = Op::FEqual;
        fne(a, b) -> Bool = Op::FNotEqual;
        flt(a, b) -> Bool = Op::FLess;
        fle(a, b) -> Bool = Op::FLessEqual;
        float_to_int(a) -> B32 = Op::FToInt;
        round_to_int(a) -> B32 = Op::FRoundToInt;
        int_to_float(a) -> B32 = Op::IntToFloat;
        int_to_double(a) -> B64 = Op::IntToDouble;
        float_to_double(a) -> B64 = Op::FloatToDouble;
        double_to_float(a) -> B32 = Op::DoubleToFloat;
        log_edges(a, b) = Op::LogEdges;
        scale(a, b) = Op::Scale;
        clamp_exponent(a) = Op::ClampExponent;

        add(a, b) = Op::Add;
        sub(a, b) = Op::Sub;
        mul(a, b) = Op::Mul;
        mul_high_signed(a, b) = Op::MulHighSigned;
        mul_high_unsigned(a, b) = Op::MulHighUnsigned;
        abs(a) = Op::Abs;
        min(a, b) = Op::Min;
        max(a, b) = Op::Max;
        umin(a, b) = Op::MinUnsigned;
        umax(a, b) = Op::MaxUnsigned;
        shl(a, b) = Op::ShiftLeft;
        shr(a, b) = Op::ShiftRight;
        sar(a, b) = Op::ShiftRightSigned;
        eq(a, b) -> Bool = Op::Equal;
        ne(a, b) -> Bool = Op::NotEqual;
        lt(a, b) -> Bool = Op::Less;
        le(a, b) -> Bool = Op::LessEqual;
        ult(a, b) -> Bool = Op::LessUnsigned;
        ule(a, b) -> Bool = Op::LessEqualUnsigned;
        and(a, b) = Op::And;
        or(a, b) = Op::Or;
        xor(a, b) = Op::Xor;
        not(a) = Op::Not;

        add16(a, b) = Op::Add16;
        sub16(a, b) = Op::Sub16;
        mul_round16(a, b) = Op::MulRound16;

        pack(low, high) -> B64 = Op::Pack;
        low(a) -> B32 = Op::Low;
        high(a) -> B32 = Op::High;
        select(condition, then, otherwise) = Op::Select;
        any(a) = Op::Any;
        offset(pointer, bytes) -> Pointer = Op::Offset;
    }

    /// The opposite of [`Self::any`], and as limited in its use.
    pub fn all(&self, condition: Value) -> Value {
        self.not(self.any(self.not(condition)))
    }

    pub fn is_nan(&self, x: Value) -> Value {
        self.operation(Op::FUnordered, Some(Ty::Bool), &[x.into(), x.into()], 0)
    }

    /// Gives `low` for NaN.
    pub fn fclamp(&self, x: Value, low: impl Into<Operand>, high: impl Into<Operand>) -> Value {
        self.fmin(self.fmax(x, low), high)
    }

    pub fn shr16(&self, a: Value, count: u32) -> Value {
        self.operation(Op::ShiftRight16, None, &[a.into()], count)
    }

    /// See `Op::WidenBytes`.
    pub fn widen_bytes(&self, a: Value, byte: u32) -> Value {
        self.operation(Op::WidenBytes, None, &[a.into()], byte)
    }

    /// Each of `from` names a byte of `a`, lowest first, or is `None` for zero.
    pub fn shuffle_bytes(&self, a: Value, from: [Option<u8>; 4]) -> Value {
        self.operation(Op::ShuffleBytes, None, &[a.into()], u32::from_le_bytes(from.map(|byte| byte.unwrap_or(0x80))))
    }

    /// Lane `n` of each quad reads the word in lane `from[n]`.
    pub fn quad_shuffle(&self, a: Value, from: [u32; 4]) -> Value {
        self.operation(Op::QuadShuffle, None, &[a.into()], from[0] | from[1] << 2 | from[2] << 4 | from[3] << 6)
    }

    /// `access` is to constant memory.
    pub fn load_invariant(&self, ty: Ty, access: MemoryAccess, address: Value, displacement: u32) -> Value {
        self.emit(Op::InvariantLoad, Some(ty), access, &[address.into()], displacement)
    }

    /// The two words at each address. See `Op::LoadSquare`.
    pub fn load_square(&self, rows: [Value; 2], limit: Value, stride: Value) -> [Value; 4] {
        let operands = [rows[0], rows[1], limit, stride].map(Operand::from);
        let square = self.operation(Op::LoadSquare, Some(Ty::Tuple), &operands, 0);
        [0, 1, 2, 3].map(|index| self.project(square, Ty::B32, index))
    }

    pub(super) fn project(&self, tuple: Value, ty: Ty, index: u32) -> Value {
        self.operation(Op::Projection, Some(ty), &[tuple.into()], index)
    }

    pub fn lookup(&self, table: Value, displacement: u32, index: Value) -> Value {
        self.operation(Op::Lookup, Some(Ty::B32), &[table.into(), index.into()], displacement)
    }

    pub fn load(&self, ty: Ty, access: MemoryAccess, address: Value, displacement: u32) -> Value {
        self.emit(Op::Load, Some(ty), access, &[address.into()], displacement)
    }

    /// Stores a word in the active lanes.
    pub fn store(&self, access: MemoryAccess, address: Value, displacement: u32, word: impl Into<Operand>) {
        self.emit(Op::Store, Some(Ty::None), access, &[address.into(), word.into(), true.into()], displacement);
    }

    /// `compared` matters to `CompareSwap` alone.
    pub fn atomic(&self, op: AtomicOp, access: MemoryAccess, address: Value, word: Value, compared: Value) -> Value {
        self.emit(op.into(), Some(Ty::B32), access, &[address, word, Value::TRUE, compared].map(Operand::from), 0)
    }

    /// Calls `extern "C" fn(*mut u8, *mut u8, lanes: u32)` if any lane is active.
    pub fn call_host(&self, function: Value, first: Value, second: Value) {
        self.operation(Op::CallHost, Some(Ty::None), &[function, first, second].map(Operand::from), 0);
    }

    pub fn yield_to_caller(&self) {
        self.operation(Op::Yield, Some(Ty::None), &[], 0);
    }

    /// Orders accesses for every other thread.
    pub fn fence(&self) {
        self.operation(Op::Fence, Some(Ty::None), &[], 0);
    }

    pub fn group_fence(&self) {
        self.operation(Op::GroupFence, Some(Ty::None), &[], 0);
    }

    pub fn poll(&self, flag: Value) {
        self.operation(Op::Poll, Some(Ty::None), &[flag.into()], 0);
    }

    /// The address of constant words. At least 16 words are readable from any of them, as `lookup` needs.
    pub fn table(&self, words: &[u32]) -> Value {
        let start = {
            let tables = &mut self.emitter.borrow_mut().function.tables;
            let start = tables.len().saturating_sub(TABLE_PADDING);
            tables.truncate(start);
            tables.extend(words.iter().chain(&[0; TABLE_PADDING]));
            start
        };
        self.operation(Op::Table, Some(Ty::Pointer), &[], start as u32)
    }

    /// Reserves `word_count` words for each lane, and gives their start for [`Self::private_address`].
    pub fn reserve_private(&self, word_count: u32) -> u32 {
        self.private_bytes.replace(self.private_bytes.get().saturating_add(word_count.saturating_mul(4)))
    }

    pub fn private_bytes(&self) -> u32 {
        self.private_bytes.get()
    }

    /// The address of word `word + index` from `start`. Private memory holds each word for all lanes in a row.
    pub fn private_address(&self, start: u32, word: u32, index: Value) -> Value {
        let constant_index = self.as_constant(index).map(|index| index as u32);
        let bytes = start.wrapping_add(word.wrapping_add(constant_index.unwrap_or(0)).wrapping_mul(4));
        let base = self.operation(Op::Private, Some(Ty::Pointer), &[], bytes);
        match constant_index {
            Some(_) => base,
            None => self.offset(base, self.mul(index, self.shl(self.lane_count(), 2))),
        }
    }
}

const TABLE_PADDING: usize = 15;
