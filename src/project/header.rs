//! Headers, and the shaders that give them their context.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::file_list::{Coverage, FileList};
use super::{Analysis, Disk, FileIncludes, Files, Settings, resolve_symlinks};
use crate::diagnostics::{Code, Context, Diagnostic, Report};
use crate::language::{Interner, Stage};
use crate::preprocess::{self, Source, SourceOptions, TokenKind};

/// Whether `text` has a `main` or `mainImage`, or names its stage.
pub(crate) fn has_entry_point(text: &str) -> bool {
    let mut names = Interner::default();
    let tokens = preprocess::tokenize(text, 0, &mut names, &mut Vec::new());
    let entries = ["main", "mainImage", "shader_stage"].map(|name| names.get(name));
    tokens.windows(2).any(|pair| {
        pair[1].kind == TokenKind::OpenParen && pair[0].symbol.is_some() && entries.contains(&pair[0].symbol)
    })
}

/// Whether nothing gives `source` a stage, and it has no `main`.
pub fn is_header(source: Source<'_>, options: &SourceOptions) -> bool {
    options.stage.or_else(|| Stage::from_file_name(source.name)).is_none() && !has_entry_point(source.text)
}

/// For each header, the whole shaders that include it, directly or not.
pub struct Includers {
    by_real_path: FxHashMap<PathBuf, Vec<PathBuf>>,
    /// One message for each file or directory that the search could not read.
    pub errors: Vec<String>,
}

impl Includers {
    pub fn search(root: &Path, settings: &dyn Fn(&Path) -> Option<Settings>, files: &dyn Files) -> Self {
        Self::among(FileList::collect(&[root.to_owned()], Coverage::Shaders), settings, files)
    }

    pub(crate) fn among(shaders: FileList, settings: &dyn Fn(&Path) -> Option<Settings>, files: &dyn Files) -> Self {
        let mut includers = Self { by_real_path: FxHashMap::default(), errors: shaders.errors };
        for shader in shaders.paths {
            let text = match files.read(&shader) {
                Ok(text) => text,
                Err(error) => {
                    includers.errors.push(format!("{}: {error}", shader.display()));
                    continue;
                }
            };
            let Some(settings) = settings(&shader) else {
                includers.errors.push(format!("{}: its settings file has an error", shader.display()));
                continue;
            };
            let source = Source { name: &shader.to_string_lossy(), text: &text };
            if !(text.contains("include") || settings.source.preamble.contains("include"))
                || is_header(source, &settings.source)
            {
                continue;
            }
            let includes = FileIncludes::new(files, &settings.include_directories);
            preprocess::preprocess(source, &settings.source, &includes, &mut Context::default());
            for header in includes.included() {
                includers.by_real_path.entry(resolve_symlinks(&header)).or_default().push(shader.clone());
            }
        }
        includers
    }

    pub fn of(&self, header: &Path) -> &[PathBuf] {
        self.by_real_path.get(&resolve_symlinks(header)).map_or(&[], Vec::as_slice)
    }
}

/// Checks `header` as a part of `host`, which has its own settings, or else permissively. In that case the first of
/// `search_errors` is a warning, because the search may have missed a host.
pub fn check_header(
    header: Source<'_>,
    settings: &Settings,
    host: Option<(PathBuf, Settings)>,
    search_errors: &[String],
) -> Report {
    let in_host = host.and_then(|(path, settings)| {
        let text = Disk.read(&path).ok()?;
        let mut analysis = Analysis::tolerant(Source { name: &path.to_string_lossy(), text: &text }, &settings, &Disk);
        analysis.narrow_to(header.name.as_ref()).then_some(analysis)
    });
    if let Some(analysis) = in_host {
        return analysis.report;
    }
    let mut analysis = Analysis::tolerant(header, &settings.for_lone_header(), &Disk);
    if let Some(error) = search_errors.first() {
        let message = format!("the search for a shader that includes this header is incomplete: {error}");
        let start = analysis.checked.units[0].preprocessed.start;
        analysis.checked.context.diagnostics = vec![Diagnostic::new(Code::INCOMPLETE_SEARCH, start, message)];
        analysis.report.append(Report::new(&analysis.checked.context));
    }
    analysis.report
}
