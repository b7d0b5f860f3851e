//! Uniforms outside blocks: samplers, images and atomic counters (§4.1.7, §4.3.5, §4.4.3, §4.4.6, §4.4.7).

use super::InterfaceChecker;
use crate::ast::QualifierWord::*;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Contents, Flags, Type, Variable, VulkanType, maximum};
use crate::language::Extension;
use crate::lower::builtins::{Missing, Stages};
use crate::lower::declaration::layout::Key;
use crate::lower::declaration::qualifier::{Words, Written};
use crate::lower::features;
use crate::ops::TextureKind;

impl InterfaceChecker<'_, '_> {
    pub fn restrict_uniform_qualifiers(&mut self, written: &mut Written, ty: Type) {
        const PLAIN: Words = Words::of(&[Uniform, Precise]);
        let element = self.module.types.innermost(ty);
        let (words, keys, what): (_, &[Key], _) = match element {
            Type::Image(_) => {
                (PLAIN.and(Words::MEMORY), &[Key::Location, Key::Binding, Key::Set, Key::Format], "an image")
            }
            Type::AtomicCounter => (PLAIN, &[Key::Binding, Key::Offset], "an atomic counter"),
            Type::Subroutine(_) => (PLAIN, &[Key::Location], "a subroutine uniform"),
            Type::Vulkan(VulkanType::SubpassInput(_)) => {
                (PLAIN, &[Key::Binding, Key::Set, Key::InputAttachment], "a subpass input")
            }
            Type::Poison => return,
            _ if self.module.types.is_opaque(element) => (PLAIN, &[Key::Location, Key::Binding, Key::Set], "a sampler"),
            _ => (PLAIN, &[Key::Location], "a uniform of this type outside a block"),
        };
        if let Type::Subroutine(_) = element {
            match written.subroutine.take() {
                Some((types, _)) if types.is_empty() => {}
                _ => self.reporter.error(
                    Code::BAD_SUBROUTINE,
                    written.find_word_span(PLAIN),
                    "a uniform of a subroutine type is declared with `subroutine uniform`",
                ),
            }
        }
        written.restrict(self.reporter, words, keys, what);
    }

    pub fn check_uniform(&mut self, variable: &mut Variable, written: &Written) {
        let ty = variable.ty;
        let span = variable.span;
        let element = self.module.types.innermost(ty);
        let count = self.module.types.element_count(ty);
        let binding = written.layout.get(Key::Binding).filter(|_| !self.setup.dialect.vulkan);
        if let Some(location) = written.layout.get(Key::Location) {
            self.reporter.require(features::UNIFORM_LOCATIONS, location.1, "`location` on a uniform");
            self.reporter.require(features::ATTRIBUTE_LOCATIONS, location.1, "`location` on a uniform");
            let bound = if let Type::Subroutine(_) = element {
                maximum::SUBROUTINE_LOCATIONS
            } else {
                maximum::UNIFORM_LOCATIONS
            };
            self.reporter.check_below(Some(location), self.module.types.uniform_locations(ty), bound, "location");
        }
        match element {
            Type::Poison => {}
            Type::AtomicCounter | Type::Subroutine(_) if self.setup.dialect.vulkan => {
                self.reporter.report(self.reporter.describe_unavailable(
                    Missing::NotInVulkan(""),
                    span,
                    &format_args!("a uniform of type {}", self.quote_type(element)),
                ));
            }
            Type::AtomicCounter => self.assign_counter_offset(variable, written),
            Type::Image(kind) => {
                self.reporter.check_below(binding, count, maximum::IMAGE_UNITS, "image unit");
                self.check_image_format(variable, kind, written);
            }
            Type::Vulkan(VulkanType::SubpassInput(_)) if self.setup.check_stage(Stages::FRAGMENT).is_some() => {
                self.reporter.require_stage(Stages::FRAGMENT, span, "a subpass input");
            }
            Type::Vulkan(VulkanType::SubpassInput(_)) if written.layout.get(Key::InputAttachment).is_none() => {
                self.reporter.error(Code::MISSING_QUALIFIER, span, "a subpass input needs an `input_attachment_index`");
            }
            _ if self.module.types.contents(ty).intersects(Contents::OPAQUE) => {
                self.reporter.check_below(binding, count, maximum::TEXTURE_UNITS, "texture unit")
            }
            _ if self.setup.dialect.vulkan => {
                let message = "in Vulkan GLSL, a uniform that is not opaque must be inside a block";
                self.reporter.report_tolerable(Diagnostic::new(Code::BAD_TYPE, span, message));
            }
            _ => {}
        }
    }

    fn check_image_format(&mut self, variable: &Variable, kind: TextureKind, written: &Written) {
        let flags = variable.qualifiers.flags;
        match variable.qualifiers.format.zip(written.layout.get(Key::Format)) {
            Some((format, (_, span))) if format.scalar() != kind.scalar => {
                self.reporter.report_misplaced(format.name(), span, &self.quote_type(Type::Image(kind)))
            }
            Some((format, _))
                if self.setup.is_es()
                    && !format.supports_atomics()
                    && !flags.intersects(Flags::READ_ONLY | Flags::WRITE_ONLY) =>
            {
                let message = format!("in GLSL ES, an `{}` image must be `readonly` or `writeonly`", format.name());
                self.reporter.error(Code::MISSING_QUALIFIER, variable.span, message);
            }
            None if self.setup.dialect.has(Extension::EXT_shader_image_load_formatted) => {}
            None if self.setup.is_es() || !flags.contains(Flags::WRITE_ONLY) => {
                let unless = if self.setup.is_es() { "" } else { " unless it is `writeonly`" };
                let message = format!("an image needs a format such as `layout(rgba8)`{unless}");
                self.reporter.error(Code::MISSING_QUALIFIER, variable.span, message);
            }
            _ => {}
        }
    }

    /// `layout(binding = 0, offset = 8) uniform atomic_uint;`
    pub fn set_default_counter_offset(&mut self, written: &Written) {
        self.reporter.check_below(written.layout.get(Key::Binding), 1, maximum::COUNTER_BINDINGS, "counter buffer");
        if let Some((binding, offset)) = written.layout.value(Key::Binding).zip(written.layout.value(Key::Offset))
            && let Some(next) = self.defaults.counter_offsets.get_mut(binding as usize)
        {
            *next = offset;
        }
    }

    fn assign_counter_offset(&mut self, variable: &mut Variable, written: &Written) {
        let span = variable.span;
        let Some(binding) = variable.qualifiers.binding else {
            return self.reporter.error(Code::MISSING_QUALIFIER, span, "an atomic counter needs a `binding`");
        };
        self.reporter.check_below(written.layout.get(Key::Binding), 1, maximum::COUNTER_BINDINGS, "counter buffer");
        let size = self.module.types.element_count(variable.ty).saturating_mul(4);
        let Some(next) = self.defaults.counter_offsets.get_mut(binding as usize) else { return };
        let offset = *variable.qualifiers.offset.get_or_insert(*next);
        *next = offset.saturating_add(size);
        if !offset.is_multiple_of(4) {
            self.reporter.error(Code::BAD_LAYOUT, span, "the offset of an atomic counter must be a multiple of 4");
        }
        self.reporter.check_below(Some((offset, span)), size, maximum::COUNTER_BUFFER_BYTES, "counter buffer byte");
    }
}
