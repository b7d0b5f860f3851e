//! Types. A [`Type`] is a small value; arrays and structs point into [`Types`].

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use super::{Number, Qualifiers};
use crate::diagnostics::Span;
use crate::language::Symbol;
use crate::ops::{Scalar, Shape, TextureKind};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StructId(u32);
entity_impl!(StructId, "struct");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ArrayId(u32);
entity_impl!(ArrayId, "array");

/// A value is a flat run of components: by columns, by elements and by fields. An opaque value is one component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Of something that has been reported already. It fits everywhere, so one mistake gives one error.
    Poison,
    Void,
    Numeric(Shape),
    Sampler(TextureKind),
    Image(TextureKind),
    AtomicCounter,
    /// A subroutine uniform's type. Its value is a `subroutine_index`.
    Subroutine(Symbol),
    Array(ArrayId),
    /// A struct, or the body of an interface block.
    Struct(StructId),
    /// One that only Vulkan has. A linked module that can run makes no use of these.
    Vulkan(VulkanType),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VulkanType {
    Texture(TextureKind),
    SamplerState {
        shadow: bool,
    },
    SubpassInput(TextureKind),
    /// With components of 8 or 16 bits, or 64-bit integers.
    Sized(Number),
    /// The address of a block that was declared with `buffer_reference`.
    Reference(StructId),
}

impl Type {
    pub const BOOL: Self = Self::vector(Scalar::Bool, 1);
    pub const INT: Self = Self::vector(Scalar::Int, 1);
    pub const UINT: Self = Self::vector(Scalar::Uint, 1);
    pub const FLOAT: Self = Self::vector(Scalar::Float, 1);

    pub const fn vector(scalar: Scalar, rows: u8) -> Self {
        Self::Numeric(Shape::vector(scalar, rows))
    }

    pub fn is_poison(self) -> bool {
        matches!(self, Self::Poison)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    pub element: Type,
    /// In a linked module, `None` only for the last member of a storage block.
    pub length: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Symbol,
    pub ty: Type,
    /// In a block, with what the member inherits from the block filled in.
    pub qualifiers: Qualifiers,
    /// One more than the largest constant index, for an array without a size.
    pub implied_length: u32,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct StructType {
    /// The name of the struct or of the block.
    pub name: Option<Symbol>,
    pub fields: Vec<Field>,
    pub is_block: bool,
    pub span: Span,
}

bitflags::bitflags! {
    /// What a type is or holds, at any depth.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Contents: u16 {
        const BOOL = 1;
        const INTEGER = 1 << 1;
        const DOUBLE = 1 << 2;
        const SAMPLER = 1 << 3;
        const IMAGE = 1 << 4;
        const COUNTER = 1 << 5;
        const SUBROUTINE = 1 << 6;
        const ARRAY = 1 << 7;
        const UNSIZED = 1 << 8;
        const STRUCT = 1 << 9;
        const POISON = 1 << 10;
        const OPAQUE = Self::SAMPLER.bits() | Self::IMAGE.bits() | Self::COUNTER.bits() | Self::SUBROUTINE.bits();
    }
}

/// ShaderFlags about a whole type. Those of structs are kept, so that asking never walks their fields.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    pub components: usize,
    /// Members at any depth, with those of an array counted once. Walks over a type take time in step with this.
    pub members: usize,
    /// Levels of arrays and structs.
    pub depth: usize,
    pub contents: Contents,
}

#[derive(Clone, Debug, Default)]
pub struct Types {
    pub structs: PrimaryMap<StructId, StructType>,
    /// Interned, so that equal array types have equal ids.
    pub arrays: PrimaryMap<ArrayId, ArrayType>,
    array_ids: FxHashMap<ArrayType, ArrayId>,
    summaries: PrimaryMap<StructId, Summary>,
    fields: FxHashMap<(StructId, Symbol), (u32, usize)>,
}

impl Types {
    /// The length of a value's flat run of components.
    pub fn components(&self, ty: Type) -> usize {
        match ty {
            Type::Numeric(shape) => shape.components(),
            _ => self.summary(ty).components,
        }
    }

