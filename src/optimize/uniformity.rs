//! Divergence analysis: finds the final uniformity of each value. The builder assumes that what a loop carries is as
//! uniform as it was on entry, and this corrects that. Afterwards a `Loop` marker has the uniformity `Lane` if its lanes
//! may leave at different times. A phi that never changes becomes a copy.

use crate::ssa::{Function, Inst, Op, Scopes, Uniformity, Value};

/// Each sweep carries divergence once around every loop. After so many, all phis of a loop that is still changing count as
/// divergent, which keeps the time linear for chains such as `a = b; b = c; ...`.
const MAX_EXACT_SWEEPS: u32 = 4;

pub fn run(mut function: Function) -> Function {
    let Some(first_loop) = function.values().find(|&value| function[value].op == Op::Loop) else { return function };
    let scopes = Scopes::of(&function);
    let mut analysis = Analysis { function: &mut function, scopes: &scopes, sweep_count: 0 };
    while analysis.sweep(first_loop) {
        analysis.sweep_count += 1;
    }
    function
}

struct Analysis<'a> {
    function: &'a mut Function,
    scopes: &'a Scopes,
    sweep_count: u32,
}

impl Analysis<'_> {
    /// Gives whether a loop phi changed.
    fn sweep(&mut self, start: Value) -> bool {
        let mut has_changed = false;
        for value in start.up_to(self.function.next_value()) {
            let function = &mut *self.function;
            let inst = function[value];
            function[value].uniformity = match inst.op {
                _ if inst.uniformity <= Uniformity::Draw => continue,
                Op::LoopPhi if is_invariant(function, value) => {
                    function[value] = Inst::new(Op::Copy, inst.ty, &inst.args[..1]);
                    function[inst.args[0]].uniformity.max(Uniformity::Draw)
                }
                Op::LoopPhi => inst.uniformity.max(function[inst.args[0]].uniformity),
                Op::Loop => continue,
                Op::EndLoop => {
                    has_changed |= self.update_loop(value);
                    continue;
                }
                Op::ExitPhi => {
                    let marker = self.scopes[self.scopes.related(value)].start;
                    function.infer_uniformity(&inst).max(function[marker].uniformity)
                }
                _ => function.infer_uniformity(&inst).max(Uniformity::Draw),
            };
        }
        has_changed
    }

    fn update_loop(&mut self, end: Value) -> bool {
        let function = &mut *self.function;
        let body = &self.scopes[self.scopes.related(end)];
        let is_divergent = |function: &Function, value: Value| function[value].uniformity == Uniformity::Lane;
        let diverges = body.breaks.iter().any(|&each| function[each].op == Op::Break && is_divergent(function, each));
        function[body.start].uniformity = if diverges { Uniformity::Lane } else { Uniformity::Batch };

        let uniform_phis: Vec<Value> =
            function.phis_after(body.start).filter(|&phi| !is_divergent(function, phi)).collect();
        let has_changed = uniform_phis.iter().any(|&phi| is_divergent(function, function[phi].args[1]));
        let gives_up = has_changed && self.sweep_count >= MAX_EXACT_SWEEPS;
        for phi in uniform_phis {
            if gives_up || is_divergent(function, function[phi].args[1]) {
                function[phi].uniformity = Uniformity::Lane;
            }
        }
        has_changed
    }
}

fn is_invariant(function: &Function, phi: Value) -> bool {
    let [initial, mut next, ..] = function[phi].args;
    while function[next].op == Op::Copy {
        next = function[next].args[0];
    }
    next == phi || next == initial
}
