//! The keys of one connection, and the datagrams that they seal.
//!
//! The handshake is Noise's `NNpsk0`, with the token as its pre-shared key. Each connection then has
//! keys of its own, one for each direction, which cannot be worked out from the token and the traffic.

use pipit_core::platform::{Datagram, Incoming};
use snow::{Builder, HandshakeState, StatelessTransportState};

use super::Token;
use super::socket::Packet;

const PATTERN: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";
/// A packet's first byte. None of the first protocol's starts with these.
const KNOCK: u8 = 0xf0;
const WELCOME: u8 = 0xf1;
const SEALED: u8 = 0xf2;
/// The kind, and the nonce.
const HEAD_BYTES: usize = 9;
/// How far a datagram can be overtaken and still be taken.
const WINDOW: usize = 1024;

/// A knock or a welcome: the kind, a public key and a tag. They have one size, so that a forged
/// sender gains nothing by a host's answer.
pub(super) type Handshake = [u8; 49];

fn builder(token: &Token) -> Result<Builder<'_>, snow::Error> {
    Builder::new(PATTERN.parse()?).prologue(b"pipit")?.psk(0, &token.0)
}

fn write(state: &mut HandshakeState, kind: u8) -> Result<Handshake, snow::Error> {
    let mut packet = [kind; _];
    state.write_message(&[], &mut packet[1..]).map(|_| packet)
}

/// A joiner's half of a handshake.
pub(super) struct Knock {
    state: HandshakeState,
    pub(super) packet: Handshake,
}

impl Knock {
    pub(super) fn new(token: &Token) -> Result<Self, snow::Error> {
        let mut state = builder(token)?.build_initiator()?;
        Ok(Self { packet: write(&mut state, KNOCK)?, state })
    }

    /// Whether this is the host's welcome. Any other packet changes nothing.
    pub(super) fn is_answered_by(&mut self, packet: &[u8]) -> bool {
        matches!(packet, [WELCOME, message @ ..] if self.state.read_message(message, &mut []).is_ok())
    }

    pub(super) fn into_channel(self) -> Result<Channel, snow::Error> {
        Channel::new(self.state)
    }
}

pub(super) struct Channel {
    keys: StatelessTransportState,
    /// The nonce of the last datagram that was sealed.
    sent: u64,
    /// The highest nonce that has come for each remainder. One that is no higher is a repeat, or too old.
    seen: Box<[u64; WINDOW]>,
}

impl Channel {
    fn new(state: HandshakeState) -> Result<Self, snow::Error> {
        Ok(Self { keys: state.into_stateless_transport_mode()?, sent: 0, seen: Box::new([0; _]) })
    }

    pub(super) fn is_sealed(packet: &[u8]) -> bool {
        packet.first() == Some(&SEALED)
    }

    /// A host's half of a handshake. `None` unless the packet is the knock of one who has the token.
    pub(super) fn accept(token: &Token, packet: &[u8]) -> Option<(Self, Handshake)> {
        let message = packet.strip_prefix(&[KNOCK])?;
        let mut state = builder(token).and_then(Builder::build_responder).ok()?;
        state.read_message(message, &mut []).ok()?;
        let welcome = write(&mut state, WELCOME).ok()?;
        Some((Self::new(state).ok()?, welcome))
    }

