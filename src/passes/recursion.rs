//! GLSL has no recursion, not even in code that never runs (GLSL 4.60 §6.1.1).

use cranelift_entity::SecondaryMap;

use crate::diagnostics::{Code, Context, Diagnostic, Span};
use crate::hir::{FunctionId, Module};

#[derive(Clone, Copy, Default, PartialEq)]
enum Visit {
    #[default]
    Unseen,
    /// At this depth of the current chain of calls.
    Open(usize),
    /// Still in the chain, and the head of a cycle that has been reported.
    Reported,
    Done,
}

/// A function in the chain, with how many of its calls have been followed.
type Frame = (FunctionId, usize);

/// Reports each cycle that can be reached from `roots`, and returns all the functions that can.
pub fn check_recursion(module: &Module, roots: &[FunctionId], context: &mut Context) -> Vec<FunctionId> {
    let mut visits: SecondaryMap<FunctionId, Visit> = SecondaryMap::with_capacity(module.functions.len());
    let (mut chain, mut reached) = (Vec::<Frame>::new(), Vec::with_capacity(module.functions.len()));
    for &root in roots {
        let mut next = Some(root);
        loop {
            match next.map(|function| (function, visits[function])) {
                Some((function, Visit::Unseen)) => {
                    visits[function] = Visit::Open(chain.len());
                    chain.push((function, 0));
                }
                Some((function, Visit::Open(depth))) => {
                    visits[function] = Visit::Reported;
                    context.report(describe_cycle(module, &chain[depth..], context));
                }
                _ => {}
            }
            let Some((function, followed)) = chain.last_mut() else { break };
            next = module.functions[*function].calls.get(*followed).map(|call| call.0);
            *followed += 1;
            if next.is_none() {
                visits[*function] = Visit::Done;
                reached.push(*function);
                chain.pop();
            }
        }
    }
    reached
}

fn describe_cycle(module: &Module, cycle: &[Frame], context: &Context) -> Diagnostic {
    const SHOWN: usize = 12;
    let name = |function: FunctionId| context.names.text(module.functions[function].name);
    let call = |&(function, followed): &Frame| -> (FunctionId, Span) { module.functions[function].calls[followed - 1] };
    // A prototype that only hands on to its definition in another file is no step of its own.
    let cycle: Vec<Frame> =
        cycle.iter().filter(|frame| call(frame).1 != module.functions[frame.0].span).copied().collect();
    let (head, closing) = cycle.last().map_or((FunctionId::from_u32(0), Span::default()), call);
    let mut path: Vec<&str> = cycle.iter().take(SHOWN).map(|frame| name(frame.0)).collect();
    path.extend((cycle.len() > SHOWN).then_some("..."));
    path.push(name(head));
    let message = format!("`{}` calls itself: {}", name(head), path.join(" -> "));
    let diagnostic = Diagnostic::new(Code::RECURSION, closing, message).with_note("GLSL has no recursion; use a loop");
    cycle.iter().take(SHOWN).fold(diagnostic, |diagnostic, frame| {
        let (callee, span) = call(frame);
        diagnostic.with_label(span, format!("`{}` calls `{}`", name(frame.0), name(callee)))
    })
}
