//! Chapter 8 of the OpenGL 4.6 specification, in doubles and without regard for speed.

use glslc_rs::{Extent, Filter, Format, MipFilter, SamplerState, Texture, Wrap};

use crate::harness::Random;

pub type Color = [f64; 4];

pub const BORDER: Color = [0.2, 0.4, 0.6, 0.8];

/// A texture of random 8-bit values, which several formats can hold exactly.
pub struct Model {
    pub extent: Extent,
    pub state: SamplerState,
    levels: Vec<Vec<[u8; 4]>>,
    pub offset: [i64; 3],
    /// Makes it a shadow sampler that passes where this is at most the texel.
    pub reference: Option<f64>,
}

fn mix(from: Color, to: Color, amount: f64) -> Color {
    std::array::from_fn(|n| from[n] * (1.0 - amount) + to[n] * amount)
}

fn wrap(mode: Wrap, index: i64, size: i64) -> i64 {
    let mirror = |index: i64| if index >= 0 { index } else { -(1 + index) };
    match mode {
        Wrap::Repeat => index.rem_euclid(size),
        Wrap::Mirror => size - 1 - mirror(index.rem_euclid(2 * size) - size),
        Wrap::Clamp => index.clamp(0, size - 1),
        Wrap::Border => index,
        Wrap::MirrorOnce => mirror(index).min(size - 1),
    }
}

/// Table 8.19: the face, then s and t.
pub fn on_cube([x, y, z]: [f64; 3]) -> (i64, [f64; 2]) {
    let (face, s, t, major) = match () {
        () if z.abs() >= x.abs().max(y.abs()) => {
            if z > 0.0 {
                (4, x, -y, z)
            } else {
                (5, -x, -y, z)
            }
        }
        () if y.abs() >= x.abs() => {
            if y > 0.0 {
                (2, x, z, y)
            } else {
                (3, x, -z, y)
            }
        }
        () => {
            if x > 0.0 {
                (0, -z, -y, x)
            } else {
                (1, z, -y, x)
            }
        }
    };
    (face, [s, t].map(|across| (across / major.abs() + 1.0) / 2.0))
}

fn direction(face: i64, at: [f64; 2]) -> [f64; 3] {
    let [s, t] = at.map(|at| 2.0 * at - 1.0);
    [[1.0, -t, -s], [-1.0, -t, s], [s, 1.0, t], [s, -1.0, -t], [s, -t, 1.0], [-s, -t, -1.0]][face as usize]
}

impl Model {
    pub fn new(extent: Extent, state: SamplerState, random: &mut Random) -> Self {
        let level = |level| (0..extent.size(level).iter().product()).map(|_| random.bits().to_le_bytes()).collect();
        Self { extent, state, levels: (0..extent.max_levels()).map(level).collect(), offset: [0; 3], reference: None }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let format = self.state.format;
        let encode = |&[red, green, blue, alpha]: &[u8; 4]| {
            let channels = if format == Format::Bgra8 { [blue, green, red, alpha] } else { [red, green, blue, alpha] };
            channels.into_iter().take(format.channels()).flat_map(|code| {
                match format.bytes() as usize / format.channels() {
                    4 => (f32::from(code) / 255.0).to_le_bytes().to_vec(),
                    bytes => vec![code; bytes],
                }
            })
        };
        self.levels.iter().flatten().flat_map(encode).collect()
    }

