//! A script's textures, which also serve as its images and render targets.

use super::error::ScriptResult;
use super::pattern::{Color, Paint, Pattern, RGBW, Setting};
use crate::{Comparison, DepthMode, Extent, Filter, Format, LevelLayout, MipFilter, SamplerState, Texture, Wrap};

#[derive(Clone)]
pub struct TestTexture {
    pub extent: Extent,
    pub state: SamplerState,
    pub bytes: Vec<u8>,
    levels: Vec<LevelLayout>,
    base_level: u32,
    max_level: u32,
    lod_bias: f32,
    border: Color,
}

impl TestTexture {
    pub fn new(pattern: &Pattern) -> ScriptResult<Self> {
        let Pattern { extent, format, paint, .. } = *pattern;
        let levels = extent.packed_levels(format, pattern.levels);
        let mut state = SamplerState::new(format, Filter::Nearest, Wrap::Clamp);
        (state.compare, state.depth_mode) = (Comparison::Greater, DepthMode::Luminance);
        match paint {
            Paint::ByLevel => state.mip_filter = MipFilter::Nearest,
            Paint::Squares(..) => state.wrap = [Wrap::Border; 3],
            Paint::Zeros => state = SamplerState { min_filter: Filter::Nearest, format, ..SamplerState::default() },
            _ => {}
        }
        let border = if let Paint::Squares(..) = paint { RGBW[0] } else { [0.0; 4] };
        let bytes = vec![0; pattern.bytes()];
        let mut texture =
            Self { extent, state, bytes, levels, base_level: 0, max_level: u32::MAX, lod_bias: 0.0, border };
        texture.view()?;
        if !matches!(paint, Paint::Zeros) {
            texture.paint(pattern);
        }
        Ok(texture)
    }

    fn paint(&mut self, pattern: &Pattern) {
        let format = self.state.format;
        let mut known = std::collections::HashMap::new();
        let mut last = ([f32::NAN; 4], Vec::new());
        let mut texels = self.bytes.chunks_exact_mut(format.bytes() as usize);
        for level in 0..self.levels.len() as u32 {
            let [width, height, layers] = self.extent.size(level);
            for (n, texel) in (0..width * height * layers).zip(&mut texels) {
                let color =
                    color_at(pattern, [n % width, n / width % height, n / width / height], level, [width, height]);
                if color != last.0 {
                    last =
                        (color, known.entry(color.map(f32::to_bits)).or_insert_with(|| encode(format, color)).clone());
                }
                texel.copy_from_slice(&last.1);
            }
        }
    }

    pub fn apply(&mut self, setting: Setting) {
        let state = &mut self.state;
        match setting {
            Setting::Minify(filter, mip_filter) => (state.min_filter, state.mip_filter) = (filter, mip_filter),
            Setting::Magnify(filter) => state.mag_filter = filter,
            Setting::Wrap(axis, wrap) => state.wrap[axis] = wrap,
            Setting::Swizzle(channel, source) => state.swizzle[channel] = source,
            Setting::Compare(comparison) => state.compare = comparison,
            Setting::DepthMode(mode) => state.depth_mode = mode,
            Setting::BaseLevel(level) => self.base_level = level,
            Setting::MaxLevel(level) => self.max_level = level,
            Setting::LodBias(bias) => self.lod_bias = bias,
            Setting::BorderColor(color) => self.border = color,
        }
    }

    pub fn view(&self) -> ScriptResult<Texture<'_>> {
        let texture = Texture::with_levels(self.state.format, self.extent, &self.bytes, &self.levels)?;
        Ok(texture
            .with_level_range(self.base_level..=self.max_level)?
            .with_lod_bias(self.lod_bias)
            .with_border_color(self.border))
    }

    /// The width and the height.
    pub fn size(&self) -> [u32; 2] {
        let [width, height, _] = self.extent.size(0);
        [width, height]
    }

    pub fn row_stride(&self) -> usize {
        self.levels[0].row_stride
    }

    /// The texels of a row of level 0.
    pub fn row(&self, y: usize) -> impl Iterator<Item = &[u8]> {
        self.bytes[y * self.row_stride()..][..self.row_stride()].chunks_exact(self.state.format.bytes() as usize)
    }

    /// Sets every texel of level 0.
    pub fn fill(&mut self, color: Color) {
        let (row, rows) = (encode(self.state.format, color).repeat(self.size()[0] as usize), self.size()[1] as usize);
        self.bytes.chunks_exact_mut(row.len()).take(rows).for_each(|texels| texels.copy_from_slice(&row));
    }
}

fn color_at(pattern: &Pattern, [x, y, z]: [u32; 3], level: u32, [width, height]: [u32; 2]) -> Color {
    match pattern.paint {
        Paint::Zeros => [0.0; 4],
        Paint::Black => [0.0, 0.0, 0.0, 1.0],
        Paint::Quadrants => RGBW[usize::from(x >= width / 2) + 2 * usize::from(y >= height / 2)],
        Paint::Squares(size, colors) => colors[(x / size[0].max(1) % 2 + y / size[1].max(1) % 2 * 2) as usize],
        Paint::ByColumn => RGBW[x as usize % 4],
        Paint::ByLayer => RGBW[z as usize % 4],
        Paint::ByLevel => RGBW[level as usize % 4],
        Paint::DepthRamp => [x as f32 / (width - 1).max(1) as f32; 4],
        Paint::EightColors if z == 0 => RGBW[(x + 2 * y) as usize],
        Paint::EightColors => [[1.0, 1.0, 0.0, 1.0], [1.0, 0.0, 1.0, 1.0], [0.0, 1.0, 1.0, 1.0], [0.0, 0.0, 0.0, 1.0]]
            [(x + 2 * y) as usize],
        Paint::Positions([blue, alpha]) => {
            let [x, y, blue, alpha] = [x, y, blue, alpha].map(|number| number as f32);
            match pattern.format.channels() {
                1 => [x + y * blue + alpha; 4],
                2 => [x + blue, y + alpha, 0.0, 0.0],
                _ => [x, y, blue, alpha],
            }
        }
    }
}

fn encode(format: Format, color: Color) -> Vec<u8> {
    format.encode_constant(color).to_le_bytes()[..format.bytes() as usize].to_vec()
}
