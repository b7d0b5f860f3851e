//! The values and memory that a program runs with.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use bytemuck::{NoUninit, Zeroable};

use super::reflection::{BlockInfo, TextureInfo};
use super::scratch::Aligned;
use super::texture::{Image, Texture, TextureError};
use super::uniform::{self, Uniform, UniformKey, UniformValue};
use super::{Cancel, Error, Program, Result, SamplerParameters, Scratch};
use crate::language::Stage;
use crate::library::sampling::Descriptor;
use crate::limits::MAX_BUFFER_BYTES;
use crate::stages::abi::DrawState;
use crate::translate::resources::{BUFFER_SIZE, CANCEL_FLAG};

/// The values of one vertex input.
#[derive(Clone, Copy, Debug)]
pub struct VertexBuffer<'a> {
    /// Starts with the first value.
    pub bytes: &'a [u8],
    /// From one value to the next. With 0, every vertex gets the first.
    pub stride: usize,
    /// With 0, each vertex has its own value. Otherwise each run of so many instances has one.
    pub divisor: u32,
}

impl<'a> VertexBuffer<'a> {
    /// One element for each vertex, such as a `[f32; 3]`.
    pub fn new<T: NoUninit>(values: &'a [T]) -> Self {
        Self { bytes: bytemuck::cast_slice(values), stride: size_of::<T>(), divisor: 0 }
    }
}

/// A program's uniforms, and the textures and buffers that it borrows for `'a`.
///
/// Set what the program needs, then [`bind`](Self::bind) to run it. Values stay until they are set again, and changing
/// one never compiles anything. Resources bind by name, or by slot: their index in a list of the
/// [`Reflection`](crate::Reflection).
#[derive(Clone, Debug)]
pub struct Bindings<'a> {
    pub(super) program: Program,
    /// It holds the addresses of all that is borrowed, apart from attributes. Only an unbound descriptor starts with 0.
    pub(super) context: Aligned,
    pub(super) attributes: Vec<Option<VertexBuffer<'a>>>,
    /// By slot.
    samplers: Vec<SamplerBinding<'a>>,
    /// For each descriptor that points to a padded copy, the memory that was copied.
    pub(super) unpadded_texels: BTreeMap<u32, &'a [u8]>,
    pub(super) cancel: &'a Cancel,
    pub(super) scratch: Scratch,
    borrows: PhantomData<(&'a Image<'a>, &'a [AtomicU32])>,
}

static NEVER_CANCELLED: Cancel = Cancel::new();

#[derive(Clone, Debug, Default)]
struct SamplerBinding<'a> {
    texture: Option<&'a Texture<'a>>,
    parameters: SamplerParameters,
}

