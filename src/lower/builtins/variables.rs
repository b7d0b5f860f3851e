//! The built-in inputs, outputs and uniforms (GLSL 4.60 §7.1, §7.2 and §7.4).

use super::constants::{CLIP, CULL, GEOMETRY};
use super::{Availability, Missing, Setup, Stages};
use crate::hir::{BuiltIn, Storage, Type, maximum};
use crate::language::Extension::*;
use crate::language::{NEVER, Requirement};
use crate::ops::{Scalar, Shape};

/// A name may have several entries; the first that the shader has counts.
#[derive(Clone, Copy)]
pub struct BuiltinVariable {
    pub name: &'static str,
    pub kind: Kind,
    /// The size, if it is an array, and if that has one.
    pub array: Option<Option<u32>>,
    pub storage: Storage,
    pub built_in: Option<BuiltIn>,
    pub location: Option<u32>,
    /// Whether it is a member of `gl_PerVertex`.
    pub per_vertex: bool,
    /// Whether it is a fixed-function colour, which may be redeclared with an interpolation qualifier.
    pub is_color: bool,
    pub availability: Availability,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Plain(Type),
    /// The struct's name, and its fields by type.
    Struct(&'static str, &'static [(Type, &'static [&'static str])]),
    /// The block `gl_PerVertex`.
    Vertices,
}

impl BuiltinVariable {
    /// The entry that the shader has, or else why it has none. `None` if there is no such name.
    pub fn find(name: &str, setup: &Setup) -> Option<Result<&'static Self, Missing>> {
        let mut reason = None;
        for entry in VARIABLES.iter().filter(|entry| entry.name == name) {
            reason = match (entry.availability.find_missing(setup), reason) {
                (None, _) => return Some(Ok(entry)),
                (Some(Missing::Stage(these)), Some(Missing::Stage(those))) => Some(Missing::Stage(these | those)),
                (missing, None | Some(Missing::Stage(_))) => missing,
                (_, earlier) => earlier,
            };
        }
        reason.map(Err)
    }

    /// The members of `gl_in` and `gl_out`, which are the outputs of a vertex shader.
    pub fn per_vertex_members(setup: &Setup) -> impl Iterator<Item = &'static Self> + use<> {
        let mut setup = *setup;
        let has_point_size = Self::find("gl_PointSize", &Setup { stages: get_reference_stage(setup.stages), ..setup })
            .is_some_and(|found| found.is_ok());
        setup.stages = Stages::VERTEX;
        VARIABLES.iter().filter(move |entry| {
            entry.per_vertex
                && entry.availability.find_missing(&setup).is_none()
                && (has_point_size || entry.name != "gl_PointSize")
        })
    }

    const fn is(self, built_in: BuiltIn) -> Self {
        Self { built_in: Some(built_in), ..self }
    }

    const fn unsupported(self) -> Self {
        self.is(BuiltIn::Unsupported)
    }

    const fn color(self) -> Self {
        Self { is_color: true, ..self }
    }

    const fn at(self, location: u32) -> Self {
        Self { location: Some(location), ..self }
    }

    const fn times(self, length: u32) -> Self {
        Self { array: Some(Some(length)), ..self }
    }

    const fn unsized_array(self) -> Self {
        Self { array: Some(None), ..self }
    }
}

/// A tessellation control shader has no plain outputs, but shares its extensions with the stage after it.
fn get_reference_stage(stages: Stages) -> Stages {
    if stages == Stages::CONTROL { Stages::EVALUATION } else { stages }
}

const fn variable(name: &'static str, kind: Kind, storage: Storage, availability: Availability) -> BuiltinVariable {
    BuiltinVariable {
        name,
        kind,
        array: None,
        storage,
        built_in: None,
        location: None,
        per_vertex: false,
        is_color: false,
        availability,
    }
}

