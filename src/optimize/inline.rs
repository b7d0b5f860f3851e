//! Inlines the functions that are small or are called once, and removes those that nothing calls.

use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::ssa::{Components, Function, FunctionId, Module, Op, Rewriter, Value};

/// A call takes about as long as so many instructions, since no register survives it.
const MAX_SMALL_FUNCTION_SIZE: usize = 32;

/// What becomes of a callee.
enum Fate {
    Unused,
    Inlined(Function),
    Kept(FunctionId),
}

pub fn run(mut module: Module) -> Module {
    if module.callees.is_empty() {
        return module;
    }
    let call_counts = count_calls(&module);
    let mut fates = PrimaryMap::new();
    for (id, callee) in std::mem::take(&mut module.callees) {
        if call_counts[id] == 0 {
            fates.push(Fate::Unused);
            continue;
        }
        let callee = rewrite_calls(&callee, &fates);
        let is_inlined = call_counts[id] == 1 || callee.insts.len() <= MAX_SMALL_FUNCTION_SIZE;
        fates.push(if is_inlined { Fate::Inlined(callee) } else { Fate::Kept(module.callees.push(callee)) });
    }
    module.main = rewrite_calls(&module.main, &fates);
    module
}

/// Counts only the calls that `main` reaches.
fn count_calls(module: &Module) -> SecondaryMap<FunctionId, u32> {
    let mut counts = SecondaryMap::new();
    let add_calls = |function: &Function, counts: &mut SecondaryMap<FunctionId, u32>| {
        for call in function.insts.values().filter(|inst| inst.op.is_call()) {
            counts[call.callee()] += 1;
        }
    };
    add_calls(&module.main, &mut counts);
    for (id, callee) in module.callees.iter().rev() {
        if counts[id] > 0 {
            add_calls(callee, &mut counts);
        }
    }
    counts
}

fn rewrite_calls(function: &Function, fates: &PrimaryMap<FunctionId, Fate>) -> Function {
    let count = function.insts.len();
    let mut rewriter = Rewriter::with_capacities(function, count, count);
    for (value, inst) in &function.insts {
        match inst.op.is_call().then(|| &fates[inst.callee()]) {
            Some(Fate::Inlined(callee)) => {
                let arguments = rewriter.map_operands(value);
                let results = rewriter.nest(callee, |nested| copy_body(nested, &arguments));
                rewriter.replace_tuple(value, results);
            }
            Some(Fate::Kept(id)) => {
                let call = rewriter.rebuild(value);
                rewriter.out.function[call] = rewriter.out.function[call].with_immediate(id.as_u32());
            }
            _ => _ = rewriter.rebuild(value),
        }
    }
    rewriter.finish()
}

/// Gives the results.
fn copy_body(rewriter: &mut Rewriter, arguments: &[Value]) -> Components {
    for (value, inst) in &rewriter.source.insts {
        match inst.op {
            Op::Return => return rewriter.map_operands(value),
            Op::Parameter => rewriter.replace(value, arguments[inst.immediate() as usize]),
            _ => rewriter.rebuild(value),
        };
    }
    Components::new()
}
