//! The flags that say how to read shaders, and the shaders that they load.

use std::path::{Path, PathBuf};

use clap::Args;
use glslc_rs::project::{self, Disk, FileIncludes, Files, Settings, SettingsCache, Warnings};
use glslc_rs::{ObjectFile, Report, Source, Stage, Version};

use crate::failure::{CommandResult, Failure};
use crate::messages::MessageFlags;
use crate::stage_flags::FileStages;

#[derive(Args)]
#[command(next_help_heading = "Source")]
pub struct SourceFlags {
    /// Search this directory for included files
    #[arg(short = 'I', value_name = "DIRECTORY")]
    include: Vec<PathBuf>,
    /// Define a macro, as 1 if there is no value
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// The version, whatever `#version` says: 330, 450core, 300es (-std=)
    #[arg(long = "std", value_name = "VERSION")]
    language_version: Option<Version>,
    /// The stage of the files after it, whatever they say: vertex, fragment, compute, ... (-fshader-stage=)
    #[arg(long, value_name = "STAGE")]
    shader_stage: Vec<Stage>,
    /// Whose GLSL to read: opengl or vulkan, with or without a version
    #[arg(long, value_name = "API", value_parser = is_vulkan)]
    target_env: Option<bool>,
    /// In Vulkan GLSL, assign a location to each input and output without one (-fauto-map-locations)
    #[arg(long, hide_short_help = true)]
    auto_map_locations: bool,
    /// Accept, with a warning, what shipped shaders rely on against the specification
    #[arg(long)]
    lenient: bool,
    /// Ignore glslc-rs.toml
    #[arg(long)]
    no_settings: bool,
    #[command(flatten)]
    pub messages: MessageFlags,
    #[arg(skip)]
    cache: SettingsCache,
    /// Which files each `shader_stage` applies to.
    #[arg(skip)]
    pub stages: FileStages,
}

fn is_vulkan(name: &str) -> Result<bool, &'static str> {
    match name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.') {
        "vulkan" => Ok(true),
        "opengl" | "opengl_compat" => Ok(false),
        _ => Err("expected `opengl`, `opengl_compat` or `vulkan`, with or without a version"),
    }
}

/// The files of one program, with the settings that they are read under: those of the first.
pub struct Shaders {
    pub paths: Vec<PathBuf>,
    /// Name and text.
    files: Vec<(String, String)>,
    pub settings: Settings,
    messages: MessageFlags,
}

impl SourceFlags {
    /// Reads `paths`, where `-` is standard input. `first_index` is the index of the first among the command's files.
    pub fn load(&self, paths: &[PathBuf], first_index: usize) -> CommandResult<Shaders> {
        let read = |path: &PathBuf| {
            let (name, text) = match path == "-" {
                true => ("<stdin>".to_owned(), project::read_text(std::io::stdin())),
                false => (path.to_string_lossy().into_owned(), Disk.read(path)),
            };
            match text.map_err(|error| Failure::file("read", path, error))? {
                text if ObjectFile::is_object(text.as_bytes()) => {
                    Err(Failure::file("read", path, "it is an object file, not a shader; try `inspect` or `render`"))
                }
                text => Ok((name, text)),
            }
        };
        let files = paths.iter().map(read).collect::<CommandResult<_>>()?;
        let mut settings = self.settings(paths.first().map_or(Path::new("-"), PathBuf::as_path))?;
        match self.stages.by_file.get(first_index..first_index + paths.len()).unwrap_or_default() {
            &[stage] => settings.source.stage = stage,
            stages => settings.source.stages = stages.to_vec(),
        }
        Ok(Shaders { paths: paths.to_vec(), files, settings, messages: self.messages.clone() })
    }

    /// Makes the next `load` read `glslc-rs.toml` again.
    pub fn clear_settings_cache(&mut self) {
        self.cache = SettingsCache::default();
    }

    /// Each path at which a settings file would apply to `shader`, whether or not one exists.
    pub fn list_settings_paths(&self, shader: &Path) -> Vec<PathBuf> {
        if self.no_settings {
            return Vec::new();
        }
        project::normalize(shader).ancestors().skip(1).map(|directory| directory.join(project::SETTINGS_FILE)).collect()
    }

    /// What `glslc-rs.toml` says about `path`, overridden by the flags.
    pub fn settings(&self, path: &Path) -> CommandResult<Settings> {
        self.try_settings(path).map_err(|error| {
            self.messages.print(&error);
            Failure::REPORTED_USAGE
        })
    }

    /// The same, without showing an error in the settings.
    pub fn try_settings(&self, path: &Path) -> Result<Settings, Report> {
        let mut settings = if self.no_settings { Settings::default() } else { self.cache.settings_for(path, &Disk)? };
        settings.has_dialect |= self.target_env.is_some();
        settings.include_directories.splice(..0, self.include.iter().cloned());
        for define in &self.define {
            let (name, body) = define.split_once('=').unwrap_or((define, "1"));
            settings.define(name, body);
        }
        let source = &mut settings.source;
        source.version = self.language_version;
        source.default_stage = self.stages.trailing.or(source.default_stage);
        source.vulkan = self.target_env.unwrap_or(source.vulkan);
        source.auto_map_locations = self.auto_map_locations;
        source.lenient |= self.lenient;
        settings.warnings = match (self.messages.no_warnings, self.messages.warnings_as_errors) {
            (true, _) => Warnings::Off,
            (false, true) => Warnings::Error,
            (false, false) => settings.warnings,
        };
        Ok(settings)
    }
}

impl Shaders {
    pub fn sources(&self) -> Vec<Source<'_>> {
        self.files.iter().map(|(name, text)| Source { name, text }).collect()
    }

    pub fn includes(&self) -> FileIncludes<'_> {
        FileIncludes::new(&Disk, &self.settings.include_directories)
    }

    /// Every file that a compilation with `includes` has depended on.
    pub fn files_read(&self, includes: &FileIncludes<'_>) -> Vec<PathBuf> {
        let shaders = self.paths.iter().filter(|path| *path != "-").cloned();
        shaders.chain(includes.included()).chain(self.settings.file.clone()).collect()
    }

    /// Shows `report` as the flags and settings ask, and fails if it then holds an error.
    pub fn show(&self, mut report: Report) -> CommandResult {
        self.settings.apply_to(&mut report);
        self.messages.print(&report);
        if report.has_errors() { Err(Failure::REPORTED) } else { Ok(()) }
    }

    /// Shows the errors of a compilation that failed.
    pub fn reject(&self, report: Report) -> Failure {
        self.show(report).err().unwrap_or(Failure::REPORTED)
    }
}
