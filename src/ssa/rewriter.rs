//! How a pass changes a function: it copies instructions in the order that it likes, and leaves out, replaces or inserts
//! what it likes on the way.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use super::emitter::Emitter;
use super::ir::{Components, Function, Inst, Value};
use super::operation::Op;
use super::types::Uniformity;

pub struct Rewriter<'a> {
    pub source: &'a Function,
    /// What a pass emits here is inserted after the last instruction that it copied.
    pub out: Emitter,
    replacements: SecondaryMap<Value, PackedOption<Value>>,
    /// The elements of each tuple that was replaced by separate values.
    tuples: FxHashMap<Value, Components>,
    /// The copied phis of each open loop, whose second operands are still to come.
    open_loops: Vec<Vec<Value>>,
    /// Where the source's tables start among those of `out`.
    table_start: u32,
}

impl<'a> Rewriter<'a> {
    /// Starts a function with the source's parameters and results.
    pub fn new(source: &'a Function) -> Self {
        Self::with_capacities(source, source.insts.len() + 16, 64)
    }

    /// The same, with the guesses of [`Emitter::with_capacities`].
    pub fn with_capacities(source: &'a Function, instruction_count: usize, numbered_count: usize) -> Self {
        let mut out = Emitter::with_capacities(instruction_count, numbered_count);
        out.function.parameters.clone_from(&source.parameters);
        out.function.results.clone_from(&source.results);
        Self::append_to(source, out)
    }

    /// Copies into a function that has instructions already.
    pub fn append_to(source: &'a Function, mut out: Emitter) -> Self {
        let table_start = out.function.tables.len() as u32;
        out.function.tables.extend(&source.tables);
        let mut replacements = source.create_map(PackedOption::default());
        for value in [Value::FALSE, Value::TRUE, Value::ZERO] {
            replacements[value] = value.into();
        }
        Self { source, out, replacements, tuples: FxHashMap::default(), open_loops: Vec::new(), table_start }
    }

    pub fn finish(self) -> Function {
        self.out.function
    }

    /// Runs `emit` on a rewriter of another function that appends to this one's output.
    pub fn nest<T>(&mut self, source: &Function, emit: impl FnOnce(&mut Rewriter) -> T) -> T {
        let out = std::mem::replace(&mut self.out, Emitter::with_capacities(0, 0));
        let mut nested = Rewriter::append_to(source, out);
        let result = emit(&mut nested);
        self.out = nested.out;
        result
    }

    /// What stands for a value of the source. A constant need not have been copied.
    #[inline]
    pub fn get(&mut self, value: Value) -> Value {
        self.replacements[value].expand().unwrap_or_else(|| self.import(value))
    }

    #[cold]
    fn import(&mut self, value: Value) -> Value {
        debug_assert!(self.source[value].uniformity == Uniformity::Constant, "{value} is used before it is copied");
        let constant = self.out.import(self.source, value);
        self.replace(value, constant)
    }

    pub fn is_replaced(&self, value: Value) -> bool {
        self.replacements[value].is_some()
    }

    /// Makes later instructions use `replacement` for `value`, and gives it back.
    #[inline]
    pub fn replace(&mut self, value: Value, replacement: Value) -> Value {
        self.replacements[value] = replacement.into();
        replacement
    }

    /// Makes each projection of `tuple` one of `elements`.
    pub fn replace_tuple(&mut self, tuple: Value, elements: Components) {
        self.tuples.insert(tuple, elements);
    }

    /// The source's instruction with its operands replaced, unless they are pooled.
    #[inline]
    pub fn map_inst(&mut self, value: Value) -> Inst {
        let mut inst = self.source[value];
        for operand in &mut inst.args[..inst.op.arity()] {
            *operand = self.get(*operand);
        }
        if inst.op == Op::Table { inst.with_immediate(inst.immediate() + self.table_start) } else { inst }
    }

    pub fn map_operands(&mut self, value: Value) -> Components {
        self.source.operands(value).iter().map(|&operand| self.get(operand)).collect()
    }

    /// Copies an instruction with its uniformity, which stays right if no operand has become more or less uniform.
    #[inline]
    pub fn copy(&mut self, value: Value) -> Value {
        let inst = &self.source[value];
        let copy = if inst.op.is_pure() && !matches!(inst.op, Op::Copy | Op::Projection) {
            if inst.uniformity == Uniformity::Constant {
                return self.get(value);
            }
            let inst = self.map_inst(value);
            self.out.function.insts.push(inst)
        } else {
            let copy = self.rebuild_special(value);
            if !inst.op.is_pure() {
                self.out.function[copy].uniformity = inst.uniformity;
            }
            copy
        };
        self.replace(value, copy)
    }

    /// Copies an instruction through folding, simplification and value numbering. Uniformity is inferred again, so a
    /// function with loops then needs the pass `uniformity`.
    #[inline]
    pub fn rebuild(&mut self, value: Value) -> Value {
        let inst = &self.source[value];
        let rebuilt = if inst.uniformity == Uniformity::Constant {
            self.get(value)
        } else if inst.op.is_marker() || inst.op.is_phi() || inst.op.has_pooled_operands() || inst.op == Op::Projection
        {
            self.rebuild_special(value)
        } else {
            let inst = self.map_inst(value);
            self.out.emit(inst)
        };
        self.replace(value, rebuilt)
    }

    fn rebuild_special(&mut self, value: Value) -> Value {
        let inst = self.source[value];
        let first = inst.args[0];
        match inst.op {
            Op::Copy => self.get(first),
            Op::Projection if let Some(elements) = self.tuples.get(&first) => elements[inst.immediate() as usize],
            Op::LoopPhi => {
                let initial = self.get(first);
                self.open_loops.last_mut().expect("a loop phi follows its loop").push(value);
                self.out.function.push(Inst::new(Op::LoopPhi, inst.ty, &[initial, initial]))
            }
            op if op.is_marker() => self.rebuild_marker(value),
            op if op.has_pooled_operands() => {
                let operands = self.map_operands(value);
                self.out.function.push_pooled(inst, operands)
            }
            _ => {
                let inst = self.map_inst(value);
                self.out.function.push(inst)
            }
        }
    }

    fn rebuild_marker(&mut self, marker: Value) -> Value {
        let source = self.source;
        // Nothing may come between a marker and its phis, so the constants that they use go first.
        for phi in source.phis_after(marker) {
            for &operand in source.operands(phi).iter().filter(|&&each| source[each].uniformity == Uniformity::Constant)
            {
                self.get(operand);
            }
        }
        let inst = self.map_inst(marker);
        if inst.op == Op::Loop {
            self.open_loops.push(Vec::new());
        } else if inst.op == Op::EndLoop {
            for phi in self.open_loops.pop().unwrap_or_default() {
                let (copy, next) = (self.get(phi), self.get(source[phi].args[1]));
                self.out.function[copy].args[1] = next;
            }
        }
        self.out.marker(inst.op, &inst.args[..inst.op.arity()])
    }
}