#[derive(Debug, thiserror::Error)]
enum BindingError {
    #[error("there is no {kind} at slot {slot}; the program has {count}")]
    UnknownSlot { kind: &'static str, slot: usize, count: usize },
    #[error("no atomic counter has the binding {0}")]
    UnknownCounterBinding(u32),
    #[error("cannot bind `{name}`: {cause}")]
    Texture { name: String, cause: TextureError },
    #[error("the program is not a variant of the linked program that the bindings were made for")]
    ForeignProgram,
    #[error("{buffer} takes from {min_size} to {MAX_BUFFER_BYTES} bytes, but was given {size}")]
    BufferSize { buffer: String, min_size: usize, size: usize },
    #[error("a vertex buffer exceeds the limit of {MAX_BUFFER_BYTES} bytes")]
    VertexBufferSize,
    #[error("{0} is used by the shader, but is not bound")]
    Unbound(String),
}

impl From<BindingError> for Error {
    fn from(error: BindingError) -> Self {
        let message = error.to_string();
        match error {
            BindingError::UnknownSlot { .. } | BindingError::BufferSize { .. } | BindingError::VertexBufferSize => {
                Self::OutOfRange(message)
            }
            BindingError::UnknownCounterBinding(_) => Self::UnknownName(message),
            BindingError::Texture { .. } | BindingError::ForeignProgram => Self::Mismatch(message),
            BindingError::Unbound(_) => Self::Unbound(message),
        }
    }
}

/// The index of the `kind` of resource called `name` in `list`.
fn find_slot<T>(list: &[T], kind: &str, name: &str, get_name: impl Fn(&T) -> &str) -> Result<usize> {
    let slot = list.iter().position(|info| get_name(info) == name);
    slot.ok_or_else(|| Error::unknown_name(kind, name, list.iter().map(get_name)))
}

fn get_slot<'r, T>(list: &'r [T], kind: &'static str, slot: usize) -> Result<&'r T> {
    Ok(list.get(slot).ok_or(BindingError::UnknownSlot { kind, slot, count: list.len() })?)
}

fn write<T: NoUninit>(context: &mut Aligned, offset: u32, value: &T) {
    context.as_mut()[offset as usize..][..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(value));
}

fn write_buffer<T>(context: &mut Aligned, block: &BlockInfo, memory: &[T]) -> Result {
    let size = size_of_val(memory);
    let min_size = block.get_required_size() as usize;
    if !(min_size..=MAX_BUFFER_BYTES).contains(&size) {
        return Err(BindingError::BufferSize { buffer: describe_buffer(block), min_size, size }.into());
    }
    write(context, block.descriptor, &(memory.as_ptr().expose_provenance() as u64));
    write(context, block.descriptor + BUFFER_SIZE, &(size as u32));
    Ok(())
}

fn check_vertex_buffer(buffer: &VertexBuffer) -> Result {
    if buffer.bytes.len().max(buffer.stride) > MAX_BUFFER_BYTES {
        return Err(BindingError::VertexBufferSize.into());
    }
    Ok(())
}

fn describe_buffer(block: &BlockInfo) -> String {
    match block.name.as_str() {
        "" => format!("the atomic counter buffer at binding {}", block.binding.unwrap_or(0)),
        name => format!("the block `{name}`"),
    }
}

impl Program {
    /// A new set of values to run with, in which uniforms have their initial values and nothing else is bound.
    pub fn bindings<'a>(&self) -> Bindings<'a> {
        let (context, attributes) = (self.0.context.clone(), vec![None; self.reflection().attributes.len()]);
        let mut bindings = Bindings {
            program: self.clone(),
            context,
            attributes,
            samplers: vec![SamplerBinding::default(); self.reflection().samplers.len()],
            unpadded_texels: BTreeMap::new(),
            cancel: &NEVER_CANCELLED,
            scratch: Scratch::default(),
            borrows: PhantomData,
        };
        bindings.set_cancel(&NEVER_CANCELLED);
        bindings
    }
}

impl<'a> Bindings<'a> {
    /// The program that they are for.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Moves to another variant of the same [`LinkedProgram`](crate::LinkedProgram), and keeps all that is set. Only a
    /// texture, an image or an attribute whose format differs in `program` is unbound.
    pub fn set_program(&mut self, program: &Program) -> Result {
        if !Arc::ptr_eq(&self.program.0.identity, &program.0.identity) {
            return Err(BindingError::ForeignProgram.into());
        }
        let previous = std::mem::replace(&mut self.program, program.clone());
        let (old, new) = (previous.reflection(), program.reflection());
        self.context.at_least(program.0.context.as_ref::<u8>().len());
        let has_new_format = |old: &TextureInfo, new: &TextureInfo| old.state.format != new.state.format;
        for (slot, (old, new)) in old.samplers.iter().zip(&new.samplers).enumerate() {
            if has_new_format(old, new) {
                self.samplers[slot].texture = None;
            }
            self.write_sampler(slot);
        }
        for (old, new) in old.images.iter().zip(&new.images) {
            if has_new_format(old, new) {
                write(&mut self.context, new.descriptor, &Descriptor::zeroed());
            }
        }
        for (buffer, (old, new)) in self.attributes.iter_mut().zip(old.attributes.iter().zip(&new.attributes)) {
            buffer.take_if(|_| old.format != new.format);
        }
        Ok(())
    }

    /// Sets a uniform by name or by handle. The value must have the uniform's type of component and its number of
    /// components; for an array, those of one or more elements.
    pub fn set(&mut self, uniform: impl UniformKey, value: impl UniformValue) -> Result {
        uniform::write(&self.program, self.context.as_mut(), uniform, &value)
    }

