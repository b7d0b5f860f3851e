//! The layout of a draw's context: the memory from which all stages of a program read their uniforms and descriptors.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::initial_state::get_initial_words;
use crate::frontend::Linked;
use crate::hir::{Field, Flags, Module, Packing, Storage, Type, Variable, VariableId};
use crate::language::Stage;
use crate::library::sampling::DESCRIPTOR_BYTES;
use crate::limits::{MAX_BUFFER_BYTES, MAX_CONTEXT_BYTES, MAX_REFLECTION_BYTES};
use crate::ops::{Scalar, Shape, TextureKind};
use crate::passes::find_live_variables;
use crate::state::Format;
use crate::state::{MipFilter, SamplerState};

/// Where the context holds the address of a `u32` that cancels the run when it is not zero.
pub const CANCEL_FLAG: u32 = 0;
/// A buffer's descriptor is its address, then its size in bytes as a `u32`. A bound buffer holds at least its block's
/// fixed part and at least one word, and less than 2 GiB.
pub const BUFFER_DESCRIPTOR_BYTES: u32 = 16;
pub const BUFFER_SIZE: u32 = 8;
/// About what one entry of the reflection takes besides its name.
const ENTRY_BYTES: usize = 256;

/// A scalar, vector or matrix of the default block, or an array of one. Its words lie in a row; `true` is not zero.
#[derive(Clone, Debug)]
pub struct Uniform {
    /// As OpenGL names it, without a last `[0]`: `lights[2].color`.
    pub name: String,
    pub shape: Shape,
    pub length: Option<u32>,
    pub offset: u32,
    /// Empty if it starts as zeros.
    pub initial: Vec<u32>,
    /// It holds the `subroutine_index` of a function of this stage.
    pub subroutine_of: Option<Stage>,
    /// The location that the source states for its first element.
    pub location: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpaqueKind {
    Sampler(TextureKind, SamplerState),
    Image(TextureKind, SamplerState),
    /// So many bytes into the counter buffer.
    Counter(u32),
}

impl OpaqueKind {
    /// All the state that code depends on: of an image, only the format.
    pub fn get_state(self) -> Option<SamplerState> {
        match self {
            Self::Sampler(_, state) => Some(state),
            Self::Image(_, state) => Some(SamplerState { format: state.format, ..SamplerState::default() }),
            Self::Counter(_) => None,
        }
    }
}

/// One sampler, image or atomic counter. Each element of an array is one.
#[derive(Clone, Debug)]
pub struct Opaque {
    pub name: String,
    pub kind: OpaqueKind,
    /// The uniform location that the source states.
    pub location: Option<u32>,
    pub binding: Option<u32>,
    /// Stands for it in SSA: the offset of its otherwise unused word among the uniforms.
    pub handle: u32,
    /// Of the texture, or of the counter's buffer.
    pub descriptor: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferKind {
    Uniform,
    Storage,
    Counters,
}

/// A block, one element of an array of blocks, or the atomic counters of one binding.
#[derive(Clone, Debug)]
pub struct Buffer {
    /// The block's name, with its subscripts. Counter buffers have none.
    pub name: String,
    pub kind: BufferKind,
    pub binding: Option<u32>,
    /// Up to the end of the last member that has a size.
    pub fixed_bytes: u32,
    /// With the padding that its layout asks for.
    pub padded_bytes: u32,
    pub descriptor: u32,
    /// Several if the stages declare different parts of their push constants, and none for counters.
    pub declarations: Vec<BlockDeclaration>,
}

#[derive(Clone, Copy, Debug)]
pub struct BlockDeclaration {
    pub stage: Stage,
    pub variable: VariableId,
    /// Earlier declarations describe the bytes before this offset.
    pub first_offset: u32,
}

/// Where a uniform's words or a block's descriptors start.
type Offsets = FxHashMap<(Stage, VariableId), u32>;

/// The layout, which all variants of a linked program share.
#[derive(Debug, Default)]
pub struct ResourceLayout {
    pub uniforms: Vec<Uniform>,
    /// Ordered by handle, each with its default state.
    pub opaques: Vec<Opaque>,
    pub buffers: Vec<Buffer>,
    offsets: Arc<Offsets>,
    size: u32,
    reflection_bytes: usize,
    /// With one element of an array that has no size.
    largest_block: u32,
}

/// What translation needs: the layout, with the sampler states of one variant.
#[derive(Debug)]
pub struct Resources {
    /// Ordered by handle.
    pub opaques: Vec<Opaque>,
    offsets: Arc<Offsets>,
}

impl Resources {
    /// Whether the result of a sampler among `descriptors`, which are sorted, depends on the level of detail.
    pub fn has_level_dependent_sampler(&self, descriptors: &[u32]) -> bool {
        self.opaques.iter().any(|opaque| {
            let OpaqueKind::Sampler(_, state) = opaque.kind else { return false };
            let has_levels = state.mip_filter != MipFilter::None || state.min_filter != state.mag_filter;
            has_levels && descriptors.binary_search(&opaque.descriptor).is_ok()
        })
    }

