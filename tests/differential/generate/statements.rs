//! Statements. Every loop ends, and every variable is set before it is read.

use glslc_rs::Stage;

use super::types::{BOOL, INT, Scalar, Type, UINT};
use super::{Generator, Jumps, TRACE_WORDS};
use crate::shrink::{removable, replaceable};

/// Past about so many operations in one invocation, no more loops or calls are written.
const MAX_COST: usize = 3000;

impl Generator {
    pub(super) fn statements(&mut self, count: usize, depth: u32) -> String {
        (0..count).map(|_| removable(&(self.statement(depth) + "\n"))).collect()
    }

    fn block(&mut self, depth: u32) -> String {
        let (visible, count) = (self.variables.len(), self.random.usize(1..4));
        let mut body = self.statements(count, depth);
        if self.one_in(10) {
            body += &removable(&self.jump());
        }
        self.variables.truncate(visible);
        format!("{{\n{body}}}")
    }

    fn statement(&mut self, depth: u32) -> String {
        self.statements_left = self.statements_left.saturating_sub(1);
        let kinds = if depth == 0 || self.statements_left == 0 { 13 } else { 23 };
        let is_cheap = self.cost < MAX_COST;
        match self.random.u32(..kinds) {
            0..2 => self.declaration(false),
            2..6 => self.assignment(),
            6..8 => self.observation(),
            8..11 => self.guard(),
            11..13 if is_cheap => self.call(),
            13..15 => format!("if ({}) {}", self.condition(), self.block(depth - 1)),
            15..17 => format!("if ({}) {} else {}", self.condition(), self.block(depth - 1), self.block(depth - 1)),
            17..21 if is_cheap => self.repetition(depth - 1),
            21 => self.switch(depth - 1),
            22 if self.is_large => self.generate_equality_chain(depth - 1),
            22 if self.one_in(5) => self.guard_run(),
            _ => self.assignment(),
        }
    }

    /// A global is set by statements that follow its first semicolon.
    pub(super) fn declaration(&mut self, is_global: bool) -> String {
        let (ty, name, is_uniform) = (self.any_type(), self.name("v"), self.one_in(4));
        let text = if is_global || ty.is_large() {
            let filling = self.for_each_part(&name, &ty, &mut |this, part, ty| {
                format!("{part} = {};", this.value_with(is_uniform, ty, 1))
            });
            format!("{ty} {name}; {filling}")
        } else {
            format!("{ty} {name} = {};", self.value_with(is_uniform, &ty, 2))
        };
        self.declare(&name, &ty, true, is_uniform);
        text
    }

    /// Applies a statement to each vector in a variable, with loops over its arrays.
    fn for_each_part(
        &mut self,
        whole: &str,
        ty: &Type,
        statement: &mut dyn FnMut(&mut Self, &str, &Type) -> String,
    ) -> String {
        match ty {
            Type::Vector(..) => statement(self, whole, ty),
            _ if let Some((element, count)) = ty.element() => {
                let counter = self.name("i");
                self.declare(&counter, &INT, false, true);
                self.repeats *= count;
                let body = self.for_each_part(&format!("{whole}[{counter}]"), &element, statement);
                self.repeats /= count;
                self.variables.pop();
                format!("for (int {counter} = 0; {counter} < {count}; {counter}++) {{ {body} }}")
            }
            _ => (self.fields.clone().iter().enumerate())
                .map(|(n, field)| self.for_each_part(&format!("{whole}.f{n}"), field, statement))
                .collect(),
        }
    }

    /// Folds a value into the result. NaNs count as one, since their payloads may differ.
    pub(super) fn digest(&mut self, name: &str, ty: &Type) -> String {
        self.for_each_part(name, ty, &mut |_, part, ty| {
            let &Type::Vector(scalar, size) = ty else { unreachable!() };
            let note = |n| {
                let x = if size == 1 { part.to_owned() } else { format!("{part}[{n}]") };
                let bits = match scalar {
                    Scalar::Float => format!("isnan({x}) ? 1u : floatBitsToUint({x})"),
                    Scalar::Double => format!("isnan({x}) ? 1u : unpackDouble2x32({x}).x + unpackDouble2x32({x}).y"),
                    _ => format!("uint({x})"),
                };
                removable(&format!("hash = hash * 31u + ({bits});"))
            };
            (0..size).map(note).collect()
        })
    }

