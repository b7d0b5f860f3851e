//! The structs of a header: a draw's context, and the shader's blocks.

use std::fmt::Write;

use super::names::{Names, comment};
use crate::library::sampling::DESCRIPTOR_BYTES;
use crate::ops::{Scalar, Shape};
use crate::runtime::Member;
use crate::runtime::reflection::{BlockInfo, Reflection};
use crate::stages::abi::DrawState;
use crate::translate::resources::{BUFFER_DESCRIPTOR_BYTES, CANCEL_FLAG};

/// A member of a C struct.
struct Field {
    offset: u64,
    bytes: u64,
    declaration: String,
}

/// The lines of a struct that has these fields at their offsets and is at least so long, and its length.
fn body(mut fields: Vec<Field>, least_bytes: u64, names: &mut Names) -> (String, u64) {
    fields.sort_by_key(|field| field.offset);
    fields.push(Field { offset: least_bytes, bytes: 0, declaration: String::new() });
    let (mut text, mut end) = (String::new(), 0);
    for Field { offset, bytes, declaration } in fields {
        if offset > end {
            _ = writeln!(text, "    unsigned char {}[{}];", names.identifier(&format!("gap_{end}")), offset - end);
        }
        text.extend(declaration.lines().flat_map(|line| ["    ", line, "\n"]));
        end = end.max(offset).saturating_add(bytes);
    }
    (text, end)
}

fn c_type(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool | Scalar::Uint => "uint32_t",
        Scalar::Int => "int32_t",
        Scalar::Float => "float",
        Scalar::Double => "double",
    }
}

/// An array of scalars, with `outer` dimensions that are kept even where they are 1.
fn numbers(name: &str, offset: u32, scalar: Scalar, outer: &[u32], inner: &[u32], note: &str) -> Field {
    let lengths = || outer.iter().chain(inner.iter().filter(|&&length| length > 1));
    let brackets: String = lengths().map(|length| format!("[{length}]")).collect();
    let bytes = lengths().fold(4 * u64::from(scalar.words()), |bytes, &length| bytes.saturating_mul(length.into()));
    Field {
        offset: offset.into(),
        bytes,
        declaration: format!("{} {name}{brackets}; {}", c_type(scalar), comment(note)),
    }
}

/// The struct of a draw, and the conditions under which all that the shader uses is bound.
pub struct Draw {
    pub fields: String,
    pub bound: Vec<String>,
}

pub fn draw(reflection: &Reflection, draw_state: u32, context_bytes: usize, macro_prefix: &str) -> Draw {
    let mut names = Names::new(macro_prefix, &["cancel", "blend_constant", "stencil_reference", "kernels"]);
    let field =
        |offset: u32, bytes: u32, declaration| Field { offset: offset.into(), bytes: bytes.into(), declaration };
    let cancel = "const volatile uint32_t *cancel; /* Runs end early once this word is not zero. */";
    let state = "float blend_constant[4];\nuint32_t stencil_reference[2]; /* For front faces, then for back faces. */";
    let mut fields = vec![
        field(CANCEL_FLAG, 8, cancel.to_owned()),
        field(draw_state, size_of::<DrawState>() as u32, state.to_owned()),
    ];
    for uniform in &reflection.uniforms {
        let Shape { scalar, columns, rows } = uniform.shape;
        let (name, note) = (names.identifier(&uniform.name), format!("{} {}", uniform.shape, uniform.name));
        fields.push(numbers(
            &name,
            uniform.offset,
            scalar,
            uniform.length.as_slice(),
            &[columns.into(), rows.into()],
            &note,
        ));
    }
    let mut bound = Vec::new();
    for info in reflection.samplers.iter().chain(&reflection.images) {
        let name = names.identifier(&info.name);
        let note = comment(&format!("{} {}, of format {}", info.type_name, info.name, info.state.format));
        fields.push(field(info.descriptor, DESCRIPTOR_BYTES, format!("glslc_aot_texture {name}; {note}")));
        bound.extend(info.is_used.then(|| format!("glslc_aot_texture_is_bound(&draw->{name})")));
    }
    for block in reflection.uniform_blocks.iter().chain(&reflection.storage_blocks).chain(&reflection.counter_buffers) {
        let counters = format!("counters_{}", block.binding.unwrap_or(0));
        let (name, least) =
            (names.identifier(if block.name.is_empty() { &counters } else { &block.name }), block.get_required_size());
        let declaration = format!("glslc_aot_buffer {name}; /* At least {least} bytes. */");
        fields.push(field(block.descriptor, BUFFER_DESCRIPTOR_BYTES, declaration));
        bound.extend(block.is_used.then(|| format!("draw->{name}.memory && draw->{name}.bytes >= {least}")));
    }
    Draw { fields: body(fields, context_bytes as u64, &mut names).0, bound }
}

/// The members of a block's struct.
pub fn block(block: &BlockInfo, macro_prefix: &str) -> String {
    members(&block.members, block.size.max(4), macro_prefix).0
}

fn members(list: &[Member], least_bytes: u32, macro_prefix: &str) -> (String, u64) {
    let mut names = Names::new(macro_prefix, &[]);
    let fields =
        list.iter().map(|member| member_field(member, &names.identifier(&member.name), macro_prefix)).collect();
    body(fields, least_bytes.into(), &mut names)
}

fn member_field(member: &Member, name: &str, macro_prefix: &str) -> Field {
    let lengths: Vec<u32> = member.dimensions.iter().map(|dimension| dimension.length.unwrap_or(1)).collect();
    let stride = member.dimensions.last().map(|innermost| innermost.stride);
    let is_unsized = member.dimensions.iter().any(|dimension| dimension.length.is_none());
    let note = |what: String| what + if is_unsized { ", as many as the buffer holds" } else { "" };
    let Some(shape) = member.shape else {
        let (inside, bytes) = members(&member.members, stride.unwrap_or(0), macro_prefix);
        let brackets: String = lengths.iter().map(|length| format!("[{length}]")).collect();
        let declaration = format!("struct {{\n{inside}}} {name}{brackets}; {}", comment(&note("struct".to_owned())));
        let bytes = lengths.iter().fold(bytes, |bytes, &length| bytes.saturating_mul(length.into()));
        return Field { offset: member.offset.into(), bytes, declaration };
    };
    // Padding shows as spare components.
    let scalar_bytes = 4 * shape.scalar.words();
    let inner = match shape.is_matrix() {
        true => [if member.row_major { shape.rows } else { shape.columns }.into(), member.matrix_stride / scalar_bytes],
        false => [1, stride.map_or(shape.rows.into(), |stride| stride / scalar_bytes)],
    };
    let what = format!("{shape}{}", if member.row_major { ", by rows" } else { "" });
    numbers(name, member.offset, shape.scalar, &lengths, &inner, &note(what))
}
