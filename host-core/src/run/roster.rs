//! Joins and leaves, and telling the server halves of both.

use super::state::{Runner, State};
use crate::base::{HalfId, JoinError, LeaveReason, Limits, PlayerId, RealmId, Seat};
use crate::contract::Host;
use crate::event::{EventKind, Level};
use crate::net::Parting;
use crate::realm::{Member, Player, Realms, RosterEvent};

impl Runner<'_> {
    pub(crate) fn join(&mut self, name: &str, user: Option<u128>) -> Result<PlayerId, JoinError> {
        if self.host.network.is_joiner() {
            return Err(JoinError::Role);
        }
        let (seat, id) = (self.seat_local(name, user)?, self.host.realms.seats.next_id());
        self.enrol(seat, id);
        self.boot_realm(seat);
        Ok(id)
    }

    pub(super) fn seat_local(&mut self, name: &str, user: Option<u128>) -> Result<Seat, JoinError> {
        let vacancy = self.host.realms.seats.vacancy(name)?;
        if self.lifecycle.is_over {
            return Err(JoinError::Over);
        }
        let realm = self.new_client_realm()?;
        Ok(self.host.realms.seats.seat_local(vacancy, user, realm))
    }

    pub(super) fn enrol(&mut self, seat: Seat, id: PlayerId) {
        self.host.realms.seats.enrol(seat, id);
        self.host.world.add_player(id);
    }

    pub(super) fn boot_realm(&mut self, seat: Seat) {
        self.host.realms.halves_of(seat.into()).for_each(|half| _ = self.boot(half));
    }

    /// Only so many take effect in one tick, so that a crowd cannot overflow the queue of a mod
    /// that is keeping up.
    pub(super) fn change_roster(&mut self) {
        for _ in 0..Limits::ROSTER_CHANGES_PER_TICK_MAX {
            let Realms { server, seats, .. } = &*self.host.realms;
            let mut roster = seats.roster().iter().copied();
            if let Some((seat, reason)) =
                roster.clone().find_map(|seat| Some((seat, seats[seat].leaving?)))
            {
                self.depart(seat, reason);
            } else if let Some(seat) =
                roster.find(|&seat| !seats[seat].has_arrived && server.bus.is_open)
            {
                self.arrive(seat);
            } else {
                break;
            }
        }
    }

    pub(super) fn arrive(&mut self, seat: Seat) {
        let Host { cx, realms, .. } = &mut self.host;
        let previous = realms.seats.participants().last().map_or(0, |player| player.member.id.0);
        let player = &mut realms.seats[seat];
        player.has_arrived = true;
        let member = player.member;
        cx.emit_about(
            Level::Info,
            None,
            EventKind::Joined { player: member.id, name: &player.name },
        );
        self.forward_arrival(seat);
        let (world, stage) = &mut self.host.stage();
        world.place_arrival(stage, member.id);

        let event =
            RosterEvent { stamp: self.host.realms.stamp(self.host.cx.now()), member, left: None };
        for half in self.host.realms.halves_of(RealmId::SERVER) {
            // A half that is still being told of earlier players comes to this one in its turn.
            let told = &mut self.host.realms[half].inbox.joins_told;
            if *told >= previous {
                *told = member.id.0;
                self.tell(half, event);
            }
        }
        self.start_realm(seat.into());
    }

    pub(super) fn depart(&mut self, seat: Seat, reason: LeaveReason) {
        self.forward_departure(seat, reason);
        let realm = RealmId::from(seat);
        self.host.realms.halves_of(realm).for_each(|half| self.unload(half));
        for server in self.host.realms.halves_of(RealmId::SERVER) {
            self.host
                .realms
                .forget_requests(&mut self.host.cx, server, |it| it.half.realm == realm);
        }
        self.host.realms.close_bus(realm);
        self.host.realms.scheduler.forget(realm);
        self.lifecycle.restarts.retain(|half| half.realm != realm);
        self.set_hint(seat, None);

        let Player { member, has_arrived, ref name, .. } = self.host.realms.seats[seat];
        let name = name.clone();
        let (world, stage) = &mut self.host.stage();
        world.remove_player(stage, member.id);
        self.host.realms.seats.vacate(seat);
        if has_arrived {
            self.tell_leave(member, &name, reason);
        }
    }

    fn tell_leave(&mut self, member: Member, name: &str, reason: LeaveReason) {
        let Host { cx, realms, .. } = &mut self.host;
        cx.emit_about(Level::Info, None, EventKind::Left { player: member.id, name, reason });
        let event = RosterEvent { stamp: realms.stamp(cx.now()), member, left: Some(reason) };
        for half in realms.halves_of(RealmId::SERVER) {
            let inbox = &mut self.host.realms[half].inbox;
            inbox.forget_presses_of(member.id);
            if inbox.joins_told >= member.id.0 {
                self.tell(half, event);
            }
        }
    }

    fn tell(&mut self, id: HalfId, event: RosterEvent) {
        let half = &mut self.host.realms[id];
        match if half.is_out() { Ok(false) } else { half.inbox.offer_roster(event) } {
            Ok(true) => self.host.realms.wake(id),
            Ok(false) => {}
            Err(fault) => self.fail(id, fault),
        }
    }

    /// Tells a half that has restarted of those who are here, as fast as its queue takes them.
    pub(super) fn replay_joins(&mut self, id: HalfId) {
        loop {
            let Host { cx, realms, .. } = &mut self.host;
            let inbox = &realms[id].inbox;
            let untold = realms
                .seats
                .participants()
                .map(|it| it.member)
                .find(|it| it.id.0 > inbox.joins_told);
            let Some(member) = untold.filter(|_| inbox.takes_replayed_join()) else { return };
            realms[id].inbox.joins_told = member.id.0;
            let event = RosterEvent { stamp: realms.stamp(cx.now()), member, left: None };
            self.tell(id, event);
        }
    }
}

impl State {
    /// Has a player leave on the next tick.
    pub(crate) fn leave(&mut self, player: PlayerId, reason: LeaveReason) {
        if let Some(joined) = self.network.joined() {
            if joined.player == Some(player) {
                joined.parting.get_or_insert(Parting::Quit);
            }
        } else if let Some(seat) = self.realms.seats.of(player) {
            self.realms.seats[seat].leaving.get_or_insert(reason);
        }
    }
}
