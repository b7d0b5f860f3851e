//! Functions and calls in the builder.

use super::builder::Builder;
use super::callees::{Callees, Exchange, Invariant, copy_with_operands};
use super::emitter::Emitter;
use super::ir::{Components, FunctionId, Inst, Module, Value};
use super::operation::Op;
use super::types::{Ty, Uniformity};
use super::variables::Control;

/// A function that waits while one that it calls is built.
pub struct SuspendedCaller {
    emitter: Emitter,
    control: Control,
    exchange: Exchange,
}

impl Builder {
    pub fn finish_module(self) -> Module {
        let (private_bytes, callees) = (self.private_bytes(), self.callees.take().functions);
        Module { private_bytes, callees, ..Module::new(self.finish()) }
    }

    /// Starts an empty function. No value or variable from before is valid until [`Self::end_callee`].
    pub fn begin_callee(&self) -> SuspendedCaller {
        let callees = &mut *self.callees.borrow_mut();
        let emitter = self.emitter.replace(Emitter::with_capacities(256, 128));
        callees.instruction_count += emitter.function.insts.len();
        SuspendedCaller { emitter, control: self.control.take(), exchange: std::mem::take(&mut callees.exchange) }
    }

    pub fn add_parameter(&self, ty: Ty) -> Value {
        let function = &mut self.emitter.borrow_mut().function;
        let index = function.parameters.len() as u32;
        function.parameters.push(ty);
        function.push(Inst::new(Op::Parameter, ty, &[]).with_immediate(index))
    }

    pub fn end_callee(&self, caller: SuspendedCaller, results: &[Value]) -> FunctionId {
        let callees = &mut *self.callees.borrow_mut();
        callees.instruction_count -= caller.emitter.function.insts.len();
        callees.exchange = caller.exchange;
        self.control.replace(caller.control);
        let mut function = self.emitter.replace(caller.emitter).function;
        function.results = results.iter().map(|&result| function[result].ty).collect();
        function.push_pooled(Inst::new(Op::Return, Ty::None, &[]), results.iter().copied());
        callees.instruction_count += function.insts.len();
        callees.functions.push(function)
    }

    /// `op` is `Call` or `PureCall`.
    pub fn call(&self, op: Op, callee: FunctionId, arguments: &[Value]) -> Components {
        let inst = Inst::new(op, Ty::Tuple, &[]).with_immediate(callee.as_u32());
        let call = self.emitter.borrow_mut().function.push_pooled(inst, arguments.iter().copied());
        let result_types = &self.callees.borrow().functions[callee].results;
        result_types.iter().zip(0..).map(|(&ty, index)| self.project(call, ty, index)).collect()
    }

    /// Gives `None` for a value that changes within a draw, or that no other function can compute.
    pub fn export_invariant(&self, value: Value) -> Option<Invariant> {
        let function = &self.emitter.borrow().function;
        if function[value].uniformity > Uniformity::Draw {
            return None;
        }
        let Callees { invariants, exchange, .. } = &mut *self.callees.borrow_mut();
        copy_with_operands(function, invariants, &mut exchange.exported, value).map(Invariant)
    }

    pub fn import_invariant(&self, Invariant(value): Invariant) -> Value {
        let Callees { invariants, exchange, .. } = &mut *self.callees.borrow_mut();
        copy_with_operands(&invariants.function, &mut self.emitter.borrow_mut(), &mut exchange.imported, value)
            .expect("no invariant reads a table")
    }
}
