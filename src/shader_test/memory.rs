//! The buffers, textures and render targets that a script has made.

use std::collections::BTreeMap;

use super::MAX_BYTES;
use super::error::{ScriptError, ScriptResult};
use super::pattern::{Paint, Pattern, Target};
use super::texture::TestTexture;
use super::words::NumberType;
use crate::{BlockInfo, Extent, Format};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BufferKind {
    Storage,
    Counters,
}

/// A kind of buffer and a binding.
pub type BufferName = (BufferKind, u32);

/// An index of [`Memory::textures`].
pub type TextureId = usize;

#[derive(Default)]
pub struct Memory {
    pub buffers: BTreeMap<BufferName, Vec<u32>>,
    pub textures: Vec<TestTexture>,
    /// What samplers read, by unit.
    units: BTreeMap<(u32, Target), TextureId>,
    /// The last texture made on each unit.
    newest: BTreeMap<u32, TextureId>,
    /// The unit of the last texture made, which `texparameter` acts on.
    active_unit: u32,
    pub images: BTreeMap<u32, (TextureId, Format)>,
    bytes_taken: usize,
}

impl Memory {
    fn take(&mut self, bytes: usize) -> ScriptResult<()> {
        self.bytes_taken = self.bytes_taken.saturating_add(bytes);
        match self.bytes_taken {
            ..=MAX_BYTES => Ok(()),
            _ => Err(ScriptError::MemoryLimit),
        }
    }

    pub fn new_buffer(&mut self, name: BufferName, bytes: usize) -> ScriptResult<()> {
        self.take(bytes)?;
        self.buffers.insert(name, vec![0; bytes.div_ceil(4)]);
        Ok(())
    }

    /// OpenGL lets a block be larger than its buffer. Here the buffer grows.
    pub fn fit_buffers(&mut self, blocks: &[BlockInfo]) -> ScriptResult<()> {
        for block in blocks.iter().filter(|block| block.is_used) {
            let (name, words) = ((BufferKind::Storage, block.binding.unwrap_or(0)), block.size.div_ceil(4) as usize);
            if self.buffers.get(&name).is_some_and(|buffer| buffer.len() < words) {
                self.take(4 * words)?;
                self.buffers.entry(name).or_default().resize(words, 0);
            }
        }
        Ok(())
    }

    /// The bytes of one number in a buffer.
    pub fn number(&mut self, name: BufferName, offset: usize, ty: NumberType) -> ScriptResult<&mut [u8]> {
        let kind = if name.0 == BufferKind::Storage { "ssbo" } else { "atomic counter buffer" };
        let words = self.buffers.get_mut(&name).ok_or(ScriptError::UnboundBuffer { kind, binding: name.1 })?;
        let length = 4 * words.len();
        let bytes = bytemuck::cast_slice_mut(words).get_mut(offset..offset.saturating_add(ty.bytes()));
        bytes.ok_or(ScriptError::OffsetOutOfRange { offset, length, kind, binding: name.1 })
    }

    /// Makes a texture that is on no unit.
    pub fn add(&mut self, pattern: &Pattern) -> ScriptResult<TextureId> {
        self.take(pattern.bytes())?;
        self.textures.push(TestTexture::new(pattern)?);
        Ok(self.textures.len() - 1)
    }

    pub fn add_surface(&mut self, format: Format, [width, height]: [u32; 2]) -> ScriptResult<TextureId> {
        self.add(&Pattern { format, ..Pattern::new(Target::D2, Extent::D2 { width, height }, Paint::Zeros) })
    }

    pub fn new_texture(&mut self, unit: u32, pattern: &Pattern) -> ScriptResult<()> {
        let id = self.add(pattern)?;
        self.units.insert((unit, pattern.target), id);
        self.newest.insert(unit, id);
        self.active_unit = unit;
        Ok(())
    }

    /// An empty unit reads as opaque black, as in OpenGL.
    pub fn sampled(&mut self, unit: u32, target: Target, format: Format) -> ScriptResult<TextureId> {
        match self.units.get(&(unit, target)) {
            Some(&id) => Ok(id),
            None => self.add(&Pattern { format, ..Pattern::new(target, target.extent(|| Ok(1))?, Paint::Black) }),
        }
    }

    pub fn newest(&self, unit: u32) -> ScriptResult<TextureId> {
        self.newest.get(&unit).copied().ok_or(ScriptError::EmptyUnit(unit))
    }

    pub fn active(&mut self, target: Target) -> ScriptResult<&mut TestTexture> {
        let id = self.units.get(&(self.active_unit, target));
        let id = id.ok_or(ScriptError::EmptyTarget(self.active_unit))?;
        Ok(&mut self.textures[*id])
    }
}
