//! Random SSA functions that use every operation, under divergent control flow and register pressure.

use crate::library::transcendental;
use crate::ops::AtomicOp;
use crate::ssa::{Builder, FunctionId, LanePattern, MemoryAccess, Module, Op, Ty, Value, Variable, Width};

pub const INVOCATIONS: u32 = 64;
/// The context has so many random words, and the job so many for each invocation.
pub const INPUT_WORDS: u32 = 32;
/// After its inputs, the job has so many words for each invocation to write.
pub const OUTPUT_WORDS: u32 = 160;

/// The words of the one private array, which all functions share.
pub const PRIVATE_WORDS: u32 = 4;

/// Floats stay apart from integers, since the bits of a NaN may differ between targets.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Bool,
    Int,
    Float,
    Double,
}

const KINDS: [Kind; 7] = [Kind::Bool, Kind::Int, Kind::Int, Kind::Float, Kind::Float, Kind::Float, Kind::Double];

pub fn interesting_word(random: &mut fastrand::Rng) -> u32 {
    let floats =
        [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, f32::INFINITY, f32::NAN, f32::MIN_POSITIVE, 1e-40, 3e38, 2147483648.0];
    match random.u32(..8) {
        0 => floats[random.usize(..floats.len())].to_bits(),
        1 => random.i32(-3..40) as u32,
        2 => random.u32(..),
        _ => (8.0 * random.f32() - 4.0).to_bits(),
    }
}

struct Generator<'a> {
    b: &'a Builder,
    random: fastrand::Rng,
    crosses_lanes: bool,
    invocation: Value,
    callees: &'a [FunctionId],
    variables: Vec<(Kind, Variable)>,
    values: Vec<(Kind, Value)>,
}

/// The kinds of a callee's parameters, after the invocation's number, and of its results.
const SIGNATURE: [Kind; 4] = [Kind::Bool, Kind::Int, Kind::Float, Kind::Double];

impl Kind {
    fn ty(self) -> Ty {
        match self {
            Self::Bool => Ty::Bool,
            Self::Int | Self::Float => Ty::B32,
            Self::Double => Ty::B64,
        }
    }
}

pub fn generate(seed: u64, crosses_lanes: bool) -> Module {
    let mut random = fastrand::Rng::with_seed(seed);
    let b = Builder::with_capacity(256);
    let mut callees = Vec::new();
    for _ in 0..random.u32(..3) {
        callees.push(generate_callee(&b, random.fork(), crosses_lanes, &callees));
    }
    b.reserve_private(PRIVATE_WORDS);
    generate_main(&b, random, crosses_lanes, &callees);
    b.finish_module()
}

fn generate_callee(b: &Builder, random: fastrand::Rng, crosses_lanes: bool, callees: &[FunctionId]) -> FunctionId {
    let caller = b.begin_callee();
    let invocation = b.add_parameter(Ty::B32);
    let variables = SIGNATURE.map(|kind| (kind, b.variable(b.add_parameter(kind.ty()))));
    let mut generator =
        Generator { b, random, crosses_lanes, invocation, callees, variables: variables.into(), values: Vec::new() };
    generator.statements(2, false);
    let results = variables.map(|(_, variable)| b.get(variable));
    b.end_callee(caller, &results)
}

fn generate_main(b: &Builder, random: fastrand::Rng, crosses_lanes: bool, callees: &[FunctionId]) {
    b.for_range(Value::ZERO, b.value(INVOCATIONS), b.lane_count(), &[], |first| {
        let invocation = b.add(first, b.lane_index());
        for word in 0..PRIVATE_WORDS {
            b.store(MemoryAccess::PRIVATE, b.private_address(0, word, Value::ZERO), 0, word);
        }
        let mut generator =
            Generator { b, random, crosses_lanes, invocation, callees, variables: Vec::new(), values: Vec::new() };
        for index in 0..generator.random.usize(KINDS.len()..48) {
            let kind = KINDS[index % KINDS.len()];
            let variable = b.variable(generator.leaf(kind));
            generator.variables.push((kind, variable));
        }
        generator.statements(3, false);
        for (&(kind, variable), row) in generator.variables.iter().zip(8..) {
            let value = b.get(variable);
            let without_nan = || b.select(b.is_nan(value), 7.0, value);
            let word = match kind {
                Kind::Bool => b.select(value, 1, 0),
                Kind::Int => value,
                Kind::Float => without_nan(),
                Kind::Double => b.xor(b.low(without_nan()), b.high(without_nan())),
            };
            use LanePattern::*;
            let pattern = [Contiguous, Gather, Pairs, Fours, LikelyContiguous][row as usize % 5];
            let address = b.offset(b.job(), b.shl(if pattern == Contiguous { first } else { invocation }, 2));
            b.store(MemoryAccess::OUTPUT.with_pattern(pattern), address, 4 * INVOCATIONS * (INPUT_WORDS + row), word);
        }
    });
}

