//! A platform that shares nothing with the reference one, shaped like a game's own engine.
//!
//! It moves its characters itself and has a physics step of its own, in which everything is made of
//! upright boxes. It knows its scenes by name, and reads content by range and never lends it.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use pipit_core::math::{Pose, Rgba, Shape, Transform, Vec3};
use pipit_core::platform::{
    Asset, AssetError, Audio, Capacity, Change, Collider, Content, ContentError, EntityId,
    EntryKind, Model, Object, Part, PartId, Physics, Platform, Play, Ray, RayHit, Report, SceneId,
    Scenes, Services, SoundId, SoundInfo, Ui, body,
};
use pipit_core::{Loader, PlayerId, Session};
use pipit_reference::MemoryContent;
use pipit_tests::Record;

use crate::cast::{Cast, Expected, v};

/// A box: its centre and its size.
type Block = [[f32; 3]; 2];

const GROUND: Block = [[0.0, -50.0, 0.0], [1000.0, 100.0, 1000.0]];
/// The scenes that were cooked into the engine. Each has the parts `leaf` and `leaf/lamp`.
const COOKED: &[(&str, &[Block])] = &[
    ("door.glb", &[[[0.0, 1.3, 0.0], [1.9, 2.5, 0.2]]]),
    ("rails.glb", &[[[0.0, 0.0, 0.0], [0.2, 0.2, 2.0]], [[0.6, 0.0, 0.0], [0.2, 0.2, 2.0]]]),
];

pub(crate) struct Engine {
    pub(crate) disc: Disc,
    pub(crate) log: Record,
    pub(crate) boxes: Boxes,
    pub(crate) speakers: Speakers,
    pub(crate) screen: Screen,
}

impl Engine {
    pub(crate) fn new(files: MemoryContent) -> Self {
        Self {
            disc: Disc { files, bytes_read: Cell::new(0) },
            log: Record::default(),
            boxes: Boxes::default(),
            speakers: Speakers::default(),
            screen: Screen::default(),
        }
    }
}

impl Platform for Engine {
    fn services(&mut self) -> Services<'_> {
        Services::new(
            &self.disc,
            &mut self.log,
            &mut self.boxes,
            &mut self.speakers,
            &mut self.screen,
        )
    }
}

pub(crate) struct Disc {
    files: MemoryContent,
    pub(crate) bytes_read: Cell<usize>,
}

impl Content for Disc {
    fn list(
        &self,
        folder: &str,
        visit: &mut dyn FnMut(&str, EntryKind),
    ) -> Result<(), ContentError> {
        self.files.list(folder, visit)
    }

    fn size(&self, path: &str) -> Result<u64, ContentError> {
        assert!(!path.contains("../"), "{path} leads out of the content");
        self.files.size(path)
    }

    fn read(&self, path: &str, offset: u64, into: &mut [u8]) -> Result<(), ContentError> {
        assert!(offset + into.len() as u64 <= self.size(path)?, "a read past the end of {path}");
        self.bytes_read.update(|bytes| bytes + into.len());
        self.files.read(path, offset, into)
    }
}

struct Thing {
    position: Vec3,
    blocks: Vec<Block>,
    blocks_rays: bool,
}

/// One box of one thing.
type Piece = (Object, usize);

#[derive(Default)]
pub(crate) struct Boxes {
    things: BTreeMap<Object, Thing>,
    scenes: Vec<&'static [Block]>,
    touching: BTreeSet<(Piece, Piece)>,
    /// What its own steps have found since the core last asked. A pair that began has a point.
    moves: Vec<(EntityId, Vec3)>,
    news: Vec<(Object, Object, Option<Vec3>)>,
    pub(crate) is_streaming: bool,
    pub(crate) rays: u32,
}

fn size_of(shape: &Shape) -> [f32; 3] {
    axes(shape.size())
}

fn axes(Vec3 { x, y, z }: Vec3) -> [f32; 3] {
    [x, y, z]
}

fn meet(a: &Block, b: &Block) -> bool {
    (0..3).all(|axis| (a[0][axis] - b[0][axis]).abs() <= (a[1][axis] + b[1][axis]) / 2.0)
}

impl Boxes {
    fn add(&mut self, object: Object, position: Vec3, blocks: &[Block], blocks_rays: bool) {
        self.things.insert(object, Thing { position, blocks: blocks.into(), blocks_rays });
    }

