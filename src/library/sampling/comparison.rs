//! The comparisons of shadow samplers and of the depth and stencil tests, in SSA.

use crate::ssa::{Builder, Value};
use crate::state::Comparison;

type Test = fn(&Builder, Value, Value) -> Value;

impl Comparison {
    pub(crate) fn floats(self, b: &Builder, x: Value, y: Value) -> Value {
        self.with(b, x, y, [Builder::flt, Builder::fle, Builder::feq, Builder::fne])
    }

    pub(crate) fn unsigned(self, b: &Builder, x: Value, y: Value) -> Value {
        self.with(b, x, y, [Builder::ult, Builder::ule, Builder::eq, Builder::ne])
    }

    fn with(self, b: &Builder, x: Value, y: Value, [less, less_equal, equal, not_equal]: [Test; 4]) -> Value {
        match self {
            Self::Never => Value::FALSE,
            Self::Less => less(b, x, y),
            Self::Equal => equal(b, x, y),
            Self::LessEqual => less_equal(b, x, y),
            Self::Greater => less(b, y, x),
            Self::NotEqual => not_equal(b, x, y),
            Self::GreaterEqual => less_equal(b, y, x),
            Self::Always => Value::TRUE,
        }
    }
}
