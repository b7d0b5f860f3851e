//! The tree of arms and loops that a function's markers describe.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::ir::{Function, Value};
use super::operation::Op;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct ScopeId(u32);
entity_impl!(ScopeId, "scope");

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub parent: ScopeId,
    /// The `If` or `Loop` marker.
    pub construct: Value,
    /// The markers before and after its instructions.
    pub start: Value,
    pub end: Value,
    pub depth: u32,
    /// How many loops it is in, itself included.
    pub loop_depth: u32,
    pub breaks: Vec<Value>,
}

/// A position between instructions: just before `at`, but inside `scope`, which matters when `at` ends that scope.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub at: Value,
    pub scope: ScopeId,
}

#[derive(Clone, Copy)]
struct Membership {
    holder: ScopeId,
    related: ScopeId,
}

pub struct Scopes {
    scopes: PrimaryMap<ScopeId, Scope>,
    memberships: PrimaryMap<Value, Membership>,
}

impl Scopes {
    pub const ROOT: ScopeId = ScopeId(0);

    pub fn of(function: &Function) -> Self {
        let mut scopes = PrimaryMap::<ScopeId, Scope>::new();
        scopes.push(Scope { end: function.next_value(), ..Scope::default() });
        let (mut current, mut related) = (Self::ROOT, Self::ROOT);
        let find_membership = |(at, op): (Value, Op)| {
            if !op.is_marker() {
                return Membership { holder: current, related };
            }
            let mut construct = at;
            if op.ends_scope() {
                scopes[current].end = at;
                construct = scopes[current].construct;
                related = current;
                current = scopes[current].parent;
            } else if op.is_break() {
                scopes[current].breaks.push(at);
            }
            let holder = current;
            if op.starts_scope() {
                let depth = scopes[holder].depth + 1;
                let loop_depth = scopes[holder].loop_depth + u32::from(op == Op::Loop);
                let scope =
                    Scope { parent: holder, construct, start: at, end: at, depth, loop_depth, breaks: Vec::new() };
                current = scopes.push(scope);
                related = current;
            }
            Membership { holder, related }
        };
        let memberships = function.insts.iter().map(|(at, inst)| (at, inst.op)).map(find_membership).collect();
        Self { scopes, memberships }
    }

    /// The scope that holds an instruction. Breaks and loop phis are in their loop, and other markers outside theirs.
    #[inline]
    pub fn holder(&self, value: Value) -> ScopeId {
        self.memberships[value].holder
    }

    /// For a marker, the scope that it starts or else ends; for a phi, its loop or its else-block.
    #[inline]
    pub fn related(&self, marker_or_phi: Value) -> ScopeId {
        self.memberships[marker_or_phi].related
    }

    /// The marker that ends the scope which an `If`, an `Else` or a `Loop` starts.
    #[inline]
    pub fn find_end(&self, start: Value) -> Value {
        self[self.related(start)].end
    }

    /// Where an instruction reads its operand number `index`.
    #[inline]
    pub fn find_use(&self, function: &Function, user: Value, index: usize) -> Point {
        let op = function[user].op;
        if !op.is_phi() {
            return Point { at: user, scope: self.holder(user) };
        }
        let scope = self.related(user);
        let Scope { parent, construct, start, end, ref breaks, .. } = self[scope];
        match (op, index) {
            (Op::ExitPhi, _) => Point { at: breaks[index], scope },
            (Op::Phi, 0) => Point { at: start, scope: self.related(construct) },
            (_, 1) => Point { at: end, scope },
            _ => Point { at: construct, scope: parent },
        }
    }

    /// The innermost scope that holds both.
    #[inline]
    pub fn find_common(&self, mut first: ScopeId, mut second: ScopeId) -> ScopeId {
        while first != second {
            let deeper = if self[first].depth > self[second].depth { &mut first } else { &mut second };
            *deeper = self[*deeper].parent;
        }
        first
    }

    /// The instruction directly in `outer` that a point lies before or inside.
    #[inline]
    pub fn lift(&self, mut point: Point, outer: ScopeId) -> Value {
        while point.scope != outer {
            point = Point { at: self[point.scope].construct, scope: self[point.scope].parent };
        }
        point.at
    }

    /// The last instruction at which each value is needed. One that a loop reads is needed until that loop ends.
    pub fn find_last_uses(&self, function: &Function) -> SecondaryMap<Value, Value> {
        let mut last_uses = function.create_map(Value::FALSE);
        for user in function.values() {
            last_uses[user] = last_uses[user].max(user);
            for (index, &operand) in function.operands(user).iter().enumerate() {
                let Point { mut at, mut scope } = self.find_use(function, user, index);
                let loop_depth = self[self.holder(operand)].loop_depth;
                while self[scope].loop_depth > loop_depth {
                    (at, scope) = (self[scope].end, self[scope].parent);
                }
                last_uses[operand] = last_uses[operand].max(at);
            }
        }
        last_uses
    }
}

impl std::ops::Index<ScopeId> for Scopes {
    type Output = Scope;

    #[inline]
    fn index(&self, id: ScopeId) -> &Scope {
        &self.scopes[id]
    }
}
