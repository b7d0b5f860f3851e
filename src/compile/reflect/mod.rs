//! Describes a program's interface.

mod blocks;
mod locations;

use rustc_hash::FxHashSet;

use self::blocks::list_block_members;
use self::locations::assign_uniform_locations;
use crate::hir::{Storage, Type, VariableId};
use crate::language::Stage;
use crate::runtime::reflection::{
    AttributeInfo, BlockInfo, CaptureInfo, CounterInfo, FeedbackBufferInfo, OutputInfo, Reflection, SubroutineInfo,
    TextureInfo, UniformInfo, VaryingInfo,
};
use crate::stages::varyings::{components, interface};
use crate::stages::{LinkedStage, ProgramLayout, ShaderInfo, color_variables, drops_fragments, writes_depth};
use crate::state::Pipeline;
use crate::translate::ShaderFlags;
use crate::translate::resources::{BufferKind, OpaqueKind, Resources};

/// `resources` has the sampler states of `pipeline`, and `infos` describes each entry that has code.
pub fn reflect_program(
    layout: &ProgramLayout,
    resources: &Resources,
    pipeline: &Pipeline,
    infos: &[(Stage, &ShaderInfo)],
) -> Reflection {
    let reflection = Reflection {
        vertex_layout: layout.varyings.layout.clone(),
        is_shadertoy: layout.parts.iter().any(|linked| linked.is_shadertoy),
        is_vulkan: layout.parts.iter().any(|linked| linked.is_vulkan),
        ..Reflection::default()
    };
    let mut reflector = Reflector { layout, reflection, used_descriptors: Vec::new() };
    reflector.used_descriptors.extend(infos.iter().flat_map(|(_, info)| &info.used_descriptors));
    for stage in layout.list_stages() {
        let info = infos.iter().find(|(described, _)| *described == stage.module.stage);
        reflector.add_stage(stage, info.map_or(&ShaderInfo::default(), |(_, info)| info), pipeline);
    }
    reflector.used_descriptors.sort_unstable();
    reflector.add_feedback_buffers();
    reflector.add_uniforms();
    reflector.add_buffers();
    reflector.add_opaques(resources);
    let mut reflection = reflector.reflection;
    if layout.parts.len() == 1 {
        assign_uniform_locations(&mut reflection);
    }
    reflection
}

struct Reflector<'a> {
    layout: &'a ProgramLayout,
    reflection: Reflection,
    used_descriptors: Vec<u32>,
}

fn format_type(stage: LinkedStage, ty: Type) -> String {
    stage.module.types.name(ty, &stage.linked.context.names)
}

/// Returns the name of a variable and of its type.
fn describe_variable(stage: LinkedStage, id: VariableId) -> (String, String) {
    (stage.get_name(id).to_owned(), format_type(stage, stage.module.variables[id].ty))
}

