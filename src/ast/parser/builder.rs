//! What the grammar's actions call to make nodes.

use std::marker::PhantomData;

use rustc_hash::FxHashSet;

use super::terminal::Lexeme;
use crate::ast::arena::Pooled;
use crate::ast::*;
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::language::{BuiltinType, Symbol};
use crate::limits::MAX_OPERATORS_IN_EXPRESSION;

/// Where an unfinished list starts on its stack.
#[derive(Clone, Copy)]
pub struct Mark(u32);

/// An expression with the terminals that it covers, parentheses included.
#[derive(Clone, Copy)]
pub struct Operand {
    pub value: ExprId,
    pub start: u32,
    pub end: u32,
}

/// A run of operators so far: its last operand, and how many operators on the stack wait for their right operand.
#[derive(Clone, Copy)]
pub struct Run {
    last: Operand,
    waiting: u32,
    operators: u32,
}

#[derive(Clone, Copy)]
enum Operator {
    Binary(BinaryOp),
    Assign(Option<BinaryOp>),
    Conditional { then: ExprId },
}

impl Operator {
    /// Assignment and `?:` share the lowest level, and group from the right.
    fn precedence(self) -> u8 {
        use BinaryOp::*;
        match self {
            Self::Assign(_) | Self::Conditional { .. } => 0,
            Self::Binary(Or) => 1,
            Self::Binary(Xor) => 2,
            Self::Binary(And) => 3,
            Self::Binary(BitOr) => 4,
            Self::Binary(BitXor) => 5,
            Self::Binary(BitAnd) => 6,
            Self::Binary(Equal | NotEqual) => 7,
            Self::Binary(Less | Greater | LessEqual | GreaterEqual) => 8,
            Self::Binary(ShiftLeft | ShiftRight) => 9,
            Self::Binary(Add | Subtract) => 10,
            Self::Binary(Multiply | Divide | Remainder) => 11,
        }
    }
}

pub struct Builder<'a> {
    ast: &'a mut Ast,
    lexemes: &'a [Lexeme],
    literals: &'a [Literal],
    /// Its pools are the stacks of unfinished lists.
    unfinished: Ast,
    operators: Vec<(Operand, Operator)>,
    /// Like `[a, b]`, which is an index but no size.
    brackets_with_commas: FxHashSet<Span>,
    /// Errors in the item being parsed, which will be found again if it is repaired.
    item_errors: Vec<Diagnostic>,
    pub errors: Vec<Diagnostic>,
    /// The terminal after the last whole item.
    pub parsed_to: usize,
}

impl<'a> Builder<'a> {
    pub fn new(ast: &'a mut Ast, lexemes: &'a [Lexeme], literals: &'a [Literal], parsed_to: usize) -> Self {
        let (operators, brackets_with_commas, item_errors, errors) = Default::default();
        Self {
            ast,
            lexemes,
            literals,
            unfinished: Ast::default(),
            operators,
            brackets_with_commas,
            item_errors,
            errors,
            parsed_to,
        }
    }

    #[inline]
    pub fn span(&self, start: u32, end: u32) -> Span {
        self.lexemes[start as usize].span.to(self.lexemes[end as usize - 1].span)
    }

    #[inline]
    pub fn add<T: Pooled>(&mut self, node: T) -> Id<T> {
        let pool = T::pool_mut(self.ast);
        pool.push(node);
        Id(pool.len() as u32 - 1, PhantomData)
    }

    pub fn mark<T: Pooled>(&self) -> Mark {
        Mark(T::pool(&self.unfinished).len() as u32)
    }

    #[inline]
    pub fn start<T: Pooled>(&mut self, first: T) -> Mark {
        self.push(self.mark::<T>(), first)
    }

    #[inline]
    pub fn push<T: Pooled>(&mut self, mark: Mark, item: T) -> Mark {
        T::pool_mut(&mut self.unfinished).push(item);
        mark
    }

    pub fn finish<T: Pooled>(&mut self, mark: Mark) -> List<T> {
        let (stack, pool) = (T::pool_mut(&mut self.unfinished), T::pool_mut(self.ast));
        let list = List { start: pool.len() as u32, len: stack.len() as u32 - mark.0, of: PhantomData };
        pool.extend(stack.drain(mark.0 as usize..));
        list
    }

    pub fn add_item(&mut self, kind: DeclarationKind, start: u32, end: u32) {
        let mut item = Declaration { kind, span: self.span(start, end) };
        if let Some(error) = self.ast.check_nesting(&item, (end - start) as usize) {
            self.item_errors.push(error);
            item.kind = DeclarationKind::Error;
        }
        self.ast.items.push(item);
        self.errors.append(&mut self.item_errors);
        self.parsed_to = end as usize;
    }

    #[inline]
    pub fn create_name(&self, symbol: Symbol, at: u32) -> Name {
        Name { symbol, span: self.lexemes[at as usize].span }
    }

    pub fn add_type_specifier(
        &mut self,
        name: TypeName,
        start: u32,
        end: u32,
        array: List<ArraySize>,
    ) -> Id<TypeSpecifier> {
        self.add(TypeSpecifier { name, span: self.span(start, end), array })
    }

