//! Calls into generated code. Each checks its arguments, which is what makes the code's accesses sound.

#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::AtomicU32;

use bytemuck::Pod;
use smallvec::SmallVec;

use super::kernel::{ALIGNMENT, Kernel, Status};
use super::scratch::Aligned;
use super::{Batch, Bindings, Error, Framebuffer, Primitive, Primitives, Program, Quads, Result, Scratch};
use crate::limits::MAX_BUFFER_BYTES;
use crate::ssa::WINDOW_REACH;
use crate::stages::abi::{ComputeJob, MAX_LANES, QuadsJob, RawAttribute, Rect, RectangleJob, VertexJob};
use crate::stages::{Entry, padded_group_size};
use crate::state::FragmentEntries;
use crate::translate::ShaderFlags;

/// Keeps the number of a row's invocations far from overflow, and the wait for a cancellation short.
pub const MAX_INVOCATIONS: u32 = 1 << 16;

/// A program with everything bound, ready to run. Threads can share it; each brings its own [`Scratch`].
#[derive(Clone, Copy, Debug)]
pub struct Draw<'a> {
    pub(super) bindings: &'a Bindings<'a>,
    /// That of the bindings, or a copy. It holds the results of the preambles.
    pub(super) context: &'a Aligned,
}

/// The vertices to shade, by their `gl_VertexID`, which is also their place in the attributes.
#[derive(Clone, Debug)]
pub enum Vertices<'a> {
    Range(Range<u32>),
    List(&'a [u32]),
}

/// What a vertex shader is told about the draw.
#[derive(Clone, Copy, Debug, Default)]
pub struct Instance {
    /// `gl_InstanceID`.
    pub id: u32,
    /// `gl_BaseInstance`, which is added to the place in attributes that have a divisor.
    pub base_instance: u32,
    /// `gl_BaseVertex`. It is not added to anything.
    pub base_vertex: i32,
    /// `gl_DrawID`.
    pub draw_id: u32,
}

/// Views memory as words that the threads of a draw can all write, for a storage block or for atomic counters.
///
/// `T` must be aligned like a `u32` or better, as `f32` and `[i32; 4]` are.
pub fn share<T: Pod>(memory: &mut [T]) -> &[AtomicU32] {
    const { assert!(align_of::<T>() >= align_of::<AtomicU32>(), "the elements must be aligned to four bytes") };
    // SAFETY: the memory is aligned and borrowed exclusively, and any bits are valid for both types.
    unsafe { std::slice::from_raw_parts(memory.as_mut_ptr().cast(), size_of_val(memory) / 4) }
}

impl Bindings<'_> {
    /// Checks that everything the program uses is bound, and does the work that depends on uniforms alone.
    pub fn bind(&mut self) -> Result<Draw<'_>> {
        self.check_complete()?;
        for kernel in self.program.0.kernels.iter().flatten() {
            let scratch = self.scratch.frames.at_least(kernel.scratch_bytes()).as_mut_ptr();
            // SAFETY: the context is the program's size, and is borrowed exclusively. Each descriptor that the code
            // reads was checked when it was set, and its memory is still borrowed.
            unsafe { kernel.prepare(self.context.as_mut::<u8>().as_mut_ptr(), scratch) };
        }
        Ok(Draw { bindings: self, context: &self.context })
    }
}

