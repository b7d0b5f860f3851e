//! Runs a masked module on any CPU, a batch at a time. It is the reference for the back ends.

#![allow(unsafe_code)]

mod memory;
mod steps;

use std::sync::atomic::Ordering;

use self::memory::atomic_at;
#[cfg(test)]
pub use self::memory::combine;
use self::steps::{Step, Steps};
use crate::ssa::{Apply, Module, Op};

pub const LANES: usize = 64;
type LaneWords = [u32; LANES];

/// What `Op::CallHost` calls. Generated code uses this convention on every operating system.
#[cfg(target_arch = "x86_64")]
pub type Callee = unsafe extern "sysv64" fn(*mut u8, *mut u8, u32);
#[cfg(not(target_arch = "x86_64"))]
pub type Callee = unsafe extern "C" fn(*mut u8, *mut u8, u32);

/// How a call ended. Generated code returns these numbers too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Status {
    Done,
    Yielded,
    Cancelled,
}

#[derive(Debug)]
pub struct Interpreted {
    code: Steps,
    /// The first step of the preamble and of the main function.
    entries: [usize; 2],
    callees: Vec<usize>,
    can_yield: bool,
    private_bytes: u32,
    hoisted_offset: u32,
}

impl Interpreted {
    /// The preamble's results are words at `hoisted_offset` in the context.
    pub fn new(module: &Module, hoisted_offset: u32) -> Self {
        let mut code = Steps::new();
        Self {
            entries: [&module.preamble, &module.main].map(|function| code.add_function(function)),
            callees: module.callees.values().map(|function| code.add_function(function)).collect(),
            can_yield: module.main.contains(|inst| inst.op == Op::Yield),
            code,
            private_bytes: module.private_bytes,
            hoisted_offset,
        }
    }

    pub fn scratch_bytes(&self) -> usize {
        self.code.row_count as usize * size_of::<LaneWords>() + self.private_bytes as usize * LANES
    }

    /// Runs the preamble if `entry` is 0, and the main function if it is 1.
    ///
    /// # Safety
    ///
    /// `scratch` is aligned, initialized, [`Self::scratch_bytes`] long and not otherwise in use, and every address that
    /// the function makes from `context` and `job` is valid.
    pub unsafe fn run(&self, entry: usize, context: *mut u8, job: *const u8, scratch: *mut u8) -> Status {
        // SAFETY: the rows lie at the start of the scratch memory, and the private memory after them.
        let (rows, private) = unsafe {
            let rows = std::slice::from_raw_parts_mut(scratch.cast::<LaneWords>(), self.code.row_count as usize);
            (rows, scratch.add(self.code.row_count as usize * size_of::<LaneWords>()))
        };
        let [context, job, private] = [context.cast_const(), job, private].map(|pointer| pointer.expose_provenance());
        let machine = Machine { program: self, entry, rows, context, job, private };
        // SAFETY: the features are checked, and the rest is this function's own contract.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            if is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512dq") {
                return machine.run_with_avx512();
            } else if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
                return machine.run_with_avx2();
            }
            machine.run()
        }
    }
}

struct Machine<'a> {
    program: &'a Interpreted,
    entry: usize,
    rows: &'a mut [LaneWords],
    context: usize,
    job: usize,
    private: usize,
}

struct OnRows<'a>(&'a mut [LaneWords], &'a Step);

impl Apply for OnRows<'_> {
    type Output = ();

    #[inline(always)]
    fn apply_32(self, operation: impl Fn(u32, u32, u32) -> u32) {
        let Self(rows, step) = self;
        let [a, b, c] =
            [&rows[step.operands[0] as usize], &rows[step.operands[1] as usize], &rows[step.operands[2] as usize]];
        let mut result = [0; LANES];
        for lane in 0..LANES {
            result[lane] = operation(a[lane], b[lane], c[lane]);
        }
        rows[step.result as usize] = result;
    }

    #[inline(always)]
    fn apply_64(self, operation: impl Fn(u64, u64, u64) -> u64) {
        let Self(rows, step) = self;
        let [a, b, c] =
            [read_wide(rows, step.operands[0]), read_wide(rows, step.operands[1]), read_wide(rows, step.operands[2])];
        let mut result = [0; LANES];
        for lane in 0..LANES {
            result[lane] = operation(a[lane], b[lane], c[lane]);
        }
        write(rows, step, &result);
    }
}

#[inline(always)]
fn read_wide(rows: &[LaneWords], row: u32) -> [u64; LANES] {
    let (low, high, mut result) = (&rows[row as usize], &rows[row as usize + 1], [0; LANES]);
    for lane in 0..LANES {
        result[lane] = u64::from(high[lane]) << 32 | u64::from(low[lane]);
    }
    result
}

