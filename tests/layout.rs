//! Keeps `docs/architecture.md` and the source in step, and the imports free of cycles.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};

/// The segments of a module's or an item's path, from the root of the crate.
type Segments = Vec<String>;

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().filter(|&extension| extension == "rs").map(|_| path.to_owned())),
    }
}

/// The text of each file in `src`, by its module.
fn read_modules() -> BTreeMap<Segments, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let read_module = |file: PathBuf| {
        let name = file.strip_prefix(&root).unwrap().with_extension("");
        let segments = name.iter().map(|segment| segment.to_str().unwrap().to_owned());
        let module = segments.filter(|it| !["lib", "main", "mod", "glslc-rs"].contains(&&**it)).collect();
        (module, fs::read_to_string(&file).unwrap())
    };
    sources(&root).into_iter().map(read_module).collect()
}

fn append_segment(path: &mut Segments, segment: &syn::Ident) {
    match segment.to_string().as_str() {
        "crate" => path.truncate(usize::from(path.first().is_some_and(|top| top == "bin"))),
        "super" => drop(path.pop()),
        "self" => {}
        name => path.push(name.to_owned()),
    }
}

/// The paths that one file names. An item of another crate seems to lie within the file itself.
#[derive(Default)]
struct References {
    /// The module, inline or not, that is being visited.
    scope: Segments,
    imports: Vec<Segments>,
    /// Those in expressions, types, patterns and macros.
    inline_paths: Vec<Segments>,
}

impl References {
    fn add_imports(&mut self, tree: &syn::UseTree, mut path: Segments) {
        match tree {
            syn::UseTree::Path(step) => {
                append_segment(&mut path, &step.ident);
                self.add_imports(&step.tree, path);
            }
            syn::UseTree::Group(group) => group.items.iter().for_each(|item| self.add_imports(item, path.clone())),
            syn::UseTree::Name(syn::UseName { ident }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                append_segment(&mut path, ident);
                self.imports.push(path);
            }
            syn::UseTree::Glob(_) => self.imports.push(path),
        }
    }

    /// Any other path starts with a name that the file defines or imports.
    fn add_inline_path<'a>(&mut self, segments: impl Iterator<Item = &'a syn::Ident>) {
        let mut segments = segments.peekable();
        if segments.peek().is_some_and(|&first| ["crate", "super", "self"].iter().any(|root| first == root)) {
            let mut path = self.scope.clone();
            segments.for_each(|segment| append_segment(&mut path, segment));
            self.inline_paths.push(path);
        }
    }

    /// A macro's tokens have no grammar, so each run of identifiers joined by `::` counts as a path.
    fn add_macro_paths(&mut self, tokens: TokenStream) {
        let (mut segments, mut colon_count) = (Vec::new(), 0);
        for token in tokens {
            if matches!(&token, TokenTree::Punct(punctuation) if punctuation.as_char() == ':') {
                colon_count += 1;
                continue;
            }
            if std::mem::take(&mut colon_count) != 2 {
                self.add_inline_path(std::mem::take(&mut segments).iter());
            }
            match token {
                TokenTree::Ident(segment) => segments.push(segment),
                TokenTree::Group(group) => self.add_macro_paths(group.stream()),
                _ => {}
            }
        }
        self.add_inline_path(segments.iter());
    }
}

impl Visit<'_> for References {
    fn visit_item_use(&mut self, import: &syn::ItemUse) {
        self.add_imports(&import.tree, self.scope.clone());
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        self.scope.push(module.ident.to_string());
        visit::visit_item_mod(self, module);
        self.scope.pop();
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.add_inline_path(path.segments.iter().map(|segment| &segment.ident));
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_macro_paths(call.tokens.clone());
    }
}

/// The module that defines an item, behind any that only pass it on.
fn find_definer<'a>(path: &'a [String], files: &'a BTreeMap<Segments, References>) -> &'a [String] {
    let (module, rest) = path.split_at((0..=path.len()).rfind(|&end| files.contains_key(&path[..end])).unwrap());
    let is_origin = |import: &&Segments| import.last() == rest.first() && !path.starts_with(import);
    files[module].imports.iter().find(is_origin).map_or(module, |origin| find_definer(origin, files))
}

/// Pairs of modules with the same parent, of which the first refers to the second.
type Dependencies = BTreeSet<(Segments, Segments)>;