    /// Makes a stage's subroutine uniform stand for the function of this name.
    pub fn set_subroutine(&mut self, stage: Stage, uniform: &str, function: &str) -> Result {
        let reflection = self.program.reflection();
        let uniform = Uniform::from_name(&self.program.0.identity, reflection, uniform, Some(stage))?;
        let candidates: Vec<_> = reflection.subroutines.iter().filter(|candidate| candidate.stage == stage).collect();
        let index = candidates[find_slot(&candidates, "subroutine", function, |info| &info.name)?].index;
        self.set(uniform, index)
    }

    fn find_sampler_slot(&self, name: &str) -> Result<usize> {
        find_slot(&self.program.reflection().samplers, "sampler", name, |info| &info.name)
    }

    /// Binds a sampler such as `albedo` or `maps[1]`. The texture must have the format that it was compiled for.
    pub fn set_texture(&mut self, name: &str, texture: &'a Texture<'_>) -> Result {
        self.set_texture_at(self.find_sampler_slot(name)?, texture)
    }

    /// Binds the sampler at index `slot` of [`Reflection::samplers`](crate::Reflection::samplers).
    pub fn set_texture_at(&mut self, slot: usize, texture: &'a Texture<'_>) -> Result {
        let info = get_slot(&self.program.reflection().samplers, "sampler", slot)?;
        texture
            .check(info.kind, &info.state)
            .map_err(|cause| BindingError::Texture { name: info.name.clone(), cause })?;
        self.samplers[slot].texture = Some(texture);
        self.write_sampler(slot);
        Ok(())
    }

    /// Gives the sampler `name` its own `parameters`. They hold for every texture that is bound to it, before or after.
    pub fn set_sampler(&mut self, name: &str, parameters: SamplerParameters) -> Result {
        self.set_sampler_at(self.find_sampler_slot(name)?, parameters)
    }

    /// The same for the sampler at index `slot` of [`Reflection::samplers`](crate::Reflection::samplers).
    pub fn set_sampler_at(&mut self, slot: usize, parameters: SamplerParameters) -> Result {
        get_slot(&self.samplers, "sampler", slot)?;
        self.samplers[slot].parameters = parameters;
        self.write_sampler(slot);
        Ok(())
    }

    /// Writes the descriptor of the sampler at `slot`, from its texture and its parameters.
    fn write_sampler(&mut self, slot: usize) {
        let info = &self.program.reflection().samplers[slot];
        let SamplerBinding { texture, parameters } = &self.samplers[slot];
        let mut descriptor = texture.map_or(Descriptor::zeroed(), Texture::descriptor);
        parameters.override_descriptor(&mut descriptor);
        write(&mut self.context, info.descriptor, &descriptor);
        match texture.and_then(|texture| texture.unpadded_texels).filter(|_| info.is_used) {
            Some(texels) => self.unpadded_texels.insert(info.descriptor, texels),
            None => self.unpadded_texels.remove(&info.descriptor),
        };
    }

    /// Binds an image, which must have the format that it was compiled for.
    pub fn set_image(&mut self, name: &str, image: &'a Image<'_>) -> Result {
        self.set_image_at(find_slot(&self.program.reflection().images, "image", name, |info| &info.name)?, image)
    }

    /// Binds the image at index `slot` of [`Reflection::images`](crate::Reflection::images).
    pub fn set_image_at(&mut self, slot: usize, image: &'a Image<'_>) -> Result {
        let info = get_slot(&self.program.reflection().images, "image", slot)?;
        image
            .check(info.kind, &info.state)
            .map_err(|cause| BindingError::Texture { name: info.name.clone(), cause })?;
        write(&mut self.context, info.descriptor, &image.descriptor());
        Ok(())
    }

    /// Binds a uniform block, by the block's name.
    pub fn set_uniform_block(&mut self, name: &str, bytes: &'a [u8]) -> Result {
        let slot = find_slot(&self.program.reflection().uniform_blocks, "uniform block", name, |info| &info.name)?;
        self.set_uniform_block_at(slot, bytes)
    }

    /// Binds the block at index `slot` of [`Reflection::uniform_blocks`](crate::Reflection::uniform_blocks).
    pub fn set_uniform_block_at(&mut self, slot: usize, bytes: &'a [u8]) -> Result {
        let block = get_slot(&self.program.reflection().uniform_blocks, "uniform block", slot)?;
        write_buffer(&mut self.context, block, bytes)
    }

