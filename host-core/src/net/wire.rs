//! What goes over the wire, as `postcard` writes it. It is public for tests, and not stable.
//!
//! A datagram is [`VERSION`], a [`Head`], and after [`Head::Play`] any number of [`Note`]s. Their
//! segments make one ordered stream each way, of [`Message`]s that each follow their length.
//! Reading borrows from the input and allocates nothing.
#![allow(missing_docs, reason = "each variant's line covers its fields")]

use serde::{Deserialize, Serialize, Serializer};

use super::parting::Parting;
use crate::base::math::{Quat, Transform, Vec3};
use crate::base::{LeaveReason, Limits};

pub use crate::base::answer::Answer;

/// The first byte of every datagram. It changes whenever anything in this file does.
pub const VERSION: u8 = 2;
/// The most of a stream, or of an announcement, that one datagram carries.
pub const SEGMENT_BYTES_MAX: usize = Limits::DATAGRAM_BYTES_MAX - 128;
/// More than a raise takes in a stream, besides its payload.
pub(crate) const SIGNAL_HEAD_BYTES_MAX: usize = 48;
/// No tick, serial or offset comes near this, so sums of them cannot overflow.
pub(crate) const COUNT_MAX: u64 = 1 << 48;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Head<'a> {
    /// Asks a host for its announcement, from this byte on.
    Hello { offset: u32 },
    /// A piece of an announcement.
    Announcement {
        total: u32,
        offset: u32,
        #[serde(borrow)]
        bytes: Bytes<'a>,
    },
    /// The sender has closed the connection.
    Bye(Parting),
    /// The datagram's number from 1, the sender's tick, and what it has heard. A joiner counts its
    /// own steps here, since its game's tick can jump.
    Play { number: u64, tick: u64, echo: Echo, ack: Ack },
}

/// What has come of the other machine's datagrams, from which that learns its path.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Echo {
    /// The highest number among them.
    pub latest: u64,
    /// That one's tick, and the ticks since it came.
    pub tick: u64,
    pub count: u64,
}

/// What has come of the other machine's stream.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
pub struct Ack {
    /// Every segment before this one has come.
    pub next: u64,
    /// A bit for each segment from that one on that has come.
    pub beyond: u128,
    /// The offset up to which there is space.
    pub limit: u64,
    /// How many messages have been handled.
    pub taken: u64,
}

/// Something that may be lost. Only a segment is sent again.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Note<'a> {
    /// A piece of the sender's stream.
    Segment {
        number: u64,
        offset: u64,
        #[serde(borrow)]
        bytes: Bytes<'a>,
    },
    /// From a peer, the sum of all its steering. From a host, how much of that has been walked.
    Walk(Odometer),
    /// From a host: where a moving entity is.
    Motion(Motion),
}

/// A sum of steps along x and z, which wraps. One tick at full speed is [`STRIDE`].
pub type Odometer = [i32; 2];
pub const STRIDE: i32 = 1024;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    pub index: u32,
    pub generation: u32,
    pub place: Place,
}

/// Something that arrives once, and in its sender's order. None that a peer sends names a player or a
/// position: the host knows those itself.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Message<'a> {
    /// From a peer: it wants a seat.
    Enter {
        name: &'a str,
    },
    /// From a peer: the use key.
    Press {
        eye: [f32; 3],
        direction: [f32; 3],
    },
    /// From a peer: a request, the number that its answer is to have, and the mod whose shares both take.
    Request {
        ask: u64,
        asker: u16,
        request: u32,
        payload: Bytes<'a>,
    },
    /// From either: see `Session::set_cue`.
    Cue(u64),
    /// The rest come from a host.
    Joined {
        player: u64,
        name: &'a str,
        is_you: bool,
    },
    Left {
        player: u64,
        reason: LeaveReason,
    },
    Signal {
        tick: u64,
        serial: u64,
        signal: u32,
        source: u16,
        payload: Bytes<'a>,
    },
    Answer {
        ask: u64,
        answer: Answer<Bytes<'a>>,
    },
    Sound {
        source: u16,
        sound: u32,
        bus: u8,
        volume: f32,
    },
    /// News of the entity that has this index.
    World {
        index: u32,
        news: News<'a>,
    },
    /// The game has put out the mod that has this number.
    PutOut(u16),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum News<'a> {
    Gone,
    Spawned {
        generation: u32,
        form: Form<'a>,
        tick: u64,
        place: Place,
    },
    /// Who controls a body.
    Held(Option<u64>),
    Moved {
        tick: u64,
        place: Place,
    },
    Painted([f32; 4]),
    Labelled {
        text: &'a str,
        offset: [f32; 3],
        max_distance: f32,
        fade: f32,
        through_walls: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Form<'a> {
    /// Of the archetype with this number.
    Instance(u32),
    Body,
    /// By name, since each platform numbers the nodes of a scene in its own way.
    Part {
        parent: u32,
        name: &'a str,
    },
}

/// A transform, exactly, without the parts that change nothing.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub translation: [f32; 3],
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
}

impl Place {
    pub(crate) fn of(Transform { translation, rotation, scale }: Transform) -> Self {
        let Quat { x, y, z, w } = rotation;
        Self {
            translation: translation.into(),
            rotation: (rotation != Quat::IDENTITY).then_some([x, y, z, w]),
            scale: (scale != Vec3::ONE).then_some(scale.into()),
        }
    }

    pub(crate) fn transform(self) -> Result<Transform, Parting> {
        let translation = Vec3::from(self.translation);
        let rotation = self.rotation.map_or(Quat::IDENTITY, |[x, y, z, w]| Quat { x, y, z, w });
        let scale = self.scale.map_or(Vec3::ONE, Vec3::from);
        require(translation.is_finite() && rotation.is_finite() && scale.is_finite())?;
        Ok(Transform { translation, rotation, scale })
    }
}

/// Bytes that are written in one piece, where serde would write a slice one by one.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub struct Bytes<'a>(pub &'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

/// Reads one value off the front of `bytes`.
pub fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, Parting> {
    let value;
    (value, *bytes) = postcard::take_from_bytes(bytes).map_err(|_| Parting::Malformed)?;
    Ok(value)
}

/// Writes a value at the front of `buffer` and gives its length, if it fits.
pub fn put(value: &impl Serialize, buffer: &mut [u8]) -> Option<usize> {
    postcard::to_slice(value, buffer).ok().map(|written| written.len())
}

pub(crate) fn require(is_well_formed: bool) -> Result<(), Parting> {
    if is_well_formed { Ok(()) } else { Err(Parting::Malformed) }
}
