//! The names inside `layout(...)` (§4.4).

use crate::ast::{self, LayoutItem, List, Literal, Name};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::language::{NEVER, Requirement};
use crate::lower::{Lowerer, features};
use crate::state::{Format, LayoutAvailability};

/// What a layout qualifier speaks of. Names that exclude each other, such as the image formats, share a key.
#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Location,
    Component,
    Index,
    Binding,
    Offset,
    Align,
    Set,
    Packing,
    RowMajor,
    Format,
    FeedbackBuffer,
    FeedbackOffset,
    FeedbackStride,
    Stream,
    Primitive,
    MaxVertices,
    Invocations,
    Vertices,
    Spacing,
    Ordering,
    PointMode,
    LocalSize(u8),
    LocalSizeId(u8),
    OriginUpperLeft,
    PixelCenterInteger,
    EarlyFragmentTests,
    Depth,
    PushConstant,
    ConstantId,
    InputAttachment,
    BufferReference,
}

/// The values of [`Key::Packing`].
pub mod packing {
    pub const SHARED: u32 = 0;
    pub const PACKED: u32 = 1;
    pub const STD140: u32 = 2;
    pub const STD430: u32 = 3;
    pub const SCALAR: u32 = 4;
}

/// The values of [`Key::Primitive`]. That of a geometry shader's input is its number of vertices.
pub mod primitive {
    pub const POINTS: u32 = 1;
    pub const TRIANGLES: u32 = 3;
    pub const TRIANGLES_ADJACENCY: u32 = 6;
    pub const LINE_STRIP: u32 = 7;
    pub const TRIANGLE_STRIP: u32 = 8;
    pub const QUADS: u32 = 9;
    pub const ISOLINES: u32 = 10;
}

const VULKAN: Requirement = Requirement::VULKAN;
const PRIMITIVES: Requirement = Requirement::since(150, 310);

