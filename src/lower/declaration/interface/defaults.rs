//! Declarations such as `layout(std140) uniform;` and `layout(local_size_x = 8) in;` (§4.4).

use super::InterfaceChecker;
use crate::ast::{Name, QualifierWord::*};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{Setting, Storage, Variable, maximum};
use crate::language::Stage;
use crate::lower::builtins::Stages;
use crate::lower::declaration::layout::{Item, Key, primitive};
use crate::lower::declaration::qualifier::{Words, Written};

impl InterfaceChecker<'_, '_> {
    pub fn apply_layout_defaults(&mut self, mut written: Written, span: Span) {
        written.reject_precision(self.reporter, "a declaration without a type");
        if !self.scopes.is_global() {
            self.reporter.error(Code::MISPLACED_QUALIFIER, span, "layout defaults cannot be set inside a function");
        } else if written.has(Uniform) || written.has(Buffer) {
            let storage = if written.has(Buffer) { Storage::Buffer } else { Storage::Uniform };
            written.restrict(
                self.reporter,
                Words::of(&[Uniform, Buffer]),
                &[Key::Packing, Key::RowMajor],
                "the defaults of blocks",
            );
            self.check_packing(&written, storage);
            self.defaults.set_block_layout(storage, &written.layout);
        } else if written.has(In) || written.has(Out) {
            self.apply_stage_layout(&mut written, span);
        } else {
            let message = "these qualifiers declare nothing: a type and a name must follow";
            self.reporter.error(Code::MISPLACED_QUALIFIER, span, message);
        }
    }

    fn apply_stage_layout(&mut self, written: &mut Written, span: Span) {
        const FEEDBACK: &[Key] = &[Key::FeedbackBuffer, Key::FeedbackStride];
        const INPUTS: [(Stages, &[Key]); 4] = [
            (Stages::EVALUATION, &[Key::Primitive, Key::Spacing, Key::Ordering, Key::PointMode]),
            (Stages::GEOMETRY, &[Key::Primitive, Key::Invocations]),
            (Stages::FRAGMENT, &[Key::EarlyFragmentTests]),
            (
                Stages::COMPUTE,
                &[
                    Key::LocalSize(0),
                    Key::LocalSize(1),
                    Key::LocalSize(2),
                    Key::LocalSizeId(0),
                    Key::LocalSizeId(1),
                    Key::LocalSizeId(2),
                ],
            ),
        ];
        const OUTPUTS: [(Stages, &[Key]); 3] = [
            (Stages::FRAGMENT.union(Stages::COMPUTE).complement(), FEEDBACK),
            (Stages::CONTROL, &[Key::Vertices]),
            (Stages::GEOMETRY, &[Key::Primitive, Key::MaxVertices, Key::Stream]),
        ];
        let (storage, table): (_, &[_]) =
            if written.has(In) { (Storage::Input, &INPUTS) } else { (Storage::Output, &OUTPUTS) };
        let keys: Vec<Key> = table
            .iter()
            .filter(|entry| entry.0.intersects(self.setup.stages))
            .flat_map(|entry| entry.1)
            .copied()
            .collect();
        let what = format!(
            "all the {} of a {} shader",
            if storage == Storage::Input { "inputs" } else { "outputs" },
            self.setup.stage
        );
        written.restrict(self.reporter, Words::of(&[In, Out]), &keys, &what);
        for &item in written.layout.items() {
            self.apply_stage_setting(item, storage);
        }
        if storage == Storage::Output {
            self.defaults.feedback_buffer = self.resolve_feedback_buffer(written, None);
        } else if written.layout.items().iter().any(|item| matches!(item.key, Key::LocalSize(_) | Key::LocalSizeId(_)))
        {
            self.apply_local_size(written, span);
        }
    }

    fn apply_stage_setting(&mut self, Item { key, value, name }: Item, storage: Storage) {
        let (setting, range) = match key {
            Key::Primitive if !self.takes_primitive(value, storage) => {
                let word = self.reporter.text(name.symbol).to_owned();
                return self.reporter.report_misplaced(&word, name.span, &self.setup.describe_storage(storage));
            }
            Key::Primitive if storage == Storage::Input => (Setting::InputPrimitive, 0..=value),
            Key::Primitive => (Setting::OutputPrimitive, 0..=value),
            Key::Spacing => (Setting::Spacing, 0..=value),
            Key::Ordering => (Setting::Ordering, 0..=value),
            Key::MaxVertices => (Setting::MaxVertices, 0..=maximum::GEOMETRY_VERTICES),
            Key::Invocations => (Setting::Invocations, 1..=maximum::GEOMETRY_INVOCATIONS),
            Key::Vertices => (Setting::PatchVertices, 1..=maximum::PATCH_VERTICES),
            Key::LocalSize(axis) => (Setting::LocalSize(axis), 1..=maximum::WORK_GROUP_SIZE),
            Key::Stream => {
                self.defaults.stream = value;
                return self.reporter.check_below(Some((value, name.span)), 1, maximum::STREAMS, "stream");
            }
            Key::EarlyFragmentTests => return self.module.layout.early_fragment_tests = true,
            _ => return,
        };
        if !range.contains(&value) {
            let message =
                format!("`{}` must be from {} to {}", self.reporter.text(name.symbol), range.start(), range.end());
            self.reporter.error(Code::BAD_LAYOUT, name.span, message);
        }
        let is_new = self.shader.settings.get(setting).is_none();
        self.declare_setting(setting, value.clamp(*range.start(), *range.end()), name.span);
        if is_new
            && matches!(
                (setting, self.setup.stage),
                (Setting::InputPrimitive, Stage::Geometry) | (Setting::PatchVertices, _)
            )
        {
            self.size_per_vertex_arrays(storage, value.max(1), name.span);
        }
    }

