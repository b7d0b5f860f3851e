//! A static guess at what the code that runs most is like, for choosing the interleave.

use crate::ssa::{Function, Inst, Module, Op, Uniformity};

/// Each loop counts as running so many times.
const ITERATION_COUNT: f32 = 8.0;
/// Deeper loops weigh no more, which keeps the sums finite.
const MAX_WEIGHT: f32 = 1e12;
/// A core overlaps about so many operations of each vector.
const WINDOW: usize = 16;

/// Both are means over the operations that differ by lane, weighted by how often each runs.
pub struct Profile {
    /// The operations in the innermost loop around one, inner loops and callees included.
    pub loop_size: f32,
    /// The cycles that one vector alone would wait for each operation.
    pub latency: f32,
}

/// Sums over a loop or a function. All but `size` count each inner loop's iterations.
#[derive(Clone, Copy, Default)]
struct Totals {
    size: f32,
    operation_count: f32,
    cycle_count: f32,
    /// The operations that are in no inner loop.
    own_count: f32,
    /// The sum of the sizes of the loops around the other operations.
    inner_loop_sizes: f32,
}

impl Totals {
    fn add_loop(&mut self, body: Self) {
        let weight = if body.operation_count < MAX_WEIGHT { ITERATION_COUNT } else { 1.0 };
        self.size += body.size;
        self.operation_count += weight * body.operation_count;
        self.cycle_count += weight * body.cycle_count;
        self.inner_loop_sizes += weight * (body.inner_loop_sizes + body.own_count * body.size);
    }

    /// As if it were inlined, since a call spills as much.
    fn add_call(&mut self, callee: Self) {
        self.size += callee.size;
        self.operation_count += callee.operation_count;
        self.cycle_count += callee.cycle_count;
        self.own_count += callee.own_count;
        self.inner_loop_sizes += callee.inner_loop_sizes;
    }
}

pub fn estimate_profile(module: &Module, get_latency: impl Fn(&Inst) -> u32) -> Profile {
    let mut totals = Vec::new();
    for function in module.functions() {
        totals.push(sum_function(function, &totals, &get_latency));
    }
    let mut whole = Totals::default();
    whole.add_loop(totals.pop().expect("a module has `main`"));
    let count = whole.operation_count.max(1.0);
    Profile { loop_size: whole.inner_loop_sizes / count, latency: whole.cycle_count / count }
}

fn sum_function(function: &Function, callees: &[Totals], get_latency: impl Fn(&Inst) -> u32) -> Totals {
    let (mut totals, mut outer_totals) = (Totals::default(), Vec::new());
    let mut finish_times = function.create_map(0_u32);
    // When each of the latest operations retired, in a ring.
    let (mut retire_times, mut count, mut now) = ([0; WINDOW], 0, 0);
    for (value, inst) in &function.insts {
        match inst.op {
            Op::Loop => outer_totals.push(std::mem::take(&mut totals)),
            Op::EndLoop => {
                let outer = outer_totals.pop().expect("the verifier has checked the nesting");
                let body = std::mem::replace(&mut totals, outer);
                totals.add_loop(body);
            }
            Op::Call => totals.add_call(callees[inst.immediate() as usize]),
            op if inst.uniformity == Uniformity::Lane && !op.is_phi() => {
                let ready = function.operands(value).iter().map(|&operand| finish_times[operand]);
                finish_times[value] = ready.fold(retire_times[count % WINDOW], u32::max) + get_latency(inst);
                totals.cycle_count += finish_times[value].saturating_sub(now) as f32;
                now = now.max(finish_times[value]);
                retire_times[count % WINDOW] = now;
                count += 1;
                totals.size += 1.0;
                totals.operation_count += 1.0;
                totals.own_count += 1.0;
            }
            _ => {}
        }
    }
    totals
}
