//! Loops, and whether to unroll them.

use super::flow::Position;
use super::intrinsic::any_in_quad;
use super::lvalue::{Lvalue, StorageClass};
use super::summary::{LoopSummary, ShaderFlags, Summary, split_test};
use super::{Result, Shader};
use crate::diagnostics::Span;
use crate::hir::{ExprId, ExprKind, Instruction, InstructionKind, VariableId};
use crate::ssa::{Inst, MemoryAccess, Op, Ty, Uniformity, Value, Variable};
use crate::translate::resources::CANCEL_FLAG;

/// A loop is unrolled when all its iterations together cost no more than this.
const BUDGET: u64 = 400;
/// The budget when unrolling turns indices into constants, or moves work to the preamble.
const GENEROUS_BUDGET: u64 = 1600;
/// A loop of a known length within this one need not look for cancellation.
const SHORT_LOOP: u64 = 32;

fn budget_for(flags: ShaderFlags) -> u64 {
    match flags {
        _ if flags.contains(ShaderFlags::INDEXES_LOCALS) => GENEROUS_BUDGET,
        _ if flags.contains(ShaderFlags::LOOPS) => 0,
        _ => BUDGET,
    }
}

/// Takes the instructions of a loop.
fn gains_from_unrolling(insts: &[Inst], count: u64) -> bool {
    let cost_at = |uniformity| {
        let pure = insts.iter().filter(|inst| inst.uniformity == uniformity && inst.op.is_pure());
        pure.map(|inst| u64::from(inst.cost())).sum::<u64>()
    };
    let (uniform, by_lane) = (cost_at(Uniformity::Batch), cost_at(Uniformity::Lane));
    let can_die = insts[1..].iter().all(|inst| !inst.has_effect() && inst.op != Op::Loop);
    can_die && uniform >= 8 && 4 * uniform >= by_lane && count * (by_lane + uniform / 4) <= GENEROUS_BUDGET
}

