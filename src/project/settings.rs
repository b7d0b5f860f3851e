//! `glslc-rs.toml`: how the shaders in and below its directory are read.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use globset::GlobSet;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use toml::Spanned;

use super::Files;
use super::pattern::compile_pattern;
use crate::diagnostics::{Code, Context, Diagnostic, Report, Severity, Span};
use crate::preprocess::SourceOptions;

pub const SETTINGS_FILE: &str = "glslc-rs.toml";

/// What applies to one shader.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub source: SourceOptions,
    pub include_directories: Vec<PathBuf>,
    /// Whether anything chose between OpenGL and Vulkan.
    pub has_dialect: bool,
    pub warnings: Warnings,
    /// Codes of warnings that are not shown.
    pub allowed: Vec<String>,
    /// The settings file that these came from.
    pub file: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Warnings {
    #[default]
    On,
    Off,
    Error,
}

impl Settings {
    pub fn apply_to(&self, report: &mut Report) {
        report.filter_warnings(|code| match self.warnings {
            _ if self.allowed.iter().any(|allowed| allowed == code) => None,
            Warnings::On => Some(Severity::Warning),
            Warnings::Off => None,
            Warnings::Error => Some(Severity::Error),
        });
    }

    /// The stage that the settings give to whole shaders says nothing about who includes a header.
    pub(crate) fn for_lone_header(&self) -> Self {
        Self { source: SourceOptions { default_stage: None, ..self.source.clone() }, ..self.clone() }
    }

    /// Defines a macro, in place of any earlier definition.
    pub fn define(&mut self, name: &str, body: &str) {
        self.source.defines.retain(|define| define.0 != name);
        self.source.defines.push((name.to_owned(), body.to_owned()));
    }
}

/// The top level of the file, or one of its `[[files]]` tables.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    pattern: Option<Spanned<String>>,
    #[serde(skip)]
    matcher: OnceLock<Result<GlobSet, globset::Error>>,
    include: Vec<PathBuf>,
    defines: BTreeMap<Spanned<String>, Scalar>,
    version: Option<Spanned<Scalar>>,
    stage: Option<Spanned<String>>,
    dialect: Option<Api>,
    lenient: Option<bool>,
    warnings: Option<Warnings>,
    allow: Vec<Spanned<String>>,
    preamble: Option<String>,
    files: Vec<Spanned<Table>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Api {
    OpenGl,
    Vulkan,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string, a number or a boolean")]
enum Scalar {
    Text(String),
    Integer(i64),
    Float(f64),
    Bool(bool),
}

impl Scalar {
    fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Integer(value) => value.to_string(),
            Self::Float(value) => format!("{value:?}"),
            Self::Bool(value) => u8::from(*value).to_string(),
        }
    }
}

type SettingsError = (Range<usize>, String);

impl Table {
    fn apply(&self, directory: &Path, settings: &mut Settings) -> Result<(), SettingsError> {
        settings.include_directories.splice(..0, self.include.iter().map(|include| directory.join(include)));
        for (name, body) in &self.defines {
            if !name.get_ref().starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
                || name.get_ref().contains(['-', '.'])
            {
                return Err((name.span(), format!("`{name}` cannot be the name of a macro")));
            }
            settings.define(name.get_ref(), &body.text());
        }
        if let Some(version) = &self.version {
            settings.source.default_version =
                Some(version.get_ref().text().parse().map_err(|why| (version.span(), format!("{why}")))?);
        }
        if let Some(stage) = &self.stage {
            settings.source.default_stage =
                Some(stage.get_ref().parse().map_err(|why| (stage.span(), format!("{why}")))?);
        }
        if let Some(api) = self.dialect {
            (settings.source.vulkan, settings.has_dialect) = (api == Api::Vulkan, true);
        }
        for code in &self.allow {
            if !Code::all().any(|(known, _)| known.id() == code.get_ref() && known.severity() == Severity::Warning) {
                return Err((code.span(), format!("`{code}` is not the code of a warning")));
            }
            settings.allowed.push(code.get_ref().clone());
        }
        settings.source.lenient = self.lenient.unwrap_or(settings.source.lenient);
        settings.warnings = self.warnings.unwrap_or(settings.warnings);
        settings.source.preamble.extend(self.preamble.iter().flat_map(|text| [text, "\n"]));
        Ok(())
    }

