//! The functions on counters, memory and images, and those that join invocations (GLSL 4.60 §8.10 to §8.19).

use super::form::*;
use super::functions::intrinsic;
use super::texture::{count_axes, get_size_type, list_texture_kinds};
use super::{Availability, BuiltinFunction, ConstantArgument, Meaning, Setup, Signature, Stages, Visitor};
use crate::hir::Type;
use crate::language::Extension::*;
use crate::language::ScalarType::{Int, Int64, Uint, Uint64};
use crate::language::{NEVER, Requirement};
use crate::ops::AtomicOp::*;
use crate::ops::Intrinsic::{self, Atomic, GroupMemoryBarrier, ImageAtomic, MemoryBarrier};
use crate::ops::{Scalar, TextureKind};

pub fn visit_image_overloads(intrinsic: Intrinsic, setup: &Setup, arguments: Option<&[Type]>, visit: &mut Visitor<'_>) {
    const FLOAT_EXCHANGE: Requirement =
        Requirement::since(450, 320).or(&[ARB_ES3_1_compatibility, OES_shader_image_atomic]);
    let mut with = |kind: TextureKind| {
        let is_float_atomic = matches!(intrinsic, ImageAtomic(_)) && kind.scalar == Scalar::Float;
        let missing = if is_float_atomic { setup.check_requirement(FLOAT_EXCHANGE) } else { None };
        create_image_signature(intrinsic, kind).is_some_and(|signature| visit(&signature, missing))
    };
    _ = match arguments {
        None => list_texture_kinds().filter(|kind| !kind.shadow).any(with),
        Some(&[Type::Image(kind), ..]) => with(kind),
        Some(_) => false,
    };
}

fn create_image_signature(intrinsic: Intrinsic, kind: TextureKind) -> Option<Signature> {
    let (texel, component) = (Type::vector(kind.scalar, 4), Type::vector(kind.scalar, 1));
    let mut parameters = smallvec::SmallVec::from([Type::Image(kind)]);
    let (result, data): (Type, &[Type]) = match intrinsic {
        Intrinsic::ImageSize => return Some(Signature { result: get_size_type(kind), parameters, outputs: 0 }),
        Intrinsic::ImageSamples => {
            return kind.multisampled.then_some(Signature { result: Type::INT, parameters, outputs: 0 });
        }
        Intrinsic::ImageLoad => (texel, &[]),
        Intrinsic::ImageStore => (Type::Void, &[texel]),
        ImageAtomic(op) if op != Exchange && kind.scalar == Scalar::Float => return None,
        ImageAtomic(CompareSwap) => (component, &[component; 2]),
        _ => (component, &[component]),
    };
    parameters.push(Type::vector(Scalar::Int, (count_axes(kind) + u8::from(kind.arrayed)).min(3)));
    parameters.extend(kind.multisampled.then_some(Type::INT));
    parameters.extend(data);
    Some(Signature { result, parameters, outputs: 0 })
}

const fn image(name: &'static str, intrinsic: Intrinsic, availability: Availability) -> BuiltinFunction {
    function(name, Meaning::Image(intrinsic), availability, &[])
}

pub const fn unsupported(name: &'static str, availability: Availability, forms: &'static [Form]) -> BuiltinFunction {
    intrinsic(name, Intrinsic::Unsupported(name), availability, forms)
}

const COUNTERS: Availability = Availability::since(420, 310).or(&[ARB_shader_atomic_counters]);
const COUNTER_OPS: Availability = Availability::since(460, NEVER);
const COUNTER_OPS_ARB: Availability = Availability::with(&[ARB_shader_atomic_counter_ops]);
const MEMORY: Availability = Availability::since(430, 310).or(&[ARB_shader_storage_buffer_object, ARB_compute_shader]);
const IMAGES: Availability = Availability::since(420, 310).or(&[ARB_shader_image_load_store]);
const IMAGE_ATOMICS: Availability =
    Availability::since(420, 320).or(&[ARB_shader_image_load_store, OES_shader_image_atomic]);
