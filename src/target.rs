//! What runs a program's code.

use std::fmt;
use std::str::FromStr;

use crate::backend_x86::Isa;
use crate::codegen::CodeGenerator;

/// What runs a program's code. All targets give the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// The fastest that the CPU has.
    #[default]
    Auto,
    /// x86-64 with AVX-512 F, VL, BW and DQ: 16 lanes a vector.
    Avx512,
    /// x86-64 with AVX2 and FMA: 8 lanes a vector.
    Avx2,
    /// The interpreter, which runs on any CPU.
    Interp,
}

/// Each target that has machine code, with its name and its back end. Nothing else outside a back end names it.
const BACKENDS: [(Target, &str, &dyn CodeGenerator); 2] =
    [(Target::Avx512, "avx512", &Isa::Avx512), (Target::Avx2, "avx2", &Isa::Avx2)];

impl Target {
    /// The targets other than `Auto`, fastest first.
    pub const ALL: [Self; BACKENDS.len() + 1] = {
        let mut all = [Self::Interp; BACKENDS.len() + 1];
        let mut index = 0;
        while index < BACKENDS.len() {
            all[index] = BACKENDS[index].0;
            index += 1;
        }
        all
    };

    /// Whether this CPU can run it.
    pub fn is_available(self) -> bool {
        BACKENDS.iter().all(|&(target, _, backend)| target != self || backend.is_available())
    }

    /// What `Auto` means on this CPU, and any other target itself.
    pub fn resolved(self) -> Self {
        Self::ALL.into_iter().find(|target| self == Self::Auto && target.is_available()).unwrap_or(self)
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match BACKENDS.iter().find(|&&(target, ..)| target == self) {
            Some(&(_, name, _)) => name,
            None if self == Self::Auto => "auto",
            None => "interp",
        }
    }

    /// `None` for the interpreter.
    pub(crate) fn backend(self) -> Option<&'static dyn CodeGenerator> {
        let resolved = self.resolved();
        BACKENDS.iter().find(|&&(target, ..)| target == resolved).map(|&(_, _, backend)| backend)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Target {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().chain([Self::Auto]).find(|target| target.name() == name);
        found.ok_or_else(|| format!("`{name}` is not a target: choose auto, {}", Self::ALL.map(Self::name).join(", ")))
    }
}
