use super::texture::TextureError;
use crate::diagnostics::Report;

/// Why something could not be done. The text of each says what to change.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The source has errors.
    #[error("{0}")]
    Shader(Box<Report>),
    /// This machine cannot run code for the target that was asked for.
    #[error("{0}")]
    Target(String),
    /// The options contradict themselves, or the shaders.
    #[error("{0}")]
    Options(String),
    /// The program has nothing of this name.
    #[error("{0}")]
    UnknownName(String),
    /// A value, texture, buffer or surface is not what the program was compiled for.
    #[error("{0}")]
    Mismatch(String),
    /// The program reads something that is not bound.
    #[error("{0}")]
    Unbound(String),
    /// A size or an index does not fit its memory, or exceeds a limit.
    #[error("{0}")]
    OutOfRange(String),
    /// A texture or an image cannot be made as it was described.
    #[error(transparent)]
    Texture(#[from] TextureError),
    /// An object file is damaged, foreign or too new, or lacks what was asked of it.
    #[error("{0}")]
    Object(String),
    /// The run ended early, so its results are incomplete.
    #[error("the run was cancelled")]
    Cancelled,
}

/// The same as `Display`, since this is what `unwrap` and `main` print.
impl std::fmt::Debug for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Display::fmt(self, formatter)
    }
}

impl Error {
    /// The program has no `kind` of resource called `name`, but has those in `known`.
    pub(crate) fn unknown_name<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let nearest = list_nearest_names(name, known.into_iter().collect());
        Self::UnknownName(format!("there is no {kind} `{name}`; the program has {nearest}"))
    }

    pub(crate) fn no_executable_memory(cause: std::io::Error) -> Self {
        Self::Target(format!("the system denies executable memory: {cause}"))
    }
}

impl From<Report> for Error {
    fn from(report: Report) -> Self {
        Self::Shader(Box::new(report))
    }
}

/// A result whose error is an [`Error`].
pub type Result<T = ()> = std::result::Result<T, Error>;

/// The known names that are most like `name`.
fn list_nearest_names(name: &str, mut known: Vec<&str>) -> String {
    const MAX_LISTED: usize = 12;
    known.sort_by_cached_key(|candidate| strsim::osa_distance(name, candidate));
    let mut listed: Vec<String> = known.iter().take(MAX_LISTED).map(|name| format!("`{name}`")).collect();
    listed.extend((known.len() > MAX_LISTED).then(|| "...".to_owned()));
    if listed.is_empty() { "none".to_owned() } else { listed.join(", ") }
}
