//! The built-in functions, variables and constants, as static tables conditional on version, extension and stage.

mod availability;
mod constants;
mod form;
mod functions;
mod resources;
mod texture;
mod variables;
mod vulkan;

pub use availability::{Availability, Missing, Setup, Stages};
pub use constants::CONSTANTS;
use smallvec::SmallVec;
pub use texture::{Offsets, TextureFunction};
pub use variables::{BuiltinVariable, Kind, VARIABLES};

use crate::hir::{Type, Types};
use crate::language::Interner;
use crate::ops::{Intrinsic, Operation};

/// All the overloads of one name.
#[derive(Clone, Copy)]
pub struct BuiltinFunction {
    pub name: &'static str,
    pub meaning: Meaning,
    pub availability: Availability,
    pub constant_argument: Option<ConstantArgument>,
    /// Empty where the meaning decides the signatures.
    forms: &'static [form::Form],
}

/// An argument that must be a constant expression.
#[derive(Clone, Copy)]
pub enum ConstantArgument {
    /// The first argument, a vertex stream.
    Stream,
    /// The second argument.
    ClusterSize,
}

/// What a call lowers to.
#[derive(Clone, Copy)]
pub enum Meaning {
    Operation(Operation),
    /// The first operation gives the result, and the second the `out` argument.
    WithOutput(Operation, Operation),
    MultiplyExtended,
    Intrinsic(Intrinsic),
    Texture(TextureFunction),
    Image(Intrinsic),
    SubpassLoad,
    Noise,
    FixedTransform,
    Printf,
}

/// One overload.
#[derive(Clone, PartialEq)]
pub struct Signature {
    pub result: Type,
    pub parameters: SmallVec<Type, 6>,
    /// How many of the last parameters are `out`.
    pub outputs: usize,
}

impl Signature {
    pub fn is_output(&self, index: usize) -> bool {
        index + self.outputs >= self.parameters.len()
    }

    pub fn text(&self, name: &str, types: &Types, names: &Interner) -> String {
        let parameter =
            |(index, &ty)| format!("{}{}", if self.is_output(index) { "out " } else { "" }, types.name(ty, names));
        let parameters: Vec<String> = self.parameters.iter().enumerate().map(parameter).collect();
        format!("{} {name}({})", types.name(self.result, names), parameters.join(", "))
    }
}

/// Takes each overload, with what keeps it from being used if anything does, and returns whether to stop.
pub type Visitor<'a> = dyn FnMut(&Signature, Option<Missing>) -> bool + 'a;

impl BuiltinFunction {
    const fn with_constant(self, argument: ConstantArgument) -> Self {
        Self { constant_argument: Some(argument), ..self }
    }

    pub fn all() -> impl Iterator<Item = &'static Self> {
        [functions::FUNCTIONS, texture::FUNCTIONS, resources::FUNCTIONS, vulkan::FUNCTIONS].into_iter().flatten()
    }

    pub fn find(name: &str) -> Option<&'static Self> {
        let first = name.as_bytes().first();
        Self::all().find(|function| {
            function.name.len() == name.len() && function.name.as_bytes().first() == first && function.name == name
        })
    }

    /// Visits the overloads. Given `arguments`, it leaves out most of those that cannot take them.
    pub fn visit_overloads(
        &self,
        setup: &Setup,
        arguments: Option<&[Type]>,
        types: &mut Types,
        visit: &mut Visitor<'_>,
    ) {
        match self.meaning {
            Meaning::Texture(function) => function.visit_overloads(setup, arguments, types, visit),
            Meaning::Image(intrinsic) => resources::visit_image_overloads(intrinsic, setup, arguments, visit),
            Meaning::SubpassLoad => vulkan::visit_subpass_overloads(visit),
            _ => _ = self.forms.iter().any(|form| form.visit_overloads(setup, arguments, visit)),
        }
    }
}
