//! The functions of Vulkan GLSL and its extensions. They are checked, but cannot run.

use super::ConstantArgument::ClusterSize;
use super::form::Pattern::{Exactly, Of};
use super::form::*;
use super::resources::{PROCEDURE, VOTE, unsupported};
use super::texture::list_texture_kinds;
use super::{Availability, BuiltinFunction, Meaning, Signature, Stages, Visitor};
use crate::hir::{Type, VulkanType};
use crate::language::Extension::*;
use crate::language::Requirement;
use crate::language::ScalarType::*;
use crate::ops::Dimension;

pub fn visit_subpass_overloads(visit: &mut Visitor<'_>) {
    _ = list_texture_kinds().filter(|kind| kind.dimension == Dimension::D2 && !kind.arrayed && !kind.shadow).any(
        |kind| {
            let mut parameters = smallvec::SmallVec::from([Type::Vulkan(VulkanType::SubpassInput(kind))]);
            parameters.extend(kind.multisampled.then_some(Type::INT));
            visit(&Signature { result: Type::vector(kind.scalar, 4), parameters, outputs: 0 }, None)
        },
    );
}

const BASIC: Availability = Availability::with(&[KHR_shader_subgroup_basic]);
const VOTES: Availability = Availability::with(&[KHR_shader_subgroup_vote]);
const BALLOT: Availability = Availability::with(&[KHR_shader_subgroup_ballot]);
const ARITHMETIC: Availability = Availability::with(&[KHR_shader_subgroup_arithmetic]);
const CLUSTERED: Availability = Availability::with(&[KHR_shader_subgroup_clustered]);
const SHUFFLE: Availability = Availability::with(&[KHR_shader_subgroup_shuffle]);
const RELATIVE: Availability = Availability::with(&[KHR_shader_subgroup_shuffle_relative]);
const QUAD: Availability = Availability::with(&[KHR_shader_subgroup_quad]);
const INT64: Availability = Availability::with(&[EXT_shader_explicit_arithmetic_types_int64, ARB_gpu_shader_int64]);
const INT16: Availability = Availability::with(&[EXT_shader_explicit_arithmetic_types_int16]);
const FLOAT16: Availability = Availability::with(&[EXT_shader_explicit_arithmetic_types_float16]);
const SIZED: Availability = Availability::with(&[
    EXT_shader_explicit_arithmetic_types_int8,
    EXT_shader_explicit_arithmetic_types_int16,
    EXT_shader_explicit_arithmetic_types_int32,
    EXT_shader_explicit_arithmetic_types_int64,
]);

const MASK: Pattern = Exactly(Uint, 4);
const MOVE: &[Form] = &[form(ANY, G, &[G])];
const MOVE_BY: &[Form] = &[form(ANY, G, &[G, UINT])];
const COUNT: &[Form] = &[fixed(UINT, &[MASK])];
const NUMBERS: &[Form] = &[form(REAL | INTEGER, G, &[G])];
const BITS: &[Form] = &[form(INTEGER | BOOLEAN, G, &[G])];
const NUMBER_CLUSTERS: &[Form] = &[form(REAL | INTEGER, G, &[G, UINT])];
const BIT_CLUSTERS: &[Form] = &[form(INTEGER | BOOLEAN, G, &[G, UINT])];

/// The overloads of a function that regroups bits: the scalar type and length of each argument, and of its result.
macro_rules! regroup {
    ($($from:ident $from_length:literal => $to:ident $to_length:literal),*) => {
        &[$(fixed(Exactly($to, $to_length), &[Exactly($from, $from_length)])),*]
    };
}

