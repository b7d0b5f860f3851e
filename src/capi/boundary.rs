//! Statuses and messages on the way out, and pointers on the way in.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, Format, Report, TextureError};

/// How a call ended. After a failure, `glslc_error_message` says what to change.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlslcStatus {
    Ok = 0,
    /// The source has errors.
    BadShader = 1,
    /// This machine cannot run the target that was asked for.
    BadTarget = 2,
    /// The options contradict themselves, or the shaders.
    BadOptions = 3,
    /// The program has nothing of this name.
    UnknownName = 4,
    /// A value, texture, buffer or surface is not what the program was compiled for.
    Mismatch = 5,
    /// The program reads something that is not bound, or the draw is not prepared.
    Unbound = 6,
    /// A size or an index does not fit its memory, or is past a limit.
    OutOfRange = 7,
    /// An object file is damaged, foreign, stripped or too new.
    BadObject = 8,
    /// The run ended early, so its results are incomplete.
    Cancelled = 9,
    /// A pointer is null or misaligned, or a constant or a format is unknown.
    BadArgument = 10,
    /// An error in the library. Free what the call was to change.
    Internal = 11,
}

pub struct Failure(Box<(GlslcStatus, String, Option<Report>)>);

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    #[cold]
    pub fn new(status: GlslcStatus, message: impl ToString) -> Self {
        Self(Box::new((status, message.to_string(), None)))
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Shader(report) => {
                return Self(Box::new((GlslcStatus::BadShader, report.to_string(), Some(*report))));
            }
            Error::Target(_) => GlslcStatus::BadTarget,
            Error::Options(_) => GlslcStatus::BadOptions,
            Error::UnknownName(_) => GlslcStatus::UnknownName,
            Error::Mismatch(_) => GlslcStatus::Mismatch,
            Error::Unbound(_) => GlslcStatus::Unbound,
            Error::OutOfRange(_) | Error::Texture(_) => GlslcStatus::OutOfRange,
            Error::Object(_) => GlslcStatus::BadObject,
            Error::Cancelled => GlslcStatus::Cancelled,
        };
        Self::new(status, error)
    }
}

impl From<TextureError> for Failure {
    fn from(error: TextureError) -> Self {
        Error::from(error).into()
    }
}

thread_local! {
    /// The message and the diagnostics of this thread's last failure.
    static LAST: RefCell<[CString; 2]> = RefCell::new([c"".into(), c"[]".into()]);
}

/// Runs the body of a function, and keeps any panic from crossing into C.
#[inline]
pub fn guarded(body: impl FnOnce() -> Outcome) -> GlslcStatus {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => GlslcStatus::Ok,
        Ok(Err(failure)) => remember(failure),
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            remember(Failure::new(GlslcStatus::Internal, format_args!("a fault in glslc-rs: {}", cause.unwrap_or("?"))))
        }
    }
}

#[cold]
fn remember(failure: Failure) -> GlslcStatus {
    let (status, message, report) = *failure.0;
    let texts = [c_string(&message), json(&report.unwrap_or_default().messages())];
    // A thread that is ending has nowhere to keep them.
    _ = LAST.try_with(|last| last.replace(texts));
    status
}

fn last(index: usize) -> *const c_char {
    LAST.try_with(|last| last.borrow()[index].as_ptr()).unwrap_or(c"".as_ptr())
}

/// What went wrong in this thread's last failed call. It lasts until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn glslc_error_message() -> *const c_char {
    last(0)
}

/// After `GLSLC_STATUS_BAD_SHADER`: the diagnostics as a JSON array, each with its code, file, line and column.
#[unsafe(no_mangle)]
pub extern "C" fn glslc_error_diagnostics() -> *const c_char {
    last(1)
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn glslc_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

pub fn json(value: &impl serde::Serialize) -> CString {
    c_string(&serde_json::to_string(value).unwrap_or_default())
}

#[inline]
pub fn given<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| Failure::new(GlslcStatus::BadArgument, format_args!("`{name}` is null")))
}

/// Reads one of an enum's constants, given in their order. C passes them as numbers, since it can pass any number.
pub fn constant<T: Copy>(value: u32, name: &str, all: &[T]) -> Outcome<T> {
    let unknown = || Failure::new(GlslcStatus::BadArgument, format_args!("`{name}` cannot be {value}"));
    all.get(value as usize).copied().ok_or_else(unknown)
}

/// A pointer argument. Only the functions that C calls make one, so it is null or is valid as the header says.
#[repr(transparent)]
pub struct Pointer<P>(P);

impl<P> Pointer<P> {
    /// # Safety
    ///
    /// The pointer is null, or is valid for what it is then used as, for as long as the result is used.
    #[inline]
    pub unsafe fn new(pointer: P) -> Self {
        Self(pointer)
    }
}

impl Pointer<*const c_char> {
    pub fn text<'a>(self, name: &str) -> Outcome<Cow<'a, str>> {
        // SAFETY: the promise made to `new`.
        given((!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_string_lossy()), name)
    }

    pub fn format(self) -> Outcome<Format> {
        let name = self.text("format")?;
        let unknown = || Failure::new(GlslcStatus::BadArgument, format_args!("there is no format `{name}`"));
        Format::from_name(&name).ok_or_else(unknown)
    }
}

#[inline]
fn checked<T>(start: *mut T, count: usize, name: &str) -> Outcome<*mut [T]> {
    let start = if count == 0 { std::ptr::dangling_mut() } else { start };
    if start.is_null() || !start.is_aligned() || count > isize::MAX as usize / size_of::<T>() {
        return Err(Failure::new(GlslcStatus::BadArgument, format_args!("`{name}` is null, misaligned or too long")));
    }
    Ok(std::ptr::slice_from_raw_parts_mut(start, count))
}

impl<T> Pointer<*const T> {
    #[inline]
    pub fn slice<'a>(self, count: usize, name: &str) -> Outcome<&'a [T]> {
        // SAFETY: the promise made to `new`.
        checked(self.0.cast_mut(), count, name).map(|slice| unsafe { &*slice })
    }
}

impl<T> Pointer<*mut T> {
    #[inline]
    pub fn slice_mut<'a>(self, count: usize, name: &str) -> Outcome<&'a mut [T]> {
        // SAFETY: the promise made to `new`.
        checked(self.0, count, name).map(|slice| unsafe { &mut *slice })
    }

    #[inline]
    pub fn write(&self, value: T) -> Outcome {
        // SAFETY: the promise made to `new`.
        checked(self.0, 1, "result").map(|place| unsafe { place.cast::<T>().write(value) })
    }
}

impl<T> Pointer<*mut *mut T> {
    /// Hands a new object to C, or null after a failure.
    pub fn create(self, make: impl FnOnce() -> Outcome<T>) -> GlslcStatus {
        guarded(|| {
            self.write(std::ptr::null_mut())?;
            self.write(Box::into_raw(Box::new(make()?)))
        })
    }
}

/// Wraps the named arguments of a function that C calls.
macro_rules! pointers {
    ($($name:ident),+) => {
        // SAFETY: the header's contract.
        let ($($name,)+) = unsafe { ($($crate::capi::boundary::Pointer::new($name),)+) };
    };
}
pub(super) use pointers;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guarded(|| panic!("lost {}", 1 + 1)), GlslcStatus::Internal);
        assert_eq!(&*LAST.with_borrow(|last| last[0].clone()), c"a fault in glslc-rs: lost 2");
    }
}
