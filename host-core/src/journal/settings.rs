//! A session's options as entries, and back. Limits go by name, so that more can be added.

use alloc::{vec, vec::Vec};

use super::Entries;
use super::entry::{Entry, Setting};
use crate::base::Limits;
use crate::content::{Grant, Verb};
use crate::net::wire::VERSION;
use crate::net::{Announcement, IS_BUILT, Role};
use crate::options::Options;

const VERBS: [Verb; 3] = [Verb::Read, Verb::Write, Verb::Remove];

macro_rules! limits_by_name {
    ($($field:ident),*) => {
        pub(crate) fn each_limit(limits: &Limits, mut visit: impl FnMut(&'static str, u64)) {
            // With no `..`, a new field cannot be forgotten here.
            // The header names the fuel model.
            let Limits { $($field,)* fuel_model: _, #[cfg(feature = "probes")] probes: _ } = *limits;
            $(visit(stringify!($field), $field.into());)*
        }

        pub(crate) fn set_limit(limits: &mut Limits, name: &str, value: u64) {
            $(if name == stringify!($field) {
                limits.$field = value as _;
            })*
        }
    };
}

limits_by_name! {
    tick_rate, step_fuel, slice_fuel, call_fuel_max, piece_fuel_max, memory_bytes_max, pool_bytes,
    half_memory_bytes_max, stack_bytes, call_depth_max, players_max, mods_max, component_bytes_max,
    definitions_max, text_file_bytes_max, schema_bytes_max, scene_bytes_max, triangles_max,
    payload_bytes_max, newest_payload_bytes_max, arena_share_bytes, handles_max, entities_max,
    entities_per_mod_max, bodies_per_mod_max, fields_per_mod_max, contacts_max,
    peer_backlog_bytes, cut_stack_bytes
}

/// All that bears on gameplay. `memory_mb` is in the limits by now.
pub(crate) fn each(options: &Options, mut visit: impl FnMut(Setting<'_>)) {
    let Options {
        limits,
        config,
        seed,
        baseline,
        #[cfg(feature = "net")]
            role: _,
        #[cfg(feature = "save")]
            is_savable: _,
        #[cfg(feature = "probes")]
            probe: _,
    } = options;
    each_limit(limits, |name, value| visit(Setting::Limit(name, value)));
    visit(Setting::Seed(*seed));
    match options.role() {
        Role::Host if IS_BUILT => visit(Setting::Role { protocol: VERSION, announcement: None }),
        Role::Joiner(it) if IS_BUILT => {
            visit(Setting::Role { protocol: VERSION, announcement: Some(&it.bytes) })
        }
        _ => {}
    }
    baseline.iter().for_each(|id| visit(Setting::Baseline(id)));
    if let Some(mods) = &config.mods {
        visit(Setting::ListsMods);
        mods.iter().for_each(|id| visit(Setting::Mod(id)));
    }
    config.gamemode.iter().for_each(|id| visit(Setting::Gamemode(id)));
    config.map.iter().for_each(|id| visit(Setting::Map(id)));
    visit(Setting::Audio { is_enabled: config.is_audio_enabled, gains: config.gains });
    config.muted_mods.iter().for_each(|id| visit(Setting::Muted(id)));
    for (id, hooks) in &config.disabled_hooks {
        hooks.iter().for_each(|hook| visit(Setting::DisabledHook(id, hook)));
    }
    for Grant { to, verbs, over } in &config.grants {
        let read_write_remove = VERBS.map(|verb| verbs.contains(&verb));
        visit(Setting::Grant { to, read_write_remove, over: over.as_deref() });
    }
}

/// `None` if this build cannot take that role.
pub(super) fn role(protocol: u8, announcement: Option<&[u8]>) -> Option<Role> {
    match announcement {
        _ if !IS_BUILT || protocol != VERSION => None,
        Some(bytes) => Announcement::read(bytes.into()).ok().map(Role::Joiner),
        None => Some(Role::Host),
    }
}

pub(crate) fn options(entries: Entries<'_>) -> Options {
    // A recording that does not name this limit was made with every memory as it was linked.
    let limits = Limits { cut_stack_bytes: 0, ..Limits::DESKTOP };
    let mut options = Options { baseline: Vec::new(), ..Options::new(limits) };
    for entry in entries {
        let (Entry::Setting(setting), config) = (entry, &mut options.config) else { break };
        match setting {
            Setting::Limit(name, value) => set_limit(&mut options.limits, name, value),
            Setting::LacksContent => {}
            Setting::Seed(seed) => options.seed = seed,
            Setting::Role { protocol, announcement } => {
                options.set_role(role(protocol, announcement).unwrap_or_default())
            }
            Setting::Baseline(id) => options.baseline.push(id.into()),
            Setting::ListsMods => config.mods = Some(Vec::new()),
            Setting::Mod(id) => config.mods.get_or_insert_default().push(id.into()),
            Setting::Gamemode(id) => config.gamemode = Some(id.into()),
            Setting::Map(id) => config.map = Some(id.into()),
            Setting::Audio { is_enabled, gains } => {
                (config.is_audio_enabled, config.gains) = (is_enabled, gains)
            }
            Setting::Muted(id) => config.muted_mods.push(id.into()),
            Setting::DisabledHook(id, hook) => {
                config.disabled_hooks.push((id.into(), vec![hook.into()]))
            }
            Setting::Grant { to, read_write_remove, over } => {
                let verbs = VERBS.into_iter().zip(read_write_remove);
                let verbs = verbs.filter_map(|(verb, is_granted)| is_granted.then_some(verb));
                let over = over.map(Into::into);
                config.grants.push(Grant { to: to.into(), verbs: verbs.collect(), over });
            }
        }
    }
    options
}
