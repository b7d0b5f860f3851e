//! Which words are keywords, types or reserved, in which dialects (GLSL 4.60 section 3.6, and each older version's).

use std::sync::LazyLock;

use super::Extension::*;
use super::{BuiltinType, Dialect, Dimension, NEVER, OpaqueKind, OpaqueType, Requirement, ScalarType};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Type(BuiltinType),
    Qualifier(QualifierWord),
    Precision(Precision),
    Bool(bool),
    Break,
    Case,
    Continue,
    Default,
    DefaultPrecision,
    Discard,
    Do,
    Else,
    For,
    If,
    Layout,
    Return,
    Struct,
    Subroutine,
    Switch,
    While,
}

/// A word that some dialect gives a meaning or reserves.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    /// `None` for a word that is only ever reserved, or else a name.
    pub keyword: Option<Keyword>,
    pub requirement: Requirement,
    /// The first desktop and ES versions that reserve it while the requirement is not met.
    reserved: (u16, u16),
}

const FREE: (u16, u16) = (NEVER, NEVER);
const ALWAYS: Requirement = Requirement::ALWAYS;
const UNUSED: Requirement = since(NEVER, NEVER);
const MEMORY: Requirement = since(420, 310).or(&[ARB_shader_image_load_store, ARB_shader_storage_buffer_object]);
const LAYOUT: Requirement = since(140, 300).or(&[
    ARB_explicit_attrib_location,
    ARB_compute_shader,
    ARB_conservative_depth,
    ARB_explicit_uniform_location,
    ARB_fragment_coord_conventions,
    ARB_separate_shader_objects,
    ARB_shader_atomic_counters,
    ARB_shader_image_load_store,
    ARB_shader_storage_buffer_object,
    ARB_shading_language_420pack,
    ARB_tessellation_shader,
    ARB_uniform_buffer_object,
    EXT_separate_shader_objects,
]);

const fn since(desktop: u16, es: u16) -> Requirement {
    Requirement::since(desktop, es)
}

macro_rules! words {
    ($($($text:literal)|+ => $keyword:expr, $requirement:expr, $reserved:expr;)*) => {
        const SPELLINGS: &[&str] = &[$($($text),+),*];

        fn look_up(text: &str) -> Option<Word> {
            use {Keyword::*, QualifierWord::*};
            Some(match text {
                $($($text)|+ => Word { keyword: $keyword.into(), requirement: $requirement, reserved: $reserved },)*
                _ => return None,
            })
        }
    };
}

