//! The C header that goes with an object file.

mod layouts;
mod names;

use std::fmt::{self, Write};

use self::names::{Names, comment};
use super::error::ObjectError;
use super::manifest::{StoredCode, StoredKernel};
use super::{ObjectFile, abi, is_prefix};
use crate::runtime::kernel::ALIGNMENT;
use crate::runtime::reflection::Reflection;
use crate::runtime::{MAX_INVOCATIONS, Result};
use crate::stages::padded_group_size;

const COMMON: &str = include_str!("common.h");
/// Each `// Needs:` line names the entries that the functions after it need.
const PROGRAM: &str = include_str!("program.h");

impl ObjectFile {
    /// A header for C11 or C++11, with which a program links this file and runs it without the library.
    pub fn c_header(&self) -> Result<String> {
        let (code, reflection) = (self.read_code()?, self.reflection()?);
        if code.kernels.is_empty() {
            return Err(ObjectError::HeaderWithoutCode.into());
        } else if !code
            .kernels
            .iter()
            .flat_map(|kernel| [&kernel.target, &kernel.entry])
            .chain([&code.prefix, &code.context_symbol])
            .all(|word| is_prefix(word))
        {
            return Err(self.report_unreadable("a symbol's name"));
        }
        format_header(&code, &reflection)
    }
}

/// `code` has at least one kernel, and its names are valid in C.
pub(super) fn format_header(code: &StoredCode, reflection: &Reflection) -> Result<String> {
    let macros = format!("{}_", code.prefix.to_uppercase());
    let targets = code.kernels.chunk_by(|one, other| one.target == other.target).collect();
    let mut text = String::new();
    Header { code, reflection, prefix: &code.prefix, macros, targets }.write(&mut text).map_err(ObjectError::write)?;
    Ok(text)
}

struct Header<'a> {
    code: &'a StoredCode,
    reflection: &'a Reflection,
    prefix: &'a str,
    /// What the names of constants start with.
    macros: String,
    /// The kernels of each, fastest first.
    targets: Vec<&'a [StoredKernel]>,
}

fn frame_bytes(kernel: &StoredKernel) -> usize {
    kernel.scratch_bytes.max(1).next_multiple_of(ALIGNMENT)
}

