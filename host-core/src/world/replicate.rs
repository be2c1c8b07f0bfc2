//! Tells a host's peers of its world.

use alloc::vec::Vec;

use pipit_interp::room::NoRoom;

use super::entities::{Aspect, Entities, EntityKind};
use super::ledger::Ledger;
use crate::base::math::Rgba;
use crate::base::{EntityId, Limits};
use crate::catalog::Catalog;
use crate::content::Replication;
use crate::net::wire::{Form, Message, Motion, News, Place};
use crate::net::{PeerSet, Peers};

impl Entities {
    /// Has every change to a world that is still empty recorded for peers.
    pub(crate) fn keep_ledger(&mut self, catalog: &Catalog) -> Result<(), NoRoom> {
        self.keep_part_names(catalog)?;
        self.ledger = Some(Ledger::new(self.capacity as usize, catalog.mods.len())?.into());
        Ok(())
    }

    /// Changes who is told. A newcomer is owed the whole world.
    pub(crate) fn set_audience(&mut self, audience: PeerSet) {
        let Some(mut ledger) = self.ledger.take() else { return };
        let newcomers = PeerSet(audience.0 & !ledger.audience.0);
        ledger.audience = audience;
        if newcomers == PeerSet::default() {
            ledger.tidy();
        } else {
            for EntityId { index, .. } in self.ids() {
                let aspects = Aspect::ALL.into_iter().filter(|&it| it != Aspect::Place);
                aspects.for_each(|aspect| ledger.owe(index, aspect, newcomers));
            }
        }
        self.ledger = Some(ledger);
    }

    /// Puts one send's worth of news into the peers' streams, and its motions into `motions`.
    pub(crate) fn replicate(
        &mut self,
        catalog: &Catalog,
        tick: u64,
        peers: &mut Peers,
        motions: &mut Vec<Motion>,
    ) {
        let Some(mut ledger) = self.ledger.take() else { return };
        let maker = |index| self[self.at(index)?].maker;
        let (mut moving, mut owing) =
            (core::mem::take(&mut ledger.moving), core::mem::take(&mut ledger.owing));
        ledger.interleave(moving.make_contiguous(), maker);
        ledger.interleave(&mut owing, maker);
        (ledger.moving, ledger.owing) = (moving, owing);
        let clear = peers.clear_of(ledger.audience);
        let mut teller = Teller { entities: self, ledger: &mut ledger, peers, clear, tick };
        teller.gather_motions(catalog, motions);
        teller.tell_all();
        self.ledger = Some(ledger);
    }

    pub(crate) fn motion_of(&self, id: EntityId) -> Motion {
        Motion { index: id.index, generation: id.generation, place: Place::of(self[id].transform) }
    }

    /// A part is of its instance's class, and a body is dynamic.
    fn class_of(&self, id: EntityId, catalog: &Catalog) -> Replication {
        match self[self.node(id).entity].kind {
            EntityKind::Instance(archetype) => {
                catalog.archetypes[archetype as usize].facts.replication
            }
            _ => Replication::Dynamic,
        }
    }
}

struct Teller<'a> {
    entities: &'a Entities,
    ledger: &'a mut Ledger,
    peers: &'a mut Peers,
    /// The peers that can take more. It only shrinks, so none is told anything out of its turn.
    clear: PeerSet,
    tick: u64,
}

