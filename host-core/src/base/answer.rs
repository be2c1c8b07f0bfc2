//! How a request can end.

/// `P` is where the bytes are: in a guest, in an arena, or on the wire.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Answer<P> {
    /// With the payload.
    Given(P),
    /// With the handler's message.
    Declined(P),
    /// With why it was not queued on the host, or lost its place there.
    Unheard(P),
    /// The payload had this many bytes.
    TooLarge(u32),
    /// The asker's share of an arena is full.
    ArenaFull,
    /// The server half failed first.
    HalfFailed,
    /// It took too long.
    TimedOut,
    /// A joiner parted from its host first.
    HostGone,
    /// The asker's share of the connection from the host is full.
    LinkFull,
}

impl<P> Answer<P> {
    pub(crate) fn payload(self) -> Option<P> {
        match self {
            Self::Given(bytes) | Self::Declined(bytes) | Self::Unheard(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The same answer with its bytes put somewhere else, if they fit there.
    pub(crate) fn map<Q>(self, put: impl FnOnce(P) -> Option<Q>) -> Answer<Q> {
        match self {
            Self::Given(bytes) => put(bytes).map_or(Answer::ArenaFull, Answer::Given),
            Self::Declined(bytes) => put(bytes).map_or(Answer::ArenaFull, Answer::Declined),
            Self::Unheard(bytes) => put(bytes).map_or(Answer::ArenaFull, Answer::Unheard),
            Self::TooLarge(bytes) => Answer::TooLarge(bytes),
            Self::ArenaFull => Answer::ArenaFull,
            Self::HalfFailed => Answer::HalfFailed,
            Self::TimedOut => Answer::TimedOut,
            Self::HostGone => Answer::HostGone,
            Self::LinkFull => Answer::LinkFull,
        }
    }
}
