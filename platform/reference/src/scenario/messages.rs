//! Steps that send or expect a signal or a request, with its fields by name.
//!
//! A device has no use for a mod's schema beyond its names, so the `pipit` command lends a [`Courier`].

use alloc::{string::String, sync::Arc};
use core::fmt::Debug;
use core::panic::RefUnwindSafe;

use pipit_core::document::{Parsed, TomlNode};
use pipit_core::{Event, PlayerId};
use serde_json::Value;

use super::{Expectation, Failure, Scenario, StepKind};

const LIST_MAX: usize = 1 << 16;

/// What a step says of one payload.
#[derive(Debug, Clone)]
pub struct Message {
    /// What carries it.
    pub kind: MessageKind,
    /// Of the signal or the request, in full or as the mod declares it.
    pub name: String,
    /// As protobuf's JSON has them, with each number as a string.
    pub fields: Value,
}

/// What carries a payload.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum MessageKind {
    Signal,
    Request,
    Answer,
}

/// Knows the schemas, and has halves of its own in the session.
pub trait Courier: Debug + Send + Sync + RefUnwindSafe {
    /// Says why a message could never be sent or met, if so.
    fn check(&self, message: &Message) -> Result<(), String>;

    /// Has a message sent, from the server or from a player's machine. It is called for each tick,
    /// and gives `None` until the message has gone or was refused.
    fn send(&self, message: &Message, from: Option<PlayerId>) -> Option<Result<(), String>>;

    /// Whether the event carries that message, with each of the fields that it names.
    fn is_in(&self, message: &Message, event: &Event<'_>) -> bool;
}

impl Message {
    pub(super) fn parse(kind: MessageKind, step: TomlNode<'_>, name: TomlNode<'_>) -> Parsed<Self> {
        let fields = step.optional("fields", table)?.unwrap_or(Value::Object(Default::default()));
        Ok(Self { kind, name: name.word()?.into(), fields })
    }
}

fn table(node: TomlNode<'_>) -> Parsed<Value> {
    node.entries()?.into_iter().map(|entry| Ok((entry.key, value(entry)?))).collect()
}

fn value(node: TomlNode<'_>) -> Parsed<Value> {
    match node.numeral() {
        Some(numeral) => Ok(numeral.into()),
        None if node.is_table() => table(node),
        None if node.is_list() => node.list(LIST_MAX)?.into_iter().map(value).collect(),
        None => node.bool().map(Value::from).or_else(|_| node.text().map(Value::from)),
    }
}

#[doc(hidden)]
impl Scenario {
    /// Whether a step sends a message, so that the session needs its courier's halves.
    pub fn sends_messages(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.kind, StepKind::Send(_)))
    }

    /// Gives it a courier, if it has a use for one.
    pub fn with_courier(
        mut self,
        make: impl FnOnce() -> Arc<dyn Courier>,
    ) -> Result<Self, Failure> {
        let mut messages = self.steps.iter().filter_map(|step| match &step.kind {
            StepKind::Send(message)
            | StepKind::Expect(Expectation::Message(message))
            | StepKind::Forbid(Expectation::Message(message)) => Some((step.line, message)),
            _ => None,
        });
        if messages.clone().next().is_some() {
            let courier = make();
            messages.try_for_each(|(line, message)| {
                courier.check(message).map_err(|cause| self.failure(line, cause))
            })?;
            self.courier = Some(courier);
        }
        Ok(self)
    }
}
