//! A fragment shader's inputs and outputs, whichever entry runs it.

use super::blend::Color;
use super::varyings::{components, find_built_in, interface};
use super::{Generator, Result, ShaderInfo, try_when};
use crate::hir::{BuiltIn, Module, Storage, VariableId};
use crate::ops::Scalar;
use crate::ssa::{Builder, Components, Value};
use crate::translate::{Environment, Shader, ShaderFlags};

/// Where an entry gets the values of inputs.
pub trait Inputs {
    fn frag_coord(&self) -> [Value; 4];
    fn front_facing(&self) -> Value;
    fn primitive_id(&self) -> Value;
    /// A word of the vertex layout, at the pixel's centre or at an offset from it.
    fn varying(&self, word: u32, offset: Option<[Value; 2]>) -> Value;
}

/// What one location of the outputs holds.
#[derive(Clone, Copy)]
pub struct ColorOutput {
    pub location: u32,
    /// For the second source of blending.
    pub is_second: bool,
    pub color: Color,
}

pub struct Outputs {
    pub colors: Vec<ColorOutput>,
    pub depth: Option<Value>,
    /// Covered, and neither discarded nor masked out.
    pub alive: Value,
}

pub fn drops_fragments(module: &Module, flags: ShaderFlags) -> bool {
    flags.contains(ShaderFlags::DISCARDS) || find_written(module, BuiltIn::SampleMask).is_some()
}

pub fn writes_depth(module: &Module) -> bool {
    find_written(module, BuiltIn::FragDepth).is_some() && !module.layout.early_fragment_tests
}

fn find_written(module: &Module, built_in: BuiltIn) -> Option<VariableId> {
    find_built_in(module, Storage::Output, built_in).filter(|&id| module.variables[id].usage.first_write.is_some())
}

/// The outputs that go to colour targets.
pub fn color_variables(module: &Module) -> impl Iterator<Item = VariableId> {
    interface(module, Storage::Output).filter(|&id| module.variables[id].built_in.is_none())
}

impl Generator<'_> {
    fn input(
        &self,
        b: &Builder,
        module: &Module,
        inputs: &dyn Inputs,
        id: VariableId,
        offset: Option<[Value; 2]>,
    ) -> Components {
        let value = |component| {
            let word = self.layout.varyings.word(&component).expect("every input has a word");
            match component.scalar {
                Scalar::Double => b.pack(inputs.varying(word, None), inputs.varying(word + 1, None)),
                Scalar::Bool => b.ne(inputs.varying(word, None), 0),
                _ => inputs.varying(word, offset),
            }
        };
        components(module, id).into_iter().map(value).collect()
    }

    /// Runs the shader on the covered lanes, and on their helpers if it needs any.
    pub(super) fn run_fragments(
        &self,
        b: &Builder,
        module: &Module,
        inputs: &dyn Inputs,
        covered: Value,
    ) -> Result<(ShaderInfo, Outputs)> {
        let interpolate = |id, offset| self.input(b, module, inputs, id, Some(offset));
        let mut shader = self.create_shader(b);
        self.write_inputs(b, &mut shader, module, inputs, covered);
        let depth = find_written(module, BuiltIn::FragDepth).filter(|_| writes_depth(module));
        let sample_mask = find_written(module, BuiltIn::SampleMask);
        // A path that leaves these unwritten keeps what the fragment came with.
        depth.inspect(|&id| shader.write(id, &[inputs.frag_coord()[2]]));
        sample_mask
            .inspect(|&id| shader.write(id, &vec![b.value(-1); module.types.components(module.variables[id].ty)]));

        // An inactive lane is harmless, unless its inputs keep a loop running.
        let active = match (
            shader.flags().contains(ShaderFlags::IRREGULAR_LOOPS),
            shader.flags().contains(ShaderFlags::NEEDS_DERIVATIVES),
        ) {
            (false, _) => Value::TRUE,
            (true, false) => covered,
            (true, true) => b.ne(quad_or(b, b.select(covered, 1, 0)), 0),
        };
        let environment = Environment { alive: covered, shared: None, interpolate: Some(&interpolate) };
        try_when(b, active, || shader.run(&environment))?;

        let first_mask_word = sample_mask.and_then(|id| shader.read(id).first().copied());
        let alive = b.and(shader.alive(), first_mask_word.map_or(Value::TRUE, |word| b.ne(b.and(word, 1), 0)));
        let outputs =
            Outputs { colors: read_colors(b, &mut shader, module), depth: depth.map(|id| shader.read(id)[0]), alive };
        Ok((ShaderInfo::of(&shader), outputs))
    }

    fn write_inputs(&self, b: &Builder, shader: &mut Shader, module: &Module, inputs: &dyn Inputs, covered: Value) {
        for id in interface(module, Storage::Input) {
            match module.variables[id].built_in {
                Some(BuiltIn::FragCoord) => shader.write(id, &inputs.frag_coord()),
                Some(BuiltIn::FrontFacing) => shader.write(id, &[inputs.front_facing()]),
                Some(BuiltIn::PrimitiveId) => shader.write(id, &[inputs.primitive_id()]),
                Some(BuiltIn::HelperInvocation) => shader.write(id, &[b.not(covered)]),
                Some(BuiltIn::SamplePosition) => shader.write(id, &[b.value(0.5); 2]),
                Some(BuiltIn::SampleMaskIn) => {
                    let mut words = vec![Value::ZERO; module.types.components(module.variables[id].ty)];
                    words.iter_mut().take(1).for_each(|first| *first = b.select(covered, 1, 0));
                    shader.write(id, &words);
                }
                Some(BuiltIn::SampleId | BuiltIn::Unsupported) => {}
                _ => shader.write(id, &self.input(b, module, inputs, id, None)),
            }
        }
    }
}

/// The bits that any lane of the quad has.
pub fn quad_or(b: &Builder, word: Value) -> Value {
    let pairs = b.or(word, b.quad_shuffle(word, [1, 0, 3, 2]));
    b.or(pairs, b.quad_shuffle(pairs, [2, 3, 0, 1]))
}

/// Components that no output fills are (0, 0, 0, 1).
fn read_colors(b: &Builder, shader: &mut Shader, module: &Module) -> Vec<ColorOutput> {
    let mut colors: Vec<ColorOutput> = Vec::new();
    for id in color_variables(module) {
        let is_second = module.variables[id].qualifiers.index == Some(1);
        for (slot, value) in module.interface_slots(id).into_iter().zip(shader.read(id)) {
            let location = slot.index / 4;
            let found = colors.iter().position(|output| (output.location, output.is_second) == (location, is_second));
            let at = found.unwrap_or_else(|| {
                let one = if slot.scalar == Scalar::Float { b.value(1.0) } else { b.value(1) };
                colors.push(ColorOutput { location, is_second, color: [Value::ZERO, Value::ZERO, Value::ZERO, one] });
                colors.len() - 1
            });
            colors[at].color[slot.index as usize % 4] = value;
        }
    }
    colors
}
