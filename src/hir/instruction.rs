//! Expressions, which have no effects, and the instructions that use them.

use cranelift_entity::entity_impl;

use super::{FunctionId, Type, VariableId};
use crate::diagnostics::Span;
use crate::ops::{Intrinsic, Operation, TextureOp};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ExprId(u32);
entity_impl!(ExprId, "e");

/// A run of `Module::arguments`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExprList {
    pub start: u32,
    pub length: u32,
}

/// A run of `Module::constants`: the flat components of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConstantRange {
    pub start: u32,
    pub length: u32,
}

/// An expression is evaluated when the instruction that holds it runs, and reads variables as they are then. Only an
/// lvalue (a variable, with fields, constant or temporary indices, and swizzles) may be shared by several users.
#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    Poison,
    Constant(ConstantRange),
    Variable(VariableId),
    Field(ExprId, u32),
    /// Of an array, a matrix or a vector.
    Index(ExprId, ExprId),
    /// Of a vector or a scalar. The expression's type tells how many of the components count.
    Swizzle(ExprId, [u8; 4]),
    Operation(Operation, ExprList),
    /// An array or a struct from its elements, which have exactly the right types.
    Aggregate(ExprList),
    /// `==` on two values of any one type. `!=` is its `Not`.
    Equal(ExprId, ExprId),
    /// `?:` on values of any one type, when neither arm has effects.
    Select {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    /// `.length()` of the unsized array that ends a storage block.
    RuntimeLength(ExprId),
    Texture(TextureId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TextureId(u32);
entity_impl!(TextureId, "texture");

/// A texture function with its arguments sorted by role. A legacy `shadow2D` has type `vec4`; the others, `float`.
#[derive(Clone, Copy, Debug)]
pub struct TextureCall {
    pub op: TextureOp,
    pub sampler: ExprId,
    /// As the shader wrote it: with the layer, the depth reference and the divisor where GLSL packs them in.
    pub coordinate: Option<ExprId>,
    pub projective: bool,
    /// The depth reference, where it is an argument of its own.
    pub reference: Option<ExprId>,
    /// The bias, level or sample number.
    pub level: Option<ExprId>,
    pub gradients: Option<[ExprId; 2]>,
    /// One offset, or the array of four that `textureGatherOffsets` takes.
    pub offset: Option<ExprId>,
}

impl TextureCall {
    pub fn operands(&self) -> impl Iterator<Item = ExprId> {
        let single = [Some(self.sampler), self.coordinate, self.reference, self.level, self.offset];
        single.into_iter().flatten().chain(self.gradients.into_iter().flatten())
    }
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub kind: InstructionKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum InstructionKind {
    /// Starts a local variable's life, at zero. It lasts to the end of the list that holds this instruction.
    Declare(VariableId),
    /// Writes to an lvalue. A swizzle in the lvalue is the write mask. The value has the lvalue's type.
    Assign {
        lvalue: ExprId,
        value: ExprId,
    },
    /// Arguments have exactly the parameters' types; those of `out` and `inout` parameters are lvalues, written back in
    /// order after the call, whose indices the call cannot change. The result goes to a declared temporary.
    Call {
        function: FunctionId,
        arguments: ExprList,
        result: Option<VariableId>,
    },
    /// The first argument of an atomic or of `interpolateAt*` is an lvalue.
    Intrinsic {
        intrinsic: Intrinsic,
        arguments: ExprList,
        result: Option<VariableId>,
    },
    If {
        condition: ExprId,
        then: Vec<Instruction>,
        otherwise: Vec<Instruction>,
    },
    /// Runs `body`, then `step`, until a `Break`. `Continue` goes on at `step`, which sees none of `body`'s variables.
    /// The test of a `for` or `while` opens `body`, and that of a `do` is `step`, as `if (!test) break;`.
    Loop {
        body: Vec<Instruction>,
        step: Vec<Instruction>,
    },
    Break,
    Continue,
    Return(Option<ExprId>),
    Discard,
}
