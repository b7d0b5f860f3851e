//! The section that says what an object file holds. docs/object-format.md specifies it.
//!
//! Files outlive releases, so these structs are the format and serve nothing else: a field may be added, with a default,
//! but none may be renamed or change its meaning.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::error::ObjectError;

const MAGIC: &str = "glslc-rs";
pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    /// The release that wrote the file.
    pub compiler: String,
    pub settings: BTreeMap<String, String>,
    /// Empty if the source was stripped.
    pub sources: Vec<StoredSource>,
    /// These two are read only when asked for, so that compiling the source again never depends on them.
    pub reflection: Box<RawValue>,
    pub code: Box<RawValue>,
    /// Says how the code is called.
    pub abi: String,
    pub targets: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoredSource {
    pub stage: String,
    pub shadertoy: bool,
    /// Preprocessed.
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StoredCode {
    pub prefix: String,
    /// Of the initial context, which is all of `.rodata`.
    pub context_symbol: String,
    /// The size of the context without the preambles' results, and where in it the blend and stencil values lie.
    pub context_bytes: usize,
    pub draw_state: u32,
    /// The CRC-32 of `.text` and `.rodata`.
    pub checksums: [u32; 2],
    pub has_barriers: bool,
    /// A loop may wait for another work group.
    #[serde(default)]
    pub may_wait: bool,
    pub kernels: Vec<StoredKernel>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StoredKernel {
    pub target: String,
    pub entry: String,
    /// Offsets in `.text`: of the constants, the preamble, the main function, and the end.
    pub offsets: [usize; 4],
    pub lanes: u32,
    pub context_bytes: usize,
    pub scratch_bytes: usize,
    /// Whether the preamble's results depend on the contents of textures or blocks.
    #[serde(default = "assume_true")]
    pub preamble_reads_memory: bool,
}

fn assume_true() -> bool {
    true
}

impl Manifest {
    pub fn to_bytes(&self) -> Result<Vec<u8>, ObjectError> {
        let json = serde_json::to_string(self).map_err(ObjectError::write)?;
        Ok(format!("{MAGIC} {FORMAT_VERSION} {:08x}\n{json}", crc32fast::hash(json.as_bytes())).into_bytes())
    }

    pub fn parse(section: &[u8]) -> Result<Self, ObjectError> {
        let (line, json) = section.split_at(memchr::memchr(b'\n', section).map_or(0, |end| end + 1));
        let line = String::from_utf8_lossy(line);
        let words: Vec<&str> = line.split_whitespace().collect();
        let [MAGIC, version, ref rest @ ..] = words[..] else {
            return Err(ObjectError::damaged("its first line is unreadable"));
        };
        match version.parse::<u32>() {
            Ok(FORMAT_VERSION) if rest == [format!("{:08x}", crc32fast::hash(json))] => {
                serde_json::from_slice(json).map_err(ObjectError::damaged)
            }
            Ok(found) if found > FORMAT_VERSION => Err(ObjectError::NewerFormat { found, supported: FORMAT_VERSION }),
            _ => Err(ObjectError::damaged("its checksum is wrong")),
        }
    }
}
