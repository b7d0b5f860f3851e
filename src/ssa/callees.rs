//! The builder's finished functions, and the values that can move between functions.

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::emitter::Emitter;
use super::ir::{Components, Function, FunctionId, Value};
use super::operation::Op;
use super::types::Uniformity;

/// A constant or a per-draw value that belongs to no function. Equal computations have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Invariant(pub(super) Value);

/// For each value that has been visited, its copy if it can have one.
type Copies = FxHashMap<Value, Option<Value>>;

/// The copies between one function and the pool of invariants.
#[derive(Default)]
pub(super) struct Exchange {
    pub exported: Copies,
    pub imported: Copies,
}

pub(super) struct Callees {
    pub functions: PrimaryMap<FunctionId, Function>,
    /// The instructions of those, and of the functions that are suspended.
    pub instruction_count: usize,
    pub invariants: Emitter,
    pub exchange: Exchange,
}

impl Default for Callees {
    fn default() -> Self {
        let invariants = Emitter::with_capacities(0, 0);
        Self { functions: PrimaryMap::new(), instruction_count: 0, invariants, exchange: Exchange::default() }
    }
}

/// Copies a value with all that it depends on. A table stays in its function, and so does whatever reads it.
pub(super) fn copy_with_operands(
    from: &Function,
    to: &mut Emitter,
    copies: &mut Copies,
    value: Value,
) -> Option<Value> {
    let mut pending = vec![value];
    while let Some(&next) = pending.last() {
        if let Some(&operand) = from.operands(next).iter().find(|operand| !copies.contains_key(operand)) {
            pending.push(operand);
            continue;
        }
        pending.pop();
        let mut inst = from[next];
        let operands: Option<Components> = from.operands(next).iter().map(|operand| copies[operand]).collect();
        let copy = operands.filter(|_| inst.op != Op::Table).map(|operands| {
            if inst.uniformity == Uniformity::Constant {
                return to.import(from, next);
            }
            inst.args[..operands.len()].copy_from_slice(&operands);
            to.emit(inst)
        });
        copies.insert(next, copy);
    }
    copies[&value]
}
