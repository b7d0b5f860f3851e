//! The `[vertex data]` section: a line of column headings, then a line for each vertex.

use super::error::{ScriptError, ScriptResult};
use super::words::{NumberType, Words};

/// One attribute location.
pub struct Column {
    /// With the index, for an element of an array.
    pub name: String,
    pub ty: NumberType,
    pub components: usize,
    /// Which column of a matrix, or else how many locations past the named one.
    pub matrix_column: u32,
    pub bits: Vec<u64>,
    /// The least and greatest values of a narrow integer type.
    range: Option<(i64, i64)>,
}

#[derive(Default)]
pub struct VertexData {
    pub columns: Vec<Column>,
    pub vertices: u32,
}

impl VertexData {
    pub fn read_line(&mut self, mut words: Words) -> ScriptResult<()> {
        if self.columns.is_empty() {
            while words.peek().is_some() {
                self.columns.push(words.parse("a heading such as `position/float/vec3`", Column::from_heading)?);
            }
            return Ok(());
        }
        self.vertices += 1;
        self.columns
            .iter_mut()
            .try_for_each(|column| (0..column.components).try_for_each(|_| column.read(&mut words)))?;
        words.finish()
    }
}

impl Column {
    pub fn of_floats(vertices: &[[f32; 4]]) -> Self {
        let bits = vertices.as_flattened().iter().map(|value| value.to_bits().into()).collect();
        Self { name: String::new(), ty: NumberType::Float, components: 4, matrix_column: 0, bits, range: None }
    }

    /// `name/type/count` or `name/type/glsl_type`, then `/column` for a matrix.
    fn from_heading(heading: &str) -> Option<Self> {
        let mut parts = heading.split('/');
        let (name, stored, shape) = (parts.next()?, parts.next()?, parts.next()?);
        let matrix_column = parts.next().map_or(Some(0), |column| column.parse().ok().filter(|&column| column < 64))?;
        let (stored, range) = match stored {
            "byte" => (NumberType::Int, Some((-0x80, 0x7f))),
            "short" => (NumberType::Int, Some((-0x8000, 0x7fff))),
            "ubyte" => (NumberType::Uint, Some((0, 0xff))),
            "ushort" => (NumberType::Uint, Some((0, 0xffff))),
            _ => (NumberType::NAMES.iter().find(|(name, _)| *name == stored)?.1, None),
        };
        let is_integer = |ty| matches!(ty, NumberType::Int | NumberType::Uint);
        let components = match NumberType::of_glsl(shape) {
            Some((read, _, rows)) => (read == stored || (is_integer(read) && is_integer(stored))).then_some(rows)?,
            None => shape.parse().ok().filter(|count| (1..=4).contains(count))?,
        };
        Some(Self { name: name.to_owned(), ty: stored, components, matrix_column, bits: Vec::new(), range })
    }

    fn read(&mut self, words: &mut Words) -> ScriptResult<()> {
        let bits = words.bits(self.ty)?;
        let value = self.ty.value(bits) as i64;
        if let Some((least, greatest)) = self.range.filter(|&(least, greatest)| value < least || value > greatest) {
            return Err(ScriptError::ValueOutOfRange { value, column: self.name.clone(), min: least, max: greatest });
        }
        self.bits.push(bits);
        Ok(())
    }
}