impl Reflector<'_> {
    fn is_used(&self, descriptor: u32) -> bool {
        self.used_descriptors.binary_search(&descriptor).is_ok()
    }

    /// Each of several combined programs has its own locations, so they would be ambiguous.
    fn filter_location(&self, location: Option<u32>) -> Option<u32> {
        location.filter(|_| self.layout.parts.len() == 1)
    }

    fn add_stage(&mut self, stage: LinkedStage, info: &ShaderInfo, pipeline: &Pipeline) {
        let module = stage.module;
        self.reflection.stages.push(module.stage);
        if info.flags.contains(ShaderFlags::HAS_SIDE_EFFECTS) {
            self.reflection.side_effects.push(module.stage);
        }
        for function in module.functions.values() {
            if let Some(index) = function.subroutine_index {
                let name = stage.linked.name(function.name).to_owned();
                self.reflection.subroutines.push(SubroutineInfo { name, stage: module.stage, index });
            }
        }
        match module.stage {
            Stage::Vertex => {
                self.add_varyings(stage, Storage::Output);
                self.add_attributes(stage, pipeline);
            }
            Stage::Fragment => {
                self.add_varyings(stage, Storage::Input);
                self.add_outputs(stage, info);
            }
            Stage::Compute => {
                self.reflection.work_group_size = module.layout.local_size.or(Some([1; 3]));
                self.reflection.shared_bytes = info.shared_bytes;
            }
            Stage::TessControl | Stage::TessEvaluation | Stage::Geometry => {
                self.used_descriptors.extend(self.layout.get_live_descriptors(module));
            }
        }
    }

    fn add_varyings(&mut self, stage: LinkedStage, storage: Storage) {
        let module = stage.module;
        let is_last = self.layout.list_stages().last().is_some_and(|last| last.module.stage == module.stage);
        let varyings = &mut self.reflection.varyings;
        let mut first_words: FxHashSet<usize> = varyings.iter().map(|varying| varying.words[0]).collect();
        for id in interface(module, storage).filter(|&id| is_last || module.variables[id].built_in.is_some()) {
            let words =
                components(module, id).into_iter().filter_map(|component| self.layout.varyings.word(&component));
            let words: Vec<usize> = words.map(|word| word as usize).collect();
            if !words.is_empty() && first_words.insert(words[0]) {
                let (name, type_name) = describe_variable(stage, id);
                varyings.push(VaryingInfo { name, type_name, words });
            }
        }
    }

    fn add_attributes(&mut self, stage: LinkedStage, pipeline: &Pipeline) {
        for attribute in &self.layout.attributes {
            let (name, type_name) = describe_variable(stage, attribute.variable);
            let format = attribute.specialize(&name, pipeline).format;
            self.reflection.attributes.push(AttributeInfo { name, type_name, location: attribute.location, format });
        }
    }

    fn add_outputs(&mut self, stage: LinkedStage, info: &ShaderInfo) {
        let module = stage.module;
        let reflection = &mut self.reflection;
        for id in color_variables(module) {
            let (name, type_name) = describe_variable(stage, id);
            let qualifiers = module.variables[id].qualifiers;
            let location = qualifiers.location.unwrap_or(0);
            reflection.outputs.push(OutputInfo { name, type_name, location, index: qualifiers.index.unwrap_or(0) });
        }
        reflection.discards = drops_fragments(module, info.flags);
        reflection.writes_depth = writes_depth(module);
        reflection.needs_derivatives = info.flags.contains(ShaderFlags::NEEDS_DERIVATIVES);
        reflection.early_fragment_tests = module.layout.early_fragment_tests;
    }

    fn add_feedback_buffers(&mut self) {
        let Some(stage) = self.layout.find_capturing_stage() else { return };
        for buffer in &stage.linked.feedback {
            let mut captures = Vec::new();
            for output in &buffer.outputs {
                let words = match stage.module.stage {
                    Stage::Vertex => self.layout.varyings.list_captured_words(stage.module, output.part),
                    _ => Vec::new(),
                };
                let type_name = format_type(stage, output.part.ty);
                captures.push(CaptureInfo { name: output.name.clone(), type_name, offset: output.offset, words });
            }
            let info = FeedbackBufferInfo { binding: buffer.index, stride: buffer.stride, captures };
            self.reflection.feedback_buffers.push(info);
        }
    }

    fn add_uniforms(&mut self) {
        for uniform in &self.layout.resources.uniforms {
            let info = UniformInfo {
                name: uniform.name.clone(),
                shape: uniform.shape,
                length: uniform.length,
                subroutine_of: uniform.subroutine_of,
                location: self.filter_location(uniform.location),
                has_initializer: !uniform.initial.is_empty(),
                offset: uniform.offset,
            };
            self.reflection.uniforms.push(info);
        }
    }

    fn add_buffers(&mut self) {
        for buffer in &self.layout.resources.buffers {
            let mut members = Vec::new();
            for declaration in &buffer.declarations {
                let stage = self.layout.find_stage(declaration.stage).expect("a stage of the program declared it");
                let declared = list_block_members(stage, declaration.variable);
                members.extend(declared.into_iter().filter(|member| member.offset >= declaration.first_offset));
            }
            let info = BlockInfo {
                name: buffer.name.clone(),
                binding: buffer.binding,
                size: buffer.padded_bytes,
                padding: buffer.padded_bytes - buffer.fixed_bytes,
                members,
                is_used: self.is_used(buffer.descriptor),
                descriptor: buffer.descriptor,
            };
            match buffer.kind {
                BufferKind::Uniform => self.reflection.uniform_blocks.push(info),
                BufferKind::Storage => self.reflection.storage_blocks.push(info),
                BufferKind::Counters => self.reflection.counter_buffers.push(info),
            }
        }
    }

    fn add_opaques(&mut self, resources: &Resources) {
        // The name of an opaque type is the same in every stage.
        let Some(stage) = self.layout.list_stages().next() else { return };
        for opaque in &resources.opaques {
            let name = opaque.name.clone();
            let (ty, kind, state) = match opaque.kind {
                OpaqueKind::Sampler(kind, state) => (Type::Sampler(kind), kind, state),
                OpaqueKind::Image(kind, state) => (Type::Image(kind), kind, state),
                OpaqueKind::Counter(offset) => {
                    self.reflection.counters.push(CounterInfo { name, binding: opaque.binding.unwrap_or(0), offset });
                    continue;
                }
            };
            let info = TextureInfo {
                name,
                type_name: format_type(stage, ty),
                binding: opaque.binding,
                location: self.filter_location(opaque.location),
                state,
                is_used: self.is_used(opaque.descriptor),
                kind,
                descriptor: opaque.descriptor,
            };
            match ty {
                Type::Sampler(_) => self.reflection.samplers.push(info),
                _ => self.reflection.images.push(info),
            }
        }
    }
}
