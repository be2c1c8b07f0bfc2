//! How a player looks at the world, and why they come or go.

use core::fmt;

use pipit_interp::room::NoRoom;

use super::limits::Limits;
use super::math::Vec3;

/// Where a player looks from, and towards.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Aim {
    /// The camera's position, which may be well behind the body.
    pub eye: Vec3,
    /// The way that it looks. Its length does not matter.
    pub direction: Vec3,
}

impl Aim {
    /// An aim from its fields.
    pub const fn new(eye: Vec3, direction: Vec3) -> Self {
        Self { eye, direction }
    }
}

/// Why a player left.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum LeaveReason {
    /// They chose to.
    Quit,
    /// They were removed.
    Kicked,
    /// They stopped answering.
    Timeout,
}

impl fmt::Display for LeaveReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Quit => "quit",
            Self::Kicked => "kicked",
            Self::Timeout => "timed out",
        })
    }
}

/// Why a player cannot join.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JoinError {
    /// Every seat is taken.
    #[error("the session is full, at its limit of {0} players")]
    Full(u32),
    /// The name could not be shown.
    #[error(
        "a player's name needs a visible character, no control characters, and at most {} bytes",
        Limits::PLAYER_NAME_BYTES_MAX
    )]
    Name,
    /// The session has ended by itself.
    #[error("the session is over")]
    Over,
    /// It takes another method on this machine.
    #[error("a joiner has one player, who enters its host's session; every other player joins")]
    Role,
    /// The heap is smaller than the session's sum, or too fragmented.
    #[error("their client realm cannot load: {0}")]
    Heap(#[from] NoRoom),
    /// The guests that are running leave too little of the pool for this player's.
    #[error("their client halves need {bytes} more bytes, and the pool has no place for them")]
    #[non_exhaustive]
    Pool {
        /// The first memory that found no place.
        bytes: u64,
    },
}
