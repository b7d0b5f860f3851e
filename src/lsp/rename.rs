//! Renaming. It edits every occurrence or none, and checks the edited shaders again before it responds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, TextEdit, WorkspaceEdit};

use super::search::{Fingerprint, Line, Occurrence, Search, TokenLines};
use super::snapshot::{Cursor, Entity};
use super::text::is_word_character;
use super::workspace::{View, Workspace};
use crate::diagnostics::line_breaks;
use crate::hir::Target;
use crate::language::Word;

#[derive(Debug, thiserror::Error)]
pub enum RenameError {
    #[error("there is nothing to rename here")]
    NoSymbol,
    #[error("the name `{0}` belongs to the language")]
    BuiltIn(String),
    #[error("`{0}` cannot be a name")]
    InvalidName(String),
    #[error("`{0}` is also declared or used outside the files: by the language, the settings or Shadertoy")]
    External(String),
    #[error("the search of the workspace is incomplete: {0}")]
    IncompleteSearch(String),
    #[error("a macro pastes the name together in {0}")]
    Pasted(PathBuf),
    #[error("cannot tell whether the name at {0}:{1} is this symbol; look there for an error or a macro argument")]
    Unresolved(PathBuf, usize),
    #[error("`{0}` would clash with another name in {1}")]
    Collision(String, PathBuf),
    #[error("{0} has the same name in its interface, and may be linked with a shader that would be edited")]
    Linked(PathBuf),
    #[error("{0} is not UTF-8; open it in the editor with its encoding, then rename again")]
    Encoding(PathBuf),
    #[error("{0} is open under two paths with different contents")]
    DivergedDocuments(PathBuf),
    #[error("{0} and {1} are hard links to one file, which would be edited twice")]
    HardLink(PathBuf, PathBuf),
    #[error("the document is not part of the workspace, and the symbol also occurs in files that are")]
    OutsideWorkspace,
}

/// The entity at the cursor, if it can be renamed.
fn get_renamable_entity(cursor: Cursor<'_>) -> Result<Entity, RenameError> {
    let word = &cursor.text()[cursor.word()];
    let entity = cursor.mention().ok_or(RenameError::NoSymbol)?.entity;
    let declarations = cursor.snapshot.declarations(&entity);
    let is_entry_point = matches!(entity, Entity::Code(Target::Function(_))) && word == "main";
    if is_entry_point || word.starts_with("gl_") || declarations.is_empty() {
        return Err(RenameError::BuiltIn(word.to_owned()));
    }
    if declarations.iter().any(|&span| cursor.snapshot.written(span).is_none()) {
        return Err(RenameError::External(word.to_owned()));
    }
    Ok(entity)
}

pub fn prepare_rename(cursor: Cursor<'_>) -> Result<lsp::Range, RenameError> {
    get_renamable_entity(cursor).map(|_| cursor.range(cursor.word()))
}

fn is_valid_name(cursor: Cursor<'_>, name: &str) -> bool {
    let dialect = &cursor.snapshot.unit().preprocessed.dialect;
    let is_keyword =
        Word::from_text(name).is_some_and(|word| dialect.meets(word.requirement) || word.is_reserved(dialect));
    name.chars().all(is_word_character)
        && name.starts_with(|first: char| !first.is_ascii_digit())
        && !is_keyword
        && !name.starts_with("gl_")
}

pub fn rename_symbol(
    workspace: &Workspace,
    view: &View,
    cursor: Cursor<'_>,
    new_name: &str,
) -> Result<WorkspaceEdit, RenameError> {
    let entity = get_renamable_entity(cursor)?;
    if !is_valid_name(cursor, new_name) {
        return Err(RenameError::InvalidName(new_name.to_owned()));
    }
    let search = Search::run(workspace, view, cursor, Some(new_name)).ok_or(RenameError::NoSymbol)?;
    let old_name = &cursor.text()[cursor.word()];
    if let Some(error) = search.errors.first() {
        return Err(RenameError::IncompleteSearch(error.clone()));
    }
    if search.get_symbols().any(|symbol| symbol.is_external) {
        return Err(RenameError::External(old_name.to_owned()));
    }
    if let Some(shader) = search.find_unmatched_shader() {
        return Err(RenameError::Linked(shader.clone()));
    }
    let mut rename = Rename { workspace, search, entity, old_name, new_name };
    rename.add_unresolved_tokens()?;
    rename.check_files_are_editable()?;
    rename.verify_meaning(&rename.edit_texts()?)?;
    Ok(rename.create_edit())
}

struct Rename<'a> {
    workspace: &'a Workspace,
    search: Search<'a>,
    entity: Entity,
    old_name: &'a str,
    new_name: &'a str,
}

/// Whether a token that no check resolved names the symbol.
enum TokenMeaning {
    Symbol,
    Unrelated,
    Unknown,
}

