//! The arithmetic in which the table of operations defines each result, edge cases included.

/// The range of `Op::Scale`.
pub const EXPONENTS: [f32; 2] = [-127.0, 128.0];
/// Adding this to a whole number leaves its biased exponent in the low bits.
pub const EXPONENT_BIASER: f32 = 12582912.0 + 127.0;

/// Something that applies an operation: to one set of operands, or to a batch.
pub trait Apply {
    type Output;

    /// The operands and the result have 32 bits, or are Booleans.
    fn apply_32(self, operation: impl Fn(u32, u32, u32) -> u32) -> Self::Output;

    /// Some have 64 bits. The upper halves of the others mean nothing.
    fn apply_64(self, operation: impl Fn(u64, u64, u64) -> u64) -> Self::Output;
}

/// One set of operands.
impl Apply for [u64; 3] {
    type Output = u64;

    fn apply_32(self, operation: impl Fn(u32, u32, u32) -> u32) -> u64 {
        operation(self[0] as u32, self[1] as u32, self[2] as u32).into()
    }

    fn apply_64(self, operation: impl Fn(u64, u64, u64) -> u64) -> u64 {
        operation(self[0], self[1], self[2])
    }
}

macro_rules! float_module {
    ($module:ident, $float:ty, $bits:ty, $apply:ident) => {
        pub mod $module {
            pub const SIGN: $bits = 1 << (<$bits>::BITS - 1);
            const EXPONENT: $bits = <$float>::INFINITY.to_bits();

            /// Applies an operation to the operands' values, in which denormals are zero.
            #[inline(always)]
            pub fn apply_to_values<A: super::Apply>(
                to: A,
                operation: impl Fn($float, $float, $float) -> $bits,
            ) -> A::Output {
                to.$apply(|a, b, c| operation(read(a), read(b), read(c)))
            }

            #[inline(always)]
            pub fn read(bits: $bits) -> $float {
                <$float>::from_bits(flush(<$float>::from_bits(bits)))
            }

            #[inline(always)]
            pub fn flush(value: $float) -> $bits {
                let bits = value.to_bits();
                if bits & EXPONENT == 0 { bits & SIGN } else { bits }
            }

            /// Flushes a result that is too small after rounding with an unbounded exponent, which twice the result shows.
            #[inline(always)]
            pub fn flush_rounded(result: $float, doubled: $float) -> $bits {
                result.to_bits() & if doubled.abs() < 2.0 * <$float>::MIN_POSITIVE { SIGN } else { !0 }
            }

            /// `a` if `b` is NaN or `prefers_first` holds, and otherwise `b`.
            #[inline(always)]
            pub fn choose_number(a: $bits, b: $bits, prefers_first: impl Fn($float, $float) -> bool) -> $bits {
                match read(b).is_nan() {
                    true => a,
                    false => (if prefers_first(read(a), read(b)) { read(a) } else { read(b) }).to_bits(),
                }
            }

            #[inline(always)]
            pub fn convert_to_int(value: $float) -> $bits {
                (if value.abs() < 2147483648.0 { value as i32 } else { i32::MIN }) as u32 as $bits
            }

            #[inline(always)]
            pub fn encode_test(holds: bool) -> $bits {
                super::encode_bool(holds) as $bits
            }
        }
    };
}

float_module!(single, f32, u32, apply_32);
float_module!(double, f64, u64, apply_64);

#[inline(always)]
pub fn encode_bool(holds: bool) -> u32 {
    if holds { !0 } else { 0 }
}

#[inline(always)]
pub fn narrow_double(bits: u64) -> u64 {
    let value = double::read(bits);
    single::flush_rounded(value as f32, (2.0 * value) as f32).into()
}

#[inline(always)]
pub fn fix_logarithm(logarithm: u32, argument: u32) -> u32 {
    match single::read(argument) {
        0.0 => f32::NEG_INFINITY.to_bits(),
        f32::INFINITY => argument,
        value if value > 0.0 => logarithm,
        _ => (-f32::NAN).to_bits(),
    }
}

#[inline(always)]
pub fn scale(significand: u32, exponent: u32) -> u32 {
    let power = (single::read(exponent) + EXPONENT_BIASER).to_bits() << 23;
    (single::read(significand) * f32::from_bits(power)).to_bits()
}

#[inline(always)]
pub fn map_halves(a: u32, b: u32, operation: impl Fn(u16, u16) -> u16) -> u32 {
    u32::from(operation(a as u16, b as u16)) | u32::from(operation((a >> 16) as u16, (b >> 16) as u16)) << 16
}

#[inline(always)]
pub fn multiply_rounded(a: u16, b: u16) -> u16 {
    ((i32::from(a as i16) * i32::from(b as i16) + 0x4000) >> 15) as u16
}

#[inline(always)]
pub fn shuffle_bytes(word: u32, selectors: u32) -> u32 {
    let select_byte = |index: u32| (word.unbounded_shr(8 * (selectors >> (8 * index) & 0xff)) & 0xff) << (8 * index);
    select_byte(0) | select_byte(1) | select_byte(2) | select_byte(3)
}
