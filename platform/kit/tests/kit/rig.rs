//! The reference platform, with each of its calls open to being replaced by a wrong one.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;

use pipit_core::math::{Pose, Shape, Vec3};
use pipit_core::platform::*;
use pipit_core::{Event, PlayerId};
use pipit_reference::{MemoryContent, World};

pub(crate) type Found<'a> = &'a mut dyn FnMut(Object) -> ControlFlow<()>;
type Visit<'a> = &'a mut dyn FnMut(&str, EntryKind);
type Loaded = Result<(), AssetError>;
type Read = Result<(), ContentError>;

pub(crate) struct Rig {
    pub(crate) physics: RigPhysics,
    pub(crate) audio: Mixer,
    pub(crate) content: RigContent,
    log: Quiet,
    ui: Quiet,
    heap: Meter,
}

pub(crate) struct RigPhysics {
    pub(crate) world: World,
    /// What the platform's `Heap` says.
    pub(crate) used_bytes: Rc<Cell<u64>>,
    /// For a fault to keep count in.
    pub(crate) count: u64,
    /// For a fault to keep entities in.
    pub(crate) kept: Vec<(EntityId, Vec3)>,
    /// For a fault to keep contacts in.
    pub(crate) pairs: Vec<(Object, Object, Vec3)>,
    /// What an engine with its own clock has found since the last `step`.
    pub(crate) unreported: Vec<News>,
    pub(crate) open: fn(&mut Self, Capacity) -> Loaded,
    pub(crate) close: fn(&mut Self),
    pub(crate) add_collider: fn(&mut Self, EntityId, Collider, Pose),
    pub(crate) add_body: fn(&mut Self, EntityId, Vec3),
    pub(crate) set_pose: fn(&mut Self, EntityId, Pose),
    pub(crate) steer: fn(&mut Self, EntityId, Vec3),
    pub(crate) remove: fn(&mut Self, EntityId),
    pub(crate) step: fn(&mut Self, f32, &mut Vec<News>),
    pub(crate) raycast: fn(&mut Self, Ray) -> Option<RayHit>,
    pub(crate) overlap: fn(&mut Self, Shape, Pose, Found<'_>),
    pub(crate) fuel: fn(&Self) -> u64,
    pub(crate) load_map: fn(&mut Self, Option<&str>, &dyn Content) -> Loaded,
    pub(crate) load_scene: fn(&mut Self, SceneId, &str, &dyn Content) -> Loaded,
    pub(crate) forget_from: fn(&mut Self, SceneId),
    pub(crate) part: fn(&Self, SceneId, PartId, &str) -> Option<Part>,
    /// Changes what a step has found, before it is reported.
    pub(crate) edit: fn(&mut Self, &mut Vec<News>),
}

/// One call of a [`Report`].
#[derive(Clone, Copy)]
pub(crate) enum News {
    Moved(EntityId, Vec3),
    Touched(Object, Object, Vec3),
    Parted(Object, Object),
}

pub(crate) struct Mixer {
    pub(crate) voices: Vec<Play>,
    pub(crate) load: fn(&SoundInfo, &[u8]) -> Loaded,
    pub(crate) play: fn(&mut Vec<Play>, Play),
    pub(crate) clear: fn(&mut Vec<Play>),
}

pub(crate) struct RigContent {
    files: MemoryContent,
    pub(crate) list: fn(&MemoryContent, &str, Visit<'_>) -> Read,
    pub(crate) size: fn(&MemoryContent, &str) -> Result<u64, ContentError>,
    pub(crate) read: fn(&MemoryContent, &str, u64, &mut [u8]) -> Read,
    pub(crate) lend: for<'a> fn(&'a MemoryContent, &str) -> Option<&'a [u8]>,
}

pub(crate) struct Quiet;
struct Meter(Rc<Cell<u64>>);
pub(crate) struct Collect<'a>(pub(crate) &'a mut Vec<News>);

pub(crate) fn files() -> MemoryContent {
    let mut files = MemoryContent::default();
    files.insert("workshop/ada/door/mod.toml", b"[mod]\nversion = \"0.1.0\"\n");
    files.insert("workshop/ada/door/empty.txt", b"");
    files.insert("workshop/bo/yard/yard.bin", (0..=250).cycle().take(2000).collect::<Vec<u8>>());
    files
}

impl Rig {
    pub(crate) fn new() -> Self {
        let used_bytes = Rc::new(Cell::new(0));
        let physics = RigPhysics {
            world: World::default(),
            used_bytes: used_bytes.clone(),
            count: 0,
            kept: Vec::new(),
            pairs: Vec::new(),
            unreported: Vec::new(),
            open: |it, capacity| it.world.open(&capacity),
            close: |it| it.world.close(),
            add_collider: |it, entity, collider, pose| {
                it.world.add_collider(entity, &collider, pose)
            },
            add_body: |it, entity, centre| it.world.add_body(entity, centre),
            set_pose: |it, entity, pose| it.world.set_pose(entity, pose),
            steer: |it, entity, velocity| it.world.steer(entity, velocity),
            remove: |it, entity| it.world.remove(entity),
            step: |it, seconds, news| it.world.step(seconds, &mut Collect(news)),
            raycast: |it, ray| it.world.raycast(&ray),
            overlap: |it, shape, pose, found| it.world.overlap(&shape, pose, found),
            fuel: |it| it.world.last_query_fuel(),
            load_map: |it, path, content| it.world.load_map(path, content),
            load_scene: |it, scene, path, content| it.world.load_scene(scene, path, content),
            forget_from: |it, first| it.world.forget_from(first),
            part: |it, scene, from, path| it.world.part(scene, from, path),
            edit: |_, _| {},
        };
        // A voice holds one sound.
        let play = |voices: &mut Vec<Play>, play: Play| {
            voices.retain(|it| (it.bus, it.voice) != (play.bus, play.voice));
            voices.push(play);
        };
        let audio = Mixer { voices: Vec::new(), load: |_, _| Ok(()), play, clear: Vec::clear };
        let content = RigContent {
            files: files(),
            list: |files, folder, visit| files.list(folder, visit),
            size: MemoryContent::size,
            read: MemoryContent::read,
            lend: MemoryContent::lend,
        };
        Self { physics, audio, content, log: Quiet, ui: Quiet, heap: Meter(used_bytes) }
    }
}

