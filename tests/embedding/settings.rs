use glslc_rs::{BlendFactor, BlendOperation, Comparison, Filter, Format, Options, StencilOperation, Swizzle, Wrap};

/// None of these has its default value.
const UNUSUAL: &str = "vulkan=on optimize=off contract=off interleave=2 entries=quads,batches colors=3
    sampler.maps[1].base.format=rg16f sampler.maps[1].base.filter=nearest sampler.maps[1].base.mip_filter=none
    sampler.maps[1].base.wrap_t=mirror_once sampler.maps[1].base.compare=never sampler.maps[1].base.swizzle=b0r1
    sampler.maps[1].base.depth_mode=intensity attribute.normal.component=snorm8 attribute.normal.count=3
    color.1.format=rgb565 color.1.write_mask=ga color.1.blend=constant,second_source,min,zero,one,reverse_subtract
    depth.format=depth24 depth.compare=greater_equal depth.write=off
    stencil.on_pass=increment_wrap stencil.back.read_mask=15";

fn applied<'a>(settings: impl Iterator<Item = (&'a str, &'a str)>) -> Options {
    let mut options = Options::default();
    settings.for_each(|(name, value)| options.set(name, value).unwrap());
    options
}

#[test]
fn names_reach_their_fields_and_read_back() {
    let options = applied(UNUSUAL.split_whitespace().map(|setting| setting.split_once('=').unwrap()));
    let (pipeline, sampler) = (&options.pipeline, options.pipeline.samplers["maps[1].base"]);
    assert_eq!(
        (sampler.format, sampler.min_filter, sampler.mag_filter),
        (Format::Rg16F, Filter::Nearest, Filter::Nearest)
    );
    assert_eq!(sampler.wrap, [Wrap::Repeat, Wrap::MirrorOnce, Wrap::Repeat]);
    assert_eq!(sampler.swizzle, [Swizzle::Blue, Swizzle::Zero, Swizzle::Red, Swizzle::One]);
    let (blend, stencil) = (pipeline.colors[1].blend.unwrap(), pipeline.stencil.unwrap());
    assert_eq!(
        (blend.color.destination, blend.alpha.operation),
        (BlendFactor::SecondSource, BlendOperation::ReverseSubtract)
    );
    assert_eq!(pipeline.colors[1].write_mask, [false, true, false, true]);
    assert_eq!(pipeline.depth.unwrap().compare, Comparison::GreaterEqual);
    assert_eq!((stencil.front.read_mask, stencil.back.read_mask), (255, 15));
    assert_eq!([stencil.front.on_pass, stencil.back.on_pass], [StencilOperation::IncrementWrap; 2]);

    for options in [options, applied([("colors", "0"), ("entries", "")].into_iter()), Options::default()] {
        assert_eq!(applied(options.settings().iter().map(|(name, value)| (&name[..], &value[..]))), options);
    }
}

#[test]
fn an_error_changes_nothing() {
    let mut options = Options::default();
    for (name, value) in
        [("sampler.t.swizzle", "bgé"), ("color.8.format", "r8"), ("depth.test", "on"), ("sampler.t", "")]
    {
        assert!(options.set(name, value).unwrap_err().to_string().contains(name));
        assert_eq!(options, Options::default());
    }
}

#[test]
fn a_target_lists_only_the_formats_that_it_can_have() {
    let get_error = |name, value| Options::default().set(name, value).unwrap_err().to_string();
    assert!(get_error("depth.format", "rgba8").ends_with("expected one of depth16, depth24, depth32f"));
    let error = get_error("color.1.format", "x");
    assert!(error.contains("rgba16f") && !error.contains("depth") && !error.contains("callback"), "{error}");
    assert!(get_error("sampler.t.format", "x").ends_with("depth32f, callback"));
}
