//! Stands between a session and its platform, and writes down what passes.

use core::ops::ControlFlow;

use super::entry::{self, Entry, FileFact, Observation, thing_of};
use super::pen::Pen;
use crate::base::math::{Pose, Shape, Vec3};
use crate::base::{EntityId, Object, PlayerId, Side};
use crate::event::{Event, Log, transcript};
use crate::net::IS_BUILT;
use crate::platform::{
    Asset, AssetError, Audio, Capacity, Change, Collider, Content, ContentError, Datagram, Deed,
    EntryKind, Game, GameEvent, GameHalf, Guarded, HAS_GAME, Heap, Incoming, Part, PartId, PeerId,
    Physics, Platform, Play, Ray, RayHit, Report, SceneId, Scenes, Services, SoundId, SoundInfo,
    Transport, Ui,
};

/// Does `work` on the platform's services. If there is a journal, `note` first says what for.
#[inline]
pub(crate) fn recording<C, T>(
    platform: &mut dyn Platform,
    subject: &mut C,
    note: impl FnOnce(&mut C, &Pen<'_>),
    work: impl FnOnce(&mut C, &mut Services<'_>) -> T,
) -> T {
    let mut services = platform.services();
    let Some(journal) = services.journal.take() else { return work(subject, &mut services) };
    let pen = &Pen::new(journal, services.transport.is_some());
    note(subject, pen);
    let outcome = work(subject, &mut Taps::new(pen, services).services());
    pen.check();
    outcome
}

struct Taps<'a, 'j> {
    content: Tap<'a, 'j, &'a dyn Content>,
    log: Tap<'a, 'j, &'a mut dyn Log>,
    physics: Loading<'a, 'j, &'a mut dyn Physics>,
    audio: Loading<'a, 'j, &'a mut dyn Audio>,
    ui: Loading<'a, 'j, &'a mut dyn Ui>,
    transport: Option<Tap<'a, 'j, &'a mut dyn Transport>>,
    game: Option<Tap<'a, 'j, &'a mut dyn Game>>,
    heap: Option<&'a dyn Heap>,
}

impl<'a, 'j> Taps<'a, 'j> {
    #[cold]
    fn new(pen: &'a Pen<'j>, services: Services<'j>) -> Self {
        pen.flush();
        let Services { content, log, physics, audio, ui, heap, transport, game, .. } = services;
        Self {
            content: Tap { pen, inner: content },
            log: Tap { pen, inner: log },
            physics: Loading { tap: Tap { pen, inner: physics }, content },
            audio: Loading { tap: Tap { pen, inner: audio }, content },
            ui: Loading { tap: Tap { pen, inner: ui }, content },
            transport: transport.filter(|_| IS_BUILT).map(|inner| Tap { pen, inner: inner as _ }),
            game: game.filter(|_| HAS_GAME).map(|inner| Tap { pen, inner: inner as _ }),
            heap: heap.map(|heap| heap as _),
        }
    }
}

impl Platform for Taps<'_, '_> {
    fn services(&mut self) -> Services<'_> {
        let Self { content, log, physics, audio, ui, transport, game, heap } = self;
        let game = game.as_mut().filter(|_| HAS_GAME).map(|it| it as _);
        let transport = transport.as_mut().filter(|_| IS_BUILT).map(|it| it as _);
        let content = if content.pen.is_flight { content.inner } else { content };
        Services { heap: *heap, transport, game, ..Services::new(content, log, physics, audio, ui) }
    }
}

struct Tap<'p, 'j, T> {
    pen: &'p Pen<'j>,
    inner: T,
}

/// A tap on a part that loads files. Its answers are recorded, so what it reads need not be.
struct Loading<'p, 'j, T> {
    tap: Tap<'p, 'j, T>,
    content: &'p dyn Content,
}

impl<T> Loading<'_, '_, T> {
    fn load(
        &mut self,
        path: &str,
        is_map: bool,
        load: impl FnOnce(&mut T, &dyn Content) -> Result<(), AssetError>,
    ) -> Result<(), AssetError> {
        let answer = load(&mut self.tap.inner, &Guarded(self.content));
        if let Err(AssetError::Refused(cause)) = &answer {
            let fact = if is_map { FileFact::RefusedMap(cause) } else { FileFact::Refused(cause) };
            self.tap.pen.write(&Entry::File(path, fact));
        }
        answer
    }
}

impl Log for Tap<'_, '_, &mut dyn Log> {
    fn event(&mut self, event: &Event<'_>) {
        if let Some(hash) = transcript::hash_of(event) {
            self.pen.write(&Entry::Event(entry::digest(hash)));
        }
        self.inner.event(event);
    }
}

impl Tap<'_, '_, &dyn Content> {
    fn failed(&self, path: &str, error: &ContentError) {
        if let ContentError::Unreadable(cause) = error {
            self.pen.write(&Entry::File(path, FileFact::Unreadable(cause)));
        }
    }
}

impl Content for Tap<'_, '_, &dyn Content> {
    fn list(
        &self,
        folder: &str,
        visit: &mut dyn FnMut(&str, EntryKind),
    ) -> Result<(), ContentError> {
        let listed = self.inner.list(folder, &mut |name, kind| {
            let is_folder = kind == EntryKind::Folder;
            self.pen.write(&Entry::File(folder, FileFact::Holds { name, is_folder }));
            visit(name, kind);
        });
        listed.inspect_err(|error| self.failed(folder, error))
    }

    fn size(&self, path: &str) -> Result<u64, ContentError> {
        let size = self.inner.size(path).inspect_err(|error| self.failed(path, error))?;
        self.pen.write(&Entry::File(path, FileFact::Size(size)));
        Ok(size)
    }

    fn read(&self, path: &str, offset: u64, into: &mut [u8]) -> Result<(), ContentError> {
        self.inner.read(path, offset, into).inspect_err(|error| self.failed(path, error))?;
        self.pen.write(&Entry::File(path, FileFact::Bytes { offset, bytes: into }));
        Ok(())
    }

    fn lend(&self, path: &str) -> Option<&[u8]> {
        let bytes = self.inner.lend(path)?;
        self.pen.write(&Entry::File(path, FileFact::Bytes { offset: 0, bytes }));
        Some(bytes)
    }

    fn modified(&self, path: &str) -> Option<u64> {
        self.inner.modified(path)
    }
}

/// What is sent follows from the rest, so it is not written down.
impl Transport for Tap<'_, '_, &mut dyn Transport> {
    fn receive(&mut self, into: &mut Datagram) -> Option<(PeerId, Incoming)> {
        let received = self.inner.receive(into);
        self.pen.observe(match received {
            Some((PeerId(from), Incoming::Datagram { bytes })) => Observation::Received {
                from,
                bytes: &into[..bytes.min(into.len())],
                length: bytes as u64,
            },
            Some((PeerId(from), Incoming::Closed)) => Observation::Closed { from },
            None => Observation::NothingReceived,
        });
        received
    }

    fn send(&mut self, to: PeerId, bytes: &[u8]) {
        self.inner.send(to, bytes);
    }

    fn close(&mut self, peer: PeerId) {
        self.inner.close(peer);
    }

    fn account(&self, peer: PeerId) -> Option<u128> {
        let account = self.inner.account(peer);
        self.pen.observe(Observation::Account(account));
        account
    }
}

impl Game for Tap<'_, '_, &mut dyn Game> {
    fn supplies(&self, mod_id: &str, side: Side) -> bool {
        let is_supplied = self.inner.supplies(mod_id, side);
        if is_supplied {
            let is_server = side == Side::Server;
            self.pen.write(&Entry::File(mod_id, FileFact::Supplied { is_server }));
        }
        is_supplied
    }

    fn hear(&mut self, half: &mut GameHalf<'_>, event: GameEvent<'_>) {
        let (Tap { pen, inner }, mod_id, player) = (self, half.mod_id, half.player);
        let perform = &mut |deed: Deed<'_>| {
            pen.observe(Observation::Did(deed));
            (half.perform)(deed)
        };
        inner.hear(&mut GameHalf { mod_id, player, perform }, event);
        pen.observe(Observation::Heard);
    }
}

