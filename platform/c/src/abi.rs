//! Crossing the boundary safely: structs that can grow, text, and calls in either direction.

use alloc::string::String;
use core::ffi::{CStr, c_char};
use core::fmt::{self, Display, Write};
use core::ptr::NonNull;

use pipit_core::platform::{AssetError, ContentError, ensure_room};

use crate::float;
use crate::lock::Lock;
use crate::memory::{self, HostHeap};
use crate::status::{Error, PipitStatus, Result};

/// No struct will grow this large, so a `size` past it was never set.
const STRUCT_BYTES_MAX: usize = 4096;
const SIZE_BYTES: usize = size_of::<usize>();
/// How much is kept of a callback's error.
const CAUSE_BYTES_MAX: usize = 256;
/// `PIPIT_OUT_OF_MEMORY`, which `cbindgen.toml` defines.
const OUT_OF_MEMORY: &str = "the engine is out of memory";
const TEXT_BYTES_MAX: usize = 4 * pipit_core::Limits::OVERLAY_CHARS_MAX + 1;

/// A struct of the header that can grow.
///
/// A new field goes at the end, and past any padding that was there, which old callers leave unset.
/// `tests/header` holds every struct to that.
///
/// # Safety
///
/// It is `repr(C)`, and starts with `size: usize`. If Pipit reads it, it may be all zeros.
pub(crate) unsafe trait Growable: Sized {}

/// # Safety
///
/// `pointer` is null, or points to as many bytes as the `size` there says.
unsafe fn measure<T: Growable>(pointer: *const T, name: &'static str) -> Result<usize> {
    // SAFETY: every `Growable` starts with its size.
    let &size = unsafe { pointer.cast::<usize>().as_ref() }.ok_or(Error::Null(name))?;
    // Every struct's size is a multiple of its first field's, so no pointer is cut in half.
    let is_sound = (SIZE_BYTES..=STRUCT_BYTES_MAX).contains(&size) && size % SIZE_BYTES == 0;
    if is_sound { Ok(size) } else { Err(Error::Size(name, size)) }
}

/// Copies the caller's struct over `base`, which keeps the fields that theirs is too old for.
///
/// # Safety
///
/// As for [`measure`].
pub(crate) unsafe fn read_over<T: Growable>(
    mut base: T,
    from: *const T,
    name: &'static str,
) -> Result<T> {
    // SAFETY: no byte past the caller's size is read, and none past ours is written.
    unsafe {
        let (size, from) = (measure(from, name)?, from.cast::<u8>());
        if (size_of::<T>()..size).any(|at| from.add(at).read() != 0) {
            return Err(Error::UnknownField(name));
        }
        from.copy_to_nonoverlapping((&raw mut base).cast(), size.min(size_of::<T>()));
    }
    Ok(base)
}

/// Copies the caller's struct, with zero for the fields that it is too old for.
///
/// # Safety
///
/// As for [`measure`].
pub(crate) unsafe fn read<T: Growable>(from: *const T, name: &'static str) -> Result<T> {
    // SAFETY: a `Growable` that is read may be all zeros.
    unsafe { read_over(core::mem::zeroed(), from, name) }
}

/// Copies only the start of a struct that Pipit gave out. An older caller's copy of one keeps Pipit's
/// `size`, and is shorter than that.
///
/// # Safety
///
/// `from` is null, or points to `bytes_max` bytes or as many as its `size` says.
pub(crate) unsafe fn read_start<T: Growable>(
    from: *const T,
    bytes_max: usize,
    name: &'static str,
) -> Result<T> {
    // SAFETY: the caller's terms, and a `Growable` that is read may be all zeros.
    unsafe {
        let bytes = measure(from, name)?.min(bytes_max).min(size_of::<T>());
        let mut start: T = core::mem::zeroed();
        from.cast::<u8>().copy_to_nonoverlapping((&raw mut start).cast(), bytes);
        Ok(start)
    }
}

/// As [`read`], for a struct that may be left out.
///
/// # Safety
///
/// As for [`measure`].
pub(crate) unsafe fn read_or_zero<T: Growable>(from: *const T, name: &'static str) -> Result<T> {
    // SAFETY: a `Growable` that is read may be all zeros.
    unsafe { if from.is_null() { Ok(core::mem::zeroed()) } else { read(from, name) } }
}

