//! The `texture` and `texparameter` commands.

use super::error::{ScriptError, ScriptResult};
use super::words::Words;
use crate::ops::{Dimension, TextureKind};
use crate::{Comparison, DepthMode, Extent, Filter, Format, MipFilter, Swizzle, Wrap};

pub type Color = [f32; 4];

/// Red, green, blue and white.
pub const RGBW: [Color; 4] = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0], [1.0; 4]];

/// Each unit holds one texture of each target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    D1,
    D1Array,
    D2,
    D2Array,
    D3,
    Rectangle,
    Cube,
    CubeArray,
    Buffer,
}

impl Target {
    pub const NAMES: &[(&str, Self)] = &[
        ("1D", Self::D1),
        ("1DArray", Self::D1Array),
        ("2D", Self::D2),
        ("2DArray", Self::D2Array),
        ("3D", Self::D3),
        ("Rect", Self::Rectangle),
        ("Cube", Self::Cube),
        ("CubeArray", Self::CubeArray),
    ];

    pub fn of(kind: TextureKind) -> Self {
        match (kind.dimension, kind.arrayed) {
            (Dimension::D1, false) => Self::D1,
            (Dimension::D1, true) => Self::D1Array,
            (Dimension::D2, false) => Self::D2,
            (Dimension::D2, true) => Self::D2Array,
            (Dimension::D3, _) => Self::D3,
            (Dimension::Rectangle, _) => Self::Rectangle,
            (Dimension::Cube, false) => Self::Cube,
            (Dimension::Cube, true) => Self::CubeArray,
            (Dimension::Buffer, _) => Self::Buffer,
        }
    }

    /// Takes as many sizes as the target has, from the first on.
    pub fn extent(self, mut size: impl FnMut() -> ScriptResult<u32>) -> ScriptResult<Extent> {
        Ok(match self {
            Self::D1 => Extent::D1 { width: size()? },
            Self::D1Array => Extent::D1Array { width: size()?, layers: size()? },
            Self::D2 | Self::Rectangle => Extent::D2 { width: size()?, height: size()? },
            Self::D2Array => Extent::D2Array { width: size()?, height: size()?, layers: size()? },
            Self::D3 => Extent::D3 { width: size()?, height: size()?, depth: size()? },
            Self::Cube => Extent::Cube { size: size()? },
            Self::CubeArray => Extent::CubeArray { size: size()?, cubes: size()? },
            Self::Buffer => Extent::Buffer { length: size()? },
        })
    }
}

#[derive(Clone, Copy)]
pub enum Paint {
    Zeros,
    Black,
    /// [`RGBW`] in the lower left, lower right, upper left and upper right.
    Quadrants,
    /// Squares of this size, whose colours repeat in that order.
    Squares([u32; 2], [Color; 4]),
    /// [`RGBW`] along x.
    ByColumn,
    ByLayer,
    ByLevel,
    /// From 0 on the left to 1 on the right.
    DepthRamp,
    /// A texel's x and y and two given numbers, in as many channels as the format has.
    Positions([u32; 2]),
    /// Two layers of 2 by 2.
    EightColors,
}

pub struct Pattern {
    pub target: Target,
    pub extent: Extent,
    pub format: Format,
    pub levels: u32,
    pub paint: Paint,
}

impl Pattern {
    pub fn new(target: Target, extent: Extent, paint: Paint) -> Self {
        Self { target, extent, format: Format::Rgba8, levels: 1, paint }
    }

    pub fn bytes(&self) -> usize {
        let texels =
            |level| self.extent.size(level).map(|size| size as usize).into_iter().fold(1, usize::saturating_mul);
        let levels = 0..self.levels.min(self.extent.max_levels());
        levels.map(texels).fold(0, usize::saturating_add).saturating_mul(self.format.bytes() as usize)
    }
}

const SHADOWS: &[(&str, Target)] = &[
    ("shadow1D", Target::D1),
    ("shadow1DArray", Target::D1Array),
    ("shadow2D", Target::D2),
    ("shadow2DArray", Target::D2Array),
    ("shadowRect", Target::Rectangle),
];

/// Gives the unit and what to put there.
pub fn parse(words: &mut Words) -> ScriptResult<(u32, Pattern)> {
    let kind = words.word("a kind of texture")?;
    let shadow = SHADOWS.iter().find(|(name, _)| *name == kind).map(|&(_, target)| target);
    let mut target = shadow.or_else(|| words.choice(Target::NAMES).ok()).unwrap_or(Target::D2);
    let unit = words.count()?;
    if matches!(kind, "checkerboard" | "quads") && words.count::<u32>()? != 0 {
        return Err(ScriptError::UnsupportedLevel);
    }
    let (mut format, mut levels) = (Format::Rgba8, 1);
    if kind == "storage" {
        (target, format, levels) = (words.choice(Target::NAMES)?, self::format(words)?, words.count()?);
    }
    let extent = match (kind, target) {
        ("miptree", _) => target.extent(|| Ok(8))?,
        ("rgbw", Target::D1) => target.extent(|| Ok(4))?,
        ("rgbw", Target::D3) => target.extent(|| Ok(2))?,
        _ => target.extent(|| words.count())?,
    };
    let paint = match (kind, target) {
        ("rgbw", Target::D1) => Paint::ByColumn,
        ("rgbw", Target::D2) => Paint::Quadrants,
        ("rgbw", Target::D3) => Paint::EightColors,
        ("rgbw", _) => Paint::ByLayer,
        ("quads", _) => Paint::Squares(words.counts()?, words.array(Words::floats)?),
        ("checkerboard", _) => {
            let [even, odd] = words.array(Words::floats)?;
            Paint::Squares([0, 1].map(|axis| extent.size(0)[axis] / 2), [even, odd, odd, even])
        }
        ("miptree", _) => Paint::ByLevel,
        ("integer", _) => Paint::Positions(words.counts()?),
        ("junk" | "storage", _) => Paint::Zeros,
        _ if shadow.is_some() => Paint::DepthRamp,
        _ => return Err(ScriptError::UnknownTextureKind(kind.to_owned())),
    };
    match paint {
        Paint::ByLevel => levels = 4,
        Paint::DepthRamp => format = Format::Depth24,
        _ if kind == "integer" || words.peek().is_some_and(|word| word.starts_with("GL_")) => {
            format = self::format(words)?
        }
        _ => {}
    }
    Ok((unit, Pattern { target, extent, format, levels, paint }))
}