    /// Binds a storage block, by the block's name. [`share`](crate::share) makes such words of plain memory.
    pub fn set_storage_block(&mut self, name: &str, words: &'a [AtomicU32]) -> Result {
        let slot = find_slot(&self.program.reflection().storage_blocks, "storage block", name, |info| &info.name)?;
        self.set_storage_block_at(slot, words)
    }

    /// Binds the block at index `slot` of [`Reflection::storage_blocks`](crate::Reflection::storage_blocks).
    pub fn set_storage_block_at(&mut self, slot: usize, words: &'a [AtomicU32]) -> Result {
        let block = get_slot(&self.program.reflection().storage_blocks, "storage block", slot)?;
        write_buffer(&mut self.context, block, words)
    }

    /// Binds the atomic counters that have this `binding`.
    pub fn set_counters(&mut self, binding: u32, words: &'a [AtomicU32]) -> Result {
        let buffers = &self.program.reflection().counter_buffers;
        let buffer = buffers.iter().find(|buffer| buffer.binding.unwrap_or(0) == binding);
        write_buffer(&mut self.context, buffer.ok_or(BindingError::UnknownCounterBinding(binding))?, words)
    }

    /// Binds a vertex input. The columns of a matrix, or the elements of an array, follow one another in each value.
    pub fn set_attribute(&mut self, name: &str, mut buffer: VertexBuffer<'a>) -> Result {
        let attributes = &self.program.reflection().attributes;
        find_slot(attributes, "vertex input", name, |info| &info.name)?;
        check_vertex_buffer(&buffer)?;
        for (bound, info) in self.attributes.iter_mut().zip(attributes).filter(|(_, info)| info.name == name) {
            *bound = Some(buffer);
            buffer.bytes = buffer.bytes.get(info.format.bytes() as usize..).unwrap_or_default();
        }
        Ok(())
    }

    /// Binds the vertex input, column or element at a location. One that the shader does not use is ignored.
    pub fn set_attribute_at(&mut self, location: u32, buffer: VertexBuffer<'a>) -> Result {
        let attributes = &self.program.reflection().attributes;
        for (bound, _) in self.attributes.iter_mut().zip(attributes).filter(|(_, info)| info.location == location) {
            check_vertex_buffer(&buffer)?;
            *bound = Some(buffer);
        }
        Ok(())
    }

    /// The colour of the `Constant` blend factors. It starts at zero.
    pub fn set_blend_constant(&mut self, color: [f32; 4]) {
        write(
            &mut self.context,
            self.program.0.draw_state + std::mem::offset_of!(DrawState, blend_constant) as u32,
            &color,
        );
    }

    /// What the stencil test compares with, for front faces and for back faces. Both start at zero.
    pub fn set_stencil_reference(&mut self, front: u8, back: u8) {
        let offset = self.program.0.draw_state + std::mem::offset_of!(DrawState, stencil_reference) as u32;
        write(&mut self.context, offset, &[front, back].map(u32::from));
    }

    /// Lets `cancel` stop the runs of these bindings, even in a shader's endless loop.
    pub fn set_cancel(&mut self, cancel: &'a Cancel) {
        self.cancel = cancel;
        write(&mut self.context, CANCEL_FLAG, &(cancel.0.as_ptr().expose_provenance() as u64));
    }

    pub(super) fn check_complete(&self) -> Result {
        let reflection = self.program.reflection();
        let is_bound = |descriptor: u32| self.context.as_ref::<u64>()[descriptor as usize / 8] != 0;
        for (kind, list) in [("sampler", &reflection.samplers), ("image", &reflection.images)] {
            if let Some(info) = list.iter().find(|info| info.is_used && !is_bound(info.descriptor)) {
                return Err(BindingError::Unbound(format!("the {kind} `{}`", info.name)).into());
            }
        }
        let mut buffers =
            reflection.uniform_blocks.iter().chain(&reflection.storage_blocks).chain(&reflection.counter_buffers);
        if let Some(block) = buffers.find(|block| block.is_used && !is_bound(block.descriptor)) {
            return Err(BindingError::Unbound(describe_buffer(block)).into());
        }
        Ok(())
    }
}
