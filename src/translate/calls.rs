//! Arguments, and inlining.

use smallvec::SmallVec;

use super::aggregates::{find_root, is_aggregate};
use super::flow::{Jumps, Position};
use super::lvalue::{Lvalue, StorageClass};
use super::{Result, Shader};
use crate::hir::{Direction, ExprId, Function, FunctionId, Storage, VariableId};
use crate::ssa::{Components, Value};

/// An argument, evaluated before any parameter comes to life.
pub enum Passed {
    Value(Components),
    /// An aggregate whose copy could not be told from itself.
    Reference(Lvalue),
    Out(Lvalue),
    InOut(Lvalue, Components),
}

impl Passed {
    /// Where the parameter is copied after the call.
    fn destination(&self) -> Option<&Lvalue> {
        match self {
            Self::Out(lvalue) | Self::InOut(lvalue, _) => Some(lvalue),
            Self::Value(_) | Self::Reference(_) => None,
        }
    }
}

impl Shader<'_> {
    pub(super) fn call(&mut self, id: FunctionId, arguments: &[ExprId], result: Option<VariableId>) -> Result {
        let function = &self.module.functions[id];
        let mut passed: SmallVec<Passed, 2> = SmallVec::new();
        for index in 0..arguments.len() {
            passed.push(self.pass(id, arguments, index));
            self.check_size(function.span)?;
        }
        let outputs = match self.try_outlined_call(id, &mut passed)? {
            Some(outputs) => outputs,
            None => self.translate_body(function, &passed)?,
        };
        let mut rest = &outputs[..];
        for (&parameter, passed) in function.parameters.iter().zip(&passed) {
            if let Some(destination) = passed.destination() {
                let values;
                (values, rest) = rest.split_at(self.module.types.components(self.module.variables[parameter].ty));
                self.store(destination, values);
                self.check_size(function.span)?;
            }
        }
        if let Some(result) = result {
            self.write(result, rest);
        }
        Ok(())
    }

    /// Gives the values of the parameters that have a destination, and then the result.
    pub(super) fn translate_body(&mut self, function: &Function, passed: &[Passed]) -> Result<Components> {
        let b = self.b;
        let callee = Jumps::new(b, &self.filled(function.result, |ty| b.undefined(ty)));
        let caller = std::mem::replace(&mut self.jumps, callee);
        for (&parameter, passed) in function.parameters.iter().zip(passed) {
            match passed {
                Passed::Value(values) | Passed::InOut(_, values) => self.declare(parameter, Some(values)),
                Passed::Reference(lvalue) => self.lvalues[parameter] = Some(lvalue.clone()),
                Passed::Out(_) => self.declare(parameter, None),
            }
            self.check_size(function.span)?;
        }
        self.list(function.body.as_deref().unwrap_or_default(), Position::Nested)?;
        self.jumps = caller;

        let mut outputs = Components::new();
        for (&parameter, _) in function.parameters.iter().zip(passed).filter(|(_, each)| each.destination().is_some()) {
            outputs.extend(self.read(parameter));
            self.check_size(function.span)?;
        }
        // Falling off the end gives zero.
        let (returned, values) = callee.result(b);
        let zero_unless_returned = |value| match returned {
            Value::TRUE => value,
            _ => b.select(returned, value, b.constant(b.ty(value), 0)),
        };
        outputs.extend(values.into_iter().map(zero_unless_returned));
        callee.forget(b);
        Ok(outputs)
    }

    fn pass(&mut self, function: FunctionId, arguments: &[ExprId], index: usize) -> Passed {
        let (module, argument) = (self.module, arguments[index]);
        let parameter = &module.variables[module.functions[function].parameters[index]];
        let is_read_only_aggregate = is_aggregate(parameter.ty) && parameter.usage.first_write.is_none();
        if parameter.storage == Storage::Parameter(Direction::In) && !is_read_only_aggregate {
            return Passed::Value(self.value(argument));
        }
        let lvalue = self.resolve_lvalue(argument);
        let root = find_root(module, argument);
        match (parameter.storage, &lvalue.storage_class) {
            (Storage::Parameter(Direction::Out), _) => Passed::Out(lvalue),
            (Storage::Parameter(Direction::InOut), storage_class) => {
                // The callee must have no other name for the variable.
                let is_exclusive = |root: VariableId| {
                    self.settings.optimize
                        && matches!(module.variables[root].storage, Storage::Local | Storage::Parameter(_))
                        && arguments.iter().filter(|&&each| find_root(module, each) == Some(root)).count() == 1
                };
                let is_large =
                    matches!(storage_class, StorageClass::Private(_)) && self.is_in_memory(parameter.ty, true);
                if is_large && root.is_some_and(is_exclusive) {
                    return Passed::Reference(lvalue);
                }
                let values = self.load(&lvalue);
                Passed::InOut(lvalue, values)
            }
            (_, StorageClass::Constant(_) | StorageClass::Uniform) => Passed::Reference(lvalue),
            (_, StorageClass::Buffer(layout, _)) if !layout.writable => Passed::Reference(lvalue),
            (_, StorageClass::Private(_))
                if self.settings.optimize && root.is_some_and(|root| !self.summaries.assigns(function, root)) =>
            {
                Passed::Reference(lvalue)
            }
            _ => Passed::Value(self.load(&lvalue)),
        }
    }
}
