//! The values of built-in uniforms that nothing has set.

use glslc_rs::{Format, NoIncludes, Options, Program, Scratch, Source};

use crate::{Canvas, assert_near, drawing_to};

fn evaluate(expression: &str, set_uniforms: impl Fn(&mut glslc_rs::Bindings)) -> [f32; 4] {
    let text = format!("#version 400 compatibility\nvoid main() {{ gl_FragColor = vec4({expression}); }}");
    let options = Options { pipeline: drawing_to(Format::Rgba32F), ..Options::default() };
    let program = Program::compile(&[Source { name: "a.frag", text: &text }], &options, &NoIncludes).unwrap();
    let (mut bindings, mut canvas) = (program.bindings(), Canvas::new(Format::Rgba32F, 1, 1, [f32::NAN; 4]));
    set_uniforms(&mut bindings);
    bindings.bind().unwrap().fill(&mut Scratch::default(), &mut canvas.framebuffer()).unwrap();
    canvas.at(0, 0)
}

#[test]
fn matrices_start_as_the_identity() {
    for (matrix, index) in [("ModelView", ""), ("Projection", ""), ("ModelViewProjection", ""), ("Texture", "[7]")] {
        for form in ["", "Inverse", "Transpose", "InverseTranspose"] {
            let product = format!("gl_{matrix}Matrix{form}{index} * vec4(1, 20, 300, 4000)");
            assert_eq!(evaluate(&product, |_| ()), [1.0, 20.0, 300.0, 4000.0], "{product}");
        }
    }
    assert_eq!(evaluate("gl_NormalMatrix * vec3(2, 30, 400), gl_NormalScale", |_| ()), [2.0, 30.0, 400.0, 1.0]);
}

#[test]
fn other_state_starts_as_in_opengl() {
    const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
    for (expression, expected) in [
        ("gl_DepthRange.near, gl_DepthRange.far, gl_DepthRange.diff, gl_NumSamples", [0.0, 1.0, 1.0, 1.0]),
        ("gl_ClipPlane[3] + gl_TextureEnvColor[1] + gl_EyePlaneR[0] + gl_ObjectPlaneQ[2] + gl_Fog.color", [0.0; 4]),
        ("gl_EyePlaneS[0] + 2 * gl_ObjectPlaneS[7] + 4 * gl_EyePlaneT[5] + gl_ObjectPlaneT[0]", [3.0, 5.0, 0.0, 0.0]),
        ("gl_Point.size, gl_Point.sizeMin, gl_Point.sizeMax, gl_Point.fadeThresholdSize", [1.0, 0.0, 255.0, 1.0]),
        ("gl_Point.distanceConstantAttenuation, gl_Point.distanceLinearAttenuation, 0, 0", [1.0, 0.0, 0.0, 0.0]),
        ("gl_Fog.density, gl_Fog.start, gl_Fog.end, gl_Fog.scale", [1.0, 0.0, 1.0, 1.0]),
        ("gl_FrontMaterial.ambient", [0.2, 0.2, 0.2, 1.0]),
        ("gl_BackMaterial.diffuse", [0.8, 0.8, 0.8, 1.0]),
        ("gl_FrontMaterial.emission * gl_BackMaterial.specular + gl_FrontMaterial.shininess", BLACK),
        ("gl_LightModel.ambient", [0.2, 0.2, 0.2, 1.0]),
        ("gl_LightSource[0].diffuse * gl_LightSource[0].specular", [1.0; 4]),
        ("gl_LightSource[0].ambient", BLACK),
        ("gl_LightSource[1].diffuse", BLACK),
        ("gl_LightSource[7].position", [0.0, 0.0, 1.0, 0.0]),
        ("gl_LightSource[2].halfVector.xyz, gl_LightSource[2].spotCosCutoff", [0.0, 0.0, 1.0, -1.0]),
        ("gl_LightSource[3].spotDirection, gl_LightSource[3].spotCutoff", [0.0, 0.0, -1.0, 180.0]),
        ("gl_LightSource[4].constantAttenuation, gl_LightSource[4].linearAttenuation, 0, 0", [1.0, 0.0, 0.0, 0.0]),
        ("gl_BackLightModelProduct.sceneColor", [0.04, 0.04, 0.04, 1.0]),
        ("gl_FrontLightProduct[0].diffuse", [0.8, 0.8, 0.8, 1.0]),
        ("gl_FrontLightProduct[0].specular", BLACK),
        ("gl_BackLightProduct[1].diffuse", BLACK),
    ] {
        eprintln!("{expression}");
        assert_near(evaluate(expression, |_| ()), expected, 1e-7);
    }
}

#[test]
fn built_in_uniforms_can_be_set() {
    let set_far = |bindings: &mut glslc_rs::Bindings| bindings.set("gl_DepthRange.far", 0.5_f32).unwrap();
    assert_eq!(evaluate("gl_DepthRange.far", set_far), [0.5; 4]);
}
