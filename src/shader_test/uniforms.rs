//! The values that a script has given to uniforms of every kind.

use std::collections::BTreeMap;

use super::command::UniformValue;
use super::shaders::Stop;
use super::words::NumberType;
use crate::hir::Type;
use crate::library::Folder;
use crate::ops::{Operation, Scalar, Shape};
use crate::{Bindings, BlockInfo, Member, Program, Stage, TextureInfo};

pub type Matrix = [[f32; 4]; 4];

pub const IDENTITY: Matrix = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];

pub struct Uniforms<'a> {
    plain: BTreeMap<&'a str, &'a UniformValue>,
    subroutines: BTreeMap<(Stage, &'a str), &'a str>,
    /// Of samplers and images, where the script has changed them.
    units: BTreeMap<String, u32>,
    blocks: BTreeMap<String, Vec<u8>>,
    /// Which element of an array of blocks `uniform` writes to.
    pub block_element: usize,
    pub projection: Matrix,
}

/// OpenGL lets the name of an array stand for its first element.
fn without_first_index(name: &str) -> &str {
    name.strip_suffix("[0]").unwrap_or(name)
}

fn without_indices(name: &str) -> &str {
    name.split('[').next().unwrap_or(name)
}

impl<'a> Uniforms<'a> {
    pub fn new() -> Self {
        let (plain, subroutines, units, blocks) = Default::default();
        Self { plain, subroutines, units, blocks, block_element: 0, projection: IDENTITY }
    }

    pub fn set(&mut self, program: &Program, name: &'a str, value: &'a UniformValue) -> Result<(), Stop> {
        let reflection = program.reflection();
        let mut opaque = reflection.samplers.iter().chain(&reflection.images);
        if let Some(info) = opaque.find(|info| info.name == name || without_first_index(&info.name) == name) {
            value.check(name, Shape::vector(Scalar::Int, 1))?;
            self.units.insert(info.name.clone(), value.bits[0] as u32);
        } else if let Some((block, member)) = self.find_member(&reflection.uniform_blocks, name)? {
            self.write_member(block, &member, value)?;
        } else {
            value.check(name, program.uniform_info(name)?.shape)?;
            self.plain.remove(without_first_index(name));
            self.plain.remove(format!("{name}[0]").as_str());
            self.plain.insert(name, value);
        }
        Ok(())
    }

