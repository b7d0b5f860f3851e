//! glslc's flags that clap cannot declare, or that exist only for SPIR-V or HLSL.

use std::ffi::OsString;
use std::iter::Peekable;

use glslc_rs::Stage;

use crate::failure::{CommandResult, Failure};

pub const HELP: &str =
    "glslc's spellings work too: -std=, -fshader-stage=, -ffp-contract=, -Werror, -O0, -O, -MD, -MF, -MT.
Its other flags are accepted if they do not affect CPU code, and are otherwise rejected.
Exit status: 0 success, 1 the shader or test is wrong, 2 bad usage or a file that cannot be read or written.";

/// These have no effect: resources are bound by name and kept when unused, and `min` and `max` always skip a NaN.
const IGNORED_FLAGS: [&str; 10] = [
    "-g",
    "-mfmt=bin",
    "-fentry-point=main",
    "-fauto-bind-uniforms",
    "-fnan-clamp",
    "-fpreserve-bindings",
    "-fhlsl-iomap",
    "-fhlsl-16bit-types",
    "-fhlsl-functionality1",
    "-fhlsl_functionality1",
];

/// Ignored too. Each is followed by an optional stage and a number.
const BINDING_BASE_FLAGS: [&str; 7] = [
    "-fcbuffer-binding-base",
    "-fimage-binding-base",
    "-fsampler-binding-base",
    "-fssbo-binding-base",
    "-ftexture-binding-base",
    "-fuav-binding-base",
    "-fubo-binding-base",
];

/// The start of a flag that would change the result, and the reason for rejecting it.
const REJECTED_FLAGS: [(&str, &str); 8] = [
    ("-mfmt=", "the output is an ELF object; to use it from C, add `--header FILE` and link it"),
    ("-fentry-point=", "the entry point is `main`; `--prefix` names an object's symbols"),
    ("-finvert-y", "negate `gl_Position.y` in the vertex shader"),
    ("-fhlsl-offsets", "blocks have GLSL's layouts; use `layout(offset = N)`"),
    ("-fauto-combined-image-sampler", "declare combined samplers, such as `sampler2D`"),
    ("-fresource-set-binding", "it applies to the registers of HLSL"),
    ("-flimit", "the limits are fixed, and are the values of the `gl_Max*` constants"),
    ("--show-limits", "the limits are fixed, and are the values of the `gl_Max*` constants"),
];

/// Rewrites glslc's flags to their long forms, and removes those that have no effect.
pub fn translate_flags(arguments: impl Iterator<Item = OsString>) -> CommandResult<Vec<OsString>> {
    let mut arguments = arguments.peekable();
    let mut translated = Vec::new();
    while let Some(argument) = arguments.next_if(|argument| argument != "--") {
        let Some(flag) = argument.to_str() else {
            translated.push(argument);
            continue;
        };
        if skip_ignored_flag(flag, &mut arguments)? {
            continue;
        }
        if let Some((_, reason)) = REJECTED_FLAGS.iter().find(|(start, _)| flag.starts_with(start)) {
            return Err(reject_flag(flag, reason));
        }
        translated.push(find_long_form(flag).map_or(argument, OsString::from));
    }
    translated.extend(arguments);
    Ok(translated)
}

fn reject_flag(flag: &str, reason: &str) -> Failure {
    Failure::usage(format_args!("glslc's flag `{flag}` is not supported: {reason}"))
}

/// Returns whether `flag` has no effect. If so, its values are validated and taken from `rest`.
fn skip_ignored_flag(flag: &str, rest: &mut Peekable<impl Iterator<Item = OsString>>) -> CommandResult<bool> {
    let require = |is_valid: bool, expected: &str| match is_valid {
        true => Ok(true),
        false => Err(Failure::usage(format_args!("invalid value for `{flag}`: expected {expected}"))),
    };
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    if BINDING_BASE_FLAGS.contains(&flag) {
        rest.next_if(|value| value.to_string_lossy().parse::<Stage>().is_ok());
        let base = rest.next().unwrap_or_default();
        require(is_number(&base.to_string_lossy()), "an optional stage and a number")
    } else if let Some(attached) = flag.strip_prefix("-x") {
        let language = if attached.is_empty() { rest.next().unwrap_or_default() } else { attached.into() };
        if language == "hlsl" {
            return Err(reject_flag("-x hlsl", "only GLSL is compiled"));
        }
        require(language == "glsl", "`glsl`")
    } else if let Some(version) = flag.strip_prefix("--target-spv=") {
        require(version.strip_prefix("spv1.").is_some_and(is_number), "a version such as `spv1.5`")
    } else if let Some(bound) = flag.strip_prefix("-fmax-id-bound=") {
        require(is_number(bound), "a number")
    } else {
        Ok(IGNORED_FLAGS.contains(&flag))
    }
}

fn find_long_form(flag: &str) -> Option<String> {
    let with_value =
        |long: &str, value: &str| if value.is_empty() { long.to_owned() } else { format!("{long}={value}") };
    Some(match flag {
        "-O0" => "--optimize=off".to_owned(),
        "-O" | "-Os" | "-O1" | "-O2" | "-O3" => "--optimize=on".to_owned(),
        "-Werror" => "--warnings-as-errors".to_owned(),
        "-fauto-map-locations" => "--auto-map-locations".to_owned(),
        "-MM" => "-M".to_owned(),
        "-MD" => "--write-dependencies".to_owned(),
        _ if let Some(value) = flag.strip_prefix("-MF") => with_value("--dependency-file", value),
        _ if let Some(value) = flag.strip_prefix("-MT") => with_value("--dependency-target", value),
        _ if flag.starts_with("-std=") => format!("-{flag}"),
        _ if flag.starts_with("-fshader-stage") || flag.starts_with("-ffp-contract") => format!("--{}", &flag[2..]),
        _ => return None,
    })
}
