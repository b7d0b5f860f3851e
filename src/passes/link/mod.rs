//! Joins the files of each stage into one module, and the stages into a program (OpenGL 4.6 §7.3, §7.4).

mod capture;
mod compare;
mod feedback;
mod functions;
mod globals;
mod liveness;
mod locations;
mod options;
mod resources;
mod separable;
mod sizes;
mod stage;
mod varyings;

pub use self::capture::{FeedbackBuffer, OutputPart};
pub use self::liveness::find_live_variables;
pub use self::options::{CaptureMode, LinkOptions, OutputLocation};
pub use self::separable::{SeparableStage, connect_separable};
use crate::diagnostics::{Code, Context, Diagnostic};
use crate::hir::{Module, Shader, Storage, VariableId};
use crate::language::{Dialect, Stage};

/// The files of one stage, lowered into one module.
pub struct StageFiles {
    pub module: Module,
    pub shaders: Vec<Shader>,
    /// The global variables that remain once those of the same name are merged.
    variables: Vec<VariableId>,
    /// In the first stage, the inputs whose location the linker chose.
    pub implicit_inputs: Vec<VariableId>,
    /// In the last stage before the rasterizer, what transform feedback captures.
    pub feedback: Vec<FeedbackBuffer>,
}

/// In pipeline order.
pub type Program = [StageFiles];

impl StageFiles {
    pub fn new(stage: Stage) -> Self {
        Self {
            module: Module::new(stage),
            shaders: Vec::new(),
            variables: Vec::new(),
            implicit_inputs: Vec::new(),
            feedback: Vec::new(),
        }
    }

    /// The latest of its files' dialects, by whose rules it links.
    fn dialect(&self) -> Dialect {
        self.shaders
            .iter()
            .map(|shader| shader.dialect)
            .max_by_key(|dialect| dialect.version.number)
            .unwrap_or_default()
    }

    /// The inputs or outputs that take locations.
    fn interface(&self, storage: Storage) -> Vec<VariableId> {
        let takes_locations = |&&id: &&VariableId| {
            self.module.variables[id].storage == storage && self.module.variables[id].built_in.is_none()
        };
        self.variables.iter().filter(takes_locations).copied().collect()
    }
}

/// Links files that have no errors of their own. Each step needs those before it to have found none either.
pub fn link(program: &mut Program, options: &LinkOptions, context: &mut Context) {
    type Step<'a> = &'a dyn Fn(&mut Program, &mut Context);
    let steps: [Step; _] = [
        &check_program,
        &merge,
        &|program, context| locations::bind_locations(program, options, context),
        &complete,
        &connect,
        &|program, context| capture::lay_out_buffers(program, options, context),
    ];
    for step in steps {
        let reported = context.diagnostics.len();
        step(program, context);
        if context.diagnostics[reported..].iter().any(Diagnostic::is_error) {
            return;
        }
    }
}

fn check_program(program: &mut Program, context: &mut Context) {
    let mut shaders = program.iter().flat_map(|stage| &stage.shaders);
    let Some(first) = shaders.next() else { return };
    let version = first.dialect.version;
    let clashes =
        |other: &&Shader| (version.is_es() || other.dialect.version.is_es()) && other.dialect.version != version;
    if let Some(other) = shaders.find(clashes) {
        let message = format!("a shader in {} cannot link with one in {version}", other.dialect.version);
        context.report(
            Diagnostic::new(Code::BAD_PROGRAM, other.start, message).with_label(first.start, "the other shader"),
        );
    }
    let has = |stage| program.iter().any(|files| files.module.stage == stage);
    for files in program.iter().filter(|_| program.len() > 1) {
        let fault = match files.module.stage {
            Stage::Compute => "cannot link with shaders of other stages",
            Stage::TessControl if !has(Stage::TessEvaluation) => "needs a tessellation evaluation shader",
            Stage::TessControl | Stage::TessEvaluation | Stage::Geometry if !has(Stage::Vertex) => {
                "needs a vertex shader"
            }
            _ => continue,
        };
        context.report(Diagnostic::new(
            Code::BAD_PROGRAM,
            files.shaders[0].start,
            format!("a {} shader {fault}", files.module.stage),
        ));
    }
}

fn merge(program: &mut Program, context: &mut Context) {
    for files in program.iter().filter(|files| files.shaders.len() > 1) {
        stage::check_redeclarations(files, context);
    }
    globals::merge(program, context);
    for files in program {
        functions::merge(files, context);
    }
}

fn complete(program: &mut Program, context: &mut Context) {
    for files in program.iter_mut() {
        let settings = stage::merge_settings(files, context);
        sizes::fill_in(files, &settings, context);
        stage::check(files, &settings, context);
        feedback::check(files, &settings, context);
        locations::check_explicit(files, context);
    }
    resources::check(program, context);
}

fn connect(program: &mut Program, context: &mut Context) {
    if let Some(first) = program.first_mut() {
        first.implicit_inputs = first.interface(Storage::Input);
        first.implicit_inputs.retain(|&id| locations::stated_location(&first.module, id).is_none());
        locations::assign_unconnected(first, Storage::Input, context);
    }
    for index in 1..program.len() {
        if let Ok([producer, consumer]) = program.get_disjoint_mut([index - 1, index]) {
            varyings::connect(producer, consumer, context);
        }
    }
    if let Some(last) = program.last_mut() {
        locations::assign_unconnected(last, Storage::Output, context);
    }
    program
        .iter_mut()
        .filter(|files| files.dialect().vulkan)
        .for_each(|files| resources::combine_samplers(&mut files.module));
}
