//! What lowering knows about each declared function.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::ast::Precision;
use crate::hir::FunctionId;
use crate::language::Symbol;

#[derive(Clone, Default)]
struct FunctionInfo {
    previous_overload: Option<FunctionId>,
    result_precision: Option<Precision>,
    /// Whether it is known to write only its own variables and parameters.
    is_free_of_global_writes: bool,
    /// The caller of its latest call. The inner `None` is the global scope.
    last_caller: Option<Option<FunctionId>>,
}

#[derive(Default)]
pub struct FunctionTable {
    functions: SecondaryMap<FunctionId, FunctionInfo>,
    /// The function that represents each subroutine type.
    dispatchers: FxHashMap<Symbol, FunctionId>,
}

impl FunctionTable {
    pub fn add_overload(
        &mut self,
        function: FunctionId,
        previous_overload: Option<FunctionId>,
        result_precision: Option<Precision>,
    ) {
        self.functions[function] = FunctionInfo { previous_overload, result_precision, ..FunctionInfo::default() };
    }

    pub fn previous_overload(&self, function: FunctionId) -> Option<FunctionId> {
        self.functions[function].previous_overload
    }

    pub fn result_precision(&self, function: FunctionId) -> Option<Precision> {
        self.functions[function].result_precision
    }

    pub fn mark_free_of_global_writes(&mut self, function: FunctionId) {
        self.functions[function].is_free_of_global_writes = true;
    }

    pub fn may_write_globals(&self, function: FunctionId) -> bool {
        !self.functions[function].is_free_of_global_writes
    }

    /// Records a call of `function`, and returns whether the previous one had another `caller`.
    pub fn is_first_call(&mut self, function: FunctionId, caller: Option<FunctionId>) -> bool {
        self.functions[function].last_caller.replace(caller) != Some(caller)
    }

    pub fn add_dispatcher(&mut self, subroutine_type: Symbol, function: FunctionId) {
        self.dispatchers.insert(subroutine_type, function);
    }

    pub fn dispatcher(&self, subroutine_type: Symbol) -> Option<FunctionId> {
        self.dispatchers.get(&subroutine_type).copied()
    }
}
