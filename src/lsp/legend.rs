//! The types and modifiers of semantic tokens, and their numbers for one client.

use gen_lsp_types::SemanticTokensLegend;

#[derive(Clone, Copy)]
pub enum Kind {
    Variable,
    Parameter,
    Property,
    Function,
    Struct,
    Macro,
    Type,
    Keyword,
    Comment,
}

pub const DECLARATION: u32 = 1;
pub const READ_ONLY: u32 = 2;
pub const BUILT_IN: u32 = 4;

/// In the order of `Kind`.
const TOKEN_TYPES: [&str; 9] =
    ["variable", "parameter", "property", "function", "struct", "macro", "type", "keyword", "comment"];
/// In the order of their bits.
const TOKEN_MODIFIERS: [&str; 3] = ["declaration", "readonly", "defaultLibrary"];

/// The token types and modifiers that both the server and the client have.
#[derive(Default)]
pub struct Legend {
    token_types: Vec<&'static str>,
    token_modifiers: Vec<&'static str>,
}

impl Legend {
    pub fn new(client_types: Option<Vec<&str>>, client_modifiers: Option<Vec<&str>>) -> Self {
        let intersect = |names: &[&'static str], announced: Option<Vec<&str>>| {
            names.iter().copied().filter(|name| announced.as_ref().is_none_or(|list| list.contains(name))).collect()
        };
        Self {
            token_types: intersect(&TOKEN_TYPES, client_types),
            token_modifiers: intersect(&TOKEN_MODIFIERS, client_modifiers),
        }
    }

    pub fn to_protocol(&self) -> SemanticTokensLegend {
        let to_strings = |names: &[&str]| names.iter().copied().map(String::from).collect();
        SemanticTokensLegend {
            token_types: to_strings(&self.token_types),
            token_modifiers: to_strings(&self.token_modifiers),
        }
    }

    pub fn encode_type(&self, kind: Kind) -> Option<u32> {
        self.token_types.iter().position(|&name| name == TOKEN_TYPES[kind as usize]).map(|index| index as u32)
    }

    pub fn encode_modifiers(&self, modifiers: u32) -> u32 {
        let mut encoded = 0;
        for (bit, name) in TOKEN_MODIFIERS.iter().enumerate() {
            if let Some(index) = self.token_modifiers.iter().position(|known| known == name) {
                encoded |= (modifiers >> bit & 1) << index;
            }
        }
        encoded
    }
}
