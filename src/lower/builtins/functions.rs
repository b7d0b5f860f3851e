//! The functions on numbers (GLSL 4.60 §8.1 to §8.8), and those of fragments (§8.14).

use super::form::Pattern::{Column, Exactly, Length, Of, Row, Transposed};
use super::form::*;
use super::{Availability, BuiltinFunction, Meaning, Stages};
use crate::language::Extension::*;
use crate::language::ScalarType::{Bool, Double, Float, Int, Uint};
use crate::language::{NEVER, Requirement};
use crate::ops::{Intrinsic, Operation, Operation::*};

const ALWAYS: Availability = Availability::ALWAYS;
const V120: Availability = Availability::since(120, 300);
const V130: Availability = Availability::since(130, 300);
const BITS: Availability = Availability::since(330, 300).or(&[ARB_shader_bit_encoding, ARB_gpu_shader5]);
const INTEGER_FUNCTIONS: Availability = Availability::since(400, 310).or(&[ARB_gpu_shader5]);
const EXPONENTS: Availability = Availability::since(400, 310).or(&[ARB_gpu_shader5, ARB_gpu_shader_fp64]);
const FUSED: Availability =
    Availability::since(400, 320).or(&[ARB_gpu_shader5, ARB_gpu_shader_fp64, OES_gpu_shader5, EXT_gpu_shader5]);
const PACK_UNORM_16: Availability = Availability::since(400, 300).or(&[ARB_shading_language_packing, ARB_gpu_shader5]);
const PACK_16: Availability = Availability::since(420, 300).or(&[ARB_shading_language_packing]);
const PACK_8: Availability = Availability::since(400, 310).or(&[ARB_shading_language_packing, ARB_gpu_shader5]);
const DOUBLES: Availability = Availability::since(400, NEVER).or(&[ARB_gpu_shader_fp64]);
const DERIVATIVES: Availability = Availability::since(110, 300).or(&[OES_standard_derivatives]).only(Stages::FRAGMENT);
const DERIVATIVE_CONTROL: Availability =
    Availability::since(450, NEVER).or(&[ARB_derivative_control]).only(Stages::FRAGMENT);
const INTERPOLATE_AT: Availability =
    Availability::since(400, 320).or(&[ARB_gpu_shader5, OES_shader_multisample_interpolation]).only(Stages::FRAGMENT);
const NOISE: Availability = Availability::since(110, NEVER).opengl_only("");

const WITH_INTEGERS: &Requirement = &V130.needs;
/// The specification has these from GLSL 1.30 on, but desktop drivers have always taken them.
const INTEGER_BOUNDS: &Requirement = &Requirement::since(110, 300);
const INTEGER_MIX: &Requirement = &Requirement::since(450, 310).or(&[EXT_shader_integer_mix, ARB_ES3_1_compatibility]);

const WORD: u16 = just(Int) | just(Uint);
const VEC2: Pattern = Exactly(Float, 2);
const VEC4: Pattern = Exactly(Float, 4);

const FLOAT_1: &[Form] = &[form(FLOAT, G, &[G])];
const REAL_1: &[Form] = &[form(REAL, G, &[G])];
const SIGNED_1: &[Form] = &[form(REAL, G, &[G]), form(SIGNED, G, &[G]).needs(INTEGER_BOUNDS)];
const CLASSIFY: &[Form] = &[form(REAL, Of(Bool), &[G])];
const ORDER: &[Form] = &[form(REAL | INTEGER, Of(Bool), &[G, G]).vectors()];
const EQUALITY: &[Form] = &[form(ANY, Of(Bool), &[G, G]).vectors()];
const REDUCE: &[Form] = &[form(BOOLEAN, S, &[G]).vectors()];
const FIND_BIT: &[Form] = &[form(INTEGER, Of(Int), &[G])];
const CARRY: &[Form] = &[form(just(Uint), G, &[G, G, G]).outputs(1)];
const MIN_MAX: &[Form] = &[
    form(REAL, G, &[G, G]),
    form(REAL, G, &[G, S]).vectors(),
    form(INTEGER, G, &[G, G]).needs(INTEGER_BOUNDS),
    form(INTEGER, G, &[G, S]).vectors().needs(INTEGER_BOUNDS),
];
const CLAMP: &[Form] = &[
    form(REAL, G, &[G, G, G]),
    form(REAL, G, &[G, S, S]).vectors(),
    form(INTEGER, G, &[G, G, G]).needs(INTEGER_BOUNDS),
    form(INTEGER, G, &[G, S, S]).vectors().needs(INTEGER_BOUNDS),
];
const MIX: &[Form] = &[
    form(REAL, G, &[G, G, G]),
    form(REAL, G, &[G, G, S]).vectors(),
    form(REAL, G, &[G, G, Of(Bool)]).needs(WITH_INTEGERS),
    form(INTEGER | BOOLEAN, G, &[G, G, Of(Bool)]).needs(INTEGER_MIX),
];
const FREXP: &[Form] = &[
    form(just(Double), G, &[G, Of(Int)]).outputs(1),
    form(FLOAT, G, &[G, Of(Int)]).outputs(1).needs(&INTEGER_FUNCTIONS.needs),
];
const LDEXP: &[Form] =
    &[form(just(Double), G, &[G, Of(Int)]), form(FLOAT, G, &[G, Of(Int)]).needs(&INTEGER_FUNCTIONS.needs)];
