//! Changes text a token at a time. Most changes to bytes end in the parser; these reach the checks and the back end.

use fastrand::Rng;

/// Tokens that can stand for one another, parted by spaces.
const KINDS: [&str; 9] = [
    "void bool int uint float double vec2 vec3 vec4 ivec2 ivec3 ivec4 uvec2 uvec4 bvec2 bvec3 dvec2 dvec4 mat2 mat3 mat4 \
     mat2x3 mat4x2 dmat3 atomic_uint sampler1D sampler2D sampler3D samplerCube sampler2DRect sampler2DArray sampler2DMS \
     samplerBuffer isampler2D usampler3D sampler2DShadow samplerCubeArrayShadow image2D iimage3D uimageBuffer imageCube",
    "const in out inout uniform buffer shared attribute varying flat noperspective centroid sample patch invariant \
     precise readonly writeonly coherent highp subroutine",
    "location binding component index offset align std140 std430 packed row_major set local_size_x local_size_y \
     push_constant constant_id xfb_offset rgba8 r32i r32ui early_fragment_tests",
    "0 1 2 3 4 7 16 33 64 255 1024 65536 2147483647 -1 0u 1u 4294967295u 0.0 0.5 1.0 -1.0 1e38 1e-40 1.0lf true false",
    "100 110 120 130 140 150 330 400 420 430 450 460 300 310 320",
    "+ - * / % << >> & | ^ < <= > >= == != && || ^^ = += -= *= /= %= <<= &= , ? ++ -- ! ~",
    "break continue return discard if else for while do switch case default struct",
    "x y z w xy yx xyz zyx xxxx rgba length() vertex fragment compute geometry tesscontrol tesseval",
    "abs sign floor mod modf min max clamp mix step smoothstep sin pow exp2 sqrt length dot cross normalize reflect \
     transpose inverse determinant outerProduct frexp ldexp fma any all not equal lessThan dFdx fwidth bitfieldExtract \
     findMSB uaddCarry umulExtended packHalf2x16 unpackDouble2x32 floatBitsToInt texture textureLod textureProj \
     textureGrad textureOffset textureGather textureSize texelFetch imageLoad imageStore imageSize imageAtomicAdd \
     atomicAdd atomicCompSwap atomicCounterIncrement barrier interpolateAtOffset anyInvocation",
];

/// Words and numbers, runs of operator signs, runs of blanks, and other single characters.
fn split(text: &str) -> Vec<&str> {
    let class = |at: usize| match text.as_bytes()[at] {
        b'.' if text[..at].ends_with(|c: char| c.is_ascii_digit()) => 1,
        byte if byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii() => 1,
        byte if b"+-*/%<>=&|^!".contains(&byte) => 2,
        byte if byte.is_ascii_whitespace() => 3,
        _ => 0,
    };
    let cuts: Vec<usize> = (0..=text.len())
        .filter(|&at| at == 0 || at == text.len() || class(at) == 0 || class(at) != class(at - 1))
        .collect();
    cuts.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

/// From the token after one that is in `bounds` to the next such, around a random place.
fn stretch(tokens: &[&str], bounds: &[&str], random: &mut Rng) -> std::ops::Range<usize> {
    let middle = random.usize(..tokens.len());
    let start = tokens[..middle].iter().rposition(|token| bounds.contains(token)).map_or(0, |at| at + 1);
    start..tokens[middle..].iter().position(|token| bounds.contains(token)).map_or(tokens.len(), |at| middle + at + 1)
}

fn change<'a>(tokens: &mut Vec<&'a str>, other: &[&'a str], random: &mut Rng) -> Option<()> {
    const STATEMENT: [&str; 3] = [";", "{", "}"];
    let is_word = |token: &str| token.starts_with(|c: char| c.is_ascii_alphanumeric());
    let at = (0..20).map(|_| random.usize(..tokens.len())).find(|&at| !tokens[at].trim().is_empty())?;
    let old = tokens[at];
    let kind = KINDS.into_iter().find(|kind| kind.split(' ').any(|token| token == old));
    let pick = |kind: &'static str, random: &mut Rng| random.choice(kind.split(' ').collect::<Vec<_>>());
    match random.u8(..10) {
        0..3 => tokens[at] = pick(kind.unwrap_or(KINDS[3]), random)?,
        3 => {
            let new = pick(kind?, random)?;
            tokens.iter_mut().filter(|token| **token == old).for_each(|token| *token = new);
        }
        4 if is_word(old) => tokens[at] = (0..20).filter_map(|_| random.choice(other)).find(|token| is_word(token))?,
        5 if is_word(old) => {
            let index = [pick(KINDS[3], random)?, "", random.choice(other)?][random.usize(..3)];
            tokens.splice(at + 1..at + 1, ["[", index, "]"]);
        }
        6 => drop(tokens.splice(at..at, [pick(KINDS[random.usize(..KINDS.len())], random)?, " "])),
        7 => drop(tokens.drain(stretch(tokens, &STATEMENT, random))),
        _ => {
            let place = stretch(tokens, &STATEMENT, random).start;
            tokens.splice(place..place, other[stretch(other, &STATEMENT, random)].iter().copied());
        }
    }
    Some(())
}

/// Changes `text`, with tokens from itself or from `other`.
fn mix(text: &[u8], other: &[u8], random: &mut Rng) -> Option<String> {
    let (mut tokens, other) = (split(str::from_utf8(text).ok()?), split(str::from_utf8(other).ok()?));
    if tokens.is_empty() || other.is_empty() {
        return None;
    }
    change(&mut tokens, &other, random)?;
    Some(tokens.concat())
}

fn write(text: &str, to: &mut [u8]) -> usize {
    let length = text.len().min(to.len());
    to[..length].copy_from_slice(&text.as_bytes()[..length]);
    length
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = Rng::with_seed(seed.into());
    match mix(&data[..size], &data[..size], &mut random).filter(|_| random.u8(..8) != 0) {
        Some(text) => write(&text, &mut data[..max_size]),
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});

libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| {
    mix(first, second, &mut Rng::with_seed(seed.into())).map_or(0, |text| write(&text, out))
});