/// The name, its key, the value that it stands for (`None` if it takes `= value`), and what it needs.
#[rustfmt::skip]
const NAMES: &[(&str, Key, Option<u32>, Requirement)] = &[
    ("location", Key::Location, None, Requirement::ALWAYS),
    ("binding", Key::Binding, None, features::BINDINGS),
    ("set", Key::Set, None, VULKAN),
    ("component", Key::Component, None, features::ENHANCED_LAYOUTS),
    ("index", Key::Index, None, features::INDICES),
    ("offset", Key::Offset, None, features::COUNTER_OFFSETS),
    ("align", Key::Align, None, features::ENHANCED_LAYOUTS),
    ("shared", Key::Packing, Some(packing::SHARED), features::UNIFORM_BLOCKS),
    ("packed", Key::Packing, Some(packing::PACKED), features::UNIFORM_BLOCKS),
    ("std140", Key::Packing, Some(packing::STD140), features::UNIFORM_BLOCKS),
    ("std430", Key::Packing, Some(packing::STD430), Requirement { vulkan: true, ..features::STORAGE_BLOCKS }),
    ("scalar", Key::Packing, Some(packing::SCALAR), features::SCALAR_LAYOUT),
    ("column_major", Key::RowMajor, Some(0), features::UNIFORM_BLOCKS),
    ("row_major", Key::RowMajor, Some(1), features::UNIFORM_BLOCKS),
    ("xfb_buffer", Key::FeedbackBuffer, None, features::ENHANCED_LAYOUTS),
    ("xfb_offset", Key::FeedbackOffset, None, features::ENHANCED_LAYOUTS),
    ("xfb_stride", Key::FeedbackStride, None, features::ENHANCED_LAYOUTS),
    ("stream", Key::Stream, None, features::STREAMS),
    ("points", Key::Primitive, Some(primitive::POINTS), PRIMITIVES),
    ("lines", Key::Primitive, Some(2), PRIMITIVES),
    ("triangles", Key::Primitive, Some(primitive::TRIANGLES), PRIMITIVES),
    ("lines_adjacency", Key::Primitive, Some(4), PRIMITIVES),
    ("triangles_adjacency", Key::Primitive, Some(primitive::TRIANGLES_ADJACENCY), PRIMITIVES),
    ("line_strip", Key::Primitive, Some(primitive::LINE_STRIP), PRIMITIVES),
    ("triangle_strip", Key::Primitive, Some(primitive::TRIANGLE_STRIP), PRIMITIVES),
    ("quads", Key::Primitive, Some(primitive::QUADS), features::TESSELLATION),
    ("isolines", Key::Primitive, Some(primitive::ISOLINES), features::TESSELLATION),
    ("max_vertices", Key::MaxVertices, None, features::GEOMETRY),
    ("invocations", Key::Invocations, None, features::INVOCATIONS),
    ("vertices", Key::Vertices, None, features::TESSELLATION),
    ("equal_spacing", Key::Spacing, Some(0), features::TESSELLATION),
    ("fractional_even_spacing", Key::Spacing, Some(1), features::TESSELLATION),
    ("fractional_odd_spacing", Key::Spacing, Some(2), features::TESSELLATION),
    ("ccw", Key::Ordering, Some(0), features::TESSELLATION),
    ("cw", Key::Ordering, Some(1), features::TESSELLATION),
    ("point_mode", Key::PointMode, Some(1), features::TESSELLATION),
    ("local_size_x", Key::LocalSize(0), None, features::COMPUTE),
    ("local_size_y", Key::LocalSize(1), None, features::COMPUTE),
    ("local_size_z", Key::LocalSize(2), None, features::COMPUTE),
    ("local_size_x_id", Key::LocalSizeId(0), None, VULKAN),
    ("local_size_y_id", Key::LocalSizeId(1), None, VULKAN),
    ("local_size_z_id", Key::LocalSizeId(2), None, VULKAN),
    ("origin_upper_left", Key::OriginUpperLeft, Some(1), features::COORDINATE_CONVENTIONS),
    ("pixel_center_integer", Key::PixelCenterInteger, Some(1), features::COORDINATE_CONVENTIONS),
    ("early_fragment_tests", Key::EarlyFragmentTests, Some(1), features::IMAGES),
    ("depth_any", Key::Depth, Some(1), features::CONSERVATIVE_DEPTH),
    ("depth_greater", Key::Depth, Some(2), features::CONSERVATIVE_DEPTH),
    ("depth_less", Key::Depth, Some(3), features::CONSERVATIVE_DEPTH),
    ("depth_unchanged", Key::Depth, Some(4), features::CONSERVATIVE_DEPTH),
    ("push_constant", Key::PushConstant, Some(1), VULKAN),
    ("constant_id", Key::ConstantId, None, VULKAN),
    ("input_attachment_index", Key::InputAttachment, None, VULKAN),
    ("buffer_reference", Key::BufferReference, Some(1), features::BUFFER_REFERENCES),
    ("buffer_reference_align", Key::BufferReference, None, features::BUFFER_REFERENCES),
];

fn list_entries() -> impl Iterator<Item = (&'static str, Key, Option<u32>, Requirement)> {
    let create_entry = |&format: &Format| {
        let requirement = match format.layout_availability() {
            LayoutAvailability::Never => return None,
            LayoutAvailability::Desktop => Requirement { es: NEVER, ..features::IMAGES },
            LayoutAvailability::Es => features::IMAGES,
        };
        Some((format.name(), Key::Format, Some(format as u32), requirement))
    };
    NAMES.iter().copied().chain(Format::ALL.iter().filter_map(create_entry))
}

/// Every name that `layout` takes.
pub fn layout_names() -> impl Iterator<Item = &'static str> {
    list_entries().map(|entry| entry.0)
}

#[derive(Clone, Copy)]
pub struct Item {
    pub key: Key,
    pub value: u32,
    pub name: Name,
}

