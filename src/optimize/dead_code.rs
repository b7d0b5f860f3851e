//! Dead code elimination: keeps what the effects need. A branch or loop that holds nothing needed is dead too, and so is a
//! store to a private array that nothing needed reads.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::ssa::{AddressSpace, Function, Inst, Op, Rewriter, ScopeId, Scopes, Value};

pub fn run(function: Function) -> Function {
    let is_live = find_live_values(&function);
    let live_count = is_live.values().filter(|&&is_live| is_live).count();
    let mut rewriter = Rewriter::with_capacities(&function, live_count + 16, 64);
    for value in function.values().filter(|&value| is_live[value]) {
        rewriter.copy(value);
    }
    rewriter.finish()
}

fn find_live_values(function: &Function) -> SecondaryMap<Value, bool> {
    let scopes = &Scopes::of(function);
    let is_live = function.create_map(false);
    let mut marker = Marker { function, scopes, is_live, pending: Vec::new(), unread_stores: FxHashMap::default() };
    // Other functions see private memory too.
    let is_alone = !function.contains(|inst| matches!(inst.op, Op::Call | Op::CallHost | Op::Return));
    let mut polls = Vec::new();
    for (value, inst) in &function.insts {
        match find_private_array(inst) {
            Some(array) if inst.op == Op::Store && is_alone => {
                marker.unread_stores.entry(array).or_default().push(value)
            }
            _ if inst.has_effect() => marker.mark(value),
            _ if inst.op == Op::Poll => polls.push(value),
            _ => {}
        }
    }
    marker.propagate();
    // A poll is needed exactly when its loop is.
    for poll in polls {
        let scope = scopes.holder(poll);
        if scope == Scopes::ROOT || marker.is_live[scopes[scope].construct] {
            marker.mark(poll);
        }
    }
    marker.propagate();
    marker.is_live
}

fn find_private_array(inst: &Inst) -> Option<u8> {
    (inst.access.address_space == AddressSpace::Private).then_some(inst.access.resource)
}

struct Marker<'a> {
    function: &'a Function,
    scopes: &'a Scopes,
    is_live: SecondaryMap<Value, bool>,
    pending: Vec<Value>,
    /// The stores to each private array that nothing has been seen to read.
    unread_stores: FxHashMap<u8, Vec<Value>>,
}

impl Marker<'_> {
    #[inline]
    fn mark(&mut self, value: Value) {
        if !self.is_live[value] {
            self.is_live[value] = true;
            self.pending.push(value);
        }
    }

    fn mark_scope(&mut self, scope: ScopeId) {
        if scope != Scopes::ROOT {
            self.mark(self.scopes[scope].construct);
        }
    }

    fn propagate(&mut self) {
        while let Some(value) = self.pending.pop() {
            self.visit(value);
        }
    }

    #[inline]
    fn visit(&mut self, value: Value) {
        let (function, scopes) = (self.function, self.scopes);
        let inst = &function[value];
        for &operand in function.operands(value) {
            self.mark(operand);
        }
        if !inst.is_unpinned() {
            self.mark_scope(scopes.holder(value));
        }
        if inst.op.is_phi() {
            self.mark_scope(scopes.related(value));
        } else if inst.op.starts_scope() {
            let inside = &scopes[scopes.related(value)];
            for &marker in inside.breaks.iter().chain([&inside.end]) {
                self.mark(marker);
            }
        } else if let Some(array) = find_private_array(inst).filter(|_| inst.op == Op::Load) {
            for store in self.unread_stores.remove(&array).unwrap_or_default() {
                self.mark(store);
            }
        }
    }
}
