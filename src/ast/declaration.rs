use super::{ExprId, Id, List, Name, StmtId};
use crate::diagnostics::Span;
use crate::language::{BuiltinType, Symbol};
pub use crate::language::{Precision, QualifierWord};

#[derive(Clone, Copy, Debug)]
pub struct Declaration {
    pub kind: DeclarationKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum DeclarationKind {
    /// Top-level source that did not parse. It may have declared anything.
    Error,
    Variables(Variables),
    Function(Function),
    Block(InterfaceBlock),
    /// `precision highp float;`
    Precision {
        precision: Precision,
        ty: Id<TypeSpecifier>,
    },
    /// `layout(local_size_x = 8) in;`
    Defaults(List<Qualifier>),
    /// `invariant a, b;` or `precise a;`, with any qualifiers. `layout(buffer_reference) buffer Node;` parses as
    /// this, and so does `uniform S;` where `S` is a struct.
    Requalify {
        qualifiers: List<Qualifier>,
        names: List<Name>,
    },
}

/// `const float[2] a = x, b[3];`, as a declaration or as one line of a struct or block. A declaration may have no
/// declarators (`struct S { int a; };` or `int;`); a member has at least one, and none with an initializer.
#[derive(Clone, Copy, Debug)]
pub struct Variables {
    pub qualifiers: List<Qualifier>,
    pub ty: Id<TypeSpecifier>,
    pub declarators: List<Declarator>,
}

#[derive(Clone, Copy, Debug)]
pub struct Declarator {
    pub name: Name,
    /// Outermost first. They are outside those of the type: `float[2] a[3]` is three arrays of two.
    pub array: List<ArraySize>,
    pub initializer: Option<ExprId>,
}

/// `[size]` or `[]`.
#[derive(Clone, Copy, Debug)]
pub struct ArraySize {
    pub size: Option<ExprId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct TypeSpecifier {
    pub name: TypeName,
    /// Of the name or struct, without the array sizes.
    pub span: Span,
    /// Outermost first.
    pub array: List<ArraySize>,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeName {
    /// The dialect has this type, or an error has been reported.
    Builtin(BuiltinType),
    Named(Symbol),
    Struct(Id<Struct>),
}

#[derive(Clone, Copy, Debug)]
pub struct Struct {
    pub name: Option<Name>,
    /// Empty only after a syntax error.
    pub members: List<Variables>,
}

/// `uniform Name { ... } instance[2];`
#[derive(Clone, Copy, Debug)]
pub struct InterfaceBlock {
    pub qualifiers: List<Qualifier>,
    pub name: Name,
    /// Empty only after a syntax error.
    pub members: List<Variables>,
    /// Has no initializer.
    pub instance: Option<Id<Declarator>>,
}

/// A prototype or a definition. A subroutine type is a prototype with the qualifier `subroutine`.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub qualifiers: List<Qualifier>,
    pub return_type: Id<TypeSpecifier>,
    pub name: Name,
    /// `f(void)` has none. Any other use of `void` is kept.
    pub parameters: List<Parameter>,
    /// A `Block`.
    pub body: Option<StmtId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub qualifiers: List<Qualifier>,
    pub ty: Id<TypeSpecifier>,
    pub name: Option<Name>,
    /// After the name.
    pub array: List<ArraySize>,
    pub span: Span,
}

/// Lists of qualifiers are in source order, with any duplicates.
#[derive(Clone, Copy, Debug)]
pub struct Qualifier {
    pub kind: QualifierKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum QualifierKind {
    Word(QualifierWord),
    Precision(Precision),
    Layout(List<LayoutItem>),
    /// `subroutine`, with no names, or `subroutine(A, B)`.
    Subroutine(List<Name>),
}

/// `name` or `name = value` inside `layout(...)`. `shared` is a name here.
#[derive(Clone, Copy, Debug)]
pub struct LayoutItem {
    pub name: Name,
    pub value: Option<ExprId>,
}
