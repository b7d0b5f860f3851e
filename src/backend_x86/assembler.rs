//! Turns single instructions into bytes. Constants go in a pool that grows downwards from the start of the code, so that
//! every distance to one is known at once.

use super::opcodes::{Alu, Condition, Encoding, Shift, Traits};
use super::unwind::{FrameChange, FrameChanges};

pub const RAX: u8 = 0;
pub const RCX: u8 = 1;
pub const RDX: u8 = 2;
pub const RBX: u8 = 3;
pub const RSP: u8 = 4;
pub const RBP: u8 = 5;
pub const RSI: u8 = 6;
pub const RDI: u8 = 7;

/// The operand that may be in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rm {
    Register(u8),
    /// An index of `RSP` is none. `shift` is the logarithm of its scale.
    Memory {
        base: u8,
        index: u8,
        shift: u8,
        displacement: i32,
    },
    /// A base plus each lane of a vector register. Bit 4 of that register goes in `vvvv`.
    Lanes {
        base: u8,
        index: u8,
        displacement: i32,
    },
    /// So many bytes from the start of the code.
    Relative(i32),
}

impl Rm {
    pub fn at(base: u8, displacement: i32) -> Self {
        Self::Memory { base, index: RSP, shift: 0, displacement }
    }

    pub fn plus(self, bytes: i32) -> Self {
        match self {
            Self::Memory { base, index, shift, displacement } => {
                Self::Memory { base, index, shift, displacement: displacement + bytes }
            }
            Self::Relative(offset) => Self::Relative(offset + bytes),
            other => other,
        }
    }

    pub fn indexed(self, index: u8, shift: u8) -> Self {
        let Self::Memory { base, displacement, .. } = self else { unreachable!("only a base register takes an index") };
        Self::Memory { base, index, shift, displacement }
    }

    /// The X and B bits of a prefix.
    #[inline]
    fn extension(self) -> u8 {
        match self {
            Self::Register(register) => register >> 3,
            Self::Memory { base, index, .. } => index >> 3 << 1 | base >> 3,
            Self::Lanes { base, index, .. } => index >> 2 & 2 | base >> 3,
            Self::Relative(_) => 0,
        }
    }
}

/// What a vector instruction has besides its opcode and operands.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    /// 16, 32 or 64.
    pub vector_bytes: u8,
    /// Of a memory operand. EVEX counts short displacements in this unit.
    pub memory_bytes: u8,
    pub broadcast: bool,
    pub mask: u8,
    pub zeroing: bool,
    pub immediate: u8,
}

impl Form {
    #[inline]
    pub const fn new(vector_bytes: u8) -> Self {
        Self { vector_bytes, memory_bytes: vector_bytes, broadcast: false, mask: 0, zeroing: false, immediate: 0 }
    }

    pub const fn touching(self, memory_bytes: u8) -> Self {
        Self { memory_bytes, ..self }
    }

    pub const fn immediate(self, immediate: u8) -> Self {
        Self { immediate, ..self }
    }
}

/// The bytes of one instruction, lowest first.
struct Bytes(u128, usize);

impl Bytes {
    #[inline]
    fn add(&mut self, bytes: u32, count: usize) {
        self.0 |= u128::from(bytes) << (8 * self.1);
        self.1 += count;
    }
}

/// The end of a jump whose distance is yet to be filled in.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct OpenJump(usize);

#[derive(Default)]
pub struct Assembler {
    code: Vec<u8>,
    /// Last byte first.
    pool: Vec<u8>,
    frame_changes: FrameChanges,
}

impl Assembler {
    pub fn reserve(&mut self, bytes: usize) {
        self.code.reserve(bytes);
    }

    pub fn position(&self) -> usize {
        self.code.len()
    }

    /// The constants, a multiple of 64 bytes long, the code that must directly follow them, and its frame changes.
    pub fn finish(mut self) -> (Vec<u8>, Vec<u8>, FrameChanges) {
        self.pool.resize(self.pool.len().next_multiple_of(64), 0);
        self.pool.reverse();
        (self.pool, self.code, self.frame_changes)
    }

