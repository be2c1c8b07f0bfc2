//! Datagrams to and from other machines.

use crate::base::Limits;

/// A buffer that any datagram fits.
pub type Datagram = [u8; Limits::DATAGRAM_BYTES_MAX];

/// Carries datagrams over connections that the port has made: a host's to each of its peers, or a
/// joiner's one to its host. Hosting and joining need the feature `net`.
///
/// A datagram may be lost, repeated or overtaken, and the core makes up for all three. It must not
/// be altered, or come from another machine than the one named. No call may block, and none should
/// allocate.
///
/// ```
/// use pipit_core::platform::{Datagram, Incoming, PeerId, Transport};
/// use std::sync::mpsc::{Receiver, SyncSender, TryRecvError};
///
/// /// A link cable, with one machine at its other end.
/// struct Cable(Option<(SyncSender<(Datagram, usize)>, Receiver<(Datagram, usize)>)>);
///
/// impl Transport for Cable {
///     fn receive(&mut self, into: &mut Datagram) -> Option<(PeerId, Incoming)> {
///         match self.0.as_ref()?.1.try_recv() {
///             Ok((datagram, bytes)) => {
///                 *into = datagram;
///                 Some((PeerId::HOST, Incoming::Datagram { bytes }))
///             }
///             Err(TryRecvError::Empty) => None,
///             Err(TryRecvError::Disconnected) => self.0.take().map(|_| (PeerId::HOST, Incoming::Closed)),
///         }
///     }
///     fn send(&mut self, _: PeerId, bytes: &[u8]) {
///         let mut datagram: Datagram = [0; _];
///         datagram[..bytes.len()].copy_from_slice(bytes);
///         // A full cable loses it.
///         self.0.iter().for_each(|(out, _)| _ = out.try_send((datagram, bytes.len())));
///     }
///     fn close(&mut self, _: PeerId) {
///         self.0 = None;
///     }
/// }
/// ```
pub trait Transport {
    /// Takes the next thing that has come in, if anything has.
    fn receive(&mut self, into: &mut Datagram) -> Option<(PeerId, Incoming)>;

    /// Sends at most [`Limits::DATAGRAM_BYTES_MAX`] bytes, or loses them.
    fn send(&mut self, to: PeerId, bytes: &[u8]);

    /// Ends a connection, after what was sent on it. Nothing more may come in from it.
    fn close(&mut self, peer: PeerId);

    /// The UUID of the account that a peer has proved to be theirs. A peer's own word is never taken
    /// for it, so without this a remote player has none.
    fn account(&self, _peer: PeerId) -> Option<u128> {
        None
    }
}

/// The other end of one connection, numbered as the transport likes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PeerId(pub u64);

impl PeerId {
    /// What a joiner calls its host.
    pub const HOST: Self = Self(0);
}

/// What has come in on a connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Incoming {
    /// A datagram, at the start of the buffer.
    Datagram {
        /// Its length.
        bytes: usize,
    },
    /// The connection has ended. A transport that cannot tell leaves that to the core's timeouts.
    Closed,
}
