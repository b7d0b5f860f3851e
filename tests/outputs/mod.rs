//! Outputs never destroy data, whatever their paths refer to and whenever a signal arrives.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use super::{Directory, GOOD};

const ANIMATED: &str = "void mainImage(out vec4 color, vec2 pixel) { color = vec4(iTime); }\n";
/// Reached only when a test fails.
const TIMEOUT: Duration = Duration::from_secs(60);

impl Directory {
    fn make_fifo(&self, name: &str) {
        assert!(Command::new("mkfifo").arg(self.path(name)).status().unwrap().success());
    }

    fn list_names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

/// Kills `child` and panics on a timeout.
#[track_caller]
pub fn wait_until(child: &mut Child, mut condition: impl FnMut(&mut Child) -> bool) {
    let start = Instant::now();
    while !condition(child) {
        if start.elapsed() > TIMEOUT {
            child.kill().unwrap();
            panic!("timed out");
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn stop_with_signal(mut child: Child, signal: &str) -> ExitStatus {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
    wait_until(&mut child, |child| child.try_wait().unwrap().is_some());
    child.wait().unwrap()
}

#[test]
fn no_output_replaces_a_shader() {
    let directory = Directory::with(&[("a.frag", GOOD), ("b.frag", GOOD), ("shader", GOOD), ("lib.glsl", "float x;")]);
    symlink("a.frag", directory.path("link.bin")).unwrap();
    for flags in
        ["-o a.frag", "-E -o a.frag", "-S -o lib.glsl", "--header a.frag", "-MD -MF a.frag", "-o link.bin", "-o shader"]
    {
        directory.expect(&format!("{flags} b.frag"), 2, "it is a source file");
    }
    directory.expect("render --size 1x1 -o shader b.frag", 2, "it is a source file");
    assert_eq!(["a.frag", "shader", "lib.glsl"].map(|name| directory.read(name)), [GOOD, GOOD, "float x;"]);
    assert_eq!(directory.list_names(), ["a.frag", "b.frag", "lib.glsl", "link.bin", "shader"]);
}

#[test]
fn earlier_outputs_are_replaced_under_any_name() {
    let directory = Directory::with(&[]);
    for value in ["1.0", "2.0"] {
        directory.write("a.frag", GOOD.replace("1.0", value));
        directory.expect("a.frag -o object.frag", 0, "");
        for name in ["flat.frag", "flat.i"] {
            directory.expect(&format!("-E a.frag -o {name}"), 0, "");
            assert!(directory.read(name).contains(value));
        }
    }
    directory.expect("check flat.frag", 0, "");
}

#[test]
fn a_descriptor_is_appended_to() {
    let directory = Directory::with(&[("a.frag", GOOD)]);
    let text = directory.expect("-E a.frag", 0, "");
    for (path, descriptor) in [("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/1", 1), ("/dev/fd/5", 5)] {
        directory.write("log", "before\n");
        let script = format!("\"$0\" -E a.frag -o {path} {descriptor}>>log");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_glslc-rs")]).current_dir(&directory.0);
        assert!(shell.status().unwrap().success());
        assert_eq!(directory.read("log"), format!("before\n{text}"), "{path}");
    }
    directory.expect("-MD a.frag -o /dev/null", 2, "-MD needs -MF");
}

#[test]
fn links_are_written_through() {
    let directory = Directory::with(&[("a.frag", GOOD), ("build/keep", "")]);
    symlink("../target.bin", directory.path("build/inner")).unwrap();
    symlink("build/inner", directory.path("link")).unwrap();
    symlink("cycle", directory.path("cycle")).unwrap();
    directory.expect("a.frag -o link --header target.bin", 2, "several files would be written");
    directory.expect("a.frag -o target.bin -MD -MF build/../target.bin", 2, "several files would be written");
    directory.expect("a.frag -o cycle", 2, "too many levels of symbolic links");
    directory.expect("a.frag -o link", 0, "");
    assert!(directory.path("link").is_symlink() && directory.read("target.bin").starts_with("\x7fELF"));
}

#[test]
fn a_fifo_takes_every_frame_before_its_end_of_file() {
    let directory = Directory::with(&[("toy.glsl", ANIMATED)]);
    directory.make_fifo("video.png");
    let fifo = directory.path("video.png");
    let reader = std::thread::spawn(move || fs::read(fifo).unwrap());
    directory.expect("render toy.glsl --size 2x2 --frames 0..5 -o video.png", 0, "");
    assert_eq!(directory.list_names(), ["toy.glsl", "video.png"]);
    assert_eq!(reader.join().unwrap().windows(4).filter(|bytes| bytes == b"IEND").count(), 5);
}

#[test]
fn a_signal_removes_the_temporary_files() {
    let directory = Directory::with(&[("a.frag", GOOD), ("out.bin", "old")]);
    directory.make_fifo("rule");
    for (name, number) in [("INT", 2), ("TERM", 15)] {
        // The object is staged while the command waits for a reader of the FIFO.
        let mut child = directory.command("a.frag -MD -MF rule").spawn().unwrap();
        wait_until(&mut child, |_| directory.list_names().len() == 4);
        assert_eq!(stop_with_signal(child, name).signal(), Some(number));
        assert_eq!(directory.list_names(), ["a.frag", "out.bin", "rule"]);
        assert_eq!(directory.read("out.bin"), "old");
    }
}

#[test]
fn one_interrupt_ends_a_blocked_render() {
    let directory = Directory::with(&[]);
    directory.make_fifo("a.frag");
    let child = directory.command("render a.frag").spawn().unwrap();
    // This returns once the command is reading, which then never finishes.
    let _writer = fs::File::options().write(true).open(directory.path("a.frag")).unwrap();
    assert_eq!(stop_with_signal(child, "INT").code(), Some(130));
}
