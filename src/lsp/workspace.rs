//! The open documents, each with its latest check.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gen_lsp_types::{self as lsp, Location, Position, TextDocumentItem, TextEdit, WorkspaceEdit};

use super::capabilities::ClientSupport;
use super::document::{Document, Documents, get_identity};
use super::snapshot::{Cursor, Snapshot};
use super::text::{Lines, strip_byte_order_mark};
use super::uri::{get_path_component, to_document_key};
use crate::diagnostics::{Code, FileId, FileRange, Report};
use crate::preprocess::Source;
use crate::project::{
    self, Analysis, Coverage, FileList, Files, Includers, SETTINGS_FILE, Settings, SettingsCache, normalize,
    resolve_symlinks,
};

#[derive(Default)]
pub struct Workspace {
    pub documents: Documents,
    pub roots: Vec<PathBuf>,
    pub client: ClientSupport,
    /// Messages about incomplete searches that the user has not been shown.
    pub warnings: RefCell<BTreeSet<String>>,
    /// A document without one needs checking.
    views: BTreeMap<PathBuf, Rc<View>>,
    /// For each open document that has no `main`, the shader that it is checked as a part of.
    hosts: BTreeMap<PathBuf, Option<PathBuf>>,
    /// The documents whose diagnostics the client has not been told since they changed.
    pub unpublished: BTreeSet<PathBuf>,
}

/// A document as a part of a checked shader.
pub struct View {
    pub snapshot: Snapshot,
    pub file: FileId,
    pub settings: Settings,
    /// What is wrong with `glslc-rs.toml`.
    pub settings_error: Option<Report>,
    /// The key of the shader that was checked.
    pub root: PathBuf,
    /// The files whose contents or absence it depends on, both as they were named and with symlinks resolved.
    dependencies: BTreeSet<PathBuf>,
}

impl View {
    pub fn cursor(&self, position: Position) -> Cursor<'_> {
        Cursor::new(&self.snapshot, self.file, position)
    }
}

impl Workspace {
    pub fn open_document(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let key = to_document_key(&uri);
        // A document without a directory, such as `untitled:1`, is read as if it were in the first root.
        let base = self.roots.first().map_or(Path::new("/"), PathBuf::as_path);
        let source_path = normalize(&base.join(get_path_component(&uri)));
        let identity = get_identity(&key);
        self.documents.0.insert(key.clone(), Document { uri, version, text, source_path, identity });
        self.invalidate_path(&key);
        self.invalidate_hosts();
    }

    /// Notes that the file or directory at `path` has changed, in the editor or on disk.
    pub fn invalidate_path(&mut self, path: &Path) {
        let everything = path.ends_with(SETTINGS_FILE);
        let identity = get_identity(path);
        let is_changed = |dependency: &PathBuf| dependency.starts_with(path) || dependency.starts_with(&identity);
        let stale = self.views.extract_if(.., |_, view| everything || view.dependencies.iter().any(is_changed));
        self.unpublished.extend(stale.map(|(document, _)| document));
        self.unpublished.insert(path.to_owned());
    }

    /// Notes that the set of files has changed, so that a header may have another host.
    pub fn invalidate_hosts(&mut self) {
        let hosts = std::mem::take(&mut self.hosts);
        let stale = self.views.extract_if(.., |document, _| hosts.contains_key(document));
        self.unpublished.extend(stale.map(|(document, _)| document));
    }

    /// Notes that any file on disk may have changed.
    pub fn invalidate_all(&mut self) {
        self.hosts.clear();
        self.unpublished.extend(std::mem::take(&mut self.views).into_keys());
    }

    /// The check of an open shader, done now if it is out of date.
    pub fn get_view(&mut self, path: &Path) -> Option<Rc<View>> {
        if let Some(view) = self.views.get(path) {
            return Some(view.clone());
        }
        self.documents.0.get(path).filter(|_| !path.ends_with(SETTINGS_FILE))?;
        let view = Rc::new(self.check_in_context(path)?);
        self.views.insert(path.to_owned(), view.clone());
        Some(view)
    }

    fn check_in_context(&mut self, path: &Path) -> Option<View> {
        let text = &self.documents.0.get(path)?.text;
        if text.contains("\nvoid main(") || project::has_entry_point(text) {
            return self.check(path, &self.documents, false);
        }
        if path.is_relative() {
            return self.check(path, &self.documents, true);
        }
        let in_host = |this: &Self, host: &Path| {
            let mut view = this.check(host, &this.documents, false)?;
            view.file = view.snapshot.file_of(path)?;
            view.snapshot.analysis.narrow_to(path);
            Some(view)
        };
        match self.hosts.get(path) {
            Some(None) => return self.check(path, &self.documents, true),
            Some(Some(host)) if let Some(view) = in_host(self, host) => return Some(view),
            _ => {}
        }
        let host = self.find_host(path);
        let view = host.as_ref().and_then(|host| in_host(self, host));
        self.hosts.insert(path.to_owned(), host);
        view.or_else(|| self.check(path, &self.documents, true))
    }

