//! Branches, loops and mutable variables in the builder. Control flow is structured, so phis are placed as each
//! construct ends, from a log of what was assigned inside it.

use smallvec::SmallVec;

use super::builder::{Builder, Operand};
use super::emitter::Emitter;
use super::ir::{Components, Inst, Value};
use super::operation::Op;
use super::types::{Ty, Uniformity};
use super::variables::{Construct, Control, Kind, Variable};

fn phi_if_needed(emitter: &mut Emitter, condition: Value, [then, otherwise]: [Value; 2]) -> Option<Value> {
    let phi = Inst::new(Op::Phi, emitter.function[then].ty, &[then, otherwise, condition]);
    let per_draw =
        [then, otherwise, condition].iter().all(|&value| emitter.function[value].uniformity <= Uniformity::Draw);
    let is_flag = phi.ty == Ty::Bool && emitter.is_visible(then) && emitter.is_visible(otherwise);
    let is_select = then == otherwise || is_flag || (per_draw && phi.ty != Ty::Pointer);
    (!is_select).then(|| emitter.function.push(phi))
}

impl Builder {
    pub fn variable(&self, initial: impl Into<Operand>) -> Variable {
        self.variables(&[self.value(initial)])
    }

    /// Makes a run of variables, and gives the first.
    pub fn variables(&self, initial: &[Value]) -> Variable {
        let values = &mut self.control.borrow_mut().values;
        values.extend_from_slice(initial);
        Variable((values.len() - initial.len()) as u32)
    }

    /// Forgets a variable and all that were made after it, so that they get no more phis.
    pub fn forget_from(&self, first: Variable) {
        self.control.borrow_mut().values.truncate(first.0 as usize);
    }

    pub fn get(&self, variable: Variable) -> Value {
        self.control.borrow().values[variable.0 as usize]
    }

    pub fn set(&self, variable: Variable, value: Value) {
        self.control.borrow_mut().set(variable, value);
    }

    /// A value of which nothing is known, not even that it equals another such.
    pub fn unknown(&self, ty: Ty) -> Value {
        let undefined = self.undefined(ty);
        self.emitter.borrow_mut().function.push(Inst::new(Op::Vary, ty, &[undefined]))
    }

    /// Copies of two words that all lanes share, which may yet be swapped. Nothing else is known of them.
    pub fn exchangeable(&self, pair: [Value; 2]) -> [Value; 2] {
        let function = &mut self.emitter.borrow_mut().function;
        pair.map(|value| {
            let copy = function.push(Inst::new(Op::Copy, Ty::B32, &[value]));
            function[copy].uniformity = Uniformity::Batch;
            copy
        })
    }

    /// Takes what [`Self::exchangeable`] gave.
    pub fn exchange(&self, [first, second]: [Value; 2]) {
        let function = &mut self.emitter.borrow_mut().function;
        (function[first], function[second]) = (function[second], function[first]);
    }

    pub fn begin_if(&self, condition: Value) {
        let start = self.emitter.borrow_mut().marker(Op::If, &[condition]);
        self.control.borrow_mut().begin(start, Kind::If { condition, then_values: None });
    }

    pub fn begin_else(&self) {
        let (emitter, control) = (&mut *self.emitter.borrow_mut(), &mut *self.control.borrow_mut());
        let (construct, left) = control.end();
        let Kind::If { condition, .. } = construct.kind else { unreachable!("an `if` is open") };
        control.begin(emitter.marker(Op::Else, &[]), Kind::If { condition, then_values: Some(left) });
    }

    pub fn end_if(&self) {
        self.end_if_giving(&[], &[]);
    }

    /// The variables from before the innermost arm that it has assigned so far, each first with its value from then.
    pub fn list_assignments(&self) -> Vec<(Variable, Value)> {
        self.control.borrow().list_assignments().to_vec()
    }

    /// Also joins values that the two arms give.
    fn end_if_giving(&self, then: &[Value], otherwise: &[Value]) -> Components {
        if matches!(self.control.borrow().open.last(), Some(Construct { kind: Kind::If { then_values: None, .. }, .. }))
        {
            self.begin_else();
        }
        let (emitter, control) = (&mut *self.emitter.borrow_mut(), &mut *self.control.borrow_mut());
        let (construct, second) = control.end();
        let Kind::If { condition, then_values: Some(first) } = construct.kind else {
            unreachable!("an `else` is open")
        };
        emitter.marker(Op::EndIf, &[]);

        let mut changed: Vec<Variable> = first.iter().chain(&second).map(|&(variable, _)| variable).collect();
        changed.retain(|variable| (variable.0 as usize) < control.values.len());
        changed.sort_unstable();
        changed.dedup();
        let find_arm_values = |variable: &Variable| {
            let left_by =
                |arm: &[(Variable, Value)]| arm.binary_search_by_key(variable, |pair| pair.0).map(|at| arm[at].1);
            [&first, &second].map(|arm| left_by(arm).unwrap_or(control.values[variable.0 as usize]))
        };
        let pairs = changed.iter().map(find_arm_values).chain(then.iter().zip(otherwise).map(|(&x, &y)| [x, y]));
        // Phis must follow the marker directly, so what needs none waits.
        let phis: SmallVec<_, 8> = pairs.map(|arms| (arms, phi_if_needed(emitter, condition, arms))).collect();
        let mut joined = phis.into_iter().map(|([then, otherwise], phi)| {
            phi.unwrap_or_else(|| emitter.op(Op::Select, emitter.function[then].ty, &[condition, then, otherwise]))
        });
        for (variable, value) in changed.into_iter().zip(&mut joined) {
            control.set(variable, value);
        }
        joined.collect()
    }

