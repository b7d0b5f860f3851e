//! What a function or an instruction list does, known before it is translated.

use std::cell::Cell;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::aggregates::{Aggregates, find_root};
use super::exactness::find_exact_expressions;
use crate::hir::{Direction, ExprId, ExprKind, FunctionId, Instruction, InstructionKind, Module, Storage, VariableId};
use crate::limits::MAX_INLINING_WORK;
use crate::ops::{Intrinsic, Operation, TextureOp};

bitflags::bitflags! {
    /// What code may do, with the functions that it calls.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ShaderFlags: u16 {
        const DISCARDS = 1;
        /// It reads its quad's other lanes.
        const NEEDS_DERIVATIVES = 1 << 1;
        /// It writes to buffers, images or counters.
        const HAS_SIDE_EFFECTS = 1 << 2;
        const HAS_BARRIERS = 1 << 3;
        const INDEXES_LOCALS = 1 << 4;
        const LOOPS = 1 << 5;
        /// Some loop is not a plain count, so its lanes may leave at different times, or never.
        const IRREGULAR_LOOPS = 1 << 6;
        const RETURNS = 1 << 7;
        /// These two count only outside inner loops.
        const BREAKS = 1 << 8;
        const CONTINUES = 1 << 9;
        const HAS_ATOMICS = 1 << 10;
    }
}

#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub flags: ShaderFlags,
    /// A guess at the number of instructions, once calls are inlined.
    pub cost: u64,
    /// How deep lists, calls and expressions nest, once calls are inlined.
    pub depth: usize,
    /// Of the variables that are declared outside it.
    pub assigned: Vec<VariableId>,
    declared: Vec<VariableId>,
}

/// Of what follows a loop's test.
pub struct LoopSummary {
    pub with_step: Summary,
    pub assigned_by_body: Vec<VariableId>,
    /// It is not a plain count, so its lanes may leave at different times, or never.
    pub is_irregular: bool,
}

pub struct Summaries<'a> {
    pub module: &'a Module,
    /// Some sampler's result depends on the level of detail.
    levels_matter: bool,
    functions: SecondaryMap<FunctionId, Option<Summary>>,
    /// How many copies of each function there would be with every call inlined. It saturates.
    copy_counts: SecondaryMap<FunctionId, u32>,
    pub aggregates: Aggregates,
    /// Those that allow no inexact rewrite.
    pub exact_expressions: EntitySet<ExprId>,
    /// By the addresses of the body and the step.
    loops: FxHashMap<[*const Instruction; 2], LoopSummary>,
    /// How many assigned variables have been copied from one summary to another.
    copies: Cell<usize>,
    /// Of the global initializers and `main`.
    pub shader: Summary,
}

/// The condition under which a `for` or `while` ends, if the body opens with one, and the rest of the body.
pub fn split_test(body: &[Instruction]) -> (Option<ExprId>, &[Instruction]) {
    match body {
        [Instruction { kind: InstructionKind::If { condition, then, otherwise }, .. }, rest @ ..]
            if matches!(then[..], [Instruction { kind: InstructionKind::Break, .. }]) && otherwise.is_empty() =>
        {
            (Some(*condition), rest)
        }
        _ => (None, body),
    }
}