const fn input(name: &'static str, ty: Type, stages: Stages, availability: Availability) -> BuiltinVariable {
    variable(name, Kind::Plain(ty), Storage::Input, availability.only(stages))
}

const fn output(name: &'static str, ty: Type, stages: Stages, availability: Availability) -> BuiltinVariable {
    variable(name, Kind::Plain(ty), Storage::Output, availability.only(stages))
}

const fn per_vertex(name: &'static str, ty: Type, availability: Availability) -> BuiltinVariable {
    BuiltinVariable {
        per_vertex: true,
        ..output(name, ty, VERTEX.union(EVALUATION).union(Stages::GEOMETRY), availability)
    }
}

const fn attribute(name: &'static str, ty: Type, location: u32) -> BuiltinVariable {
    input(name, ty, VERTEX, LEGACY).at(location)
}

const fn state(name: &'static str, ty: Type) -> BuiltinVariable {
    variable(name, Kind::Plain(ty), Storage::Uniform, LEGACY)
}

const fn state_struct(name: &'static str, kind: Kind) -> BuiltinVariable {
    variable(name, kind, Storage::Uniform, LEGACY)
}

const BOOL: Type = Type::BOOL;
const INT: Type = Type::INT;
const UINT: Type = Type::UINT;
const FLOAT: Type = Type::FLOAT;
const VEC2: Type = Type::vector(Scalar::Float, 2);
const VEC3: Type = Type::vector(Scalar::Float, 3);
const VEC4: Type = Type::vector(Scalar::Float, 4);
const UVEC3: Type = Type::vector(Scalar::Uint, 3);
const UVEC4: Type = Type::vector(Scalar::Uint, 4);
const MAT3: Type = Type::Numeric(Shape { scalar: Scalar::Float, columns: 3, rows: 3 });
const MAT4: Type = Type::Numeric(Shape { scalar: Scalar::Float, columns: 4, rows: 4 });

const VERTEX: Stages = Stages::VERTEX;
const CONTROL: Stages = Stages::CONTROL;
const EVALUATION: Stages = Stages::EVALUATION;
const TESSELLATION: Stages = CONTROL.union(EVALUATION);
const FRAGMENT: Stages = Stages::FRAGMENT;
const COMPUTE: Stages = Stages::COMPUTE;

const ALWAYS: Availability = Availability::ALWAYS;
const LEGACY: Availability = Availability::COMPATIBILITY;
const VULKAN: Availability = Availability::new(Requirement::VULKAN);
const OLD_OUTPUTS: Availability = ALWAYS.until(420, 300, "");
const INSTANCES: Availability = Availability::since(140, 300).or(&[ARB_draw_instanced]).opengl_only("gl_InstanceIndex");
const DRAWS: Availability = Availability::since(460, NEVER);
const DRAWS_ARB: Availability = Availability::with(&[ARB_shader_draw_parameters]);
const SAMPLES: Availability = Availability::since(400, 320).or(&[ARB_sample_shading, OES_sample_variables]);
const SAMPLE_MASK_IN: Availability = Availability::since(400, 320).or(&[ARB_gpu_shader5, OES_sample_variables]);
const LAYER_IN: Availability =
    Availability::since(430, 320).or(&[ARB_fragment_layer_viewport, OES_geometry_shader, EXT_geometry_shader]);
const VIEWPORT_IN: Availability = Availability::since(430, NEVER).or(&[ARB_fragment_layer_viewport]);
const VIEWPORT_OUT: Availability = Availability::since(410, NEVER).or(&[ARB_viewport_array]);
const EARLY_LAYERS: Availability = Availability::with(&[ARB_shader_viewport_layer_array]);
const INVOCATIONS: Availability = Availability::since(400, 310).or(&[ARB_gpu_shader5]);
const HELPERS: Availability = Availability::since(450, 310).or(&[ARB_ES3_1_compatibility]);
const GEOMETRY_POINTS: Availability =
    Availability::since(110, NEVER).or(&[OES_geometry_point_size, EXT_geometry_point_size]);
