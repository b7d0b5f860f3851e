//! The texture functions (GLSL 4.60 §8.9). Their signatures follow from the function and the kind of sampler.

use super::form::function;
use super::{Availability, BuiltinFunction, Meaning, Missing, Setup, Signature, Stages, Visitor};
use crate::hir::{Type, Types, VulkanType};
use crate::language::Extension::*;
use crate::language::{NEVER, Requirement};
use crate::ops::Dimension::{self, *};
use crate::ops::{Scalar, TextureKind, TextureOp};

#[derive(Clone, Copy, PartialEq)]
pub enum Offsets {
    None,
    One,
    Four,
}

#[derive(Clone, Copy)]
pub struct TextureFunction {
    pub op: TextureOp,
    pub projective: bool,
    pub offsets: Offsets,
    /// The one sampler that a function such as `texture2D` takes.
    legacy: Option<TextureKind>,
}

/// Every kind that a sampler type can have.
pub fn list_texture_kinds() -> impl Iterator<Item = TextureKind> {
    let kind = |scalar, dimension, bits: u8| TextureKind {
        scalar,
        dimension,
        arrayed: bits & 1 != 0,
        shadow: bits & 2 != 0,
        multisampled: bits & 4 != 0,
    };
    let exists = |kind: &TextureKind| {
        (!kind.arrayed || matches!(kind.dimension, D1 | D2 | Cube))
            && (!kind.multisampled || kind.dimension == D2)
            && (!kind.shadow || kind.scalar == Scalar::Float && !matches!(kind.dimension, D3 | Buffer))
    };
    let of_scalar = move |scalar| {
        [D2, D1, D3, Cube, Rectangle, Buffer]
            .into_iter()
            .flat_map(move |dimension| (0..6).map(move |bits| kind(scalar, dimension, bits)))
    };
    [Scalar::Float, Scalar::Int, Scalar::Uint].into_iter().flat_map(of_scalar).filter(exists)
}

/// How many coordinates pick a point within one layer.
pub fn count_axes(kind: TextureKind) -> u8 {
    match kind.dimension {
        D1 | Buffer => 1,
        D2 | Rectangle => 2,
        D3 | Cube => 3,
    }
}

/// What `textureSize` and `imageSize` return.
pub fn get_size_type(kind: TextureKind) -> Type {
    Type::vector(Scalar::Int, count_axes(kind) - u8::from(kind.dimension == Cube) + u8::from(kind.arrayed))
}

fn has_levels(kind: TextureKind) -> bool {
    !matches!(kind.dimension, Rectangle | Buffer) && !kind.multisampled
}

const EXTENDED_GATHER: Requirement = Requirement::since(400, 310).or(&[ARB_gpu_shader5]);

impl TextureFunction {
    pub(super) fn visit_overloads(
        self,
        setup: &Setup,
        arguments: Option<&[Type]>,
        types: &mut Types,
        visit: &mut Visitor<'_>,
    ) {
        let mut with =
            |sampler, kind| self.takes(kind) && self.visit_overloads_with(sampler, kind, setup, types, visit);
        let is_samplerless =
            matches!(self.op, TextureOp::Fetch | TextureOp::Size | TextureOp::QueryLevels | TextureOp::QuerySamples);
        _ = match arguments {
            None => list_texture_kinds().any(|kind| with(Type::Sampler(kind), kind)),
            Some(&[sampler @ Type::Sampler(kind), ..]) => with(sampler, kind),
            Some(&[texture @ Type::Vulkan(VulkanType::Texture(kind)), ..]) if is_samplerless => with(texture, kind),
            Some(_) => false,
        };
    }

