//! Turns what the physics reports into edges that always come in pairs.

use alloc::vec::Vec;

use pipit_interp::room::{NoRoom, ensure_room, reserved};

use super::Entities;
use super::entities::{Aspect, Kind};
use crate::catalog::{Catalog, ModId};
use crate::math::Vec3;
use crate::platform::{Change, ContactRoom, EntityId, Object, Owners, Report, Ui};
use crate::session::{HalfId, Host, Toucher, WorldEvent};
use crate::transcript::{Emitter, Origin};
use crate::{EventKind, Level, Queue, Side, Value, cost};

/// One thing against one instance that reports contacts. Two such instances make two of these.
#[derive(Clone, Copy)]
struct Touch {
    instance: EntityId,
    other: Object,
    archetype: u32,
    declarer: ModId,
    /// Whose room it takes.
    owners: Owners,
    /// How much: both sides of the pair, unless the other side has a touch of its own.
    sides: u8,
    /// Pairs of shapes that touch now.
    count: u32,
    point: Vec3,
    told: Told,
}

/// What the declaring mod knows of a touch.
#[derive(Clone, Copy, PartialEq)]
enum Told {
    /// It is owed a start, even if the touch is over already.
    Owed(Toucher),
    /// It has restarted, and is owed a start only if the touch goes on.
    Forgotten,
    /// It has a start with this serial, and is owed the end.
    Started(Toucher, u64),
    /// It hears neither edge.
    Nothing,
}

pub(super) struct Contacts {
    /// Sorted by instance and other.
    touches: Vec<Touch>,
    room: ContactRoom,
    /// The spawner of an instance whose touch took the last of its room in this step.
    crowded: Option<ModId>,
    /// Some touch may be owed an edge.
    pub(super) is_stale: bool,
}

impl Contacts {
    pub(super) fn new(catalog: &Catalog) -> Result<Self, NoRoom> {
        let is_needed = catalog
            .archetypes
            .iter()
            .any(|it| it.facts.collider.is_some_and(|collider| collider.reports_contacts));
        let sides = if is_needed { 2 * catalog.limits.contacts_max as usize } else { 0 };
        let capacity =
            super::capacity(&catalog.limits, catalog.programs(Side::Server).len() as u32);
        let touches = reserved(sides)?;
        ensure_room(2 * capacity.owners as usize * size_of::<u32>())?;
        Ok(Self {
            touches,
            room: ContactRoom::new(&capacity).in_sides(),
            crowded: None,
            is_stale: false,
        })
    }

    /// Ends every touch of an entity that is being removed, and gives whether it had any.
    pub(super) fn part_from(&mut self, entity: EntityId) -> bool {
        let mut had_any = false;
        for touch in self
            .touches
            .iter_mut()
            .filter(|it| it.instance == entity || it.other == Object::Entity(entity))
        {
            (touch.count, self.is_stale, had_any) = (0, true, true);
        }
        had_any
    }

    /// What it costs to look at every touch.
    pub(super) fn search_fuel(&self) -> u64 {
        self.touches.len() as u64 * cost::SCAN
    }

    /// A mod has lost its memory, so each touch that goes on is new to it, and the others never were.
    pub(super) fn retell(&mut self, declarer: ModId) {
        for touch in self.touches.iter_mut().filter(|touch| touch.declarer == declarer) {
            touch.told = Told::Forgotten;
            self.is_stale = true;
        }
    }

    /// Gives whether the touch took the last of its room. One that finds none is never told.
    fn insert(&mut self, index: usize, mut touch: Touch) -> bool {
        let wanted = core::mem::take(&mut touch.sides);
        while touch.sides < wanted && self.room.fits(touch.owners) {
            self.room.take(touch.owners);
            touch.sides += 1;
        }
        if touch.sides > 0 {
            self.touches.insert(index, touch);
        }
        touch.sides > 0 && !self.room.fits(touch.owners)
    }

    fn drop_finished(&mut self) {
        self.touches.retain(|touch| {
            let is_finished = touch.count == 0 && touch.told == Told::Nothing;
            if is_finished {
                (0..touch.sides).for_each(|_| self.room.give_back(touch.owners));
            }
            !is_finished
        });
    }

