//! Diagnostics and their quick fixes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use gen_lsp_types::{
    self as lsp, CodeAction, CodeActionResponse, Diagnostic, DiagnosticSeverity, DiagnosticTag, TextEdit, Uri,
};
use serde_json::json;

use super::capabilities::APPLY_FIX_COMMAND;
use super::text::Lines;
use super::workspace::{View, Workspace};
use crate::diagnostics::{Code, FileRange, Location, Message, Report, Severity};
use crate::project::{Files, SETTINGS_FILE, SettingsCache};

/// What the check of one document found, by the file that it is shown in.
type Findings = BTreeMap<PathBuf, Vec<Diagnostic>>;

/// What the client has been told, by the document whose check found it.
#[derive(Default)]
pub struct Published {
    findings: BTreeMap<PathBuf, Findings>,
    /// The URI under which the client shows the diagnostics of each file that has any.
    uris: BTreeMap<PathBuf, Uri>,
}

impl Published {
    /// Checks `document` again, or forgets it if it is closed. Returns the files whose diagnostics need sending.
    pub fn update(&mut self, workspace: &mut Workspace, document: &Path) -> BTreeSet<PathBuf> {
        let mut touched: BTreeSet<PathBuf> = self.findings.remove(document).unwrap_or_default().into_keys().collect();
        if workspace.documents.0.contains_key(document) {
            let mut findings = Findings::from([(document.to_owned(), Vec::new())]);
            if let Some(view) = workspace.get_view(document) {
                add_messages(workspace, &view, &mut findings);
                view.settings_error
                    .iter()
                    .for_each(|error| add_settings_error(workspace, error, document, &mut findings));
            } else if let Err(error) = SettingsCache::default().settings_for(document, &workspace.documents) {
                add_settings_error(workspace, &error, document, &mut findings);
            }
            touched.extend(findings.keys().cloned());
            self.findings.insert(document.to_owned(), findings);
        }
        touched
    }

    /// All diagnostics of `file`. A header that several documents include has each message once.
    pub fn create_notifications(&mut self, workspace: &Workspace, file: &Path) -> Vec<lsp::PublishDiagnosticsParams> {
        let mut seen = rustc_hash::FxHashSet::default();
        let found = self.findings.values().filter_map(|findings| findings.get(file)).flatten();
        let diagnostics: Vec<_> = found.filter(|found| seen.insert((found.range, &found.message))).cloned().collect();
        let document = workspace.documents.0.get(file);
        let uri = (document.is_some() || file.is_absolute()).then(|| workspace.documents.uri(file));
        let mut notifications = Vec::new();
        // Opening or closing a document can change the URI of its file.
        if let Some(old_uri) = self.uris.remove(file).filter(|old_uri| Some(old_uri) != uri.as_ref()) {
            notifications.push(lsp::PublishDiagnosticsParams { uri: old_uri, version: None, diagnostics: Vec::new() });
        }
        if let Some(uri) = uri {
            if !diagnostics.is_empty() {
                self.uris.insert(file.to_owned(), uri.clone());
            }
            let version = document.map(|document| document.version).filter(|_| workspace.client.diagnostic_versions);
            notifications.push(lsp::PublishDiagnosticsParams { uri, version, diagnostics });
        }
        notifications
    }
}

fn to_file_range(location: &Location) -> FileRange {
    FileRange { file: location.source, bytes: location.bytes.clone() }
}

fn plain(message: &Message, range: lsp::Range, text: String) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(if message.severity == Severity::Error {
            DiagnosticSeverity::Error
        } else {
            DiagnosticSeverity::Warning
        }),
        code: Some(lsp::Code::String(message.code.to_owned())),
        source: Some("glslc-rs".to_owned()),
        message: lsp::Message::String(text),
        ..Diagnostic::default()
    }
}

fn convert(workspace: &Workspace, view: &View, message: &Message, range: lsp::Range) -> Diagnostic {
    let hints = message.suggestions.iter().map(|fix| &fix.message).filter(|hint| hint.ends_with('?'));
    let text = message.notes.iter().chain(hints).fold(message.message.clone(), |text, note| text + "\n" + note);
    let related = message.labels.iter().filter_map(|label| {
        let location = workspace.location(&view.snapshot, &to_file_range(&label.location))?;
        Some(lsp::DiagnosticRelatedInformation { location, message: label.message.clone() })
    });
    let is_unneeded = [Code::UNUSED_VARIABLE.id(), Code::UNREACHABLE.id()].contains(&message.code);
    Diagnostic {
        related_information: Some(related.collect())
            .filter(|related: &Vec<_>| workspace.client.related_information && !related.is_empty()),
        tags: (is_unneeded && workspace.client.unnecessary_tag).then(|| vec![DiagnosticTag::Unnecessary]),
        ..plain(message, range, text)
    }
}