    pub fn constant(&mut self, words: impl DoubleEndedIterator<Item = u32>, alignment: usize) -> Rm {
        self.pool.resize(self.pool.len().next_multiple_of(alignment), 0);
        words.rev().for_each(|word| self.pool.extend(word.to_be_bytes()));
        Rm::Relative(-(self.pool.len() as i32))
    }

    fn raw(&mut self, bytes: &[u8]) {
        self.code.extend_from_slice(bytes);
    }

    #[inline]
    fn operands(&mut self, mut bytes: Bytes, reg: u8, rm: Rm, unit: u8, (immediate, immediate_bytes): (u32, usize)) {
        let reg = u32::from(reg & 7) << 3;
        match rm {
            Rm::Register(register) => bytes.add(0xc0 | reg | u32::from(register & 7), 1),
            Rm::Relative(offset) => {
                bytes.add(reg | 5, 1);
                bytes.add((offset - (self.code.len() + bytes.1 + 4 + immediate_bytes) as i32) as u32, 4);
            }
            Rm::Lanes { base, index, displacement } => {
                bytes.add(0x84 | reg | u32::from((index & 7) << 3 | base & 7) << 8, 2);
                bytes.add(displacement as u32, 4);
            }
            Rm::Memory { base, index, shift, displacement } => {
                let scaled = displacement >> unit.trailing_zeros();
                let is_short = scaled * i32::from(unit) == displacement && i8::try_from(scaled).is_ok();
                let (mode, base) = (if is_short { 0x40 } else { 0x80 } | reg, u32::from(base & 7));
                if index != RSP || base == u32::from(RSP) {
                    bytes.add(mode | 4 | (u32::from(shift << 6 | (index & 7) << 3) | base) << 8, 2);
                } else {
                    bytes.add(mode | base, 1);
                }
                if is_short { bytes.add(scaled as u32 & 0xff, 1) } else { bytes.add(displacement as u32, 4) }
            }
        }
        bytes.add(immediate, immediate_bytes);
        let end = self.code.len() + bytes.1;
        self.code.extend_from_slice(&bytes.0.to_le_bytes());
        self.code.truncate(end);
    }

    /// Uses the shorter VEX prefix where it can.
    #[inline]
    pub fn vector(&mut self, encoding: Encoding, form: Form, reg: u8, vvvv: u8, rm: Rm) {
        let Encoding { prefix, map, opcode, traits } = encoding;
        let high_rm = matches!(rm, Rm::Register(16..));
        let is_evex = form.vector_bytes == 64 || (reg | vvvv) >= 16 || high_rm || traits.contains(Traits::EVEX_ONLY);
        let (extension, length) = (!(reg >> 3 << 2 & 4 | rm.extension()) & 7, form.vector_bytes >> 5);
        let middle = (!vvvv & 15) << 3 | prefix;
        let mut bytes = Bytes(0, 0);
        if is_evex {
            let first = extension << 5 | !reg & 16 | map;
            let second = u8::from(traits.contains(Traits::EVEX_W)) << 7 | middle | 4;
            let third = u8::from(form.zeroing) << 7 | length << 5 | u8::from(form.broadcast) << 4 | (!vvvv & 16) >> 1;
            bytes.add(u32::from_le_bytes([0x62, first, second, third | form.mask]), 4);
        } else if map == 1 && extension & 3 == 3 && !traits.contains(Traits::VEX_W) {
            bytes.add(u32::from_le_bytes([0xc5, extension >> 2 << 7 | middle | length << 2, 0, 0]), 2);
        } else {
            let second = u8::from(traits.contains(Traits::VEX_W)) << 7 | middle | length << 2;
            bytes.add(u32::from_le_bytes([0xc4, extension << 5 | map, second, 0]), 3);
        }
        bytes.add(opcode.into(), 1);
        let immediate = if traits.contains(Traits::IMMEDIATE) { (form.immediate.into(), 1) } else { (0, 0) };
        self.operands(bytes, reg, rm, if is_evex { form.memory_bytes } else { 1 }, immediate);
    }

