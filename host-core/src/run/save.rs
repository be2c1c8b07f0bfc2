//! Writes a whole session down, and puts one together again, a part at a time.

use alloc::boxed::Box;

use pipit_interp::room::NoRoom;

use super::lifecycle::Lifecycle;
use super::state::{Runner, State};
use crate::base::save::{Bits, Got, HAS_SAVES, Known, Put, Reader, Writer, sound};
use crate::base::{HalfId, RealmId, Side};
use crate::contract::Host;
use crate::event::{EventKind, Level};
use crate::journal::Pen;
use crate::net::Network;
use crate::platform::{AssetError, HAS_GAME, Services};
use crate::realm::{HalfReport, Phase};
use crate::save::{self, Identity, SaveError, Section};

/// A tick is multiplied by rates, and no session lasts a thousandth of this.
const TICK_MAX: u64 = 1 << 48;

impl State {
    /// Makes a new one able to be saved.
    pub(crate) fn keep_identity(&mut self, identity: Box<Identity>) -> Result<(), NoRoom> {
        self.identity = Some(identity);
        self.world.entities.keep_part_names(&self.catalog)
    }

    /// The same code and tables, as a load leaves them for a save.
    pub(crate) fn renewed(self) -> Result<Box<Self>, NoRoom> {
        let Self { catalog, programs, realms, memory, identity, .. } = self;
        let mut state =
            Self::new(catalog, programs, realms.reports, Default::default(), memory.pool)?;
        identity.map_or(Ok(()), |it| state.keep_identity(it)).map(|()| state)
    }

    /// Each half whose call cannot be written down.
    pub(crate) fn open_halves(&self) -> impl Iterator<Item = HalfId> {
        self.halves().filter(|&id| self.realms[id].guest.as_ref().is_some_and(|it| it.is_paused()))
    }

    /// In the order that they are saved.
    pub(crate) fn halves(&self) -> impl Iterator<Item = HalfId> {
        self.realms.local().flat_map(|realm| self.realms.halves_of(realm))
    }

    #[cfg_attr(
        not(feature = "save"),
        allow(dead_code, reason = "it is checked, and never reached")
    )]
    pub(crate) fn save(
        &self,
        services: &Services<'_>,
        out: &mut dyn FnMut(&[u8]),
    ) -> Result<(), SaveError> {
        let game = services.game.as_ref().filter(|_| HAS_GAME);
        let game: Section<'_> = &|out| game.iter().for_each(|game| game.save(out));
        self.write(self.savable()?, [game, &|out| services.physics.save(out)], out);
        Ok(())
    }

    /// A replay is given the answers of the physics and the game, so it needs neither's state.
    pub(crate) fn record_save(&self, pen: &Pen<'_>) {
        // What a link has under way is not saved, so only a new one replays.
        let is_whole = !pen.is_flight || matches!(self.network, Network::Alone);
        if let Some(identity) = self.savable().ok().filter(|_| HAS_SAVES && is_whole) {
            pen.save(|out| self.write(identity, [&|_| {}, &|_| {}], out));
        }
    }

    fn savable(&self) -> Result<&Identity, SaveError> {
        if self.network.is_joiner() {
            return Err(SaveError::Joiner);
        }
        let identity = self.identity.as_ref().ok_or(SaveError::NotSavable)?;
        // By their code, so that a port learns of a client half before any player has joined.
        for side in Side::BOTH {
            for (facts, program) in self.catalog.halves(side).iter().zip(self.programs.of(side)) {
                if program.as_ref().is_some_and(|it| it.linked.changes_tables()) {
                    return Err(SaveError::Tables {
                        mod_id: self.catalog[facts.owner].id.clone(),
                        side,
                    });
                }
            }
        }
        Ok(identity)
    }

    fn write(
        &self,
        identity: &Identity,
        [game, physics]: [Section<'_>; 2],
        out: &mut dyn FnMut(&[u8]),
    ) {
        let session: Section<'_> = &|out| {
            let to = &mut Writer::new(out);
            to.put((identity, self));
            to.flush();
        };
        save::write([session, game, physics], out);
    }

    /// What follows a save's identity, and belongs to no one realm. Gives the report of a half that
    /// has loaded in only one of the two sessions, if there is one.
    pub(crate) fn restore_roster(&mut self, from: &mut Reader<'_>) -> Got<Option<&HalfReport>> {
        (Bits(self.catalog.seed), self.transcript) = from.get()?;
        self.tick = from.get_if(|&tick| tick < TICK_MAX)?;
        from.known.now = self.tick;
        let Lifecycle { restarts, sweeps, may_restart, is_over } = &mut self.lifecycle;
        from.fill(restarts).and_then(|()| from.fill(sweeps))?;
        (*may_restart, *is_over) = from.get()?;
        self.voices.restore(from)?;
        self.channels.restore(from)?;
        self.realms.restore_roster(&self.catalog.limits, from)
    }

    pub(crate) fn known(&self) -> Known {
        let catalog = &self.catalog;
        let (mods, signals, requests) =
            (catalog.mods.len(), catalog.signals.len(), catalog.requests.len());
        Known { now: self.tick, mods, signals, requests, archetypes: catalog.archetypes.len() }
    }
}

