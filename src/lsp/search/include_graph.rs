//! Which files may include which, in any `#if` branch. Files are nodes by their identity.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::lines::TokenLines;
use crate::lsp::document::get_identity;
use crate::lsp::text::strip_byte_order_mark;
use crate::lsp::workspace::Workspace;
use crate::preprocess::{IncludeRequest, Includes, TokenKind};
use crate::project::{self, Coverage, FileIncludes, Files, SettingsCache, has_shader_extension, resolve_symlinks};

/// How much of a file is read to tell whether it is binary.
const SNIFFED_BYTES: u64 = 512;

type Edges = BTreeMap<PathBuf, BTreeSet<PathBuf>>;

#[derive(Default)]
struct Node {
    /// The paths by which it was found, each of which may resolve its includes differently.
    paths: BTreeSet<PathBuf>,
    has_entry_point: bool,
    contains_name: bool,
}

#[derive(Default)]
pub struct IncludeGraph {
    nodes: BTreeMap<PathBuf, Node>,
    includes: Edges,
    includers: Edges,
    /// Each includer with the file name of an include that was not found. A build may have more include directories.
    unresolved: Vec<(PathBuf, OsString)>,
    /// The shaders with an `#include MACRO`, which may name any file.
    computed_includers: BTreeSet<PathBuf>,
    /// One message for each file or directory that could not be read.
    pub errors: Vec<String>,
}

/// Whether the file may be source code. Documentation may quote an `#include`, but is not compiled.
fn is_source_text(path: &Path) -> io::Result<bool> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if ["md", "rst", "html", "patch", "diff"].iter().any(|known| extension == *known) {
        return Ok(false);
    }
    Ok(!project::read_text(std::fs::File::open(path)?.take(SNIFFED_BYTES))?.contains('\0'))
}

fn find_reachable(edges: &Edges, start: impl IntoIterator<Item = PathBuf>) -> BTreeSet<PathBuf> {
    let mut pending: Vec<PathBuf> = start.into_iter().collect();
    let mut reached = BTreeSet::new();
    while let Some(file) = pending.pop() {
        if reached.insert(file.clone()) {
            pending.extend(edges.get(&file).into_iter().flatten().cloned());
        }
    }
    reached
}

impl IncludeGraph {
    /// Reads the workspace and the project of `near`, and records which files contain `name`.
    pub fn build(workspace: &Workspace, near: &Path, name: &str) -> Self {
        let files = workspace.list_files(Some(near), Coverage::AllFiles);
        let mut graph = Self { errors: files.errors, ..Self::default() };
        let settings = SettingsCache::default();
        let mut pending = files.paths;
        while let Some(path) = pending.pop() {
            match graph.add_file(workspace, &settings, &path, name) {
                Ok(included) => pending.extend(included),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => graph.errors.push(format!("{}: {error}", path.display())),
            }
        }
        graph.connect_unresolved_includes();
        graph
    }

    /// Returns the included files that are not yet nodes, which may be outside the workspace.
    fn add_file(
        &mut self,
        workspace: &Workspace,
        settings: &SettingsCache,
        path: &Path,
        name: &str,
    ) -> io::Result<Vec<PathBuf>> {
        let documents = &workspace.documents;
        let is_shader = has_shader_extension(path) || documents.0.contains_key(path);
        if !is_shader && !is_source_text(path)? {
            return Ok(Vec::new());
        }
        let identity = get_identity(path);
        let node = self.nodes.entry(identity.clone()).or_default();
        if !node.paths.insert(path.to_owned()) {
            return Ok(Vec::new());
        }
        let text = documents.read(path)?;
        let text = strip_byte_order_mark(&text);
        node.contains_name = text.contains(name);
        node.has_entry_point = (is_shader || text.contains("#version")) && project::has_entry_point(text);
        let source_path = documents.get_source_path(path);
        let settings = settings.settings_for(source_path, documents).unwrap_or_default();
        let preamble = if node.has_entry_point { &*settings.source.preamble } else { "" };
        let resolver = FileIncludes::new(documents, &settings.include_directories);
        for text in [preamble, text].into_iter().filter(|text| text.contains("include")) {
            for line in TokenLines::new(text).iter().filter(|line| line.get_directive() == Some("include")) {
                let included: String = match line.tokens.get(2).map(|token| token.kind) {
                    Some(TokenKind::String) => line.get_text(2).trim_matches('"').to_owned(),
                    Some(TokenKind::Less) => line.get_texts().skip(3).take_while(|&text| text != ">").collect(),
                    _ => {
                        self.computed_includers.extend(is_shader.then(|| identity.clone()));
                        continue;
                    }
                };
                let from = &source_path.to_string_lossy();
                if resolver.resolve(IncludeRequest { path: &included, angled: line.get_text(2) == "<", from }).is_err()
                {
                    let file_name = included.rsplit(['/', '\\']).next().unwrap_or_default();
                    self.unresolved.push((identity.clone(), file_name.into()));
                }
            }
        }
        let mut included: Vec<PathBuf> = resolver.included().iter().map(|file| resolve_symlinks(file)).collect();
        for file in &included {
            self.add_edge(&identity, file);
        }
        included.retain(|file| !self.nodes.contains_key(file));
        Ok(included.iter().map(|file| workspace.get_key(file)).collect())
    }

    fn add_edge(&mut self, includer: &Path, included: &Path) {
        self.includes.entry(includer.to_owned()).or_default().insert(included.to_owned());
        self.includers.entry(included.to_owned()).or_default().insert(includer.to_owned());
    }

    fn connect_unresolved_includes(&mut self) {
        let mut by_file_name: BTreeMap<OsString, Vec<PathBuf>> = BTreeMap::new();
        for (identity, node) in &self.nodes {
            for file_name in node.paths.iter().filter_map(|path| path.file_name()) {
                by_file_name.entry(file_name.to_owned()).or_default().push(identity.clone());
            }
        }
        for (includer, file_name) in std::mem::take(&mut self.unresolved) {
            for included in by_file_name.get(&file_name).into_iter().flatten() {
                self.add_edge(&includer, included);
            }
        }
    }

    /// The paths to check in order to see `files` in every context: shaders, and headers that nothing includes.
    pub fn find_roots(&self, files: impl IntoIterator<Item = PathBuf>) -> BTreeSet<PathBuf> {
        let start = files.into_iter().chain(self.computed_includers.iter().cloned());
        let mut roots = BTreeSet::new();
        for file in find_reachable(&self.includers, start) {
            let is_root = |node: &&Node| node.has_entry_point || !self.includers.contains_key(&file);
            roots.extend(self.nodes.get(&file).filter(is_root).into_iter().flat_map(|node| node.paths.clone()));
        }
        roots
    }

    /// `files`, and all that they may include.
    pub fn find_included(&self, files: impl IntoIterator<Item = PathBuf>) -> BTreeSet<PathBuf> {
        find_reachable(&self.includes, files)
    }

    pub fn find_shaders_with_name(&self) -> impl Iterator<Item = PathBuf> {
        let is_match = |(file, node): &(&PathBuf, &Node)| {
            node.contains_name && (node.has_entry_point || has_shader_extension(file))
        };
        self.nodes.iter().filter(is_match).map(|(file, _)| file.clone())
    }
}
