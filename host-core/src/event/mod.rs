//! Everything observable that a session does, as one stream.

mod backlog;
mod hasher;
mod log;
pub(crate) mod transcript;
mod value;
mod wording;

use core::fmt;

pub use backlog::Backlog;
#[cfg(feature = "defmt")]
pub use log::DefmtFacade;
pub use log::Log;
#[cfg(feature = "log")]
pub use log::LogFacade;
pub use value::Value;

use crate::base::math::Vec3;
use crate::base::text::Escaped;
use crate::base::{Bus, EntityId, ErrorCode, Hook, LeaveReason, Object, PlayerId, Side};

/// One thing that happened. It shows as one line: tick, level, speaker, realm and text.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Event<'a> {
    /// When. Loading happens at tick 0.
    pub tick: u64,
    /// How much it matters.
    pub level: Level,
    /// The mod that it is from or about, if any.
    pub mod_id: Option<&'a str>,
    /// That mod's version, if it has been let into the session.
    pub mod_version: Option<&'a str>,
    /// Where.
    pub realm: Realm<'a>,
    /// What.
    pub kind: EventKind<'a>,
}

/// How much an event matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Every hook and every movement.
    Trace,
    /// Traffic between halves, and changes to the world.
    Debug,
    /// What a player would notice.
    Info,
    /// Something was refused, shed or probably not meant.
    Warn,
    /// A mod or a half stopped working.
    Error,
}

/// The server, or one player's machine.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Realm<'a> {
    /// Where server halves and the host itself run.
    Server,
    /// Where one player's client halves run.
    Client {
        /// The player.
        player: PlayerId,
        /// Their display name.
        name: &'a str,
    },
}

/// A queue that sheds when it is full.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Queue {
    /// A half's signal inbox.
    Signals,
    /// The raises that a client realm holds while it starts.
    HeldSignals,
    /// A half's input edges.
    Inputs,
    /// A mod's presses and touches, which shed a press.
    Presses,
    /// A mod's presses and touches, which shed a whole touch.
    Touches,
    /// A half's signal inbox, in which one has waited for more than a tick while its raiser's share
    /// of the arena filled up.
    StaleSignals,
}

