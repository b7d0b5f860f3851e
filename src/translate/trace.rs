//! Instructions that write what one pixel does to a log.
//!
//! The log is an array of words: the number of words that the records take, a flag that says that they did not fit, and
//! the records. A record is the number of a [`Site`] with the lane that passed it, then the words of the site's values.

use std::cell::{Cell, RefCell};
use std::fmt::Write;

use super::Shader;
use super::aggregates::find_root;
use super::lvalue::Lvalue;
use crate::diagnostics::{Context, Span};
use crate::hir::{
    Contents, Direction, ExprId, ExprKind, Function, Instruction, InstructionKind, Storage, Type, Variable, VariableId,
};
use crate::language::Symbol;
use crate::ops::AtomicOp;
use crate::ssa::{Builder, MemoryAccess, Ty, Value};

pub const LOG_HEADER_WORDS: usize = 2;
/// The low bits of a record's first word hold the lane.
pub const LANE_BITS: u32 = 6;
/// A larger value is left out, since it may be a table that is never copied otherwise.
pub const MAX_TRACED_COMPONENTS: usize = 1024;

/// What happens at a step of a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// With the inputs and the uniforms.
    Start,
    /// With the outputs.
    End,
    /// A line runs, and has no value to show yet.
    Line,
    Assign,
    /// The condition of an `if`, or whether a `case` matches.
    Branch,
    /// With the arguments.
    Call,
    /// Back in the caller, with the result.
    Result,
    Loop,
    Iteration,
    /// Whether the loop goes on.
    Test,
    /// Begins the failing test of a `for` or `while`, which is no iteration.
    LastTest,
    EndLoop,
    Break,
    Continue,
    Return,
    Discard,
}

/// A point in the code that writes a record. Each inlined copy has its own.
#[derive(Debug)]
pub struct Site {
    pub event: Event,
    pub span: Span,
    pub function: Option<Symbol>,
    pub slots: Vec<Slot>,
    /// Those of the slots together.
    pub words: usize,
}

/// A value in a record: a word for each `[]` in its name, then its components.
#[derive(Debug)]
pub struct Slot {
    pub name: String,
    pub ty: Type,
}

/// What tracing keeps while a shader is translated.
#[derive(Debug)]
pub struct Tracer {
    pixel: [u32; 2],
    /// A record that starts past so many words is dropped, so the log needs room for one more.
    capacity: u32,
    /// Where the context holds the log's address.
    pub descriptor: Cell<u32>,
    is_chosen: Cell<Value>,
    pub sites: RefCell<Vec<Site>>,
}

impl Tracer {
    pub fn new(pixel: [u32; 2], capacity: u32) -> Self {
        Self {
            pixel,
            capacity,
            descriptor: Cell::new(0),
            is_chosen: Cell::new(Value::FALSE),
            sites: RefCell::default(),
        }
    }

    /// Says which pixel each lane has, before the shader runs.
    pub fn place_lanes(&self, b: &Builder, [x, y]: [Value; 2]) {
        self.is_chosen.set(b.and(b.eq(x, self.pixel[0]), b.eq(y, self.pixel[1])));
    }

    fn log(&self, b: &Builder) -> Value {
        b.load_invariant(Ty::Pointer, MemoryAccess::CONSTANT, b.context(), self.descriptor.get())
    }
}

/// Something to show, with its indices already evaluated.
struct Watch {
    name: String,
    indices: Vec<Value>,
    lvalue: Lvalue,
}

impl Watch {
    fn new(name: String, lvalue: Lvalue) -> Self {
        Self { name, indices: Vec::new(), lvalue }
    }
}

/// The word that the source has at the start of a span. Only this tells a statement from what lowering has added.
pub fn first_word(context: &Context, span: Span) -> &str {
    let range = context.sources.locate_spelling(Span { start: span.start, end: span.start + 1 });
    let text = range.map_or("", |range| &context.sources.file(range.file).text[range.bytes.start..]);
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default()
}

