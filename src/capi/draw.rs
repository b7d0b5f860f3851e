//! Binding values and memory to a program.

use std::any::Any;
use std::collections::HashMap;
use std::ffi::{c_char, c_void};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use super::boundary::{Failure, GlslcStatus, Outcome, constant, given, guarded, pointers};
use super::program::GlslcProgram;
use super::texture::{GlslcExtent, GlslcLevel, GlslcTexture};
use crate::runtime::refresh::{Mutability, RefreshableDraw};
use crate::{Bindings, Cancel, Image, Uniform, UniformKey, VertexBuffer};

/// A program's uniforms, textures and buffers. Once it is prepared, threads can share it until it is next changed.
pub struct GlslcDraw {
    /// Owned. It is not a `Box`, because `prepared` points into it.
    bindings: NonNull<Bindings<'static>>,
    prepared: Option<RefreshableDraw<'static>>,
    /// What `bindings` borrows of ours, by the name that it is bound to.
    kept: HashMap<String, Arc<dyn Any>>,
}

/// Stands for a uniform of one program, and saves looking up its name.
pub struct GlslcUniform(Uniform);

/// Stops runs from another thread.
pub struct GlslcCancel(Arc<Cancel>);

/// The type of a uniform's components in C: `float`, `double`, `int32_t`, `uint32_t` or `bool`.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum GlslcType {
    Float,
    Double,
    Int,
    Uint,
    Bool,
}

impl GlslcDraw {
    #[inline]
    pub(super) fn prepared(&self) -> Outcome<&RefreshableDraw<'_>> {
        let advice = "the draw is not prepared; call `glslc_draw_prepare` after changing it";
        self.prepared.as_ref().ok_or_else(|| Failure::new(GlslcStatus::Unbound, advice))
    }

    fn prepare(&mut self, mutability: Mutability) -> Outcome {
        self.prepared = None;
        // SAFETY: the bindings are not touched again before `prepared` is emptied.
        let draw = unsafe { self.bindings.as_mut() }.bind()?;
        self.prepared = Some(RefreshableDraw::new(draw, mutability));
        Ok(())
    }

    fn bindings(&mut self) -> &mut Bindings<'static> {
        self.prepared = None;
        // SAFETY: it is ours, and nothing points into it now.
        unsafe { self.bindings.as_mut() }
    }

    /// Binds what is then kept until something else is bound to the name.
    fn lend<T: Any>(
        &mut self,
        name: &str,
        value: Arc<T>,
        bind: impl FnOnce(&mut Bindings<'static>, &'static T) -> crate::Result,
    ) -> Outcome {
        // SAFETY: `kept` holds the value for as long as the bindings refer to it.
        bind(self.bindings(), unsafe { &*Arc::as_ptr(&value) })?;
        self.kept.insert(name.to_owned(), value);
        Ok(())
    }

    unsafe fn set(&mut self, key: impl UniformKey, scalar: u32, values: *const c_void, count: usize) -> Outcome {
        macro_rules! set {
            ($scalar:ty) => {{
                let values = values.cast::<$scalar>();
                pointers!(values);
                self.bindings().set(key, values.slice(count, "values")?)?
            }};
        }
        use GlslcType::*;
        match constant(scalar, "component_type", &[Float, Double, Int, Uint, Bool])? {
            Float => set!(f32),
            Double => set!(f64),
            Int => set!(i32),
            Uint => set!(u32),
            Bool => set!(bool),
        }
        Ok(())
    }
}

impl Drop for GlslcDraw {
    fn drop(&mut self) {
        // SAFETY: it came from a `Box`, and is not used again.
        drop(unsafe { Box::from_raw(self.bindings.as_ptr()) });
    }
}

fn change(draw: Option<&mut GlslcDraw>, body: impl FnOnce(&mut GlslcDraw) -> Outcome) -> GlslcStatus {
    guarded(|| body(given(draw, "draw")?))
}

