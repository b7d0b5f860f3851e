//! Pure expressions.

use smallvec::SmallVec;

use super::Shader;
use super::lvalue::{Lvalue, StorageClass, for_each_scalar};
use crate::hir::{ExprId, ExprKind, Type};
use crate::library::{self, Argument, transcendental, ty_of};
use crate::ops::{Operation, Scalar, Shape};
use crate::ssa::{Components, Uniformity, Value};

/// An arm of `?:` that costs this much is worth jumping over.
const MIN_BRANCH_COST: u64 = 20;

impl Shader<'_> {
    pub(super) fn scalar(&mut self, id: ExprId) -> Value {
        self.value(id)[0]
    }

    pub(super) fn shape_of(&self, id: ExprId) -> Shape {
        match self.module.expressions[id].ty {
            Type::Numeric(shape) => shape,
            // A subroutine uniform, which is compared with indices.
            _ => Shape::vector(Scalar::Uint, 1),
        }
    }

    pub(super) fn value(&mut self, id: ExprId) -> Components {
        let (b, module) = (self.b, self.module);
        let expression = &module.expressions[id];
        self.work += 1;
        match (expression.kind, expression.ty) {
            (ExprKind::Constant(range), Type::Numeric(shape)) => {
                module.constant(range).iter().map(|&bits| b.constant(ty_of(shape.scalar), bits)).collect()
            }
            (ExprKind::Variable(variable), Type::Numeric(shape))
                if let Some(Lvalue { storage_class: StorageClass::Registers(first), .. }) = self.lvalues[variable] =>
            {
                (0..shape.components()).map(|n| b.get(first.plus(n))).collect()
            }
            (ExprKind::Swizzle(base, components), Type::Numeric(shape)) => {
                let base = self.value(base);
                components[..shape.components()].iter().map(|&n| base[usize::from(n)]).collect()
            }
            (_, ty) if let Some(values) = self.get_placeholder(ty) => values,
            (ExprKind::Operation(operation, arguments), _) => self.operation(id, operation, module.list(arguments)),
            (ExprKind::Aggregate(parts), _) => module.list(parts).iter().flat_map(|&part| self.value(part)).collect(),
            (ExprKind::Equal(left, right), _) => [self.equal(left, right)].into(),
            (ExprKind::Select { condition, then, otherwise }, _) => self.select(condition, then, otherwise),
            (ExprKind::RuntimeLength(array), _) => {
                let array = self.resolve_lvalue(array);
                [self.runtime_length(&array)].into()
            }
            (ExprKind::Texture(call), _) => self.texture(&module.textures[call], self.shape_of(id)),
            (ExprKind::Poison, _) => unreachable!("a module with errors is not translated"),
            _ => {
                let lvalue = self.resolve_lvalue(id);
                self.load(&lvalue)
            }
        }
    }

    fn equal(&mut self, left: ExprId, right: ExprId) -> Value {
        let (b, mut all) = (self.b, Value::TRUE);
        let mut pairs = self.value(left).into_iter().zip(self.value(right));
        for_each_scalar(self.module, self.module.expressions[left].ty, &mut |scalar| {
            if let Some((x, y)) = pairs.next() {
                all = b.and(all, library::equal(b, scalar.unwrap_or(Scalar::Uint), x, y));
            }
        });
        all
    }

    fn select(&mut self, condition: ExprId, then: ExprId, otherwise: ExprId) -> Components {
        let b = self.b;
        let condition = match self.scalar(condition) {
            Value::TRUE => return self.value(then),
            Value::FALSE => return self.value(otherwise),
            condition => condition,
        };
        let is_costly = self.summaries.cost_of(then).max(self.summaries.cost_of(otherwise)) >= MIN_BRANCH_COST;
        let (then, otherwise) = (self.value(then), self.value(otherwise));
        let has_texel = then.iter().chain(&otherwise).any(|value| self.normalized_texels.contains(value));
        if (is_costly || has_texel) && self.settings.optimize {
            // Code motion sinks into each empty arm what only that arm needs.
            return b.replace_if(condition, &otherwise, || then);
        }
        then.iter().zip(&otherwise).map(|(&then, &otherwise)| b.select(condition, then, otherwise)).collect()
    }

    fn operation(&mut self, id: ExprId, operation: Operation, arguments: &[ExprId]) -> Components {
        let result = self.shape_of(id);
        if self.settings.contract
            && !self.summaries.exact_expressions.contains(id)
            && result.scalar.is_floating()
            && let Some(values) = self.inexact(operation, arguments, result)
        {
            return values;
        }
        let mut values: SmallVec<Components, 3> = arguments.iter().map(|&argument| self.value(argument)).collect();
        let mut shapes: SmallVec<Shape, 4> = arguments.iter().map(|&argument| self.shape_of(argument)).collect();
        // These are one instruction when the second operand cannot be NaN. Only the sign of a zero can tell.
        if matches!(operation, Operation::Min | Operation::Max) && self.is_constant(arguments[0]) {
            values.swap(0, 1);
            shapes.swap(0, 1);
        }
        if operation == Operation::Mix && self.settings.optimize && shapes[2].scalar == Scalar::Float {
            let (amount, mut operands) = (values[2].clone(), values.iter_mut());
            [1.0, 0.0]
                .into_iter()
                .zip(&mut operands)
                .for_each(|(ignored_at, operand)| self.skip_if_weightless(operand, &amount, ignored_at));
        }
        let arguments: SmallVec<Argument, 4> =
            shapes.iter().zip(&values).map(|(&shape, values)| Argument { shape, values }).collect();
        library::apply(self.b, operation, &arguments, result)
    }

    /// Puts a branch around a texel for when no lane gives it any weight; code motion then sinks the sampling into it.
    /// A normalized texel is finite and not negative, so zero instead gives the same bits.
    fn skip_if_weightless(&self, texel: &mut Components, amount: &[Value], ignored_at: f32) {
        let b = self.b;
        let is_one_number =
            amount.iter().all(|&each| each == amount[0]) && b.uniformity(amount[0]) > Uniformity::Constant;
        if is_one_number && texel.iter().all(|value| self.normalized_texels.contains(value)) {
            *texel = b.replace_if(b.any(b.fne(amount[0], ignored_at)), &[], || texel.clone());
        }
    }

    fn is_constant(&self, id: ExprId) -> bool {
        matches!(self.module.expressions[id].kind, ExprKind::Constant(_))
    }

    /// The rewrites that change results. They look at the source expression alone, never at what inlining has made
    /// known, so that a function gives the same value at each call.
    fn inexact(&mut self, operation: Operation, arguments: &[ExprId], result: Shape) -> Option<Components> {
        let b = self.b;
        let at = |values: &Components, n: usize| values[n.min(values.len() - 1)];
        match (operation, arguments) {
            (Operation::Add | Operation::Subtract, &[left, right]) => {
                let product_is_right = self.factors(right).is_some();
                let (product, addend) = if product_is_right { (right, left) } else { (left, right) };
                let factors = self.factors(product)?;
                let (addend, factors) = match product_is_right {
                    true => (self.value(addend), factors.map(|factor| self.value(factor))),
                    false => {
                        let factors = factors.map(|factor| self.value(factor));
                        (self.value(addend), factors)
                    }
                };
                let signed =
                    |x, is_right: bool| if operation == Operation::Subtract && is_right { b.fneg(x) } else { x };
                let fused = |n| {
                    let (x, y) = (at(&factors[0], n), at(&factors[1], n));
                    b.fma(x, signed(y, product_is_right), signed(at(&addend, n), !product_is_right))
                };
                Some((0..result.components()).map(fused).collect())
            }
            (Operation::Pow, &[base, exponent]) if self.is_constant(exponent) => {
                let power = |(x, y)| {
                    let rewritten = b.as_float(y).and_then(|y| transcendental::pow_by_constant(b, x, y));
                    rewritten.unwrap_or_else(|| transcendental::pow(b, x, y))
                };
                Some(self.value(base).into_iter().zip(self.value(exponent)).map(power).collect())
            }
            _ => None,
        }
    }

    fn factors(&self, id: ExprId) -> Option<[ExprId; 2]> {
        let ExprKind::Operation(Operation::Multiply, factors) = self.module.expressions[id].kind else { return None };
        let [left, right] = *self.module.list(factors) else { return None };
        (!library::is_linear_product(self.shape_of(left), self.shape_of(right))).then_some([left, right])
    }
}
