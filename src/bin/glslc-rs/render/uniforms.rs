//! Gives the numbers of `--uniform` the types that the program declares.

use glslc_rs::{Bindings, BlockInfo, Member, Program, Scalar, Shape};

use super::flags::UniformFlag;
use crate::failure::{CommandResult, Failure};

/// The values of one frame's uniforms.
pub struct Uniforms {
    /// A later value overrides an earlier one.
    values: Vec<UniformFlag>,
    /// The contents of each uniform block.
    blocks: Vec<Vec<u8>>,
}

impl Uniforms {
    pub fn new(program: &Program, values: Vec<UniformFlag>) -> CommandResult<Self> {
        let blocks = program.reflection().uniform_blocks.iter().map(|block| block_bytes(block, &values));
        Ok(Self { blocks: blocks.collect::<CommandResult<_>>()?, values })
    }

    pub fn bind<'a>(&'a self, program: &Program, bindings: &mut Bindings<'a>) -> CommandResult {
        for (block, bytes) in program.reflection().uniform_blocks.iter().zip(&self.blocks) {
            bindings.set_uniform_block(&block.name, bytes).map_err(Failure::usage)?;
        }
        let mut outside_blocks = self.values.iter().filter(|flag| find_block_member(program, &flag.name).is_none());
        outside_blocks.try_for_each(|flag| set(bindings, flag))
    }
}

/// A uniform or a member of a uniform block.
pub struct Declaration {
    pub shape: Shape,
    pub has_initializer: bool,
}

impl Declaration {
    /// Checks that `flag` holds one value of this type.
    pub fn check_values(&self, flag: &UniformFlag) -> CommandResult {
        check(flag, self.shape, 1)
    }
}

pub fn find_declaration(program: &Program, name: &str) -> Option<Declaration> {
    if let Some((_, shape)) = find_block_member(program, name) {
        return Some(Declaration { shape, has_initializer: false });
    }
    let info = program.uniform_info(name).ok()?;
    Some(Declaration { shape: info.shape, has_initializer: info.has_initializer })
}

/// The library's error lists only the uniforms outside blocks.
fn describe_unknown_uniform(program: &Program, error: glslc_rs::Error) -> Failure {
    let members = program.reflection().uniform_blocks.iter().flat_map(|block| &block.members);
    let names: Vec<&str> = members.map(|member| member.name.as_str()).collect();
    if names.is_empty() {
        return Failure::usage(error);
    }
    Failure::usage(format_args!("{error} outside blocks, and `{}` in blocks", names.join("`, `")))
}

/// Checks the number and the range of the values. An array may be given its first elements alone.
fn check(UniformFlag { name, values }: &UniformFlag, shape: Shape, elements: u32) -> CommandResult {
    let (each, given) = (shape.components(), values.len());
    if !given.is_multiple_of(each) || given / each > elements as usize {
        let expected =
            if elements == 1 { each.to_string() } else { format!("{each} for each of its {elements} elements") };
        return Err(Failure::usage(format_args!(
            "the uniform `{name}` was given {given} values, but takes {expected}"
        )));
    }
    let (range, kind) = match shape.scalar {
        Scalar::Float | Scalar::Double => return Ok(()),
        Scalar::Int => (i32::MIN.into()..=i32::MAX.into(), "a 32-bit integer"),
        Scalar::Uint => (0.0..=u32::MAX.into(), "an unsigned 32-bit integer"),
        Scalar::Bool => (0.0..=1.0, "0 or 1"),
    };
    match values.iter().find(|&value| value.fract() != 0.0 || !range.contains(value)) {
        Some(value) => Err(Failure::usage(format_args!("the uniform `{name}` was given {value}, which is not {kind}"))),
        None => Ok(()),
    }
}

/// Sets a uniform that is outside any block.
fn set(bindings: &mut Bindings<'_>, flag: &UniformFlag) -> CommandResult {
    fn all<T>(flag: &UniformFlag, convert: fn(f64) -> T) -> Vec<T> {
        flag.values.iter().copied().map(convert).collect()
    }
    let name = flag.name.as_str();
    if bindings.program().reflection().samplers.iter().any(|sampler| sampler.name == name) {
        return Err(Failure::usage(format_args!("`{name}` is a sampler; bind it with `--texture {name}=FILE`")));
    }
    let program = bindings.program();
    let info = program.uniform_info(name).map_err(|error| describe_unknown_uniform(program, error))?;
    check(flag, info.shape, info.length.unwrap_or(1))?;
    let result = match info.shape.scalar {
        Scalar::Float => bindings.set(name, all(flag, |value| value as f32)),
        Scalar::Double => bindings.set(name, &flag.values),
        Scalar::Int => bindings.set(name, all(flag, |value| value as i32)),
        Scalar::Uint => bindings.set(name, all(flag, |value| value as u32)),
        Scalar::Bool => bindings.set(name, all(flag, |value| value != 0.0)),
    };
    result.map_err(Failure::usage)
}

/// The member that a flag names, with or without the block's name before it, if it is made of numbers.
fn member_of(block: &BlockInfo, name: &str) -> Option<(Member, Shape)> {
    let within = name.strip_prefix(&block.name).and_then(|rest| rest.strip_prefix('.'));
    let member = block.member(within.unwrap_or(name))?;
    member.shape.map(|shape| (member, shape))
}

fn find_block_member(program: &Program, name: &str) -> Option<(Member, Shape)> {
    program.reflection().uniform_blocks.iter().find_map(|block| member_of(block, name))
}

/// The contents of a uniform block: zero, apart from the members that the flags name.
fn block_bytes(block: &BlockInfo, flags: &[UniformFlag]) -> CommandResult<Vec<u8>> {
    let mut bytes = vec![0; block.size.max(4) as usize];
    for (flag, (member, shape)) in flags.iter().filter_map(|flag| Some((flag, member_of(block, &flag.name)?))) {
        check(flag, shape, member.dimensions.iter().filter_map(|dimension| dimension.length).product())?;
        let (size, rows) = (4 * shape.scalar.words() as usize, usize::from(shape.rows));
        let stride = member.dimensions.last().map_or(0, |dimension| dimension.stride as usize);
        for (n, &value) in flag.values.iter().enumerate() {
            let (element, column, row) = (n / shape.components(), n % shape.components() / rows, n % rows);
            let (line, along) = if member.row_major { (row, column) } else { (column, row) };
            let offset =
                member.offset as usize + element * stride + line * member.matrix_stride as usize + along * size;
            let bits = match shape.scalar {
                Scalar::Float => (value as f32).to_bits().into(),
                Scalar::Double => value.to_bits(),
                Scalar::Int | Scalar::Uint | Scalar::Bool => value as i64 as u64,
            };
            bytes[offset..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
        }
    }
    Ok(bytes)
}