/// What happened. Names of declarations are full ones, such as `ada:door/signal/opened`.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum EventKind<'a> {
    /// A mod wrote a line, in its log or to a standard stream.
    #[non_exhaustive]
    Log { text: &'a str },
    /// The host has something to say that changes nothing.
    #[non_exhaustive]
    Notice { message: fmt::Arguments<'a> },
    /// Something that looks like a mod is left out of the session.
    #[non_exhaustive]
    Skipped { cause: fmt::Arguments<'a> },
    /// A half has stopped: while loading, in a hook, or between two. Unless that is final, it restarts.
    /// `hook` is the one that was open, if any.
    #[non_exhaustive]
    Failed {
        side: Side,
        hook: Option<Hook>,
        cause: fmt::Arguments<'a>,
        is_final: bool,
        is_loading: bool,
    },
    /// A player has arrived.
    #[non_exhaustive]
    Joined { player: PlayerId, name: &'a str },
    /// A player has gone.
    #[non_exhaustive]
    Left { player: PlayerId, name: &'a str, reason: LeaveReason },
    /// A hook is called, for an event of that tick.
    #[non_exhaustive]
    HookStarted { hook: Hook, raised_at: u64 },
    /// A hook's turn is over, with this much fuel used so far. It waits for an answer or a timer, or
    /// else for more fuel.
    #[non_exhaustive]
    HookPaused { hook: Hook, fuel: u64, is_waiting: bool },
    /// A half's queues are at other depths than when it last had a turn or ended a hook.
    #[non_exhaustive]
    Queued { backlog: Backlog },
    /// A hook is over, having used this much fuel.
    #[non_exhaustive]
    HookFinished { hook: Hook, fuel: u64 },
    /// A signal is raised, for everyone or for one player.
    #[non_exhaustive]
    Raised { signal: &'a str, payload: &'a [u8], to: Option<PlayerId> },
    /// A client half asks.
    #[non_exhaustive]
    Requested { request: &'a str, payload: &'a [u8] },
    /// A server half answers, or declines with `None`.
    #[non_exhaustive]
    Answered { request: &'a str, payload: Option<&'a [u8]> },
    /// An input hook gets an edge.
    #[non_exhaustive]
    Input { hook: &'a str, is_pressed: bool },
    /// A client half's overlay line has changed.
    #[non_exhaustive]
    Overlay { text: &'a str },
    /// A sound starts.
    #[non_exhaustive]
    Sound { sound: &'a str, bus: Bus, volume: f32 },
    /// An entity has come into the world.
    #[non_exhaustive]
    Spawned { entity: EntityId, archetype: &'a str, position: Vec3 },
    /// An entity has gone.
    #[non_exhaustive]
    Despawned { entity: EntityId },
    /// A player has a body now, or none.
    #[non_exhaustive]
    Possessed { player: PlayerId, body: Option<EntityId> },
    /// A field, such as `label.text`, has a new value.
    #[non_exhaustive]
    Written { entity: EntityId, field: &'static str, value: Value<'a> },
    /// The host has accepted a press.
    #[non_exhaustive]
    Pressed { player: PlayerId, entity: EntityId, point: Vec3 },
    /// A touch has started or ended.
    #[non_exhaustive]
    Contact { entity: EntityId, toucher: Object, is_start: bool },
    /// A player's use hint has changed.
    #[non_exhaustive]
    Hint { target: Option<EntityId> },
    /// A mod's call is refused.
    #[non_exhaustive]
    Refused { call: &'a str, code: ErrorCode, message: &'a str },
    /// A full queue has lost an entry.
    #[non_exhaustive]
    Shed { queue: Queue },
    /// The session cannot go on, since nothing is left to give players bodies.
    Ended,
    /// A mod's call has worked, and would not in Ironlark. Only the `pipit` command hears of it.
    #[doc(hidden)]
    #[non_exhaustive]
    Unportable { call: &'a str, cause: &'a str },
}

impl<'a> Event<'a> {
    /// The mod's id if these are a mod's words, and `host` if they are the host's.
    pub fn speaker(&self) -> &'a str {
        self.mod_id.filter(|_| matches!(self.kind, EventKind::Log { .. })).unwrap_or("host")
    }

    /// Whether it belongs in a log that shows the host from `level` up. A mod's own lines always do,
    /// since the mod has chosen its level itself.
    pub fn is_shown(&self, level: Level) -> bool {
        self.level >= level || matches!(self.kind, EventKind::Log { .. })
    }

    /// What happened, in words. It can hold a mod's text as it is, so [escape](Escaped) it before it
    /// reaches a terminal.
    pub fn text(&self) -> impl fmt::Display {
        fmt::from_fn(|f| self.describe(f))
    }
}

impl fmt::Display for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (level, realm, text) = (self.level.name(), Escaped(self.realm), Escaped(self.text()));
        write!(f, "{:<5} {level:<5} {} {realm} {text}", self.tick, self.speaker())
    }
}

impl EventKind<'_> {
    /// Its name in JSON, such as `hook-started`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Log { .. } => "log",
            Self::Notice { .. } => "notice",
            Self::Skipped { .. } => "skipped",
            Self::Failed { .. } => "failed",
            Self::Joined { .. } => "joined",
            Self::Left { .. } => "left",
            Self::HookStarted { .. } => "hook-started",
            Self::HookPaused { .. } => "hook-paused",
            Self::Queued { .. } => "queued",
            Self::HookFinished { .. } => "hook-finished",
            Self::Raised { .. } => "raised",
            Self::Requested { .. } => "requested",
            Self::Answered { .. } => "answered",
            Self::Input { .. } => "input",
            Self::Overlay { .. } => "overlay",
            Self::Sound { .. } => "sound",
            Self::Spawned { .. } => "spawned",
            Self::Despawned { .. } => "despawned",
            Self::Possessed { .. } => "possessed",
            Self::Written { .. } => "written",
            Self::Pressed { .. } => "pressed",
            Self::Contact { .. } => "contact",
            Self::Hint { .. } => "hint",
            Self::Refused { .. } => "refused",
            Self::Shed { .. } => "shed",
            Self::Unportable { .. } => "unportable",
            Self::Ended => "ended",
        }
    }
}

impl Level {
    /// Its name, in lowercase.
    pub fn name(self) -> &'static str {
        match self {
            Self::Trace => "trace",
            Self::Debug => "debug",
            Self::Info => "info",
            Self::Warn => "warn",
            Self::Error => "error",
        }
    }
}

impl Realm<'_> {
    /// Which halves run in it.
    pub fn side(self) -> Side {
        if self == Self::Server { Side::Server } else { Side::Client }
    }
}

impl fmt::Display for Realm<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Server => f.write_str("server"),
            Self::Client { name, .. } => write!(f, "client:{name}"),
        }
    }
}
