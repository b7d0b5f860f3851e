//! Instruction selection, in the manner of ACO: a backward pass labels the values that their user will absorb, and a
//! forward pass selects instructions. An absorbed value is made on demand if something needs it in a register after all.
//!
//! A value that is the same in all lanes lives in a general register when it is an address or integer work on such
//! values, and otherwise in one vector register.

mod control;
mod general;
mod labels;
mod logic;
mod memory;
mod vector;

use cranelift_entity::SecondaryMap;

use self::labels::Label;
use super::isa::Isa;
use super::opcodes::{Fixed, Modifiers, Pattern, Traits, V, X86};
use crate::codegen::interleave::{Row, Stream, Template};
use crate::codegen::machine::{Class, Code};
use crate::ssa::{Function, Op, Ty, Value};

/// How a value is held. A wide one takes two vectors.
#[derive(Clone, Copy, PartialEq, Eq)]
enum View {
    Vector,
    SecondVector,
    General,
    Mask,
}

struct Selector<'a> {
    function: &'a Function,
    isa: Isa,
    labels: SecondaryMap<Value, Label>,
    stream: Stream<X86, Fixed>,
    rows: SecondaryMap<Value, [Row; 4]>,
    /// The views that were made on demand, and so go out of sight with the current arm or loop.
    on_demand: Vec<(Value, View)>,
    constants: Vec<(Fixed, Row)>,
    open: Vec<control::Open>,
    /// For each marker that starts an arm or a loop, the one that ends it.
    ends: SecondaryMap<Value, Value>,
    unrolled_scatters: u32,
}

pub fn select(function: &Function, order: &[Value], isa: Isa, vectors: u32) -> Code<X86, Fixed> {
    let count = function.insts.len();
    let (labels, ends) = labels::label(function, isa);
    let mut selector = Selector {
        function,
        isa,
        labels,
        stream: Stream::new(vectors, count),
        rows: function.create_map([Row::NONE; 4]),
        on_demand: Vec::new(),
        constants: Vec::new(),
        open: Vec::new(),
        ends,
        unrolled_scatters: 0,
    };
    for &value in order {
        if function[value].op.is_marker() {
            selector.marker(value);
        } else if selector.labels[value].is_selected_in_order() {
            selector.make(value);
        }
    }
    selector.stream.finish()
}