impl Generator<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn own_word(&self) -> Value {
        self.b.offset(self.b.job(), self.b.shl(self.invocation, 2))
    }

    fn word(&mut self) -> Value {
        let (b, n) = (self.b, self.random.u32(..INPUT_WORDS - 16));
        match self.random.u32(..8) {
            0 | 1 => b.value(interesting_word(&mut self.random)),
            2 => b.load_invariant(Ty::B32, MemoryAccess::CONSTANT, b.context(), 4 * n),
            3 => b.load(Ty::B32, MemoryAccess::STORAGE, b.job(), 4 * n),
            4 => b.lookup(b.context(), 4 * n, b.and(self.invocation, 15)),
            _ => {
                let access = match self.random.bool() {
                    true => MemoryAccess::CONSTANT.with_width(self.pick(&[Width::Full, Width::B8, Width::B16])),
                    false => MemoryAccess::CONSTANT.with_pattern(self.pick(&[LanePattern::Pairs, LanePattern::Fours])),
                };
                b.load_invariant(Ty::B32, access, self.own_word(), 4 * INVOCATIONS * n)
            }
        }
    }

    fn leaf(&mut self, kind: Kind) -> Value {
        match kind {
            Kind::Bool => self.b.flt(self.word(), self.word()),
            Kind::Double if self.random.u32(..4) == 0 => {
                self.b.load_invariant(Ty::B64, MemoryAccess::CONSTANT, self.own_word(), 4)
            }
            Kind::Double => self.b.float_to_double(self.word()),
            _ => self.word(),
        }
    }

    fn operand(&mut self, kind: Kind, depth: u32) -> Value {
        let variables = self.variables.iter().filter(|each| each.0 == kind).map(|each| self.b.get(each.1));
        let known: Vec<Value> =
            self.values.iter().filter(|each| each.0 == kind).map(|each| each.1).chain(variables).collect();
        match self.random.u32(..6) {
            0 => self.leaf(kind),
            1..=3 if depth > 0 => self.expression(kind, depth - 1),
            _ => self.pick(&known),
        }
    }

    fn expression(&mut self, kind: Kind, depth: u32) -> Value {
        type Unary = fn(&Builder, Value) -> Value;
        type Binary = fn(&Builder, Value, Value) -> Value;
        use Builder as B;
        let b = self.b;
        let (x, y) = (self.operand(kind, depth), self.operand(kind, depth));
        let value = match (kind, self.random.u32(..12)) {
            (_, 0) => b.select(self.operand(Kind::Bool, depth), x, y),
            (Kind::Bool, 1) => b.not(x),
            (Kind::Bool, 2..=5) => self.pick::<Binary>(&[B::and, B::and, B::or, B::xor])(b, x, y),
            (Kind::Bool, 6..=8) => {
                let test = self.pick::<Binary>(&[B::eq, B::ne, B::lt, B::le, B::ult, B::ule]);
                test(b, self.operand(Kind::Int, depth), self.operand(Kind::Int, depth))
            }
            (Kind::Bool, choice) => {
                let (test, kind) = (
                    self.pick::<Binary>(&[B::feq, B::fne, B::flt, B::fle]),
                    [Kind::Float, Kind::Double][usize::from(choice == 9)],
                );
                test(b, self.operand(kind, depth), self.operand(kind, depth))
            }
            (Kind::Int, 1) => b.float_to_int(self.operand(Kind::Double, depth)),
            (Kind::Int, 2) => {
                self.pick::<Unary>(&[B::float_to_int, B::round_to_int])(b, self.operand(Kind::Float, depth))
            }
            (Kind::Int, 3) if self.crosses_lanes => b.quad_shuffle(x, [0; 4].map(|_| self.random.u32(..4))),
            (Kind::Int, 3 | 4) => self.pick::<Unary>(&[
                B::abs,
                B::not,
                |b, x| b.shr16(x, 9),
                |b, x| b.sar(x, 5),
                |b, x| b.shuffle_bytes(x, [Some(3), None, Some(0), Some(0)]),
            ])(b, x),
            (Kind::Int, 5) => {
                let ops: [Binary; 4] = [B::add16, B::sub16, B::mul_round16, |b, x, _| b.widen_bytes(x, 1)];
                self.pick(&ops)(b, x, y)
            }
            (Kind::Int, 6) => self.pick::<Binary>(&[B::shl, B::shr, B::sar])(b, x, b.and(y, 63)),
            (Kind::Int, 7) => self.pick::<Binary>(&[B::mul, B::mul_high_signed, B::mul_high_unsigned])(b, x, y),
            (Kind::Int, 8) => self.pick::<Binary>(&[B::min, B::max, B::umin, B::umax])(b, x, y),
            (Kind::Int, _) => self.pick::<Binary>(&[B::add, B::sub, B::and, B::or, B::xor])(b, x, y),
            (Kind::Float, 1) => b.int_to_float(self.operand(Kind::Int, depth)),
            (Kind::Float, 2) if self.random.bool() => transcendental::pow(b, x, y),
            (Kind::Float, 2) if self.random.bool() => transcendental::exp2(b, b.fmul(x, 40.0)),
            (Kind::Float, 2) => b.double_to_float(self.operand(Kind::Double, depth)),
            (Kind::Double, 1) => b.int_to_double(self.operand(Kind::Int, depth)),
            (_, 3 | 4) => {
                self.pick::<Unary>(&[B::fneg, B::fneg, B::fabs, B::fsqrt, B::floor, B::ceil, B::round, B::trunc])(b, x)
            }
            (_, 5 | 6) => b.fma(x, y, self.operand(kind, depth)),
            (_, 7) => self.pick::<Binary>(&[B::fmin, B::fmax, B::flesser, B::fgreater])(b, x, y),
            _ => self.pick::<Binary>(&[B::fadd, B::fsub, B::fmul, B::fdiv])(b, x, y),
        };
        self.values.push((kind, value));
        value
    }

    fn statements(&mut self, depth: u32, can_break: bool) {
        let (b, visible) = (self.b, self.values.len());
        for _ in 0..self.random.u32(..4 + 3 * depth) {
            match self.random.u32(..16) {
                0 | 1 if depth > 0 => {
                    b.begin_if(self.operand(Kind::Bool, 1));
                    self.statements(depth - 1, false);
                    b.begin_else();
                    if self.random.bool() {
                        self.statements(depth - 1, false);
                    }
                    b.end_if();
                }
                2 if depth > 0 => {
                    let carried: Vec<Variable> = self.variables.iter().map(|each| each.1).collect();
                    b.for_range(Value::ZERO, b.and(self.word(), 3), b.value(1), &carried, |counter| {
                        self.values.push((Kind::Int, counter));
                        self.statements(depth - 1, true);
                        self.values.pop();
                    });
                }
                3 | 4 if can_break => b.break_if(self.operand(Kind::Bool, 1)),
                5 | 6 => self.access_memory(),
                7 if !self.callees.is_empty() => self.call(),
                _ => {
                    let (kind, variable) = self.variables[self.random.usize(..self.variables.len())];
                    b.set(variable, self.expression(kind, 1));
                }
            }
        }
        self.values.truncate(visible);
    }

    fn call(&mut self) {
        let callee = self.callees[self.random.usize(..self.callees.len())];
        let mut arguments = vec![self.invocation];
        arguments.extend(SIGNATURE.map(|kind| self.operand(kind, 0)));
        let results = self.b.call(Op::Call, callee, &arguments);
        for (kind, result) in SIGNATURE.into_iter().zip(results) {
            let (_, variable) = self.variables.iter().rfind(|&&(each, _)| each == kind).unwrap();
            self.b.set(*variable, result);
        }
    }

    fn access_memory(&mut self) {
        use AtomicOp::*;
        let (b, word, compared) = (self.b, self.operand(Kind::Int, 1), self.operand(Kind::Int, 0));
        let own = b.offset(self.own_word(), 4 * INVOCATIONS * (INPUT_WORDS + self.random.u32(..8)));
        let private = match self.random.u32(..3) {
            0 => b.private_address(0, self.random.u32(..PRIVATE_WORDS), Value::ZERO),
            1 => b.private_address(0, self.random.u32(..3), b.and(self.invocation, 1)),
            _ => b.private_address(0, 0, b.and(compared, 3)),
        };
        let read = match self.random.u32(..5) {
            0 => {
                return b.store(
                    MemoryAccess::STORAGE.with_width(self.pick(&[Width::Full, Width::B8, Width::B16])),
                    own,
                    0,
                    word,
                );
            }
            1 => return b.store(MemoryAccess::PRIVATE, private, 0, word),
            2 => b.load(Ty::B32, MemoryAccess::PRIVATE, private, 0),
            3 => b.load(Ty::B32, MemoryAccess::STORAGE, own, 0),
            _ => {
                let ops = [Add, Subtract, Min, Max, MinUnsigned, MaxUnsigned, And, Or, Xor, Exchange, CompareSwap];
                b.atomic(self.pick(&ops), MemoryAccess::STORAGE, own, word, b.and(compared, 1))
            }
        };
        b.set(self.variables[1].1, read);
    }
}
