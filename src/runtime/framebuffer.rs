//! The memory that fragments are written to, and its division among threads.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::{Clear, Error, Program, Result};
use crate::limits::{MAX_BUFFER_BYTES, MAX_FRAMEBUFFER_SIZE};
use crate::stages::abi::{DEPTH_SURFACE, Destination, RawSurface, Rect, STENCIL_SURFACE, SURFACES};
use crate::state::{Format, MAX_COLORS, Usage};

/// Pixels in the caller's memory, row by row, from the lowest `gl_FragCoord.y` up.
#[derive(Debug)]
pub struct Surface<'a> {
    format: Format,
    bytes: &'a mut [u8],
    stride: Option<usize>,
}

impl<'a> Surface<'a> {
    /// Rows that follow one another without gaps. The memory may be of any plain type, such as `u8`, `u32` or `f32`.
    pub fn new<T: bytemuck::Pod>(format: Format, pixels: &'a mut [T]) -> Self {
        Self { format, bytes: bytemuck::cast_slice_mut(pixels), stride: None }
    }

    /// Puts the rows so many bytes apart.
    pub fn with_stride(self, bytes: usize) -> Self {
        Self { stride: Some(bytes), ..self }
    }
}

/// Colour, depth and stencil surfaces of one size, or a part of them. Nothing is drawn outside its region.
#[derive(Debug)]
pub struct Framebuffer<'a> {
    surfaces: [RawSurface; SURFACES],
    formats: [Option<Format>; SURFACES],
    size: [u32; 2],
    region: Rect,
    /// It has the only access to the region's pixels.
    pixels: PhantomData<&'a mut [u8]>,
}

// SAFETY: it stands for an exclusive borrow of its region's pixels.
unsafe impl Send for Framebuffer<'_> {}
// SAFETY: a shared reference reaches no pixels.
unsafe impl Sync for Framebuffer<'_> {}

impl<'a> Framebuffer<'a> {
    /// One without surfaces.
    pub fn new(width: u32, height: u32) -> Result<Self> {
        if width.max(height) > MAX_FRAMEBUFFER_SIZE {
            let message = format!("{width}x{height} exceeds the limit of {MAX_FRAMEBUFFER_SIZE} pixels a side");
            return Err(Error::OutOfRange(message));
        }
        let (surfaces, region) =
            ([RawSurface { pixels: std::ptr::null_mut(), stride: 0 }; _], Rect { x: 0, y: 0, width, height });
        Ok(Self { surfaces, formats: [None; _], size: [width, height], region, pixels: PhantomData })
    }

    /// Adds the next colour target.
    pub fn with_color(self, surface: Surface<'a>) -> Result<Self> {
        let free = self.formats[..MAX_COLORS].iter().position(Option::is_none);
        self.with(
            free.ok_or_else(|| Error::OutOfRange(format!("there can be only {MAX_COLORS} colour targets")))?,
            surface,
        )
    }

    /// Sets the depth surface. One of format `Depth24` holds the stencil too.
    pub fn with_depth(self, surface: Surface<'a>) -> Result<Self> {
        self.with(DEPTH_SURFACE, surface)
    }

    /// Sets the stencil surface, of format `R8Ui`.
    pub fn with_stencil(self, surface: Surface<'a>) -> Result<Self> {
        self.with(STENCIL_SURFACE, surface)
    }

    fn with(mut self, slot: usize, Surface { format, bytes, stride }: Surface<'a>) -> Result<Self> {
        let [width, height] = self.size.map(|side| side as usize);
        let row = width * format.bytes() as usize;
        let stride = stride.unwrap_or(row);
        let needed = height.checked_sub(1).map_or(0, |rows| rows.saturating_mul(stride).saturating_add(row));
        let what = || format!("{} of {width}x{height} {format} pixels", describe(slot));
        let usage = match slot {
            DEPTH_SURFACE => Usage::DEPTH,
            STENCIL_SURFACE => Usage::STENCIL,
            _ => Usage::COLOR,
        };
        if !format.supports(usage) {
            return Err(Error::Mismatch(format!("{} cannot have the format {format}", describe(slot))));
        } else if stride < row {
            return Err(Error::OutOfRange(format!("{} needs a stride of {row} bytes, but has {stride}", what())));
        } else if needed.max(stride) > MAX_BUFFER_BYTES {
            return Err(Error::OutOfRange(format!("{} exceeds the limit of {MAX_BUFFER_BYTES} bytes", what())));
        } else if bytes.len() < needed {
            return Err(Error::OutOfRange(format!("{} needs {needed} bytes, but has {}", what(), bytes.len())));
        }
        self.surfaces[slot] = RawSurface { pixels: bytes.as_mut_ptr(), stride: stride as u32 };
        self.formats[slot] = Some(format);
        Ok(self)
    }

