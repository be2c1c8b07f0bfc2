//! Players' bodies: placing arrivals, walking, and who controls which.

use alloc::vec::Vec;

use pipit_interp::room::{NoRoom, reserved};

use super::entities::{Aspect, EntityKind};
use super::{Stage, World};
use crate::base::math::Vec3;
use crate::base::save::{Flaw, Got, Put, Reader, Writer, sound};
use crate::base::{EntityId, Limits, PlayerId, Refusal, refuse};
use crate::event::{EventKind, Level};
use crate::platform::{Change, Physics, body};

/// A player, as far as the world knows them.
struct Avatar {
    player: PlayerId,
    body: Option<EntityId>,
    /// Kept for whichever body they are given next.
    velocity: Vec3,
}

pub(super) struct Bodies {
    /// In the order of their players' ids.
    avatars: Vec<Avatar>,
    /// The bodies that the host has made, each with the player that it was for.
    made_by_host: Vec<(EntityId, PlayerId)>,
    /// The spawn point that the next arrival takes.
    next_point: usize,
}

impl Bodies {
    pub(super) fn new(limits: &Limits) -> Result<Self, NoRoom> {
        let avatars = reserved(limits.players_max as usize)?;
        Ok(Self {
            avatars,
            made_by_host: reserved(limits.host_bodies_max() as usize)?,
            next_point: 0,
        })
    }

    fn position(&self, player: PlayerId) -> Option<usize> {
        self.avatars.binary_search_by_key(&player, |it| it.player).ok()
    }

    fn avatar(&mut self, player: PlayerId) -> &mut Avatar {
        let position = self.position(player).expect("every player in the roster has an avatar");
        &mut self.avatars[position]
    }
}

impl World {
    /// Players come in the order of their ids.
    pub(crate) fn add_player(&mut self, player: PlayerId) {
        self.bodies.avatars.push(Avatar { player, body: None, velocity: Vec3::ZERO });
    }

    /// Gives an arrival a body, unless the gamemode does that. They take the spawn points in turn.
    pub(crate) fn place_arrival(&mut self, stage: &mut Stage<'_, '_>, player: PlayerId) {
        if !self.is_placing {
            return;
        }
        let (points, bodies) = (&stage.cx.catalog.spawn_points, &mut self.bodies);
        let at = points[bodies.next_point];
        bodies.next_point = (bodies.next_point + 1) % points.len();
        if bodies.made_by_host.len() < bodies.made_by_host.capacity()
            && let Ok(body) = self.make(stage, None, EntityKind::Body(None), at)
        {
            self.bodies.made_by_host.push((body, player));
            self.possess(stage, player, body);
        }
    }

    /// A leaver's body goes, and so does any that the host made for someone who is no longer here.
    pub(crate) fn remove_player(&mut self, stage: &mut Stage<'_, '_>, leaver: PlayerId) {
        if let Some(body) = self.body_of(leaver) {
            self.remove(stage, body);
        }
        self.bodies.avatars.retain(|it| it.player != leaver);
        for index in (0..self.bodies.made_by_host.len()).rev() {
            let (body, made_for) = self.bodies.made_by_host[index];
            let is_empty =
                self.entities.get(body).is_some_and(|it| it.kind == EntityKind::Body(None));
            if is_empty && self.bodies.position(made_for).is_none() {
                self.remove(stage, body);
            }
            if self.entities.get(body).is_none() {
                self.bodies.made_by_host.swap_remove(index);
            }
        }
        // Their touches end before any mod hears that they have left.
        self.tell_contacts(stage);
    }

    pub(super) fn has_player(&self, player: PlayerId) -> bool {
        self.bodies.position(player).is_some()
    }

    pub(crate) fn body_of(&self, player: PlayerId) -> Option<EntityId> {
        self.bodies.avatars[self.bodies.position(player)?].body
    }

    pub(crate) fn steer(&mut self, physics: &mut dyn Physics, player: PlayerId, velocity: Vec3) {
        let avatar = self.bodies.avatar(player);
        avatar.velocity = velocity;
        avatar.body.into_iter().for_each(|body| physics.steer(body, velocity));
    }