    /// A member is named after its block, if that has an instance name, and alone if not.
    fn find_member<'b>(&self, blocks: &'b [BlockInfo], name: &str) -> Result<Option<(&'b BlockInfo, Member)>, Stop> {
        let member_of = |block: &BlockInfo| {
            let qualified = name.strip_prefix(without_indices(&block.name)).and_then(|rest| rest.strip_prefix('.'));
            block.member(qualified.unwrap_or(name))
        };
        let Some((first, member)) = blocks.iter().find_map(|block| Some((block, member_of(block)?))) else {
            return Ok(None);
        };
        let mut elements = blocks.iter().filter(|block| without_indices(&block.name) == without_indices(&first.name));
        let block = if first.name.contains('[') { elements.nth(self.block_element) } else { Some(first) };
        Ok(Some((block.ok_or_else(|| format!("the block has no element {}", self.block_element))?, member)))
    }

    fn write_member(&mut self, block: &BlockInfo, member: &Member, value: &UniformValue) -> Result<(), Stop> {
        let mut shape = member.shape.ok_or_else(|| format!("`{}` is a struct", member.name))?;
        // piglit writes straight to memory, so its scripts may name a vector of any size that holds their numbers.
        if !shape.is_matrix() && value.bits.len() <= shape.components() {
            shape.rows = value.rows as u8;
        }
        value.check(&member.name, shape)?;
        let bytes = self.blocks.entry(block.name.clone()).or_insert_with(|| zeros(block));
        let (size, rows) = (value.ty.bytes(), value.rows);
        for (n, bits) in value.bits.iter().enumerate() {
            let (vector, component) = if member.row_major { (n % rows, n / rows) } else { (n / rows, n % rows) };
            let start = member.offset as usize + vector * member.matrix_stride as usize + component * size;
            bytes[start..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        Ok(())
    }

    pub fn choose_subroutine(&mut self, stage: Stage, uniform: &'a str, function: &'a str) {
        self.subroutines.insert((stage, uniform), function);
    }

    pub fn unit(&self, info: &TextureInfo) -> u32 {
        self.units.get(&info.name).copied().or(info.binding).unwrap_or(0)
    }

    /// Gives the blocks that nothing was written to their memory.
    pub fn complete(&mut self, program: &Program) {
        for block in &program.reflection().uniform_blocks {
            self.blocks.entry(block.name.clone()).or_insert_with(|| zeros(block));
        }
    }

    pub fn bind<'b>(&'b self, bindings: &mut Bindings<'b>) -> Result<(), Stop> {
        let program = bindings.program().clone();
        for info in program.reflection().uniforms.iter().filter(|info| info.name.starts_with("gl_")) {
            if let Some(value) = self.built_in(&info.name) {
                bindings.set(info.name.as_str(), value)?;
            }
        }
        for (&name, value) in &self.plain {
            let shape = program.uniform_info(name)?.shape;
            let bits = value.bits.iter().copied().chain(std::iter::repeat(0)).take(shape.components());
            match shape.scalar {
                Scalar::Bool => bindings.set(name, bits.map(|bits| value.ty.value(bits) != 0.0).collect::<Vec<_>>()),
                Scalar::Int => bindings.set(name, bits.map(|bits| bits as i32).collect::<Vec<_>>()),
                Scalar::Uint => bindings.set(name, bits.map(|bits| bits as u32).collect::<Vec<_>>()),
                Scalar::Float => bindings.set(name, bits.map(|bits| f32::from_bits(bits as u32)).collect::<Vec<_>>()),
                Scalar::Double => bindings.set(name, bits.map(f64::from_bits).collect::<Vec<_>>()),
            }?;
        }
        self.subroutines
            .iter()
            .try_for_each(|(&(stage, uniform), function)| bindings.set_subroutine(stage, uniform, function))?;
        Ok(self.blocks.iter().try_for_each(|(name, bytes)| bindings.set_uniform_block(name, bytes))?)
    }

    /// The built-in matrices that depend on the script's projection.
    fn built_in(&self, name: &str) -> Option<Vec<f32>> {
        if !name.contains("ProjectionMatrix") {
            return None;
        }
        let mut bits: Vec<u64> = self.projection.as_flattened().iter().map(|cell| cell.to_bits().into()).collect();
        let shape = Shape { scalar: Scalar::Float, columns: 4, rows: 4 };
        for (word, operation) in [("Inverse", Operation::Inverse), ("Transpose", Operation::Transpose)] {
            if name.contains(word) {
                bits = Folder::default().fold(operation, &[(shape, &bits)], shape).to_vec();
            }
        }
        Some(bits.into_iter().map(|bits| f32::from_bits(bits as u32)).collect())
    }
}

fn spelled(shape: Shape) -> String {
    Type::Numeric(shape).keyword().map(|keyword| keyword.to_string()).unwrap_or_default()
}

fn zeros(block: &BlockInfo) -> Vec<u8> {
    vec![0; block.size.max(4) as usize]
}

impl UniformValue {
    /// A `bool` takes any type of four bytes.
    fn check(&self, name: &str, shape: Shape) -> Result<(), Stop> {
        let fits = shape.scalar == self.ty.scalar() || (shape.scalar == Scalar::Bool && self.ty != NumberType::Double);
        match fits && (usize::from(shape.columns), usize::from(shape.rows)) == (self.columns, self.rows) {
            true => Ok(()),
            false => Err(format!("`{name}` is of type `{}`", spelled(shape)).into()),
        }
    }
}

/// What `glOrtho` makes, with depth from -1 to 1.
pub fn ortho([left, right, bottom, top]: [f32; 4]) -> Matrix {
    let (width, height) = (right - left, top - bottom);
    let translation = [-(right + left) / width, -(top + bottom) / height, 0.0, 1.0];
    [[2.0 / width, 0.0, 0.0, 0.0], [0.0, 2.0 / height, 0.0, 0.0], [0.0, 0.0, -1.0, 0.0], translation]
}

/// What `glFrustum` makes.
pub fn frustum([left, right, bottom, top, near, far]: [f32; 6]) -> Matrix {
    let (width, height, depth) = (right - left, top - bottom, far - near);
    [
        [2.0 * near / width, 0.0, 0.0, 0.0],
        [0.0, 2.0 * near / height, 0.0, 0.0],
        [(right + left) / width, (top + bottom) / height, -(far + near) / depth, -1.0],
        [0.0, 0.0, -2.0 * far * near / depth, 0.0],
    ]
}
