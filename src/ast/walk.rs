//! The children of each node, for code that treats all nodes alike.

use super::*;
use crate::diagnostics::Diagnostic;
use crate::limits::MAX_NESTING;

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Declaration(&'a Declaration),
    Variables(&'a Variables),
    Declarator(&'a Declarator),
    Parameter(&'a Parameter),
    Qualifier(&'a Qualifier),
    Layout(&'a LayoutItem),
    Type(&'a TypeSpecifier),
    Size(&'a ArraySize),
    Statement(&'a Stmt),
    Expression(&'a Expr),
}

impl Ast {
    /// Calls `visit` on each child of `node`, in source order.
    pub fn visit_children<'a>(&'a self, node: Node<'a>, visit: &mut impl FnMut(Node<'a>)) {
        let expression = |id: ExprId| Node::Expression(&self[id]);
        match node {
            Node::Declaration(declaration) => self.visit_declaration_children(declaration, visit),
            Node::Statement(statement) => self.visit_statement_children(statement, visit),
            Node::Expression(parent) => self.visit_expression_children(parent, visit),
            Node::Variables(variables) => {
                self.visit_typed_children(variables.qualifiers, variables.ty, visit);
                self[variables.declarators].iter().map(Node::Declarator).for_each(visit);
            }
            Node::Declarator(declarator) => {
                self[declarator.array]
                    .iter()
                    .map(Node::Size)
                    .chain(declarator.initializer.map(expression))
                    .for_each(visit);
            }
            Node::Parameter(parameter) => {
                self.visit_typed_children(parameter.qualifiers, parameter.ty, visit);
                self[parameter.array].iter().map(Node::Size).for_each(visit);
            }
            Node::Qualifier(&Qualifier { kind: QualifierKind::Layout(items), .. }) => {
                self[items].iter().map(Node::Layout).for_each(visit)
            }
            Node::Qualifier(_) => {}
            Node::Layout(LayoutItem { value, .. }) | Node::Size(ArraySize { size: value, .. }) => {
                if let Some(value) = *value {
                    visit(expression(value));
                }
            }
            Node::Type(ty) => {
                if let TypeName::Struct(definition) = ty.name {
                    self[self[definition].members].iter().map(Node::Variables).for_each(&mut *visit);
                }
                self[ty.array].iter().map(Node::Size).for_each(visit);
            }
        }
    }

    fn visit_typed_children<'a>(
        &'a self,
        qualifiers: List<Qualifier>,
        ty: Id<TypeSpecifier>,
        visit: &mut impl FnMut(Node<'a>),
    ) {
        self[qualifiers].iter().map(Node::Qualifier).chain([Node::Type(&self[ty])]).for_each(visit);
    }

    fn visit_declaration_children<'a>(&'a self, declaration: &'a Declaration, visit: &mut impl FnMut(Node<'a>)) {
        match &declaration.kind {
            DeclarationKind::Error => {}
            DeclarationKind::Variables(variables) => self.visit_children(Node::Variables(variables), visit),
            DeclarationKind::Function(function) => {
                self.visit_typed_children(function.qualifiers, function.return_type, visit);
                let body = function.body.map(|body| Node::Statement(&self[body]));
                self[function.parameters].iter().map(Node::Parameter).chain(body).for_each(visit);
            }
            DeclarationKind::Block(block) => {
                let members = self[block.members].iter().map(Node::Variables);
                let instance = block.instance.map(|instance| Node::Declarator(&self[instance]));
                self[block.qualifiers].iter().map(Node::Qualifier).chain(members).chain(instance).for_each(visit);
            }
            DeclarationKind::Precision { ty, .. } => visit(Node::Type(&self[*ty])),
            DeclarationKind::Defaults(qualifiers) | DeclarationKind::Requalify { qualifiers, .. } => {
                self[*qualifiers].iter().map(Node::Qualifier).for_each(visit);
            }
        }
    }

    fn visit_statement_children<'a>(&'a self, parent: &Stmt, visit: &mut impl FnMut(Node<'a>)) {
        let expression = |id: ExprId| Node::Expression(&self[id]);
        let statement = |id: StmtId| Node::Statement(&self[id]);
        let test = |condition| match condition {
            Condition::Expression(id) => expression(id),
            Condition::Declaration(id) => Node::Variables(&self[id]),
        };
        match parent.kind {
            StmtKind::Expression(id) | StmtKind::Case(id) | StmtKind::Return(Some(id)) => visit(expression(id)),
            StmtKind::Declaration(id) => visit(Node::Declaration(&self[id])),
            StmtKind::Block(body) => self[body].iter().copied().map(statement).for_each(visit),
            StmtKind::If { condition, then, otherwise } => {
                [expression(condition), statement(then)].into_iter().chain(otherwise.map(statement)).for_each(visit);
            }
            StmtKind::Switch { selector, body } => {
                [expression(selector)].into_iter().chain(self[body].iter().copied().map(statement)).for_each(visit);
            }
            StmtKind::While { condition, body } => [test(condition), statement(body)].into_iter().for_each(visit),
            StmtKind::DoWhile { body, condition } => {
                [statement(body), expression(condition)].into_iter().for_each(visit)
            }
            StmtKind::For { init, condition, step, body } => {
                [Some(statement(init)), condition.map(test), step.map(expression), Some(statement(body))]
                    .into_iter()
                    .flatten()
                    .for_each(visit);
            }
            StmtKind::Error
            | StmtKind::Empty
            | StmtKind::Default
            | StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Discard
            | StmtKind::Return(None) => {}
        }
    }

    fn visit_expression_children<'a>(&'a self, parent: &Expr, visit: &mut impl FnMut(Node<'a>)) {
        if let ExprKind::Call { callee, .. } = parent.kind {
            visit(Node::Type(&self[callee]));
        }
        let mut each = |ids: &[ExprId]| ids.iter().for_each(|&id| visit(Node::Expression(&self[id])));
        match parent.kind {
            ExprKind::Error | ExprKind::Literal(_) | ExprKind::Name(_) => {}
            ExprKind::Unary(_, base) | ExprKind::Field { base, .. } => each(&[base]),
            ExprKind::Binary(_, left, right)
            | ExprKind::Assign { target: left, value: right, .. }
            | ExprKind::Index { base: left, index: right } => each(&[left, right]),
            ExprKind::Conditional { condition, then, otherwise } => each(&[condition, then, otherwise]),
            ExprKind::Sequence(items) | ExprKind::InitializerList(items) | ExprKind::Call { arguments: items, .. } => {
                each(&self[items])
            }
            ExprKind::Method { base, arguments, .. } => {
                each(&[base]);
                each(&self[arguments]);
            }
        }
    }

    /// Whether `child` carries on a chain that walks follow in a loop.
    fn continues(&self, parent: Node<'_>, child: Node<'_>) -> bool {
        match (parent, child) {
            (Node::Expression(&Expr { kind: ExprKind::Binary(_, left, _), .. }), Node::Expression(child)) => {
                matches!(child.kind, ExprKind::Binary(..)) && std::ptr::eq(child, &self[left])
            }
            (
                Node::Statement(&Stmt { kind: StmtKind::If { otherwise: Some(otherwise), .. }, .. }),
                Node::Statement(child),
            ) => matches!(child.kind, StmtKind::If { .. }) && std::ptr::eq(child, &self[otherwise]),
            _ => false,
        }
    }

    /// Visits `root` and all below it in source order, with each node's level of nesting, while `visit` returns true.
    pub fn walk<'a>(&'a self, root: Node<'a>, mut visit: impl FnMut(Node<'a>, usize) -> bool) {
        let mut stack = vec![(root, 0)];
        while let Some((node, level)) = stack.pop().filter(|&(node, level)| visit(node, level)) {
            let first = stack.len();
            self.visit_children(node, &mut |child| {
                stack.push((child, level + usize::from(!self.continues(node, child))))
            });
            stack[first..].reverse();
        }
    }

    /// Rejects an item of `length` tokens that is nested too deeply.
    pub(super) fn check_nesting(&self, item: &Declaration, length: usize) -> Option<Diagnostic> {
        if length < MAX_NESTING {
            return None;
        }
        let mut error = None;
        self.walk(Node::Declaration(item), |node, level| {
            if let Node::Expression(Expr { span, .. })
            | Node::Statement(Stmt { span, .. })
            | Node::Type(TypeSpecifier { span, .. }) = node
                && level > MAX_NESTING
            {
                error = Some(Diagnostic::limit(Span { end: span.start, ..*span }, "the depth of nesting", MAX_NESTING));
            }
            error.is_none()
        });
        error
    }
}
