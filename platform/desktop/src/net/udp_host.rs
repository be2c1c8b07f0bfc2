//! A host's connections over UDP.

use std::io::{self, Write};
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use pipit_core::Limits;
use pipit_core::platform::{Datagram, Incoming, PeerId, Transport};
use renetcode::{NetcodeServer, ServerAuthentication, ServerConfig, ServerResult};

use super::netcode::{self, ANY_HOST, PROTOCOL_ID, Packet, READS_PER_STEP_MAX};
use super::{Link, Token};
use crate::error::Error;

/// Packets of machines that are not connected, which are looked at between two steps. More are lost.
const HANDSHAKES_PER_STEP_MAX: usize = 64;
/// Connections beyond the core's, so that it can tell a machine that the session is full.
const SPARE_CONNECTIONS: usize = 8;

pub(crate) struct UdpHost {
    socket: UdpSocket,
    server: NetcodeServer,
    pumped_at: Instant,
    reads_left: usize,
    connections: Vec<Connection>,
    opened: u64,
    /// Those that have ended, which the session has yet to hear of.
    closed: Vec<PeerId>,
    /// A handshake allocates, so these wait until the step is over.
    handshakes: Vec<(SocketAddr, Packet, usize)>,
    /// Printed once the session has loaded.
    invitation: Option<String>,
}

struct Connection {
    peer: PeerId,
    client: u64,
    address: SocketAddr,
    /// When it opened, until it has said something. Only then does the core know to time it out.
    mute_since: Option<Instant>,
}

impl UdpHost {
    /// With no token given, it makes one unless it listens on loopback.
    pub(crate) fn listen(
        address: SocketAddr,
        given: Option<Token>,
        limits: &Limits,
    ) -> Result<Self, Error> {
        let token = Token::to_host(address, given);
        let (socket, address) = netcode::bind(address)?;
        let max_clients = limits.players_max.min(Limits::PEERS_MAX) as usize + SPARE_CONNECTIONS;
        let server = NetcodeServer::new(ServerConfig {
            current_time: Duration::ZERO,
            max_clients,
            protocol_id: PROTOCOL_ID,
            public_addresses: vec![ANY_HOST],
            authentication: ServerAuthentication::Secure { private_key: token.0 },
        });
        Ok(Self {
            socket,
            server,
            pumped_at: Instant::now(),
            reads_left: 0,
            connections: Vec::new(),
            opened: 0,
            closed: Vec::new(),
            handshakes: Vec::with_capacity(HANDSHAKES_PER_STEP_MAX),
            invitation: Some(token.invitation(address, given.is_some()).to_string()),
        })
    }

    fn client(&self, peer: PeerId) -> Option<u64> {
        self.connections.iter().find(|it| it.peer == peer).map(|it| it.client)
    }

    fn shake_hands(&mut self) {
        for (from, mut packet, bytes) in self.handshakes.drain(..) {
            let result = self.server.process_packet(from, &mut packet[..bytes]);
            if let ServerResult::ClientConnected { client_id, addr, .. } = result {
                self.opened += 1;
                let (peer, mute_since) = (PeerId(self.opened), Some(Instant::now()));
                self.connections.push(Connection {
                    peer,
                    client: client_id,
                    address: addr,
                    mute_since,
                });
            }
            reply(&self.socket, result);
        }
    }

    fn keep_alive(&mut self) {
        let patience = Duration::from_secs(Limits::PEER_WAIT_SECONDS.into());
        self.connections.retain(|connection| {
            let is_mute = connection.mute_since.is_some_and(|since| since.elapsed() > patience);
            reply(
                &self.socket,
                match is_mute {
                    true => self.server.disconnect(connection.client),
                    false => self.server.update_client(connection.client),
                },
            );
            let is_open = self.server.client_addr(connection.client).is_some();
            self.closed.extend((!is_open).then_some(connection.peer));
            is_open
        });
    }
}

/// Sends whatever netcode wants sent. A datagram that cannot go is one more that is lost.
fn reply(socket: &UdpSocket, result: ServerResult<'_, '_>) {
    if let ServerResult::PacketToSend { addr, payload }
    | ServerResult::ClientConnected { addr, payload, .. }
    | ServerResult::ClientDisconnected { addr, payload: Some(payload), .. } = result
    {
        let _ = socket.send_to(payload, addr);
    }
}

impl Link for UdpHost {
    fn tend(&mut self) -> io::Result<()> {
        if let Some(invitation) = self.invitation.take() {
            writeln!(io::stderr(), "{invitation}")?;
        }
        self.server.update(std::mem::replace(&mut self.pumped_at, Instant::now()).elapsed());
        self.reads_left = READS_PER_STEP_MAX;
        self.shake_hands();
        self.keep_alive();
        Ok(())
    }
}

impl Transport for UdpHost {
    fn receive(&mut self, into: &mut Datagram) -> Option<(PeerId, Incoming)> {
        if let Some(peer) = self.closed.pop() {
            return Some((peer, Incoming::Closed));
        }
        let mut packet: Packet = [0; _];
        loop {
            let (bytes, from) = netcode::read(&self.socket, &mut packet, &mut self.reads_left)?;
            let Some(connection) = self.connections.iter_mut().find(|it| it.address == from) else {
                let has_room = self.handshakes.len() < HANDSHAKES_PER_STEP_MAX;
                self.handshakes.extend(has_room.then_some((from, packet, bytes)));
                continue;
            };
            // One that has closed is reported by the next pump. Until then its packets are nobody's.
            if self.server.client_addr(connection.client) == Some(from)
                && let ServerResult::Payload { payload, .. } =
                    self.server.process_packet(from, &mut packet[..bytes])
            {
                connection.mute_since = None;
                return Some((connection.peer, netcode::deliver(payload, into)));
            }
        }
    }

    fn send(&mut self, to: PeerId, bytes: &[u8]) {
        if let Some(client) = self.client(to)
            && let Ok((addr, payload)) = self.server.generate_payload_packet(client, bytes)
        {
            reply(&self.socket, ServerResult::PacketToSend { addr, payload });
        }
    }

    fn close(&mut self, peer: PeerId) {
        if let Some(client) = self.client(peer) {
            reply(&self.socket, self.server.disconnect(client));
            self.connections.retain(|it| it.peer != peer);
        }
    }
}