#[rustfmt::skip]
pub static FUNCTIONS: &[BuiltinFunction] = &[
    function("subpassLoad", Meaning::SubpassLoad, Availability::new(Requirement::VULKAN).only(Stages::FRAGMENT), &[]),
    function("debugPrintfEXT", Meaning::Printf, Availability::with(&[EXT_debug_printf]), &[]),

    unsupported("subgroupBarrier", BASIC, PROCEDURE),
    unsupported("subgroupMemoryBarrier", BASIC, PROCEDURE),
    unsupported("subgroupMemoryBarrierBuffer", BASIC, PROCEDURE),
    unsupported("subgroupMemoryBarrierImage", BASIC, PROCEDURE),
    unsupported("subgroupMemoryBarrierShared", BASIC.only(Stages::COMPUTE), PROCEDURE),
    unsupported("subgroupElect", BASIC, &[fixed(BOOL, &[])]),
    unsupported("subgroupAll", VOTES, VOTE),
    unsupported("subgroupAny", VOTES, VOTE),
    unsupported("subgroupAllEqual", VOTES, &[form(ANY, BOOL, &[G])]),
    unsupported("subgroupBroadcast", BALLOT, MOVE_BY),
    unsupported("subgroupBroadcastFirst", BALLOT, MOVE),
    unsupported("subgroupBallot", BALLOT, &[fixed(MASK, &[BOOL])]),
    unsupported("subgroupInverseBallot", BALLOT, &[fixed(BOOL, &[MASK])]),
    unsupported("subgroupBallotBitExtract", BALLOT, &[fixed(BOOL, &[MASK, UINT])]),
    unsupported("subgroupBallotBitCount", BALLOT, COUNT),
    unsupported("subgroupBallotInclusiveBitCount", BALLOT, COUNT),
    unsupported("subgroupBallotExclusiveBitCount", BALLOT, COUNT),
    unsupported("subgroupBallotFindLSB", BALLOT, COUNT),
    unsupported("subgroupBallotFindMSB", BALLOT, COUNT),
    unsupported("subgroupShuffle", SHUFFLE, MOVE_BY),
    unsupported("subgroupShuffleXor", SHUFFLE, MOVE_BY),
    unsupported("subgroupShuffleUp", RELATIVE, MOVE_BY),
    unsupported("subgroupShuffleDown", RELATIVE, MOVE_BY),
    unsupported("subgroupQuadBroadcast", QUAD, MOVE_BY),
    unsupported("subgroupQuadSwapHorizontal", QUAD, MOVE),
    unsupported("subgroupQuadSwapVertical", QUAD, MOVE),
    unsupported("subgroupQuadSwapDiagonal", QUAD, MOVE),
    unsupported("subgroupAdd", ARITHMETIC, NUMBERS),
    unsupported("subgroupMul", ARITHMETIC, NUMBERS),
    unsupported("subgroupMin", ARITHMETIC, NUMBERS),
    unsupported("subgroupMax", ARITHMETIC, NUMBERS),
    unsupported("subgroupAnd", ARITHMETIC, BITS),
    unsupported("subgroupOr", ARITHMETIC, BITS),
    unsupported("subgroupXor", ARITHMETIC, BITS),
    unsupported("subgroupInclusiveAdd", ARITHMETIC, NUMBERS),
    unsupported("subgroupInclusiveMul", ARITHMETIC, NUMBERS),
    unsupported("subgroupInclusiveMin", ARITHMETIC, NUMBERS),
    unsupported("subgroupInclusiveMax", ARITHMETIC, NUMBERS),
    unsupported("subgroupInclusiveAnd", ARITHMETIC, BITS),
    unsupported("subgroupInclusiveOr", ARITHMETIC, BITS),
    unsupported("subgroupInclusiveXor", ARITHMETIC, BITS),
    unsupported("subgroupExclusiveAdd", ARITHMETIC, NUMBERS),
    unsupported("subgroupExclusiveMul", ARITHMETIC, NUMBERS),
    unsupported("subgroupExclusiveMin", ARITHMETIC, NUMBERS),
    unsupported("subgroupExclusiveMax", ARITHMETIC, NUMBERS),
    unsupported("subgroupExclusiveAnd", ARITHMETIC, BITS),
    unsupported("subgroupExclusiveOr", ARITHMETIC, BITS),
    unsupported("subgroupExclusiveXor", ARITHMETIC, BITS),
    unsupported("subgroupClusteredAdd", CLUSTERED, NUMBER_CLUSTERS).with_constant(ClusterSize),
    unsupported("subgroupClusteredMul", CLUSTERED, NUMBER_CLUSTERS).with_constant(ClusterSize),
    unsupported("subgroupClusteredMin", CLUSTERED, NUMBER_CLUSTERS).with_constant(ClusterSize),
    unsupported("subgroupClusteredMax", CLUSTERED, NUMBER_CLUSTERS).with_constant(ClusterSize),
    unsupported("subgroupClusteredAnd", CLUSTERED, BIT_CLUSTERS).with_constant(ClusterSize),
    unsupported("subgroupClusteredOr", CLUSTERED, BIT_CLUSTERS).with_constant(ClusterSize),
    unsupported("subgroupClusteredXor", CLUSTERED, BIT_CLUSTERS).with_constant(ClusterSize),

    unsupported("doubleBitsToInt64", INT64, &[form(just(Double), Of(Int64), &[G])]),
    unsupported("doubleBitsToUint64", INT64, &[form(just(Double), Of(Uint64), &[G])]),
    unsupported("int64BitsToDouble", INT64, &[form(just(Int64), Of(Double), &[G])]),
    unsupported("uint64BitsToDouble", INT64, &[form(just(Uint64), Of(Double), &[G])]),
    unsupported("float16BitsToInt16", FLOAT16, &[form(just(Float16), Of(Int16), &[G])]),
    unsupported("float16BitsToUint16", FLOAT16, &[form(just(Float16), Of(Uint16), &[G])]),
    unsupported("int16BitsToFloat16", FLOAT16, &[form(just(Int16), Of(Float16), &[G])]),
    unsupported("uint16BitsToFloat16", FLOAT16, &[form(just(Uint16), Of(Float16), &[G])]),
    unsupported("halfBitsToInt16", FLOAT16, &[form(just(Float16), Of(Int16), &[G])]),
    unsupported("halfBitsToUint16", FLOAT16, &[form(just(Float16), Of(Uint16), &[G])]),
    unsupported("int16BitsToHalf", FLOAT16, &[form(just(Int16), Of(Float16), &[G])]),
    unsupported("uint16BitsToHalf", FLOAT16, &[form(just(Uint16), Of(Float16), &[G])]),
    unsupported("packInt2x32", INT64, regroup!(Int 2 => Int64 1)),
    unsupported("unpackInt2x32", INT64, regroup!(Int64 1 => Int 2)),
    unsupported("packUint2x32", INT64, regroup!(Uint 2 => Uint64 1)),
    unsupported("unpackUint2x32", INT64, regroup!(Uint64 1 => Uint 2)),
    unsupported("packFloat2x16", FLOAT16, regroup!(Float16 2 => Uint 1)),
    unsupported("unpackFloat2x16", FLOAT16, regroup!(Uint 1 => Float16 2)),
    unsupported("packInt2x16", INT16, regroup!(Int16 2 => Int 1)),
    unsupported("unpackInt2x16", INT16, regroup!(Int 1 => Int16 2)),
    unsupported("packUint2x16", INT16, regroup!(Uint16 2 => Uint 1)),
    unsupported("unpackUint2x16", INT16, regroup!(Uint 1 => Uint16 2)),
    unsupported("packInt4x16", INT16, regroup!(Int16 4 => Int64 1)),
    unsupported("unpackInt4x16", INT16, regroup!(Int64 1 => Int16 4)),
    unsupported("packUint4x16", INT16, regroup!(Uint16 4 => Uint64 1)),
    unsupported("unpackUint4x16", INT16, regroup!(Uint64 1 => Uint16 4)),
    unsupported("pack16", SIZED, regroup!(Int8 2 => Int16 1, Uint8 2 => Uint16 1)),
    unsupported("pack32", SIZED, regroup!(Int8 4 => Int 1, Uint8 4 => Uint 1, Int16 2 => Int 1, Uint16 2 => Uint 1)),
    unsupported("pack64", SIZED, regroup!(Int16 4 => Int64 1, Uint16 4 => Uint64 1, Int 2 => Int64 1, Uint 2 => Uint64 1)),
    unsupported("unpack8", SIZED, regroup!(Int16 1 => Int8 2, Uint16 1 => Uint8 2, Int 1 => Int8 4, Uint 1 => Uint8 4)),
    unsupported("unpack16", SIZED, regroup!(Int 1 => Int16 2, Uint 1 => Uint16 2, Int64 1 => Int16 4, Uint64 1 => Uint16 4)),
    unsupported("unpack32", SIZED, regroup!(Int64 1 => Int 2, Uint64 1 => Uint 2)),
];
