//! A joiner's tick: what its host says, what it sends back, and how it ends.

use alloc::{boxed::Box, vec::Vec};

use pipit_interp::room::{NoRoom, reserved};

use crate::catalog::ModId;
use crate::content::Audience;
use crate::net::wire::{COUNT_MAX, Head, Message, Note, require};
use crate::net::{Frame, Link, Parting, Walker, say_goodbye, take_incoming};
use crate::platform::{Bus, Capacity, PeerId, Platform, Transport};
use crate::refusal::MESSAGE_BYTES_MAX;
use crate::session::answer::Answer;
use crate::session::arena::Arena;
use crate::session::bus::Raise;
use crate::session::half::{HalfId, RealmId, Stamp};
use crate::session::host::Host;
use crate::session::roster::Seat;
use crate::world::Replica;
use crate::{EventKind, JoinError, Level, Limits, PlayerId, Session, Side};

/// A joiner numbers its own events from its player's id times this, clear of every other machine's.
const SERIALS_PER_MACHINE: u64 = 1 << 40;

pub(super) struct Joined {
    link: Link,
    frame: Frame,
    replica: Replica,
    /// By mod: the share of the server realm's arena that its signals wait in.
    shares: Vec<Option<u32>>,
    /// Its own player's, from when they ask to enter.
    seat: Option<Seat>,
    pub(super) player: Option<PlayerId>,
    pub(super) walker: Walker,
    cue_told: u64,
    pub(super) parting: Option<Parting>,
    /// The tick by which the session is over, once the connection is closed.
    ends_at: Option<u64>,
}

impl Joined {
    /// Gives whether there was room.
    pub(super) fn tell(&mut self, message: &Message<'_>) -> bool {
        self.link.outbound.push(self.frame.of(message))
    }
}

/// The host's ticks that have had their signals delivered in this one.
#[derive(Default)]
struct CatchUp {
    ticks: u32,
    latest: Option<u64>,
}

impl Session {
    /// On a joiner, asks the host to seat its player, and loads their client realm, which allocates
    /// inside the session's sum. [`own_player`](Self::own_player) or [`parting`](Self::parting)
    /// tells what the host makes of it.
    pub fn enter(&mut self, platform: &mut dyn Platform, name: &str) -> Result<(), JoinError> {
        if self.state.net.joined.as_ref().is_none_or(|joined| joined.seat.is_some()) {
            return Err(JoinError::Role);
        }
        let seat = self.seat_local(name, None)?;
        if let Some(joined) = &mut self.state.net.joined {
            joined.seat = Some(seat);
            joined.tell(&Message::Enter { name });
        }
        self.load_realm(&mut platform.services(), seat);
        Ok(())
    }

    /// `raisers` says of each mod whether it has a server half.
    pub(crate) fn open_to_host(
        &mut self,
        capacity: &Capacity,
        raisers: &[bool],
    ) -> Result<(), NoRoom> {
        let (limits, state) = (&self.catalog.limits, &mut *self.state);
        let (mut shares, mut count) = (reserved(raisers.len())?, 0..);
        shares.extend(raisers.iter().map(|raises| raises.then(|| count.next()).flatten()));
        state.server.bus.arena = Arena::new(count.start, limits.arena_share_bytes)?;
        state.is_placing = false;
        state.make_spare_players(limits.players_max as usize, 0, limits)?;
        state.net.joined = Some(Box::new(Joined {
            link: Link::new(limits)?,
            frame: Frame::new(limits)?,
            replica: Replica::new(&mut state.world.entities, capacity)?,
            shares,
            seat: None,
            player: None,
            walker: Walker::default(),
            cue_told: 0,
            parting: None,
            ends_at: None,
        }));
        Ok(())
    }
}

