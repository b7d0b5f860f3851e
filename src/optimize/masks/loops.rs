//! A divergent loop carries the mask of the lanes that are still in it, and runs until that is empty.

use super::state::Masker;
use crate::ssa::{Inst, Op, Uniformity, Value};

pub struct OpenLoop {
    outer_mask: Value,
    /// The phi of the lanes that are still in the loop, when they may leave at different times.
    mask_phi: Option<Value>,
    phis: Vec<Value>,
    exits: Vec<Exit>,
    break_count: usize,
}

/// How an exit phi gets its value.
struct Exit {
    phi: Value,
    values_at_breaks: Vec<Value>,
    collector: Option<Collector>,
}

/// In a divergent loop, a variable in which each lane leaves its value as it goes.
#[derive(Clone, Copy)]
struct Collector {
    phi: Value,
    current: Value,
    /// What it holds in the lanes that are still active, which saves writing that again.
    active_value: Value,
    /// It is one of the loop's own phis, which the lanes that have left no longer need.
    is_shared: bool,
}

impl Masker<'_> {
    pub fn begin_loop(&mut self, marker: Value) -> OpenLoop {
        let source = self.rewriter.source;
        let phis: Vec<Value> = source.phis_after(marker).collect();
        let exit_phis: Vec<Value> = source.phis_after(self.scopes.find_end(marker)).collect();
        let initial_values = self.map_phi_operands(&phis, 0);
        let undefined_values: Vec<Value> =
            exit_phis.iter().map(|&phi| self.rewriter.out.undefined(source[phi].ty)).collect();

        self.rewriter.out.marker(Op::Loop, &[]);
        let outer_mask = self.active;
        let is_divergent = source[marker].uniformity == Uniformity::Lane;
        let mask_phi = is_divergent.then(|| self.add_loop_phi(outer_mask, Uniformity::Lane));
        self.active = mask_phi.unwrap_or(outer_mask);
        for (&phi, initial) in phis.iter().zip(initial_values) {
            let copy = self.add_loop_phi(initial, source[phi].uniformity);
            self.define_phi(phi, copy);
        }
        let mut is_shareable: Vec<bool> = phis.iter().map(|&phi| source[phi].uniformity == Uniformity::Lane).collect();
        let mut exits = Vec::with_capacity(exit_phis.len());
        for (phi, undefined) in exit_phis.into_iter().zip(undefined_values) {
            let collector = is_divergent.then(|| self.create_collector(phi, undefined, &phis, &mut is_shareable));
            exits.push(Exit { phi, values_at_breaks: Vec::new(), collector });
        }
        OpenLoop { outer_mask, mask_phi, phis, exits, break_count: 0 }
    }

    fn add_loop_phi(&mut self, initial: Value, uniformity: Uniformity) -> Value {
        let function = &mut self.rewriter.out.function;
        let phi = Inst::new(Op::LoopPhi, function[initial].ty, &[initial, initial]);
        function.insts.push(Inst { uniformity, ..phi })
    }

    /// Shares a loop phi that is an operand of the exit phi, if no other collector does.
    fn create_collector(
        &mut self,
        exit_phi: Value,
        undefined: Value,
        phis: &[Value],
        is_shareable: &mut [bool],
    ) -> Collector {
        let operands = self.rewriter.source.operands(exit_phi).iter();
        let shared = operands.filter_map(|operand| phis.binary_search(operand).ok()).find(|&index| is_shareable[index]);
        let phi = match shared {
            Some(index) => {
                is_shareable[index] = false;
                self.rewriter.get(phis[index])
            }
            None => self.add_loop_phi(undefined, Uniformity::Lane),
        };
        Collector { phi, current: phi, active_value: phi, is_shared: shared.is_some() }
    }

    /// Writes a value in the active lanes.
    fn collect(&mut self, collector: &mut Collector, value: Value) {
        if value != collector.active_value && self.rewriter.out.function[value].op != Op::Undefined {
            collector.current = self.merge_active(value, collector.current);
            collector.active_value = value;
        }
    }

    pub fn leave_loop(&mut self, open: &mut OpenLoop, marker: Value) {
        let source = self.rewriter.source;
        for exit in &mut open.exits {
            let mut value = self.rewriter.get(source.operands(exit.phi)[open.break_count]);
            if let Some(collector) = &mut exit.collector {
                self.collect(collector, value);
                value = collector.current;
            }
            exit.values_at_breaks.push(value);
        }
        open.break_count += 1;
        let mut condition = self.rewriter.get(source[marker].args[0]);
        if source[marker].uniformity == Uniformity::Lane {
            let stays = self.not(condition);
            let remaining = self.and(self.active, stays);
            if open.mask_phi.is_some() {
                self.active = remaining;
            }
            let any_remains = self.any(remaining);
            condition = self.not(any_remains);
        }
        self.rewriter.out.marker(Op::Break, &[condition]);
    }

    pub fn end_loop(&mut self, mut open: OpenLoop) {
        for (&phi, next) in open.phis.iter().zip(self.map_phi_operands(&open.phis, 1)) {
            let copy = self.rewriter.get(phi);
            self.rewriter.out.function[copy].args[1] = next;
        }
        for collector in open.exits.iter_mut().filter_map(|exit| exit.collector.as_mut()) {
            if collector.is_shared {
                self.collect(collector, self.rewriter.out.function[collector.phi].args[1]);
            }
            self.rewriter.out.function[collector.phi].args[1] = collector.current;
        }
        if let Some(mask_phi) = open.mask_phi {
            self.rewriter.out.function[mask_phi].args[1] = self.active;
        }
        self.rewriter.out.marker(Op::EndLoop, &[]);
        self.active = open.outer_mask;
        for exit in open.exits {
            let inst = Inst::new(Op::ExitPhi, self.rewriter.source[exit.phi].ty, &[]);
            let copy = self.rewriter.out.function.push_pooled(inst, exit.values_at_breaks);
            self.define_phi(exit.phi, copy);
        }
    }
}