/// The layout qualifiers of one declaration. Of those with the same key, only the last is kept.
#[derive(Default)]
pub struct Layout(Vec<Item>);

impl Layout {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn items(&self) -> &[Item] {
        &self.0
    }

    pub fn get(&self, key: Key) -> Option<(u32, Span)> {
        self.0.iter().find(|item| item.key == key).map(|item| (item.value, item.name.span))
    }

    pub fn value(&self, key: Key) -> Option<u32> {
        self.get(key).map(|(value, _)| value)
    }

    pub fn remove_all_but(&mut self, keys: &[Key]) -> Vec<Item> {
        self.0.extract_if(.., |item| !keys.contains(&item.key)).collect()
    }
}

impl Lowerer<'_> {
    pub(super) fn read_layout(&mut self, items: List<LayoutItem>, layout: &mut Layout) {
        let mut first = layout.0.len();
        for item in &self.ast[items] {
            let Some(item) = self.lower_layout_item(item) else { continue };
            let may_repeat = matches!(item.key, Key::Packing | Key::RowMajor | Key::Binding | Key::Offset);
            match layout.0.iter().position(|earlier| earlier.key == item.key) {
                Some(earlier) if item.key == Key::Primitive && layout.0[earlier].value != item.value => {
                    let message = "this declaration already names a primitive";
                    self.reporter.error(Code::CONFLICTING_LAYOUT, item.name.span, message);
                    continue;
                }
                Some(earlier) => {
                    if earlier >= first && !may_repeat {
                        self.reporter.require(
                            features::REPEATED_LAYOUT_NAMES,
                            item.name.span,
                            "overriding a layout qualifier",
                        );
                    }
                    first -= usize::from(earlier < first);
                    layout.0.remove(earlier);
                }
                None => {}
            }
            layout.0.push(item);
        }
    }

    fn lower_layout_item(&mut self, &LayoutItem { name, value }: &LayoutItem) -> Option<Item> {
        let word = self.reporter.text(name.symbol);
        let is_es = self.setup.is_es();
        let Some((word, key, implied, needs)) =
            list_entries().find(|entry| entry.0 == word || !is_es && entry.0.eq_ignore_ascii_case(word))
        else {
            let diagnostic =
                Diagnostic::new(Code::UNKNOWN_LAYOUT, name.span, format!("there is no layout qualifier `{word}`"));
            self.reporter.report(diagnostic.with_suggestion(word, layout_names()));
            return None;
        };
        let is_available = self.reporter.require(needs, name.span, format_args!("`{word}`")) || self.setup.is_header;
        let value = match (implied, value) {
            (Some(implied), None) => implied,
            (None, Some(value)) => self
                .lower_layout_value(value, word)
                .unwrap_or(u32::from(matches!(key, Key::LocalSize(_) | Key::Vertices | Key::Align | Key::Invocations))),
            (_, given) => {
                let reason = if given.is_some() { "takes no value" } else { "needs a value" };
                self.reporter.error(Code::BAD_LAYOUT, name.span, format!("`{word}` {reason}"));
                return None;
            }
        };
        is_available.then_some(Item { key, value, name })
    }

    fn lower_layout_value(&mut self, id: ast::ExprId, word: &str) -> Option<u32> {
        let span = self.ast[id].span;
        let is_literal = matches!(self.ast[id].kind, ast::ExprKind::Literal(Literal::Int(_) | Literal::Uint(_)));
        let value = self.lower_constant_integer(id, "the value of a layout qualifier")?;
        if !is_literal && value >= 0 && !self.setup.dialect.vulkan {
            self.reporter.require(features::ENHANCED_LAYOUTS, span, "an expression in `layout`");
        }
        if i32::try_from(value).is_ok_and(|value| value >= 0) {
            return Some(value as u32);
        }
        self.reporter.error(Code::BAD_LAYOUT, span, format!("`{word}` cannot be {value}"));
        None
    }
}
