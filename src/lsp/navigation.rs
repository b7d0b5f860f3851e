//! Definitions, references and highlights.

use std::collections::BTreeMap;

use gen_lsp_types::{DocumentHighlight, DocumentHighlightKind, Location, ReferenceContext};

use super::search::Search;
use super::snapshot::{Cursor, Entity, Mention};
use super::workspace::{View, Workspace};
use crate::diagnostics::FileRange;
use crate::hir::Target;

pub fn find_definition(workspace: &Workspace, cursor: Cursor<'_>) -> Option<Location> {
    let snapshot = cursor.snapshot;
    if let Some(file) = cursor.include() {
        return workspace.location(snapshot, &FileRange { file, bytes: 0..0 });
    }
    let declared = *snapshot.declarations(&cursor.mention()?.entity).first()?;
    workspace.location(snapshot, &snapshot.written(declared)?.1)
}

/// The overloads of a built-in function count as one.
fn is_same(a: &Entity, b: &Entity) -> bool {
    match (a, b) {
        (Entity::Code(Target::BuiltinFunction(a, _)), Entity::Code(Target::BuiltinFunction(b, _))) => a == b,
        _ => a == b,
    }
}

pub fn find_highlights(cursor: Cursor<'_>) -> Option<Vec<DocumentHighlight>> {
    let (snapshot, entity) = (cursor.snapshot, cursor.mention()?.entity);
    let highlight = |mention: Mention| {
        let location =
            snapshot.sources().locate_spelling(mention.span).filter(|location| location.file == cursor.file)?;
        let kind = if mention.declares { DocumentHighlightKind::Write } else { DocumentHighlightKind::Read };
        Some((location.bytes.start, DocumentHighlight { range: snapshot.range(&location), kind: Some(kind) }))
    };
    let found: BTreeMap<_, _> =
        snapshot.mentions().filter(|mention| is_same(&mention.entity, &entity)).filter_map(highlight).collect();
    Some(found.into_values().collect())
}

pub fn find_references(
    workspace: &Workspace,
    view: &View,
    cursor: Cursor<'_>,
    context: &ReferenceContext,
) -> Option<Vec<Location>> {
    let snapshot = cursor.snapshot;
    let entity = cursor.mention()?.entity;
    if snapshot.declarations(&entity).iter().all(|&span| snapshot.written(span).is_none()) {
        // No file declares it, so it connects this shader with no other.
        let mentions = snapshot.mentions().filter(|mention| is_same(&mention.entity, &entity));
        let spellings = mentions.filter_map(|mention| snapshot.written(mention.span));
        let locations: BTreeMap<_, _> =
            spellings.map(|(path, range)| ((path, range.bytes.start), workspace.location(snapshot, &range))).collect();
        return locations.into_values().collect();
    }
    let search = Search::run(workspace, view, cursor, None)?;
    workspace.warn_of_search_errors(&search.errors);
    let mut locations = Vec::new();
    for (identity, occurrences) in &search.occurrences {
        let key = workspace.get_key(identity);
        let uri = workspace.documents.uri(&key);
        let listed =
            occurrences.values().filter(|occurrence| context.include_declaration || !occurrence.is_declaration);
        let ranges = workspace.get_ranges(&key, listed.map(|occurrence| occurrence.bytes.clone()));
        locations.extend(ranges.into_iter().map(|range| Location { uri: uri.clone(), range }));
    }
    Some(locations)
}
