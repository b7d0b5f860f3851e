//! Binds a script's state, and draws or dispatches.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::attributes::Attributes;
use super::error::ScriptError;
use super::memory::{BufferKind, BufferName};
use super::memory::{Memory, TextureId};
use super::pattern::Target;
use super::shaders::{Shaders, Stop};
use super::texture::TestTexture;
use super::uniforms::Uniforms;
use crate::raster::{DrawCall, Rasterizer};
use crate::{Bindings, Cancel, DepthState, Format, Framebuffer, Image, Pipeline, Reflection, Surface, TextureInfo};

pub struct Targets {
    pub colors: Vec<TextureId>,
    pub depth: Option<TextureId>,
}

pub enum Work {
    Draw(Box<DrawCall<'static>>, Attributes, Targets),
    Compute([u32; 3]),
}

/// The textures that a program's samplers and images stand for.
struct Wiring<'r> {
    samplers: Vec<(&'r TextureInfo, TextureId)>,
    images: Vec<(&'r TextureInfo, TextureId, Format)>,
}

impl<'r> Wiring<'r> {
    fn new(reflection: &'r Reflection, memory: &mut Memory, uniforms: &Uniforms) -> Result<Self, Stop> {
        let samplers = reflection.samplers.iter().filter(|info| info.is_used);
        let samplers = samplers
            .map(|info| Ok((info, memory.sampled(uniforms.unit(info), Target::of(info.kind), info.state.format)?)));
        let samplers = samplers.collect::<Result<_, ScriptError>>()?;
        let images = reflection.images.iter().filter(|info| info.is_used).map(|info| {
            let unit = uniforms.unit(info);
            let bound = memory.images.get(&unit).map(|&(id, format)| (info, id, format));
            bound.ok_or_else(|| ScriptError::UnboundImage { name: info.name.clone(), unit })
        });
        Ok(Self { samplers, images: images.collect::<Result<_, _>>()? })
    }

    fn pipeline(&self, textures: &[TestTexture], work: &Work) -> Pipeline {
        let samplers = self.samplers.iter().map(|&(info, id)| (info, textures[id].state));
        let images = self.images.iter().map(|&(info, _, format)| (info, crate::SamplerState { format, ..info.state }));
        let changed = samplers.chain(images).filter(|(info, state)| info.state != *state);
        let mut pipeline = Pipeline {
            samplers: changed.map(|(info, state)| (info.name.clone(), state)).collect(),
            ..Pipeline::default()
        };
        if let Work::Draw(_, _, targets) = work {
            pipeline.colors = targets.colors.iter().map(|&id| textures[id].state.format.into()).collect();
            pipeline.depth =
                targets.depth.map(|id| DepthState { format: textures[id].state.format, ..DepthState::default() });
        }
        pipeline
    }
}

/// Lends each texture for writing at most once.
struct Writable<'t>(Vec<Option<&'t mut TestTexture>>);

impl<'t> Writable<'t> {
    fn take(&mut self, id: TextureId) -> Result<&'t mut TestTexture, Stop> {
        self.0[id].take().ok_or_else(|| "one draw writes to a texture in two ways".into())
    }

