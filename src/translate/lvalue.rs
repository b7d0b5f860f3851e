//! Where variables live, and the parts of them that expressions name.

use std::mem::{Discriminant, discriminant};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Shader, ShaderFlags};
use crate::hir::{
    ConstantRange, ExprId, ExprKind, Flags, Module, Packing, Qualifiers, Storage, StructId, Type, VariableId,
};
use crate::library::{integer, ty_of};
use crate::ops::{Scalar, Shape};
use crate::ssa::{AccessFlags, Components, MemoryAccess, Ty, Value, Variable};
use crate::translate::resources::{BUFFER_DESCRIPTOR_BYTES, BUFFER_SIZE, flat_words};

/// Up to so many components, an index that is not constant selects among registers.
const MAX_INDEXED_IN_REGISTERS: usize = 32;
const MAX_IN_REGISTERS: usize = 256;

#[derive(Clone)]
pub enum StorageClass {
    /// These three count in components.
    Registers(Variable),
    Values(Rc<Components>),
    Constant(ConstantRange),
    /// These three count in words.
    Private(PrivateArray),
    Uniform,
    Shared,
    /// An array of blocks counts in the bytes of their descriptors.
    Blocks(BlockLayout),
    /// Counts in bytes, within the buffer whose descriptor is at one of these offsets in the context.
    Buffer(BlockLayout, Rc<Offset>),
}

#[derive(Clone, Copy)]
pub struct PrivateArray {
    pub start: u32,
    pub access: MemoryAccess,
    /// The lanes that ran the declaration. The others hold what an earlier batch left.
    pub initialized_lanes: Value,
}

/// Where the fields of a struct start, in each kind of storage class and, in a buffer, by packing and by whether rows are major.
pub type FieldOffsets = FxHashMap<(StructId, Discriminant<StorageClass>, Option<(Packing, bool)>), Vec<u32>>;

#[derive(Clone, Copy)]
pub struct BlockLayout {
    pub writable: bool,
    pub packing: Packing,
    pub row_major: bool,
    /// Between the components of a column of a row-major matrix.
    pub component_stride: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Subscript {
    /// Below `count`.
    pub index: Value,
    pub count: u32,
    pub stride: u32,
}

#[derive(Clone, Default)]
pub struct Offset {
    pub start: u32,
    pub subscripts: SmallVec<Subscript, 1>,
}

#[derive(Clone)]
pub struct Lvalue {
    pub storage_class: StorageClass,
    /// Before the swizzle.
    pub ty: Type,
    pub offset: Offset,
    pub swizzle: Option<([u8; 4], u8)>,
    /// False when an index is beyond the end of a buffer.
    pub in_bounds: Value,
    /// Of a buffer or a shared variable.
    pub access: MemoryAccess,
}

impl Lvalue {
    pub fn new(storage_class: StorageClass, ty: Type, start: u32) -> Self {
        let offset = Offset { start, subscripts: SmallVec::new() };
        Self { storage_class, ty, offset, swizzle: None, in_bounds: Value::TRUE, access: MemoryAccess::CONSTANT }
    }

    pub fn of_values(values: Components, ty: Type) -> Self {
        Self::new(StorageClass::Values(Rc::new(values)), ty, 0)
    }
}

pub fn get_access_flags(qualifiers: &Qualifiers) -> AccessFlags {
    let mut flags = AccessFlags::empty();
    flags.set(AccessFlags::VOLATILE, qualifiers.is_coherent());
    flags.set(AccessFlags::RESTRICT, qualifiers.flags.contains(Flags::RESTRICT));
    flags
}

/// Calls `visit` for each flat component, with `None` for an opaque one.
pub fn for_each_scalar(module: &Module, ty: Type, visit: &mut dyn FnMut(Option<Scalar>)) {
    match ty {
        Type::Numeric(shape) => (0..shape.components()).for_each(|_| visit(Some(shape.scalar))),
        Type::Subroutine(_) => visit(Some(Scalar::Uint)),
        Type::Array(id) => {
            let array = module.types.arrays[id];
            (0..array.length.unwrap_or(0)).for_each(|_| for_each_scalar(module, array.element, visit));
        }
        Type::Struct(id) => module.types.structs[id].fields.iter().for_each(|f| for_each_scalar(module, f.ty, visit)),
        Type::Void | Type::Poison => {}
        _ => visit(None),
    }
}

impl Shader<'_> {
    /// One value for each component of the type.
    pub(super) fn filled(&self, ty: Type, value: impl Fn(Ty) -> Value) -> Components {
        if let Type::Numeric(shape) = ty {
            return smallvec::from_elem(value(ty_of(shape.scalar)), shape.components());
        }
        let mut values = Components::new();
        for_each_scalar(self.module, ty, &mut |scalar| values.push(value(scalar.map_or(Ty::B32, ty_of))));
        values
    }