fn find_dependencies(modules: &BTreeMap<Segments, String>) -> Dependencies {
    let mut files = BTreeMap::new();
    for (module, text) in modules {
        let mut references = References { scope: module.clone(), ..References::default() };
        references.visit_file(&syn::parse_file(text).unwrap());
        files.insert(module.clone(), references);
    }
    let mut pairs = Dependencies::new();
    for (module, references) in &files {
        for path in references.imports.iter().chain(&references.inline_paths) {
            let other = find_definer(path, &files);
            let first_difference = module.iter().zip(other).position(|(ours, theirs)| ours != theirs);
            pairs.extend(first_difference.map(|index| (module[..=index].to_vec(), other[..=index].to_vec())));
        }
    }
    pairs
}

fn list_documented_modules() -> Vec<&'static str> {
    let lines = include_str!("../docs/architecture.md").lines();
    let rows = lines.skip_while(|&line| line != "## Modules").skip(1).take_while(|line| !line.starts_with("## "));
    rows.filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect()
}

/// Those that go against the order of the documented modules.
fn keep_misordered(mut pairs: Dependencies) -> Dependencies {
    let listed = list_documented_modules();
    let get_rank = |module: &Segments| listed.iter().position(|&name| name == module[0]);
    pairs.retain(|(user, used)| get_rank(used) > get_rank(user));
    pairs
}

/// Those that lie on a cycle, or between two.
fn keep_cyclic(mut pairs: Dependencies) -> Dependencies {
    loop {
        let (users, used): (BTreeSet<_>, BTreeSet<_>) = pairs.iter().cloned().unzip();
        let previous_count = pairs.len();
        pairs.retain(|(first, second)| used.contains(first) && users.contains(second));
        if pairs.len() == previous_count {
            return pairs;
        }
    }
}

#[test]
fn modules_import_only_from_those_listed_before_them() {
    let modules = read_modules();
    let existing: BTreeSet<&str> = modules.keys().filter_map(|module| Some(module.first()?.as_str())).collect();
    assert_eq!(existing, list_documented_modules().into_iter().collect());
    assert_eq!(keep_misordered(find_dependencies(&modules)), Dependencies::new());
}

#[test]
fn no_imports_form_a_cycle() {
    assert_eq!(keep_cyclic(find_dependencies(&read_modules())), Dependencies::new());
}

#[test]
fn a_reference_is_found_wherever_it_stands() {
    for reference in [
        "use crate::runtime::Program;",
        "use super::runtime::{self as alias};",
        "fn f() { use crate::runtime::*; }",
        "fn f() { crate::runtime::run(); }",
        "fn f(_: Option<super::runtime::Program>) {}",
        "fn f() { let crate::Program { .. } = x; }",
        "impl crate::runtime::Trait for () {}",
        "fn f() { assert!([S { field: crate::Program::new() }]); }",
        "macro_rules! m { () => { $crate::runtime::run() }; }",
        "crate::runtime::call!();",
        "mod inner { type T = super::super::runtime::Program; }",
    ] {
        let files = [("", "pub use runtime::Program;"), ("limits", reference), ("runtime", "use crate::limits;")];
        let modules =
            files.map(|(name, text)| (name.split_terminator("::").map(String::from).collect(), text.to_owned()));
        let dependencies = find_dependencies(&modules.into());
        assert_eq!(keep_misordered(dependencies.clone()).len(), 1, "{reference}");
        assert_eq!(keep_cyclic(dependencies).len(), 2, "{reference}");
    }
}

/// `find_dependencies` ignores a module's parent, so an item that `mod.rs` defines or re-exports could hide a cycle.
#[test]
fn diagnostics_files_do_not_import_through_their_parent() {
    let modules = read_modules();
    let is_child = |path: &Segments| path.len() > 1 && path[0] == "diagnostics";
    for (module, text) in modules.iter().filter(|(module, _)| is_child(module)) {
        let mut references = References { scope: module.clone(), ..References::default() };
        references.visit_file(&syn::parse_file(text).unwrap());
        for path in references.imports.iter().chain(&references.inline_paths).filter(|path| is_child(path)) {
            assert!(modules.contains_key(&path[..2]), "{module:?} imports {path:?}");
        }
    }
}
