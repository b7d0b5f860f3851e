//! Source text to tokens: macros, conditionals, includes, and the directives that choose the dialect.
//!
//! Each file is lexed whole. The main loop then copies its tokens to the output, acting on directives and handing
//! macro names to the expander.

mod condition;
mod conditional;
mod define;
mod directive;
mod expand;
mod include;
mod lexer;
mod options;
mod print;
mod shadertoy;
mod token;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

pub use define::{Macro, MacroId};
#[cfg(feature = "project")]
pub use lexer::tokenize;
pub use options::{IncludeRequest, IncludedFile, Includes, NoIncludes, Source, SourceOptions};
pub use token::{Token, TokenKind};
#[cfg(feature = "lsp")]
pub use {directive::DIRECTIVES, print::spell};

use crate::diagnostics::{Code, Context, Diagnostic, FileId, Span};
use crate::language::{Dialect, Extension, Stage, Version};
use crate::limits::{MAX_DIAGNOSTICS, MAX_TOKENS};

/// A file after preprocessing.
#[derive(Debug, Default)]
pub struct Preprocessed {
    pub tokens: Vec<Token>,
    pub dialect: Dialect,
    /// From the options, `#pragma shader_stage` or the file's name. Its absence has not been reported.
    pub stage: Option<Stage>,
    /// The empty span at the start of the file, for diagnostics about the whole of it.
    pub start: Span,
    /// `#pragma STDGL invariant(all)`.
    pub invariant_all: Option<Span>,
    /// Source is missing, such as an include, or a limit was passed, so later phases would report only noise.
    pub incomplete: bool,
    /// It has `mainImage`, and has been given a `main` and Shadertoy's uniforms.
    pub is_shadertoy: bool,
    /// Whether it has a `#version` line.
    pub has_version: bool,
    /// The names in `#extension` lines that ask for an extension we do not know.
    pub unknown_extensions: Vec<Span>,
    /// Every `#define`, in order.
    pub macros: PrimaryMap<MacroId, Macro>,
    /// Each mention of a defined macro, with its index in `macros`.
    pub macro_uses: Vec<(Span, MacroId)>,
    /// What conditionals left out.
    pub inactive: Vec<Span>,
    /// The path in each `#include`, with the file that it found.
    pub includes: Vec<(Span, FileId)>,
    /// The `#extension` and `#pragma` lines that the preprocessed text needs.
    kept_lines: Vec<String>,
}

struct Preprocessor<'a> {
    options: &'a SourceOptions,
    resolver: &'a dyn Includes,
    context: &'a mut Context,
    result: Preprocessed,
    /// The file being read, and those that wait for it to end.
    file: include::OpenFile,
    outer_files: Vec<include::OpenFile>,
    known_files: FxHashMap<String, include::KnownFile>,
    bytes_read: usize,
    conditionals: Vec<conditional::Conditional>,
    /// By symbol.
    bindings: Vec<define::Binding>,
    /// Tokens to read before the file's next one; the last first.
    pending: Vec<Token>,
    tokens_expanded: usize,
    argument_depth: usize,
    /// How many tokens of the output come from the preamble, and so may precede `#extension`.
    preamble_length: usize,
    /// How many tokens of the output have been counted, and how many braces they leave open.
    braces: (usize, isize),
    reported: usize,
    /// A limit was passed.
    stopped: bool,
    /// Whether the source is read with Shadertoy's default version and macros.
    assumes_shadertoy: bool,
}

pub fn preprocess(
    source: Source<'_>,
    options: &SourceOptions,
    resolver: &dyn Includes,
    context: &mut Context,
) -> Preprocessed {
    let sources_before = context.sources.clone();
    let diagnostic_count = context.diagnostics.len();
    let mut preprocessor = Preprocessor::new(options, resolver, context);
    preprocessor.read_source(source, None);
    // Only the output shows whether it is a Shadertoy shader, but that changes the version and the predefined macros.
    let is_shadertoy = preprocessor.output_is_shadertoy();
    if is_shadertoy != preprocessor.assumes_shadertoy && !preprocessor.result.incomplete {
        context.sources = sources_before;
        context.diagnostics.truncate(diagnostic_count);
        preprocessor = Preprocessor::new(options, resolver, context);
        preprocessor.read_source(source, Some(is_shadertoy));
    }
    preprocessor.finish()
}

impl<'a> Preprocessor<'a> {
    fn new(options: &'a SourceOptions, resolver: &'a dyn Includes, context: &'a mut Context) -> Self {
        Self {
            options,
            resolver,
            context,
            result: Preprocessed::default(),
            file: include::OpenFile::default(),
            outer_files: Vec::new(),
            known_files: FxHashMap::default(),
            bytes_read: 0,
            conditionals: Vec::new(),
            bindings: Vec::new(),
            pending: Vec::new(),
            tokens_expanded: 0,
            argument_depth: 0,
            preamble_length: 0,
            braces: (0, 0),
            reported: 0,
            stopped: false,
            assumes_shadertoy: false,
        }
    }

