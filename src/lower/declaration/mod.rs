//! Declarations (§4, §6.1).

mod block;
mod function;
mod interface;
mod layout;
mod precision;
mod qualifier;
mod subroutine;
mod types;
mod variable;

pub use self::interface::LayoutDefaults;
#[cfg(feature = "lsp")]
pub use self::layout::layout_names;
pub use self::precision::Precisions;
use super::Lowerer;
use crate::ast::{Declaration, DeclarationKind};

impl Lowerer<'_> {
    pub fn lower_declaration(&mut self, declaration: &Declaration) {
        let span = declaration.span;
        match declaration.kind {
            DeclarationKind::Error => self.reporter.skip_unparsed(span),
            DeclarationKind::Variables(variables) => _ = self.lower_variables(&variables),
            DeclarationKind::Function(function) => self.lower_function(&function, span),
            DeclarationKind::Block(block) => self.lower_interface_block(&block),
            DeclarationKind::Precision { precision, ty } => self.lower_precision_statement(precision, ty),
            DeclarationKind::Defaults(qualifiers) => {
                let written = self.lower_qualifiers(qualifiers);
                self.interface_checker().apply_layout_defaults(written, span);
            }
            DeclarationKind::Requalify { qualifiers, names } => self.requalify(qualifiers, names),
        }
    }
}
