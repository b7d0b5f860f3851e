//! The memory that generated code works in.

use bytemuck::{Pod, Zeroable};

/// Memory that is aligned as generated code needs.
#[derive(Clone, Debug, Default)]
pub(super) struct Aligned(Vec<Line>);

#[repr(C, align(64))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Line([u32; 16]);

const _: () = assert!(align_of::<Line>() == super::kernel::ALIGNMENT);

impl Aligned {
    /// Grows with zeros to at least so many bytes.
    #[inline]
    pub fn at_least(&mut self, bytes: usize) -> &mut [u8] {
        let lines = bytes.div_ceil(size_of::<Line>());
        if self.0.len() < lines {
            self.grow(lines);
        }
        self.as_mut()
    }

    #[cold]
    fn grow(&mut self, lines: usize) {
        self.0.resize(lines, Line::zeroed());
    }

    #[inline]
    pub fn as_ref<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }

    #[inline]
    pub fn as_mut<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// Working memory for one thread. It grows to suit each program that it is used with, and is worth keeping.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(super) frames: Aligned,
    /// A work group's shared variables, or vertices on their way out.
    pub(super) shared: Aligned,
}

/// It holds nothing worth copying.
impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}