    /// The width and height of the whole, even of a part.
    #[inline]
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The pixels that it can draw to. Coordinates are always those of the whole.
    #[inline]
    pub fn region(&self) -> Rect {
        self.region
    }

    /// The part within `area`, which acts as a scissor.
    #[inline]
    pub fn crop(&mut self, area: Rect) -> Framebuffer<'_> {
        self.part(area)
    }

    /// The caller must not use two parts that overlap, or a part and the whole.
    #[inline]
    pub(crate) fn part(&self, area: Rect) -> Self {
        Self { region: self.region.intersection(area), pixels: PhantomData, ..*self }
    }

    /// Splits it along a grid that starts at (0, 0), row by row, into parts that different threads can draw to.
    pub fn tiles(&mut self, width: u32, height: u32) -> Tiles<'_> {
        let (region, [width, height]) = (self.region, [width, height].map(|side| side.clamp(1, MAX_FRAMEBUFFER_SIZE)));
        let first = [region.x / width, region.y / height];
        let (columns, rows) = (region.right().div_ceil(width) - first[0], region.top().div_ceil(height) - first[1]);
        let numbers = 0..if region.is_empty() { 0 } else { columns * rows };
        Tiles { whole: self.part(region), size: [width, height], first, columns, numbers }
    }

    /// Fills the region of each surface that `clear` has a value for.
    pub fn clear(&mut self, clear: &Clear) -> Result {
        let Rect { x, y, width, height } = self.region;
        for (slot, format) in self.formats.into_iter().enumerate().filter_map(|(slot, format)| Some((slot, format?))) {
            let Some(fill) = clear.fill(slot, format)?.filter(|_| width > 0) else { continue };
            let (RawSurface { pixels, stride }, bytes) = (self.surfaces[slot], format.bytes());
            for row in y..y + height {
                let (start, length) = ((row * stride + x * bytes) as usize, (width * bytes) as usize);
                // SAFETY: `with` checked that the surface holds every row, and the region's pixels are ours alone.
                fill.apply(unsafe { std::slice::from_raw_parts_mut(pixels.add(start), length) });
            }
        }
        Ok(())
    }

    /// `None` if no pixel of `area` is in the region.
    #[inline]
    pub(super) fn destination(&mut self, program: &Program, area: Rect) -> Result<Option<Destination>> {
        if let Some(&(slot, format)) =
            program.0.surfaces.iter().find(|&&(slot, format)| self.formats[slot] != Some(format))
        {
            return Err(mismatch(slot, format, self.formats[slot]));
        }
        let region = self.region.intersection(area);
        Ok((!region.is_empty()).then_some(Destination {
            surfaces: self.surfaces.as_ptr(),
            region,
            height: self.size[1],
        }))
    }
}

fn describe(slot: usize) -> String {
    match slot {
        DEPTH_SURFACE => "the depth surface".to_owned(),
        STENCIL_SURFACE => "the stencil surface".to_owned(),
        _ => format!("colour target {slot}"),
    }
}

#[cold]
fn mismatch(slot: usize, compiled: Format, found: Option<Format>) -> Error {
    let (what, found) = (describe(slot), found.map_or("missing", Format::name));
    Error::Mismatch(format!(
        "{what} is {found}, but the program's `Pipeline` says {compiled}; compile it with one that matches"
    ))
}

/// The parts of a framebuffer. See [`Framebuffer::tiles`].
#[derive(Debug)]
pub struct Tiles<'a> {
    /// Never drawn to.
    whole: Framebuffer<'a>,
    size: [u32; 2],
    first: [u32; 2],
    columns: u32,
    numbers: std::ops::Range<u32>,
}

impl<'a> Iterator for Tiles<'a> {
    type Item = Framebuffer<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        self.nth(0)
    }

    /// Each number is given out once, so no two tiles overlap.
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        let (number, [width, height]) = (self.numbers.nth(skipped)?, self.size);
        let (column, row) = (self.first[0] + number % self.columns, self.first[1] + number / self.columns);
        Some(self.whole.part(Rect { x: column * width, y: row * height, width, height }))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.numbers.size_hint()
    }
}

impl ExactSizeIterator for Tiles<'_> {}
