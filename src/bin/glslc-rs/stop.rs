//! What ends a frame early: the timeout, or a change to a watched file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use glslc_rs::Cancel;

use crate::failure::Failure;

const POLL: Duration = Duration::from_millis(25);

/// The later ones override the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    TimedOut,
    Changed,
}

pub struct Stop {
    pub cancel: Cancel,
    timeout: Option<Duration>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    reason: Option<Reason>,
    /// Set while a frame is being drawn.
    frame_start: Option<Instant>,
    /// When the inputs were last unwatched. A file that is newer may have changed after it was read.
    reload_time: Option<SystemTime>,
    watched: BTreeMap<PathBuf, Version>,
}

type Version = Option<(SystemTime, u64)>;

fn version_of(path: &Path) -> Version {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Marks the end of a frame when it is dropped.
pub struct FrameTimer<'a>(&'a Stop);

impl Drop for FrameTimer<'_> {
    fn drop(&mut self) {
        self.0.state().frame_start = None;
    }
}

impl Stop {
    /// It lasts as long as the process, like the thread that monitors it.
    pub fn new(timeout: Option<Duration>, is_watching: bool) -> &'static Self {
        let state = Mutex::new(State { reload_time: Some(SystemTime::now()), ..State::default() });
        let stop: &Self = Box::leak(Box::new(Self { cancel: Cancel::new(), timeout, state }));
        if timeout.is_some() || is_watching {
            std::thread::spawn(move || stop.monitor());
        }
        stop
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn raise(&self, state: &mut State, reason: Reason) {
        state.reason = state.reason.max(Some(reason));
        self.cancel.cancel();
    }

    fn monitor(&self) -> ! {
        loop {
            std::thread::sleep(POLL);
            let mut state = self.state();
            if state.frame_start.zip(self.timeout).is_some_and(|(start, limit)| start.elapsed() > limit) {
                self.raise(&mut state, Reason::TimedOut);
            }
            if state.watched.iter().any(|(path, version)| version_of(path) != *version) {
                self.raise(&mut state, Reason::Changed);
            }
        }
    }

    pub fn reason(&self) -> Option<Reason> {
        self.state().reason
    }

    pub fn start_frame(&self) -> FrameTimer<'_> {
        self.state().frame_start = Some(Instant::now());
        FrameTimer(self)
    }

    /// Why a frame was cancelled.
    pub fn failure(&self) -> Failure {
        match self.timeout.filter(|_| self.reason() == Some(Reason::TimedOut)) {
            Some(limit) => Failure::invalid(format_args!(
                "timed out: the frame was not finished after {limit:?}, and was not written"
            )),
            None => Failure::invalid("an input changed before the frame was finished"),
        }
    }

    pub fn watch(&self, paths: &[PathBuf]) {
        let mut state = self.state();
        for path in paths {
            let version = *state.watched.entry(path.clone()).or_insert_with(|| version_of(path));
            // An include is watched only after it has been read.
            if let Some((modified, _)) = version
                && state.reload_time < Some(modified)
                && modified <= SystemTime::now()
            {
                self.raise(&mut state, Reason::Changed);
            }
        }
    }

    /// After a change, nothing is watched and frames can be drawn again.
    pub fn wait_for_change(&self) {
        while self.reason() < Some(Reason::Changed) {
            std::thread::sleep(POLL);
        }
        // An editor may take several steps to save.
        std::thread::sleep(POLL);
        let mut state = self.state();
        state.watched.clear();
        self.cancel.reset();
        state.reason = None;
        state.reload_time = Some(SystemTime::now());
    }
}