impl Selector<'_> {
    fn view_of(&self, class: Class) -> View {
        match class {
            Class::Vector => View::Vector,
            Class::General => View::General,
            Class::Mask => View::Mask,
        }
    }

    /// The class of a Boolean that differs by lane.
    fn mask_class(&self) -> Class {
        if self.isa == Isa::Avx512 { Class::Mask } else { Class::Vector }
    }

    /// Selects the instructions of a value, and gives the view that they make.
    fn make(&mut self, value: Value) -> View {
        let inst = &self.function[value];
        if inst.ty == Ty::B64 {
            let parts = self.wide(value);
            self.rows[value][..2].copy_from_slice(&parts);
            return View::Vector;
        }
        let row = match inst.op {
            Op::InvariantLoad | Op::Load | Op::Lookup | Op::Window => self.load(value),
            _ if inst.op.is_atomic() => self.atomic(value),
            _ if matches!(inst.ty, Ty::None | Ty::Tuple) => self.effect(value),
            _ if self.labels[value].is_general => self.general_operation(value),
            _ if inst.ty == Ty::Bool => self.boolean(value),
            _ => self.word(value),
        };
        let view = self.view_of(self.stream.class(row));
        self.rows[value][view as usize] = row;
        view
    }

    #[inline]
    fn get(&mut self, value: Value, view: View) -> Row {
        match self.rows[value][view as usize] {
            Row::NONE => self.provide(value, view),
            row => row,
        }
    }

    fn provide(&mut self, value: Value, view: View) -> Row {
        if let Some(row) = self.fixed_row(value, view) {
            self.rows[value][view as usize] = row;
            return row;
        }
        if self.rows[value] == [Row::NONE; 4] {
            let made = self.make(value);
            self.on_demand.extend([(value, made), (value, View::SecondVector)]);
            return self.get(value, view);
        }
        let [vector, _, general, mask] = self.rows[value];
        let row = match view {
            View::Mask if general != Row::NONE => {
                self.push(Template::new(X86::Mask(V::KmovwFromGeneral), &[general]), Class::Mask)
            }
            View::Mask => self.push(Template::new(X86::Vector(V::Pmovd2m, Modifiers::empty()), &[vector]), Class::Mask),
            View::General => {
                let vector = self.vector(value);
                self.push(Template::new(X86::FirstLane, &[vector.part(0)]), Class::General)
            }
            _ if general != Row::NONE => self.push(Template::new(X86::Spread, &[general]), Class::Vector),
            _ => self.in_registers(V::Pmovm2d, &[mask], 0),
        };
        self.on_demand.push((value, view));
        self.rows[value][view as usize] = row;
        row
    }

    fn fixed_row(&mut self, value: Value, view: View) -> Option<Row> {
        let (inst, lanes) = (&self.function[value], self.isa.lanes());
        let fixed = match (inst.op, self.function.constant(value)) {
            (_, Some(bits)) if inst.ty == Ty::B64 => Fixed::Wide(bits),
            (_, Some(bits)) => Fixed::Word(bits as u32),
            (Op::Undefined, _) => Fixed::Word(0),
            (Op::Hoisted, _) => Fixed::Hoisted(inst.immediate(), matches!(inst.ty, Ty::B64 | Ty::Pointer)),
            (Op::LaneCount, _) => Fixed::Word(lanes * self.stream.vectors()),
            (Op::VectorBytes, _) => Fixed::Word(4 * lanes),
            (Op::Context, _) => Fixed::Context,
            (Op::Job, _) => Fixed::Job,
            (Op::Private, _) => Fixed::Private(inst.immediate() * lanes * self.stream.vectors()),
            (Op::Table, _) => Fixed::Table(inst.immediate()),
            (Op::LaneIndex, _) => {
                return Some(
                    self.stream.fixed(Class::Vector, true, |vector| Fixed::Pattern(Pattern::Ramp(vector * lanes))),
                );
            }
            _ => return None,
        };
        Some(match view {
            View::Vector => self.stream.fixed(Class::Vector, false, |_| fixed),
            View::SecondVector => self.vector(value),
            View::General => self.stream.fixed(Class::General, false, |_| fixed),
            View::Mask => self.stream.fixed(Class::Mask, false, |_| fixed),
        })
    }

    #[inline]
    fn vector(&mut self, value: Value) -> Row {
        self.get(value, View::Vector)
    }

    fn part(&mut self, value: Value, part: usize) -> Row {
        self.get(value, [View::Vector, View::SecondVector][part])
    }

    fn general(&mut self, value: Value) -> Row {
        self.get(value, View::General)
    }

    fn mask(&mut self, value: Value) -> Row {
        self.get(value, self.view_of(self.mask_class()))
    }

    /// A vector that the back end needs for its own sequences. There are few.
    fn constant(&mut self, fixed: Fixed) -> Row {
        let found = self.constants.iter().find(|&&(each, _)| each == fixed).map(|&(_, row)| row);
        found.unwrap_or_else(|| {
            let row = self.stream.fixed(Class::Vector, false, |_| fixed);
            self.constants.push((fixed, row));
            row
        })
    }

    #[inline]
    fn push(&mut self, template: Template<X86>, class: Class) -> Row {
        self.stream.push(template, Some(class))
    }

    /// An instruction on vectors, with the memory operands that its encoding allows.
    #[inline]
    fn template(&self, op: V, wide: bool, sources: &[Row], immediate: u32) -> Template<X86> {
        let traits = op.encoding().traits;
        let mut foldable = match traits {
            _ if traits.intersects(Traits::LEFT | Traits::RIGHT | Traits::SIGNED_RIGHT) => 0,
            _ if traits.contains(Traits::UNARY) => 0b1,
            _ if traits.contains(Traits::ACCUMULATES) => 0b100,
            _ if traits.contains(Traits::COMMUTES) => 0b11,
            _ => 0b10,
        };
        // AVX-512 keeps one element of a per-draw value, which only a broadcast can read.
        if self.isa == Isa::Avx512 && !traits.contains(Traits::BROADCASTS) {
            let is_element = |&(_, &row): &(usize, &Row)| matches!(self.stream.as_fixed(row), Some(Fixed::Hoisted(..)));
            sources.iter().enumerate().filter(is_element).for_each(|(n, _)| foldable &= !(1 << n));
        }
        let modifiers = if wide { Modifiers::WIDE } else { Modifiers::empty() };
        let tied = u8::from(traits.contains(Traits::ACCUMULATES));
        Template::new(X86::Vector(op, modifiers), sources).foldable(foldable).tied(tied).immediate(immediate)
    }

    fn op(&mut self, op: V, sources: &[Row], immediate: u32) -> Row {
        self.push(self.template(op, false, sources, immediate), Class::Vector)
    }

    /// For an instruction whose operands are not all whole vectors of words.
    fn in_registers(&mut self, op: V, sources: &[Row], immediate: u32) -> Row {
        self.push(self.template(op, false, sources, immediate).foldable(0), Class::Vector)
    }
}
