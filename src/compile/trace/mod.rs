//! Records what the fragment shader does for one pixel. This serves `glslc-rs trace`, and may change in any release.

mod value;

use std::sync::Arc;

pub use self::value::{Named, Value};
use super::Options;
use super::linked_program::{LinkedProgram, link_sources};
use crate::diagnostics::{Location, Report};
use crate::frontend::Linked;
use crate::language::Stage;
use crate::preprocess::{Includes, Source};
use crate::runtime::reflection::BlockInfo;
use crate::runtime::{Program, Result};
use crate::translate::resources::BUFFER_DESCRIPTOR_BYTES;
pub use crate::translate::trace::Event;
use crate::translate::trace::{LANE_BITS, LOG_HEADER_WORDS, Site, Tracer, first_word};

/// The storage block to bind [`Traced::new_log`] to.
pub const LOG_BLOCK: &str = "<trace>";
/// Keeps offsets into the log below 2 GiB.
const MAX_LOG_BYTES: u32 = 1 << 30;

/// A program whose fragment shader writes a log, with what it takes to read that.
#[derive(Debug)]
pub struct Traced {
    pub program: Program,
    linked: Arc<Linked>,
    sites: Vec<Site>,
    locations: Vec<Option<Location>>,
    capacity: usize,
}

/// One thing that the shader did.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub event: Event,
    /// How many iterations a `Loop` had, or which of them an `Iteration` is, counting from 1.
    pub count: u32,
    site: u32,
    words: &'a [u32],
}

impl Traced {
    pub fn compile(
        sources: &[Source<'_>],
        options: &Options,
        includes: &dyn Includes,
        pixel: [u32; 2],
        log_bytes: u32,
    ) -> Result<Self> {
        let mut layout = link_sources(sources, options, includes)?;
        let linked = layout.parts[0].clone();
        let capacity = log_bytes.min(MAX_LOG_BYTES) / 4;
        let tracer = Tracer::new(pixel, capacity);
        tracer.descriptor.set(layout.resources.reserve(BUFFER_DESCRIPTOR_BYTES));
        let mut parts = LinkedProgram::from_layout(layout).specialize_parts(options, Some(&tracer))?;
        let sites = tracer.sites.into_inner();
        let longest_record = 1 + sites.iter().map(|site| site.words).max().unwrap_or(0);
        parts.reflection.storage_blocks.push(BlockInfo {
            name: LOG_BLOCK.to_owned(),
            binding: None,
            size: 4 * (capacity + (LOG_HEADER_WORDS + longest_record) as u32),
            padding: 0,
            members: Vec::new(),
            is_used: true,
            descriptor: tracer.descriptor.get(),
        });
        let locations = Report::locate(&linked.context.sources, sites.iter().map(|site| site.span));
        let program = Program::new(parts);
        Ok(Self { program, linked, sites, locations, capacity: capacity as usize })
    }

    /// Zeroed memory for the log of one frame.
    pub fn new_log(&self) -> Vec<u32> {
        vec![0; self.program.reflection().storage_blocks.last().map_or(0, |block| block.size as usize / 4)]
    }

    /// Whether records were dropped. That also stops the run as if it were cancelled.
    pub fn is_full(log: &[u32]) -> bool {
        log[1] != 0
    }

    /// The steps of each fragment that was shaded at the pixel, in the order of drawing.
    pub fn fragments<'a>(&self, log: &'a [u32]) -> Vec<Vec<Step<'a>>> {
        let (mut fragments, mut of_lane) = (Vec::<Vec<Step>>::new(), [0; 1 << LANE_BITS]);
        let (records, mut at) = (&log[LOG_HEADER_WORDS..], 0);
        while at < self.capacity.min(log[0] as usize) {
            let (number, lane) = (records[at] as usize >> LANE_BITS, records[at] as usize % of_lane.len());
            let Site { event, words, .. } = self.sites[number];
            if event == Event::Start {
                of_lane[lane] = fragments.len();
                fragments.push(Vec::new());
            }
            let step = Step { event, count: 0, site: number as u32, words: &records[at + 1..][..words] };
            if !self.is_missed_case(&step) {
                fragments[of_lane[lane]].push(step);
            }
            at += 1 + words;
        }
        fragments.iter_mut().for_each(|steps| self.count_iterations(steps));
        fragments
    }

    fn site(&self, step: &Step<'_>) -> &Site {
        &self.sites[step.site as usize]
    }

    fn first_word(&self, step: &Step<'_>) -> &str {
        first_word(&self.linked.context, self.site(step).span)
    }

    /// To its author, a `switch` jumps straight to its label.
    fn is_missed_case(&self, step: &Step<'_>) -> bool {
        step.event == Event::Branch && step.words == [0] && self.first_word(step) != "if"
    }

    fn count_iterations(&self, steps: &mut [Step<'_>]) {
        // The start of each open loop, and of its latest iteration.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for at in 0..steps.len() {
            match (steps[at].event, open.last_mut()) {
                (Event::Loop, _) => open.push((at, at)),
                (Event::Iteration, Some((start, latest))) => {
                    steps[*start].count += 1;
                    (steps[at].count, *latest) = (steps[*start].count, at);
                }
                (Event::Test, Some(&mut (start, latest)))
                    if steps[at].words == [0] && self.first_word(&steps[start]) != "do" =>
                {
                    steps[start].count -= 1;
                    steps[latest].event = Event::LastTest;
                }
                (Event::EndLoop, _) => _ = open.pop(),
                _ => {}
            }
        }
    }

    pub fn location(&self, step: &Step<'_>) -> Option<&Location> {
        self.locations[step.site as usize].as_ref()
    }

    /// The whole text of the file that holds a location.
    pub fn text(&self, location: &Location) -> &str {
        &self.linked.context.sources.file(location.source).text
    }

    /// The function of a `Call` or a `Result`.
    pub fn function(&self, step: &Step<'_>) -> Option<&str> {
        self.site(step).function.map(|name| self.linked.name(name))
    }

    /// What the step shows. A condition or a result has no name.
    pub fn values(&self, step: &Step<'_>) -> Vec<Named<'_>> {
        let modules = self.linked.modules.iter().filter(|module| module.stage == Stage::Fragment);
        let read =
            modules.flat_map(|module| value::read(&self.linked, &module.types, &self.site(step).slots, step.words));
        read.collect()
    }
}