    pub fn offset_of(&self, stage: Stage, variable: VariableId) -> Option<u32> {
        self.offsets.get(&(stage, variable)).copied()
    }
}

impl ResourceLayout {
    /// Each of `programs` has its own resources, even where their names are equal, and lists them after the previous
    /// program's.
    pub fn new(programs: &[Arc<Linked>]) -> Self {
        let mut layout = Self { size: CANCEL_FLAG + 8, ..Self::default() };
        let mut offsets = Offsets::default();
        let mut taken_names = FxHashSet::default();
        for linked in programs {
            let mut by_identity = FxHashMap::default();
            for module in &linked.modules {
                for (id, variable) in &module.variables {
                    let Some(name) = module.interface_name(id).filter(|_| is_resource(variable)) else { continue };
                    let (stage, qualifiers) = (module.stage, variable.qualifiers);
                    let block = module.types.block(variable.ty);
                    let is_subroutine = matches!(module.types.innermost(variable.ty), Type::Subroutine(_));
                    let is_storage_block = block.map(|_| variable.storage == Storage::Buffer);
                    let key = (linked.name(name), is_storage_block, is_subroutine.then_some(stage));
                    let is_push_constant = qualifiers.flags.contains(Flags::PUSH_CONSTANT);
                    // In Vulkan GLSL, stages may give one name to different resources, whose types need not agree.
                    let identity = (key, qualifiers.set.unwrap_or(0), qualifiers.binding, is_push_constant);
                    let declaration = block.map(|_| BlockDeclaration { stage, variable: id, first_offset: 0 });
                    let mut walk = Walk::new(&mut layout, linked, module, variable);
                    let offset = if let Some(&offset) = by_identity.get(&identity) {
                        if let Some(declaration) = declaration.filter(|_| is_push_constant) {
                            walk.extend_push_constants(offset, declaration);
                        }
                        offset
                    } else {
                        let name = linked.name(name);
                        let name = if taken_names.insert(key) { name.to_owned() } else { format!("{stage}.{name}") };
                        let offset = walk.declare(name, declaration);
                        by_identity.insert(identity, offset);
                        offset
                    };
                    offsets.insert((stage, id), offset);
                }
            }
        }
        layout.offsets = Arc::new(offsets);
        // `Op::Lookup` reads 16 words from any uniform.
        layout.reserve(64);
        layout
    }

    /// `find_state` returns the state of the sampler or image with a name, unless it keeps its default.
    pub fn specialize(&self, find_state: impl Fn(&str) -> Option<SamplerState>) -> Resources {
        let mut opaques = self.opaques.clone();
        for opaque in &mut opaques {
            if let OpaqueKind::Sampler(_, state) | OpaqueKind::Image(_, state) = &mut opaque.kind {
                *state = find_state(&opaque.name).unwrap_or(*state);
            }
        }
        Resources { opaques, offsets: self.offsets.clone() }
    }

