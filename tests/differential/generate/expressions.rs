//! Expressions without side effects, whose results are defined for all operands.

use super::Generator;
use super::types::{BOOL, INT, Scalar, Type, UINT};
use crate::shrink::replaceable;

// In a pattern `Y` is the type and `@` an operand of it. `#`, `$` and `` ` `` are an int, a uint and a bool. `V` is a
// Boolean vector of the same size, and `N` a numeric one.
// `bitCount` never meets `sign` directly, because Mesa 26.2 gives 64 for `bitCount(sign(-7))`.
#[rustfmt::skip]
const INTEGER: &[&str] = &[
    "(@ + @)", "(@ + @)", "(@ - @)", "(@ * @)", "(@ ^ @)", "(@ ^ @)", "(@ & @)", "(@ | @)", "(~@)", "(-@)",
    "(@ << (# & 31))", "(@ >> ($ & 31u))", "(@ >> 3)", "(@ << 2)", "(@ * Y(9))", "(@ * Y(16))", "min(@, @)",
    "max(@, @)", "clamp(@, Y(3), Y(900))", "(@ / ((@ & Y(0xfff)) + Y(1)))", "(@ / Y(7))", "(@ / Y(8))",
    "((@ & Y(0x7fffffff)) % ((@ & Y(0xff)) + Y(1)))", "((@ & Y(0x7fffffff)) % Y(10))", "(` ? @ : @)", "mix(@, @, V)",
    "Y(N)", "Y(N)", "Y(V)", "Y(bitCount(@ ^ Y(5)))", "Y(findMSB(@))", "Y(findLSB(@))", "bitfieldReverse(@)",
    "bitfieldExtract(@, # & 15, # & 15)", "bitfieldInsert(@, @, # & 15, # & 15)",
];
const SIGNED: &[&str] = &["abs(@)", "sign(@)", "(@ / -5)"];
#[rustfmt::skip]
const FLOATING: &[&str] = &[
    "(@ + @)", "(@ - @)", "(@ * @)", "(@ * @ + @)", "(@ - @ * @)", "(@ / @)", "(-@)", "abs(@)", "sign(@)", "min(@, @)",
    "max(@, @)", "clamp(@, @, @)", "clamp(@, 0.0, 1.0)", "floor(@)", "ceil(@)", "fract(@)", "trunc(@)", "roundEven(@)",
    "mod(@, @)", "mix(@, @, @)", "mix(@, @, V)", "step(@, @)", "smoothstep(@, @, @)", "sqrt(abs(@))", "fma(@, @, @)",
    "inversesqrt(@)", "Y(dot(@, @))", "Y(length(@))", "normalize(@)", "(` ? @ : @)", "Y(N)", "Y(N)", "Y(V)",
    "(Y(N) / 1024.0)", "(@ * 0.0)", "(@ + 0.0)", "(@ * 1.0)", "(@ / 3.0)",
];
#[rustfmt::skip]
const TRANSCENDENTAL: &[&str] = &[
    "sin(@)", "cos(@)", "exp2(@)", "log2(abs(@))", "pow(abs(@), @)", "pow(abs(@), Y(3.0))", "tanh(@)", "acos(fract(@))",
];
#[rustfmt::skip]
const CONDITION: &[&str] = &[
    "(N < N)", "(N <= N)", "(N > N)", "(N >= N)", "(N == N)", "(N != N)", "((# & 1) == 0)",
    "(($ & 6u) != 2u)", "(` && `)", "(` || `)", "(` ^^ `)", "(!`)", "(` == `)", "(` ? ` : `)", "bool(# & 4)",
    "any(bvec2(`, `))",
];
#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "lessThan(N, N)", "greaterThanEqual(N, N)", "notEqual(N, N)", "not(@)", "equal(@, @)", "mix(@, @, @)",
];
const MATRIX: &[&str] = &["(@ * @)", "(@ + @)", "transpose(@)", "(` ? @ : @)"];

impl Generator {
    pub(super) fn value(&mut self, ty: &Type, depth: u32) -> String {
        self.cost += self.repeats;
        let text = if depth == 0 || self.one_in(6) { self.leaf(ty) } else { self.operation(ty, depth - 1) };
        if let Type::Vector(..) | Type::Matrix(..) = ty { replaceable(&text, &format!("{ty}(1)")) } else { text }
    }

    /// Half the time it depends only on values that start the same in all invocations.
    pub(super) fn mixed_value(&mut self, ty: &Type, depth: u32) -> String {
        let is_uniform = self.one_in(2);
        self.value_with(is_uniform, ty, depth)
    }

    pub(super) fn value_with(&mut self, only_uniform: bool, ty: &Type, depth: u32) -> String {
        let outer = self.only_uniform;
        self.only_uniform |= only_uniform;
        let value = self.value(ty, depth);
        self.only_uniform = outer;
        value
    }

    fn leaf(&mut self, ty: &Type) -> String {
        if (ty.is_large() || !self.one_in(6))
            && let Some((lvalue, _)) = self.generate_lvalue(ty, false)
        {
            return lvalue;
        }
        match *ty {
            BOOL if !self.one_in(4) => format!("(({} & 2) == 0)", self.value(&INT, 0)),
            Type::Vector(Scalar::Float | Scalar::Double, 1) if self.one_in(2) => {
                format!("({ty}({} % 1000u) / 64.0)", self.value(&UINT, 0))
            }
            Type::Vector(scalar, 1) => self.literal(scalar),
            _ => self.constructor(ty, 0),
        }
    }

