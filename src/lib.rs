//! A GLSL compiler that emits x86 SIMD code, for use inside a software rasterizer.
//!
//! 1. [`Program::compile`] turns [`Source`]s and [`Options`] into machine code. [`ObjectFile`] stores and loads one.
//!    For many pipeline states, compile each [`Shader`], link a [`LinkedProgram`], and specialize that for each state.
//! 2. [`Bindings`] take its uniforms, [`Texture`]s and buffers, and [`Bindings::bind`] gives a [`Draw`].
//! 3. Any number of threads run the draw, each with its own [`Scratch`]: on vertices, on the pixels of a [`Framebuffer`],
//!    on a [`Batch`] of the caller's own fragments, or on work groups.
//!
//! ```
//! use glslc_rs::{Batch, FragmentEntries, NoIncludes, Options, Program, Scratch, Source};
//!
//! let text = "#version 330
//!     uniform float gain;
//!     in float height;
//!     out vec4 color;
//!     void main() { if (height < 0.0) discard; color = vec4(gain * height); }";
//! let mut options = Options::default();
//! options.pipeline.entries = Some(FragmentEntries { batches: true, ..Default::default() });
//! let program = Program::compile(&[Source { name: "gain.frag", text }], &options, &NoIncludes)?;
//!
//! let mut bindings = program.bindings();
//! bindings.set("gain", 2.0_f32)?;
//!
//! let (mut batch, height) = (Batch::new(&program), program.reflection().varyings[0].words[0]);
//! batch.inputs()[height][..3].copy_from_slice(&[1.5, -1.0, 4.0]);
//! let kept = bindings.bind()?.shade_batch(&mut Scratch::default(), &mut batch, 0b111)?;
//! let reds = batch.colors()[0][0];
//! assert_eq!((kept, reds[0], reds[2]), (0b101, 3.0, 8.0));
//! # Ok::<(), glslc_rs::Error>(())
//! ```
//!
//! A shader's mistakes come as a [`Report`], which prints as the command's diagnostics do:
//!
//! ```
//! use glslc_rs::{Error, NoIncludes, Options, Program, Source};
//!
//! let source = Source { name: "typo.frag", text: "void main() {\n  gl_FragColor = colour;\n}" };
//! let Err(Error::Shader(report)) = Program::compile(&[source], &Options::default(), &NoIncludes) else { panic!() };
//! assert!(report.messages()[0].to_string().starts_with("typo.frag:2:18: error"));
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `raster` | The module `raster`: a tiled, multi-threaded triangle rasterizer |
//! | `capi` | The functions of the C API |
//! | `cli` (the default) | The `glslc-rs` command and all that it needs. Embedders turn it off with `default-features = false` |

#[cfg(not(all(target_pointer_width = "64", target_endian = "little")))]
compile_error!("glslc-rs needs a 64-bit, little-endian CPU");

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;

mod ops;

mod ast;
mod backend_x86;
#[cfg(feature = "capi")]
mod capi;
mod check;
mod codegen;
mod compile;
mod diagnostics;
mod frontend;
mod hir;
mod interpreter;
mod language;
mod library;
mod limits;
mod lower;
#[cfg(feature = "lsp")]
#[doc(hidden)]
pub mod lsp;
mod mipmap;
mod object;
mod optimize;
mod passes;
mod preprocess;
#[cfg(feature = "project")]
#[doc(hidden)]
pub mod project;
#[cfg(feature = "raster")]
pub mod raster;
mod runtime;
#[cfg(feature = "shader-test")]
pub mod shader_test;
mod ssa;
mod ssa_text;
mod stages;
mod state;
mod target;
mod translate;

pub use check::{Listing, check, check_linked, hir_listing, preprocess, syntax_tree};
#[doc(hidden)]
pub use compile::trace;
pub use compile::{Level, LinkedProgram, Options, Shader, emit};
pub use diagnostics::{Label, Location, Message, Report, Severity, Suggestion};
pub use language::{ParseStageError, ParseVersionError, Profile, Stage, Version};
pub use object::{ObjectFile, ObjectOptions};
pub use ops::{Scalar, Shape};
pub use optimize::Pass;
pub use passes::{CaptureMode, LinkOptions, OutputLocation};
pub use preprocess::{IncludeRequest, IncludedFile, Includes, NoIncludes, Source, SourceOptions};
pub use runtime::reflection::{
    AttributeInfo, BlockInfo, CaptureInfo, CounterInfo, FeedbackBufferInfo, OutputInfo, Reflection, SubroutineInfo,
    TextureInfo, UniformInfo, VaryingInfo,
};
pub use runtime::texture::{Extent, Image, LevelLayout, TexelPosition, Texture, TextureError};
pub use runtime::{
    ArrayDimension, Batch, Bindings, BorderColor, Cancel, Clear, Draw, Error, Framebuffer, Instance, Member, Plane,
    Primitive, Primitives, Program, Quads, Result, SamplerParameters, Scratch, Surface, Tiles, Triangle, Uniform,
    UniformKey, UniformValue, VertexBuffer, Vertices, share,
};
#[doc(hidden)]
pub use ssa_text::{SsaTextError, transform_ssa};
pub use stages::abi::{Quad, Rect};
pub use stages::varyings::VertexLayout;
pub use state::{
    Blend, BlendEquation, BlendFactor, BlendOperation, ColorState, Comparison, DepthMode, DepthState, Filter, Format,
    FragmentEntries, MipFilter, Pipeline, SamplerState, StencilFace, StencilOperation, StencilState, Swizzle,
    VertexComponent, VertexFormat, Wrap,
};
pub use target::Target;
