//! Orders the moves of an edge, which are meant to happen all at once.

use rustc_hash::FxHashMap;

use super::{Allocation, Move, NO_SLOT, Physical, Storage};
use crate::codegen::machine::{Class, Reg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Register(Physical),
    Slot(u32),
    /// The index of a fixed virtual register.
    Fixed(u32),
    /// Memory that the target sets aside to break a cycle.
    Temporary,
}

impl Allocation {
    #[inline]
    pub fn location(&self, storage: Storage) -> Location {
        match storage {
            Storage::Register(physical) => Location::Register(physical),
            Storage::Memory(Reg(index)) => match self.slots[index as usize] {
                NO_SLOT => Location::Fixed(index),
                offset => Location::Slot(offset),
            },
        }
    }
}

#[derive(Default)]
pub struct Sequencer {
    /// Class, destination and source. A move that is done has them equal.
    pending: Vec<(Class, Location, Location)>,
    /// For each destination: its move, and how many moves have yet to read it.
    destinations: FxHashMap<Location, (usize, u32)>,
}

impl Sequencer {
    /// Takes an edge's moves, and gives whether any of them does anything.
    pub fn load(&mut self, allocation: &Allocation, moves: &[Move]) -> bool {
        let located =
            moves.iter().map(|each| (each.class, allocation.location(each.to), allocation.location(each.from)));
        self.pending.clear();
        self.pending.extend(located.filter(|(_, to, from)| to != from));
        !self.pending.is_empty()
    }

    /// Calls `emit` with a class, a destination and a source for each move in turn.
    pub fn run(&mut self, mut emit: impl FnMut(Class, Location, Location)) {
        self.destinations.clear();
        self.destinations.extend(self.pending.iter().enumerate().map(|(index, &(_, to, _))| (to, (index, 0))));
        for (_, _, from) in &self.pending {
            self.destinations.entry(*from).and_modify(|(_, readers)| *readers += 1);
        }
        for index in 0..self.pending.len() {
            if self.destinations[&self.pending[index].1].1 == 0 {
                self.unwind(index, None, &mut emit);
            }
        }
        // Only cycles are left.
        for index in 0..self.pending.len() {
            let (class, to, from) = self.pending[index];
            if to != from {
                emit(class, Location::Temporary, to);
                self.unwind(index, Some(to), &mut emit);
            }
        }
    }

    /// Makes a move, then the one into its source if nothing else reads that, and so on.
    fn unwind(&mut self, mut index: usize, saved: Option<Location>, emit: &mut impl FnMut(Class, Location, Location)) {
        while let (class, to, from) = self.pending[index]
            && to != from
        {
            emit(class, to, if saved == Some(from) { Location::Temporary } else { from });
            self.pending[index].2 = to;
            let Some((next, readers)) = self.destinations.get_mut(&from) else { return };
            *readers -= 1;
            if *readers > 0 {
                return;
            }
            index = *next;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mapping_of_four_registers_is_carried_out() {
        for mapping in 0..256u32 {
            let sources = [0, 1, 2, 3].map(|n| (mapping >> (2 * n) & 3) as Physical);
            let each =
                |(&from, to)| Move { class: Class::Vector, to: Storage::Register(to), from: Storage::Register(from) };
            let moves: Vec<Move> = sources.iter().zip(0..).map(each).collect();
            let mut contents: FxHashMap<_, _> = (0..4).map(|n| (Location::Register(n), n)).collect();
            let mut sequencer = Sequencer::default();
            sequencer.load(&Allocation::default(), &moves);
            sequencer.run(|_, to, from| contents.extend([(to, contents[&from])]));
            assert_eq!([0, 1, 2, 3].map(|n| contents[&Location::Register(n)]), sources);
        }
    }
}
