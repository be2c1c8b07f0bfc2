//! Channels and methods, which are named at each call, on buses that number their names at load.
//!
//! A session with such a half has two more signals and one more request, the *carriers*. Each
//! payload on one is an envelope: the name's length in two bytes, the name, and the mod's bytes.

use alloc::vec::Vec;

use pipit_interp::room::{NoRoom, filled, reserved};
use pipit_interp::{Lower, Sink, Trap};
use xxhash_rust::xxh64::xxh64;

use crate::base::save::{Bits, Got, Put, Reader, Reserved, Writer};
use crate::base::text::{Lossy, append};
use crate::base::{HalfId, Limits, ModId, PlayerId, Refusal, Side, Stamp, cost, refuse};
use crate::catalog::{Catalog, Declared, NameKind, RequestFacts, SignalFacts};
use crate::content::Audience;
use crate::contract::host::Host;
use crate::contract::program::{Program, Programs};
use crate::realm::{Context, Filter, Raise, Stored, check_size};

/// With no `:` in them, no mod can resolve these.
const EMIT: &str = "legacy/emit";
const BROADCAST: &str = "legacy/broadcast";
const CALL: &str = "legacy/call";

const LENGTH_BYTES: usize = 2;
const ENVELOPE_BYTES: usize = LENGTH_BYTES + Limits::NAME_BYTES_MAX;

/// It is empty in a session with no half of the earlier contract.
#[derive(Default)]
pub(crate) struct Channels {
    emit: u32,
    broadcast: u32,
    call: u32,
    /// For making one envelope. It is taken out while it is in use.
    envelope: Vec<u8>,
    /// By server half of the earlier contract: the hashes of the channels that it hears, sorted.
    subscriptions: Vec<Option<Vec<u64>>>,
    /// By mod: whether it has a client half that hears broadcasts.
    has_audience: Vec<bool>,
}

impl Channels {
    pub(crate) fn new(catalog: &Catalog, programs: &Programs) -> Result<Self, NoRoom> {
        if !cfg!(feature = "legacy") {
            return Ok(Self::default());
        }
        let signal = |name| catalog.signals.iter().position(|it| it.name == name);
        let call = catalog.requests.iter().position(|it| it.name == CALL);
        let (Some(emit), Some(broadcast), Some(call)) = (signal(EMIT), signal(BROADCAST), call)
        else {
            return Ok(Self::default());
        };
        let is_earlier =
            |it: &Option<Program>| it.as_ref().is_some_and(|it| it.revision.is_earlier());
        let servers = programs.of(Side::Server);
        let mut subscriptions = reserved(servers.len())?;
        for server in servers {
            let channels = is_earlier(server).then(|| reserved(Limits::DECLARATIONS_MAX));
            subscriptions.push(channels.transpose()?);
        }
        let mut has_audience = filled(false, catalog.mods.len())?;
        for (client, facts) in programs.of(Side::Client).iter().zip(catalog.halves(Side::Client)) {
            has_audience[usize::from(facts.owner.0)] = is_earlier(client);
        }
        Ok(Self {
            emit: emit as u32,
            broadcast: broadcast as u32,
            call: call as u32,
            envelope: reserved(ENVELOPE_BYTES + catalog.limits.payload_bytes_max as usize)?,
            subscriptions,
            has_audience,
        })
    }

    pub(crate) fn restore(&mut self, from: &mut Reader<'_>) -> Got {
        for hashes in self.subscriptions.iter_mut().flatten() {
            while let Some(Bits(hash)) = from.get()? {
                hashes.add(hash)?;
            }
        }
        Ok(())
    }

    fn subscriptions_of(&mut self, server: HalfId) -> &mut Vec<u64> {
        self.subscriptions[usize::from(server.index)]
            .as_mut()
            .expect("only its halves use channels")
    }
}

impl Put for Channels {
    fn put(&self, to: &mut Writer<'_>) {
        self.subscriptions
            .iter()
            .flatten()
            .for_each(|hashes| to.list(hashes.iter().copied().map(Bits)));
    }
}

/// The carriers come after every mod's own names, so a joiner numbers them as its host does.
pub(super) fn declare(catalog: &mut Catalog, owner: ModId, side: Side) {
    fn carrier<T>(name: &str, owner: ModId, facts: T) -> Declared<T> {
        Declared { name: name.into(), owner, envelope_bytes: ENVELOPE_BYTES as u32, facts }
    }
    if catalog.requests.last().is_none_or(|last| last.name != CALL) {
        for (name, audience) in [(EMIT, Audience::ServerMods), (BROADCAST, Audience::Clients)] {
            let facts = SignalFacts { audience, keeps_newest: false };
            catalog.signals.push(carrier(name, owner, facts));
        }
        catalog.requests.push(carrier(CALL, owner, RequestFacts { answerers: Vec::new() }));
    }
    if let Some(call) = catalog.requests.last_mut().filter(|_| side == Side::Server) {
        call.facts.answerers.push(owner);
    }
}

pub(super) fn prepare(host: &mut Host<'_>, half: HalfId) {
    let channels = &mut host.channels;
    let carrier = match half.realm.side() {
        Side::Client => channels.broadcast,
        Side::Server => {
            channels.subscriptions_of(half).clear();
            channels.emit
        }
    };
    host.realms[half.realm].bus.subscribe(half.index, carrier);
}

