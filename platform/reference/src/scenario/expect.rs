//! Whether an expectation holds now, and what is there instead if it does not.

use alloc::{format, string::String, string::ToString, vec::Vec};

use pipit_core::math::{Quat, Rgba, Vec3};
use pipit_core::platform::EntityId;
use pipit_core::{PlayerId, Session, Value};

use super::watch::Watch;
use super::{Expectation, Message, MessageKind, Wanted};

/// What one expectation can look at.
pub(super) struct View<'a> {
    pub(super) session: &'a Session,
    pub(super) watch: &'a Watch,
    pub(super) step: usize,
    /// The id is one that nobody has if the step names no player.
    pub(super) player: PlayerId,
}

impl View<'_> {
    pub(super) fn holds(&self, expectation: &Expectation) -> bool {
        let mut overlay = self.session.overlay_of(self.player);
        match expectation {
            Expectation::Log(_)
            | Expectation::Sound(_)
            | Expectation::Failure { .. }
            | Expectation::Message(_) => self.watch.is_met(self.step),
            Expectation::Gone(id) => {
                self.watch.is_met(self.step) && self.session.entity(id).is_none()
            }
            Expectation::Count(archetype, count) => {
                self.session.count_of(archetype) == Some(*count)
            }
            Expectation::Overlay(text) if text.is_empty() => overlay.next().is_none(),
            Expectation::Overlay(text) => overlay.any(|line| line.contains(text.as_str())),
            Expectation::Hint(shows) => self.session.hint_of(self.player).is_some() == *shows,
            Expectation::Row { entity, field, value, tolerance } => {
                let held = self.entity(entity).and_then(|entity| self.session.field(entity, field));
                held.is_some_and(|held| value.fits(held, *tolerance))
            }
        }
    }

    pub(super) fn explain(&self, expectation: &Expectation, name: &str) -> String {
        let or_nothing =
            |items: Vec<String>| if items.is_empty() { "nothing".into() } else { items.join(", ") };
        match expectation {
            Expectation::Log(text) => format!("no new line of the log contains \"{text}\""),
            Expectation::Failure { mod_id, cause } if cause.is_empty() => {
                format!("there is no new failure of {mod_id}")
            }
            Expectation::Failure { mod_id, cause } => {
                format!("there is no new failure of {mod_id} that says \"{cause}\"")
            }
            Expectation::Sound(sound) => {
                let played = self.watch.last_sounds.to_vec();
                format!(
                    "there is no new play of the sound `{sound}`; what was played: {}",
                    or_nothing(played)
                )
            }
            Expectation::Message(_) => match self.watch.courier() {
                Ok(_) => format!("there is no new {}", expectation.subject()),
                Err(lack) => lack,
            },
            Expectation::Gone(id) if self.watch.is_met(self.step) => format!("{id} is still there"),
            Expectation::Gone(id) => format!("no entity has ever had the id {id}"),
            Expectation::Count(archetype, wanted) => match self.session.count_of(archetype) {
                Some(count) => {
                    format!("there should be {wanted} of `{archetype}`, but there are {count}")
                }
                None => {
                    format!("there is no archetype `{archetype}`; write `author:mod/archetype/id`")
                }
            },
            Expectation::Overlay(text) => {
                let lines = self
                    .session
                    .overlay_of(self.player)
                    .map(|line| format!("\"{line}\""))
                    .collect();
                let wanted =
                    if text.is_empty() { "be empty".into() } else { format!("show \"{text}\"") };
                format!("the overlay of {name} should {wanted}, but it shows {}", or_nothing(lines))
            }
            Expectation::Hint(true) => {
                format!("the use hint of {name} should show, but it is hidden")
            }
            Expectation::Hint(false) => {
                format!("the use hint of {name} should be hidden, but it shows")
            }
            Expectation::Row { entity: id, field, value, .. } => {
                let whose = id.clone().unwrap_or_else(|| format!("the body of {name}"));
                let wanted = match value {
                    Wanted::Text(text) => format!("\"{text}\""),
                    Wanted::Flag(flag) => format!("{flag}"),
                    Wanted::Numbers(numbers) if numbers.len() == 1 => format!("{}", numbers[0]),
                    Wanted::Numbers(numbers) => {
                        let numbers: Vec<_> = numbers.iter().map(f32::to_string).collect();
                        format!("[{}]", numbers.join(", "))
                    }
                };
                let found = match self.entity(id).map(|entity| self.session.field(entity, field)) {
                    Some(Some(held)) => format!("it is {held}"),
                    Some(None) => "it does not have that row".into(),
                    None if id.is_some() => "no entity has that id".into(),
                    None => format!("{name} has no body"),
                };
                format!("`{field}` of {whose} should be {wanted}, but {found}")
            }
        }
    }

    fn entity(&self, id: &Option<String>) -> Option<EntityId> {
        id.as_ref().map_or_else(|| self.session.body(self.player), |id| self.session.entity(id))
    }
}

impl Expectation {
    /// The event that would meet it, if one would.
    pub(super) fn subject(&self) -> String {
        match self {
            Self::Log(text) => format!("line of the log that contains \"{text}\""),
            Self::Sound(sound) => format!("play of the sound `{sound}`"),
            Self::Message(Message { kind, name, fields }) => {
                let kind = match kind {
                    MessageKind::Signal => "signal",
                    MessageKind::Request => "request",
                    MessageKind::Answer => "answer to",
                };
                let has_fields = fields.as_object().is_some_and(|it| !it.is_empty());
                format!("{kind} `{name}`{}", if has_fields { " with those fields" } else { "" })
            }
            _ => String::new(),
        }
    }
}

impl Wanted {
    fn fits(&self, held: Value<'_>, tolerance: f32) -> bool {
        let near = |held: &[f32]| matches!(self, Self::Numbers(wanted) if wanted.len() == held.len() && wanted.iter().zip(held).all(|(a, b)| (a - b).abs() <= tolerance));
        match held {
            Value::Text(held) => matches!(self, Self::Text(wanted) if wanted == held),
            Value::Boolean(held) => matches!(*self, Self::Flag(wanted) if wanted == held),
            Value::Number(number) => near(&[number]),
            Value::Vec3(Vec3 { x, y, z }) => near(&[x, y, z]),
            Value::Quat(Quat { x, y, z, w }) => near(&[x, y, z, w]),
            Value::Rgba(Rgba { r, g, b, a }) => near(&[r, g, b, a]),
            _ => false,
        }
    }
}