const COMPUTE: Availability = Availability::since(430, 310).or(&[ARB_compute_shader]);
const BARRIER: Availability = Availability::since(400, 310)
    .or(&[ARB_compute_shader, ARB_tessellation_shader])
    .only(Stages::CONTROL.union(Stages::COMPUTE));
const GEOMETRY: Availability = Availability::ALWAYS.only(Stages::GEOMETRY);
const STREAMS: Availability = Availability::since(400, NEVER).or(&[ARB_gpu_shader5]).only(Stages::GEOMETRY);
const VOTES: Availability = Availability::since(460, NEVER);
const VOTES_ARB: Availability = Availability::with(&[ARB_shader_group_vote]);

const COUNTER: Pattern = Pattern::Fixed(Type::AtomicCounter);
const ATOMIC: u16 = just(Int) | just(Uint) | just(Int64) | just(Uint64);
pub const PROCEDURE: &[Form] = &[fixed(VOID, &[])];
pub const VOTE: &[Form] = &[fixed(BOOL, &[BOOL])];
const COUNTER_1: &[Form] = &[fixed(UINT, &[COUNTER])];
const COUNTER_2: &[Form] = &[fixed(UINT, &[COUNTER, UINT])];
const COUNTER_3: &[Form] = &[fixed(UINT, &[COUNTER, UINT, UINT])];
const MEMORY_2: &[Form] = &[form(ATOMIC, S, &[S, S]).over(Sizes::Scalar)];

