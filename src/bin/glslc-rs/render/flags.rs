//! The values of `render`'s flags.

use std::ops::Range;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use glslc_rs::{Filter, Framebuffer, MipFilter, SamplerState, Wrap};

#[derive(Clone, Copy)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    pub fn pixel_count(self) -> usize {
        self.width as usize * self.height as usize
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
        let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
        let (width, height) = sides.ok_or("expected a width and a height, such as 1280x720")?;
        Framebuffer::new(width, height).map_err(|error| error.to_string())?;
        Ok(Self { width, height })
    }
}

#[derive(Clone)]
pub struct UniformFlag {
    pub name: String,
    /// A double holds every value of every type of component.
    pub values: Vec<f64>,
}

impl FromStr for UniformFlag {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, values) = text.split_once('=').ok_or("expected NAME=V,V,...")?;
        let value = |text: &str| {
            let text = text.trim();
            let hexadecimal = || u32::from_str_radix(text.strip_prefix("0x")?, 16).ok().map(f64::from);
            let number = text.parse().ok().or_else(|| text.parse::<bool>().ok().map(f64::from)).or_else(hexadecimal);
            number.ok_or_else(|| format!("`{text}` is not a number"))
        };
        Ok(Self { name: name.trim().to_owned(), values: values.split(',').map(value).collect::<Result<_, _>>()? })
    }
}

#[derive(Clone)]
pub struct TextureFlag {
    pub name: String,
    pub path: PathBuf,
    filters: Option<(Filter, MipFilter)>,
    wrap: Option<Wrap>,
}

impl TextureFlag {
    /// Changes what the flag names.
    pub fn apply_to(&self, state: &mut SamplerState) {
        if let Some((filter, mip_filter)) = self.filters {
            (state.min_filter, state.mag_filter, state.mip_filter) = (filter, filter, mip_filter);
        }
        state.wrap = self.wrap.map_or(state.wrap, |wrap| [wrap; 3]);
    }
}

impl FromStr for TextureFlag {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, mut path) = text.split_once('=').ok_or("expected NAME=FILE")?;
        let (mut filter, mut wrap) = (None, None);
        // From the end, since a file's name may have commas too.
        while let Some((before, option)) = path.rsplit_once(',')
            && let Some((key, value)) = option.split_once('=').filter(|(_, value)| !value.contains('.'))
        {
            match key.trim() {
                "filter" => filter = filter.or(Some(value)),
                "wrap" => wrap = wrap.or(Some(value)),
                _ => return Err(format!("`{key}` is not an option of a texture: there are `filter` and `wrap`")),
            }
            path = before;
        }
        let filters = filter.map(|name| match name {
            "nearest" => Ok((Filter::Nearest, MipFilter::None)),
            "linear" => Ok((Filter::Linear, MipFilter::None)),
            "mipmap" => Ok((Filter::Linear, MipFilter::Linear)),
            _ => Err(format!("`{name}` is not a filter: choose nearest, linear or mipmap")),
        });
        let wrap = wrap.map(|name| match name {
            "repeat" => Ok(Wrap::Repeat),
            "clamp" => Ok(Wrap::Clamp),
            "mirror" => Ok(Wrap::Mirror),
            _ => Err(format!("`{name}` is not a way to wrap: choose repeat, clamp or mirror")),
        });
        Ok(Self {
            name: name.trim().to_owned(),
            path: path.into(),
            filters: filters.transpose()?,
            wrap: wrap.transpose()?,
        })
    }
}

/// `A..B`, or `A..=B` to include B.
pub fn frames(text: &str) -> Result<Range<u32>, &'static str> {
    let parse = || {
        let (start, end) = text.split_once("..")?;
        let (end, extra) = end.strip_prefix('=').map_or((end, 0), |last| (last, 1));
        Some(start.parse().ok()?..end.parse::<u32>().ok()?.checked_add(extra)?)
    };
    let frames = parse().ok_or("expected a range of frames, such as 0..60")?;
    if frames.is_empty() { Err("the range has no frames; A..B stops before B") } else { Ok(frames) }
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&number: &f64| number > 0.0 && number.is_finite()).ok_or("expected a number above zero")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    Duration::try_from_secs_f64(positive(text)?).map_err(|_| "that is too long")
}
