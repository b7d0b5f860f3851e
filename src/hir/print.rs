//! The HIR as text, for `--emit hir`.

use std::fmt::{self, Write};

use super::{
    Direction, ExprId, ExprKind, ExprList, Function, Instruction, InstructionKind, Module, Number, Qualifiers, Storage,
    TextureCall, Type, VariableId,
};
use crate::language::Interner;
use crate::ops::{Operation, Scalar};

pub fn print(module: &Module, names: &Interner) -> String {
    let mut printer = Printer { module, names, text: String::new() };
    // Writing to a `String` cannot fail.
    _ = printer.write_module();
    printer.text
}

impl Module {
    /// A constant as GLSL would write it, such as `vec2(1.0, 0.5)`.
    #[cfg(feature = "lsp")]
    pub fn constant_text(&self, ty: Type, components: &[u64], names: &Interner) -> String {
        let mut printer = Printer { module: self, names, text: String::new() };
        _ = printer.write_constant(ty, components);
        printer.text
    }
}

struct Printer<'a> {
    module: &'a Module,
    names: &'a Interner,
    text: String,
}

impl Printer<'_> {
    fn write_module(&mut self) -> fmt::Result {
        writeln!(self.text, "{} shader", self.module.stage)?;
        for (id, variable) in &self.module.variables {
            if !matches!(variable.storage, Storage::Local | Storage::Parameter(_) | Storage::Constant) {
                self.write_declaration(id)?;
                self.text.push('\n');
            }
        }
        self.write_instructions(&self.module.globals, 0)?;
        self.module.functions.values().try_for_each(|function| self.write_function(function))
    }

    fn write_function(&mut self, function: &Function) -> fmt::Result {
        let Some(body) = &function.body else { return Ok(()) };
        let result = self.module.types.name(function.result, self.names);
        write!(self.text, "\n{result} {}", self.names.text(function.name))?;
        self.write_parenthesized(&function.parameters, |printer, &parameter| printer.write_declaration(parameter))?;
        self.write_block(body, 0)?;
        self.text.write_char('\n')
    }

    fn write_declaration(&mut self, id: VariableId) -> fmt::Result {
        let variable = &self.module.variables[id];
        let Qualifiers { location, component, binding, offset, interpolation, precise, invariant, .. } =
            variable.qualifiers;
        for (name, value) in
            [("location", location), ("component", component), ("binding", binding), ("offset", offset)]
        {
            value.map_or(Ok(()), |value| write!(self.text, "{name}={value} "))?;
        }
        self.text.push_str(if precise { "precise " } else { "" });
        self.text.push_str(if invariant { "invariant " } else { "" });
        interpolation.map_or(Ok(()), |interpolation| write!(self.text, "{} ", interpolation.keyword()))?;
        let storage = match variable.storage {
            Storage::Local => "declare",
            Storage::Global => "global",
            Storage::Constant => "const",
            Storage::Input | Storage::Parameter(Direction::In) => "in",
            Storage::Output | Storage::Parameter(Direction::Out) => "out",
            Storage::Parameter(Direction::InOut) => "inout",
            Storage::Uniform => "uniform",
            Storage::Buffer => "buffer",
            Storage::Shared => "shared",
        };
        write!(self.text, "{storage} {} ", self.module.types.name(variable.ty, self.names))?;
        self.write_variable(id)?;
        let Some(value) = variable.value else { return Ok(()) };
        self.text.push_str(" = ");
        self.write_constant(variable.ty, self.module.constant(value))
    }

    /// Locals carry their number, since scopes are gone and names may repeat.
    fn write_variable(&mut self, id: VariableId) -> fmt::Result {
        let variable = &self.module.variables[id];
        match (variable.name.map(|name| self.names.text(name)), variable.storage) {
            (Some(name), Storage::Local) => write!(self.text, "{name}%{}", id.as_u32()),
            (Some(name), _) => self.text.write_str(name),
            (None, _) => write!(self.text, "%{}", id.as_u32()),
        }
    }

    fn write_block(&mut self, instructions: &[Instruction], depth: usize) -> fmt::Result {
        self.text.push_str(" {\n");
        self.write_instructions(instructions, depth + 1)?;
        write!(self.text, "{:1$}}}", "", depth * 2)
    }

    fn write_instructions(&mut self, instructions: &[Instruction], depth: usize) -> fmt::Result {
        instructions.iter().try_for_each(|instruction| {
            write!(self.text, "{:1$}", "", depth * 2)?;
            self.write_instruction(&instruction.kind, depth)?;
            self.text.write_char('\n')
        })
    }

    fn write_instruction(&mut self, kind: &InstructionKind, depth: usize) -> fmt::Result {
        match *kind {
            InstructionKind::Declare(variable) => self.write_declaration(variable),
            InstructionKind::Assign { lvalue, value } => {
                self.write_expression(lvalue)?;
                self.text.push_str(" = ");
                self.write_expression(value)
            }
            InstructionKind::Call { function, arguments, result } => self.write_call(
                result,
                format_args!("call {}", self.names.text(self.module.functions[function].name)),
                arguments,
            ),
            InstructionKind::Intrinsic { intrinsic, arguments, result } => {
                self.write_call(result, format_args!("{intrinsic:?}"), arguments)
            }
            InstructionKind::If { condition, ref then, ref otherwise } => {
                self.text.push_str("if ");
                self.write_expression(condition)?;
                self.write_block(then, depth)?;
                self.write_second_block(" else", otherwise, depth)
            }
            InstructionKind::Loop { ref body, ref step } => {
                self.text.push_str("loop");
                self.write_block(body, depth)?;
                self.write_second_block(" step", step, depth)
            }
            InstructionKind::Break => self.text.write_str("break"),
            InstructionKind::Continue => self.text.write_str("continue"),
            InstructionKind::Discard => self.text.write_str("discard"),
            InstructionKind::Return(None) => self.text.write_str("return"),
            InstructionKind::Return(Some(value)) => {
                self.text.push_str("return ");
                self.write_expression(value)
            }
        }
    }

    fn write_second_block(&mut self, word: &str, instructions: &[Instruction], depth: usize) -> fmt::Result {
        if instructions.is_empty() {
            return Ok(());
        }
        self.text.push_str(word);
        self.write_block(instructions, depth)
    }

    fn write_call(
        &mut self,
        result: Option<VariableId>,
        callee: fmt::Arguments<'_>,
        arguments: ExprList,
    ) -> fmt::Result {
        if let Some(result) = result {
            self.write_variable(result)?;
            self.text.push_str(" = ");
        }
        self.write_applied(callee, self.module.list(arguments))
    }

    fn write_applied(&mut self, name: impl fmt::Display, arguments: &[ExprId]) -> fmt::Result {
        write!(self.text, "{name}")?;
        self.write_parenthesized(arguments, |printer, &argument| printer.write_expression(argument))
    }

    fn write_parenthesized<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        self.text.push('(');
        for (index, item) in items.into_iter().enumerate() {
            self.text.push_str(if index == 0 { "" } else { ", " });
            each(self, item)?;
        }
        self.text.write_char(')')
    }

    fn write_expression(&mut self, id: ExprId) -> fmt::Result {
        let module = self.module;
        let ty = module.expressions[id].ty;
        match module.expressions[id].kind {
            ExprKind::Poison => self.text.write_char('?'),
            ExprKind::Constant(range) => self.write_constant(ty, module.constant(range)),
            ExprKind::Variable(variable) => self.write_variable(variable),
            ExprKind::Field(base, index) => {
                self.write_expression(base)?;
                let name = module.field(base, index).map_or("?", |field| self.names.text(field.name));
                write!(self.text, ".{name}")
            }
            ExprKind::Index(base, index) => {
                self.write_expression(base)?;
                self.text.push('[');
                self.write_expression(index)?;
                self.text.write_char(']')
            }
            ExprKind::Swizzle(base, components) => {
                self.write_expression(base)?;
                self.text.push('.');
                let letters = components.iter().map(|&component| char::from(b"xyzw"[component as usize]));
                self.text.extend(letters.take(module.types.components(ty)));
                Ok(())
            }
            ExprKind::Operation(Operation::Construct, list) | ExprKind::Aggregate(list) => {
                self.write_applied(module.types.name(ty, self.names), module.list(list))
            }
            ExprKind::Operation(operation, list) => {
                self.write_applied(format_args!("{operation:?}"), module.list(list))
            }
            ExprKind::Equal(left, right) => self.write_applied("Same", &[left, right]),
            ExprKind::Select { condition, then, otherwise } => {
                self.write_applied("Select", &[condition, then, otherwise])
            }
            ExprKind::RuntimeLength(array) => self.write_applied("RuntimeLength", &[array]),
            ExprKind::Texture(texture) => self.write_texture(&module.textures[texture]),
        }
    }

    fn write_texture(&mut self, call: &TextureCall) -> fmt::Result {
        write!(self.text, "Texture{}{:?}", if call.projective { "Proj" } else { "" }, call.op)?;
        let roles = [
            ("", Some(call.sampler)),
            ("", call.coordinate),
            ("reference: ", call.reference),
            ("level: ", call.level),
            ("dx: ", call.gradients.map(|gradients| gradients[0])),
            ("dy: ", call.gradients.map(|gradients| gradients[1])),
            ("offset: ", call.offset),
        ];
        let present = roles.into_iter().filter_map(|(role, value)| Some((role, value?)));
        self.write_parenthesized(present, |printer, (role, value)| {
            printer.text.push_str(role);
            printer.write_expression(value)
        })
    }

    fn write_constant(&mut self, ty: Type, mut components: &[u64]) -> fmt::Result {
        let types = &self.module.types;
        let parts: Vec<Type> = match (ty, ty.number()) {
            (_, Some(number)) if number.components() == 1 => return self.write_scalar(number, components[0]),
            (_, Some(number)) => vec![Number::vector(number.scalar, 1).into(); number.components()],
            (Type::Array(id), _) => vec![types.arrays[id].element; types.arrays[id].length.unwrap_or(0) as usize],
            (Type::Struct(id), _) => types.structs[id].fields.iter().map(|field| field.ty).collect(),
            _ => vec![Type::UINT; components.len()],
        };
        self.text.push_str(&types.name(ty, self.names));
        self.write_parenthesized(parts, |printer, part| {
            let own = components.split_off(..types.components(part)).unwrap_or_default();
            printer.write_constant(part, own)
        })
    }

    fn write_scalar(&mut self, number: Number, bits: u64) -> fmt::Result {
        match number.stand_in().scalar {
            Scalar::Int if number.scalar_bytes() == 8 => write!(self.text, "{}l", bits as i64),
            Scalar::Uint if number.scalar_bytes() == 8 => write!(self.text, "{bits}ul"),
            Scalar::Bool => write!(self.text, "{}", bits != 0),
            Scalar::Int => write!(self.text, "{}", bits as i32),
            Scalar::Uint => write!(self.text, "{bits}u"),
            Scalar::Float => write!(self.text, "{:?}", f32::from_bits(bits as u32)),
            Scalar::Double => write!(self.text, "{:?}lf", f64::from_bits(bits)),
        }
    }
}