impl Platform for Rig {
    fn services(&mut self) -> Services<'_> {
        let Self { physics, audio, content, log, ui, heap } = self;
        Services::new(content, log, physics, audio, ui).with_heap(heap)
    }
}

impl Physics for RigPhysics {
    fn open(&mut self, capacity: &Capacity) -> Loaded {
        (self.open)(self, *capacity)
    }
    fn close(&mut self) {
        (self.close)(self);
        self.kept.clear();
        self.pairs.clear();
        self.unreported.clear();
    }
    fn add_collider(&mut self, entity: EntityId, collider: &Collider, pose: Pose) {
        (self.add_collider)(self, entity, *collider, pose);
    }
    fn add_body(&mut self, entity: EntityId, position: Vec3) {
        (self.add_body)(self, entity, position);
    }
    fn set_pose(&mut self, entity: EntityId, pose: Pose) {
        (self.set_pose)(self, entity, pose);
    }
    fn steer(&mut self, entity: EntityId, velocity: Vec3) {
        (self.steer)(self, entity, velocity);
    }
    fn remove(&mut self, entity: EntityId) {
        (self.remove)(self, entity);
    }
    fn step(&mut self, seconds: f32, report: &mut dyn Report) {
        let mut news = Vec::new();
        (self.step)(self, seconds, &mut news);
        (self.edit)(self, &mut news);
        for item in news {
            match item {
                News::Moved(body, centre) => report.moved(body, centre),
                News::Touched(a, b, point) => report.touched(a, b, point),
                News::Parted(a, b) => report.parted(a, b),
            }
        }
    }
    fn raycast(&mut self, ray: &Ray) -> Option<RayHit> {
        (self.raycast)(self, *ray)
    }
    fn overlap(&mut self, shape: &Shape, pose: Pose, found: Found<'_>) {
        (self.overlap)(self, *shape, pose, found);
    }
    fn last_query_fuel(&self) -> u64 {
        (self.fuel)(self)
    }
}

impl Scenes for RigPhysics {
    fn load_map(&mut self, path: Option<&str>, content: &dyn Content) -> Loaded {
        (self.load_map)(self, path, content)
    }
    fn load_scene(&mut self, scene: SceneId, path: &str, content: &dyn Content) -> Loaded {
        (self.load_scene)(self, scene, path, content)
    }
    fn forget_from(&mut self, first: SceneId) {
        (self.forget_from)(self, first);
    }
    fn part(&self, scene: SceneId, from: PartId, path: &str) -> Option<Part> {
        (self.part)(self, scene, from, path)
    }
}

impl Report for Collect<'_> {
    fn moved(&mut self, body: EntityId, position: Vec3) {
        self.0.push(News::Moved(body, position));
    }
    fn touched(&mut self, a: Object, b: Object, point: Vec3) {
        self.0.push(News::Touched(a, b, point));
    }
    fn parted(&mut self, a: Object, b: Object) {
        self.0.push(News::Parted(a, b));
    }
}

impl Audio for Mixer {
    fn load(&mut self, _: SoundId, path: &str, info: &SoundInfo, content: &dyn Content) -> Loaded {
        (self.load)(info, &read_file(content, path, 1 << 20)?)
    }
    fn forget_from(&mut self, _: SoundId) {}
    fn play(&mut self, play: &Play) {
        (self.play)(&mut self.voices, *play);
    }
    fn clear(&mut self) {
        (self.clear)(&mut self.voices);
    }
}

impl Content for RigContent {
    fn list(&self, folder: &str, visit: Visit<'_>) -> Read {
        (self.list)(&self.files, folder, visit)
    }
    fn size(&self, path: &str) -> Result<u64, ContentError> {
        (self.size)(&self.files, path)
    }
    fn read(&self, path: &str, offset: u64, into: &mut [u8]) -> Read {
        (self.read)(&self.files, path, offset, into)
    }
    fn lend(&self, path: &str) -> Option<&[u8]> {
        (self.lend)(&self.files, path)
    }
}

impl Log for Quiet {
    fn event(&mut self, _: &Event<'_>) {}
}

impl Ui for Quiet {
    fn overlay(&mut self, _: PlayerId, _: &mut dyn Iterator<Item = &str>) {}
    fn use_hint(&mut self, _: PlayerId, _: Option<EntityId>) {}
    fn draw(&mut self, _: &Change<'_>) {}
}

impl Heap for Meter {
    fn used_bytes(&self) -> u64 {
        self.0.get()
    }
}