const PATCH_POINTS: Availability =
    Availability::since(110, NEVER).or(&[OES_tessellation_point_size, EXT_tessellation_point_size]);
const SUBGROUPS: Availability = Availability::with(&[KHR_shader_subgroup_basic]);
const BALLOTS: Availability = Availability::with(&[KHR_shader_subgroup_ballot]);

const DEPTH_RANGE: Kind = Kind::Struct("gl_DepthRangeParameters", &[(FLOAT, &["near", "far", "diff"])]);
const POINT: Kind = Kind::Struct(
    "gl_PointParameters",
    &[(
        FLOAT,
        &[
            "size",
            "sizeMin",
            "sizeMax",
            "fadeThresholdSize",
            "distanceConstantAttenuation",
            "distanceLinearAttenuation",
            "distanceQuadraticAttenuation",
        ],
    )],
);
const MATERIAL: Kind = Kind::Struct(
    "gl_MaterialParameters",
    &[(VEC4, &["emission", "ambient", "diffuse", "specular"]), (FLOAT, &["shininess"])],
);
const LIGHT: Kind = Kind::Struct(
    "gl_LightSourceParameters",
    &[
        (VEC4, &["ambient", "diffuse", "specular", "position", "halfVector"]),
        (VEC3, &["spotDirection"]),
        (FLOAT, &["spotExponent", "spotCutoff", "spotCosCutoff"]),
        (FLOAT, &["constantAttenuation", "linearAttenuation", "quadraticAttenuation"]),
    ],
);
const LIGHT_MODEL: Kind = Kind::Struct("gl_LightModelParameters", &[(VEC4, &["ambient"])]);
const MODEL_PRODUCTS: Kind = Kind::Struct("gl_LightModelProducts", &[(VEC4, &["sceneColor"])]);
const LIGHT_PRODUCTS: Kind = Kind::Struct("gl_LightProducts", &[(VEC4, &["ambient", "diffuse", "specular"])]);
const FOG: Kind =
    Kind::Struct("gl_FogParameters", &[(VEC4, &["color"]), (FLOAT, &["density", "start", "end", "scale"])]);

