//! Fragments whose inputs the caller supplies.

use super::scratch::Aligned;
use super::{Error, Program, Result};
use crate::stages::abi::{BatchJob, MAX_LANES, batch_rows};
use crate::state::MAX_COLORS;

/// A value for each fragment of a batch. Integers are stored as their bits.
type LaneValues = [f32; MAX_LANES];

/// The inputs and outputs of up to 64 fragments, for [`Draw::shade_batch`](crate::Draw::shade_batch).
///
/// Each four fragments are a quad: (0, 0), (1, 0), (0, 1), (1, 1). That matters only to a shader that
/// [needs derivatives](crate::Reflection::needs_derivatives). The size is the same on every CPU.
#[derive(Clone, Debug)]
pub struct Batch {
    /// `gl_FrontFacing`. It starts as true.
    pub front_facing: bool,
    /// `gl_PrimitiveID`.
    pub primitive_id: u32,
    inputs: Aligned,
    outputs: Aligned,
}

impl Batch {
    /// How many fragments a batch holds.
    pub const SIZE: usize = MAX_LANES;

    /// A batch for this program, with all inputs zero.
    pub fn new(program: &Program) -> Self {
        let [mut inputs, mut outputs] = [Aligned::default(), Aligned::default()];
        inputs.at_least(program.reflection().vertex_layout.words() * size_of::<LaneValues>());
        outputs.at_least((batch_rows::COLORS as usize + 4 * MAX_COLORS) * size_of::<LaneValues>());
        Self { front_facing: true, primitive_id: 0, inputs, outputs }
    }

    /// A row for each input component: rows 0 to 3 are `gl_FragCoord`, and
    /// [`VaryingInfo::words`](crate::VaryingInfo::words) gives those of the others.
    #[inline]
    pub fn inputs(&mut self) -> &mut [[f32; MAX_LANES]] {
        self.inputs.as_mut()
    }

    /// The red, green, blue and alpha rows of the output at each location. The second source of blending is at 1.
    #[inline]
    pub fn colors(&self) -> &[[[f32; MAX_LANES]; 4]] {
        self.outputs.as_ref::<LaneValues>()[batch_rows::COLORS as usize..].as_chunks().0
    }

    /// `gl_FragDepth`, if the shader [writes it](crate::Reflection::writes_depth).
    #[inline]
    pub fn depths(&self) -> &[f32; MAX_LANES] {
        &self.outputs.as_ref::<LaneValues>()[batch_rows::DEPTH as usize]
    }

    #[inline]
    pub(super) fn job(&mut self, input_rows: usize, coverage: u64) -> Result<BatchJob> {
        if self.inputs().len() < input_rows {
            return Err(Error::Mismatch("the batch was made for another program".to_owned()));
        }
        Ok(BatchJob {
            inputs: self.inputs.as_ref().as_ptr(),
            outputs: self.outputs.as_mut().as_mut_ptr(),
            coverage,
            count: u64::BITS - coverage.leading_zeros(),
            primitive_id: self.primitive_id,
            front_facing: self.front_facing.into(),
        })
    }

    #[inline]
    pub(super) fn alive(&self, count: u32) -> u64 {
        let quads = self.outputs.as_ref::<[u32; 4]>()[batch_rows::ALIVE as usize * MAX_LANES / 4..].iter();
        let bits = |&[a, b, c, d]: &[u32; 4]| u64::from(a | b << 1 | c << 2 | d << 3);
        quads.take(count.div_ceil(4) as usize).zip(0..).fold(0, |all, (quad, n)| all | bits(quad) << (4 * n))
    }
}
