//! Writes a well-defined GLSL program for each seed.

mod expressions;
mod statements;
mod types;

use glslc_rs::Stage;

use self::types::{INT, Scalar, Type, UINT};
use crate::shrink::{removable, replaceable};

/// Fragment programs fill an image of this size, in which no batch size divides a row.
pub const WIDTH: u32 = 19;
pub const HEIGHT: u32 = 5;
/// Compute programs run a work group of `WIDTH` for each row.
pub const INVOCATIONS: usize = (WIDTH * HEIGHT) as usize;
/// The words of the block `Trace` that each invocation owns.
pub const TRACE_WORDS: usize = 4;

/// After those, the block has a word for each work group to publish its result in, and a lock.
pub const SYNCHRONIZATION_WORDS: usize = HEIGHT as usize + 1;

const PRELUDE: &str = "uniform sampler2D levels;
uniform int numbers[8] = { 3, -7, 1000003, 0, 2, 1, 0x80000005, 0x12345678 };
uint id, hash;
";

pub struct Generated {
    pub stage: Stage,
    /// GLSL leaves derivatives in divergent control flow undefined, so they may depend on the optimization level.
    pub has_derivatives: bool,
    /// With the marks that shrinking needs.
    pub marked: String,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    is_writable: bool,
    /// It is assigned only from its like, so it differs by invocation through control flow alone.
    is_uniform: bool,
}

