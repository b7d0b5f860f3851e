//! Drives the generated parser. On a syntax error it repairs the terminals, and goes on from the last whole item.

mod builder;
mod literal;
mod position;
mod repair;
mod terminal;

use lalrpop_util::{ParseError, lalrpop_mod};

use self::builder::Builder;
use super::Ast;
use crate::diagnostics::{Code, Context, Diagnostic};
use crate::limits::{MAX_REPARSED_TOKENS, MAX_SYNTAX_ERRORS};
use crate::preprocess::Preprocessed;

lalrpop_mod!(
    #[allow(clippy::all, clippy::pedantic, unreachable_code, unused_qualifications)]
    glsl
);

/// Incomplete source still gets a tree, for the language server, but its syntax errors are not reported.
pub(super) fn parse_tokens(source: &mut Preprocessed, context: &mut Context) -> Ast {
    let reported = source.incomplete.then_some(context.diagnostics.len());
    let ast = parse_and_repair(source, context);
    context.diagnostics.truncate(reported.unwrap_or(usize::MAX));
    ast
}

fn parse_and_repair(source: &mut Preprocessed, context: &mut Context) -> Ast {
    let mut ast = Ast::default();
    let mut lexemes = terminal::classify(&source.tokens, &source.dialect, context);
    let count = lexemes.list.len();
    if source.tokens.is_empty() && source.stage.is_some() {
        let empty = Diagnostic::new(Code::SYNTAX, source.start, "a shader must declare something");
        context.report(empty.tolerated_if(source.dialect.lenient));
    }
    ast.expressions.reserve(count * 2 / 3);
    ast.expression_lists.reserve(count / 6);
    ast.types.reserve(count / 6);
    ast.statements.reserve(count / 8);
    let (mut parsed_to, mut reparsed) = (0, 0);
    for repairs in 0.. {
        let mut builder = Builder::new(&mut ast, &lexemes.list, &lexemes.literals, parsed_to);
        let terminals = (parsed_to as u32..).zip(&lexemes.list[parsed_to..]);
        let outcome = glsl::UnitParser::new().parse(&mut builder, terminals.map(|(at, it)| (at, it.terminal, at + 1)));
        parsed_to = builder.parsed_to;
        for error in builder.errors {
            source.incomplete |= error.code == Code::LIMIT_EXCEEDED;
            context.report(error);
        }
        let (at, expected) = match outcome {
            Ok(()) => break,
            Err(ParseError::UnrecognizedToken { token, expected }) => (token.0 as usize, expected),
            Err(ParseError::UnrecognizedEof { expected, .. }) => (lexemes.list.len(), expected),
            Err(_) => (lexemes.list.len(), Vec::new()),
        };
        reparsed += at - parsed_to + lexemes.list.len() / 16;
        if repairs >= MAX_SYNTAX_ERRORS || reparsed > MAX_REPARSED_TOKENS {
            let span = lexemes.list.get(at).or(lexemes.list.last()).map_or(source.start, |lexeme| lexeme.span);
            context.diagnostics.push(Diagnostic::new(
                Code::LIMIT_EXCEEDED,
                span,
                "too many syntax errors; stopping here",
            ));
            source.incomplete = true;
            break;
        }
        repair::repair(&mut lexemes.list, parsed_to, at, &expected, source, context);
    }
    ast
}
