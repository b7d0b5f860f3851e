//! GLSL's texture functions.

use super::blend::{Blend, Texel};
use super::cube::Face;
use super::filter::Point;
use super::format::one;
use super::texel::Position;
use super::{Request, Texture, lod};
use crate::ops::{Dimension, Scalar, TextureOp};
use crate::ssa::{Builder, Components, Value};
use crate::state::{DepthMode, Filter, MipFilter};

pub fn sample(b: &Builder, texture: &Texture, request: &Request) -> Components {
    // A texture has one sample.
    let level = request.level.filter(|_| !texture.kind.multisampled).unwrap_or(Value::ZERO);
    let color = match request.op {
        TextureOp::Size => return texture.size_query(b, level),
        TextureOp::QueryLevels => return Components::from([texture.levels(b)]),
        TextureOp::QuerySamples => return Components::from([b.value(1)]),
        TextureOp::Fetch => fetch(b, texture, request, level),
        TextureOp::QueryLod => Lookup::new(b, texture, request).query_lod(),
        TextureOp::Gather(channel) => Lookup::new(b, texture, request).gather(channel.into()),
        TextureOp::Sample | TextureOp::SampleLod | TextureOp::SampleGrad => Lookup::new(b, texture, request).filter(),
    };
    Components::from(&color[..request.result.components()])
}

/// Outside the texture, a texel's bits are zero.
fn fetch(b: &Builder, texture: &Texture, request: &Request, level: Value) -> [Value; 4] {
    let offsets = request.offset.iter().chain(std::iter::repeat(&Value::ZERO));
    let coordinate: Components = request.coordinate.iter().zip(offsets).map(|(&x, &offset)| b.add(x, offset)).collect();
    let (position, inside) = Position::clamped(b, texture, &coordinate, level);
    let words: Components = position.words(b, texture).iter().map(|&word| b.select(inside, word, 0)).collect();
    arrange(b, texture, texture.state.format.decode(b, &words), texture.state.depth_mode)
}

/// Applies the depth mode and the swizzle.
fn arrange(b: &Builder, texture: &Texture, color: [Value; 4], depth_mode: DepthMode) -> [Value; 4] {
    let (depth, zero, one) = (color[0], Value::ZERO, one(b, texture.kind.scalar));
    let [red, green, blue, alpha] = match depth_mode {
        _ if !texture.kind.shadow && !texture.state.format.is_depth() => color,
        DepthMode::Red => [depth, zero, zero, one],
        DepthMode::Luminance => [depth, depth, depth, one],
        DepthMode::Intensity => [depth; 4],
        DepthMode::Alpha => [zero, zero, zero, depth],
    };
    texture.state.swizzle.map(|source| [red, green, blue, alpha, zero, one][source as usize])
}

/// A call with floating-point coordinates.
struct Lookup<'a> {
    request: &'a Request<'a>,
    point: Point<'a>,
    /// The coordinates or the direction, after projection.
    projected: Components,
    face: Option<Face>,
    min_filter: Filter,
    mag_filter: Filter,
    mip_filter: MipFilter,
}

impl<'a> Lookup<'a> {
    fn new(b: &'a Builder, texture: &'a Texture<'a>, request: &'a Request<'a>) -> Self {
        let (kind, state, written) = (texture.kind, texture.state, request.coordinate);
        let reciprocal = written.last().filter(|_| request.projective).map(|&divisor| b.fdiv(1.0, divisor));
        let project = |x: Value| reciprocal.map_or(x, |reciprocal| b.fmul(x, reciprocal));
        let count = texture.coordinates();
        let projected: Components = written[..count].iter().map(|&x| project(x)).collect();
        let packed_reference = written.get((count + usize::from(kind.arrayed)).max(2)).filter(|_| kind.shadow);
        let reference = request.reference.or_else(|| packed_reference.map(|&reference| project(reference)));
        let layer = written.get(count).filter(|_| kind.arrayed).map_or(Value::ZERO, |&layer| {
            let layer = b.umin(b.round_to_int(b.fmax(layer, 0.0)), b.sub(texture.layers(b), 1));
            b.mul(layer, if texture.is_cube() { 6 } else { 1 })
        });

        let (min_filter, mag_filter, mip_filter) = match (kind.scalar, state.mip_filter) {
            (Scalar::Float, mip_filter) => (state.min_filter, state.mag_filter, mip_filter),
            (_, MipFilter::None) => (Filter::Nearest, Filter::Nearest, MipFilter::None),
            _ => (Filter::Nearest, Filter::Nearest, MipFilter::Nearest),
        };
        let mip_filter = if kind.dimension == Dimension::Rectangle { MipFilter::None } else { mip_filter };
        let filtered = [min_filter, mag_filter].contains(&Filter::Linear) || mip_filter == MipFilter::Linear;
        let blend = Blend::new(b, state.format, reference, filtered && !matches!(request.op, TextureOp::Gather(_)));

        let face = texture.is_cube().then(|| Face::new(b, &projected));
        let (coordinates, face_index) = match &face {
            Some(face) => (padded(&face.coordinates(b)), face.index(b)),
            None => (padded(&projected), Value::ZERO),
        };
        let point = Point { b, texture, blend, coordinates, layer, face: face_index, offset: padded(request.offset) };
        Self { request, point, projected, face, min_filter, mag_filter, mip_filter }
    }