    fn takes(self, kind: TextureKind) -> bool {
        let TextureKind { dimension, arrayed, shadow, multisampled, .. } = kind;
        let filters = dimension != Buffer && !multisampled;
        let takes_op = match self.op {
            TextureOp::Sample => filters,
            TextureOp::SampleLod => has_levels(kind) && !(shadow && count_axes(kind) + u8::from(arrayed) > 2),
            TextureOp::SampleGrad => filters && !(shadow && arrayed && dimension == Cube),
            TextureOp::Fetch => !shadow && dimension != Cube,
            TextureOp::Gather(_) => filters && matches!(dimension, D2 | Cube | Rectangle),
            TextureOp::Size => true,
            TextureOp::QueryLod | TextureOp::QueryLevels => has_levels(kind),
            TextureOp::QuerySamples => multisampled,
        };
        takes_op
            && self.legacy.is_none_or(|only| only == kind)
            && !(self.projective && (arrayed || dimension == Cube))
            && (self.offsets == Offsets::None || filters && dimension != Cube)
    }

    /// Whether the depth reference is an argument of its own.
    pub fn has_separate_reference(self, kind: TextureKind) -> bool {
        kind.shadow
            && match self.op {
                TextureOp::Gather(_) => true,
                TextureOp::Sample => kind.arrayed && kind.dimension == Cube,
                _ => false,
            }
    }

    /// Whether a level or sample number comes before any offset.
    pub fn has_level(self, kind: TextureKind) -> bool {
        match self.op {
            TextureOp::SampleLod => true,
            TextureOp::Fetch => has_levels(kind) || kind.multisampled,
            TextureOp::Size => has_levels(kind),
            _ => false,
        }
    }

    pub fn has_coordinate(self) -> bool {
        !matches!(self.op, TextureOp::Size | TextureOp::QueryLevels | TextureOp::QuerySamples)
    }

    fn coordinate(self, kind: TextureKind) -> Type {
        let length = count_axes(kind) + u8::from(kind.arrayed);
        let length = match self.op {
            TextureOp::Fetch => return Type::vector(Scalar::Int, length),
            TextureOp::QueryLod => count_axes(kind),
            _ if self.projective => {
                if kind.shadow {
                    4
                } else {
                    length + 1
                }
            }
            _ if kind.shadow && !self.has_separate_reference(kind) => (length + 1).max(3),
            _ => length,
        };
        Type::vector(Scalar::Float, length)
    }

    fn result(self, kind: TextureKind, setup: &Setup) -> Type {
        match self.op {
            TextureOp::Size => get_size_type(kind),
            TextureOp::QueryLevels | TextureOp::QuerySamples => Type::INT,
            TextureOp::QueryLod => Type::vector(Scalar::Float, 2),
            TextureOp::Gather(_) => Type::vector(kind.scalar, 4),
            _ if kind.shadow && (self.legacy.is_none() || setup.dialect.version.is_es()) => Type::FLOAT,
            _ => Type::vector(kind.scalar, 4),
        }
    }

    fn find_missing(self, sampler: Type, kind: TextureKind, setup: &Setup) -> Option<Missing> {
        const LOD_ANYWHERE: Requirement =
            Requirement::since(130, 300).or(&[ARB_shader_texture_lod, EXT_shader_texture_lod]);
        match self.op {
            _ if sampler != Type::Sampler(kind) && kind.dimension != Buffer => {
                setup.check_requirement(Requirement::any_of(&[EXT_samplerless_texture_functions]))
            }
            TextureOp::SampleLod if !setup.stages.contains(Stages::VERTEX) => setup.check_requirement(LOD_ANYWHERE),
            TextureOp::Gather(_) if kind.shadow || kind.dimension == Rectangle => {
                setup.check_requirement(EXTENDED_GATHER)
            }
            TextureOp::Sample if kind.shadow && kind.arrayed && self.offsets == Offsets::One => {
                setup.check_requirement(Requirement::since(130, NEVER))
            }
            _ => None,
        }
    }

