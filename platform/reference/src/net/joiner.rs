//! A whole machine that joins a session: it greets the host, loads, enters and plays.

use alloc::string::String;

use pipit_core::net::{Greeting, Parting, Role};
use pipit_core::platform::{Content, Log, PeerId, Transport};
use pipit_core::{JoinError, LoadError, Loader, Options, Session};

use super::Connected;
use crate::{Driver, Failure, Reference, Scenario};

/// One player's machine, on the reference platform.
pub struct Joiner<C, L> {
    /// Its platform.
    pub platform: Reference<C, L>,
    /// Its session, once it has loaded.
    pub session: Option<Session>,
    name: String,
    options: Options,
    greeting: Greeting,
    driver: Option<Driver>,
}

/// Why a [`Joiner`] cannot go on.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum JoinerError {
    /// The connection ended, and nobody chose that.
    #[error("{0}")]
    Parted(#[from] Parting),
    /// It cannot load what the host announced.
    #[error("{0}")]
    Load(#[from] LoadError),
    /// Its player cannot enter.
    #[error("{0}")]
    Enter(#[from] JoinError),
    /// A step of its scenario failed.
    #[error("{0}")]
    Scenario(#[from] Failure),
}

impl<C: Content, L: Log> Joiner<C, L> {
    /// A machine whose player enters as soon as it has loaded, and then does nothing.
    pub fn new(content: C, log: L, options: Options, name: &str) -> Self {
        Self::on(Reference::new(content, log, &options.limits), options, name)
    }

    /// The same, on a platform of the caller's.
    #[doc(hidden)]
    pub fn on(platform: Reference<C, L>, options: Options, name: &str) -> Self {
        let greeting = Greeting::new(&options.limits);
        Self { platform, session: None, name: name.into(), options, greeting, driver: None }
    }

    /// Has its player [play their part](Driver::play_part) of a scenario instead.
    pub fn playing(self, scenario: Scenario) -> Self {
        self.driven_by(Driver::new(scenario))
    }

    /// The same, with a driver of the caller's.
    #[doc(hidden)]
    pub fn driven_by(mut self, driver: Driver) -> Self {
        self.driver.insert(driver).play_part(&self.name);
        self
    }

    /// Takes one tick, and gives whether its session goes on. It loads within a single one.
    pub fn step(&mut self, transport: &mut dyn Transport) -> Result<bool, JoinerError> {
        let Some(session) = &mut self.session else {
            return self
                .greet(transport)
                .inspect_err(|_| transport.close(PeerId::HOST))
                .map(|()| true);
        };
        let (platform, fuel) = (&mut self.platform, self.options.limits.step_fuel);
        match &mut self.driver {
            Some(driver) => {
                driver.advance(session, platform)?;
                session.step(&mut Connected(&mut driver.watching(platform), transport), fuel)
            }
            None => session.step(&mut Connected(platform, transport), fuel),
        };
        match session.parting() {
            Some(reason) if session.is_over() && !reason.is_orderly() => Err(reason.into()),
            _ => Ok(!session.is_over()),
        }
    }

    fn greet(&mut self, transport: &mut dyn Transport) -> Result<(), JoinerError> {
        let Some(announcement) = self.greeting.step(transport)? else { return Ok(()) };
        let (platform, mut options) = (&mut self.platform, self.options.clone());
        options.role = Role::Joiner(announcement);
        let loader = Loader::new(options);
        match &mut self.driver {
            Some(driver) => self.session = Some(loader.finish(&mut driver.watching(platform))?),
            None => self.session.insert(loader.finish(platform)?).enter(platform, &self.name)?,
        }
        Ok(())
    }
}
