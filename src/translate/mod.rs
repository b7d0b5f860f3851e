//! HIR to SSA. Most calls are inlined, aggregates become scalars, and every jump becomes a flag that guards what follows.

mod aggregates;
mod calls;
mod exactness;
mod expression;
mod flow;
mod footprint;
mod initial_state;
mod intrinsic;
mod loops;
mod lvalue;
mod memory;
mod outline;
pub mod resources;
mod summary;
mod switch;
pub mod trace;

use std::cell::RefCell;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use self::flow::Jumps;
use self::lvalue::{FieldOffsets, Lvalue, PrivateArray};
use self::outline::Outliner;
use self::resources::Resources;
pub use self::summary::{ShaderFlags, Summaries};
use self::trace::{Event, Tracer};
use crate::diagnostics::{Code, Context, Diagnostic, Span};
use crate::hir::{Contents, Module, Storage, Type, VariableId};
use crate::limits::{MAX_INLINED_DEPTH, MAX_INLINED_SIZE, MAX_INLINING_WORK, MAX_PRIVATE_BYTES, MAX_SHARED_BYTES};
use crate::ssa::{Builder, Components, Value, Variable};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// Without it loops stay rolled and uniforms count as differing by lane.
    pub optimize: bool,
    /// Allows the inexact rewrites: fused multiply-adds, and `pow` with a constant exponent.
    pub contract: bool,
}

/// Gives all the components of an input at an offset from the pixel's centre.
pub type Interpolate<'a> = &'a dyn Fn(VariableId, [Value; 2]) -> Components;

/// What the stage provides.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    /// False in helper lanes.
    pub alive: Value,
    /// The work group's memory, of [`Shader::shared_bytes`], with [`crate::ssa::WINDOW_REACH`] more that are readable.
    pub shared: Option<Value>,
    pub interpolate: Option<Interpolate<'a>>,
}

type Result<T = ()> = std::result::Result<T, Box<Diagnostic>>;

pub struct Shader<'a> {
    b: &'a Builder,
    module: &'a Module,
    resources: &'a Resources,
    settings: Settings,
    summaries: &'a Summaries<'a>,
    environment: Environment<'a>,
    lvalues: SecondaryMap<VariableId, Option<Lvalue>>,
    outliner: Outliner,
    /// Functions do not recurse, so every inlined copy of a variable can have the same memory.
    private_arrays: FxHashMap<VariableId, PrivateArray>,
    /// The address of each constant that is in memory, by its range and the bit at which its words start.
    tables: FxHashMap<(u32, u32, u32), Value>,
    field_offsets: RefCell<FieldOffsets>,
    shared_bytes: u32,
    discarded: Variable,
    jumps: Jumps,
    /// Counts components moved and instructions visited, since what folds away takes time too.
    work: usize,
    used_descriptors: Vec<u32>,
    /// Set before `run` to make the code write a log.
    pub tracing: Option<(&'a Tracer, &'a Context)>,
    /// The channels that sampling has given which lie between zero and one.
    normalized_texels: FxHashSet<Value>,
}

fn report_limit(span: Span, what: &str, limit: usize, unit: &str) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(Code::LIMIT_EXCEEDED, span, format!("{what} exceeds the limit of {limit} {unit}")))
}

impl<'a> Shader<'a> {
    /// Declares the global variables, the inputs and the outputs, all at zero.
    pub fn new(b: &'a Builder, summaries: &'a Summaries<'a>, resources: &'a Resources, settings: Settings) -> Self {
        let module = summaries.module;
        let discarded = b.variable(false);
        let mut shader = Self {
            b,
            module,
            resources,
            settings,
            summaries,
            environment: Environment { alive: Value::TRUE, shared: None, interpolate: None },
            lvalues: SecondaryMap::with_capacity(module.variables.len()),
            outliner: Outliner::default(),
            private_arrays: FxHashMap::default(),
            tables: FxHashMap::default(),
            field_offsets: RefCell::default(),
            shared_bytes: 0,
            discarded,
            jumps: Jumps::new(b, &[]),
            work: 0,
            used_descriptors: Vec::new(),
            tracing: None,
            normalized_texels: FxHashSet::default(),
        };
        for (id, variable) in &module.variables {
            if !matches!(variable.storage, Storage::Local | Storage::Parameter(_)) {
                shader.declare_global(id);
            }
        }
        shader
    }