    /// The sorted descriptors of the textures and buffers that code reachable from the `main` of `module` names.
    pub fn find_live_descriptors(&self, module: &Module) -> Vec<u32> {
        let mut descriptors = Vec::new();
        if self.opaques.is_empty() && self.buffers.is_empty() {
            return descriptors;
        }
        for id in find_live_variables(module).iter() {
            let Some(&start) = self.offsets.get(&(module.stage, id)) else { continue };
            let ty = module.variables[id].ty;
            if module.types.block(ty).is_some() {
                let elements = 0..module.types.element_count(ty);
                descriptors.extend(elements.map(|index| start + index * BUFFER_DESCRIPTOR_BYTES));
            } else {
                let opaques = self.get_opaques(start..start + 4 * flat_words(module, ty));
                descriptors.extend(opaques.iter().map(|opaque| opaque.descriptor));
            }
        }
        descriptors.sort_unstable();
        descriptors
    }

    fn get_opaques(&self, handles: Range<u32>) -> &[Opaque] {
        let find_index = |handle| self.opaques.partition_point(|opaque| opaque.handle < handle);
        &self.opaques[find_index(handles.start)..find_index(handles.end)]
    }

    /// The context with the uniforms' initial values, without room for the preambles' results.
    pub fn create_context(&self) -> Vec<u8> {
        let mut context = vec![0; self.size as usize];
        for uniform in &self.uniforms {
            let initial = bytemuck::cast_slice(&uniform.initial);
            context[uniform.offset as usize..][..initial.len()].copy_from_slice(initial);
        }
        context
    }

    /// Gives the offset, a multiple of 8, of so many more bytes.
    pub fn reserve(&mut self, bytes: u32) -> u32 {
        let offset = self.size;
        self.size = offset.saturating_add(bytes).saturating_add(7) & !7;
        offset
    }

    pub fn size(&self) -> u32 {
        self.size
    }

    /// What exceeds its limit, and that limit in bytes. The lists are then incomplete.
    pub fn excess(&self) -> Option<(&'static str, usize)> {
        let sizes = [
            ("the size of a block", self.largest_block as usize, MAX_BUFFER_BYTES),
            ("the size of the uniforms", self.size as usize, MAX_CONTEXT_BYTES),
            (
                "the size of the list of uniforms, textures and block members",
                self.reflection_bytes,
                MAX_REFLECTION_BYTES,
            ),
        ];
        sizes.into_iter().find(|&(_, size, limit)| size > limit).map(|(what, _, limit)| (what, limit))
    }

    fn add_buffer(&mut self, buffer: Buffer) -> u32 {
        let descriptor = self.reserve(BUFFER_DESCRIPTOR_BYTES);
        self.buffers.push(Buffer { descriptor, ..buffer });
        descriptor
    }

    fn counter_buffer(&mut self, binding: Option<u32>, end: u32) -> u32 {
        let kind = BufferKind::Counters;
        if let Some(buffer) = self.buffers.iter_mut().find(|buffer| (buffer.kind, buffer.binding) == (kind, binding)) {
            buffer.fixed_bytes = buffer.fixed_bytes.max(end);
            buffer.padded_bytes = buffer.fixed_bytes;
            return buffer.descriptor;
        }
        self.add_buffer(Buffer {
            name: String::new(),
            kind,
            binding,
            fixed_bytes: end,
            padded_bytes: end,
            descriptor: 0,
            declarations: Vec::new(),
        })
    }
}

fn is_resource(variable: &Variable) -> bool {
    matches!(variable.storage, Storage::Uniform | Storage::Buffer)
}

/// The format that the `layout` of `variable` names, or else the one that suits `kind`.
fn get_default_state(kind: TextureKind, variable: &Variable) -> SamplerState {
    let usual_format = match kind.scalar {
        _ if kind.shadow => Format::Depth32F,
        Scalar::Int => Format::Rgba32I,
        Scalar::Uint => Format::Rgba32Ui,
        _ => Format::Rgba8,
    };
    SamplerState { format: variable.qualifiers.format.unwrap_or(usual_format), ..SamplerState::default() }
}

/// How many words a value takes when its components lie in a row.
pub fn flat_words(module: &Module, ty: Type) -> u32 {
    let types = &module.types;
    if !types.contents(ty).contains(crate::hir::Contents::DOUBLE) {
        return types.components(ty).try_into().unwrap_or(u32::MAX);
    }
    match types.innermost(ty) {
        Type::Struct(id) => {
            let fields = types.structs[id].fields.iter().map(|field| flat_words(module, field.ty));
            fields.fold(0, u32::saturating_add).saturating_mul(types.element_count(ty))
        }
        _ => types.components(ty).saturating_mul(2).try_into().unwrap_or(u32::MAX),
    }
}

/// Lists the parts of one variable.
struct Walk<'a> {
    resources: &'a mut ResourceLayout,
    linked: &'a Linked,
    module: &'a Module,
    variable: &'a Variable,
    /// The uniform location of the next part, if the variable states one.
    next_location: Option<u32>,
    /// Counts blocks and opaque parts, which take consecutive bindings.
    element: u32,
}

struct Cursor<'a> {
    offset: u32,
    initial: &'a [u64],
    block: Option<BlockDeclaration>,
}

