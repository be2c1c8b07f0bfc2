//! One step of the physics: what it reports, and what the mods hear of that.

use super::contacts::{Contacts, Declarers, Touch};
use super::entities::{Aspect, Entities, Entity, EntityKind};
use super::fields::Field;
use super::{Stage, World, owner_number};
use crate::base::math::Vec3;
use crate::base::{EntityId, ModId, Object, Stamp};
use crate::event::transcript::Origin;
use crate::event::{EventKind, Level, Value};
use crate::platform::{Change, Report, Ui};
use crate::realm::{Context, Toucher, WorldEvent};

impl World {
    pub(crate) fn step(&mut self, stage: &mut Stage<'_, '_>) {
        let (Self { entities, contacts, .. }, catalog) = (&mut *self, stage.cx.catalog);
        let mut listener =
            Listener { cx: stage.cx, entities, contacts, ui: stage.ui, crowded: None };
        stage.physics.step(1.0 / catalog.limits.tick_rate as f32, &mut listener);
        if let Some(spawner) = listener.crowded {
            let (id, max) = (&catalog[spawner].id, catalog.limits.contacts_max);
            let message = format_args!(
                "the entities of {id} have used up their share of the limit of {max} contacts, so further ones go unreported; spread them out"
            );
            stage.inboxes.warn_of_crowding(stage.cx, spawner, message);
        }
        self.tell_contacts(stage);
    }

    pub(super) fn tell_contacts(&mut self, stage: &mut Stage<'_, '_>) {
        self.contacts.tell(&mut Staged { entities: &self.entities, stage });
    }
}

struct Staged<'s, 'a, 'b> {
    entities: &'s Entities,
    stage: &'s mut Stage<'a, 'b>,
}

impl Declarers for Staged<'_, '_, '_> {
    fn toucher(&self, object: Object) -> Option<Toucher> {
        self.entities.toucher(object)
    }

    fn stamp(&mut self) -> Stamp {
        self.stage.inboxes.stamp(self.stage.cx.now())
    }

    fn is_busy(&self, declarer: ModId) -> bool {
        self.stage.inboxes.is_half_full(self.stage.cx.catalog, declarer)
    }

    /// With no half to hear it, a touch never starts, and one that has started ends.
    fn offer(&mut self, touch: &Touch, stamp: Stamp, toucher: Toucher, ends: Option<u64>) -> bool {
        let (Stage { cx, inboxes, .. }, Touch { instance: entity, archetype, point, .. }) =
            (&mut *self.stage, *touch);
        let edge = WorldEvent::Touch { stamp, entity, archetype, toucher, point, ends };
        let is_taken = inboxes.offer(cx, touch.declarer, edge).unwrap_or(ends.is_some());
        if is_taken {
            let told =
                EventKind::Contact { entity, toucher: touch.other, is_start: ends.is_none() };
            cx.emit_about(Level::Debug, Some(touch.declarer), told);
        }
        is_taken
    }
}

struct Listener<'a, 'b> {
    cx: &'a mut Context<'b>,
    entities: &'a mut Entities,
    contacts: &'a mut Contacts,
    ui: &'a mut dyn Ui,
    /// The spawner of an instance whose touch took the last of its share.
    crowded: Option<ModId>,
}

impl Listener<'_, '_> {
    /// The spawner of a live instance, and its archetype if that reports contacts.
    fn instance(&self, object: Object) -> (Option<ModId>, Option<u32>) {
        let Object::Entity(id) = object else { return (None, None) };
        let Some(&Entity { kind: EntityKind::Instance(archetype), maker, .. }) =
            self.entities.get(id)
        else {
            return (None, None);
        };
        (
            maker,
            self.cx.catalog.archetypes[archetype as usize]
                .facts
                .reports_contacts()
                .then_some(archetype),
        )
    }
}

impl Report for Listener<'_, '_> {
    fn moved(&mut self, body: EntityId, position: Vec3) {
        let is_news = |it: &Entity| {
            matches!(it.kind, EntityKind::Body(_)) && it.transform.translation != position
        };
        if position.is_finite() && self.entities.get(body).is_some_and(is_news) {
            self.entities[body].transform.translation = position;
            self.entities.note(body, Aspect::Place);
            let (node, transform) = (self.entities.node(body), self.entities[body].transform);
            self.ui.draw(&Change::Moved { node, transform });
            let (field, value) = (Field::Translation.name(), Value::Vec3(position));
            self.cx.out.emit(
                Level::Trace,
                Origin::HOST,
                EventKind::Written { entity: body, field, value },
            );
        }
    }

    fn touched(&mut self, a: Object, b: Object, point: Vec3) {
        let catalog = self.cx.catalog;
        for (own, other) in [(a, b), (b, a)].into_iter().filter(|_| a != b) {
            let ((spawner, archetype), (other_spawner, other_archetype)) =
                (self.instance(own), self.instance(other));
            let (Object::Entity(instance), Some(archetype), Some(toucher)) =
                (own, archetype, self.entities.toucher(other))
            else {
                continue;
            };
            let centre = self.entities[instance].transform.translation;
            let declarer = catalog.archetypes[archetype as usize].owner;
            let touch = Touch {
                instance,
                other,
                archetype,
                declarer,
                owners: [spawner, other_spawner].map(|it| owner_number(catalog, it)),
                sides: if other_archetype.is_some() { 1 } else { 2 },
                point: if point.is_finite() { point } else { centre },
                is_foreign: other_spawner.is_some()
                    && [spawner, other_spawner] != [Some(declarer); 2],
            };
            if self.contacts.touched(touch, toucher) {
                self.crowded = spawner;
            }
        }
    }

    fn parted(&mut self, a: Object, b: Object) {
        for (own, other) in [(a, b), (b, a)] {
            if let Object::Entity(instance) = own {
                self.contacts.parted(instance, other);
            }
        }
    }
}
