//! What one name means in each shader and each of its `#if` branches. One check is in memory at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::branches::{ForcedConditions, Overlay};
use super::interface::Interface;
use super::lines::TokenLines;
use crate::diagnostics::Span;
use crate::lsp::document::get_identity;
use crate::lsp::snapshot::{Entity, Snapshot};
use crate::lsp::text::is_word_character;
use crate::lsp::workspace::{View, Workspace};
use crate::project::{self, Files};

/// The identity of a file, and the offset of a token in it.
pub type TokenId = (PathBuf, usize);

#[derive(Clone)]
pub struct Occurrence {
    pub bytes: Range<usize>,
    pub is_declaration: bool,
}

/// One entity of one check.
#[derive(Default)]
pub struct Symbol {
    /// Each with the identity of its file.
    pub occurrences: Vec<(PathBuf, Occurrence)>,
    /// Whether the language or generated source, such as a preamble, declares or uses it.
    pub is_external: bool,
    pub interface: Option<Interface>,
}

/// What a rename must not change in a check.
pub struct Fingerprint {
    error_count: usize,
    /// Of the entity of each mention. Entities are numbered in the order of declaration, which a rename keeps.
    mention_hash: u64,
}

impl Fingerprint {
    pub fn new(snapshot: &Snapshot) -> Self {
        let mut hasher = DefaultHasher::new();
        for mention in snapshot.mentions() {
            mention.entity.hash(&mut hasher);
        }
        let diagnostics = &snapshot.analysis.checked.context.diagnostics;
        Self { error_count: diagnostics.iter().filter(|it| it.is_error()).count(), mention_hash: hasher.finish() }
    }

    pub fn is_preserved_by(&self, after: &Self) -> bool {
        after.error_count <= self.error_count && after.mention_hash == self.mention_hash
    }
}

/// A file that was checked as a whole shader.
#[derive(Default)]
pub struct Root {
    pub is_header: bool,
    /// The identities of the files that its checks read.
    pub files: BTreeSet<PathBuf>,
    pub checks: Vec<(ForcedConditions, Fingerprint)>,
}

pub struct SymbolTable<'a> {
    workspace: &'a Workspace,
    name: &'a str,
    new_name: Option<&'a str>,
    pub roots: BTreeMap<PathBuf, Root>,
    pub symbols: Vec<Symbol>,
    /// The tokens that spell `name` and whose meaning some check determined, such as a symbol or a swizzle.
    pub resolved_tokens: FxHashSet<TokenId>,
}

fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_word_character(character))
}

impl<'a> SymbolTable<'a> {
    pub fn new(workspace: &'a Workspace, name: &'a str, new_name: Option<&'a str>) -> Self {
        let resolved_tokens = FxHashSet::default();
        Self { workspace, name, new_name, roots: BTreeMap::new(), symbols: Vec::new(), resolved_tokens }
    }

    /// Checks `path` as it is, then with each relevant inactive branch active, then with all of those together.
    pub fn add_root(&mut self, path: &Path) {
        let text = self.workspace.documents.read(path).unwrap_or_default();
        let mut root = Root { is_header: !project::has_entry_point(&text), ..Root::default() };
        let mut visited_branches = FxHashSet::default();
        let mut combined = ForcedConditions::default();
        let mut pending = vec![ForcedConditions::default()];
        while let Some(conditions) = pending.pop() {
            if root.checks.iter().all(|(checked, _)| *checked != conditions)
                && let Some(View { snapshot, .. }) = self.check_root(path, &root, &conditions, &BTreeMap::new())
            {
                let files = snapshot.sources().files();
                let identities: Vec<_> = files.map(|(id, _)| snapshot.path(id).map(get_identity)).collect();
                self.add_symbols(&snapshot, &identities, path);
                for branch in self.find_relevant_branches(&snapshot) {
                    let Some(range) = snapshot.sources().locate(branch) else { continue };
                    let Some(file) = &identities[range.file.index()] else { continue };
                    if visited_branches.insert((file.clone(), range.bytes.start)) {
                        pending.push(self.activate_branch(&conditions, file, range.bytes.start));
                    }
                }
                root.files.extend(identities.into_iter().flatten());
                combined.merge(&conditions);
                root.checks.push((conditions, Fingerprint::new(&snapshot)));
                if pending.is_empty() {
                    pending.push(combined.clone());
                }
            }
        }
        self.roots.insert(path.to_owned(), root);
    }