    pub(super) fn literal(&mut self, scalar: Scalar) -> String {
        let edge = self.pick(&[0, 1, 2, -1, 31, 32, 255, 65536, i32::MAX, i32::MIN]);
        let (small, any) = (self.random.i32(-4..20), self.random.i32(..));
        let number = self.pick(&[edge, small, small, any]);
        match scalar {
            Scalar::Int => format!("{number:#x}"),
            Scalar::Uint => format!("{}u", number as u32),
            Scalar::Bool => (any < 0).to_string(),
            Scalar::Float if self.one_in(12) => self.pick(&["1e-37", "3e37", "(-0.0)", "0.1"]).into(),
            Scalar::Float => format!("({:?})", number as f32 / 4.0),
            Scalar::Double => format!("({:?}lf)", f64::from(number) / 3.0),
        }
    }

    fn constructor(&mut self, ty: &Type, depth: u32) -> String {
        let parts = match ty.element() {
            Some((element, count)) if matches!(ty, Type::Array(..)) || self.one_in(2) => vec![element; count],
            Some(_) if let Type::Vector(scalar, _) | Type::Matrix(scalar, _) = *ty => vec![Type::Vector(scalar, 1)],
            _ => self.fields.clone(),
        };
        let parts: Vec<_> = parts.iter().map(|part| self.value(part, depth)).collect();
        format!("{ty}({})", parts.join(", "))
    }

    fn operation(&mut self, ty: &Type, depth: u32) -> String {
        let (patterns, size) = match *ty {
            Type::Array(..) | Type::Record if self.one_in(4) => (&["(` ? @ : @)"][..], 1),
            Type::Array(..) | Type::Record => return self.leaf(ty),
            Type::Vector(_, 2..) | Type::Matrix(..) if self.one_in(4) => return self.constructor(ty, depth),
            Type::Matrix(..) => (MATRIX, 1),
            BOOL => (CONDITION, 1),
            Type::Vector(Scalar::Bool, size) => (CONDITIONS, size),
            Type::Vector(Scalar::Int, size) if self.one_in(12) => (SIGNED, size),
            Type::Vector(Scalar::Int | Scalar::Uint, size) => (INTEGER, size),
            Type::Vector(Scalar::Float, size) if self.one_in(8) => (TRANSCENDENTAL, size),
            Type::Vector(_, size) => (FLOATING, size),
        };
        let numeric = Type::Vector(self.numeric(), size);
        let pattern = self.pick(patterns);
        let expand = |c| match c {
            'Y' => ty.to_string(),
            '@' => self.value(ty, depth),
            '#' => self.value(&INT, depth),
            '$' => self.value(&UINT, depth),
            '`' => self.value(&BOOL, depth),
            'N' => self.value(&numeric, depth),
            'V' => self.value(&Type::Vector(Scalar::Bool, size), depth),
            _ => c.to_string(),
        };
        pattern.chars().map(expand).collect()
    }

    /// Whether some part of `whole` has the type `part`.
    fn holds(&self, whole: &Type, part: &Type) -> bool {
        match (whole, part) {
            _ if whole == part => true,
            (Type::Vector(a, size), Type::Vector(b, fewer)) => a == b && fewer <= size,
            (Type::Record, _) => self.fields.iter().any(|field| self.holds(field, part)),
            _ => whole.element().is_some_and(|(element, _)| self.holds(&element, part)),
        }
    }

    /// A variable or a part of one, and whether it is meant to be uniform.
    pub(super) fn generate_lvalue(&mut self, ty: &Type, to_write: bool) -> Option<(String, bool)> {
        let suits = |&n: &usize| {
            let variable = &self.variables[n];
            (variable.is_writable || !to_write)
                && (variable.is_uniform || !self.only_uniform)
                && self.holds(&variable.ty, ty)
        };
        let suitable: Vec<_> = (0..self.variables.len()).filter(suits).collect();
        // The later of two draws, so that locals are used more than the built-in inputs.
        let chosen = self.random.choice(&suitable).max(self.random.choice(&suitable))?;
        let variable = self.variables[*chosen].clone();
        Some((variable.name + &self.path(&variable.ty, ty), variable.is_uniform))
    }

    fn path(&mut self, whole: &Type, part: &Type) -> String {
        match (whole, part) {
            (Type::Vector(_, size @ 2..), &Type::Vector(_, count)) if count > 1 || !self.one_in(4) => {
                let mut letters = b"xyzw"[..*size].to_vec();
                self.random.shuffle(&mut letters);
                format!(".{}", String::from_utf8_lossy(&letters[..count]))
            }
            _ if whole == part => String::new(),
            _ if let Some((element, count)) = whole.element() => {
                format!("[{}]{}", self.index(count), self.path(&element, part))
            }
            _ => {
                let suitable: Vec<_> = (0..self.fields.len()).filter(|&n| self.holds(&self.fields[n], part)).collect();
                let field = self.pick(&suitable);
                format!(".f{field}{}", self.path(&self.fields[field].clone(), part))
            }
        }
    }

    pub(super) fn index(&mut self, count: usize) -> String {
        let counters: Vec<_> = self.counters.iter().filter(|(_, limit)| *limit <= count).cloned().collect();
        match self.random.choice(counters) {
            Some((counter, _)) if self.one_in(2) => counter,
            _ if self.only_fixed_indices || self.one_in(3) => self.random.usize(..count).to_string(),
            _ => {
                self.only_fixed_indices = true;
                let ty = self.pick(&[INT, UINT]);
                let index = self.mixed_value(&ty, 0);
                self.only_fixed_indices = false;
                format!("uint({index}) % {count}u")
            }
        }
    }
}