    pub fn contents(&self, ty: Type) -> Contents {
        self.summary(ty).contents
    }

    pub fn summary(&self, ty: Type) -> Summary {
        let leaf = |components, contents| Summary { components, members: 0, depth: 0, contents };
        match ty {
            Type::Poison => leaf(0, Contents::POISON),
            Type::Void => leaf(0, Contents::empty()),
            Type::Numeric(shape) => leaf(shape.components(), Number::from(shape).contents()),
            Type::Vulkan(VulkanType::Sized(number)) => leaf(number.components(), number.contents()),
            Type::Vulkan(VulkanType::Reference(_)) => leaf(1, Contents::empty()),
            Type::Sampler(_) | Type::Vulkan(_) => leaf(1, Contents::SAMPLER),
            Type::Image(_) => leaf(1, Contents::IMAGE),
            Type::AtomicCounter => leaf(1, Contents::COUNTER),
            Type::Subroutine(_) => leaf(1, Contents::SUBROUTINE),
            Type::Struct(id) => self.summaries[id],
            Type::Array(id) => {
                let ArrayType { element, length } = self.arrays[id];
                let inner = self.summary(element);
                let own = if length.is_some() { Contents::ARRAY } else { Contents::ARRAY | Contents::UNSIZED };
                let components = inner.components.saturating_mul(length.unwrap_or(0) as usize);
                Summary { components, depth: inner.depth + 1, contents: inner.contents | own, ..inner }
            }
        }
    }

    /// An array of poison is poison.
    pub fn array(&mut self, element: Type, length: Option<u32>) -> Type {
        if element.is_poison() {
            return Type::Poison;
        }
        let array = ArrayType { element, length };
        Type::Array(*self.array_ids.entry(array).or_insert_with(|| self.arrays.push(array)))
    }

    pub fn add_struct(&mut self, definition: StructType) -> StructId {
        let id = self.structs.push(definition);
        self.summaries.push(Summary::default());
        self.summarize(id);
        id
    }

    /// Must follow any change to the types of a struct's fields.
    pub fn summarize(&mut self, id: StructId) {
        let mut whole = Summary { components: 0, members: 0, depth: 1, contents: Contents::STRUCT };
        for (index, field) in (0..).zip(&self.structs[id].fields) {
            let part = self.summary(field.ty);
            self.fields.insert((id, field.name), (index, whole.components));
            whole.members = whole.members.saturating_add(part.members).saturating_add(1);
            whole.components = whole.components.saturating_add(part.components);
            whole.depth = whole.depth.max(part.depth + 1);
            whole.contents |= part.contents;
        }
        self.summaries[id] = whole;
    }

    pub fn as_array(&self, ty: Type) -> Option<ArrayType> {
        if let Type::Array(id) = ty { Some(self.arrays[id]) } else { None }
    }

    /// Whether `ty` is or contains a sampler, an image or another opaque type.
    #[inline]
    pub fn is_opaque(&self, ty: Type) -> bool {
        !matches!(ty, Type::Numeric(_)) && self.contents(ty).intersects(Contents::OPAQUE)
    }

    pub fn is_unsized_array(&self, ty: Type) -> bool {
        self.as_array(ty).is_some_and(|array| array.length.is_none())
    }

    /// The type without any of its array dimensions.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Type::Array(id) = ty {
            ty = self.arrays[id].element;
        }
        ty
    }

    /// The product of a type's array dimensions, in which a missing size counts as one.
    pub fn element_count(&self, ty: Type) -> u32 {
        self.as_array(ty).map_or(1, |array| self.element_count(array.element).saturating_mul(array.length.unwrap_or(1)))
    }

    /// The field's index, and that of its first component.
    pub fn field_named(&self, id: StructId, name: Symbol) -> Option<(u32, usize)> {
        self.fields.get(&(id, name)).copied()
    }

    /// The body of the interface block that `ty` is, or is an array of.
    pub fn block(&self, ty: Type) -> Option<StructId> {
        match self.innermost(ty) {
            Type::Struct(id) if self.structs[id].is_block => Some(id),
            _ => None,
        }
    }
}
