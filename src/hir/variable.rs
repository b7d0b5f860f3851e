//! Variables and their qualifiers.

use cranelift_entity::entity_impl;

use super::{ConstantRange, Packing, Type};
use crate::ast::Precision;
use crate::diagnostics::Span;
use crate::language::{Stage, Symbol};
use crate::state::Format;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VariableId(u32);
entity_impl!(VariableId, "v");

/// An interface block is one variable whose type is a block struct, or an array of one. Without an instance name, a use
/// of its member is still a field of that variable. Built-in inputs and outputs of the vertex and fragment stages are
/// plain variables, even when a `gl_PerVertex` block redeclares them. A built-in exists only once the shader names it.
#[derive(Clone, Debug)]
pub struct Variable {
    /// `None` for a temporary, an unnamed parameter, or a block without an instance name.
    pub name: Option<Symbol>,
    pub ty: Type,
    pub storage: Storage,
    pub qualifiers: Qualifiers,
    pub built_in: Option<BuiltIn>,
    /// The value of a constant, or a uniform's initializer.
    pub value: Option<ConstantRange>,
    pub usage: Usage,
    pub span: Span,
}

impl Variable {
    pub fn new(name: Option<Symbol>, ty: Type, storage: Storage, span: Span) -> Self {
        let (qualifiers, usage) = Default::default();
        Self { name, ty, storage, qualifiers, built_in: None, value: None, usage, span }
    }

    pub fn is_predeclared(&self) -> bool {
        self.qualifiers.flags.contains(Flags::PREDECLARED)
    }

    /// Whether its outermost dimension counts the vertices of a primitive or patch.
    pub fn is_per_vertex(&self, stage: Stage) -> bool {
        let is_arrayed = match self.storage {
            Storage::Input => matches!(stage, Stage::TessControl | Stage::TessEvaluation | Stage::Geometry),
            Storage::Output => stage == Stage::TessControl,
            _ => false,
        };
        is_arrayed && self.built_in.is_none() && !self.qualifiers.flags.contains(Flags::PATCH)
    }
}

/// What the source does with a variable, whether or not that code can run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub first_use: Option<Span>,
    pub first_write: Option<Span>,
    /// One more than the largest constant index, for an array without a size.
    pub implied_length: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// A local variable or a temporary.
    Local,
    Parameter(Direction),
    Global,
    /// A `const` variable with a constant initializer, at any scope. It needs no `Declare`.
    Constant,
    Input,
    Output,
    /// Built-in uniforms too, such as `gl_ModelViewProjectionMatrix`: they are ordinary uniforms of that name.
    Uniform,
    Buffer,
    Shared,
}

impl Storage {
    /// As it reads in a sentence, with its article.
    pub fn description(self) -> &'static str {
        match self {
            Self::Local => "a local variable",
            Self::Parameter(_) => "a parameter",
            Self::Global => "a global variable",
            Self::Constant => "a constant",
            Self::Input => "an input",
            Self::Output => "an output",
            Self::Uniform => "a uniform",
            Self::Buffer => "a buffer variable",
            Self::Shared => "a shared variable",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

/// The built-in inputs and outputs that the pipeline itself supplies or consumes. The others (`gl_Vertex`, `gl_Color`,
/// `gl_FrontColor`, `gl_TexCoord`, `gl_FragColor`, `gl_FragData`...) get locations from the linker like a user's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BuiltIn {
    VertexId,
    InstanceId,
    /// Vulkan's, which counts from the base instance.
    InstanceIndex,
    BaseVertex,
    BaseInstance,
    DrawId,
    Position,
    PointSize,
    ClipVertex,
    ClipDistance,
    CullDistance,
    FragCoord,
    FrontFacing,
    PointCoord,
    PrimitiveId,
    Layer,
    ViewportIndex,
    SampleId,
    SamplePosition,
    SampleMaskIn,
    HelperInvocation,
    FragDepth,
    SampleMask,
    NumWorkGroups,
    WorkGroupId,
    LocalInvocationId,
    GlobalInvocationId,
    LocalInvocationIndex,
    /// One that is unsupported in code generation.
    Unsupported,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Interpolation {
    #[default]
    Smooth,
    NoPerspective,
    Flat,
}

impl Interpolation {
    pub fn keyword(self) -> &'static str {
        ["smooth", "noperspective", "flat"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub interpolation: Option<Interpolation>,
    pub precise: bool,
    pub invariant: bool,
    pub location: Option<u32>,
    pub component: Option<u32>,
    pub binding: Option<u32>,
    /// In bytes: of an atomic counter (always filled in), or of a block member.
    pub offset: Option<u32>,
    pub row_major: bool,
    /// Of a uniform or storage block.
    pub packing: Packing,
    /// In bytes, of a block member.
    pub align: Option<u32>,
    /// Of a fragment output: 1 for the second source of blending.
    pub index: Option<u32>,
    /// Vulkan's descriptor set.
    pub set: Option<u32>,
    /// An image's format, as in `layout`.
    pub format: Option<Format>,
    /// In GLSL ES, with the default filled in. It never changes a result.
    pub precision: Option<Precision>,
    pub flags: Flags,
}

impl Qualifiers {
    /// Whether each load must see what other invocations have stored. `volatile` implies `coherent`.
    pub fn is_coherent(&self) -> bool {
        self.flags.intersects(Flags::COHERENT | Flags::VOLATILE)
    }
}

bitflags::bitflags! {
    /// The qualifiers that take no value.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u16 {
        const CONST = 1;
        const CENTROID = 1 << 1;
        const SAMPLE = 1 << 2;
        const PATCH = 1 << 3;
        const COHERENT = 1 << 4;
        const VOLATILE = 1 << 5;
        const RESTRICT = 1 << 6;
        const READ_ONLY = 1 << 7;
        const WRITE_ONLY = 1 << 8;
        const SHARED_LAYOUT = 1 << 9;
        const PACKED_LAYOUT = 1 << 10;
        const SCALAR_LAYOUT = 1 << 11;
        const PUSH_CONSTANT = 1 << 12;
        /// The language declares it. Its name starts with `gl_`.
        const PREDECLARED = 1 << 13;
        const REDECLARED = 1 << 14;
        const MEMORY = Self::COHERENT.bits() | Self::VOLATILE.bits() | Self::RESTRICT.bits() | Self::READ_ONLY.bits()
            | Self::WRITE_ONLY.bits();
        const LAYOUT = Self::SHARED_LAYOUT.bits() | Self::PACKED_LAYOUT.bits() | Self::SCALAR_LAYOUT.bits();
    }
}
