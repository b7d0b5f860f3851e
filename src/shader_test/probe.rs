//! The commands that look at results.

use super::error::{ScriptError, ScriptResult};
use super::memory::{BufferKind, BufferName};
use super::texture::TestTexture;
use super::words::{NumberType, Rectangle, Words};

enum Area {
    All,
    Pixel([f32; 2]),
    Rectangle(Rectangle),
}

pub struct PixelProbe {
    pub is_depth: bool,
    area: Area,
    /// Whether the area is in fractions of the target.
    relative: bool,
    expected: Vec<f64>,
    /// Whether the expected values are integers, to be met exactly.
    exact: bool,
}

impl PixelProbe {
    pub fn parse(words: &mut Words, relative: bool) -> ScriptResult<Self> {
        let (is_all, is_rectangle) = (words.take("all"), words.take("rect"));
        let other_words: &[&str] = match (is_all || is_rectangle, relative) {
            (true, _) => &[],
            (false, true) => &["all", "rect"],
            (false, false) => &["all", "rect", "ssbo", "atomic counter"],
        };
        let channels = words.choice_among(&[("rgba", 4), ("rgb", 3), ("depth", 1)], other_words)?;
        let ty = if words.take("int") { NumberType::Int } else { NumberType::Float };
        let area = match (is_all, is_rectangle) {
            (true, _) => Area::All,
            (false, true) => Area::Rectangle(words.floats()?),
            (false, false) => Area::Pixel(words.floats()?),
        };
        let expected = (0..channels).map(|_| Ok(ty.value(words.bits(ty)?))).collect::<ScriptResult<_>>()?;
        Ok(Self { is_depth: channels == 1, area, relative, expected, exact: ty == NumberType::Int })
    }

    /// x, y, width and height in pixels.
    fn pixels(&self, size: [u32; 2]) -> [i64; 4] {
        let scaled = |n: usize, x: f32| if self.relative { x * size[n % 2] as f32 } else { x } as i32 as i64;
        match self.area {
            Area::All => [0, 0, size[0].into(), size[1].into()],
            Area::Rectangle(area) => std::array::from_fn(|n| scaled(n, area[n])),
            Area::Pixel(at) => {
                // As in piglit, a relative position is clamped to the last column and row.
                let get_limit = |n: usize| if self.relative { i64::from(size[n]) - 1 } else { i64::MAX };
                let [x, y] = [0, 1].map(|n| scaled(n, at[n]).min(get_limit(n)));
                [x, y, 1, 1]
            }
        }
    }

    pub fn check(&self, target: &TestTexture, tolerance: [f32; 4]) -> ScriptResult<()> {
        let [columns, rows] = target.size();
        let [left, bottom, width, height] = self.pixels([columns, rows]);
        if left < 0
            || bottom < 0
            || width < 1
            || height < 1
            || left + width > columns.into()
            || bottom + height > rows.into()
        {
            return Err(ScriptError::AreaOutOfRange { left, bottom, width, height, columns, rows });
        }
        let mut passed: &[u8] = &[];
        for y in bottom..bottom + height {
            for (texel, x) in target.row(y as usize).skip(left as usize).zip(left..left + width) {
                if texel != passed {
                    let observed = &target.state.format.decode_constant(texel)[..self.expected.len()];
                    let allowed = |n: usize| if self.exact { 0.0 } else { tolerance[n].into() };
                    let is_near = |n: usize| {
                        observed[n] == self.expected[n] || (observed[n] - self.expected[n]).abs() <= allowed(n)
                    };
                    if !(0..observed.len()).all(is_near) {
                        let (expected, observed) = (self.expected.clone(), observed.to_vec());
                        return Err(ScriptError::PixelMismatch { x, y, expected, observed });
                    }
                    passed = texel;
                }
            }
        }
        Ok(())
    }
}

type Relation = (&'static str, fn(&f64, &f64) -> bool);

const RELATIONS: [Relation; 6] =
    [("==", f64::eq), ("!=", f64::ne), ("<", f64::lt), ("<=", f64::le), (">", f64::gt), (">=", f64::ge)];

pub struct BufferProbe {
    pub buffer: BufferName,
    pub offset: usize,
    pub ty: NumberType,
    relation: Relation,
    reference: f64,
}

impl BufferProbe {
    pub fn parse(words: &mut Words) -> ScriptResult<Self> {
        let (ty, buffer, offset) = if words.take("ssbo") {
            (words.choice(&NumberType::NAMES)?, (BufferKind::Storage, words.count()?), words.count()?)
        } else if words.choice(&[("atomic counter buffer", true), ("atomic counter", false)])? {
            (NumberType::Uint, (BufferKind::Counters, words.count()?), words.count()?)
        } else {
            (NumberType::Uint, (BufferKind::Counters, 0), 4 * words.count::<u32>()? as usize)
        };
        let relation = words.choice(&RELATIONS.map(|relation| (relation.0, relation)))?;
        Ok(Self { buffer, offset, ty, relation, reference: ty.value(words.bits(ty)?) })
    }

    /// As in piglit, the observed value is on the left of the relation.
    pub fn check(&self, bytes: &[u8]) -> ScriptResult<()> {
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let Self { offset, reference, relation: (relation, holds), .. } = *self;
        let observed = self.ty.value(bits);
        if holds(&observed, &reference) {
            Ok(())
        } else {
            Err(ScriptError::BufferMismatch { offset, relation, reference, observed })
        }
    }
}
