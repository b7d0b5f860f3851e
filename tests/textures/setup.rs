//! Making textures, and what is rejected.

use glslc_rs::{Extent, Filter, Format, Image, LevelLayout, SamplerState, Texture, TextureError, Wrap};

use crate::harness::{Expression, Random};
use crate::model::Model;

const SQUARE: Extent = Extent::D2 { width: 4, height: 4 };

#[test]
fn bad_sizes_and_layouts_are_rejected() {
    let bytes = [0; 64];
    let new = |extent| Texture::new(Format::Rgba8, extent, &bytes[..]).unwrap_err();
    assert_eq!(new(Extent::D2 { width: 0, height: 4 }), TextureError::Empty);
    assert_eq!(new(Extent::D2 { width: 5, height: 4 }), TextureError::TooFewBytes { needed: 80, given: 64 });
    assert_eq!(new(Extent::Cube { size: u32::MAX }), TextureError::TooLarge { size: u32::MAX, limit: 16384 });
    assert_eq!(new(Extent::D3 { width: 16384, height: 16384, depth: 16384 }), TextureError::TooManyBytes);

    let laid_out =
        |levels: &[LevelLayout]| Texture::with_levels(Format::Rgba8, SQUARE, &bytes[..], levels).unwrap_err();
    let level = |offset, row_stride| LevelLayout { offset, row_stride, layer_stride: 0 };
    assert_eq!(laid_out(&[]), TextureError::LevelCount { levels: 0, most: 3 });
    assert_eq!(laid_out(&[level(0, 16); 4]), TextureError::LevelCount { levels: 4, most: 3 });
    assert_eq!(laid_out(&[level(0, 15)]), TextureError::Stride { stride: 15, least: 16 });
    assert_eq!(laid_out(&[level(usize::MAX, usize::MAX)]), TextureError::TooManyBytes);

    let mut words = [0u32; 17];
    let misaligned = &mut bytemuck::cast_slice_mut(&mut words)[1..];
    assert_eq!(Image::new(Format::R32Ui, SQUARE, misaligned).unwrap_err(), TextureError::Misaligned(Format::R32Ui));
}

#[test]
fn a_texture_must_suit_its_sampler() {
    let program = &Expression::new("sampler2D", "texture(t, P.xy)", SamplerState::default()).0[0];
    let rejection = |format, extent| {
        let texture = Texture::new(format, extent, vec![0; 64]).unwrap();
        program.bindings().set_texture("t", &texture).unwrap_err().to_string()
    };
    assert!(rejection(Format::Bgra8, SQUARE).contains("`Format::Bgra8`"));
    assert!(rejection(Format::Rgba8Ui, SQUARE).contains("does not hold the floats"));
    assert!(rejection(Format::Rgba8, Extent::Cube { size: 1 }).contains("not the kind"));
}

#[test]
fn gaps_between_rows_and_layers_change_nothing() {
    let (extent, mut random) = (Extent::D3 { width: 3, height: 2, depth: 2 }, Random::new(9));
    let (spaced, layout) = (random.bytes(100), LevelLayout { offset: 7, row_stride: 17, layer_stride: 41 });
    let packed: Vec<u8> = [7, 24, 48, 65].into_iter().flat_map(|start| &spaced[start..start + 12]).copied().collect();
    let spaced = Texture::with_levels(Format::Rgba8, extent, &spaced, &[layout]).unwrap();
    let (packed, inputs) = (Texture::new(Format::Rgba8, extent, packed).unwrap(), random.inputs(100, -1.0, 2.0));
    for state in [SamplerState::default(), SamplerState::new(Format::Rgba8, Filter::Linear, Wrap::Clamp)] {
        let lookup = Expression::new("sampler3D", "textureLod(t, P.xyz, Q.x)", state);
        assert_eq!(lookup.sample(&spaced, &inputs), lookup.sample(&packed, &inputs));
        assert_eq!(lookup.sample(&spaced.to_fast_layout().unwrap(), &inputs), lookup.sample(&packed, &inputs));
        let [spaced, packed] = [&spaced, &packed].map(|texture| texture.generate_mipmaps().unwrap());
        assert_eq!(lookup.sample(&spaced, &inputs), lookup.sample(&packed, &inputs));
    }
}

#[test]
fn padding_the_rows_of_a_wide_chain_changes_nothing() {
    let (extent, mut random) = (Extent::D2Array { width: 256, height: 4, layers: 2 }, Random::new(12));
    let model = Model::new(extent, SamplerState::default(), &mut random);
    let (packed, inputs) = (model.texture(), random.inputs(100, -1.0, 3.0));
    let lookup = Expression::new("sampler2DArray", "textureLod(t, P.xyz, Q.x)", model.state);
    assert_eq!(lookup.sample(&packed.to_fast_layout().unwrap(), &inputs), lookup.sample(&packed, &inputs));
}