impl Header<'_> {
    fn write(&self, out: &mut String) -> fmt::Result {
        let abi = abi::name().replace('-', "_");
        writeln!(out, "/* Written by glslc-rs. Link the object file that was written with it. */\n")?;
        writeln!(out, "#ifndef GLSLC_AOT_ABI_{abi}\n#define GLSLC_AOT_ABI_{abi}\n\n{COMMON}")?;
        for (name, bytes) in abi::STRUCTS {
            writeln!(out, "static_assert(sizeof(glslc_aot_{name}) == {bytes}, \"the code is for 64-bit x86\");")?;
        }
        // With the hash in the guard, a second shader of the same prefix is a compile error, and is not skipped.
        writeln!(out, "\n#endif\n\n#ifndef GLSLC_AOT_{0}\n#define GLSLC_AOT_{0}\n", self.code.context_symbol)?;
        self.constants(out)?;
        self.blocks(out)?;
        self.draw(out)?;
        self.scratch(out)?;
        self.kernels(out)?;
        for (needs, functions) in PROGRAM.split("// Needs: ").filter_map(|part| part.split_once('\n')) {
            let has = |entry| entry == "always" || self.targets[0].iter().any(|kernel| kernel.entry == entry);
            if needs.split_whitespace().any(has) {
                out.push_str(&self.filled_in(functions));
            }
        }
        writeln!(out, "#endif")
    }

    /// Word by word, so that a prefix that looks like a placeholder stays as it is.
    fn filled_in(&self, template: &str) -> String {
        let (prefix, macros) = (self.prefix, &self.macros);
        let words = template.split_inclusive(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        let fill = |word: &str| match word {
            _ if let Some(rest) = word.strip_prefix("PREFIX_") => format!("{prefix}_{rest}"),
            _ if let Some(rest) = word.strip_prefix("MACRO_") => format!("{macros}{rest}"),
            _ if let Some(rest) = word.strip_prefix("CONTEXT_SYMBOL") => format!("{}{rest}", self.code.context_symbol),
            _ => word.to_owned(),
        };
        words.map(fill).collect()
    }

    fn group_lanes(&self) -> u32 {
        padded_group_size(self.reflection.work_group_size.unwrap_or([1; 3]))
    }

    fn constants(&self, out: &mut String) -> fmt::Result {
        let (reflection, layout, macros) = (self.reflection, &self.reflection.vertex_layout, &self.macros);
        let mut names = Names::new(macros, &[]);
        writeln!(out, "enum {{")?;
        let mut add = |name: &str, value: usize, note: &str| {
            let note = if note.is_empty() { String::new() } else { format!(" {}", comment(note)) };
            writeln!(out, "    {macros}{} = {value},{note}", names.identifier(name))
        };
        add("ENTRIES", self.targets[0].len(), "")?;
        for (number, kernel) in self.targets[0].iter().enumerate() {
            add(&format!("ENTRY_{}", kernel.entry.to_uppercase()), number, "")?;
        }
        let memory_preambles = self.targets[0].iter().enumerate().filter(|(_, kernel)| kernel.preamble_reads_memory);
        let note = "A bit for each entry whose preamble reads textures or blocks.";
        add("MEMORY_PREAMBLES", memory_preambles.map(|(index, _)| 1 << index).sum(), note)?;
        add("INPUT_BYTES", self.code.context_bytes, "The part of a draw that preambles read.")?;
        if let Some(size) = reflection.work_group_size {
            let is_cooperative = self.code.has_barriers || self.code.may_wait || reflection.shared_bytes > 0;
            let at_once = if is_cooperative { 1 } else { MAX_INVOCATIONS.div_ceil(self.group_lanes().max(1)) };
            for (axis, size) in ["X", "Y", "Z"].into_iter().zip(size) {
                add(&format!("GROUP_SIZE_{axis}"), size as usize, "")?;
            }
            add("GROUP_LANES", self.group_lanes() as usize, "")?;
            add("GROUPS_AT_ONCE", at_once as usize, "")?;
            add("HAS_BARRIERS", self.code.has_barriers.into(), "")?;
        } else {
            add("DISCARDS", reflection.discards.into(), "")?;
            add("WRITES_DEPTH", reflection.writes_depth.into(), "")?;
            add("NEEDS_DERIVATIVES", reflection.needs_derivatives.into(), "")?;
            add("VERTEX_WORDS", layout.words(), "")?;
            add("SMOOTH_END", layout.smooth.end, "")?;
            add("FLAT_START", layout.flat.start, "")?;
            add("PRIMITIVE_WORDS", layout.primitive_words(), "")?;
            add("ATTRIBUTES", reflection.attributes.len(), "")?;
        }
        // The columns of a matrix follow its first.
        for columns in
            reflection.attributes.iter().enumerate().collect::<Vec<_>>().chunk_by(|a, b| a.1.name == b.1.name)
        {
            let (number, info) = columns[0];
            let (count, component) = (info.format.count, format!("{:?}", info.format.component).to_lowercase());
            let note = format!("{} at location {}: {count} of {component}", info.type_name, info.location);
            add(&format!("ATTRIBUTE_{}", info.name), number, &note)?;
        }
        for (info, first) in reflection.varyings.iter().filter_map(|info| Some((info, *info.words.first()?))) {
            add(&format!("VARYING_{}", info.name), first, &format!("{} in words {:?}", info.type_name, info.words))?;
        }
        for info in &reflection.subroutines {
            add(&format!("SUBROUTINE_{}", info.name), info.index as usize, &info.stage.to_string())?;
        }
        writeln!(out, "}};\n")
    }

    fn blocks(&self, out: &mut String) -> fmt::Result {
        let mut names = Names::new(&self.macros, &[]);
        for block in self.reflection.uniform_blocks.iter().chain(&self.reflection.storage_blocks) {
            // The elements of an array of blocks share the struct of the first.
            let (name, subscripts) = block.name.split_once('[').unwrap_or((&block.name, ""));
            if subscripts.chars().all(|letter| "[0]".contains(letter)) {
                let (name, fields) = (names.identifier(name), layouts::block(block, &self.macros));
                writeln!(out, "typedef struct {0}_block_{name} {{\n{fields}}} {0}_block_{name};\n", self.prefix)?;
            }
        }
        Ok(())
    }

    /// The size of the context with the results of every preamble.
    fn get_context_bytes(&self) -> usize {
        let kernel_bytes = self.code.kernels.iter().map(|kernel| kernel.context_bytes);
        kernel_bytes.fold(self.code.context_bytes, usize::max).next_multiple_of(ALIGNMENT)
    }

    fn draw(&self, out: &mut String) -> fmt::Result {
        let Self { prefix, code, .. } = self;
        let bytes = self.get_context_bytes();
        let layouts::Draw { fields, bound } = layouts::draw(self.reflection, code.draw_state, bytes, &self.macros);
        writeln!(out, "/* The uniforms, textures and buffers of a draw. Matrices go by columns. */")?;
        writeln!(
            out,
            "typedef struct __attribute__((aligned({ALIGNMENT}))) {prefix}_draw {{\n{fields}    const glslc_aot_kernel *kernels;"
        )?;
        writeln!(out, "    /* Set by {prefix}_prepare_immutable. */")?;
        writeln!(out, "    bool glslc_aot_is_immutable;\n}} {prefix}_draw;\n")?;
        writeln!(
            out,
            "static_assert(offsetof({prefix}_draw, kernels) == {bytes}, \"the fields are out of place\");\n"
        )?;
        let condition = if bound.is_empty() { "draw != NULL".to_owned() } else { bound.join(" &&\n           ") };
        writeln!(
            out,
            "static inline bool {prefix}_is_bound(const {prefix}_draw *draw) {{\n    return {condition};\n}}\n"
        )
    }

    fn scratch(&self, out: &mut String) -> fmt::Result {
        let Self { prefix, code, .. } = self;
        let batches = |kernel: &StoredKernel| {
            if code.has_barriers { self.group_lanes().div_ceil(kernel.lanes.max(1)) as usize } else { 1 }
        };
        let frames = code.kernels.iter().map(|kernel| frame_bytes(kernel).saturating_mul(batches(kernel)));
        writeln!(
            out,
            "/* Working memory for one thread. It may hold anything, and may be too large for the stack. */"
        )?;
        writeln!(out, "typedef struct __attribute__((aligned({ALIGNMENT}))) {prefix}_scratch {{")?;
        writeln!(out, "    unsigned char frames[{}];", frames.fold(0, usize::max))?;
        let has_memory_preamble = code.kernels.iter().any(|kernel| kernel.preamble_reads_memory);
        writeln!(
            out,
            "    unsigned char context[{}];",
            if has_memory_preamble { self.get_context_bytes() } else { 1 }
        )?;
        if self.reflection.work_group_size.is_some() {
            writeln!(out, "    unsigned char shared[{}];", self.reflection.shared_bytes + crate::ssa::WINDOW_REACH)?;
            writeln!(out, "    bool ended[{}];", code.kernels.iter().map(batches).fold(1, usize::max))?;
        }
        writeln!(out, "}} {prefix}_scratch;\n")
    }

    fn kernels(&self, out: &mut String) -> fmt::Result {
        let Self { prefix, code, .. } = self;
        let symbol = |kernel: &StoredKernel| format!("{prefix}_{}_{}", kernel.entry, kernel.target);
        writeln!(out, "#ifdef __cplusplus\nextern \"C\" {{\n#endif")?;
        writeln!(out, "#pragma GCC visibility push(hidden)")?;
        writeln!(
            out,
            "/* Its name holds a hash of this header and of the pipeline, so a stale header does not link. */"
        )?;
        writeln!(out, "extern const unsigned char {}[{}];", code.context_symbol, code.context_bytes)?;
        for name in code.kernels.iter().map(symbol) {
            writeln!(out, "glslc_aot_function {name}_prepare, {name};")?;
        }
        writeln!(out, "#pragma GCC visibility pop")?;
        writeln!(out, "#ifdef __cplusplus\n}}\n#endif\n")?;
        writeln!(out, "/* The fastest code that this CPU can run, or null. */")?;
        writeln!(out, "static inline const glslc_aot_kernel *{prefix}_kernels(void) {{\n    __builtin_cpu_init();")?;
        for kernels in &self.targets {
            writeln!(out, "    if (glslc_aot_has_{}()) {{", kernels[0].target)?;
            writeln!(out, "        static const glslc_aot_kernel kernels[] = {{")?;
            for kernel in *kernels {
                let (name, lanes, bytes) = (symbol(kernel), kernel.lanes, frame_bytes(kernel));
                writeln!(out, "            {{{name}_prepare, {name}, {lanes}, {bytes}}},")?;
            }
            writeln!(out, "        }};\n        return kernels;\n    }}")?;
        }
        writeln!(out, "    return NULL;\n}}\n")
    }
}
