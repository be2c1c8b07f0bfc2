//! Turns what is near in each step into touches and partings, for an engine that has no such events.

use alloc::{vec, vec::Vec};

use pipit_core::math::Vec3;
use pipit_core::platform::{
    Capacity, Collider, ContactRoom, EntityId, NoRoom, Object, Owners, Report, ensure_room,
};

/// The gaps at which a pair touches and parts. They differ so that things at rest do not flicker.
const TOUCH_METRES: f32 = 0.01;
const PART_METRES: f32 = 0.03;

/// What Pipit has said of an entity, or nothing of the map.
#[derive(Clone, Copy, Default)]
struct Side {
    generation: u32,
    owner: Option<u16>,
    reports_contacts: bool,
}

struct Pair {
    objects: [Object; 2],
    owners: Owners,
    /// The engine has named it in this step.
    is_near: bool,
}

pub(super) struct Pairs {
    /// By index, those that are live.
    sides: Vec<Option<Side>>,
    /// Sorted by `objects`. The shares keep it within its first capacity.
    touching: Vec<Pair>,
    shares: ContactRoom,
}

impl Pairs {
    pub(super) fn new(capacity: &Capacity) -> Result<Self, NoRoom> {
        let Capacity { entities, contacts, owners, .. } = *capacity;
        let tables =
            [(entities, size_of::<Option<Side>>()), (contacts, size_of::<Pair>()), (owners, 8)];
        let bytes = tables.map(|(count, each)| (count as usize).saturating_mul(each));
        ensure_room(bytes.into_iter().fold(0, usize::saturating_add))?;
        Ok(Self {
            sides: vec![None; entities as usize],
            touching: Vec::with_capacity(contacts as usize),
            shares: ContactRoom::new(capacity),
        })
    }

    /// A body has no collider.
    pub(super) fn add(&mut self, entity: EntityId, collider: Option<&Collider>) {
        self.sides[entity.index as usize] = Some(Side {
            generation: entity.generation,
            owner: collider.map(|it| it.owner),
            reports_contacts: collider.is_some_and(|it| it.reports_contacts),
        });
    }

    pub(super) fn remove(&mut self, entity: EntityId) {
        self.sides[entity.index as usize] = None;
    }

    fn side(&self, object: Object) -> Option<Side> {
        let Object::Entity(entity) = object else { return Some(Side::default()) };
        self.sides.get(entity.index as usize)?.filter(|it| it.generation == entity.generation)
    }

    pub(super) fn near(
        &mut self,
        [a, b]: [Object; 2],
        point: Vec3,
        gap: f32,
        report: &mut dyn Report,
    ) {
        let Some((x, y)) = self.side(a).zip(self.side(b)) else { return };
        let (objects, owners) = ([a.min(b), a.max(b)], [x.owner, y.owner]);
        let is_wanted = a != b && (x.reports_contacts || y.reports_contacts);
        match self.touching.binary_search_by_key(&objects, |pair| pair.objects) {
            Ok(at) => self.touching[at].is_near |= gap <= PART_METRES,
            Err(at) if is_wanted && gap <= TOUCH_METRES && self.shares.fits(owners) => {
                self.shares.take(owners);
                self.touching.insert(at, Pair { objects, owners, is_near: true });
                report.touched(a, b, point);
            }
            Err(_) => {}
        }
    }

    /// Parts every pair that this step has not named.
    pub(super) fn end_step(&mut self, report: &mut dyn Report) {
        self.touching.retain_mut(|Pair { objects: [a, b], owners, is_near }| {
            if !*is_near {
                self.shares.give_back(*owners);
                report.parted(*a, *b);
            }
            core::mem::take(is_near)
        });
    }
}
