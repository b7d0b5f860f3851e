//! `glslc-rs check`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use clap::Args;
use glslc_rs::project::{self, Disk, Includers};
use glslc_rs::{Report, Source};
use rayon::prelude::*;

use crate::failure::{self, CommandResult};
use crate::inputs::{Shaders, SourceFlags};
use crate::stage_flags::FileStages;

/// Files checked before their reports are shown, which bounds the memory that reports hold.
const BATCH: usize = 256;

#[derive(Args)]
pub struct Check {
    /// The shaders; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also link the files into one program
    #[arg(long)]
    link: bool,
    #[command(flatten)]
    source: SourceFlags,
    /// By the directory that was searched.
    #[arg(skip)]
    includers: Mutex<HashMap<PathBuf, Includers>>,
}

impl Check {
    pub fn run(mut self, stages: FileStages) -> CommandResult {
        self.source.stages = stages;
        let show =
            |checked: CommandResult<(Shaders, Report)>| checked.and_then(|(shaders, report)| shaders.show(report));
        if self.link || self.files.len() == 1 {
            return show(self.check(&self.files, 0));
        }
        // Errors in the settings come first, and once.
        self.files.iter().try_for_each(|path| self.source.settings(path).map(drop))?;
        let check_file = |index: usize| self.check(&self.files[index..=index], index);
        let file_count = self.files.len();
        let batches = (0..file_count)
            .step_by(BATCH)
            .map(|start| (start..file_count.min(start + BATCH)).into_par_iter().map(check_file).collect::<Vec<_>>());
        failure::all(batches.flatten().map(show))
    }

    fn check(&self, files: &[PathBuf], first_index: usize) -> CommandResult<(Shaders, Report)> {
        let shaders = self.source.load(files, first_index)?;
        let (sources, options) = (shaders.sources(), &shaders.settings.source);
        let report = match self.link {
            true => glslc_rs::check_linked(&sources, options, &shaders.includes()),
            false if is_header(&shaders) => self.check_header(&shaders),
            false => glslc_rs::check(sources[0], options, &shaders.includes()),
        };
        Ok((shaders, report))
    }

    /// Looks for a shader that includes the header in the project, or else below the current directory or the header's.
    fn check_header(&self, header: &Shaders) -> Report {
        let path = project::normalize(&header.paths[0]);
        let project = header.settings.file.as_deref().and_then(Path::parent).map(Path::to_owned);
        let current = std::env::current_dir().ok().filter(|current| path.starts_with(current));
        let root = project.or(current).or_else(|| path.parent().map(Path::to_owned)).unwrap_or_default();
        let settings = |path: &Path| self.source.try_settings(path).ok();
        let mut searched = self.includers.lock().unwrap_or_else(PoisonError::into_inner);
        let includers = searched.entry(root).or_insert_with_key(|root| Includers::search(root, &settings, &Disk));
        let host = includers.of(&path).first().and_then(|host| Some((host.clone(), settings(host)?)));
        let search_errors = includers.errors.clone();
        drop(searched);
        project::check_header(header.sources()[0], &header.settings, host, &search_errors)
    }
}

/// An entry point may also come from a macro or an include.
fn is_header(shaders: &Shaders) -> bool {
    let source = shaders.sources()[0];
    let options = &shaders.settings.source;
    if !project::is_header(source, options) {
        return false;
    }
    match glslc_rs::preprocess(source, options, &shaders.includes()) {
        Ok(listing) => project::is_header(Source { text: &listing.text, ..source }, options),
        Err(_) => true,
    }
}
