//! Real calls, where inlining would make a loop or a shader outgrow the instruction cache.
//!
//! A callee is specialized on the arguments and global variables that are constant or per draw, so that its work on
//! those is still folded or hoisted. Its other inputs are parameters, and the globals that it assigns are results.

use rustc_hash::FxHashMap;

use super::calls::Passed;
use super::footprint::{Footprint, Footprints};
use super::lvalue::{Lvalue, PrivateArray, StorageClass, for_each_scalar};
use super::{Result, Shader, ShaderFlags};
use crate::hir::{Direction, FunctionId, Storage, Type, VariableId};
use crate::ops::Scalar;
use crate::ssa::{self, Components, Inst, Invariant, Op, Ty, Value};

/// A cheaper function is always inlined.
const MIN_CALLEE_COST: u64 = 80;
/// Calls are inlined in a loop body or a function that costs no more than this with them.
const MAX_INLINED_REGION_COST: u64 = 2000;
/// Under `-O0`, and in a shader with derivatives, from which a call hides its inactive lanes, calls start above this cost.
const MAX_FULLY_INLINED_COST: u64 = 20_000;
/// Of the arguments and the globals together.
const MAX_INPUT_COMPONENTS: usize = 256;
/// Further calls that fit none of a function's specializations are inlined.
const MAX_SPECIALIZATIONS: usize = 4;

/// One component that goes into a callee or comes out of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Operand {
    Passed(Ty),
    Known(Invariant),
}

struct Specialization {
    id: ssa::FunctionId,
    inputs: Vec<Operand>,
    outputs: Vec<Operand>,
    cost: u32,
}

#[derive(Default)]
pub struct Outliner {
    footprints: Footprints,
    specializations: FxHashMap<FunctionId, Vec<Specialization>>,
    /// The cost of the innermost rolled loop, callee or shader.
    pub region_cost: u64,
}

/// One component that a call site provides.
struct Input {
    value: Value,
    operand: Operand,
    /// Its being known decides no loop, index or result, so a parameter may stand for it.
    is_generalizable: bool,
}

impl Input {
    fn fits(&self, operand: Operand) -> bool {
        operand == self.operand || (self.is_generalizable && matches!(operand, Operand::Passed(_)))
    }
}

