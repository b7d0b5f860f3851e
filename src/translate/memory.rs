//! Reading and writing lvalues.

use smallvec::SmallVec;

use super::Shader;
use super::lvalue::{Lvalue, Offset, PrivateArray, StorageClass, for_each_scalar};
use crate::hir::{ConstantRange, Type};
use crate::library::ty_of;
use crate::limits::MAX_INLINED_SIZE;
use crate::ops::Scalar;
use crate::ssa::{Components, LanePattern, MemoryAccess, Ty, Value};

/// One component of an lvalue, at a distance from the lvalue's start in its storage class's unit.
#[derive(Clone, Copy)]
struct Location {
    /// `None` for an opaque component.
    scalar: Option<Scalar>,
    at: u32,
}

type Locations = SmallVec<Location, 4>;

impl Shader<'_> {
    fn locations(&mut self, lvalue: &Lvalue) -> Locations {
        let mut locations = Locations::new();
        if matches!(lvalue.storage_class, StorageClass::Buffer(..) | StorageClass::Blocks(_)) {
            let whole = Lvalue { swizzle: None, offset: Offset::default(), ..lvalue.clone() };
            self.add_buffer_locations(whole, &mut locations);
        } else {
            let in_words =
                matches!(lvalue.storage_class, StorageClass::Private(_) | StorageClass::Uniform | StorageClass::Shared);
            let mut at = 0;
            for_each_scalar(self.module, lvalue.ty, &mut |scalar| {
                locations.push(Location { scalar, at });
                at += scalar.filter(|_| in_words).map_or(1, Scalar::words);
            });
        }
        self.work += locations.len();
        match lvalue.swizzle {
            Some((components, length)) => {
                components[..length.into()].iter().map(|&n| locations[usize::from(n)]).collect()
            }
            None => locations,
        }
    }

    fn add_buffer_locations(&mut self, lvalue: Lvalue, locations: &mut Locations) {
        let count = match lvalue.ty {
            Type::Numeric(shape) if shape.components() == 1 => {
                return locations.push(Location { scalar: Some(shape.scalar), at: lvalue.offset.start });
            }
            Type::Struct(id) => {
                let fields = self.module.types.structs[id].fields.len();
                return (0..fields)
                    .for_each(|field| self.add_buffer_locations(self.field(lvalue.clone(), field), locations));
            }
            Type::Numeric(shape) => u32::from(if shape.is_matrix() { shape.columns } else { shape.rows }),
            ty => self.module.types.as_array(ty).and_then(|array| array.length).unwrap_or(0),
        };
        for index in 0..count {
            let element = self.element(lvalue.clone(), self.b.value(index));
            self.add_buffer_locations(element, locations);
        }
    }

    /// Counts a value that is too large to handle component by component as more work than is allowed.
    fn count_if_huge(&mut self, ty: Type) {
        if self.module.types.components(ty) > MAX_INLINED_SIZE {
            self.work = usize::MAX / 2;
        }
    }

    pub(super) fn load(&mut self, lvalue: &Lvalue) -> Components {
        let b = self.b;
        self.count_if_huge(lvalue.ty);
        if let Some(values) = self.get_placeholder(lvalue.ty) {
            return values;
        } else if let (StorageClass::Blocks(_), Type::Struct(id)) = (&lvalue.storage_class, lvalue.ty) {
            let fields = 0..self.module.types.structs[id].fields.len();
            return fields.flat_map(|field| self.load(&self.field(lvalue.clone(), field))).collect();
        }
        let (locations, offset) = (self.locations(lvalue), &lvalue.offset);
        match &lvalue.storage_class {
            StorageClass::Registers(first) => self.choose(offset, &locations, |_, at| b.get(first.plus(at))),
            StorageClass::Values(values) => {
                // A subscript takes a few steps for each element, even when they all turn out to be there already.
                self.work += 4 * values.len() * offset.subscripts.len();
                self.choose(offset, &locations, |_, at| values[at])
            }
            &StorageClass::Constant(range) if offset.subscripts.is_empty() => {
                let bits = self.module.constant(range);
                self.choose(offset, &locations, |ty, at| b.constant(ty, bits[at]))
            }
            &StorageClass::Constant(range) => self.load_from_table(range, offset, &locations),
            &StorageClass::Private(PrivateArray { start, access, initialized_lanes }) => {
                self.join_words(&locations, 1, |at| {
                    let word = b.load(Ty::B32, access, self.private_address(start, offset, at), 0);
                    b.select(initialized_lanes, word, 0)
                })
            }
            StorageClass::Uniform => {
                let mut values = self.join_words(&locations, 1, |at| self.uniform_word(b.context(), offset, at));
                // An opaque value is its own offset.
                for (value, location) in
                    values.iter_mut().zip(&locations).filter(|(_, location)| location.scalar.is_none())
                {
                    *value = b.add(self.variable_part(offset, 4), 4 * (offset.start + location.at));
                }
                values
            }
            StorageClass::Shared => {
                let address = self.shared_address(offset);
                let access = lvalue.access.with_pattern(if self.settings.optimize {
                    LanePattern::LikelyNear
                } else {
                    LanePattern::Gather
                });
                self.join_words(&locations, 1, |at| b.load(Ty::B32, access, address, 4 * (offset.start + at)))
            }
            StorageClass::Buffer(layout, descriptors) => self.for_each_buffer(descriptors, |this, buffer| {
                this.join_words(&locations, 4, |at| {
                    let (address, displacement) = this.buffer_address(buffer, lvalue, at);
                    let word = match layout.writable {
                        true => b.load(Ty::B32, this.choose_access(lvalue, 4), address, displacement),
                        false => {
                            this.as_uniform(b.load_invariant(Ty::B32, MemoryAccess::CONSTANT, address, displacement))
                        }
                    };
                    b.select(lvalue.in_bounds, word, 0)
                })
            }),
            StorageClass::Blocks(_) => unreachable!("an array of blocks is not a value"),
        }
    }

    pub(super) fn store(&mut self, lvalue: &Lvalue, values: &[Value]) {
        let (b, offset) = (self.b, &lvalue.offset);
        self.count_if_huge(lvalue.ty);
        if self.is_oversized() {
            return;
        }
        let locations = self.locations(lvalue);
        match &lvalue.storage_class {
            StorageClass::Registers(first) => {
                for (chosen, start) in self.alternatives(offset) {
                    for (location, &value) in locations.iter().zip(values) {
                        let variable = first.plus((start + location.at) as usize);
                        b.set(
                            variable,
                            if chosen == Value::TRUE { value } else { b.select(chosen, value, b.get(variable)) },
                        );
                    }
                }
            }
            &StorageClass::Private(PrivateArray { start, access, .. }) => {
                self.split_words(&locations, values, 1, |at, word| {
                    b.store(access, self.private_address(start, offset, at), 0, word);
                })
            }
            StorageClass::Shared => {
                let address = self.shared_address(offset);
                self.split_words(&locations, values, 1, |at, word| {
                    b.store(self.choose_access(lvalue, 1), address, 4 * (offset.start + at), word)
                });
            }
            StorageClass::Buffer(_, descriptors) => {
                self.for_each_buffer(descriptors, |this, buffer| {
                    b.when(b.and(this.alive(), lvalue.in_bounds), || {
                        let address = b.offset(buffer, this.variable_part(offset, 1));
                        this.split_words(&locations, values, 4, |at, word| {
                            b.store(this.choose_access(lvalue, 4), address, offset.start + at, word)
                        });
                    });
                    Components::new()
                });
            }
            _ => unreachable!("the front end rejects writes to what is read-only"),
        }
    }

    /// Applies an atomic to the word at an lvalue in a buffer or in shared memory.
    pub(super) fn update(&mut self, lvalue: &Lvalue, atomic: impl Fn(Value) -> Value) -> Components {
        let (b, offset) = (self.b, &lvalue.offset);
        let at = offset.start + self.locations(lvalue)[0].at;
        let StorageClass::Buffer(_, descriptors) = &lvalue.storage_class else {
            return [atomic(b.offset(self.shared_address(offset), 4 * at))].into();
        };
        self.for_each_buffer(descriptors, |this, buffer| {
            let address = b.offset(buffer, b.add(this.variable_part(offset, 1), at));
            b.branch(b.and(this.alive(), lvalue.in_bounds), || [atomic(address)], || [Value::ZERO])[..].into()
        })
    }

    /// Reads components that are values already.
    fn choose(&self, offset: &Offset, locations: &[Location], read: impl Fn(Ty, usize) -> Value) -> Components {
        let b = self.b;
        let read = |location: &Location, start: u32| {
            read(location.scalar.map_or(Ty::B32, ty_of), (start + location.at) as usize)
        };
        if offset.subscripts.is_empty() {
            return locations.iter().map(|location| read(location, offset.start)).collect();
        }
        let alternatives = self.alternatives(offset);
        let choose = |location| {
            let values: Components = alternatives.iter().map(|&(_, start)| read(location, start)).collect();
            let word = |&value| b.as_constant(value).filter(|_| b.ty(value) == Ty::B32).map(|bits| bits as u32);
            match (&offset.subscripts[..], values.iter().map(word).collect::<Option<Vec<u32>>>()) {
                ([only], Some(words)) if words.len() > 3 && location.scalar.is_some() => {
                    self.fixed_word(b.table(&words), 0, only.index, only.count)
                }
                _ => {
                    let pairs = alternatives.iter().zip(&values).skip(1);
                    pairs.fold(values[0], |rest, (&(chosen, _), &value)| b.select(chosen, value, rest))
                }
            }
        };
        locations.iter().map(choose).collect()
    }

    /// Word `start + index` of fixed memory, where `index` is below `count`.
    fn fixed_word(&self, base: Value, start: u32, index: Value, count: u32) -> Value {
        let b = self.b;
        match count {
            ..=16 => b.lookup(base, 4 * start, index),
            _ => b.load_invariant(Ty::B32, MemoryAccess::CONSTANT, b.offset(base, b.shl(index, 2)), 4 * start),
        }
    }

    fn fixed_word_at(&self, base: Value, offset: &Offset, at: u32) -> Value {
        let reach: u32 = offset.subscripts.iter().map(|subscript| (subscript.count - 1) * subscript.stride).sum();
        self.fixed_word(base, offset.start + at, self.variable_part(offset, 1), reach + 1)
    }

    fn uniform_word(&self, base: Value, offset: &Offset, at: u32) -> Value {
        self.as_uniform(self.fixed_word_at(base, offset, at))
    }

    fn as_uniform(&self, word: Value) -> Value {
        if self.settings.optimize { word } else { self.b.vary(word) }
    }

    /// The table has the low word of every component, and then the high word of every component if any is a double.
    fn load_from_table(&mut self, range: ConstantRange, offset: &Offset, locations: &[Location]) -> Components {
        let (b, bits) = (self.b, self.module.constant(range));
        let mut table = |shift: u32| {
            let words = || b.table(&bits.iter().map(|bits| (bits >> shift) as u32).collect::<Vec<_>>());
            *self.tables.entry((range.start, range.length, shift)).or_insert_with(words)
        };
        let low = table(0);
        let high = locations.iter().any(|location| location.scalar == Some(Scalar::Double)).then(|| table(32));
        let component =
            |location: &Location| match (location.scalar, high, self.fixed_word_at(low, offset, location.at)) {
                (Some(Scalar::Double), Some(high), word) => b.pack(word, self.fixed_word_at(high, offset, location.at)),
                (Some(Scalar::Bool), _, word) => b.ne(word, 0),
                (_, _, word) => word,
            };
        locations.iter().map(component).collect()
    }

    /// Makes components from words, which lie `step` apart.
    fn join_words(&self, locations: &[Location], step: u32, word: impl Fn(u32) -> Value) -> Components {
        let component = |&Location { scalar, at }| match scalar {
            Some(Scalar::Double) => self.b.pack(word(at), word(at + step)),
            Some(Scalar::Bool) => self.b.ne(word(at), 0),
            _ => word(at),
        };
        locations.iter().map(component).collect()
    }

    fn split_words(&self, locations: &[Location], values: &[Value], step: u32, write: impl Fn(u32, Value)) {
        for (&Location { scalar, at }, &value) in locations.iter().zip(values) {
            match scalar {
                Some(Scalar::Double) => {
                    write(at, self.b.low(value));
                    write(at + step, self.b.high(value));
                }
                Some(Scalar::Bool) => write(at, self.b.select(value, 1, 0)),
                _ => write(at, value),
            }
        }
    }

    fn private_address(&self, start: u32, offset: &Offset, at: u32) -> Value {
        self.b.private_address(start, offset.start + at, self.variable_part(offset, 1))
    }

    /// An index into an array of single words usually grows by one from lane to lane. `word` is a word's size.
    fn choose_access(&self, lvalue: &Lvalue, word: u32) -> MemoryAccess {
        let is_dense = lvalue.offset.subscripts.last().is_some_and(|subscript| subscript.stride == word);
        if is_dense && self.settings.optimize {
            lvalue.access.with_pattern(LanePattern::LikelyContiguous)
        } else {
            lvalue.access
        }
    }

    fn shared_address(&self, offset: &Offset) -> Value {
        let shared = self.environment.shared.expect("a stage with shared variables provides their memory");
        self.b.offset(shared, self.variable_part(offset, 4))
    }

    /// An address that is safe to load from, and a displacement.
    fn buffer_address(&self, buffer: Value, lvalue: &Lvalue, at: u32) -> (Value, u32) {
        let (b, bytes) = (self.b, self.variable_part(&lvalue.offset, 1));
        match lvalue.in_bounds {
            Value::TRUE => (b.offset(buffer, bytes), lvalue.offset.start + at),
            in_bounds => (b.offset(buffer, b.select(in_bounds, b.add(bytes, lvalue.offset.start + at), 0)), 0),
        }
    }

    fn for_each_buffer(&mut self, descriptors: &Offset, access: impl Fn(&Self, Value) -> Components) -> Components {
        let (b, alternatives) = (self.b, self.alternatives(descriptors));
        self.used_descriptors.extend(alternatives.iter().map(|&(_, descriptor)| descriptor));
        let address = |descriptor| b.load_invariant(Ty::Pointer, MemoryAccess::CONSTANT, b.context(), descriptor);
        self.dispatch(&alternatives, |descriptor| access(self, address(descriptor)))
    }

    /// Runs `access` on each alternative in the lanes that chose it. An address is the same in all lanes, and sampling
    /// is specialized, so an index into an array of blocks or samplers takes a branch for each element.
    pub(super) fn dispatch<T: Copy>(
        &self,
        alternatives: &[(Value, T)],
        access: impl Fn(T) -> Components,
    ) -> Components {
        let b = self.b;
        if let [(_, only)] = alternatives {
            return access(*only);
        }
        let mut results = Components::new();
        for &(chosen, alternative) in alternatives {
            results = b.replace_if(chosen, &results, || access(alternative));
            if self.is_oversized() {
                break;
            }
        }
        results
    }
}
