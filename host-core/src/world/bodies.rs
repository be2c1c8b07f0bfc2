//! Players' bodies: placing arrivals, and who controls which.

use super::entities::{Aspect, Kind};
use crate::math::Vec3;
use crate::platform::{Change, EntityId};
use crate::refusal::{Refusal, refusal, refuse};
use crate::session::{Host, Seat};
use crate::{EventKind, Level, PlayerId};

impl Host<'_> {
    /// Arrivals take the map's spawn points in turn.
    pub(crate) fn place_arrival(&mut self, seat: Seat) {
        let (points, world) = (&self.catalog.spawn_points, &mut self.state.world);
        let at = points[world.arrivals % points.len()];
        world.arrivals += 1;
        if world.host_bodies.len() < world.host_bodies.capacity()
            && let Ok(body) = self.make(None, Kind::Body(None), at)
        {
            self.state.world.host_bodies.push((body, self.state[seat].member.id));
            self.possess(seat, body);
        }
    }

    /// A leaver's body goes, and so does any that the host made for someone who is no longer here.
    pub(crate) fn remove_bodies_of(&mut self, seat: Seat) {
        let leaver = self.state[seat].member.id;
        if let Some(body) = self.state[seat].body {
            self.remove(body);
        }
        for index in (0..self.state.world.host_bodies.len()).rev() {
            let (body, made_for) = self.state.world.host_bodies[index];
            let is_empty =
                self.state.world.entities.get(body).is_some_and(|it| it.kind == Kind::Body(None));
            if is_empty && (made_for == leaver || self.state.seat_of(made_for).is_none()) {
                self.remove(body);
            }
            if self.state.world.entities.get(body).is_none() {
                self.state.world.host_bodies.swap_remove(index);
            }
        }
        // Their touches end before any mod hears that they have left.
        self.tell_contacts();
    }

    pub(crate) fn body_of(&self, player: PlayerId) -> Result<EntityId, Refusal> {
        self.state[self.seat(player)?]
            .body
            .ok_or_else(|| refusal!(Declined, "{player} controls no body"))
    }

    pub(crate) fn control(&mut self, player: PlayerId, body: EntityId) -> Result<(), Refusal> {
        let seat = self.seat(player)?;
        self.require_body(body)?;
        if self.state[seat].body != Some(body) {
            self.dispossess(body);
            self.state[seat].body.into_iter().for_each(|old| self.dispossess(old));
            self.possess(seat, body);
        }
        Ok(())
    }

    pub(crate) fn release_body(&mut self, body: EntityId) -> Result<(), Refusal> {
        self.require_body(body).map(|()| self.dispossess(body))
    }

    fn seat(&self, player: PlayerId) -> Result<Seat, Refusal> {
        self.state
            .participant(player)
            .ok_or_else(|| refusal!(Declined, "{player} is not in the session"))
    }

    fn require_body(&self, entity: EntityId) -> Result<(), Refusal> {
        match self.root_of(entity)?.kind {
            Kind::Body(_) => Ok(()),
            _ => refuse!(Declined, "the entity is not a body; spawn a `character`"),
        }
    }

    fn possess(&mut self, seat: Seat, body: EntityId) {
        self.state.world.entities[body].kind = Kind::Body(Some(self.state[seat].member.id));
        self.state.world.entities.note(body, Aspect::Holder);
        self.physics.steer(body, self.state[seat].velocity);
        self.set_body(seat, Some(body));
    }

    /// Takes a body from its player, if it is one and has one.
    pub(super) fn dispossess(&mut self, body: EntityId) {
        let Kind::Body(Some(player)) = self.state.world.entities[body].kind else { return };
        self.state.world.entities[body].kind = Kind::Body(None);
        self.state.world.entities.note(body, Aspect::Holder);
        self.physics.steer(body, Vec3::ZERO);
        self.reset_label(body);
        if let Some(seat) = self.state.seat_of(player) {
            self.set_body(seat, None);
        }
    }

    fn set_body(&mut self, seat: Seat, body: Option<EntityId>) {
        let player = self.state[seat].member.id;
        self.state[seat].body = body;
        self.state.world.contacts.is_stale = true;
        self.ui.draw(&Change::Possessed { player, body });
        self.emit_about(Level::Debug, None, EventKind::Possessed { player, body });
    }
}