impl<'a> Walk<'a> {
    fn new(resources: &'a mut ResourceLayout, linked: &'a Linked, module: &'a Module, variable: &'a Variable) -> Self {
        Self { resources, linked, module, variable, next_location: variable.qualifiers.location, element: 0 }
    }

    fn take_locations(&mut self, count: u32) -> Option<u32> {
        let first = self.next_location?;
        self.next_location = Some(first.saturating_add(count));
        Some(first)
    }

    fn declare(&mut self, mut name: String, block: Option<BlockDeclaration>) -> u32 {
        let words = if block.is_some() { 0 } else { flat_words(self.module, self.variable.ty) };
        let offset = self.resources.reserve(words.saturating_mul(4));
        let initial = self.variable.value.map_or(&[][..], |range| self.module.constant(range));
        self.part(&mut name, self.variable.ty, &mut Cursor { offset, initial, block });
        offset
    }

    fn part(&mut self, name: &mut String, ty: Type, cursor: &mut Cursor) {
        let (types, prefix) = (&self.module.types, name.len());
        let array = types.as_array(ty);
        match (array.map_or(ty, |array| array.element), array) {
            _ if self.resources.excess().is_some() => {}
            (Type::Numeric(shape), _) => self.uniform(name, shape, array.and_then(|array| array.length), false, cursor),
            (Type::Subroutine(_), _) => {
                let shape = Shape::vector(Scalar::Uint, 1);
                self.uniform(name, shape, array.and_then(|array| array.length), true, cursor);
            }
            (element, Some(array)) => {
                for index in 0..array.length.unwrap_or(0) {
                    let _ = write!(name, "[{index}]");
                    self.part(name, element, cursor);
                    name.truncate(prefix);
                    if self.resources.excess().is_some() {
                        return;
                    }
                }
            }
            (Type::Struct(_), _) if cursor.block.is_some() => self.block(name, ty, cursor),
            (Type::Struct(id), _) => {
                for field in &types.structs[id].fields {
                    name.extend([".", self.linked.name(field.name)]);
                    self.part(name, field.ty, cursor);
                    name.truncate(prefix);
                }
            }
            _ => self.opaque(name, ty, cursor),
        }
    }

    /// Counts an entry of the reflection, and gives its name.
    fn list(&mut self, name: &str) -> String {
        self.resources.reflection_bytes += ENTRY_BYTES + name.len();
        name.to_owned()
    }

    fn member_bytes(&self, ty: Type) -> usize {
        let types = &self.module.types;
        let Type::Struct(id) = types.innermost(ty) else { return 0 };
        let bytes = |field: &Field| ENTRY_BYTES + self.linked.name(field.name).len() + self.member_bytes(field.ty);
        types.structs[id].fields.iter().map(bytes).sum()
    }

    fn uniform(&mut self, name: &str, shape: Shape, length: Option<u32>, is_subroutine: bool, cursor: &mut Cursor) {
        let (components, words) = (shape.components() as u32 * length.unwrap_or(1), shape.scalar.words());
        let bits = cursor.initial.split_off(..components as usize).unwrap_or_default();
        let initial = match self.variable.is_predeclared() {
            // The name may start with that of a stage.
            true => {
                get_initial_words(&name[name.find("gl_").unwrap_or(0)..], shape).repeat(length.unwrap_or(1) as usize)
            }
            false => bits.iter().flat_map(|bits| (0..words).map(move |n| (bits >> (32 * n)) as u32)).collect(),
        };
        let (name, subroutine_of) = (self.list(name), is_subroutine.then_some(self.module.stage));
        let location = self.take_locations(length.unwrap_or(1));
        self.resources.uniforms.push(Uniform {
            name,
            shape,
            length,
            offset: cursor.offset,
            initial,
            subroutine_of,
            location,
        });
        cursor.offset += 4 * words * components;
    }

