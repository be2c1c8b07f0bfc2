//! A joiner's tick: what its host says, what it sends back, and how it ends.

use alloc::boxed::Box;

use pipit_interp::room::{NoRoom, reserved};

use super::state::{Runner, State};
use crate::base::{
    Answer, Bus, HalfId, JoinError, Limits, MESSAGE_BYTES_MAX, ModId, PlayerId, RealmId, Seat,
    Side, Stamp,
};
use crate::catalog::ShareSize;
use crate::content::Audience;
use crate::contract::Host;
use crate::event::{EventKind, Level};
use crate::net::wire::{COUNT_MAX, Head, Message, Note, require};
use crate::net::{
    Frame, Joined, Lead, Link, Network, Pace, Parting, Raiser, Walker, say_goodbye, take_incoming,
};
use crate::platform::{PeerId, Transport};
use crate::realm::{Arena, Raise, Sounding, check_payload};
use crate::world::Stage;

/// A joiner numbers its own events from its player's id times this, clear of every other machine's.
const SERIALS_PER_MACHINE: u64 = 1 << 40;

impl State {
    /// Takes the memory for all that a host can send. `has_server_half` is by mod.
    pub(crate) fn open_to_host(&mut self, has_server_half: &[bool]) -> Result<(), NoRoom> {
        let limits = &self.catalog.limits;
        let (mut raisers, mut count) = (reserved(has_server_half.len())?, 0..);
        let shares = has_server_half.iter().map(|raises| raises.then(|| count.next()).flatten());
        raisers.extend(shares.map(|share| Raiser { share, ..Raiser::default() }));
        self.realms.server.bus.arena =
            Arena::new(count.start, ShareSize::whole(limits.arena_share_bytes))?;
        self.realms.seats.expect_remote(limits.players_max as usize, 0, limits)?;
        self.world.become_replica(&self.catalog.capacity)?;
        self.network = Network::Joined(Box::new(Joined {
            link: Link::new(limits, raisers.len(), true)?,
            frame: Frame::new(limits)?,
            raisers,
            first_signal: (0, 0),
            lead: Lead::default(),
            seat: None,
            player: None,
            walker: Walker::default(),
            cue_told: 0,
            parting: None,
            ends_at: None,
            pace: Pace::default(),
        }));
        Ok(())
    }
}

