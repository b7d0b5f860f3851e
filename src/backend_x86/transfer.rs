//! Moves between registers, spill slots and the memory of fixed values.

use super::assembler::{Form, RAX, Rm};
use super::emit::Emitter;
use super::frame::number;
use super::isa::Isa;
use super::opcodes::{Fixed, V};
use crate::codegen::allocate::{Location, Physical, Sequencer};
use crate::codegen::machine::Class;

impl Emitter<'_> {
    fn fixed_at(&self, location: Location) -> Option<(usize, Fixed)> {
        let Location::Fixed(reg) = location else { return None };
        let index = self.code.regs[reg as usize].fixed as usize - 1;
        Some((index, self.code.fixed[index]))
    }

    /// Where a value is in memory, and its size if only one element is there. That happens only if `broadcasts`.
    #[inline]
    pub(super) fn memory(&mut self, location: Location, broadcasts: bool) -> (Rm, Option<u8>) {
        let is_element = broadcasts && self.isa() == Isa::Avx512;
        match (location, self.fixed_at(location)) {
            (Location::Slot(offset), _) => (self.frame.slot(offset), None),
            (_, Some((_, Fixed::Hoisted(word, is_64)))) => {
                (self.frame.hoisted(word), is_element.then_some(4 << u8::from(is_64)))
            }
            (_, Some((index, fixed @ (Fixed::Word(_) | Fixed::Wide(_))))) if is_element => {
                (self.pooled(index, fixed, false), Some(if let Fixed::Word(_) = fixed { 4 } else { 8 }))
            }
            (_, Some((index, fixed))) => (self.pooled(index, fixed, true), None),
            _ => (self.frame.temporary(0), None),
        }
    }

    fn pooled(&mut self, index: usize, fixed: Fixed, is_whole: bool) -> Rm {
        let lanes = self.isa().lanes();
        *self.pooled[index][usize::from(is_whole)].get_or_insert_with(|| {
            let word = |lane| match fixed {
                Fixed::Word(bits) => bits,
                Fixed::Wide(bits) => (bits >> (lane % 2 * 32)) as u32,
                Fixed::Pattern(pattern) => pattern.word(lane, lanes),
                _ => unreachable!("an address is never an operand in memory"),
            };
            let count = if is_whole { lanes } else { 1 + u32::from(matches!(fixed, Fixed::Wide(_))) };
            self.out.constant((0..count).map(word), 4 * count as usize)
        })
    }

    /// Leaves the flags alone. `spare` is a vector register that a move from memory to memory may use.
    #[inline]
    pub(super) fn transfer(&mut self, class: Class, to: Location, from: Location, spare: Option<Physical>) {
        match (to, from) {
            (Location::Register(to), _) => self.fill(class, number(to), from),
            (_, Location::Register(from)) => self.store(class, to, number(from)),
            _ if class != Class::Vector => {
                self.fill(Class::General, RAX, from);
                self.store(Class::General, to, RAX);
            }
            _ => {
                let through = spare.expect("a move between two spill slots has a spare register");
                self.fill(class, through, from);
                self.store(class, to, through);
            }
        }
    }

    /// Makes the moves that the sequencer has loaded. Those between spill slots go through a vector register, and without
    /// a free one, register 0 is saved for as long as no move needs it.
    pub(super) fn run_moves(&mut self, sequencer: &mut Sequencer, spare: Option<Physical>) {
        const BORROWED: Physical = 0;
        let (saved, whole) = (self.frame.temporary(1), self.whole());
        let mut is_borrowed = false;
        sequencer.run(|class, to, from| {
            let is_register = |location| matches!(location, Location::Register(_));
            let borrows = spare.is_none() && class == Class::Vector && !is_register(to) && !is_register(from);
            if borrows && !is_borrowed {
                self.op(V::MovupsStore, whole, BORROWED, 0, saved);
                is_borrowed = true;
            } else if is_borrowed && [to, from].contains(&Location::Register(BORROWED)) {
                self.op(V::Movups, whole, BORROWED, 0, saved);
                is_borrowed = false;
            }
            self.transfer(class, to, from, spare.or(Some(BORROWED)));
        });
        if is_borrowed {
            self.op(V::Movups, whole, BORROWED, 0, saved);
        }
    }

    #[inline]
    fn store(&mut self, class: Class, to: Location, from: u8) {
        let to = self.memory(to, false).0;
        match class {
            Class::Vector => self.op(V::MovupsStore, self.whole(), from, 0, to),
            Class::General => self.out.store(true, to, from),
            Class::Mask => self.op(V::KmovwStore, Form::new(16), from, 0, to),
        }
    }

    #[inline]
    fn fill(&mut self, class: Class, to: u8, from: Location) {
        let whole = self.whole();
        match (class, self.fixed_at(from).map(|(_, fixed)| fixed)) {
            (Class::Vector, Some(Fixed::Word(0) | Fixed::Wide(0))) => {
                self.op(V::Pxor, Form::new(16), to, to, Rm::Register(to))
            }
            (Class::General, Some(Fixed::Word(bits))) => self.out.load_immediate(false, Rm::Register(to), bits),
            (Class::General, Some(Fixed::Hoisted(word, is_64))) => self.out.load(is_64, to, self.frame.hoisted(word)),
            (Class::General, Some(Fixed::Job)) => self.out.load(true, to, self.frame.job()),
            (Class::General, Some(Fixed::Context)) => self.out.lea(to, self.frame.context()),
            (Class::General, Some(Fixed::Private(offset))) => self.out.lea(to, self.frame.private(offset)),
            (Class::General, Some(Fixed::Table(word))) => self.out.lea(to, self.tables.plus(4 * word as i32)),
            _ => {
                let (from, element) = match from {
                    Location::Register(physical) => (Rm::Register(number(physical)), None),
                    _ => self.memory(from, true),
                };
                match (class, element) {
                    (Class::General, _) => self.out.load(true, to, from),
                    (Class::Mask, _) => self.op(V::Kmovw, Form::new(16), to, 0, from),
                    (_, Some(4)) => self.op(V::Broadcastss, whole.touching(4), to, 0, from),
                    (_, Some(_)) => self.op(V::Broadcastsd, whole.touching(8), to, 0, from),
                    _ => self.op(V::Movaps, whole, to, 0, from),
                }
            }
        }
    }
}