    fn visit_overloads_with(
        self,
        sampler: Type,
        kind: TextureKind,
        setup: &Setup,
        types: &mut Types,
        visit: &mut Visitor<'_>,
    ) -> bool {
        let mut signature = Signature { result: self.result(kind, setup), parameters: [sampler].into(), outputs: 0 };
        let parameters = &mut signature.parameters;
        parameters.extend(self.has_coordinate().then(|| self.coordinate(kind)));
        parameters.extend(self.has_separate_reference(kind).then_some(Type::FLOAT));
        parameters.extend(self.has_level(kind).then_some(if self.op == TextureOp::SampleLod {
            Type::FLOAT
        } else {
            Type::INT
        }));
        if self.op == TextureOp::SampleGrad {
            parameters.extend([Type::vector(Scalar::Float, count_axes(kind)); 2]);
        }
        let offset = Type::vector(Scalar::Int, count_axes(kind));
        match self.offsets {
            Offsets::None => {}
            Offsets::One => parameters.push(offset),
            Offsets::Four => parameters.push(types.array(offset, Some(4))),
        }
        let missing = self.find_missing(sampler, kind, setup);
        let optional = match self.op {
            TextureOp::Sample if has_levels(kind) && !(kind.shadow && kind.arrayed && kind.dimension != D1) => {
                Some((Type::FLOAT, setup.check_stage(Stages::FRAGMENT)))
            }
            TextureOp::Gather(_) if !kind.shadow => Some((Type::INT, setup.check_requirement(EXTENDED_GATHER))),
            _ => None,
        };
        let mut visit_both = |signature: &Signature| {
            visit(signature, missing)
                || optional.is_some_and(|(last, also_missing)| {
                    let mut longer = signature.clone();
                    longer.parameters.push(last);
                    visit(&longer, missing.or(also_missing))
                })
        };
        let full = Type::vector(Scalar::Float, 4);
        visit_both(&signature)
            || self.projective
                && std::mem::replace(&mut signature.parameters[1], full) != full
                && visit_both(&signature)
    }

    const fn projective(self) -> Self {
        Self { projective: true, ..self }
    }

    const fn offset(self) -> Self {
        Self { offsets: Offsets::One, ..self }
    }

    /// A function from before GLSL 1.30, which takes one type of colour sampler.
    const fn color(self, dimension: Dimension) -> Self {
        let kind = TextureKind { scalar: Scalar::Float, dimension, arrayed: false, shadow: false, multisampled: false };
        Self { legacy: Some(kind), ..self }
    }

    const fn shadow(self, dimension: Dimension) -> Self {
        let mut function = self.color(dimension);
        if let Some(kind) = &mut function.legacy {
            kind.shadow = true;
        }
        function
    }

    /// Must follow [`Self::color`] or [`Self::shadow`].
    const fn arrayed(mut self) -> Self {
        if let Some(kind) = &mut self.legacy {
            kind.arrayed = true;
        }
        self
    }
}

const fn plain(op: TextureOp) -> TextureFunction {
    TextureFunction { op, projective: false, offsets: Offsets::None, legacy: None }
}

const fn texture(name: &'static str, texture: TextureFunction, availability: Availability) -> BuiltinFunction {
    function(name, Meaning::Texture(texture), availability, &[])
}

const SAMPLE: TextureFunction = plain(TextureOp::Sample);
const LOD: TextureFunction = plain(TextureOp::SampleLod);
const GRAD: TextureFunction = plain(TextureOp::SampleGrad);
const FETCH: TextureFunction = plain(TextureOp::Fetch);
const GATHER: TextureFunction = plain(TextureOp::Gather(0));

const V130: Availability = Availability::since(130, 300);
const GATHERS: Availability = Availability::since(400, 310).or(&[ARB_texture_gather, ARB_gpu_shader5]);
const FOUR_OFFSETS: Availability =
    Availability::since(400, 320).or(&[ARB_gpu_shader5, OES_gpu_shader5, EXT_gpu_shader5]);