impl Runner<'_> {
    fn joined(&mut self) -> &mut Joined {
        self.host.network.joined().expect("only a joiner has a host")
    }

    pub(crate) fn enter(&mut self, name: &str) -> Result<(), JoinError> {
        if self.host.network.joined().is_none_or(|joined| joined.seat.is_some()) {
            return Err(JoinError::Role);
        }
        let seat = self.seat_local(name, None)?;
        self.joined().seat = Some(seat);
        self.joined().tell(&Message::Enter { name });
        self.boot_realm(seat);
        Ok(())
    }

    pub(super) fn hear_host(&mut self, transport: &mut dyn Transport) {
        let joined = self.joined();
        joined.pace.clock += 1;
        if joined.parting.is_none() {
            joined.walker.ask();
            // What came before a goodbye is still heard.
            let link = self.take_datagrams(transport);
            let mut inbound = core::mem::take(&mut self.joined().link.inbound);
            let messages = inbound
                .read(Limits::HOST_MESSAGES_PER_TICK_MAX, |message| self.take_from_host(message));
            self.joined().link.inbound = inbound;
            self.joined().parting = link.and(messages).err();
        }
        self.wind_down(transport);
    }

    fn take_datagrams(&mut self, transport: &mut dyn Transport) -> Result<(), Parting> {
        let Host { cx, realms, world, network, physics, ui, .. } = &mut self.host;
        let Some(Joined { link, walker, lead, pace, .. }) = network.joined() else { return Ok(()) };
        let stage = &mut Stage { cx, physics: *physics, ui: *ui, inboxes: realms.world_inboxes() };
        let buffer = &mut [0; _];
        for _ in 0..Limits::DATAGRAMS_PER_TICK_MAX {
            let Some((_, heard)) = take_incoming(transport, buffer) else { break };
            let heard = heard?;
            match heard.head {
                Head::Announcement { .. } => continue,
                Head::Bye(reason) => return Err(reason),
                _ => {}
            }
            let tick =
                link.receive(heard, pace.clock, &stage.cx.catalog.limits, |tick, note| {
                    match note {
                        Note::Walk(walked) if walker.is_news(tick) => walker.walked = walked,
                        Note::Motion(motion) => world.follow(stage, tick, motion)?,
                        _ => {}
                    }
                    Ok(())
                })?;
            // It keeps up with its host's tick, so that no event is from its future.
            stage.cx.out.tick = stage.cx.now().max(tick);
            lead.hear(tick, stage.cx.now());
        }
        link.check(pace.clock, &cx.catalog.limits, Limits::FIRST_WAIT_SECONDS)
    }

    /// Gives `false` for a message that has to wait for a later tick.
    fn take_from_host(&mut self, message: Message<'_>) -> Result<bool, Parting> {
        let (catalog, own) = (self.host.cx.catalog, self.joined().player.and(self.joined().seat));
        match (message, own) {
            (Message::Cue(cue), _) => self.joined().pace.cue_heard = Some(cue),
            (Message::Joined { player, name, is_you }, _) => {
                self.take_arrival(PlayerId(player), name, is_you)?
            }
            (Message::PutOut(owner), Some(_)) => {
                require(usize::from(owner) < catalog.mods.len())?;
                self.put_out(ModId(owner));
            }
            (Message::Left { player, reason }, Some(own)) => {
                let seat = self.host.realms.seats.of(PlayerId(player)).filter(|&seat| seat != own);
                let seat = seat.ok_or(Parting::Malformed)?;
                // Whether the body goes too is the host's to say.
                let (world, stage) = &mut self.host.stage();
                if let Some(body) = world.body_of(PlayerId(player)) {
                    require(world.release_body(stage, body).is_ok())?;
                }
                self.depart(seat, reason);
            }
            (Message::Signal { tick, serial, signal, source, payload }, Some(own)) => {
                require(tick <= self.host.cx.now() && serial < COUNT_MAX)?;
                let stamp = Stamp { tick, serial };
                return self.take_signal(own, stamp, signal, ModId(source), payload.0);
            }
            (Message::Answer { ask, answer }, Some(own)) => {
                let bytes_max = match answer {
                    Answer::Given(_) => catalog.limits.payload_bytes_max as usize,
                    _ => MESSAGE_BYTES_MAX,
                };
                let (answer, realms) = (answer.map(|bytes| Some(bytes.0)), &mut *self.host.realms);
                require(answer.payload().is_none_or(|bytes| bytes.len() <= bytes_max))?;
                realms
                    .halves_of(own.into())
                    .for_each(|half| realms.answer_asks(half, |it| it == ask, answer));
            }
            (Message::Sound { source, sound, bus, volume }, Some(_)) => {
                let bus = *Bus::ALL.get(usize::from(bus)).ok_or(Parting::Malformed)?;
                require(usize::from(source) < catalog.mods.len())?;
                require((sound as usize) < catalog.sounds.len() && (0.0..=1.0).contains(&volume))?;
                let Host { cx, realms, voices, audio, .. } = &mut self.host;
                let sounding = Sounding { source: ModId(source), sound, bus, volume };
                realms.play(cx, voices, *audio, RealmId::SERVER, sounding);
            }
            (Message::World { index, news }, Some(_)) => {
                let (world, stage) = &mut self.host.stage();
                return world.apply_news(stage, index, news);
            }
            _ => return Err(Parting::Forbidden),
        }
        Ok(true)
    }

    fn take_arrival(&mut self, player: PlayerId, name: &str, is_own: bool) -> Result<(), Parting> {
        let own = self.joined().seat.filter(|_| self.joined().player.is_none());
        let seats = &mut self.host.realms.seats;
        require((seats.next_id().0..COUNT_MAX).contains(&player.0))?;
        let seat = if is_own { own } else { seats.seat_remote(name, None).ok() };
        let seat = seat.ok_or(Parting::Malformed)?;
        self.enrol(seat, player);
        if is_own {
            self.joined().player = Some(player);
            self.host.realms.last_serial = player.0 % (1 << 20) * SERIALS_PER_MACHINE;
            self.host.realms.halves_of(seat.into()).for_each(|half| self.seed_random(half));
        }
        self.arrive(seat);
        Ok(())
    }

    fn take_signal(
        &mut self,
        own: Seat,
        stamp: Stamp,
        signal: u32,
        source: ModId,
        bytes: &[u8],
    ) -> Result<bool, Parting> {
        let Host { cx, realms, channels, network, .. } = &mut self.host;
        let Some(Joined { raisers, pace, first_signal, .. }) = network.joined() else {
            return Ok(true);
        };
        let raiser = raisers.get_mut(usize::from(source.0)).ok_or(Parting::Malformed)?;
        let declared = cx.catalog.signal(Side::Client, signal).map_err(|_| Parting::Malformed)?;
        require(raiser.share.is_some() && declared.facts.audience == Audience::Clients)?;
        check_payload(&cx.catalog.limits, declared, bytes).map_err(|_| Parting::Oversized)?;
        let ticks = if raiser.latest.0 == pace.clock { raiser.ticks } else { 0 };
        let is_next_tick = raiser.latest != (pace.clock, stamp.tick);
        if first_signal.0 != pace.clock {
            *first_signal = (pace.clock, stamp.tick);
        }
        // Nor may several raisers together overflow an inbox that began the step empty.
        let mut inboxes = realms[RealmId::from(own)].halves.iter().flat_map(|it| &it.inbox.signals);
        let is_filled = stamp.tick > first_signal.1
            && inboxes
                .any(|it| it.is_full() && it.iter().all(|it| it.stamp.tick >= first_signal.1));
        if is_filled || is_next_tick && ticks == Limits::CATCH_UP_TICKS_MAX {
            return Ok(false);
        }
        let Some(payload) = realms.store(cx, RealmId::SERVER, source, raiser.share, bytes) else {
            // If this tick's deliveries filled the share, the halves get a chance to empty it.
            if ticks == 0 {
                self.shed_for_slowest(own, &declared.name);
            }
            return Ok(ticks == 0);
        };
        (raiser.latest, raiser.ticks) = ((pace.clock, stamp.tick), ticks + u32::from(is_next_tick));
        let raised = EventKind::Raised { signal: &declared.name, payload: bytes, to: None };
        cx.emit_about(Level::Debug, Some(source), raised);
        let raise = Raise { stamp, signal, source, home: RealmId::SERVER, payload };
        realms.publish(cx, *channels, own.into(), raise, None);
        realms.release(raise);
        Ok(true)
    }

    /// On the host's machine the raise would have been refused. From here it is too late for that.
    fn shed_for_slowest(&mut self, own: Seat, signal: &str) {
        let Host { cx, realms, .. } = &mut self.host;
        let waiting = |&half: &HalfId| realms[half].inbox.signals.as_ref().map(|it| it.len());
        let Some(half) = realms.halves_of(own.into()).max_by_key(waiting) else { return };
        let bytes_max = cx.catalog.limits.arena_share_bytes;
        let message = format_args!(
            "shed `{signal}`: its raiser's undelivered payloads fill the limit of {bytes_max} bytes"
        );
        realms.report(cx.catalog, half).sheds += 1;
        realms.warn(cx, half, EventKind::Notice { message });
    }

    /// After a parting, closes the connection, and ends the session once its hooks have heard of it.
    pub(super) fn wind_down(&mut self, transport: &mut dyn Transport) {
        let Host { cx, realms, network, .. } = &mut self.host;
        let Some(&mut Joined { parting: Some(reason), seat, ref mut ends_at, .. }) =
            network.joined()
        else {
            return;
        };
        let mut halves = seat.map(|seat| realms.halves_of(seat.into())).into_iter().flatten();
        if let Some(ends_at) = *ends_at {
            self.lifecycle.is_over |=
                cx.now() >= ends_at || halves.all(|half| realms[half].call.is_none());
            return;
        }
        *ends_at = Some(cx.now() + cx.catalog.limits.ticks_in(1));
        say_goodbye(transport, PeerId::HOST, reason);
        let level = if reason.is_orderly() { Level::Info } else { Level::Error };
        let message = format_args!("parted from the host: {reason}");
        cx.emit_about(level, None, EventKind::Notice { message });
        halves.for_each(|half| realms.answer_asks(half, |_| true, Answer::HostGone));
    }

    pub(super) fn send_to_host(&mut self, transport: &mut dyn Transport) {
        let (limits, network) = (&self.host.cx.catalog.limits, &mut self.host.network);
        let Some(joined) = network.joined().filter(|it| it.parting.is_none()) else { return };
        if !joined.pace.take_send(limits) {
            return;
        }
        let cue = joined.pace.cue_said;
        if joined.cue_told != cue && joined.tell(&Message::Cue(cue)) {
            joined.cue_told = cue;
        }
        let Walker { asked, walked, .. } = joined.walker;
        let walk = (asked != walked).then_some(Note::Walk(asked));
        joined.link.send(
            transport,
            joined.pace.clock,
            limits,
            [walk, None],
            &mut core::iter::empty(),
        );
    }
}
