//! Finds every occurrence of a symbol, for references and rename.
//!
//! A token can mean a different entity in each shader that includes its file, and in each set of `#if` branches.
//! Entities that have a token in common must keep a common name, so the result is the connected component of the token
//! at the cursor. When that reaches another file, the shaders that include that file are checked too.

mod branches;
mod include_graph;
mod interface;
mod lines;
mod symbol_table;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use self::include_graph::IncludeGraph;
use self::interface::{Interface, InterfaceKind};
pub use self::lines::{Line, TokenLines};
pub use self::symbol_table::{Fingerprint, Occurrence};
use self::symbol_table::{Symbol, SymbolTable, TokenId};
use super::document::get_identity;
use super::snapshot::{Cursor, Entity};
use super::workspace::{View, Workspace};

pub struct Search<'a> {
    pub table: SymbolTable<'a>,
    /// The indices in `table.symbols` of the component.
    component: BTreeSet<usize>,
    /// By the identity of the file, and by offset.
    pub occurrences: BTreeMap<PathBuf, BTreeMap<usize, Occurrence>>,
    /// The identities of the files that are compiled together with an occurrence.
    pub visible_files: BTreeSet<PathBuf>,
    /// For a local variable that only the cursor's file names, the bytes of its scope.
    pub local_scope: Option<Range<usize>>,
    /// One message for each file or directory that could not be read.
    pub errors: Vec<String>,
}

/// What connects two symbols.
#[derive(PartialEq, Eq, Hash)]
enum Link<'a> {
    Token(&'a PathBuf, usize),
    Interface(&'a PathBuf, &'a InterfaceKind),
}

fn get_links(symbol: &Symbol) -> impl Iterator<Item = Link<'_>> {
    let tokens = symbol.occurrences.iter().map(|(file, occurrence)| Link::Token(file, occurrence.bytes.start));
    tokens.chain(symbol.interface.iter().map(|interface| Link::Interface(&interface.program, &interface.kind)))
}

fn get_local_scope(cursor: Cursor<'_>, entity: &Entity) -> Option<Range<usize>> {
    let Entity::Code(target) = entity else { return None };
    let declared = cursor.snapshot.index()?.declarations.iter().find(|declared| declared.target == *target)?;
    let mut mentions = cursor.snapshot.mentions().filter(|mention| mention.entity == *entity);
    cursor.bytes(declared.scope?).filter(|_| mentions.all(|mention| !mention.span.is_expanded()))
}

impl<'a> Search<'a> {
    /// With `new_name`, the inactive branches that contain that name are checked as well.
    pub fn run(workspace: &'a Workspace, view: &View, cursor: Cursor<'a>, new_name: Option<&'a str>) -> Option<Self> {
        let name = &cursor.text()[cursor.word()];
        let path = cursor.snapshot.path(cursor.file)?;
        let start = (get_identity(path), cursor.word().start);
        let mut search = Self {
            table: SymbolTable::new(workspace, name, new_name),
            component: BTreeSet::new(),
            occurrences: BTreeMap::new(),
            visible_files: BTreeSet::from([start.0.clone()]),
            local_scope: get_local_scope(cursor, &cursor.mention()?.entity),
            errors: Vec::new(),
        };
        search.table.add_root(&view.root);
        search.update_component(&start);
        if search.local_scope.is_some() && search.occurrences.len() == 1 {
            return Some(search);
        }
        search.local_scope = None;
        let graph = IncludeGraph::build(workspace, path, name);
        loop {
            let mut files: Vec<PathBuf> = search.occurrences.keys().cloned().collect();
            if search.get_symbols().any(|symbol| symbol.interface.is_some()) {
                files.extend(graph.find_shaders_with_name());
            }
            let mut roots = graph.find_roots(files);
            roots.retain(|root| !search.table.roots.contains_key(root));
            if roots.is_empty() {
                break;
            }
            for root in roots {
                search.table.add_root(&root);
            }
            search.update_component(&start);
        }
        let mut roots = graph.find_roots(search.occurrences.keys().cloned());
        roots.insert(view.root.clone());
        let files = roots.iter().flat_map(|root| search.table.roots[root].files.iter().cloned());
        search.visible_files = graph.find_included(files);
        search.errors = graph.errors;
        Some(search)
    }

    fn update_component(&mut self, (file, offset): &TokenId) {
        let symbols = &self.table.symbols;
        let mut symbols_by_link: FxHashMap<Link<'_>, Vec<usize>> = FxHashMap::default();
        for (index, symbol) in symbols.iter().enumerate() {
            for link in get_links(symbol) {
                symbols_by_link.entry(link).or_default().push(index);
            }
        }
        self.component.clear();
        let mut pending = vec![Link::Token(file, *offset)];
        while let Some(link) = pending.pop() {
            for index in symbols_by_link.remove(&link).unwrap_or_default() {
                if self.component.insert(index) {
                    pending.extend(get_links(&symbols[index]));
                }
            }
        }
        for (file, occurrence) in self.component.iter().flat_map(|&index| &symbols[index].occurrences) {
            self.occurrences.entry(file.clone()).or_default().insert(occurrence.bytes.start, occurrence.clone());
        }
    }

    pub fn get_symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.component.iter().map(|&index| &self.table.symbols[index])
    }

    /// The symbols of the same name outside the component.
    pub fn get_other_symbols(&self) -> impl Iterator<Item = &Symbol> {
        let symbols = self.table.symbols.iter().enumerate();
        symbols.filter(|(index, _)| !self.component.contains(index)).map(|(_, symbol)| symbol)
    }

    /// A shader outside the component that may be linked by this name with one inside it. Two shaders are taken not to
    /// be linked only if each has a counterpart in its own program.
    pub fn find_unmatched_shader(&self) -> Option<&PathBuf> {
        let mut by_program: FxHashMap<&PathBuf, Vec<&Interface>> = FxHashMap::default();
        for interface in self.table.symbols.iter().filter_map(|symbol| symbol.interface.as_ref()) {
            by_program.entry(&interface.program).or_default().push(interface);
        }
        let has_counterpart = |own: &Interface| by_program[&own.program].iter().any(|other| own.must_match(other));
        let inside: Vec<&Interface> = self.get_symbols().filter_map(|symbol| symbol.interface.as_ref()).collect();
        let may_be_linked = |other: &&Interface| {
            inside.iter().any(|own| own.must_match(other) && !(has_counterpart(own) && has_counterpart(other)))
        };
        let mut outside = self.get_other_symbols().filter_map(|symbol| symbol.interface.as_ref());
        outside.find(may_be_linked).map(|interface| &interface.shader)
    }
}
