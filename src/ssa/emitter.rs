//! Appends instructions to a function, folding, simplifying and merging them as they come.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::ir::{Function, Inst, Value};
use super::operation::Op;
use super::types::{Ty, Uniformity};

pub struct Emitter {
    pub function: Function,
    /// The pure instructions so far. A later equal one replaces one that is no longer visible.
    numbered: HashTable<Value>,
    /// The markers that start the open arms and loops.
    open_scopes: Vec<Value>,
    /// The ranges of instructions inside arms and loops that have ended: ordered and disjoint.
    closed_scopes: Vec<(Value, Value)>,
}

#[inline]
fn hash_inst(inst: &Inst) -> u64 {
    let [a, b, c, d] = inst.args.map(|value| u64::from(value.as_u32()));
    FxBuildHasher.hash_one((a << 32 | b, (c << 32 | d) ^ (inst.op as u64) << 56))
}

#[inline]
fn is_visible_in(function: &Function, closed_scopes: &[(Value, Value)], value: Value) -> bool {
    if function[value].is_unpinned() {
        return true;
    }
    let after = closed_scopes.partition_point(|&(start, _)| start < value);
    after == 0 || closed_scopes[after - 1].1 <= value
}

impl Emitter {
    /// Takes guesses at the number of instructions, and at how many of them will be numbered.
    pub fn with_capacities(instruction_count: usize, numbered_count: usize) -> Self {
        Self {
            function: Function::with_capacity(instruction_count),
            numbered: HashTable::with_capacity(numbered_count),
            open_scopes: Vec::new(),
            closed_scopes: Vec::new(),
        }
    }

    /// Forgets every instruction, and keeps the memory.
    pub fn clear(&mut self) {
        self.function.clear();
        self.numbered.clear();
    }

    /// Appends one of the instructions that structure control flow.
    pub fn marker(&mut self, op: Op, operands: &[Value]) -> Value {
        if op.ends_scope()
            && let Some(start) = self.open_scopes.pop()
        {
            while self.closed_scopes.pop_if(|&mut (inner, _)| inner > start).is_some() {}
            self.closed_scopes.push((start, self.function.next_value()));
        }
        let marker = self.function.push(Inst::new(op, Ty::None, operands));
        if op.starts_scope() {
            self.open_scopes.push(marker);
        }
        marker
    }

    /// Whether the next instruction can use the value.
    pub fn is_visible(&self, value: Value) -> bool {
        is_visible_in(&self.function, &self.closed_scopes, value)
    }

    pub fn constant(&mut self, ty: Ty, bits: u64) -> Value {
        match (ty, bits) {
            (Ty::Bool, 0) => Value::FALSE,
            (Ty::Bool, _) => Value::TRUE,
            (Ty::B32, 0) => Value::ZERO,
            (Ty::B64, _) => {
                let halves = [self.word(bits as u32), self.word((bits >> 32) as u32)];
                self.number(Inst::new(Op::Pack, ty, &halves))
            }
            _ => self.number(Inst::new(Op::Const, ty, &[]).with_immediate(bits as u32)),
        }
    }

    pub fn word(&mut self, bits: u32) -> Value {
        self.constant(Ty::B32, bits.into())
    }

    pub fn undefined(&mut self, ty: Ty) -> Value {
        self.number(Inst::new(Op::Undefined, ty, &[]))
    }

    #[inline]
    pub fn op(&mut self, op: Op, ty: Ty, operands: &[Value]) -> Value {
        self.emit(Inst::new(op, ty, operands))
    }

    /// Takes any instruction but a marker or one with pooled operands.
    pub fn emit(&mut self, mut inst: Inst) -> Value {
        let function = &self.function;
        let [a, b, c, _] = inst.args;
        if !inst.op.is_pure() {
            return match inst.op {
                Op::Any | Op::AnyLane if function[a].uniformity <= Uniformity::Draw => a,
                _ => self.function.push(self.fold_address(inst)),
            };
        }
        if inst.op.arity() > 0 && function.infer_uniformity(&inst) == Uniformity::Constant {
            // Among constants, an undefined value counts as zero.
            let operands = [a, b, c].map(|value| function.constant(value).unwrap_or(0));
            if let Some(result) = function.form(&inst).dispatch(operands) {
                return self.constant(inst.ty, result);
            }
        }
        // Constants go second, and other operands in a fixed order, so that equal instructions look alike.
        let rank = |value: Value| (function[value].uniformity == Uniformity::Constant, value);
        if inst.op.commutes() && rank(a) > rank(b) {
            inst.args.swap(0, 1);
        }
        self.simplify(&inst).unwrap_or_else(|| self.number(self.fold_address(inst)))
    }

    /// Appends an instruction that has been through `emit` once, so that only new constants can improve it.
    #[inline]
    pub fn append(&mut self, mut inst: Inst) -> Value {
        inst.uniformity = self.function.infer_uniformity(&inst);
        if inst.uniformity == Uniformity::Constant { self.emit(inst) } else { self.function.insts.push(inst) }
    }

    /// A constant or an undefined value of another function, as one of this.
    pub fn import(&mut self, from: &Function, value: Value) -> Value {
        let ty = from[value].ty;
        match from.constant(value) {
            Some(bits) => self.constant(ty, bits),
            None => self.undefined(ty),
        }
    }

    /// Moves a constant offset into the immediate of a load or store.
    #[inline]
    fn fold_address(&self, mut inst: Inst) -> Inst {
        if matches!(inst.op, Op::InvariantLoad | Op::Lookup | Op::Load | Op::Store) {
            let address = &self.function[inst.args[0]];
            if address.op == Op::Offset
                && let Some(bytes) = self.function.constant(address.args[1])
            {
                inst.args[0] = address.args[0];
                return inst.with_immediate(inst.immediate().wrapping_add(bytes as u32));
            }
        }
        inst
    }

    /// Appends a pure instruction, unless a visible one is the same.
    #[inline]
    pub fn number(&mut self, inst: Inst) -> Value {
        let Self { function, numbered, closed_scopes, .. } = self;
        let is_same = |&value: &Value| {
            let other = &function[value];
            other.args == inst.args && (other.op, other.ty, other.access) == (inst.op, inst.ty, inst.access)
        };
        match numbered.entry(hash_inst(&inst), is_same, |&value| hash_inst(&function[value])) {
            Entry::Occupied(mut entry) => {
                if !is_visible_in(function, closed_scopes, *entry.get()) {
                    *entry.get_mut() = function.push(inst);
                }
                *entry.get()
            }
            Entry::Vacant(entry) => *entry.insert(function.push(inst)).get(),
        }
    }
}
