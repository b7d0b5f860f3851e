//! The order in which batches cover a rectangle.
//!
//! Code motion lifts what depends on the outer coordinate alone out of the inner loop. Going along rows suits the caches,
//! but many shaders do much that depends on x alone, and those go up short columns instead.

use super::{Result, for_steps, load_pointer};
use crate::ssa::{Builder, Inst, Value};
use crate::translate::resources::CANCEL_FLAG;

/// The height of a column.
const BAND: u32 = 16;
/// Columns must save one part in so many of the work.
const WORTH_TURNING: u32 = 5;

/// Each holds x and y.
pub struct Steps {
    pub start: [Value; 2],
    pub end: [Value; 2],
    pub step: [Value; 2],
}

impl Steps {
    /// Runs `body` on the corner of each batch, row by row.
    pub fn by_rows<T>(&self, b: &Builder, body: impl FnOnce([Value; 2]) -> Result<T>) -> Result<T> {
        let Self { start, end, step } = self;
        for_steps(b, start[1], end[1], step[1], |y| {
            b.poll(load_pointer(b, b.context(), CANCEL_FLAG));
            for_steps(b, start[0], end[0], step[0], |x| body([x, y]))
        })
    }

    /// The same in the order that suits the body, for batches that are one pixel high.
    pub fn by_rows_or_columns<T>(&self, b: &Builder, body: impl FnOnce([Value; 2]) -> Result<T>) -> Result<T> {
        let ([left, bottom], [right, top]) = (self.start, self.end);
        for_steps(b, bottom, top, b.value(BAND), |y| {
            let bounds = [[left, y], [right, b.umin(b.add(y, BAND), top)], self.step];
            let [start, end, step] = bounds.map(|pair| b.exchangeable(pair));
            Self { start, end, step }.by_rows(b, |corner| {
                let corner = b.exchangeable(corner);
                let result = body(corner)?;
                if b.inspect_from(corner[0], |insts| gains_from_columns(insts, corner[0])) {
                    [start, end, step, corner].into_iter().for_each(|pair| b.exchange(pair));
                }
                Ok(result)
            })
        })
    }
}

/// The instructions start with x, which is the value `first`, and y.
fn gains_from_columns(insts: &[Inst], first: Value) -> bool {
    const X: usize = 1;
    const Y: usize = 2;
    let mut dependences = Vec::with_capacity(insts.len());
    dependences.extend([X as u8, Y as u8]);
    let mut costs = [0; 4];
    for inst in &insts[2..] {
        let of = |operand: &Value| {
            dependences.get(operand.as_u32().wrapping_sub(first.as_u32()) as usize).map_or(0, |&on| on.into())
        };
        let on = if inst.op.is_pure() { inst.args[..3].iter().map(of).fold(0, |all, on| all | on) } else { X | Y };
        dependences.push(on as u8);
        costs[on] += inst.divergent_cost();
    }
    // A row's value is made once for a batch of up to four vectors.
    WORTH_TURNING * costs[X].saturating_sub(costs[Y] / 4) > costs[X] + costs[X | Y]
}
