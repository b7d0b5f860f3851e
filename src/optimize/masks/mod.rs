//! Turns control flow that differs by lane into masks and selects, so that every branch that remains is a real one.
//! A function that is called gets the mask of its active lanes as a last parameter.

mod branches;
mod loops;
mod state;

use self::state::Masker;
use crate::ssa::{AccessFlags, Function, Inst, LanePattern, Op, Ty, Uniformity, Value};

pub fn run(function: Function) -> Function {
    let mut masker = Masker::new(&function);
    let mut branches = Vec::new();
    let mut loops = Vec::new();
    for (value, inst) in &function.insts {
        const NESTING: &str = "the verifier has checked the nesting";
        match inst.op {
            _ if inst.uniformity == Uniformity::Constant => {}
            Op::If => branches.push(masker.begin_if(value)),
            Op::Else => masker.begin_else(branches.last_mut().expect(NESTING), value),
            Op::EndIf => masker.end_if(branches.pop().expect(NESTING), value),
            Op::Loop => loops.push(masker.begin_loop(value)),
            Op::Break | Op::BreakDead => masker.leave_loop(loops.last_mut().expect(NESTING), value),
            Op::EndLoop => masker.end_loop(loops.pop().expect(NESTING)),
            Op::Phi | Op::LoopPhi | Op::ExitPhi => {}
            _ => {
                let replacement = masker.rewrite(value);
                masker.rewriter.replace(value, replacement);
            }
        }
    }
    masker.rewriter.finish()
}

impl Masker<'_> {
    #[inline]
    fn rewrite(&mut self, value: Value) -> Value {
        self.track_defined_lanes(value);
        let mut inst = self.rewriter.map_inst(value);
        let first = inst.args[0];
        let out = &mut self.rewriter.out;
        match inst.op {
            Op::Copy => first,
            Op::Select if first == Value::TRUE => inst.args[1],
            Op::Active => self.active,
            Op::Any => {
                let lanes = self.and(self.active, first);
                self.any(lanes)
            }
            Op::AnyLane => self.any(first),
            Op::QuadShuffle if inst.uniformity < Uniformity::Lane => first,
            Op::QuadShuffle => {
                // Inactive lanes must show their neighbours the same thing on every target.
                inst.args[0] = self.select(self.defined_lanes[value], first, Value::ZERO);
                self.rewriter.out.append(inst)
            }
            Op::Lookup if inst.uniformity < Uniformity::Lane => out.lookup_as_load(&inst),
            // Masks are made of these, and should be merged with them.
            Op::Not | Op::And if inst.ty == Ty::Bool => out.emit(inst),
            Op::Call | Op::PureCall => {
                let arguments = self.rewriter.map_operands(value);
                self.rewriter.out.function.push_pooled(inst, arguments.into_iter().chain([self.active]))
            }
            Op::Return => self.rewriter.copy(value),
            op if op.accesses_memory() => self.rewrite_access(inst),
            _ => out.append(inst),
        }
    }

    fn rewrite_access(&mut self, mut inst: Inst) -> Value {
        if inst.op.writes_memory() && !inst.access.flags.contains(AccessFlags::INITIALIZES) {
            inst.args[2] = self.active;
        }
        let [address, word, lanes, _] = inst.args;
        let out = &mut self.rewriter.out;
        let is_divergent = out.function[address].uniformity == Uniformity::Lane;
        let is_masked = inst.op == Op::Store && lanes != Value::TRUE;
        match inst.access.pattern {
            LanePattern::Contiguous if is_divergent => {
                let lane = out.op(Op::LaneIndex, Ty::B32, &[]);
                let lane_bytes = out.with_constant(Op::ShiftLeft, lane, 2);
                inst.args[0] = out.op(Op::Offset, Ty::Pointer, &[address, lane_bytes]);
                inst.access.pattern = LanePattern::Gather;
            }
            LanePattern::Contiguous if is_masked => {
                let load = Inst::new(Op::Load, Ty::B32, &[address]).with_immediate(inst.immediate());
                let old_word = out.function.push(load.with_access(inst.access));
                inst.args[1] = self.select(lanes, word, old_word);
                inst.args[2] = Value::TRUE;
            }
            LanePattern::Pairs | LanePattern::Fours | LanePattern::QuadRows if is_masked || !is_divergent => {
                inst.access.pattern = LanePattern::Gather;
            }
            _ => {}
        }
        self.rewriter.out.function.push(inst)
    }
}
