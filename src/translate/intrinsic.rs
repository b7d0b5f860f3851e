//! Built-in functions that look beyond their arguments: textures, images, atomics, derivatives and votes.

use smallvec::SmallVec;

use super::aggregates::find_root;
use super::lvalue::{Lvalue, get_access_flags};
use super::{Result, Shader};
use crate::diagnostics::{Code, Diagnostic, Span};
use crate::hir::{ExprId, Storage, TextureCall, Type};
use crate::language::Stage;
use crate::library::sampling::{self, Request, Texture};
use crate::ops::{AtomicOp, Intrinsic, Scalar, Shape, TextureOp};
use crate::ssa::{AccessFlags, Builder, Components, MemoryAccess, Ty, Value};
use crate::state::Encoding;
use crate::translate::resources::{Opaque, OpaqueKind};

const COUNTER_ACCESS: MemoryAccess = MemoryAccess::STORAGE.with_flags(AccessFlags::VOLATILE);

fn derivative(b: &Builder, x: Value, vertical: bool, coarse: bool) -> Value {
    let (from, to) = match (vertical, coarse) {
        (false, false) => ([0, 0, 2, 2], [1, 1, 3, 3]),
        (true, false) => ([0, 1, 0, 1], [2, 3, 2, 3]),
        (false, true) => ([0; 4], [1; 4]),
        (true, true) => ([0; 4], [2; 4]),
    };
    b.fsub(b.quad_shuffle(x, to), b.quad_shuffle(x, from))
}

/// Votes span a quad, whatever the target's width.
pub(super) fn any_in_quad(b: &Builder, voters: Value, condition: Value) -> Value {
    let word = b.select(b.and(voters, condition), -1, 0);
    let pair = b.or(word, b.quad_shuffle(word, [1, 0, 3, 2]));
    b.ne(b.or(pair, b.quad_shuffle(pair, [2, 3, 0, 1])), 0)
}

