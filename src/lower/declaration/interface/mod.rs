//! The rules of a shader's interface: inputs, outputs, uniforms, blocks, built-in variables and layout defaults.

mod block;
mod defaults;
mod feedback;
mod predeclared;
mod resource;
mod state;
mod varying;

pub use self::block::BlockHeader;
pub use self::predeclared::LookupError;
pub use self::state::LayoutDefaults;
use crate::ast::Name;
use crate::diagnostics::{Code, Span};
use crate::hir::{Flags, Module, Qualifiers, Setting, Shader, Type, VariableId};
use crate::language::Stage;
use crate::lower::builtins::Setup;
use crate::lower::reporter::Reporter;
use crate::lower::symbols::{Indexer, Scopes};
use crate::lower::{Lowerer, features};

/// Checks declarations whose types and qualifiers are already lowered, and records them in the shader.
pub struct InterfaceChecker<'l, 'a> {
    setup: &'a Setup,
    module: &'l mut Module,
    shader: &'l mut Shader,
    defaults: &'l mut LayoutDefaults,
    reporter: &'l mut Reporter<'a>,
    scopes: &'l mut Scopes,
    indexer: &'l mut Indexer<'a>,
}

impl<'a> Lowerer<'a> {
    #[inline]
    pub fn interface_checker(&mut self) -> InterfaceChecker<'_, 'a> {
        let Self { setup, builder, shader, defaults, reporter, scopes, indexer, .. } = self;
        InterfaceChecker { setup, module: builder.module, shader, defaults, reporter, scopes, indexer }
    }
}

impl InterfaceChecker<'_, '_> {
    fn quote_type(&self, ty: Type) -> String {
        self.reporter.quote_type(&self.module.types, ty)
    }

    /// Checks that the dialect has the stage at all.
    pub fn check_stage(&mut self, invariant_all: Option<Span>) {
        let needs = match self.setup.stage {
            Stage::Fragment => {
                // GLSL ES 3.00 §4.6.1.
                if let Some(span) = invariant_all.filter(|_| self.setup.at_least(120, 300)) {
                    let message = "a fragment shader cannot make all its outputs invariant";
                    self.reporter.error(Code::WRONG_STAGE, span, message);
                }
                return;
            }
            Stage::Vertex => return,
            // On the desktop, these stages come with the API and take any version.
            Stage::TessControl | Stage::TessEvaluation | Stage::Geometry if !self.setup.is_es() => return,
            Stage::TessControl | Stage::TessEvaluation => features::TESSELLATION,
            Stage::Geometry => features::GEOMETRY,
            Stage::Compute => features::COMPUTE,
        };
        let stage = self.setup.stage;
        self.reporter.require(needs, self.shader.start, format_args!("a {stage} shader"));
    }

    fn declare_setting(&mut self, setting: Setting, value: u32, span: Span) {
        if let Some(conflict) = self.shader.settings.declare(setting, value, span) {
            self.reporter.report(conflict);
        }
    }

    pub(super) fn resize_array(&mut self, id: VariableId, ty: Type, name: Name) {
        let implied = self.module.variables[id].usage.implied_length;
        if self.module.types.as_array(ty).and_then(|array| array.length).is_some_and(|length| length < implied) {
            let message = format!(
                "`{}` has already been indexed with {}, so it is too small as {}",
                self.reporter.text(name.symbol),
                implied - 1,
                self.quote_type(ty)
            );
            self.reporter.error(Code::BAD_ARRAY_SIZE, name.span, message);
        }
        self.module.variables[id].ty = ty;
    }
}

fn inherit_interface(member: &mut Qualifiers, block: &Qualifiers) {
    member.interpolation = member.interpolation.or(block.interpolation);
    member.invariant |= block.invariant;
    member.precise |= block.precise;
    member.flags |= block.flags & (Flags::CENTROID | Flags::SAMPLE | Flags::PATCH);
}
