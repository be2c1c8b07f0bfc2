//! The two sides of a mod, and the hooks that the host calls on them.

use core::fmt;

/// One of a mod's two halves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    /// The half that runs on the hosting machine.
    Server,
    /// The half that runs for each player.
    Client,
}

impl Side {
    pub(crate) const BOTH: [Self; 2] = [Self::Server, Self::Client];

    /// `server` or `client`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Server => "server",
            Self::Client => "client",
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A function of a half that the host calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hook {
    /// Runs once, before any other.
    Init,
    /// A player has arrived.
    Join,
    /// A player has gone.
    Leave,
    /// The world has advanced.
    Tick,
    /// A player has pressed one of the mod's entities.
    Interact,
    /// Something has touched one of the mod's entities, or stopped.
    Contact,
    /// A client half has asked something.
    Request,
    /// A signal that the half subscribed to was raised.
    Signal,
    /// A control that is bound to one of the half's input hooks went down or up.
    Input,
    /// No export, and so not among [`all`](Self::all): a task that has outlived its hook goes on.
    Background,
}

impl Hook {
    pub(crate) const ALL: [Self; 9] = [
        Self::Init,
        Self::Join,
        Self::Leave,
        Self::Tick,
        Self::Interact,
        Self::Contact,
        Self::Request,
        Self::Signal,
        Self::Input,
    ];

    /// Every hook.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.into_iter()
    }

    /// Its name in a manifest and in the SDK.
    pub fn name(self) -> &'static str {
        match self {
            Self::Init => "init",
            Self::Join => "on_join",
            Self::Leave => "on_leave",
            Self::Tick => "on_tick",
            Self::Interact => "on_interact",
            Self::Contact => "on_contact",
            Self::Request => "on_request",
            Self::Signal => "on_signal",
            Self::Input => "on_input",
            Self::Background => "background",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|hook| hook.name() == name)
    }
}

impl fmt::Display for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Any number of hooks.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Hooks(u16);

impl Hooks {
    pub(crate) fn has(self, hook: Hook) -> bool {
        self.0 & 1 << hook as u16 != 0
    }

    pub(crate) fn add(&mut self, hook: Hook) {
        self.0 |= 1 << hook as u16;
    }
}
