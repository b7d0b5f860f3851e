//! `-fshader-stage`, which applies to the files after it.

use clap::ArgMatches;
use glslc_rs::Stage;

#[derive(Default)]
pub struct FileStages {
    /// For each file, the stage in the nearest flag before it.
    pub by_file: Vec<Option<Stage>>,
    /// From a flag after the last file. It applies to files that have no other stage.
    pub trailing: Option<Stage>,
}

impl FileStages {
    /// `matches` has the arguments `files` and `shader_stage`.
    pub fn new(matches: &ArgMatches) -> Self {
        let flag_indices = matches.indices_of("shader_stage").into_iter().flatten();
        let stages = matches.get_many::<Stage>("shader_stage").into_iter().flatten().copied();
        let mut flags = flag_indices.zip(stages).peekable();
        let mut current = None;
        let mut by_file = Vec::new();
        for file_index in matches.indices_of("files").into_iter().flatten() {
            while let Some((_, stage)) = flags.next_if(|&(flag_index, _)| flag_index < file_index) {
                current = Some(stage);
            }
            by_file.push(current);
        }
        Self { by_file, trailing: flags.last().map(|(_, stage)| stage) }
    }
}
