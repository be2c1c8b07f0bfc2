//! The engine's connections to other machines.

use core::ffi::c_void;

use pipit_core::platform::{Datagram, Incoming, PeerId, Transport};

use crate::abi::{Growable, call};
use crate::players::PipitUuid;

/// The longest datagram.
pub const PIPIT_DATAGRAM_BYTES_MAX: usize = 1200;
const _: () = assert!(PIPIT_DATAGRAM_BYTES_MAX == size_of::<Datagram>());

/// Carries datagrams, which may be lost, repeated or overtaken, between machines that it has
/// authenticated. A host gives each connection a number of its own. To a joiner, its host is 0.
#[repr(C)]
pub(crate) struct PipitTransport {
    size: usize,
    user: *mut c_void,
    /// Gives false if nothing waits. Otherwise it writes the next datagram, its sender and its length.
    /// A length of 0 says that the connection has closed.
    pub(super) receive: Option<
        extern "C" fn(
            user: *mut c_void,
            peer: &mut u64,
            into: *mut c_void,
            bytes: &mut usize,
        ) -> bool,
    >,
    /// Sends one, or drops it.
    pub(super) send:
        Option<extern "C" fn(user: *mut c_void, peer: u64, data: *const c_void, bytes: usize)>,
    /// May be null. Pipit is done with a connection.
    close: Option<extern "C" fn(user: *mut c_void, peer: u64)>,
    /// May be null. Writes the account of the player on that machine, or gives false if they have none.
    account: Option<extern "C" fn(user: *mut c_void, peer: u64, account: &mut PipitUuid) -> bool>,
}

// SAFETY: it starts with its size, and zero is null.
unsafe impl Growable for PipitTransport {}

impl Transport for PipitTransport {
    fn receive(&mut self, into: &mut Datagram) -> Option<(PeerId, Incoming)> {
        let (mut peer, mut bytes) = (0, 0);
        let has_come = call!(self, receive(&mut peer, into.as_mut_ptr().cast(), &mut bytes))?;
        let incoming = if bytes == 0 { Incoming::Closed } else { Incoming::Datagram { bytes } };
        has_come.then_some((PeerId(peer), incoming))
    }

    fn send(&mut self, to: PeerId, bytes: &[u8]) {
        call!(self, send(to.0, bytes.as_ptr().cast(), bytes.len()));
    }

    fn close(&mut self, peer: PeerId) {
        call!(self, close(peer.0));
    }

    fn account(&self, peer: PeerId) -> Option<u128> {
        let mut account = PipitUuid { bytes: [0; _] };
        call!(self, account(peer.0, &mut account))?.then(|| u128::from_be_bytes(account.bytes))
    }
}
