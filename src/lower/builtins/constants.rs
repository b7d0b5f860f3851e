//! The built-in constants (GLSL 4.60 §7.3).

use super::Availability;
use crate::hir::maximum;
use crate::language::Extension::*;
use crate::language::NEVER;

/// An `int` or an `ivec3`.
pub struct BuiltinConstant {
    pub name: &'static str,
    pub value: i32,
    /// How many components have the value.
    pub length: u8,
    pub availability: Availability,
}

const fn int(name: &'static str, value: u32, availability: Availability) -> BuiltinConstant {
    BuiltinConstant { name, value: value as i32, length: 1, availability }
}

const ALWAYS: Availability = Availability::ALWAYS;
const DESKTOP: Availability = Availability::since(110, NEVER);
const VECTORS: Availability = Availability::since(410, 100);
const OFFSETS: Availability = Availability::since(420, 300).or(&[ARB_shading_language_420pack]);
pub(super) const CLIP: Availability = Availability::since(130, NEVER).or(&[EXT_clip_cull_distance]);
pub(super) const CULL: Availability = Availability::since(450, NEVER).or(&[ARB_cull_distance, EXT_clip_cull_distance]);
pub(super) const GEOMETRY: Availability = Availability::since(150, 320).or(&[OES_geometry_shader, EXT_geometry_shader]);
const TESSELLATION: Availability =
    Availability::since(400, 320).or(&[ARB_tessellation_shader, OES_tessellation_shader, EXT_tessellation_shader]);
const COUNTERS: Availability = Availability::since(420, 310).or(&[ARB_shader_atomic_counters]);
const IMAGES: Availability = Availability::since(420, 310).or(&[ARB_shader_image_load_store]);
const COMPUTE: Availability = Availability::since(430, 310).or(&[ARB_compute_shader]);
const FEEDBACK: Availability = Availability::since(440, NEVER).or(&[ARB_enhanced_layouts]);