    /// Checks the file or document with the key `path`, as `files` have it.
    pub fn check(&self, path: &Path, files: &dyn Files, is_header: bool) -> Option<View> {
        let text = files.read(path).ok()?;
        let source_path = self.documents.get_source_path(path);
        let (mut settings, settings_error) = match SettingsCache::default().settings_for(source_path, files) {
            Ok(settings) => (settings, None),
            Err(error) => (Settings::default(), Some(error)),
        };
        if is_header {
            settings = settings.for_lone_header();
        }
        let source = Source { name: &source_path.to_string_lossy(), text: &text };
        let mut analysis = Analysis::tolerant(source, &settings, files);
        settings.apply_to(&mut analysis.report);
        if path.is_relative() && !source_path.parent().is_some_and(Path::is_dir) {
            // The document is on another file system, where its includes may well exist.
            analysis.report.retain(|message| message.code != Code::INCLUDE_FAILED.id());
        }
        let mut dependencies = BTreeSet::from([path.to_owned(), get_identity(path)]);
        for file in analysis.dependencies.iter().chain(&settings.file) {
            dependencies.extend([normalize(file), resolve_symlinks(file)]);
        }
        let mut paths = vec![Some(path.to_owned())];
        for (_, file) in analysis.checked.context.sources.files().skip(1) {
            paths.push((!file.name.starts_with('<')).then(|| self.get_key(&resolve_symlinks(file.name.as_ref()))));
        }
        let snapshot = Snapshot::new(analysis, paths, self.client.encoding);
        let root = path.to_owned();
        Some(View { snapshot, file: FileId::default(), settings, settings_error, root, dependencies })
    }

    /// The one path by which the client is told of the file with this `identity`: that of its open document, or else
    /// the one below a root as the client spells that root.
    pub fn get_key(&self, identity: &Path) -> PathBuf {
        if let Some((key, _)) = self.documents.find(identity) {
            return key.clone();
        }
        let below_root = |root: &PathBuf| Some(root.join(identity.strip_prefix(resolve_symlinks(root)).ok()?));
        self.roots.iter().find_map(below_root).unwrap_or_else(|| identity.to_owned())
    }

    /// The files that the checks of the open documents depend on.
    pub fn get_dependencies(&self) -> BTreeSet<PathBuf> {
        let paths = self.views.values().flat_map(|view| &view.dependencies);
        paths.filter(|path| path.is_absolute()).cloned().collect()
    }

    /// The open documents, then the other files of the workspace and of the project that `near` is in.
    pub fn list_files(&self, near: Option<&Path>, coverage: Coverage) -> FileList {
        let mut roots = self.roots.clone();
        if let Some(near) = near.filter(|near| near.is_absolute() && !roots.iter().any(|root| near.starts_with(root))) {
            let project = near.ancestors().skip(1).find(|parent| self.documents.exists(&parent.join(SETTINGS_FILE)));
            let directory = project.or(near.parent()).filter(|directory| directory.parent().is_some());
            roots.extend(directory.map(Path::to_owned));
        }
        let mut list = FileList::collect(&roots, coverage);
        list.paths.retain(|path| !self.documents.0.contains_key(path));
        let open = self.documents.0.iter().filter(|(_, document)| document.is_in_workspace());
        list.paths.splice(..0, open.map(|(key, _)| key.clone()));
        list.paths.retain(|path| !path.ends_with(SETTINGS_FILE));
        list
    }

    /// The first whole shader that includes `header`, preferring open ones.
    fn find_host(&self, header: &Path) -> Option<PathBuf> {
        let cache = SettingsCache::default();
        let settings = |path: &Path| Some(cache.settings_for(path, &self.documents).unwrap_or_default());
        let mut shaders = self.list_files(Some(header), Coverage::Shaders);
        shaders.paths.retain(|path| path.is_absolute());
        let includers = Includers::among(shaders, &settings, &self.documents);
        let host = includers.of(header).first().cloned();
        if host.is_none() {
            self.warn_of_search_errors(&includers.errors);
        }
        host
    }

    pub fn warn_of_search_errors(&self, errors: &[String]) {
        let warning = errors.first().map(|error| format!("the search of the workspace is incomplete: {error}"));
        self.warnings.borrow_mut().extend(warning);
    }

    /// Takes the edits of each file by its key. A client that supports versions rejects the result if it is stale.
    pub fn create_edit(&self, edits: impl IntoIterator<Item = (PathBuf, Vec<TextEdit>)>) -> WorkspaceEdit {
        if !self.client.document_changes {
            let changes = edits.into_iter().map(|(key, edits)| (self.documents.uri(&key), edits));
            return WorkspaceEdit { changes: Some(changes.collect()), ..WorkspaceEdit::default() };
        }
        let create_change = |(key, edits): (PathBuf, Vec<TextEdit>)| {
            let text_document = lsp::OptionalVersionedTextDocumentIdentifier {
                version: self.documents.0.get(&key).map(|document| document.version),
                text_document_identifier: lsp::TextDocumentIdentifier { uri: self.documents.uri(&key) },
            };
            let edits = edits.into_iter().map(lsp::Edit::TextEdit).collect();
            lsp::DocumentChange::TextDocumentEdit(lsp::TextDocumentEdit { text_document, edits })
        };
        let document_changes = Some(edits.into_iter().map(create_change).collect());
        WorkspaceEdit { document_changes, ..WorkspaceEdit::default() }
    }

    /// The text of a file as the compiler reads it, or nothing if it cannot be read.
    pub fn read_source(&self, path: &Path) -> String {
        strip_byte_order_mark(&self.documents.read(path).unwrap_or_default()).to_owned()
    }

    /// Converts offsets in the file `key`, which start after any byte-order mark, as the compiler's do.
    pub fn get_ranges(&self, key: &Path, offsets: impl IntoIterator<Item = Range<usize>>) -> Vec<lsp::Range> {
        let text = self.documents.read(key).unwrap_or_default();
        let start = text.len() - strip_byte_order_mark(&text).len();
        let lines = Lines::new(&text, self.client.encoding);
        offsets.into_iter().map(|bytes| lines.range(start + bytes.start..start + bytes.end)).collect()
    }

    pub fn location(&self, snapshot: &Snapshot, location: &FileRange) -> Option<Location> {
        Some(Location { uri: self.documents.uri(snapshot.path(location.file)?), range: snapshot.range(location) })
    }
}
