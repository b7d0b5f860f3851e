//! Orders straight-line code so that independent chains of operations overlap.
//!
//! Source order finishes one `sin` before it starts the next, and a core cannot see far enough ahead to make up for that
//! once each instruction is repeated for several vectors. This is list scheduling in source order: when the next
//! instruction would have to wait, a later one that is ready goes first, as long as few results pile up that way.

use crate::ssa::{Function, Inst, Op, Uniformity, Value};

/// How far ahead of source order an instruction may come from.
const WINDOW: usize = u128::BITS as usize;
/// Time counts in instructions, of which a core issues about so many a cycle.
const ISSUE_WIDTH: u32 = 3;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    value: Value,
    /// Those that are made in the same stretch.
    operands: [u32; 3],
    /// When its operands are there.
    ready_at: u32,
    /// The head of its list of users: a node times four, plus an operand.
    first_user: u32,
    next_user: [u32; 3],
    waiting_for: u8,
    /// It went ahead of its turn, and holds a register for so many users yet.
    held_for: u8,
}

/// The pure instructions between two that cannot move.
struct Stretch<'a, L> {
    function: &'a Function,
    get_latency: L,
    vectors: u32,
    max_ahead: u32,
    nodes: Vec<Node>,
    /// The earliest node that is still to be issued.
    first: usize,
    /// Bit `k` of these stands for node `first + k`.
    ready: u128,
    issued_nodes: u128,
    now: u32,
    /// How many nodes hold a register ahead of their turn.
    ahead: u32,
}

/// How many values may hold a register ahead of their turn, given the registers for each vector.
fn count_values_ahead(register_count: u32) -> u32 {
    // So few are all needed by the instructions in their turn.
    const SCARCE_REGISTER_COUNT: u32 = 4;
    if register_count <= SCARCE_REGISTER_COUNT { register_count.min(1) } else { register_count }
}

/// Gives the pinned instructions, for a target with so many vector registers. `get_latency` counts in cycles.
pub fn schedule(function: &Function, vectors: u32, registers: u32, get_latency: impl Fn(&Inst) -> u32) -> Vec<Value> {
    let (max_ahead, nodes) = (count_values_ahead(registers / vectors), Vec::with_capacity(WINDOW));
    let mut stretch = Stretch {
        function,
        get_latency,
        vectors,
        max_ahead,
        nodes,
        first: 0,
        ready: 0,
        issued_nodes: 0,
        now: 0,
        ahead: 0,
    };
    let mut order = Vec::with_capacity(function.insts.len());
    let mut node_of = function.create_map(NONE);
    let mut start = Value::FALSE;
    for (value, inst) in &function.insts {
        if !inst.op.is_pure() {
            stretch.issue_all(&mut order);
            order.push(value);
            start = value;
        } else if inst.uniformity > Uniformity::Constant && inst.op != Op::Hoisted {
            let operand = |n: usize| if inst.args[n] > start { node_of[inst.args[n]] } else { NONE };
            node_of[value] = stretch.add(value, [operand(0), operand(1), operand(2)]);
        }
    }
    stretch.issue_all(&mut order);
    order
}

