//! Inputs and outputs (§4.3.4, §4.3.6, §4.4.1, §4.4.2, §4.5).

use super::InterfaceChecker;
use crate::ast::QualifierWord::*;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{BuiltIn, Contents, Interpolation, OutputName, Qualifiers, Setting, Storage, Type, Variable, maximum};
use crate::language::{NEVER, Requirement, Stage};
use crate::lower::builtins::{Missing, Setup, Stages};
use crate::lower::declaration::layout::Key;
use crate::lower::declaration::qualifier::{Words, Written};
use crate::lower::features;

impl Setup {
    /// Such as "a vertex shader's input".
    pub fn describe_storage(&self, storage: Storage) -> String {
        match storage {
            Storage::Input => format!("a {} shader's input", self.stage),
            Storage::Output => format!("a {} shader's output", self.stage),
            other => other.description().to_owned(),
        }
    }

    /// Whether it passes between two stages, as a vertex shader's inputs and a fragment shader's outputs do not.
    pub fn is_varying(&self, storage: Storage) -> bool {
        self.is_header
            || !matches!((self.stage, storage), (Stage::Vertex, Storage::Input) | (Stage::Fragment, Storage::Output))
    }

    /// §4.8.1; GLSL ES 1.00 §4.6.1.
    pub fn can_be_invariant(&self, storage: Storage, built_in: Option<BuiltIn>) -> bool {
        match storage {
            Storage::Output => self.is_varying(storage) || self.at_least(130, 100),
            Storage::Input => {
                self.is_varying(storage) && !self.at_least(NEVER, 300) && built_in != Some(BuiltIn::FrontFacing)
            }
            _ => false,
        }
    }

    /// The keywords and layout qualifiers that an input or output can have here, in a block or not.
    pub(super) fn list_interface_qualifiers(&self, storage: Storage) -> (Words, Vec<Key>) {
        let is_output = storage == Storage::Output;
        let mut words = Words::of(&[if is_output { Out } else { In }, Precise, NonUniform]);
        let mut keys = vec![Key::Location, Key::Component];
        let stage_is = |stages| self.stages.intersects(stages);
        if self.is_varying(storage) {
            words = words.and(Words::INTERPOLATION).and(Words::of(&[Centroid, Sample]));
        }
        if stage_is(if is_output { Stages::CONTROL } else { Stages::EVALUATION }) {
            words = words.and(Words::of(&[Patch]));
        }
        if self.can_be_invariant(storage, None) && (is_output || !self.at_least(430, NEVER)) {
            words = words.and(Words::of(&[Invariant]));
        }
        if is_output && self.is_varying(storage) {
            keys.extend([Key::FeedbackBuffer, Key::FeedbackOffset, Key::FeedbackStride]);
        }
        keys.extend((is_output && stage_is(Stages::GEOMETRY)).then_some(Key::Stream));
        (words, keys)
    }
}

impl InterfaceChecker<'_, '_> {
    pub fn restrict_interface_qualifiers(&mut self, written: &mut Written, storage: Storage) {
        let span = written.find_word_span(Words::STORAGE);
        let (mut words, mut keys) = self.setup.list_interface_qualifiers(storage);
        if self.setup.stages.contains(Stages::FRAGMENT) {
            keys.extend_from_slice(if storage == Storage::Input {
                &[Key::OriginUpperLeft, Key::PixelCenterInteger]
            } else {
                &[Key::Index, Key::Depth]
            });
        }
        if written.has(Attribute) {
            self.reporter.require_stage(Stages::VERTEX, span, "`attribute`");
            words = Words::of(&[Attribute, Precise]);
        } else if written.has(Varying) {
            self.reporter.require_stage(Stages::VERTEX | Stages::FRAGMENT, span, "`varying`");
            words = Words::of(&[Varying, Centroid, Invariant, Precise]);
        } else {
            self.reporter.require_stage(!Stages::COMPUTE, span, "an input or output");
            let has_layouts = [
                features::ATTRIBUTE_LOCATIONS,
                features::COORDINATE_CONVENTIONS,
                features::CONSERVATIVE_DEPTH,
                features::VARYING_LOCATIONS,
            ];
            if !has_layouts.iter().any(|&layouts| self.setup.meets(layouts)) {
                self.reporter.require(
                    features::IN_AND_OUT,
                    span,
                    if storage == Storage::Input { "a global `in`" } else { "a global `out`" },
                );
            }
        }
        if let Some((_, span)) = written.layout.get(Key::Location).filter(|_| !written.has(In) && !written.has(Out)) {
            let message = "`location` goes only with `in` and `out`";
            self.reporter.report_tolerable(Diagnostic::new(Code::MISPLACED_QUALIFIER, span, message));
        }
        let what = if written.has(Varying) { "a `varying`".to_owned() } else { self.setup.describe_storage(storage) };
        written.restrict(self.reporter, words, &keys, &what);
    }

