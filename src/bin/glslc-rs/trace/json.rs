//! A trace as one JSON object, with a line for each step.

use std::io::{self, Write};

use glslc_rs::trace::{Event, Named, Step, Traced};
use serde::Serialize;
use serde_json::json;

use super::History;

#[derive(Serialize)]
struct Record<'a> {
    event: Event,
    #[serde(flatten)]
    location: Option<Location<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    function: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    values: Vec<Named<'a>>,
}

#[derive(Serialize)]
struct Location<'a> {
    file: &'a str,
    line: usize,
    column: usize,
}

fn record<'a>(traced: &'a Traced, step: &Step<'_>) -> Record<'a> {
    Record {
        event: step.event,
        location: traced.location(step).map(|at| Location { file: &at.file, line: at.line, column: at.column }),
        function: traced.function(step),
        count: matches!(step.event, Event::Loop | Event::Iteration).then_some(step.count),
        values: traced.values(step),
    }
}

pub fn write(out: &mut impl Write, history: &History<'_>) -> io::Result<()> {
    let History { traced, pixel, size, fragments, color } = history;
    let (pixel, size, color) = (json!(pixel), json!([size.width, size.height]), json!(color));
    write!(out, r#"{{"pixel":{pixel},"size":{size},"color":{color},"fragments":["#)?;
    let separators = || std::iter::once("\n").chain(std::iter::repeat(",\n"));
    for (steps, separator) in fragments.iter().zip(separators()) {
        write!(out, "{separator}[")?;
        for (step, separator) in steps.iter().zip(separators()) {
            out.write_all(separator.as_bytes())?;
            serde_json::to_writer(&mut *out, &record(traced, step))?;
        }
        write!(out, "\n]")?;
    }
    writeln!(out, "]}}")
}
