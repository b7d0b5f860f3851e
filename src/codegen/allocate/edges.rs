//! Chooses what is in registers at each label, and makes every edge agree.

use super::registers::{Occupants, members};
use super::uses::NEVER;
use super::{Allocator, EdgeMoves, IN_MEMORY, Move, Physical, Storage};
use crate::codegen::machine::{Class, Reg};

/// Registers of each class that a loop's long-lived values leave to its short-lived constants and reloads.
const SLACK: [u32; 3] = [2, 1, 0];

#[derive(Clone)]
pub struct IncomingEdge {
    edge: u32,
    occupants: Occupants,
}

fn find_storage(occupants: &Occupants, reg: Reg) -> Storage {
    occupants.iter().position(|&each| each == reg).map_or(Storage::Memory(reg), |at| Storage::Register(at as Physical))
}

impl<O, F> Allocator<'_, O, F> {
    pub(super) fn edge(&mut self, edge: u32) {
        let code = self.code;
        let (label, arguments) = (code.edges[edge as usize].label, code.edges[edge as usize].arguments.clone());
        let incoming = IncomingEdge { edge, occupants: *self.registers.occupants() };
        for n in arguments.filter(|&n| code.arguments[n] != Reg::NONE) {
            self.registers.set_next_use(code.arguments[n], self.uses.after_argument[n]);
        }
        let is_loop = code.labels[label as usize].is_loop;
        match self.incoming_edges[label as usize].pop_if(|_| is_loop) {
            None => self.incoming_edges[label as usize].push(incoming),
            Some(header) => {
                self.reconcile(&incoming, &header.occupants);
                for import in &self.uses.loops[label as usize].imports {
                    self.registers.set_next_use(import.reg, import.use_after);
                }
            }
        }
    }

    pub(super) fn label(&mut self, label: u32) {
        let incoming_edges = std::mem::take(&mut self.incoming_edges[label as usize]);
        let Some(last) = incoming_edges.last() else {
            // Nothing comes here, as after an endless loop. What follows never runs, but must find its values somewhere.
            self.registers.evict_all_but(0);
            return self.code.labels[label as usize].phis.clone().for_each(|n| {
                self.registers.define(self.code.phis[n], IN_MEMORY, self.uses.after_phi[n]);
            });
        };
        self.registers.restore(&last.occupants);
        let is_loop = self.code.labels[label as usize].is_loop;
        let imports = if is_loop { self.make_room_for_loop(label) } else { Vec::new() };
        for physical in members(self.registers.occupied()) {
            let reg = self.registers.occupants()[usize::from(physical)];
            if !incoming_edges.iter().all(|incoming| incoming.occupants.contains(&reg)) {
                self.registers.evict(physical);
            }
        }
        self.assign_phis(label, last);
        for reg in imports {
            let set = self.registers.set_of(self.code.class(reg));
            if self.registers.get_physical(reg) == IN_MEMORY && set & !self.registers.occupied() != 0 {
                let physical = self.registers.take(self.code.class(reg), reg, 0);
                self.registers.define(reg, physical, self.registers.next_use(reg));
            }
        }

        let occupants = *self.registers.occupants();
        incoming_edges.iter().for_each(|incoming| self.reconcile(incoming, &occupants));
        if is_loop {
            self.incoming_edges[label as usize].push(IncomingEdge { edge: last.edge, occupants });
            let back_edge = &self.code.edges[self.uses.loops[label as usize].back_edge as usize];
            for (argument, phi) in back_edge.arguments.clone().zip(self.code.labels[label as usize].phis.clone()) {
                self.registers.prefer(self.code.arguments[argument], self.out.phis[phi]);
            }
        }
    }

    /// Keeps as many values from outside as the loop has room for, those that it reads most first, so that no spill or
    /// reload of theirs lands inside it. Gives the imports that should be in registers.
    fn make_room_for_loop(&mut self, label: u32) -> Vec<Reg> {
        let body = &mut self.uses.loops[label as usize];
        let classes = [Class::Vector, Class::General, Class::Mask];
        let mut room = classes.map(|class| {
            let needed = body.pressure[class as usize] + SLACK[class as usize];
            self.registers.set_of(class).count_ones().saturating_sub(needed)
        });
        let mut fits = |reg: Reg| {
            let left = &mut room[self.code.class(reg) as usize];
            std::mem::replace(left, left.saturating_sub(1)) > 0
        };
        body.imports.iter().for_each(|import| self.registers.set_next_use(import.reg, import.first_use));
        body.imports.sort_by_key(|import| std::cmp::Reverse(import.weight));
        let chosen: Vec<Reg> = body.imports.iter().map(|import| import.reg).filter(|&reg| fits(reg)).collect();
        let mut kept =
            chosen.iter().fold(0, |kept, &reg| kept | 1u64.unbounded_shl(self.registers.get_physical(reg).into()));
        for physical in members(self.registers.occupied() & !kept) {
            let reg = self.registers.occupants()[usize::from(physical)];
            kept |= u64::from(self.code.fixed(reg).is_none() && fits(reg)) << physical;
        }
        self.registers.evict_all_but(kept);
        chosen
    }

    /// A phi takes the register of its argument on the last edge if that is free, and otherwise competes by its first use.
    fn assign_phis(&mut self, label: u32, last: &IncomingEdge) {
        let code = self.code;
        let phis = code.labels[label as usize].phis.clone();
        let mut unassigned = Vec::new();
        for (n, argument) in phis.zip(code.edges[last.edge as usize].arguments.clone()) {
            let (argument, first_use) = (code.arguments[argument], self.uses.after_phi[n]);
            match find_storage(&last.occupants, argument) {
                _ if first_use == NEVER => {}
                Storage::Register(physical)
                    if argument != Reg::NONE && self.registers.occupied() >> physical & 1 == 0 =>
                {
                    self.registers.define(code.phis[n], physical, first_use);
                }
                storage => unassigned.push((first_use, n, storage == Storage::Memory(argument))),
            }
        }
        unassigned.sort_unstable();
        let is_loop = code.labels[label as usize].is_loop;
        for (first_use, n, was_in_memory) in unassigned {
            let (phi, class) = (code.phis[n], code.class(code.phis[n]));
            let has_free = self.registers.set_of(class) & !self.registers.occupied() != 0;
            // One that arrives in memory probably shares its argument's slot, and then costs nothing there.
            let gets_one = (is_loop || !was_in_memory) && (has_free || self.registers.has_room(class, first_use));
            let physical = if gets_one { self.registers.take(class, phi, 0) } else { IN_MEMORY };
            self.registers.define(phi, physical, first_use);
        }
        code.labels[label as usize]
            .phis
            .clone()
            .for_each(|n| self.out.phis[n] = self.registers.get_physical(code.phis[n]));
    }

    fn reconcile(&mut self, incoming: &IncomingEdge, target: &Occupants) {
        let (code, start) = (self.code, self.out.edge_moves.len());
        let edge = &code.edges[incoming.edge as usize];
        let mut add = |reg: Reg, to: Storage| {
            self.out.edge_moves.push(Move { class: code.class(reg), to, from: find_storage(&incoming.occupants, reg) });
        };
        let mut of_phis = 0u64;
        for (n, argument) in code.labels[edge.label as usize].phis.clone().zip(edge.arguments.clone()) {
            let physical = self.out.phis[n];
            of_phis |= 1u64.unbounded_shl(physical.into());
            if code.arguments[argument] != Reg::NONE && self.uses.after_phi[n] != NEVER {
                let to =
                    if physical == IN_MEMORY { Storage::Memory(code.phis[n]) } else { Storage::Register(physical) };
                add(code.arguments[argument], to);
            }
        }
        let mut unused = self.registers.set_of(Class::Vector);
        for ((&expected, &held), physical) in target.iter().zip(&incoming.occupants).zip(0..) {
            if expected != Reg::NONE && expected != held && of_phis >> physical & 1 == 0 {
                add(expected, Storage::Register(physical));
            }
            unused &= !(u64::from(expected != Reg::NONE || held != Reg::NONE) << physical);
        }
        let moves = start..self.out.edge_moves.len();
        self.out.edges[incoming.edge as usize] = EdgeMoves { moves, spare: members(unused).next() };
    }
}
