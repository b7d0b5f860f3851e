//! Choosing among the functions of one name (§6.1).

use smallvec::SmallVec;

use super::NameResolver;
use super::unknown::NameKind;
use crate::ast::Name;
use crate::diagnostics::{Code, Diagnostic};
use crate::hir::{Direction, FunctionId, Type};
use crate::language::{NEVER, Symbol};
use crate::lower::builtins::{BuiltinFunction, Missing, Signature};
use crate::lower::conversion::Conversion;
use crate::lower::features;

#[derive(Clone)]
pub enum Callee {
    Declared(FunctionId),
    Builtin(&'static BuiltinFunction, Signature),
}

type Conversions = SmallVec<Conversion, 6>;

/// Whether no argument fits `first` worse than `second`, and one fits it better.
fn is_better(first: &Conversions, second: &Conversions) -> bool {
    let pairs = || first.iter().zip(second);
    pairs().any(|(a, &b)| a.is_better_than(b)) && !pairs().any(|(&a, b)| b.is_better_than(a))
}

/// How many candidates a message lists.
const MAX_LISTED_CANDIDATES: usize = 8;

impl NameResolver<'_, '_> {
    pub fn list_overloads(&self, name: Symbol) -> SmallVec<FunctionId, 4> {
        std::iter::successors(self.scopes.latest_function(name), |&id| self.functions.previous_overload(id)).collect()
    }

    fn find_conversions(
        &self,
        parameters: impl ExactSizeIterator<Item = (Type, Direction)>,
        arguments: &[Type],
    ) -> Option<Conversions> {
        let conversion = |((parameter, direction), &argument): ((Type, Direction), &Type)| match direction {
            _ if parameter.is_poison() => Some(Conversion::Other),
            Direction::In => self.setup.find_conversion(argument, parameter),
            Direction::Out => self.setup.find_conversion(parameter, argument),
            Direction::InOut => (argument == parameter).then_some(Conversion::Exact),
        };
        if parameters.len() == arguments.len() { parameters.zip(arguments).map(conversion).collect() } else { None }
    }

    fn match_arguments(&self, callee: &Callee, arguments: &[Type]) -> Option<Conversions> {
        match callee {
            Callee::Declared(function) => self.find_conversions(self.module.declared_parameters(*function), arguments),
            Callee::Builtin(_, signature) => {
                let direction = |index| if signature.is_output(index) { Direction::Out } else { Direction::In };
                self.find_conversions(
                    signature.parameters.iter().enumerate().map(|(index, &ty)| (ty, direction(index))),
                    arguments,
                )
            }
        }
    }

    /// The overload of a built-in function that takes exactly these types.
    pub fn find_exact_builtin(&mut self, builtin: &BuiltinFunction, arguments: &[Type]) -> Option<Signature> {
        let mut exact = None;
        builtin.visit_overloads(self.setup, Some(arguments), &mut self.module.types, &mut |signature, missing| {
            let is_exact = missing.is_none() && signature.parameters[..] == *arguments;
            if is_exact {
                exact = Some(signature.clone());
            }
            is_exact
        });
        exact
    }

    fn list_builtin_overloads(
        &mut self,
        builtin: &'static BuiltinFunction,
        arguments: Option<&[Type]>,
    ) -> Vec<(Callee, Option<Missing>)> {
        let mut overloads = Vec::new();
        builtin.visit_overloads(self.setup, arguments, &mut self.module.types, &mut |signature, missing| {
            overloads.push((Callee::Builtin(builtin, signature.clone()), missing));
            false
        });
        overloads
    }

    /// Finds the function that a call means, among `declared` and the built-in ones, or reports why there is none.
    pub fn resolve_call(&mut self, name: Name, declared: &[FunctionId], arguments: &[Type]) -> Option<Callee> {
        let is_exact = |&&function: &&FunctionId| {
            self.module.declared_parameters(function).map(|(ty, _)| ty).eq(arguments.iter().copied())
        };
        if let Some(&function) = declared.iter().find(is_exact) {
            return Some(Callee::Declared(function));
        }
        // Before GLSL 1.30, a declaration hides all the built-in functions of its name.
        let builtin =
            self.find_available_builtin(name.symbol).filter(|_| declared.is_empty() || self.setup.at_least(130, 100));
        if let Some(builtin) = builtin
            && let Some(signature) = self.find_exact_builtin(builtin, arguments)
        {
            return Some(Callee::Builtin(builtin, signature));
        }
        let fitting = |this: &Self, callee: Callee| this.match_arguments(&callee, arguments).map(|fit| (callee, fit));
        let mut fits: Vec<_> =
            declared.iter().filter_map(|&function| fitting(self, Callee::Declared(function))).collect();
        let is_ranked = fits.is_empty()
            || self.setup.meets(features::TO_UNSIGNED)
            || self.setup.dialect.lenient
            || !self.setup.at_least(120, NEVER);
        if let Some(builtin) = builtin.filter(|_| fits.is_empty()) {
            let overloads = self.list_builtin_overloads(builtin, Some(arguments));
            let is_exact = |(callee, _): &(Callee, _)| match callee {
                Callee::Builtin(_, signature) => signature.parameters[..] == *arguments,
                Callee::Declared(_) => false,
            };
            // Where conversions are errors anyway, the overload that a later version has makes the better message.
            if self.setup.meets(features::TO_FLOAT) || self.setup.dialect.lenient || !overloads.iter().any(is_exact) {
                let available = overloads.into_iter().filter(|(_, missing)| missing.is_none());
                fits.extend(available.filter_map(|(callee, _)| fitting(self, callee)));
            }
        }
        let beats_the_rest = |&index: &usize| {
            (0..fits.len()).all(|other| other == index || is_ranked && is_better(&fits[index].1, &fits[other].1))
        };
        match (0..fits.len()).find(beats_the_rest) {
            Some(index) => return Some(fits.swap_remove(index).0),
            None if fits.is_empty() => self.report_no_overload(name, declared, builtin, arguments),
            None => {
                let message =
                    format!("the call `{}` fits several functions equally well", self.format_call(name, arguments));
                let candidates: Vec<Callee> = fits.into_iter().map(|(callee, _)| callee).collect();
                self.reporter.report(
                    self.with_candidates(Diagnostic::new(Code::AMBIGUOUS_CALL, name.span, message), &candidates),
                );
            }
        }
        None
    }