    fn position(&self, instance: EntityId, other: Object) -> Result<usize, usize> {
        self.touches.binary_search_by_key(&(instance, other), |touch| (touch.instance, touch.other))
    }
}

/// Who `object` is to a mod, or `None` if it is gone.
pub(crate) fn toucher(entities: &Entities, object: Object) -> Option<Toucher> {
    let Object::Entity(id) = object else { return Some(Toucher::Map) };
    Some(if let Kind::Body(Some(player)) = entities.get(id)?.kind {
        Toucher::Player(player)
    } else {
        Toucher::Entity(id)
    })
}

/// What the physics knows a collider's spawner by.
pub(super) fn owner_number(catalog: &Catalog, maker: Option<ModId>) -> Option<u16> {
    catalog[maker?].server
}

struct Listener<'a, 'b> {
    catalog: &'a Catalog,
    entities: &'a mut Entities,
    contacts: &'a mut Contacts,
    ui: &'a mut dyn Ui,
    out: &'a mut Emitter<'b>,
}

impl Listener<'_, '_> {
    /// The spawner of a live instance, and its declarer if that wants to hear of its contacts.
    fn mods_of(&self, object: Object) -> (Option<ModId>, Option<ModId>) {
        let Object::Entity(id) = object else { return (None, None) };
        let Some((Kind::Instance(archetype), maker)) =
            self.entities.get(id).map(|it| (it.kind, it.maker))
        else {
            return (None, None);
        };
        let archetype = &self.catalog.archetypes[archetype as usize];
        let reports = archetype.facts.collider.is_some_and(|collider| collider.reports_contacts);
        (maker, reports.then_some(archetype.owner))
    }
}

impl Report for Listener<'_, '_> {
    fn moved(&mut self, body: EntityId, position: Vec3) {
        let is_news = |it: &&super::entities::Entity| {
            matches!(it.kind, Kind::Body(_)) && it.transform.translation != position
        };
        if position.is_finite() && self.entities.get(body).filter(is_news).is_some() {
            self.entities[body].transform.translation = position;
            self.entities.note(body, Aspect::Place);
            self.ui.draw(&Change::Moved {
                node: self.entities.node(body),
                transform: self.entities[body].transform,
            });
            let field = super::Field::Translation.name();
            self.out.emit(
                Level::Trace,
                Origin::HOST,
                EventKind::Written { entity: body, field, value: Value::Vec3(position) },
            );
        }
    }

    fn touched(&mut self, a: Object, b: Object, point: Vec3) {
        for (own, other) in [(a, b), (b, a)].into_iter().filter(|_| a != b) {
            let ((spawner, declarer), (other_spawner, other_declarer)) =
                (self.mods_of(own), self.mods_of(other));
            let (Object::Entity(instance), Some(declarer), Some(toucher)) =
                (own, declarer, toucher(self.entities, other))
            else {
                continue;
            };
            match self.contacts.position(instance, other) {
                Ok(index) => {
                    let count = &mut self.contacts.touches[index].count;
                    *count = count.saturating_add(1);
                }
                Err(index) => {
                    let centre = self.entities[instance].transform.translation;
                    let Kind::Instance(archetype) = self.entities[instance].kind else { continue };
                    let fresh = Touch {
                        instance,
                        other,
                        archetype,
                        declarer,
                        owners: [spawner, other_spawner].map(|it| owner_number(self.catalog, it)),
                        sides: if other_declarer.is_some() { 1 } else { 2 },
                        count: 1,
                        point: if point.is_finite() { point } else { centre },
                        told: Told::Owed(toucher),
                    };
                    if self.contacts.insert(index, fresh) {
                        self.contacts.crowded = spawner;
                    }
                }
            }
            self.contacts.is_stale = true;
        }
    }

    fn parted(&mut self, a: Object, b: Object) {
        for (instance, other) in [(a, b), (b, a)] {
            if let Object::Entity(instance) = instance
                && let Ok(index) = self.contacts.position(instance, other)
            {
                let count = &mut self.contacts.touches[index].count;
                *count = count.saturating_sub(1);
                self.contacts.is_stale = true;
            }
        }
    }
}

