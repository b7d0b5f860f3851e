//! What the pass knows at each point, and the logic on masks.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::ssa::{Function, Inst, Op, Rewriter, Scopes, Ty, Uniformity, Value};

/// Both arms of a uniform condition run when they cost no more than this together.
pub const MAX_SELECTED_COST: u32 = 2;
/// The cost of what must not run without an active lane.
const UNCONDITIONAL_SKIP_COST: u32 = 1 << 20;

pub struct Masker<'a> {
    pub rewriter: Rewriter<'a>,
    pub scopes: Scopes,
    /// The cost of each arm, at the marker that starts it.
    pub arm_costs: SecondaryMap<Value, u32>,
    /// The lanes outside which a value depends on what the rest of the batch did. Kept only for quad shuffles.
    pub defined_lanes: SecondaryMap<Value, Value>,
    has_shuffles: bool,
    /// For a joined value: another value, and a mask outside which the two are equal.
    bases: FxHashMap<Value, (Value, Value)>,
    pub active: Value,
}

impl<'a> Masker<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut rewriter = Rewriter::with_capacities(function, function.insts.len() * 3 / 2 + 32, 128);
        let mut active = Value::TRUE;
        if function.insts.last().is_some_and(|(_, last)| last.op == Op::Return) {
            let out = &mut rewriter.out.function;
            active = out.push(Inst::new(Op::Parameter, Ty::Bool, &[]).with_immediate(out.parameters.len() as u32));
            out.parameters.push(Ty::Bool);
        }
        Self {
            rewriter,
            scopes: Scopes::of(function),
            arm_costs: find_arm_costs(function),
            defined_lanes: SecondaryMap::with_default(Value::TRUE),
            has_shuffles: function.contains(|inst| inst.op == Op::QuadShuffle),
            bases: FxHashMap::default(),
            active,
        }
    }

    #[inline]
    pub fn track_defined_lanes(&mut self, value: Value) {
        if !self.has_shuffles {
            return;
        }
        let source = self.rewriter.source;
        // An inner mask is made after those around it.
        let innermost = source.operands(value).iter().map(|&operand| self.defined_lanes[operand]).max();
        let crosses_call = source[value].op.is_call() || source[value].op == Op::Parameter;
        self.defined_lanes[value] = if crosses_call { self.active } else { innermost.unwrap_or(Value::TRUE) };
    }

    pub fn define_phi(&mut self, phi: Value, replacement: Value) {
        self.rewriter.replace(phi, replacement);
        if self.has_shuffles {
            self.defined_lanes[phi] = self.active;
        }
    }

    /// The replacements of operand `index` of each phi.
    pub fn map_phi_operands(&mut self, phis: &[Value], index: usize) -> Vec<Value> {
        let source = self.rewriter.source;
        phis.iter().map(|&phi| self.rewriter.get(source.operands(phi)[index])).collect()
    }

    pub fn and(&mut self, first: Value, second: Value) -> Value {
        self.rewriter.out.op(Op::And, Ty::Bool, &[first, second])
    }

    pub fn not(&mut self, condition: Value) -> Value {
        self.rewriter.out.op(Op::Not, Ty::Bool, &[condition])
    }

    pub fn any(&mut self, lanes: Value) -> Value {
        let out = &mut self.rewriter.out;
        if out.function[lanes].uniformity < Uniformity::Lane { lanes } else { out.op(Op::Any, Ty::Bool, &[lanes]) }
    }

    /// Notes that `value` equals `base` in the lanes that are inactive now.
    pub fn record_base(&mut self, value: Value, base: Value) {
        if self.active != Value::TRUE {
            let first_base = self.find_base(base).unwrap_or(base);
            self.bases.insert(value, (first_base, self.active));
        }
    }

    fn find_base(&self, value: Value) -> Option<Value> {
        self.bases.get(&value).filter(|&&(_, mask)| mask == self.active).map(|&(base, _)| base)
    }

    /// `value` in the active lanes and `base` in the others. An inner branch may have made just that.
    pub fn merge_active(&mut self, value: Value, base: Value) -> Value {
        if self.find_base(value) == Some(base) { value } else { self.select(self.active, value, base) }
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let out = &mut self.rewriter.out;
        out.op(Op::Select, out.function[then].ty, &[condition, then, otherwise])
    }
}

fn find_arm_costs(function: &Function) -> SecondaryMap<Value, u32> {
    let mut costs = function.create_map(0_u32);
    let mut open = Vec::new();
    let mut current = 0_u32;
    for (value, inst) in &function.insts {
        let cost = match inst.op {
            op if op.ends_scope() => {
                let (start, outer) = open.pop().expect("the verifier has checked the nesting");
                costs[start] = current;
                outer
            }
            Op::Loop | Op::Call | Op::PureCall | Op::CallHost | Op::Yield => UNCONDITIONAL_SKIP_COST,
            op if op.accesses_memory() && !op.is_pure() => inst.cost().max(MAX_SELECTED_COST + 1),
            _ => inst.cost(),
        };
        current = current.saturating_add(cost);
        if inst.op.starts_scope() {
            open.push((value, std::mem::take(&mut current)));
        }
    }
    costs
}
