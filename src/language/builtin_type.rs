use std::fmt;

/// What a type keyword names. `mat2` and `mat2x2`, or `float` and `float32_t`, are the same value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BuiltinType {
    Void,
    /// A scalar is 1 by 1, and a vector is one column.
    Numeric {
        scalar: ScalarType,
        columns: u8,
        rows: u8,
    },
    Opaque(OpaqueType),
    /// Vulkan's `sampler` and `samplerShadow`.
    SamplerState {
        shadow: bool,
    },
    AtomicUint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarType {
    Bool,
    Int,
    Uint,
    Float,
    Double,
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int64,
    Uint64,
    Float16,
}

/// A type that stands for an image of some kind, such as `usampler2DArray`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OpaqueType {
    pub kind: OpaqueKind,
    /// `Float`, `Int` or `Uint`.
    pub scalar: ScalarType,
    /// `D2` for a subpass input.
    pub dimension: Dimension,
    pub multisample: bool,
    pub arrayed: bool,
    pub shadow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OpaqueKind {
    Sampler,
    Image,
    Texture,
    SubpassInput,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    D1,
    D2,
    D3,
    Cube,
    Rect,
    Buffer,
}

/// Each scalar type with its keyword and the prefix of its vectors and matrices.
const SCALARS: [(ScalarType, &str, &str); 12] = [
    (ScalarType::Bool, "bool", "b"),
    (ScalarType::Int, "int", "i"),
    (ScalarType::Uint, "uint", "u"),
    (ScalarType::Float, "float", ""),
    (ScalarType::Double, "double", "d"),
    (ScalarType::Int8, "int8_t", "i8"),
    (ScalarType::Uint8, "uint8_t", "u8"),
    (ScalarType::Int16, "int16_t", "i16"),
    (ScalarType::Uint16, "uint16_t", "u16"),
    (ScalarType::Int64, "int64_t", "i64"),
    (ScalarType::Uint64, "uint64_t", "u64"),
    (ScalarType::Float16, "float16_t", "f16"),
];

const KINDS: [&str; 4] = ["sampler", "image", "texture", "subpassInput"];
const DIMENSIONS: [&str; 6] = ["1D", "2D", "3D", "Cube", "2DRect", "Buffer"];

impl BuiltinType {
    /// The type that `name` spells, in any dialect.
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "void" => Some(Self::Void),
            "atomic_uint" => Some(Self::AtomicUint),
            "sampler" | "samplerShadow" => Some(Self::SamplerState { shadow: name != "sampler" }),
            "float32_t" => Self::from_name("float"),
            "float64_t" => Self::from_name("double"),
            "int32_t" => Self::from_name("int"),
            "uint32_t" => Self::from_name("uint"),
            _ if name.len() < 3 => None,
            _ => Self::numeric_from_name(name).or_else(|| OpaqueType::from_name(name).map(Self::Opaque)),
        }
    }

    fn numeric_from_name(name: &str) -> Option<Self> {
        let size = |digit: u8| (b'2'..=b'4').contains(&digit).then(|| digit - b'0');
        let (prefix, columns, rows) = match *name.as_bytes() {
            [ref prefix @ .., b'v', b'e', b'c', rows] => (prefix, 1, size(rows)?),
            [ref prefix @ .., b'm', b'a', b't', both] => (prefix, size(both)?, size(both)?),
            [ref prefix @ .., b'm', b'a', b't', columns, b'x', rows] => (prefix, size(columns)?, size(rows)?),
            _ => {
                return Some(Self::Numeric {
                    scalar: SCALARS.iter().find(|row| row.1 == name)?.0,
                    columns: 1,
                    rows: 1,
                });
            }
        };
        let scalar = match prefix {
            b"f32" => ScalarType::Float,
            b"f64" => ScalarType::Double,
            b"i32" => ScalarType::Int,
            b"u32" => ScalarType::Uint,
            _ => SCALARS.iter().find(|row| row.2.as_bytes() == prefix)?.0,
        };
        let is_float = matches!(scalar, ScalarType::Float | ScalarType::Double | ScalarType::Float16);
        (columns == 1 || is_float).then_some(Self::Numeric { scalar, columns, rows })
    }

    /// The usual name of every type.
    pub fn names() -> impl Iterator<Item = String> {
        let shapes = ["vec", "mat", "mat2x", "mat3x", "mat4x"].map(|shape| [2, 3, 4].map(|n| format!("{shape}{n}")));
        let tails = ["", "MS", "Array", "MSArray", "Shadow", "ArrayShadow"];
        let opaque = KINDS.map(|kind| DIMENSIONS.map(|dimension| tails.map(|tail| format!("{kind}{dimension}{tail}"))));
        let mut stems = [shapes.as_flattened(), opaque.as_flattened().as_flattened()].concat();
        stems.extend(["subpassInput", "subpassInputMS"].map(String::from));
        let prefixed = stems.into_iter().flat_map(|stem| SCALARS.map(|row| format!("{}{stem}", row.2)));
        let plain = SCALARS.map(|row| row.1).into_iter().chain(["void", "atomic_uint", "sampler", "samplerShadow"]);
        plain.map(String::from).chain(prefixed).filter(|name| Self::from_name(name).is_some())
    }
}

