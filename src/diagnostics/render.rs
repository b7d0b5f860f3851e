//! A report as text for people, with excerpts of the source.

use std::fmt;
use std::ops::Range;

use codespan_reporting::diagnostic as codespan;
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::{self, termcolor::Buffer};
use cranelift_entity::PrimaryMap;

use super::code::Severity;
use super::report::{Location, Message, Report, ReportedFile};
use super::source_map::FileId;

/// The source of a longer line is not shown: minified shaders would fill the screen with every message.
const MAX_SHOWN_LINE_LENGTH: usize = 1000;

/// A file as one `#line` directive numbers it.
#[derive(Clone, Copy, PartialEq)]
struct View<'a> {
    name: &'a str,
    file: FileId,
    shift: isize,
}

struct Views<'a>(&'a PrimaryMap<FileId, ReportedFile>);

impl<'a> Views<'a> {
    fn create_view(&self, location: &'a Location) -> View<'a> {
        let file = location.source;
        let shift = location.line as isize - self.0[file].line_index(location.bytes.start) as isize;
        View { name: &location.file, file, shift }
    }

    fn can_show(&self, location: &Location) -> bool {
        let file = &self.0[location.source];
        let lines = file.line_index(location.bytes.start)..=file.line_index(location.bytes.end);
        // codespan panics on the line after `#line 0`.
        location.line > 0 && lines.into_iter().all(|line| get_line_bytes(file, line).len() <= MAX_SHOWN_LINE_LENGTH)
    }
}

fn get_line_bytes(file: &ReportedFile, line: usize) -> Range<usize> {
    let start = |line: usize| file.line_starts().get(line).copied().unwrap_or(file.text.len());
    start(line)..start(line + 1)
}

impl<'a, 'r: 'a> Files<'a> for Views<'r> {
    type FileId = View<'r>;
    type Name = &'r str;
    type Source = &'r str;

    fn name(&self, view: View<'r>) -> Result<&'r str, Error> {
        Ok(view.name)
    }

    fn source(&self, view: View<'r>) -> Result<&'r str, Error> {
        Ok(&self.0[view.file].text)
    }

    fn line_index(&self, view: View<'r>, offset: usize) -> Result<usize, Error> {
        Ok(self.0[view.file].line_index(offset))
    }

    fn line_number(&self, view: View<'r>, line: usize) -> Result<usize, Error> {
        Ok(line.saturating_add_signed(view.shift))
    }

    fn line_range(&self, view: View<'r>, line: usize) -> Result<Range<usize>, Error> {
        Ok(get_line_bytes(&self.0[view.file], line))
    }
}

fn to_codespan<'a>(message: &'a Message, views: &Views<'a>) -> codespan::Diagnostic<View<'a>> {
    let severity =
        if message.severity == Severity::Error { codespan::Severity::Error } else { codespan::Severity::Warning };
    let mut diagnostic = codespan::Diagnostic::new(severity).with_code(message.code).with_message(&message.message);
    let own_label = message.labels.iter().find(|label| Some(&label.location) == message.location.as_ref());
    let primary =
        message.location.iter().map(|location| (location, own_label.map_or("", |label| &label.message), true));
    let others = message.labels.iter().filter(|&label| Some(label) != own_label);
    for (location, text, is_primary) in primary.chain(others.map(|label| (&label.location, &*label.message, false))) {
        if views.can_show(location) {
            let style = if is_primary { codespan::LabelStyle::Primary } else { codespan::LabelStyle::Secondary };
            diagnostic.labels.push(
                codespan::Label::new(style, views.create_view(location), location.bytes.clone()).with_message(text),
            );
        } else {
            diagnostic.notes.push(format!("at {location} {text}").trim_end().to_owned());
        }
    }
    diagnostic.notes.extend(message.notes.iter().map(|note| format!("note: {note}")));
    diagnostic.notes.extend(message.suggestions.iter().map(|fix| format!("help: {}", fix.message)));
    diagnostic
}

impl Report {
    /// The messages with excerpts of the source, and with ANSI colours if `color`.
    pub fn render(&self, color: bool) -> String {
        let (views, config) = (Views(&self.files), term::Config::default());
        let mut buffer = if color { Buffer::ansi() } else { Buffer::no_color() };
        for message in self.messages() {
            if term::emit_to_write_style(&mut buffer, &config, &views, &to_codespan(message, &views)).is_err() {
                return self.messages().iter().map(|message| format!("{message}\n")).collect();
            }
        }
        String::from_utf8_lossy(buffer.as_slice()).into_owned()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.render(false).trim_end())
    }
}

/// The same as `Display`, so that `unwrap` and `?` in `main` show the diagnostics.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Report {}

/// One line: `file:line:column: error: text`.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        write!(f, "{}: {}", if self.severity == Severity::Error { "error" } else { "warning" }, self.message)
    }
}

/// `file:line:column`.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}