    pub fn check_interface_variable(&mut self, variable: &mut Variable, written: &Written) {
        let storage = variable.storage;
        let span = variable.span;
        for item in written
            .layout
            .items()
            .iter()
            .filter(|item| matches!(item.key, Key::OriginUpperLeft | Key::PixelCenterInteger | Key::Depth))
        {
            let only = if item.key == Key::Depth { "gl_FragDepth" } else { "gl_FragCoord" };
            let message = format!("`{}` applies only to `{only}`", self.reporter.text(item.name.symbol));
            self.reporter.error(Code::MISPLACED_QUALIFIER, item.name.span, message);
        }
        variable.qualifiers.invariant |= self.defaults.invariant && storage == Storage::Output;
        let ty = self.check_per_vertex(variable);
        if !self.setup.is_header {
            self.check_interface_type(ty, storage, &variable.qualifiers, span);
        }
        if let Some((_, location_span)) = written.layout.get(Key::Location) {
            let needs = if self.setup.is_varying(storage) {
                features::VARYING_LOCATIONS
            } else {
                features::ATTRIBUTE_LOCATIONS
            };
            self.reporter.require(
                needs,
                location_span,
                format_args!("`location` on {}", self.setup.describe_storage(storage)),
            );
        } else if self.setup.dialect.vulkan && !self.setup.dialect.auto_map_locations {
            let message = "in Vulkan GLSL, an input or output needs a `location`";
            self.reporter.report_tolerable(Diagnostic::new(Code::MISSING_QUALIFIER, span, message));
        }
        self.check_component(written, ty, written.layout.value(Key::Location));
        if let Some((index, span)) = written.layout.get(Key::Index) {
            self.reporter.check_below(Some((index, span)), 1, 2, "index");
            self.check_has_location(written.layout.value(Key::Location), span, "index");
        }
        if storage == Storage::Output {
            let buffer = self.resolve_feedback_buffer(written, None);
            if let Some(name) = variable.name {
                self.record_capture(
                    OutputName { block: None, name },
                    buffer,
                    written.layout.get(Key::FeedbackOffset),
                    ty,
                );
            }
            self.reporter.check_below(written.layout.get(Key::Stream), 1, maximum::STREAMS, "stream");
        }
    }

    /// Checks and fills in the dimension that counts vertices, where there is one. Returns the type for one vertex.
    pub fn check_per_vertex(&mut self, variable: &mut Variable) -> Type {
        if !variable.is_per_vertex(self.setup.stage) || variable.ty.is_poison() {
            return variable.ty;
        }
        let Some(array) = self.module.types.as_array(variable.ty) else {
            self.reporter.error(
                Code::BAD_TYPE,
                variable.span,
                format!(
                    "{} must be an array, with an element for each vertex",
                    self.setup.describe_storage(variable.storage)
                ),
            );
            return variable.ty;
        };
        let size_of_first =
            self.defaults.record_vertex_array(variable.storage, array.length.map(|length| (length, variable.span)));
        match (array.length, self.get_vertex_count(variable.storage).or(size_of_first)) {
            (Some(length), Some((count, source))) if length != count => {
                self.report_vertex_count_mismatch(variable.span, length, (count, source))
            }
            (None, _) => {
                variable.ty =
                    self.module.types.array(array.element, self.get_vertex_count(variable.storage).map(|count| count.0))
            }
            _ => {}
        }
        array.element
    }

    pub(super) fn report_vertex_count_mismatch(&mut self, span: Span, length: u32, (count, source): (u32, Span)) {
        let message = format!("this array has a size of {length}, but there are {count} vertices");
        let diagnostic = Diagnostic::new(Code::BAD_ARRAY_SIZE, span, message);
        self.reporter.report(if source == Span::default() {
            diagnostic
        } else {
            diagnostic.with_label(source, "this tells their number")
        });
    }

