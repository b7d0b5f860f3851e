//! Which value is in which register at the current point of the walk.

use super::uses::NEVER;
use super::{IN_MEMORY, Physical, RegisterFile, Storage};
use crate::codegen::machine::{Class, Code, Reg};

/// Evicting a value that is in memory already saves a store, which is worth this many instructions of distance.
const CLEAN_BONUS: u32 = 16;

#[derive(Clone, Copy)]
struct State {
    /// Its next use or, once it is dead, its last.
    position: u32,
    physical: Physical,
    preferred: Physical,
    is_in_memory: bool,
    is_dead: bool,
}

pub type Occupants = [Reg; 64];

pub struct Registers {
    pub position: u32,
    sets: [u64; 3],
    free: u64,
    occupants: Occupants,
    /// For each occupied register, how readily it is given up, above its own number.
    scores: [i32; 64],
    states: Vec<State>,
    spilled: Vec<Reg>,
}

pub fn members(set: u64) -> impl Iterator<Item = Physical> {
    let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as Physical)
}

impl Registers {
    pub fn new<O, F>(code: &Code<O, F>, file: &RegisterFile) -> Self {
        let state = |is_in_memory| State {
            position: 0,
            physical: IN_MEMORY,
            preferred: IN_MEMORY,
            is_in_memory,
            is_dead: false,
        };
        let states = code.regs.iter().map(|info| state(info.fixed != 0)).collect();
        Self {
            position: 0,
            sets: file.sets,
            free: !0,
            occupants: [Reg::NONE; 64],
            scores: [-1; 64],
            states,
            spilled: Vec::new(),
        }
    }

    pub fn set_of(&self, class: Class) -> u64 {
        self.sets[class as usize]
    }

    pub fn occupants(&self) -> &Occupants {
        &self.occupants
    }

    pub fn occupied(&self) -> u64 {
        !self.free
    }

    #[inline]
    pub fn get_physical(&self, reg: Reg) -> Physical {
        self.states[reg.index()].physical
    }

    pub fn locate(&self, reg: Reg) -> Storage {
        match self.get_physical(reg) {
            IN_MEMORY => Storage::Memory(reg),
            physical => Storage::Register(physical),
        }
    }

    pub fn next_use(&self, reg: Reg) -> u32 {
        let state = self.states[reg.index()];
        if state.is_dead { NEVER } else { state.position }
    }

    pub fn prefer(&mut self, reg: Reg, physical: Physical) {
        self.states[reg.index()].preferred = physical;
    }

    /// Puts a value in a free register, or says that it is in memory alone.
    #[inline]
    pub fn define(&mut self, reg: Reg, physical: Physical, next_use: u32) {
        self.states[reg.index()].physical = physical;
        if physical == IN_MEMORY {
            self.spill(reg);
        } else {
            self.occupants[usize::from(physical)] = reg;
            self.free &= !(1 << physical);
        }
        self.set_next_use(reg, next_use);
    }

    #[inline]
    pub fn set_next_use(&mut self, reg: Reg, next_use: u32) {
        let state = &mut self.states[reg.index()];
        state.is_dead = next_use == NEVER;
        state.position = if state.is_dead { self.position } else { next_use };
        let State { physical, is_in_memory, .. } = *state;
        if physical == IN_MEMORY {
        } else if next_use == NEVER {
            self.vacate(physical);
        } else {
            let score = next_use + if is_in_memory { CLEAN_BONUS } else { 0 };
            self.scores[usize::from(physical)] = (score << 6 | u32::from(physical)) as i32;
        }
    }

    /// Frees a register without keeping its value.
    #[inline]
    pub fn vacate(&mut self, physical: Physical) {
        let reg = std::mem::replace(&mut self.occupants[usize::from(physical)], Reg::NONE);
        self.states[reg.index()].physical = IN_MEMORY;
        self.scores[usize::from(physical)] = -1;
        self.free |= 1 << physical;
    }

    /// Makes sure that the value is stored at its definition.
    #[inline]
    pub fn spill(&mut self, reg: Reg) {
        if !std::mem::replace(&mut self.states[reg.index()].is_in_memory, true) {
            self.spilled.push(reg);
        }
    }

    pub fn evict(&mut self, physical: Physical) {
        self.spill(self.occupants[usize::from(physical)]);
        self.vacate(physical);
    }

    pub fn evict_all_but(&mut self, kept: u64) {
        members(self.occupied() & !kept).for_each(|physical| self.evict(physical));
    }

    /// The register among these whose value is needed last.
    #[inline]
    fn victim(&self, candidates: u64) -> Physical {
        let (first, end) = (candidates.trailing_zeros() as usize, 64 - candidates.leading_zeros() as usize);
        let best = self.scores[first..end].iter().fold(-1, |best, &score| best.max(score));
        if candidates >> (best & 63) & 1 == 1 {
            return (best & 63) as Physical;
        }
        (members(candidates).map(|physical| self.scores[usize::from(physical)]).fold(-1, i32::max) & 63) as Physical
    }

    /// Gives a free register outside `locked` for `reg`, evicting a value if it must. It stays free.
    #[inline]
    pub fn take(&mut self, class: Class, reg: Reg, locked: u64) -> Physical {
        let candidates = self.set_of(class) & !locked;
        let (free, preferred) = (candidates & self.free, self.states[reg.index()].preferred);
        if free.unbounded_shr(preferred.into()) & 1 == 1 {
            return preferred;
        } else if free != 0 {
            return free.trailing_zeros() as Physical;
        }
        let victim = self.victim(candidates);
        self.evict(victim);
        victim
    }

    /// Whether a value that is needed at `next_use` could have a register without costing a store or an earlier load.
    pub fn has_room(&self, class: Class, next_use: u32) -> bool {
        let set = self.set_of(class);
        (set & self.free).count_ones() > 1 || {
            let victim = self.states[self.occupants[usize::from(self.victim(set & !self.free))].index()];
            victim.is_in_memory && victim.position > next_use
        }
    }

    /// Makes these the occupants, apart from those that have died.
    pub fn restore(&mut self, occupants: &Occupants) {
        members(self.occupied()).for_each(|physical| self.vacate(physical));
        for (&reg, physical) in occupants.iter().zip(0..) {
            if reg != Reg::NONE && self.next_use(reg) != NEVER {
                self.define(reg, physical, self.next_use(reg));
            }
        }
    }

    /// The values that need a slot, each with the position at which it died.
    pub fn take_spilled(&mut self) -> Vec<(Reg, u32)> {
        let end = |reg: Reg| {
            Some(self.states[reg.index()]).filter(|state| state.is_dead).map_or(NEVER, |state| state.position)
        };
        std::mem::take(&mut self.spilled).into_iter().map(|reg| (reg, end(reg))).collect()
    }
}