    fn pieces(&self) -> Vec<(Piece, Block)> {
        let mut pieces = Vec::new();
        for (&object, thing) in &self.things {
            for (index, &[centre, size]) in thing.blocks.iter().enumerate() {
                pieces.push(((object, index), [axes(thing.position + centre.into()), size]));
            }
        }
        pieces
    }

    /// Its own step. It notes every pair of boxes, wanted or not, and parts them the other way round.
    pub(crate) fn simulate(&mut self) {
        let (pieces, mut now) = (self.pieces(), BTreeSet::new());
        for (index, &(a, block)) in pieces.iter().enumerate() {
            for &(b, _) in pieces[..index].iter().filter(|(_, other)| meet(&block, other)) {
                now.insert((a, b));
                if !self.touching.contains(&(a, b)) {
                    let (first, second) = if (a.1 + b.1) % 2 == 0 { (a, b) } else { (b, a) };
                    self.news.push((first.0, second.0, Some(block[0].into())));
                }
            }
        }
        self.news.extend(self.touching.difference(&now).map(|(a, b)| (b.0, a.0, None)));
        self.touching = now;
    }
}

impl Physics for Boxes {
    fn open(&mut self, _: &Capacity) -> Result<(), AssetError> {
        Ok(())
    }

    fn close(&mut self) {
        *self = Self::default();
    }

    fn add_collider(&mut self, entity: EntityId, collider: &Collider, pose: Pose) {
        let blocks = match collider.model {
            Model::Shape(shape) => &[[[0.0; 3], size_of(&shape)]],
            Model::Scene(scene) => self.scenes[scene.0 as usize],
        };
        self.add(Object::Entity(entity), pose.position, blocks, collider.blocks_rays);
    }

    fn add_body(&mut self, entity: EntityId, position: Vec3) {
        let size = [2.0 * body::RADIUS, body::HEIGHT, 2.0 * body::RADIUS];
        self.add(Object::Entity(entity), position, &[[[0.0; 3], size]], false);
    }

    fn set_pose(&mut self, entity: EntityId, pose: Pose) {
        self.things.get_mut(&Object::Entity(entity)).expect("it is live").position = pose.position;
    }

    fn steer(&mut self, _: EntityId, _: Vec3) {}

    fn remove(&mut self, entity: EntityId) {
        self.things.remove(&Object::Entity(entity)).expect("it is live");
    }

    fn step(&mut self, _: f32, report: &mut dyn Report) {
        self.moves.drain(..).for_each(|(body, position)| report.moved(body, position));
        for (a, b, point) in self.news.drain(..) {
            match point {
                Some(point) => report.touched(a, b, point),
                None => report.parted(a, b),
            }
        }
    }

    fn raycast(&mut self, ray: &Ray) -> Option<RayHit> {
        self.rays += 1;
        let (origin, way) = (axes(ray.origin), axes(ray.direction));
        let hit = |((object, _), [centre, size]): (Piece, Block)| {
            let (mut near, mut far) = (0.0f32, ray.distance_max);
            for axis in 0..3 {
                let [a, b] = [-0.5, 0.5]
                    .map(|side| (centre[axis] + side * size[axis] - origin[axis]) / way[axis]);
                (near, far) = (near.max(a.min(b)), far.min(a.max(b)));
            }
            let hit = RayHit::new(object, near, ray.direction * -1.0);
            (near <= far && self.things[&object].blocks_rays).then_some(hit)
        };
        self.pieces().into_iter().filter_map(hit).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn overlap(
        &mut self,
        shape: &Shape,
        pose: Pose,
        found: &mut dyn FnMut(Object) -> ControlFlow<()>,
    ) {
        let probe = [axes(pose.position), size_of(shape)];
        let met = self.pieces().into_iter().filter(|(_, block)| meet(block, &probe));
        _ = met.map(|(piece, _)| piece.0).collect::<BTreeSet<_>>().into_iter().try_for_each(found);
    }
}

impl Scenes for Boxes {
    fn load_map(&mut self, _: Option<&str>, _: &dyn Content) -> Result<(), AssetError> {
        self.add(Object::Map, v(0.0, 0.0, 0.0), &[GROUND], true);
        Ok(())
    }

    fn load_scene(&mut self, _: SceneId, path: &str, _: &dyn Content) -> Result<(), AssetError> {
        let cooked = COOKED.iter().find(|(name, _)| path.ends_with(name));
        self.scenes.push(cooked.ok_or("it was not cooked for this engine")?.1);
        Ok(())
    }

