//! An `If` on a uniform condition stays a branch. Otherwise its arms run one after the other, each under a mask.

use super::state::{MAX_SELECTED_COST, Masker};
use crate::ssa::{Inst, Op, Ty, Uniformity, Value};

/// An arm that costs this much, with the selects that join it, is jumped over when no lane takes it.
const MIN_SKIPPED_COST: u32 = 8;

pub enum Branch {
    Uniform,
    Masked(MaskedBranch),
}

pub struct MaskedBranch {
    condition: Value,
    outer_mask: Value,
    /// The condition of the branch that jumps over the current arm.
    any_active: Option<Value>,
    joins: Vec<Join>,
}

struct Join {
    phi: Value,
    /// The phi's value as far as the arms so far have made it.
    value: Value,
    /// The else-block does not make its operand, so the then-block does the joining, and skipping it skips that too.
    is_early: bool,
    /// The value from before the branch that it keeps in the lanes of no arm, if there is one.
    base: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Arm {
    Then,
    Else,
}

impl Masker<'_> {
    pub fn begin_if(&mut self, marker: Value) -> Branch {
        let source = self.rewriter.source;
        let middle = self.scopes.find_end(marker);
        let phis: Vec<Value> = source.phis_after(self.scopes.find_end(middle)).collect();
        let condition = self.rewriter.get(source[marker].args[0]);
        let cost = self.arm_costs[marker].saturating_add(self.arm_costs[middle]).saturating_add(phis.len() as u32 / 4);
        let is_short = cost <= MAX_SELECTED_COST && phis.iter().all(|&phi| source[phi].ty != Ty::Pointer);
        if source[marker].uniformity < Uniformity::Lane && !is_short {
            self.rewriter.out.marker(Op::If, &[condition]);
            return Branch::Uniform;
        }
        let joins = phis.into_iter().map(|phi| self.begin_join(phi)).collect();
        let mut branch = MaskedBranch { condition, outer_mask: self.active, any_active: None, joins };
        self.begin_arm(&mut branch, Arm::Then, marker);
        Branch::Masked(branch)
    }

    fn is_available(&self, value: Value) -> bool {
        self.rewriter.is_replaced(value) || self.rewriter.source[value].uniformity == Uniformity::Constant
    }

    fn begin_join(&mut self, phi: Value) -> Join {
        let Inst { ty, args: [then, otherwise, ..], .. } = self.rewriter.source[phi];
        let is_early = self.is_available(otherwise);
        let base = [otherwise, then].into_iter().find(|&operand| self.is_available(operand));
        let base = base.map(|base| self.rewriter.get(base));
        let value = base.filter(|_| is_early).unwrap_or_else(|| self.rewriter.out.undefined(ty));
        Join { phi, value, is_early, base }
    }

    pub fn begin_else(&mut self, branch: &mut Branch, marker: Value) {
        let Branch::Masked(branch) = branch else {
            self.rewriter.out.marker(Op::Else, &[]);
            return;
        };
        self.end_arm(branch, Arm::Then);
        self.begin_arm(branch, Arm::Else, marker);
    }

    pub fn end_if(&mut self, branch: Branch, marker: Value) {
        let Branch::Masked(mut branch) = branch else { return self.end_uniform_branch(marker) };
        self.end_arm(&mut branch, Arm::Else);
        self.active = branch.outer_mask;
        let is_divergent = self.rewriter.out.function[branch.condition].uniformity == Uniformity::Lane;
        for Join { phi, value, base, .. } in branch.joins {
            self.define_phi(phi, value);
            if let Some(base) = base.filter(|_| is_divergent) {
                self.record_base(value, base);
            }
        }
    }

    fn end_uniform_branch(&mut self, marker: Value) {
        self.rewriter.copy(marker);
        for phi in self.rewriter.source.phis_after(marker) {
            let inst = self.rewriter.map_inst(phi);
            let copy = self.rewriter.out.function.push(inst);
            self.define_phi(phi, copy);
        }
    }

    fn begin_arm(&mut self, branch: &mut MaskedBranch, arm: Arm, marker: Value) {
        let condition = if arm == Arm::Then { branch.condition } else { self.not(branch.condition) };
        self.active = self.and(branch.outer_mask, condition);
        let select_count = branch.joins.iter().filter(|join| join.is_early == (arm == Arm::Then)).count() as u32;
        let cost = self.arm_costs[marker].saturating_add(select_count);
        branch.any_active = (cost >= MIN_SKIPPED_COST).then(|| self.any(self.active));
        if let Some(any_active) = branch.any_active {
            self.rewriter.out.marker(Op::If, &[any_active]);
        }
    }

    fn end_arm(&mut self, branch: &mut MaskedBranch, arm: Arm) {
        let updated: Vec<Value> = branch.joins.iter().map(|join| self.join_arm(branch.condition, join, arm)).collect();
        let out = &mut self.rewriter.out;
        if branch.any_active.is_some() {
            out.marker(Op::Else, &[]);
            out.marker(Op::EndIf, &[]);
        }
        for (join, value) in branch.joins.iter_mut().zip(updated) {
            join.value = match branch.any_active {
                Some(any_active) if !out.is_visible(value) => {
                    out.function.push(Inst::new(Op::Phi, out.function[value].ty, &[value, join.value, any_active]))
                }
                _ => value,
            };
        }
    }

    /// Gives the phi's value with this arm's lanes filled in.
    fn join_arm(&mut self, condition: Value, join: &Join, arm: Arm) -> Value {
        if arm == Arm::Else && join.is_early {
            return join.value;
        }
        let own = self.rewriter.get(self.rewriter.source[join.phi].args[arm as usize]);
        let is_divergent = self.rewriter.out.function[condition].uniformity == Uniformity::Lane;
        match arm {
            _ if is_divergent && join.base == Some(join.value) => self.merge_active(own, join.value),
            Arm::Then => self.select(condition, own, join.value),
            Arm::Else => self.select(condition, join.value, own),
        }
    }
}
