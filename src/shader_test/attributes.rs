//! What feeds each vertex input.

use std::collections::BTreeMap;

use super::vertex_data::Column;
use super::words::NumberType;
use super::words::Rectangle;
use crate::{AttributeInfo, VertexBuffer, VertexComponent};

/// The values at each location, four components to a vertex, in the type that the shader reads.
#[derive(Default)]
pub struct Attributes(BTreeMap<u32, (Vec<u8>, usize)>);

fn type_of(info: &AttributeInfo) -> NumberType {
    match info.format.component {
        VertexComponent::F64 => NumberType::Double,
        VertexComponent::I32 => NumberType::Int,
        VertexComponent::U32 => NumberType::Uint,
        _ => NumberType::Float,
    }
}

impl Attributes {
    /// Gives every input the value that it has without an array.
    pub fn new(inputs: &[AttributeInfo], constants: &BTreeMap<&str, [f32; 4]>) -> Self {
        let mut attributes = Self::default();
        for info in inputs {
            let initial = match info.name.as_str() {
                "gl_Color" => [1.0; 4],
                "gl_Normal" => [0.0, 0.0, 1.0, 1.0],
                _ => [0.0, 0.0, 0.0, 1.0],
            };
            attributes.feed(info, &Column::of_floats(&[*constants.get(info.name.as_str()).unwrap_or(&initial)]), false);
        }
        attributes
    }

    fn feed(&mut self, info: &AttributeInfo, column: &Column, by_vertex: bool) {
        let (from, to) = (column.ty, type_of(info));
        let mut bytes = Vec::new();
        for vertex in column.bits.chunks(column.components) {
            for n in 0..4 {
                let bits =
                    vertex.get(n).map_or(to.convert(NumberType::Int, (n == 3).into()), |&bits| to.convert(from, bits));
                bytes.extend(&bits.to_le_bytes()[..to.bytes()]);
            }
        }
        self.0.insert(info.location, (bytes, if by_vertex { 4 * to.bytes() } else { 0 }));
    }

    /// A column that names no input in use is passed over.
    pub fn feed_columns(&mut self, inputs: &[AttributeInfo], columns: &[Column]) {
        for column in columns {
            let (name, index) = column.name.split_once('[').unwrap_or((&column.name, "0]"));
            let mut parts = inputs.iter().filter(|info| info.name == name).peekable();
            let element_type = parts.peek().and_then(|info| NumberType::of_glsl(info.type_name.split('[').next()?));
            let element = index.trim_end_matches(']').parse::<u16>().map_or(0, usize::from);
            let part = element * element_type.map_or(1, |(_, columns, _)| columns) + column.matrix_column as usize;
            if let Some(info) = parts.nth(part) {
                self.feed(info, column, true);
            }
        }
    }

    /// The vertices of a strip of two triangles. Without an input of piglit's name or OpenGL's, location 0 is the position.
    pub fn feed_rectangle(&mut self, inputs: &[AttributeInfo], area: Rectangle, texture_area: Option<Rectangle>) {
        let create_vertices = |[x, y, width, height]: Rectangle| {
            Column::of_floats(
                &[(x, y), (x + width, y), (x, y + height), (x + width, y + height)].map(|(x, y)| [x, y, 0.0, 1.0]),
            )
        };
        let roles =
            [(Some(area), ["piglit_vertex", "gl_Vertex"]), (texture_area, ["piglit_texcoord", "gl_MultiTexCoord0"])];
        for (location, (area, names)) in (0..).zip(roles) {
            let is_named = |info: &AttributeInfo| names.contains(&info.name.as_str());
            let any_named = inputs.iter().any(is_named);
            let fed = inputs.iter().filter(|info| {
                if any_named { is_named(info) } else { info.location == location && !info.name.starts_with("gl_") }
            });
            if let Some(area) = area {
                fed.for_each(|info| self.feed(info, &create_vertices(area), true));
            }
        }
    }

    pub fn buffers(&self) -> impl Iterator<Item = (u32, VertexBuffer<'_>)> {
        self.0.iter().map(|(&location, &(ref bytes, stride))| (location, VertexBuffer { bytes, stride, divisor: 0 }))
    }
}