/// A draw in which uniforms have their initial values, and nothing else is bound.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_draw_new(program: Option<&GlslcProgram>, result: *mut *mut GlslcDraw) -> GlslcStatus {
    pointers!(result);
    result.create(|| {
        let bindings = Box::leak(Box::new(given(program, "program")?.program.bindings())).into();
        Ok(GlslcDraw { bindings, prepared: None, kept: HashMap::new() })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glslc_draw_free(draw: Option<Box<GlslcDraw>>) {
    drop(draw);
}

/// Checks that everything the program uses is bound, and does the work that depends on uniforms alone. Call it after
/// changing the draw. Each run reads the memory of textures and blocks as it is then.
#[unsafe(no_mangle)]
pub extern "C" fn glslc_draw_prepare(draw: Option<&mut GlslcDraw>) -> GlslcStatus {
    change(draw, |draw| draw.prepare(Mutability::Mutable))
}

/// As `glslc_draw_prepare`, with a promise that saves work in each run: until the draw is next prepared, its textures,
/// uniform blocks and `readonly` storage blocks keep their contents.
#[unsafe(no_mangle)]
pub extern "C" fn glslc_draw_prepare_immutable(draw: Option<&mut GlslcDraw>) -> GlslcStatus {
    change(draw, |draw| draw.prepare(Mutability::Immutable))
}

/// Sets a uniform from `count` components of a `GlslcType`, which must be its own. Matrices go by columns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_draw_set_uniform(
    draw: Option<&mut GlslcDraw>,
    name: *const c_char,
    component_type: u32,
    values: *const c_void,
    count: usize,
) -> GlslcStatus {
    pointers!(name);
    // SAFETY: the header's contract.
    change(draw, |draw| unsafe { draw.set(&*name.text("name")?, component_type, values, count) })
}

/// The handle of a uniform such as "time", "weights[3]" or "lights[1].color".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_uniform_find(
    program: Option<&GlslcProgram>,
    name: *const c_char,
    result: *mut *mut GlslcUniform,
) -> GlslcStatus {
    pointers!(name, result);
    result.create(|| Ok(GlslcUniform(given(program, "program")?.program.uniform(&name.text("name")?)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslc_uniform_free(uniform: Option<Box<GlslcUniform>>) {
    drop(uniform);
}

/// As `glslc_draw_set_uniform`, by a handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_draw_set_found_uniform(
    draw: Option<&mut GlslcDraw>,
    uniform: Option<&GlslcUniform>,
    component_type: u32,
    values: *const c_void,
    count: usize,
) -> GlslcStatus {
    // SAFETY: the header's contract.
    change(draw, |draw| unsafe { draw.set(given(uniform, "uniform")?.0, component_type, values, count) })
}

/// Makes a subroutine uniform of a stage, such as "fragment", stand for the function of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_draw_set_subroutine(
    draw: Option<&mut GlslcDraw>,
    stage: *const c_char,
    name: *const c_char,
    function: *const c_char,
) -> GlslcStatus {
    pointers!(stage, name, function);
    change(draw, |draw| {
        let stage = stage.text("stage")?.parse().map_err(|cause| Failure::new(GlslcStatus::BadArgument, cause))?;
        Ok(draw.bindings().set_subroutine(stage, &name.text("name")?, &function.text("function")?)?)
    })
}

/// Binds a sampler. The texture must have the format that it was compiled for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_draw_set_texture(
    draw: Option<&mut GlslcDraw>,
    name: *const c_char,
    texture: Option<&GlslcTexture>,
) -> GlslcStatus {
    pointers!(name);
    change(draw, |draw| {
        let (name, texture) = (name.text("name")?, given(texture, "texture")?.0.clone());
        draw.lend(&name, texture, |bindings, texture| bindings.set_texture(&name, texture))
    })
}

/// Binds an image that borrows `texels`. If `layout` is null, its rows and layers follow one another without gaps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_draw_set_image(
    draw: Option<&mut GlslcDraw>,
    name: *const c_char,
    format: *const c_char,
    extent: GlslcExtent,
    texels: *mut c_void,
    bytes: usize,
    layout: Option<&GlslcLevel>,
) -> GlslcStatus {
    let texels = texels.cast::<u8>();
    pointers!(name, format, texels);
    change(draw, |draw| {
        let (name, format, extent) = (name.text("name")?, format.format()?, extent.read()?);
        let texels = texels.slice_mut(bytes, "texels")?;
        let image = match layout {
            Some(layout) => Image::with_layout(format, extent, texels, layout.into())?,
            None => Image::new(format, extent, texels)?,
        };
        draw.lend(&name, Arc::new(image), |bindings, image| bindings.set_image(&name, image))
    })
}

