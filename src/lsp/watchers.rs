//! Asks the client to report changes to the files that open documents depend on.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, FileSystemWatcher, GlobPattern, LspNotificationMethod};
use serde_json::json;

use super::transport::send_request;
use super::uri::to_uri;
use super::workspace::Workspace;

const METHOD: LspNotificationMethod<'_> = LspNotificationMethod::WorkspaceDidChangeWatchedFiles;

/// Files that may become a dependency: settings, and shaders that may include an open header.
const WORKSPACE_PATTERNS: [&str; 2] = [
    "**/glslc-rs.toml",
    "**/*.{glsl,glslh,glsli,glslinc,vert,vs,vsh,glslv,tesc,tcs,tese,tes,geom,gs,gsh,glslg,frag,fs,fsh,glslf,comp,csh}",
];

#[derive(Default)]
pub struct Watchers {
    /// The id of the current registration, and the dependencies that it covers.
    registration: Option<(u32, BTreeSet<PathBuf>)>,
}

impl Watchers {
    /// Replaces the registration if there is a dependency that it does not cover.
    pub fn update(&mut self, workspace: &Workspace) -> io::Result<()> {
        if !workspace.client.file_watchers {
            return Ok(());
        }
        let dependencies = workspace.get_dependencies();
        if self.registration.as_ref().is_some_and(|(_, watched)| dependencies.is_subset(watched)) {
            return Ok(());
        }
        let old_id = self.registration.as_ref().map(|(id, _)| *id);
        let id = old_id.map_or(0, |id| id + 1);
        let options =
            lsp::DidChangeWatchedFilesRegistrationOptions { watchers: create_watchers(workspace, &dependencies) };
        let registration = lsp::Registration {
            id: format!("files-{id}"),
            method: METHOD.as_str().to_owned(),
            register_options: Some(json!(options)),
        };
        send_request::<lsp::RegistrationRequest>(lsp::RegistrationParams { registrations: vec![registration] })?;
        self.registration = Some((id, dependencies));
        let Some(old_id) = old_id else { return Ok(()) };
        let obsolete = lsp::Unregistration { id: format!("files-{old_id}"), method: METHOD.as_str().to_owned() };
        send_request::<lsp::UnregistrationRequest>(lsp::UnregistrationParams { unregisterations: vec![obsolete] })
    }
}

fn create_watchers(workspace: &Workspace, dependencies: &BTreeSet<PathBuf>) -> Vec<FileSystemWatcher> {
    let mut paths: BTreeSet<&Path> = dependencies.iter().map(PathBuf::as_path).collect();
    // When a directory is deleted or moved, clients report it alone, without its files.
    let is_below_root = |path: &&Path| workspace.roots.iter().any(|root| path.starts_with(root) && path != root);
    paths.extend(dependencies.iter().flat_map(|path| path.ancestors().filter(is_below_root)));
    let patterns = paths.into_iter().map(|path| create_pattern(workspace, path));
    let patterns = WORKSPACE_PATTERNS.into_iter().map(String::from).map(GlobPattern::Pattern).chain(patterns);
    patterns.map(|glob_pattern| FileSystemWatcher { glob_pattern, kind: None }).collect()
}

fn create_pattern(workspace: &Workspace, path: &Path) -> GlobPattern {
    let escape = |path: &Path| globset::escape(&path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
    let root = workspace.roots.iter().map(PathBuf::as_path).find(|root| path.starts_with(root));
    let base = root.or_else(|| path.ancestors().skip(1).find(|parent| parent.is_dir()));
    match base.and_then(|base| Some((base, path.strip_prefix(base).ok()?))) {
        Some((base, relative)) if workspace.client.relative_patterns => {
            lsp::RelativePattern { base_uri: to_uri(base).into(), pattern: escape(relative) }.into()
        }
        // Clients differ in whether they match a plain pattern with the absolute or the relative path.
        Some((_, relative)) if root.is_some() => GlobPattern::Pattern(format!("**/{}", escape(relative))),
        _ => GlobPattern::Pattern(escape(path)),
    }
}
