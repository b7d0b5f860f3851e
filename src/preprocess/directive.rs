//! Reads a directive's line, and acts on those that set the dialect or only report.

use smallvec::SmallVec;

use super::conditional::DefinedTest;
use super::{Preprocessor, Token, TokenKind};
use crate::diagnostics::{Code, Diagnostic, LineDirective, Span};
use crate::language::{Extension, ParseStageError, Requirement, Stage, Version};

pub const DIRECTIVES: [&str; 14] = [
    "define",
    "undef",
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "else",
    "endif",
    "include",
    "version",
    "extension",
    "pragma",
    "line",
    "error",
];

const NAMED_LINE: Requirement = Requirement::VULKAN.or(&[
    Extension::GOOGLE_cpp_style_line_directive,
    Extension::GOOGLE_include_directive,
    Extension::ARB_shading_language_include,
]);

#[derive(Debug, thiserror::Error)]
enum StagePragmaError {
    #[error("expected `#pragma shader_stage(STAGE)`")]
    Malformed,
    #[error(transparent)]
    UnknownStage(ParseStageError),
}

impl Preprocessor<'_> {
    pub(super) fn starts_with_version(&self) -> bool {
        self.at_directive()
            && self.file.tokens.get(1).is_some_and(|word| !word.starts_line && self.text(word) == "version")
    }

    /// Reads the directive that the file is at.
    pub(super) fn read_directive(&mut self) {
        let (hash, rest) = (self.file.tokens[self.file.next], &self.file.tokens[self.file.next + 1..]);
        let tokens: SmallVec<Token, 16> = rest.iter().copied().take_while(|token| !token.starts_line).collect();
        let is_first = self.file.next == 0 && self.outer_files.len() == 1;
        self.file.next += 1 + tokens.len();
        let Some((word, line)) = tokens.split_first() else { return };
        let span = hash.span.to(word.span);
        match self.text(word) {
            "define" => self.define(span, line),
            "undef" => self.undefine(span, line),
            "if" => self.read_if(span, line),
            "ifdef" => self.read_ifdef(span, line, DefinedTest::Ifdef),
            "ifndef" => self.read_ifdef(span, line, DefinedTest::Ifndef),
            "elif" => self.read_next_branch(span, Some(line)),
            "else" => {
                self.expect_end("else", line);
                self.read_next_branch(span, None);
            }
            "endif" => {
                self.expect_end("endif", line);
                self.read_endif(span);
            }
            "include" => self.include(span, line),
            "version" => {
                if !is_first {
                    self.report_late_version(span);
                }
                self.read_version(span, line);
            }
            "extension" => self.read_extension(span, line),
            "pragma" => self.read_pragma(span, line),
            "line" => self.read_line_directive(span, line),
            "error" => self.error(Code::ERROR_DIRECTIVE, span, format!("#{}", self.spell(&tokens))),
            "warning" if self.result.dialect.lenient => {
                self.error(Code::WARNING_DIRECTIVE, span, format!("#{}", self.spell(&tokens)))
            }
            other => {
                let diagnostic =
                    Diagnostic::new(Code::UNKNOWN_DIRECTIVE, word.span, format!("there is no directive `#{other}`"));
                self.report(diagnostic.with_suggestion(other, DIRECTIVES));
            }
        }
    }

    pub(super) fn expect_end(&mut self, word: &str, extra: &[Token]) {
        if let (Some(first), Some(last)) = (extra.first(), extra.last()) {
            let span = first.span.to(last.span);
            let message = format!("unexpected `{}` at the end of `#{word}`", self.text(first));
            let diagnostic = Diagnostic::new(Code::EXTRA_TOKENS, span, message).with_fix("remove it", span, "");
            self.report(diagnostic.tolerated_if(self.result.dialect.lenient));
        }
    }

    fn report_late_version(&mut self, directive: Span) {
        let message = "`#version` must come first in the file, before all but comments";
        self.report(Diagnostic::new(Code::BAD_VERSION, directive, message).tolerated_if(self.result.dialect.lenient));
    }

    fn read_version(&mut self, directive: Span, line: &[Token]) {
        if std::mem::replace(&mut self.result.has_version, true) {
            return;
        }
        let Some(number) = line.first() else {
            return self.stop(Diagnostic::new(Code::BAD_VERSION, directive, "expected a number after `#version`"));
        };
        let profile = line.get(1).filter(|token| token.kind == TokenKind::Word);
        self.expect_end("version", &line[1 + usize::from(profile.is_some())..]);
        let span = number.span.to(profile.unwrap_or(number).span);
        let written = Version::from_words(self.text(number), profile.map_or("", |token| self.text(token)));
        match (written, self.options.version) {
            (Ok(written), Some(forced)) if written != forced => {
                self.error(Code::VERSION_OVERRIDDEN, span, format!("compiling as {forced}, as the options ask"));
            }
            (Ok(written), _) => self.set_version(written),
            (Err(error), _) => self.stop(Diagnostic::new(Code::BAD_VERSION, span, error.to_string())),
        }
    }

    fn read_extension(&mut self, directive: Span, line: &[Token]) {
        let (name, behaviour) = match line {
            [name, colon, behaviour, ..] if name.kind == TokenKind::Word && colon.kind == TokenKind::Colon => {
                (name, behaviour)
            }
            _ => return self.error(Code::MALFORMED_DIRECTIVE, directive, "expected `#extension NAME : enable`"),
        };
        self.expect_end("extension", &line[3..]);
        let dialect = self.result.dialect;
        if self.result.tokens.len() > self.preamble_length && !dialect.vulkan {
            let first = self.result.tokens[self.preamble_length].span;
            let diagnostic = Diagnostic::new(Code::LATE_EXTENSION, directive, "`#extension` must come before any code");
            self.report(diagnostic.with_label(first, "the code starts here").tolerated_if(dialect.lenient));
        }
        let known = ["require", "enable", "warn", "disable"];
        let Some(action) = known.into_iter().find(|&known| known == self.text(behaviour)) else {
            let diagnostic = Diagnostic::new(
                Code::MALFORMED_DIRECTIVE,
                behaviour.span,
                "expected `require`, `enable`, `warn` or `disable`",
            );
            return self.report(diagnostic.with_suggestion(self.text(behaviour), known));
        };
        self.result.kept_lines.push(format!("#extension {} : {action}", self.text(name)));
        if self.text(name) == "all" {
            if matches!(action, "require" | "enable") {
                return self.error(Code::MALFORMED_DIRECTIVE, behaviour.span, "`all` takes only `warn` or `disable`");
            }
            let available = Extension::ALL.iter().filter(|&&extension| dialect.offers(extension));
            for &extension in available {
                self.set_extension(extension, action);
            }
            return;
        }
        match Extension::from_name(self.text(name)) {
            Some(extension) if dialect.offers(extension) => self.set_extension(extension, action),
            known => self.report_unsupported_extension(name, known, action),
        }
    }

    fn set_extension(&mut self, extension: Extension, action: &str) {
        // The dialect applies to the whole file, and the code above may use the extension.
        if action == "disable" && self.result.tokens.len() > self.preamble_length {
            return;
        }
        let dialect = &mut self.result.dialect;
        dialect.extensions.set(extension, action != "disable");
        dialect.warned_extensions.set(extension, action == "warn");
        if action != "disable" {
            for &implied in extension.implied() {
                dialect.extensions.set(implied, true);
            }
        }
    }

    fn report_unsupported_extension(&mut self, name: &Token, known: Option<Extension>, action: &str) {
        let (text, dialect) = (self.text(name), self.result.dialect);
        let code = if action == "require" { Code::UNKNOWN_EXTENSION } else { Code::UNSUPPORTED_EXTENSION };
        let diagnostic = match known {
            None => Diagnostic::new(code, name.span, format!("the extension `{text}` is not supported"))
                .with_suggestion(text, Extension::ALL.iter().filter(|&&it| !dialect.has(it)).map(|it| it.name())),
            Some(extension) if extension.exists_in(dialect.version) => Diagnostic::new(
                code,
                name.span,
                format!("the extension `{text}` is supported only with `--target-env=vulkan`"),
            ),
            Some(_) => Diagnostic::new(
                code,
                name.span,
                format!("the extension `{text}` does not exist in {}", dialect.version),
            ),
        };
        self.report(diagnostic);
        match known {
            Some(extension) => self.result.dialect.rejected_extensions.set(extension, action != "disable"),
            None if action != "disable" => self.result.unknown_extensions.push(name.span),
            None => {}
        }
    }

    fn read_pragma(&mut self, directive: Span, line: &[Token]) {
        let words: SmallVec<&str, 5> = line.iter().take(6).map(|token| token.text(&self.context.names)).collect();
        let (mut stage, mut is_global) = (None, false);
        match words[..] {
            ["once"] => {
                drop(words);
                return self.include_once(None);
            }
            ["debug" | "optimize", "(", "on" | "off", ")"] => is_global = true,
            ["STDGL", "invariant", "(", "all", ")"] => self.result.invariant_all = Some(directive),
            ["shader_stage", "(", name, ")"] => {
                stage = Some(name.parse::<Stage>().map_err(StagePragmaError::UnknownStage))
            }
            ["shader_stage", ..] => stage = Some(Err(StagePragmaError::Malformed)),
            _ => {}
        }
        drop(words);
        if is_global && self.count_open_braces() > 0 {
            let diagnostic =
                Diagnostic::new(Code::MALFORMED_DIRECTIVE, directive, "this pragma cannot be inside a function");
            self.report(diagnostic.tolerated_if(self.result.dialect.lenient));
        }
        self.result.kept_lines.push(format!("#pragma {}", self.spell(line)));
        match (stage, self.result.stage) {
            (Some(Ok(stage)), Some(earlier)) if stage != earlier => {
                self.error(
                    Code::MALFORMED_DIRECTIVE,
                    directive,
                    format!("an earlier pragma made this a {earlier} shader"),
                );
            }
            (Some(Ok(stage)), _) => self.result.stage = Some(stage),
            (Some(Err(error)), _) => self.error(Code::MALFORMED_DIRECTIVE, directive, error.to_string()),
            (None, _) => {}
        }
    }

    /// How many braces the output so far leaves open.
    pub(super) fn count_open_braces(&mut self) -> isize {
        let (counted, open) = self.braces;
        let step = |token: &Token| {
            isize::from(token.kind == TokenKind::OpenBrace) - isize::from(token.kind == TokenKind::CloseBrace)
        };
        self.braces = (self.result.tokens.len(), open + self.result.tokens[counted..].iter().map(step).sum::<isize>());
        self.braces.1
    }

    /// GLSL ES 3.00 section 4.6.1.
    pub(super) fn check_invariant_pragma(&mut self) {
        let version = self.result.dialect.version;
        let forbidden = version.is_es() && version.number >= 300 && self.result.stage == Some(Stage::Fragment);
        if let Some(span) = self.result.invariant_all.filter(|_| forbidden) {
            self.error(
                Code::MALFORMED_DIRECTIVE,
                span,
                format!("{version} does not allow `invariant(all)` in a fragment shader"),
            );
        }
    }

    fn read_line_directive(&mut self, directive: Span, line: &[Token]) {
        let tokens = self.expand_all(line);
        let Some((number, mut rest)) = self.evaluate(directive, &tokens) else { return };
        let mut name =
            self.context.sources.file(self.file.id).line_directives.last().and_then(|last| last.name.clone());
        if let Some(string) = rest.first().filter(|token| token.kind == TokenKind::String) {
            let dialect = self.result.dialect;
            if !dialect.meets(NAMED_LINE) {
                self.report(
                    Diagnostic::unavailable("a name in `#line`", string.span, NAMED_LINE, &dialect)
                        .tolerated_if(dialect.lenient),
                );
            }
            (name, rest) = (Some(self.text(string).trim_matches('"').into()), &rest[1..]);
        } else if !rest.is_empty() {
            let Some((file, after)) = self.evaluate(directive, rest) else { return };
            (self.file.number, rest) = (i64::from(file as u32), after);
        }
        self.expect_end("line", rest);
        // Before 3.30 the number is that of the directive's own line.
        let next_line = i64::from(number as u32) + i64::from(!self.result.dialect.version.at_least(330, 100));
        let shift = next_line - (self.real_line() + 1);
        let offset = self.current_offset();
        self.context.sources.add_line_directive(self.file.id, LineDirective { offset, shift, name });
    }
}
