//! The IR. These comments and the table in `operation` are its specification.
//!
//! A function is one flat list of instructions, each of which defines one value. It describes a single invocation, and
//! runs on a batch of them, one a lane. Control flow is structured by markers:
//!
//! ```text
//! If c ... Else ... EndIf  Phi*
//! Loop  LoopPhi* ... Break c ... EndLoop  ExitPhi*
//! ```
//!
//! A value is visible from its definition to the end of the arm or loop that holds it. Values of [`Uniformity::Draw`] and
//! below are unpinned: visible everywhere after their definition, since they are computed ahead of the function.
//!
//! Pure operations and loads also run in inactive lanes, on whatever those hold. So every address that is loaded from must
//! be in bounds by construction (clamp it), and not merely because of an `If` around it.
//!
//! A pass changes a function by copying it through a [`Rewriter`](super::Rewriter).

use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use super::memory::{LanePattern, MemoryAccess};
use super::operation::{Form, Op};
use super::types::{Ty, Uniformity};

/// Values are ordered as their instructions are.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "value");

impl Value {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
    /// The word whose bits are all clear: the integer 0 and the float 0.0.
    pub const ZERO: Self = Self(2);

    /// The value so many instructions later.
    #[inline]
    pub fn plus(self, count: u32) -> Self {
        Self(self.0 + count)
    }

    /// The values from this one up to `end`.
    #[inline]
    pub fn up_to(self, end: Self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (self.0..end.0).map(Self)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "function");

/// The flat components of a value of any type.
pub type Components = SmallVec<Value, 6>;

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub ty: Ty,
    pub uniformity: Uniformity,
    /// The default, unless the operation accesses memory.
    pub access: MemoryAccess,
    /// Those that the operation does not use are `FALSE`. With pooled operands, the first two are a range of the pool.
    pub args: [Value; 4],
}

impl Inst {
    /// An instruction whose uniformity is yet to be inferred.
    #[inline]
    pub fn new(op: Op, ty: Ty, operands: &[Value]) -> Self {
        let args = std::array::from_fn(|index| operands.get(index).copied().unwrap_or(Value::FALSE));
        Self { op, ty, uniformity: Uniformity::Constant, access: MemoryAccess::CONSTANT, args }
    }

    #[inline]
    pub fn with_immediate(mut self, immediate: u32) -> Self {
        self.args[3] = Value(immediate);
        self
    }

    #[inline]
    pub fn with_access(self, access: MemoryAccess) -> Self {
        Self { access, ..self }
    }

    #[inline]
    pub fn with_pattern(self, pattern: LanePattern) -> Self {
        self.with_access(self.access.with_pattern(pattern))
    }

    #[inline]
    pub fn immediate(&self) -> u32 {
        self.args[3].0
    }

    /// Of a `Call`.
    pub fn callee(&self) -> FunctionId {
        FunctionId(self.immediate())
    }

    /// Whether its value is available everywhere, wherever the instruction stands.
    #[inline]
    pub fn is_unpinned(&self) -> bool {
        self.uniformity <= Uniformity::Draw || self.op == Op::Hoisted
    }

    /// Whether it must run even when nothing uses its value.
    #[inline]
    pub fn has_effect(&self) -> bool {
        self.op.has_effect() || self.access.is_volatile()
    }

    /// Roughly the time that it takes on one vector, in simple instructions.
    #[inline]
    pub fn cost(&self) -> u32 {
        match self.uniformity {
            Uniformity::Constant | Uniformity::Draw => 0,
            Uniformity::Batch => self.op.cost().min(1),
            Uniformity::Lane => self.divergent_cost(),
        }
    }

