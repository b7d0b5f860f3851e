//! The fragment loops over a rectangle and over a list of quads, with the tests and writes around the shader.

use super::abi::{DISCARDED_SHIFT, DrawState, QuadsJob, RectangleJob, field};
use super::blend::{Sources, write_color};
use super::depth_stencil::{self, Candidate, Verdict};
use super::fragment_io::{Inputs, Outputs, drops_fragments, quad_or, writes_depth};
use super::pixels::{Arrangement, Pixels, Region, Write};
use super::planes::{Planes, PrimitiveAddress};
use super::traversal::Steps;
use super::{Generated, Generator, Result, ShaderInfo, load_pointer, load_word, try_when};
use crate::hir::Module;
use crate::language::Stage;
use crate::ssa::{Builder, LanePattern, MemoryAccess, Ty, Value};
use crate::translate::ShaderFlags;

/// When the depth and stencil tests run. Only `Late` needs the shader to run on hidden fragments.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Timing {
    Early,
    /// Tested before the shader, and written after it.
    Split,
    Late,
}

/// One batch on its way to the target.
struct Fragments<'a> {
    pixels: Pixels<'a>,
    planes: Planes<'a>,
    covered: Value,
}

struct Shaded {
    info: ShaderInfo,
    /// The lanes that the shader itself dropped.
    discarded: Value,
}

/// The place of each lane in a batch, and the batch's size.
fn lay_out(b: &Builder, arrangement: Arrangement) -> ([Value; 2], [Value; 2]) {
    let (lane, lanes) = (b.lane_index(), b.lane_count());
    if arrangement == Arrangement::Row {
        return ([lane, Value::ZERO], [lanes, b.value(1)]);
    }
    // Z order: the even bits of the lane's index are x, and the odd bits y.
    let even_bits = |word| (0..3u32).fold(Value::ZERO, |sum, bit| b.or(sum, b.and(b.shr(word, bit), 1u32 << bit)));
    let last = b.sub(lanes, 1);
    ([even_bits(lane), even_bits(b.shr(lane, 1))], [last, b.shr(last, 1)].map(|word| b.add(even_bits(word), 1)))
}

