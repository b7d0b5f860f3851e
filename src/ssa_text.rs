//! Runs passes on SSA as text, for the file tests in `tests/ssa`.

use crate::codegen::legalize;
use crate::optimize::Pass;
use crate::ssa::{Function, ParseError, Rewriter, VerifyError, parse, verify};

/// The name under which a test asks for every expansion that legalization has.
const LEGALIZE: &str = "legalize";
/// The name for the folding, simplification and value numbering that the emitter applies to all that is built.
const SIMPLIFY: &str = "simplify";

#[derive(Debug, thiserror::Error)]
pub enum SsaTextError {
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error(transparent)]
    Verify(#[from] VerifyError),
    #[error("there is no pass `{0}`")]
    UnknownPass(String),
}

/// Parses and verifies a module, runs the named passes in order, and prints the result.
pub fn transform_ssa(text: &str, pass_names: &[&str]) -> Result<String, SsaTextError> {
    let mut module = parse(text)?;
    verify(&module)?;
    for &name in pass_names {
        module = match Pass::from_name(name) {
            Some(pass) => pass.run(module),
            None if name == LEGALIZE => module.map_functions(|function| legalize(&function, 8, |_| false).into_owned()),
            None if name == SIMPLIFY => module.map_functions(rebuild_function),
            None => return Err(SsaTextError::UnknownPass(name.to_owned())),
        };
    }
    Ok(module.to_string())
}

fn rebuild_function(function: Function) -> Function {
    let mut rewriter = Rewriter::new(&function);
    for value in function.values() {
        rewriter.rebuild(value);
    }
    rewriter.finish()
}
