//! Where events go.

use super::Event;

/// Hears everything that a session does, in order.
///
/// An event borrows from the session and from the guest that caused it, and formats without
/// allocating. Most are of [`Level::Trace`](crate::Level::Trace), so ask [`Event::is_shown`] first.
///
/// ```
/// use pipit_core::{Event, Level, platform::Log};
///
/// struct Console;
///
/// impl Log for Console {
///     fn event(&mut self, event: &Event<'_>) {
///         if event.is_shown(Level::Info) {
///             println!("{event}");
///         }
///     }
/// }
/// ```
pub trait Log {
    /// Takes one event.
    fn event(&mut self, event: &Event<'_>);
}

/// Sends each event to the `log` crate, under the target `pipit`.
#[cfg(feature = "log")]
#[derive(Debug, Default, Clone, Copy)]
pub struct LogFacade;

#[cfg(feature = "log")]
impl Log for LogFacade {
    fn event(&mut self, event: &Event<'_>) {
        use super::Level;
        let level = match event.level {
            Level::Trace => log::Level::Trace,
            Level::Debug => log::Level::Debug,
            Level::Info => log::Level::Info,
            Level::Warn => log::Level::Warn,
            Level::Error => log::Level::Error,
        };
        log::log!(target: "pipit", level, "{event}");
    }
}

/// Sends each event to `defmt`.
#[cfg(feature = "defmt")]
#[derive(Debug, Default, Clone, Copy)]
pub struct DefmtFacade;

#[cfg(feature = "defmt")]
impl Log for DefmtFacade {
    fn event(&mut self, event: &Event<'_>) {
        use super::Level;
        let line = defmt::Display2Format(event);
        match event.level {
            Level::Trace => defmt::trace!("{}", line),
            Level::Debug => defmt::debug!("{}", line),
            Level::Info => defmt::info!("{}", line),
            Level::Warn => defmt::warn!("{}", line),
            Level::Error => defmt::error!("{}", line),
        }
    }
}
