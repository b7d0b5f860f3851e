//! The fragment entry that takes the caller's own inputs and hands back the shader's outputs.

use super::abi::{BatchJob, MAX_LANES, batch_rows, field};
use super::fragment_io::{Inputs, drops_fragments};
use super::varyings::VertexLayout;
use super::{Generated, Generator, Result, for_steps, load_pointer, load_word};
use crate::hir::Module;
use crate::ssa::{Builder, LanePattern, MemoryAccess, Ty, Value};
use crate::state::MAX_COLORS;

const ROW_BYTES: u32 = 4 * MAX_LANES as u32;

struct Rows<'a> {
    b: &'a Builder,
    layout: &'a VertexLayout,
    first: Value,
}

impl Inputs for Rows<'_> {
    fn frag_coord(&self) -> [Value; 4] {
        [0, 1, 2, 3].map(|word| self.varying(word, None))
    }

    fn front_facing(&self) -> Value {
        self.b.ne(load_word(self.b, self.b.job(), field!(BatchJob, front_facing)), 0)
    }

    fn primitive_id(&self) -> Value {
        load_word(self.b, self.b.job(), field!(BatchJob, primitive_id))
    }

    /// Without planes, the value at an offset follows from the quad's differences.
    fn varying(&self, word: u32, offset: Option<[Value; 2]>) -> Value {
        let b = self.b;
        let centre = b.load_invariant(
            Ty::B32,
            MemoryAccess::CONSTANT.with_pattern(LanePattern::Contiguous),
            self.first,
            word * ROW_BYTES,
        );
        let Some([x, y]) = offset.filter(|_| !self.layout.flat.contains(&(word as usize))) else { return centre };
        let difference = |from, to| b.fsub(b.quad_shuffle(centre, to), b.quad_shuffle(centre, from));
        b.fma(difference([0, 0, 2, 2], [1, 1, 3, 3]), x, b.fma(difference([0, 1, 0, 1], [2, 3, 2, 3]), y, centre))
    }
}

impl Generator<'_> {
    pub(super) fn batches(&self, module: &Module) -> Result<Generated> {
        self.generate(module, |b| {
            let word = |displacement| load_word(b, b.job(), displacement);
            for_steps(b, Value::ZERO, word(field!(BatchJob, count)), b.lane_count(), |start| {
                let rows = |displacement| b.offset(load_pointer(b, b.job(), displacement), b.shl(start, 2));
                let lane = b.add(start, b.lane_index());
                let [low, high] = [0, 4].map(|half| word(field!(BatchJob, coverage) + half));
                let bits = b.or(b.shr(low, lane), b.shr(high, b.sub(lane, 32)));
                let covered = b.ne(b.and(bits, 1), 0);

                let inputs = Rows { b, layout: &self.layout.varyings.layout, first: rows(field!(BatchJob, inputs)) };
                let (info, outputs) = self.run_fragments(b, module, &inputs, covered)?;
                let store = |row, value| {
                    b.store(
                        MemoryAccess::OUTPUT.with_pattern(LanePattern::Contiguous),
                        rows(field!(BatchJob, outputs)),
                        row * ROW_BYTES,
                        value,
                    )
                };
                if drops_fragments(module, info.flags) {
                    store(batch_rows::ALIVE, b.select(outputs.alive, 1, 0));
                }
                outputs.depth.inspect(|&depth| store(batch_rows::DEPTH, depth));
                for output in &outputs.colors {
                    let location = output.location + u32::from(output.is_second);
                    if location < MAX_COLORS as u32 {
                        (0..)
                            .zip(output.color)
                            .for_each(|(n, value)| store(batch_rows::COLORS + 4 * location + n, value));
                    }
                }
                Ok(info)
            })
        })
    }
}