words! {
    "true" => Bool(true), ALWAYS, FREE;
    "false" => Bool(false), ALWAYS, FREE;
    "break" => Break, ALWAYS, FREE;
    "continue" => Continue, ALWAYS, FREE;
    "discard" => Discard, ALWAYS, FREE;
    "do" => Do, ALWAYS, FREE;
    "else" => Else, ALWAYS, FREE;
    "for" => For, ALWAYS, FREE;
    "if" => If, ALWAYS, FREE;
    "return" => Return, ALWAYS, FREE;
    "struct" => Struct, ALWAYS, FREE;
    "while" => While, ALWAYS, FREE;
    "switch" => Switch, since(130, 300), (110, 100);
    "default" => Default, since(130, 300), (110, 100);
    "case" => Case, since(130, 300), FREE;
    "layout" => Layout, LAYOUT, FREE;
    "subroutine" => Subroutine, since(400, NEVER).or(&[ARB_shader_subroutine]), (NEVER, 300);
    "precision" => DefaultPrecision, since(130, 100), (120, 100);
    "lowp" => Precision(self::Precision::Low), since(130, 100), (120, 100);
    "mediump" => Precision(self::Precision::Medium), since(130, 100), (120, 100);
    "highp" => Precision(self::Precision::High), since(130, 100), (120, 100);
    "const" => Qualifier(Const), ALWAYS, FREE;
    "in" => Qualifier(In), ALWAYS, FREE;
    "out" => Qualifier(Out), ALWAYS, FREE;
    "inout" => Qualifier(InOut), ALWAYS, FREE;
    "uniform" => Qualifier(Uniform), ALWAYS, FREE;
    "attribute" => Qualifier(Attribute), ALWAYS, FREE;
    "varying" => Qualifier(Varying), ALWAYS, FREE;
    "buffer" => Qualifier(Buffer), since(430, 310).or(&[ARB_shader_storage_buffer_object]), FREE;
    "shared" => Qualifier(Shared), since(430, 310).or(&[ARB_compute_shader]), FREE;
    "centroid" => Qualifier(Centroid), since(120, 300), FREE;
    "invariant" => Qualifier(Invariant), since(120, 100), FREE;
    "flat" => Qualifier(Flat), since(130, 300), (NEVER, 100);
    "smooth" => Qualifier(Smooth), since(130, 300), FREE;
    "noperspective" => Qualifier(NoPerspective), since(130, NEVER), (NEVER, 300);
    "sample" => Qualifier(Sample),
        since(400, 320).or(&[ARB_gpu_shader5, OES_shader_multisample_interpolation]), (NEVER, 300);
    "patch" => Qualifier(Patch),
        since(400, 320).or(&[ARB_tessellation_shader, OES_tessellation_shader, EXT_tessellation_shader]), (NEVER, 300);
    "precise" => Qualifier(Precise),
        since(400, 320).or(&[ARB_gpu_shader5, OES_gpu_shader5, EXT_gpu_shader5]), (NEVER, 310);
    "coherent" => Qualifier(Coherent), MEMORY, (NEVER, 300);
    "volatile" => Qualifier(Volatile), MEMORY, (110, 100);
    "restrict" => Qualifier(Restrict), MEMORY, (NEVER, 300);
    "readonly" => Qualifier(ReadOnly), MEMORY, (NEVER, 300);
    "writeonly" => Qualifier(WriteOnly), MEMORY, (NEVER, 300);
    "nonuniformEXT" => Qualifier(NonUniform), Requirement::any_of(&[EXT_nonuniform_qualifier]), FREE;
    "packed" => None, since(140, 300).or(&[ARB_uniform_buffer_object]), (110, 100);
    "row_major" => None, since(140, 100).or(&[ARB_uniform_buffer_object]), (130, NEVER);
    "asm" | "class" | "union" | "enum" | "typedef" | "template" | "this" | "goto" | "inline" | "noinline" | "public"
        | "static" | "extern" | "external" | "interface" | "long" | "short" | "half" | "fixed" | "unsigned" | "input"
        | "output" | "hvec2" | "hvec3" | "hvec4" | "fvec2" | "fvec3" | "fvec4" | "sampler3DRect" | "sizeof" | "cast"
        | "namespace" | "using" => None, UNUSED, (110, 100);
    "superp" => None, UNUSED, (130, 100);
    "common" | "partition" | "active" | "filter" => None, UNUSED, (130, 300);
    "image1DShadow" | "image2DShadow" | "image1DArrayShadow" | "image2DArrayShadow" => None, UNUSED, (130, NEVER);
    "resource" => None, UNUSED, (420, 300);
}

impl Word {
    pub fn from_text(text: &str) -> Option<Self> {
        look_up(text).or_else(|| {
            let ty = BuiltinType::from_name(text)?;
            let (requirement, reserved) = match ty {
                BuiltinType::Void => (ALWAYS, FREE),
                BuiltinType::AtomicUint => (since(420, 310).or(&[ARB_shader_atomic_counters]), (NEVER, 300)),
                BuiltinType::SamplerState { .. } => (Requirement::VULKAN, FREE),
                BuiltinType::Opaque(opaque) => get_opaque_availability(opaque),
                BuiltinType::Numeric { scalar, .. } => get_numeric_availability(scalar, text),
            };
            Some(Self { keyword: Some(Keyword::Type(ty)), requirement, reserved })
        })
    }

    /// Whether a dialect that does not meet the requirement forbids the word as a name.
    pub fn is_reserved(&self, dialect: &Dialect) -> bool {
        dialect.version.at_least(self.reserved.0, self.reserved.1)
    }

    /// The keywords and type names of `dialect`.
    pub fn keywords(dialect: &Dialect) -> impl Iterator<Item = (&'static str, Keyword)> {
        static WORDS: LazyLock<Vec<(String, Word)>> = LazyLock::new(|| {
            let texts = SPELLINGS.iter().map(|&text| text.to_owned()).chain(BuiltinType::names());
            texts.filter_map(|text| Word::from_text(&text).map(|word| (text, word))).collect()
        });
        let available = WORDS.iter().filter(|(_, word)| dialect.meets(word.requirement));
        available.filter_map(|(text, word)| Some((text.as_str(), word.keyword?)))
    }
}

/// What would make `text` a keyword or a type.
pub fn keyword_requirement(text: &str) -> Option<Requirement> {
    Word::from_text(text).filter(|word| word.keyword.is_some()).map(|word| word.requirement)
}

