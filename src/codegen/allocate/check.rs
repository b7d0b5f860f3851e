//! Checks an allocation, in debug builds, by running the code on names instead of values: every operand must be where
//! the instruction looks for it, on every path, and every instruction's rules must hold.

use super::{Allocation, Assignment, IN_MEMORY, Location, NO_SLOT, Physical, RegisterFile, Sequencer, Storage};
use crate::codegen::machine::{Code, Inst, Reg, Role};

/// What each register, the temporary and each 8 bytes of slots hold.
#[derive(Clone, PartialEq)]
struct Contents(Vec<Reg>);

const TEMPORARY: usize = 64;

impl Contents {
    fn index(location: Location) -> Option<usize> {
        match location {
            Location::Register(physical) => Some(physical.into()),
            Location::Temporary => Some(TEMPORARY),
            Location::Slot(offset) => Some(TEMPORARY + 1 + offset as usize / 8),
            Location::Fixed(_) => None,
        }
    }

    fn get(&self, location: Location) -> Reg {
        match location {
            Location::Fixed(index) => Reg(index),
            _ => Self::index(location).map_or(Reg::NONE, |index| self.0[index]),
        }
    }

    fn set(&mut self, location: Location, reg: Reg) {
        self.0[Self::index(location).expect("a fixed value is never written")] = reg;
    }
}

struct Checker<'a, O, F> {
    code: &'a Code<O, F>,
    allocation: &'a Allocation,
    file: &'a RegisterFile,
    /// By label: what all edges so far agree on.
    at_labels: Vec<Option<Contents>>,
    has_changed: bool,
}

type Fault = &'static str;

pub fn check<O, F>(code: &Code<O, F>, allocation: &Allocation, file: &RegisterFile) -> Result<(), (usize, Fault)> {
    let mut checker = Checker { code, allocation, file, at_labels: vec![None; code.labels.len()], has_changed: true };
    while std::mem::take(&mut checker.has_changed) {
        let mut contents = Some(Contents(vec![Reg::NONE; TEMPORARY + 1 + allocation.slot_bytes as usize / 8]));
        let mut moves = allocation.moves.iter().peekable();
        for (position, (inst, assignment)) in code.insts.iter().zip(&allocation.assignments).enumerate() {
            while let Some((_, each)) = moves.next_if(|&&(at, _)| at as usize == position) {
                contents
                    .iter_mut()
                    .for_each(|now| now.set(allocation.location(each.to), now.get(allocation.location(each.from))));
            }
            checker.step(inst, assignment, &mut contents).map_err(|fault| (position, fault))?;
        }
    }
    Ok(())
}

fn require(holds: bool, fault: Fault) -> Result<(), Fault> {
    holds.then_some(()).ok_or(fault)
}

