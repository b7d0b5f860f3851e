//! Runs a module for one invocation, without passes or masks.

use super::generate::{INPUT_WORDS, INVOCATIONS, OUTPUT_WORDS};
use crate::interpreter::combine;
use crate::ssa::{Function, LanePattern, Module, Op, Scopes, Value, Width};

/// An address is an index into the memory, which holds the job, the uniforms and the private words.
const CONTEXT_ADDRESS: u64 = (4 * INVOCATIONS * (INPUT_WORDS + OUTPUT_WORDS)) as u64;
const PRIVATE_ADDRESS: u64 = CONTEXT_ADDRESS + 4 * INPUT_WORDS as u64;

pub struct Invocation<'a> {
    pub module: &'a Module,
    pub index: u32,
    pub memory: &'a mut [u8],
}

struct Frame<'a> {
    function: &'a Function,
    arguments: &'a [u64],
    values: cranelift_entity::SecondaryMap<Value, u64>,
    /// The results of the latest call, whose projections follow it.
    results: Vec<u64>,
}

impl Frame<'_> {
    fn read_operands(&self, value: Value) -> Vec<u64> {
        self.function.operands(value).iter().map(|&operand| self.values[operand]).collect()
    }
}

impl Invocation<'_> {
    pub fn call(&mut self, function: &Function, arguments: &[u64]) -> Vec<u64> {
        let scopes = Scopes::of(function);
        let mut frame = Frame { function, arguments, values: function.create_map(0), results: Vec::new() };
        for value in function.values() {
            frame.values[value] = function.constant(value).unwrap_or(0);
        }
        let mut next = Value::FALSE;
        while let Some(inst) = function.insts.get(next) {
            let value = next;
            next = value.plus(1);
            match inst.op {
                Op::Return => return frame.read_operands(value),
                op if op.is_marker() => next = self.follow_marker(&mut frame, &scopes, value).plus(1),
                op if op.is_phi() => {}
                _ => frame.values[value] = self.evaluate(&mut frame, value),
            }
        }
        Vec::new()
    }

    /// Gives the marker after which control goes on.
    fn follow_marker(&mut self, frame: &mut Frame, scopes: &Scopes, marker: Value) -> Value {
        let function = frame.function;
        let holds = frame.values[function[marker].args[0]] != 0;
        let (related, holder) = (&scopes[scopes.related(marker)], &scopes[scopes.holder(marker)]);
        let (target, edge) = match function[marker].op {
            Op::If if !holds => (related.end, 0),
            Op::Else => (related.end, 0),
            Op::EndIf => (marker, 1),
            Op::Break if holds => (holder.end, holder.breaks.partition_point(|&earlier| earlier < marker)),
            Op::EndLoop => (related.start, 1),
            _ => (marker, 0),
        };
        // Per-draw values are visible even from an arm that did not run.
        for skipped in marker.up_to(target).filter(|&each| function[each].is_unpinned()) {
            frame.values[skipped] = self.evaluate(frame, skipped);
        }
        let arriving: Vec<u64> = function.phis_after(target).map(|phi| frame.read_operands(phi)[edge]).collect();
        for (phi, bits) in function.phis_after(target).zip(arriving) {
            frame.values[phi] = bits;
        }
        target
    }

    fn evaluate(&mut self, frame: &mut Frame, value: Value) -> u64 {
        let inst = &frame.function[value];
        let mut operands = frame.read_operands(value);
        if inst.op == Op::Call {
            frame.results = self.call(&self.module.callees[inst.callee()], &operands);
            return 0;
        }
        operands.resize(4, 0);
        let (a, b, immediate) = (operands[0], operands[1], u64::from(inst.immediate()));
        let size = match inst.access.width {
            Width::B8 => 1,
            Width::B16 => 2,
            Width::Full => 4 * inst.ty.word_count() as usize,
        };
        let lane_bytes = if inst.access.pattern == LanePattern::Contiguous { 4 * u64::from(self.index) } else { 0 };
        match inst.op {
            Op::Const => immediate,
            Op::Job | Op::Undefined => 0,
            Op::Context => CONTEXT_ADDRESS,
            Op::Private => PRIVATE_ADDRESS + immediate * u64::from(INVOCATIONS),
            Op::LaneIndex => self.index.into(),
            Op::LaneCount => INVOCATIONS.into(),
            Op::Parameter => frame.arguments[immediate as usize],
            Op::Projection => frame.results[immediate as usize],
            Op::Offset => a + b,
            Op::Lookup => self.read(a + immediate + 4 * b, size),
            Op::InvariantLoad | Op::Load => self.read(a + immediate + lane_bytes, size),
            Op::Store => self.replace(a + immediate + lane_bytes, size, b),
            op if let Some(atomic) = op.as_atomic() => {
                let combined = combine(atomic, self.read(a, size) as u32, b as u32, operands[3] as u32);
                self.replace(a, size, combined.into())
            }
            _ => frame.function.form(inst).dispatch([a, b, operands[2]]).unwrap(),
        }
    }

    fn read(&self, address: u64, size: usize) -> u64 {
        self.memory[address as usize..][..size].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    /// Gives the bits from before.
    fn replace(&mut self, address: u64, size: usize, bits: u64) -> u64 {
        let old_bits = self.read(address, size);
        self.memory[address as usize..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
        old_bits
    }
}
