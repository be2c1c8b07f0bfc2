//! Each event in words.

use core::fmt;

use super::backlog::Backlog;
use super::{Event, EventKind, Queue};
use crate::base::{Limits, Object};

impl Event<'_> {
    pub(super) fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let who = self.mod_id.unwrap_or("the host");
        match self.kind {
            EventKind::Log { text } => f.write_str(text),
            EventKind::Notice { message } => f.write_fmt(message),
            EventKind::Skipped { cause } => {
                write!(f, "skipped {}: {cause}", self.mod_id.unwrap_or("a folder"))
            }
            EventKind::Failed { side, cause, is_loading: true, .. } => {
                write!(f, "the {side} half of {who} cannot load: {cause}")
            }
            EventKind::Failed { side, hook, cause, is_final, .. } => {
                let fate = if is_final { "is out for the session" } else { "will restart" };
                let (when, what) = hook.map_or(("between", "hooks"), |hook| ("in", hook.name()));
                write!(f, "the {side} half of {who} failed {when} {what} and {fate}: {cause}")
            }
            EventKind::Joined { player, name } => write!(f, "{name} joined as {player}"),
            EventKind::Left { name, reason, .. } => write!(f, "{name} left ({reason})"),
            EventKind::HookStarted { hook, raised_at } => {
                write!(f, "{who} starts {hook} of tick {raised_at}")
            }
            EventKind::HookPaused { hook, fuel, is_waiting } => {
                let state = if is_waiting { "waits" } else { "is paused" };
                write!(f, "{who} {state} in {hook} after {fuel} fuel")
            }
            EventKind::Queued { backlog: Backlog { signals, requests, roster, world, inputs } } => {
                write!(
                    f,
                    "queued for {who}: {signals} signals, {requests} requests, {roster} joins and leaves, {world} presses and touches, {inputs} input edges"
                )
            }
            EventKind::HookFinished { hook, fuel } => {
                write!(f, "{who} finished {hook} with {fuel} fuel")
            }
            EventKind::Raised { signal, payload, to } => {
                write!(f, "{who} raised {signal} with {} bytes", payload.len())?;
                to.map_or(Ok(()), |player| write!(f, " for {player}"))
            }
            EventKind::Requested { request, payload } => {
                write!(f, "{who} asked {request} with {} bytes", payload.len())
            }
            EventKind::Answered { request, payload: Some(payload) } => {
                write!(f, "{who} answered {request} with {} bytes", payload.len())
            }
            EventKind::Answered { request, payload: None } => write!(f, "{who} declined {request}"),
            EventKind::Input { hook, is_pressed } => {
                write!(f, "{hook} {}", if is_pressed { "pressed" } else { "released" })
            }
            EventKind::Overlay { text: "" } => write!(f, "overlay of {who} removed"),
            EventKind::Overlay { text } => write!(f, "overlay of {who}: {text}"),
            EventKind::Sound { sound, bus, volume } => {
                write!(f, "{who} played {sound} on {bus:?} at volume {volume}")
            }
            EventKind::Spawned { entity, archetype, position } => {
                write!(f, "{who} spawned {archetype} as {entity} at {position}")
            }
            EventKind::Despawned { entity } => write!(f, "{entity} despawned"),
            EventKind::Possessed { player, body: Some(body) } => {
                write!(f, "{player} controls {body}")
            }
            EventKind::Possessed { player, body: None } => write!(f, "{player} has no body"),
            EventKind::Written { entity, field, value } => {
                write!(f, "{who} set {field} of {entity} to {value}")
            }
            EventKind::Pressed { player, entity, point } => {
                write!(f, "{player} pressed {entity} of {who} at {point}")
            }
            EventKind::Contact { entity, toucher, is_start } => {
                let edge = if is_start { "started" } else { "stopped" };
                match toucher {
                    Object::Map => write!(f, "the map {edge} touching {entity} of {who}"),
                    Object::Entity(toucher) => {
                        write!(f, "{toucher} {edge} touching {entity} of {who}")
                    }
                }
            }
            EventKind::Hint { target: Some(target) } => {
                write!(f, "the use hint shows for {target}")
            }
            EventKind::Hint { target: None } => f.write_str("the use hint is hidden"),
            EventKind::Refused { call, code, message } => {
                write!(f, "refused `{call}` of {who} with code {}: {message}", code as u32)
            }
            EventKind::Shed { queue } => {
                write!(f, "shed {} for {who}: {}", queue.entry(), queue.cause())
            }
            EventKind::Unportable { call, cause } => {
                write!(f, "`{call}` of {who} works here, but in Ironlark {cause}")
            }
            EventKind::Ended => f.write_str(
                "the session ends: its gamemode is out, and the host is not placing players",
            ),
        }
    }
}

impl Queue {
    fn entry(self) -> &'static str {
        match self {
            Self::Signals | Self::HeldSignals | Self::StaleSignals => "a signal",
            Self::Inputs => "an input edge",
            Self::Presses => "a press",
            Self::Touches => "a touch",
        }
    }

    fn cause(self) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let (max, what) = match self {
                Self::StaleSignals => {
                    return f.write_str("it waited over a tick, and its raiser needs the space");
                }
                Self::Signals => (Limits::SIGNAL_INBOX_MAX, "signals wait in its inbox"),
                Self::HeldSignals => {
                    (Limits::HELD_RAISES_MAX, "raises are held while its realm starts")
                }
                Self::Inputs => (Limits::INPUT_QUEUE_MAX, "input edges wait for it"),
                Self::Presses | Self::Touches => {
                    (Limits::WORLD_QUEUE_MAX, "presses and touches wait for it")
                }
            };
            write!(f, "the limit of {max} {what}")
        })
    }
}
