//! Diagnostic codes and their severities.

use std::fmt;

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Warning,
    Error,
}

/// The stable name of a kind of diagnostic: `E` or, for a warning, `W`, and four digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Code(pub(super) &'static str);

impl Code {
    pub fn id(self) -> &'static str {
        self.0
    }

    pub fn severity(self) -> Severity {
        if self.0.starts_with('W') { Severity::Warning } else { Severity::Error }
    }

    /// Whether the preprocessor or the parser reports it.
    pub fn is_syntactic(self) -> bool {
        &self.0[1..] < "0300"
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

/// Defines each `Code::NAME`, and `ALL`, which lists them with their summaries.
macro_rules! codes {
    ($($(#[$condition:meta])? $id:ident $name:ident $summary:literal)*) => {
        impl super::code::Code {
            $($(#[$condition])? #[doc = $summary] pub const $name: Self = Self(stringify!($id));)*
        }

        #[cfg(any(feature = "project", test))]
        pub(super) const ALL: &[(super::code::Code, &str)] = &[$((super::code::Code::$name, $summary)),*];
    };
}
pub(super) use codes;