/// A struct that the caller wants filled. It is checked first, so that a wrong one changes nothing.
pub(crate) struct Out<T>(Option<(NonNull<T>, usize)>);

impl<T: Growable> Out<T> {
    /// # Safety
    ///
    /// As for [`measure`], and those bytes can be written for as long as this lives.
    pub(crate) unsafe fn new(to: *mut T, name: &'static str) -> Result<Self> {
        // SAFETY: the caller's terms.
        let size = unsafe { measure(to, name) }?;
        Ok(Self(NonNull::new(to).map(|to| (to, size))))
    }

    /// # Safety
    ///
    /// As for [`new`](Self::new).
    pub(crate) unsafe fn optional(to: *mut T, name: &'static str) -> Result<Self> {
        // SAFETY: the caller's terms.
        if to.is_null() { Ok(Self(None)) } else { unsafe { Self::new(to, name) } }
    }

    pub(crate) fn fill(self, value: T) {
        let Some((to, size)) = self.0 else { return };
        // SAFETY: no byte past the caller's size is written, and none past ours is read.
        unsafe {
            to.cast::<u8>().write_bytes(0, size);
            to.as_ptr().cast::<u8>().copy_from((&raw const value).cast(), size.min(size_of::<T>()));
            to.cast::<usize>().write(size);
        }
    }
}

/// The one of `values` that C's number stands for.
pub(crate) fn choose<T: Copy>(values: &[T], number: u32, name: &'static str) -> Result<T> {
    values.get(number as usize).copied().ok_or(Error::OutOfRange(name, number.into()))
}

/// # Safety
///
/// `text` is null, or ends in a NUL and lasts for `'a`.
pub(crate) unsafe fn optional_str<'a>(
    text: *const c_char,
    name: &'static str,
) -> Result<Option<&'a str>> {
    // SAFETY: the caller's terms.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
    text.map(|text| text.to_str().map_err(|_| Error::NotUtf8(name))).transpose()
}

/// # Safety
///
/// As for [`optional_str`].
pub(crate) unsafe fn str<'a>(text: *const c_char, name: &'static str) -> Result<&'a str> {
    // SAFETY: the caller's terms.
    unsafe { optional_str(text, name) }?.ok_or(Error::Null(name))
}

/// What a callback that gives null or a sentence has said. One that was left out has succeeded.
pub(crate) fn verdict(answer: Option<*const c_char>) -> Result<(), AssetError> {
    let Some(cause) = answer.filter(|cause| !cause.is_null()) else { return Ok(()) };
    // SAFETY: the header asks a callback for text.
    let cause = unsafe { str(cause, "") }.unwrap_or("the engine's reason is not UTF-8");
    if cause == OUT_OF_MEMORY {
        return Err(AssetError::OutOfMemory);
    }
    let (cause, mut copy) = (&cause[..cause.floor_char_boundary(CAUSE_BYTES_MAX)], String::new());
    copy.try_reserve_exact(cause.len())?;
    copy.push_str(cause);
    Err(copy.into())
}

/// The same for a callback of the content.
pub(crate) fn content_verdict(answer: Option<*const c_char>) -> Result<(), ContentError> {
    verdict(answer).map_err(|error| match error {
        AssetError::Refused(cause) => ContentError::Unreadable(cause),
        _ => ensure_room(CAUSE_BYTES_MAX)
            .map_or_else(ContentError::Heap, |()| ContentError::Unreadable(OUT_OF_MEMORY.into())),
    })
}

/// Writes as much of `text` as fits, in whole characters, and a NUL.
pub(crate) fn write_text(buffer: &mut [u8], text: impl Display) -> *const c_char {
    struct Cutter<'a>(&'a mut [u8], usize);

    impl Write for Cutter<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let Self(buffer, length) = self;
            let fitting = text.floor_char_boundary(buffer.len() - 1 - *length);
            buffer[*length..][..fitting].copy_from_slice(&text.as_bytes()[..fitting]);
            *length += fitting;
            if fitting == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }

    let mut cutter = Cutter(buffer, 0);
    // The error only stops the formatting once the buffer is full.
    let _ = write!(cutter, "{text}");
    cutter.0[cutter.1] = 0;
    buffer.as_ptr().cast()
}