impl Audio for Loading<'_, '_, &mut dyn Audio> {
    fn load(
        &mut self,
        sound: SoundId,
        path: &str,
        info: &SoundInfo,
        _: &dyn Content,
    ) -> Result<(), AssetError> {
        Loading::load(self, path, false, |audio, content| audio.load(sound, path, info, content))
    }

    fn forget_from(&mut self, first: SoundId) {
        self.tap.inner.forget_from(first);
    }

    fn play(&mut self, play: &Play) {
        self.tap.inner.play(play);
    }

    fn take_over(&mut self, play: &Play) {
        self.tap.inner.take_over(play);
    }

    fn clear(&mut self) {
        self.tap.inner.clear();
    }
}

impl Ui for Loading<'_, '_, &mut dyn Ui> {
    fn load(&mut self, asset: &Asset<'_>, _: &dyn Content) -> Result<(), AssetError> {
        let (path, is_map) = match *asset {
            Asset::Map { path, .. } => (path.unwrap_or_default(), true),
            Asset::Scene { path, .. } => (path, false),
        };
        Loading::load(self, path, is_map, |ui, content| ui.load(asset, content))
    }

    fn forget_from(&mut self, first: SceneId) {
        self.tap.inner.forget_from(first);
    }

    fn overlay(&mut self, player: PlayerId, lines: &mut dyn Iterator<Item = &str>) {
        self.tap.inner.overlay(player, lines);
    }

