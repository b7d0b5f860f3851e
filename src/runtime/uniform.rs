//! The Rust values that uniforms can be set from, and the names and handles that find uniforms.

use super::reflection::{Reflection, UniformInfo};
use super::{Error, Program, ProgramIdentity, Result};
use crate::language::Stage;
use crate::ops::{Scalar, Shape};

/// `f32`, `f64`, `i32`, `u32` or `bool`, or arrays or a slice of one, nested in any way. Matrices go by columns.
pub trait UniformValue: sealed::Components {}

impl<T: sealed::Components + ?Sized> UniformValue for T {}

/// A uniform's name as a `&str`, or a [`Uniform`].
pub trait UniformKey: sealed::Find {}

impl<T: sealed::Find> UniformKey for T {}

/// Stands for a uniform in all variants of one linked program, and saves looking up its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Uniform {
    /// The address of the program's identity, which tells others' handles apart.
    program: usize,
    index: usize,
    first_element: u32,
}

mod sealed {
    use super::{Program, Result, Scalar, Uniform};

    pub trait Components {
        const SCALAR: Scalar;
        fn count(&self) -> usize;
        fn write<'w>(&self, words: &mut impl Iterator<Item = &'w mut u32>);
    }

    pub trait Find {
        fn find(self, program: &Program) -> Result<Uniform>;
    }
}

macro_rules! scalars {
    ($($ty:ty: $scalar:ident, |$x:ident| $words:expr;)*) => {$(
        impl sealed::Components for $ty {
            const SCALAR: Scalar = Scalar::$scalar;

            fn count(&self) -> usize {
                1
            }

            fn write<'w>(&self, words: &mut impl Iterator<Item = &'w mut u32>) {
                let $x = *self;
                $words.into_iter().zip(words).for_each(|(word, destination)| *destination = word);
            }
        }
    )*};
}

scalars! {
    f32: Float, |x| [x.to_bits()];
    f64: Double, |x| bytemuck::cast::<f64, [u32; 2]>(x);
    i32: Int, |x| [x as u32];
    u32: Uint, |x| [x];
    bool: Bool, |x| [u32::from(x)];
}

impl<T: sealed::Components> sealed::Components for [T] {
    const SCALAR: Scalar = T::SCALAR;

    fn count(&self) -> usize {
        self.iter().map(T::count).sum()
    }

    fn write<'w>(&self, words: &mut impl Iterator<Item = &'w mut u32>) {
        self.iter().for_each(|element| element.write(words));
    }
}

macro_rules! wrappers {
    ($([$($parameters:tt)*] $ty:ty => $inner:ty;)*) => {$(
        impl<$($parameters)*> sealed::Components for $ty {
            const SCALAR: Scalar = T::SCALAR;

            fn count(&self) -> usize {
                <$inner>::count(self)
            }

            fn write<'w>(&self, words: &mut impl Iterator<Item = &'w mut u32>) {
                <$inner>::write(self, words);
            }
        }
    )*};
}

wrappers! {
    [T: sealed::Components, const N: usize] [T; N] => [T];
    [T: sealed::Components] Vec<T> => [T];
    [T: sealed::Components + ?Sized] &T => T;
}

impl sealed::Find for &str {
    fn find(self, program: &Program) -> Result<Uniform> {
        program.uniform(self)
    }
}

impl sealed::Find for Uniform {
    #[inline]
    fn find(self, program: &Program) -> Result<Uniform> {
        let identity = &program.0.identity;
        let first =
            if self.program == identity.get_address() { Some(0) } else { identity.find_first_uniform(self.program) };
        match first.map(|first| first + self.index) {
            Some(index) if index < program.reflection().uniforms.len() => Ok(Self { index, ..self }),
            _ => Err(Error::Mismatch("the uniform's handle is of another program".to_owned())),
        }
    }
}