impl Shader<'_> {
    fn record(&mut self, event: Event, span: Span, function: Option<Symbol>, watches: Vec<Watch>) {
        let (b, Some((tracer, _))) = (self.b, self.tracing) else { return };
        let number = (tracer.sites.borrow().len() as u32) << LANE_BITS;
        let (mut words, mut slots) = (vec![b.add(b.lane_index(), number)], Vec::new());
        for Watch { name, indices, lvalue } in watches {
            words.extend(indices);
            let ty = match (lvalue.ty, lvalue.swizzle) {
                (Type::Numeric(shape), Some((_, length))) => Type::vector(shape.scalar, length),
                (ty, _) => ty,
            };
            let is_shown = self.module.types.components(ty) <= MAX_TRACED_COMPONENTS;
            for value in is_shown.then(|| self.load(&lvalue)).into_iter().flatten() {
                match b.ty(value) {
                    Ty::B64 => words.extend([b.low(value), b.high(value)]),
                    Ty::Bool => words.push(b.select(value, 1, 0)),
                    _ => words.push(value),
                }
            }
            slots.push(Slot { name, ty });
        }
        tracer.sites.borrow_mut().push(Site { event, span, function, slots, words: words.len() - 1 });
        let log = tracer.log(b);
        b.when(b.and(tracer.is_chosen.get(), self.alive()), || {
            let start = b.atomic(AtomicOp::Add, MemoryAccess::STORAGE, log, b.value(words.len() as u32), Value::ZERO);
            let address = b.offset(log, b.shl(b.umin(start, tracer.capacity), 2));
            for (word, at) in words.into_iter().zip(LOG_HEADER_WORDS as u32..) {
                b.store(MemoryAccess::STORAGE, address, 4 * at, word);
            }
            b.store(MemoryAccess::STORAGE, log, 4, b.select(b.ult(start, tracer.capacity), 0, 1));
        });
    }

    fn trace(&mut self, event: Event, span: Span) {
        self.record(event, span, None, Vec::new());
    }

    /// A full log ends the run, so that even an endless loop can be traced.
    pub(super) fn trace_iteration(&mut self, span: Span) {
        if let Some((tracer, _)) = self.tracing {
            self.b.poll(self.b.offset(tracer.log(self.b), 4));
            self.trace(Event::Iteration, span);
        }
    }

    /// Records the variables of these kinds that the shader uses.
    pub(super) fn trace_interface(&mut self, event: Event, span: Span, kinds: &[Storage]) {
        let (module, Some(_)) = (self.module, self.tracing) else { return };
        let shown = module.variables.iter().filter(|(_, variable)| {
            let is_used = variable.usage.first_use.or(variable.usage.first_write).is_some();
            is_used && kinds.contains(&variable.storage) && self.has_value(variable.ty)
        });
        let watches = shown.map(|(id, _)| Watch::new(self.name(id), self.get_lvalue(id)));
        self.record(event, span, None, watches.collect());
    }

    fn has_value(&self, ty: Type) -> bool {
        let types = &self.module.types;
        let is_array_of_blocks = types.as_array(ty).is_some() && types.block(ty).is_some();
        let is_opaque = !matches!(types.innermost(ty), Type::Numeric(_) | Type::Struct(_));
        !(is_array_of_blocks || is_opaque || types.contents(ty).contains(Contents::UNSIZED))
    }

    fn text(&self, symbol: Option<Symbol>) -> &str {
        self.tracing.zip(symbol).map_or("", |((_, context), symbol)| context.names.text(symbol))
    }

    fn name(&self, variable: VariableId) -> String {
        self.text(self.module.variables[variable].name.or(self.module.interface_name(variable))).to_owned()
    }

    /// What a write to this lvalue changes, unless that is a temporary. Part of a vector stands for all of it.
    fn watch_target(&mut self, mut target: ExprId) -> Option<Watch> {
        let module = self.module;
        module.interface_name(find_root(module, target)?)?;
        while let ExprKind::Swizzle(base, _) | ExprKind::Index(base, _) = module.expressions[target].kind
            && matches!(module.expressions[base].ty, Type::Numeric(shape) if !shape.is_matrix())
        {
            target = base;
        }
        let mut watch = Watch::new(String::new(), self.resolve_lvalue(target));
        self.spell(target, &mut watch);
        Some(watch)
    }

    fn spell(&mut self, lvalue: ExprId, watch: &mut Watch) {
        match self.module.expressions[lvalue].kind {
            ExprKind::Variable(variable) => watch.name = self.name(variable),
            ExprKind::Field(base, index) => {
                self.spell(base, watch);
                _ = write!(watch.name, ".{}", self.text(self.module.field(base, index).map(|field| field.name)));
            }
            ExprKind::Index(base, index) => {
                self.spell(base, watch);
                watch.name += "[]";
                watch.indices.push(self.scalar(index));
            }
            _ => {}
        }
    }

    /// Translates an instruction with its records around it.
    #[cold]
    pub(super) fn traced(&mut self, instruction: &Instruction, context: &Context) -> super::Result {
        let (module, span) = (self.module, instruction.span);
        let mut targets = Vec::new();
        match (&instruction.kind, first_word(context, span)) {
            (InstructionKind::Assign { .. }, "case" | "default") => {}
            (&InstructionKind::Assign { lvalue, value }, _) => {
                targets.extend(self.watch_target(lvalue));
                if targets.is_empty() && !matches!(module.expressions[value].kind, ExprKind::Constant(_)) {
                    self.trace(Event::Line, span);
                }
            }
            (&InstructionKind::Call { function, arguments, .. }, _) => {
                targets = self.trace_call(&module.functions[function], module.list(arguments), span);
            }
            (InstructionKind::If { condition, then, .. }, word) => self.trace_condition(*condition, then, span, word),
            (&InstructionKind::Declare(variable), _) if module.variables[variable].name.is_none() => {}
            (InstructionKind::Declare(_) | InstructionKind::Intrinsic { .. }, _) => self.trace(Event::Line, span),
            (InstructionKind::Loop { body, step }, "for" | "while" | "do") => {
                self.trace(Event::Loop, span);
                self.repeat(body, step, Some(span))?;
                self.trace(Event::EndLoop, span);
                return Ok(());
            }
            (InstructionKind::Break, "break") => self.trace(Event::Break, span),
            (InstructionKind::Break | InstructionKind::Continue, "continue") => self.trace(Event::Continue, span),
            (InstructionKind::Return(_), _) => self.trace(Event::Return, span),
            (InstructionKind::Discard, _) => self.trace(Event::Discard, span),
            _ => {}
        }
        self.instruction(instruction)?;
        if let InstructionKind::Call { function, result, .. } = instruction.kind {
            let result = result.map(|id| Watch::new(String::new(), self.get_lvalue(id)));
            self.record(Event::Result, span, Some(module.functions[function].name), result.into_iter().collect());
        }
        targets.into_iter().for_each(|target| self.record(Event::Assign, span, None, vec![target]));
        Ok(())
    }

    /// Gives what the call will write to.
    fn trace_call(&mut self, function: &Function, arguments: &[ExprId], span: Span) -> Vec<Watch> {
        let (mut passed, mut targets) = (Vec::new(), Vec::new());
        for (&parameter, &argument) in function.parameters.iter().zip(arguments) {
            let Variable { storage, ty, .. } = self.module.variables[parameter];
            if storage != Storage::Parameter(Direction::Out) && self.has_value(ty) {
                passed.push(Watch::new(self.name(parameter), self.resolve_lvalue(argument)));
            }
            if storage != Storage::Parameter(Direction::In) {
                targets.extend(self.watch_target(argument));
            }
        }
        self.record(Event::Call, span, Some(function.name), passed);
        targets
    }

    fn trace_condition(&mut self, condition: ExprId, then: &[Instruction], span: Span, word: &str) {
        let (b, expression) = (self.b, self.module.expressions[condition]);
        let ends_loop = matches!(then, [Instruction { kind: InstructionKind::Break, span: at }] if *at == span);
        let is_flag = expression.span == span && matches!(expression.kind, ExprKind::Variable(_));
        let (event, holds) = match word {
            _ if ends_loop => (Event::Test, b.not(self.scalar(condition))),
            "if" if !is_flag => (Event::Branch, self.scalar(condition)),
            "case" | "default" => (Event::Branch, self.scalar(condition)),
            _ => return,
        };
        let lvalue = Lvalue::of_values([holds].into(), Type::BOOL);
        self.record(event, span, None, vec![Watch::new(String::new(), lvalue)]);
    }
}
