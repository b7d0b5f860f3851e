//! What a load, a store or an atomic says about the memory that it touches.

/// The most bytes that a `LoadSquare` or a `LikelyNear` load reads from an address: the widest vector, one word on.
pub const WINDOW_REACH: u32 = 68;

/// Accesses to different address spaces never overlap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum AddressSpace {
    /// Nothing writes it during a draw: uniforms, descriptors, textures, attributes, tables and the job.
    #[default]
    Constant,
    /// Storage blocks, images and atomic counters, which other threads use too.
    Storage,
    /// A work group's variables, which one thread uses.
    Shared,
    /// Arrays of which each lane has its own.
    Private,
    /// The colour, depth and stencil surfaces.
    Framebuffer,
    /// The arrays that a job names: indices, vertices, quads, and the outputs of a batch.
    Output,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Width {
    /// All the bits of the value's type.
    #[default]
    Full,
    /// The low 8 bits of a word. A load clears the rest.
    B8,
    B16,
}

/// How the addresses of the lanes relate. All but `Gather` move whole words. No address need be aligned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum LanePattern {
    /// Each lane has any address.
    #[default]
    Gather,
    /// A promise: each aligned pair of lanes has consecutive addresses.
    Pairs,
    /// The same promise for each aligned four lanes.
    Fours,
    /// The promise of `Pairs`, and another: the pairs of an odd quad follow those of the quad before it.
    QuadRows,
    /// Lane `n` takes the word at the address plus `4 * n`. A store may read and write back the words of inactive lanes.
    Contiguous,
    /// A hint: lanes are likely to have consecutive addresses.
    LikelyContiguous,
    /// For a load, a hint: lanes are likely to be near one another. Their offsets differ by whole words, and
    /// [`WINDOW_REACH`] bytes are readable from each address.
    LikelyNear,
    /// Lane `n` of a vector (see `Op::FirstLane`) takes the word at the address of the vector's first lane plus `4 * n`.
    /// A store leaves the words of inactive lanes untouched.
    Vector,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct AccessFlags: u8 {
        /// Other invocations may access the memory at any time, so the access is neither removed nor merged.
        const VOLATILE = 1;
        /// No other resource overlaps this one.
        const RESTRICT = 1 << 1;
        /// A store at the start of a private array's life. Inactive lanes keep nothing there, so it needs no mask.
        const INITIALIZES = 1 << 2;
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MemoryAccess {
    pub address_space: AddressSpace,
    /// Tells the arrays, surfaces or buffers of an address space apart. Several may share a number.
    pub resource: u8,
    pub width: Width,
    pub pattern: LanePattern,
    pub flags: AccessFlags,
}

impl MemoryAccess {
    pub const CONSTANT: Self = Self::new(AddressSpace::Constant);
    pub const STORAGE: Self = Self::new(AddressSpace::Storage);
    pub const SHARED: Self = Self::new(AddressSpace::Shared);
    pub const PRIVATE: Self = Self::new(AddressSpace::Private).with_pattern(LanePattern::Contiguous);
    pub const FRAMEBUFFER: Self = Self::new(AddressSpace::Framebuffer);
    pub const OUTPUT: Self = Self::new(AddressSpace::Output);

    const fn new(address_space: AddressSpace) -> Self {
        Self {
            address_space,
            resource: 0,
            width: Width::Full,
            pattern: LanePattern::Gather,
            flags: AccessFlags::empty(),
        }
    }

    /// The resources from number 255 on share that number.
    pub fn with_resource(self, resource: usize) -> Self {
        Self { resource: resource.try_into().unwrap_or(u8::MAX), ..self }
    }

    pub const fn with_width(self, width: Width) -> Self {
        Self { width, ..self }
    }

    pub const fn with_pattern(self, pattern: LanePattern) -> Self {
        Self { pattern, ..self }
    }

    pub const fn with_flags(self, flags: AccessFlags) -> Self {
        Self { flags, ..self }
    }

    pub fn is_volatile(self) -> bool {
        self.flags.contains(AccessFlags::VOLATILE)
    }
}