    /// Runs `body` in the lanes where the condition holds.
    pub fn when(&self, condition: Value, body: impl FnOnce()) {
        let then = || {
            body();
            []
        };
        self.branch(condition, then, || []);
    }

    /// An `if` whose arms give values.
    pub fn branch<const N: usize>(
        &self,
        condition: Value,
        then: impl FnOnce() -> [Value; N],
        otherwise: impl FnOnce() -> [Value; N],
    ) -> [Value; N] {
        match condition {
            Value::TRUE => return then(),
            Value::FALSE => return otherwise(),
            _ => {}
        }
        self.begin_if(condition);
        let then = then();
        self.begin_else();
        let joined = self.end_if_giving(&then, &otherwise());
        std::array::from_fn(|n| joined[n])
    }

    /// What `then` gives in the lanes where the condition holds, and in the others `values`, or zeros if that is empty.
    pub fn replace_if(&self, condition: Value, values: &[Value], then: impl FnOnce() -> Components) -> Components {
        if condition == Value::TRUE {
            return then();
        }
        self.begin_if(condition);
        let then = then();
        let kept = |n| values.get(n).copied().unwrap_or_else(|| self.constant(self.ty(then[n]), 0));
        self.end_if_giving(&then, &(0..then.len()).map(kept).collect::<Components>())
    }

    /// `carried` lists, once each, every existing variable that the loop assigns.
    pub fn begin_loop(&self, carried: Vec<Variable>) {
        let (emitter, control) = (&mut *self.emitter.borrow_mut(), &mut *self.control.borrow_mut());
        let start = emitter.marker(Op::Loop, &[]);
        control.begin(start, Kind::Loop { carried: carried.clone(), at_breaks: Vec::new() });
        for variable in carried {
            let initial = control.values[variable.0 as usize];
            let phi = Inst::new(Op::LoopPhi, emitter.function[initial].ty, &[initial, initial]);
            control.set(variable, emitter.function.push(phi));
        }
    }

    /// Must stand directly in the loop, outside any `if`.
    pub fn break_if(&self, condition: Value) {
        self.leave(Op::Break, condition);
    }

    pub fn break_if_dead(&self, condition: Value) {
        self.leave(Op::BreakDead, condition);
    }

    fn leave(&self, op: Op, condition: Value) {
        if condition == Value::FALSE {
            return;
        }
        let Control { values, open, pending_exits, .. } = &mut *self.control.borrow_mut();
        let Some(Construct { kind: Kind::Loop { carried, at_breaks }, .. }) = open.last_mut() else {
            unreachable!("a break stands directly in a loop")
        };
        *pending_exits += carried.len();
        at_breaks.extend(carried.iter().map(|variable| values[variable.0 as usize]));
        self.emitter.borrow_mut().marker(op, &[condition]);
    }

    pub fn end_loop(&self) {
        let (emitter, control) = (&mut *self.emitter.borrow_mut(), &mut *self.control.borrow_mut());
        let (construct, left) = control.end();
        let Kind::Loop { carried, at_breaks } = construct.kind else { unreachable!("a loop is open") };
        debug_assert!(left.iter().all(|(variable, _)| carried.contains(variable)), "a variable is not carried");
        control.pending_exits -= at_breaks.len();
        emitter.marker(Op::EndLoop, &[]);

        for (n, &variable) in carried.iter().enumerate() {
            let phi = construct.start.plus(1 + n as u32);
            let Inst { ty, args: [initial, ..], .. } = emitter.function[phi];
            let next = left.binary_search_by_key(&variable, |&(variable, _)| variable).map_or(phi, |at| left[at].1);
            emitter.function[phi].args[1] = next;
            let is_invariant = next == phi || next == initial;
            let exits = at_breaks.iter().skip(n).step_by(carried.len());
            let exits = exits.map(|&value| if value == phi && is_invariant { initial } else { value });
            let first = exits.clone().next().unwrap_or(initial);
            let needs_phi = !emitter.is_visible(first) || exits.clone().any(|value| value != first);
            control.set(
                variable,
                if needs_phi { emitter.function.push_pooled(Inst::new(Op::ExitPhi, ty, &[]), exits) } else { first },
            );
        }
    }

    /// Runs `body` on `start`, `start + step`... while that is below `end`, taken as unsigned.
    pub fn for_range(&self, start: Value, end: Value, step: Value, carried: &[Variable], body: impl FnOnce(Value)) {
        let counter = self.variable(start);
        self.begin_loop([carried, &[counter]].concat());
        let index = self.get(counter);
        self.break_if(self.ule(end, index));
        body(index);
        self.set(counter, self.add(index, step));
        self.end_loop();
        self.forget_from(counter);
    }
}