const FMA: &[Form] = &[
    form(FLOAT, G, &[G, G, G]).needs(&Requirement::since(400, 320).or(&[
        ARB_gpu_shader5,
        OES_gpu_shader5,
        EXT_gpu_shader5,
    ])),
    form(just(Double), G, &[G, G, G]),
];

pub const fn op(
    name: &'static str,
    operation: Operation,
    availability: Availability,
    forms: &'static [Form],
) -> BuiltinFunction {
    function(name, Meaning::Operation(operation), availability, forms)
}

pub const fn intrinsic(
    name: &'static str,
    intrinsic: Intrinsic,
    availability: Availability,
    forms: &'static [Form],
) -> BuiltinFunction {
    function(name, Meaning::Intrinsic(intrinsic), availability, forms)
}

/// Names are searched in order, so the usual ones come first.
#[rustfmt::skip]
pub static FUNCTIONS: &[BuiltinFunction] = &[
    op("mix", Mix, ALWAYS, MIX),
    op("sin", Sin, ALWAYS, FLOAT_1),
    op("cos", Cos, ALWAYS, FLOAT_1),
    op("abs", Abs, ALWAYS, SIGNED_1),
    op("min", Min, ALWAYS, MIN_MAX),
    op("max", Max, ALWAYS, MIN_MAX),
    op("clamp", Clamp, ALWAYS, CLAMP),
    op("dot", Dot, ALWAYS, &[form(REAL, S, &[G, G])]),
    op("length", Operation::Length, ALWAYS, &[form(REAL, S, &[G])]),
    op("normalize", Normalize, ALWAYS, REAL_1),
    op("floor", Floor, ALWAYS, REAL_1),
    op("fract", Fract, ALWAYS, REAL_1),
    op("pow", Pow, ALWAYS, &[form(FLOAT, G, &[G, G])]),
    op("mod", Mod, ALWAYS, &[form(REAL, G, &[G, G]), form(REAL, G, &[G, S]).vectors()]),
    op("step", Step, ALWAYS, &[form(REAL, G, &[G, G]), form(REAL, G, &[S, G]).vectors()]),
    op("smoothstep", Smoothstep, ALWAYS, &[form(REAL, G, &[G, G, G]), form(REAL, G, &[S, S, G]).vectors()]),
    op("sqrt", Sqrt, ALWAYS, REAL_1),
    op("exp", Exp, ALWAYS, FLOAT_1),
    op("distance", Distance, ALWAYS, &[form(REAL, S, &[G, G])]),
    op("cross", Cross, ALWAYS, &[form(REAL, Length(3), &[Length(3), Length(3)]).over(Sizes::Scalar)]),
    op("reflect", Reflect, ALWAYS, &[form(REAL, G, &[G, G])]),
    op("refract", Refract, ALWAYS, &[form(REAL, G, &[G, G, S])]),
    op("faceforward", FaceForward, ALWAYS, &[form(REAL, G, &[G, G, G])]),
    op("radians", Radians, ALWAYS, FLOAT_1),
    op("degrees", Degrees, ALWAYS, FLOAT_1),
    op("tan", Tan, ALWAYS, FLOAT_1),
    op("asin", Asin, ALWAYS, FLOAT_1),
    op("acos", Acos, ALWAYS, FLOAT_1),
    op("atan", Atan, ALWAYS, &[form(FLOAT, G, &[G]), form(FLOAT, G, &[G, G])]),
    op("sinh", Sinh, V130, FLOAT_1),
    op("cosh", Cosh, V130, FLOAT_1),
    op("tanh", Tanh, V130, FLOAT_1),
    op("asinh", Asinh, V130, FLOAT_1),
    op("acosh", Acosh, V130, FLOAT_1),
    op("atanh", Atanh, V130, FLOAT_1),
    op("log", Log, ALWAYS, FLOAT_1),
    op("exp2", Exp2, ALWAYS, FLOAT_1),
    op("log2", Log2, ALWAYS, FLOAT_1),
    op("inversesqrt", InverseSqrt, ALWAYS, REAL_1),
    op("sign", Sign, ALWAYS, SIGNED_1),
    op("ceil", Ceil, ALWAYS, REAL_1),
    op("trunc", Trunc, V130, REAL_1),
    op("round", Round, V130, REAL_1),
    op("roundEven", Round, V130, REAL_1),
    op("isnan", IsNan, V130, CLASSIFY),
    op("isinf", IsInf, V130, CLASSIFY),
    op("fma", Fma, FUSED, FMA),
    op("ldexp", Ldexp, EXPONENTS, LDEXP),
    function("frexp", Meaning::WithOutput(FrexpSignificand, FrexpExponent), EXPONENTS, FREXP),
    function("modf", Meaning::WithOutput(ModfFraction, Trunc), V130, &[form(REAL, G, &[G, G]).outputs(1)]),
    op("floatBitsToInt", Bitcast, BITS, &[form(just(Float), Of(Int), &[G])]),
    op("floatBitsToUint", Bitcast, BITS, &[form(just(Float), Of(Uint), &[G])]),
    op("intBitsToFloat", Bitcast, BITS, &[form(just(Int), Of(Float), &[G])]),
    op("uintBitsToFloat", Bitcast, BITS, &[form(just(Uint), Of(Float), &[G])]),

    op("packUnorm2x16", PackUnorm, PACK_UNORM_16, &[fixed(UINT, &[VEC2])]),
    op("packSnorm2x16", PackSnorm, PACK_16, &[fixed(UINT, &[VEC2])]),
    op("packHalf2x16", PackHalf, PACK_16, &[fixed(UINT, &[VEC2])]),
    op("packUnorm4x8", PackUnorm, PACK_8, &[fixed(UINT, &[VEC4])]),
    op("packSnorm4x8", PackSnorm, PACK_8, &[fixed(UINT, &[VEC4])]),
    op("packDouble2x32", PackDouble, DOUBLES, &[fixed(Exactly(Double, 1), &[Exactly(Uint, 2)])]),
    op("unpackUnorm2x16", UnpackUnorm, PACK_UNORM_16, &[fixed(VEC2, &[UINT])]),
    op("unpackSnorm2x16", UnpackSnorm, PACK_16, &[fixed(VEC2, &[UINT])]),
    op("unpackHalf2x16", UnpackHalf, PACK_16, &[fixed(VEC2, &[UINT])]),
    op("unpackUnorm4x8", UnpackUnorm, PACK_8, &[fixed(VEC4, &[UINT])]),
    op("unpackSnorm4x8", UnpackSnorm, PACK_8, &[fixed(VEC4, &[UINT])]),
    op("unpackDouble2x32", UnpackDouble, DOUBLES, &[fixed(Exactly(Uint, 2), &[Exactly(Double, 1)])]),

    op("matrixCompMult", MatrixCompMult, ALWAYS, &[form(REAL, G, &[G, G]).over(Sizes::Matrix)]),
    op("outerProduct", OuterProduct, V120, &[form(REAL, G, &[Column, Row]).over(Sizes::Matrix)]),
    op("transpose", Transpose, V120, &[form(REAL, Transposed, &[G]).over(Sizes::Matrix)]),
    op("determinant", Determinant, Availability::since(140, 300), &[form(REAL, S, &[G]).over(Sizes::Square)]),
    op("inverse", Inverse, Availability::since(140, 300), &[form(REAL, G, &[G]).over(Sizes::Square)]),

    op("lessThan", Less, ALWAYS, ORDER),
    op("lessThanEqual", LessEqual, ALWAYS, ORDER),
    op("greaterThan", Greater, ALWAYS, ORDER),
    op("greaterThanEqual", GreaterEqual, ALWAYS, ORDER),
    op("equal", Equal, ALWAYS, EQUALITY),
    op("notEqual", NotEqual, ALWAYS, EQUALITY),
    op("any", Any, ALWAYS, REDUCE),
    op("all", All, ALWAYS, REDUCE),
    op("not", Not, ALWAYS, &[form(BOOLEAN, G, &[G]).vectors()]),

    function("uaddCarry", Meaning::WithOutput(Add, Carry), INTEGER_FUNCTIONS, CARRY),
    function("usubBorrow", Meaning::WithOutput(Subtract, Borrow), INTEGER_FUNCTIONS, CARRY),
    function("umulExtended", Meaning::MultiplyExtended, INTEGER_FUNCTIONS, &[form(just(Uint), VOID, &[G; 4]).outputs(2)]),
    function("imulExtended", Meaning::MultiplyExtended, INTEGER_FUNCTIONS, &[form(just(Int), VOID, &[G; 4]).outputs(2)]),
    op("bitfieldExtract", BitfieldExtract, INTEGER_FUNCTIONS, &[form(WORD, G, &[G, INT, INT])]),
    op("bitfieldInsert", BitfieldInsert, INTEGER_FUNCTIONS, &[form(WORD, G, &[G, G, INT, INT])]),
    op("bitfieldReverse", BitfieldReverse, INTEGER_FUNCTIONS, &[form(WORD, G, &[G])]),
    op("bitCount", BitCount, INTEGER_FUNCTIONS, FIND_BIT),
    op("findLSB", FindLsb, INTEGER_FUNCTIONS, FIND_BIT),
    op("findMSB", FindMsb, INTEGER_FUNCTIONS, FIND_BIT),

    intrinsic("dFdx", Intrinsic::DerivativeX { coarse: false }, DERIVATIVES, FLOAT_1),
    intrinsic("dFdy", Intrinsic::DerivativeY { coarse: false }, DERIVATIVES, FLOAT_1),
    intrinsic("fwidth", Intrinsic::Width { coarse: false }, DERIVATIVES, FLOAT_1),
    intrinsic("dFdxFine", Intrinsic::DerivativeX { coarse: false }, DERIVATIVE_CONTROL, FLOAT_1),
    intrinsic("dFdyFine", Intrinsic::DerivativeY { coarse: false }, DERIVATIVE_CONTROL, FLOAT_1),
    intrinsic("fwidthFine", Intrinsic::Width { coarse: false }, DERIVATIVE_CONTROL, FLOAT_1),
    intrinsic("dFdxCoarse", Intrinsic::DerivativeX { coarse: true }, DERIVATIVE_CONTROL, FLOAT_1),
    intrinsic("dFdyCoarse", Intrinsic::DerivativeY { coarse: true }, DERIVATIVE_CONTROL, FLOAT_1),
    intrinsic("fwidthCoarse", Intrinsic::Width { coarse: true }, DERIVATIVE_CONTROL, FLOAT_1),
    intrinsic("interpolateAtCentroid", Intrinsic::InterpolateAtCentroid, INTERPOLATE_AT, FLOAT_1),
    intrinsic("interpolateAtSample", Intrinsic::InterpolateAtSample, INTERPOLATE_AT, &[form(FLOAT, G, &[G, INT])]),
    intrinsic("interpolateAtOffset", Intrinsic::InterpolateAtOffset, INTERPOLATE_AT, &[form(FLOAT, G, &[G, VEC2])]),

    function("noise1", Meaning::Noise, NOISE, &[form(just(Float), Length(1), &[G])]),
    function("noise2", Meaning::Noise, NOISE, &[form(just(Float), Length(2), &[G])]),
    function("noise3", Meaning::Noise, NOISE, &[form(just(Float), Length(3), &[G])]),
    function("noise4", Meaning::Noise, NOISE, &[form(just(Float), Length(4), &[G])]),
    function("ftransform", Meaning::FixedTransform, Availability::COMPATIBILITY.only(Stages::VERTEX), &[fixed(VEC4, &[])]),
];