    fn use_hint(&mut self, player: PlayerId, target: Option<EntityId>) {
        self.tap.inner.use_hint(player, target);
    }

    fn draw(&mut self, change: &Change<'_>) {
        self.tap.inner.draw(change);
    }
}

impl Scenes for Loading<'_, '_, &mut dyn Physics> {
    fn load_map(&mut self, path: Option<&str>, _: &dyn Content) -> Result<(), AssetError> {
        self.load(path.unwrap_or_default(), true, |physics, content| {
            physics.load_map(path, content)
        })
    }

    fn load_scene(
        &mut self,
        scene: SceneId,
        path: &str,
        _: &dyn Content,
    ) -> Result<(), AssetError> {
        self.load(path, false, |physics, content| physics.load_scene(scene, path, content))
    }

    fn forget_from(&mut self, first: SceneId) {
        self.tap.inner.forget_from(first);
    }

    fn part(&self, scene: SceneId, from: PartId, path: &str) -> Option<Part> {
        let (part, question) =
            (self.tap.inner.part(scene, from, path), entry::part_question(scene, from, path));
        self.tap.pen.observe(Observation::Part { question, part: part.map(Into::into) });
        part
    }
}

impl Physics for Loading<'_, '_, &mut dyn Physics> {
    fn open(&mut self, capacity: &Capacity) -> Result<(), AssetError> {
        self.tap.inner.open(capacity)
    }

    fn close(&mut self) {
        self.tap.inner.close();
    }

    fn add_collider(&mut self, entity: EntityId, collider: &Collider, pose: Pose) {
        self.tap.inner.add_collider(entity, collider, pose);
    }

    fn add_body(&mut self, entity: EntityId, position: Vec3) {
        self.tap.inner.add_body(entity, position);
    }

    fn set_pose(&mut self, entity: EntityId, pose: Pose) {
        self.tap.inner.set_pose(entity, pose);
    }

    fn steer(&mut self, entity: EntityId, velocity: Vec3) {
        self.tap.inner.steer(entity, velocity);
    }

    fn remove(&mut self, entity: EntityId) {
        self.tap.inner.remove(entity);
    }

    fn step(&mut self, seconds: f32, report: &mut dyn Report) {
        let Tap { pen, inner } = &mut self.tap;
        inner.step(seconds, &mut Tap { pen, inner: report });
        pen.observe(Observation::Stepped);
    }

    fn raycast(&mut self, ray: &Ray) -> Option<RayHit> {
        let found = self.tap.inner.raycast(ray);
        let hit = found.map(|it| (thing_of(it.object), it.distance, it.normal.into()));
        let (question, fuel) = (entry::ray_question(ray), self.last_query_fuel());
        self.tap.pen.observe(Observation::Ray { question, hit, fuel });
        found
    }

    fn overlap(
        &mut self,
        shape: &Shape,
        pose: Pose,
        found: &mut dyn FnMut(Object) -> ControlFlow<()>,
    ) {
        let pen = self.tap.pen;
        self.tap.inner.overlap(shape, pose, &mut |object| {
            pen.observe(Observation::Found(thing_of(object)));
            found(object)
        });
        let (question, fuel) = (entry::overlap_question(pose), self.last_query_fuel());
        pen.observe(Observation::Overlapped { question, fuel });
    }

    fn last_query_fuel(&self) -> u64 {
        self.tap.inner.last_query_fuel()
    }
}

impl Report for Tap<'_, '_, &mut dyn Report> {
    fn moved(&mut self, body: EntityId, position: Vec3) {
        self.pen.observe(Observation::Moved { body: body.to_bits(), position: position.into() });
        self.inner.moved(body, position);
    }

    fn touched(&mut self, a: Object, b: Object, point: Vec3) {
        self.pen.observe(Observation::Touched {
            a: thing_of(a),
            b: thing_of(b),
            point: point.into(),
        });
        self.inner.touched(a, b, point);
    }

    fn parted(&mut self, a: Object, b: Object) {
        self.pen.observe(Observation::Parted { a: thing_of(a), b: thing_of(b) });
        self.inner.parted(a, b);
    }
}
