//! A trace for people: each line of source as it runs, with what it gave below it.

use std::fmt::Display;
use std::io::{self, Write};

use glslc_rs::Location;
use glslc_rs::trace::{Event, Step, Traced};

use super::History;
use crate::render::origin::Origin;

/// An abridged loop keeps so many iterations at each end.
const KEPT: u32 = 2;
/// Leaving out fewer would save little.
const LEAST_LEFT_OUT: u32 = 3;
/// In bytes. Of a longer line, only the part that runs is shown.
const LONGEST_LINE: usize = 120;

pub fn write(out: &mut impl Write, history: &History<'_>, is_full: bool) -> io::Result<()> {
    let History { traced, pixel: [x, y], size, fragments, color } = history;
    writeln!(
        out,
        "pixel {x},{y} of {}x{} (row {} from the top of the image)",
        size.width,
        size.height,
        Origin::of(&traced.program).get_row_from_top(*y, size.height)
    )?;
    for (steps, number) in fragments.iter().zip(1..) {
        if fragments.len() > 1 {
            writeln!(out, "fragment {number} of {}", fragments.len())?;
        }
        Printer { out, traced, is_full, file: "", shown: None, callers: Vec::new(), loops: Vec::new() }.steps(steps)?;
    }
    if fragments.is_empty() && color.is_some() {
        writeln!(out, "no triangle covers it, so the fragment shader does not run")?;
    }
    color.map_or(Ok(()), |[red, green, blue, alpha]| writeln!(out, "in the image: {red}, {green}, {blue}, {alpha}"))
}

/// The line that holds a location, without its indentation.
fn excerpt(text: &str, at: usize) -> &str {
    let before = &text[text.ceil_char_boundary(at.saturating_sub(LONGEST_LINE))..at];
    let start =
        before.rfind(['\n', '\r']).map_or(if before.len() == at { 0 } else { at }, |end| at - before.len() + end + 1);
    let line = &text[start..text.floor_char_boundary(at + LONGEST_LINE)];
    line.split(['\n', '\r']).next().unwrap_or_default().trim()
}

/// Passes over steps until the start of this iteration of the current loop.
fn skip_to_iteration<'s, 'a>(steps: &'s [Step<'a>], iteration: u32) -> &'s [Step<'a>] {
    let mut inner_loops = 0;
    let found = steps.iter().position(|step| {
        inner_loops += i32::from(step.event == Event::Loop) - i32::from(step.event == Event::EndLoop);
        inner_loops == 0 && step.event == Event::Iteration && step.count == iteration
    });
    &steps[found.unwrap_or(steps.len())..]
}

/// A line's number and text.
type Line<'a> = (usize, &'a str);

struct Printer<'a, W> {
    out: &'a mut W,
    traced: &'a Traced,
    is_full: bool,
    /// That of the last line printed.
    file: &'a str,
    /// The line that the next values belong to.
    shown: Option<Line<'a>>,
    /// That of each call in progress.
    callers: Vec<Option<Line<'a>>>,
    /// The number of iterations of each loop in progress.
    loops: Vec<u32>,
}

impl<'a, W: Write> Printer<'a, W> {
    fn steps(&mut self, mut steps: &[Step<'_>]) -> io::Result<()> {
        while let Some((step, rest)) = steps.split_first() {
            let last_left_out = self.loops.last().map_or(0, |count| count.saturating_sub(KEPT));
            let is_long = !self.is_full && last_left_out >= KEPT + LEAST_LEFT_OUT;
            if is_long && step.event == Event::Iteration && step.count == KEPT + 1 {
                self.heading(format_args!("iterations {} to {last_left_out} left out", step.count))?;
                steps = skip_to_iteration(rest, last_left_out + 1);
            } else {
                self.step(step)?;
                steps = rest;
            }
        }
        Ok(())
    }

    fn step(&mut self, step: &Step<'_>) -> io::Result<()> {
        let values: Vec<_> = self.traced.values(step).iter().map(ToString::to_string).collect();
        let function = self.traced.function(step).unwrap_or_default();
        match step.event {
            Event::Start => values.iter().try_for_each(|value| writeln!(self.out, "input {value}"))?,
            Event::End => values.iter().try_for_each(|value| writeln!(self.out, "output {value}"))?,
            Event::Line | Event::Break | Event::Continue | Event::Return => self.source(step)?,
            Event::Assign | Event::Branch | Event::Test => self.result(step, values.join(", "))?,
            Event::Discard => self.result(step, "discarded")?,
            Event::Call => {
                self.result(step, format_args!("call {function}({})", values.join(", ")))?;
                self.callers.push(self.shown.take());
            }
            Event::Result => {
                self.shown = self.callers.pop().flatten();
                self.result(step, format_args!("{function} returns {}", values.concat()).to_string().trim_end())?;
            }
            Event::Loop => {
                self.result(step, format_args!("{} iteration{}", step.count, if step.count == 1 { "" } else { "s" }))?;
                self.loops.push(step.count);
            }
            Event::Iteration => self.heading(format_args!("iteration {}", step.count))?,
            Event::LastTest => self.heading("last test")?,
            Event::EndLoop => (_, self.shown) = (self.loops.pop(), None),
        }
        Ok(())
    }

    fn row(&mut self, gutter: impl Display, outdent: usize, text: impl Display) -> io::Result<()> {
        let indent = 2 * (self.callers.len() + self.loops.len()) - outdent;
        writeln!(self.out, "{gutter:>5} | {:indent$}{text}", "")
    }

    fn heading(&mut self, text: impl Display) -> io::Result<()> {
        self.shown = None;
        self.row("", 2, format_args!("-- {text}"))
    }

    fn result(&mut self, step: &Step<'_>, text: impl Display) -> io::Result<()> {
        self.source(step)?;
        self.row("", 0, format_args!("=> {text}"))
    }

    fn source(&mut self, step: &Step<'_>) -> io::Result<()> {
        let Some(location @ Location { file, line, bytes, .. }) = self.traced.location(step) else { return Ok(()) };
        let text = excerpt(self.traced.text(location), bytes.start);
        if self.shown.replace((*line, text)) == Some((*line, text)) {
            return Ok(());
        }
        if std::mem::replace(&mut self.file, file) != file {
            writeln!(self.out, "{file}:")?;
        }
        self.row(line, 0, text.replace(char::is_control, " "))
    }
}
