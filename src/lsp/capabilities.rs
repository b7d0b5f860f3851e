//! What the client announced in `initialize`, and what the server offers in return (LSP 3.17).

use gen_lsp_types::{
    self as lsp, CompletionItemKind, DiagnosticTag, FoldingRangeKind, MarkupKind, PositionEncodingKind, SymbolKind,
};
use line_index::WideEncoding;
use serde::Deserialize;
use serde_json::Value;

use super::legend::Legend;

/// The command that applies a quick fix, for clients without code action literals.
pub const APPLY_FIX_COMMAND: &str = "glslc-rs.applyFix";

/// Every client has the symbol kinds up to `Array`, and the completion kinds up to `Reference`.
const MAX_BASELINE_KIND: u32 = 18;

/// The `valueSet` of symbol or completion kinds.
#[derive(Default)]
pub struct KindSet(Vec<u32>);

impl KindSet {
    fn contains(&self, kind: impl Into<u32>) -> bool {
        let kind = kind.into();
        kind <= MAX_BASELINE_KIND || self.0.contains(&kind)
    }

    pub fn adapt_symbol_kind(&self, kind: SymbolKind) -> SymbolKind {
        if self.contains(kind) { kind } else { SymbolKind::Class }
    }

    pub fn adapt_completion_kind(&self, kind: CompletionItemKind) -> CompletionItemKind {
        match kind {
            _ if self.contains(kind) => kind,
            CompletionItemKind::Folder => CompletionItemKind::File,
            CompletionItemKind::Struct => CompletionItemKind::Class,
            _ => CompletionItemKind::Value,
        }
    }
}

#[derive(Default)]
pub struct ClientSupport {
    /// `None` is UTF-8.
    pub encoding: Option<WideEncoding>,
    pub markdown_hover: bool,
    pub completion_kinds: KindSet,
    pub parameter_offsets: bool,
    pub hierarchical_symbols: bool,
    pub document_symbol_kinds: KindSet,
    pub workspace_symbol_kinds: KindSet,
    pub related_information: bool,
    pub unnecessary_tag: bool,
    pub diagnostic_versions: bool,
    pub code_action_literals: bool,
    pub preferred_actions: bool,
    pub apply_edit: bool,
    pub document_changes: bool,
    pub prepare_rename: bool,
    pub max_folding_ranges: Option<usize>,
    /// `None` if the client does not restrict them.
    pub folding_kinds: Option<Vec<FoldingRangeKind>>,
    pub legend: Legend,
    pub file_watchers: bool,
    pub relative_patterns: bool,
    pub workspace_folders: bool,
}

/// A malformed capability counts as absent. `lsp::ClientCapabilities` would reject all the others with it.
fn get_capability<'a, T: Deserialize<'a>>(capabilities: &'a Value, pointer: &str) -> Option<T> {
    T::deserialize(capabilities.pointer(pointer)?).ok()
}