    fn forget_from(&mut self, first: SceneId) {
        self.scenes.truncate(first.0 as usize);
    }

    fn part(&self, _: SceneId, from: PartId, path: &str) -> Option<Part> {
        let id = match (from.0, path) {
            (id, "") => id,
            (0, "leaf") => 70,
            (0, "leaf/lamp") | (70, "lamp") => 71,
            _ => return None,
        };
        (!self.is_streaming).then_some(Part::new(
            PartId(id),
            Transform::IDENTITY,
            Some(Rgba::WHITE),
        ))
    }
}

/// The files that are loaded, by id. The session's events say what was played.
#[derive(Default)]
pub(crate) struct Speakers(pub(crate) Vec<String>);

impl Audio for Speakers {
    fn load(
        &mut self,
        id: SoundId,
        path: &str,
        _: &SoundInfo,
        _: &dyn Content,
    ) -> Result<(), AssetError> {
        assert_eq!(id.0 as usize, self.0.len());
        self.0.push(path.into());
        spoilt(path)
    }

    fn forget_from(&mut self, first: SoundId) {
        self.0.truncate(first.0 as usize);
    }

    fn play(&mut self, _: &Play) {}

    fn clear(&mut self) {
        self.0.clear();
    }
}

/// Each call, in words.
#[derive(Default)]
pub(crate) struct Screen(pub(crate) Vec<String>);

impl Ui for Screen {
    fn load(&mut self, asset: &Asset<'_>, content: &dyn Content) -> Result<(), AssetError> {
        assert_eq!(content.size("workshop/../../texture.png"), Err(ContentError::Missing));
        self.0.push(format!("{asset:?}"));
        spoilt(&format!("{asset:?}"))
    }

    fn forget_from(&mut self, first: SceneId) {
        self.0.push(format!("forget from {}", first.0));
    }

    fn overlay(&mut self, _: PlayerId, lines: &mut dyn Iterator<Item = &str>) {
        self.0.extend(lines.map(|line| format!("overlay {line}")));
    }

    fn use_hint(&mut self, _: PlayerId, target: Option<EntityId>) {
        self.0.push(format!("hint {}", target.is_some()));
    }

    fn draw(&mut self, change: &Change<'_>) {
        self.0.push(format!("{change:?}"));
    }
}

/// The speakers and the screen go by a file's name.
fn spoilt(path: &str) -> Result<(), AssetError> {
    match path {
        _ if path.contains("garbled") => Err("it does not decode".into()),
        _ if path.contains("vast") => Err(AssetError::OutOfMemory),
        _ => Ok(()),
    }
}

/// A session on the engine.
pub(crate) struct Rig {
    pub(crate) session: Session,
    pub(crate) engine: Engine,
    expected: Expected,
}

impl Cast {
    /// Loads the session on the engine, and runs nothing.
    pub(crate) fn on_engine(self) -> Rig {
        let mut engine = Engine::new(self.workshop.content);
        let session = Loader::new(self.workshop.options).finish(&mut engine).unwrap();
        Rig { session, engine, expected: self.expected }
    }
}

impl Rig {
    pub(crate) fn run(&mut self) {
        self.session.run(&mut self.engine, self.session.limits().step_fuel);
    }

    /// In each, the engine steps first and the session after it.
    pub(crate) fn frames(&mut self, count: u64) {
        for _ in 0..count {
            self.engine.boxes.simulate();
            self.session.tick(&mut self.engine);
            self.run();
        }
    }

    pub(crate) fn join(&mut self, name: &str) -> PlayerId {
        let player = self.session.join(&mut self.engine, name, None).unwrap();
        self.run();
        self.frames(1);
        player
    }

    /// The engine moves a player's character, and the session is not asked.
    pub(crate) fn carry(&mut self, player: PlayerId, centre: Vec3) {
        let body = self.session.body(player).unwrap();
        self.engine.boxes.set_pose(body, Pose::at(centre));
        self.engine.boxes.moves.push((body, centre));
    }

    pub(crate) fn said(&self, speaker: &str) -> Vec<String> {
        let lines = self.engine.log.0.iter().filter(|line| line.speaker == speaker);
        lines.map(|line| line.text.clone()).collect()
    }

    #[track_caller]
    pub(crate) fn check(&mut self) {
        self.run();
        self.frames(self.expected.last_tick.saturating_sub(self.session.now()));
        self.expected.assert_met(&self.engine.log.0);
    }
}
