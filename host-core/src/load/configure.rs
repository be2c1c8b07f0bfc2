//! Applies the configuration, and decides what concerns several mods, once it is known which
//! of them are admitted.

use alloc::{string::String, vec, vec::Vec};

use super::draft::Draft;
use super::steps::Outcome;
use crate::base::{ModId, Side};
use crate::content::{Config, Grant, Verb};
use crate::platform::Services;

impl Draft {
    pub(super) fn configure(&mut self, services: &mut Services<'_>) -> Outcome {
        let config = self.options.config.clone();
        self.catalog.gamemode = self.gamemode.as_ref().and_then(|id| self.catalog.find_mod(id));
        self.catalog.gains = if config.is_audio_enabled { config.gains } else { [0.0; 4] };
        let ceiling = self.catalog.limits.half_memory_bytes_max;
        if let Some(mb) = config.memory_bytes_max.filter(|&it| it > ceiling).map(|it| it >> 20) {
            let cause = format_args!("but under these limits a half gets {ceiling} bytes");
            self.warn(services, format_args!("`memory_mb` is {mb}, {cause}"));
        }
        self.warn_of_the_missing(services);
        self.give_body_rows(services);
        self.number_grants(services, &config);
        self.warn_of_unknown_hooks(services, &config);
        Ok(())
    }

    /// After the order is fixed, a mod can still be skipped for an asset or passed over as gamemode.
    fn warn_of_the_missing(&mut self, services: &mut Services<'_>) {
        if let Some(id) = self.gamemode.clone().filter(|_| self.catalog.gamemode.is_none()) {
            self.warn(services, format_args!("there is no gamemode, since {id} was skipped"));
        }
        for index in self.admitted.clone() {
            let needs = &self.mods[index].manifest.needs;
            let Some((need, _)) = needs.iter().find(|it| self.catalog.find_mod(&it.0).is_none())
            else {
                continue;
            };
            let (id, need) = (self.mods[index].id.clone(), need.clone());
            self.warn(services, format_args!("{id} runs without {need}, which it needs"));
        }
    }

    fn give_body_rows(&mut self, services: &mut Services<'_>) {
        for owner in (0..self.admitted.len() as u16).map(ModId) {
            if !self.installed(owner).manifest.wants_body_label {
                continue;
            }
            let holder = *self.catalog.label_holder.get_or_insert(owner);
            if holder != owner {
                let [holder, loser] = [holder, owner].map(|it| self.catalog[it].id.clone());
                self.warn(
                    services,
                    format_args!(
                        "{loser} does not get the body row `label`, because {holder} holds it"
                    ),
                );
            }
        }
    }

    fn number_grants(&mut self, services: &mut Services<'_>, config: &Config) {
        for Grant { to, verbs, over } in config.grants.iter().cloned() {
            let find = |id: String| self.catalog.find_mod(&id).ok_or(id);
            match find(to).and_then(|to| Ok(Grant { to, verbs, over: over.map(find).transpose()? }))
            {
                Ok(grant) => self.catalog.grants.push(grant),
                Err(id) => self.warn(
                    services,
                    format_args!("a grant names {id}, which is not in this session"),
                ),
            }
        }
        let of_the_role = |to| Grant { to, verbs: vec![Verb::Read, Verb::Remove], over: None };
        self.catalog.grants.extend(self.catalog.gamemode.map(of_the_role));
    }

    fn warn_of_unknown_hooks(&mut self, services: &mut Services<'_>, config: &Config) {
        for (id, hooks) in &config.disabled_hooks {
            let installed = self.mods.iter().find(|it| it.id == *id);
            let client =
                installed.and_then(|it| it.manifest.halves[Side::Client as usize].as_ref());
            let known: Vec<_> =
                client.iter().flat_map(|half| &half.inputs).map(|(name, _)| name.clone()).collect();
            for hook in hooks.iter().filter(|hook| !known.contains(hook)) {
                let cause = format_args!("which is not an input hook of {id} in this session");
                self.warn(services, format_args!("`disabled-hooks` names `{hook}`, {cause}"));
            }
        }
    }
}
