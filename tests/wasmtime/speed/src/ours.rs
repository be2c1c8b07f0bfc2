//! A whole session of Pipit's, on the reference platform.

use pipit_core::platform::Log;
use pipit_core::{Event, EventKind, Level, Limits, Loader, Options, Session};
use pipit_reference::{MemoryContent, Reference};
use pipit_tests::{Mod, Workshop};

use crate::cast::Actor;
use crate::{FUEL, Runtime, Said};

/// What a session is loaded from.
#[derive(Clone)]
pub struct Stage {
    content: MemoryContent,
    /// The handheld profile, with room for more mods and players.
    pub limits: Limits,
    /// How many join.
    pub players: u32,
}

impl Stage {
    /// With one player if a mod has a client half.
    pub fn new(cast: &[Actor]) -> Self {
        let players = cast.iter().any(|it| it.client.is_some()).into();
        Self { players, ..Self::of(cast.iter().map(Actor::as_mod)) }
    }

    pub(crate) fn of(mods: impl IntoIterator<Item = Mod>) -> Self {
        let mut limits = Limits::HANDHELD;
        (limits.mods_max, limits.pool_bytes) = (2000, 8 << 30);
        Self { content: Workshop::of(mods).content, limits, players: 0 }
    }

    /// With too little for Rust's stack, which is then cut.
    pub fn cramped(mut self) -> Self {
        self.limits.half_memory_bytes_max = 1 << 20;
        self
    }

    /// Loads the session, runs every `init`, and lets the players in.
    pub fn start(mut self) -> Ours {
        self.limits.players_max = self.limits.players_max.max(self.players);
        let mut platform = Reference::new(self.content, Said::default(), &self.limits);
        let mut session = Loader::new(Options::new(self.limits)).finish(&mut platform).unwrap();
        session.run(&mut platform, FUEL);
        assert!(session.is_ready());
        for _ in 0..self.players {
            session.join(&mut platform, "ada", None).unwrap();
        }
        // A client half takes its first tick on the one after its player has arrived.
        for _ in 0..self.players.div_ceil(Limits::ROSTER_CHANGES_PER_TICK_MAX as u32) {
            session.step(&mut platform, FUEL);
        }
        Ours { session, platform }
    }
}

pub struct Ours {
    pub session: Session,
    platform: Reference<MemoryContent, Said>,
}

impl Runtime for Ours {
    fn step(&mut self) {
        assert!(self.session.step(&mut self.platform, FUEL).is_idle);
    }

    fn said(&mut self) -> Said {
        *self.platform.log()
    }
}

impl Log for Said {
    fn event(&mut self, event: &Event<'_>) {
        assert!(event.level < Level::Warn, "{event}");
        if let EventKind::Log { text, .. } = event.kind {
            self.add(text.as_bytes());
        }
    }
}
