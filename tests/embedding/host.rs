#![allow(unsafe_code)]

use std::arch::asm;
use std::sync::atomic::{AtomicU32, Ordering};

use glslc_rs::{Cancel, Error, Extent, Options, Target, Texture};

use crate::{compile, fill, native_targets};

/// Makes this thread's requests for executable memory fail, as hardened services do.
fn deny_executable_memory() {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W};
    let step = |code: u32, k: u32, jt, jf| libc::sock_filter { code: code as u16, jt, jf, k };
    let (number, third_argument) = (0, 32);
    let mut filter = [
        step(BPF_LD | BPF_W | BPF_ABS, number, 0, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_mprotect as u32, 1, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_mmap as u32, 0, 3),
        step(BPF_LD | BPF_W | BPF_ABS, third_argument, 0, 0),
        step(BPF_JMP | BPF_JSET, libc::PROT_EXEC as u32, 0, 1),
        step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EACCES as u32, 0, 0),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0),
    ];
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    // SAFETY: the filter outlives the call, and binds this thread alone.
    unsafe {
        assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64), 0);
        assert_eq!(libc::prctl(libc::PR_SET_SECCOMP, u64::from(libc::SECCOMP_MODE_FILTER), &raw const program), 0);
    }
}

#[test]
fn auto_falls_back_to_the_interpreter_where_executable_memory_is_denied() {
    let text = "void main() { gl_FragColor = sin(gl_FragCoord * 0.1); }";
    let expected = fill(&mut compile(text, &Options::default()).unwrap().bindings(), 16).unwrap();
    let hardened = std::thread::spawn(move || {
        deny_executable_memory();
        let program = compile(text, &Options::default()).unwrap();
        assert_eq!(program.target(), Target::Interp);
        assert_eq!(fill(&mut program.bindings(), 16).unwrap(), expected);
        for target in native_targets() {
            let error = compile(text, &Options { target, ..Options::default() }).unwrap_err();
            assert!(error.to_string().contains("denies executable memory"), "{error}");
        }
    });
    hardened.join().unwrap();
}

/// MXCSR without its exception flags.
fn control() -> u32 {
    let mut word = 0_u32;
    // SAFETY: it writes only `word`.
    unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut word) };
    word & !0x3f
}

#[test]
fn callers_and_callbacks_keep_their_floating_point_control() {
    let text = "uniform sampler2D t; uniform float endless, tiny;
        void main() {
            do { gl_FragColor += texture2D(t, gl_FragCoord.xy + gl_FragColor.xy); } while (endless > 0.0);
            gl_FragColor.r = tiny * gl_FragCoord.w > 0.0 ? 0.0 : 1.0;
        }";
    let usual = control();
    for target in native_targets().into_iter().chain([Target::Interp]) {
        let (seen, cancel, calls) = (AtomicU32::new(0), Cancel::new(), AtomicU32::new(0));
        let fetch = |_: &[_], _: &mut [[f32; 4]]| {
            seen.fetch_or(control(), Ordering::Relaxed);
            if calls.fetch_add(1, Ordering::Relaxed) == 1000 {
                cancel.cancel();
            }
        };
        let texture = Texture::from_callback(Extent::D2 { width: 1, height: 1 }, 1, fetch).unwrap();
        let mut options = Options { target, ..Options::default() };
        options.set("sampler.t.format", "callback").unwrap();
        let mut bindings = compile(text, &options).unwrap().bindings();
        bindings.set_texture("t", &texture).unwrap();
        bindings.set_cancel(&cancel);
        bindings.set("tiny", f32::MIN_POSITIVE / 2.0).unwrap();
        assert_eq!(fill(&mut bindings, 2).unwrap()[0][0], 255, "the shader itself flushes denormals");
        assert_eq!(control(), usual);
        bindings.set("endless", 1.0_f32).unwrap();
        assert!(matches!(fill(&mut bindings, 2), Err(Error::Cancelled)));
        assert_eq!([control(), seen.load(Ordering::Relaxed)], [usual; 2], "{target}");
    }
}