    /// Known from the start.
    pub fn flags(&self) -> ShaderFlags {
        self.summaries.shader.flags
    }

    pub fn shared_bytes(&self) -> u32 {
        self.shared_bytes
    }

    /// After `run`: the offsets of the buffer and texture descriptors that the code reads, with repeats.
    pub fn used_descriptors(&self) -> &[u32] {
        &self.used_descriptors
    }

    pub fn write(&mut self, variable: VariableId, values: &[Value]) {
        self.store(&self.get_lvalue(variable), values);
    }

    pub fn read(&mut self, variable: VariableId) -> Components {
        self.load(&self.get_lvalue(variable))
    }

    /// The lanes that are neither helpers nor discarded.
    pub fn alive(&self) -> Value {
        self.b.and(self.environment.alive, self.b.not(self.b.get(self.discarded)))
    }

    /// Runs the global initializers and `main`. After an error the builder is not fit for use.
    pub fn run(&mut self, environment: &Environment<'a>) -> Result {
        let module = self.module;
        if let Some((span, name)) = module.first_unsupported {
            let message = format!("{name} is checked, but cannot run yet");
            return Err(Box::new(Diagnostic::new(Code::CANNOT_RUN, span, message)));
        }
        let Some(main) = module.main.map(|main| &module.functions[main]) else { return Ok(()) };
        if self.shared_bytes as usize > MAX_SHARED_BYTES {
            return Err(report_limit(main.span, "the size of the shared variables", MAX_SHARED_BYTES, "bytes"));
        }
        let summary = &self.summaries.shader;
        if summary.depth > MAX_INLINED_DEPTH {
            return Err(report_limit(
                main.span,
                "the nesting of calls, statements and expressions",
                MAX_INLINED_DEPTH,
                "levels",
            ));
        }
        self.work = self.work.saturating_add(summary.cost.try_into().unwrap_or(usize::MAX));
        self.check_size(main.span)?;
        self.environment = *environment;
        self.outliner.region_cost = summary.cost;
        self.trace_interface(Event::Start, main.span, &[Storage::Input, Storage::Uniform]);
        self.list(&module.globals, flow::Position::Nested)?;
        self.list(main.body.as_deref().unwrap_or_default(), flow::Position::Main)?;
        self.trace_interface(Event::End, main.span, &[Storage::Output]);
        self.check_size(main.span)
    }

    #[inline]
    fn is_oversized(&self) -> bool {
        self.work > MAX_INLINING_WORK || self.b.size() > MAX_INLINED_SIZE
    }

    /// Expressions cannot fail, so in an oversized shader they give this until their instruction ends and reports it:
    /// zeros, or nothing for an array or a struct. A texture stays itself, since its handle is looked up.
    #[inline]
    fn get_placeholder(&self, ty: Type) -> Option<Components> {
        let is_needed = self.is_oversized() && !self.module.types.contents(ty).intersects(Contents::OPAQUE);
        is_needed.then(|| if let Type::Numeric(_) = ty { self.zeros(ty) } else { Components::new() })
    }

    #[inline]
    fn check_size(&self, span: Span) -> Result {
        if self.is_oversized() {
            Err(report_limit(span, "the shader's size after inlining", MAX_INLINED_SIZE, "instructions"))
        } else if self.b.private_bytes() as usize > MAX_PRIVATE_BYTES {
            Err(report_limit(span, "the size of the shader's variables", MAX_PRIVATE_BYTES, "bytes"))
        } else {
            Ok(())
        }
    }
}