    pub fn texture(&self) -> Texture<'_> {
        let (format, levels) = (self.state.format, self.extent.max_levels());
        let texture = match format {
            Format::Callback => Texture::from_callback(self.extent, levels, |positions, texels| {
                for (at, texel) in positions.iter().zip(texels) {
                    *texel = self.stored([at.x, at.y, at.z].map(i64::from), at.level).unwrap().map(|x| x as f32);
                }
            }),
            _ => Texture::with_levels(format, self.extent, self.bytes(), &self.extent.packed_levels(format, levels)),
        };
        texture.unwrap().with_border_color(BORDER.map(|channel| channel as f32))
    }

    fn stored(&self, at: [i64; 3], level: u32) -> Option<Color> {
        let size = self.extent.size(level).map(i64::from);
        let index =
            (0..3).all(|n| (0..size[n]).contains(&at[n])).then(|| (at[2] * size[1] + at[1]) * size[0] + at[0])?;
        Some(self.levels[level as usize][index as usize].map(|code| f64::from(code) / 255.0))
    }

    pub fn texel(&self, at: [i64; 3], level: u32) -> Color {
        let color = self.stored(at, level).unwrap_or(BORDER);
        match self.reference {
            Some(reference) => [f64::from(reference <= color[0]); 4],
            None => {
                std::array::from_fn(|n| if n < self.state.format.channels() { color[n] } else { f64::from(n == 3) })
            }
        }
    }

    fn is_cube(&self) -> bool {
        matches!(self.extent, Extent::Cube { .. } | Extent::CubeArray { .. })
    }

    /// A texel beside a face is the one that its centre points at.
    fn cube_texel(&self, [x, y, slice]: [i64; 3], level: u32) -> Color {
        let size = i64::from(self.extent.size(level)[0]);
        let [inside_x, inside_y] = [x, y].map(|index| index.clamp(0, size - 1));
        if x != inside_x && y != inside_y {
            let others = [[inside_x, y], [x, inside_y], [inside_x, inside_y]]
                .map(|[x, y]| self.cube_texel([x, y, slice], level));
            return std::array::from_fn(|n| others.iter().map(|color| color[n] / 3.0).sum());
        }
        let (face, at) = on_cube(direction(slice % 6, [x, y].map(|index| (index as f64 + 0.5) / size as f64)));
        let [x, y] = at.map(|at| (at * size as f64) as i64);
        self.texel([x, y, slice - slice % 6 + face], level)
    }

    fn wrapped_texel(&self, mut at: [i64; 3], axes: usize, level: u32) -> Color {
        if self.is_cube() {
            return self.cube_texel(at, level);
        }
        for (n, index) in at.iter_mut().enumerate().take(axes) {
            *index = wrap(self.state.wrap[n], *index + self.offset[n], self.extent.size(level)[n].into());
        }
        self.texel(at, level)
    }

    /// The normalized coordinates along the filtered axes, and the slice.
    fn locate(&self, point: [f32; 4]) -> (Vec<f64>, i64) {
        let point = point.map(f64::from);
        let layer = |n: usize, layers: u32| (point[n].round_ties_even() as i64).clamp(0, i64::from(layers) - 1);
        let (face, on_face) = on_cube([point[0], point[1], point[2]]);
        match self.extent {
            Extent::D1 { .. } | Extent::Buffer { .. } => (point[..1].to_vec(), 0),
            Extent::D1Array { layers, .. } => (point[..1].to_vec(), layer(1, layers)),
            Extent::D2 { .. } => (point[..2].to_vec(), 0),
            Extent::D2Array { layers, .. } => (point[..2].to_vec(), layer(2, layers)),
            Extent::D3 { .. } => (point[..3].to_vec(), 0),
            Extent::Cube { .. } => (on_face.to_vec(), face),
            Extent::CubeArray { cubes, .. } => (on_face.to_vec(), 6 * layer(3, cubes) + face),
        }
    }

    /// The texels that a filter reads, x changing fastest, with their weights.
    pub fn footprint(&self, point: [f32; 4], level: u32, filter: Filter) -> Vec<(Color, f64)> {
        let (coordinates, slice) = self.locate(point);
        let is_linear = filter == Filter::Linear;
        let tap = |corner: usize| {
            let (mut at, mut weight) = ([0, 0, slice], 1.0);
            for (n, coordinate) in coordinates.iter().enumerate() {
                let u = coordinate * f64::from(self.extent.size(level)[n]) - if is_linear { 0.5 } else { 0.0 };
                let (is_second, fraction) = (corner >> n & 1 == 1, if is_linear { u - u.floor() } else { 0.0 });
                at[n] = u.floor() as i64 + i64::from(is_second);
                weight *= if is_second { fraction } else { 1.0 - fraction };
            }
            (self.wrapped_texel(at, coordinates.len(), level), weight)
        };
        (0..if is_linear { 1 << coordinates.len() } else { 1 }).map(tap).collect()
    }

    pub fn sample(&self, point: [f32; 4], lod: f64) -> Color {
        let filter = if lod > 0.0 { self.state.min_filter } else { self.state.mag_filter };
        let in_level = |level: f64| -> Color {
            let taps = self.footprint(point, level as u32, filter);
            std::array::from_fn(|n| taps.iter().map(|(color, weight)| color[n] * weight).sum())
        };
        let level = lod.clamp(0.0, (self.levels.len() - 1) as f64);
        match self.state.mip_filter {
            MipFilter::None => in_level(0.0),
            MipFilter::Nearest => in_level((level + 0.5).ceil() - 1.0),
            MipFilter::Linear => mix(in_level(level.floor()), in_level(level.ceil()), level.fract()),
        }
    }
}

