//! One shader: a file on its own, or all the files of a stage once they are linked.

use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;

use super::{
    ConstantRange, Direction, Expr, ExprId, ExprKind, ExprList, Field, Instruction, Storage, TextureCall, TextureId,
    Type, Types, Variable, VariableId, VulkanType,
};
use crate::diagnostics::Span;
use crate::language::{Interner, Stage, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "f");

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Symbol,
    pub parameters: Vec<VariableId>,
    pub result: Type,
    /// `None` for a prototype.
    pub body: Option<Vec<Instruction>>,
    /// Set for a subroutine function. A call through a subroutine uniform is a chain of `If`s that compare with this.
    pub subroutine_index: Option<u32>,
    /// The subroutine types that it belongs to.
    pub subroutine_types: Vec<Symbol>,
    /// Whether it stands for the subroutine type of its name. Its first parameter then picks the function to call,
    /// and the linker writes its body.
    pub dispatches: bool,
    /// The functions that its body calls, each with its first call.
    pub calls: Vec<(FunctionId, Span)>,
    pub span: Span,
}

/// What `layout(...) in;` and redeclared built-ins say about the whole shader.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShaderLayout {
    pub local_size: Option<[u32; 3]>,
    pub early_fragment_tests: bool,
    pub origin_upper_left: bool,
    pub pixel_center_integer: bool,
    /// The shader writes `gl_FragColor`, which goes to every colour target.
    pub broadcast_color: bool,
}

#[derive(Clone, Debug)]
pub struct Module {
    pub stage: Stage,
    pub layout: ShaderLayout,
    pub types: Types,
    pub variables: PrimaryMap<VariableId, Variable>,
    pub functions: PrimaryMap<FunctionId, Function>,
    pub expressions: PrimaryMap<ExprId, Expr>,
    pub textures: PrimaryMap<TextureId, TextureCall>,
    pub arguments: Vec<ExprId>,
    pub constants: Vec<u64>,
    /// The initializers of global variables, which run before `main`.
    pub globals: Vec<Instruction>,
    pub main: Option<FunctionId>,
    /// The first use of a feature that is unsupported in code generation, with its name.
    pub first_unsupported: Option<(Span, &'static str)>,
}

impl Module {
    pub fn new(stage: Stage) -> Self {
        Self {
            stage,
            layout: ShaderLayout::default(),
            types: Types::default(),
            variables: PrimaryMap::new(),
            functions: PrimaryMap::new(),
            expressions: PrimaryMap::new(),
            textures: PrimaryMap::new(),
            arguments: Vec::new(),
            constants: Vec::new(),
            globals: Vec::new(),
            main: None,
            first_unsupported: None,
        }
    }

    pub fn add_list(&mut self, expressions: &[ExprId]) -> ExprList {
        let start = self.arguments.len() as u32;
        self.arguments.extend_from_slice(expressions);
        ExprList { start, length: expressions.len() as u32 }
    }

    pub fn add_constant(&mut self, components: &[u64]) -> ConstantRange {
        let start = self.constants.len() as u32;
        self.constants.extend_from_slice(components);
        ConstantRange { start, length: components.len() as u32 }
    }

    /// What `ExprKind::Field(base, index)` names.
    pub fn field(&self, base: ExprId, index: u32) -> Option<&Field> {
        match self.expressions[base].ty {
            Type::Struct(id) | Type::Vulkan(VulkanType::Reference(id)) => {
                self.types.structs[id].fields.get(index as usize)
            }
            _ => None,
        }
    }

    /// The name by which other files and stages know a global variable: for a block, that of the block.
    pub fn interface_name(&self, variable: VariableId) -> Option<Symbol> {
        let variable = &self.variables[variable];
        self.types.block(variable.ty).map_or(variable.name, |block| self.types.structs[block].name)
    }

    pub fn parameter_types(&self, function: FunctionId) -> impl ExactSizeIterator<Item = Type> + Clone {
        self.functions[function].parameters.iter().map(|&parameter| self.variables[parameter].ty)
    }

    /// The type and direction of each parameter that the source declares, which excludes a dispatcher's selector.
    pub fn declared_parameters(&self, function: FunctionId) -> impl ExactSizeIterator<Item = (Type, Direction)> {
        let function = &self.functions[function];
        function.parameters[usize::from(function.dispatches)..].iter().map(|&id| match &self.variables[id] {
            &Variable { ty, storage: Storage::Parameter(direction), .. } => (ty, direction),
            other => (other.ty, Direction::In),
        })
    }

    /// Records that `feature`, used at `span`, is valid but unsupported in code generation.
    pub fn mark_unsupported(&mut self, span: Span, feature: &'static str) {
        self.first_unsupported.get_or_insert((span, feature));
    }

    /// Such as `float noise(vec2 p, out float slope)`.
    pub fn signature_text(&self, function: FunctionId, names: &Interner) -> String {
        let function = &self.functions[function];
        let parameter = |&id: &VariableId| {
            let variable = &self.variables[id];
            let direction = match variable.storage {
                Storage::Parameter(Direction::Out) => "out ",
                Storage::Parameter(Direction::InOut) => "inout ",
                _ => "",
            };
            let name = variable.name.map_or("", |name| names.text(name));
            format!("{direction}{} {name}", self.types.name(variable.ty, names)).trim_end().to_owned()
        };
        let parameters: Vec<String> =
            function.parameters[usize::from(function.dispatches)..].iter().map(parameter).collect();
        format!("{} {}({})", self.types.name(function.result, names), names.text(function.name), parameters.join(", "))
    }

    pub fn list(&self, list: ExprList) -> &[ExprId] {
        &self.arguments[list.start as usize..][..list.length as usize]
    }

    /// The expressions that an expression is made of.
    pub fn list_operands(&self, id: ExprId) -> SmallVec<ExprId, 4> {
        match self.expressions[id].kind {
            ExprKind::Poison | ExprKind::Constant(_) | ExprKind::Variable(_) => SmallVec::new(),
            ExprKind::Field(base, _) | ExprKind::Swizzle(base, _) | ExprKind::RuntimeLength(base) => [base].into(),
            ExprKind::Index(first, second) | ExprKind::Equal(first, second) => [first, second].into(),
            ExprKind::Select { condition, then, otherwise } => [condition, then, otherwise].into(),
            ExprKind::Aggregate(operands) | ExprKind::Operation(_, operands) => self.list(operands).into(),
            ExprKind::Texture(call) => self.textures[call].operands().collect(),
        }
    }

    pub fn constant(&self, range: ConstantRange) -> &[u64] {
        &self.constants[range.start as usize..][..range.length as usize]
    }
}
