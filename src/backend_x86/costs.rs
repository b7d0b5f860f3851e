//! What instructions cost on recent x86 cores, and how many vectors to interleave.
//!
//! Four win on most shaders, even with many spills and divergent loops: a spill is a memory operand that the core
//! overlaps, and a stall is not. Fewer win once the code outgrows the caches that hold it, and with AVX2's 16 registers
//! also where long loops have enough independent work of their own.

use super::isa::Isa;
use crate::codegen::estimate_profile;
use crate::ssa::{Inst, Module, Op};

/// The largest cost, for one vector, that is still repeated four times and twice.
const MAX_COST_FOR_FOUR: u32 = 2500;
const MAX_COST_FOR_TWO: u32 = 20_000;
/// A gather counts for less than its size, since many stand in branches that are seldom taken.
const GATHER_COST: u32 = 20;
/// With AVX2, two vectors are enough for loops above this size that wait for fewer cycles an instruction than this.
const MAX_LOOP_SIZE_FOR_FOUR: f32 = 330.0;
const MAX_LATENCY_FOR_TWO: f32 = 1.5;

pub fn choose_interleave(module: &Module, isa: Isa) -> u32 {
    let insts = module.functions().flat_map(|function| function.insts.values());
    let cost = insts.map(|inst| inst.cost().min(GATHER_COST)).fold(0, u32::saturating_add);
    let has_parallel_loops = || {
        let profile = estimate_profile(module, get_latency);
        profile.loop_size > MAX_LOOP_SIZE_FOR_FOUR && profile.latency < MAX_LATENCY_FOR_TWO
    };
    match cost {
        _ if cost > MAX_COST_FOR_TWO => 1,
        _ if cost > MAX_COST_FOR_FOUR => 2,
        _ if isa == Isa::Avx2 && cost as f32 > MAX_LOOP_SIZE_FOR_FOUR && has_parallel_loops() => 2,
        _ => 4,
    }
}

#[inline]
pub fn get_latency(inst: &Inst) -> u32 {
    use Op::*;
    match inst.op {
        FNeg | Not | Copy | Vary | Offset => 0,
        Fma | FMin | FMax | FToInt | FRoundToInt | IntToFloat | IntToDouble => 4,
        FMul | Mul | Scale | MulRound16 | WidenBytes => 3,
        FDiv => 11,
        FSqrt => 15,
        InvariantLoad => 20,
        op if op.is_rounding() || op.is_comparison() => 4,
        _ => 2,
    }
}
