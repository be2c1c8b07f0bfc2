//! A transport in memory that loses, delays, repeats and reorders, the same way for the same seed.

use alloc::{collections::BinaryHeap, vec::Vec};
use core::{cmp::Reverse, num::NonZeroU32};

use fastrand::Rng;
use pipit_core::platform::{Datagram, Incoming, PeerId, Transport};

/// Datagrams on their way, in the whole network. More are lost, as in a router.
const FLIGHTS_MAX: usize = 8192;
const QUEUE_TICKS_MAX: u64 = 60;

/// What happens to each datagram, in either direction. The default is a perfect network.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conditions {
    /// The chance that it is lost.
    pub loss_percent: u8,
    /// The chance that it is sent twice.
    pub duplicate_percent: u8,
    /// How long it takes at least.
    pub delay_ticks: u32,
    /// How much longer it may take, which lets later ones overtake it.
    pub jitter_ticks: u32,
    /// What a connection carries each way, if that is limited. More waits, and what would wait for
    /// more than 60 ticks is lost.
    pub bytes_per_tick: Option<NonZeroU32>,
}

/// What one end of a connection has sent, whether or not it arrived.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// How many datagrams.
    pub datagrams: u64,
    /// Their bytes together.
    pub bytes: u64,
}

/// One host, and any number of machines that are each connected to it. Only
/// [`connect`](Self::connect) allocates.
///
/// ```
/// use pipit_core::platform::{Incoming, PeerId, Transport};
/// use pipit_reference::{Conditions, Network};
///
/// let mut conditions = Conditions::default();
/// conditions.delay_ticks = 1;
/// let mut network = Network::new(conditions, 7);
/// let ada = network.connect(None);
/// network.port(ada).send(PeerId::HOST, b"hi");
///
/// let buffer = &mut [0; _];
/// assert_eq!(network.port(PeerId::HOST).receive(buffer), None);
/// network.tick();
/// assert_eq!(network.port(PeerId::HOST).receive(buffer), Some((ada, Incoming::Datagram { bytes: 2 })));
/// ```
pub struct Network {
    /// They can change at any time.
    pub conditions: Conditions,
    random: Rng,
    now: u64,
    sent: u64,
    /// By [`PeerId`].
    machines: Vec<Machine>,
    datagrams: Vec<Datagram>,
    free: Vec<usize>,
}

struct Machine {
    account: Option<u128>,
    inbox: BinaryHeap<Reverse<Flight>>,
    /// The two ends of its connection to the host: the host's, then its own.
    ends: [End; 2],
}

#[derive(Default)]
struct End {
    is_closed: bool,
    traffic: Traffic,
    /// The bytes that have yet to pass a narrow connection, and the tick that this is of.
    queued: (u64, u64),
}

