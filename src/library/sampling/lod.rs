//! The level of detail (OpenGL 4.6, §8.14).

use super::cube::Face;
use super::{Request, Texture};
use crate::library::{dot, transcendental};
use crate::ops::{Dimension, TextureOp};
use crate::ssa::{Builder, Components, Value};

/// The level of detail with its biases, before any clamp. `point` is a cube's direction, or else the coordinates.
pub fn level_of_detail(
    b: &Builder,
    texture: &Texture,
    request: &Request,
    point: &[Value],
    face: Option<&Face>,
) -> Value {
    let bias = b.fadd(texture.lod_bias(b), request.level.unwrap_or_else(|| b.value(-0.0)));
    let squared_length = |change: &[Value]| {
        let on_face = face.map(|face| face.gradient(b, change));
        let change = on_face.as_ref().map_or(change, |on_face| on_face);
        let in_texels = change.iter().enumerate().map(|(axis, &change)| match texture.kind.dimension {
            Dimension::Rectangle => change,
            _ => b.fmul(change, b.int_to_float(texture.size(b, axis, Value::ZERO))),
        });
        let in_texels: Components = in_texels.collect();
        dot(b, &in_texels, &in_texels)
    };
    let change_to = |lanes: [u32; 4]| -> Components {
        point.iter().map(|&x| b.fsub(b.quad_shuffle(x, lanes), b.quad_shuffle(x, [0; 4]))).collect()
    };
    let squared_scale = match request.gradients {
        Some([along_x, along_y]) => b.fmax(squared_length(along_x), squared_length(along_y)),
        None if request.op == TextureOp::SampleLod || !request.has_derivatives => return bias,
        // The lanes of a quad may be on different faces.
        None if face.is_some() => b.fmax(squared_length(&change_to([1; 4])), squared_length(&change_to([2; 4]))),
        None => {
            // Even lanes measure along x, and odd ones along y.
            let own = squared_length(&change_to([1, 2, 1, 2]));
            b.fgreater(own, b.quad_shuffle(own, [1, 0, 3, 2]))
        }
    };
    if request.op == TextureOp::QueryLod {
        return b.fma(transcendental::log2(b, b.fmax(squared_scale, f32::MIN_POSITIVE)), 0.5, bias);
    }
    // A float's bits are its logarithm, exact at powers of two and at most 0.043 of a level low between them.
    // The sign of a NaN differs between targets, and must not choose the level.
    b.fma(b.int_to_float(b.fabs(squared_scale)), 0.5 / f64::from(1 << 23), b.fadd(bias, -63.5))
}

/// Within the texture's own range of detail.
pub fn limited(b: &Builder, texture: &Texture, lod: Value) -> Value {
    let [min, max] = texture.lod_range(b);
    b.flesser(b.fgreater(lod, min), max)
}

/// Within that range, and within the levels that exist.
pub fn among_levels(b: &Builder, texture: &Texture, lod: Value) -> Value {
    let last = b.int_to_float(texture.last_level(b));
    let [min, max] = texture.lod_range(b).map(|bound| b.fclamp(bound, 0.0, last));
    b.flesser(b.fgreater(lod, min), max)
}

/// The nearest level, as a float. Halfway between two, it is the lower.
pub fn nearest_level(b: &Builder, level: Value) -> Value {
    b.fabs(b.ceil(b.fsub(level, 0.5)))
}