#[rustfmt::skip]
pub static FUNCTIONS: &[BuiltinFunction] = &[
    intrinsic("barrier", Intrinsic::Barrier, BARRIER, PROCEDURE),
    intrinsic("memoryBarrier", MemoryBarrier, Availability::since(400, 310).or(&[ARB_shader_image_load_store, ARB_compute_shader]), PROCEDURE),
    intrinsic("memoryBarrierAtomicCounter", MemoryBarrier, COMPUTE, PROCEDURE),
    intrinsic("memoryBarrierBuffer", MemoryBarrier, MEMORY, PROCEDURE),
    intrinsic("memoryBarrierImage", MemoryBarrier, COMPUTE, PROCEDURE),
    intrinsic("memoryBarrierShared", GroupMemoryBarrier, COMPUTE.only(Stages::COMPUTE), PROCEDURE),
    intrinsic("groupMemoryBarrier", GroupMemoryBarrier, COMPUTE.only(Stages::COMPUTE), PROCEDURE),

    intrinsic("atomicAdd", Atomic(Add), MEMORY, MEMORY_2),
    intrinsic("atomicMin", Atomic(Min), MEMORY, MEMORY_2),
    intrinsic("atomicMax", Atomic(Max), MEMORY, MEMORY_2),
    intrinsic("atomicAnd", Atomic(And), MEMORY, MEMORY_2),
    intrinsic("atomicOr", Atomic(Or), MEMORY, MEMORY_2),
    intrinsic("atomicXor", Atomic(Xor), MEMORY, MEMORY_2),
    intrinsic("atomicExchange", Atomic(Exchange), MEMORY, MEMORY_2),
    intrinsic("atomicCompSwap", Atomic(CompareSwap), MEMORY, &[form(ATOMIC, S, &[S, S, S]).over(Sizes::Scalar)]),

    image("imageLoad", Intrinsic::ImageLoad, IMAGES),
    image("imageStore", Intrinsic::ImageStore, IMAGES),
    image("imageSize", Intrinsic::ImageSize, Availability::since(430, 310).or(&[ARB_shader_image_size])),
    image("imageSamples", Intrinsic::ImageSamples, Availability::since(450, NEVER).or(&[ARB_shader_texture_image_samples])),
    image("imageAtomicAdd", ImageAtomic(Add), IMAGE_ATOMICS),
    image("imageAtomicMin", ImageAtomic(Min), IMAGE_ATOMICS),
    image("imageAtomicMax", ImageAtomic(Max), IMAGE_ATOMICS),
    image("imageAtomicAnd", ImageAtomic(And), IMAGE_ATOMICS),
    image("imageAtomicOr", ImageAtomic(Or), IMAGE_ATOMICS),
    image("imageAtomicXor", ImageAtomic(Xor), IMAGE_ATOMICS),
    image("imageAtomicExchange", ImageAtomic(Exchange), IMAGE_ATOMICS),
    image("imageAtomicCompSwap", ImageAtomic(CompareSwap), IMAGE_ATOMICS),

    intrinsic("atomicCounter", Intrinsic::CounterLoad, COUNTERS, COUNTER_1),
    intrinsic("atomicCounterIncrement", Intrinsic::CounterIncrement, COUNTERS, COUNTER_1),
    intrinsic("atomicCounterDecrement", Intrinsic::CounterDecrement, COUNTERS, COUNTER_1),
    intrinsic("atomicCounterAdd", Atomic(Add), COUNTER_OPS, COUNTER_2),
    intrinsic("atomicCounterSubtract", Atomic(Subtract), COUNTER_OPS, COUNTER_2),
    intrinsic("atomicCounterMin", Atomic(Min), COUNTER_OPS, COUNTER_2),
    intrinsic("atomicCounterMax", Atomic(Max), COUNTER_OPS, COUNTER_2),
    intrinsic("atomicCounterAnd", Atomic(And), COUNTER_OPS, COUNTER_2),
    intrinsic("atomicCounterOr", Atomic(Or), COUNTER_OPS, COUNTER_2),
    intrinsic("atomicCounterXor", Atomic(Xor), COUNTER_OPS, COUNTER_2),
    intrinsic("atomicCounterExchange", Atomic(Exchange), COUNTER_OPS, COUNTER_2),
    intrinsic("atomicCounterCompSwap", Atomic(CompareSwap), COUNTER_OPS, COUNTER_3),
    intrinsic("atomicCounterAddARB", Atomic(Add), COUNTER_OPS_ARB, COUNTER_2),
    intrinsic("atomicCounterSubtractARB", Atomic(Subtract), COUNTER_OPS_ARB, COUNTER_2),
    intrinsic("atomicCounterMinARB", Atomic(Min), COUNTER_OPS_ARB, COUNTER_2),
    intrinsic("atomicCounterMaxARB", Atomic(Max), COUNTER_OPS_ARB, COUNTER_2),
    intrinsic("atomicCounterAndARB", Atomic(And), COUNTER_OPS_ARB, COUNTER_2),
    intrinsic("atomicCounterOrARB", Atomic(Or), COUNTER_OPS_ARB, COUNTER_2),
    intrinsic("atomicCounterXorARB", Atomic(Xor), COUNTER_OPS_ARB, COUNTER_2),
    intrinsic("atomicCounterExchangeARB", Atomic(Exchange), COUNTER_OPS_ARB, COUNTER_2),
    intrinsic("atomicCounterCompSwapARB", Atomic(CompareSwap), COUNTER_OPS_ARB, COUNTER_3),

    intrinsic("anyInvocation", Intrinsic::VoteAny, VOTES, VOTE),
    intrinsic("allInvocations", Intrinsic::VoteAll, VOTES, VOTE),
    intrinsic("allInvocationsEqual", Intrinsic::VoteEqual, VOTES, VOTE),
    intrinsic("anyInvocationARB", Intrinsic::VoteAny, VOTES_ARB, VOTE),
    intrinsic("allInvocationsARB", Intrinsic::VoteAll, VOTES_ARB, VOTE),
    intrinsic("allInvocationsEqualARB", Intrinsic::VoteEqual, VOTES_ARB, VOTE),

    unsupported("EmitVertex", GEOMETRY, PROCEDURE),
    unsupported("EndPrimitive", GEOMETRY, PROCEDURE),
    unsupported("EmitStreamVertex", STREAMS, &[fixed(VOID, &[INT])]).with_constant(ConstantArgument::Stream),
    unsupported("EndStreamPrimitive", STREAMS, &[fixed(VOID, &[INT])]).with_constant(ConstantArgument::Stream),
];
