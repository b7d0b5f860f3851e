//! URIs, to and from paths.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::project::normalize;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The decoded path component of `uri`, whatever its scheme. That of `untitled:1` is relative.
pub fn get_path_component(uri: &Uri) -> PathBuf {
    let rest = uri.0.split_once(':').map_or(&*uri.0, |(_, rest)| rest);
    let rest = rest.split(['?', '#']).next().unwrap_or(rest);
    let path = rest.strip_prefix("//").map_or(rest, |rest| rest.trim_start_matches(|first| first != '/'));
    let path = percent_decode_str(path).decode_utf8_lossy();
    PathBuf::from(if cfg!(windows) { path.trim_start_matches('/') } else { &path })
}

/// The file that `uri` names, if it names one.
pub fn to_file_path(uri: &Uri) -> Option<PathBuf> {
    let (scheme, rest) = uri.0.split_once(':')?;
    let is_file = scheme.eq_ignore_ascii_case("file") && !rest.contains(['?', '#']);
    is_file.then(|| normalize(&get_path_component(uri)))
}

/// The key of a document: the absolute path of its file, or else a relative path that is unique to `uri`.
pub fn to_document_key(uri: &Uri) -> PathBuf {
    to_file_path(uri).unwrap_or_else(|| utf8_percent_encode(&uri.0, NON_ALPHANUMERIC).to_string().into())
}

pub fn to_uri(path: &Path) -> Uri {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    Uri(format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)))
}
