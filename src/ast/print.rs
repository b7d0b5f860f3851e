//! The tree as text: a node on each line, under its parent. A chain of operators or of `else if` stays at one level.

use super::*;
use crate::language::Interner;

pub fn print(unit: &Unit, names: &Interner) -> String {
    let printer = Printer { ast: &unit.ast, names };
    let mut text = String::new();
    for item in &unit.ast.items {
        unit.ast.walk(Node::Declaration(item), |node, level| {
            text.extend(std::iter::repeat_n("  ", level).chain([&*printer.format_label(node), "\n"]));
            true
        });
    }
    text
}

struct Printer<'a> {
    ast: &'a Ast,
    names: &'a Interner,
}

impl Printer<'_> {
    fn format_named(&self, what: &str, names: &[Name]) -> String {
        names.iter().fold(what.to_owned(), |text, name| text + " " + self.names.text(name.symbol))
    }

    fn format_label(&self, node: Node<'_>) -> String {
        match node {
            Node::Declaration(declaration) => self.format_declaration(&declaration.kind),
            Node::Variables(_) => "variables".to_owned(),
            Node::Declarator(declarator) => self.format_named("declare", &[declarator.name]),
            Node::Parameter(parameter) => self.format_named("parameter", parameter.name.as_slice()),
            Node::Qualifier(qualifier) => match qualifier.kind {
                QualifierKind::Word(word) => word.text().to_owned(),
                QualifierKind::Precision(precision) => precision.text().to_owned(),
                QualifierKind::Layout(_) => "layout".to_owned(),
                QualifierKind::Subroutine(types) => self.format_named("subroutine", &self.ast[types]),
            },
            Node::Layout(item) => self.names.text(item.name.symbol).to_owned(),
            Node::Type(ty) => match ty.name {
                TypeName::Builtin(builtin) => builtin.to_string(),
                TypeName::Named(symbol) => self.names.text(symbol).to_owned(),
                TypeName::Struct(definition) => self.format_named("struct", self.ast[definition].name.as_slice()),
            },
            Node::Size(_) => "array".to_owned(),
            Node::Statement(statement) => get_statement_label(&statement.kind).to_owned(),
            Node::Expression(expression) => self.format_expression(&expression.kind),
        }
    }

    fn format_declaration(&self, kind: &DeclarationKind) -> String {
        match *kind {
            DeclarationKind::Error => "error".to_owned(),
            DeclarationKind::Variables(_) => "variables".to_owned(),
            DeclarationKind::Function(Function { name, body, .. }) => {
                self.format_named(if body.is_some() { "function" } else { "prototype" }, &[name])
            }
            DeclarationKind::Block(block) => self.format_named("interface block", &[block.name]),
            DeclarationKind::Precision { precision, .. } => format!("precision {}", precision.text()),
            DeclarationKind::Defaults(_) => "defaults".to_owned(),
            DeclarationKind::Requalify { names, .. } => self.format_named("qualify", &self.ast[names]),
        }
    }

    fn format_expression(&self, kind: &ExprKind) -> String {
        match *kind {
            ExprKind::Error => "error".to_owned(),
            ExprKind::Name(symbol) | ExprKind::Literal(Literal::String(symbol)) => self.names.text(symbol).to_owned(),
            ExprKind::Literal(literal) => format!("{literal:?}").to_lowercase(),
            ExprKind::Unary(op @ (UnaryOp::PostIncrement | UnaryOp::PostDecrement), _) => {
                format!("postfix {}", op.text())
            }
            ExprKind::Unary(op, _) => format!("prefix {}", op.text()),
            ExprKind::Binary(op, ..) => op.text().to_owned(),
            ExprKind::Assign { op, .. } => format!("{}=", op.map_or("", BinaryOp::text)),
            ExprKind::Conditional { .. } => "?:".to_owned(),
            ExprKind::Sequence(_) => "sequence".to_owned(),
            ExprKind::Index { .. } => "index".to_owned(),
            ExprKind::Field { field, .. } => self.format_named("field", &[field]),
            ExprKind::Call { .. } => "call".to_owned(),
            ExprKind::Method { method, .. } => self.format_named("method", &[self.ast[method]]),
            ExprKind::InitializerList(_) => "list".to_owned(),
        }
    }
}

fn get_statement_label(kind: &StmtKind) -> &'static str {
    match kind {
        StmtKind::Error => "error",
        StmtKind::Empty => "empty",
        StmtKind::Expression(_) => "expression",
        StmtKind::Declaration(_) => "declaration",
        StmtKind::Block(_) => "block",
        StmtKind::If { .. } => "if",
        StmtKind::Switch { .. } => "switch",
        StmtKind::Case(_) => "case",
        StmtKind::Default => "default",
        StmtKind::While { .. } => "while",
        StmtKind::DoWhile { .. } => "do",
        StmtKind::For { .. } => "for",
        StmtKind::Break => "break",
        StmtKind::Continue => "continue",
        StmtKind::Discard => "discard",
        StmtKind::Return(_) => "return",
    }
}
