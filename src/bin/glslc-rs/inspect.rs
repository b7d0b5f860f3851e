//! `glslc-rs inspect`.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use glslc_rs::{BlockInfo, Member, ObjectFile, Reflection, Shape};

use crate::failure::{CommandResult, Failure};
use crate::output;

#[derive(Args)]
pub struct Inspect {
    /// An object file; `-` is standard input
    #[arg(value_name = "FILE", default_value = "out.bin")]
    file: PathBuf,
    /// Print JSON, not a table
    #[arg(long)]
    json: bool,
}

/// The first bytes are enough to reject any other kind of file, however long it is.
fn read_if_object(mut input: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.by_ref().take(4).read_to_end(&mut bytes)?;
    if ObjectFile::is_object(&bytes) {
        input.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// Reads an object file, where `-` is standard input.
pub fn read_object(path: &Path) -> CommandResult<ObjectFile> {
    let read = match path == "-" {
        true => read_if_object(std::io::stdin()),
        false => std::fs::File::open(path).and_then(read_if_object),
    };
    let bytes = read.map_err(|error| Failure::file("read", path, error))?;
    ObjectFile::parse(bytes).map_err(|error| Failure::file("read", path, error))
}

impl Inspect {
    pub fn run(&self) -> CommandResult {
        let object = read_object(&self.file)?;
        let unreadable = |error| Failure::file("read", &self.file, error);
        let (reflection, options) = (object.reflection().map_err(unreadable)?, object.options().map_err(unreadable)?);
        let text = if self.json {
            let (targets, has_source, settings) = (object.targets(), object.has_source(), options.settings());
            let all = serde_json::json!({
                "targets": targets, "has_source": has_source, "settings": settings, "reflection": reflection,
            });
            format!("{all:#}\n")
        } else {
            let usual = glslc_rs::Options::default().settings();
            let mut settings = options.settings();
            settings.retain(|name, value| usual.get(name) != Some(value) && !name.starts_with("sampler."));
            let mut summary = summary(&object, &reflection);
            summary.extend(settings.into_iter().map(|(name, value)| [name, value]));
            table(&summary) + "\n" + &table(&interface(&reflection))
        };
        output::print(text.as_bytes())
    }
}

fn table<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> String {
    let widths: [usize; COLUMNS] = std::array::from_fn(|n| rows.iter().map(|row| row[n].len()).max().unwrap_or(0));
    let line = |row: &[String; COLUMNS]| {
        // A name can be longer than `format!` pads.
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:0$}  ", width.min(60))).collect();
        cells.trim_end().replace(char::is_control, "?") + "\n"
    };
    rows.iter().map(line).collect()
}

fn list(items: &[impl ToString]) -> String {
    if items.is_empty() {
        "none".to_owned()
    } else {
        items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
    }
}

fn summary(object: &ObjectFile, reflection: &Reflection) -> Vec<[String; 2]> {
    let whether = |it_is: bool| if it_is { "yes" } else { "no" }.to_owned();
    let mut rows = vec![
        ("stages", list(&reflection.stages)),
        ("code", list(&object.targets())),
        ("source", if object.has_source() { "stored" } else { "stripped" }.to_owned()),
        ("side effects", list(&reflection.side_effects)),
    ];
    if let Some([x, y, z]) = reflection.work_group_size {
        rows.extend([
            ("work group", format!("{x} x {y} x {z}")),
            ("shared bytes", reflection.shared_bytes.to_string()),
        ]);
    } else if reflection.stages.contains(&glslc_rs::Stage::Fragment) {
        rows.extend([
            ("discards", whether(reflection.discards)),
            ("writes depth", whether(reflection.writes_depth)),
            ("needs derivatives", whether(reflection.needs_derivatives)),
        ]);
    }
    rows.into_iter().map(|(name, value)| [name.to_owned(), value]).collect()
}

type TableRow = [String; 4];

fn row(kind: &str, name: &str, type_name: &str, details: impl IntoIterator<Item = String>) -> TableRow {
    let details: Vec<String> = details.into_iter().filter(|detail| !detail.is_empty()).collect();
    [kind.to_owned(), name.to_owned(), type_name.to_owned(), details.join(", ")]
}

fn detail(label: &str, value: Option<u32>) -> String {
    value.map(|value| format!("{label} {value}")).unwrap_or_default()
}

fn only_if(it_is: bool, text: &str) -> String {
    if it_is { text.to_owned() } else { String::new() }
}

fn type_name(shape: Option<Shape>, lengths: impl IntoIterator<Item = Option<u32>>) -> String {
    let brackets = lengths.into_iter().map(|length| length.map_or("[]".to_owned(), |length| format!("[{length}]")));
    shape.map_or("struct".to_owned(), |shape| shape.to_string()) + &brackets.collect::<String>()
}

fn interface(reflection: &Reflection) -> Vec<TableRow> {
    let mut rows = vec![row("KIND", "NAME", "TYPE", ["DETAILS".to_owned()])];
    let at = |location| [detail("location", Some(location))];
    rows.extend(reflection.attributes.iter().map(|it| row("attribute", &it.name, &it.type_name, at(it.location))));
    for it in &reflection.varyings {
        rows.push(row("varying", &it.name, &it.type_name, [format!("words {}", list(&it.words))]));
    }
    rows.extend(reflection.outputs.iter().map(|it| row("output", &it.name, &it.type_name, at(it.location))));
    for it in &reflection.uniforms {
        rows.push(row("uniform", &it.name, &type_name(Some(it.shape), it.length.map(Some)), []));
    }
    for (kind, textures) in [("sampler", &reflection.samplers), ("image", &reflection.images)] {
        for it in textures {
            let glslc_rs::SamplerState { format, min_filter, mag_filter, mip_filter, wrap, .. } = it.state;
            let state = format!("min {min_filter:?}, mag {mag_filter:?}, mip {mip_filter:?}, wrap {wrap:?}");
            let state = only_if(kind == "sampler", &state.to_lowercase());
            let details = [detail("binding", it.binding), format.to_string(), state, only_if(!it.is_used, "unused")];
            rows.push(row(kind, &it.name, &it.type_name, details));
        }
    }
    reflection.uniform_blocks.iter().for_each(|block| add_block(&mut rows, "uniform block", block));
    reflection.storage_blocks.iter().for_each(|block| add_block(&mut rows, "storage block", block));
    for it in &reflection.counters {
        let details = [detail("binding", Some(it.binding)), detail("offset", Some(it.offset))];
        rows.push(row("counter", &it.name, "atomic_uint", details));
    }
    for it in &reflection.subroutines {
        rows.push(row("subroutine", &it.name, "", [it.stage.to_string(), detail("index", Some(it.index))]));
    }
    rows
}

fn add_block(rows: &mut Vec<TableRow>, kind: &str, block: &BlockInfo) {
    let details =
        [detail("binding", block.binding), detail("size", Some(block.size)), only_if(!block.is_used, "unused")];
    rows.push(row(kind, &block.name, "", details));
    add_members(rows, "  ", &block.members);
}

fn add_members(rows: &mut Vec<TableRow>, indent: &str, members: &[Member]) {
    for member in members {
        let details = [
            detail("offset", Some(member.offset)),
            detail("array stride", member.dimensions.last().map(|innermost| innermost.stride)),
            detail("matrix stride", Some(member.matrix_stride).filter(|&stride| stride > 0)),
            only_if(member.row_major, "row-major"),
        ];
        let type_name = type_name(member.shape, member.dimensions.iter().map(|dimension| dimension.length));
        rows.push(row("", &format!("{indent}{}", member.name), &type_name, details));
        add_members(rows, &format!("{indent}  "), &member.members);
    }
}
