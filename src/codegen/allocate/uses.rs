//! When each value is needed next, in the order of the code, and what each loop needs from outside.

use crate::codegen::machine::{Code, Reg, Role};

/// The position of a use that never comes.
pub const NEVER: u32 = u32::MAX >> 8;

/// A value from before a loop that the loop reads.
#[derive(Clone, Copy, Debug)]
pub struct Import {
    pub reg: Reg,
    pub first_use: u32,
    /// Its uses, of which those in inner loops count for more.
    pub weight: u32,
    pub use_after: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Loop {
    pub start: u32,
    pub back_edge: u32,
    pub imports: Vec<Import>,
    /// For each class, the most values that the loop itself has alive at once.
    pub pressure: [u32; 3],
}

/// The distance to a value's next use. It saturates, which can only make an eviction less wise.
#[derive(Clone, Copy, Debug)]
pub struct Gap(u16);

impl Gap {
    #[inline]
    fn new(from: u32, to: u32) -> Self {
        Self(if to == NEVER { u16::MAX } else { (to - from).min(u32::from(u16::MAX) - 1) as u16 })
    }

    #[inline]
    pub fn after(self, position: u32) -> u32 {
        if self.0 == u16::MAX { NEVER } else { position + u32::from(self.0) }
    }
}

pub struct Uses {
    /// For each instruction: its operands', then its result's.
    pub gaps: Vec<[Gap; 5]>,
    /// Beside `Code::arguments` and `Code::phis`.
    pub after_argument: Vec<u32>,
    pub after_phi: Vec<u32>,
    /// By label.
    pub loops: Vec<Loop>,
    /// By register; zero for a fixed one.
    pub definitions: Vec<u32>,
}

impl Uses {
    pub fn of<O, F>(code: &Code<O, F>) -> Self {
        let mut uses = Self {
            gaps: vec![[Gap(u16::MAX); 5]; code.insts.len()],
            after_argument: vec![NEVER; code.arguments.len()],
            after_phi: vec![NEVER; code.phis.len()],
            loops: vec![Loop::default(); code.labels.len()],
            definitions: vec![0; code.regs.len()],
        };
        let mut by_register = vec![0; code.regs.len()];
        uses.find_imports(code, &mut by_register);
        by_register.fill(NEVER);
        uses.find_next_uses(code, &mut by_register);
        uses
    }

    /// `listed` gives, for each register, its latest index among the imports of an innermost open loop.
    fn find_imports<O, F>(&mut self, code: &Code<O, F>, listed: &mut [u32]) {
        let mut open: Vec<usize> = Vec::new();
        let import = |into: &mut Loop, listed: &mut [u32], new: Import| match into
            .imports
            .get_mut(listed[new.reg.index()] as usize)
            .filter(|old| old.reg == new.reg)
        {
            Some(old) => old.weight = old.weight.saturating_add(new.weight),
            None => {
                listed[new.reg.index()] = into.imports.len() as u32;
                into.imports.push(new);
            }
        };
        for (inst, position) in code.insts.iter().zip(0..) {
            if let Some(innermost) = open.last().map(|&label| &mut self.loops[label]) {
                for &reg in code.reads(inst) {
                    if self.definitions[reg.index()] < innermost.start && reg != Reg::NONE {
                        import(innermost, listed, Import { reg, first_use: position, weight: 1, use_after: NEVER });
                    }
                }
            }
            self.definitions[inst.result.index()] = position;
            if inst.role == Role::Label {
                code.phis_of(inst.immediate).iter().for_each(|phi| self.definitions[phi.index()] = position);
                if code.labels[inst.immediate as usize].is_loop {
                    self.loops[inst.immediate as usize].start = position;
                    open.push(inst.immediate as usize);
                }
            } else if inst.role == Role::Jump
                && open.last() == Some(&(code.edges[inst.immediate as usize].label as usize))
            {
                let Some(ended) = open.pop() else { continue };
                self.loops[ended].back_edge = inst.immediate;
                let Some(Ok([outer, inner])) = open.last().map(|&outer| self.loops.get_disjoint_mut([outer, ended]))
                else {
                    continue;
                };
                outer.imports.iter().zip(0..).for_each(|(import, n)| listed[import.reg.index()] = n);
                for &each in &inner.imports {
                    if self.definitions[each.reg.index()] < outer.start {
                        import(outer, listed, Import { weight: each.weight.saturating_mul(4), ..each });
                    }
                }
            }
        }
    }

    fn find_next_uses<O, F>(&mut self, code: &Code<O, F>, next: &mut [u32]) {
        let mut alive = Alive { code, next, counts: [0; 3] };
        // The greatest counts within each open loop, the innermost being `peak`.
        let (mut peak, mut outer_peaks) = ([0; 3], Vec::new());
        for (inst, position) in code.insts.iter().zip(0..code.insts.len() as u32).rev() {
            match inst.role {
                Role::Label => {
                    let label = &code.labels[inst.immediate as usize];
                    label.phis.clone().for_each(|n| self.after_phi[n] = alive.define(code.phis[n]));
                    if label.is_loop {
                        self.loops[inst.immediate as usize].pressure =
                            std::array::from_fn(|n| peak[n] - alive.counts[n]);
                        let outer: [u32; 3] = outer_peaks.pop().unwrap_or_default();
                        peak = std::array::from_fn(|n| peak[n].max(outer[n]));
                    }
                }
                Role::Jump | Role::Branch => {
                    let edge = &code.edges[inst.immediate as usize];
                    let ended = &mut self.loops[edge.label as usize];
                    if code.labels[edge.label as usize].is_loop && ended.start < position {
                        outer_peaks.push(std::mem::take(&mut peak));
                        for import in &mut ended.imports {
                            import.use_after = alive.next[import.reg.index()];
                            alive.read(import.reg, position + import.first_use - ended.start);
                        }
                    }
                    edge.arguments.clone().for_each(|n| self.after_argument[n] = alive.next[code.arguments[n].index()]);
                    code.reads(inst).iter().for_each(|&reg| alive.read(reg, position));
                }
                _ => {
                    let [a, b, c, d] = inst.operands.map(|reg| alive.next[reg.index()]);
                    let result = alive.define(inst.result);
                    self.gaps[position as usize] = [a, b, c, d, result].map(|next| Gap::new(position, next));
                    inst.operands.iter().for_each(|&reg| alive.read(reg, position));
                }
            }
            peak = std::array::from_fn(|n| peak[n].max(alive.counts[n]));
        }
    }
}

struct Alive<'a, O, F> {
    code: &'a Code<O, F>,
    next: &'a mut [u32],
    /// For each class, without fixed registers.
    counts: [u32; 3],
}

impl<O, F> Alive<'_, O, F> {
    #[inline]
    fn read(&mut self, reg: Reg, position: u32) {
        if reg != Reg::NONE {
            let info = self.code.regs[reg.index()];
            let is_last = std::mem::replace(&mut self.next[reg.index()], position) == NEVER;
            self.counts[info.class as usize] += u32::from(is_last && info.fixed == 0);
        }
    }

    /// Gives the first use.
    #[inline]
    fn define(&mut self, reg: Reg) -> u32 {
        let first = std::mem::replace(&mut self.next[reg.index()], NEVER);
        self.counts[self.code.class(reg) as usize] -= u32::from(first != NEVER);
        first
    }
}
