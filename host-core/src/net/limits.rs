//! The sizes and rates of the protocol.

use crate::base::Limits;

/// The limits of a session across machines.
impl Limits {
    /// One datagram. It fits the smallest path that IPv6 allows, with a transport's own header.
    pub const DATAGRAM_BYTES_MAX: usize = 1200;
    /// Machines connected to one host, if [`players_max`](Self::players_max) is no lower.
    pub const PEERS_MAX: u32 = 64;
    /// How often a machine sends, when it has something to say.
    pub(crate) const SENDS_PER_SECOND: u32 = 30;
    /// How often it sends when it has nothing.
    pub(crate) const KEEPALIVES_PER_SECOND: u32 = 2;
    /// How long a machine may be silent, or take nothing of what waits for it, in seconds of ticks.
    pub const PEER_WAIT_SECONDS: u32 = 10;
    /// How long a joiner waits for the first word of its host, which takes a whole round trip.
    pub(crate) const FIRST_WAIT_SECONDS: u32 = 2 * Self::PEER_WAIT_SECONDS;
    /// A connection that carries less than this, in bytes a second, holds no mod back.
    pub(crate) const LINK_SPEED_MIN: u32 = 16 << 10;
    /// How long a joiner has to load and take its seat, in seconds of ticks.
    pub const PEER_LOAD_SECONDS: u32 = 60;
    /// Datagrams that a peer may send each second, and half of what it may send in a burst.
    pub const PEER_DATAGRAMS_PER_SECOND_MAX: u32 = 600;
    /// Datagrams that one tick reads for each connection that there can be. The rest wait.
    pub(crate) const DATAGRAMS_PER_TICK_MAX: usize = 64;
    /// Presses and requests of one peer that a host takes in one tick. The rest wait.
    pub const PEER_MESSAGES_PER_TICK_MAX: usize = 8;
    /// Messages of its host that a joiner takes in one tick. The rest wait.
    pub(crate) const HOST_MESSAGES_PER_TICK_MAX: usize = 512;
    /// How many of the host's ticks a joiner delivers one mod's signals of, in one of its own. What a
    /// loss has held up must not overflow the inbox of a half that keeps up.
    pub(crate) const CATCH_UP_TICKS_MAX: u32 = 2;
    /// Bytes of messages, new and repeated, in one send to one machine.
    pub(crate) const STREAM_BYTES_PER_SEND_MAX: usize = 8 << 10;
    /// Bytes of messages that one connection carries in a second, each way, on a perfect network.
    pub const PEER_BYTES_PER_SECOND_MAX: u64 =
        Self::STREAM_BYTES_PER_SEND_MAX as u64 * Self::SENDS_PER_SECOND as u64;
    /// Moving entities in one send. More than these take turns.
    pub(crate) const MOTIONS_PER_SEND_MAX: usize = 128;
    /// How far a body can fall behind its remote player's steering. What is older is forgotten.
    pub(crate) const WALK_LAG_MS_MAX: u32 = 500;

    pub(crate) fn peers_max(&self) -> usize {
        self.players_max.min(Self::PEERS_MAX) as usize
    }

    /// The longest message: a payload, or a label, and what goes before it.
    pub(crate) fn message_bytes_max(&self) -> usize {
        self.payload_bytes_max.max(self.newest_payload_bytes_max) as usize + 512
    }

    /// What a mod that is alone in it can have waiting for one machine.
    pub(crate) fn backlog_bytes(&self) -> usize {
        (self.peer_backlog_bytes as usize).max(2 * self.message_bytes_max())
    }

    /// News of the world that waits for one machine. More stays in the ledger, where it is kept fresh.
    pub(crate) fn news_bytes_max(&self) -> usize {
        Self::STREAM_BYTES_PER_SEND_MAX.min(self.backlog_bytes() / 4)
    }

    /// The part of a stream that can be under way: to a host, and from one.
    pub(crate) fn window_bytes(&self) -> [usize; 2] {
        let least = 2 * self.message_bytes_max();
        [least, (self.backlog_bytes() / 2).min(128 << 10).max(least)]
    }

    /// The whole ticks between things that are done this often.
    pub(crate) fn ticks_between(&self, per_second: u32) -> u64 {
        (self.tick_rate / per_second).max(1).into()
    }
}
