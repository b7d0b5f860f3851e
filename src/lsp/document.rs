//! The files that the editor has open.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use gen_lsp_types::{TextDocumentContentChangeEvent as Change, Uri};
use line_index::WideEncoding;

use super::text::Lines;
use super::uri::to_uri;
use crate::project::{Disk, Files, resolve_symlinks};

pub struct Document {
    /// As the client spells it.
    pub uri: Uri,
    pub version: i32,
    pub text: String,
    /// The path that gives it a stage, settings and includes. For a file, it is the document's key.
    pub source_path: PathBuf,
    /// The result of `get_identity` when it was opened.
    pub identity: PathBuf,
}

/// What all the paths of one file have in common. A document that is not a file has only its key.
pub fn get_identity(key: &Path) -> PathBuf {
    if key.is_absolute() { resolve_symlinks(key) } else { key.to_owned() }
}

impl Document {
    /// Whether it is part of the workspace, unlike a revision from version control, for example.
    pub fn is_in_workspace(&self) -> bool {
        self.identity.is_absolute() || self.uri.0.starts_with("untitled:")
    }

    pub fn apply(&mut self, change: Change, encoding: Option<WideEncoding>) {
        match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => self.text = whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let lines = Lines::new(&self.text, encoding);
                let [start, end] =
                    [part.range.start, part.range.end].map(|position| lines.offset(&self.text, position));
                self.text.replace_range(start..end.max(start), &part.text);
            }
        }
    }
}

/// By key. As `Files`, they take precedence over the disk.
#[derive(Default)]
pub struct Documents(pub BTreeMap<PathBuf, Document>);

impl Documents {
    /// The document of the file at `path` with its key, by whichever path it was opened.
    pub fn find(&self, path: &Path) -> Option<(&PathBuf, &Document)> {
        self.0.get_key_value(path).or_else(|| {
            let identity = get_identity(path);
            self.0.iter().find(|(_, document)| document.identity == identity)
        })
    }

    pub fn uri(&self, path: &Path) -> Uri {
        self.0.get(path).map_or_else(|| to_uri(path), |document| document.uri.clone())
    }

    pub fn get_source_path<'a>(&'a self, key: &'a Path) -> &'a Path {
        self.0.get(key).map_or(key, |document| &document.source_path)
    }
}

impl Files for Documents {
    fn exists(&self, path: &Path) -> bool {
        Disk.exists(path) || self.find(path).is_some()
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        self.find(path).map_or_else(|| Disk.read(path), |(_, document)| Ok(document.text.clone()))
    }
}