    fn observation(&mut self) -> String {
        if !self.is_isolated && self.one_in(3) {
            let lvalue = format!("trace[id * {TRACE_WORDS}u + {}]", self.index(TRACE_WORDS));
            let (pattern, value) = (self.random.u32(..5), self.value(&UINT, 1));
            return match pattern {
                0 => format!("{lvalue} = {value};"),
                // A helper invocation would read another's words, and a derivative would show the race.
                1 if !self.has_derivatives => format!("hash += {lvalue};"),
                2 => format!("{lvalue} ^= {value}; memoryBarrier();"),
                // This never ends in a lane whose atomics have no effect, unless that lane is released.
                3 if !self.has_derivatives && !self.is_for_mesa => {
                    let own = format!("trace[id * {TRACE_WORDS}u]");
                    format!("{{ uint old; do old = {own}; while (atomicCompSwap({own}, old, old + 5u) != old); }}")
                }
                _ => format!("atomicAdd({lvalue}, {value});"),
            };
        }
        if self.has_derivatives && !self.is_isolated && self.one_in(2) {
            return self.generate_derivative();
        }
        let variable = self.pick(&self.variables.clone());
        if variable.ty.is_large() {
            format!("hash = hash * 33u + {};", self.value(&UINT, 2))
        } else {
            self.digest(&variable.name, &variable.ty)
        }
    }

    /// It may stand in divergent control flow, and so read inactive lanes.
    fn generate_derivative(&mut self) -> String {
        let float = Type::Vector(Scalar::Float, 1);
        let (name, mut operand) = (self.name("d"), self.value(&float, 1));
        let mut declaration = String::new();
        if self.one_in(2) {
            // An array this large is in memory, where the lanes that skip the declaration keep older contents.
            declaration = format!("float {name}s[40]; {name}s[numbers[0]] = {operand} + gl_FragCoord.x;");
            operand = format!("({name}s[uint(numbers[0])] + {name}s[{}])", self.index(40));
        }
        let derivative = match self.random.u32(..5) {
            0 => format!("texture(levels, vec2({operand}, gl_FragCoord.y) / 16.0).r"),
            _ => format!("{}({operand})", self.pick(&["dFdx", "dFdy", "fwidth", "dFdxCoarse"])),
        };
        let condition = self.pick(&["true", "id % 3u != 0u", "(hash & 16u) == 0u"]);
        format!("if ({condition}) {{ {declaration} float {name} = {derivative}; {} }}", self.digest(&name, &float))
    }

    fn assignment(&mut self) -> String {
        let writable: Vec<_> = self.variables.iter().filter(|variable| variable.is_writable).collect();
        let mut ty = self.random.choice(writable).map_or(UINT, |variable| variable.ty.clone());
        while !self.one_in(4)
            && let Some((element, _)) = ty.element()
        {
            ty = element;
        }
        if ty == Type::Record && !self.one_in(3) {
            ty = self.pick(&self.fields.clone());
        }
        let Some((lvalue, is_uniform)) = self.generate_lvalue(&ty, true) else { return self.observation() };
        let operator = match ty {
            Type::Vector(Scalar::Bool, _) | Type::Array(..) | Type::Record => "=",
            Type::Vector(..) if self.one_in(10) => return format!("{lvalue}{};", self.pick(&["++", "--"])),
            _ => self.pick(&["=", "=", "+=", "+=", "-=", "*="]),
        };
        format!("{lvalue} {operator} {};", self.value_with(is_uniform && !ty.is_large(), &ty, 2))
    }

    /// It may have a side effect behind a short circuit.
    pub(super) fn condition(&mut self) -> String {
        let condition = self.mixed_value(&BOOL, 2);
        match self.random.u32(..12) {
            0 => format!("{condition} && (++hash & 1u) == 0u"),
            1 => format!("{condition} || (hash *= 5u) > 0x80000000u"),
            2 => format!("{condition} ? (hash++ & 2u) == 0u : {}", self.value(&BOOL, 1)),
            _ => condition,
        }
    }

    fn jump(&mut self) -> String {
        match self.random.u32(..8) {
            0..3 if self.jumps.can_break => "break;".into(),
            // Mesa 26.2 does not carry a `continue` out of two switches.
            0..5 if self.jumps.can_continue && self.jumps.switches > 1 && self.is_for_mesa => "break;".into(),
            0..5 if self.jumps.can_continue => "continue;".into(),
            _ if self.jumps.must_stay => "hash ^= 77u;".into(),
            5 if self.stage == Stage::Fragment && !self.is_isolated => "discard;".into(),
            _ if let Some(ty) = self.result.clone() => format!("return {};", self.value(&ty, 1)),
            _ => self.leave.clone(),
        }
    }

    /// Some labels repeat, so that not all the tests exclude one another.
    fn generate_equality_chain(&mut self, depth: u32) -> String {
        let selector = format!("{} % 11u", self.mixed_value(&UINT, 0));
        let mut text = String::new();
        for index in 0..self.random.u32(4..8) {
            let label = if self.one_in(10) { 0 } else { index };
            let second_test = if self.one_in(8) { format!(" || {selector} == 10u") } else { String::new() };
            text += &format!("if ({selector} == {label}u{second_test}) {} else ", self.block(depth.min(1)));
        }
        text + &if self.one_in(2) { self.block(0) } else { "{}".into() }
    }

