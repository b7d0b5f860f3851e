//! Gives each spilled value a slot. Values whose live ranges do not overlap share one, and a phi shares with its
//! arguments where it can, so that its edges move nothing.

use super::{Allocation, NO_SLOT, RegisterFile};
use crate::codegen::machine::{Class, Code, Reg};

const NO_GROUP: u32 = u32::MAX;

/// Values that follow one another in one slot.
#[derive(Clone, Copy)]
struct Group {
    class: Class,
    start: u32,
    end: u32,
    slot: u32,
}

/// `spilled` pairs each value with the position at which it dies. `definitions` is indexed by register.
pub fn assign_slots<O, F>(
    code: &Code<O, F>,
    mut spilled: Vec<(Reg, u32)>,
    definitions: &[u32],
    file: &RegisterFile,
    out: &mut Allocation,
) {
    spilled.sort_unstable_by_key(|(reg, _)| definitions[reg.index()]);
    let (mut groups, group_indices) = coalesce(code, &spilled, definitions);
    let mut by_end: Vec<usize> = (0..groups.len()).collect();
    by_end.sort_unstable_by_key(|&index| groups[index].end);
    let (mut by_end, mut free_slots) = (by_end.into_iter().peekable(), [const { Vec::new() }; 3]);
    for index in 0..groups.len() {
        let Group { class, start, .. } = groups[index];
        while let Some(ended) = by_end.next_if(|&ended| groups[ended].end < start) {
            free_slots[groups[ended].class as usize].push(groups[ended].slot);
        }
        groups[index].slot = free_slots[class as usize].pop().unwrap_or_else(|| {
            let size = file.slot_bytes[class as usize];
            let offset = out.slot_bytes.next_multiple_of(size);
            out.slot_bytes = offset + size;
            offset
        });
    }
    out.slots = group_indices;
    for slot in &mut out.slots {
        *slot = groups.get(*slot as usize).map_or(NO_SLOT, |group| group.slot);
    }
    out.phi_needs_store = vec![false; code.phis.len()];
    for (phi_index, argument) in list_arguments(code) {
        out.phi_needs_store[phi_index] |= out.slots[argument.index()] != out.slots[code.phis[phi_index].index()];
    }
}

/// Each argument that is defined, with its phi's index in `Code::phis`.
fn list_arguments<O, F>(code: &Code<O, F>) -> impl Iterator<Item = (usize, Reg)> {
    let pairs = code.edges.iter().flat_map(|edge| {
        code.labels[edge.label as usize].phis.clone().zip(code.arguments[edge.arguments.clone()].iter().copied())
    });
    pairs.filter(|&(_, argument)| argument != Reg::NONE)
}

/// Takes the values in the order of their definitions. Gives the groups in that order, and each register's group.
fn coalesce<O, F>(code: &Code<O, F>, spilled: &[(Reg, u32)], definitions: &[u32]) -> (Vec<Group>, Vec<u32>) {
    // A phi and its arguments are a web. This holds the group that each web has used last.
    let mut web_groups = vec![NO_GROUP; code.phis.len()];
    let mut memberships: Vec<(Reg, usize)> = code.phis.iter().copied().zip(0..).collect();
    memberships.extend(list_arguments(code).map(|(phi_index, argument)| (argument, phi_index)));
    memberships.sort_unstable_by_key(|&(reg, web)| (reg.0, web));

    let (mut groups, mut group_indices) = (Vec::<Group>::new(), vec![NO_GROUP; code.regs.len()]);
    for &(reg, end) in spilled {
        let start = definitions[reg.index()];
        let first = memberships.partition_point(|(member, _)| member.0 < reg.0);
        let webs = memberships[first..].iter().take_while(|&&(member, _)| member == reg).map(|&(_, web)| web);
        // An instruction has read its operands by the time that its result is stored.
        let has_ended = |&index: &u32| groups.get(index as usize).is_some_and(|group| group.end <= start);
        let index = webs.clone().map(|web| web_groups[web]).find(has_ended).unwrap_or_else(|| {
            groups.push(Group { class: code.class(reg), start, end, slot: NO_SLOT });
            groups.len() as u32 - 1
        });
        groups[index as usize].end = end;
        group_indices[reg.index()] = index;
        webs.for_each(|web| web_groups[web] = index);
    }
    (groups, group_indices)
}
