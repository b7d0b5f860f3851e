//! Checks the invariants of the IR. Debug builds do so after each pass.

use super::ir::{Function, Inst, Module, Value};
use super::memory::{AddressSpace, MemoryAccess};
use super::operation::Op;
use super::scopes::{Point, Scopes};
use super::types::Ty;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("instruction {} (`{}`) {violation}", value.as_u32(), op.name())]
pub struct VerifyError {
    value: Value,
    op: Op,
    violation: Violation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
enum Violation {
    #[error("is not allowed at this position")]
    Misplaced,
    #[error("is the last, inside an arm or a loop")]
    Unterminated,
    #[error("does not have one operand for each break of its loop")]
    BreakCount,
    #[error("uses a value that is not visible")]
    Invisible,
    #[error("has an operand or a result of the wrong type")]
    Type,
    #[error("has a memory access that does not suit its operation")]
    Access,
    #[error("does not match the signature of its function or its callee")]
    Signature,
}

pub fn verify(module: &Module) -> Result<(), VerifyError> {
    // A function may call those before it.
    for (function, callee_count) in module.functions().zip(0..).chain([(&module.preamble, 0)]) {
        let fail = |(value, violation)| VerifyError { value, op: function[value].op, violation };
        check_nesting(function).map_err(fail)?;
        let verifier = Verifier { module, function, scopes: Scopes::of(function), callee_count };
        for value in function.values() {
            verifier.check_inst(value).map_err(|violation| fail((value, violation)))?;
        }
    }
    Ok(())
}

fn require(holds: bool, violation: Violation) -> Result<(), Violation> {
    holds.then_some(()).ok_or(violation)
}

/// Markers nest, an `If` has its `Else`, a break stands directly in its loop, and phis directly follow their marker.
fn check_nesting(function: &Function) -> Result<(), (Value, Violation)> {
    let (mut open, mut expected_phi) = (Vec::new(), None);
    for (value, inst) in &function.insts {
        let is_allowed = match inst.op {
            Op::Else => open.pop() == Some(Op::If),
            Op::EndIf => open.pop() == Some(Op::Else),
            Op::EndLoop => open.pop() == Some(Op::Loop),
            Op::Return => value.plus(1) == function.next_value(),
            op if op.is_break() => open.last() == Some(&Op::Loop),
            op => !op.is_phi() || expected_phi == Some(op),
        };
        require(is_allowed, Violation::Misplaced).map_err(|violation| (value, violation))?;
        if inst.op.starts_scope() {
            open.push(inst.op);
        }
        expected_phi = match inst.op {
            Op::EndIf => Some(Op::Phi),
            Op::Loop => Some(Op::LoopPhi),
            Op::EndLoop => Some(Op::ExitPhi),
            op => expected_phi.filter(|_| op.is_phi() || op == Op::Copy),
        };
    }
    let last = function.values().next_back().unwrap_or_default();
    require(open.is_empty(), Violation::Unterminated).map_err(|violation| (last, violation))
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    scopes: Scopes,
    callee_count: usize,
}

impl Verifier<'_> {
    fn check_inst(&self, value: Value) -> Result<(), Violation> {
        let (function, scopes) = (self.function, &self.scopes);
        let (inst, operands) = (&function[value], function.operands(value));
        if inst.op == Op::ExitPhi {
            require(operands.len() == scopes[scopes.related(value)].breaks.len(), Violation::BreakCount)?;
        }
        for (index, &operand) in operands.iter().enumerate() {
            let Point { at, .. } = scopes.find_use(function, value, index);
            let is_in_scope = function[operand].is_unpinned() || at <= scopes[scopes.holder(operand)].end;
            require(is_in_scope && (operand < at || function[operand].is_unpinned()), Violation::Invisible)?;
        }
        require(self.has_right_types(value), Violation::Type)?;
        require(has_right_access(inst), Violation::Access)?;
        require(self.matches_signature(value), Violation::Signature)
    }

    fn has_right_types(&self, value: Value) -> bool {
        let inst = &self.function[value];
        let mut operand_types = self.function.operands(value).iter().map(|&operand| self.function[operand].ty);
        if inst.op == Op::ExitPhi {
            return operand_types.all(|ty| ty == inst.ty);
        }
        let operands = inst.op.operand_types().iter().copied().zip(operand_types);
        let mut generic_type = None;
        operands
            .chain([(inst.op.result_type(), inst.ty)])
            .all(|(rule, ty)| rule.admits(ty) && (!rule.is_generic() || *generic_type.get_or_insert(ty) == ty))
    }

    fn matches_signature(&self, value: Value) -> bool {
        let (function, inst) = (self.function, &self.function[value]);
        let operand_types = || function.operands(value).iter().map(|&operand| &function[operand].ty);
        let find_callee = |call: &Inst| {
            self.module.callees.get(call.callee()).filter(|_| (call.immediate() as usize) < self.callee_count)
        };
        let index = inst.immediate() as usize;
        match inst.op {
            Op::Parameter => function.parameters.get(index) == Some(&inst.ty),
            Op::Return => operand_types().eq(&function.results),
            Op::Call | Op::PureCall => find_callee(inst).is_some_and(|callee| operand_types().eq(&callee.parameters)),
            Op::Projection if function[inst.args[0]].op == Op::LoadSquare => inst.ty == Ty::B32 && index < 4,
            Op::Projection => {
                find_callee(&function[inst.args[0]]).is_some_and(|callee| callee.results.get(index) == Some(&inst.ty))
            }
            Op::Yield => self.callee_count == self.module.callees.len(),
            _ => true,
        }
    }
}

fn has_right_access(inst: &Inst) -> bool {
    match inst.op.accesses_memory() {
        true => (inst.access.address_space == AddressSpace::Constant) == (inst.op == Op::InvariantLoad),
        false => inst.access == MemoryAccess::CONSTANT,
    }
}

#[cfg(test)]
mod tests {
    use super::{Violation, verify};
    use crate::ssa::parse;

    #[test]
    fn each_violation_is_found() {
        let cases = [
            ("break true", Violation::Misplaced),
            ("if true", Violation::Unterminated),
            ("loop \n break true \n end_loop \n s0: b32 = exit_phi 1, 2", Violation::BreakCount),
            ("if true \n v0: b32 = lane_index \n else \n end_if \n v1: b32 = add v0, 1", Violation::Invisible),
            ("v0: b32 = lane_index \n v1: b32 = fadd v0, 1.0lf", Violation::Type),
            ("s0: pointer = job \n store s0, 1, true", Violation::Access),
            ("v0: tuple = call #0", Violation::Signature),
        ];
        for (body, expected) in cases {
            let module = parse(&format!("main {{\n{body}\n}}")).unwrap();
            assert_eq!(verify(&module).unwrap_err().violation, expected, "{body}");
        }
    }
}
