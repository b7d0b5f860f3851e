//! Turns a function into a list of steps on rows of scratch memory.

use cranelift_entity::SecondaryMap;

use crate::ssa::{Form, Function, Inst, MemoryAccess, Op, Scopes, Ty, Uniformity, Value};

/// Operands and results are rows of scratch memory. A value of 64 bits takes two in a row, low words first.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The markers have become jumps to step `immediate`, and phis copies through rows set aside for that.
    pub form: Form,
    pub access: MemoryAccess,
    pub has_64_bit_result: bool,
    pub is_uniform: bool,
    pub result: u32,
    pub operands: [u32; 4],
}

/// The steps of several functions, each with rows of its own.
#[derive(Debug)]
pub struct Steps {
    pub steps: Vec<Step>,
    pub row_count: u32,
    pub tables: Vec<u32>,
}

impl Steps {
    /// LaneWords 0 holds the step at which to go on after a yield.
    pub fn new() -> Self {
        Self { steps: Vec::new(), row_count: 1, tables: Vec::new() }
    }

    /// Appends a function that ends in a `Return`, and gives its first step.
    pub fn add_function(&mut self, function: &Function) -> usize {
        let first_step = self.steps.len();
        let scopes = Scopes::of(function);
        let first_transfer_row = self.row_count;
        let rows = assign_rows(function, &scopes, &mut self.row_count);
        Assembler { function, scopes: &scopes, rows, first_transfer_row, out: self }.assemble();
        self.tables.extend(&function.tables);
        first_step
    }
}

/// Gives each value its rows, after those for phis, and reuses those of values that are no longer needed.
fn assign_rows(function: &Function, scopes: &Scopes, row_count: &mut u32) -> SecondaryMap<Value, u32> {
    let markers = function.values().filter(|&value| function[value].op.is_marker());
    *row_count += 2 * markers.map(|marker| function.phis_after(marker).count() as u32).max().unwrap_or(0);
    let last_uses = scopes.find_last_uses(function);
    let mut by_end: Vec<Value> = function.values().filter(|&value| !is_preloaded(&function[value])).collect();
    by_end.sort_by_key(|&value| last_uses[value]);
    let mut by_end = by_end.into_iter().peekable();
    let mut free_rows = [Vec::new(), Vec::new()];
    let mut rows = function.create_map(0);
    for (value, inst) in &function.insts {
        while let Some(ended) = by_end.next_if(|&ended| last_uses[ended] < value) {
            free_rows[function[ended].ty.word_count() as usize - 1].push(rows[ended]);
        }
        let reused = if is_preloaded(inst) { None } else { free_rows[inst.ty.word_count() as usize - 1].pop() };
        rows[value] = reused.unwrap_or(*row_count);
        *row_count += if reused.is_none() { inst.ty.word_count() } else { 0 };
    }
    // A narrow operand of a wide operation is read as two rows.
    *row_count += 1;
    rows
}

fn is_preloaded(inst: &Inst) -> bool {
    inst.uniformity == Uniformity::Constant || inst.op == Op::Hoisted
}

struct Assembler<'a> {
    function: &'a Function,
    scopes: &'a Scopes,
    rows: SecondaryMap<Value, u32>,
    first_transfer_row: u32,
    out: &'a mut Steps,
}

impl Assembler<'_> {
    fn assemble(mut self) {
        let (function, scopes) = (self.function, self.scopes);
        for value in function.values().filter(|&value| is_preloaded(&function[value])) {
            self.push_inst(value);
        }
        let first_step = self.out.steps.len();
        let mut targets = function.create_map(0);
        for (value, inst) in function.insts.iter().filter(|(_, inst)| !is_preloaded(inst)) {
            let related = &scopes[scopes.related(value)];
            match inst.op {
                Op::If => self.push_jump(Op::If, value, related.end),
                Op::Else => {
                    self.send_to_phis(related.end, 0);
                    self.push_jump(Op::Else, value, related.end);
                }
                Op::EndIf => self.send_to_phis(value, 1),
                Op::Loop => self.send_to_phis(value, 0),
                Op::Break => {
                    let body = &scopes[scopes.holder(value)];
                    self.send_to_phis(body.end, body.breaks.partition_point(|&earlier| earlier < value));
                    self.push_jump(Op::Break, value, body.end);
                }
                Op::EndLoop => {
                    self.send_to_phis(related.start, 1);
                    self.push_jump(Op::Else, value, related.start);
                }
                op if op.is_phi() || op == Op::Return => {}
                _ => self.push_inst(value),
            }
            if inst.op.ends_scope() || inst.op == Op::Loop {
                targets[value] = self.receive_in_phis(value);
            }
        }
        for step in self.out.steps[first_step..].iter_mut().filter(|step| step.form.op.is_marker()) {
            step.form.immediate = targets[Value::from_u32(step.form.immediate)];
        }
        self.push_step(Op::Return, Ty::None, 0, 0);
    }

    fn push_inst(&mut self, value: Value) {
        let inst = &self.function[value];
        let mut operands = [0; 4];
        for (row, &operand) in operands.iter_mut().zip(self.function.operands(value)) {
            *row = self.rows[operand];
        }
        let mut form = self.function.form(inst);
        match inst.op {
            Op::Table => form.immediate += self.out.tables.len() as u32,
            Op::SetHoisted => form.is_64_bit = self.function[inst.args[0]].ty.word_count() == 2,
            _ => {}
        }
        self.out.steps.push(Step {
            form,
            access: inst.access,
            has_64_bit_result: inst.ty.word_count() == 2,
            is_uniform: inst.uniformity < Uniformity::Lane,
            result: self.rows[value],
            operands,
        });
    }

    /// A step that stands for no instruction.
    fn push_step(&mut self, op: Op, ty: Ty, result: u32, operand: u32) {
        let is_64_bit = ty.word_count() == 2;
        self.out.steps.push(Step {
            form: Form { op, is_64_bit, immediate: 0 },
            access: MemoryAccess::CONSTANT,
            has_64_bit_result: is_64_bit,
            is_uniform: false,
            result,
            operands: [operand, 0, 0, 0],
        });
    }

    /// Hands operand `index` to each phi after the marker.
    fn send_to_phis(&mut self, marker: Value, index: usize) {
        for (phi, transfer) in self.function.phis_after(marker).zip((self.first_transfer_row..).step_by(2)) {
            self.push_step(Op::Copy, self.function[phi].ty, transfer, self.rows[self.function.operands(phi)[index]]);
        }
    }

    /// Gives the step that jumps to the marker reach.
    fn receive_in_phis(&mut self, marker: Value) -> u32 {
        let target = self.out.steps.len() as u32;
        for (phi, transfer) in self.function.phis_after(marker).zip((self.first_transfer_row..).step_by(2)) {
            self.push_step(Op::Copy, self.function[phi].ty, self.rows[phi], transfer);
        }
        target
    }

    /// `op` is `If`, which jumps when the condition is false, `Break`, which does when it is true, or `Else`.
    fn push_jump(&mut self, op: Op, marker: Value, target: Value) {
        self.push_inst(marker);
        if let Some(step) = self.out.steps.last_mut() {
            step.form = Form { op, immediate: target.as_u32(), ..step.form };
        }
    }
}