#[inline(always)]
fn write(rows: &mut [LaneWords], step: &Step, result: &[u64; LANES]) {
    for half in 0..1 + usize::from(step.has_64_bit_result) {
        let row = &mut rows[step.result as usize + half];
        for lane in 0..LANES {
            row[lane] = (result[lane] >> (32 * half)) as u32;
        }
    }
}

impl Machine<'_> {
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512bw,avx512dq")]
    unsafe fn run_with_avx512(self) -> Status {
        // SAFETY: the contract of `Interpreted::run`.
        unsafe { self.run() }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma")]
    unsafe fn run_with_avx2(self) -> Status {
        // SAFETY: the contract of `Interpreted::run`.
        unsafe { self.run() }
    }

    /// Inlined into each caller, so that its loops are vectorized for that caller's features.
    #[inline(always)]
    unsafe fn run(mut self) -> Status {
        let steps = &self.program.code.steps;
        let mut next = self.program.entries[self.entry];
        if self.program.can_yield && self.entry == 1 && self.rows[0][0] != 0 {
            next = std::mem::take(&mut self.rows[0][0]) as usize;
        }
        let mut return_steps = Vec::new();
        while let Some(step) = steps.get(next) {
            next += 1;
            if step.form.dispatch(OnRows(self.rows, step)).is_some() {
                continue;
            }
            let holds = self.rows[step.operands[0] as usize][0] != 0;
            match step.form.op {
                Op::If if holds => {}
                Op::Break if !holds => {}
                Op::If | Op::Break | Op::Else => next = step.form.immediate as usize,
                Op::Yield => {
                    self.rows[0][0] = next as u32;
                    return Status::Yielded;
                }
                // SAFETY: the function's addresses are valid, and the flag is only ever accessed atomically.
                Op::Poll if unsafe { atomic_at(self.pointer(step, 0)) }.load(Ordering::Relaxed) != 0 => {
                    return Status::Cancelled;
                }
                Op::Fence => std::sync::atomic::fence(Ordering::SeqCst),
                Op::Call => {
                    return_steps.push(next);
                    next = self.program.callees[step.form.immediate as usize];
                }
                Op::Return => next = return_steps.pop().unwrap_or(steps.len()),
                Op::Poll | Op::Prefetch | Op::GroupFence | Op::Undefined => {}
                op if op.accesses_memory()
                    || matches!(op, Op::Hoisted | Op::SetHoisted | Op::Lookup | Op::Window | Op::CallHost) =>
                {
                    // SAFETY: the function's addresses are valid.
                    unsafe { self.access(step) }
                }
                _ => self.across_lanes(step),
            }
        }
        Status::Done
    }

    fn pointer(&self, step: &Step, operand: usize) -> u64 {
        let row = step.operands[operand] as usize;
        u64::from(self.rows[row + 1][0]) << 32 | u64::from(self.rows[row][0])
    }

    #[inline(always)]
    fn across_lanes(&mut self, step: &Step) {
        let (source, result, immediate) =
            (step.operands[0] as usize, step.result as usize, step.form.immediate as usize);
        let permuted =
            |row: &LaneWords, from: &dyn Fn(usize) -> usize| std::array::from_fn(|lane| row[from(lane) % LANES]);
        let same = match step.form.op {
            // Each lane is a vector of its own.
            Op::Copy | Op::Vary | Op::FirstLane | Op::Permute => {
                return self.rows.copy_within(source..=source + usize::from(step.has_64_bit_result), result);
            }
            Op::Offset => {
                return OnRows(self.rows, step).apply_64(|pointer, bytes, _| pointer.wrapping_add(bytes & 0xffff_ffff));
            }
            Op::LaneIndex => return self.rows[result] = std::array::from_fn(|lane| lane as u32),
            Op::QuadShuffle => {
                return self.rows[result] =
                    permuted(&self.rows[source], &|lane| lane & !3 | immediate >> (lane % 4 * 2) & 3);
            }
            Op::Any => self.rows[source].iter().fold(0, |any, each| any | each) as usize,
            Op::Const => immediate,
            Op::LaneCount => LANES,
            Op::VectorBytes => 4,
            Op::Context => self.context,
            Op::Job => self.job,
            Op::Private => self.private + immediate * LANES,
            Op::Table => self.program.code.tables[immediate..].as_ptr().expose_provenance(),
            op => unreachable!("{op:?} is gone once masks are made"),
        };
        write(self.rows, step, &[same as u64; LANES]);
    }
}