impl Host<'_> {
    pub(super) fn hear_host(&mut self, transport: &mut dyn Transport) {
        let Some(mut joined) = self.state.net.joined.take() else { return };
        if joined.parting.is_none() {
            joined.walker.ask();
            // What came before a goodbye is still heard.
            let link = self.take_datagrams(&mut joined, transport);
            let (mut inbound, mut catch_up) =
                (core::mem::take(&mut joined.link.inbound), CatchUp::default());
            let messages = inbound.read(Limits::HOST_MESSAGES_PER_TICK_MAX, |message| {
                self.take_from_host(&mut joined, &mut catch_up, message)
            });
            joined.link.inbound = inbound;
            joined.parting = link.and(messages).err();
        }
        self.state.net.joined = Some(joined);
        self.wind_down(transport);
    }

    fn take_datagrams(
        &mut self,
        joined: &mut Joined,
        transport: &mut dyn Transport,
    ) -> Result<(), Parting> {
        let (Joined { link, walker, replica, .. }, now) = (joined, self.state.net.clock);
        let buffer = &mut [0; _];
        for _ in 0..Limits::DATAGRAMS_PER_TICK_MAX {
            let Some((_, heard)) = take_incoming(transport, buffer) else { break };
            let heard = heard?;
            match heard.head {
                Head::Announcement { .. } => continue,
                Head::Bye(reason) => return Err(reason),
                _ => {}
            }
            let tick = link.receive(heard, now, |tick, note| {
                match note {
                    Note::Walk(walked) if walker.is_news(tick) => walker.walked = walked,
                    Note::Motion(motion) => replica.follow(self, tick, motion)?,
                    _ => {}
                }
                Ok(())
            })?;
            self.out.tick = self.out.tick.max(tick);
        }
        link.check(now, &self.catalog.limits, Limits::PEER_WAIT_SECONDS)
    }

    /// Gives `false` for a message that has to wait for a later tick.
    fn take_from_host(
        &mut self,
        joined: &mut Joined,
        catch_up: &mut CatchUp,
        message: Message<'_>,
    ) -> Result<bool, Parting> {
        let own = joined.player.and(joined.seat);
        match (message, own) {
            (Message::Cue(cue), _) => self.state.net.cue_heard = Some(cue),
            (Message::Joined { player, name, is_you }, _) => {
                require((self.state.players_joined + 1..COUNT_MAX).contains(&player))?;
                let seat = match is_you {
                    true => joined.seat.filter(|_| own.is_none()),
                    false => self.state.seat_remote(name, None).ok(),
                };
                let seat = seat.ok_or(Parting::Malformed)?;
                self.state.players_joined = player - 1;
                let player = self.state.enrol(seat);
                if is_you {
                    joined.player = Some(player);
                    self.state.events_raised = player.0 % (1 << 20) * SERIALS_PER_MACHINE;
                    self.own_halves(seat).for_each(|half| self.seed_random(half));
                }
                self.arrive(seat);
            }
            (Message::Left { player, reason }, Some(own)) => {
                let seat = self.state.seat_of(PlayerId(player)).filter(|&seat| seat != own);
                let seat = seat.ok_or(Parting::Malformed)?;
                // Whether the body goes too is the host's to say.
                if let Some(body) = self.state[seat].body {
                    require(self.release_body(body).is_ok())?;
                }
                self.depart(seat, reason);
            }
            (Message::Signal { tick, serial, signal, source, payload }, Some(own)) => {
                require(tick <= self.now() && serial < COUNT_MAX)?;
                let share = joined.shares.get(usize::from(source)).copied().flatten();
                let share = share.ok_or(Parting::Malformed)?;
                let raise = (Stamp { tick, serial }, signal, ModId(source));
                return self.take_signal(own, catch_up, raise, share, payload.0);
            }
            (Message::Answer { ask, answer }, Some(own)) => {
                let bytes_max = match answer {
                    Answer::Given(_) => self.catalog.limits.payload_bytes_max as usize,
                    _ => MESSAGE_BYTES_MAX,
                };
                let answer = answer.map(|bytes| Some(bytes.0));
                require(answer.payload().is_none_or(|bytes| bytes.len() <= bytes_max))?;
                self.own_halves(own).for_each(|half| self.settle(half, |it| it == ask, answer));
            }
            (Message::Sound { source, sound, bus, volume }, Some(_)) => {
                let bus = *Bus::ALL.get(usize::from(bus)).ok_or(Parting::Malformed)?;
                require(usize::from(source) < self.catalog.mods.len())?;
                require(
                    (sound as usize) < self.catalog.sounds.len() && (0.0..=1.0).contains(&volume),
                )?;
                self.mix(RealmId::SERVER, ModId(source), sound, bus, volume);
            }
            (Message::World { index, news }, Some(_)) => {
                return joined.replica.apply(self, index, news);
            }
            _ => return Err(Parting::Forbidden),
        }
        Ok(true)
    }

    fn take_signal(
        &mut self,
        own: Seat,
        catch_up: &mut CatchUp,
        (stamp, signal, source): (Stamp, u32, ModId),
        share: u32,
        bytes: &[u8],
    ) -> Result<bool, Parting> {
        let declared = self.signal(Side::Client, signal).map_err(|_| Parting::Malformed)?;
        require(declared.facts.audience == Audience::Clients)?;
        self.check_payload(declared, bytes).map_err(|_| Parting::Oversized)?;
        let is_next_tick = catch_up.latest != Some(stamp.tick);
        if is_next_tick && catch_up.ticks == Limits::CATCH_UP_TICKS_MAX {
            return Ok(false);
        }
        let Some(payload) = self.store(RealmId::SERVER, source, Some(share), bytes) else {
            // If this tick's deliveries filled the share, the halves get a chance to empty it.
            if catch_up.ticks == 0 {
                self.shed_for_slowest(own, &declared.name);
            }
            return Ok(catch_up.ticks == 0);
        };
        *catch_up =
            CatchUp { ticks: catch_up.ticks + u32::from(is_next_tick), latest: Some(stamp.tick) };
        let raised = EventKind::Raised { signal: &declared.name, payload: bytes, to: None };
        self.emit_about(Level::Debug, Some(source), raised);
        let raise = Raise { stamp, signal, source, home: RealmId::SERVER, payload };
        self.publish(own.into(), raise, None);
        self.release(raise);
        Ok(true)
    }

    /// On the host's machine the raise would have been refused. From here it is too late for that.
    fn shed_for_slowest(&mut self, own: Seat, signal: &str) {
        let waiting = |&half: &HalfId| self.state[half].inbox.signals.as_ref().map(|it| it.len());
        let Some(half) = self.own_halves(own).max_by_key(waiting) else { return };
        let bytes_max = self.catalog.limits.arena_share_bytes;
        let message = format_args!(
            "shed `{signal}`: its raiser's undelivered payloads fill the limit of {bytes_max} bytes"
        );
        self.report(half).sheds += 1;
        self.warn(half, EventKind::Notice { message });
    }

    fn own_halves(&self, own: Seat) -> impl Iterator<Item = HalfId> + use<> {
        (0..self.state[own].realm.halves.len() as u16)
            .map(move |index| HalfId { realm: own.into(), index })
    }

    /// After a parting, closes the connection, and ends the session once its hooks have heard of it.
    pub(super) fn wind_down(&mut self, transport: &mut dyn Transport) {
        let (now, second) = (self.now(), self.catalog.limits.ticks_in(1));
        let Some(joined) = &mut self.state.net.joined else { return };
        let (Some(reason), seat) = (joined.parting, joined.seat) else { return };
        let is_open = joined.ends_at.is_none();
        let ends_at = *joined.ends_at.get_or_insert(now + second);
        let mut halves = seat.map(|seat| self.own_halves(seat)).into_iter().flatten();
        if is_open {
            say_goodbye(transport, PeerId::HOST, reason);
            let level = if reason.is_orderly() { Level::Info } else { Level::Error };
            let message = format_args!("parted from the host: {reason}");
            self.emit_about(level, None, EventKind::Notice { message });
            halves.for_each(|half| self.settle(half, |_| true, Answer::HostGone));
        } else {
            self.state.is_over |=
                now >= ends_at || halves.all(|half| self.state[half].call.is_none());
        }
    }

    pub(super) fn send_to_host(&mut self, transport: &mut dyn Transport) {
        let (tick, net) = (self.now(), &mut self.state.net);
        let Some(joined) = net.joined.as_mut().filter(|it| it.parting.is_none()) else { return };
        if joined.cue_told != net.cue_said && joined.tell(&Message::Cue(net.cue_said)) {
            joined.cue_told = net.cue_said;
        }
        let Walker { asked, walked, .. } = joined.walker;
        let walk = (asked != walked).then_some(Note::Walk(asked));
        joined.link.send(transport, (net.clock, tick), &self.catalog.limits, walk);
    }
}