    /// Without `is_shadertoy`, that is predicted from the tokens of `source` as they are written.
    fn read_source(&mut self, source: Source<'_>, is_shadertoy: Option<bool>) {
        self.open(source.name, source.text, None);
        self.result.start = self.file.start.after();
        self.result.tokens.reserve(self.file.tokens.len() + 64);
        let stage_of_name = Stage::from_file_name(source.name);
        self.assumes_shadertoy =
            is_shadertoy.unwrap_or_else(|| self.is_shadertoy(&self.file.tokens, self.options.stage.or(stage_of_name)));
        self.choose_default_dialect();
        if self.starts_with_version() {
            self.read_directive();
        }
        self.read_generated("<command line>", &self.options.define_lines());
        self.read_generated("<preamble>", &self.options.preamble);
        self.preamble_length = self.result.tokens.len();
        self.read_file();
        if self.stopped {
            self.result.tokens.clear();
        }
        self.result.stage = self.options.stage.or(self.result.stage).or(stage_of_name);
    }

    fn finish(mut self) -> Preprocessed {
        if self.output_is_shadertoy() {
            self.wrap_shadertoy();
        }
        self.result.stage = self.result.stage.or(self.options.default_stage);
        self.check_invariant_pragma();
        self.result
    }

    fn choose_default_dialect(&mut self) {
        let SourceOptions { version, default_version, vulkan, lenient, std140_buffers, auto_map_locations, .. } =
            *self.options;
        let implied = match (vulkan, self.assumes_shadertoy) {
            (true, _) => Version::desktop(450),
            (false, true) => Version::es(300),
            (false, false) => Version::default(),
        };
        self.result.dialect = Dialect { vulkan, lenient, std140_buffers, auto_map_locations, ..Dialect::default() };
        self.set_version(version.or(default_version).unwrap_or(implied));
    }

    fn set_version(&mut self, version: Version) {
        self.result.dialect.version = version;
        self.result.dialect.extensions.set(Extension::ARB_texture_rectangle, !version.is_es());
    }

    /// Reads source that the user did not write in a file.
    fn read_generated(&mut self, name: &str, text: &str) {
        if !text.is_empty() && self.open(name, text, None).is_some() {
            self.read_file();
            self.close();
        }
    }

    /// Reads the rest of the current file into the output.
    fn read_file(&mut self) {
        while !self.stopped {
            if self.pending.is_empty() {
                let rest = &self.file.tokens[self.file.next..];
                let is_plain = |token: &&Token| token.kind != TokenKind::Hash && !self.may_be_macro(token);
                let plain = rest.iter().take_while(is_plain).count();
                self.result.tokens.extend_from_slice(&rest[..plain]);
                self.file.next += plain;
                if let Some(token) = self.result.tokens.get(MAX_TOKENS) {
                    return self.stop(lexer::create_token_count_error(token.span));
                }
                if self.at_directive() {
                    self.read_directive();
                    continue;
                }
            }
            match self.next_pending().or_else(|| self.next_in_file()) {
                Some(token) => {
                    let unexpanded = self.expand(token);
                    self.result.tokens.extend(unexpanded);
                }
                None if self.file.next == self.file.tokens.len() => return self.end_conditionals(),
                None => {}
            }
        }
    }

    fn at_directive(&self) -> bool {
        self.file.tokens.get(self.file.next).is_some_and(|token| token.kind == TokenKind::Hash && token.starts_line)
    }

    /// The file's next token, unless a directive or the end comes first.
    fn next_in_file(&mut self) -> Option<Token> {
        let token = *self.file.tokens.get(self.file.next).filter(|_| !self.at_directive())?;
        self.file.next += 1;
        Some(token)
    }

    fn text(&self, token: &Token) -> &str {
        token.text(&self.context.names)
    }

    fn error(&mut self, code: Code, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::new(code, span, message));
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if diagnostic.code == Code::LIMIT_EXCEEDED {
            self.stop(diagnostic);
        } else if self.reported == MAX_DIAGNOSTICS {
            self.stop(Diagnostic::limit(diagnostic.span, "the number of diagnostics", MAX_DIAGNOSTICS));
        } else if !self.stopped {
            self.reported += 1;
            self.context.report(diagnostic);
        }
    }

    fn stop(&mut self, reason: Diagnostic) {
        if !self.stopped {
            self.context.diagnostics.push(reason);
        }
        (self.stopped, self.result.incomplete) = (true, true);
    }
}