/// One of OpenGL's internal formats.
pub fn format(words: &mut Words) -> ScriptResult<Format> {
    words.parse("a format such as GL_RGBA8", |name| match name {
        // OpenGL leaves the storage of unsized formats to the implementation.
        "GL_RGBA" | "GL_COMPRESSED_RGBA" => Some(Format::Rgba8),
        _ => Format::from_gl_name(name),
    })
}

#[derive(Clone, Copy)]
pub enum Setting {
    Minify(Filter, MipFilter),
    Magnify(Filter),
    Wrap(usize, Wrap),
    Swizzle(usize, Swizzle),
    Compare(Comparison),
    DepthMode(DepthMode),
    BaseLevel(u32),
    MaxLevel(u32),
    LodBias(f32),
    BorderColor(Color),
}

const FILTERS: &[(&str, Filter)] = &[("nearest", Filter::Nearest), ("linear", Filter::Linear)];

const MIN_FILTERS: &[(&str, Setting)] = &[
    ("nearest", Setting::Minify(Filter::Nearest, MipFilter::None)),
    ("linear", Setting::Minify(Filter::Linear, MipFilter::None)),
    ("nearest_mipmap_nearest", Setting::Minify(Filter::Nearest, MipFilter::Nearest)),
    ("linear_mipmap_nearest", Setting::Minify(Filter::Linear, MipFilter::Nearest)),
    ("nearest_mipmap_linear", Setting::Minify(Filter::Nearest, MipFilter::Linear)),
    ("linear_mipmap_linear", Setting::Minify(Filter::Linear, MipFilter::Linear)),
];

const WRAPS: &[(&str, Wrap)] = &[
    ("repeat", Wrap::Repeat),
    ("mirrored_repeat", Wrap::Mirror),
    ("clamp_to_edge", Wrap::Clamp),
    ("clamp_to_border", Wrap::Border),
    ("mirror_clamp_to_edge", Wrap::MirrorOnce),
];

const SWIZZLES: &[(&str, Swizzle)] = &[
    ("red", Swizzle::Red),
    ("green", Swizzle::Green),
    ("blue", Swizzle::Blue),
    ("alpha", Swizzle::Alpha),
    ("zero", Swizzle::Zero),
    ("one", Swizzle::One),
];

const COMPARISONS: &[(&str, Comparison)] = &[
    ("never", Comparison::Never),
    ("less", Comparison::Less),
    ("equal", Comparison::Equal),
    ("lequal", Comparison::LessEqual),
    ("greater", Comparison::Greater),
    ("notequal", Comparison::NotEqual),
    ("gequal", Comparison::GreaterEqual),
    ("always", Comparison::Always),
];

const DEPTH_MODES: &[(&str, DepthMode)] = &[
    ("red", DepthMode::Red),
    ("luminance", DepthMode::Luminance),
    ("intensity", DepthMode::Intensity),
    ("alpha", DepthMode::Alpha),
];

impl Setting {
    pub fn parse(words: &mut Words) -> ScriptResult<Self> {
        let name = words.word("a parameter")?;
        let among = |names: &[&str]| names.iter().position(|&known| known == name);
        Ok(match name {
            "min" => words.choice(MIN_FILTERS)?,
            "mag" => Self::Magnify(words.choice(FILTERS)?),
            "compare_func" => Self::Compare(words.choice(COMPARISONS)?),
            "depth_mode" => Self::DepthMode(words.choice(DEPTH_MODES)?),
            "base_level" => Self::BaseLevel(words.count()?),
            "max_level" => Self::MaxLevel(words.count()?),
            "lod_bias" => Self::LodBias(words.float()?),
            "border_color" => Self::BorderColor(words.floats()?),
            _ if let Some(axis) = among(&["wrap_s", "wrap_t", "wrap_r"]) => Self::Wrap(axis, words.choice(WRAPS)?),
            _ if let Some(channel) = among(&["swizzle_r", "swizzle_g", "swizzle_b", "swizzle_a"]) => {
                Self::Swizzle(channel, words.choice(SWIZZLES)?)
            }
            _ => return Err(ScriptError::UnknownTextureParameter(name.to_owned())),
        })
    }
}
