//! A script's shaders, linked once and specialized for each state that it draws with.

use super::Failure;
use super::script::{Script, Shader};
use crate::{
    Error, Includes, LinkOptions, LinkedProgram, Options, Pipeline, Program, Report, Source, SourceOptions, Stage,
};

/// What OpenGL's fixed function does for a stage that has no shader.
const FIXED_FUNCTION: [(Stage, &str); 2] = [
    (
        Stage::Vertex,
        "#version 110
        void main() { gl_Position = ftransform(); gl_FrontColor = gl_Color; gl_TexCoord[0] = gl_MultiTexCoord0; }",
    ),
    (Stage::Fragment, "#version 110\nvoid main() { gl_FragColor = gl_Color; }"),
];

pub struct Shaders<'a> {
    name: &'a str,
    shaders: &'a [Shader],
    options: Options,
    includes: &'a dyn Includes,
    /// With the fixed-function stages. It caches the kernels of every state.
    linked: Option<LinkedProgram>,
    first_variant: Option<Program>,
}

/// Why a command failed.
pub struct Stop {
    message: String,
    report: Option<Box<Report>>,
}

impl<T: ToString> From<T> for Stop {
    fn from(cause: T) -> Self {
        Self { message: cause.to_string(), report: None }
    }
}

impl Stop {
    pub fn at(self, line: usize) -> Failure {
        Failure { report: self.report, ..Failure::at(line, self.message) }
    }

    fn reported(message: &str, report: Report) -> Self {
        Self { message: message.to_owned(), report: Some(Box::new(report)) }
    }
}

/// The pragma comes last, where it moves no line and cannot precede `#version`.
fn with_stage(text: &str, stage: Stage) -> String {
    let word = match stage {
        Stage::TessControl => "tesscontrol".to_owned(),
        Stage::TessEvaluation => "tesseval".to_owned(),
        _ => stage.to_string(),
    };
    format!("{text}\n#pragma shader_stage({word})\n")
}

impl<'a> Shaders<'a> {
    pub fn new(name: &'a str, script: &'a Script, options: &Options, includes: &'a dyn Includes) -> Self {
        let default_version = script.version.or(options.source.default_version);
        let source = SourceOptions { stage: None, default_version, ..options.source.clone() };
        let options = Options { source, pipeline: Pipeline::default(), ..options.clone() };
        Self { name, shaders: &script.shaders, options, includes, linked: None, first_variant: None }
    }

    /// Blank lines put each shader where it is in the script, so that diagnostics point there.
    fn texts(&self) -> Vec<String> {
        self.shaders.iter().map(|shader| with_stage(&("\n".repeat(shader.line) + &shader.text), shader.stage)).collect()
    }

    fn sources<'t>(&'t self, texts: &'t [String]) -> Vec<Source<'t>> {
        texts.iter().map(|text| Source { name: self.name, text }).collect()
    }

    /// Each shader must compile, even where linking is meant to fail.
    pub fn expect_link(&self, succeeds: bool) -> Result<(), Stop> {
        let (texts, options) = (self.texts(), &self.options.source);
        let sources = self.sources(&texts);
        let linked = crate::check_linked(&sources, options, self.includes);
        if !linked.has_errors() {
            return if succeeds { Ok(()) } else { Err("the shaders link, but should not".into()) };
        }
        match sources.iter().map(|&source| crate::check(source, options, self.includes)).find(Report::has_errors) {
            Some(report) => Err(Stop::reported("a shader does not compile", report)),
            None if succeeds => Err(Stop::reported("the shaders do not link", linked)),
            None => Ok(()),
        }
    }

    /// The program whose reflection names what commands can set.
    pub fn first(&mut self) -> Result<Program, Stop> {
        if let Some(program) = &self.first_variant {
            return Ok(program.clone());
        }
        // Integer outputs do not suit the window.
        let program = self.variant(Pipeline::default()).or_else(|stop| match stop.report {
            Some(_) => Err(stop),
            None => self.variant(Pipeline { colors: Vec::new(), ..Pipeline::default() }),
        })?;
        Ok(self.first_variant.insert(program).clone())
    }

    pub fn variant(&mut self, pipeline: Pipeline) -> Result<Program, Stop> {
        let options = Options { pipeline, ..self.options.clone() };
        self.get_linked().and_then(|linked| linked.specialize(&options)).map_err(|error| match error {
            Error::Shader(report) => Stop::reported("the shaders have errors", *report),
            error => error.into(),
        })
    }

    fn get_linked(&mut self) -> crate::Result<LinkedProgram> {
        if let Some(linked) = &self.linked {
            return Ok(linked.clone());
        }
        let has_stage = |stage| self.shaders.iter().any(|shader| shader.stage == stage);
        let missing = FIXED_FUNCTION.iter().filter(|&&(stage, _)| !has_stage(stage) && !has_stage(Stage::Compute));
        let mut texts = self.texts();
        texts.extend(missing.map(|&(stage, text)| with_stage(text, stage)));
        let compile = |source| crate::Shader::compile(source, &self.options.source, self.includes);
        let shaders = self.sources(&texts).into_iter().map(compile).collect::<crate::Result<Vec<_>>>()?;
        let linked = LinkedProgram::link(&Vec::from_iter(&shaders), &LinkOptions::default())?;
        Ok(self.linked.insert(linked).clone())
    }
}
