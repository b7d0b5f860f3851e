//! What an object file does to the program that links it.

use std::fs;
use std::path::Path;

use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, elf};

use crate::{GLSLC, native_targets, run, succeed};

const TINTED: &str = "float private_formula() { return RED; }
    void main() { gl_FragColor = vec4(private_formula(), 0.0, gl_DepthRange.far, gl_ModelViewMatrix[3][3]); }";

/// Writes `shader.o` and `shader.h`.
fn compile_shader(directory: &Path, name: &str, text: &str, flags: &str) {
    fs::write(directory.join(name), text).unwrap();
    succeed(directory, GLSLC, &format!("{name} -w -o shader.o --header shader.h {flags}"));
}

fn build_library(directory: &Path, name: &str, flags: &str) -> Vec<u8> {
    let inputs = format!("-DENTRY={name} -I. $ROOT/tests/c/library.c shader.o");
    succeed(directory, "cc", &format!("-shared -fPIC -Wl,--fatal-warnings {flags} {inputs} -o lib{name}.so"));
    fs::read(directory.join(format!("lib{name}.so"))).unwrap()
}

#[test]
fn shared_libraries_with_one_prefix_run_their_own_shaders() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    for (name, red) in [("dark", "0.0"), ("light", "1.0")] {
        compile_shader(directory, "a.frag", TINTED, &format!("-DRED={red}"));
        let library = build_library(directory, name, "");
        let library = ElfFile64::<LittleEndian>::parse(&library[..]).unwrap();
        assert!(library.dynamic_symbols().all(|symbol| !symbol.name().unwrap().starts_with("shader_")));
    }
    let main = "#include <stdio.h>\nunsigned dark(void), light(void);
        int main(void) { printf(\"%x %x\", dark(), light()); }";
    fs::write(directory.join("main.c"), main).unwrap();
    succeed(directory, "cc", "main.c -L. -ldark -llight -Wl,-rpath,$ORIGIN -o main");
    let expected = if native_targets().is_empty() { "0 0" } else { "ffff0000 ffff00ff" };
    assert_eq!(succeed(directory, directory.join("main").to_str().unwrap(), ""), expected.as_bytes());
}

#[test]
fn linking_drops_the_source_and_keeps_the_stack_non_executable() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    compile_shader(directory, "a.frag", TINTED, "-DRED=1.0");
    let has_source = |bytes: &[u8]| memchr::memmem::find(bytes, b"private_formula").is_some();
    assert!(has_source(&fs::read(directory.join("shader.o")).unwrap()));
    let library = build_library(directory, "tint", "");
    assert!(!has_source(&library));
    let library = ElfFile64::<LittleEndian>::parse(&library[..]).unwrap();
    let stack = library.elf_program_headers().iter().find(|it| it.p_type.get(LittleEndian) == elf::PT_GNU_STACK);
    assert_eq!(stack.unwrap().p_flags.get(LittleEndian), elf::PF_R | elf::PF_W);
    assert!(library.section_by_name(".eh_frame_hdr").is_some_and(|section| section.size() > 0));
}

#[test]
fn linking_keeps_the_cet_marking() {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    compile_shader(directory, "a.frag", TINTED, "-DRED=1.0");
    // The C library's own objects may lack the marking. The report is an error for any other that does.
    build_library(directory, "tint", "-O2 -fcf-protection -nostdlib -Wl,-z,cet-report=error");
    let notes = String::from_utf8(succeed(directory, "readelf", "-n libtint.so")).unwrap();
    assert!(notes.contains("IBT, SHSTK"), "{notes}");
}

#[test]
fn a_stale_header_does_not_link_whatever_its_file_uses() {
    let compute = "#version 430
        layout(local_size_x = 256) in;
        layout(std430) buffer Words { uint words[2]; };
        void main() { words[0] = 1u; BARRIER; words[1] = 2u; }";
    let sampling = "uniform sampler2D t; void main() { gl_FragColor = texture2D(t, POINT); }";
    let changes = [
        ("a.comp", compute, "-DBARRIER=", "-DBARRIER=barrier()"),
        ("a.frag", TINTED, "-DRED=1.0", "-DRED=1.0 --set color.0.format=bgra8"),
        ("a.frag", TINTED, "-DRED=1.0 --target avx2", "-DRED=1.0"),
        ("a.frag", sampling, "-DPOINT=gl_FragCoord.xy", "-DPOINT=vec2(0.5)"),
    ];
    for (name, text, old_flags, new_flags) in changes {
        let directory = tempfile::tempdir().unwrap();
        let directory = directory.path();
        compile_shader(directory, name, text, old_flags);
        fs::write(directory.join("main.c"), "#include \"shader.h\"\nint main(void) { return 0; }").unwrap();
        succeed(directory, "cc", "-O2 -fdata-sections -c main.c");
        let link = "main.o shader.o -Wl,--gc-sections -o main";
        succeed(directory, "cc", link);
        compile_shader(directory, name, text, new_flags);
        let message = String::from_utf8(run(directory, "cc", link).stderr).unwrap();
        assert!(message.contains("shader_context_"), "{new_flags}: {message}");
    }
}
