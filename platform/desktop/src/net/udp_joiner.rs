//! A joiner's connection over UDP.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

use pipit_core::Limits;
use pipit_core::net::wire::VERSION;
use pipit_core::net::{Announcement, Greeting, Parting};
use pipit_core::platform::{Datagram, Incoming, PeerId, Transport};

use super::channel::{Channel, Knock};
use super::first_protocol::Probe;
use super::socket::{Packet, Socket};
use super::{Link, Token};
use crate::error::Error;

const HANDSHAKE_POLL: Duration = Duration::from_millis(10);
const POLLS_PER_KNOCK: u32 = 20;
/// A host that has not answered by then may be of the first protocol.
const PROBE_AFTER: Duration = Duration::from_secs(2);

pub(crate) struct UdpJoiner {
    socket: Socket,
    host: SocketAddr,
    /// Until it is closed.
    channel: Option<Channel>,
}

impl UdpJoiner {
    /// Waits until the host has accepted the connection.
    pub(crate) fn connect(host: SocketAddr, token: Token) -> Result<Self, Error> {
        let fail =
            |cause: &dyn fmt::Display| Error::Network(format!("cannot join {host}: {cause}"));
        let own: IpAddr = match host.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let mut socket = Socket::bind((own, 0).into())?;
        let mut knock = Knock::new(&token).map_err(|cause| fail(&cause))?;
        let (began, mut probe, mut packet) = (Instant::now(), Probe::new(host, &token), [0; _]);
        for poll in
            (0..).take_while(|_| began.elapsed().as_secs() < Limits::PEER_WAIT_SECONDS.into())
        {
            if poll % POLLS_PER_KNOCK == 0 {
                socket.send(&knock.packet, host);
                probe
                    .iter_mut()
                    .filter(|_| began.elapsed() > PROBE_AFTER)
                    .for_each(|it| it.ask(&socket));
            }
            thread::sleep(HANDSHAKE_POLL);
            socket.begin_step();
            while let Some((bytes, _)) = socket.read(&mut packet) {
                if knock.is_answered_by(&packet[..bytes]) {
                    let channel = knock.into_channel().map_err(|cause| fail(&cause))?;
                    return Ok(Self { socket, host, channel: Some(channel) });
                }
                let version = probe.as_mut().and_then(|it| it.hear(&mut packet[..bytes]));
                if let Some(version) = version.filter(|&it| it != VERSION) {
                    return Err(fail(&Parting::Version(version)));
                }
            }
        }
        Err(fail(&"no host answered; either none listens there, or PIPIT_TOKEN is not its token"))
    }

    /// Waits for the host's announcement.
    pub(crate) fn greet(&mut self, limits: &Limits) -> Result<Announcement, Error> {
        let mut greeting = Greeting::new(limits);
        loop {
            self.socket.begin_step();
            match greeting.step(self)? {
                Some(announcement) => return Ok(announcement),
                None => thread::sleep(Duration::from_secs(1) / limits.tick_rate),
            }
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
        self.socket.begin_step();
        Ok(())
    }
}

impl Transport for UdpJoiner {
    fn receive(&mut self, into: &mut Datagram) -> Option<(PeerId, Incoming)> {
        let (channel, mut packet): (_, Packet) = (self.channel.as_mut()?, [0; _]);
        loop {
            let (bytes, _) = self.socket.read(&mut packet)?;
            if let Some(incoming) = channel.open(&packet[..bytes], into) {
                return Some((PeerId::HOST, incoming));
            }
        }
    }

    fn send(&mut self, _: PeerId, bytes: &[u8]) {
        if let Some(channel) = &mut self.channel {
            self.socket.send(channel.seal(bytes, &mut [0; _]), self.host);
        }
    }

    fn close(&mut self, peer: PeerId) {
        self.send(peer, &[]);
        self.channel = None;
    }
}