impl Teller<'_> {
    /// Motions can be lost, so the place where an entity comes to rest is owed as well.
    fn gather_motions(&mut self, catalog: &Catalog, motions: &mut Vec<Motion>) {
        motions.clear();
        for _ in 0..self.ledger.moving.len() {
            let Some(index) = self.ledger.moving.pop_front() else { break };
            let live = self.entities.at(index);
            let class = live.map_or(Replication::Static, |id| self.entities.class_of(id, catalog));
            let record = &mut self.ledger.records[index as usize];
            let goes_on = core::mem::take(&mut record.has_moved) && class != Replication::Static;
            record.is_moving = goes_on || class == Replication::HighFrequency;
            if record.is_moving {
                self.ledger.moving.push_back(index);
                let fits = motions.len() < Limits::MOTIONS_PER_SEND_MAX;
                motions.extend(live.filter(|_| fits).map(|id| self.entities.motion_of(id)));
            }
            if !goes_on && core::mem::take(&mut record.has_moved_untold) {
                self.ledger.owe(index, Aspect::Place, self.ledger.audience);
            }
        }
        // If all fit, their order still turns, for a peer that has the speed for only the first few.
        let has_all = motions.len() == self.ledger.moving.len();
        self.ledger.moving.rotate_left(if has_all { motions.len().min(1) } else { motions.len() });
    }

    /// Removals go first, so that a peer never holds more than the host can.
    fn tell_all(&mut self) {
        for position in 0..self.ledger.owing.len() {
            let index = self.ledger.owing[position];
            let told = pay(&mut self.ledger.records[index as usize].owed_removal, self.clear);
            tell(self.peers, &mut self.clear, told, index, News::Gone);
        }
        for position in 0..self.ledger.owing.len() {
            let index = self.ledger.owing[position];
            if self.ledger.records[index as usize].creditors().0 & self.clear.0 != 0 {
                self.entities.at(index).into_iter().for_each(|id| self.tell_of(id));
            }
        }
        self.ledger.tidy();
    }

    /// What is above a part goes before it: a peer finds it there, and paint runs down from there.
    fn tell_of(&mut self, id: EntityId) {
        if let EntityKind::Part { parent, .. } = self.entities[id].kind {
            self.tell_of(parent);
        }
        for aspect in Aspect::ALL {
            let owed = &mut self.ledger.records[id.index as usize].owed[aspect as usize];
            let told = pay(owed, self.clear);
            if let Some(news) = describe(self.entities, id, aspect, self.tick) {
                tell(self.peers, &mut self.clear, told, id.index, news);
            }
        }
    }
}

/// Takes those who are `clear` out of those who are `owed`, and gives them.
fn pay(owed: &mut PeerSet, clear: PeerSet) -> PeerSet {
    let paid = PeerSet(owed.0 & clear.0);
    owed.0 &= !paid.0;
    paid
}

fn tell(peers: &mut Peers, clear: &mut PeerSet, told: PeerSet, index: u32, news: News<'_>) {
    if told != PeerSet::default() {
        peers.tell(told, &Message::World { index, news });
        clear.0 &= !told.0 | peers.clear_of(told).0;
    }
}

/// How one aspect of an entity stands, if it has that aspect.
fn describe<'a>(
    entities: &'a Entities,
    id: EntityId,
    aspect: Aspect,
    tick: u64,
) -> Option<News<'a>> {
    let entity = &entities[id];
    let place = Place::of(entity.transform);
    match aspect {
        Aspect::Existence => {
            let form = match entity.kind {
                EntityKind::Instance(archetype) => Form::Instance(archetype),
                EntityKind::Body(_) => Form::Body,
                EntityKind::Part { parent, .. } => {
                    Form::Part { parent: parent.index, name: entities.part_name(id) }
                }
            };
            Some(News::Spawned { generation: id.generation, form, tick, place })
        }
        Aspect::Holder => match entity.kind {
            EntityKind::Body(player) => Some(News::Held(player.map(|player| player.0))),
            _ => None,
        },
        Aspect::Place => Some(News::Moved { tick, place }),
        Aspect::Color => {
            let Rgba { r, g, b, a } = entity.color.filter(|_| entity.is_painted)?;
            Some(News::Painted([r, g, b, a]))
        }
        Aspect::Label => entity.label.as_ref().map(|label| News::Labelled {
            text: label.text(),
            offset: label.offset.into(),
            max_distance: label.max_distance,
            fade: label.fade,
            through_walls: label.through_walls,
        }),
    }
}
