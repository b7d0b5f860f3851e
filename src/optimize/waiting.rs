//! Finds loops that may wait for another thread, such as a lock or a look-back in a chained scan.

use crate::ssa::{AddressSpace, Function, Inst, Op, Scopes, Value};

fn reads_other_threads(inst: &Inst) -> bool {
    let is_volatile_load = inst.op == Op::Load && inst.access.is_volatile();
    inst.access.address_space == AddressSpace::Storage && (inst.op.is_atomic() || is_volatile_load)
}

/// Whether some `Break` depends on an atomic or a volatile load inside more than `outer_loop_count` loops.
pub fn may_wait(function: &Function, outer_loop_count: u32) -> bool {
    if !function.contains(reads_other_threads) {
        return false;
    }
    let scopes = Scopes::of(function);
    let is_repeated_read = |value: Value| {
        reads_other_threads(&function[value]) && scopes[scopes.holder(value)].loop_depth > outer_loop_count
    };
    let mut is_visited = function.create_map(false);
    let mut pending: Vec<Value> = function.values().filter(|&value| function[value].op == Op::Break).collect();
    while let Some(value) = pending.pop() {
        if is_visited[value] {
            continue;
        }
        is_visited[value] = true;
        if is_repeated_read(value) {
            return true;
        }
        // The read may have passed through a private array.
        if function[value].access.address_space == AddressSpace::Private {
            return function.values().any(is_repeated_read);
        }
        pending.extend(function.operands(value));
    }
    false
}
