use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Instead of a version number: no version of that family has the feature.
pub const NEVER: u16 = u16::MAX;

const DESKTOP_NUMBERS: [u16; 13] = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
const ES_NUMBERS: [u16; 4] = [100, 300, 310, 320];

/// The family that a version belongs to. Desktop versions before 1.40 are `Compatibility`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    Core,
    Compatibility,
    Es,
}

/// A version of the language. It parses from `330`, `450core`, `150 compatibility` or `300es`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Version {
    /// As on the `#version` line: 330 for GLSL 3.30.
    pub number: u16,
    pub profile: Profile,
}

/// Why a text names no version of GLSL.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseVersionError {
    #[error("there is no GLSL version `{}`; the versions are {}", .0, format_all_versions())]
    UnknownNumber(String),
    #[error("version {0} must be written `{0} es`")]
    MissingEsProfile(u16),
    #[error("the profile of version {number} is `core` or `compatibility`, not `{profile}`")]
    UnknownProfile { number: u16, profile: String },
    #[error("version {0} takes no profile")]
    UnexpectedProfile(u16),
}

fn format_all_versions() -> String {
    Version::list_all().map(Version::directive_words).collect::<Vec<_>>().join(", ")
}

impl Version {
    /// Desktop GLSL with the profile that `#version` implies.
    pub const fn desktop(number: u16) -> Self {
        Self { number, profile: if number < 140 { Profile::Compatibility } else { Profile::Core } }
    }

    /// GLSL ES.
    pub const fn es(number: u16) -> Self {
        Self { number, profile: Profile::Es }
    }

    /// Every version with its default profile, oldest first, desktop before ES.
    pub(crate) fn list_all() -> impl DoubleEndedIterator<Item = Self> {
        DESKTOP_NUMBERS.map(Self::desktop).into_iter().chain(ES_NUMBERS.map(Self::es))
    }

    /// Whether this is a version of GLSL ES.
    pub fn is_es(self) -> bool {
        self.profile == Profile::Es
    }

    /// Whether this is at least GLSL `desktop` or GLSL ES `es`, whichever family it is of.
    pub fn at_least(self, desktop: u16, es: u16) -> bool {
        self.number >= if self.is_es() { es } else { desktop }
    }

    /// Reads the two words of a `#version` line; `profile` is empty when there is none.
    pub(crate) fn from_words(number: &str, profile: &str) -> Result<Self, ParseVersionError> {
        let known = number.parse().ok().filter(|n| DESKTOP_NUMBERS.contains(n) || ES_NUMBERS.contains(n));
        let number = known.ok_or_else(|| ParseVersionError::UnknownNumber(number.to_owned()))?;
        match (number, profile) {
            (100, "") | (300 | 310 | 320, "es") => Ok(Self::es(number)),
            (300 | 310 | 320, _) => Err(ParseVersionError::MissingEsProfile(number)),
            (_, "") => Ok(Self::desktop(number)),
            (150.., "core") => Ok(Self { number, profile: Profile::Core }),
            (150.., "compatibility") => Ok(Self { number, profile: Profile::Compatibility }),
            (150.., _) => Err(ParseVersionError::UnknownProfile { number, profile: profile.to_owned() }),
            _ => Err(ParseVersionError::UnexpectedProfile(number)),
        }
    }

    /// What follows `#version` to select this version.
    pub(crate) fn directive_words(self) -> String {
        match (self.number, self.profile) {
            (300.., Profile::Es) => format!("{} es", self.number),
            (150.., Profile::Compatibility) => format!("{} compatibility", self.number),
            _ => self.number.to_string(),
        }
    }
}

impl Default for Version {
    fn default() -> Self {
        Self::desktop(110)
    }
}

impl FromStr for Version {
    type Err = ParseVersionError;

    fn from_str(text: &str) -> Result<Self, ParseVersionError> {
        let (number, profile) = text.split_at(text.find([' ', 'c', 'e']).unwrap_or(text.len()));
        match (number, profile.trim()) {
            ("100", "es") => Ok(Self::es(100)),
            (number, profile) => Self::from_words(number, profile),
        }
    }
}

/// `GLSL 3.30` or `GLSL ES 3.00`.
impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GLSL {}{}.{:02}", if self.is_es() { "ES " } else { "" }, self.number / 100, self.number % 100)
    }
}
