//! The vertex inputs that buffers are bound to.

use std::ops::Range;

use crate::hir::{Module, Type, VariableId};
use crate::ops::Scalar;
use crate::state::{Pipeline, VertexComponent, VertexFormat};

/// A vertex input, or one column or element of one: what a buffer is bound to.
#[derive(Clone, Debug)]
pub struct Attribute {
    pub variable: VariableId,
    pub location: u32,
    pub format: VertexFormat,
    pub(super) scalar: Scalar,
    /// Which of the stored components the shader takes.
    pub(super) components: Range<u32>,
}

impl Attribute {
    /// In the format that `pipeline` gives the input, which is called `name`.
    pub fn specialize(&self, name: &str, pipeline: &Pipeline) -> Self {
        let format = pipeline.attributes.get(name).copied().unwrap_or(self.format);
        Self { format, ..self.clone() }
    }
}

/// In the format that the shader declares.
pub(super) fn list_attributes(module: &Module, variable: VariableId) -> Vec<Attribute> {
    let declared = &module.variables[variable];
    let (Type::Numeric(shape), None) = (module.types.innermost(declared.ty), declared.built_in) else {
        return Vec::new();
    };
    let scalar = shape.scalar;
    let first = declared.qualifiers.component.unwrap_or(0) / scalar.words();
    let components = first..first + u32::from(shape.rows);
    let component = match scalar {
        Scalar::Float => VertexComponent::F32,
        Scalar::Double => VertexComponent::F64,
        Scalar::Int => VertexComponent::I32,
        Scalar::Uint | Scalar::Bool => VertexComponent::U32,
    };
    let format = VertexFormat { component, count: components.end as u8 };
    let column = |location| Attribute { variable, location, format, scalar, components: components.clone() };
    module.interface_slots(variable).iter().step_by(shape.rows.into()).map(|slot| column(slot.index / 4)).collect()
}