impl<'a> Summaries<'a> {
    /// Summarizes what `main` reaches, callees first and without recursion, since a chain of calls may be very long.
    pub fn new(module: &'a Module, levels_matter: bool) -> Self {
        let functions = SecondaryMap::with_capacity(module.functions.len());
        let (copy_counts, loops, copies, shader) = Default::default();
        let (aggregates, exact_expressions) = (Aggregates::analyze(module), find_exact_expressions(module));
        let mut summaries = Self {
            module,
            levels_matter,
            functions,
            copy_counts,
            aggregates,
            exact_expressions,
            loops,
            copies,
            shader,
        };
        let mut roots = Vec::from_iter(module.main);
        collect_calls(&module.globals, &mut roots);
        let mut pending: Vec<_> = roots.iter().map(|&function| (function, None)).collect();
        let mut post_order = Vec::new();
        while let Some((id, finished_callees)) = pending.pop() {
            let body = module.functions[id].body.as_deref().unwrap_or_default();
            if summaries.functions[id].is_some() {
                continue;
            } else if let Some(callees) = finished_callees {
                post_order.push((id, callees));
                let mut summary = summaries.extended(Summary::default(), body);
                summary.flags -= ShaderFlags::RETURNS | ShaderFlags::INDEXES_LOCALS;
                summary
                    .assigned
                    .retain(|&variable| !matches!(module.variables[variable].storage, Storage::Parameter(_)));
                summaries.functions[id] = Some(summary);
            } else {
                let mut callees = Vec::new();
                collect_calls(body, &mut callees);
                pending.push((id, Some(callees.clone())));
                pending.extend(callees.into_iter().map(|callee| (callee, None)));
            }
        }
        let counts = &mut summaries.copy_counts;
        roots.into_iter().for_each(|function| counts[function] += 1);
        for (caller, callees) in post_order.into_iter().rev() {
            for callee in callees {
                counts[callee] = counts[callee].saturating_add(counts[caller]);
            }
        }
        let mut shader = summaries.extended(Summary::default(), &module.globals);
        module.main.into_iter().for_each(|main| summaries.add_call(&mut shader, main, 0));
        Self { shader, ..summaries }
    }

    pub fn of_function(&self, function: FunctionId) -> &Summary {
        self.functions[function].as_ref().expect("every function that is called has a summary")
    }

    pub fn count_copies(&self, function: FunctionId) -> u32 {
        self.copy_counts[function]
    }

    /// Whether the function, or one that it calls, writes to a variable from outside it.
    pub fn assigns(&self, function: FunctionId, variable: VariableId) -> bool {
        self.of_function(function).assigned.binary_search_by_key(&variable.as_u32(), |each| each.as_u32()).is_ok()
    }

    pub fn of_loop(&self, body: &[Instruction], step: &[Instruction]) -> &LoopSummary {
        &self.loops[&[body.as_ptr(), step.as_ptr()]]
    }

    fn extended(&mut self, mut summary: Summary, list: &[Instruction]) -> Summary {
        self.add_list(&mut summary, list, 1);
        let mut declared = std::mem::take(&mut summary.declared);
        for variables in [&mut summary.assigned, &mut declared] {
            variables.sort_unstable_by_key(|variable| variable.as_u32());
            variables.dedup();
        }
        summary
            .assigned
            .retain(|variable| declared.binary_search_by_key(&variable.as_u32(), |each| each.as_u32()).is_err());
        summary
    }

    pub fn cost_of(&self, expression: ExprId) -> u64 {
        let mut summary = Summary::default();
        self.add_expression(&mut summary, expression, 0);
        summary.cost
    }

    /// Adds code that stands at this depth, of which these flags count outside it.
    fn include(&self, summary: &mut Summary, inner: &Summary, flags: ShaderFlags, depth: usize) {
        summary.flags |= flags;
        summary.cost = summary.cost.saturating_add(inner.cost);
        summary.depth = summary.depth.max(depth + inner.depth);
        self.copies.update(|copies| copies.saturating_add(inner.assigned.len()));
        if self.copies.get() <= MAX_INLINING_WORK {
            summary.assigned.extend(&inner.assigned);
        } else {
            // `main` is included last, so the shader is rejected before any list is relied on.
            summary.cost = u64::MAX;
        }
    }

    fn add_call(&self, summary: &mut Summary, function: FunctionId, depth: usize) {
        if let Some(callee) = &self.functions[function] {
            self.include(summary, callee, callee.flags, depth + 1);
            summary.cost = summary.cost.saturating_add(1);
        }
    }

    fn add_write(&self, summary: &mut Summary, lvalue: ExprId) {
        let Some(variable) = find_root(self.module, lvalue) else { return };
        if self.module.variables[variable].storage == Storage::Buffer {
            summary.flags |= ShaderFlags::HAS_SIDE_EFFECTS;
        }
        summary.assigned.push(variable);
    }