impl Shader<'_> {
    /// `traced` is the span of a loop whose iterations go in a trace.
    pub(super) fn repeat(&mut self, body: &[Instruction], step: &[Instruction], traced: Option<Span>) -> Result {
        let (b, outer) = (self.b, self.jumps);
        let (broke, continued) = (b.variable(false), b.variable(false));
        self.jumps.in_loop = Some((broke, continued));
        let (test, rest) = split_test(body);
        let LoopSummary { with_step: summary, assigned_by_body, .. } = self.summaries.of_loop(body, step);
        let ends_in_break = matches!(body.last(), Some(Instruction { kind: InstructionKind::Break, .. }));
        if traced.is_some() {
            self.try_rolled(body, step, summary, true, None, traced)?;
        } else if ends_in_break && !summary.flags.contains(ShaderFlags::CONTINUES) {
            self.list(body, Position::Nested)?;
        } else {
            let max_count = (GENEROUS_BUDGET / summary.cost.max(4)).max(SHORT_LOOP);
            let count = test.and_then(|test| self.count_iterations(test, assigned_by_body, step, max_count));
            let can_unroll =
                self.settings.optimize && !summary.flags.intersects(ShaderFlags::BREAKS | ShaderFlags::RETURNS);
            let unrollable = count.filter(|_| can_unroll);
            let cheap = unrollable.filter(|&count| count <= 1 || count * summary.cost <= budget_for(summary.flags));
            let may_be_long = count.is_none() || summary.flags.contains(ShaderFlags::LOOPS);
            let count = if cheap.is_some() {
                cheap
            } else {
                self.try_rolled(body, step, summary, may_be_long, unrollable, None)?
            };
            self.unroll(count.unwrap_or(0), rest, step)?;
        }
        b.forget_from(broke);
        self.jumps = outer;
        outer.in_loop.iter().for_each(|&(broke, _)| b.set(broke, b.get(outer.returned)));
        Ok(())
    }

    fn registers_of(&self, assigned: &[VariableId]) -> Vec<Variable> {
        let mut variables = Vec::new();
        for &variable in assigned {
            if let Some(Lvalue { storage_class: StorageClass::Registers(first), ty, .. }) = self.lvalues[variable] {
                variables.extend((0..self.module.types.components(ty)).map(|n| first.plus(n)));
            }
        }
        variables
    }

    /// Runs the test and the step alone, when they are constant whatever the rest of the body does.
    fn count_iterations(
        &mut self,
        test: ExprId,
        assigned_by_body: &[VariableId],
        step: &[Instruction],
        max_count: u64,
    ) -> Option<u64> {
        let (b, module) = (self.b, self.module);
        let [Instruction { kind: InstructionKind::Assign { lvalue, value }, .. }] = *step else { return None };
        let ExprKind::Variable(counter) = module.expressions[lvalue].kind else { return None };
        let Some(Lvalue { storage_class: StorageClass::Registers(_), .. }) = self.lvalues[counter] else { return None };
        if assigned_by_body.contains(&counter) {
            return None;
        }
        // What the body assigns is unknown from the second iteration on, so it must not decide anything.
        let variables = self.registers_of(assigned_by_body);
        let saved: Vec<Value> = variables.iter().map(|&variable| b.get(variable)).collect();
        variables.iter().for_each(|&variable| b.set(variable, b.unknown(b.ty(b.get(variable)))));
        let initial = self.read(counter);
        let mut count = None;
        for iteration in 0..=max_count {
            match self.scalar(test) {
                Value::FALSE => self.assign(lvalue, value),
                ends => {
                    count = (ends == Value::TRUE).then_some(iteration);
                    break;
                }
            }
        }
        self.write(counter, &initial);
        variables.into_iter().zip(saved).for_each(|(variable, value)| b.set(variable, value));
        count
    }

    fn unroll(&mut self, count: u64, body: &[Instruction], step: &[Instruction]) -> Result {
        for _ in 0..count {
            self.list(body, Position::Nested)?;
            self.jumps.clear_continue(self.b);
            self.list(step, Position::Nested)?;
        }
        Ok(())
    }

    /// Lets the lanes whose results no longer matter leave the loop, which they might otherwise never do: a shader may
    /// discard exactly the inputs on which a loop does not end, and an atomic gives zero in a helper lane.
    fn release_dead_lanes(&self, summary: &LoopSummary) {
        let b = self.b;
        let has_atomics = summary.with_step.flags.contains(ShaderFlags::HAS_ATOMICS);
        let is_dead = if has_atomics && summary.is_irregular { b.not(self.alive()) } else { b.get(self.discarded) };
        if !self.flags().contains(ShaderFlags::NEEDS_DERIVATIVES) {
            b.break_if_dead(is_dead);
        } else if summary.is_irregular && is_dead != Value::FALSE {
            // A later derivative sees when a dead lane left, so that must depend on its quad alone, not on the batch.
            b.break_if(b.not(any_in_quad(b, b.active(), b.not(is_dead))));
        }
    }

    /// Emits the loop. If it can be unrolled `count` times and much of it turns out to be the same for all lanes, which
    /// unrolling would move to the preamble, it is left as dead code and the count is given back.
    fn try_rolled(
        &mut self,
        body: &[Instruction],
        step: &[Instruction],
        summary: &Summary,
        may_be_long: bool,
        count: Option<u64>,
        traced: Option<Span>,
    ) -> Result<Option<u64>> {
        let (b, jumps) = (self.b, self.jumps);
        let mut carried = self.registers_of(&summary.assigned);
        carried.extend(jumps.in_loop.into_iter().flat_map(|(broke, continued)| [broke, continued]));
        if summary.flags.contains(ShaderFlags::RETURNS) {
            carried.extend(jumps.result_variables().chain([jumps.returned]));
        }
        if summary.flags.contains(ShaderFlags::DISCARDS) {
            carried.push(self.discarded);
        }
        let before: Vec<(Variable, Value)> = carried.iter().map(|&variable| (variable, b.get(variable))).collect();
        let start = b.position();
        b.begin_loop(carried);
        jumps.clear_exits(b);
        jumps.clear_continue(b);
        if may_be_long {
            b.poll(b.load_invariant(Ty::Pointer, MemoryAccess::CONSTANT, b.context(), CANCEL_FLAG));
            self.release_dead_lanes(self.summaries.of_loop(body, step));
        }
        traced.into_iter().for_each(|span| self.trace_iteration(span));
        let outer_cost = std::mem::replace(&mut self.outliner.region_cost, summary.cost);
        self.list(body, Position::LoopLevel)?;
        jumps.clear_continue(b);
        self.list(step, Position::LoopLevel)?;
        self.outliner.region_cost = outer_cost;
        b.end_loop();

        let count = count.filter(|&count| b.inspect_from(start, |insts| gains_from_unrolling(insts, count)));
        if count.is_some() {
            before.into_iter().for_each(|(variable, value)| b.set(variable, value));
        }
        Ok(count)
    }
}
