//! Tells a machine that speaks version 1 of the protocol that this one does not, or finds that out.
//!
//! Version 1 went over netcode. All that goes over it here is one byte: the version.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use pipit_core::net::wire::VERSION;
use renetcode::{
    ClientAuthentication, ConnectToken, NetcodeClient, NetcodeServer, ServerAuthentication,
    ServerConfig, ServerResult,
};

use super::Token;
use super::socket::Socket;

const PROTOCOL_ID: u64 = u64::from_le_bytes(*b"pipit\0\0\0");
/// A host cannot know by what address it is reached, so this stands for it in netcode's own tokens.
const ANY_HOST: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), 0);
/// So many are answered at once. The one after them has them all forgotten.
const CALLERS_MAX: usize = 16;

/// What a host answers such joiners with.
pub(super) struct Doorman {
    token: Token,
    server: Option<NetcodeServer>,
    callers: Vec<SocketAddr>,
}

impl Doorman {
    pub(super) fn new(token: Token) -> Self {
        Self { token, server: None, callers: Vec::new() }
    }

    pub(super) fn answer(&mut self, socket: &Socket, packet: &mut [u8], from: SocketAddr) {
        if !is_whole(packet) {
            return;
        } else if self.callers.len() > CALLERS_MAX {
            *self = Self::new(self.token);
        }
        let server = self.server.get_or_insert_with(|| {
            NetcodeServer::new(ServerConfig {
                current_time: Duration::ZERO,
                max_clients: CALLERS_MAX + 1,
                protocol_id: PROTOCOL_ID,
                public_addresses: vec![ANY_HOST],
                authentication: ServerAuthentication::Secure { private_key: self.token.0 },
            })
        });
        match server.process_packet(from, packet) {
            ServerResult::PacketToSend { payload, .. }
            | ServerResult::ClientConnected { payload, .. } => {
                socket.send(payload, from);
                self.callers.extend((!self.callers.contains(&from)).then_some(from));
            }
            ServerResult::Payload { client_id, .. } => {
                if let Ok((_, packet)) = server.generate_payload_packet(client_id, &[VERSION]) {
                    socket.send(packet, from);
                }
            }
            _ => {}
        }
    }
}

/// A joiner's question whether a host that ignores its knock is of version 1.
pub(super) struct Probe {
    client: NetcodeClient,
    asked_at: Instant,
}

impl Probe {
    pub(super) fn new(host: SocketAddr, token: &Token) -> Option<Self> {
        /// Both ends count netcode's time from zero, so no clocks need agree.
        const SECONDS: i32 = i32::MAX;
        let id = u64::from_le_bytes(renetcode::generate_random_bytes());
        let (now, hosts) = (Duration::ZERO, vec![ANY_HOST]);
        let made = ConnectToken::generate(
            now,
            PROTOCOL_ID,
            SECONDS as u64,
            id,
            SECONDS,
            hosts,
            None,
            &token.0,
        );
        let mut connect_token = made.ok()?;
        connect_token.server_addresses[0] = Some(host);
        let client =
            NetcodeClient::new(now, ClientAuthentication::Secure { connect_token }).ok()?;
        Some(Self { client, asked_at: Instant::now() })
    }

    pub(super) fn ask(&mut self, socket: &Socket) {
        let elapsed = std::mem::replace(&mut self.asked_at, Instant::now()).elapsed();
        if let Some((packet, host)) = self.client.update(elapsed) {
            socket.send(packet, host);
        }
        if let Ok((host, packet)) = self.client.generate_payload_packet(&[VERSION]) {
            socket.send(packet, host);
        }
    }

    /// The version that the host says it speaks, if this packet says so.
    pub(super) fn hear(&mut self, packet: &mut [u8]) -> Option<u8> {
        is_whole(packet).then(|| self.client.process_packet(packet))??.first().copied()
    }
}

/// `renetcode` 2.0 slices by the sequence length in a packet's first byte before it has checked
/// the packet, and panics if that is too long.
fn is_whole(packet: &[u8]) -> bool {
    const SIGNATURE_BYTES: usize = 16;
    let sequence_bytes = packet.first().map_or(0, |first| usize::from(first >> 4));
    sequence_bytes < size_of::<u64>() && packet.len() > sequence_bytes + SIGNATURE_BYTES
}