    /// Its cost if it differed by lane.
    #[inline]
    pub fn divergent_cost(&self) -> u32 {
        match self.access.pattern {
            LanePattern::Contiguous | LanePattern::Vector => 2,
            LanePattern::Fours | LanePattern::QuadRows if self.op != Op::Store => 8,
            _ => self.op.cost(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub insts: PrimaryMap<Value, Inst>,
    /// The operands of exit phis, calls and returns.
    pub operand_pool: Vec<Value>,
    pub tables: Vec<u32>,
    /// The types of a called function's parameters and results: `Bool`, `B32` or `B64`.
    pub parameters: Vec<Ty>,
    pub results: Vec<Ty>,
}

impl Function {
    pub fn with_capacity(capacity: usize) -> Self {
        let mut function = Self { insts: PrimaryMap::with_capacity(capacity), ..Self::default() };
        function.clear();
        function
    }

    /// Leaves only the constants that every function starts with.
    pub fn clear(&mut self) {
        self.insts.clear();
        for (ty, bits) in [(Ty::Bool, 0), (Ty::Bool, !0), (Ty::B32, 0)] {
            self.insts.push(Inst::new(Op::Const, ty, &[]).with_immediate(bits));
        }
    }

    #[inline]
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + Clone + use<> {
        Value::FALSE.up_to(self.next_value())
    }

    #[inline]
    pub fn next_value(&self) -> Value {
        self.insts.next_key()
    }

    pub fn contains(&self, predicate: impl FnMut(&Inst) -> bool) -> bool {
        self.insts.values().any(predicate)
    }

    /// A table with an entry for each value.
    pub fn create_map<T: Clone>(&self, default: T) -> SecondaryMap<Value, T> {
        let mut map = SecondaryMap::with_default(default);
        map.resize(self.insts.len());
        map
    }

    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        let inst = &self[value];
        match inst.op.has_pooled_operands() {
            true => &self.operand_pool[inst.args[0].0 as usize..inst.args[1].0 as usize],
            false => &inst.args[..inst.op.arity()],
        }
    }

    /// The phis that follow an `EndIf`, a `Loop` or an `EndLoop`.
    pub fn phis_after(&self, marker: Value) -> impl Iterator<Item = Value> + Clone + '_ {
        let following = marker.plus(1).up_to(self.next_value());
        // A phi that turned out to be redundant has become a copy.
        let run = following.take_while(|&value| self[value].op.is_phi() || self[value].op == Op::Copy);
        run.filter(|&value| self[value].op.is_phi())
    }

    #[inline]
    pub fn constant(&self, value: Value) -> Option<u64> {
        let inst = &self[value];
        match inst.op {
            Op::Const => Some(inst.immediate().into()),
            Op::Pack if inst.uniformity == Uniformity::Constant => {
                Some(u64::from(self[inst.args[1]].immediate()) << 32 | u64::from(self[inst.args[0]].immediate()))
            }
            _ => None,
        }
    }

    /// For an instruction without pooled operands.
    #[inline]
    pub fn form(&self, inst: &Inst) -> Form {
        let is_64_bit = inst.ty.word_count() == 2 || self[inst.args[0]].ty == Ty::B64;
        Form { op: inst.op, is_64_bit, immediate: inst.immediate() }
    }

    /// The uniformity of an instruction, given that of its operands. A phi's may still rise: see `optimize::uniformity`.
    #[inline]
    pub fn infer_uniformity(&self, inst: &Inst) -> Uniformity {
        let least = inst.op.least_uniformity();
        let [a, b, c, _] = inst.args;
        if inst.op.has_pooled_operands() {
            let operands = &self.operand_pool[a.0 as usize..b.0 as usize];
            operands.iter().map(|&operand| self[operand].uniformity).fold(least, Uniformity::max)
        } else if matches!(inst.op, Op::Any | Op::AnyLane) {
            Uniformity::Batch
        } else if inst.access.pattern == LanePattern::Contiguous && inst.op != Op::Store {
            Uniformity::Lane
        } else {
            least.max(self[a].uniformity).max(self[b].uniformity).max(self[c].uniformity)
        }
    }

    /// Appends an instruction as it is, apart from its uniformity.
    #[inline]
    pub fn push(&mut self, mut inst: Inst) -> Value {
        inst.uniformity = self.infer_uniformity(&inst);
        self.insts.push(inst)
    }

    /// Appends an instruction whose operands are pooled.
    pub fn push_pooled(&mut self, mut inst: Inst, operands: impl IntoIterator<Item = Value>) -> Value {
        inst.args[0] = Value(self.operand_pool.len() as u32);
        self.operand_pool.extend(operands);
        inst.args[1] = Value(self.operand_pool.len() as u32);
        self.push(inst)
    }
}

impl Index<Value> for Function {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.insts[value]
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.insts[value]
    }
}

/// The code of one kernel.
#[derive(Clone, Debug)]
pub struct Module {
    /// Runs once a draw, has no branches, and stores its results with `SetHoisted`. It is empty until values are hoisted.
    pub preamble: Function,
    /// Each calls only those before it, so every function has a static frame.
    pub callees: PrimaryMap<FunctionId, Function>,
    pub main: Function,
    /// How much `Private` memory each lane has, for all the functions together.
    pub private_bytes: u32,
    pub hoisted_words: u32,
}

impl Module {
    pub fn new(main: Function) -> Self {
        let preamble = Function::with_capacity(0);
        Self { preamble, callees: PrimaryMap::new(), main, private_bytes: 0, hoisted_words: 0 }
    }

    /// The callees and then `main`.
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.callees.values().chain([&self.main])
    }

    /// Whether the preamble loads from a texture or a block, so that its results go stale when that memory changes.
    pub fn preamble_reads_memory(&self) -> bool {
        let preamble = &self.preamble;
        preamble.insts.values().filter(|inst| matches!(inst.op, Op::InvariantLoad | Op::Lookup)).any(|load| {
            let mut base = &preamble[load.args[0]];
            while base.op == Op::Offset {
                base = &preamble[base.args[0]];
            }
            !matches!(base.op, Op::Context | Op::Table)
        })
    }

    /// Transforms the callees and `main`.
    pub fn map_functions(mut self, mut transform: impl FnMut(Function) -> Function) -> Self {
        self.callees = self.callees.into_iter().map(|(_, callee)| transform(callee)).collect();
        self.main = transform(self.main);
        self
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_instruction_is_24_bytes() {
        assert_eq!(size_of::<super::Inst>(), 24);
    }
}
