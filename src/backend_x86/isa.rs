//! The instruction sets that the back end writes.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isa {
    /// With the F, VL, BW and DQ subsets.
    Avx512,
    /// With FMA.
    Avx2,
}

impl Isa {
    pub(super) fn lanes(self) -> u32 {
        if self == Self::Avx512 { 16 } else { 8 }
    }

    pub(super) fn vector_bytes(self) -> u32 {
        4 * self.lanes()
    }

    /// AVX2 cannot broadcast a memory operand, so its preamble stores whole vectors.
    pub(super) fn hoisted_stride(self) -> u32 {
        if self == Self::Avx512 { 4 } else { self.vector_bytes() }
    }

    #[cfg(target_arch = "x86_64")]
    pub(super) fn is_detected(self) -> bool {
        match self {
            Self::Avx512 => {
                is_x86_feature_detected!("avx512vl")
                    && is_x86_feature_detected!("avx512bw")
                    && is_x86_feature_detected!("avx512dq")
            }
            Self::Avx2 => is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"),
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub(super) fn is_detected(self) -> bool {
        false
    }
}
