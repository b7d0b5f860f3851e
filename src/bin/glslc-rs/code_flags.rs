//! The flags of every command that makes code.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use glslc_rs::{Error, Options, Target};

use crate::failure::Failure;
use crate::inputs::Shaders;

#[derive(Args)]
#[command(next_help_heading = "Code")]
pub struct CodeFlags {
    /// What to make code for
    #[arg(long, default_value = "auto", value_parser = PossibleValuesParser::new([Target::Auto].into_iter().chain(Target::ALL).map(Target::name)).try_map(|name| name.parse::<Target>()))]
    target: Target,
    /// Whether to optimize (-O, -O0)
    #[arg(long, value_name = "WHETHER", default_value = "on")]
    optimize: Switch,
    /// Whether to allow rewrites that change a result's last bits, such as fused multiply-adds (-ffp-contract=)
    #[arg(long, value_name = "WHETHER", default_value = "on")]
    fp_contract: Switch,
    /// How many vectors run through one instruction stream: 1, 2 or 4 [default: chosen for each shader]
    #[arg(long, value_name = "VECTORS", hide_short_help = true)]
    interleave: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    #[value(alias = "fast")]
    On,
    Off,
}

impl CodeFlags {
    /// With the default source options.
    pub fn base(&self) -> Options {
        let (optimize, contract) = (self.optimize == Switch::On, self.fp_contract == Switch::On);
        Options { target: self.target, optimize, contract, interleave: self.interleave, ..Options::default() }
    }

    pub fn options(&self, shaders: &Shaders) -> Options {
        Options { source: shaders.settings.source.clone(), ..self.base() }
    }
}

impl Shaders {
    /// Shows why compiling or running these shaders failed.
    pub fn fail(&self, error: Error) -> Failure {
        match error {
            Error::Shader(report) => self.reject(*report),
            Error::Cancelled => Failure::invalid(error),
            other => Failure::usage(other),
        }
    }
}
