//! Options as named settings: those of the source and of the compiler here, the pipeline's in `state::settings`.
//! Object files store the names, so none may ever change its meaning.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use super::Options;
use crate::runtime::{Error, Result};
use crate::state::Pipeline;
use crate::state::settings::{Fields, Setting, SettingError, fields, format_fields, set_field};

impl Options {
    /// Destructures without `..`, so that a new field cannot be left out of object files.
    fn compiler_fields(&mut self) -> Fields<'_> {
        let Self { source, pipeline: _, target: _, optimize, contract, interleave } = self;
        fields! {
            "vulkan": &mut source.vulkan, "std140_buffers": &mut source.std140_buffers,
            "optimize": optimize, "contract": contract, "interleave": interleave,
        }
    }

    /// All that the code depends on, once the source is preprocessed and the target chosen.
    pub fn settings(&self) -> BTreeMap<String, String> {
        let mut settings = self.pipeline.to_settings();
        settings.extend(format_fields(self.clone().compiler_fields()));
        settings
    }

    /// Changes one option by its name, as in a configuration file. A failure changes nothing.
    ///
    /// ```
    /// let mut options = glslc_rs::Options::default();
    /// options.set("sampler.albedo.wrap", "clamp")?;
    /// options.set("color.0.blend", "alpha")?;
    /// assert_eq!(options.pipeline.colors[0].blend, Some(glslc_rs::Blend::ALPHA));
    /// # Ok::<(), glslc_rs::Error>(())
    /// ```
    pub fn set(&mut self, name: &str, value: &str) -> Result {
        let mut changed = self.clone();
        changed.set_in_place(name, value)?;
        *self = changed;
        Ok(())
    }

    pub(crate) fn set_in_place(&mut self, name: &str, value: &str) -> Result {
        let Err(error) = self.apply_setting(name, value) else { return Ok(()) };
        let cause = match error {
            SettingError::UnknownName => format!("{error}; {}", suggest_names(name)),
            _ => error.to_string(),
        };
        Err(Error::Options(format!("cannot set `{name}` to `{value}`: {cause}")))
    }

    fn apply_setting(&mut self, name: &str, value: &str) -> std::result::Result<(), SettingError> {
        let source = &mut self.source;
        match name {
            "target" => self.target = parse_value(value)?,
            "stage" => source.stage = Some(parse_value(value)?),
            "version" => source.version = Some(parse_value(value)?),
            "lenient" => source.lenient.parse_text(value)?,
            "preamble" => source.preamble.parse_text(value)?,
            _ if let Some(macro_name) = name.strip_prefix("define.") => {
                source.defines.retain(|(defined, _)| defined != macro_name);
                source.defines.push((macro_name.to_owned(), value.to_owned()));
            }
            _ => match set_field(self.compiler_fields(), name, value) {
                Err(SettingError::UnknownName) => self.pipeline.apply_setting(name, value)?,
                result => result?,
            },
        }
        Ok(())
    }
}

fn parse_value<T: FromStr<Err: Display>>(text: &str) -> std::result::Result<T, SettingError> {
    text.parse::<T>().map_err(|error| SettingError::InvalidValue(error.to_string()))
}

/// Every name that `Options::set` takes, with `N` and `NAME` for the parts that vary.
fn list_names() -> Vec<String> {
    let mut names: Vec<String> = Options::default().compiler_fields().into_iter().map(|(name, _)| name).collect();
    names.extend(Pipeline::list_setting_names());
    names.extend(["target", "stage", "version", "lenient", "preamble", "define.NAME"].map(String::from));
    names
}

/// Lists the names in the group of `name`, or else those with its last part, or else all.
fn suggest_names(name: &str) -> String {
    let names = list_names();
    let join = |is_listed: &dyn Fn(&str) -> bool| {
        let quoted: Vec<String> =
            names.iter().filter(|known| is_listed(known)).map(|known| format!("`{known}`")).collect();
        quoted.join(", ")
    };
    let group = name.split('.').next().unwrap_or(name);
    let in_group = join(&|known| known.split_once('.').is_some_and(|(known_group, _)| known_group == group));
    if !in_group.is_empty() {
        return format!("those of `{group}` are {in_group}");
    }
    let with_same_field = join(&|known| known.rsplit('.').next() == name.rsplit('.').next());
    if !with_same_field.is_empty() {
        return format!("did you mean {with_same_field}?");
    }
    format!("the settings are {}", join(&|_| true))
}
