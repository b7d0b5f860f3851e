//! The initial values of the built-in uniforms (OpenGL 4.6 compatibility profile, chapter 23).

use crate::ops::{Scalar, Shape};

const BLACK: &[f32] = &[0.0, 0.0, 0.0, 1.0];
const WHITE: &[f32] = &[1.0; 4];
const DEFAULT_AMBIENT: &[f32] = &[0.2, 0.2, 0.2, 1.0];
const DEFAULT_DIFFUSE: &[f32] = &[0.8, 0.8, 0.8, 1.0];
/// The emission, plus the material's ambient colour times the light model's.
const SCENE_COLOR: &[f32] = &[0.2 * 0.2, 0.2 * 0.2, 0.2 * 0.2, 1.0];
/// OpenGL leaves it to the implementation. This is llvmpipe's.
const MAX_POINT_SIZE: f32 = 255.0;

/// The words of one element of the built-in uniform `name`, such as `gl_LightSource[1].diffuse`. Empty for zeros.
pub fn get_initial_words(name: &str, shape: Shape) -> Vec<u32> {
    if shape.is_matrix() {
        let is_diagonal = |index: usize| index.is_multiple_of(usize::from(shape.rows) + 1);
        return (0..shape.components()).map(|index| f32::from(is_diagonal(index)).to_bits()).collect();
    }
    let encode = |&value: &f32| if shape.scalar == Scalar::Float { value.to_bits() } else { value as u32 };
    get_initial_components(name).iter().map(encode).collect()
}

fn get_initial_components(name: &str) -> &'static [f32] {
    let (element, field) = name.split_once('.').unwrap_or((name, ""));
    let variable = element.split_once('[').map_or(element, |(array, _)| array);
    let is_first_light = element.ends_with("[0]");
    match (variable, field) {
        ("gl_DepthRange", "far" | "diff") | ("gl_NumSamples" | "gl_NormalScale", _) => &[1.0],
        ("gl_EyePlaneS" | "gl_ObjectPlaneS", _) => &[1.0, 0.0, 0.0, 0.0],
        ("gl_EyePlaneT" | "gl_ObjectPlaneT", _) => &[0.0, 1.0, 0.0, 0.0],
        ("gl_Point", "size" | "fadeThresholdSize" | "distanceConstantAttenuation") => &[1.0],
        ("gl_Point", "sizeMax") => &[MAX_POINT_SIZE],
        ("gl_Fog", "density" | "end" | "scale") => &[1.0],

        ("gl_FrontMaterial" | "gl_BackMaterial" | "gl_LightModel", "ambient") => DEFAULT_AMBIENT,
        ("gl_FrontMaterial" | "gl_BackMaterial", "diffuse") => DEFAULT_DIFFUSE,
        ("gl_LightSource", "diffuse" | "specular") if is_first_light => WHITE,
        ("gl_FrontLightProduct" | "gl_BackLightProduct", "diffuse") if is_first_light => DEFAULT_DIFFUSE,
        (_, "emission" | "ambient" | "diffuse" | "specular") => BLACK,
        (_, "sceneColor") => SCENE_COLOR,

        ("gl_LightSource", "position") => &[0.0, 0.0, 1.0, 0.0],
        ("gl_LightSource", "halfVector") => &[0.0, 0.0, 1.0, 1.0],
        ("gl_LightSource", "spotDirection") => &[0.0, 0.0, -1.0],
        ("gl_LightSource", "spotCutoff") => &[180.0],
        ("gl_LightSource", "spotCosCutoff") => &[-1.0],
        ("gl_LightSource", "constantAttenuation") => &[1.0],
        _ => &[],
    }
}
