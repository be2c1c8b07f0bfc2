//! A joiner's connection over UDP.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::{Duration, Instant};
use std::{io, thread};

use pipit_core::Limits;
use pipit_core::net::{Announcement, Greeting, Parting};
use pipit_core::platform::{Datagram, Incoming, PeerId, Transport};
use renetcode::{ClientAuthentication, ConnectToken, DisconnectReason, NetcodeClient};

use super::netcode::{self, ANY_HOST, PROTOCOL_ID, Packet, READS_PER_STEP_MAX};
use super::{Link, Token};
use crate::error::Error;

/// Both ends count netcode's time from zero, and its tokens outlast that, so no clocks need agree.
const TOKEN_SECONDS: u64 = u32::MAX as u64;
/// Netcode's own timeout comes after all of the core's, which give a reason.
const TIMEOUT_SECONDS: i32 = 2 * Limits::PEER_LOAD_SECONDS as i32;
const HANDSHAKE_POLL: Duration = Duration::from_millis(10);

pub(crate) struct UdpJoiner {
    socket: UdpSocket,
    client: NetcodeClient,
    pumped_at: Instant,
    reads_left: usize,
}

impl UdpJoiner {
    /// Waits until the host has accepted the connection.
    pub(crate) fn connect(host: SocketAddr, token: Token) -> Result<Self, Error> {
        let fail =
            |cause: &dyn std::fmt::Display| Error::Network(format!("cannot join {host}: {cause}"));
        let id = u64::from_le_bytes(renetcode::generate_random_bytes());
        let (now, hosts) = (Duration::ZERO, vec![ANY_HOST]);
        let mut connect_token = ConnectToken::generate(
            now,
            PROTOCOL_ID,
            TOKEN_SECONDS,
            id,
            TIMEOUT_SECONDS,
            hosts,
            None,
            &token.0,
        )
        .map_err(|cause| fail(&cause))?;
        connect_token.server_addresses[0] = Some(host);
        let client = NetcodeClient::new(now, ClientAuthentication::Secure { connect_token })
            .map_err(|cause| fail(&cause))?;
        let own: IpAddr = match host.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let (socket, _) = netcode::bind((own, 0).into())?;

        let mut joiner = Self { socket, client, pumped_at: Instant::now(), reads_left: 0 };
        while joiner.client.is_connecting()
            && joiner.client.current_time().as_secs() < Limits::PEER_WAIT_SECONDS.into()
        {
            joiner.keep_alive();
            thread::sleep(HANDSHAKE_POLL);
            joiner.receive(&mut [0; _]);
        }
        match joiner.client.disconnect_reason() {
            Some(DisconnectReason::ConnectionDenied) => Err(fail(&Parting::Full)),
            _ if joiner.client.is_connected() => Ok(joiner),
            _ => Err(fail(
                &"no host answered; either none listens there, or PIPIT_TOKEN is not its token",
            )),
        }
    }

    /// Waits for the host's announcement.
    pub(crate) fn greet(&mut self, limits: &Limits) -> Result<Announcement, Error> {
        let mut greeting = Greeting::new(limits);
        loop {
            self.keep_alive();
            match greeting.step(self)? {
                Some(announcement) => return Ok(announcement),
                None => thread::sleep(Duration::from_secs(1) / limits.tick_rate),
            }
        }
    }

    fn keep_alive(&mut self) {
        self.reads_left = READS_PER_STEP_MAX;
        let elapsed = std::mem::replace(&mut self.pumped_at, Instant::now()).elapsed();
        if let Some((packet, host)) = self.client.update(elapsed) {
            let _ = self.socket.send_to(packet, host);
        }
    }
}

/// A joiner that is refused while it loads frees its place at once.
impl Drop for UdpJoiner {
    fn drop(&mut self) {
        self.close(PeerId::HOST);
    }
}

impl Link for UdpJoiner {
    fn tend(&mut self) -> io::Result<()> {
        self.keep_alive();
        Ok(())
    }
}

/// A datagram that cannot go is one more that is lost.
impl Transport for UdpJoiner {
    fn receive(&mut self, into: &mut Datagram) -> Option<(PeerId, Incoming)> {
        let mut packet: Packet = [0; _];
        while !self.client.is_disconnected() {
            let (bytes, from) = netcode::read(&self.socket, &mut packet, &mut self.reads_left)?;
            if from == self.client.server_addr()
                && let Some(payload) = self.client.process_packet(&mut packet[..bytes])
            {
                return Some((PeerId::HOST, netcode::deliver(payload, into)));
            }
        }
        let is_own_doing =
            self.client.disconnect_reason() == Some(DisconnectReason::DisconnectedByClient);
        (!is_own_doing).then_some((PeerId::HOST, Incoming::Closed))
    }

    fn send(&mut self, _: PeerId, bytes: &[u8]) {
        if let Ok((host, packet)) = self.client.generate_payload_packet(bytes) {
            let _ = self.socket.send_to(packet, host);
        }
    }

    fn close(&mut self, _: PeerId) {
        let was_connected = self.client.is_connected();
        if let (true, Ok((host, packet))) = (was_connected, self.client.disconnect()) {
            let _ = self.socket.send_to(packet, host);
        }
    }
}