fn add_messages(workspace: &Workspace, view: &View, findings: &mut Findings) {
    let (snapshot, sources) = (&view.snapshot, view.snapshot.sources());
    let Some(own_path) = snapshot.path(view.file) else { return };
    let mut marked_includes = BTreeSet::new();
    for message in snapshot.analysis.report.messages() {
        let at = message.location.as_ref().map(to_file_range);
        let Some((at, path)) = at.and_then(|at| snapshot.path(at.file).map(|path| (at, path))) else {
            // It is about generated source, such as the preamble.
            let text = format!(
                "{}{}",
                message.location.as_ref().map_or(String::new(), |at| format!("in {at}: ")),
                message.message
            );
            findings.entry(own_path.to_owned()).or_default().push(plain(message, lsp::Range::default(), text));
            continue;
        };
        findings.entry(path.to_owned()).or_default().push(convert(workspace, view, message, snapshot.range(&at)));
        let outward = |location: &FileRange| sources.locate(sources.file(location.file).included_at?);
        let directive = std::iter::successors(outward(&at), outward).find(|location| location.file == view.file);
        if let Some(directive) =
            directive.filter(|it| message.severity == Severity::Error && marked_includes.insert(it.bytes.start))
        {
            let name = path.file_name().unwrap_or_default().display();
            let mut diagnostic = plain(message, snapshot.range(&directive), format!("in {name}: {}", message.message));
            let related =
                |location| vec![lsp::DiagnosticRelatedInformation { location, message: message.message.clone() }];
            diagnostic.related_information =
                workspace.location(snapshot, &at).filter(|_| workspace.client.related_information).map(related);
            findings.entry(own_path.to_owned()).or_default().push(diagnostic);
        }
    }
}

/// Shows the error in the settings file, and says in `document` that its settings are not in force.
fn add_settings_error(workspace: &Workspace, error: &Report, document: &Path, findings: &mut Findings) {
    for (message, at) in error.messages().iter().filter_map(|message| Some((message, message.location.as_ref()?))) {
        let text = workspace.documents.read(at.file.as_ref()).unwrap_or_default();
        let range = Lines::new(&text, workspace.client.encoding).range(at.bytes.clone());
        findings.entry(PathBuf::from(&at.file)).or_default().push(plain(message, range, message.message.clone()));
        if !document.ends_with(SETTINGS_FILE) {
            let text = format!("the settings are not in force: {at}: {}", message.message);
            findings.entry(document.to_owned()).or_default().push(plain(message, lsp::Range::default(), text));
        }
    }
}

/// The fixes of the messages on the lines of `range`.
pub fn list_quick_fixes(workspace: &Workspace, view: &View, range: lsp::Range) -> Vec<CodeActionResponse> {
    let mut actions = Vec::new();
    for message in view.snapshot.analysis.report.messages() {
        let Some(at) = message.location.as_ref().filter(|at| at.source == view.file) else { continue };
        let own = view.snapshot.range(&to_file_range(at));
        if own.end.line < range.start.line || range.end.line < own.start.line {
            continue;
        }
        for fix in &message.suggestions {
            let Some(path) = view.snapshot.path(fix.location.source) else { continue };
            let edit = TextEdit {
                range: view.snapshot.range(&to_file_range(&fix.location)),
                new_text: fix.replacement.clone(),
            };
            let edit = workspace.create_edit([(path.to_owned(), vec![edit])]);
            let title = fix.message.clone();
            if workspace.client.code_action_literals {
                actions.push(CodeActionResponse::CodeAction(CodeAction {
                    title,
                    kind: Some(lsp::CodeActionKind::QuickFix),
                    diagnostics: Some(vec![convert(workspace, view, message, own)]),
                    is_preferred: workspace.client.preferred_actions.then_some(message.suggestions.len() == 1),
                    edit: Some(edit),
                    ..CodeAction::default()
                }));
            } else if workspace.client.apply_edit {
                actions.push(CodeActionResponse::Command(lsp::Command {
                    title,
                    tooltip: None,
                    command: APPLY_FIX_COMMAND.to_owned(),
                    arguments: Some(vec![json!(edit)]),
                }));
            }
        }
    }
    actions
}
