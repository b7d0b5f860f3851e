//! The versions and extensions that bring each feature of the language.

use crate::language::Extension::*;
use crate::language::{NEVER, Requirement};

const fn since(desktop: u16, es: u16) -> Requirement {
    Requirement::since(desktop, es)
}

pub const GEOMETRY: Requirement = since(150, 320).or(&[OES_geometry_shader, EXT_geometry_shader]);
pub const TESSELLATION: Requirement =
    since(400, 320).or(&[ARB_tessellation_shader, OES_tessellation_shader, EXT_tessellation_shader]);
pub const COMPUTE: Requirement = since(430, 310).or(&[ARB_compute_shader]);

/// Array constructors, assignment and comparison, and `length()`.
pub const ARRAY_VALUES: Requirement = since(120, 300);
pub const MATRIX_FROM_MATRIX: Requirement = since(120, 100);
pub const ARRAYS_OF_ARRAYS: Requirement = since(430, 310).or(&[ARB_arrays_of_arrays]);
pub const INTEGERS: Requirement = since(130, 300);
pub const IN_AND_OUT: Requirement = since(130, 300);
pub const COMPUTED_GLOBALS: Requirement = since(110, NEVER).or(&[EXT_shader_non_constant_global_initializers]);
pub const UNIFORM_INITIALIZERS: Requirement = since(120, NEVER);
/// Initializer lists, scalar swizzles, `length()` of vectors, converted return values, `const` of any value.
pub const PACK_420: Requirement = since(420, NEVER).or(&[ARB_shading_language_420pack]);
pub const ANY_QUALIFIER_ORDER: Requirement = since(420, 310).or(&[ARB_shading_language_420pack]);
pub const VECTOR_LENGTH: Requirement = ANY_QUALIFIER_ORDER;

pub const TO_FLOAT: Requirement = since(120, NEVER).or(&[EXT_shader_implicit_conversions]);
/// Also the ranking of overloads.
pub const TO_UNSIGNED: Requirement = since(400, NEVER).or(&[ARB_gpu_shader5, EXT_shader_implicit_conversions]);
/// Indices of opaque and block arrays, and gather offsets, that are not constant.
pub const GPU_SHADER_5: Requirement = since(400, 320).or(&[ARB_gpu_shader5, OES_gpu_shader5, EXT_gpu_shader5]);
pub const DOUBLE_ATTRIBUTES: Requirement = since(410, NEVER).or(&[ARB_vertex_attrib_64bit]);

pub const UNIFORM_BLOCKS: Requirement = since(140, 300).or(&[ARB_uniform_buffer_object]);
pub const STORAGE_BLOCKS: Requirement = since(430, 310).or(&[ARB_shader_storage_buffer_object]);
pub const IO_BLOCKS: Requirement = since(150, 320).or(&[OES_shader_io_blocks, EXT_shader_io_blocks]);

pub const ATTRIBUTE_LOCATIONS: Requirement = since(330, 300).or(&[ARB_explicit_attrib_location]);
pub const VARYING_LOCATIONS: Requirement =
    since(410, 310).or(&[ARB_separate_shader_objects, EXT_separate_shader_objects]);
pub const UNIFORM_LOCATIONS: Requirement = since(430, 310).or(&[ARB_explicit_uniform_location]);
/// Of a fragment output or a subroutine.
pub const INDICES: Requirement = since(330, NEVER).or(&[ARB_explicit_attrib_location, ARB_explicit_uniform_location]);
pub const BINDINGS: Requirement =
    since(420, 310).or(&[ARB_shading_language_420pack, ARB_shader_atomic_counters, ARB_shader_storage_buffer_object]);
pub const COUNTER_OFFSETS: Requirement = since(420, 310).or(&[ARB_shader_atomic_counters, ARB_enhanced_layouts]);
pub const ENHANCED_LAYOUTS: Requirement = since(440, NEVER).or(&[ARB_enhanced_layouts]);
pub const MEMBER_LOCATIONS: Requirement =
    since(440, 320).or(&[ARB_enhanced_layouts, OES_shader_io_blocks, EXT_shader_io_blocks]);
pub const REPEATED_LAYOUT_NAMES: Requirement =
    since(420, 300).or(&[ARB_enhanced_layouts, ARB_shading_language_420pack]);
pub const IMAGES: Requirement = since(420, 310).or(&[ARB_shader_image_load_store]);
pub const STREAMS: Requirement = since(400, NEVER).or(&[ARB_gpu_shader5]);
pub const INVOCATIONS: Requirement = since(400, 320).or(&[ARB_gpu_shader5, OES_geometry_shader, EXT_geometry_shader]);
pub const COORDINATE_CONVENTIONS: Requirement = since(150, NEVER).or(&[ARB_fragment_coord_conventions]);
pub const CONSERVATIVE_DEPTH: Requirement = since(420, NEVER).or(&[ARB_conservative_depth]);
pub const SCALAR_LAYOUT: Requirement = Requirement::any_of(&[EXT_scalar_block_layout]);
pub const BUFFER_REFERENCES: Requirement = Requirement::any_of(&[EXT_buffer_reference]);