impl<'a> Draw<'a> {
    /// The program that it runs.
    #[inline]
    pub fn program(&self) -> &'a Program {
        &self.bindings.program
    }

    /// The ways in which it can run its fragment shader.
    pub fn entries(&self) -> FragmentEntries {
        let has = |entry| self.bindings.program.0.kernels[entry as usize].is_some();
        FragmentEntries { rectangles: has(Entry::Rectangle), quads: has(Entry::Quads), batches: has(Entry::Batch) }
    }

    #[inline]
    fn kernel(&self, entry: Entry) -> Result<&'a Kernel> {
        match &self.bindings.program.0.kernels[entry as usize] {
            Some(_) if self.bindings.cancel.is_cancelled() => Err(Error::Cancelled),
            Some(kernel) => Ok(kernel),
            None => Err(self.lacks(entry)),
        }
    }

    #[cold]
    fn lacks(&self, entry: Entry) -> Error {
        Error::Options(match self.program().reflection().stages.contains(&entry.stage()) {
            true => format!("the program has no {} entry; ask for one in `Pipeline::entries`", entry.name()),
            false => format!("the program has no {} shader", entry.stage()),
        })
    }

    /// Says whether the kernel is waiting at a barrier.
    ///
    /// # Safety
    ///
    /// The job is the kernel's kind, and describes valid memory. `frame` is aligned, and if the kernel has barriers it
    /// starts with zeros or is as the kernel left it.
    #[inline]
    unsafe fn run_in<J>(&self, kernel: &Kernel, job: &J, frame: &mut [u8]) -> Result<bool> {
        assert!(frame.len() >= kernel.scratch_bytes());
        let context = self.context.as_ref::<u8>().as_ptr();
        // SAFETY: the program was rejected unless the CPU has its target, and `bind` prepared the context, which cannot
        // change while it is borrowed. The rest is the caller's promise.
        match unsafe { kernel.run(context, std::ptr::from_ref(job).cast(), frame.as_mut_ptr()) } {
            Status::Done => Ok(false),
            Status::Yielded => Ok(true),
            Status::Cancelled => Err(Error::Cancelled),
        }
    }

    /// # Safety
    ///
    /// The job is the kernel's kind, and describes valid memory. The kernel has no barriers.
    #[inline]
    unsafe fn run<J>(&self, kernel: &Kernel, job: &J, scratch: &mut Scratch) -> Result {
        // SAFETY: the caller's promise.
        unsafe { self.run_in(kernel, job, scratch.frames.at_least(kernel.scratch_bytes())) }.map(drop)
    }

    /// Runs the vertex shader. `output` takes the vertices one after another, as the program's
    /// [`VertexLayout`](crate::VertexLayout) describes them.
    pub fn shade_vertices(
        &self,
        scratch: &mut Scratch,
        vertices: Vertices<'_>,
        instance: Instance,
        output: &mut [f32],
    ) -> Result {
        let (kernel, words) = (self.kernel(Entry::Vertices)?, self.program().reflection().vertex_layout.words());
        let (first, list, count, last) = match vertices {
            Vertices::Range(range) => (range.start, None, range.len(), range.end.saturating_sub(1)),
            Vertices::List(list) => (0, Some(list), list.len(), list.iter().copied().max().unwrap_or(0)),
        };
        if count == 0 {
            return Ok(());
        } else if output.len() / words < count || count * words > MAX_BUFFER_BYTES / 4 {
            let message = format!("{count} vertices of {words} words do not fit {} words, or 2 GiB", output.len());
            return Err(Error::OutOfRange(message));
        }
        let attributes = self.attributes(last, instance)?;
        let job = |start: usize, count: usize, vertices: &mut [f32]| VertexJob {
            attributes: attributes.as_ptr(),
            vertices: vertices.as_mut_ptr(),
            indices: list.map_or(std::ptr::null(), |list| list[start..].as_ptr()),
            is_indexed: list.is_some().into(),
            first: first + start as u32,
            count: count as u32,
            instance_id: instance.id,
            base_vertex: instance.base_vertex as u32,
            base_instance: instance.base_instance,
            draw_id: instance.draw_id,
        };
        // The code stores whole batches, so the last vertices go by way of memory that has room for one.
        let (whole, rest) = (count - count % MAX_LANES, count % MAX_LANES);
        if whole > 0 {
            // SAFETY: the attributes hold every vertex up to `last`, and the output holds these whole batches.
            unsafe { self.run(kernel, &job(0, whole, output), scratch)? };
        }
        if rest > 0 {
            scratch.shared.at_least(4 * words * MAX_LANES);
            // SAFETY: as above, with room for the largest batch.
            unsafe { self.run(kernel, &job(whole, rest, scratch.shared.as_mut()), scratch)? };
            output[whole * words..count * words].copy_from_slice(&scratch.shared.as_ref()[..rest * words]);
        }
        Ok(())
    }

    /// The attributes of one instance, each of which is checked to reach the last vertex.
    fn attributes(&self, last_vertex: u32, instance: Instance) -> Result<SmallVec<RawAttribute, 16>> {
        let bound = self.program().reflection().attributes.iter().zip(&self.bindings.attributes);
        let raw = bound.map(|(info, buffer)| {
            let name = &info.name;
            let buffer = buffer.ok_or_else(|| {
                Error::Unbound(format!("the vertex input `{name}` is used by the shader, but is not bound"))
            })?;
            let of_instance =
                instance.id.checked_div(buffer.divisor).map(|n| u64::from(n) + u64::from(instance.base_instance));
            let last = of_instance.unwrap_or(last_vertex.into());
            let start = last.saturating_mul(buffer.stride as u64);
            if start.saturating_add(info.format.bytes().into()) > buffer.bytes.len() as u64 {
                return Err(Error::OutOfRange(format!(
                    "the buffer of the vertex input `{name}` is too short for value {last}"
                )));
            }
            let (start, stride) = if of_instance.is_some() { (start as usize, 0) } else { (0, buffer.stride as u32) };
            Ok(RawAttribute { values: buffer.bytes[start..].as_ptr(), stride })
        });
        raw.collect()
    }

    /// Shades the pixels of `area` that lie in the framebuffer, all with the primitive of this index.
    #[inline]
    pub fn shade_rectangle(
        &self,
        scratch: &mut Scratch,
        framebuffer: &mut Framebuffer<'_>,
        area: Rect,
        primitives: &Primitives,
        primitive: u32,
    ) -> Result {
        let kernel = self.kernel(Entry::Rectangle)?;
        let primitive = primitives.words_from(self.program(), primitive)?.as_ptr();
        let Some(destination) = framebuffer.destination(self.program(), area)? else { return Ok(()) };
        // SAFETY: the primitive has the program's layout, and the surfaces have its formats and are borrowed exclusively.
        unsafe { self.run(kernel, &RectangleJob { destination, primitive }, scratch) }
    }

    /// Shades every pixel of the framebuffer's region with the default [`Primitive`], as a full-screen shader wants.
    pub fn fill(&self, scratch: &mut Scratch, framebuffer: &mut Framebuffer<'_>) -> Result {
        let mut primitives = Primitives::new(self.program());
        let (flat, area) = (primitives.push(&Primitive::default()), framebuffer.region());
        self.shade_rectangle(scratch, framebuffer, area, &primitives, flat)
    }

    /// Shades the quads in their order, as far as they lie in the framebuffer.
    #[inline]
    pub fn shade_quads(
        &self,
        scratch: &mut Scratch,
        framebuffer: &mut Framebuffer<'_>,
        quads: &mut Quads,
        primitives: &Primitives,
    ) -> Result {
        let kernel = self.kernel(Entry::Quads)?;
        let destination = framebuffer.destination(self.program(), framebuffer.region())?;
        let Some(destination) = destination.filter(|_| !quads.is_empty()) else { return Ok(()) };
        let (words, last_primitive) = (primitives.words_from(self.program(), 0)?, primitives.len() as u32 - 1);
        let (list, count) = quads.padded()?;
        let job = QuadsJob { destination, primitives: words.as_ptr(), quads: list.as_mut_ptr(), last_primitive, count };
        // SAFETY: as for a rectangle. The list is padded, and the code clamps its positions and indices.
        unsafe { self.run(kernel, &job, scratch) }
    }

    /// Runs the fragment shader alone, on the caller's own inputs, and gives the coverage that it leaves.
    ///
    /// Bit `n` of a coverage stands for fragment `n` of the batch. The time taken depends on the highest bit set.
    #[inline]
    pub fn shade_batch(&self, scratch: &mut Scratch, batch: &mut Batch, coverage: u64) -> Result<u64> {
        let (kernel, reflection) = (self.kernel(Entry::Batch)?, self.program().reflection());
        let job = batch.job(reflection.vertex_layout.words(), coverage)?;
        // SAFETY: the batch has a row for each of the program's inputs, and for every output that there can be.
        unsafe { self.run(kernel, &job, scratch)? };
        Ok(if reflection.discards { batch.alive(job.count) & coverage } else { coverage })
    }

    /// Runs part of a dispatch of `counts` work groups: those in `groups`, which numbers them along x, then y, then z.
    /// Threads can run different parts at once.
    pub fn dispatch(&self, scratch: &mut Scratch, counts: [u32; 3], groups: Range<u64>) -> Result {
        let (compiled, [width, height, depth]) = (&self.program().0, counts.map(u64::from));
        self.kernel(Entry::Compute)?;
        if u128::from(groups.end) > u128::from(width * height) * u128::from(depth) {
            return Err(Error::OutOfRange(format!(
                "a dispatch of {counts:?} has fewer than {} work groups",
                groups.end
            )));
        }
        let size = padded_group_size(compiled.reflection.work_group_size.unwrap_or([1; 3]));
        let most = if compiled.compute.is_cooperative() { 1 } else { u64::from(MAX_INVOCATIONS.div_ceil(size)) };
        let mut next = groups.start;
        while next < groups.end {
            let first_group = [next % width, next / width % height, next / width / height].map(|n| n as u32);
            let count = most.min(groups.end - next).min(width - u64::from(first_group[0]));
            let bytes = compiled.compute.shared_bytes as usize;
            let shared = scratch.shared.at_least(bytes + WINDOW_REACH as usize);
            shared[..bytes].fill(0);
            let job = ComputeJob {
                shared: shared.as_mut_ptr(),
                first_group,
                group_counts: counts,
                start: 0,
                end: count as u32 * size,
            };
            let kernel = self.kernel(Entry::Compute)?;
            if compiled.compute.flags.contains(ShaderFlags::HAS_BARRIERS) {
                // SAFETY: the shared memory has the shader's size.
                unsafe { self.take_turns(kernel, &job, scratch)? };
            } else {
                // SAFETY: likewise.
                unsafe { self.run(kernel, &job, scratch)? };
            }
            next += count;
        }
        Ok(())
    }

    /// Runs each batch of a work group up to its next barrier, in turn, until all have ended.
    ///
    /// # Safety
    ///
    /// The kernel is a compute kernel, and the job's shared memory is valid.
    unsafe fn take_turns(&self, kernel: &Kernel, group: &ComputeJob, scratch: &mut Scratch) -> Result {
        let (lanes, frame_bytes) = (kernel.lanes(), kernel.scratch_bytes().max(8).next_multiple_of(ALIGNMENT));
        let mut waiting: SmallVec<u32, 128> = (0..group.end.div_ceil(lanes)).collect();
        let frames = scratch.frames.at_least(waiting.len() * frame_bytes);
        frames.chunks_mut(frame_bytes).take(waiting.len()).for_each(|frame| frame[..8].fill(0));
        while !waiting.is_empty() {
            let mut still_waiting = 0;
            for turn in 0..waiting.len() {
                let (batch, start) = (waiting[turn], waiting[turn] * lanes);
                let job = ComputeJob { start, end: group.end.min(start + lanes), ..*group };
                waiting[still_waiting] = batch;
                // SAFETY: the caller's promise. The frame is this batch's own: cleared above, or as it left it.
                let waits = unsafe { self.run_in(kernel, &job, &mut frames[batch as usize * frame_bytes..])? };
                still_waiting += usize::from(waits);
            }
            waiting.truncate(still_waiting);
        }
        Ok(())
    }
}
