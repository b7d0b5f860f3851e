//! The program to draw with, from sources or from an object file.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use glslc_rs::{NoIncludes, ObjectFile, Options, Program, Source, Stage};

use super::Render;
use super::attributes::compile_for_mesh;
use crate::failure::{CommandResult, Failure};
use crate::inspect::read_object;

const WARM_UP: &str = "#version 330
uniform sampler2D t; out vec4 o;
void main() { o = sin(texture(t, gl_FragCoord.xy)); }
";

/// A damaged object file goes by its name, so that it is not reported as a shader full of errors.
fn is_object(path: &Path) -> bool {
    let mut start = [0; 4];
    let has_name = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("bin") || end.eq_ignore_ascii_case("o"));
    let is_read = path.is_file() && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    has_name || (is_read && ObjectFile::is_object(&start))
}

impl Render {
    /// Also gives the time that compiling took. `note` is told of further files that the result depends on.
    pub(super) fn compile(&self, mut note: impl FnMut(Vec<PathBuf>)) -> CommandResult<(Program, Duration)> {
        if let Some(path) = self.files.iter().find(|path| is_object(path)) {
            return self.load(path);
        }
        let shaders = self.source.load(&self.files, 0)?;
        let (options, includes) = (self.scene.options(&self.code, &shaders), shaders.includes());
        let (compiled, time) = self.timed(&options, |options| Program::compile(&shaders.sources(), options, &includes));
        note([shaders.files_read(&includes), includes.missed()].concat());
        let program = compiled.map_err(|error| shaders.fail(error))?;
        shaders.show(program.warnings().clone())?;
        Ok((program, time))
    }

    fn load(&self, path: &Path) -> CommandResult<(Program, Duration)> {
        if self.files.len() > 1 {
            return Err(Failure::usage(format_args!(
                "{} is a whole program, so it must be the only file",
                path.display()
            )));
        }
        let (object, flags, failed) =
            (read_object(path)?, self.code.base(), |error| Failure::file("read", path, error));
        let stored = object.options().map_err(failed)?;
        let (optimize, contract) = (stored.optimize && flags.optimize, stored.contract && flags.contract);
        let mut options = Options { target: flags.target, interleave: flags.interleave, optimize, contract, ..stored };
        let reflection = object.reflection().map_err(failed)?;
        // The state of an array's element may be stored under the array's name.
        options.pipeline.samplers.extend(reflection.samplers.iter().map(|info| (info.name.clone(), info.state)));
        self.scene.set_up(&mut options.pipeline, reflection.stages.contains(&Stage::Vertex));
        let (loaded, time) = self.timed(&options, |options| object.load_with(options));
        Ok((loaded.map_err(|error| Failure::file("load", path, error))?, time))
    }

    /// The time is that of the last call of `compile`.
    fn timed(
        &self,
        options: &Options,
        compile: impl Fn(&Options) -> glslc_rs::Result<Program>,
    ) -> (glslc_rs::Result<Program>, Duration) {
        if self.bench.is_some() {
            // An unrelated shader first, so that the process's start-up is not counted.
            let options = Options { target: self.code.base().target, ..Options::default() };
            drop(Program::compile(&[Source { name: "warm-up.frag", text: WARM_UP }], &options, &NoIncludes));
        }
        let mut start = Instant::now();
        let compiled = compile_for_mesh(
            options,
            |program| program,
            |options| {
                start = Instant::now();
                compile(options)
            },
        );
        (compiled, start.elapsed())
    }
}
