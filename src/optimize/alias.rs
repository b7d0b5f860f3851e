//! Alias analysis.

use crate::ssa::{AccessFlags, AddressSpace, Function, Inst, LanePattern, MemoryAccess, Op, Uniformity, Value, Width};

/// Whether two accesses of one invocation may touch the same byte. Their addresses are values of `function`.
pub fn may_alias(function: &Function, first: &Inst, second: &Inst) -> bool {
    if !may_share_resource(first.access, second.access) {
        return false;
    }
    let addresses = [first.args[0], second.args[0]];
    if first.access.address_space == AddressSpace::Private {
        let [(first_word, first_index), (second_word, second_index)] =
            addresses.map(|each| split_private(function, each));
        return first_index != second_index || first_word == second_word;
    }
    // Where the address differs by lane, one lane's displaced address may be another lane's.
    let is_one_address = addresses[0] == addresses[1] && function[addresses[0]].uniformity < Uniformity::Lane;
    match (find_byte_range(first), find_byte_range(second)) {
        (Some(first), Some(second)) if is_one_address => first.start < second.end && second.start < first.end,
        _ => true,
    }
}

/// The part of [`may_alias`] that holds whatever the addresses are.
pub fn may_share_resource(first: MemoryAccess, second: MemoryAccess) -> bool {
    // Two bindings may name the same memory, unless either is `restrict`.
    let is_restricted = (first.flags | second.flags).contains(AccessFlags::RESTRICT);
    let may_overlap_others = first.address_space == AddressSpace::Storage && !is_restricted;
    first.address_space == second.address_space && (first.resource == second.resource || may_overlap_others)
}

/// A private address as its constant part and what is added to that.
fn split_private(function: &Function, address: Value) -> (Value, Value) {
    match function[address] {
        Inst { op: Op::Offset, args: [base, offset, ..], .. } => (base, offset),
        _ => (address, Value::ZERO),
    }
}

/// Relative to the address.
fn find_byte_range(inst: &Inst) -> Option<std::ops::Range<u64>> {
    let start = if inst.op.is_atomic() { 0 } else { inst.immediate().into() };
    let size = match inst.access.width {
        Width::B8 => 1,
        Width::B16 => 2,
        Width::Full => 4 * inst.ty.word_count(),
    };
    (inst.access.pattern != LanePattern::Contiguous).then_some(start..start + u64::from(size))
}
