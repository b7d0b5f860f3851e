//! Entities as GLSL would declare them, and the comments that document them.

use super::snapshot::{Entity, Snapshot};
use super::text::line_start;
use crate::diagnostics::Span;
use crate::hir::{Direction, FunctionId, Module, Storage, StructId, Target, Type, VariableId};
use crate::language::Symbol;

/// The most that is shown of a constant, an expansion or a comment.
const MAX_TEXT_LENGTH: usize = 2000;

pub fn abridge(text: &str) -> String {
    if text.len() <= MAX_TEXT_LENGTH {
        text.to_owned()
    } else {
        format!("{} ...", &text[..text.floor_char_boundary(MAX_TEXT_LENGTH)])
    }
}

pub fn entity(snapshot: &Snapshot, entity: &Entity) -> Option<String> {
    let target = match entity {
        Entity::Macro(index) => {
            return Some(format!(
                "#define {}",
                abridge(snapshot.sources().text(snapshot.unit().preprocessed.macros[*index].span))
            ));
        }
        Entity::Code(target) => target,
    };
    let code = Describer { snapshot, module: snapshot.module()? };
    Some(match *target {
        Target::Variable(id) => code.variable_with_value(id),
        Target::Function(id) => code.function(id),
        Target::Struct(id) => code.structure(id),
        Target::Field(id, index) => {
            let field = &code.module.types.structs[id].fields[index as usize];
            code.typed(field.ty, Some(field.name))
        }
        Target::BuiltinFunction(_, ref signature) => signature.clone()?,
    })
}

struct Describer<'a> {
    snapshot: &'a Snapshot,
    module: &'a Module,
}

impl Describer<'_> {
    /// `float name[2]`.
    fn typed(&self, ty: Type, name: Option<Symbol>) -> String {
        let mut text = self.module.types.name(ty, self.snapshot.names());
        if let Some(name) = name {
            text.insert_str(text.find('[').unwrap_or(text.len()), &format!(" {}", self.snapshot.name(name)));
        }
        text
    }

    fn variable(&self, id: VariableId) -> String {
        let variable = &self.module.variables[id];
        let storage = match variable.storage {
            Storage::Local | Storage::Global | Storage::Parameter(Direction::In) => "",
            Storage::Constant => "const ",
            Storage::Input => "in ",
            Storage::Output | Storage::Parameter(Direction::Out) => "out ",
            Storage::Parameter(Direction::InOut) => "inout ",
            Storage::Uniform => "uniform ",
            Storage::Buffer => "buffer ",
            Storage::Shared => "shared ",
        };
        format!("{storage}{}", self.typed(variable.ty, variable.name))
    }

    fn variable_with_value(&self, id: VariableId) -> String {
        let (variable, text) = (&self.module.variables[id], self.variable(id));
        match variable.value.map(|value| self.module.constant(value)).filter(|value| value.len() < MAX_TEXT_LENGTH) {
            Some(value) => {
                format!("{text} = {}", abridge(&self.module.constant_text(variable.ty, value, self.snapshot.names())))
            }
            None => text,
        }
    }

    fn function(&self, id: FunctionId) -> String {
        let function = &self.module.functions[id];
        let parameters: Vec<String> = function.parameters.iter().map(|&parameter| self.variable(parameter)).collect();
        format!(
            "{} {}({})",
            self.typed(function.result, None),
            self.snapshot.name(function.name),
            parameters.join(", ")
        )
    }

    fn structure(&self, id: StructId) -> String {
        let definition = &self.module.types.structs[id];
        let fields: String = definition
            .fields
            .iter()
            .map(|field| format!("    {};\n", self.typed(field.ty, Some(field.name))))
            .collect();
        let name = definition.name.map_or("", |name| self.snapshot.name(name));
        format!("{}{name} {{\n{}}}", if definition.is_block { "" } else { "struct " }, abridge(&fields))
    }
}

/// The comment just above the line of `span`, or else the one that ends that line.
pub fn comment(snapshot: &Snapshot, span: Span) -> Option<String> {
    let location = snapshot.sources().locate(span)?;
    let text = snapshot.text(location.file);
    let start = line_start(text, location.bytes.start);
    // A comment above a function or struct is not about the parameters or members on the same line.
    let before = text[start..location.bytes.start].trim_start();
    let is_inner = before.contains('{') || before.matches('(').count() > before.matches(')').count();
    let trailing = || {
        text[location.bytes.end..]
            .lines()
            .next()?
            .split('\r')
            .next()?
            .split_once("//")
            .map(|(_, comment)| vec![comment])
    };
    let lines = comment_above(&text[..start]).or_else(trailing).filter(|_| !is_inner)?;
    let cleaned: Vec<&str> =
        lines.iter().map(|line| line.trim().trim_start_matches(['/', '*', '!', '<']).trim()).collect();
    Some(abridge(cleaned.join("\n").trim())).filter(|comment| !comment.is_empty())
}

fn comment_above(before: &str) -> Option<Vec<&str>> {
    let before = before.strip_suffix("\r\n").or_else(|| before.strip_suffix(['\n', '\r']))?;
    if let Some(body) = before.trim_end_matches([' ', '\t']).strip_suffix("*/") {
        let open = body.rfind("/*")?;
        return body[line_start(body, open)..open].trim().is_empty().then(|| body[open + 2..].lines().collect());
    }
    let mut lines: Vec<&str> = before.rsplit('\n').map_while(|line| line.trim_start().strip_prefix("//")).collect();
    lines.reverse();
    Some(lines).filter(|lines| !lines.is_empty())
}