    fn add_list(&mut self, summary: &mut Summary, list: &[Instruction], depth: usize) {
        use InstructionKind::*;
        let module = self.module;
        summary.depth = summary.depth.max(depth);
        summary.cost = summary.cost.saturating_add(list.len() as u64 / 2);
        for (index, instruction) in list.iter().enumerate() {
            match &instruction.kind {
                Declare(variable) => summary.declared.push(*variable),
                &Assign { lvalue, value } => {
                    self.add_write(summary, lvalue);
                    [lvalue, value].into_iter().for_each(|each| self.add_expression(summary, each, depth));
                }
                &Call { function, arguments, result } => {
                    for (&argument, &parameter) in
                        module.list(arguments).iter().zip(&module.functions[function].parameters)
                    {
                        self.add_expression(summary, argument, depth);
                        if module.variables[parameter].storage != Storage::Parameter(Direction::In) {
                            self.add_write(summary, argument);
                        }
                    }
                    summary.assigned.extend(result);
                    self.add_call(summary, function, depth);
                }
                &InstructionKind::Intrinsic { intrinsic, arguments, result } => {
                    module.list(arguments).iter().for_each(|&argument| self.add_expression(summary, argument, depth));
                    summary.assigned.extend(result);
                    summary.flags |= get_intrinsic_flags(intrinsic);
                    summary.cost = summary.cost.saturating_add(12);
                }
                If { condition, then, otherwise } => {
                    self.add_expression(summary, *condition, depth);
                    [then, otherwise].into_iter().for_each(|arm| self.add_list(summary, arm, depth + 1));
                }
                Loop { body, step } => {
                    self.add_loop(summary, index.checked_sub(1).map(|n| &list[n]), body, step, depth)
                }
                Break => summary.flags |= ShaderFlags::BREAKS,
                Continue => summary.flags |= ShaderFlags::CONTINUES,
                Return(value) => {
                    value.iter().for_each(|&value| self.add_expression(summary, value, depth));
                    summary.flags |= ShaderFlags::RETURNS;
                }
                Discard => summary.flags |= ShaderFlags::DISCARDS,
            }
        }
    }

    fn add_loop(
        &mut self,
        summary: &mut Summary,
        before: Option<&Instruction>,
        body: &[Instruction],
        step: &[Instruction],
        depth: usize,
    ) {
        let (test, rest) = split_test(body);
        test.into_iter().for_each(|test| self.add_expression(summary, test, depth + 1));
        let of_body = self.extended(Summary::default(), rest);
        let assigned_by_body = of_body.assigned.clone();
        let with_step = self.extended(of_body, step);
        let counter = before.zip(test).and_then(|(before, test)| self.counter_of(before, test, step));
        let is_plain = counter.is_some_and(|counter| !assigned_by_body.contains(&counter));
        let is_irregular = !is_plain || with_step.flags.intersects(ShaderFlags::BREAKS | ShaderFlags::RETURNS);
        if is_irregular {
            summary.flags |= ShaderFlags::IRREGULAR_LOOPS;
        }
        self.include(
            summary,
            &with_step,
            (with_step.flags - ShaderFlags::BREAKS - ShaderFlags::CONTINUES) | ShaderFlags::LOOPS,
            depth,
        );
        self.loops.insert([body.as_ptr(), step.as_ptr()], LoopSummary { with_step, assigned_by_body, is_irregular });
    }

    /// The variable of a loop whose start, test and step involve nothing else but constants and uniforms.
    fn counter_of(&self, before: &Instruction, test: ExprId, step: &[Instruction]) -> Option<VariableId> {
        let assignment = |instruction: &Instruction| match instruction.kind {
            InstructionKind::Assign { lvalue, value } => match self.module.expressions[lvalue].kind {
                ExprKind::Variable(variable) => Some((variable, value)),
                _ => None,
            },
            _ => None,
        };
        let [step] = step else { return None };
        let ((counter, start), (stepped, next)) = (assignment(before)?, assignment(step)?);
        let is_plain =
            self.is_uniform(start, None) && [test, next].into_iter().all(|each| self.is_uniform(each, Some(counter)));
        (is_plain && stepped == counter).then_some(counter)
    }

