//! The steps that touch memory or call out.

use std::sync::atomic::{AtomicU32, Ordering};

use super::steps::Step;
use super::{Callee, LANES, Machine, read_wide, write};
use crate::ops::AtomicOp;
use crate::ssa::{Form, LanePattern, Op, Width};

/// # Safety
///
/// The address is readable.
#[inline(always)]
unsafe fn read_memory(address: u64, width: Width, is_wide: bool) -> u64 {
    let pointer = std::ptr::with_exposed_provenance::<u8>(address as usize);
    // SAFETY: the caller's promise.
    unsafe {
        match width {
            Width::B8 => pointer.read().into(),
            Width::B16 => pointer.cast::<u16>().read_unaligned().into(),
            _ if is_wide => pointer.cast::<u64>().read_unaligned(),
            _ => pointer.cast::<u32>().read_unaligned().into(),
        }
    }
}

/// # Safety
///
/// The address is aligned and valid, for as long as the result is used.
pub(super) unsafe fn atomic_at<'a>(address: u64) -> &'a AtomicU32 {
    // SAFETY: the caller's promise.
    unsafe { AtomicU32::from_ptr(std::ptr::with_exposed_provenance_mut(address as usize)) }
}

pub fn combine(op: AtomicOp, old: u32, word: u32, compared: u32) -> u32 {
    match op {
        AtomicOp::Add => old.wrapping_add(word),
        AtomicOp::Subtract => old.wrapping_sub(word),
        AtomicOp::Min => (old as i32).min(word as i32) as u32,
        AtomicOp::Max => (old as i32).max(word as i32) as u32,
        AtomicOp::MinUnsigned => old.min(word),
        AtomicOp::MaxUnsigned => old.max(word),
        AtomicOp::And => old & word,
        AtomicOp::Or => old | word,
        AtomicOp::Xor => old ^ word,
        AtomicOp::CompareSwap if old != compared => old,
        AtomicOp::Exchange | AtomicOp::CompareSwap => word,
    }
}

impl Machine<'_> {
    /// # Safety
    ///
    /// The step's addresses are valid.
    #[inline(always)]
    pub(super) unsafe fn access(&mut self, step: &Step) {
        let Form { op, is_64_bit, immediate } = step.form;
        let width = step.access.width;
        let hoisted = self.context as u64 + u64::from(self.program.hoisted_offset) + 4 * u64::from(immediate);
        let [_, words, lanes, compared] = step.operands.map(|row| &self.rows[row as usize]);
        let mut addresses = read_wide(self.rows, step.operands[0]);
        if !op.is_atomic() {
            let by_lane = step.access.pattern == LanePattern::Contiguous;
            for (lane, address) in addresses.iter_mut().enumerate() {
                let word = if op == Op::Lookup { words[lane].into() } else { u64::from(by_lane) * lane as u64 };
                *address = address.wrapping_add(u64::from(immediate) + 4 * word);
            }
        }
        let active = (0..LANES).filter(|&lane| lanes[lane] != 0);
        let destination = |address: u64| std::ptr::with_exposed_provenance_mut::<u8>(address as usize);
        let is_aligned = addresses.iter().fold(0, |bits, address| bits | address).is_multiple_of(4);
        let mut result = [0; LANES];
        // SAFETY: the caller's promise; `CallHost` is given the address of a function of this type.
        unsafe {
            match op {
                Op::Hoisted => result.fill(read_memory(hoisted, Width::Full, is_64_bit)),
                Op::SetHoisted => {
                    let bytes = self.pointer(step, 0).to_le_bytes();
                    return destination(hoisted).copy_from(bytes.as_ptr(), if is_64_bit { 8 } else { 4 });
                }
                // Other threads may use the same words of a buffer or an image.
                Op::Load if width == Width::Full && !is_64_bit && is_aligned => {
                    let load = |address| atomic_at(address).load(Ordering::Acquire).into();
                    // A uniform value must be the same in all lanes, even if another thread writes it meanwhile.
                    result = if step.is_uniform { [load(addresses[0]); LANES] } else { addresses.map(load) };
                }
                Op::Store if width == Width::Full && is_aligned => {
                    return active.for_each(|lane| atomic_at(addresses[lane]).store(words[lane], Ordering::Release));
                }
                Op::InvariantLoad | Op::Load if step.is_uniform => {
                    result.fill(read_memory(addresses[0], width, is_64_bit));
                }
                Op::InvariantLoad | Op::Load => result = addresses.map(|at| read_memory(at, width, is_64_bit)),
                Op::Lookup | Op::Window => result = addresses.map(|address| read_memory(address, Width::Full, false)),
                Op::Store => {
                    return active.for_each(|lane| match width {
                        Width::B8 => destination(addresses[lane]).write(words[lane] as u8),
                        Width::B16 => destination(addresses[lane]).cast::<u16>().write_unaligned(words[lane] as u16),
                        _ => destination(addresses[lane]).cast::<u32>().write_unaligned(words[lane]),
                    });
                }
                _ if let Some(op) = op.as_atomic() => active.for_each(|lane| {
                    let update = |old| Some(combine(op, old, words[lane], compared[lane]));
                    let (Ok(old) | Err(old)) =
                        atomic_at(addresses[lane]).try_update(Ordering::SeqCst, Ordering::SeqCst, update);
                    result[lane] = old.into();
                }),
                _ => {
                    let [function, first, second] = [0, 1, 2].map(|operand| destination(self.pointer(step, operand)));
                    let function = std::mem::transmute::<*mut u8, Callee>(function);
                    return function(first, second, LANES as u32);
                }
            }
        }
        write(self.rows, step, &result);
    }
}
