//! Playing a scenario on the engine's own platform.

use core::mem::MaybeUninit;

use pipit_core::Session;
use pipit_core::platform::Platform;

use crate::host::{PipitHost, Stage, enter};
use crate::status::{Error, PipitStatus, Result};

/// A session's scenario, if it has one. It must hear every event, so each call goes through it.
#[derive(Default)]
pub(crate) struct Script {
    #[cfg(feature = "scenarios")]
    driver: Option<pipit_reference::Driver>,
}

#[cfg(feature = "scenarios")]
impl Script {
    /// `remote` has a host's players who join from elsewhere, or a joiner's own.
    pub(crate) fn new(
        file: &[u8],
        _remote: &[alloc::string::String],
        _is_joiner: bool,
    ) -> Result<Self> {
        use pipit_reference::{Driver, Scenario};
        let scenario =
            Scenario::parse("the scenario", file).map_err(pipit_core::LoadError::from)?;
        #[allow(unused_mut, reason = "only a scenario across machines changes it")]
        let mut driver = Driver::strict(scenario);
        #[cfg(feature = "net")]
        match _remote {
            [] => {}
            [own, ..] if _is_joiner => driver.play_part(own),
            all => driver.delegate_players(all.iter().map(|it| &**it)),
        }
        Ok(Self { driver: Some(driver) })
    }

    pub(crate) fn watch<T>(
        &mut self,
        port: &mut dyn Platform,
        call: impl FnOnce(&mut dyn Platform) -> T,
    ) -> T {
        match &mut self.driver {
            Some(driver) => call(&mut driver.watching(port)),
            None => call(port),
        }
    }

    pub(crate) fn adopt_players(&mut self, session: &Session) {
        self.driver.iter_mut().for_each(|driver| driver.adopt_players(session));
    }

    fn advance(&mut self, session: &mut Session, port: &mut dyn Platform) -> Result<bool> {
        let driver =
            self.driver.as_mut().ok_or(Error::State("the session was loaded with no scenario"))?;
        Ok(driver.advance(session, port)?)
    }
}

#[cfg(not(feature = "scenarios"))]
impl Script {
    pub(crate) fn new(_: &[u8], _: &[alloc::string::String], _: bool) -> Result<Self> {
        Err(Error::Lacks("scenarios"))
    }

    pub(crate) fn watch<T>(
        &mut self,
        port: &mut dyn Platform,
        call: impl FnOnce(&mut dyn Platform) -> T,
    ) -> T {
        call(port)
    }

    pub(crate) fn adopt_players(&mut self, _: &Session) {}

    fn advance(&mut self, _: &mut Session, _: &mut dyn Platform) -> Result<bool> {
        Err(Error::Lacks("scenarios"))
    }
}

/// Does the steps of the options' scenario that are due. Call it before each pipit_step, for as long as
/// it sets `goes_on`. A step that fails, or a half that fails unexpected, gives PIPIT_STATUS_REFUSED.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn pipit_scenario_advance(
    host: Option<&PipitHost>,
    goes_on: Option<&mut MaybeUninit<bool>>,
) -> PipitStatus {
    enter(host, |stage| {
        let goes_on = goes_on.ok_or(Error::Null("goes_on"))?.write(false);
        let Stage::Playing(session, port, script) = stage else { return Err(Error::NO_SESSION) };
        *goes_on = script.advance(session, &mut **port)?;
        port.take_complaint()
    })
}