impl Shader<'_> {
    pub(super) fn texture(&mut self, call: &TextureCall, result: Shape) -> Components {
        let mut values = |id: Option<ExprId>| id.map(|id| self.value(id)).unwrap_or_default();
        let [coordinate, reference, level, offset] =
            [call.coordinate, call.reference, call.level, call.offset].map(&mut values);
        let gradients = call.gradients.map(|gradients| gradients.map(|gradient| values(Some(gradient))));
        let request = Request {
            op: call.op,
            coordinate: &coordinate,
            projective: call.projective,
            reference: reference.first().copied(),
            level: level.first().copied(),
            gradients: gradients.as_ref().map(|[x, y]| [&x[..], &y[..]]),
            offset: &offset,
            has_derivatives: self.module.stage == Stage::Fragment,
            result,
        };
        let (b, textures) = (self.b, self.opaques(call.sampler));
        let texel = self.dispatch(&textures, |opaque| sampling::sample(b, &texture_of(opaque), &request));
        let is_normalized =
            |(_, opaque): &(Value, &Opaque)| texture_of(opaque).state.format.encoding() == Encoding::Unorm;
        if matches!(call.op, TextureOp::Sample | TextureOp::SampleLod) && textures.iter().all(is_normalized) {
            self.normalized_texels.extend(texel.iter().copied());
        }
        texel
    }

    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[ExprId], span: Span) -> Result<Components> {
        use Intrinsic::*;
        let b = self.b;
        Ok(match intrinsic {
            DerivativeX { coarse } | DerivativeY { coarse } => {
                let vertical = intrinsic == DerivativeY { coarse };
                self.value(arguments[0]).iter().map(|&x| derivative(b, x, vertical, coarse)).collect()
            }
            Width { coarse } => {
                let width =
                    |&x| b.fadd(b.fabs(derivative(b, x, false, coarse)), b.fabs(derivative(b, x, true, coarse)));
                self.value(arguments[0]).iter().map(width).collect()
            }
            // The only sample is at the centre.
            InterpolateAtCentroid | InterpolateAtSample => self.value(arguments[0]),
            InterpolateAtOffset => self.interpolate_at(arguments[0], arguments[1]),
            VoteAny | VoteAll | VoteEqual => {
                let (voters, condition) = (b.active(), self.scalar(arguments[0]));
                let (any, all) = (any_in_quad(b, voters, condition), b.not(any_in_quad(b, voters, b.not(condition))));
                [match intrinsic {
                    VoteAny => any,
                    VoteAll => all,
                    _ => b.or(all, b.not(any)),
                }]
                .into()
            }
            Atomic(op) => self.atomic(op, arguments),
            CounterLoad => self.with_counter(arguments[0], |address| b.load(Ty::B32, COUNTER_ACCESS, address, 0)),
            CounterIncrement | CounterDecrement => {
                // The decrement alone gives the value from afterwards.
                let (step, bias) = if intrinsic == CounterIncrement { (1, 0) } else { (-1, -1) };
                let add =
                    |address| b.add(b.atomic(AtomicOp::Add, COUNTER_ACCESS, address, b.value(step), Value::ZERO), bias);
                let alive = self.alive();
                self.with_counter(arguments[0], |address| b.branch(alive, || [add(address)], || [Value::ZERO])[0])
            }
            ImageSize | ImageSamples | ImageLoad | ImageStore | ImageAtomic(_) => {
                self.image(intrinsic, arguments, span)?
            }
            Barrier => {
                b.yield_to_caller();
                Components::new()
            }
            MemoryBarrier => {
                b.fence();
                Components::new()
            }
            GroupMemoryBarrier => {
                b.group_fence();
                Components::new()
            }
            Unsupported(name) => {
                let message = format!("`{name}` is checked, but cannot run yet");
                return Err(Box::new(Diagnostic::new(Code::CANNOT_RUN, span, message)));
            }
        })
    }

    fn interpolate_at(&mut self, input: ExprId, offset: ExprId) -> Components {
        let (Some(interpolate), Some(variable)) = (self.environment.interpolate, find_root(self.module, input)) else {
            return self.value(input);
        };
        let offset = self.value(offset);
        let moved =
            Lvalue::of_values(interpolate(variable, [offset[0], offset[1]]), self.module.variables[variable].ty);
        let centred = self.lvalues[variable].replace(moved);
        let lvalue = self.resolve_lvalue(input);
        self.lvalues[variable] = centred;
        self.load(&lvalue)
    }

    fn atomic(&mut self, op: AtomicOp, arguments: &[ExprId]) -> Components {
        let (b, target, alive) = (self.b, arguments[0], self.alive());
        let operands: Components = arguments[1..].iter().map(|&argument| self.scalar(argument)).collect();
        let signed = self.shape_of(target).scalar == Scalar::Int;
        let op = if signed { op } else { op.unsigned() };
        let atomic = |access, address| b.atomic(op, access, address, operands[operands.len() - 1], operands[0]);
        if self.module.expressions[target].ty == Type::AtomicCounter {
            return self.with_counter(target, |address| {
                b.branch(alive, || [atomic(COUNTER_ACCESS, address)], || [Value::ZERO])[0]
            });
        }
        let lvalue = self.resolve_lvalue(target);
        self.update(&lvalue, |address| atomic(lvalue.access, address))
    }

    fn with_counter(&mut self, counter: ExprId, access: impl Fn(Value) -> Value) -> Components {
        let (b, counters) = (self.b, self.opaques(counter));
        self.dispatch(&counters, |counter| {
            let OpaqueKind::Counter(offset) = counter.kind else { unreachable!("its type is a counter's") };
            [access(b.offset(
                b.load_invariant(Ty::Pointer, MemoryAccess::CONSTANT, b.context(), counter.descriptor),
                offset,
            ))]
            .into()
        })
    }

    fn image(&mut self, intrinsic: Intrinsic, arguments: &[ExprId], span: Span) -> Result<Components> {
        let (b, images) = (self.b, self.opaques(arguments[0]));
        if let Intrinsic::ImageAtomic(_) = intrinsic {
            self.check_atomic_formats(arguments[0], &images, span)?;
        }
        let values: SmallVec<Components, 3> = arguments[1..].iter().map(|&argument| self.value(argument)).collect();
        let values: SmallVec<&[Value], 4> = values.iter().map(|values| &values[..]).collect();
        // All images are one resource, since a parameter may stand for any.
        let qualifiers =
            find_root(self.module, arguments[0]).map(|variable| self.module.variables[variable].qualifiers);
        let memory =
            MemoryAccess::STORAGE.with_flags(get_access_flags(&qualifiers.unwrap_or_default()) & AccessFlags::VOLATILE);
        let access =
            || self.dispatch(&images, |image| sampling::image(b, &texture_of(image), intrinsic, &values, memory));
        Ok(match intrinsic {
            Intrinsic::ImageStore | Intrinsic::ImageAtomic(_) => b.replace_if(self.alive(), &[], access),
            _ => access(),
        })
    }

    /// `candidates` are the images that the expression `image` may name.
    fn check_atomic_formats(&self, image: ExprId, candidates: &[(Value, &Opaque)], span: Span) -> Result<()> {
        let is_suitable = |(_, opaque): &&(Value, &Opaque)| texture_of(opaque).state.format.supports_atomics();
        // The candidates for a parameter include images of its type that no call passes.
        let is_uniform =
            find_root(self.module, image).is_some_and(|id| self.module.variables[id].storage == Storage::Uniform);
        if !is_uniform && candidates.iter().any(|candidate| is_suitable(&candidate)) {
            return Ok(());
        }
        let Some((_, opaque)) = candidates.iter().find(|candidate| !is_suitable(candidate)) else { return Ok(()) };
        let (name, format) = (&opaque.name, texture_of(opaque).state.format);
        let message = format!("an atomic needs an image of format r32i, r32ui or r32f, but `{name}` has {format}");
        Err(Box::new(Diagnostic::new(Code::BAD_ARGUMENT, span, message)))
    }
}