/// Short text on the stack, for a callback. Every id, label and overlay line fits the default,
/// and so does every path that a manifest can name.
pub(crate) struct Text<const N: usize = TEXT_BYTES_MAX>([u8; N]);

impl Text {
    pub(crate) fn new(text: &str) -> Self {
        Self::of(text)
    }

    /// `None` unless C would see all of it, which a mod's or a file's own text need not allow.
    pub(crate) fn whole(text: &str) -> Option<Self> {
        (text.len() < TEXT_BYTES_MAX && !text.contains('\0')).then(|| Self::of(text))
    }

    pub(crate) fn or_null(text: &Option<Self>) -> *const c_char {
        text.as_ref().map_or(core::ptr::null(), Self::as_ptr)
    }
}

impl<const N: usize> Text<N> {
    pub(crate) fn of(text: impl Display) -> Self {
        let mut buffer = [0; N];
        write_text(&mut buffer, text);
        Self(buffer)
    }

    pub(crate) fn as_ptr(&self) -> *const c_char {
        self.0.as_ptr().cast()
    }

    pub(crate) fn into_chars(self) -> [c_char; N] {
        self.0.map(|byte| byte as c_char)
    }
}

/// Runs the work of a call from C: in Pipit's floating-point state, and with its panics stopped.
pub(crate) fn catch(body: impl FnOnce() -> Result<()>) -> Result<()> {
    float::as_pipit(|| stop_panic(body))
}

#[cfg(feature = "std")]
fn stop_panic(body: impl FnOnce() -> Result<()>) -> Result<()> {
    // Nothing that the panic left half done is used again.
    std::panic::catch_unwind(core::panic::AssertUnwindSafe(body)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default();
        let mut kept = heapless::String::new();
        let _ = text.chars().try_for_each(|character| kept.push(character));
        Err(Error::Panic(kept))
    })
}

/// Without `std` nothing unwinds: a panic ends in the engine's `fatal` callback.
#[cfg(not(feature = "std"))]
fn stop_panic(body: impl FnOnce() -> Result<()>) -> Result<()> {
    body()
}

/// Something of the core's that a callback may call while it runs.
pub(crate) struct Lent<T> {
    value: Lock<(T, Option<Error>)>,
    /// Its host's. The callback may be inside another host by then, or have gone to another thread.
    heap: &'static HostHeap,
}

impl<T> Lent<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { value: Lock::new((value, None)), heap: memory::current() }
    }

    pub(crate) fn enter(&self, body: impl FnOnce(&mut T) -> Result<()>) -> PipitStatus {
        let status = self.value.with(|(value, panic)| {
            let result = memory::within(self.heap, || catch(|| body(value)));
            let status = PipitStatus::of(&result);
            if status == PipitStatus::Panic {
                *panic = result.err();
            }
            status
        });
        status.unwrap_or(PipitStatus::Busy)
    }

    /// Takes it back from the callback, and carries on any panic that had to wait for C's frames.
    pub(crate) fn finish(self) -> T {
        match self.value.into_inner() {
            (_, Some(Error::Panic(text))) => panic!("{text}"),
            (value, _) => value,
        }
    }
}

/// Calls a callback with its group's `user` first, in the engine's floating-point state. Gives `None`
/// if the engine left it out.
macro_rules! call {
    ($group:expr, $callback:ident($($argument:expr),* $(,)?)) => {
        $group.$callback.map(|callback| $crate::abi::call!(@ callback() $group.user, $($argument,)*))
    };
    // The arguments are worked out first, in Pipit's state. A `match` keeps their temporaries alive.
    (@ $callback:ident($($value:ident)*) $next:expr, $($rest:expr,)*) => {
        match $next {
            value => $crate::abi::call!(@ $callback($($value)* value) $($rest,)*),
        }
    };
    (@ $callback:ident($($value:ident)*)) => {
        $crate::float::as_engine(|| $callback($($value),*))
    };
}

/// Refuses a group that leaves out one of these callbacks.
macro_rules! require {
    ($group:ident: $($callback:ident),+) => {
        $($group.$callback.ok_or($crate::status::Error::Null(
            concat!(stringify!($group), ".", stringify!($callback)),
        ))?;)+
    };
}

pub(crate) use {call, require};
