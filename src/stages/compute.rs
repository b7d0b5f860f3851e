//! The compute stage: numbers the invocations and runs the shader.

use super::abi::{ComputeJob, MAX_LANES, field};
use super::varyings::interface;
use super::{Generated, Generator, Result, ShaderInfo, load_pointer, load_word, try_when};
use crate::hir::{BuiltIn, Module, Storage};
use crate::library::integer::{divide, remainder};
use crate::optimize::may_wait;
use crate::ssa::{Builder, Value};
use crate::translate::Environment;

/// How many places a work group takes in a row of invocations. Whole quads keep votes within a group.
pub fn padded_group_size(size: [u32; 3]) -> u32 {
    size.iter().product::<u32>().next_multiple_of(4)
}

/// A number that is `start` plus the lane's index, where `start` is a multiple of the lane count.
#[derive(Clone, Copy)]
struct Counter {
    start: Value,
    lane: Value,
}

impl Counter {
    fn value(self, b: &Builder) -> Value {
        b.add(self.start, self.lane)
    }

    /// The quotient and the remainder. Where no batch spans a multiple of the divisor, all lanes share the quotient.
    fn split(self, b: &Builder, divisor: u32) -> (Value, Self) {
        let whole = match divisor.is_multiple_of(MAX_LANES as u32) {
            true => self,
            false => Self { start: self.value(b), lane: Value::ZERO },
        };
        let divisor = b.value(divisor);
        (divide(b, whole.start, divisor, false), Self { start: remainder(b, whole.start, divisor, false), ..whole })
    }
}

impl Generator<'_> {
    pub(super) fn compute(&self, module: &Module) -> Result<Generated> {
        let size = module.layout.local_size.unwrap_or([1; 3]);
        let (invocations, padded) = (size.iter().product::<u32>(), padded_group_size(size));
        let mut generated = self.generate(module, |b| {
            b.lanes_form_a_row.set(size[0] >= 16 || size[1..] == [1, 1]);
            let word = |displacement| load_word(b, b.job(), displacement);
            let triple = |displacement| [0, 4, 8].map(|step| word(displacement + step));
            let end = word(field!(ComputeJob, end));
            super::for_steps(b, word(field!(ComputeJob, start)), end, b.lane_count(), |start| {
                let mut shader = self.create_shader(b);
                let counter = Counter { start, lane: b.lane_index() };
                let mut group = triple(field!(ComputeJob, first_group));
                let mut index = counter;
                if !ShaderInfo::of(&shader).is_cooperative() {
                    let (groups_along, within) = counter.split(b, padded);
                    (group[0], index) = (b.add(group[0], groups_along), within);
                }
                let local = local_id(b, index, size);
                for id in interface(module, Storage::Input) {
                    match module.variables[id].built_in {
                        Some(BuiltIn::NumWorkGroups) => shader.write(id, &triple(field!(ComputeJob, group_counts))),
                        Some(BuiltIn::WorkGroupId) => shader.write(id, &group),
                        Some(BuiltIn::LocalInvocationIndex) => shader.write(id, &[index.value(b)]),
                        Some(BuiltIn::LocalInvocationId) => shader.write(id, &local.map(|axis| axis.value(b))),
                        Some(BuiltIn::GlobalInvocationId) => {
                            let corner = |n: usize| b.add(b.mul(group[n], size[n]), local[n].start);
                            shader.write(id, &[0, 1, 2].map(|n| b.add(corner(n), local[n].lane)));
                        }
                        _ => {}
                    }
                }
                let active = match invocations.is_multiple_of(MAX_LANES as u32) {
                    true => Value::TRUE,
                    false => b.and(b.ult(counter.value(b), end), b.ult(index.value(b), invocations)),
                };
                let shared = Some(load_pointer(b, b.job(), field!(ComputeJob, shared)));
                try_when(b, active, || shader.run(&Environment { alive: Value::TRUE, shared, interpolate: None }))?;
                Ok(ShaderInfo::of(&shader))
            })
        })?;
        // The one outer loop is that over the batches.
        generated.info.may_wait = may_wait(&generated.module.main, 1);
        Ok(generated)
    }
}

fn local_id(b: &Builder, index: Counter, [width, height, depth]: [u32; 3]) -> [Counter; 3] {
    let plain = |start| Counter { start, lane: Value::ZERO };
    if height * depth == 1 {
        return [index, plain(Value::ZERO), plain(Value::ZERO)];
    }
    let (row, x) = index.split(b, width);
    if depth == 1 {
        return [x, plain(row), plain(Value::ZERO)];
    }
    [x, plain(remainder(b, row, b.value(height), false)), plain(divide(b, row, b.value(height), false))]
}
