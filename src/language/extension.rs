use super::{NEVER, Version};

#[derive(Clone, Copy, PartialEq)]
enum Api {
    Any,
    Vulkan,
}

macro_rules! extensions {
    ($($name:ident: $desktop:expr, $es:expr, $api:ident;)*) => {
        /// An extension that we implement, named as in GLSL without the `GL_`.
        #[expect(non_camel_case_types, reason = "the names are the registry's")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Extension {
            $($name),*
        }

        impl Extension {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The name in `#extension` lines, which is also its macro.
            pub fn name(self) -> &'static str {
                const NAMES: &[&str] = &[$(concat!("GL_", stringify!($name))),*];
                NAMES[self as usize]
            }

            /// Whether `version` can enable it, under some API.
            pub fn exists_in(self, version: Version) -> bool {
                const FIRST_VERSIONS: &[(u16, u16)] = &[$(($desktop, $es)),*];
                let (desktop, es) = FIRST_VERSIONS[self as usize];
                version.at_least(desktop, es)
            }

            pub fn needs_vulkan(self) -> bool {
                const APIS: &[Api] = &[$(Api::$api),*];
                APIS[self as usize] != Api::Any
            }
        }
    };
}

// Name: the first desktop version and the first ES version that can enable it, and under which API.
extensions! {
    ARB_ES3_1_compatibility: 110, NEVER, Any;
    ARB_arrays_of_arrays: 110, NEVER, Any;
    ARB_compatibility: 110, NEVER, Any;
    ARB_compute_shader: 110, NEVER, Any;
    ARB_conservative_depth: 110, NEVER, Any;
    ARB_cull_distance: 110, NEVER, Any;
    ARB_derivative_control: 110, NEVER, Any;
    ARB_draw_buffers: 110, NEVER, Any;
    ARB_draw_instanced: 110, NEVER, Any;
    ARB_enhanced_layouts: 110, NEVER, Any;
    ARB_explicit_attrib_location: 110, NEVER, Any;
    ARB_explicit_uniform_location: 110, NEVER, Any;
    ARB_fragment_coord_conventions: 110, NEVER, Any;
    ARB_fragment_layer_viewport: 110, NEVER, Any;
    ARB_gpu_shader5: 110, NEVER, Any;
    ARB_gpu_shader_fp64: 110, NEVER, Any;
    ARB_sample_shading: 110, NEVER, Any;
    ARB_separate_shader_objects: 110, NEVER, Any;
    ARB_shader_atomic_counter_ops: 110, NEVER, Any;
    ARB_shader_atomic_counters: 110, NEVER, Any;
    ARB_shader_bit_encoding: 110, NEVER, Any;
    ARB_shader_draw_parameters: 110, NEVER, Any;
    ARB_shader_group_vote: 110, NEVER, Any;
    ARB_shader_image_load_store: 110, NEVER, Any;
    ARB_shader_image_size: 110, NEVER, Any;
    ARB_shader_precision: 110, NEVER, Any;
    ARB_shader_storage_buffer_object: 110, NEVER, Any;
    ARB_shader_subroutine: 110, NEVER, Any;
    ARB_shader_texture_image_samples: 110, NEVER, Any;
    ARB_shader_viewport_layer_array: 110, NEVER, Any;
    ARB_shader_texture_lod: 110, NEVER, Any;
    ARB_shading_language_420pack: 110, NEVER, Any;
    ARB_shading_language_include: 110, NEVER, Any;
    ARB_shading_language_packing: 110, NEVER, Any;
    ARB_tessellation_shader: 110, NEVER, Any;
    ARB_texture_cube_map_array: 110, NEVER, Any;
    ARB_texture_gather: 110, NEVER, Any;
    ARB_texture_multisample: 110, NEVER, Any;
    ARB_texture_query_levels: 110, NEVER, Any;
    ARB_texture_query_lod: 110, NEVER, Any;
    ARB_texture_rectangle: 110, NEVER, Any;
    ARB_uniform_buffer_object: 110, NEVER, Any;
    ARB_vertex_attrib_64bit: 110, NEVER, Any;
    ARB_viewport_array: 110, NEVER, Any;
    EXT_shader_image_load_formatted: 110, NEVER, Any;
    EXT_shader_non_constant_global_initializers: NEVER, 100, Any;
    EXT_texture_array: 110, NEVER, Any;
    GOOGLE_cpp_style_line_directive: 110, 100, Any;
    GOOGLE_include_directive: 110, 100, Any;
    EXT_shader_integer_mix: 110, 300, Any;
    EXT_draw_buffers: NEVER, 100, Any;
    EXT_frag_depth: NEVER, 100, Any;
    EXT_separate_shader_objects: NEVER, 100, Any;
    EXT_shader_texture_lod: NEVER, 100, Any;
    EXT_shadow_samplers: NEVER, 100, Any;
    OES_standard_derivatives: NEVER, 100, Any;
    OES_texture_3D: NEVER, 100, Any;
    EXT_clip_cull_distance: NEVER, 300, Any;
    OES_sample_variables: NEVER, 300, Any;
    OES_shader_multisample_interpolation: NEVER, 300, Any;
    EXT_geometry_point_size: NEVER, 310, Any;
    EXT_geometry_shader: NEVER, 310, Any;
    EXT_gpu_shader5: NEVER, 310, Any;
    EXT_primitive_bounding_box: NEVER, 310, Any;
    EXT_shader_implicit_conversions: NEVER, 310, Any;
    EXT_shader_io_blocks: NEVER, 310, Any;
    EXT_tessellation_point_size: NEVER, 310, Any;
    EXT_tessellation_shader: NEVER, 310, Any;
    EXT_texture_buffer: NEVER, 310, Any;
    EXT_texture_cube_map_array: NEVER, 310, Any;
    OES_geometry_point_size: NEVER, 310, Any;
    OES_geometry_shader: NEVER, 310, Any;
    OES_gpu_shader5: NEVER, 310, Any;
    OES_primitive_bounding_box: NEVER, 310, Any;
    OES_shader_image_atomic: NEVER, 310, Any;
    OES_shader_io_blocks: NEVER, 310, Any;
    OES_tessellation_point_size: NEVER, 310, Any;
    OES_tessellation_shader: NEVER, 310, Any;
    OES_texture_buffer: NEVER, 310, Any;
    OES_texture_cube_map_array: NEVER, 310, Any;
    OES_texture_storage_multisample_2d_array: NEVER, 310, Any;
    ARB_gpu_shader_int64: 140, 310, Vulkan;
    EXT_buffer_reference: 140, 310, Vulkan;
    EXT_buffer_reference2: 140, 310, Vulkan;
    EXT_buffer_reference_uvec2: 140, 310, Vulkan;
    EXT_control_flow_attributes: 140, 310, Vulkan;
    EXT_debug_printf: 140, 310, Vulkan;
    EXT_multiview: 140, 310, Vulkan;
    EXT_nonuniform_qualifier: 140, 310, Vulkan;
    EXT_samplerless_texture_functions: 140, 310, Vulkan;
    EXT_scalar_block_layout: 140, 310, Vulkan;
    EXT_shader_16bit_storage: 140, 310, Vulkan;
    EXT_shader_8bit_storage: 140, 310, Vulkan;
    EXT_shader_explicit_arithmetic_types: 140, 310, Vulkan;
    EXT_shader_explicit_arithmetic_types_float16: 140, 310, Vulkan;
    EXT_shader_explicit_arithmetic_types_float32: 140, 310, Vulkan;
    EXT_shader_explicit_arithmetic_types_float64: 140, 310, Vulkan;
    EXT_shader_explicit_arithmetic_types_int16: 140, 310, Vulkan;
    EXT_shader_explicit_arithmetic_types_int32: 140, 310, Vulkan;
    EXT_shader_explicit_arithmetic_types_int64: 140, 310, Vulkan;
    EXT_shader_explicit_arithmetic_types_int8: 140, 310, Vulkan;
    KHR_shader_subgroup_arithmetic: 140, 310, Vulkan;
    KHR_shader_subgroup_ballot: 140, 310, Vulkan;
    KHR_shader_subgroup_basic: 140, 310, Vulkan;
    KHR_shader_subgroup_clustered: 140, 310, Vulkan;
    KHR_shader_subgroup_quad: 140, 310, Vulkan;
    KHR_shader_subgroup_shuffle: 140, 310, Vulkan;
    KHR_shader_subgroup_shuffle_relative: 140, 310, Vulkan;
    KHR_shader_subgroup_vote: 140, 310, Vulkan;
    KHR_vulkan_glsl: 140, 310, Vulkan;
}