    /// The length of per-vertex arrays, with the span that declares it, once it is known.
    fn get_vertex_count(&self, storage: Storage) -> Option<(u32, Span)> {
        match (self.setup.stage, storage) {
            (Stage::Geometry, _) => self.shader.settings.get(Setting::InputPrimitive),
            (_, Storage::Output) => self.shader.settings.get(Setting::PatchVertices),
            _ => Some((maximum::PATCH_VERTICES, Span::default())),
        }
    }

    pub fn check_interface_type(&mut self, ty: Type, storage: Storage, qualifiers: &Qualifiers, span: Span) {
        let contents = self.module.types.contents(ty);
        if let Some((what, needs)) = self.find_interface_type_error(ty, storage) {
            let what = format!("{what} as {}", self.setup.describe_storage(storage));
            match needs {
                Some(needs) => {
                    self.reporter.report(self.reporter.describe_unavailable(Missing::Feature(needs), span, &what))
                }
                None => self.reporter.error(
                    Code::BAD_TYPE,
                    span,
                    format!("{} cannot have {what}", self.setup.dialect.version),
                ),
            }
        } else if contents.intersects(Contents::INTEGER | Contents::DOUBLE)
            && qualifiers.interpolation != Some(Interpolation::Flat)
        {
            let is_es_300_output = self.setup.is_es()
                && !self.setup.at_least(NEVER, 310)
                && (self.setup.stage, storage) == (Stage::Vertex, Storage::Output);
            if (self.setup.stage, storage) == (Stage::Fragment, Storage::Input) || is_es_300_output {
                let message = format!("{} cannot be interpolated, so this must be `flat`", self.quote_type(ty));
                self.reporter.error(Code::MISSING_QUALIFIER, span, message);
            }
        }
    }

    /// What is wrong with the type, and what would allow it if anything would.
    fn find_interface_type_error(&self, ty: Type, storage: Storage) -> Option<(&'static str, Option<Requirement>)> {
        let types = &self.module.types;
        let contents = types.contents(ty);
        let depth = types.summary(ty).depth;
        let element = types.innermost(ty);
        let has = |part| contents.intersects(part);
        let is_vertex_input = (self.setup.stage, storage) == (Stage::Vertex, Storage::Input);
        let is_fragment_output = (self.setup.stage, storage) == (Stage::Fragment, Storage::Output);
        let is_restricted_in_es = self.setup.is_es() && matches!(self.setup.stage, Stage::Vertex | Stage::Fragment);
        let rules = [
            (has(Contents::OPAQUE), "an opaque type", None),
            (has(Contents::BOOL), "a `bool`", None),
            (has(Contents::INTEGER), "an integer", Some(features::INTEGERS)),
            (has(Contents::STRUCT) && !self.setup.is_varying(storage), "a struct", None),
            (has(Contents::STRUCT), "a struct", Some(Requirement::since(150, 300))),
            (has(Contents::ARRAY) && is_vertex_input, "an array", Some(Requirement::since(150, NEVER))),
            (has(Contents::DOUBLE) && is_vertex_input, "a `double`", Some(features::DOUBLE_ATTRIBUTES)),
            (has(Contents::DOUBLE) && is_fragment_output, "a `double`", None),
            (element.number().is_some_and(|number| number.is_matrix()) && is_fragment_output, "a matrix", None),
            (depth > 1 && is_restricted_in_es, "an array or struct inside another", None),
        ];
        let is_violated = |(applies, _, needs): &(bool, &str, Option<Requirement>)| {
            *applies && needs.is_none_or(|needs| !self.setup.meets(needs))
        };
        rules.into_iter().find(is_violated).map(|(_, what, needs)| (what, needs))
    }

    fn check_has_location(&mut self, location: Option<u32>, span: Span, word: &str) {
        if location.is_none() {
            self.reporter.error(Code::MISSING_QUALIFIER, span, format!("`{word}` needs a `location`"));
        }
    }

    pub(super) fn check_component(&mut self, written: &Written, ty: Type, location: Option<u32>) {
        let Some((component, span)) = written.layout.get(Key::Component).filter(|_| !ty.is_poison()) else { return };
        self.check_has_location(location, span, "component");
        let Some(number) = self.module.types.innermost(ty).number().filter(|number| !number.is_matrix()) else {
            return self.reporter.report_misplaced("component", span, "a matrix or a struct");
        };
        let words = number.scalar_bytes().div_ceil(4);
        match component % words {
            0 => self.reporter.check_below(Some((component, span)), words * u32::from(number.rows), 4, "component"),
            _ => self.reporter.error(Code::BAD_LAYOUT, span, "a `double` must start at component 0 or 2"),
        }
    }
}
