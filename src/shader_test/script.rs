//! The sections of a script.

use super::Failure;
use super::command::Command;
use super::error::ScriptResult;
use super::vertex_data::VertexData;
use super::words::Words;
use crate::{Stage, Version};

const DEFAULT_SIZE: [u32; 2] = [250, 250];

/// A numbered line.
pub type Line<'a> = (usize, &'a str);

pub struct Shader {
    pub stage: Stage,
    /// The line of the script that heads its section.
    pub line: usize,
    pub text: String,
}

pub struct Script {
    /// For shaders without `#version`.
    pub version: Option<Version>,
    pub size: [u32; 2],
    pub shaders: Vec<Shader>,
    pub vertex_data: VertexData,
    pub commands: Vec<(usize, Command)>,
}

impl Script {
    pub fn parse(lines: &[&str]) -> Result<Self, Failure> {
        let lines: Vec<Line> = (1..).zip(lines.iter().copied()).collect();
        let (shaders, vertex_data, commands) = Default::default();
        let mut script = Self { version: None, size: DEFAULT_SIZE, shaders, vertex_data, commands };
        // Whatever stands before the first section is a comment.
        for section in lines.chunk_by(|_, (_, next)| heading(next).is_none()) {
            if let Some(name) = heading(section[0].1) {
                script.read_section(name, section[0].0, &section[1..])?;
            }
        }
        if script.shaders.is_empty() {
            return Err(Failure::at(1, "the script has no shader section, such as `[fragment shader]`"));
        }
        Ok(script)
    }

    fn read_section(&mut self, name: &str, line: usize, body: &[Line]) -> Result<(), Failure> {
        let mut filled =
            body.iter().map(|&(line, text)| (line, Words::new(text))).filter(|(_, words)| words.peek().is_some());
        let mut each = |read: &mut dyn FnMut(usize, Words) -> ScriptResult<()>| {
            filled.try_for_each(|(line, words)| read(line, words).map_err(|message| Failure::at(line, message)))
        };
        match name {
            "require" => each(&mut |_, words| self.require(words)),
            "vertex data" => each(&mut |_, words| self.vertex_data.read_line(words)),
            "test" => each(&mut |line, words| Command::parse(words).map(|command| self.commands.push((line, command)))),
            "vertex shader passthrough" => {
                self.shaders.push(Shader { stage: Stage::Vertex, line, text: PASSTHROUGH.to_owned() });
                Ok(())
            }
            _ => {
                let stage = Stage::ALL.into_iter().find(|stage| name == format!("{stage} shader"));
                let stage = stage.ok_or_else(|| Failure::at(line, format!("unknown section `[{name}]`")))?;
                self.shaders.push(Shader {
                    stage,
                    line,
                    text: body.iter().flat_map(|&(_, text)| [text, "\n"]).collect(),
                });
                Ok(())
            }
        }
    }

    /// Extensions and limits need no test here: a shader that uses what is missing does not compile.
    fn require(&mut self, mut words: Words) -> ScriptResult<()> {
        if words.take("SIZE") {
            self.size = words.counts()?;
        } else if words.take("GLSL") {
            let profile = if words.take("ES") { "es" } else { "" };
            if words.choice(&[(">=", true), ("==", true), (">", false), ("<=", false), ("<", false), ("!=", false)])? {
                let number = (words.float()? * 100.0).round();
                self.version = Some(format!("{number}{profile}").parse()?);
            }
        }
        Ok(())
    }
}

const PASSTHROUGH: &str = "#if __VERSION__ >= 130
in
#else
attribute
#endif
vec4 piglit_vertex;
void main() { gl_Position = piglit_vertex; }
";

/// An index or an attribute that GLSL has put on a line of its own is no heading.
fn heading(line: &str) -> Option<&str> {
    let (name, rest) = line.strip_prefix('[')?.split_once(']')?;
    let is_words = name.len() > 3 && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b' ');
    (is_words && Words::new(rest).peek().is_none() && !rest.contains(';')).then_some(name)
}
