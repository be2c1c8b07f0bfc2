//! The two ways in which a mod's call can go wrong: it is refused, or its half fails.

use core::fmt;

use pipit_interp::Trap;

use super::limits::Limits;
use super::text::append;

/// The longest message that a mod is given.
pub(crate) const MESSAGE_BYTES_MAX: usize = 320;

/// The code of an error that the host gives a mod.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorCode {
    /// The call is not allowed, or the other side said no.
    Refused = 1,
    /// Something is past a limit of size.
    TooLarge = 2,
    /// A name or an id means nothing in this session.
    Unresolved = 3,
    /// A queue, a table or a rate is full. Later it may not be.
    Overloaded = 4,
    /// The world's verdict: a bad value, no reach, an entity that is gone, a spent quota.
    Declined = 6,
}

/// An error that a mod is told of, and goes on from.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    /// What kind it is.
    pub code: ErrorCode,
    pub(crate) message: heapless::String<MESSAGE_BYTES_MAX>,
}

impl Refusal {
    #[cold]
    pub(crate) fn new(code: ErrorCode, text: fmt::Arguments<'_>) -> Self {
        let mut message = heapless::String::new();
        append(&mut message, text);
        Self { code, message }
    }
}

/// A [`Refusal`] from the name of its code and a format string.
macro_rules! refusal {
    ($code:ident, $($format:tt)*) => {
        $crate::base::Refusal::new($crate::base::ErrorCode::$code, format_args!($($format)*))
    };
}

/// Returns a [`Refusal`] from the function.
macro_rules! refuse {
    ($($refusal:tt)*) => {
        return Err($crate::base::refusal!($($refusal)*).into())
    };
}

pub(crate) use {refusal, refuse};

/// What stops a half.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Fault {
    Trap(Trap),
    CallBudget {
        fuel_max: u64,
    },
    StartBudget {
        fuel_max: u64,
    },
    StartWait,
    InitWait,
    RosterOverflow,
    /// Its memory of so many bytes had to make way for another guest's.
    PoolShare {
        bytes: u64,
    },
    PutOut,
    /// What it did through WASI.
    Sandbox(&'static str),
}

impl Fault {
    /// A fresh instance would only run into the same ceiling. The pool may have more free by then.
    pub(crate) fn is_final(self) -> bool {
        matches!(self, Self::Trap(Trap::MemoryCeiling { .. }) | Self::PutOut)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Trap(trap) => trap.fmt(f),
            Self::CallBudget { fuel_max } => write!(
                f,
                "one call ran past the budget of {fuel_max} fuel; spread the work over ticks"
            ),
            Self::StartBudget { fuel_max } => write!(
                f,
                "its start functions did not finish within {fuel_max} fuel; move the work to `init`"
            ),
            Self::StartWait => f.write_str(
                "its start functions sleep or wait for an answer, and no time passes while a half loads; move that to `init`",
            ),
            Self::InitWait => write!(
                f,
                "`init` waited for more than {} s, and others wait for it",
                Limits::INIT_WAIT_SECONDS
            ),
            Self::RosterOverflow => write!(
                f,
                "more than {} joins and leaves are queued for it",
                Limits::ROSTER_QUEUE_MAX
            ),
            Self::PoolShare { bytes } => write!(f, "the pool ran out, and its {bytes} bytes were past a guest's share, in the mod that held most"),
            Self::PutOut => f.write_str("the game has put its mod out"),
            Self::Sandbox(deed) => f.write_str(deed),
        }
    }
}

impl From<Trap> for Fault {
    fn from(trap: Trap) -> Self {
        Self::Trap(trap)
    }
}

/// Either of the two.
#[allow(clippy::large_enum_variant, reason = "a box would allocate")]
pub(crate) enum Denied {
    Refusal(Refusal),
    Fault(Fault),
}

impl From<Refusal> for Denied {
    fn from(refusal: Refusal) -> Self {
        Self::Refusal(refusal)
    }
}

impl From<Trap> for Denied {
    fn from(trap: Trap) -> Self {
        Self::Fault(trap.into())
    }
}