impl<'a> Shader<'a> {
    /// The samplers, images or counters that an expression may name, each with the condition under which it does.
    fn opaques(&mut self, id: ExprId) -> SmallVec<(Value, &'a Opaque), 1> {
        let (b, handle, ty) = (self.b, self.scalar(id), self.module.expressions[id].ty);
        let fits = |opaque: &&Opaque| match opaque.kind {
            OpaqueKind::Sampler(kind, _) => ty == Type::Sampler(kind),
            OpaqueKind::Image(kind, _) => ty == Type::Image(kind),
            OpaqueKind::Counter(_) => ty == Type::AtomicCounter,
        };
        let all = &self.resources.opaques[..];
        let named = b.as_constant(handle).and_then(|at| all.binary_search_by_key(&at, |each| each.handle.into()).ok());
        let candidates: SmallVec<(Value, &Opaque), 1> = match named {
            Some(index) => [(Value::TRUE, &all[index])].into(),
            None => {
                // An index stays within its array, so only a parameter can name more than one variable.
                let variable =
                    find_root(self.module, id).map(|variable| (variable, self.module.variables[variable].ty));
                let span = variable.and_then(|(variable, ty)| {
                    let start = self.resources.offset_of(self.module.stage, variable)?;
                    Some(start..start + 4 * crate::translate::resources::flat_words(self.module, ty))
                });
                let reached = |opaque: &&Opaque| span.as_ref().is_none_or(|span| span.contains(&opaque.handle));
                all.iter().filter(fits).filter(reached).map(|opaque| (b.eq(handle, opaque.handle), opaque)).collect()
            }
        };
        self.used_descriptors.extend(candidates.iter().map(|(_, opaque)| opaque.descriptor));
        candidates
    }
}

fn texture_of(opaque: &Opaque) -> Texture<'_> {
    let (OpaqueKind::Sampler(kind, state) | OpaqueKind::Image(kind, state)) = &opaque.kind else {
        unreachable!("its type is a sampler's or an image's")
    };
    Texture { kind: *kind, state, descriptor: opaque.descriptor }
}
