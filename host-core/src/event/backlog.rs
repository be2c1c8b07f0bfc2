//! The work that waits for a half.

use crate::base::save::{Known, saved};

/// How many entries wait in each queue of one half.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Backlog {
    /// Signals.
    pub signals: u8,
    /// Requests.
    pub requests: u8,
    /// Joins and leaves.
    pub roster: u8,
    /// Presses and touches.
    pub world: u8,
    /// Input edges.
    pub inputs: u8,
}

saved!(struct Backlog { signals, requests, roster, world, inputs });
