//! Makes a fragment shader of a file that has Shadertoy's `mainImage` and no `main`.

use rustc_hash::FxHashSet;

use super::{Preprocessor, Token, TokenKind};
use crate::language::{Stage, Symbol};

/// The name of the generated source, in diagnostics.
const NAME: &str = "<shadertoy>";

/// Type, name and array size.
const UNIFORMS: [(&str, &str, &str); 14] = [
    ("vec3", "iResolution", ""),
    ("float", "iTime", ""),
    ("float", "iTimeDelta", ""),
    ("float", "iFrameRate", ""),
    ("int", "iFrame", ""),
    ("vec4", "iMouse", ""),
    ("vec4", "iDate", ""),
    ("float", "iSampleRate", ""),
    ("float", "iChannelTime", "[4]"),
    ("vec3", "iChannelResolution", "[4]"),
    ("sampler2D", "iChannel0", ""),
    ("sampler2D", "iChannel1", ""),
    ("sampler2D", "iChannel2", ""),
    ("sampler2D", "iChannel3", ""),
];

/// A failed assertion makes the pixel red, or for `channel` 1, 2 and 3 green, blue and yellow.
const ASSERT_DECLARATIONS: &str = "vec4 shadertoyAssertColor = vec4(0.0);
void st_assert(bool condition, int channel) {
    if (!condition) shadertoyAssertColor = vec4(channel == 0 || channel > 2, channel == 1 || channel > 2, channel == 2, 1.0);
}
void st_assert(bool condition) { st_assert(condition, 0); }
";
const ASSERT_RESULT: &str = "    if (shadertoyAssertColor.a > 0.0) color = shadertoyAssertColor;\n";

impl Preprocessor<'_> {
    pub(super) fn is_shadertoy(&self, tokens: &[Token], stage: Option<Stage>) -> bool {
        !self.options.no_shadertoy
            && stage.is_none_or(|stage| stage == Stage::Fragment)
            && self.has_function(tokens, "mainImage")
            && !self.has_function(tokens, "main")
    }

    pub(super) fn output_is_shadertoy(&self) -> bool {
        self.is_shadertoy(&self.result.tokens, self.result.stage)
    }

    fn has_function(&self, tokens: &[Token], name: &str) -> bool {
        let is_call = |symbol| {
            tokens.windows(2).any(|pair| pair[0].symbol == Some(symbol) && pair[1].kind == TokenKind::OpenParen)
        };
        self.context.names.get(name).is_some_and(is_call)
    }

    pub(super) fn wrap_shadertoy(&mut self) {
        (self.result.stage, self.result.is_shadertoy) = (Some(Stage::Fragment), true);
        let version = self.result.dialect.version;
        let mut before =
            String::from(if version.is_es() { "precision highp float;\nprecision highp int;\n" } else { "" });
        if version.is_es() && version.number >= 300 {
            before.push_str("precision highp sampler3D;\n");
        }
        let declared = self.collect_global_names();
        let is_declared = |name: &str| self.context.names.get(name).is_some_and(|symbol| declared.contains(&symbol));
        for (ty, name, array) in UNIFORMS {
            if !is_declared(name) {
                before.extend(["uniform ", ty, " ", name, array, ";\n"]);
            }
        }
        // The former name of `iTime`.
        if self.context.names.get("iGlobalTime").is_some() && !is_declared("iGlobalTime") {
            before.push_str("uniform float iGlobalTime;\n");
        }
        let mut assert_result = "";
        if self.has_function(&self.result.tokens, "st_assert") && !is_declared("st_assert") {
            before.push_str(ASSERT_DECLARATIONS);
            assert_result = ASSERT_RESULT;
        }
        let (declaration, output) = match version.at_least(130, 300) {
            true => ("out vec4 shadertoyColor;\n", "shadertoyColor"),
            false => ("", "gl_FragColor"),
        };
        // Shadertoy shows every pixel as opaque, so shaders leave anything in alpha.
        let after = format!(
            "{declaration}void main() {{\n    vec4 color = vec4(0.0);\n    mainImage(color, gl_FragCoord.xy);\n\
             {assert_result}    {output} = vec4(color.rgb, 1.0);\n}}\n"
        );
        let (before, after) = (self.lex_unexpanded(&before), self.lex_unexpanded(&after));
        // Code that is half typed would swallow `main`.
        let has_ended = self
            .result
            .tokens
            .last()
            .is_some_and(|last| matches!(last.kind, TokenKind::CloseBrace | TokenKind::Semicolon));
        if has_ended && self.count_open_braces() <= 0 {
            self.result.tokens.extend(after);
        }
        self.result.tokens.splice(..0, before);
    }

    /// The tokens of `text`, out of the reach of the shader's macros.
    fn lex_unexpanded(&mut self, text: &str) -> Vec<Token> {
        if self.open(NAME, text, None).is_none() {
            return Vec::new();
        }
        let tokens = std::mem::take(&mut self.file.tokens);
        self.close();
        tokens
    }

    /// The words outside brackets and initializers, which include every global that the shader declares itself.
    fn collect_global_names(&self) -> FxHashSet<Symbol> {
        use TokenKind::*;
        let (mut names, mut depth, mut in_initializer) = (FxHashSet::default(), 0_i32, false);
        for token in &self.result.tokens {
            match token.kind {
                OpenParen | OpenBracket | OpenBrace => depth += 1,
                CloseParen | CloseBracket | CloseBrace => depth -= 1,
                Assign | Comma | Semicolon if depth == 0 => in_initializer = token.kind == Assign,
                _ if depth == 0 && !in_initializer => names.extend(token.word()),
                _ => {}
            }
        }
        names
    }
}
