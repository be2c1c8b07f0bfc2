//! The mods of a session while it loads: found, read, enabled and put in order.

use alloc::{string::String, vec::Vec};
use core::fmt;

use super::assets::Pending;
use super::{LoadError, Options, Piece};
use crate::catalog::Catalog;
use crate::content::{Installed, enable, list_mods};
use crate::platform::{NoRoom, Services};
use crate::session::State;
use crate::transcript::{Emitter, Origin, Transcript};
use crate::{Diagnostic, EventKind, HalfReport, Level, Session, Side};

/// What has been read so far.
pub(super) struct Draft {
    pub(super) options: Options,
    /// Sorted by id until the set is enabled, and in load order from then on.
    pub(super) mods: Vec<Installed>,
    pub(super) skipped: Vec<String>,
    pub(super) gamemode: Option<String>,
    /// The mod whose map has loaded.
    pub(super) map: Option<String>,
    /// Which of `mods` were admitted, by [`ModId`](crate::catalog::ModId).
    pub(super) admitted: Vec<usize>,
    /// In all the mods that have been read.
    pub(super) declarations: usize,
    pub(super) pending: Pending,
    pub(super) catalog: Catalog,
    pub(super) reports: Vec<HalfReport>,
    transcript: Transcript,
    #[cfg(feature = "net")]
    pub(super) remote: super::remote::Remote,
}

impl Draft {
    pub(super) fn new(mut options: Options) -> Self {
        let ceiling = &mut options.limits.half_memory_bytes_max;
        *ceiling = options.config.memory_bytes_max.map_or(*ceiling, |chosen| chosen.min(*ceiling));
        let mut catalog = Catalog::default();
        (catalog.limits, catalog.seed) = (options.limits, options.seed);
        catalog.realms_max = options.limits.players_max;
        Self {
            options,
            mods: Vec::new(),
            skipped: Vec::new(),
            gamemode: None,
            map: None,
            admitted: Vec::new(),
            declarations: 0,
            pending: Pending::default(),
            catalog,
            reports: Vec::new(),
            transcript: Transcript::default(),
            #[cfg(feature = "net")]
            remote: Default::default(),
        }
    }

    /// More than a piece takes for names, lists and messages. Whatever grows with a file asks for its own.
    pub(super) fn bookkeeping_bytes(&self, piece: &Piece) -> usize {
        const PER_MOD: usize = 2 << 10;
        const PER_DECLARATION: usize = 1 << 10;
        match piece {
            // A heap without this could not hold the pool, and would have every mod skipped instead.
            Piece::Scan => self.options.limits.pool_bytes.min(1 << 20) as usize,
            Piece::Boot(_) | Piece::Weigh(_) | Piece::WeighRealm => 0,
            _ => self.mods.len() * PER_MOD + self.declarations * PER_DECLARATION,
        }
    }

    pub(super) fn is_joiner(&self) -> bool {
        cfg_select! {
        feature = "net" => self.announcement().is_some(),
        _ => false,
        }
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

    pub(super) fn scan(&mut self, services: &mut Services<'_>) -> Result<Vec<String>, LoadError> {
        if let Some(field) = self.options.limits.unusable_field() {
            return Err(LoadError::Limits(field));
        }
        let mut ids = Vec::new();
        for found in list_mods(services.content, &self.options.limits)? {
            match found {
                Ok(id) => ids.push(id),
                Err(cause) => self.skip(services, None, &cause)?,
            }
        }
        Ok(ids)
    }

    pub(super) fn read(&mut self, services: &mut Services<'_>, id: &str) -> Result<(), NoRoom> {
        #[cfg(feature = "net")]
        if self.is_joiner() {
            return self.read_announced(services.content, id);
        }
        match Installed::read(services.content, id, &self.options.limits) {
            Ok(installed) => {
                self.declarations += installed.declarations();
                self.mods.push(installed);
                Ok(())
            }
            Err(cause) => self.skip(services, Some(id), &cause),
        }
    }

    pub(super) fn enable(&mut self, services: &mut Services<'_>) -> Result<(), LoadError> {
        #[cfg(feature = "net")]
        if self.is_joiner() {
            return self.adopt(services);
        }
        let mut installed = core::mem::take(&mut self.mods);
        installed.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        let enabled =
            enable(installed, &self.skipped, &self.options.config, &self.options.baseline)
                .map_err(LoadError::Violations)?;
        (self.mods, self.gamemode) = (enabled.mods, enabled.gamemode);
        self.log_order(services);
        for id in &enabled.passed_over {
            self.out(services).notice(
                Level::Info,
                Origin::server(id),
                format_args!("{id} is not loaded, because another mod is the gamemode"),
            );
        }
        Ok(())
    }

    pub(super) fn log_order(&mut self, services: &mut Services<'_>) {
        let order: Vec<_> = self
            .mods
            .iter()
            .map(|it| alloc::format!("{}@{}", it.id, it.manifest.version))
            .collect();
        let order = if order.is_empty() { "no mods".into() } else { order.join(", ") };
        self.out(services).notice(Level::Info, Origin::HOST, format_args!("load order: {order}"));
    }

    pub(super) fn server_count(&self) -> u32 {
        self.mods.iter().filter(|it| it.manifest.halves[Side::Server as usize].is_some()).count()
            as u32
    }

    pub(super) fn build(&mut self) -> Result<Session, NoRoom> {
        let mut catalog = core::mem::take(&mut self.catalog);
        let mut order: Vec<_> = (0..catalog.programs(Side::Client).len() as u16).collect();
        order.sort_unstable_by_key(|&index| {
            &catalog[catalog.programs(Side::Client)[usize::from(index)].owner].id
        });
        catalog.overlay_order = order;
        self.mods = Vec::new();
        let state = State::new(&catalog, core::mem::take(&mut self.reports))?;
        Ok(Session::new(
            catalog,
            state,
            core::mem::take(&mut self.transcript),
            core::mem::take(&mut self.skipped),
        ))
    }
}
