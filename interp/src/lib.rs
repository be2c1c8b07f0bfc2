//! The WebAssembly Component Model on `wasmi`, without `std`, fibers or a JIT.
//!
//! A [`Component`] is validated and compiled once, [linked](Component::link) against the host's
//! [`Interface`]s, and instantiated any number of times. An [`Instance`] never calls the host.
//! [`Instance::run`] returns whenever the guest needs something, and the host answers with all of
//! its own state at hand. Once instantiated, nothing allocates but a guest's own memory.
//!
//! ```
//! use pipit_interp::{Component, Function, Interface, Limits, Progress, Signature};
//!
//! const MATH: Interface<()> =
//!     Interface::new("demo:host/math", &[Function::new("double", Signature::of::<(u32,), u32>(), ())]);
//!
//! let bytes = wat::parse_str(r#"(component
//!     (import "demo:host/math" (instance $math (export "double" (func (param "n" u32) (result u32)))))
//!     (core func $double (canon lower (func $math "double")))
//!     (core module $guest
//!         (import "" "double" (func $double (param i32) (result i32)))
//!         (func (export "next-odd") (param i32) (result i32)
//!             (i32.add (call $double (local.get 0)) (i32.const 1))))
//!     (core instance $guest (instantiate $guest (with "" (instance (export "double" (func $double))))))
//!     (func (export "next-odd") (param "n" u32) (result u32) (canon lift (core func $guest "next-odd"))))"#)?;
//!
//! let mut linked = Component::load(&bytes, &Limits::default())?.link(&[&MATH])?;
//! let next_odd = linked.export("", "next-odd", &Signature::of::<(u32,), u32>())?;
//! let mut instance = linked.instantiate()?;
//! assert_eq!(instance.run(u64::MAX)?, Progress::Finished);
//!
//! instance.call(next_odd, &(20u32,))?;
//! loop {
//!     match instance.run(u64::MAX)? {
//!         Progress::Import(_) => {
//!             let (n,): (u32,) = instance.arguments()?;
//!             instance.answer(&(n * 2))?;
//!         }
//!         Progress::Returned => assert_eq!(instance.result::<u32>()?, 41),
//!         _ => break,
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![no_std]

extern crate alloc;

mod abi;
mod error;
mod fit;
mod fuel;
mod limits;
mod link;
mod load;
mod plan;
#[cfg(feature = "probes")]
#[doc(hidden)]
pub mod probes;
pub mod room;
mod run;
#[doc(hidden)]
pub mod save;
mod shape;
mod types;

pub use abi::{
    Borrow, Excerpt, Items, Lift, List, ListOf, ListSink, Lower, Own, Resource, Sink, Source, Text,
    Typed,
};
pub use error::{Feature, LinkError, LoadError, Trap};
#[doc(hidden)]
pub use fit::{Fit, Stack, StackFit};
pub use fuel::BYTES_PER_FUEL;
#[doc(hidden)]
pub use fuel::{FuelModel, STRIDE_FUEL, for_value_with_moves};
pub use limits::Limits;
pub use link::{Export, Function, Import, Interface, Linked};
pub use load::Component;
#[doc(hidden)]
pub use load::{Compiler, Validated, first_memory_bytes};
#[doc(hidden)]
pub use run::Pool;
pub use run::{Instance, POOL_PAGE_BYTES, PoolBlock, Progress, Ticket};
pub use shape::{Shape, Signature};
pub use types::{Kind, Type};
