//! A UDP socket that never blocks, and of which only so much is read between two steps.

use std::io::ErrorKind;
use std::net::{SocketAddr, UdpSocket};

use crate::error::Error;

const READS_PER_STEP_MAX: usize = 8192;

/// Space for a datagram with its seal, or for any packet of the first protocol.
pub(super) type Packet = [u8; 1400];

pub(super) struct Socket {
    socket: UdpSocket,
    pub(super) address: SocketAddr,
    reads_left: usize,
}

impl Socket {
    pub(super) fn bind(address: SocketAddr) -> Result<Self, Error> {
        let bound = UdpSocket::bind(address).and_then(|socket| {
            socket.set_nonblocking(true)?;
            Ok(Self { address: socket.local_addr()?, socket, reads_left: 0 })
        });
        bound.map_err(|cause| Error::Network(format!("cannot listen on {address}: {cause}")))
    }

    pub(super) fn begin_step(&mut self) {
        self.reads_left = READS_PER_STEP_MAX;
    }

    /// The length and the sender of the next packet.
    pub(super) fn read(&mut self, into: &mut Packet) -> Option<(usize, SocketAddr)> {
        loop {
            self.reads_left = self.reads_left.checked_sub(1)?;
            match self.socket.recv_from(into) {
                Ok(read) => return Some(read),
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => return None,
                // Some systems report here that an earlier packet found nobody.
                Err(_) => {}
            }
        }
    }

    /// A packet that cannot go is one more that is lost.
    pub(super) fn send(&self, packet: &[u8], to: SocketAddr) {
        let _ = self.socket.send_to(packet, to);
    }
}