impl Rename<'_> {
    /// Accounts for the tokens that spell the old name but that no check resolved, such as those of unused macros.
    fn add_unresolved_tokens(&mut self) -> Result<(), RenameError> {
        let mut added = Vec::new();
        for file in &self.search.visible_files {
            let text = self.workspace.read_source(file);
            if !text.contains(self.old_name) {
                continue;
            }
            for line in TokenLines::new(&text).iter() {
                for (index, _) in line.get_texts().enumerate().filter(|(_, token)| *token == self.old_name) {
                    let bytes = line.get_bytes(index);
                    if self.search.table.resolved_tokens.contains(&(file.clone(), bytes.start))
                        || self.search.local_scope.as_ref().is_some_and(|scope| !scope.contains(&bytes.start))
                    {
                        continue;
                    }
                    match self.classify_token(line, index) {
                        TokenMeaning::Symbol => added.push((file.clone(), Occurrence { bytes, is_declaration: false })),
                        TokenMeaning::Unrelated => {}
                        TokenMeaning::Unknown => {
                            let line_number = line_breaks(&text[..bytes.start]).count() + 1;
                            return Err(RenameError::Unresolved(file.clone(), line_number));
                        }
                    }
                }
            }
        }
        for (file, occurrence) in added {
            self.search.occurrences.entry(file).or_default().insert(occurrence.bytes.start, occurrence);
        }
        Ok(())
    }

    fn classify_token(&self, line: Line<'_>, index: usize) -> TokenMeaning {
        let is_macro = matches!(self.entity, Entity::Macro(_));
        let is_field = matches!(self.entity, Entity::Code(Target::Field(..)));
        let previous = index.checked_sub(1).map_or("", |index| line.get_text(index));
        match line.get_directive() {
            _ if previous == "." && !is_field && !is_macro => TokenMeaning::Unrelated,
            None => TokenMeaning::Unknown,
            Some("if" | "elif" | "ifdef" | "ifndef" | "undef") if is_macro && index > 1 => TokenMeaning::Symbol,
            Some("define") if index > 1 && !line.has_parameter(self.old_name) => {
                let is_pasted = previous == "##" || line.get_text(index + 1) == "##";
                let is_captured = line.has_parameter(self.new_name);
                let mut others = self.search.get_other_symbols().flat_map(|symbol| &symbol.occurrences);
                let is_ambiguous = others.any(|(file, _)| self.search.visible_files.contains(file));
                if is_pasted || is_captured || is_ambiguous || is_field && previous != "." {
                    TokenMeaning::Unknown
                } else {
                    TokenMeaning::Symbol
                }
            }
            Some(_) => TokenMeaning::Unrelated,
        }
    }

    /// Checks that the client would apply the edits once, and to the text that the server read.
    fn check_files_are_editable(&self) -> Result<(), RenameError> {
        let mut files_by_inode = BTreeMap::new();
        for file in self.search.occurrences.keys() {
            let mut documents = self.workspace.documents.0.values().filter(|document| document.identity == *file);
            match documents.next() {
                Some(first) if documents.any(|other| other.text != first.text) => {
                    return Err(RenameError::DivergedDocuments(file.clone()));
                }
                Some(document) if !document.is_in_workspace() && self.search.occurrences.len() > 1 => {
                    return Err(RenameError::OutsideWorkspace);
                }
                None if std::fs::read_to_string(file).is_err() => return Err(RenameError::Encoding(file.clone())),
                _ => {}
            }
            if let Some(other) = get_inode(file).and_then(|inode| files_by_inode.insert(inode, file)) {
                return Err(RenameError::HardLink(other.clone(), file.clone()));
            }
        }
        Ok(())
    }

    /// The text of each edited file after the rename, by identity.
    fn edit_texts(&self) -> Result<BTreeMap<PathBuf, String>, RenameError> {
        let mut edited_texts = BTreeMap::new();
        for (file, occurrences) in &self.search.occurrences {
            let text = self.workspace.read_source(file);
            let mut edited = String::with_capacity(text.len());
            let mut copied = 0;
            for Occurrence { bytes, .. } in occurrences.values() {
                if text.get(bytes.clone()) != Some(self.old_name) {
                    return Err(RenameError::Pasted(file.clone()));
                }
                edited.extend([&text[copied..bytes.start], self.new_name]);
                copied = bytes.end;
            }
            edited_texts.insert(file.clone(), edited + &text[copied..]);
        }
        Ok(edited_texts)
    }

    /// Repeats each check that read an edited file, and compares what the names mean.
    fn verify_meaning(&self, edited_texts: &BTreeMap<PathBuf, String>) -> Result<(), RenameError> {
        let table = &self.search.table;
        for (path, root) in &table.roots {
            if !root.files.iter().any(|file| edited_texts.contains_key(file)) {
                continue;
            }
            for (conditions, before) in &root.checks {
                let conditions = conditions.add_renamed(self.old_name, self.new_name);
                let after = table.check_root(path, root, &conditions, edited_texts);
                if !after.is_some_and(|after| before.is_preserved_by(&Fingerprint::new(&after.snapshot))) {
                    return Err(RenameError::Collision(self.new_name.to_owned(), path.clone()));
                }
            }
        }
        Ok(())
    }

    fn create_edit(&self) -> WorkspaceEdit {
        let mut edits = Vec::new();
        for (file, occurrences) in &self.search.occurrences {
            let key = self.workspace.get_key(file);
            let offsets = occurrences.values().map(|occurrence| occurrence.bytes.clone());
            let ranges = self.workspace.get_ranges(&key, offsets).into_iter();
            edits.push((key, ranges.map(|range| TextEdit { range, new_text: self.new_name.to_owned() }).collect()));
        }
        self.workspace.create_edit(edits)
    }
}

/// The device and inode numbers of `file`.
#[cfg(unix)]
fn get_inode(file: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    file.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn get_inode(_: &Path) -> Option<(u64, u64)> {
    None
}