    /// `player` must be in the session.
    pub(crate) fn control(
        &mut self,
        stage: &mut Stage<'_, '_>,
        player: PlayerId,
        body: EntityId,
    ) -> Result<(), Refusal> {
        self.require_body(body)?;
        if self.body_of(player) != Some(body) {
            self.dispossess(stage, body);
            self.body_of(player).into_iter().for_each(|old| self.dispossess(stage, old));
            self.possess(stage, player, body);
        }
        Ok(())
    }

    pub(crate) fn release_body(
        &mut self,
        stage: &mut Stage<'_, '_>,
        body: EntityId,
    ) -> Result<(), Refusal> {
        self.require_body(body).map(|()| self.dispossess(stage, body))
    }

    fn require_body(&self, entity: EntityId) -> Result<(), Refusal> {
        match self.root_of(entity)?.kind {
            EntityKind::Body(_) => Ok(()),
            _ => refuse!(Declined, "the entity is not a body; spawn a `character`"),
        }
    }

    fn possess(&mut self, stage: &mut Stage<'_, '_>, player: PlayerId, body: EntityId) {
        self.entities[body].kind = EntityKind::Body(Some(player));
        self.entities.note(body, Aspect::Holder);
        stage.physics.steer(body, self.bodies.avatar(player).velocity);
        self.set_body(stage, player, Some(body));
    }

    /// Takes a body from its player, if it is one and has one.
    pub(super) fn dispossess(&mut self, stage: &mut Stage<'_, '_>, body: EntityId) {
        let EntityKind::Body(Some(player)) = self.entities[body].kind else { return };
        self.entities[body].kind = EntityKind::Body(None);
        self.entities.note(body, Aspect::Holder);
        stage.physics.steer(body, Vec3::ZERO);
        self.reset_label(stage, body);
        self.set_body(stage, player, None);
    }

    fn set_body(&mut self, stage: &mut Stage<'_, '_>, player: PlayerId, body: Option<EntityId>) {
        self.bodies.avatar(player).body = body;
        self.contacts.is_stale = true;
        stage.ui.draw(&Change::Possessed { player, body });
        stage.cx.emit_about(Level::Debug, None, EventKind::Possessed { player, body });
    }
}

impl Put for Bodies {
    fn put(&self, to: &mut Writer<'_>) {
        self.avatars.iter().for_each(|it| to.put(it.velocity));
        to.list(&self.made_by_host);
        to.put(self.next_point);
    }
}

impl World {
    /// Every player has been added, and the entities are sound.
    pub(super) fn restore_bodies(&mut self, spawn_points: usize, from: &mut Reader<'_>) -> Got {
        let bodies = &mut self.bodies;
        for avatar in &mut bodies.avatars {
            avatar.velocity = from.get_if(|it: &Vec3| it.length() < 2.0 * body::WALK_SPEED)?;
        }
        from.fill(&mut bodies.made_by_host)?;
        bodies.next_point = from.get_if(|&it| it < spawn_points)?;
        for id in self.entities.ids() {
            let entity = &self.entities[id];
            // Only that list keeps the host's bodies within what the physics can take.
            sound(entity.maker.is_some() || bodies.made_by_host.iter().any(|it| it.0 == id))?;
            if let EntityKind::Body(Some(player)) = entity.kind {
                let position = bodies.position(player).ok_or(Flaw::Unsound)?;
                sound(bodies.avatars[position].body.replace(id).is_none())?;
            }
        }
        Ok(())
    }

    /// Tells the platform again who walks in which body.
    pub(super) fn show_bodies(&self, stage: &mut Stage<'_, '_>) {
        for &Avatar { player, body, velocity } in
            self.bodies.avatars.iter().filter(|it| it.body.is_some())
        {
            body.into_iter().for_each(|body| stage.physics.steer(body, velocity));
            stage.ui.draw(&Change::Possessed { player, body });
        }
    }
}