    pub fn check_root(
        &self,
        path: &Path,
        root: &Root,
        conditions: &ForcedConditions,
        edited_texts: &BTreeMap<PathBuf, String>,
    ) -> Option<View> {
        let files = Overlay { base: &self.workspace.documents, edited_texts, conditions };
        self.workspace.check(path, &files, root.is_header)
    }

    fn activate_branch(&self, conditions: &ForcedConditions, file: &Path, offset: usize) -> ForcedConditions {
        let mut conditions = conditions.clone();
        conditions.activate_branch(&TokenLines::new(&self.workspace.read_source(file)), offset);
        conditions
    }

    /// The inactive branches that may involve either name: directly, through a macro or through an include.
    fn find_relevant_branches(&self, snapshot: &Snapshot) -> Vec<Span> {
        let preprocessed = &snapshot.unit().preprocessed;
        let mut words: FxHashSet<&str> = [self.name, "include"].into_iter().chain(self.new_name).collect();
        let is_relevant = |span: Span, words: &FxHashSet<&str>| {
            let text = snapshot.sources().text(span);
            text.contains("##") || split_words(text).any(|word| words.contains(word))
        };
        loop {
            let word_count = words.len();
            for definition in preprocessed.macros.values() {
                if is_relevant(definition.span, &words) {
                    words.insert(snapshot.name(definition.symbol));
                }
            }
            if words.len() == word_count {
                break;
            }
        }
        preprocessed.inactive.iter().copied().filter(|&span| is_relevant(span, &words)).collect()
    }

    /// `identities` has that of each file of `snapshot`.
    fn add_symbols(&mut self, snapshot: &Snapshot, identities: &[Option<PathBuf>], root: &Path) {
        let locate = |span: Span| {
            let range = snapshot.sources().locate_spelling(span)?;
            Some((identities[range.file.index()].as_ref()?, range))
        };
        let is_name =
            |span| locate(span).is_some_and(|(_, range)| &snapshot.text(range.file)[range.bytes] == self.name);
        let mut symbols = FxHashMap::default();
        for mention in snapshot.mentions().filter(|mention| is_name(mention.span)) {
            symbols.entry(mention.entity).or_insert_with(Symbol::default);
        }
        for mention in snapshot.mentions() {
            let Some(symbol) = symbols.get_mut(&mention.entity) else { continue };
            let Some((file, range)) = locate(mention.span) else {
                symbol.is_external = true;
                continue;
            };
            self.resolved_tokens.insert((file.clone(), range.bytes.start));
            symbol
                .occurrences
                .push((file.clone(), Occurrence { bytes: range.bytes, is_declaration: mention.declares }));
        }
        for (entity, mut symbol) in symbols {
            symbol.is_external |= !matches!(entity, Entity::Macro(_)) && snapshot.declarations(&entity).is_empty();
            symbol.interface = Interface::new(snapshot, &entity, root);
            self.symbols.push(symbol);
        }

        // Any other token that the checker understood is not a symbol: a swizzle or a layout qualifier, for example.
        let preprocessed = &snapshot.unit().preprocessed;
        let is_fully_checked = preprocessed.stage.is_some()
            && !preprocessed.incomplete
            && preprocessed.unknown_extensions.is_empty()
            && !snapshot.analysis.checked.context.diagnostics.iter().any(|diagnostic| diagnostic.is_error());
        let types = snapshot.index().into_iter().flat_map(|index| &index.types);
        let typed_ends: FxHashSet<u32> = types.filter(|(_, ty)| !ty.is_poison()).map(|(span, _)| span.end).collect();
        let Some(name) = snapshot.names().get(self.name) else { return };
        for token in preprocessed.tokens.iter().filter(|token| token.symbol == Some(name)) {
            if let Some((file, range)) = locate(token.span)
                && (is_fully_checked || typed_ends.contains(&token.span.end))
            {
                self.resolved_tokens.insert((file.clone(), range.bytes.start));
            }
        }
    }
}