    fn next_binding(&mut self) -> Option<u32> {
        self.element += 1;
        self.variable.qualifiers.binding.map(|first| first.saturating_add(self.element - 1))
    }

    /// Counts a block against the limits, and returns the size of its fixed part without and with padding.
    fn measure_block(&mut self, ty: Type) -> (u32, u32) {
        let (types, packing) = (&self.module.types, self.variable.qualifiers.packing);
        let fields = types.block(ty).into_iter().flat_map(|id| types.placed_fields(id, packing, false));
        let fixed_bytes = fields.map(|(offset, extent)| offset.saturating_add(extent.size)).max().unwrap_or(0);
        let last = types.block(ty).and_then(|id| types.structs[id].fields.last());
        let element_bytes = last.and_then(|field| {
            let array = types.as_array(field.ty).filter(|array| array.length.is_none())?;
            Some(types.array_stride(array.element, packing, field.qualifiers.row_major))
        });
        let alignment = if packing == Packing::Std140 && element_bytes.is_none() { 16 } else { 1 };
        let padded_bytes = fixed_bytes.checked_next_multiple_of(alignment).unwrap_or(u32::MAX);
        let bytes = padded_bytes.saturating_add(element_bytes.unwrap_or(0));
        self.resources.largest_block = self.resources.largest_block.max(bytes);
        self.resources.reflection_bytes += self.member_bytes(ty);
        (fixed_bytes, padded_bytes)
    }

    /// Makes the buffer at `descriptor` hold this stage's push constants too, which the linker does not compare.
    fn extend_push_constants(&mut self, descriptor: u32, declaration: BlockDeclaration) {
        let (fixed_bytes, padded_bytes) = self.measure_block(self.variable.ty);
        if let Some(buffer) = self.resources.buffers.iter_mut().find(|buffer| buffer.descriptor == descriptor) {
            buffer.declarations.push(BlockDeclaration { first_offset: buffer.fixed_bytes, ..declaration });
            buffer.fixed_bytes = buffer.fixed_bytes.max(fixed_bytes);
            buffer.padded_bytes = buffer.padded_bytes.max(padded_bytes);
        }
    }

    fn block(&mut self, name: &str, ty: Type, cursor: &Cursor) {
        let kind = if self.variable.storage == Storage::Buffer { BufferKind::Storage } else { BufferKind::Uniform };
        let (fixed_bytes, padded_bytes) = self.measure_block(ty);
        let (name, binding) = (self.list(name), self.next_binding());
        self.resources.add_buffer(Buffer {
            name,
            kind,
            binding,
            fixed_bytes,
            padded_bytes,
            descriptor: 0,
            declarations: cursor.block.into_iter().collect(),
        });
    }

    fn opaque(&mut self, name: &str, ty: Type, cursor: &mut Cursor) {
        let (handle, qualifiers) = (cursor.offset, self.variable.qualifiers);
        cursor.offset += 4;
        let (kind, binding, descriptor) = match ty {
            Type::Sampler(kind) | Type::Image(kind) => {
                let state = get_default_state(kind, self.variable);
                let descriptor = self.resources.reserve(DESCRIPTOR_BYTES);
                let opaque = if ty == Type::Image(kind) { OpaqueKind::Image } else { OpaqueKind::Sampler };
                (opaque(kind, state), self.next_binding(), descriptor)
            }
            Type::AtomicCounter => {
                let offset = qualifiers.offset.unwrap_or(0).saturating_add(4 * self.element);
                self.element += 1;
                let descriptor = self.resources.counter_buffer(qualifiers.binding, offset.saturating_add(4));
                (OpaqueKind::Counter(offset), qualifiers.binding, descriptor)
            }
            _ => return,
        };
        let name = self.list(name);
        let location = self.take_locations(1);
        self.resources.opaques.push(Opaque { name, kind, location, binding, handle, descriptor });
    }
}
