//! A `switch` or an `else if` chain on a value that differs by lane.
//!
//! Nested, each variable that some arm assigns is joined once for every arm before that one. When the tests exclude one
//! another, the arms can follow one another instead, and each joins only what it assigns.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::flow::Position;
use super::{Result, Shader};
use crate::hir::{Instruction, InstructionKind};
use crate::ssa::{Builder, Op, Uniformity, Value, Variable};

/// A shorter chain stays nested, where it can end early.
const MIN_ARMS: usize = 4;

/// The constants that the tests so far compare one selector with.
#[derive(Default)]
struct Labels {
    selector: Option<(Op, Value)>,
    values: FxHashSet<Value>,
}

impl Labels {
    /// Gives whether the condition holds only when the selector equals a constant that no earlier test has.
    fn add(&mut self, b: &Builder, condition: Value) -> bool {
        let mut pending = vec![condition];
        while let Some(test) = pending.pop().map(|value| b.inst(value)) {
            let [selector, label, ..] = test.args;
            // Zeros and denormals are all equal.
            let is_unique = |float: f64| label == Value::ZERO || (float as f32).is_normal();
            let is_label = match test.op {
                Op::Or => {
                    pending.extend([selector, label]);
                    continue;
                }
                Op::Equal => b.as_constant(label).is_some(),
                Op::FEqual => b.as_float(label).is_some_and(is_unique),
                _ => false,
            };
            let has_selector = *self.selector.get_or_insert((test.op, selector)) == (test.op, selector);
            if !(is_label && has_selector && self.values.insert(label)) {
                return false;
            }
        }
        true
    }
}

impl Shader<'_> {
    /// Takes an `If` and its condition's value. Gives whether it was such a chain, and has been translated.
    pub(super) fn try_flatten_chain(&mut self, first: &Instruction, condition: Value) -> Result<bool> {
        let b = self.b;
        if !self.settings.optimize
            || b.uniformity(condition) != Uniformity::Lane
            || !matches!(b.inst(condition).op, Op::Equal | Op::FEqual | Op::Or)
        {
            return Ok(false);
        }
        let (mut arms, mut labels, mut rest) = (Vec::new(), Labels::default(), std::slice::from_ref(first));
        while let [Instruction { kind: InstructionKind::If { condition, then, otherwise }, .. }] = rest {
            let condition = self.scalar(*condition);
            if !labels.add(b, condition) {
                break;
            }
            arms.push((condition, &then[..]));
            rest = otherwise;
        }
        if arms.len() < MIN_ARMS {
            return Ok(false);
        }
        if !rest.is_empty() {
            let has_label = arms.iter().fold(Value::FALSE, |any, &(condition, _)| b.or(any, condition));
            arms.push((b.not(has_label), rest));
        }
        let mut originals = BTreeMap::new();
        for (condition, body) in arms {
            self.translate_exclusive_arm(condition, body, &mut originals)?;
        }
        Ok(true)
    }

    /// `originals` has the value from before the chain of each variable that an earlier arm has assigned.
    fn translate_exclusive_arm(
        &mut self,
        condition: Value,
        body: &[Instruction],
        originals: &mut BTreeMap<Variable, Value>,
    ) -> Result {
        let b = self.b;
        // The lanes of this arm still hold the originals, so what was constant or uniform stays so, jump flags included.
        let restored: Vec<(Variable, Value, Value)> = (originals.iter())
            .filter(|&(_, &original)| b.uniformity(original) < Uniformity::Lane)
            .map(|(&variable, &original)| (variable, original, b.get(variable)))
            .collect();
        b.begin_if(condition);
        for &(variable, original, _) in &restored {
            b.set(variable, original);
        }
        self.list(body, Position::Nested)?;
        for &(variable, _, joined) in restored.iter().filter(|&&(variable, original, _)| b.get(variable) == original) {
            b.set(variable, joined);
        }
        for (variable, original) in b.list_assignments() {
            originals.entry(variable).or_insert(original);
        }
        b.end_if();
        Ok(())
    }
}