impl Generator<'_> {
    pub(super) fn rectangles(&self, module: &Module) -> Result<Generated> {
        let flags = self.summaries.shader.flags;
        // Divergent loops waste least on a square, and so do the insides of triangles. The rest is fastest on a row.
        let is_square = flags.intersects(ShaderFlags::NEEDS_DERIVATIVES | ShaderFlags::IRREGULAR_LOOPS)
            || self.layout.find_stage(Stage::Vertex).is_some();
        let arrangement = if is_square { Arrangement::Blocks } else { Arrangement::Row };
        self.generate(module, |b| {
            b.lanes_form_a_row.set(arrangement == Arrangement::Row);
            let region = Region::load(b);
            let (within, step) = lay_out(b, arrangement);
            let start = region.origin.map(|start| if is_square { b.and(start, !1u32) } else { start });
            let steps = Steps { start, end: [0, 1].map(|axis| b.add(region.origin[axis], region.size[axis])), step };
            let primitive = PrimitiveAddress::Shared(load_pointer(b, b.job(), field!(RectangleJob, primitive)));
            let batch = |corner| {
                let pixels = Pixels::new(b, &region, arrangement, corner, within);
                let planes = self.planes(b, module, primitive, &pixels);
                Ok(self.shade(b, module, flags, &Fragments { covered: pixels.inside, pixels, planes })?.info)
            };
            if is_square { steps.by_rows(b, batch) } else { steps.by_rows_or_columns(b, batch) }
        })
    }

    pub(super) fn quads(&self, module: &Module) -> Result<Generated> {
        let flags = self.summaries.shader.flags;
        self.generate(module, |b| {
            let word = |displacement| load_word(b, b.job(), displacement);
            let (region, in_quad) = (Region::load(b), b.and(b.lane_index(), 3));
            let (within, own_bit) = ([b.and(in_quad, 1), b.shr(in_quad, 1)], b.shl(1, in_quad));
            let primitive_bytes = 4 * self.layout.varyings.layout.primitive_words() as u32;
            super::for_steps(b, Value::ZERO, b.shl(word(field!(QuadsJob, count)), 2), b.lane_count(), |start| {
                let address = b.offset(load_pointer(b, b.job(), field!(QuadsJob, quads)), b.shl(start, 2));
                let records = b.load(Ty::B32, MemoryAccess::OUTPUT.with_pattern(LanePattern::Contiguous), address, 0);
                let [x, y, coverage, index] = [0, 1, 2, 3].map(|n| b.quad_shuffle(records, [n; 4]));
                let offset = b.mul(b.umin(index, word(field!(QuadsJob, last_primitive))), primitive_bytes);
                let primitives = load_pointer(b, b.job(), field!(QuadsJob, primitives));
                let primitive = PrimitiveAddress::ByQuad(b.offset(primitives, b.add(offset, b.shl(in_quad, 2))));

                let pixels = Pixels::new(b, &region, Arrangement::Quads, [x, y], within);
                let covered = b.and(b.ne(b.and(coverage, own_bit), 0), pixels.inside);
                let planes = self.planes(b, module, primitive, &pixels);
                let shaded = self.shade(b, module, flags, &Fragments { pixels, planes, covered })?;
                if shaded.discarded != Value::FALSE {
                    b.when(b.any(shaded.discarded), || {
                        let bits = quad_or(b, b.select(shaded.discarded, b.shl(own_bit, DISCARDED_SHIFT), 0));
                        b.store(
                            MemoryAccess::OUTPUT.with_pattern(LanePattern::Contiguous),
                            address,
                            0,
                            b.or(records, b.select(b.eq(in_quad, 2), bits, 0)),
                        );
                    });
                }
                Ok(shaded.info)
            })
        })
    }

    fn planes<'p>(
        &'p self,
        b: &'p Builder,
        module: &Module,
        primitive: PrimitiveAddress,
        pixels: &Pixels,
    ) -> Planes<'p> {
        Planes {
            b,
            layout: &self.layout.varyings.layout,
            conventions: module.layout,
            primitive,
            pixel: pixels.position,
        }
    }

    fn timing(&self, module: &Module, flags: ShaderFlags) -> Timing {
        let drops = drops_fragments(module, flags);
        if module.layout.early_fragment_tests {
            Timing::Early
        } else if writes_depth(module)
            || flags.contains(ShaderFlags::HAS_SIDE_EFFECTS)
            || (drops && self.pipeline.stencil.is_some())
        {
            Timing::Late
        } else if drops || self.pipeline.stencil.is_none() {
            // Storing depth with the colours saves a test of the mask.
            Timing::Split
        } else {
            Timing::Early
        }
    }

    fn shade(&self, b: &Builder, module: &Module, flags: ShaderFlags, fragments: &Fragments) -> Result<Shaded> {
        let Fragments { pixels, planes, covered } = fragments;
        self.tracer.inspect(|tracer| tracer.place_lanes(b, pixels.position));
        let timing = self.timing(module, flags);
        let (mut visible, mut writes) = (*covered, Vec::new());
        if timing != Timing::Late {
            Verdict { passed: visible, writes } = self.test(b, fragments, visible, planes.depth(), timing);
        }
        let discarded = b.variable(false);
        let is_worth_shading = if visible == *covered { Value::TRUE } else { b.any(visible) };
        let info = try_when(b, is_worth_shading, || {
            let (info, outputs) = self.run_fragments(b, module, planes, visible)?;
            b.set(discarded, b.and(visible, b.not(outputs.alive)));
            let mut alive = outputs.alive;
            if timing == Timing::Late {
                let depth = outputs.depth.unwrap_or_else(|| planes.depth());
                Verdict { passed: alive, writes } = self.test(b, fragments, alive, depth, timing);
            }
            writes.extend(self.color_writes(b, module, pixels, &outputs));
            pixels.store(&writes, alive);
            Ok(info)
        })?;
        Ok(Shaded { info, discarded: b.get(discarded) })
    }

    /// Leaves in the verdict only the writes that go with the colours.
    fn test(&self, b: &Builder, fragments: &Fragments, covered: Value, depth: Value, timing: Timing) -> Verdict {
        let references = [0, 4].map(|step| self.draw_word(b, field!(DrawState, stencil_reference) + step));
        let candidate = Candidate { covered, depth, front_facing: fragments.planes.front_facing(), references };
        let mut verdict = depth_stencil::test(b, self.pipeline, &fragments.pixels, candidate);
        if self.pipeline.stencil.is_some() {
            fragments.pixels.store(&std::mem::take(&mut verdict.writes), covered);
        } else if timing == Timing::Early {
            fragments.pixels.store(&std::mem::take(&mut verdict.writes), verdict.passed);
        }
        verdict
    }

    fn draw_word(&self, b: &Builder, displacement: u32) -> Value {
        load_word(b, b.context(), self.layout.draw_state + displacement)
    }

    fn color_writes(&self, b: &Builder, module: &Module, pixels: &Pixels, outputs: &Outputs) -> Vec<Write> {
        let color = |location: usize, is_second| {
            let location = if module.layout.broadcast_color { 0 } else { location as u32 };
            outputs
                .colors
                .iter()
                .find(|output| (output.location, output.is_second) == (location, is_second))
                .map(|output| output.color)
        };
        let constant = [0, 4, 8, 12].map(|step| self.draw_word(b, field!(DrawState, blend_constant) + step));
        let written = self.pipeline.colors.iter().enumerate().filter(|(_, state)| state.write_mask.contains(&true));
        let write = |(location, &state)| {
            let second = color(location, true).unwrap_or([Value::ZERO; 4]);
            Some(write_color(b, pixels, location, state, Sources { first: color(location, false)?, second, constant }))
        };
        written.filter_map(write).collect()
    }
}