    fn takes_primitive(&self, value: u32, storage: Storage) -> bool {
        match (self.setup.stage, storage) {
            (Stage::TessEvaluation, _) => {
                matches!(value, primitive::TRIANGLES | primitive::QUADS | primitive::ISOLINES)
            }
            (Stage::Geometry, Storage::Input) => value <= primitive::TRIANGLES_ADJACENCY,
            (Stage::Geometry, _) => {
                matches!(value, primitive::POINTS | primitive::LINE_STRIP | primitive::TRIANGLE_STRIP)
            }
            _ => true,
        }
    }

    /// §4.4.1.2 and §4.4.2.2: the arrays that were declared before the number of vertices was known.
    fn size_per_vertex_arrays(&mut self, storage: Storage, count: u32, span: Span) {
        for id in self.shader.variables.clone() {
            let variable = &self.module.variables[id];
            let Some(array) = self
                .module
                .types
                .as_array(variable.ty)
                .filter(|_| variable.storage == storage && variable.is_per_vertex(self.setup.stage))
            else {
                continue;
            };
            match (array.length, variable.name) {
                (Some(length), _) if length != count => {
                    self.report_vertex_count_mismatch(variable.span, length, (count, span))
                }
                (None, Some(symbol)) => {
                    let ty = self.module.types.array(array.element, Some(count));
                    self.resize_array(id, ty, Name { symbol, span });
                }
                _ => {}
            }
        }
    }

    /// §4.4.1.4: a declaration makes the sizes that it leaves out 1. Vulkan's compilers let another supply them.
    fn apply_local_size(&mut self, written: &Written, span: Span) {
        for axis in (0..3).filter(|&axis| written.layout.get(Key::LocalSize(axis)).is_none()) {
            if !self.setup.dialect.vulkan {
                self.declare_setting(Setting::LocalSize(axis), 1, span);
            }
        }
        let size = [0, 1, 2].map(|axis| self.get_declared_local_size(axis).unwrap_or(1));
        let invocations: u32 = size.iter().product();
        if invocations > maximum::WORK_GROUP_SIZE {
            let message = format!(
                "a work group has at most {} invocations, but this has {invocations}",
                maximum::WORK_GROUP_SIZE
            );
            self.reporter.error(Code::BAD_LAYOUT, span, message);
        }
        for (id, axis) in self.defaults.local_size_ids.iter_mut().zip(0..) {
            *id = written.layout.value(Key::LocalSizeId(axis)).or(*id);
        }
        self.update_local_size(span);
    }

    fn get_declared_local_size(&self, axis: usize) -> Option<u32> {
        self.shader.settings.get(Setting::LocalSize(axis as u8)).map(|(size, _)| size)
    }

    /// An id has one value: that of the constant with this id, or else the size declared for an axis with this id.
    fn get_specialized_local_size(&self, axis: usize) -> Option<u64> {
        let ids = self.defaults.local_size_ids;
        let id = ids[axis]?;
        let of_constant = self.defaults.constant_ids.get(&id).and_then(|&(_, value)| value);
        let of_axis =
            (0..3).filter(|&other| ids[other] == Some(id)).find_map(|other| self.get_declared_local_size(other));
        of_constant.or(of_axis.map(u64::from))
    }

    /// Sets the work group's size from the declarations so far, the last of which is at `span`.
    fn update_local_size(&mut self, span: Span) {
        let declared = [0, 1, 2].map(|axis| self.get_declared_local_size(axis).unwrap_or(1));
        let specialized = [0, 1, 2].map(|axis| self.get_specialized_local_size(axis).unwrap_or(declared[axis].into()));
        let invocations = specialized.into_iter().fold(1, u64::saturating_mul);
        // These are no errors in a check, since a program may set other values.
        let size = if (1..=maximum::WORK_GROUP_SIZE.into()).contains(&invocations) {
            specialized.map(|size| size as u32)
        } else {
            self.module.mark_unsupported(span, "a specialized work group size outside 1 to 1024 invocations");
            declared
        };
        if self.defaults.is_local_size_read && self.defaults.local_size != Some(size) {
            self.module.mark_unsupported(span, "a change of the work group size after a use of `gl_WorkGroupSize`");
        }
        self.module.layout.local_size = Some(size);
        self.defaults.local_size = Some(size);
    }

    /// A specialization constant keeps its default, and so is a constant like any other.
    pub fn check_specialization(&mut self, variable: &Variable, id: u32, span: Span) {
        let is_integer = variable.ty.number().is_some_and(|number| number.is_integer());
        let value = variable.value.filter(|_| is_integer).map(|range| self.module.constant(range)[0]);
        if variable.ty.number().map_or(!variable.ty.is_poison(), |number| !number.is_scalar()) {
            self.reporter.report_misplaced("constant_id", span, "a constant that is not a scalar");
        } else if let Some((earlier, _)) = self.defaults.constant_ids.insert(id, (variable.span, value)) {
            let diagnostic =
                Diagnostic::new(Code::CONFLICTING_LAYOUT, span, format!("another constant has the id {id}"));
            self.reporter.report(diagnostic.with_label(earlier, "this one"));
        } else if self.defaults.local_size_ids.contains(&Some(id)) {
            self.update_local_size(span);
        }
    }
}
