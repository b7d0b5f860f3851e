//! Mesa's llvmpipe, through EGL. The library is loaded at run time, so nothing needs Mesa to build.
//!
//! This file stands alone, for tests to include by `#[path]`.

#![allow(unsafe_code)]

use glow::HasContext;
use glslc_rs::Stage;
use khronos_egl as egl;

const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;

/// An OpenGL 4.3 core context without a window, current on the thread that opened it.
pub struct Mesa {
    pub gl: glow::Context,
    /// Keeps the library loaded.
    _egl: egl::DynamicInstance<egl::EGL1_5>,
    _stays_on_its_thread: std::marker::PhantomData<*const ()>,
}

impl Mesa {
    /// The error says why llvmpipe cannot be used, and how to get it.
    pub fn open() -> Result<Self, String> {
        let mesa = Self::connect().map_err(|cause| {
            format!(
                "Mesa's llvmpipe is not available through EGL ({cause}). On Debian, install libegl1 and libgl1-mesa-dri"
            )
        })?;
        match mesa.describe() {
            name if name.contains("llvmpipe") => Ok(mesa),
            name => Err(format!("EGL gave {name}, not llvmpipe. Set LIBGL_ALWAYS_SOFTWARE=true")),
        }
    }

    fn connect() -> Result<Self, Box<dyn std::error::Error>> {
        // SAFETY: the system's libEGL implements EGL.
        let egl = unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required()? };
        // SAFETY: this platform takes the default display.
        let display =
            unsafe { egl.get_platform_display(PLATFORM_SURFACELESS, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE])? };
        egl.initialize(display)?;
        egl.bind_api(egl::OPENGL_API)?;
        let attributes = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
        let config = egl.choose_first_config(display, &attributes)?.ok_or("EGL offers no OpenGL")?;
        let version = [egl::CONTEXT_MAJOR_VERSION, 4, egl::CONTEXT_MINOR_VERSION, 3, egl::NONE];
        egl.make_current(display, None, None, Some(egl.create_context(display, config, None, &version)?))?;
        let find = |name: &str| egl.get_proc_address(name).map_or(std::ptr::null(), |function| function as *const _);
        // SAFETY: the context is current, and the functions are its own.
        let gl = unsafe { glow::Context::from_loader_function(find) };
        Ok(Self { gl, _egl: egl, _stays_on_its_thread: std::marker::PhantomData })
    }

    /// The renderer and Mesa's version.
    pub fn describe(&self) -> String {
        // SAFETY: the context is current.
        let [renderer, version] = [glow::RENDERER, glow::VERSION].map(|of| unsafe { self.gl.get_parameter_string(of) });
        format!("{renderer}, {}", &version[version.find("Mesa").unwrap_or(0)..])
    }

    /// Compiles and links a program, which replaces the one in use. The error is Mesa's log.
    pub fn use_program(&self, shaders: &[(Stage, &str)]) -> Result<glow::Program, String> {
        let gl = &self.gl;
        // SAFETY: the context is current, and glow passes each string with its length.
        unsafe {
            let (program, mut log) = (gl.create_program()?, String::new());
            for &(stage, text) in shaders {
                let shader = gl.create_shader(match stage {
                    Stage::Vertex => glow::VERTEX_SHADER,
                    Stage::Fragment => glow::FRAGMENT_SHADER,
                    Stage::Compute => glow::COMPUTE_SHADER,
                    other => return Err(format!("{other} shaders are not compared")),
                })?;
                gl.shader_source(shader, text);
                gl.compile_shader(shader);
                log += &gl.get_shader_info_log(shader);
                gl.attach_shader(program, shader);
                gl.delete_shader(shader);
            }
            gl.link_program(program);
            let result = match gl.get_program_link_status(program) {
                true => Ok(program),
                false => Err(log + &gl.get_program_info_log(program)),
            };
            gl.use_program(result.as_ref().ok().copied());
            // OpenGL frees it once it is out of use.
            gl.delete_program(program);
            result
        }
    }

    /// Copies the words into the storage block that has this `binding`.
    pub fn storage(&self, binding: u32, words: &[u32]) -> Result<Storage<'_>, String> {
        // SAFETY: the context is current, and glow passes the slice with its length.
        unsafe {
            let buffer = self.gl.create_buffer()?;
            self.gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, binding, Some(buffer));
            self.gl.buffer_data_u8_slice(glow::SHADER_STORAGE_BUFFER, bytemuck::cast_slice(words), glow::DYNAMIC_COPY);
            Ok(Storage { gl: &self.gl, buffer, words: words.len() })
        }
    }

    /// Runs the compute shader in use to its end.
    pub fn dispatch(&self, [x, y, z]: [u32; 3]) -> Result<(), String> {
        // SAFETY: the context is current.
        unsafe {
            self.gl.dispatch_compute(x, y, z);
            self.gl.memory_barrier(glow::ALL_BARRIER_BITS);
        }
        self.finish()
    }

    /// Waits for all work, and fails if any call since the last wait did.
    pub fn finish(&self) -> Result<(), String> {
        // SAFETY: the context is current.
        let error = unsafe {
            self.gl.finish();
            self.gl.get_error()
        };
        if error == glow::NO_ERROR { Ok(()) } else { Err(format!("OpenGL error {error:#x}")) }
    }
}

/// The memory of a storage block.
pub struct Storage<'a> {
    gl: &'a glow::Context,
    buffer: glow::Buffer,
    words: usize,
}

impl Storage<'_> {
    pub fn read(&self) -> Vec<u32> {
        let mut words = vec![0; self.words];
        // SAFETY: the context is current, and glow passes the slice with its length.
        unsafe {
            self.gl.bind_buffer(glow::COPY_READ_BUFFER, Some(self.buffer));
            self.gl.get_buffer_sub_data(glow::COPY_READ_BUFFER, 0, bytemuck::cast_slice_mut(&mut words));
        }
        words
    }
}

impl Drop for Storage<'_> {
    fn drop(&mut self) {
        // SAFETY: the context is current.
        unsafe { self.gl.delete_buffer(self.buffer) };
    }
}