impl Extension {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|extension| extension.name() == name)
    }

    /// The extensions that enabling this one also enables.
    pub fn implied(self) -> &'static [Self] {
        use Extension::*;
        match self {
            EXT_geometry_shader | EXT_tessellation_shader => &[EXT_shader_io_blocks],
            OES_geometry_shader | OES_tessellation_shader => &[OES_shader_io_blocks],
            EXT_buffer_reference2 | EXT_buffer_reference_uvec2 => &[EXT_buffer_reference],
            EXT_shader_explicit_arithmetic_types => &[
                EXT_shader_explicit_arithmetic_types_float16,
                EXT_shader_explicit_arithmetic_types_float32,
                EXT_shader_explicit_arithmetic_types_float64,
                EXT_shader_explicit_arithmetic_types_int16,
                EXT_shader_explicit_arithmetic_types_int32,
                EXT_shader_explicit_arithmetic_types_int64,
                EXT_shader_explicit_arithmetic_types_int8,
            ],
            KHR_shader_subgroup_arithmetic
            | KHR_shader_subgroup_ballot
            | KHR_shader_subgroup_clustered
            | KHR_shader_subgroup_quad
            | KHR_shader_subgroup_shuffle
            | KHR_shader_subgroup_shuffle_relative
            | KHR_shader_subgroup_vote => &[KHR_shader_subgroup_basic],
            _ => &[],
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExtensionSet([u64; Extension::ALL.len().div_ceil(64)]);

impl ExtensionSet {
    #[inline]
    pub fn contains(&self, extension: Extension) -> bool {
        self.0[extension as usize / 64] >> (extension as usize % 64) & 1 != 0
    }

    pub fn set(&mut self, extension: Extension, present: bool) {
        let (word, bit) = (&mut self.0[extension as usize / 64], extension as usize % 64);
        *word = *word & !(1 << bit) | u64::from(present) << bit;
    }
}