    pub fn finish_parameters(&mut self, mark: Option<Mark>) -> List<Parameter> {
        let list = mark.map_or(List::EMPTY, |mark| self.finish::<Parameter>(mark));
        let is_void =
            |ty: TypeSpecifier| matches!(ty.name, TypeName::Builtin(BuiltinType::Void)) && ty.array.is_empty();
        match self.ast[list] {
            [Parameter { name: None, qualifiers, ty, .. }] if qualifiers.is_empty() && is_void(self.ast[ty]) => {
                List::EMPTY
            }
            _ => list,
        }
    }

    pub fn add_statement(&mut self, kind: StmtKind, start: u32, end: u32) -> StmtId {
        self.add(Stmt { kind, span: self.span(start, end) })
    }

    pub fn add_declaration(&mut self, kind: DeclarationKind, start: u32, end: u32) -> StmtKind {
        StmtKind::Declaration(self.add(Declaration { kind, span: self.span(start, end) }))
    }

    #[inline]
    pub fn add_expression(&mut self, kind: ExprKind, start: u32, end: u32) -> ExprId {
        self.add(Expr { kind, span: self.span(start, end) })
    }

    #[inline]
    pub fn add_literal(&mut self, index: u32, at: u32) -> ExprId {
        self.add_expression(ExprKind::Literal(self.literals[index as usize]), at, at + 1)
    }

    pub fn create_array_size(&mut self, size: Option<ExprId>, start: u32, end: u32) -> ArraySize {
        let span = self.span(start, end);
        if size.is_some_and(|size| {
            matches!(self.ast[size].kind, ExprKind::Sequence(_)) && self.ast[size].span == self.span(start + 1, end - 1)
        }) {
            self.brackets_with_commas.insert(span);
        }
        ArraySize { size, span }
    }

    pub fn finish_array_sizes(&mut self, mark: Mark) -> List<ArraySize> {
        let list = self.finish::<ArraySize>(mark);
        let faulty = self.ast[list].iter().filter(|size| self.brackets_with_commas.contains(&size.span));
        self.item_errors.extend(
            faulty.map(|size| Diagnostic::new(Code::SYNTAX, size.span, "each size of an array takes its own brackets")),
        );
        list
    }

    /// `name[i][j]`, whose brackets were read as array sizes.
    pub fn add_element(&mut self, name: Name, indices: Mark) -> ExprId {
        let mut base = self.add(Expr { kind: ExprKind::Name(name.symbol), span: name.span });
        for position in indices.0 as usize..self.unfinished.array_sizes.len() {
            let ArraySize { size, span } = self.unfinished.array_sizes[position];
            if size.is_none() {
                self.item_errors.push(Diagnostic::new(Code::SYNTAX, span, "expected an index between these brackets"));
            }
            let kind = size.map_or(ExprKind::Error, |index| ExprKind::Index { base, index });
            base = self.add(Expr { kind, span: name.span.to(span) });
        }
        self.unfinished.array_sizes.truncate(indices.0 as usize);
        base
    }

    #[inline]
    pub fn start_run(&self, first: Operand) -> Run {
        Run { last: first, waiting: 0, operators: 0 }
    }

    #[inline]
    pub fn push_binary(&mut self, run: Run, op: BinaryOp, right: Operand) -> Run {
        self.extend_run(run, Operator::Binary(op), right)
    }

    pub fn push_assignment(&mut self, run: Run, op: Option<BinaryOp>, right: Operand) -> Run {
        self.extend_run(run, Operator::Assign(op), right)
    }

    pub fn push_conditional(&mut self, run: Run, then: ExprId, right: Operand) -> Run {
        self.extend_run(run, Operator::Conditional { then }, right)
    }

    fn extend_run(&mut self, run: Run, operator: Operator, right: Operand) -> Run {
        let run = self.apply_operators(run, operator.precedence().max(1));
        if run.operators as usize == MAX_OPERATORS_IN_EXPRESSION {
            let span = self.span(right.start - 1, right.start);
            self.item_errors.push(Diagnostic::limit(
                span,
                "the number of operators in an expression",
                MAX_OPERATORS_IN_EXPRESSION,
            ));
        }
        self.operators.push((run.last, operator));
        Run { last: right, waiting: run.waiting + 1, operators: run.operators + 1 }
    }

    /// Applies the waiting operators of at least this precedence.
    fn apply_operators(&mut self, mut run: Run, precedence: u8) -> Run {
        while let Some((left, operator)) =
            self.operators.pop_if(|top| run.waiting > 0 && top.1.precedence() >= precedence)
        {
            let kind = match operator {
                Operator::Binary(op) => ExprKind::Binary(op, left.value, run.last.value),
                Operator::Assign(op) => ExprKind::Assign { op, target: left.value, value: run.last.value },
                Operator::Conditional { then } => {
                    ExprKind::Conditional { condition: left.value, then, otherwise: run.last.value }
                }
            };
            run.last =
                Operand { value: self.add_expression(kind, left.start, run.last.end), start: left.start, ..run.last };
            run.waiting -= 1;
        }
        run
    }

    #[inline]
    pub fn end_run(&mut self, run: Run) -> ExprId {
        if run.waiting == 0 { run.last.value } else { self.apply_operators(run, 0).last.value }
    }

    /// Starts a list with two runs. The second one's operators are on top, so it ends first.
    pub fn start_pair(&mut self, first: Run, second: Run) -> Mark {
        let (second, first) = (self.end_run(second), self.end_run(first));
        let mark = self.start(first);
        self.push(mark, second)
    }
}
