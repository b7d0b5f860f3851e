//! The definitions of GLSL that every phase shares: stages, versions, extensions, keywords and names.

mod builtin_type;
mod dialect;
mod extension;
mod keyword;
mod number;
mod stage;
mod symbol;
mod version;

pub use builtin_type::{BuiltinType, Dimension, OpaqueKind, OpaqueType, ScalarType};
pub use dialect::{Dialect, Requirement};
pub use extension::{Extension, ExtensionSet};
pub use keyword::{Keyword, Precision, QualifierWord, Word, keyword_requirement};
pub use number::{Number, NumberValue};
pub use stage::{ParseStageError, Stage};
pub use symbol::{Interner, Symbol};
pub use version::{NEVER, ParseVersionError, Profile, Version};