pub static CONSTANTS: &[BuiltinConstant] = &[
    int("gl_MaxVertexAttribs", maximum::VERTEX_ATTRIBUTES, ALWAYS),
    int("gl_MaxVertexTextureImageUnits", 32, ALWAYS),
    int("gl_MaxCombinedTextureImageUnits", maximum::TEXTURE_UNITS, ALWAYS),
    int("gl_MaxTextureImageUnits", 32, ALWAYS),
    int("gl_MaxDrawBuffers", maximum::DRAW_BUFFERS, ALWAYS),
    int("gl_MaxFragmentUniformComponents", 16384, DESKTOP),
    int("gl_MaxVertexUniformComponents", 16384, DESKTOP),
    int("gl_MaxVertexUniformVectors", 4096, VECTORS),
    int("gl_MaxFragmentUniformVectors", 4096, VECTORS),
    int("gl_MaxVaryingVectors", maximum::VARYING_VECTORS, VECTORS.until(NEVER, 300, "")),
    int("gl_MaxVertexOutputVectors", 32, Availability::since(NEVER, 300)),
    int("gl_MaxFragmentInputVectors", 32, Availability::since(NEVER, 300)),
    int("gl_MaxVaryingFloats", 128, DESKTOP.until(420, NEVER, "")),
    int("gl_MaxVaryingComponents", 128, Availability::since(130, NEVER)),
    int("gl_MaxClipDistances", maximum::CLIP_DISTANCES, CLIP),
    int("gl_MaxCullDistances", maximum::CLIP_DISTANCES, CULL),
    int("gl_MaxCombinedClipAndCullDistances", maximum::CLIP_DISTANCES, CULL),
    int("gl_MaxLights", 8, Availability::COMPATIBILITY),
    int("gl_MaxClipPlanes", 8, Availability::COMPATIBILITY),
    int("gl_MaxTextureUnits", 8, Availability::COMPATIBILITY),
    int("gl_MaxTextureCoords", maximum::TEXTURE_COORDINATES, Availability::COMPATIBILITY),
    int("gl_MaxVertexOutputComponents", 128, GEOMETRY),
    int("gl_MaxFragmentInputComponents", 128, GEOMETRY),
    int("gl_MaxGeometryInputComponents", 128, GEOMETRY),
    int("gl_MaxGeometryOutputComponents", 128, GEOMETRY),
    int("gl_MaxGeometryTextureImageUnits", 32, GEOMETRY),
    int("gl_MaxGeometryOutputVertices", maximum::GEOMETRY_VERTICES, GEOMETRY),
    int("gl_MaxGeometryTotalOutputComponents", 1024, GEOMETRY),
    int("gl_MaxGeometryUniformComponents", 16384, GEOMETRY),
    int("gl_MaxGeometryVaryingComponents", 128, GEOMETRY),
    int("gl_MaxAtomicCounterBindings", maximum::COUNTER_BINDINGS, COUNTERS),
    int("gl_MaxAtomicCounterBufferSize", maximum::COUNTER_BUFFER_BYTES, COUNTERS),
    int("gl_MaxCombinedAtomicCounters", 4096, COUNTERS),
    int("gl_MaxCombinedAtomicCounterBuffers", 80, COUNTERS),
    int("gl_MaxCombinedImageUniforms", 160, IMAGES),
    int("gl_MaxImageUnits", maximum::IMAGE_UNITS, IMAGES),
    int("gl_MaxImageSamples", 8, IMAGES),
    int("gl_MaxCombinedImageUnitsAndFragmentOutputs", 248, IMAGES),
    int("gl_MaxCombinedShaderOutputResources", 248, Availability::since(430, 310).or(&[ARB_ES3_1_compatibility])),
    int("gl_MaxVertexAtomicCounters", 4096, COUNTERS),
    int("gl_MaxVertexAtomicCounterBuffers", 16, COUNTERS),
    int("gl_MaxVertexImageUniforms", 32, IMAGES),
    int("gl_MaxTessControlAtomicCounters", 4096, COUNTERS),
    int("gl_MaxTessControlAtomicCounterBuffers", 16, COUNTERS),
    int("gl_MaxTessControlImageUniforms", 32, IMAGES),
    int("gl_MaxTessEvaluationAtomicCounters", 4096, COUNTERS),
    int("gl_MaxTessEvaluationAtomicCounterBuffers", 16, COUNTERS),
    int("gl_MaxTessEvaluationImageUniforms", 32, IMAGES),
    int("gl_MaxGeometryAtomicCounters", 4096, COUNTERS),
    int("gl_MaxGeometryAtomicCounterBuffers", 16, COUNTERS),
    int("gl_MaxGeometryImageUniforms", 32, IMAGES),
    int("gl_MaxFragmentAtomicCounters", 4096, COUNTERS),
    int("gl_MaxFragmentAtomicCounterBuffers", 16, COUNTERS),
    int("gl_MaxFragmentImageUniforms", 32, IMAGES),
    int("gl_MaxComputeAtomicCounters", 4096, COMPUTE),
    int("gl_MaxComputeAtomicCounterBuffers", 16, COMPUTE),
    int("gl_MaxComputeImageUniforms", 32, COMPUTE),
    int("gl_MaxComputeTextureImageUnits", 32, COMPUTE),
    int("gl_MaxComputeUniformComponents", 16384, COMPUTE),
    int("gl_MaxTransformFeedbackBuffers", maximum::FEEDBACK_BUFFERS, FEEDBACK),
    int("gl_MaxTransformFeedbackInterleavedComponents", maximum::FEEDBACK_COMPONENTS, FEEDBACK),
    int("gl_MaxViewports", 16, Availability::since(410, NEVER).or(&[ARB_viewport_array])),
    int("gl_MaxSamples", 8, Availability::since(450, 320).or(&[OES_sample_variables, ARB_ES3_1_compatibility])),
    int("gl_MaxPatchVertices", maximum::PATCH_VERTICES, TESSELLATION),
    int("gl_MaxTessGenLevel", 64, TESSELLATION),
    int("gl_MaxTessPatchComponents", 128, TESSELLATION),
    int("gl_MaxTessControlTotalOutputComponents", 4096, TESSELLATION),
    int("gl_MaxTessControlInputComponents", 128, TESSELLATION),
    int("gl_MaxTessControlOutputComponents", 128, TESSELLATION),
    int("gl_MaxTessControlTextureImageUnits", 32, TESSELLATION),
    int("gl_MaxTessControlUniformComponents", 16384, TESSELLATION),
    int("gl_MaxTessEvaluationInputComponents", 128, TESSELLATION),
    int("gl_MaxTessEvaluationOutputComponents", 128, TESSELLATION),
    int("gl_MaxTessEvaluationTextureImageUnits", 32, TESSELLATION),
    int("gl_MaxTessEvaluationUniformComponents", 16384, TESSELLATION),
    BuiltinConstant { length: 3, ..int("gl_MaxComputeWorkGroupCount", 65535, COMPUTE) },
    BuiltinConstant { length: 3, ..int("gl_MaxComputeWorkGroupSize", maximum::WORK_GROUP_SIZE, COMPUTE) },
    BuiltinConstant {
        name: "gl_MinProgramTexelOffset",
        value: -maximum::GATHER_OFFSET - 1,
        length: 1,
        availability: OFFSETS,
    },
    BuiltinConstant {
        name: "gl_MaxProgramTexelOffset",
        value: maximum::GATHER_OFFSET,
        length: 1,
        availability: OFFSETS,
    },
];
