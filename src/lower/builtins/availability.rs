//! Which shaders have a built-in name.

use crate::language::{Dialect, Extension, NEVER, Requirement, ScalarType, Stage};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Stages: u8 {
        const VERTEX = 1;
        const CONTROL = 1 << 1;
        const EVALUATION = 1 << 2;
        const GEOMETRY = 1 << 3;
        const FRAGMENT = 1 << 4;
        const COMPUTE = 1 << 5;
    }
}

impl Stages {
    pub fn of(stage: Stage) -> Self {
        Self::from_bits_retain(1 << stage as u8)
    }

    /// Such as "vertex and fragment".
    pub fn description(self) -> String {
        let names: Vec<String> =
            Stage::ALL.iter().filter(|&&stage| self.contains(Self::of(stage))).map(Stage::to_string).collect();
        match names.split_last() {
            Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
            _ => names.concat(),
        }
    }
}

/// The kind of shader that is being checked.
#[derive(Clone, Copy)]
pub struct Setup {
    pub dialect: Dialect,
    /// The stage of the module. For a header it is arbitrary.
    pub stage: Stage,
    /// Whether the file has no stage of its own.
    pub is_header: bool,
    /// One stage, or all of them for a header.
    pub stages: Stages,
    /// A bit for each `ScalarType` that exists.
    pub(super) scalars: u16,
}

pub(super) const fn scalar_set(mut scalars: &[ScalarType]) -> u16 {
    let mut set = 0;
    while let [first, rest @ ..] = scalars {
        set |= 1 << *first as u16;
        scalars = rest;
    }
    set
}

impl Setup {
    pub fn new(dialect: Dialect, stage: Option<Stage>) -> Self {
        use Extension::*;
        use ScalarType::*;
        const DOUBLES: &[Extension] = &[ARB_gpu_shader_fp64, EXT_shader_explicit_arithmetic_types_float64];
        let groups: [(bool, &[ScalarType]); 7] = [
            (true, &[Bool, Int, Float]),
            (dialect.version.at_least(130, 300), &[Uint]),
            (dialect.meets(Requirement::since(400, NEVER).or(DOUBLES)), &[Double]),
            (dialect.has(EXT_shader_explicit_arithmetic_types_int8), &[Int8, Uint8]),
            (dialect.has(EXT_shader_explicit_arithmetic_types_int16), &[Int16, Uint16]),
            (
                dialect.has(EXT_shader_explicit_arithmetic_types_int64) || dialect.has(ARB_gpu_shader_int64),
                &[Int64, Uint64],
            ),
            (dialect.has(EXT_shader_explicit_arithmetic_types_float16), &[Float16]),
        ];
        let scalars = groups.iter().filter(|group| group.0).fold(0, |set, group| set | scalar_set(group.1));
        let stages = stage.map_or(Stages::all(), Stages::of);
        Self { dialect, stage: stage.unwrap_or(Stage::Fragment), is_header: stage.is_none(), stages, scalars }
    }

    pub fn with_stage(self, stage: Stage) -> Self {
        Self { stage, ..self }
    }

    #[inline]
    pub fn is_es(&self) -> bool {
        self.dialect.version.is_es()
    }

    #[inline]
    pub fn at_least(&self, desktop: u16, es: u16) -> bool {
        self.dialect.version.at_least(desktop, es)
    }

    #[inline]
    pub fn meets(&self, requirement: Requirement) -> bool {
        self.dialect.meets(requirement)
    }

    pub fn check_requirement(&self, requirement: Requirement) -> Option<Missing> {
        (!self.dialect.meets(requirement)).then_some(Missing::Feature(requirement))
    }

    pub fn check_stage(&self, stages: Stages) -> Option<Missing> {
        (!self.stages.intersects(stages)).then_some(Missing::Stage(stages))
    }
}

/// Why a shader does not have something.
#[derive(Clone, Copy, Debug)]
pub enum Missing {
    Feature(Requirement),
    /// Only these stages have it.
    Stage(Stages),
    /// Later versions dropped it, in favour of what the text names, if anything.
    Removed(&'static str),
    NotInVulkan(&'static str),
}

/// The versions, extensions, stages and APIs that have a built-in name.
#[derive(Clone, Copy)]
pub struct Availability {
    pub needs: Requirement,
    stages: Stages,
    /// The first core and ES versions without it.
    removed: (u16, u16),
    in_vulkan: bool,
    replacement: &'static str,
}

impl Availability {
    pub const ALWAYS: Self = Self::new(Requirement::ALWAYS);
    /// Fixed-function state and variables.
    pub const COMPATIBILITY: Self = Self::since(110, NEVER).until(140, NEVER, "");

    pub const fn new(needs: Requirement) -> Self {
        Self { needs, stages: Stages::all(), removed: (NEVER, NEVER), in_vulkan: true, replacement: "" }
    }

    pub const fn since(desktop: u16, es: u16) -> Self {
        Self::new(Requirement::since(desktop, es))
    }

    pub const fn with(extensions: &'static [Extension]) -> Self {
        Self::new(Requirement::any_of(extensions))
    }

    pub const fn or(self, extensions: &'static [Extension]) -> Self {
        Self { needs: self.needs.or(extensions), ..self }
    }

    pub const fn only(self, stages: Stages) -> Self {
        Self { stages, ..self }
    }

    pub const fn until(self, desktop: u16, es: u16, replacement: &'static str) -> Self {
        Self { removed: (desktop, es), ..self.opengl_only(replacement) }
    }

    pub const fn opengl_only(self, replacement: &'static str) -> Self {
        Self { in_vulkan: false, replacement, ..self }
    }

    pub fn find_missing(&self, setup: &Setup) -> Option<Missing> {
        let dialect = &setup.dialect;
        if dialect.vulkan && !self.in_vulkan {
            return Some(Missing::NotInVulkan(self.replacement));
        }
        if dialect.version.at_least(self.removed.0, self.removed.1) && !dialect.is_compatibility() {
            return Some(Missing::Removed(self.replacement));
        }
        setup.check_requirement(self.needs).or_else(|| setup.check_stage(self.stages))
    }
}
