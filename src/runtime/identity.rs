//! Tells linked programs apart, without keeping their shaders alive.

use std::sync::Arc;

/// What the variants of one linked program share. Programs with the same identity have the same context layout.
#[derive(Debug, Default)]
pub struct ProgramIdentity {
    /// The separable programs that it combines, each with the index of its first uniform.
    parts: Vec<(Arc<Self>, usize)>,
}

impl ProgramIdentity {
    /// The uniforms of `second` follow the `first_uniform_count` of `first`.
    pub fn combine(first: &Arc<Self>, first_uniform_count: usize, second: &Arc<Self>) -> Self {
        Self { parts: vec![(first.clone(), 0), (second.clone(), first_uniform_count)] }
    }

    #[inline]
    pub(super) fn get_address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// The index of the first uniform of the program at `address`, if that is this program or a part of it.
    pub(super) fn find_first_uniform(&self, address: usize) -> Option<usize> {
        if address == self.get_address() {
            return Some(0);
        }
        self.parts.iter().find_map(|(part, first)| Some(first + part.find_first_uniform(address)?))
    }
}
