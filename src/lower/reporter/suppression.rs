//! Suppressing the errors that an earlier error or missing context explains.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostics::Code;
use crate::hir::FunctionId;
use crate::language::Symbol;

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct SuppressionCauses: u8 {
        /// The file's includer supplies its stage, its version and perhaps some names.
        const HEADER = 1;
        /// An unknown extension may have added names.
        const UNKNOWN_EXTENSION = 1 << 1;
    }
}

pub struct ErrorSuppression {
    causes: SuppressionCauses,
    /// The words of source that did not parse, any of which it may have declared.
    unparsed_names: FxHashSet<Symbol>,
    /// The function in which each unknown name was last reported. `None` is the global scope.
    reported_names: FxHashMap<Symbol, Option<FunctionId>>,
}

impl ErrorSuppression {
    pub fn new(causes: SuppressionCauses) -> Self {
        Self { causes, unparsed_names: FxHashSet::default(), reported_names: FxHashMap::default() }
    }

    pub fn suppresses(&self, code: Code) -> bool {
        let explanations = match code {
            Code::UNDECLARED_NAME
            | Code::UNKNOWN_TYPE
            | Code::UNAVAILABLE_FEATURE
            | Code::WRONG_STAGE
            | Code::MISSING_QUALIFIER => SuppressionCauses::all(),
            Code::MISSING_PRECISION => SuppressionCauses::HEADER,
            Code::UNKNOWN_LAYOUT | Code::NO_MATCHING_OVERLOAD => SuppressionCauses::UNKNOWN_EXTENSION,
            _ => return false,
        };
        self.causes.intersects(explanations)
    }

    pub fn add_unparsed_names(&mut self, names: impl Iterator<Item = Symbol>) {
        self.unparsed_names.extend(names);
    }

    pub fn is_unparsed_name(&self, name: Symbol) -> bool {
        self.unparsed_names.contains(&name)
    }

    /// Records an unknown `name` in `function`, and returns whether it still has to be reported there.
    pub fn is_first_report(&mut self, name: Symbol, function: Option<FunctionId>) -> bool {
        !self.is_unparsed_name(name) && self.reported_names.insert(name, function) != Some(function)
    }
}
