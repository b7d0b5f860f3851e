//! Code motion, after Click's "Global code motion / global value numbering": a pure value leaves every loop that it
//! does not depend on, and otherwise sinks into the arm that needs it. The paper leaves open where in its scope the
//! value goes; here it waits for its first use when that frees a register.

use cranelift_entity::SecondaryMap;

use crate::ssa::{Function, Op, Point, Rewriter, ScopeId, Scopes, Uniformity, Value};

/// A value moves to a use this far away even when an operand must then stay alive instead.
const FAR_DISTANCE: u32 = 48;

#[derive(Clone, Copy)]
struct Uses {
    /// Holds them all.
    scope: ScopeId,
    first: Point,
    last: Value,
}

/// A value, and the instruction before which it goes.
#[derive(Clone, Copy)]
struct Placement {
    value: Value,
    anchor: Value,
}

pub fn run(function: Function) -> Function {
    let mut rewriter = Rewriter::new(&function);
    let mut pinned = Vec::with_capacity(function.insts.len());
    for (value, inst) in &function.insts {
        if inst.is_unpinned() {
            rewriter.copy(value);
        } else {
            pinned.push(value);
        }
    }
    for value in sort_by_anchor(&function, &find_placements(&function, &pinned)) {
        rewriter.copy(value);
    }
    rewriter.finish()
}

/// Gives them last first.
fn find_placements(function: &Function, pinned: &[Value]) -> Vec<Placement> {
    let scopes = &Scopes::of(function);
    let outermost = find_outermost_scopes(function, scopes, pinned);
    let mut motion = Motion { function, scopes, uses: function.create_map(None) };

    // Phis read values that come later, so their uses are noted first.
    for &phi in pinned.iter().filter(|&&value| function[value].op.is_phi()) {
        for (index, &operand) in function.operands(phi).iter().enumerate() {
            motion.add_use(operand, scopes.find_use(function, phi, index));
        }
    }
    let mut placements = Vec::with_capacity(pinned.len());
    for &value in pinned.iter().rev() {
        let point = match motion.uses[value] {
            Some(uses) if function[value].op.is_pure() => motion.choose_point(value, uses, outermost[value]),
            _ => Point { at: value, scope: scopes.holder(value) },
        };
        if !function[value].op.is_phi() {
            for &operand in function.operands(value) {
                motion.add_use(operand, point);
            }
        }
        placements.push(Placement { value, anchor: point.at });
    }
    placements
}

/// For each value, the outermost scope in which its operands can be available.
fn find_outermost_scopes(function: &Function, scopes: &Scopes, pinned: &[Value]) -> SecondaryMap<Value, ScopeId> {
    let mut outermost = function.create_map(Scopes::ROOT);
    for &value in pinned {
        let inst = &function[value];
        let of_operands = inst.args[..3].iter().map(|&operand| outermost[operand]);
        outermost[value] = match inst.op.is_pure() {
            true => of_operands.max_by_key(|&scope| scopes[scope].depth).unwrap_or(Scopes::ROOT),
            false => scopes.holder(value),
        };
    }
    outermost
}

struct Motion<'a> {
    function: &'a Function,
    scopes: &'a Scopes,
    uses: SecondaryMap<Value, Option<Uses>>,
}

impl Motion<'_> {
    #[inline]
    fn add_use(&mut self, value: Value, point: Point) {
        if self.function[value].is_unpinned() {
            return;
        }
        let uses = self.uses[value].get_or_insert(Uses { scope: point.scope, first: point, last: point.at });
        uses.scope = self.scopes.find_common(uses.scope, point.scope);
        uses.last = uses.last.max(point.at);
        if point.at < uses.first.at {
            uses.first = point;
        }
    }

    fn choose_point(&self, value: Value, uses: Uses, outermost: ScopeId) -> Point {
        let (scopes, inst) = (self.scopes, &self.function[value]);
        let mut scope = uses.scope;
        while scopes[scope].loop_depth > scopes[outermost].loop_depth {
            scope = scopes[scope].parent;
        }
        let first_use = scopes.lift(uses.first, scope);
        let original = Point { at: value, scope: scopes.holder(value) };
        let earliest = if scopes[scope].depth > scopes[original.scope].depth {
            scopes[scope].start.plus(1)
        } else {
            scopes.lift(original, scope)
        };
        let is_kept_alive = |&&operand: &&Value| {
            self.function[operand].uniformity == Uniformity::Lane
                && self.uses[operand].is_none_or(|uses| uses.last < first_use)
        };
        let is_far = first_use > earliest.plus(FAR_DISTANCE);
        let waits = match inst.args[..3].iter().filter(is_kept_alive).count() {
            // Loads are slow, and start early.
            0 => is_far || inst.op != Op::InvariantLoad,
            1 => is_far,
            _ => false,
        };
        Point { at: if waits { first_use } else { earliest.min(first_use) }, scope }
    }
}

/// A counting sort of placements that come last first.
fn sort_by_anchor(function: &Function, placements: &[Placement]) -> Vec<Value> {
    let mut ends = function.create_map(0_u32);
    for placement in placements {
        ends[placement.anchor] += 1;
    }
    let mut total = 0;
    for end in ends.values_mut() {
        total += *end;
        *end = total;
    }
    let mut order = vec![Value::ZERO; placements.len()];
    // An anchor that does not move follows all that is put before it, some of which came from further on.
    for stays in [true, false] {
        for &Placement { value, anchor } in placements.iter().filter(|each| (each.anchor == each.value) == stays) {
            ends[anchor] -= 1;
            order[ends[anchor] as usize] = value;
        }
    }
    order
}
