//! Checking a file that may not say what it is: a header, Vulkan's GLSL, or GLSL with extensions that we lack.

use std::path::PathBuf;

use super::{FileIncludes, Files, Settings};
use crate::diagnostics::{Code, Message, Report, Severity};
use crate::frontend::{self, Checked, Goal};
use crate::language::{Profile, Requirement, Stage, Version, keyword_requirement};
use crate::preprocess::{Source, SourceOptions};

/// What a declaration that we cannot see would put right.
const NEEDS_CONTEXT: [Code; 12] = [
    Code::UNDECLARED_NAME,
    Code::UNKNOWN_TYPE,
    Code::UNKNOWN_MEMBER,
    Code::UNKNOWN_LAYOUT,
    Code::UNAVAILABLE_FEATURE,
    Code::NO_MATCHING_OVERLOAD,
    Code::MISPLACED_QUALIFIER,
    Code::MISSING_QUALIFIER,
    Code::MISSING_PRECISION,
    Code::WRONG_STAGE,
    Code::ERROR_DIRECTIVE,
    Code::BAD_BLOCK,
];

/// Words that hint at Vulkan's GLSL, as do the `GL_EXT_` and `GL_KHR_` extensions and its types.
const VULKAN_WORDS: [&str; 7] = [
    "set",
    "push_constant",
    "constant_id",
    "local_size_x_id",
    "gl_VertexIndex",
    "gl_InstanceIndex",
    "GL_ARB_gpu_shader_int64",
];

/// Words that tell the stage of a shader whose name does not; the first that it uses counts.
const STAGE_WORDS: [(&str, Stage); 7] = [
    ("local_size_x", Stage::Compute),
    ("local_size_x_id", Stage::Compute),
    ("gl_GlobalInvocationID", Stage::Compute),
    ("EmitVertex", Stage::Geometry),
    ("gl_TessCoord", Stage::TessEvaluation),
    ("gl_out", Stage::TessControl),
    ("gl_Position", Stage::Vertex),
];

/// One file after checking, with what the names in it mean.
pub(crate) struct Analysis {
    pub checked: Checked,
    pub report: Report,
    /// The files whose contents, or absence, it rests on.
    #[cfg_attr(not(feature = "lsp"), allow(dead_code))]
    pub dependencies: Vec<PathBuf>,
}

impl Analysis {
    /// Checks `source` just as `options` say.
    pub fn exact(source: Source<'_>, options: &SourceOptions, settings: &Settings, files: &dyn Files) -> Self {
        let includes = FileIncludes::new(files, &settings.include_directories);
        let mut checked = frontend::check(&[source], options, &includes, Goal::Index);
        if checked.units[0].preprocessed.incomplete {
            checked
                .context
                .diagnostics
                .retain(|diagnostic| diagnostic.code.is_syntactic() && diagnostic.code != Code::UNAVAILABLE_FEATURE);
        }
        let dependencies = includes.included().into_iter().chain(includes.missed()).collect();
        Self { report: Report::new(&checked.context), checked, dependencies }
    }

    /// Takes the file for Vulkan's if the settings do not say and it has fewer errors that way. A file of no known
    /// stage is a header, and is excused what the file that includes it might provide.
    pub fn tolerant(source: Source<'_>, settings: &Settings, files: &dyn Files) -> Self {
        let mut options = settings.source.clone();
        let mut best = Self::exact(source, &options, settings, files);
        let attempt = |best: &mut Self, options: &SourceOptions| {
            let other = (best.count_errors() > 0).then(|| Self::exact(source, options, settings, files));
            if let Some(other) = other.filter(|other| other.count_errors() < best.count_errors()) {
                *best = other;
            }
        };
        if best.report.messages().iter().any(|message| message.code == Code::UNKNOWN_STAGE.id()) {
            options.default_stage = Some(best.likely_stage());
            best = Self::exact(source, &options, settings, files);
        }
        let unit = &best.checked.units[0].preprocessed;
        let is_header = unit.stage.is_none();
        if is_header && !unit.has_version && options.version.or(options.default_version).is_none() {
            // The newest version has the most built-ins, and the older ones leave more words free for names.
            let [newest, older @ ..] =
                [460, 330, 120].map(|number| Some(Version { number, profile: Profile::Compatibility }));
            options.default_version = newest;
            best = Self::exact(source, &options, settings, files);
            for default_version in older {
                attempt(&mut best, &SourceOptions { default_version, ..options.clone() });
            }
        }
        if !settings.has_dialect && best.count_errors() > 0 && best.may_be_vulkan() {
            attempt(
                &mut best,
                &SourceOptions { vulkan: true, default_version: settings.source.default_version, ..options },
            );
        }
        if is_header {
            best.report.retain(|message| !needs_context(message));
        }
        best.excuse_unknown_extensions();
        best
    }

    fn count_errors(&self) -> usize {
        let counts = |message: &&Message| {
            message.severity == Severity::Error || message.code == Code::UNSUPPORTED_EXTENSION.id()
        };
        self.report.messages().iter().filter(counts).count()
    }

    fn likely_stage(&self) -> Stage {
        let (names, tokens) = (&self.checked.context.names, &self.checked.units[0].preprocessed.tokens);
        let is_used =
            |word: &str| names.get(word).is_some_and(|symbol| tokens.iter().any(|token| token.symbol == Some(symbol)));
        STAGE_WORDS.into_iter().find(|(word, _)| is_used(word)).map_or(Stage::Fragment, |(_, stage)| stage)
    }

    fn may_be_vulkan(&self) -> bool {
        let unit = &self.checked.units[0].preprocessed;
        let is_hint = |word: &str| {
            VULKAN_WORDS.contains(&word)
                || word.starts_with("GL_EXT_")
                || word.starts_with("GL_KHR_")
                || keyword_requirement(word) == Some(Requirement::VULKAN)
        };
        (unit.dialect.version.at_least(140, 310) || !unit.has_version)
            && self.checked.context.names.texts_from(0).any(is_hint)
    }

    /// An extension may add any words, so only its own line is marked, with a warning.
    fn excuse_unknown_extensions(&mut self) {
        if self.checked.units[0].preprocessed.unknown_extensions.is_empty() {
            return;
        }
        self.report.retain(|message| {
            if [Code::UNKNOWN_EXTENSION.id(), Code::UNSUPPORTED_EXTENSION.id()].contains(&message.code) {
                message.severity = Severity::Warning;
                message.notes.push("names and qualifiers that it might add are not checked".to_owned());
            }
            let may_be_its_syntax = message.code == Code::SYNTAX.id() && message.suggestions.is_empty();
            !(needs_context(message)
                || may_be_its_syntax
                || [Code::BAD_NUMBER.id(), Code::RESERVED_NAME.id()].contains(&message.code))
        });
    }

    /// Keeps only the messages about the included file `header`, by whichever path it was included.
    pub fn narrow_to(&mut self, header: &std::path::Path) -> bool {
        let header = super::resolve_symlinks(header);
        let is_header = |name: &str| super::resolve_symlinks(name.as_ref()) == header;
        let readings: Vec<_> =
            self.checked.context.sources.files().filter(|(_, file)| is_header(&file.name)).map(|(id, _)| id).collect();
        self.report.retain(|message| message.location.as_ref().is_some_and(|at| readings.contains(&at.source)));
        !readings.is_empty()
    }
}

fn needs_context(message: &Message) -> bool {
    NEEDS_CONTEXT.iter().any(|code| code.id() == message.code)
}