    pub(super) fn zeros(&self, ty: Type) -> Components {
        self.filled(ty, |ty| self.b.constant(ty, 0))
    }

    pub(super) fn declare_global(&mut self, id: VariableId) {
        let variable = &self.module.variables[id];
        let (ty, offset) = (variable.ty, self.resources.offset_of(self.module.stage, id).unwrap_or(0));
        self.lvalues[id] = Some(match (variable.storage, variable.value) {
            (Storage::Constant, Some(range)) => Lvalue::new(StorageClass::Constant(range), ty, 0),
            (Storage::Uniform | Storage::Buffer, _) if self.module.types.block(ty).is_some() => {
                let (writable, packing) = (variable.storage == Storage::Buffer, variable.qualifiers.packing);
                let layout = BlockLayout { writable, packing, row_major: false, component_stride: None };
                Lvalue {
                    access: MemoryAccess::STORAGE.with_resource(id.as_u32() as usize),
                    ..Lvalue::new(StorageClass::Blocks(layout), ty, offset)
                }
            }
            (Storage::Uniform, _) => Lvalue::new(StorageClass::Uniform, ty, offset / 4),
            (Storage::Shared, _) => {
                let start = self.shared_bytes;
                self.shared_bytes = start.saturating_add(flat_words(self.module, ty).saturating_mul(4));
                Lvalue {
                    access: MemoryAccess::SHARED
                        .with_resource(id.as_u32() as usize)
                        .with_flags(get_access_flags(&variable.qualifiers)),
                    ..Lvalue::new(StorageClass::Shared, ty, start / 4)
                }
            }
            _ => return self.declare(id, None),
        });
    }

    pub(super) fn is_in_memory(&self, ty: Type, is_indexed: bool) -> bool {
        self.module.types.components(ty) > if is_indexed { MAX_INDEXED_IN_REGISTERS } else { MAX_IN_REGISTERS }
    }

    /// Starts a variable's life, at zero unless it has a value.
    pub(super) fn declare(&mut self, id: VariableId, initial: Option<&[Value]>) {
        let (b, ty) = (self.b, self.module.variables[id].ty);
        if let Some(range) = self.summaries.aggregates.get_constant(id) {
            self.lvalues[id] = Some(Lvalue::new(StorageClass::Constant(range), ty, 0));
            return;
        } else if !self.is_in_memory(ty, self.summaries.aggregates.is_indexed(id)) {
            let first = initial.map_or_else(|| b.variables(&self.zeros(ty)), |values| b.variables(values));
            self.work += self.module.types.components(ty);
            self.lvalues[id] = Some(Lvalue::new(StorageClass::Registers(first), ty, 0));
            return;
        }
        let words = flat_words(self.module, ty);
        let access = MemoryAccess::PRIVATE.with_resource(1 + self.private_arrays.len());
        let reserve = || PrivateArray { start: b.reserve_private(words), access, initialized_lanes: Value::TRUE };
        let array = *self.private_arrays.entry(id).or_insert_with(reserve);
        // Only a derivative can observe an inactive lane.
        let initialized_lanes =
            if self.flags().contains(ShaderFlags::NEEDS_DERIVATIVES) { b.active() } else { Value::TRUE };
        self.lvalues[id] = Some(Lvalue::new(StorageClass::Private(PrivateArray { initialized_lanes, ..array }), ty, 0));
        let access = array.access.with_flags(AccessFlags::INITIALIZES);
        match initial {
            Some(values) => {
                self.store(&Lvalue::new(StorageClass::Private(PrivateArray { access, ..array }), ty, 0), values)
            }
            None => b.for_range(Value::ZERO, b.value(words), b.value(1), &[], |word| {
                b.store(access, b.private_address(array.start, 0, word), 0, 0);
            }),
        }
    }

