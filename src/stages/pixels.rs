//! Loads and stores of the pixels that a batch lies on.

use super::abi::{Destination, RawSurface, Rect, field};
use super::{load_pointer, load_word};
use crate::ssa::{Builder, Components, LanePattern, MemoryAccess, Ty, Value};
use crate::state::Format;

/// How a batch's lanes lie on the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    /// Side by side in one row.
    Row,
    /// Each eight lanes are two quads side by side.
    Blocks,
    /// Each quad lies anywhere.
    Quads,
}

/// The job's destination, which is its first field.
pub struct Region {
    pub origin: [Value; 2],
    pub size: [Value; 2],
}

impl Region {
    pub fn load(b: &Builder) -> Self {
        let word = |within| load_word(b, b.job(), field!(Destination, region) + within);
        Self {
            origin: [field!(Rect, x), field!(Rect, y)].map(word),
            size: [field!(Rect, width), field!(Rect, height)].map(word),
        }
    }
}

pub struct Pixels<'a> {
    b: &'a Builder,
    arrangement: Arrangement,
    pub position: [Value; 2],
    /// The first lane's column, in a `Row`.
    first_x: Value,
    region: &'a Region,
    pub inside: Value,
}

/// New words for the pixels of a surface.
pub struct Write {
    pub surface: usize,
    pub format: Format,
    pub words: Components,
}

fn create_access(surface: usize, format: Format) -> MemoryAccess {
    MemoryAccess::FRAMEBUFFER.with_resource(surface).with_width(format.width())
}

impl<'a> Pixels<'a> {
    /// Each lane is at `corner + within`.
    pub fn new(
        b: &'a Builder,
        region: &'a Region,
        arrangement: Arrangement,
        corner: [Value; 2],
        within: [Value; 2],
    ) -> Self {
        let position = [0, 1].map(|axis| b.add(corner[axis], within[axis]));
        let is_within = |axis: usize| b.ult(b.sub(position[axis], region.origin[axis]), region.size[axis]);
        let inside = if arrangement == Arrangement::Row { is_within(0) } else { b.and(is_within(0), is_within(1)) };
        Self { b, arrangement, position, first_x: corner[0], region, inside }
    }

    fn address(&self, surface: usize, format: Format, [x, y]: [Value; 2]) -> Value {
        let b = self.b;
        let surfaces = load_pointer(b, b.job(), field!(Destination, surfaces));
        let entry = (surface * size_of::<RawSurface>()) as u32;
        let stride = load_word(b, surfaces, entry + field!(RawSurface, stride));
        let offset = b.add(b.mul(y, stride), b.mul(x, format.bytes()));
        b.offset(load_pointer(b, surfaces, entry + field!(RawSurface, pixels)), offset)
    }

    /// The way to move several neighbours at once, when all lanes are inside the region and a pixel is one word.
    fn access_together(&self, surface: usize, format: Format) -> (MemoryAccess, Value) {
        let (pattern, position) = match self.arrangement {
            Arrangement::Row => (LanePattern::Contiguous, [self.first_x, self.position[1]]),
            Arrangement::Blocks => (LanePattern::QuadRows, self.position),
            Arrangement::Quads => (LanePattern::Pairs, self.position),
        };
        (create_access(surface, format).with_pattern(pattern), self.address(surface, format, position))
    }

    pub fn load(&self, surface: usize, format: Format) -> Components {
        let (b, Region { origin, size }) = (self.b, self.region);
        let singly = || -> Components {
            let clamp = |axis: usize| {
                b.add(b.umin(b.sub(self.position[axis], origin[axis]), b.sub(size[axis], 1)), origin[axis])
            };
            let address = self.address(surface, format, [clamp(0), clamp(1)]);
            (0..format.words() as u32)
                .map(|word| b.load(Ty::B32, create_access(surface, format), address, 4 * word))
                .collect()
        };
        if format.bytes() != 4 {
            return singly();
        }
        let together = || {
            let (access, address) = self.access_together(surface, format);
            [b.load(Ty::B32, access, address, 0)]
        };
        Components::from(b.branch(b.all(self.inside), together, || [singly()[0]]))
    }

    /// Stores in the lanes of `mask`, which are inside the region. Every lane must be active.
    pub fn store(&self, writes: &[Write], mask: Value) {
        let b = self.b;
        let singly = |one_word: bool| {
            b.when(mask, || {
                for Write { surface, format, words } in
                    writes.iter().filter(|write| (write.format.bytes() == 4) == one_word)
                {
                    let address = self.address(*surface, *format, self.position);
                    words
                        .iter()
                        .zip(0..)
                        .for_each(|(&word, n)| b.store(create_access(*surface, *format), address, 4 * n, word));
                }
            });
            []
        };
        let together = || {
            for Write { surface, format, words } in writes.iter().filter(|write| write.format.bytes() == 4) {
                let (access, address) = self.access_together(*surface, *format);
                b.store(access, address, 0, words[0]);
            }
            []
        };
        if writes.iter().any(|write| write.format.bytes() == 4) {
            b.branch(b.all(mask), together, || singly(true));
        }
        if writes.iter().any(|write| write.format.bytes() != 4) {
            singly(false);
        }
    }
}
