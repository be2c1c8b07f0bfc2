//! Sends events to the platform, and folds what they say about the game into one hash.

use core::fmt;

use super::hasher::Hasher;
use super::log::Log;
use super::value::Value;
use super::{Event, EventKind, Level, Realm};
use crate::base::math::{Quat, Rgba, Vec3};
use crate::base::save::{Known, saved};
use crate::base::{EntityId, Object};

/// Whom an event is about, and where it happens.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub(crate) mod_id: Option<&'a str>,
    pub(crate) mod_version: Option<&'a str>,
    pub(crate) realm: Realm<'a>,
}

impl<'a> Origin<'a> {
    pub(crate) const HOST: Self = Self { mod_id: None, mod_version: None, realm: Realm::Server };

    pub(crate) fn server(mod_id: &'a str) -> Self {
        Self { mod_id: Some(mod_id), ..Self::HOST }
    }
}

/// The one way out for events.
pub(crate) struct Emitter<'a> {
    pub(crate) log: &'a mut dyn Log,
    pub(crate) transcript: &'a mut Transcript,
    pub(crate) tick: u64,
}

impl Emitter<'_> {
    #[inline]
    pub(crate) fn emit(&mut self, level: Level, origin: Origin<'_>, kind: EventKind<'_>) {
        let Origin { mod_id, mod_version, realm } = origin;
        let event = Event { tick: self.tick, level, mod_id, mod_version, realm, kind };
        if is_gameplay(&kind) {
            self.transcript.add(&event);
        }
        self.log.event(&event);
    }

    pub(crate) fn notice(&mut self, level: Level, origin: Origin<'_>, message: fmt::Arguments<'_>) {
        self.emit(level, origin, EventKind::Notice { message });
    }
}

/// Fuel and the host's wording are not gameplay.
#[inline]
fn is_gameplay(kind: &EventKind<'_>) -> bool {
    use EventKind::{HookFinished, HookPaused, HookStarted, Notice, Queued, Unportable};
    !matches!(
        kind,
        HookStarted { .. }
            | HookPaused { .. }
            | HookFinished { .. }
            | Queued { .. }
            | Notice { .. }
            | Unportable { .. }
    )
}

/// What the transcript of this one event would be, if it is in transcripts.
pub(crate) fn hash_of(event: &Event<'_>) -> Option<u64> {
    is_gameplay(&event.kind).then(|| {
        let mut alone = Transcript::default();
        alone.add(event);
        alone.hash()
    })
}

#[derive(Default)]
pub(crate) struct Transcript(Hasher);

saved!(newtype Transcript);

impl Transcript {
    pub(crate) fn hash(&self) -> u64 {
        self.0.digest()
    }

    /// Each kind has a number of its own, so that adding a kind changes no hash.
    fn add(&mut self, event: &Event<'_>) {
        let player = match event.realm {
            Realm::Server => 0,
            Realm::Client { player, .. } => player.0,
        };
        self.numbers([event.tick, player]).text(event.mod_id.unwrap_or_default());
        match event.kind {
            EventKind::Log { text } => self.numbers([1, event.level as u64]).text(text),
            EventKind::Skipped { .. } => self.numbers([2]),
            EventKind::Failed { side, hook, is_final, .. } => self
                .numbers([3, side as u64, is_final.into()])
                .text(hook.map_or("", |hook| hook.name())),
            EventKind::Joined { player, name } => self.numbers([4, player.0]).text(name),
            EventKind::Left { player, reason, .. } => self.numbers([5, player.0, reason as u64]),
            EventKind::Raised { signal, payload, to } => {
                self.numbers([6, to.map_or(0, |to| to.0)]).text(signal).bytes(payload)
            }
            EventKind::Requested { request, payload } => {
                self.numbers([7]).text(request).bytes(payload)
            }
            EventKind::Answered { request, payload } => self
                .numbers([8, payload.is_some().into()])
                .text(request)
                .bytes(payload.unwrap_or_default()),
            EventKind::Input { hook, is_pressed } => {
                self.numbers([9, is_pressed.into()]).text(hook)
            }
            EventKind::Overlay { text } => self.numbers([10]).text(text),
            EventKind::Sound { sound, bus, volume } => {
                self.numbers([11, bus as u64]).text(sound).floats(&[volume])
            }
            EventKind::Spawned { entity, archetype, position } => {
                self.numbers([12, entity.to_bits()]).text(archetype).value(Value::Vec3(position))
            }
            EventKind::Despawned { entity } => self.numbers([13, entity.to_bits()]),
            EventKind::Possessed { player, body } => self.numbers([14, player.0, bits_of(body)]),
            EventKind::Written { entity, field, value } => {
                self.numbers([15, entity.to_bits()]).text(field).value(value)
            }
            EventKind::Pressed { player, entity, point } => {
                self.numbers([16, player.0, entity.to_bits()]).value(Value::Vec3(point))
            }
            EventKind::Contact { entity, toucher, is_start } => {
                let toucher =
                    if let Object::Entity(toucher) = toucher { Some(toucher) } else { None };
                self.numbers([17, entity.to_bits(), bits_of(toucher), is_start.into()])
            }
            EventKind::Hint { target } => self.numbers([18, bits_of(target)]),
            EventKind::Refused { call, code, .. } => self.numbers([19, code as u64]).text(call),
            EventKind::Shed { queue } => self.numbers([20, queue as u64]),
            EventKind::Ended => self.numbers([21]),
            EventKind::Notice { .. }
            | EventKind::Unportable { .. }
            | EventKind::HookStarted { .. }
            | EventKind::HookPaused { .. }
            | EventKind::Queued { .. }
            | EventKind::HookFinished { .. } => self,
        };
    }

    fn numbers<const N: usize>(&mut self, numbers: [u64; N]) -> &mut Self {
        self.0.update(numbers.map(u64::to_le_bytes).as_flattened());
        self
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.numbers([bytes.len() as u64]).0.update(bytes);
        self
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    fn floats(&mut self, floats: &[f32]) -> &mut Self {
        floats.iter().for_each(|float| self.0.update(&float.to_le_bytes()));
        self
    }

    fn value(&mut self, value: Value<'_>) -> &mut Self {
        match value {
            Value::Number(number) => self.floats(&[number]),
            Value::Boolean(flag) => self.numbers([flag.into()]),
            Value::Text(text) => self.text(text),
            Value::Vec3(Vec3 { x, y, z }) => self.floats(&[x, y, z]),
            Value::Quat(Quat { x, y, z, w }) => self.floats(&[x, y, z, w]),
            Value::Rgba(Rgba { r, g, b, a }) => self.floats(&[r, g, b, a]),
        }
    }
}

fn bits_of(entity: Option<EntityId>) -> u64 {
    entity.map_or(u64::MAX, EntityId::to_bits)
}