    /// An empty datagram says that the connection is closed.
    pub(super) fn seal<'a>(&mut self, datagram: &[u8], into: &'a mut Packet) -> &'a [u8] {
        self.sent += 1;
        into[0] = SEALED;
        into[1..HEAD_BYTES].copy_from_slice(&self.sent.to_le_bytes());
        let bytes = self.keys.write_message(self.sent, datagram, &mut into[HEAD_BYTES..]);
        &into[..HEAD_BYTES + bytes.expect("a packet has space for any datagram")]
    }

    /// `None` for a packet that is forged, of another connection, too long, or that has come before.
    pub(super) fn open(&mut self, packet: &[u8], into: &mut Datagram) -> Option<Incoming> {
        let (nonce, sealed) = packet.strip_prefix(&[SEALED])?.split_first_chunk()?;
        let nonce = u64::from_le_bytes(*nonce);
        let seen = Some(&mut self.seen[nonce as usize % WINDOW]).filter(|seen| **seen < nonce)?;
        let bytes = self.keys.read_message(nonce, sealed, into).ok()?;
        *seen = nonce;
        Some(if bytes == 0 { Incoming::Closed } else { Incoming::Datagram { bytes } })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    const TOKEN: Token = Token([7; 32]);

    /// The joiner's end, the host's, and the knock.
    fn connect() -> (Channel, Channel, Handshake) {
        let mut knock = Knock::new(&TOKEN).unwrap();
        let (host, welcome) = Channel::accept(&TOKEN, &knock.packet).unwrap();
        assert!(!knock.is_answered_by(&[WELCOME; 49]) && knock.is_answered_by(&welcome));
        let packet = knock.packet;
        (knock.into_channel().unwrap(), host, packet)
    }

    fn seal(channel: &mut Channel, datagram: &[u8]) -> Vec<u8> {
        channel.seal(datagram, &mut [0; _]).to_vec()
    }

    fn open(channel: &mut Channel, packet: &[u8]) -> Option<Incoming> {
        channel.open(packet, &mut [0; _])
    }

    #[test]
    fn no_nonce_is_used_twice_under_one_key() {
        let ((ada, host_of_ada, _), (bo, host_of_bo, _)) = (connect(), connect());
        // Zeros come out as the key stream, which repeats only if both the key and the nonce do.
        let mut streams = BTreeSet::new();
        for mut end in [ada, host_of_ada, bo, host_of_bo] {
            for _ in 0..100 {
                assert!(streams.insert(seal(&mut end, &[0; 32])[HEAD_BYTES..][..32].to_vec()));
            }
        }
    }

    #[test]
    fn a_datagram_is_taken_once_in_any_order_and_never_changed() {
        let (mut ada, mut host, _) = connect();
        let packets: Vec<_> = (0..WINDOW + 3).map(|_| seal(&mut ada, b"hi")).collect();
        let whole = Some(Incoming::Datagram { bytes: 2 });
        for at in 0..packets[0].len() {
            let mut changed = packets[2].clone();
            changed[at] ^= 1;
            assert_eq!([open(&mut host, &changed), open(&mut host, &packets[2][..at])], [None; 2]);
        }
        let outcomes = [2, 1, 2, 1, WINDOW + 1, 1, 0].map(|it| open(&mut host, &packets[it]));
        assert_eq!(outcomes, [whole, whole, None, None, whole, None, whole]);
        assert_eq!(open(&mut ada, &packets[3]), None, "it is sent back to its sender");
    }

    #[test]
    fn the_longest_datagram_fits_and_a_longer_one_is_dropped() {
        let (mut ada, mut host, _) = connect();
        let [longest, longer] = [1200, 1201].map(|bytes| seal(&mut ada, &vec![1; bytes]));
        assert_eq!(open(&mut host, &longest), Some(Incoming::Datagram { bytes: 1200 }));
        assert_eq!(open(&mut host, &longer), None);
    }

    #[test]
    fn the_token_opens_no_other_players_datagrams_and_another_opens_no_door() {
        let (mut ada, mut host, knock) = connect();
        let (mut watcher, _) = Channel::accept(&TOKEN, &knock).unwrap();
        assert_eq!(open(&mut watcher, &seal(&mut ada, b"secret")), None);
        assert_eq!(open(&mut ada, &seal(&mut watcher, b"forged")), None);
        assert_eq!(open(&mut ada, &seal(&mut host, &[])), Some(Incoming::Closed));
        assert!(Channel::accept(&Token([8; 32]), &knock).is_none());
    }
}