    fn is_uniform(&self, id: ExprId, counter: Option<VariableId>) -> bool {
        match self.module.expressions[id].kind {
            ExprKind::Constant(_) => true,
            ExprKind::Variable(variable) => {
                Some(variable) == counter || self.module.variables[variable].storage == Storage::Uniform
            }
            ExprKind::Field(base, _) | ExprKind::Swizzle(base, _) => self.is_uniform(base, counter),
            ExprKind::Operation(_, arguments) => {
                self.module.list(arguments).iter().all(|&each| self.is_uniform(each, counter))
            }
            _ => false,
        }
    }

    fn add_expression(&self, summary: &mut Summary, id: ExprId, depth: usize) {
        let (module, expression) = (self.module, self.module.expressions[id]);
        summary.depth = summary.depth.max(depth);
        let mut add = |parts: &[ExprId]| parts.iter().for_each(|&part| self.add_expression(summary, part, depth + 1));
        let weight = match expression.kind {
            ExprKind::Poison | ExprKind::Constant(_) | ExprKind::Variable(_) => return,
            ExprKind::Field(base, _) | ExprKind::Swizzle(base, _) | ExprKind::RuntimeLength(base) => {
                return add(&[base]);
            }
            ExprKind::Aggregate(parts) => return add(module.list(parts)),
            ExprKind::Index(base, index) => {
                add(&[base, index]);
                let is_local = |variable| module.variables[variable].storage != Storage::Buffer;
                if !matches!(module.expressions[index].kind, ExprKind::Constant(_))
                    && find_root(module, base).is_none_or(is_local)
                {
                    summary.flags |= ShaderFlags::INDEXES_LOCALS;
                }
                return;
            }
            ExprKind::Operation(operation, arguments) => {
                add(module.list(arguments));
                weight_of(operation)
            }
            ExprKind::Equal(left, right) => {
                add(&[left, right]);
                2
            }
            ExprKind::Select { condition, then, otherwise } => {
                add(&[condition, then, otherwise]);
                1
            }
            ExprKind::Texture(id) => {
                let call = &module.textures[id];
                call.operands().for_each(|operand| add(&[operand]));
                if call.op == TextureOp::QueryLod || (call.op == TextureOp::Sample && self.levels_matter) {
                    summary.flags |= ShaderFlags::NEEDS_DERIVATIVES;
                }
                30
            }
        };
        summary.cost = summary.cost.saturating_add(weight * module.types.components(expression.ty).min(16) as u64);
    }
}

fn collect_calls(list: &[Instruction], calls: &mut Vec<FunctionId>) {
    for instruction in list {
        match &instruction.kind {
            InstructionKind::Call { function, .. } => calls.push(*function),
            InstructionKind::If { then: first, otherwise: second, .. }
            | InstructionKind::Loop { body: first, step: second } => {
                collect_calls(first, calls);
                collect_calls(second, calls);
            }
            _ => {}
        }
    }
}

fn get_intrinsic_flags(intrinsic: Intrinsic) -> ShaderFlags {
    use Intrinsic::*;
    match intrinsic {
        DerivativeX { .. } | DerivativeY { .. } | Width { .. } | VoteAny | VoteAll | VoteEqual => {
            ShaderFlags::NEEDS_DERIVATIVES
        }
        Atomic(_) | CounterIncrement | CounterDecrement | ImageAtomic(_) => {
            ShaderFlags::HAS_SIDE_EFFECTS | ShaderFlags::HAS_ATOMICS
        }
        ImageStore => ShaderFlags::HAS_SIDE_EFFECTS,
        Barrier => ShaderFlags::HAS_BARRIERS,
        _ => ShaderFlags::empty(),
    }
}

/// Instructions for each component of the result.
fn weight_of(operation: Operation) -> u64 {
    use Operation::*;
    match operation {
        Construct | Negate | Bitcast => 0,
        Fract | Mix | Clamp | Step | Normalize | Reflect => 2,
        Dot | Length | Distance | Mod | Cross | Sign => 3,
        Smoothstep | Refract | Inverse => 6,
        Sin | Cos | Exp | Exp2 | Log | Log2 | Acos => 12,
        Tan | Asin | Atan | Pow | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => 24,
        _ => 1,
    }
}
