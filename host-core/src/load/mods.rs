//! Finds the mods, reads them, and decides which are enabled and in what order.

use alloc::{format, string::String, vec::Vec};

use super::draft::Draft;
use super::error::LoadError;
use super::steps::Outcome;
use crate::content::{Installed, enable, list_mods};
use crate::event::Level;
use crate::event::transcript::Origin;
use crate::platform::{Services, ensure_room};

impl Draft {
    pub(super) fn scan(&mut self, services: &mut Services<'_>) -> Outcome {
        // A heap without this could not hold the pool, and would have every mod skipped instead.
        ensure_room(self.options.limits.pool_bytes.min(1 << 20) as usize)?;
        if let Some(field) = self.options.limits.unusable_field() {
            return Err(LoadError::Limits(field));
        }
        for found in list_mods(services.content, &self.options.limits)? {
            match found {
                Ok(id) => self.found.push(id),
                Err(cause) => self.skip(services, None, &cause)?,
            }
        }
        Ok(())
    }

    pub(super) fn read(&mut self, services: &mut Services<'_>, index: usize) -> Outcome {
        let id = &self.found[index].clone();
        if self.is_joiner() {
            return Ok(self.read_announced(services, id)?);
        }
        match Installed::read(services.content, id, &self.options.limits) {
            Ok(installed) => {
                self.declarations += installed.declarations();
                self.mods.push(installed);
                Ok(())
            }
            Err(cause) => Ok(self.skip(services, Some(id), &cause)?),
        }
    }

    pub(super) fn enable(&mut self, services: &mut Services<'_>) -> Outcome {
        self.found = Vec::new();
        let passed_over =
            if self.is_joiner() { self.adopt().map(|()| Vec::new())? } else { self.choose()? };
        self.log_order(services);
        for id in &passed_over {
            let message = format_args!("{id} is not loaded, because another mod is the gamemode");
            self.out(services).notice(Level::Info, Origin::server(id), message);
        }
        self.list_assets();
        Ok(())
    }

    /// Follows the configuration, and gives the gamemodes that it passes over.
    fn choose(&mut self) -> Result<Vec<String>, LoadError> {
        let (mut installed, options) = (core::mem::take(&mut self.mods), &self.options);
        installed.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        let enabled = enable(installed, &self.skipped, &options.config, &options.baseline);
        let enabled = enabled.map_err(LoadError::Violations)?;
        (self.mods, self.gamemode) = (enabled.mods, enabled.gamemode);
        Ok(enabled.passed_over)
    }

    fn log_order(&mut self, services: &mut Services<'_>) {
        let order: Vec<_> =
            self.mods.iter().map(|it| format!("{}@{}", it.id, it.manifest.version)).collect();
        let order = if order.is_empty() { "no mods".into() } else { order.join(", ") };
        self.out(services).notice(Level::Info, Origin::HOST, format_args!("load order: {order}"));
    }
}