pub const WRAPS: [Wrap; 5] = [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp, Wrap::Border, Wrap::MirrorOnce];

pub const FILTERS: [(Filter, Filter, MipFilter); 6] = [
    (Filter::Nearest, Filter::Nearest, MipFilter::None),
    (Filter::Linear, Filter::Linear, MipFilter::None),
    (Filter::Linear, Filter::Linear, MipFilter::Linear),
    (Filter::Nearest, Filter::Nearest, MipFilter::Linear),
    (Filter::Nearest, Filter::Linear, MipFilter::Nearest),
    (Filter::Linear, Filter::Nearest, MipFilter::Nearest),
];

pub fn state(
    format: Format,
    wrap: [Wrap; 3],
    (min_filter, mag_filter, mip_filter): (Filter, Filter, MipFilter),
) -> SamplerState {
    SamplerState { format, min_filter, mag_filter, mip_filter, wrap, ..SamplerState::default() }
}

/// A kind of sampler, with the swizzle of `P` that is its coordinate and the type of its offsets, if it takes them.
pub struct Kind {
    pub sampler: &'static str,
    pub coordinate: &'static str,
    pub offset: Option<&'static str>,
    pub extent: fn([u32; 3]) -> Extent,
}

#[rustfmt::skip]
pub const KINDS: [Kind; 7] = [
    Kind { sampler: "sampler2D", coordinate: "P.xy", offset: Some("ivec2"), extent: |[width, height, _]| Extent::D2 { width, height } },
    Kind { sampler: "sampler1D", coordinate: "P.x", offset: Some("int"), extent: |[width, ..]| Extent::D1 { width } },
    Kind { sampler: "sampler1DArray", coordinate: "P.xy", offset: Some("int"), extent: |[width, _, layers]| Extent::D1Array { width, layers } },
    Kind { sampler: "sampler2DArray", coordinate: "P.xyz", offset: Some("ivec2"), extent: |[width, height, layers]| Extent::D2Array { width, height, layers } },
    Kind { sampler: "sampler3D", coordinate: "P.xyz", offset: Some("ivec3"), extent: |[width, height, depth]| Extent::D3 { width, height, depth } },
    Kind { sampler: "samplerCube", coordinate: "P.xyz", offset: None, extent: |[size, ..]| Extent::Cube { size } },
    Kind { sampler: "samplerCubeArray", coordinate: "P", offset: None, extent: |[size, _, cubes]| Extent::CubeArray { size, cubes } },
];

/// Odd, even and single texels along each axis.
pub const SIZES: [[u32; 3]; 6] = [[13, 6, 3], [1, 1, 1], [1, 5, 2], [8, 1, 4], [2, 16, 1], [41, 3, 2]];
