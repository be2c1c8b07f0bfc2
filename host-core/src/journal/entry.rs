//! The entries of a recording, as `postcard` writes them. `docs/recordings.md` has the format.
//!
//! A variant's position is its number in stored files, so these only ever grow at their ends.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh64::Xxh64;

use crate::base::math::{Pose, Quat, Rgba, Transform, Vec3};
use crate::base::{Aim, EntityId, LeaveReason, Object};
use crate::platform::{Deed, Part, PartId, Ray, SceneId};

pub(crate) type Point = [f32; 3];
/// An entity's bits, or `None` for the map.
pub(crate) type Thing = Option<u64>;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Entry<'a> {
    Setting(#[serde(borrow)] Setting<'a>),
    File(&'a str, FileFact<'a>),
    Command(Command<'a>),
    Observation(Observation<'a>),
    /// The digest of one event of the transcript.
    Event([u8; 4]),
    /// Ends a recording of version 1.
    End,
    /// A piece of a save, without the physics and the game. A replay starts from the first whole one.
    Saved(&'a [u8]),
    /// The digest of the bytes since the last of these, or since the header.
    Check([u8; 4]),
    /// Is written as [`RECORDING_END`](crate::platform::RECORDING_END).
    Last([u8; 8]),
}

/// A part of the session's `Options`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Setting<'a> {
    Limit(&'a str, u64),
    Seed(u64),
    Baseline(&'a str),
    /// Only the baseline and the mods that follow are enabled.
    ListsMods,
    Mod(&'a str),
    Gamemode(&'a str),
    Map(&'a str),
    Audio {
        is_enabled: bool,
        gains: [f32; 4],
    },
    Muted(&'a str),
    DisabledHook(&'a str, &'a str),
    Grant {
        to: &'a str,
        read_write_remove: [bool; 3],
        over: Option<&'a str>,
    },
    /// A host, or with its announcement a joiner, and the version of the protocol that they spoke.
    Role {
        protocol: u8,
        announcement: Option<&'a [u8]>,
    },
    /// A flight recorder has made it, so it has none of the files.
    LacksContent,
}

/// What the platform said of a path.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum FileFact<'a> {
    Holds {
        name: &'a str,
        is_folder: bool,
    },
    Size(u64),
    Bytes {
        offset: u64,
        bytes: &'a [u8],
    },
    Unreadable(&'a str),
    /// As a scene or a sound.
    Refused(&'a str),
    /// One file can load as a map and not as a scene, in which more of it collides.
    RefusedMap(&'a str),
    /// Of a mod's id: the game supplies this half of it.
    Supplied {
        is_server: bool,
    },
}

/// A method of `Session` that the port called. `steer` is one only on a joiner, since elsewhere it
/// reaches only the physics.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Command<'a> {
    Tick,
    Run {
        fuel: u64,
    },
    RestartFailed,
    Join {
        name: &'a str,
        user: Option<u128>,
    },
    Leave {
        player: u64,
        reason: u8,
    },
    SetControl {
        player: u64,
        control: &'a str,
        is_down: bool,
    },
    Rebind {
        player: u64,
        hook: &'a str,
        controls: u128,
    },
    SetAim {
        player: u64,
        aim: Option<[Point; 2]>,
    },
    PressUse {
        player: u64,
        aim: [Point; 2],
    },
    Place {
        player: u64,
        feet: Point,
    },
    Enter {
        name: &'a str,
    },
    Steer {
        player: u64,
        direction: Point,
    },
    SetCue(u64),
    /// The first part of `end`, across machines.
    HangUp,
    /// The call that follows was lent no transport.
    Unplugged,
    PutOut {
        mod_id: &'a str,
    },
}

/// What the physics, the transport or the game said. A `question` is a digest of what it was asked.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Observation<'a> {
    Moved {
        body: u64,
        position: Point,
    },
    Touched {
        a: Thing,
        b: Thing,
        point: Point,
    },
    Parted {
        a: Thing,
        b: Thing,
    },
    /// Ends the reports of one step.
    Stepped,
    Ray {
        question: [u8; 4],
        hit: Option<(Thing, f32, Point)>,
        fuel: u64,
    },
    Found(Thing),
    /// Ends the things that one overlap found.
    Overlapped {
        question: [u8; 4],
        fuel: u64,
    },
    Part {
        question: [u8; 4],
        part: Option<StoredPart>,
    },
    /// A datagram as far as it fitted, and its length.
    Received {
        from: u64,
        bytes: &'a [u8],
        length: u64,
    },
    Closed {
        from: u64,
    },
    NothingReceived,
    Account(Option<u128>),
    /// What a half of the game's did in a hook, and that the hook is over.
    Did(#[serde(borrow)] Deed<'a>),
    Heard,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct StoredPart(u32, Point, [f32; 4], Point, Option<[f32; 4]>);

impl From<Part> for StoredPart {
    fn from(Part { id, transform, color }: Part) -> Self {
        let Transform { translation, rotation: Quat { x, y, z, w }, scale } = transform;
        let color = color.map(|Rgba { r, g, b, a }| [r, g, b, a]);
        Self(id.0, translation.into(), [x, y, z, w], scale.into(), color)
    }
}

impl From<StoredPart> for Part {
    fn from(StoredPart(id, translation, [x, y, z, w], scale, color): StoredPart) -> Self {
        let (translation, scale) = (translation.into(), scale.into());
        let transform = Transform { translation, rotation: Quat { x, y, z, w }, scale };
        Self::new(PartId(id), transform, color.map(|[r, g, b, a]| Rgba { r, g, b, a }))
    }
}

/// By their numbers in a recording.
pub(crate) const LEAVE_REASONS: [LeaveReason; 3] =
    [LeaveReason::Quit, LeaveReason::Kicked, LeaveReason::Timeout];

pub(crate) fn points_of(aim: Aim) -> [Point; 2] {
    [aim.eye.into(), aim.direction.into()]
}

pub(crate) fn aim_of([eye, direction]: [Point; 2]) -> Aim {
    Aim { eye: eye.into(), direction: direction.into() }
}

pub(crate) fn thing_of(object: Object) -> Thing {
    if let Object::Entity(entity) = object { Some(entity.to_bits()) } else { None }
}

pub(crate) fn object_of(thing: Thing) -> Object {
    thing.map_or(Object::Map, |bits| Object::Entity(EntityId::from_bits(bits)))
}

pub(crate) fn digest(hash: u64) -> [u8; 4] {
    (hash as u32).to_le_bytes()
}

pub(crate) fn ray_question(ray: &Ray) -> [u8; 4] {
    question(&[ray.origin, ray.direction, Vec3::UP * ray.distance_max], "")
}

pub(crate) fn overlap_question(pose: Pose) -> [u8; 4] {
    question(&[pose.position], "")
}

pub(crate) fn part_question(scene: SceneId, from: PartId, path: &str) -> [u8; 4] {
    question(&[Vec3::new(scene.0 as f32, from.0 as f32, 0.0)], path)
}

fn question(points: &[Vec3], text: &str) -> [u8; 4] {
    let mut hash = Xxh64::default();
    points.iter().flat_map(|&it| Point::from(it)).for_each(|it| hash.update(&it.to_le_bytes()));
    hash.update(text.as_bytes());
    digest(hash.digest())
}