impl ClientSupport {
    pub fn new(capabilities: &Value) -> Self {
        let text = &capabilities["textDocument"];
        let workspace = &capabilities["workspace"];
        let is_set = |group, pointer| get_capability(group, pointer) == Some(true);
        let get_kinds = |group, pointer| KindSet(get_capability(group, pointer).unwrap_or_default());
        let get_names = |group, pointer| get_capability::<Vec<&str>>(group, pointer);
        let encodings: Vec<PositionEncodingKind> =
            get_capability(capabilities, "/general/positionEncodings").unwrap_or_default();
        let hover_format: Option<MarkupKind> = get_capability(text, "/hover/contentFormat/0");
        let tags: Vec<DiagnosticTag> =
            get_capability(text, "/publishDiagnostics/tagSupport/valueSet").unwrap_or_default();
        Self {
            encoding: (!encodings.contains(&PositionEncodingKind::UTF8)).then_some(WideEncoding::Utf16),
            markdown_hover: hover_format == Some(MarkupKind::Markdown),
            completion_kinds: get_kinds(text, "/completion/completionItemKind/valueSet"),
            parameter_offsets: is_set(
                text,
                "/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            hierarchical_symbols: is_set(text, "/documentSymbol/hierarchicalDocumentSymbolSupport"),
            document_symbol_kinds: get_kinds(text, "/documentSymbol/symbolKind/valueSet"),
            workspace_symbol_kinds: get_kinds(workspace, "/symbol/symbolKind/valueSet"),
            related_information: is_set(text, "/publishDiagnostics/relatedInformation"),
            unnecessary_tag: tags.contains(&DiagnosticTag::Unnecessary),
            diagnostic_versions: is_set(text, "/publishDiagnostics/versionSupport"),
            code_action_literals: text["codeAction"]["codeActionLiteralSupport"].is_object(),
            preferred_actions: is_set(text, "/codeAction/isPreferredSupport"),
            apply_edit: is_set(workspace, "/applyEdit"),
            document_changes: is_set(workspace, "/workspaceEdit/documentChanges"),
            prepare_rename: is_set(text, "/rename/prepareSupport"),
            max_folding_ranges: get_capability(text, "/foldingRange/rangeLimit"),
            folding_kinds: get_capability(text, "/foldingRange/foldingRangeKind/valueSet"),
            legend: Legend::new(
                get_names(text, "/semanticTokens/tokenTypes"),
                get_names(text, "/semanticTokens/tokenModifiers"),
            ),
            file_watchers: is_set(workspace, "/didChangeWatchedFiles/dynamicRegistration"),
            relative_patterns: is_set(workspace, "/didChangeWatchedFiles/relativePatternSupport"),
            workspace_folders: is_set(workspace, "/workspaceFolders"),
        }
    }

    pub fn get_server_capabilities(&self) -> lsp::ServerCapabilities {
        let to_strings = |characters: &str| Some(characters.chars().map(String::from).collect());
        let synchronization = lsp::TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(lsp::TextDocumentSyncKind::Incremental),
            save: Some(true.into()),
            ..Default::default()
        };
        let semantic_tokens = lsp::SemanticTokensOptions {
            legend: self.legend.to_protocol(),
            full: Some(true.into()),
            range: Some(true.into()),
            ..Default::default()
        };
        let mut offered = lsp::ServerCapabilities {
            position_encoding: Some(self.encoding.map_or(PositionEncodingKind::UTF8, |_| PositionEncodingKind::UTF16)),
            text_document_sync: Some(synchronization.into()),
            hover_provider: Some(true.into()),
            definition_provider: Some(true.into()),
            references_provider: Some(true.into()),
            document_highlight_provider: Some(true.into()),
            rename_provider: Some(true.into()),
            completion_provider: Some(lsp::CompletionOptions {
                trigger_characters: to_strings(".#\"</"),
                ..Default::default()
            }),
            signature_help_provider: Some(lsp::SignatureHelpOptions {
                trigger_characters: to_strings("(,"),
                ..Default::default()
            }),
            document_symbol_provider: Some(true.into()),
            workspace_symbol_provider: Some(true.into()),
            folding_range_provider: Some(true.into()),
            semantic_tokens_provider: Some(semantic_tokens.into()),
            ..Default::default()
        };
        if self.prepare_rename {
            let options = lsp::RenameOptions { prepare_provider: Some(true), ..Default::default() };
            offered.rename_provider = Some(options.into());
        }
        if self.code_action_literals {
            let code_action_kinds = Some(vec![lsp::CodeActionKind::QuickFix]);
            offered.code_action_provider =
                Some(lsp::CodeActionOptions { code_action_kinds, ..Default::default() }.into());
        } else if self.apply_edit {
            let commands = vec![APPLY_FIX_COMMAND.to_owned()];
            offered.code_action_provider = Some(true.into());
            offered.execute_command_provider = Some(lsp::ExecuteCommandOptions { commands, ..Default::default() });
        }
        if self.workspace_folders {
            let support = lsp::WorkspaceFoldersServerCapabilities {
                supported: Some(true),
                change_notifications: Some(true.into()),
            };
            offered.workspace = Some(lsp::WorkspaceOptions { workspace_folders: Some(support), ..Default::default() });
        }
        offered
    }
}
