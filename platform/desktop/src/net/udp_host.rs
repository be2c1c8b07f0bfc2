//! A host's connections over UDP.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::net::SocketAddr;

use pipit_core::Limits;
use pipit_core::platform::{Datagram, Incoming, PeerId, Transport};

use super::channel::{Channel, Handshake};
use super::first_protocol::Doorman;
use super::socket::{Packet, Socket};
use super::{Link, Token};
use crate::error::Error;

/// Packets that are not sealed, which are looked at between two steps. More are lost.
const KNOCKS_PER_STEP_MAX: usize = 64;
/// Machines that have been welcomed, and have yet to show that they hold the keys. The oldest gives way.
const CALLERS_MAX: usize = 256;

pub(crate) struct UdpHost {
    socket: Socket,
    token: Token,
    connections: Vec<(PeerId, End)>,
    opened: u64,
    callers: VecDeque<Caller>,
    /// A handshake allocates, so these wait until the step is over.
    knocks: Vec<(SocketAddr, Packet, usize)>,
    doorman: Doorman,
    /// Printed once the session has loaded.
    invitation: Option<String>,
}

struct End {
    address: SocketAddr,
    channel: Channel,
}

/// Anyone can repeat a knock that they have seen, so a knock alone makes no connection.
struct Caller {
    end: End,
    knock: Vec<u8>,
    welcome: Handshake,
}

impl UdpHost {
    /// With no token given, it makes one unless it listens on loopback.
    pub(crate) fn listen(
        address: SocketAddr,
        given: Option<Token>,
        limits: &Limits,
    ) -> Result<Self, Error> {
        let (token, socket) = (Token::to_host(address, given), Socket::bind(address)?);
        Ok(Self {
            invitation: Some(token.invitation(socket.address, given.is_some()).to_string()),
            socket,
            token,
            // The core closes one that it has no place for before it takes the next datagram.
            connections: Vec::with_capacity(limits.players_max.min(Limits::PEERS_MAX) as usize + 1),
            opened: 0,
            callers: VecDeque::new(),
            knocks: Vec::with_capacity(KNOCKS_PER_STEP_MAX),
            doorman: Doorman::new(token),
        })
    }

    fn shake_hands(&mut self) {
        for (address, mut packet, bytes) in self.knocks.drain(..) {
            let knock = &mut packet[..bytes];
            if let Some(caller) = self.callers.iter().find(|it| it.knock == knock) {
                self.socket.send(&caller.welcome, caller.end.address);
            } else if let Some((channel, welcome)) = Channel::accept(&self.token, knock) {
                self.socket.send(&welcome, address);
                if self.callers.len() == CALLERS_MAX {
                    self.callers.pop_front();
                }
                let (end, knock) = (End { address, channel }, knock.to_vec());
                self.callers.push_back(Caller { end, knock, welcome });
            } else {
                self.doorman.answer(&self.socket, knock, address);
            }
        }
    }

    fn open(
        &mut self,
        packet: &[u8],
        from: SocketAddr,
        into: &mut Datagram,
    ) -> Option<(PeerId, Incoming)> {
        let mut open =
            |end: &mut End| (end.address == from).then(|| end.channel.open(packet, into))?;
        let known = self.connections.iter_mut().find_map(|(peer, end)| Some((*peer, open(end)?)));
        let (peer, incoming) = known.or_else(|| {
            let mut callers = self.callers.iter_mut().enumerate();
            let (index, incoming) =
                callers.find_map(|(index, it)| Some((index, open(&mut it.end)?)))?;
            self.opened += 1;
            self.connections.push((PeerId(self.opened), self.callers.remove(index)?.end));
            Some((PeerId(self.opened), incoming))
        })?;
        if incoming == Incoming::Closed {
            self.connections.retain(|it| it.0 != peer);
        }
        Some((peer, incoming))
    }
}

impl Link for UdpHost {
    fn tend(&mut self) -> io::Result<()> {
        if let Some(invitation) = self.invitation.take() {
            writeln!(io::stderr(), "{invitation}")?;
        }
        self.socket.begin_step();
        self.shake_hands();
        Ok(())
    }
}

impl Transport for UdpHost {
    fn receive(&mut self, into: &mut Datagram) -> Option<(PeerId, Incoming)> {
        let mut packet: Packet = [0; _];
        loop {
            let (bytes, from) = self.socket.read(&mut packet)?;
            if !Channel::is_sealed(&packet[..bytes]) {
                let has_room = self.knocks.len() < KNOCKS_PER_STEP_MAX;
                self.knocks.extend(has_room.then_some((from, packet, bytes)));
            } else if let Some(received) = self.open(&packet[..bytes], from, into) {
                return Some(received);
            }
        }
    }

    fn send(&mut self, to: PeerId, bytes: &[u8]) {
        if let Some((_, end)) = self.connections.iter_mut().find(|it| it.0 == to) {
            self.socket.send(end.channel.seal(bytes, &mut [0; _]), end.address);
        }
    }

    fn close(&mut self, peer: PeerId) {
        self.send(peer, &[]);
        self.connections.retain(|it| it.0 != peer);
    }
}
