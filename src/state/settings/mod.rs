//! Pipeline state as named settings, such as `sampler.albedo.wrap_s=clamp`.
//!
//! Object files store these names, and the command line and the C API take them. So they are spelt out here, apart from
//! the names in Rust, and none may ever change its meaning. docs/object-format.md lists them.

mod error;
mod value;

use std::collections::BTreeMap;

use bytemuck::TransparentWrapper;

pub use self::error::SettingError;
pub use self::value::Setting;
use self::value::{ColorFormat, DepthFormat, SamplerFormat};
use super::{
    ColorState, DepthState, Format, MAX_COLORS, Pipeline, SamplerState, StencilFace, StencilState, VertexFormat,
};

/// The settings of one struct, by name.
pub type Fields<'a> = Vec<(String, &'a mut dyn Setting)>;

macro_rules! fields {
    ($($name:literal: $setting:expr),* $(,)?) => {
        vec![$(($name.to_owned(), $setting as &mut dyn $crate::state::settings::Setting)),*]
    };
}

pub(crate) use fields;

pub fn set_field(fields: Fields<'_>, name: &str, value: &str) -> Result<(), SettingError> {
    let (_, setting) = fields.into_iter().find(|(known, _)| known == name).ok_or(SettingError::UnknownName)?;
    setting.parse_text(value)
}

pub fn format_fields(fields: Fields<'_>) -> impl Iterator<Item = (String, String)> {
    fields.into_iter().map(|(name, setting)| (name, setting.to_text()))
}

fn add_prefix<'a>(prefix: &str, fields: Fields<'a>) -> Fields<'a> {
    fields.into_iter().map(|(name, setting)| (format!("{prefix}.{name}"), setting)).collect()
}

// Each of these takes its struct apart without `..`, so that a new field cannot be left out of object files.

fn sampler_fields(state: &mut SamplerState) -> Fields<'_> {
    let SamplerState { format, min_filter, mag_filter, mip_filter, wrap, compare, swizzle, depth_mode } = state;
    let [s, t, r] = wrap;
    fields! {
        "format": SamplerFormat::wrap_mut(format),
        "min_filter": min_filter, "mag_filter": mag_filter, "mip_filter": mip_filter,
        "wrap_s": s, "wrap_t": t, "wrap_r": r, "compare": compare, "swizzle": swizzle, "depth_mode": depth_mode,
    }
}

fn attribute_fields(VertexFormat { component, count }: &mut VertexFormat) -> Fields<'_> {
    fields! { "component": component, "count": count }
}

fn color_fields(ColorState { format, blend, write_mask }: &mut ColorState) -> Fields<'_> {
    fields! { "format": ColorFormat::wrap_mut(format), "blend": blend, "write_mask": write_mask }
}

fn depth_fields(DepthState { format, compare, write }: &mut DepthState) -> Fields<'_> {
    fields! { "format": DepthFormat::wrap_mut(format), "compare": compare, "write": write }
}

fn face_fields(face: &mut StencilFace) -> Fields<'_> {
    let StencilFace { compare, on_stencil_fail, on_depth_fail, on_pass, read_mask, write_mask } = face;
    fields! {
        "compare": compare, "on_stencil_fail": on_stencil_fail, "on_depth_fail": on_depth_fail,
        "on_pass": on_pass, "read_mask": read_mask, "write_mask": write_mask,
    }
}

fn stencil_fields(StencilState { front, back }: &mut StencilState) -> Fields<'_> {
    let mut fields = add_prefix("front", face_fields(front));
    fields.extend(add_prefix("back", face_fields(back)));
    fields
}

/// Those that exist whatever else is set.
fn pipeline_fields(pipeline: &mut Pipeline) -> Fields<'_> {
    let Pipeline { samplers: _, attributes: _, colors, depth, stencil, entries } = pipeline;
    fields! { "colors": colors, "depth": depth, "stencil": stencil, "entries": entries }
}

