//! Loading across machines: a host announces what it has loaded, and a joiner loads just that.

use alloc::{format, string::String, string::ToString, vec::Vec};

use pipit_interp::room::NoRoom;

use super::draft::Draft;
use super::error::LoadError;
use super::fingerprint::fingerprint;
use super::steps::Outcome;
use crate::base::text::Listed;
use crate::base::{Limits, Side};
use crate::content::{Diagnostic, Installed};
use crate::net::{Announcement, IS_BUILT, Offer, Role, Sizes};
use crate::platform::{Services, ensure_room};

#[derive(Default)]
pub(super) struct Remote {
    /// On a host, its mods so far.
    offers: Vec<Offer>,
    /// On a joiner, how its content differs so far.
    differences: Vec<String>,
    /// On a joiner, whether each mod that is numbered has a server half.
    raisers: Vec<bool>,
}

impl Draft {
    pub(super) fn is_networked(&self) -> bool {
        IS_BUILT && !matches!(self.options.role(), Role::Alone)
    }

    pub(super) fn is_joiner(&self) -> bool {
        IS_BUILT && self.announcement().is_some()
    }

    fn announcement(&self) -> Option<&Announcement> {
        if let Role::Joiner(announcement) = self.options.role() { Some(announcement) } else { None }
    }

    fn offer_of(&self, id: &str) -> Option<&Offer> {
        self.announcement()?.mods.iter().find(|offer| offer.id == id)
    }

    /// A joiner reads only the mods that were announced, and compares each with the host's.
    pub(super) fn read_announced(
        &mut self,
        services: &Services<'_>,
        id: &str,
    ) -> Result<(), NoRoom> {
        let Some(offer) = self.offer_of(id) else { return Ok(()) };
        let installed = match Installed::read(services.content, id, &self.options.limits) {
            Ok(installed) => installed,
            Err(Diagnostic { no_room: Some(no_room), .. }) => return Err(no_room),
            Err(cause) => {
                self.skipped.push(id.into());
                self.remote.differences.push(format!("`{id}` cannot be read: {cause}"));
                return Ok(());
            }
        };
        let (version, hosts) = (installed.manifest.version.to_string(), &offer.version);
        let parts: Vec<_> = fingerprint(services, &installed, &self.options.limits)?
            .differences(&offer.fingerprint)
            .collect();
        let difference = if version != *hosts {
            Some(format!("`{id}` is {version} here and {hosts} on the host"))
        } else {
            (!parts.is_empty())
                .then(|| format!("`{id}` differs from the host's in its {}", parts.join(", ")))
        };
        self.remote.differences.extend(difference);
        self.declarations += installed.declarations();
        self.mods.push(installed);
        Ok(())
    }

    /// Takes the host's set, order, map and sizes in place of the configuration's.
    pub(super) fn adopt(&mut self) -> Outcome {
        let (Role::Joiner(host), config) = self.options.role_and_config() else { return Ok(()) };
        let (mut differences, mut found) =
            (core::mem::take(&mut self.remote.differences), core::mem::take(&mut self.mods));
        // The lines that name what is missing, and the error that joins them.
        ensure_room(host.mods.iter().map(|it| 256 + 8 * (it.id.len() + it.version.len())).sum())?;
        for Offer { id, version, .. } in &host.mods {
            match found.iter().position(|installed| installed.id == *id) {
                Some(index) => self.mods.push(found.swap_remove(index)),
                None if self.skipped.contains(id) => {}
                None => differences.push(format!("`{id}` {version} is not installed")),
            }
        }
        let limits = &mut self.catalog.limits;
        if host.tick_rate != limits.tick_rate {
            let (own, hosts) = (limits.tick_rate, host.tick_rate);
            differences.push(format!("`tick_rate` is {own} here and {hosts} on the host"));
        }
        differences.extend(host.sizes.adopt(limits).err());
        if !differences.is_empty() {
            return Err(LoadError::Differences(differences));
        }

        (self.catalog.seed, self.catalog.realms_max) = (host.seed, 1);
        (config.map, config.grants, config.disabled_hooks) =
            (host.map.clone(), Vec::new(), Vec::new());
        for (installed, offer) in self.mods.iter_mut().zip(&host.mods) {
            installed.map.take_if(|_| host.map.as_ref() != Some(&offer.id));
            config.disabled_hooks.push((offer.id.clone(), offer.disabled_hooks.clone()));
            installed.manifest.halves[Side::Server as usize] =
                offer.has_server_half.then(Default::default);
            if offer.is_skipped {
                self.skipped.push(offer.id.clone());
            } else {
                self.remote.raisers.push(offer.has_server_half);
            }
        }
        Ok(())
    }

    /// A host notes a mod for its announcement, once it knows whether the mod is in.
    pub(super) fn offer(&mut self, services: &Services<'_>, index: usize) -> Result<(), NoRoom> {
        let installed = &self.mods[index];
        let is_skipped = self.admitted.last() != Some(&index);
        if !IS_BUILT || !matches!(self.options.role(), Role::Host) {
            return Ok(());
        }
        let disabled = self.options.config.disabled_hooks.iter().filter(|it| it.0 == installed.id);
        self.remote.offers.push(Offer {
            id: installed.id.clone(),
            version: installed.manifest.version.to_string(),
            fingerprint: fingerprint(services, installed, &self.options.limits)?,
            is_skipped,
            has_server_half: installed.manifest.halves[Side::Server as usize].is_some(),
            disabled_hooks: disabled.flat_map(|it| it.1.clone()).collect(),
        });
        Ok(())
    }

    /// Takes the memory for every connection that the session can have.
    pub(super) fn connect(&mut self, _: &mut Services<'_>) -> Outcome {
        if !self.is_networked() {
            return Ok(());
        }
        // The boxes and the message that follow cannot be refused.
        ensure_room(self.skipped.len() * Limits::NAME_BYTES_MAX)?;
        let (limits, Remote { offers, raisers, .. }) =
            (self.catalog().limits, core::mem::take(&mut self.remote));
        if !self.is_joiner() {
            let (seed, tick_rate, map) = (self.options.seed, limits.tick_rate, self.map.take());
            let announcement = Announcement {
                seed,
                tick_rate,
                sizes: Sizes::of(limits),
                map,
                mods: offers,
                bytes: Vec::new(),
            };
            return Ok(self.state().open_to_peers(&announcement)?);
        } else if self.admitted.len() != raisers.len() {
            let cause = format!("the models of {} do not load here", Listed(self.skipped.iter()));
            return Err(LoadError::Differences([cause].into()));
        }
        Ok(self.state().open_to_host(&raisers)?)
    }
}