const OLD: Availability = Availability::ALWAYS.until(420, 300, "texture");
const OLD_PROJ: Availability = Availability::ALWAYS.until(420, 300, "textureProj");
const OLD_LOD: Availability = Availability::ALWAYS.until(420, 300, "textureLod");
const OLD_PROJ_LOD: Availability = Availability::ALWAYS.until(420, 300, "textureProjLod");
const RECTANGLES: Availability = Availability::since(140, NEVER).or(&[ARB_texture_rectangle]).opengl_only("texture");
const ARRAYS: Availability = Availability::with(&[EXT_texture_array]);
const ARB_LOD: Availability = Availability::with(&[ARB_shader_texture_lod]);
const EXT_LOD: Availability = Availability::with(&[EXT_shader_texture_lod]);
const EXT_SHADOW: Availability = Availability::with(&[EXT_shadow_samplers]);

const fn desktop(availability: Availability) -> Availability {
    let mut availability = availability;
    availability.needs.es = NEVER;
    availability
}

const fn volume(availability: Availability) -> Availability {
    desktop(availability).or(&[OES_texture_3D])
}

#[rustfmt::skip]
pub static FUNCTIONS: &[BuiltinFunction] = &[
    texture("texture", SAMPLE, V130),
    texture("textureLod", LOD, V130),
    texture("textureGrad", GRAD, V130),
    texture("textureProj", SAMPLE.projective(), V130),
    texture("textureProjLod", LOD.projective(), V130),
    texture("textureProjGrad", GRAD.projective(), V130),
    texture("textureOffset", SAMPLE.offset(), V130),
    texture("textureLodOffset", LOD.offset(), V130),
    texture("textureGradOffset", GRAD.offset(), V130),
    texture("textureProjOffset", SAMPLE.projective().offset(), V130),
    texture("textureProjLodOffset", LOD.projective().offset(), V130),
    texture("textureProjGradOffset", GRAD.projective().offset(), V130),
    texture("texelFetch", FETCH, V130),
    texture("texelFetchOffset", FETCH.offset(), V130),
    texture("textureSize", plain(TextureOp::Size), V130),
    texture("textureGather", GATHER, GATHERS),
    texture("textureGatherOffset", GATHER.offset(), GATHERS),
    texture("textureGatherOffsets", TextureFunction { offsets: Offsets::Four, ..GATHER }, FOUR_OFFSETS),
    texture("textureQueryLod", plain(TextureOp::QueryLod), Availability::since(400, NEVER).only(Stages::FRAGMENT)),
    texture("textureQueryLOD", plain(TextureOp::QueryLod), Availability::with(&[ARB_texture_query_lod]).only(Stages::FRAGMENT)),
    texture("textureQueryLevels", plain(TextureOp::QueryLevels), Availability::since(430, NEVER).or(&[ARB_texture_query_levels])),
    texture("textureSamples", plain(TextureOp::QuerySamples), Availability::since(450, NEVER).or(&[ARB_shader_texture_image_samples])),

    texture("texture2D", SAMPLE.color(D2), OLD),
    texture("texture2DProj", SAMPLE.projective().color(D2), OLD_PROJ),
    texture("texture2DLod", LOD.color(D2), OLD_LOD),
    texture("texture2DProjLod", LOD.projective().color(D2), OLD_PROJ_LOD),
    texture("textureCube", SAMPLE.color(Cube), OLD),
    texture("textureCubeLod", LOD.color(Cube), OLD_LOD),
    texture("texture1D", SAMPLE.color(D1), desktop(OLD)),
    texture("texture1DProj", SAMPLE.projective().color(D1), desktop(OLD_PROJ)),
    texture("texture1DLod", LOD.color(D1), desktop(OLD_LOD)),
    texture("texture1DProjLod", LOD.projective().color(D1), desktop(OLD_PROJ_LOD)),
    texture("texture3D", SAMPLE.color(D3), volume(OLD)),
    texture("texture3DProj", SAMPLE.projective().color(D3), volume(OLD_PROJ)),
    texture("texture3DLod", LOD.color(D3), volume(OLD_LOD)),
    texture("texture3DProjLod", LOD.projective().color(D3), volume(OLD_PROJ_LOD)),
    texture("shadow1D", SAMPLE.shadow(D1), desktop(OLD)),
    texture("shadow1DProj", SAMPLE.projective().shadow(D1), desktop(OLD_PROJ)),
    texture("shadow1DLod", LOD.shadow(D1), desktop(OLD_LOD)),
    texture("shadow1DProjLod", LOD.projective().shadow(D1), desktop(OLD_PROJ_LOD)),
    texture("shadow2D", SAMPLE.shadow(D2), desktop(OLD)),
    texture("shadow2DProj", SAMPLE.projective().shadow(D2), desktop(OLD_PROJ)),
    texture("shadow2DLod", LOD.shadow(D2), desktop(OLD_LOD)),
    texture("shadow2DProjLod", LOD.projective().shadow(D2), desktop(OLD_PROJ_LOD)),
    texture("texture2DRect", SAMPLE.color(Rectangle), RECTANGLES),
    texture("texture2DRectProj", SAMPLE.projective().color(Rectangle), RECTANGLES),
    texture("shadow2DRect", SAMPLE.shadow(Rectangle), RECTANGLES),
    texture("shadow2DRectProj", SAMPLE.projective().shadow(Rectangle), RECTANGLES),

    texture("texture1DArray", SAMPLE.color(D1).arrayed(), ARRAYS),
    texture("texture1DArrayLod", LOD.color(D1).arrayed(), ARRAYS),
    texture("texture2DArray", SAMPLE.color(D2).arrayed(), ARRAYS),
    texture("texture2DArrayLod", LOD.color(D2).arrayed(), ARRAYS),
    texture("shadow1DArray", SAMPLE.shadow(D1).arrayed(), ARRAYS),
    texture("shadow1DArrayLod", LOD.shadow(D1).arrayed(), ARRAYS),
    texture("shadow2DArray", SAMPLE.shadow(D2).arrayed(), ARRAYS),

    texture("texture1DGradARB", GRAD.color(D1), ARB_LOD),
    texture("texture1DProjGradARB", GRAD.projective().color(D1), ARB_LOD),
    texture("texture2DGradARB", GRAD.color(D2), ARB_LOD),
    texture("texture2DProjGradARB", GRAD.projective().color(D2), ARB_LOD),
    texture("texture3DGradARB", GRAD.color(D3), ARB_LOD),
    texture("texture3DProjGradARB", GRAD.projective().color(D3), ARB_LOD),
    texture("textureCubeGradARB", GRAD.color(Cube), ARB_LOD),
    texture("shadow1DGradARB", GRAD.shadow(D1), ARB_LOD),
    texture("shadow1DProjGradARB", GRAD.projective().shadow(D1), ARB_LOD),
    texture("shadow2DGradARB", GRAD.shadow(D2), ARB_LOD),
    texture("shadow2DProjGradARB", GRAD.projective().shadow(D2), ARB_LOD),
    texture("texture2DRectGradARB", GRAD.color(Rectangle), ARB_LOD),
    texture("texture2DRectProjGradARB", GRAD.projective().color(Rectangle), ARB_LOD),
    texture("shadow2DRectGradARB", GRAD.shadow(Rectangle), ARB_LOD),
    texture("shadow2DRectProjGradARB", GRAD.projective().shadow(Rectangle), ARB_LOD),

    texture("texture2DLodEXT", LOD.color(D2), EXT_LOD),
    texture("texture2DProjLodEXT", LOD.projective().color(D2), EXT_LOD),
    texture("textureCubeLodEXT", LOD.color(Cube), EXT_LOD),
    texture("texture2DGradEXT", GRAD.color(D2), EXT_LOD),
    texture("texture2DProjGradEXT", GRAD.projective().color(D2), EXT_LOD),
    texture("textureCubeGradEXT", GRAD.color(Cube), EXT_LOD),
    texture("shadow2DEXT", SAMPLE.shadow(D2), EXT_SHADOW),
    texture("shadow2DProjEXT", SAMPLE.projective().shadow(D2), EXT_SHADOW),
];