#[rustfmt::skip]
pub static VARIABLES: &[BuiltinVariable] = &[
    input("gl_FragCoord", VEC4, FRAGMENT, ALWAYS).is(BuiltIn::FragCoord),
    per_vertex("gl_Position", VEC4, ALWAYS).is(BuiltIn::Position),
    BuiltinVariable { availability: ALWAYS.only(VERTEX), ..per_vertex("gl_PointSize", FLOAT, ALWAYS).is(BuiltIn::PointSize) },
    output("gl_PointSize", FLOAT, Stages::GEOMETRY, GEOMETRY_POINTS).is(BuiltIn::PointSize),
    output("gl_PointSize", FLOAT, EVALUATION, PATCH_POINTS).is(BuiltIn::PointSize),
    per_vertex("gl_ClipDistance", FLOAT, CLIP).unsized_array().is(BuiltIn::ClipDistance),
    per_vertex("gl_CullDistance", FLOAT, CULL).unsized_array().is(BuiltIn::CullDistance),
    per_vertex("gl_ClipVertex", VEC4, LEGACY).is(BuiltIn::ClipVertex),
    per_vertex("gl_FrontColor", VEC4, LEGACY).color(),
    per_vertex("gl_BackColor", VEC4, LEGACY).color(),
    per_vertex("gl_FrontSecondaryColor", VEC4, LEGACY).color(),
    per_vertex("gl_BackSecondaryColor", VEC4, LEGACY).color(),
    per_vertex("gl_TexCoord", VEC4, LEGACY).unsized_array(),
    per_vertex("gl_FogFragCoord", FLOAT, LEGACY),

    input("gl_VertexID", INT, VERTEX, Availability::since(130, 300).opengl_only("gl_VertexIndex")).is(BuiltIn::VertexId),
    input("gl_InstanceID", INT, VERTEX, INSTANCES).is(BuiltIn::InstanceId),
    input("gl_InstanceIDARB", INT, VERTEX, Availability::with(&[ARB_draw_instanced])).is(BuiltIn::InstanceId),
    input("gl_VertexIndex", INT, VERTEX, VULKAN).is(BuiltIn::VertexId),
    input("gl_InstanceIndex", INT, VERTEX, VULKAN).is(BuiltIn::InstanceIndex),
    input("gl_BaseVertex", INT, VERTEX, DRAWS).is(BuiltIn::BaseVertex),
    input("gl_BaseInstance", INT, VERTEX, DRAWS).is(BuiltIn::BaseInstance),
    input("gl_DrawID", INT, VERTEX, DRAWS).is(BuiltIn::DrawId),
    input("gl_BaseVertexARB", INT, VERTEX, DRAWS_ARB).is(BuiltIn::BaseVertex),
    input("gl_BaseInstanceARB", INT, VERTEX, DRAWS_ARB).is(BuiltIn::BaseInstance),
    input("gl_DrawIDARB", INT, VERTEX, DRAWS_ARB).is(BuiltIn::DrawId),
    attribute("gl_Vertex", VEC4, 0),
    attribute("gl_Normal", VEC3, 2),
    attribute("gl_Color", VEC4, 3).color(),
    attribute("gl_SecondaryColor", VEC4, 4).color(),
    attribute("gl_FogCoord", FLOAT, 5),
    attribute("gl_MultiTexCoord0", VEC4, 8),
    attribute("gl_MultiTexCoord1", VEC4, 9),
    attribute("gl_MultiTexCoord2", VEC4, 10),
    attribute("gl_MultiTexCoord3", VEC4, 11),
    attribute("gl_MultiTexCoord4", VEC4, 12),
    attribute("gl_MultiTexCoord5", VEC4, 13),
    attribute("gl_MultiTexCoord6", VEC4, 14),
    attribute("gl_MultiTexCoord7", VEC4, 15),

    variable("gl_in", Kind::Vertices, Storage::Input, ALWAYS.only(TESSELLATION.union(Stages::GEOMETRY))).unsized_array(),
    variable("gl_out", Kind::Vertices, Storage::Output, ALWAYS.only(CONTROL)).unsized_array(),
    input("gl_PatchVerticesIn", INT, TESSELLATION, ALWAYS).unsupported(),
    input("gl_PrimitiveID", INT, TESSELLATION, ALWAYS).unsupported(),
    input("gl_InvocationID", INT, CONTROL, ALWAYS).unsupported(),
    input("gl_TessCoord", VEC3, EVALUATION, ALWAYS).unsupported(),
    output("gl_TessLevelOuter", FLOAT, CONTROL, ALWAYS).times(4).unsupported(),
    output("gl_TessLevelInner", FLOAT, CONTROL, ALWAYS).times(2).unsupported(),
    input("gl_TessLevelOuter", FLOAT, EVALUATION, ALWAYS).times(4).unsupported(),
    input("gl_TessLevelInner", FLOAT, EVALUATION, ALWAYS).times(2).unsupported(),
    output("gl_BoundingBox", VEC4, CONTROL, Availability::since(NEVER, 320)).times(2).unsupported(),
    output("gl_BoundingBoxOES", VEC4, CONTROL, Availability::with(&[OES_primitive_bounding_box])).times(2).unsupported(),
    output("gl_BoundingBoxEXT", VEC4, CONTROL, Availability::with(&[EXT_primitive_bounding_box])).times(2).unsupported(),
    input("gl_PrimitiveIDIn", INT, Stages::GEOMETRY, ALWAYS).unsupported(),
    input("gl_InvocationID", INT, Stages::GEOMETRY, INVOCATIONS).unsupported(),
    output("gl_PrimitiveID", INT, Stages::GEOMETRY, ALWAYS).unsupported(),
    output("gl_Layer", INT, Stages::GEOMETRY, ALWAYS).unsupported(),
    output("gl_ViewportIndex", INT, Stages::GEOMETRY, VIEWPORT_OUT).unsupported(),
    output("gl_Layer", INT, VERTEX.union(EVALUATION), EARLY_LAYERS).unsupported(),
    output("gl_ViewportIndex", INT, VERTEX.union(EVALUATION), EARLY_LAYERS).unsupported(),

    input("gl_FrontFacing", BOOL, FRAGMENT, ALWAYS).is(BuiltIn::FrontFacing),
    input("gl_PointCoord", VEC2, FRAGMENT, Availability::since(120, 100)).is(BuiltIn::PointCoord),
    input("gl_ClipDistance", FLOAT, FRAGMENT, CLIP).unsized_array().is(BuiltIn::ClipDistance),
    input("gl_CullDistance", FLOAT, FRAGMENT, CULL).unsized_array().is(BuiltIn::CullDistance),
    input("gl_PrimitiveID", INT, FRAGMENT, GEOMETRY).is(BuiltIn::PrimitiveId),
    input("gl_Layer", INT, FRAGMENT, LAYER_IN).is(BuiltIn::Layer),
    input("gl_ViewportIndex", INT, FRAGMENT, VIEWPORT_IN).is(BuiltIn::ViewportIndex),
    input("gl_SampleID", INT, FRAGMENT, SAMPLES).is(BuiltIn::SampleId),
    input("gl_SamplePosition", VEC2, FRAGMENT, SAMPLES).is(BuiltIn::SamplePosition),
    input("gl_SampleMaskIn", INT, FRAGMENT, SAMPLE_MASK_IN).times(1).is(BuiltIn::SampleMaskIn),
    input("gl_HelperInvocation", BOOL, FRAGMENT, HELPERS).is(BuiltIn::HelperInvocation),
    input("gl_Color", VEC4, FRAGMENT, LEGACY).color(),
    input("gl_SecondaryColor", VEC4, FRAGMENT, LEGACY).color(),
    input("gl_TexCoord", VEC4, FRAGMENT, LEGACY).unsized_array(),
    input("gl_FogFragCoord", FLOAT, FRAGMENT, LEGACY),
    output("gl_FragColor", VEC4, FRAGMENT, OLD_OUTPUTS).at(0),
    output("gl_FragData", VEC4, FRAGMENT, OLD_OUTPUTS).times(maximum::DRAW_BUFFERS).at(0),
    output("gl_FragDepth", FLOAT, FRAGMENT, Availability::since(110, 300)).is(BuiltIn::FragDepth),
    output("gl_FragDepthEXT", FLOAT, FRAGMENT, Availability::with(&[EXT_frag_depth])).is(BuiltIn::FragDepth),
    output("gl_SampleMask", INT, FRAGMENT, SAMPLES).times(1).is(BuiltIn::SampleMask),

    input("gl_NumWorkGroups", UVEC3, COMPUTE, ALWAYS).is(BuiltIn::NumWorkGroups),
    input("gl_WorkGroupID", UVEC3, COMPUTE, ALWAYS).is(BuiltIn::WorkGroupId),
    input("gl_LocalInvocationID", UVEC3, COMPUTE, ALWAYS).is(BuiltIn::LocalInvocationId),
    input("gl_GlobalInvocationID", UVEC3, COMPUTE, ALWAYS).is(BuiltIn::GlobalInvocationId),
    input("gl_LocalInvocationIndex", UINT, COMPUTE, ALWAYS).is(BuiltIn::LocalInvocationIndex),
    variable("gl_WorkGroupSize", Kind::Plain(UVEC3), Storage::Constant, ALWAYS.only(COMPUTE)),

    input("gl_ViewIndex", INT, COMPUTE.complement(), Availability::with(&[EXT_multiview])).unsupported(),
    input("gl_NumSubgroups", UINT, COMPUTE, SUBGROUPS).unsupported(),
    input("gl_SubgroupID", UINT, COMPUTE, SUBGROUPS).unsupported(),
    input("gl_SubgroupSize", UINT, Stages::all(), SUBGROUPS).unsupported(),
    input("gl_SubgroupInvocationID", UINT, Stages::all(), SUBGROUPS).unsupported(),
    input("gl_SubgroupEqMask", UVEC4, Stages::all(), BALLOTS).unsupported(),
    input("gl_SubgroupGeMask", UVEC4, Stages::all(), BALLOTS).unsupported(),
    input("gl_SubgroupGtMask", UVEC4, Stages::all(), BALLOTS).unsupported(),
    input("gl_SubgroupLeMask", UVEC4, Stages::all(), BALLOTS).unsupported(),
    input("gl_SubgroupLtMask", UVEC4, Stages::all(), BALLOTS).unsupported(),

    variable("gl_DepthRange", DEPTH_RANGE, Storage::Uniform, ALWAYS.opengl_only("")),
    variable("gl_NumSamples", Kind::Plain(INT), Storage::Uniform, SAMPLES.opengl_only("")),
    state("gl_ModelViewMatrix", MAT4),
    state("gl_ModelViewMatrixInverse", MAT4),
    state("gl_ModelViewMatrixTranspose", MAT4),
    state("gl_ModelViewMatrixInverseTranspose", MAT4),
    state("gl_ProjectionMatrix", MAT4),
    state("gl_ProjectionMatrixInverse", MAT4),
    state("gl_ProjectionMatrixTranspose", MAT4),
    state("gl_ProjectionMatrixInverseTranspose", MAT4),
    state("gl_ModelViewProjectionMatrix", MAT4),
    state("gl_ModelViewProjectionMatrixInverse", MAT4),
    state("gl_ModelViewProjectionMatrixTranspose", MAT4),
    state("gl_ModelViewProjectionMatrixInverseTranspose", MAT4),
    state("gl_TextureMatrix", MAT4).times(8),
    state("gl_TextureMatrixInverse", MAT4).times(8),
    state("gl_TextureMatrixTranspose", MAT4).times(8),
    state("gl_TextureMatrixInverseTranspose", MAT4).times(8),
    state("gl_NormalMatrix", MAT3),
    state("gl_NormalScale", FLOAT),
    state("gl_ClipPlane", VEC4).times(8),
    state("gl_TextureEnvColor", VEC4).times(8),
    state("gl_EyePlaneS", VEC4).times(8),
    state("gl_EyePlaneT", VEC4).times(8),
    state("gl_EyePlaneR", VEC4).times(8),
    state("gl_EyePlaneQ", VEC4).times(8),
    state("gl_ObjectPlaneS", VEC4).times(8),
    state("gl_ObjectPlaneT", VEC4).times(8),
    state("gl_ObjectPlaneR", VEC4).times(8),
    state("gl_ObjectPlaneQ", VEC4).times(8),
    state_struct("gl_Point", POINT),
    state_struct("gl_FrontMaterial", MATERIAL),
    state_struct("gl_BackMaterial", MATERIAL),
    state_struct("gl_LightSource", LIGHT).times(8),
    state_struct("gl_LightModel", LIGHT_MODEL),
    state_struct("gl_FrontLightModelProduct", MODEL_PRODUCTS),
    state_struct("gl_BackLightModelProduct", MODEL_PRODUCTS),
    state_struct("gl_FrontLightProduct", LIGHT_PRODUCTS).times(8),
    state_struct("gl_BackLightProduct", LIGHT_PRODUCTS).times(8),
    state_struct("gl_Fog", FOG),
];
