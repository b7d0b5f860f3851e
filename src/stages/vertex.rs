//! The vertex stage: fetches strided attributes, runs the shader, and stores whole vertices.

use super::abi::{RawAttribute, VertexJob, field};
use super::attributes::Attribute;
use super::varyings::{components, interface};
use super::{Generated, Generator, Result, ShaderInfo, load_pointer, load_word};
use crate::hir::{BuiltIn, Module, Storage};
use crate::library::convert::convert;
use crate::library::packing::{half_to_float, unpack_normalized};
use crate::ops::Scalar;
use crate::ssa::{Builder, Components, LanePattern, MemoryAccess, Ty, Value, Width};
use crate::state::{VertexComponent, VertexFormat};
use crate::translate::{Environment, Shader};

/// The compatibility profile clamps these to [0, 1].
const CLAMPED: [&str; 2] = ["gl_FrontColor", "gl_FrontSecondaryColor"];

impl Generator<'_> {
    pub(super) fn vertex(&self, module: &Module) -> Result<Generated> {
        let declared = self.layout.attributes.iter();
        let attributes: Vec<Attribute> = declared
            .map(|attribute| attribute.specialize(self.stage.get_name(attribute.variable), self.pipeline))
            .collect();
        self.generate(module, |b| {
            let word = |displacement| load_word(b, b.job(), displacement);
            let count = word(field!(VertexJob, count));
            super::for_steps(b, Value::ZERO, count, b.lane_count(), |start| {
                let position = b.add(start, b.lane_index());
                // Inactive lanes repeat the last vertex, so they fetch nothing new.
                let clamped = b.umin(position, b.sub(count, 1));
                let listed = || {
                    let indices = load_pointer(b, b.job(), field!(VertexJob, indices));
                    // Without indices the pointer is null, so this load must stay in its branch.
                    [b.load(Ty::B32, MemoryAccess::OUTPUT, b.offset(indices, b.shl(clamped, 2)), 0)]
                };
                let is_indexed = b.ne(word(field!(VertexJob, is_indexed)), 0);
                let [index] = b.branch(is_indexed, listed, || [b.add(word(field!(VertexJob, first)), clamped)]);

                let mut shader = self.create_shader(b);
                write_inputs(b, &mut shader, module, &attributes, index);
                shader.run(&Environment { alive: b.ult(position, count), shared: None, interpolate: None })?;
                store_vertices(b, &self.output_words(b, &mut shader, module), position);
                Ok(ShaderInfo::of(&shader))
            })
        })
    }

    fn output_words(&self, b: &Builder, shader: &mut Shader, module: &Module) -> Vec<Value> {
        let mut words = vec![Value::ZERO; self.layout.varyings.layout.words()];
        for id in interface(module, Storage::Output) {
            let values = shader.read(id);
            if module.variables[id].built_in == Some(BuiltIn::Position) {
                words[..4].copy_from_slice(&values);
            }
            let is_clamped = CLAMPED.contains(&self.stage.get_name(id));
            for (component, value) in components(module, id).iter().zip(values) {
                let Some(word) = self.layout.varyings.word(component).map(|word| word as usize) else { continue };
                match component.scalar {
                    Scalar::Double => {
                        words.iter_mut().skip(word).zip([b.low(value), b.high(value)]).for_each(|(to, half)| *to = half)
                    }
                    Scalar::Bool => words[word] = convert(b, value, Scalar::Bool, Scalar::Uint),
                    _ => words[word] = if is_clamped { b.fclamp(value, 0.0, 1.0) } else { value },
                }
            }
        }
        words
    }
}

fn write_inputs(b: &Builder, shader: &mut Shader, module: &Module, attributes: &[Attribute], index: Value) {
    let word = |displacement| Components::from([load_word(b, b.job(), displacement)]);
    let table = load_pointer(b, b.job(), field!(VertexJob, attributes));
    // They are in the order of their variables.
    let mut numbered = attributes.iter().zip(0..).peekable();
    for id in interface(module, Storage::Input) {
        let values = match module.variables[id].built_in {
            Some(BuiltIn::VertexId) => Components::from([index]),
            Some(BuiltIn::InstanceId) => word(field!(VertexJob, instance_id)),
            Some(BuiltIn::InstanceIndex) => {
                [b.add(word(field!(VertexJob, instance_id))[0], word(field!(VertexJob, base_instance))[0])].into()
            }
            Some(BuiltIn::BaseVertex) => word(field!(VertexJob, base_vertex)),
            Some(BuiltIn::BaseInstance) => word(field!(VertexJob, base_instance)),
            Some(BuiltIn::DrawId) => word(field!(VertexJob, draw_id)),
            Some(_) => continue,
            None => {
                let own = std::iter::from_fn(|| numbered.next_if(|(attribute, _)| attribute.variable == id));
                own.flat_map(|(attribute, number)| fetch(b, attribute, table, number, index)).collect()
            }
        };
        shader.write(id, &values);
    }
}