    pub(super) fn get_lvalue(&self, variable: VariableId) -> Lvalue {
        self.lvalues[variable].clone().expect("a variable is declared before its use")
    }

    pub(super) fn resolve_lvalue(&mut self, id: ExprId) -> Lvalue {
        let expression = self.module.expressions[id];
        match expression.kind {
            ExprKind::Variable(variable) => self.get_lvalue(variable),
            ExprKind::Constant(range) => Lvalue::new(StorageClass::Constant(range), expression.ty, 0),
            ExprKind::Field(base, field) => {
                let base = self.resolve_lvalue(base);
                self.field(base, field as usize)
            }
            ExprKind::Index(base, index) => {
                let (base, index) = (self.resolve_lvalue(base), self.scalar(index));
                self.element(base, index)
            }
            ExprKind::Swizzle(base, components) => {
                let base = self.resolve_lvalue(base);
                let components =
                    base.swizzle.map_or(components, |(inner, _)| components.map(|n| inner[usize::from(n & 3)]));
                Lvalue { swizzle: Some((components, self.module.types.components(expression.ty) as u8)), ..base }
            }
            _ => Lvalue::of_values(self.value(id), expression.ty),
        }
    }

    /// The size of a type in the unit of a storage class that has no gaps.
    pub(super) fn flat_size(&self, storage_class: &StorageClass, ty: Type) -> u32 {
        match storage_class {
            StorageClass::Private(_) | StorageClass::Uniform | StorageClass::Shared => flat_words(self.module, ty),
            StorageClass::Blocks(_) => self.module.types.element_count(ty) * BUFFER_DESCRIPTOR_BYTES,
            _ => self.module.types.components(ty) as u32,
        }
    }

    pub(super) fn field(&self, mut lvalue: Lvalue, number: usize) -> Lvalue {
        let types = &self.module.types;
        let Type::Struct(id) = lvalue.ty else { unreachable!("only a struct has fields") };
        let definition = &types.structs[id];
        if let StorageClass::Blocks(layout) = lvalue.storage_class {
            lvalue.storage_class = StorageClass::Buffer(layout, Rc::new(std::mem::take(&mut lvalue.offset)));
        }
        lvalue.offset.start += self.field_offset(&lvalue.storage_class, id, number);
        if let (StorageClass::Buffer(layout, _), true) = (&mut lvalue.storage_class, definition.is_block) {
            layout.row_major = definition.fields[number].qualifiers.row_major;
            lvalue.access.flags = get_access_flags(&definition.fields[number].qualifiers);
        }
        Lvalue { ty: definition.fields[number].ty, ..lvalue }
    }

    fn field_offset(&self, storage_class: &StorageClass, id: StructId, number: usize) -> u32 {
        let types = &self.module.types;
        let layout = if let StorageClass::Buffer(layout, _) = storage_class {
            Some((layout.packing, layout.row_major))
        } else {
            None
        };
        let offsets = || match layout {
            Some((packing, row_major)) => types.placed_fields(id, packing, row_major).map(|(at, _)| at).collect(),
            None => {
                let sizes = types.structs[id].fields.iter().map(|field| self.flat_size(storage_class, field.ty));
                sizes.scan(0, |end, size| Some(std::mem::replace(end, *end + size))).collect()
            }
        };
        self.field_offsets.borrow_mut().entry((id, discriminant(storage_class), layout)).or_insert_with(offsets)[number]
    }

