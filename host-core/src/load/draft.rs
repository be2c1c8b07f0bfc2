//! A session while it loads.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::fmt;

use pipit_interp::room::NoRoom;

use super::assets::{AssetPiece, Pending};
use super::fitting::Fitting;
use super::pool::Transients;
use super::remote::Remote;
use crate::base::{MemorySum, ModId};
use crate::catalog::Catalog;
use crate::content::{Diagnostic, Installed};
use crate::contract::Programs;
use crate::event::transcript::{Emitter, Origin, Transcript};
use crate::event::{EventKind, Level};
use crate::options::Options;
use crate::platform::Services;
use crate::realm::HalfReport;
use crate::run::State;
use crate::save::ModPrint;

/// What has been read so far.
pub(super) struct Draft {
    pub(super) options: Options,
    /// The ids of the mods that are installed, until they have been read.
    pub(super) found: Vec<String>,
    /// As they were read until the set is enabled, and in load order from then on.
    pub(super) mods: Vec<Installed>,
    pub(super) skipped: Vec<String>,
    pub(super) gamemode: Option<String>,
    /// The mod whose map has loaded.
    pub(super) map: Option<String>,
    /// Which of `mods` were admitted, by [`ModId`].
    pub(super) admitted: Vec<usize>,
    /// In all the mods that have been read.
    pub(super) declarations: usize,
    pub(super) maps_refused: usize,
    /// Each with its mod's place in `mods`.
    pub(super) assets: Vec<(usize, AssetPiece)>,
    pub(super) pending: Pending,
    pub(super) transients: Transients,
    pub(super) fitting: Fitting,
    /// This and the next three go into `state` when that is built.
    pub(super) catalog: Catalog,
    pub(super) programs: Programs,
    pub(super) reports: Vec<HalfReport>,
    pub(super) transcript: Transcript,
    pub(super) state: Option<Box<State>>,
    pub(super) sum: MemorySum,
    pub(super) remote: Remote,
    /// In a session that can be saved, those of the mods so far.
    pub(super) prints: Vec<ModPrint>,
    /// A save will take the place of the server halves, so they are only measured.
    pub(super) is_resuming: bool,
}

impl Draft {
    pub(super) fn new(mut options: Options) -> Self {
        let ceiling = &mut options.limits.half_memory_bytes_max;
        *ceiling = options.config.memory_bytes_max.map_or(*ceiling, |chosen| chosen.min(*ceiling));
        Self {
            found: Vec::new(),
            mods: Vec::new(),
            skipped: Vec::new(),
            gamemode: None,
            map: None,
            admitted: Vec::new(),
            declarations: 0,
            maps_refused: 0,
            assets: Vec::new(),
            pending: Pending::default(),
            transients: Transients::default(),
            fitting: Fitting::default(),
            catalog: Catalog::new(options.limits, options.seed),
            programs: Programs::default(),
            reports: Vec::new(),
            transcript: Transcript::default(),
            state: None,
            sum: MemorySum::new(),
            remote: Remote::default(),
            prints: Vec::new(),
            is_resuming: false,
            options,
        }
    }

    /// More than a piece takes for names, lists and messages. Whatever grows with a file asks for its own.
    pub(super) fn bookkeeping_bytes(&self) -> usize {
        const PER_MOD: usize = 2 << 10;
        const PER_DECLARATION: usize = 1 << 10;
        self.mods.len() * PER_MOD + self.declarations * PER_DECLARATION
    }

    /// Wherever it is by now.
    pub(super) fn catalog(&self) -> &Catalog {
        self.state.as_ref().map_or(&self.catalog, |state| &state.catalog)
    }

    pub(super) fn state(&mut self) -> &mut State {
        self.state.as_mut().expect("only the steps after `build` ask for it")
    }

    pub(super) fn installed(&self, admitted: ModId) -> &Installed {
        &self.mods[self.admitted[usize::from(admitted.0)]]
    }

    pub(super) fn out<'a>(&'a mut self, services: &'a mut Services<'_>) -> Emitter<'a> {
        Emitter { log: services.log, transcript: &mut self.transcript, tick: 0 }
    }

    pub(super) fn warn(&mut self, services: &mut Services<'_>, message: fmt::Arguments<'_>) {
        self.out(services).notice(Level::Warn, Origin::HOST, message);
    }

    /// Leaves a mod out, unless it is the heap that has failed.
    pub(super) fn skip(
        &mut self,
        services: &mut Services<'_>,
        id: Option<&str>,
        cause: &Diagnostic,
    ) -> Result<(), NoRoom> {
        cause.no_room.map_or(Ok(()), Err)?;
        let origin = Origin { mod_id: id, ..Origin::HOST };
        self.out(services).emit(
            Level::Error,
            origin,
            EventKind::Skipped { cause: format_args!("{cause}") },
        );
        self.skipped.push(id.unwrap_or(&cause.path).into());
        Ok(())
    }
}
