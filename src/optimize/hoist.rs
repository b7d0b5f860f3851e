//! Moves per-draw values to the preamble, and leaves references to its results.

use crate::ssa::{Emitter, Function, Inst, Module, Op, Rewriter, Ty, Uniformity, Value};

pub fn run(mut module: Module) -> Module {
    let mut preamble = Emitter::with_capacities(256, 32);
    for function in module.callees.values_mut().chain([&mut module.main]) {
        let mut rewriter = Rewriter::append_to(function, preamble);
        let references = copy_per_draw_values(&mut rewriter, &mut module.hoisted_words);
        preamble = rewriter.out;
        // Nothing moves, so replacing the instructions is enough.
        for (value, reference) in references {
            function[value] = reference;
        }
        function.tables.clear();
    }
    Module { preamble: preamble.function, ..module }
}

/// Gives what stands for each of them from now on.
fn copy_per_draw_values(rewriter: &mut Rewriter, hoisted_words: &mut u32) -> Vec<(Value, Inst)> {
    let function = rewriter.source;
    let is_read = find_values_read_outside(function);
    let mut references = Vec::new();
    for (value, inst) in function.insts.iter().filter(|(_, inst)| inst.uniformity == Uniformity::Draw) {
        let result = match inst.op {
            // These have simpler forms now that their operands are known to be uniform.
            Op::Copy | Op::Lookup | Op::QuadShuffle => rewriter.rebuild(value),
            _ => {
                let inst = rewriter.map_inst(value);
                let copy = rewriter.out.append(inst);
                rewriter.replace(value, copy)
            }
        };
        let mut reference = Inst::new(Op::Undefined, inst.ty, &[]);
        if is_read[value] {
            rewriter.out.function.push(Inst::new(Op::SetHoisted, Ty::None, &[result]).with_immediate(*hoisted_words));
            reference =
                Inst { op: Op::Hoisted, uniformity: Uniformity::Batch, ..reference }.with_immediate(*hoisted_words);
            *hoisted_words += inst.ty.word_count();
        }
        references.push((value, reference));
    }
    references
}

fn find_values_read_outside(function: &Function) -> cranelift_entity::SecondaryMap<Value, bool> {
    let mut is_read = function.create_map(false);
    for user in function.values().filter(|&user| function[user].uniformity > Uniformity::Draw) {
        for &operand in function.operands(user) {
            is_read[operand] = true;
        }
    }
    is_read
}