impl Shader<'_> {
    fn is_worth_outlining(&self, id: FunctionId) -> bool {
        let (summary, region_cost) = (self.summaries.of_function(id), self.outliner.region_cost);
        let allows_calls = (self.settings.optimize && !self.flags().contains(ShaderFlags::NEEDS_DERIVATIVES))
            || self.summaries.shader.cost > MAX_FULLY_INLINED_COST;
        summary.cost >= MIN_CALLEE_COST
            && region_cost > MAX_INLINED_REGION_COST.max(2 * summary.cost)
            && self.summaries.count_copies(id) > 1
            && !summary.flags.contains(ShaderFlags::NEEDS_DERIVATIVES)
            && allows_calls
            && self.tracing.is_none()
    }

    /// Gives what [`Self::translate_body`] would, or `None` if the function should be inlined.
    pub(super) fn try_outlined_call(&mut self, id: FunctionId, passed: &mut [Passed]) -> Result<Option<Components>> {
        if !self.is_worth_outlining(id) {
            return Ok(None);
        }
        let Some(footprint) = self.outliner.footprints.get(self.module, id) else { return Ok(None) };
        let Some(inputs) = self.collect_inputs(id, passed, &footprint) else { return Ok(None) };
        self.check_size(self.module.functions[id].span)?;
        let Some(index) = self.find_specialization(id, passed, &footprint, &inputs)? else { return Ok(None) };

        let (b, callee) = (self.b, &self.outliner.specializations[&id][index]);
        let is_passed = |(_, operand): &(&Input, &Operand)| matches!(operand, Operand::Passed(_));
        let arguments: Components =
            inputs.iter().zip(&callee.inputs).filter(is_passed).map(|(input, _)| input.value).collect();
        let is_private =
            |&global: &VariableId| matches!(self.get_lvalue(global).storage_class, StorageClass::Private(_));
        let op = if footprint.globals.iter().any(is_private) { Op::Call } else { Op::PureCall };
        let mut results = b.call(op, callee.id, &arguments).into_iter();
        let resolve = |&operand| match operand {
            Operand::Known(invariant) => b.import_invariant(invariant),
            Operand::Passed(_) => results.next().expect("the callee has a result for each passed output"),
        };
        let outputs: Components = callee.outputs.iter().map(resolve).collect();

        let mut rest = &outputs[..];
        for global in self.list_assigned_registers(id, &footprint) {
            let values;
            (values, rest) = rest.split_at(self.count_components(global));
            self.write(global, values);
        }
        Ok(Some(rest.into()))
    }

    fn count_components(&self, variable: VariableId) -> usize {
        self.module.types.components(self.module.variables[variable].ty)
    }

    fn list_registers(&self, footprint: &Footprint) -> Vec<VariableId> {
        let is_in_registers =
            |&global: &VariableId| matches!(self.get_lvalue(global).storage_class, StorageClass::Registers(_));
        footprint.globals.iter().copied().filter(is_in_registers).collect()
    }

    fn list_assigned_registers(&self, id: FunctionId, footprint: &Footprint) -> Vec<VariableId> {
        let mut globals = self.list_registers(footprint);
        globals.retain(|&global| self.summaries.assigns(id, global));
        globals
    }

    /// Whether the lane is discarded, then the globals in registers, then the arguments, which it turns into values.
    fn collect_inputs(&mut self, id: FunctionId, passed: &mut [Passed], footprint: &Footprint) -> Option<Vec<Input>> {
        let (b, module, globals) = (self.b, self.module, self.list_registers(footprint));
        let function = &module.functions[id];
        let variable_components: usize =
            globals.iter().chain(&function.parameters).map(|&each| self.count_components(each)).sum();
        if variable_components + module.types.components(function.result) > MAX_INPUT_COMPONENTS {
            return None;
        }
        let mut inputs = Vec::new();
        let mut add = |ty: Type, values: &[Value]| {
            let mut values = values.iter();
            for_each_scalar(module, ty, &mut |scalar| {
                let Some(&value) = values.next() else { return };
                let operand = b.export_invariant(value).map_or(Operand::Passed(b.ty(value)), Operand::Known);
                let may_be_exponent = footprint.has_variable_exponent && b.as_constant(value).is_some();
                let is_generalizable = scalar.is_some_and(Scalar::is_floating) && !may_be_exponent;
                inputs.push(Input { value, operand, is_generalizable });
            });
        };
        add(Type::BOOL, &[b.get(self.discarded)]);
        for global in globals {
            add(module.variables[global].ty, &self.read(global));
        }
        for (&parameter, passed) in function.parameters.iter().zip(passed) {
            let parameter = &module.variables[parameter];
            if let Passed::Reference(lvalue) = passed {
                // A large aggregate is better left where it is.
                if parameter.storage != Storage::Parameter(Direction::In) || self.is_in_memory(parameter.ty, true) {
                    return None;
                }
                *passed = Passed::Value(self.load(lvalue));
            }
            if let Passed::Value(values) | Passed::InOut(_, values) = passed {
                add(parameter.ty, values);
            }
        }
        Some(inputs)
    }

    /// Gives its index, after translating it if there is none yet.
    fn find_specialization(
        &mut self,
        id: FunctionId,
        passed: &[Passed],
        footprint: &Footprint,
        inputs: &[Input],
    ) -> Result<Option<usize>> {
        let existing = &*self.outliner.specializations.entry(id).or_default();
        let fits =
            |callee: &Specialization| inputs.iter().zip(&callee.inputs).all(|(input, &operand)| input.fits(operand));
        if let Some(index) = existing.iter().position(fits) {
            return Ok(is_cheap_enough(existing, index).then_some(index));
        } else if existing.len() == MAX_SPECIALIZATIONS {
            return Ok(None);
        }
        // What has differed between two calls is likely to differ again.
        let generalize = |(index, input): (usize, &Input)| match existing.last() {
            Some(last) if input.is_generalizable && last.inputs[index] != input.operand => {
                Operand::Passed(self.b.ty(input.value))
            }
            _ => input.operand,
        };
        let operands = inputs.iter().enumerate().map(generalize).collect();
        let callee = self.translate_callee(id, passed, footprint, operands)?;
        let existing = self.outliner.specializations.entry(id).or_default();
        existing.push(callee);
        let index = existing.len() - 1;
        Ok(is_cheap_enough(existing, index).then_some(index))
    }

    fn translate_callee(
        &mut self,
        id: FunctionId,
        passed: &[Passed],
        footprint: &Footprint,
        inputs: Vec<Operand>,
    ) -> Result<Specialization> {
        let b = self.b;
        let caller = b.begin_callee();
        let values: Components = inputs
            .iter()
            .map(|&operand| match operand {
                Operand::Passed(ty) => b.add_parameter(ty),
                Operand::Known(invariant) => b.import_invariant(invariant),
            })
            .collect();

        // These all hold values or variables of the caller.
        let discarded = std::mem::replace(&mut self.discarded, b.variable(values[0]));
        let (tables, normalized_texels) =
            (std::mem::take(&mut self.tables), std::mem::take(&mut self.normalized_texels));
        let globals: Vec<Lvalue> = footprint.globals.iter().map(|&global| self.get_lvalue(global)).collect();
        let region_cost = std::mem::replace(&mut self.outliner.region_cost, self.summaries.of_function(id).cost);

        let outputs = self.translate_callee_body(id, passed, footprint, &values[1..])?;

        (self.discarded, self.tables, self.normalized_texels) = (discarded, tables, normalized_texels);
        for (&global, lvalue) in footprint.globals.iter().zip(globals) {
            self.lvalues[global] = Some(lvalue);
        }
        self.outliner.region_cost = region_cost;

        let mut results = Components::new();
        let classify = |value| {
            b.export_invariant(value).map(Operand::Known).unwrap_or_else(|| {
                results.push(value);
                Operand::Passed(b.ty(value))
            })
        };
        let outputs = outputs.into_iter().map(classify).collect();
        let cost = b.inspect_from(Value::FALSE, |insts| insts.iter().map(Inst::cost).sum());
        Ok(Specialization { id: b.end_callee(caller, &results), inputs, outputs, cost })
    }

    /// Takes the values of the globals and of the arguments. Gives those of the assigned globals, then the outputs.
    fn translate_callee_body(
        &mut self,
        id: FunctionId,
        passed: &[Passed],
        footprint: &Footprint,
        mut values: &[Value],
    ) -> Result<Components> {
        let mut take = |count: usize| Components::from(values.split_off(..count).expect("each input has a value"));
        for &global in &footprint.globals {
            let mut lvalue = self.get_lvalue(global);
            match &mut lvalue.storage_class {
                StorageClass::Registers(first) => *first = self.b.variables(&take(self.count_components(global))),
                StorageClass::Private(PrivateArray { initialized_lanes, .. }) => *initialized_lanes = Value::TRUE,
                _ => {}
            }
            self.lvalues[global] = Some(lvalue);
        }
        // The destinations are the caller's, and only say that there is one.
        let rebind = |passed: &Passed| match passed {
            Passed::Value(values) => Passed::Value(take(values.len())),
            Passed::InOut(destination, values) => Passed::InOut(destination.clone(), take(values.len())),
            Passed::Out(destination) => Passed::Out(destination.clone()),
            Passed::Reference(_) => unreachable!("references have been loaded"),
        };
        let passed: Vec<Passed> = passed.iter().map(rebind).collect();
        let function = &self.module.functions[id];
        let outputs = self.translate_body(function, &passed)?;
        let assigned = self.list_assigned_registers(id, footprint);
        let all = assigned.into_iter().flat_map(|global| self.read(global)).chain(outputs).collect();
        self.check_size(function.span)?;
        Ok(all)
    }
}

/// A specialization that knows less than the first may have much to compute that inlining would fold or hoist.
fn is_cheap_enough(specializations: &[Specialization], index: usize) -> bool {
    let first_cost = specializations[0].cost;
    specializations[index].cost <= first_cost + first_cost / 4
}
