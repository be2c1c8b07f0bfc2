//! Why a connection ends.

use serde::{Deserialize, Serialize};

use crate::base::{LeaveReason, Limits};

/// Why two machines have parted. The one that decides it tells the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Parting {
    /// The joiner chose to.
    #[error("the player left")]
    Quit,
    /// The host has stopped.
    #[error("the host ended the session")]
    Ended,
    /// The host's port had the player leave.
    #[error("the host removed the player")]
    Kicked,
    /// The transport says so, and the other machine gave no reason.
    #[error("the connection was closed")]
    Closed,
    /// The host has no seat, or no connection, to spare.
    #[error("the session is full")]
    Full,
    /// The name is in use, or could not be shown.
    #[error("another player has that name, or it cannot be shown")]
    Name,
    /// The machines run different releases.
    #[error("the other machine speaks version {0} of the protocol, and this one version {ours}", ours = super::wire::VERSION)]
    Version(u8),
    /// Nothing has come for too long.
    #[error("the connection was silent for too long")]
    Silent,
    /// One machine still sends, but confirms nothing.
    #[error("the connection stalled: nothing was taken for {} s", Limits::PEER_WAIT_SECONDS)]
    Stalled,
    /// A peer has taken so little that even the news of who joins and leaves no longer fits.
    #[error("the connection fell too far behind")]
    Backlog,
    /// A peer sent too much.
    #[error(
        "the connection was flooded, past the limit of {} datagrams a second",
        Limits::PEER_DATAGRAMS_PER_SECOND_MAX
    )]
    Flood,
    /// Bytes that are not the protocol, or a number that stands for nothing.
    #[error("a message was malformed")]
    Malformed,
    /// A payload or an announcement is past its limit, or there is no memory for it.
    #[error("a message was past the limit of its size")]
    Oversized,
    /// A message that only the other side sends, or not at this point.
    #[error("a message was not its sender's to send")]
    Forbidden,
    /// A peer was connected for too long with no player in the session.
    #[error("no seat was taken within {} s", Limits::PEER_LOAD_SECONDS)]
    Unseated,
}

impl Parting {
    /// What the mods are told.
    pub(crate) fn leave_reason(self) -> LeaveReason {
        match self {
            Self::Quit | Self::Closed => LeaveReason::Quit,
            Self::Silent | Self::Stalled | Self::Backlog => LeaveReason::Timeout,
            _ => LeaveReason::Kicked,
        }
    }

    /// Whether somebody chose it, and nothing went wrong.
    pub fn is_orderly(self) -> bool {
        matches!(self, Self::Quit | Self::Ended | Self::Closed)
    }
}