impl End {
    /// The ticks that a datagram waits for those before it, unless the queue has no space for it.
    fn enqueue(&mut self, bytes: usize, now: u64, bytes_per_tick: u64) -> Option<u64> {
        let (queued, at) = self.queued;
        let queued = queued.saturating_sub((now - at) * bytes_per_tick) + bytes as u64;
        let ticks = Some(queued / bytes_per_tick).filter(|&ticks| ticks <= QUEUE_TICKS_MAX)?;
        self.queued = (queued, now);
        Some(ticks)
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Flight {
    due: u64,
    serial: u64,
    from: u64,
    /// Its place among the datagrams and its length, or `None` for the end of the connection.
    stored: Option<(usize, usize)>,
}

impl Network {
    /// A network with only the host on it.
    pub fn new(conditions: Conditions, seed: u64) -> Self {
        let mut network = Self {
            conditions,
            random: Rng::with_seed(seed),
            now: 0,
            sent: 0,
            machines: Vec::new(),
            datagrams: Vec::with_capacity(FLIGHTS_MAX),
            free: Vec::with_capacity(FLIGHTS_MAX),
        };
        network.connect(None);
        network
    }

    /// Adds a machine, whose player has this account.
    pub fn connect(&mut self, account: Option<u128>) -> PeerId {
        // The ends of connections take places too.
        let inbox = BinaryHeap::with_capacity(2 * FLIGHTS_MAX);
        self.machines.push(Machine { account, inbox, ends: Default::default() });
        PeerId(self.machines.len() as u64 - 1)
    }

    /// Lets one tick pass.
    pub fn tick(&mut self) {
        self.now += 1;
    }

    /// The transport of the host, or of a machine that [`connect`](Self::connect) gave.
    pub fn port(&mut self, machine: PeerId) -> Port<'_> {
        Port { network: self, own: machine }
    }

    /// What the host has sent to a machine, and what that has sent to the host.
    pub fn traffic(&self, machine: PeerId) -> [Traffic; 2] {
        self.machines[machine.0 as usize].ends.each_ref().map(|end| end.traffic)
    }

    fn happens(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    fn launch(&mut self, from: PeerId, to: PeerId, ticks: u64, stored: Option<(usize, usize)>) {
        self.sent += 1;
        let flight = Flight { due: self.now + ticks, serial: self.sent, from: from.0, stored };
        self.machines[to.0 as usize].inbox.push(Reverse(flight));
    }

    fn store(&mut self, bytes: &[u8]) -> Option<(usize, usize)> {
        if self.free.is_empty() && self.datagrams.len() < FLIGHTS_MAX {
            self.free.push(self.datagrams.len());
            self.datagrams.push([0; _]);
        }
        let place = self.free.pop()?;
        self.datagrams[place][..bytes.len()].copy_from_slice(bytes);
        Some((place, bytes.len()))
    }
}

/// One machine's way onto a [`Network`].
pub struct Port<'a> {
    network: &'a mut Network,
    own: PeerId,
}

impl Port<'_> {
    /// This machine's end of its connection to `other`, then the other end.
    fn ends(&mut self, other: PeerId) -> [&mut End; 2] {
        let [hosts, joiners] = &mut self.network.machines[self.own.0.max(other.0) as usize].ends;
        if self.own == PeerId::HOST { [hosts, joiners] } else { [joiners, hosts] }
    }
}

impl Transport for Port<'_> {
    fn receive(&mut self, into: &mut Datagram) -> Option<(PeerId, Incoming)> {
        loop {
            let (now, inbox) =
                (self.network.now, &mut self.network.machines[self.own.0 as usize].inbox);
            inbox.peek().filter(|first| first.0.due <= now)?;
            let Reverse(Flight { from, stored, .. }) = inbox.pop()?;
            let incoming = stored.map_or(Incoming::Closed, |(place, bytes)| {
                into[..bytes].copy_from_slice(&self.network.datagrams[place][..bytes]);
                self.network.free.push(place);
                Incoming::Datagram { bytes }
            });
            if !self.ends(PeerId(from))[0].is_closed {
                return Some((PeerId(from), incoming));
            }
        }
    }

    fn send(&mut self, to: PeerId, bytes: &[u8]) {
        let (conditions, now) = (self.network.conditions, self.network.now);
        let [own, other] = self.ends(to);
        own.traffic.datagrams += 1;
        own.traffic.bytes += bytes.len() as u64;
        if own.is_closed || other.is_closed {
            return;
        }
        let wait = |speed: NonZeroU32| own.enqueue(bytes.len(), now, speed.get().into());
        let Some(wait) = conditions.bytes_per_tick.map_or(Some(0), wait) else { return };
        let network = &mut *self.network;
        for _ in 0..1 + u32::from(network.happens(conditions.duplicate_percent)) {
            let jitter = network.random.u32(..=conditions.jitter_ticks);
            if !network.happens(conditions.loss_percent)
                && let Some(stored) = network.store(bytes)
            {
                let ticks = wait + u64::from(conditions.delay_ticks) + u64::from(jitter);
                network.launch(self.own, to, ticks, Some(stored));
            }
        }
    }

    fn close(&mut self, peer: PeerId) {
        let [own, other] = self.ends(peer);
        let is_heard = !core::mem::replace(&mut own.is_closed, true) && !other.is_closed;
        if self.own != PeerId::HOST {
            // A joiner has no other connection, and may never receive again.
            let inbox = core::mem::take(&mut self.network.machines[self.own.0 as usize].inbox);
            self.network.free.extend(inbox.into_iter().filter_map(|it| Some(it.0.stored?.0)));
        }
        if is_heard {
            let Conditions { delay_ticks, jitter_ticks, .. } = self.network.conditions;
            self.network.launch(
                self.own,
                peer,
                u64::from(delay_ticks) + u64::from(jitter_ticks),
                None,
            );
        }
    }

    fn account(&self, peer: PeerId) -> Option<u128> {
        self.network.machines[peer.0 as usize].account
    }
}