impl Uniform {
    /// Stages can have subroutine uniforms of the same name, between which `subroutine_of` chooses.
    pub(crate) fn from_name(
        identity: &ProgramIdentity,
        reflection: &Reflection,
        name: &str,
        subroutine_of: Option<Stage>,
    ) -> Result<Self> {
        let uniforms = &reflection.uniforms;
        let is_of_kind = |uniform: &UniformInfo| subroutine_of.is_none() || uniform.subroutine_of == subroutine_of;
        let find_index = |name: &str| uniforms.iter().position(|uniform| uniform.name == name && is_of_kind(uniform));
        let find_element = || {
            let (array, subscript) = name.strip_suffix(']')?.rsplit_once('[')?;
            let index = find_index(array)?;
            let element = subscript.parse().ok()?;
            (element < uniforms[index].length?).then_some((index, element))
        };
        match find_index(name).map(|index| (index, 0)).or_else(find_element) {
            Some((index, first_element)) => Ok(Self { program: identity.get_address(), index, first_element }),
            None => Err(Error::unknown_name("uniform", name, uniforms.iter().map(|uniform| uniform.name.as_str()))),
        }
    }

    pub(crate) fn from_location(identity: &ProgramIdentity, reflection: &Reflection, location: u32) -> Result<Self> {
        for (index, uniform) in reflection.uniforms.iter().enumerate() {
            if let Some(first_element) = uniform.location.and_then(|first| location.checked_sub(first))
                && first_element < uniform.length.unwrap_or(1)
                && uniform.subroutine_of.is_none()
            {
                return Ok(Self { program: identity.get_address(), index, first_element });
            }
        }
        Err(Error::UnknownName(format!("no scalar, vector or matrix uniform has the location {location}")))
    }
}

impl Program {
    /// The handle of a uniform such as `time`, `weights`, `weights[3]` or `lights[1].color`.
    pub fn uniform(&self, name: &str) -> Result<Uniform> {
        Uniform::from_name(&self.0.identity, self.reflection(), name, None)
    }

    /// The handle of the uniform, or of the element of one, at a [location](UniformInfo::location).
    pub fn uniform_at(&self, location: u32) -> Result<Uniform> {
        Uniform::from_location(&self.0.identity, self.reflection(), location)
    }

    /// The description of the uniform that a handle stands for, or is an element of.
    pub fn uniform_info(&self, key: impl UniformKey) -> Result<&UniformInfo> {
        Ok(&self.reflection().uniforms[key.find(self)?.index])
    }
}

pub(super) fn write<V: UniformValue>(
    program: &Program,
    context: &mut [u32],
    key: impl UniformKey,
    value: &V,
) -> Result {
    let Uniform { index, first_element, .. } = key.find(program)?;
    let info = &program.reflection().uniforms[index];
    let (each, given) = (info.shape.components(), value.count());
    let room = each * info.length.unwrap_or(1).saturating_sub(first_element) as usize;
    if V::SCALAR != info.shape.scalar || given == 0 || given > room || !given.is_multiple_of(each) {
        return Err(mismatch(info, V::SCALAR, given));
    }
    let start = info.offset as usize / 4 + first_element as usize * each * V::SCALAR.words() as usize;
    value.write(&mut context[start..].iter_mut());
    Ok(())
}

#[cold]
fn mismatch(info: &UniformInfo, scalar: Scalar, given: usize) -> Error {
    let is_bare_literal = (scalar, info.shape.scalar) == (Scalar::Double, Scalar::Float);
    let hint = if is_bare_literal { "; in Rust, `1.0` is a double and `1.0_f32` a float" } else { "" };
    let (name, shape, scalar) = (&info.name, info.shape, Shape::vector(scalar, 1));
    let length = info.length.map(|length| format!("[{length}]")).unwrap_or_default();
    let plural = if given == 1 { "" } else { "s" };
    Error::Mismatch(format!(
        "the uniform `{name}` is of type `{shape}{length}`, but was given {given} {scalar} value{plural}{hint}"
    ))
}