    /// An opcode above 0xff has 0F before it. Byte registers must be among the first four.
    #[inline]
    pub fn general_with(&mut self, opcode: u16, is_64: bool, reg: u8, rm: Rm, immediate: (u32, usize)) {
        let mut bytes = Bytes(0, 0);
        let rex = u8::from(is_64) << 3 | reg >> 3 << 2 | rm.extension();
        if rex != 0 {
            bytes.add((0x40 | rex).into(), 1);
        }
        if opcode > 0xff {
            bytes.add(opcode.swap_bytes().into(), 2)
        } else {
            bytes.add(opcode.into(), 1)
        }
        self.operands(bytes, reg, rm, 1, immediate);
    }

    #[inline]
    pub fn general(&mut self, opcode: u16, is_64: bool, reg: u8, rm: Rm) {
        self.general_with(opcode, is_64, reg, rm, (0, 0));
    }

    pub fn load(&mut self, is_64: bool, to: u8, from: Rm) {
        self.general(0x8b, is_64, to, from);
    }

    pub fn store(&mut self, is_64: bool, to: Rm, from: u8) {
        self.general(0x89, is_64, from, to);
    }

    /// Leaves the flags alone.
    pub fn load_immediate(&mut self, is_64: bool, to: Rm, value: u32) {
        self.general_with(0xc7, is_64, 0, to, (value, 4));
    }

    pub fn lea(&mut self, to: u8, address: Rm) {
        self.general(0x8d, true, to, address);
    }

    pub fn alu(&mut self, op: Alu, is_64: bool, to: u8, from: Rm) {
        self.general((op as u16) << 3 | 3, is_64, to, from);
    }

    pub fn alu_immediate(&mut self, op: Alu, is_64: bool, to: Rm, value: u32) {
        match i8::try_from(value as i32) {
            Ok(_) => self.general_with(0x83, is_64, op as u8, to, (value & 0xff, 1)),
            Err(_) => self.general_with(0x81, is_64, op as u8, to, (value, 4)),
        }
    }

    pub fn choose(&mut self, condition: Condition, is_64: bool, to: u8, from: Rm) {
        self.general(0x0f40 | u16::from(condition.0), is_64, to, from);
    }

    pub fn push(&mut self, register: u8) {
        self.raw(&[0x41, 0x50 | register & 7][usize::from(register < 8)..]);
        self.record(FrameChange::Push);
    }

    pub fn pop(&mut self, register: u8) {
        self.raw(&[0x41, 0x58 | register & 7][usize::from(register < 8)..]);
        self.record(FrameChange::Pop);
    }

    /// Tells unwinders of a change that holds from the next instruction on.
    pub fn record(&mut self, change: FrameChange) {
        self.frame_changes.record(self.position(), change);
    }

    /// Marks the target of an indirect call or jump. Without indirect branch tracking it does nothing.
    pub fn endbr64(&mut self) {
        self.raw(&[0xf3, 0x0f, 0x1e, 0xfa]);
    }

    /// Makes the next instruction atomic.
    pub fn lock(&mut self) {
        self.raw(&[0xf0]);
    }

    /// Makes the next instruction act on 16 bits.
    pub fn operand_size_prefix(&mut self) {
        self.raw(&[0x66]);
    }

    pub fn vzeroupper(&mut self) {
        self.raw(&[0xc5, 0xf8, 0x77]);
    }

    pub fn ret(&mut self) {
        self.raw(&[0xc3]);
    }

    pub fn call(&mut self) -> OpenJump {
        self.raw(&[0xe8, 0, 0, 0, 0]);
        OpenJump(self.position())
    }

    pub fn shift(&mut self, direction: Shift, is_64: bool, register: u8, count: u32) {
        self.general_with(0xc1, is_64, direction as u8, Rm::Register(register), (count, 1));
    }

