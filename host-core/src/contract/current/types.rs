//! `types`: the vocabulary that the other interfaces share.

use pipit_interp::{Kind, Lower, Shape, Sink, Text, Trap, Typed, cases, record};
use xxhash_rust::xxh64::xxh64;

use crate::base::math::{Quat, Rgba, Vec3};
use crate::base::text::append;
use crate::base::{Limits, Refusal, Stamp};
use crate::catalog::Catalog;
use crate::content::SpawnPoint;
use crate::event::Value;
use crate::realm::Toucher;
use crate::world::World;

/// The wall-clock time of tick 0, in seconds: the start of 2026. It is the same in every session.
pub(crate) const EPOCH_SECONDS: u64 = 1_767_225_600;

record!(Vec3 { "x" x: f32, "y" y: f32, "z" z: f32 });
record!(Quat { "x" x: f32, "y" y: f32, "z" z: f32, "w" w: f32 });
record!(Rgba { "r" r: f32, "g" g: f32, "b" b: f32, "a" a: f32 });
record!(SpawnPoint { "position" position: Vec3, "yaw" yaw: f32 });

pub(crate) struct WitError<'a> {
    code: u32,
    pub(crate) message: Text<'a>,
    data: &'a [u8],
}

record!(WitError<'a> { "code" code: u32, "message" message: Text<'a>, "data" data: &'a [u8] });

impl<'a> WitError<'a> {
    pub(crate) fn of(refusal: &'a Refusal) -> Self {
        Self { code: refusal.code as u32, message: refusal.message.as_str().into(), data: &[] }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Uuid {
    pub(super) high: u64,
    pub(super) low: u64,
}

record!(Uuid { "high" high: u64, "low" low: u64 });

impl Uuid {
    /// Version 7: the tick's time in milliseconds, then the seed's bits and the event's serial.
    #[inline]
    pub(crate) fn of_event(stamp: Stamp, catalog: &Catalog) -> Self {
        const VERSION: u64 = 7 << 12;
        const VARIANT: u64 = 2 << 62;
        let milliseconds =
            EPOCH_SECONDS * 1000 + stamp.tick * 1000 / u64::from(catalog.limits.tick_rate);
        let salt = xxh64(&[], catalog.seed);
        Self {
            high: milliseconds << 16 | VERSION | salt >> 52,
            low: VARIANT | ((salt & (u64::MAX >> 3)) + stamp.serial),
        }
    }
}

pub(crate) struct WitContext {
    pub(crate) id: Uuid,
    pub(crate) raised_at: u64,
    pub(crate) now: u64,
}

record!(WitContext { "id" id: Uuid, "raised-at" raised_at: u64, "now" now: u64 });

pub(crate) enum FieldValue<'a> {
    Number(f32),
    Boolean(bool),
    Text(Text<'a>),
    Vec3(Vec3),
    Quat(Quat),
    Rgba(Rgba),
}

cases!(Variant FieldValue<'a> {
    "number" Number(it: f32),
    "boolean" Boolean(it: bool),
    "text" Text(it: Text<'a>),
    "vec3" Vec3(it: Vec3),
    "quat" Quat(it: Quat),
    "rgba" Rgba(it: Rgba),
});

impl<'a> FieldValue<'a> {
    /// `None` if it is text that does not fit `buffer`.
    pub(super) fn read(self, buffer: &'a mut [u8]) -> Result<Option<Value<'a>>, Trap> {
        Ok(Some(match self {
            Self::Number(it) => Value::Number(it),
            Self::Boolean(it) => Value::Boolean(it),
            Self::Text(it) => {
                return it.read(buffer).map(|it| it.is_whole.then_some(Value::Text(it.text)));
            }
            Self::Vec3(it) => Value::Vec3(it),
            Self::Quat(it) => Value::Quat(it),
            Self::Rgba(it) => Value::Rgba(it),
        }))
    }
}

impl<'a> From<Value<'a>> for FieldValue<'a> {
    fn from(value: Value<'a>) -> Self {
        match value {
            Value::Number(it) => Self::Number(it),
            Value::Boolean(it) => Self::Boolean(it),
            Value::Text(it) => Self::Text(it.into()),
            Value::Vec3(it) => Self::Vec3(it),
            Value::Quat(it) => Self::Quat(it),
            Value::Rgba(it) => Self::Rgba(it),
        }
    }
}

/// A `physics-object`. An entity's full id is put together only as it is written.
#[derive(Clone, Copy)]
pub(crate) struct Touched<'a> {
    pub(crate) toucher: Toucher,
    pub(crate) world: &'a World,
    pub(crate) catalog: &'a Catalog,
}

impl Typed for Touched<'_> {
    const SHAPE: Shape = Shape::Named(
        Kind::Variant,
        &[("player", u64::SHAPE), ("entity", str::SHAPE), ("map-geometry", <()>::SHAPE)],
    );
}

impl Lower for Touched<'_> {
    fn lower(&self, to: Sink<'_>) -> Result<(), Trap> {
        match self.toucher {
            Toucher::Player(player) => player.0.lower(to.case(0)?),
            Toucher::Entity(entity) => {
                let mut full_id =
                    heapless::String::<{ Limits::NAME_BYTES_MAX + Limits::ID_BYTES_MAX }>::new();
                if let Some((holder, id)) = self.world.public_id(entity, self.catalog) {
                    append(&mut full_id, format_args!("{holder}/entity/{id}"));
                }
                full_id.as_str().lower(to.case(1)?)
            }
            Toucher::Map => to.case(2).map(drop),
        }
    }
}
