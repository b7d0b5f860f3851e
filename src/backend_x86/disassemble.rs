//! Machine code as text.

use std::fmt::{self, Write};

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};

use crate::codegen::MachineCode;

pub fn write_listing(f: &mut fmt::Formatter<'_>, machine: &MachineCode) -> fmt::Result {
    let start = machine.constants.len();
    writeln!(
        f,
        "; {} lanes, {} bytes of code, {} bytes of scratch memory",
        machine.lanes,
        machine.code.len(),
        machine.scratch_bytes
    )?;
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_space_after_operand_separator(true);
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_show_branch_size(false);
    let mut text = String::new();
    for instruction in Decoder::with_ip(64, &machine.code, start as u64, DecoderOptions::NONE) {
        match machine
            .functions
            .binary_search_by_key(&instruction.ip(), |function| (start + function.bytes.start) as u64)
        {
            Ok(0) => writeln!(f, "preamble:")?,
            Ok(1) => writeln!(f, "main:")?,
            Ok(index) => writeln!(f, "f{}:", index - 2)?,
            Err(_) => {}
        }
        text.clear();
        formatter.format(&instruction, &mut text);
        let constant =
            machine.constants.get(instruction.ip_rel_memory_address() as usize..).and_then(<[u8]>::first_chunk);
        if let Some(&bytes) = constant.filter(|_| instruction.is_ip_rel_memory_operand()) {
            write!(text, "  ; {:#x}, {:?}", u32::from_le_bytes(bytes), f32::from_le_bytes(bytes))?;
        }
        writeln!(f, "{:6x}  {text}", instruction.ip())?;
    }
    Ok(())
}
