use super::*;

const ZONE: EntityId = EntityId { index: 0, generation: 0 };
const BODY: Object = Object::Entity(EntityId { index: 1, generation: 0 });
const ADA: Toucher = Toucher::Player(crate::base::PlayerId(1));
const BO: Toucher = Toucher::Player(crate::base::PlayerId(2));
const START: bool = true;
const END: bool = false;

/// The mod that declares the zone.
struct Declarer {
    holder: Toucher,
    is_full: bool,
    serial: u64,
    heard: Vec<(bool, Toucher)>,
}

impl Declarers for Declarer {
    fn toucher(&self, _: Object) -> Option<Toucher> {
        Some(self.holder)
    }

    fn stamp(&mut self) -> Stamp {
        self.serial += 1;
        Stamp { tick: 1, serial: self.serial }
    }

    fn is_busy(&self, _: ModId) -> bool {
        self.is_full
    }

    fn offer(&mut self, _: &Touch, _: Stamp, toucher: Toucher, ends: Option<u64>) -> bool {
        self.heard.extend((!self.is_full).then_some((ends.is_none(), toucher)));
        !self.is_full
    }
}

impl Declarer {
    fn hears(&mut self, contacts: &mut Contacts) -> Vec<(bool, Toucher)> {
        contacts.tell(self);
        core::mem::take(&mut self.heard)
    }
}

fn touch(other: Object) -> Touch {
    let (declarer, owners, point) = (ModId(0), [Some(0), None], Vec3::ZERO);
    Touch {
        instance: ZONE,
        other,
        archetype: 0,
        declarer,
        owners,
        sides: 2,
        point,
        is_foreign: false,
    }
}

/// A zone with a limit of two contacts, which Ada's body has just entered.
fn entered() -> (Contacts, Declarer) {
    let mut contacts = Contacts::new(&Capacity::new(8, 2, 2), true).unwrap();
    assert!(!contacts.touched(touch(BODY), ADA));
    (contacts, Declarer { holder: ADA, is_full: false, serial: 0, heard: Vec::new() })
}

#[test]
fn several_pairs_of_shapes_are_one_touch() {
    let (contacts, declarer) = &mut entered();
    contacts.touched(touch(BODY), ADA);
    assert_eq!(declarer.hears(contacts), [(START, ADA)]);
    contacts.parted(ZONE, BODY);
    assert_eq!(declarer.hears(contacts), []);
    contacts.parted(ZONE, BODY);
    assert_eq!(declarer.hears(contacts), [(END, ADA)]);
}

#[test]
fn a_touch_that_is_over_within_a_step_has_both_edges() {
    let (contacts, declarer) = &mut entered();
    assert!(contacts.part_from(ZONE));
    assert_eq!(declarer.hears(contacts), [(START, ADA), (END, ADA)]);
    assert!(!contacts.part_from(ZONE));
}

#[test]
fn a_body_that_changes_hands_leaves_before_it_enters() {
    let (contacts, declarer) = &mut entered();
    declarer.hears(contacts);
    (declarer.holder, contacts.is_stale) = (BO, true);
    assert_eq!(declarer.hears(contacts), [(END, ADA), (START, BO)]);
}

#[test]
fn a_start_that_is_shed_has_no_end() {
    let (contacts, declarer) = &mut entered();
    declarer.is_full = true;
    declarer.hears(contacts);
    declarer.is_full = false;
    contacts.parted(ZONE, BODY);
    assert_eq!(declarer.hears(contacts), []);
}

#[test]
fn an_end_waits_for_a_full_queue() {
    let (contacts, declarer) = &mut entered();
    declarer.hears(contacts);
    contacts.parted(ZONE, BODY);
    declarer.is_full = true;
    assert_eq!(declarer.hears(contacts), []);
    declarer.is_full = false;
    assert_eq!(declarer.hears(contacts), [(END, ADA)]);
}

#[test]
fn a_restarted_mod_hears_only_of_the_touches_that_go_on() {
    let (contacts, declarer) = &mut entered();
    contacts.touched(touch(Object::Map), ADA);
    declarer.hears(contacts);
    contacts.parted(ZONE, Object::Map);
    contacts.retell(ModId(0));
    assert_eq!(declarer.hears(contacts), [(START, ADA)]);
}

#[test]
fn the_touch_that_uses_a_share_up_says_so_and_one_that_ends_gives_it_back() {
    let (contacts, declarer) = &mut entered();
    let third = touch(Object::Entity(EntityId { index: 2, generation: 0 }));
    assert!(contacts.touched(touch(Object::Map), ADA));
    assert!(!contacts.touched(third, ADA));
    assert_eq!(declarer.hears(contacts).len(), 2);
    contacts.parted(ZONE, BODY);
    declarer.hears(contacts);
    assert!(contacts.touched(third, ADA));
}