impl<L: Fn(&Inst) -> u32> Stretch<'_, L> {
    #[inline]
    fn add(&mut self, value: Value, operands: [u32; 3]) -> u32 {
        let own = self.nodes.len() as u32;
        let mut node =
            Node { value, operands, ready_at: 0, first_user: NONE, next_user: [NONE; 3], waiting_for: 0, held_for: 0 };
        for (slot, operand) in operands.into_iter().enumerate() {
            if let Some(operand) = self.nodes.get_mut(operand as usize) {
                node.next_user[slot] = std::mem::replace(&mut operand.first_user, 4 * own + slot as u32);
                node.waiting_for += 1;
            }
        }
        self.nodes.push(node);
        own
    }

    fn issue_all(&mut self, order: &mut Vec<Value>) {
        (self.first, self.now, self.ahead) = (0, 0, 0);
        self.ready =
            self.nodes.iter().take(WINDOW).rev().fold(0, |ready, node| ready << 1 | u128::from(node.waiting_for == 0));
        while self.first < self.nodes.len() {
            let chosen = self.choose();
            order.push(self.nodes[chosen].value);
            self.issue(chosen);
            while self.issued_nodes & 1 == 1 {
                self.ahead -= u32::from(std::mem::take(&mut self.nodes[self.first].held_for) > 0);
                let enters_ready = self.nodes.get(self.first + WINDOW).is_some_and(|node| node.waiting_for == 0);
                self.ready = self.ready >> 1 | u128::from(enters_ready) << (WINDOW - 1);
                (self.first, self.issued_nodes) = (self.first + 1, self.issued_nodes >> 1);
            }
        }
        self.nodes.clear();
    }

    /// The earliest node that need not wait, or else the one that waits least.
    #[inline]
    fn choose(&self) -> usize {
        let (mut chosen, mut candidates) = (self.first, self.ready & !1);
        let frees = |operand: &u32| self.nodes.get(*operand as usize).is_some_and(|operand| operand.held_for == 1);
        while candidates != 0 && self.nodes[chosen].ready_at > self.now {
            let candidate = self.first + candidates.trailing_zeros() as usize;
            candidates &= candidates - 1;
            let node = &self.nodes[candidate];
            if node.ready_at < self.nodes[chosen].ready_at
                && (self.ahead < self.max_ahead || node.operands.iter().any(frees))
            {
                chosen = candidate;
            }
        }
        chosen
    }

    #[inline]
    fn issue(&mut self, chosen: usize) {
        let Node { value, operands, ready_at, first_user, .. } = self.nodes[chosen];
        let (inst, bit) = (&self.function[value], 1 << (chosen - self.first));
        (self.ready, self.issued_nodes) = (self.ready & !bit, self.issued_nodes | bit);
        for operand in operands {
            if let Some(operand) = self.nodes.get_mut(operand as usize) {
                self.ahead -= u32::from(operand.held_for == 1);
                operand.held_for = operand.held_for.saturating_sub(1);
            }
        }
        let (issued, is_by_lane) = (self.now.max(ready_at), inst.uniformity == Uniformity::Lane);
        let length = if inst.op == Op::InvariantLoad { inst.cost() } else { 1 };
        self.now = issued + if is_by_lane { length * self.vectors } else { 1 };

        let (done, mut link, mut users) = (issued + ISSUE_WIDTH * (self.get_latency)(inst), first_user as usize, 0u8);
        while let Some(user) = self.nodes.get_mut(link / 4) {
            (user.ready_at, user.waiting_for) = (user.ready_at.max(done), user.waiting_for - 1);
            self.ready |= u128::from(user.waiting_for == 0).unbounded_shl((link / 4 - self.first) as u32);
            (link, users) = (user.next_user[link % 4] as usize, users.saturating_add(1));
        }
        if chosen != self.first && is_by_lane {
            self.nodes[chosen].held_for = users.max(1);
            self.ahead += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::schedule;
    use crate::ssa::{Builder, Op};

    #[test]
    fn two_chains_take_turns_while_there_are_registers() {
        let b = Builder::with_capacity(32);
        let lane = b.lane_index();
        (0..3).fold(lane, |x, _| b.fsqrt(x));
        (0..3).fold(lane, |x, _| b.fdiv(3.0, x));
        let function = b.finish();
        let ops = |registers| {
            schedule(&function, 4, registers, |inst| 2 * inst.cost())[1..]
                .iter()
                .map(|&value| function[value].op)
                .collect::<Vec<_>>()
        };
        assert_eq!(ops(32)[..2], [Op::FSqrt, Op::FDiv]);
        assert_eq!(ops(0), [[Op::FSqrt; 3], [Op::FDiv; 3]].concat());
    }
}