impl<O, F> Checker<'_, O, F> {
    fn location(&self, reg: Reg, physical: Physical) -> Location {
        self.allocation.location(if physical == IN_MEMORY { Storage::Memory(reg) } else { Storage::Register(physical) })
    }

    fn define(&self, contents: &mut Contents, reg: Reg, physical: Physical) -> Result<(), Fault> {
        if physical != IN_MEMORY {
            require(
                self.file.sets[self.code.class(reg) as usize] >> physical & 1 == 1,
                "has a register of the wrong class",
            )?;
            contents.set(Location::Register(physical), reg);
        }
        if self.allocation.slots[reg.index()] != NO_SLOT {
            contents.set(self.location(reg, IN_MEMORY), reg);
        }
        Ok(())
    }

    /// `contents` is `None` where nothing can arrive.
    fn step(&mut self, inst: &Inst<O>, assignment: &Assignment, contents: &mut Option<Contents>) -> Result<(), Fault> {
        if inst.role == Role::Label {
            contents.clone_from(&self.at_labels[inst.immediate as usize]);
        }
        let Some(now) = contents else { return Ok(()) };
        match inst.role {
            Role::Label => {
                let mut in_registers = self.code.labels[inst.immediate as usize]
                    .phis
                    .clone()
                    .filter(|&n| self.allocation.phis[n] != IN_MEMORY);
                in_registers.try_for_each(|n| self.define(now, self.code.phis[n], self.allocation.phis[n]))
            }
            Role::Branch => self.edge(inst.immediate, now.clone()),
            Role::Jump => contents.take().map_or(Ok(()), |now| self.edge(inst.immediate, now)),
            _ => self.instruction(inst, assignment, now),
        }
    }

    fn instruction(&self, inst: &Inst<O>, assignment: &Assignment, contents: &mut Contents) -> Result<(), Fault> {
        let (mut in_memory, mut in_result, rules) = (0u8, 0u8, inst.rules);
        for (n, (&reg, &physical)) in
            inst.operands.iter().zip(&assignment.operands).enumerate().filter(|(_, (reg, _))| **reg != Reg::NONE)
        {
            require(contents.get(self.location(reg, physical)) == reg, "reads an operand from where it is not")?;
            require(inst.role != Role::Macro || !assignment.temporaries.contains(&physical), "overwrites an operand")?;
            in_memory |= u8::from(physical == IN_MEMORY) << n
                | u8::from(rules.stored >> n & 1 == 1 && physical != IN_MEMORY) << 7;
            in_result |= u8::from(physical == assignment.result && physical != IN_MEMORY) << n;
        }
        let folded = in_memory & !rules.stored;
        require(
            folded & !rules.foldable == 0 && folded.count_ones() <= 1,
            "has an operand in memory that must be in a register",
        )?;
        require(rules.tied == 0 || rules.tied & in_result != 0, "has no tied operand in its result's register")?;
        match inst.role {
            Role::Call => contents.0[..TEMPORARY].fill(Reg::NONE),
            Role::Macro => {
                require(in_result == 0, "overwrites an operand")?;
                assignment.temporaries.iter().for_each(|&each| contents.set(Location::Register(each), Reg::NONE));
            }
            _ => {}
        }
        if inst.result == Reg::NONE { Ok(()) } else { self.define(contents, inst.result, assignment.result) }
    }

    fn edge(&mut self, edge: u32, mut contents: Contents) -> Result<(), Fault> {
        let (code, allocation) = (self.code, self.allocation);
        let (edge, moves, mut sequencer) =
            (&code.edges[edge as usize], &allocation.edges[edge as usize], Sequencer::default());
        sequencer.load(allocation, &allocation.edge_moves[moves.moves.clone()]);
        sequencer.run(|_, to, from| contents.set(to, contents.get(from)));
        moves.spare.into_iter().for_each(|spare| contents.set(Location::Register(spare), Reg::NONE));

        for (n, &argument) in code.labels[edge.label as usize].phis.clone().zip(&code.arguments[edge.arguments.clone()])
        {
            let slot = self.location(code.phis[n], IN_MEMORY);
            if allocation.phis[n] != IN_MEMORY && !allocation.phi_needs_store[n] && matches!(slot, Location::Slot(_)) {
                require(argument == Reg::NONE || contents.get(slot) == argument, "does not fill a phi's slot")?;
            }
            // A phi that nothing reads has no storage.
            let location = self.location(code.phis[n], allocation.phis[n]);
            if !matches!(location, Location::Fixed(_)) {
                require(
                    argument == Reg::NONE || contents.get(location) == argument,
                    "does not deliver a phi's argument",
                )?;
                contents.set(location, code.phis[n]);
            }
        }
        let agreed = self.at_labels[edge.label as usize].get_or_insert_with(|| contents.clone());
        for (agreed, _) in
            agreed.0.iter_mut().zip(&contents.0).filter(|(agreed, here)| **agreed != Reg::NONE && agreed != here)
        {
            *agreed = Reg::NONE;
            self.has_changed |= code.labels[edge.label as usize].is_loop;
        }
        Ok(())
    }
}