    pub fn jump(&mut self, condition: Option<Condition>) -> OpenJump {
        match condition {
            Some(condition) => self.raw(&[0x0f, 0x80 | condition.0, 0, 0, 0, 0]),
            None => self.raw(&[0xe9, 0, 0, 0, 0]),
        }
        OpenJump(self.code.len())
    }

    /// Loads the address that the result is later patched at.
    pub fn lea_ahead(&mut self, to: u8) -> OpenJump {
        self.lea(to, Rm::Relative(0));
        OpenJump(self.code.len())
    }

    pub fn patch_jump(&mut self, OpenJump(end): OpenJump, target: usize) {
        self.code[end - 4..end].copy_from_slice(&(target as i32 - end as i32).to_le_bytes());
    }

    pub fn patch_to_here(&mut self, jump: OpenJump) {
        self.patch_jump(jump, self.position());
    }

    pub fn jump_back(&mut self, condition: Option<Condition>, target: usize) {
        let jump = self.jump(condition);
        self.patch_jump(jump, target);
    }
}

#[cfg(all(test, feature = "disassemble"))]
mod tests {
    use iced_x86::{Decoder, DecoderOptions, Instruction, Register};

    use super::*;
    use crate::backend_x86::opcodes::V;

    fn decode(encode: impl FnOnce(&mut Assembler)) -> Instruction {
        let mut out = Assembler::default();
        encode(&mut out);
        let instruction = Decoder::new(64, &out.code, DecoderOptions::NONE).decode();
        assert!(instruction.is_invalid() || instruction.len() == out.code.len());
        instruction
    }

    #[test]
    fn every_opcode_decodes_to_its_name() {
        for &op in V::ALL {
            let name = format!("{op:?}").to_lowercase();
            let name = ["store", "fromgeneral", "togeneral"].iter().fold(name, |name, role| name.replace(role, ""));
            let (lanes, mask) = (Rm::Lanes { base: RSI, index: 3, displacement: 0 }, u8::from(op == V::Pscatterdd));
            let mut forms = [16, 32, 64]
                .into_iter()
                .flat_map(|bytes| [Rm::Register(2), Rm::at(RSI, 0), lanes].map(|rm| (bytes, rm)));
            let decodes = forms.any(|(bytes, rm)| {
                let digits = [(Traits::LEFT, 6), (Traits::RIGHT, 2), (Traits::SIGNED_RIGHT, 4)];
                let reg = digits.into_iter().find(|&(direction, _)| op.has(direction)).map_or(1, |(_, digit)| digit);
                let decoded = decode(|out| out.vector(op.encoding(), Form { mask, ..Form::new(bytes) }, reg, 0, rm));
                format!("{:?}", decoded.mnemonic()).to_lowercase().trim_start_matches('v') == name
            });
            assert!(decodes, "{op:?}");
        }
    }

    #[test]
    fn every_register_and_displacement_survives() {
        for (n, displacement) in (0..32).zip([0, 4, 64, -8192, 8128, 8192, -100].into_iter().cycle()) {
            let (base, index) = (n % 16, (n + 5) % 16);
            let form = Form { mask: n % 8, ..Form::new(64) };
            let decoded = decode(|out| {
                out.vector(V::Addps.encoding(), form, n, 31 - n, Rm::at(base, displacement).indexed(index, 2))
            });
            assert_eq!(
                [decoded.op0_register(), decoded.op1_register()],
                [n, 31 - n].map(|n| Register::ZMM0 + u32::from(n))
            );
            assert_eq!(decoded.memory_base(), Register::RAX + u32::from(base));
            assert_eq!(
                decoded.memory_index(),
                if index == RSP { Register::None } else { Register::RAX + u32::from(index) }
            );
            assert_eq!(decoded.memory_displacement32() as i32, displacement);
            assert_eq!(decoded.op_mask(), if n % 8 == 0 { Register::None } else { Register::K0 + u32::from(n % 8) });
        }
    }
}