fn fetch(b: &Builder, attribute: &Attribute, table: Value, number: u32, index: Value) -> Components {
    let entry = number * size_of::<RawAttribute>() as u32;
    let stride = load_word(b, table, entry + field!(RawAttribute, stride));
    let address = b.offset(load_pointer(b, table, entry + field!(RawAttribute, values)), b.mul(index, stride));
    let component = |n: u32| {
        let (value, scalar) = match n < attribute.format.count.into() {
            true => load_component(b, attribute.format, address, n),
            false => (b.value(u32::from(n == 3)), Scalar::Int),
        };
        convert(b, value, scalar, attribute.scalar)
    };
    attribute.components.clone().map(component).collect()
}

fn load_component(b: &Builder, format: VertexFormat, address: Value, n: u32) -> (Value, Scalar) {
    use VertexComponent::*;
    let (component, bytes) = (format.component, format.component.bytes());
    let (ty, width) = match bytes {
        1 => (Ty::B32, Width::B8),
        2 => (Ty::B32, Width::B16),
        4 => (Ty::B32, Width::Full),
        _ => (Ty::B64, Width::Full),
    };
    let access = MemoryAccess::CONSTANT.with_width(width);
    // Two words cost little more than one.
    let stored = if bytes == 4 && (n | 1) < format.count.into() {
        let pair = b.load_invariant(Ty::B64, access, address, (n & !1) * bytes);
        if n.is_multiple_of(2) { b.low(pair) } else { b.high(pair) }
    } else {
        b.load_invariant(ty, access, address, n * bytes)
    };
    match component {
        F16 => (half_to_float(b, stored), Scalar::Float),
        F32 => (stored, Scalar::Float),
        F64 => (stored, Scalar::Double),
        I8 | I16 | I32 => (b.sar(b.shl(stored, 32 - 8 * bytes), 32 - 8 * bytes), Scalar::Int),
        U8 | U16 => (stored, Scalar::Int),
        U32 => (stored, Scalar::Uint),
        Snorm8 | Snorm16 => (unpack_normalized(b, stored, 4 / bytes, true)[0], Scalar::Float),
        Unorm8 | Unorm16 => (unpack_normalized(b, stored, 4 / bytes, false)[0], Scalar::Float),
    }
}

/// Transposes within quads, so that four words of a vertex are one store.
fn store_vertices(b: &Builder, words: &[Value], position: Value) {
    let stride = 4 * words.len() as u32;
    let in_quad = b.and(b.lane_index(), 3);
    let quad_start = b.mul(b.and(position, !3u32), stride);
    let address = b.offset(load_pointer(b, b.job(), field!(VertexJob, vertices)), b.add(quad_start, b.shl(in_quad, 2)));
    let exchange = |x, y, distance: u32| {
        let (is_lower, partners) = (b.eq(b.and(in_quad, distance), 0), [0, 1, 2, 3].map(|lane| lane ^ distance));
        (b.select(is_lower, x, b.quad_shuffle(y, partners)), b.select(is_lower, b.quad_shuffle(x, partners), y))
    };
    for (&[x, y, z, w], group) in words.as_chunks().0.iter().zip(0..) {
        let ((x, y), (z, w)) = (exchange(x, y, 1), exchange(z, w, 1));
        let ((first, third), (second, fourth)) = (exchange(x, z, 2), exchange(y, w, 2));
        for (row, vertex) in [first, second, third, fourth].into_iter().zip(0..) {
            b.store(MemoryAccess::OUTPUT.with_pattern(LanePattern::Fours), address, vertex * stride + 16 * group, row);
        }
    }
}
