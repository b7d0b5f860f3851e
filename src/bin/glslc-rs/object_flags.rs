//! The flags that say what goes into an object file.

use std::path::PathBuf;

use clap::Args;
use glslc_rs::{Error, ObjectOptions, Options};

#[derive(Args)]
#[command(next_help_heading = "Object file")]
pub struct ObjectFlags {
    /// Compile a sampler for this state, such as `albedo,format=bgra8,filter=nearest,wrap=clamp`
    #[arg(long = "sampler", value_name = "NAME,FIELD=VALUE,...")]
    samplers: Vec<String>,
    /// Change a setting of the pipeline, such as `color.0.blend=alpha` or `depth.compare=less_equal`
    #[arg(long = "set", value_name = "NAME=VALUE")]
    settings: Vec<String>,
    /// Also write a C header, with which a program links the object and runs it without this library
    #[arg(long, value_name = "FILE", conflicts_with_all = ["separately", "preprocess", "assemble", "emit"])]
    pub header: Option<PathBuf>,
    /// What the names of symbols start with
    #[arg(long, value_name = "NAME", default_value = "shader")]
    prefix: String,
    /// Leave the source out; the file can then be linked, but not rendered
    #[arg(long)]
    strip_source: bool,
}

fn set(options: &mut Options, prefix: &str, assignment: &str) -> glslc_rs::Result {
    let malformed = || Error::Options(format!("expected NAME=VALUE, but found `{assignment}`"));
    let (name, value) = assignment.split_once('=').ok_or_else(malformed)?;
    options.set(&format!("{prefix}{name}"), value)
}

impl ObjectFlags {
    pub fn object_options(&self) -> ObjectOptions {
        ObjectOptions { prefix: self.prefix.clone(), strip_source: self.strip_source }
    }

    pub fn apply_to(&self, mut options: Options) -> glslc_rs::Result<Options> {
        for sampler in &self.samplers {
            let (name, fields) = sampler.split_once(',').ok_or_else(|| {
                Error::Options(format!("expected a name and a state, as in `albedo,wrap=clamp`, but found `{sampler}`"))
            })?;
            fields.split(',').try_for_each(|field| set(&mut options, &format!("sampler.{name}."), field))?;
        }
        self.settings.iter().try_for_each(|setting| set(&mut options, "", setting))?;
        Ok(options)
    }
}