/// Binds a uniform block that borrows `memory`, by the block's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_draw_set_uniform_block(
    draw: Option<&mut GlslcDraw>,
    name: *const c_char,
    memory: *const c_void,
    bytes: usize,
) -> GlslcStatus {
    let memory = memory.cast::<u8>();
    pointers!(name, memory);
    change(draw, |draw| Ok(draw.bindings().set_uniform_block(&name.text("name")?, memory.slice(bytes, "memory")?)?))
}

/// Binds a storage block that borrows `memory`, which is aligned to 4 bytes, by the block's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_draw_set_storage_block(
    draw: Option<&mut GlslcDraw>,
    name: *const c_char,
    memory: *mut c_void,
    bytes: usize,
) -> GlslcStatus {
    let memory = memory.cast::<AtomicU32>().cast_const();
    pointers!(name, memory);
    change(draw, |draw| {
        Ok(draw.bindings().set_storage_block(&name.text("name")?, memory.slice(bytes / 4, "memory")?)?)
    })
}

/// Binds the atomic counters that have this `binding`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_draw_set_counters(
    draw: Option<&mut GlslcDraw>,
    binding: u32,
    counters: *mut u32,
    count: usize,
) -> GlslcStatus {
    let counters = counters.cast::<AtomicU32>().cast_const();
    pointers!(counters);
    change(draw, |draw| Ok(draw.bindings().set_counters(binding, counters.slice(count, "counters")?)?))
}

/// Binds a vertex input that borrows `values`. With a `divisor`, each run of so many instances has one value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glslc_draw_set_attribute(
    draw: Option<&mut GlslcDraw>,
    name: *const c_char,
    values: *const c_void,
    bytes: usize,
    stride: usize,
    divisor: u32,
) -> GlslcStatus {
    let values = values.cast::<u8>();
    pointers!(name, values);
    change(draw, |draw| {
        let buffer = VertexBuffer { bytes: values.slice(bytes, "values")?, stride, divisor };
        Ok(draw.bindings().set_attribute(&name.text("name")?, buffer)?)
    })
}

/// The colour of the constant blend factors. It starts at zero.
#[unsafe(no_mangle)]
pub extern "C" fn glslc_draw_set_blend_constant(
    draw: Option<&mut GlslcDraw>,
    red: f32,
    green: f32,
    blue: f32,
    alpha: f32,
) -> GlslcStatus {
    change(draw, |draw| {
        draw.bindings().set_blend_constant([red, green, blue, alpha]);
        Ok(())
    })
}

/// What the stencil test compares with. Both start at zero.
#[unsafe(no_mangle)]
pub extern "C" fn glslc_draw_set_stencil_reference(draw: Option<&mut GlslcDraw>, front: u8, back: u8) -> GlslcStatus {
    change(draw, |draw| {
        draw.bindings().set_stencil_reference(front, back);
        Ok(())
    })
}

/// Lets `cancel` stop the runs of this draw, even in a shader's endless loop.
#[unsafe(no_mangle)]
pub extern "C" fn glslc_draw_set_cancel(draw: Option<&mut GlslcDraw>, cancel: Option<&GlslcCancel>) -> GlslcStatus {
    change(draw, |draw| {
        // No sampler or image has an empty name.
        draw.lend("", given(cancel, "cancel")?.0.clone(), |bindings, cancel| {
            bindings.set_cancel(cancel);
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn glslc_cancel_new() -> Box<GlslcCancel> {
    Box::new(GlslcCancel(Arc::default()))
}

/// While it is set, running and later calls end soon, with `GLSLC_STATUS_CANCELLED`. Any thread can call this.
#[unsafe(no_mangle)]
pub extern "C" fn glslc_cancel_set(cancel: Option<&GlslcCancel>, cancelled: bool) -> GlslcStatus {
    guarded(|| given(cancel, "cancel").map(|cancel| if cancelled { cancel.0.cancel() } else { cancel.0.reset() }))
}

#[unsafe(no_mangle)]
pub extern "C" fn glslc_cancel_free(cancel: Option<Box<GlslcCancel>>) {
    drop(cancel);
}