/// Of the earlier contract, a client half hears its own mod alone. A server half hears any but its
/// own, on its channels.
impl Filter for Channels {
    #[inline]
    fn hears(&self, cx: &mut Context<'_>, half: HalfId, raise: Raise, payload: Stored<'_>) -> bool {
        if !cfg!(feature = "legacy") || self.has_audience.is_empty() {
            return true;
        }
        let owner = cx.catalog[half].owner;
        let is_own = raise.source == owner;
        if half.realm.side() == Side::Client {
            return is_own || !self.has_audience[usize::from(owner.0)];
        }
        let Some(subscriptions) = &self.subscriptions[usize::from(half.index)] else { return true };
        if is_own || raise.signal != self.emit {
            return !is_own;
        }
        let (channel, _) = open(&cx.catalog.signals[raise.signal as usize], payload);
        cx.work += cost::LOOKUP + channel.len() as u64 * cost::TEXT_BYTE;
        subscriptions.binary_search(&hash(&channel)).is_ok()
    }
}

pub(super) fn subscribe(host: &mut Host<'_>, half: HalfId, channel: &str) -> Result<(), Refusal> {
    if let Some(signal) = declared(host, half, channel)? {
        return host.subscribe(half, signal);
    }
    let subscriptions = host.channels.subscriptions_of(half);
    if let Err(place) = subscriptions.binary_search(&hash(channel)) {
        if subscriptions.len() == Limits::DECLARATIONS_MAX {
            refuse!(Overloaded, "the limit is {} channels for one half", subscriptions.len());
        }
        subscriptions.insert(place, hash(channel));
    }
    Ok(())
}

pub(super) fn emit(
    host: &mut Host<'_>,
    half: HalfId,
    channel: &str,
    bytes: &[u8],
) -> Result<(), Refusal> {
    let carrier = host.channels.emit;
    match declared(host, half, channel)? {
        Some(signal) => host.raise(half, signal, bytes, None),
        None => seal(host, channel, bytes, |host, sealed| host.raise(half, carrier, sealed, None)),
    }
}

pub(super) fn broadcast(
    host: &mut Host<'_>,
    half: HalfId,
    channel: &str,
    bytes: &[u8],
    to: Option<PlayerId>,
) -> Result<(), Refusal> {
    let Channels { broadcast: carrier, ref has_audience, .. } = *host.channels;
    // With no client half to tell it, a joiner would not know the carrier.
    if !has_audience[usize::from(host.cx.catalog[half].owner.0)] {
        return Ok(());
    }
    seal(host, channel, bytes, |host, sealed| host.raise(half, carrier, sealed, to))
}

pub(super) fn call(
    host: &mut Host<'_>,
    half: HalfId,
    method: &str,
    bytes: &[u8],
    can_defer: bool,
) -> Result<(u32, Stamp), Refusal> {
    let carrier = host.channels.call;
    let queue = |host: &mut Host<'_>, sealed: &[u8]| {
        host.realms.queue_request(&mut host.cx, host.network, half, carrier, sealed, can_defer)
    };
    seal(host, method, bytes, queue).map(|stamp| (carrier, stamp))
}

/// A channel that is the full name of a SERVER_MODS signal is that signal, so that mods of both
/// contracts can talk.
fn declared(host: &Host<'_>, half: HalfId, channel: &str) -> Result<Option<u32>, Refusal> {
    if channel.is_empty() {
        refuse!(Refused, "a channel needs a name");
    }
    let catalog = host.cx.catalog;
    let is_on_this_bus = |&id: &u32| {
        let signal = &catalog.signals[id as usize];
        signal.name == channel && signal.facts.audience == Audience::ServerMods
    };
    Ok(catalog.resolve(catalog[half].owner, NameKind::Signal, channel).filter(is_on_this_bus))
}

fn hash(channel: &str) -> u64 {
    xxh64(channel.as_bytes(), 0)
}

fn seal<T>(
    host: &mut Host<'_>,
    name: &str,
    bytes: &[u8],
    send: impl FnOnce(&mut Host<'_>, &[u8]) -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    check_size(name, bytes, host.cx.catalog.limits.payload_bytes_max)?;
    let mut envelope = core::mem::take(&mut host.channels.envelope);
    envelope.clear();
    for part in [&(name.len() as u16).to_le_bytes(), name.as_bytes(), bytes] {
        envelope.extend_from_slice(part);
    }
    host.cx.work += bytes.len() as u64 * cost::PAYLOAD_BYTE;
    let outcome = send(host, &envelope);
    host.channels.envelope = envelope;
    outcome
}

pub(super) type ChannelName = heapless::String<{ Limits::NAME_BYTES_MAX }>;

/// The name and the bytes of a payload, whether it came on a carrier or under a declared name.
///
/// A peer can send anything, so any bytes open.
pub(super) fn open<'a, T>(declared: &Declared<T>, payload: Stored<'a>) -> (ChannelName, Tail<'a>) {
    let mut name = ChannelName::new();
    if declared.envelope_bytes == 0 {
        append(&mut name, format_args!("{}", declared.name));
        return (name, Tail { payload, skipped: 0 });
    }
    let mut bytes = payload.chunks().flat_map(|(_, chunk)| chunk).copied();
    let length = u16::from_le_bytes([(); LENGTH_BYTES].map(|()| bytes.next().unwrap_or(0)));
    let written: heapless::Vec<u8, { Limits::NAME_BYTES_MAX }> =
        bytes.take(usize::from(length).min(Limits::NAME_BYTES_MAX)).collect();
    append(&mut name, format_args!("{}", Lossy(&written)));
    (name, Tail { payload, skipped: LENGTH_BYTES + written.len() })
}

/// The bytes of an envelope that follow its name.
pub(super) struct Tail<'a> {
    payload: Stored<'a>,
    skipped: usize,
}

impl Lower for Tail<'_> {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        self.payload.lower_from(self.skipped, to)
    }
}