    fn format_call(&self, name: Name, arguments: &[Type]) -> String {
        let types: Vec<String> =
            arguments.iter().map(|&ty| self.module.types.name(ty, self.reporter.names())).collect();
        format!("{}({})", self.reporter.text(name.symbol), types.join(", "))
    }

    #[cold]
    fn report_no_overload(
        &mut self,
        name: Name,
        declared: &[FunctionId],
        builtin: Option<&'static BuiltinFunction>,
        arguments: &[Type],
    ) {
        if declared.is_empty() && builtin.is_none() {
            return match self
                .find_builtin(name.symbol)
                .and_then(|builtin| builtin.availability.find_missing(self.setup))
            {
                Some(missing) if self.reporter.should_report_unknown(name.symbol) => {
                    self.reporter.report(self.reporter.describe_unavailable(
                        missing,
                        name.span,
                        &format_args!("`{}`", self.reporter.text(name.symbol)),
                    ));
                }
                _ => self.report_unknown_name(name, NameKind::Function),
            };
        } else if self.reporter.may_be_declared(name.symbol) && builtin.is_none() || self.reporter.is_full() {
            return;
        }
        let call = self.format_call(name, arguments);
        let overloads = builtin.map_or_else(Vec::new, |builtin| self.list_builtin_overloads(builtin, None));
        if let Some(missing) =
            overloads.iter().find_map(|(callee, missing)| self.match_arguments(callee, arguments).and(*missing))
        {
            return self.reporter.report(self.reporter.describe_unavailable(
                missing,
                name.span,
                &format_args!("`{call}`"),
            ));
        }
        let available = overloads.into_iter().filter(|(_, missing)| missing.is_none()).map(|(callee, _)| callee);
        let mut candidates: Vec<Callee> =
            declared.iter().rev().map(|&function| Callee::Declared(function)).chain(available).collect();
        if candidates.iter().any(|callee| !self.measure_distance(callee, arguments).0) {
            candidates
                .retain(|callee| !self.measure_distance(callee, arguments).0 || matches!(callee, Callee::Declared(_)));
        }
        candidates.sort_by_cached_key(|callee| self.measure_distance(callee, arguments));
        let diagnostic =
            Diagnostic::new(Code::NO_MATCHING_OVERLOAD, name.span, format!("no function fits the call `{call}`"));
        self.reporter.report(self.with_candidates(diagnostic, &candidates));
    }

    /// Orders candidates so that the one that was probably meant comes first.
    fn measure_distance(&self, callee: &Callee, arguments: &[Type]) -> (bool, usize, usize) {
        let parameters: Vec<Type> = match callee {
            Callee::Declared(function) => self.module.declared_parameters(*function).map(|(ty, _)| ty).collect(),
            Callee::Builtin(_, signature) => signature.parameters.to_vec(),
        };
        let takes_other_resource = parameters
            .first()
            .is_some_and(|&first| self.module.types.is_opaque(first) && Some(&first) != arguments.first());
        let misfit = |(&parameter, &argument)| {
            self.setup.find_conversion(argument, parameter).map_or(2, |found| usize::from(found != Conversion::Exact))
        };
        (
            takes_other_resource,
            parameters.len().abs_diff(arguments.len()),
            parameters.iter().zip(arguments).map(misfit).sum(),
        )
    }

    fn with_candidates(&self, mut diagnostic: Diagnostic, candidates: &[Callee]) -> Diagnostic {
        let mut note = String::from(if candidates.len() == 1 { "the only candidate is" } else { "the candidates are" });
        for callee in candidates.iter().take(MAX_LISTED_CANDIDATES) {
            note += "\n  ";
            note += &match callee {
                Callee::Declared(function) => self.module.signature_text(*function, self.reporter.names()),
                Callee::Builtin(builtin, signature) => {
                    signature.text(builtin.name, &self.module.types, self.reporter.names())
                }
            };
        }
        if candidates.len() > MAX_LISTED_CANDIDATES {
            note += &format!("\n  and {} more", candidates.len() - MAX_LISTED_CANDIDATES);
        }
        if let [Callee::Declared(only)] = candidates {
            diagnostic = diagnostic.with_label(self.module.functions[*only].span, "declared here");
        }
        diagnostic.with_note(note)
    }
}
