//! Load elimination: a load of what an earlier load or store of the same invocation had takes that value.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::alias::{may_alias, may_share_resource};
use crate::ssa::{AddressSpace, Function, Inst, MemoryAccess, Op, Rewriter, Ty, Value, Width};

/// So many words are remembered, which keeps the time linear.
const MAX_KNOWN_WORDS: usize = 64;
/// A loop that writes more resources than this counts as writing any.
const MAX_LOOP_WRITES: usize = 16;

/// The value that a load or store left at its address.
struct KnownWord {
    access: Inst,
    value: Value,
    /// How many arms and loops are around the access.
    depth: u32,
}

#[derive(Clone, Default)]
struct LoopWrites {
    accesses: SmallVec<MemoryAccess, 2>,
    writes_anything: bool,
}

impl LoopWrites {
    fn add(&mut self, access: MemoryAccess) {
        if self.accesses.len() == MAX_LOOP_WRITES {
            self.writes_anything = true;
        } else if !self.accesses.contains(&access) {
            self.accesses.push(access);
        }
    }

    fn may_write(&self, access: MemoryAccess) -> bool {
        self.writes_anything || self.accesses.iter().any(|&written| may_share_resource(written, access))
    }
}

fn is_forwardable(inst: &Inst) -> bool {
    let is_variable =
        matches!(inst.access.address_space, AddressSpace::Private | AddressSpace::Shared | AddressSpace::Storage);
    let is_word = inst.access.width == Width::Full && inst.ty != Ty::B64;
    matches!(inst.op, Op::Load | Op::Store) && is_variable && is_word && !inst.access.is_volatile()
}

/// Whether other invocations' writes may become visible here. A lock is taken with an atomic.
fn synchronizes(inst: &Inst) -> bool {
    inst.op.orders_memory() || inst.op.is_atomic() || inst.access.is_volatile()
}

fn is_call(inst: &Inst) -> bool {
    matches!(inst.op, Op::Call | Op::CallHost)
}

/// What each loop writes, at its `Loop` marker.
fn summarize_loops(function: &Function) -> SecondaryMap<Value, Option<Box<LoopWrites>>> {
    let mut summaries = SecondaryMap::new();
    let mut open: Vec<(Value, LoopWrites)> = Vec::new();
    for (value, inst) in &function.insts {
        match (inst.op, open.last_mut()) {
            (Op::Loop, _) => open.push((value, LoopWrites::default())),
            (Op::EndLoop, _) => {
                let (start, inner) = open.pop().expect("the verifier has checked the nesting");
                if let Some((_, outer)) = open.last_mut() {
                    outer.writes_anything |= inner.writes_anything;
                    inner.accesses.iter().for_each(|&access| outer.add(access));
                }
                summaries[start] = Some(Box::new(inner));
            }
            (_, Some((_, writes))) if synchronizes(inst) => writes.writes_anything = true,
            (Op::Store, Some((_, writes))) => writes.add(inst.access),
            _ => {}
        }
    }
    summaries
}

pub fn run(function: Function) -> Function {
    if !function.contains(|inst| inst.op == Op::Load && is_forwardable(inst)) {
        return function;
    }
    let loop_writes = summarize_loops(&function);
    let count = function.insts.len();
    let mut forwarder =
        Forwarder { rewriter: Rewriter::with_capacities(&function, count, count), known: Vec::new(), depth: 0 };
    for value in function.values() {
        if let Some(writes) = &loop_writes[value] {
            forwarder.known.retain(|word| !writes.may_write(word.access.access));
        }
        forwarder.visit(value);
    }
    forwarder.rewriter.finish()
}

struct Forwarder<'a> {
    rewriter: Rewriter<'a>,
    /// Oldest first, in terms of the new function's values.
    known: Vec<KnownWord>,
    depth: u32,
}

impl Forwarder<'_> {
    fn visit(&mut self, value: Value) {
        let source = &self.rewriter.source[value];
        if source.op.ends_scope() {
            self.depth -= 1;
            self.known.retain(|word| word.depth <= self.depth);
        }
        self.depth += u32::from(source.op.starts_scope());
        if synchronizes(source) {
            self.known.retain(|word| word.access.access.address_space == AddressSpace::Private && !is_call(source));
        }
        if source.op == Op::Load && is_forwardable(source) {
            return self.visit_load(value);
        }
        let rebuilt = self.rewriter.rebuild(value);
        if source.op == Op::Store {
            let function = &self.rewriter.out.function;
            let store = function[rebuilt];
            self.known.retain(|word| !may_alias(function, &word.access, &store));
            if is_forwardable(&store) {
                self.remember(store, store.args[1]);
            }
        }
    }

    /// An unused load is left for `dead_code`, since building it gives its address the form that others have.
    fn visit_load(&mut self, value: Value) {
        let rebuilt = self.rewriter.rebuild(value);
        let load = self.rewriter.out.function[rebuilt];
        let locate = |inst: &Inst| (inst.args[0], inst.immediate(), inst.access.address_space);
        match self.known.iter().rfind(|word| locate(&word.access) == locate(&load)) {
            Some(word) => _ = self.rewriter.replace(value, word.value),
            None => self.remember(load, rebuilt),
        }
    }

    fn remember(&mut self, access: Inst, value: Value) {
        if self.known.len() == MAX_KNOWN_WORDS {
            self.known.remove(0);
        }
        self.known.push(KnownWord { access, value, depth: self.depth });
    }
}