#[derive(Clone)]
struct Function {
    name: String,
    parameters: Vec<(&'static str, Type)>,
    result: Option<Type>,
    cost: usize,
}

#[derive(Clone, Copy, Default)]
struct Jumps {
    can_break: bool,
    can_continue: bool,
    must_stay: bool,
    /// How many switches lie between here and the loop.
    switches: u32,
}

struct Generator {
    random: fastrand::Rng,
    stage: Stage,
    is_for_mesa: bool,
    has_derivatives: bool,
    /// It has a function long enough for real calls, tables without `const`, and long chains of equality tests.
    is_large: bool,
    /// The current function may touch no other invocation, which would make it inlined.
    is_isolated: bool,
    numerics: &'static [Scalar],
    fields: Vec<Type>,
    functions: Vec<Function>,
    variables: Vec<Variable>,
    /// The counters of the enclosing loops, each with a bound that it stays below.
    counters: Vec<(String, usize)>,
    jumps: Jumps,
    result: Option<Type>,
    /// How a function without a result returns.
    leave: String,
    names: usize,
    statements_left: usize,
    only_uniform: bool,
    only_fixed_indices: bool,
    /// How often the current statement may run, and about how many operations the function takes so far.
    repeats: usize,
    cost: usize,
}

/// A program for Mesa uses only integers, whose results are the same everywhere.
pub fn generate(seed: u64, is_for_mesa: bool) -> Generated {
    use Scalar::*;
    let mut random = fastrand::Rng::with_seed(seed);
    let stage = if random.u32(..3) == 0 { Stage::Compute } else { Stage::Fragment };
    let choices: [&[Scalar]; 3] = [&[Int, Uint], &[Int, Uint, Float, Float], &[Int, Uint, Float, Double, Double]];
    let numerics = choices[if is_for_mesa { 0 } else { random.usize(..3) }];
    let has_derivatives = stage == Stage::Fragment && numerics.contains(&Float) && random.bool();
    let mut generator = Generator {
        numerics,
        has_derivatives,
        is_large: !is_for_mesa && seed % 3 == 2,
        is_isolated: false,
        random,
        is_for_mesa,
        stage,
        fields: Vec::new(),
        functions: Vec::new(),
        variables: Vec::new(),
        counters: Vec::new(),
        jumps: Jumps::default(),
        result: None,
        leave: "return;".into(),
        names: 0,
        statements_left: 0,
        only_uniform: false,
        only_fixed_indices: false,
        repeats: 1,
        cost: 0,
    };
    Generated { stage, has_derivatives, marked: generator.program() }
}

impl Generator {
    fn one_in(&mut self, odds: u32) -> bool {
        self.random.u32(..odds) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn declare(&mut self, name: &str, ty: &Type, is_writable: bool, is_uniform: bool) {
        self.variables.push(Variable { name: name.into(), ty: ty.clone(), is_writable, is_uniform });
    }

    fn numeric(&mut self) -> Scalar {
        self.pick(self.numerics)
    }

    fn vector_type(&mut self) -> Type {
        let scalar = if self.one_in(10) { Scalar::Bool } else { self.numeric() };
        Type::Vector(scalar, self.pick(&[1, 1, 1, 1, 2, 3, 4]))
    }

    /// The lengths lie on both sides of the sizes at which arrays move from registers to memory.
    fn any_type(&mut self) -> Type {
        let (vector, scalar, length) = (self.vector_type(), self.numeric(), self.random.usize(1..6));
        match self.random.u32(..24) {
            0..3 => Type::Array(vector.into(), length),
            3 => Type::Array(vector.into(), self.pick(&[9, 17, 33, 40])),
            4 if self.repeats == 1 && self.one_in(4) => Type::Array(Type::Vector(scalar, 1).into(), 260),
            5 => Type::Array(Type::Array(vector.into(), 3).into(), length),
            6 => Type::Record,
            7 => Type::Array(Type::Record.into(), length),
            8 if matches!(scalar, Scalar::Float | Scalar::Double) => Type::Matrix(scalar, self.random.usize(2..4)),
            _ => vector,
        }
    }

    fn program(&mut self) -> String {
        self.fields = vec![self.vector_type(), Type::Array(self.vector_type().into(), 2), self.vector_type()];
        let fields: String = self.fields.iter().enumerate().map(|(n, ty)| format!("{ty} f{n}; ")).collect();
        let qualifier = self.pick(&["", "", "coherent", "volatile"]);
        let mut text = format!(
            "#version 450\nlayout(std430, binding = 0) {qualifier} buffer Trace {{ uint trace[]; }};\n{PRELUDE}"
        );
        let is_coherent = !qualifier.is_empty();
        text += &removable(&format!("struct Record {{ {fields}}};\n"));
        self.declare("numbers", &Type::Array(INT.into(), 8), false, true);
        self.declare("id", &UINT, false, false);
        self.declare("hash", &UINT, false, false);
        if self.is_large || self.one_in(3) {
            text += &removable(&self.table());
        }
        let mut start = String::new();
        for _ in 0..self.random.u32(..3) {
            let declaration = self.declaration(true);
            let (global, filling) = declaration.split_once(';').unwrap();
            text += &removable(&format!("{global};\n"));
            start += filling;
            start += "\n";
        }
        for _ in 0..self.random.u32(..3) {
            self.is_isolated = self.is_large;
            text += &removable(&self.function(if self.is_large { 30 } else { 0 }));
        }
        if self.is_large {
            self.is_isolated = true;
            text += &removable(&self.function(120));
        }
        self.is_isolated = false;
        // Mesa ends any loop after 65,535 iterations, which a wait for another thread may take.
        if self.stage == Stage::Compute && is_coherent && !self.is_for_mesa {
            start += &removable(&self.generate_synchronization());
        }
        text + &self.main(&start)
    }

    /// The first invocation of each work group waits for the group before it, or takes a lock.
    fn generate_synchronization(&mut self) -> String {
        let first_word = INVOCATIONS * TRACE_WORDS;
        let own = format!("trace[{first_word}u + gl_WorkGroupID.x]");
        let previous = format!("trace[{first_word}u + gl_WorkGroupID.x - 1u]");
        let lock = format!("trace[{}]", first_word + HEIGHT as usize);
        let look_back = |read: &str| {
            let wait = format!("if (gl_WorkGroupID.x > 0u) {{ while ({read} == 0u) {{}} hash += {previous}; }}");
            format!("{wait} memoryBarrier(); {own} = hash | 1u;")
        };
        let body = match self.random.u32(..3) {
            0 => look_back(&previous),
            1 => look_back(&format!("atomicOr({previous}, 0u)")),
            _ => format!(
                "while (atomicCompSwap({lock}, 0u, 1u) != 0u) {{}} trace[{first_word}] += hash; \
                 memoryBarrierBuffer(); atomicExchange({lock}, 0u);"
            ),
        };
        format!("if (gl_LocalInvocationIndex == 0u) {{ {body} }}\n")
    }

    fn table(&mut self) -> String {
        let (scalar, length) = (self.numeric(), self.pick(&[3, 8, 16, 20, 32, 45]));
        let ty = Type::Array(Type::Vector(scalar, 1).into(), length);
        let values: Vec<_> = (0..length).map(|_| self.literal(scalar)).collect();
        self.declare("table", &ty, false, true);
        let qualifier = if self.is_large { "" } else { "const" };
        format!("{qualifier} {ty} table = {ty}({});\n", values.join(", "))
    }

    /// It starts with `mixing_count` statements that only make it longer.
    fn function(&mut self, mixing_count: u32) -> String {
        let (name, visible, mut start) = (self.name("f"), self.variables.len(), String::new());
        let mut parameters: Vec<_> = (0..self.random.u32(..3)).map(|_| ("in", self.any_type())).collect();
        // Only one, because GLSL leaves open the order in which results are copied out.
        if !self.one_in(3) {
            let ty = self.pick(&self.variables.clone()).ty;
            let ty = if ty.is_large() && self.one_in(2) { self.vector_type() } else { ty };
            parameters.push((if ty.is_large() { "inout" } else { self.pick(&["inout", "inout", "out"]) }, ty));
        }
        let mut list = Vec::new();
        for (direction, ty) in &parameters {
            let parameter = self.name("p");
            if *direction == "out" {
                start += &format!("{parameter} = {};\n", self.value(ty, 1));
            }
            let is_writable = *direction != "in" || !self.is_large || self.random.bool();
            self.declare(&parameter, ty, is_writable, false);
            list.push(format!("{direction} {ty} {parameter}"));
        }
        start.extend((0..mixing_count).map(|index| removable(&format!("hash ^= hash * 7u + {index}u;\n"))));
        let result = Some(self.any_type()).filter(|ty| !ty.is_large());
        (self.result, self.cost, self.statements_left) = (result.clone(), 0, 8);
        let body = self.statements(3, 2);
        let end = result.as_ref().map_or(String::new(), |ty| format!("return {};\n", self.value(ty, 2)));
        let returned = result.as_ref().map_or("void".into(), Type::to_string);
        self.variables.truncate(visible);
        self.functions.push(Function { name: name.clone(), parameters, result, cost: self.cost });
        format!("{returned} {name}({}) {{\n{start}{body}{end}}}\n", list.join(", "))
    }

    fn main(&mut self, start: &str) -> String {
        let (interface, id, finish) = match self.stage {
            Stage::Fragment => {
                // A derivative changes the shape of the batches.
                let one = if self.one_in(3) { replaceable("dFdx(gl_FragCoord.x)", "1.0") } else { "1.0".into() };
                let id = format!("uint(gl_FragCoord.y) * {WIDTH}u + uint(gl_FragCoord.x * {one})");
                ("out uint color;".into(), id, "color = hash;".into())
            }
            _ => (
                format!("layout(local_size_x = {WIDTH}) in; shared uint exchange[{WIDTH}];"),
                "gl_GlobalInvocationID.x".into(),
                format!("trace[id * {TRACE_WORDS}u] ^= hash;"),
            ),
        };
        let has_barrier = self.stage == Stage::Compute && self.one_in(3);
        self.leave = if has_barrier { "hash++;".into() } else { format!("{finish} return;") };
        (self.result, self.cost, self.statements_left) = (None, 0, self.pick(&[8, 16, 30]));
        // What is declared first is read last, so many declarations crowd the registers.
        let mut body: String =
            (0..self.pick(&[1, 2, 3, 12])).map(|_| removable(&(self.declaration(false) + "\n"))).collect();
        body += &self.statements(3, 3);
        if has_barrier {
            let at = "gl_LocalInvocationID.x";
            body +=
                &removable(&format!("exchange[{at}] = hash; barrier(); hash += exchange[({at} + 7u) % {WIDTH}u];\n"));
        }
        body += &self.statements(2, 3);
        for _ in 0..if self.is_large { 4 } else { 0 } {
            let condition = if self.one_in(2) { self.condition() } else { "true".into() };
            let visible = self.variables.len();
            body += &removable(&format!("if ({condition}) {{ {} }}\n", self.call()));
            self.variables.truncate(visible);
        }
        for variable in self.variables.clone().iter().filter(|variable| variable.name.starts_with(['v', 'i'])) {
            body += &removable(&(self.digest(&variable.name, &variable.ty) + "\n"));
        }
        format!("{interface}\nvoid main() {{\nid = {id}; hash = (id + 1u) * 2654435761u;\n{start}{body}{finish}\n}}\n")
    }
}
