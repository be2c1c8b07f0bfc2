//! The platform of a replay, which gives the recorded answers and does nothing else.

use core::cell::Cell;
use core::ops::ControlFlow;

use super::Entries;
use super::entry::{self, Entry, Observation, object_of};
use super::files::Files;
use crate::base::math::{Pose, Shape, Vec3};
use crate::base::{EntityId, Object, PlayerId, Side};
use crate::platform::{
    AssetError, Audio, Capacity, Change, Collider, Content, Datagram, Game, GameEvent, GameHalf,
    Incoming, Part, PartId, PeerId, Physics, Play, Ray, RayHit, Report, SceneId, Scenes, SoundId,
    SoundInfo, Transport, Ui,
};

pub(crate) struct Playback<'a> {
    files: &'a Files<'a>,
    rest: Cell<Entries<'a>>,
    query_fuel: Cell<u64>,
    /// The first question that the recording had no answer for.
    pub(crate) unanswered: Cell<Option<&'static str>>,
    pub(crate) has_run_out: Cell<bool>,
    /// While a save is restored, which nothing was recorded of.
    pub(crate) is_resuming: Cell<bool>,
}

impl<'a> Playback<'a> {
    pub(crate) fn new(entries: Entries<'a>, files: &'a Files<'a>) -> Self {
        let (query_fuel, unanswered, has_run_out, is_resuming) = Default::default();
        Self { files, rest: Cell::new(entries), query_fuel, unanswered, has_run_out, is_resuming }
    }

    /// Goes on from the end of the save that the recording starts from.
    pub(crate) fn skip_to(&self, rest: Entries<'a>) {
        self.rest.set(rest);
        self.is_resuming.set(false);
    }

    fn next(&self) -> Option<Observation<'a>> {
        let mut rest = self.rest.get();
        let answer =
            rest.find_map(|it| if let Entry::Observation(it) = it { Some(it) } else { None });
        self.rest.set(rest);
        self.has_run_out.set(answer.is_none());
        answer
    }

    fn lacks<T: Default>(&self, question: &'static str) -> T {
        self.unanswered.set(self.unanswered.get().or(Some(question)));
        T::default()
    }
}

impl Scenes for &Playback<'_> {
    fn load_map(&mut self, path: Option<&str>, _: &dyn Content) -> Result<(), AssetError> {
        self.files.load(path.unwrap_or_default(), true)
    }

    fn load_scene(&mut self, _: SceneId, path: &str, _: &dyn Content) -> Result<(), AssetError> {
        self.files.load(path, false)
    }

    fn forget_from(&mut self, _: SceneId) {}

    fn part(&self, scene: SceneId, from: PartId, path: &str) -> Option<Part> {
        if self.is_resuming.get() {
            return None;
        }
        let asked = entry::part_question(scene, from, path);
        match self.next() {
            Some(Observation::Part { question, part }) if question == asked => part.map(Into::into),
            _ => self.lacks("looked for a part"),
        }
    }
}

impl Physics for &Playback<'_> {
    fn open(&mut self, _: &Capacity) -> Result<(), AssetError> {
        Ok(())
    }
    fn close(&mut self) {}
    fn add_collider(&mut self, _: EntityId, _: &Collider, _: Pose) {}
    fn add_body(&mut self, _: EntityId, _: Vec3) {}
    fn set_pose(&mut self, _: EntityId, _: Pose) {}
    fn steer(&mut self, _: EntityId, _: Vec3) {}
    fn remove(&mut self, _: EntityId) {}

    fn step(&mut self, _: f32, report: &mut dyn Report) {
        loop {
            match self.next() {
                Some(Observation::Moved { body, position }) => {
                    report.moved(EntityId::from_bits(body), position.into())
                }
                Some(Observation::Touched { a, b, point }) => {
                    report.touched(object_of(a), object_of(b), point.into())
                }
                Some(Observation::Parted { a, b }) => report.parted(object_of(a), object_of(b)),
                Some(Observation::Stepped) => return,
                _ => return self.lacks("stepped the world"),
            }
        }
    }

    fn raycast(&mut self, ray: &Ray) -> Option<RayHit> {
        match self.next() {
            Some(Observation::Ray { question, hit, fuel })
                if question == entry::ray_question(ray) =>
            {
                self.query_fuel.set(fuel);
                let (thing, distance, normal) = hit?;
                Some(RayHit { object: object_of(thing), distance, normal: normal.into() })
            }
            _ => self.lacks("cast a ray"),
        }
    }

    fn overlap(&mut self, _: &Shape, pose: Pose, found: &mut dyn FnMut(Object) -> ControlFlow<()>) {
        let (asked, mut wants_more) = (entry::overlap_question(pose), true);
        loop {
            match self.next() {
                Some(Observation::Found(thing)) if wants_more => {
                    wants_more = found(object_of(thing)).is_continue()
                }
                Some(Observation::Found(_)) => {}
                Some(Observation::Overlapped { question, fuel }) if question == asked => {
                    return self.query_fuel.set(fuel);
                }
                _ => return self.lacks("looked for overlaps"),
            }
        }
    }

    fn last_query_fuel(&self) -> u64 {
        self.query_fuel.get()
    }

    fn resume(&mut self, _: &[u8]) -> Result<bool, AssetError> {
        Ok(true)
    }
}

impl Transport for &Playback<'_> {
    fn receive(&mut self, into: &mut Datagram) -> Option<(PeerId, Incoming)> {
        match self.next() {
            Some(Observation::Received { from, bytes, length }) if bytes.len() <= into.len() => {
                into[..bytes.len()].copy_from_slice(bytes);
                let bytes = length.try_into().unwrap_or(usize::MAX);
                Some((PeerId(from), Incoming::Datagram { bytes }))
            }
            Some(Observation::Closed { from }) => Some((PeerId(from), Incoming::Closed)),
            Some(Observation::NothingReceived) => None,
            _ => self.lacks("listened to other machines"),
        }
    }

    fn send(&mut self, _: PeerId, _: &[u8]) {}
    fn close(&mut self, _: PeerId) {}

    fn account(&self, _: PeerId) -> Option<u128> {
        match self.next() {
            Some(Observation::Account(account)) => account,
            _ => self.lacks("asked for a player's account"),
        }
    }
}

impl Game for &Playback<'_> {
    fn supplies(&self, mod_id: &str, side: Side) -> bool {
        self.files.is_supplied(mod_id, side)
    }

    fn hear(&mut self, half: &mut GameHalf<'_>, _: GameEvent<'_>) {
        loop {
            match self.next() {
                Some(Observation::Did(deed)) => _ = (half.perform)(deed),
                Some(Observation::Heard) => return,
                _ => return self.lacks("called a half of the game's"),
            }
        }
    }
}

impl Audio for &Playback<'_> {
    fn load(
        &mut self,
        _: SoundId,
        path: &str,
        _: &SoundInfo,
        _: &dyn Content,
    ) -> Result<(), AssetError> {
        self.files.load(path, false)
    }
    fn forget_from(&mut self, _: SoundId) {}
    fn play(&mut self, _: &Play) {}
    fn clear(&mut self) {}
}

/// What the screen refused is in the recording by its path, so the physics refuses it here.
impl Ui for &Playback<'_> {
    fn overlay(&mut self, _: PlayerId, _: &mut dyn Iterator<Item = &str>) {}
    fn use_hint(&mut self, _: PlayerId, _: Option<EntityId>) {}
    fn draw(&mut self, _: &Change<'_>) {}
}