    /// A jump that few invocations take.
    fn guard_with_odds(&mut self, odds: u32) -> String {
        let (value, remainder) = (self.mixed_value(&UINT, 0), self.random.u32(..odds));
        let condition = replaceable(&format!("{value} % {odds}u == {remainder}u"), "false");
        format!("if ({condition}) {{ {} }}", self.jump())
    }

    fn guard(&mut self) -> String {
        let odds = if self.jumps.can_break { self.pick(&[2, 3, 5]) } else { self.pick(&[4, 7, 13]) };
        self.guard_with_odds(odds)
    }

    /// More guards in one list than the compiler nests, with variables that live across them.
    fn guard_run(&mut self) -> String {
        let step = |_| {
            let guard = self.guard_with_odds(61);
            let between = if self.one_in(3) { self.statements(1, 0) } else { "hash += 3u;".into() };
            removable(&format!("{guard} {between}\n"))
        };
        (0..32).map(step).collect()
    }

    pub(super) fn call(&mut self) -> String {
        let Some(function) = self.random.choice(&self.functions).cloned() else { return self.assignment() };
        self.cost += self.repeats * function.cost;
        let mut arguments = Vec::new();
        for (direction, ty) in &function.parameters {
            // Mesa 26.2 can copy a result to the wrong element when the callee changes what the index is made of.
            self.only_fixed_indices = *direction != "in" && self.is_for_mesa;
            let lvalue = self.generate_lvalue(ty, *direction != "in");
            self.only_fixed_indices = false;
            let argument = match lvalue {
                Some((lvalue, _)) if *direction != "in" || ty.is_large() => lvalue,
                _ if *direction == "in" && !ty.is_large() => self.mixed_value(ty, 1),
                _ => return self.declaration(false),
            };
            arguments.push(argument);
        }
        let call = format!("{}({})", function.name, arguments.join(", "));
        let Some(ty) = function.result else { return call + ";" };
        let name = self.name("v");
        let value =
            if self.one_in(4) { format!("{} ? {call} : {}", self.value(&BOOL, 1), self.value(&ty, 0)) } else { call };
        self.declare(&name, &ty, true, false);
        format!("{ty} {name} = {value}; {}", self.digest(&name, &ty))
    }

    fn repetition(&mut self, depth: u32) -> String {
        let (i, is_long) = (self.name("i"), self.repeats == 1 && self.one_in(12));
        let most = if is_long { 35 } else { self.random.usize(1..5) };
        let limit = match self.random.u32(..10) {
            0 => "0".into(),
            1..5 => most.to_string(),
            _ => format!("int({} % {}u)", self.mixed_value(&UINT, 1), most + 1),
        };
        let (form, extra, outer) = (self.random.u32(..11), self.condition(), self.jumps);
        self.declare(&i, &INT, false, true);
        // Loops that nothing leaves early are the ones that unroll.
        let must_stay = self.one_in(3);
        self.jumps =
            Jumps { can_break: !must_stay, can_continue: !must_stay || self.one_in(2), must_stay, switches: 0 };
        self.repeats *= most;
        self.counters.push((i.clone(), most + 2));
        let body = self.block(if is_long { depth.min(1) } else { depth });
        self.counters.pop();
        self.repeats /= most;
        self.jumps = outer;
        if form < 5 {
            self.variables.pop();
        }
        match form {
            0..3 => format!("for (int {i} = 0; {i} < {limit}; {i}++) {body}"),
            3 => format!("for (int {i} = {most}; {i} > 0; {i} -= 2, hash++) {body}"),
            4 => format!("for (int {i} = 0; {i} < {limit}; {i}++) {{ {body} break; }}"),
            5 => format!("int {i} = 0; for (; {i} < {limit} && ({extra}); ++{i}) {body}"),
            6 => format!("int {i} = 0; while ({i}++ < {limit}) {body}"),
            7 => format!("int {i} = 0; do {body} while (++{i} < {limit});"),
            8 => format!("int {i} = 0; do {body} while (false);"),
            9 => format!("int {i} = 0; for (; {i} < {limit}; {i}++) {body}"),
            _ => format!("int {i} = 0; while (true) {{ if (++{i} > {limit}) break; {body} }}"),
        }
    }

    fn switch(&mut self, depth: u32) -> String {
        let (selector, outer) = (self.mixed_value(&INT, 1), self.jumps);
        let mut labels = ["case 0", "case 1", "case 2", "case 3", "case 5: case 6", "default"];
        self.random.shuffle(&mut labels);
        self.jumps.can_break = true;
        self.jumps.switches += 1;
        let count = self.random.usize(1..5);
        let case = |label| {
            let body = self.block(depth.min(1));
            removable(&format!("{label}: {body} {}\n", self.pick(&["break;", "break;", ""])))
        };
        let cases: String = labels[..count].iter().map(case).collect();
        self.jumps = outer;
        format!("switch ({selector} & 7) {{\n{cases}}}")
    }
}
