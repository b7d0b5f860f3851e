//! Passes arguments and results through private memory, so that a call is only a jump that comes back.
//!
//! No function is active twice at once, so each has one fixed area. This comes after masks, and stores all lanes.

use cranelift_entity::PrimaryMap;

use crate::ssa::{Components, Emitter, Function, FunctionId, Inst, MemoryAccess, Module, Op, Rewriter, Ty, Value};

/// Each value's type, and where in private memory it is passed.
type Slots = Vec<(Ty, u32)>;

#[derive(Default)]
struct Signature {
    parameters: Slots,
    results: Slots,
}

pub fn run(mut module: Module) -> Module {
    if module.callees.is_empty() {
        return module;
    }
    let mut reserve = |&ty: &Ty| {
        let start = module.private_bytes;
        module.private_bytes += 4 * ty.word_count();
        (ty, start)
    };
    let signatures: PrimaryMap<FunctionId, Signature> = (module.callees.values())
        .map(|callee| Signature {
            parameters: callee.parameters.iter().map(&mut reserve).collect(),
            results: callee.results.iter().map(&mut reserve).collect(),
        })
        .collect();
    for (id, callee) in &mut module.callees {
        *callee = lower_function(callee, &signatures[id], &signatures);
    }
    module.main = lower_function(&module.main, &Signature::default(), &signatures);
    module
}

fn lower_function(function: &Function, own: &Signature, signatures: &PrimaryMap<FunctionId, Signature>) -> Function {
    let mut rewriter = Rewriter::new(function);
    for (value, inst) in &function.insts {
        match inst.op {
            Op::Parameter => {
                let argument = load_value(&mut rewriter.out, own.parameters[inst.immediate() as usize]);
                rewriter.replace(value, argument);
            }
            Op::Return => store_operands(&mut rewriter, value, &own.results),
            Op::Call | Op::PureCall => {
                let callee = &signatures[inst.callee()];
                store_operands(&mut rewriter, value, &callee.parameters);
                let results: Components =
                    callee.results.iter().map(|&slot| load_value(&mut rewriter.out, slot)).collect();
                rewriter.replace_tuple(value, results);
            }
            _ => _ = rewriter.copy(value),
        }
    }
    Function { parameters: Vec::new(), results: Vec::new(), ..rewriter.finish() }
}

/// Stores the operands of a call or a return, and appends it without them.
fn store_operands(rewriter: &mut Rewriter, value: Value, slots: &Slots) {
    for (operand, &(ty, start)) in rewriter.map_operands(value).into_iter().zip(slots) {
        let out = &mut rewriter.out;
        let words: Components = match ty {
            Ty::B64 => [Op::Low, Op::High].map(|half| out.op(half, Ty::B32, &[operand])).into(),
            Ty::Bool => {
                let all_bits = out.word(u32::MAX);
                [out.op(Op::Select, Ty::B32, &[operand, all_bits, Value::ZERO])].into()
            }
            _ => [operand].into(),
        };
        for (word, index) in words.into_iter().zip(0..) {
            let address = emit_address(out, start + 4 * index);
            out.emit(Inst::new(Op::Store, Ty::None, &[address, word, Value::TRUE]).with_access(MemoryAccess::PRIVATE));
        }
    }
    let inst = rewriter.source[value];
    // It now reads and writes its caller's memory.
    let op = if inst.op == Op::PureCall { Op::Call } else { inst.op };
    rewriter.out.function.push_pooled(Inst { op, ..inst }, []);
}

fn load_value(out: &mut Emitter, (ty, start): (Ty, u32)) -> Value {
    let mut load_word = |index: u32| {
        let address = emit_address(out, start + 4 * index);
        out.emit(Inst::new(Op::Load, Ty::B32, &[address]).with_access(MemoryAccess::PRIVATE))
    };
    let first = load_word(0);
    match ty {
        Ty::B64 => {
            let second = load_word(1);
            out.op(Op::Pack, ty, &[first, second])
        }
        Ty::Bool => out.op(Op::Less, ty, &[first, Value::ZERO]),
        _ => first,
    }
}

fn emit_address(out: &mut Emitter, start: u32) -> Value {
    out.number(Inst::new(Op::Private, Ty::Pointer, &[]).with_immediate(start))
}