    /// The settings for the file at `relative` below `directory`. Every table is checked, whether it matches or not.
    fn settings(&self, directory: &Path, relative: &Path) -> Result<Settings, SettingsError> {
        if let Some(pattern) = &self.pattern {
            return Err((pattern.span(), "`pattern` belongs in a `[[files]]` table".to_owned()));
        }
        let mut settings = Settings::default();
        self.apply(directory, &mut settings)?;
        for table in &self.files {
            let (span, table) = (table.span(), table.get_ref());
            if let Some(nested) = table.files.first() {
                return Err((nested.span(), "`[[files]]` tables cannot be nested".to_owned()));
            }
            let pattern = table.pattern.as_ref().ok_or((span, "a `[[files]]` table needs a `pattern`".to_owned()))?;
            let matcher = table.matcher.get_or_init(|| compile_pattern(pattern.get_ref()));
            let matcher = matcher.as_ref().map_err(|error| (pattern.span(), error.kind().to_string()))?;
            let mut unused = Settings::default();
            table.apply(directory, if matcher.is_match(relative) { &mut settings } else { &mut unused })?;
        }
        Ok(settings)
    }
}

struct SettingsFile {
    path: PathBuf,
    text: String,
    table: Result<Table, SettingsError>,
}

impl SettingsFile {
    fn load(path: PathBuf, files: &dyn Files) -> Self {
        match files.read(&path) {
            Ok(text) => {
                let table = toml::from_str(&text)
                    .map_err(|error| (error.span().unwrap_or_default(), error.message().to_owned()));
                Self { path, text, table }
            }
            Err(error) => {
                Self { path, text: String::new(), table: Err((0..0, format!("cannot read the file: {error}"))) }
            }
        }
    }

    fn report(&self, (bytes, message): SettingsError) -> Report {
        let mut context = Context::default();
        let file = context.sources.add_file(self.path.to_string_lossy().into_owned(), self.text.as_str().into(), None);
        let start = file.map_or(0, |file| context.sources.file(file).start);
        let span = Span { start: start + bytes.start as u32, end: start + bytes.end as u32 };
        context.report(Diagnostic::new(Code::BAD_SETTINGS, span, message));
        Report::new(&context)
    }
}

/// Finds the settings file of each directory once.
#[derive(Default)]
pub struct SettingsCache(Mutex<FxHashMap<PathBuf, Option<Arc<SettingsFile>>>>);

impl SettingsCache {
    /// The settings of `shader`, from the nearest settings file in its directory or above.
    pub fn settings_for(&self, shader: &Path, files: &dyn Files) -> Result<Settings, Report> {
        let shader = normalize(shader);
        let directory = shader.parent().unwrap_or(&shader);
        let find = || {
            let path =
                directory.ancestors().map(|directory| directory.join(SETTINGS_FILE)).find(|path| files.exists(path))?;
            Some(Arc::new(SettingsFile::load(path, files)))
        };
        let found = self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(directory.to_owned())
            .or_insert_with(find)
            .clone();
        let Some(file) = found else { return Ok(Settings::default()) };
        let root = file.path.parent().unwrap_or(directory);
        let table = file.table.as_ref().map_err(Clone::clone);
        match table.and_then(|table| table.settings(root, shader.strip_prefix(root).unwrap_or(&shader))) {
            Ok(settings) => Ok(Settings { file: Some(file.path.clone()), ..settings }),
            Err(error) => Err(file.report(error)),
        }
    }
}

/// `path` from the root, without `.` and `..`. Links are not followed, so it is the path that the user knows.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match component {
            Component::ParentDir => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}

/// The absolute `path` with symlinks resolved, which identifies a file. Its last components need not exist.
pub(crate) fn resolve_symlinks(path: &Path) -> PathBuf {
    let resolve_below = |ancestor: &Path| {
        let mut resolved = ancestor.canonicalize().ok()?;
        resolved.extend(path.strip_prefix(ancestor).ok()?);
        Some(normalize(&resolved))
    };
    path.ancestors().find_map(resolve_below).unwrap_or_else(|| normalize(path))
}