    /// Those that the work also writes to are copies.
    fn sampled(&mut self, wiring: &Wiring, work: &Work) -> Result<BTreeMap<TextureId, Cow<'t, TestTexture>>, Stop> {
        let mut written: Vec<TextureId> = wiring.images.iter().map(|&(_, id, _)| id).collect();
        if let Work::Draw(_, _, targets) = work {
            written.extend(&targets.colors);
        }
        let ids: BTreeSet<TextureId> = wiring.samplers.iter().map(|&(_, id)| id).collect();
        let lend = |id: TextureId| match self.0[id].as_deref() {
            Some(texture) if written.contains(&id) => Ok((id, Cow::Owned(texture.clone()))),
            _ => Ok((id, Cow::Borrowed(&*self.take(id)?))),
        };
        ids.into_iter().map(lend).collect()
    }

    fn images(&mut self, wiring: &Wiring) -> Result<BTreeMap<TextureId, Image<'t>>, Stop> {
        let formats: BTreeMap<TextureId, Format> = wiring.images.iter().map(|&(_, id, format)| (id, format)).collect();
        let lend = |(id, format)| {
            let texture = self.take(id)?;
            Ok((id, Image::new(format, texture.extent, &mut texture.bytes)?))
        };
        formats.into_iter().map(lend).collect()
    }

    fn framebuffer(&mut self, targets: &Targets) -> Result<Framebuffer<'t>, Stop> {
        let surface = |texture: &'t mut TestTexture| {
            let stride = texture.row_stride();
            Surface::new(texture.state.format, &mut texture.bytes).with_stride(stride)
        };
        let colors = targets.colors.iter().map(|&id| self.take(id)).collect::<Result<Vec<_>, _>>()?;
        let [width, height] = [0, 1].map(|axis| colors.iter().map(|color| color.size()[axis]).min().unwrap_or(1));
        let framebuffer =
            colors.into_iter().map(surface).try_fold(Framebuffer::new(width, height)?, Framebuffer::with_color)?;
        Ok(match targets.depth {
            Some(id) => framebuffer.with_depth(surface(self.take(id)?))?,
            None => framebuffer,
        })
    }
}

pub fn launch(
    shaders: &mut Shaders,
    memory: &mut Memory,
    uniforms: &Uniforms,
    work: &Work,
    rasterizer: &mut Rasterizer,
    cancel: &Cancel,
) -> Result<(), Stop> {
    let first = shaders.first()?;
    memory.fit_buffers(&first.reflection().storage_blocks)?;
    let wiring = Wiring::new(first.reflection(), memory, uniforms)?;
    let program = shaders.variant(wiring.pipeline(&memory.textures, work))?;

    let mut writable = Writable(memory.textures.iter_mut().map(Some).collect());
    let sampled = writable.sampled(&wiring, work)?;
    let views = wiring.samplers.iter().map(|(_, id)| sampled[id].view()).collect::<Result<Vec<_>, _>>()?;
    let images = writable.images(&wiring)?;

    let mut bindings = program.bindings();
    bindings.set_cancel(cancel);
    uniforms.bind(&mut bindings)?;
    bind_buffers(&mut bindings, &mut memory.buffers)?;
    wiring.samplers.iter().zip(&views).try_for_each(|((info, _), view)| bindings.set_texture(&info.name, view))?;
    wiring.images.iter().try_for_each(|(info, id, _)| bindings.set_image(&info.name, &images[id]))?;
    match work {
        Work::Compute(groups) => Ok(rasterizer.dispatch(&bindings.bind()?, *groups)?),
        Work::Draw(call, attributes, targets) => {
            attributes.buffers().try_for_each(|(location, buffer)| bindings.set_attribute_at(location, buffer))?;
            Ok(rasterizer.draw(&bindings.bind()?, &mut writable.framebuffer(targets)?, call)?)
        }
    }
}

fn bind_buffers<'b>(bindings: &mut Bindings<'b>, buffers: &'b mut BTreeMap<BufferName, Vec<u32>>) -> crate::Result {
    let program = bindings.program().clone();
    let reflection = program.reflection();
    for (&(kind, binding), words) in buffers {
        let words = crate::share(words);
        let blocks = if kind == BufferKind::Storage { &reflection.storage_blocks } else { &reflection.counter_buffers };
        for block in blocks.iter().filter(|block| block.is_used && block.binding.unwrap_or(0) == binding) {
            match kind {
                BufferKind::Storage => bindings.set_storage_block(&block.name, words)?,
                BufferKind::Counters => bindings.set_counters(binding, words)?,
            }
        }
    }
    Ok(())
}
