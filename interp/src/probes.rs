//! Seeing inside a guest: where it is, and what it spends its fuel on.
//!
//! With [`Limits::probes`](crate::Limits::probes), code is compiled with probes that tell a [`Watcher`].
//! They change nothing else that the guest or its host can notice, but for the time and the heap.
//!
//! A *site* is an operator, named by its offset in the component's file.

use alloc::boxed::Box;

pub use crate::fit::probes::{Step, steps};

/// How much the probes tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// They keep the stack.
    Stacks,
    /// They also tell of each block that runs, and of all fuel. That takes several times as long.
    Blocks,
}

/// Follows one instance.
pub trait Watcher: Send + Sync {
    /// Takes one moment. The fuel that was spent since the last one was spent under this stack.
    fn see(&mut self, moment: Moment, sight: Sight<'_>);
}

/// Makes the watcher of each instance of a component.
pub type Watchers = Box<dyn Fn() -> Box<dyn Watcher> + Send + Sync>;

/// When a [`Watcher`] is told. The first three need [`Detail::Blocks`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// The block that starts at this site is about to run.
    Block(u32),
    /// The code has paid for some of the way ahead.
    Charged,
    /// The runtime, the host or a bulk instruction has done work.
    Served,
    /// The host has left the import open that the guest is at.
    Deferred,
    /// The host starts a call, which it knows by this name.
    Began(&'static str),
    /// The host leaves the instance alone for now.
    Rested {
        /// The last of the fuel, which it has charged for that.
        overhead_fuel: u64,
        /// Whether its call has yet to finish.
        is_in_call: bool,
    },
    /// The host has given up on the instance.
    Failed,
}

/// An instance at one moment.
#[derive(Debug, Clone, Copy)]
pub struct Sight<'a> {
    /// The site of each call or bulk instruction that is under way, from the outermost, in little-endian.
    pub calls: &'a [[u8; 4]],
    /// The site that ran last inside those, as far as the probes tell. At a trap, it is the one that trapped.
    pub here: Option<u32>,
    /// All that the instance has spent.
    pub fuel: u64,
}

impl Sight<'_> {
    /// The whole stack, from the outermost site.
    pub fn sites(&self) -> impl Iterator<Item = u32> {
        self.calls.iter().copied().map(u32::from_le_bytes).chain(self.here)
    }
}