impl Host<'_> {
    pub(crate) fn step_world(&mut self) {
        let world = &mut self.state.world;
        let mut listener = Listener {
            catalog: self.catalog,
            entities: &mut world.entities,
            contacts: &mut world.contacts,
            ui: self.ui,
            out: &mut self.out,
        };
        self.physics.step(1.0 / self.catalog.limits.tick_rate as f32, &mut listener);
        if let Some(spawner) = self.state.world.contacts.crowded.take()
            && let Some(half) = self.server_half(spawner)
        {
            let (id, max) = (&self.catalog[spawner].id, self.catalog.limits.contacts_max);
            let message = format_args!(
                "the entities of {id} have used up their share of the limit of {max} contacts, so further ones go unreported; spread them out"
            );
            self.warn(half, EventKind::Notice { message });
        }
        self.tell_contacts();
    }

    /// Ends go before starts, so that a player who changes bodies is never inside twice.
    pub(super) fn tell_contacts(&mut self) {
        if !core::mem::take(&mut self.state.world.contacts.is_stale) {
            return;
        }
        let count = self.state.world.contacts.touches.len();
        (0..count).for_each(|index| self.tell_end(index));
        for index in 0..count {
            self.tell_start(index);
            self.tell_end(index);
        }
        self.state.world.contacts.drop_finished();
    }

    fn tell_start(&mut self, index: usize) {
        let touch = self.state.world.contacts.touches[index];
        let now_is = || toucher(&self.state.world.entities, touch.other);
        let owed = match touch.told {
            Told::Owed(earlier) => now_is().or(Some(earlier)),
            Told::Forgotten => now_is().filter(|_| touch.count > 0),
            Told::Started(..) | Told::Nothing => return,
        };
        let (stamp, mut told) = (self.stamp(), Told::Nothing);
        if let Some((toucher, half)) = owed.zip(self.server_half(touch.declarer)) {
            if self.offer(
                half,
                WorldEvent::Touch {
                    stamp,
                    entity: touch.instance,
                    archetype: touch.archetype,
                    toucher,
                    point: touch.point,
                    ends: None,
                },
            ) {
                self.emit_contact(&touch, true);
                told = Told::Started(toucher, stamp.serial);
            } else {
                self.note_shed(half, Queue::Touches);
            }
        }
        self.state.world.contacts.touches[index].told = told;
    }

    /// A touch also ends, and starts again, when a body changes hands.
    fn tell_end(&mut self, index: usize) {
        let touch = self.state.world.contacts.touches[index];
        let Told::Started(started_as, start) = touch.told else { return };
        let now_is = toucher(&self.state.world.entities, touch.other).filter(|_| touch.count > 0);
        if now_is == Some(started_as) {
            return;
        }
        let end = WorldEvent::Touch {
            stamp: self.stamp(),
            entity: touch.instance,
            archetype: touch.archetype,
            toucher: started_as,
            point: touch.point,
            ends: Some(start),
        };
        if self.server_half(touch.declarer).is_none_or(|half| self.offer(half, end)) {
            self.emit_contact(&touch, false);
            self.state.world.contacts.touches[index].told =
                now_is.map_or(Told::Nothing, Told::Owed);
        } else {
            // An end is never shed, so it waits here until the queue has room.
            self.state.world.contacts.is_stale = true;
        }
    }

    fn emit_contact(&mut self, touch: &Touch, is_start: bool) {
        self.emit_about(
            Level::Debug,
            Some(touch.declarer),
            EventKind::Contact { entity: touch.instance, toucher: touch.other, is_start },
        );
    }

    /// Gives whether the event is settled, or was turned away.
    pub(super) fn offer(&mut self, half: HalfId, event: WorldEvent) -> bool {
        let offered = self.state[half].inbox.offer(event);
        offered.shed.into_iter().for_each(|queue| self.note_shed(half, queue));
        self.wake(half);
        offered.is_settled
    }
}
