//! The outline of a document, and the search for a symbol in the workspace.

use gen_lsp_types::{
    BaseSymbolInformation, DocumentSymbol, DocumentSymbolResponse, Location, SymbolInformation, SymbolKind, Uri,
};

use super::capabilities::KindSet;
use super::document::get_identity;
use super::snapshot::Cursor;
use super::text::is_abbreviation;
use super::workspace::{View, Workspace};
use crate::ast::{Ast, DeclarationKind, List, Name, QualifierKind, QualifierWord, TypeName, Variables};
use crate::diagnostics::Span;
use crate::project::Coverage;

struct Outline<'a> {
    cursor: Cursor<'a>,
    ast: &'a Ast,
    kinds: &'a KindSet,
}

pub fn list_document_symbols(workspace: &Workspace, view: &View) -> Option<DocumentSymbolResponse> {
    let symbols = build_outline(view, &workspace.client.document_symbol_kinds);
    if workspace.client.hierarchical_symbols {
        return Some(DocumentSymbolResponse::DocumentSymbolList(symbols));
    }
    let uri = workspace.documents.uri(view.snapshot.path(view.file)?);
    Some(DocumentSymbolResponse::SymbolInformationList(flatten_outline(symbols, &uri, None)))
}

fn build_outline(view: &View, kinds: &KindSet) -> Vec<DocumentSymbol> {
    let unit = view.snapshot.unit();
    let outline =
        Outline { cursor: Cursor { snapshot: &view.snapshot, file: view.file, offset: 0 }, ast: &unit.ast, kinds };
    let macros = unit.preprocessed.macros.values();
    let mut symbols: Vec<_> = macros
        .filter_map(|it| outline.symbol(Name { symbol: it.symbol, span: it.name }, it.span, SymbolKind::Constant))
        .collect();
    for item in &unit.ast.items {
        match item.kind {
            DeclarationKind::Variables(variables) => symbols.extend(outline.variables(&variables, Some(item.span))),
            DeclarationKind::Function(function) => {
                let header = outline.cursor.bytes(
                    function.body.map_or(item.span, |body| Span { end: unit.ast[body].span.start, ..item.span }),
                );
                let words = header.map(|bytes| {
                    outline.cursor.text()[bytes].trim_end_matches(';').split_whitespace().collect::<Vec<_>>().join(" ")
                });
                symbols.extend(
                    outline
                        .symbol(function.name, item.span, SymbolKind::Function)
                        .map(|symbol| DocumentSymbol { detail: words, ..symbol }),
                );
            }
            DeclarationKind::Block(block) => {
                symbols.extend(outline.with_members(block.name, item.span, SymbolKind::Interface, block.members));
                symbols.extend(
                    block
                        .instance
                        .and_then(|id| outline.symbol(unit.ast[id].name, unit.ast[id].name.span, SymbolKind::Variable)),
                );
            }
            _ => {}
        }
    }
    symbols.sort_by_key(|symbol| symbol.selection_range.start);
    symbols
}

impl Outline<'_> {
    /// `None` if the name is in another file.
    #[expect(deprecated, reason = "the protocol's struct has no default for that field")]
    fn symbol(&self, name: Name, whole: Span, kind: SymbolKind) -> Option<DocumentSymbol> {
        let selection = self.cursor.bytes(name.span)?;
        let whole = self.cursor.bytes(whole).unwrap_or(selection.clone());
        Some(DocumentSymbol {
            name: self.cursor.snapshot.name(name.symbol).to_owned(),
            kind: self.kinds.adapt_symbol_kind(kind),
            range: self.cursor.range(whole.start.min(selection.start)..whole.end.max(selection.end)),
            selection_range: self.cursor.range(selection),
            detail: None,
            tags: None,
            deprecated: None,
            children: None,
        })
    }

    fn with_members(
        &self,
        name: Name,
        whole: Span,
        kind: SymbolKind,
        members: List<Variables>,
    ) -> Option<DocumentSymbol> {
        let symbol = self.symbol(name, whole, kind)?;
        Some(DocumentSymbol {
            children: Some(self.ast[members].iter().flat_map(|member| self.variables(member, None)).collect()),
            ..symbol
        })
    }

    /// `whole` is the span of a top-level declaration; a member has none.
    fn variables(&self, variables: &Variables, whole: Option<Span>) -> Vec<DocumentSymbol> {
        let (ty, mut symbols) = (&self.ast[variables.ty], Vec::new());
        let mut detail = Some(self.cursor.snapshot.sources().text(ty.span).to_owned());
        if let TypeName::Struct(id) = ty.name {
            let definition = self.ast[id];
            symbols.extend(
                definition
                    .name
                    .and_then(|name| self.with_members(name, ty.span, SymbolKind::Struct, definition.members)),
            );
            detail = definition.name.map(|name| self.cursor.snapshot.name(name.symbol).to_owned());
        }
        let is_const = self.ast[variables.qualifiers]
            .iter()
            .any(|it| matches!(it.kind, QualifierKind::Word(QualifierWord::Const)));
        let kind = match whole {
            None => SymbolKind::Field,
            Some(_) if is_const => SymbolKind::Constant,
            Some(_) => SymbolKind::Variable,
        };
        let declarators = self.ast[variables.declarators].iter();
        let declared = declarators.filter_map(|it| self.symbol(it.name, whole.unwrap_or(it.name.span), kind));
        symbols.extend(declared.map(|symbol| DocumentSymbol { detail: detail.clone(), ..symbol }));
        symbols
    }
}

#[expect(deprecated, reason = "the protocol's struct has no default for that field")]
fn flatten_outline(symbols: Vec<DocumentSymbol>, uri: &Uri, container_name: Option<&str>) -> Vec<SymbolInformation> {
    let mut flattened = Vec::new();
    for DocumentSymbol { name, kind, range, children, .. } in symbols {
        let members = flatten_outline(children.unwrap_or_default(), uri, Some(&name));
        let container_name = container_name.map(str::to_owned);
        flattened.push(SymbolInformation {
            base_symbol_information: BaseSymbolInformation { name, kind, tags: None, container_name },
            location: Location { uri: uri.clone(), range },
            deprecated: None,
        });
        flattened.extend(members);
    }
    flattened
}

pub fn find_workspace_symbols(workspace: &Workspace, query: &str) -> Vec<SymbolInformation> {
    let mut files = workspace.list_files(None, Coverage::Shaders);
    let mut visited = rustc_hash::FxHashSet::default();
    let mut found = Vec::new();
    for path in files.paths.iter().filter(|path| visited.insert(get_identity(path))) {
        let Some(view) = workspace.check(path, &workspace.documents, false) else {
            files.errors.push(format!("cannot read {}", path.display()));
            continue;
        };
        let outline = build_outline(&view, &workspace.client.workspace_symbol_kinds);
        let symbols = flatten_outline(outline, &workspace.documents.uri(path), None).into_iter();
        found.extend(symbols.filter(|symbol| is_abbreviation(query, &symbol.base_symbol_information.name)));
    }
    workspace.warn_of_search_errors(&files.errors);
    found
}
