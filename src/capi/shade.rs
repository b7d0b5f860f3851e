//! Running a prepared draw.

use smallvec::SmallVec;

use super::boundary::{Failure, GlslcStatus, Outcome, given, guarded, pointers};
use super::draw::GlslcDraw;
use super::framebuffer::{GlslcFramebuffer, GlslcRect};
use super::program::GlslcProgram;
use crate::runtime::refresh::ContextCopy;
use crate::stages::Entry;
use crate::{Batch, Draw, Instance, Plane, Primitive, Primitives, Quad, Quads, Scratch, Triangle, Vertices};

/// How many fragments a batch holds, on every CPU.
pub const GLSLC_BATCH_SIZE: usize = 64;
const _: () = assert!(GLSLC_BATCH_SIZE == Batch::SIZE);

/// Working memory for one thread. It grows to suit each program that it is used with, and is worth keeping.
#[derive(Default)]
pub struct GlslcScratch {
    context: ContextCopy,
    memory: RunMemory,
}

#[derive(Default)]
struct RunMemory {
    scratch: Scratch,
    quads: Quads,
}

/// The plane equations of some primitives, for one program.
pub struct GlslcPrimitives {
    list: Primitives,
    program: crate::Program,
}

/// The inputs and outputs of fragments that you interpolate and store yourself.
pub struct GlslcBatch(Batch);

/// The vertices to shade, and what the shader is told about the draw.
#[repr(C)]
pub struct GlslcVertices {
    /// `count` vertex numbers, or null for those from `first` on.
    pub indices: *const u32,
    pub first: u32,
    pub count: u32,
    pub instance_id: u32,
    pub base_instance: u32,
    /// `gl_BaseVertex`. It is not added to anything.
    pub base_vertex: i32,
    pub draw_id: u32,
}

/// A value at a primitive's origin, and its change from one pixel to the next.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct GlslcPlane {
    pub value: f32,
    pub dx: f32,
    pub dy: f32,
}

/// A primitive, by its plane equations.
#[repr(C)]
pub struct GlslcPrimitive {
    /// In window coordinates, where pixel centres lie at halves.
    pub origin: [f32; 2],
    pub depth: GlslcPlane,
    /// The reciprocal of `gl_Position.w`.
    pub inverse_w: GlslcPlane,
    /// One for each word of a vertex from word 4 on. That of a smooth word is of the varying divided by `gl_Position.w`.
    pub varyings: *const GlslcPlane,
    pub varying_count: usize,
    pub id: u32,
    pub front_facing: bool,
}

/// A primitive, by its shaded vertices.
#[repr(C)]
pub struct GlslcTriangle {
    /// Window x, y and depth, and the reciprocal of `gl_Position.w`.
    pub corners: [[f32; 4]; 3],
    /// As `glslc_shade_vertices` made them. Flat varyings come from the last.
    pub vertices: [*const f32; 3],
    pub id: u32,
    pub front_facing: bool,
}

/// Two by two pixels of one primitive, at even coordinates.
#[repr(C)]
pub struct GlslcQuad {
    pub x: u32,
    pub y: u32,
    /// Bits 0 to 3 stand for the pixels at (0, 0), (1, 0), (0, 1) and (1, 1).
    pub coverage: u32,
    /// Primitives are numbered from 0, in the order in which they were added.
    pub primitive: u32,
}

/// A batch's memory, as rows of `GLSLC_BATCH_SIZE` values. Each four fragments are a quad.
#[repr(C)]
pub struct GlslcBatchRows {
    /// A row for each word of a vertex. Rows 0 to 3 are `gl_FragCoord`.
    pub inputs: *mut f32,
    /// Red, green, blue and alpha rows for each output location.
    pub colors: *const f32,
    /// One row, if the shader writes depth.
    pub depths: *const f32,
}

#[unsafe(no_mangle)]
pub extern "C" fn glslc_scratch_new() -> Box<GlslcScratch> {
    Box::default()
}