fn get_numeric_availability(scalar: ScalarType, text: &str) -> (Requirement, (u16, u16)) {
    use ScalarType::*;
    let sized = text.contains("32") || text.contains("64");
    let extensions: &[_] = match scalar {
        Int8 | Uint8 => &[EXT_shader_explicit_arithmetic_types_int8, EXT_shader_8bit_storage],
        Int16 | Uint16 => &[EXT_shader_explicit_arithmetic_types_int16, EXT_shader_16bit_storage],
        Float16 => &[EXT_shader_explicit_arithmetic_types_float16, EXT_shader_16bit_storage],
        Int64 | Uint64 => &[EXT_shader_explicit_arithmetic_types_int64, ARB_gpu_shader_int64],
        Int | Uint if sized => &[EXT_shader_explicit_arithmetic_types_int32],
        Float if sized => &[EXT_shader_explicit_arithmetic_types_float32],
        Double if sized => &[EXT_shader_explicit_arithmetic_types_float64],
        Double => return (since(400, NEVER).or(&[ARB_gpu_shader_fp64]), (110, 100)),
        Uint => return (since(130, 300), FREE),
        Float if text.contains('x') => return (since(120, 300), FREE),
        Bool | Int | Float => return (ALWAYS, FREE),
    };
    (Requirement::any_of(extensions), FREE)
}

fn get_opaque_availability(ty: OpaqueType) -> (Requirement, (u16, u16)) {
    use Dimension::*;
    const IMAGES: &[super::Extension] = &[ARB_shader_image_load_store];
    let float = ty.scalar == ScalarType::Float;
    match (ty.kind, ty.dimension, ty.arrayed) {
        (OpaqueKind::Texture | OpaqueKind::SubpassInput, ..) => (Requirement::VULKAN, FREE),
        (OpaqueKind::Image, ..) if ty.multisample => (since(420, NEVER).or(IMAGES), (130, 310)),
        (OpaqueKind::Image, D1 | Rect, _) => (since(420, NEVER).or(IMAGES), (130, 300)),
        (OpaqueKind::Image, Buffer, _) => {
            (since(420, 320).or(&[ARB_shader_image_load_store, OES_texture_buffer, EXT_texture_buffer]), (130, 300))
        }
        (OpaqueKind::Image, Cube, true) => {
            let extensions = &[ARB_shader_image_load_store, OES_texture_cube_map_array, EXT_texture_cube_map_array];
            (since(420, 320).or(extensions), (130, 310))
        }
        (OpaqueKind::Image, ..) => (since(420, 310).or(IMAGES), (130, 300)),
        (_, _, false) if ty.multisample => (since(150, 310).or(&[ARB_texture_multisample]), (NEVER, 300)),
        (_, _, true) if ty.multisample => {
            (since(150, 320).or(&[ARB_texture_multisample, OES_texture_storage_multisample_2d_array]), (NEVER, 300))
        }
        (_, Buffer, _) => {
            (since(140, 320).or(&[OES_texture_buffer, EXT_texture_buffer]), (if float { 130 } else { NEVER }, 300))
        }
        (_, Cube, true) => {
            let extensions = &[ARB_texture_cube_map_array, OES_texture_cube_map_array, EXT_texture_cube_map_array];
            (since(400, 320).or(extensions), (NEVER, 310))
        }
        (_, Rect, _) if float => (since(140, NEVER).or(&[ARB_texture_rectangle]), (110, 100)),
        (_, Rect, _) => (since(140, NEVER), (NEVER, 300)),
        (_, D1, _) if !float => (since(130, NEVER), (NEVER, 300)),
        _ if !float => (since(130, 300), FREE),
        (_, D1, true) => (since(130, NEVER).or(&[EXT_texture_array]), (NEVER, 300)),
        (_, D1, false) => (since(110, NEVER), (NEVER, 100)),
        (_, _, true) => (since(130, 300).or(&[EXT_texture_array]), FREE),
        (_, D3, _) => (since(110, 300).or(&[OES_texture_3D]), (NEVER, 100)),
        (_, Cube, _) if ty.shadow => (since(130, 300), FREE),
        _ if ty.shadow => (since(110, 300).or(&[EXT_shadow_samplers]), (NEVER, 100)),
        _ => (ALWAYS, FREE),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Precision {
    Low,
    Medium,
    High,
}

impl Precision {
    pub fn text(self) -> &'static str {
        ["lowp", "mediump", "highp"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum QualifierWord {
    Const,
    In,
    Out,
    InOut,
    Attribute,
    Varying,
    Uniform,
    Buffer,
    Shared,
    Centroid,
    Sample,
    Patch,
    Smooth,
    Flat,
    NoPerspective,
    Invariant,
    Precise,
    Coherent,
    Volatile,
    Restrict,
    ReadOnly,
    WriteOnly,
    NonUniform,
}

impl QualifierWord {
    pub fn text(self) -> &'static str {
        #[rustfmt::skip]
        const WORDS: [&str; 23] = [
            "const", "in", "out", "inout", "attribute", "varying", "uniform", "buffer", "shared", "centroid", "sample",
            "patch", "smooth", "flat", "noperspective", "invariant", "precise", "coherent", "volatile", "restrict",
            "readonly", "writeonly", "nonuniformEXT",
        ];
        WORDS[self as usize]
    }
}
