//! The canonical ABI: how values lie in a guest's registers and memory.
//!
//! A [`Source`] and a [`Sink`] are cursors that follow the guest's own [`Type`](crate::Type). Rust
//! values, values of a type known only at run time, and copies between two guests all go through
//! them, so the layout rules are written once.

mod macros;
mod sink;
mod slot;
mod source;
mod text;
mod transfer;
mod values;

pub use sink::{ListSink, Sink};
pub(crate) use slot::Place;
pub use source::{Items, Source};
pub use text::{Excerpt, Text};
pub(crate) use transfer::{Sender, transfer};
pub use values::{Borrow, List, ListOf, Own, Resource};

use crate::{Shape, Trap};

/// A Rust type that stands for a WIT type.
pub trait Typed {
    /// The WIT type.
    const SHAPE: Shape;
}

/// A value that can be read from a guest. It may borrow from the guest's memory.
pub trait Lift<'a>: Sized {
    /// Reads the value.
    fn lift(from: Source<'a>) -> Result<Self, Trap>;
}

/// A value that can be written to a guest.
pub trait Lower {
    /// Writes the value.
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap>;
}

const WRONG_TYPE: Trap = Trap::Misuse("a value is not of the guest's type");
pub(crate) const OUT_OF_BOUNDS: Trap = Trap::Abi("a pointer is out of bounds");