#[unsafe(no_mangle)]
pub extern "C" fn glslc_scratch_free(scratch: Option<Box<GlslcScratch>>) {
    drop(scratch);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_primitives_new(
    program: Option<&GlslcProgram>,
    result: *mut *mut GlslcPrimitives,
) -> GlslcStatus {
    pointers!(result);
    result.create(|| {
        let program = given(program, "program")?.program.clone();
        Ok(GlslcPrimitives { list: Primitives::new(&program), program })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glslc_primitives_free(primitives: Option<Box<GlslcPrimitives>>) {
    drop(primitives);
}

/// Empties the list, and keeps its memory.
#[unsafe(no_mangle)]
pub extern "C" fn glslc_primitives_clear(primitives: Option<&mut GlslcPrimitives>) -> GlslcStatus {
    guarded(|| given(primitives, "primitives").map(|primitives| primitives.list.reset(&primitives.program)))
}

/// Adds a primitive. A null one is flat, faces the front and has depth 0.5, which suits filling a whole target.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_primitives_add(
    primitives: Option<&mut GlslcPrimitives>,
    primitive: Option<&GlslcPrimitive>,
) -> GlslcStatus {
    guarded(|| {
        let list = &mut given(primitives, "primitives")?.list;
        let Some(&GlslcPrimitive { origin, depth, inverse_w, varyings, varying_count, id, front_facing }) = primitive
        else {
            list.push(&Primitive::default());
            return Ok(());
        };
        pointers!(varyings);
        let plane = |&GlslcPlane { value, dx, dy }: &GlslcPlane| Plane { value, dx, dy };
        let varyings: SmallVec<Plane, 32> = varyings.slice(varying_count, "varyings")?.iter().map(plane).collect();
        let (depth, inverse_w) = (plane(&depth), plane(&inverse_w));
        list.push(&Primitive { origin, depth, inverse_w, varyings: &varyings, id, front_facing });
        Ok(())
    })
}

/// Adds a triangle, and sets up its planes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_primitives_add_triangle(
    primitives: Option<&mut GlslcPrimitives>,
    triangle: Option<&GlslcTriangle>,
) -> GlslcStatus {
    guarded(|| {
        let GlslcPrimitives { list, program } = given(primitives, "primitives")?;
        let &GlslcTriangle { corners, vertices: [a, b, c], id, front_facing } = given(triangle, "triangle")?;
        pointers!(a, b, c);
        let words = program.reflection().vertex_layout.words();
        let vertices = [a.slice(words, "vertices")?, b.slice(words, "vertices")?, c.slice(words, "vertices")?];
        list.push_triangle(&Triangle { corners, vertices, id, front_facing });
        Ok(())
    })
}

/// A batch with all inputs zero. `rows` receives its memory, which lasts as long as the batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_batch_new(
    program: Option<&GlslcProgram>,
    rows: *mut GlslcBatchRows,
    result: *mut *mut GlslcBatch,
) -> GlslcStatus {
    pointers!(rows, result);
    result.create(|| {
        let mut batch = Batch::new(&given(program, "program")?.program);
        let (colors, depths) = (batch.colors().as_ptr().cast(), batch.depths().as_ptr());
        rows.write(GlslcBatchRows { inputs: batch.inputs().as_mut_ptr().cast(), colors, depths })?;
        Ok(GlslcBatch(batch))
    })
}

/// Sets `gl_PrimitiveID` and `gl_FrontFacing`, which start as 0 and true.
#[unsafe(no_mangle)]
pub extern "C" fn glslc_batch_set_primitive(
    batch: Option<&mut GlslcBatch>,
    id: u32,
    front_facing: bool,
) -> GlslcStatus {
    guarded(|| given(batch, "batch").map(|batch| (batch.0.primitive_id, batch.0.front_facing) = (id, front_facing)))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslc_batch_free(batch: Option<Box<GlslcBatch>>) {
    drop(batch);
}

#[inline]
fn run(
    draw: Option<&GlslcDraw>,
    scratch: Option<&mut GlslcScratch>,
    entry: Entry,
    body: impl FnOnce(&Draw, &mut RunMemory) -> Outcome,
) -> GlslcStatus {
    guarded(|| {
        let draw = given(draw, "draw")?.prepared()?;
        let GlslcScratch { context, memory } = given(scratch, "scratch")?;
        body(&draw.refresh(entry, context, &mut memory.scratch), memory)
    })
}

/// Runs the vertex shader. `output`, of so many words, takes the vertices one after another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_shade_vertices(
    draw: Option<&GlslcDraw>,
    scratch: Option<&mut GlslcScratch>,
    vertices: Option<&GlslcVertices>,
    output: *mut f32,
    output_words: usize,
) -> GlslcStatus {
    run(draw, scratch, Entry::Vertices, |draw, own| {
        let &GlslcVertices { indices, first, count, instance_id: id, base_instance, base_vertex, draw_id } =
            given(vertices, "vertices")?;
        let is_range = indices.is_null();
        pointers!(indices, output);
        let overflow = || Failure::new(GlslcStatus::OutOfRange, "`first` and `count` add up to more than 32 bits");
        let vertices = match is_range {
            true => Vertices::Range(first..first.checked_add(count).ok_or_else(overflow)?),
            false => Vertices::List(indices.slice(count as usize, "indices")?),
        };
        let instance = Instance { id, base_instance, base_vertex, draw_id };
        Ok(draw.shade_vertices(&mut own.scratch, vertices, instance, output.slice_mut(output_words, "output")?)?)
    })
}

/// Shades the pixels of `area` that lie in the framebuffer, all with the primitive of this number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_shade_rectangle(
    draw: Option<&GlslcDraw>,
    scratch: Option<&mut GlslcScratch>,
    framebuffer: Option<&GlslcFramebuffer>,
    area: GlslcRect,
    primitives: Option<&GlslcPrimitives>,
    primitive: u32,
) -> GlslcStatus {
    run(draw, scratch, Entry::Rectangle, |draw, own| {
        // SAFETY: the header's contract.
        let mut part = unsafe { given(framebuffer, "framebuffer")?.part(area) };
        let (area, primitives) = (part.region(), &given(primitives, "primitives")?.list);
        Ok(draw.shade_rectangle(&mut own.scratch, &mut part, area, primitives, primitive)?)
    })
}

