//! What a port chooses before a session loads.

use alloc::{string::String, vec, vec::Vec};

use crate::base::Limits;
use crate::content::{Config, Diagnostic};
use crate::net::Role;
use crate::platform::Content;

/// What a session is loaded from, besides its content.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// What it may take.
    pub limits: Limits,
    /// What its operator chose.
    pub config: Config,
    /// Where its random bytes and event ids come from.
    pub seed: u64,
    /// The mods that load first, whatever the configuration lists, if they are installed.
    pub baseline: Vec<String>,
    /// Whether it hosts or joins. A joiner takes its mods, map and seed from its host.
    #[cfg(feature = "net")]
    pub role: Role,
    /// Whether it can be [saved](crate::Session::save). The load then hashes the content, and the
    /// session takes a little more memory. It plays the same.
    #[cfg(feature = "save")]
    pub is_savable: bool,
    #[cfg(feature = "probes")]
    #[doc(hidden)]
    pub probe: Option<alloc::sync::Arc<dyn crate::platform::probe::Probe>>,
}

impl Options {
    /// The options of `pipit run`: the content's `config/server.toml` if it has one, Ironlark's own
    /// baseline, and seed 0.
    pub fn read(content: &dyn Content, limits: Limits) -> Result<Self, Diagnostic> {
        Ok(Self { config: Config::read(content, &limits)?, ..Self::new(limits) })
    }

    /// The same with no configuration, whatever the content holds: every installed mod is enabled.
    pub fn new(limits: Limits) -> Self {
        let baseline = vec!["ironlark:badgrass".into(), "ironlark:freeroam".into()];
        Self {
            limits,
            config: Config::default(),
            seed: 0,
            baseline,
            #[cfg(feature = "net")]
            role: Role::Alone,
            #[cfg(feature = "save")]
            is_savable: false,
            #[cfg(feature = "probes")]
            probe: None,
        }
    }

    pub(crate) fn is_savable(&self) -> bool {
        cfg_select! {
            feature = "save" => self.is_savable,
            _ => false,
        }
    }

    pub(crate) fn make_savable(&mut self) {
        #[cfg(feature = "save")]
        {
            self.is_savable = true;
        }
    }

    pub(crate) fn role(&self) -> &Role {
        cfg_select! {
            feature = "net" => &self.role,
            _ => &Role::Alone,
        }
    }

    pub(crate) fn set_role(&mut self, role: Role) {
        cfg_select! {
            feature = "net" => self.role = role,
            _ => drop(role),
        }
    }

    /// A joiner's configuration is replaced by what its host announces.
    pub(crate) fn role_and_config(&mut self) -> (&Role, &mut Config) {
        cfg_select! {
            feature = "net" => (&self.role, &mut self.config),
            _ => (&Role::Alone, &mut self.config),
        }
    }
}