impl Put for State {
    fn put(&self, to: &mut Writer<'_>) {
        let Self { catalog, realms, lifecycle, .. } = self;
        to.put((Bits(catalog.seed), &self.transcript, self.tick));
        to.list(&lifecycle.restarts);
        to.list(&lifecycle.sweeps);
        to.put((lifecycle.may_restart, lifecycle.is_over, &self.voices, &self.channels));
        realms.save_roster(to);
        realms.local().for_each(|realm| realms.save_realm(catalog, realm, to));
        for guest in self.halves().filter_map(|id| realms[id].guest.as_ref()) {
            to.put(guest.is_paused());
            if !guest.is_paused() {
                guest.save(to);
            }
        }
        to.put(&self.world);
    }
}

impl Runner<'_> {
    /// Checks what refers to a half, once every realm is there.
    pub(crate) fn link_restored(&mut self) -> Got {
        let (Host { cx, realms, .. }, Lifecycle { restarts, sweeps, .. }) =
            (&mut self.host, &*self.lifecycle);
        realms.link_restored(cx)?;
        for (place, &id) in restarts.iter().enumerate() {
            sound(
                realms.has(id)
                    && realms[id].phase == Phase::Down
                    && !restarts.range(..place).any(|&it| it == id),
            )?;
        }
        for (place, &(id, _)) in sweeps.iter().enumerate() {
            sound(
                id.realm == RealmId::SERVER
                    && realms.has(id)
                    && sweeps.range(..place).all(|it| it.0 != id),
            )?;
        }
        Ok(())
    }

    /// A half whose call was open is left without one.
    pub(crate) fn restore_guest(&mut self, id: HalfId, from: &mut Reader<'_>) -> Got {
        let facts = &self.host.cx.catalog[id];
        if !self.host.realms[id].needs_guest(facts) || from.get()? {
            return Ok(());
        }
        sound(!self.host.realms.is_barred(facts))?;
        let mut guest = self.programs.instantiate(id.realm.side(), id.index)?;
        guest.use_pool(&self.memory.pool);
        guest.resume(from)?;
        sound(
            self.host.realms[id]
                .call
                .as_ref()
                .is_none_or(|it| it.fuel_before <= guest.fuel_spent()),
        )?;
        self.memory.allocations += guest.memory_allocations();
        self.report_memory(id, &guest);
        self.host.realms[id].guest = Some(guest);
        Ok(())
    }

    pub(crate) fn restore_world(&mut self, from: &mut Reader<'_>) -> Got {
        let Host { cx, realms, world, .. } = &mut self.host;
        realms
            .seats
            .roster()
            .iter()
            .for_each(|&seat| world.add_player(realms.seats[seat].member.id));
        world.restore(cx.catalog, from)?;
        sound(from.rest.is_empty())
    }

    pub(crate) fn show_world(&mut self, indices: core::ops::Range<u32>) -> Got {
        let (world, stage) = &mut self.host.stage();
        world.show(stage, indices)
    }

    /// Hands the platform its own parts of a save, and shows each player's screen again.
    pub(crate) fn resume_platform(
        &mut self,
        physics: &[u8],
        game: &[u8],
    ) -> Result<(), AssetError> {
        let (world, stage) = &mut self.host.stage();
        world.resume_physics(stage, physics)?;
        self.game.iter_mut().filter(|_| HAS_GAME).try_for_each(|it| it.resume(game))?;
        let Host { cx, realms, ui, .. } = &mut self.host;
        for seat in realms.local().filter_map(RealmId::seat) {
            let (player, hint) = (realms.seats[seat].member.id, realms.seats[seat].hint);
            if realms.overlay_of(cx.catalog, seat).next().is_some() {
                ui.overlay(player, &mut realms.overlay_of(cx.catalog, seat));
            }
            hint.into_iter().for_each(|target| ui.use_hint(player, Some(target)));
        }
        Ok(())
    }

    /// Has each half that was left without a guest start again. That is no failure of its own.
    pub(crate) fn restart_interrupted(&mut self) {
        let mut position = 0;
        while let Some(realm) = self.host.realms.at(position) {
            position += 1;
            for id in self.host.realms.halves_of(realm) {
                let Host { cx, realms, .. } = &mut self.host;
                if realms[id].guest.is_none() && realms[id].needs_guest(&cx.catalog[id]) {
                    let (side, mod_id) = (realm.side(), cx.catalog.mod_id(id));
                    let message = format_args!(
                        "the {side} half of {mod_id} restarts, since it was saved in the middle of a call"
                    );
                    realms.emit(cx, Level::Warn, id, EventKind::Notice { message });
                    self.take_down(id, false);
                }
            }
        }
    }
}