impl OpaqueType {
    fn from_name(name: &str) -> Option<Self> {
        use Dimension::*;
        use OpaqueKind::*;
        let (scalar, rest) = match name.as_bytes() {
            [b'i', b's' | b'i' | b't', ..] => (ScalarType::Int, &name[1..]),
            [b'u', ..] => (ScalarType::Uint, &name[1..]),
            _ => (ScalarType::Float, name),
        };
        let kind =
            [Sampler, Image, Texture, SubpassInput].into_iter().find(|&kind| rest.starts_with(KINDS[kind as usize]))?;
        let mut rest = &rest[KINDS[kind as usize].len()..];
        let mut take = |part: &str| rest.strip_prefix(part).map(|after| rest = after).is_some();
        let dimension = match kind {
            SubpassInput => D2,
            _ => {
                [Rect, D1, D2, D3, Cube, Buffer].into_iter().find(|&dimension| take(DIMENSIONS[dimension as usize]))?
            }
        };
        let (multisample, arrayed, shadow) = (take("MS"), take("Array"), take("Shadow"));
        let compares =
            kind == Sampler && scalar == ScalarType::Float && !multisample && !matches!(dimension, D3 | Buffer);
        let exists = rest.is_empty()
            && (!multisample || dimension == D2)
            && (!arrayed || (kind != SubpassInput && matches!(dimension, D1 | D2 | Cube)))
            && (!shadow || compares);
        exists.then_some(Self { kind, scalar, dimension, multisample, arrayed, shadow })
    }
}

impl fmt::Display for BuiltinType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Void => f.write_str("void"),
            Self::AtomicUint => f.write_str("atomic_uint"),
            Self::SamplerState { shadow } => f.write_str(if shadow { "samplerShadow" } else { "sampler" }),
            Self::Opaque(opaque) => opaque.fmt(f),
            Self::Numeric { scalar, columns, rows } => {
                let (_, keyword, prefix) = SCALARS[scalar as usize];
                match (columns, rows) {
                    (1, 1) => f.write_str(keyword),
                    (1, _) => write!(f, "{prefix}vec{rows}"),
                    _ if columns == rows => write!(f, "{prefix}mat{rows}"),
                    _ => write!(f, "{prefix}mat{columns}x{rows}"),
                }
            }
        }
    }
}

impl fmt::Display for OpaqueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", SCALARS[self.scalar as usize].2, KINDS[self.kind as usize])?;
        let parts = [
            (self.kind != OpaqueKind::SubpassInput, DIMENSIONS[self.dimension as usize]),
            (self.multisample, "MS"),
            (self.arrayed, "Array"),
            (self.shadow, "Shadow"),
        ];
        parts.into_iter().filter(|part| part.0).try_for_each(|part| f.write_str(part.1))
    }
}