impl Pipeline {
    pub(crate) fn to_settings(&self) -> BTreeMap<String, String> {
        let mut pipeline = self.clone();
        let mut settings = BTreeMap::new();
        let mut add = |fields: Fields| settings.extend(format_fields(fields));
        add(pipeline_fields(&mut pipeline));
        for (name, state) in &mut pipeline.samplers {
            add(add_prefix(&format!("sampler.{name}"), sampler_fields(state)));
        }
        for (name, format) in &mut pipeline.attributes {
            add(add_prefix(&format!("attribute.{name}"), attribute_fields(format)));
        }
        for (index, color) in pipeline.colors.iter_mut().enumerate() {
            add(add_prefix(&format!("color.{index}"), color_fields(color)));
        }
        if let Some(depth) = &mut pipeline.depth {
            add(add_prefix("depth", depth_fields(depth)));
        }
        if let Some(stencil) = &mut pipeline.stencil {
            add(add_prefix("stencil", stencil_fields(stencil)));
        }
        settings
    }

    /// An error may leave the state partly changed.
    pub(crate) fn apply_setting(&mut self, name: &str, value: &str) -> Result<(), SettingError> {
        for name in expand_shorthand(name) {
            let (fields, field_name) = self.find_fields(&name)?;
            set_field(fields, field_name, value)?;
        }
        Ok(())
    }

    /// The fields of the state that `name` belongs to, which is created if it is absent, and the name among them.
    fn find_fields<'a>(&mut self, name: &'a str) -> Result<(Fields<'_>, &'a str), SettingError> {
        let (group, rest) = name.split_once('.').unwrap_or(("", name));
        Ok(match (group, rest.rsplit_once('.')) {
            ("sampler", Some((key, field))) => {
                (sampler_fields(self.samplers.entry(key.to_owned()).or_default()), field)
            }
            ("attribute", Some((key, field))) => {
                let format = self.attributes.entry(key.to_owned()).or_insert(VertexFormat::floats(4));
                (attribute_fields(format), field)
            }
            ("color", Some((key, field))) => {
                let index = key.parse::<usize>().ok().filter(|&index| index < MAX_COLORS);
                let index = index.ok_or(SettingError::InvalidColorIndex)?;
                self.colors.resize(self.colors.len().max(index + 1), Format::Rgba8.into());
                (color_fields(&mut self.colors[index]), field)
            }
            ("depth", _) => (depth_fields(self.depth.get_or_insert_default()), rest),
            ("stencil", _) => (stencil_fields(self.stencil.get_or_insert_default()), rest),
            _ => (pipeline_fields(self), name),
        })
    }

    /// Every name that [`Self::apply_setting`] takes, with `N` and `NAME` for the parts that vary.
    pub(crate) fn list_setting_names() -> Vec<String> {
        let mut names = Vec::new();
        let mut add = |fields: Fields| names.extend(fields.into_iter().map(|(name, _)| name));
        add(pipeline_fields(&mut Self::default()));
        add(add_prefix("color.N", color_fields(&mut Format::Rgba8.into())));
        add(add_prefix("depth", depth_fields(&mut DepthState::default())));
        add(add_prefix("stencil", stencil_fields(&mut StencilState::default())));
        add(add_prefix("sampler.NAME", sampler_fields(&mut SamplerState::default())));
        add(add_prefix("attribute.NAME", attribute_fields(&mut VertexFormat::floats(4))));
        names.extend(["sampler.NAME.filter", "sampler.NAME.wrap"].map(String::from));
        names
    }
}

/// The settings that `name` stands for; itself, unless it is a shorthand for several.
fn expand_shorthand(name: &str) -> Vec<String> {
    let (owner, field) = name.rsplit_once('.').unwrap_or(("", name));
    let qualify = |fields: &[&str]| fields.iter().map(|field| format!("{owner}.{field}")).collect();
    match field {
        "filter" if owner.starts_with("sampler.") => qualify(&["min_filter", "mag_filter"]),
        "wrap" if owner.starts_with("sampler.") => qualify(&["wrap_s", "wrap_t", "wrap_r"]),
        _ if owner == "stencil" => vec![format!("stencil.front.{field}"), format!("stencil.back.{field}")],
        _ => vec![name.to_owned()],
    }
}