    /// An index beyond the end names the last element, except in an array that ends a buffer.
    pub(super) fn element(&mut self, mut lvalue: Lvalue, mut index: Value) -> Lvalue {
        let (b, types) = (self.b, &self.module.types);
        if let Some((components, length)) = lvalue.swizzle.take() {
            let last = b.value(u32::from(components[usize::from(length) - 1]));
            let pick = |rest, n: u32| b.select(b.eq(index, n), u32::from(components[n as usize]), rest);
            index = (0..u32::from(length) - 1).fold(last, pick);
        }
        let (ty, count) = match lvalue.ty {
            Type::Numeric(Shape { scalar, columns: 1, rows }) => (Type::vector(scalar, 1), Some(rows.into())),
            Type::Numeric(Shape { scalar, columns, rows }) => (Type::vector(scalar, rows), Some(columns.into())),
            Type::Array(id) => (types.arrays[id].element, types.arrays[id].length),
            _ => unreachable!("only arrays, matrices and vectors have elements"),
        };
        let stride = match (&mut lvalue.storage_class, lvalue.ty) {
            (StorageClass::Buffer(layout, _), Type::Numeric(shape)) if shape.is_matrix() => {
                let lines = types.matrix_stride(shape, layout.packing, layout.row_major);
                layout.component_stride = layout.row_major.then_some(lines);
                if layout.row_major { 4 * shape.scalar.words() } else { lines }
            }
            (StorageClass::Buffer(layout, _), Type::Numeric(shape)) => {
                layout.component_stride.unwrap_or(4 * shape.scalar.words())
            }
            (StorageClass::Buffer(layout, _), _) => types.array_stride(ty, layout.packing, layout.row_major),
            (storage_class, _) => self.flat_size(storage_class, ty),
        };
        if count.is_none() {
            lvalue.in_bounds = b.ult(index, self.runtime_length(&lvalue));
        }
        let count = count.unwrap_or((1 << 30) / stride.max(1) * 2).max(1);
        let index = b.umin(index, count - 1);
        match b.as_constant(index) {
            Some(index) => lvalue.offset.start += index as u32 * stride,
            None => lvalue.offset.subscripts.push(Subscript { index, count, stride }),
        }
        Lvalue { ty, ..lvalue }
    }

    pub(super) fn runtime_length(&mut self, array: &Lvalue) -> Value {
        let (b, types) = (self.b, &self.module.types);
        let (StorageClass::Buffer(layout, descriptors), Some(element)) =
            (&array.storage_class, types.as_array(array.ty))
        else {
            unreachable!("only a buffer ends in an array without a size")
        };
        let stride = types.array_stride(element.element, layout.packing, layout.row_major);
        let lengths = self.alternatives(descriptors).into_iter().map(|(chosen, descriptor)| {
            self.used_descriptors.push(descriptor);
            let size = b.load_invariant(Ty::B32, MemoryAccess::CONSTANT, b.context(), descriptor + BUFFER_SIZE);
            let bytes = b.sub(b.umax(size, array.offset.start), array.offset.start);
            (chosen, integer::divide(b, bytes, b.value(stride), false))
        });
        lengths.fold(b.undefined(Ty::B32), |rest, (chosen, length)| b.select(chosen, length, rest))
    }

    /// Every value that an offset can take, with the condition under which it does.
    pub(super) fn alternatives(&self, offset: &Offset) -> SmallVec<(Value, u32), 4> {
        let b = self.b;
        offset.subscripts.iter().fold(SmallVec::from([(Value::TRUE, offset.start)]), |outer, subscript| {
            let Subscript { index, count, stride } = *subscript;
            let inner = |(chosen, start)| (0..count).map(move |n| (b.and(chosen, b.eq(index, n)), start + n * stride));
            outer.into_iter().flat_map(inner).collect()
        })
    }

    /// The part of an offset that is not constant, times `scale`.
    pub(super) fn variable_part(&self, offset: &Offset, scale: u32) -> Value {
        let add = |sum, subscript: &Subscript| self.b.add(sum, self.b.mul(subscript.index, subscript.stride * scale));
        offset.subscripts.iter().fold(Value::ZERO, add)
    }
}