/// Shades quads in their order, as far as they lie in `area` and the framebuffer. A few hundred at a time are fastest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_shade_quads(
    draw: Option<&GlslcDraw>,
    scratch: Option<&mut GlslcScratch>,
    framebuffer: Option<&GlslcFramebuffer>,
    area: GlslcRect,
    primitives: Option<&GlslcPrimitives>,
    quads: *const GlslcQuad,
    count: usize,
) -> GlslcStatus {
    pointers!(quads);
    run(draw, scratch, Entry::Quads, |draw, own| {
        // SAFETY: the header's contract.
        let mut part = unsafe { given(framebuffer, "framebuffer")?.part(area) };
        own.quads.clear();
        for &GlslcQuad { x, y, coverage, primitive } in quads.slice(count, "quads")? {
            own.quads.push(Quad { x, y, coverage, primitive });
        }
        Ok(draw.shade_quads(&mut own.scratch, &mut part, &mut own.quads, &given(primitives, "primitives")?.list)?)
    })
}

/// Runs the fragment shader alone. `coverage` has a bit for each fragment, and loses those that are discarded.
#[unsafe(no_mangle)]
pub extern "C" fn glslc_shade_batch(
    draw: Option<&GlslcDraw>,
    scratch: Option<&mut GlslcScratch>,
    batch: Option<&mut GlslcBatch>,
    coverage: Option<&mut u64>,
) -> GlslcStatus {
    run(draw, scratch, Entry::Batch, |draw, own| {
        let coverage = given(coverage, "coverage")?;
        *coverage = draw.shade_batch(&mut own.scratch, &mut given(batch, "batch")?.0, *coverage)?;
        Ok(())
    })
}

/// Runs work groups `first` up to `end` of a dispatch of `x` by `y` by `z`, numbered along x, then y, then z. Threads can
/// run different parts at once.
#[unsafe(no_mangle)]
pub extern "C" fn glslc_dispatch(
    draw: Option<&GlslcDraw>,
    scratch: Option<&mut GlslcScratch>,
    x: u32,
    y: u32,
    z: u32,
    first: u64,
    end: u64,
) -> GlslcStatus {
    run(draw, scratch, Entry::Compute, |draw, own| Ok(draw.dispatch(&mut own.scratch, [x, y, z], first..end)?))
}
