//! The values in a trace, as GLSL and as JSON.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::frontend::Linked;
use crate::hir::{Type, Types};
use crate::ops::{Scalar, Shape};
use crate::translate::trace::{MAX_TRACED_COMPONENTS, Slot};

/// A variable, or an element or a field of one, with its value.
#[derive(Debug, Serialize)]
pub struct Named<'a> {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub value: Value<'a>,
}

/// It displays as a constructor would be written.
#[derive(Debug)]
pub enum Value<'a> {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Float(f32),
    Double(f64),
    /// The name of the type, and a vector's components, a matrix's columns or an array's elements.
    List(String, Vec<Value<'a>>),
    Struct(String, Vec<(&'a str, Value<'a>)>),
    /// A sampler, or something too large.
    Omitted,
}

struct Reader<'a, 'w> {
    linked: &'a Linked,
    types: &'a Types,
    words: std::slice::Iter<'w, u32>,
}

pub(super) fn read<'a>(linked: &'a Linked, types: &'a Types, slots: &[Slot], words: &[u32]) -> Vec<Named<'a>> {
    let mut reader = Reader { linked, types, words: words.iter() };
    slots.iter().map(|slot| reader.named(slot)).collect()
}

impl<'a> Reader<'a, '_> {
    fn word(&mut self) -> u32 {
        self.words.next().copied().unwrap_or_default()
    }

    fn type_name(&self, ty: Type) -> String {
        self.types.name(ty, &self.linked.context.names)
    }

    fn named(&mut self, slot: &Slot) -> Named<'a> {
        let mut pieces = slot.name.split("[]");
        let variable = pieces.next().unwrap_or_default().to_owned();
        let name = pieces.fold(variable, |name, rest| format!("{name}[{}]{rest}", self.word() as i32));
        let is_recorded = self.types.components(slot.ty) <= MAX_TRACED_COMPONENTS;
        let value = if is_recorded { self.value(slot.ty) } else { Value::Omitted };
        Named { name, type_name: self.type_name(slot.ty), value }
    }

    fn value(&mut self, ty: Type) -> Value<'a> {
        let (element, count) = match ty {
            Type::Numeric(Shape { scalar, columns: 1, rows: 1 }) => return self.scalar(scalar),
            Type::Numeric(Shape { scalar, columns: 1, rows }) => (Type::vector(scalar, 1), rows.into()),
            Type::Numeric(Shape { scalar, columns, rows }) => (Type::vector(scalar, rows), columns.into()),
            Type::Array(id) => (self.types.arrays[id].element, self.types.arrays[id].length.unwrap_or(0)),
            Type::Struct(id) => {
                let (linked, fields) = (self.linked, self.types.structs[id].fields.iter());
                let fields = fields.map(|field| (linked.name(field.name), self.value(field.ty))).collect();
                return Value::Struct(self.type_name(ty), fields);
            }
            _ => {
                self.word();
                return Value::Omitted;
            }
        };
        Value::List(self.type_name(ty), (0..count).map(|_| self.value(element)).collect())
    }

    fn scalar(&mut self, scalar: Scalar) -> Value<'a> {
        let word = self.word();
        match scalar {
            Scalar::Bool => Value::Bool(word != 0),
            Scalar::Int => Value::Int(word as i32),
            Scalar::Uint => Value::Uint(word),
            Scalar::Float => Value::Float(f32::from_bits(word)),
            Scalar::Double => Value::Double(f64::from_bits(u64::from(self.word()) << 32 | u64::from(word))),
        }
    }
}

impl fmt::Display for Named<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.name.is_empty() { self.value.fmt(f) } else { write!(f, "{} = {}", self.name, self.value) }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (ty, parts): (_, Vec<_>) = match self {
            Self::Bool(value) => return write!(f, "{value}"),
            Self::Int(value) => return write!(f, "{value}"),
            Self::Uint(value) => return write!(f, "{value}u"),
            Self::Float(value) => return write!(f, "{value:?}"),
            Self::Double(value) => return write!(f, "{value:?}"),
            Self::Omitted => return f.write_str("..."),
            Self::List(ty, elements) => (ty, elements.iter().map(Self::to_string).collect()),
            Self::Struct(ty, fields) => (ty, fields.iter().map(|(name, value)| format!("{name} = {value}")).collect()),
        };
        write!(f, "{ty}({})", parts.join(", "))
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(value) => value.serialize(serializer),
            Self::Int(value) => value.serialize(serializer),
            Self::Uint(value) => value.serialize(serializer),
            Self::Float(value) if value.is_finite() => value.serialize(serializer),
            Self::Double(value) if value.is_finite() => value.serialize(serializer),
            // JSON has no number for these.
            Self::Float(_) | Self::Double(_) => serializer.collect_str(self),
            Self::List(_, elements) => elements.serialize(serializer),
            Self::Struct(_, fields) => serializer.collect_map(fields.iter().map(|(name, value)| (name, value))),
            Self::Omitted => serializer.serialize_none(),
        }
    }
}
