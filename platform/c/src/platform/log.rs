//! Events, as lines of text for the engine.

use alloc::{boxed::Box, vec};
use core::ffi::{c_char, c_void};

use pipit_core::platform::{Log, ensure_room};
use pipit_core::{Escaped, Event, EventKind, Level, Limits, Realm};

use crate::abi::{self, Growable, Text, call};
use crate::players::PipitPlayer;
use crate::status::Result;

pub(super) const LEVELS: [Level; 5] =
    [Level::Trace, Level::Debug, Level::Info, Level::Warn, Level::Error];
const LINE_BYTES_MAX: usize = Limits::LOG_LINE_BYTES_MAX + 1;

/// How much an event matters.
#[repr(u32)]
pub(crate) enum PipitLevel {
    /// Every hook and every movement.
    Trace = 0,
    /// Traffic between halves, and changes to the world.
    Debug,
    /// What a player would notice.
    Info,
    /// Something was refused, shed or probably not meant.
    Warn,
    /// A mod or a half stopped working.
    Error,
}

/// One thing that happened.
#[repr(C)]
pub(crate) struct PipitEvent {
    size: usize,
    /// One line of at most 8 KiB, with control characters escaped.
    text: *const c_char,
    /// The mod that it is from or about, or null.
    mod_id: *const c_char,
    /// Loading happens at tick 0.
    tick: u64,
    /// Whose client halves it happened in, or 0 for the server.
    player: PipitPlayer,
    level: PipitLevel,
    /// The words are the mod's own, and not the host's.
    is_from_mod: bool,
    /// What happened, as JSON names it: "log", "failed", "joined", "shed" and so on.
    kind: *const c_char,
    /// The version of `mod_id`, or null.
    mod_version: *const c_char,
}

/// Hears what a session does, in order.
#[repr(C)]
pub(crate) struct PipitLog {
    size: usize,
    user: *mut c_void,
    event: Option<extern "C" fn(user: *mut c_void, event: &PipitEvent)>,
    /// A PipitLevel. The host's events below it are not even put into words, and most are traces. A
    /// mod's own lines always come.
    level_min: u32,
}

// SAFETY: it starts with its size, and zero is null.
unsafe impl Growable for PipitLog {}

pub(crate) struct Logger {
    log: PipitLog,
    level_min: Level,
    /// It is too long for the stack of a call from deep inside the interpreter.
    line: Box<[u8]>,
}

impl Logger {
    pub(crate) fn new(log: PipitLog) -> Result<Self> {
        ensure_room(LINE_BYTES_MAX)?;
        let level_min = abi::choose(&LEVELS, log.level_min, "log.level_min")?;
        let line = vec![0; log.event.map_or(0, |_| LINE_BYTES_MAX)].into();
        Ok(Self { log, level_min, line })
    }
}

impl Log for Logger {
    fn event(&mut self, event: &Event<'_>) {
        if !event.is_shown(self.level_min) || self.log.event.is_none() {
            return;
        }
        let [mod_id, mod_version] = [event.mod_id, event.mod_version].map(|it| it.map(Text::new));
        let kind = Text::<32>::of(event.kind.name());
        let event = PipitEvent {
            size: size_of::<PipitEvent>(),
            text: abi::write_text(&mut self.line, Escaped(event.text())),
            mod_id: Text::or_null(&mod_id),
            tick: event.tick,
            player: match event.realm {
                Realm::Client { player, .. } => player.0,
                Realm::Server => 0,
            },
            level: match event.level {
                Level::Trace => PipitLevel::Trace,
                Level::Debug => PipitLevel::Debug,
                Level::Info => PipitLevel::Info,
                Level::Warn => PipitLevel::Warn,
                Level::Error => PipitLevel::Error,
            },
            is_from_mod: matches!(event.kind, EventKind::Log { .. }),
            kind: kind.as_ptr(),
            mod_version: Text::or_null(&mod_version),
        };
        call!(self.log, event(&event));
    }
}