    fn level_of_detail(&self) -> Value {
        lod::level_of_detail(self.point.b, self.point.texture, self.request, &self.projected, self.face.as_ref())
    }

    fn query_lod(&self) -> [Value; 4] {
        let Point { b, texture, .. } = self.point;
        let lod = self.level_of_detail();
        let level = match self.mip_filter {
            MipFilter::None => Value::ZERO,
            MipFilter::Nearest => lod::nearest_level(b, lod::among_levels(b, texture, lod)),
            MipFilter::Linear => lod::among_levels(b, texture, lod),
        };
        padded(&[level, lod])
    }

    fn gather(&self, channel: usize) -> [Value; 4] {
        let Point { b, texture, blend, .. } = self.point;
        let pick = |texel: Texel| match texture.kind.shadow {
            true => texel[0],
            false => arrange(b, texture, blend.finish(b, texel), texture.state.depth_mode)[channel],
        };
        if let ([a, b, c, d], []) = self.request.offset.as_chunks::<2>() {
            let moved = [a, b, c, d].map(|offset| Point { offset: padded(offset), ..self.point });
            return moved.map(|point| pick(point.footprint(Value::ZERO, Value::FALSE).texels[0]));
        }
        let texels = self.point.footprint(Value::ZERO, Value::FALSE).texels;
        [2, 3, 1, 0].map(|n| pick(texels[n]))
    }

    fn filter(&self) -> [Value; 4] {
        let Point { b, texture, blend, .. } = self.point;
        let one_filter = self.min_filter == self.mag_filter;
        let lod = if one_filter && self.mip_filter == MipFilter::None { Value::ZERO } else { self.level_of_detail() };
        let nearest = if one_filter {
            Value::FALSE
        } else {
            let minified = b.flt(0.0, lod::limited(b, texture, lod));
            if self.min_filter == Filter::Nearest { minified } else { b.not(minified) }
        };
        let in_level = |level| match (self.min_filter, self.mag_filter) {
            (Filter::Nearest, Filter::Nearest) => self.point.nearest(level),
            _ => self.point.linear(level, nearest),
        };
        let texel = match self.mip_filter {
            MipFilter::None => in_level(Value::ZERO),
            MipFilter::Nearest => in_level(b.float_to_int(lod::nearest_level(b, lod::among_levels(b, texture, lod)))),
            MipFilter::Linear => self.between_levels(lod::among_levels(b, texture, lod), in_level),
        };
        // The shadow functions that give a float ignore the depth mode.
        let depth_mode = if self.request.result.rows == 1 { DepthMode::Red } else { texture.state.depth_mode };
        arrange(b, texture, blend.finish(b, texel), depth_mode)
    }

    fn between_levels(&self, level: Value, in_level: impl Fn(Value) -> Texel) -> Texel {
        let Point { b, texture, blend, .. } = self.point;
        let fixed = b.float_to_int(b.fmul(level, 65536.0));
        let (lower, weight) = (b.shr(fixed, 16), blend.weight(b, fixed));
        let (first, has_weight) = (in_level(lower), b.ne(weight, 0));
        let both = || {
            let blended = blend.lerp(b, first, in_level(b.min(b.add(lower, 1), texture.last_level(b))), weight);
            // A float with no weight can still spoil the sum, by being infinite.
            if let Blend::Fixed(_) = blend { blended } else { blend.select(b, has_weight, blended, first) }
        };
        b.branch(b.any(has_weight), both, || first)
    }
}

fn padded<const N: usize>(values: &[Value]) -> [Value; N] {
    std::array::from_fn(|n| values.get(n).copied().unwrap_or(Value::ZERO))
}
