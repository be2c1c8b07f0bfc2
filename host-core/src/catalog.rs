//! What a session knows once it has loaded, and never changes: its mods, their code, and the number
//! of every name.

use alloc::{format, string::String, vec::Vec};
use core::ops::Index;

use foldhash::fast::FixedState;
use hashbrown::HashMap;
use pipit_interp::{Export, Linked};

use crate::content::{Audience, Grant, Replication, SpawnPoint};
use crate::control::Controls;
use crate::hook::Hooks;
use crate::interfaces::{HANDLES_KEPT_FREE, Handler};
use crate::math::Rgba;
use crate::platform::{Bus, Collider, Look, SceneId, SoundId};
use crate::revision::Revision;
use crate::text::append;
use crate::{Hook, Limits, Side};

/// A mod's place in the load order, which is also its source id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ModId(pub(crate) u16);

#[derive(Default)]
pub(crate) struct Catalog {
    pub(crate) limits: Limits,
    pub(crate) seed: u64,
    /// How many players can have their client realm on this machine.
    pub(crate) realms_max: u32,
    pub(crate) mods: Vec<Mod>,
    /// The halves that loaded, by [`Side`], in load order.
    pub(crate) programs: [Vec<Program>; 2],
    /// Indices of the client programs, by mod id.
    pub(crate) overlay_order: Vec<u16>,
    mod_ids: HashMap<String, ModId, FixedState>,
    /// A full name to its index in the table of its kind.
    names: HashMap<String, u32, FixedState>,
    pub(crate) signals: Vec<Declared<Signal>>,
    pub(crate) requests: Vec<Declared<Request>>,
    pub(crate) sounds: Vec<Declared<Sound>>,
    pub(crate) archetypes: Vec<Declared<Archetype>>,
    pub(crate) gamemode: Option<ModId>,
    /// The mod that may label any player's body.
    pub(crate) label_holder: Option<ModId>,
    pub(crate) grants: Vec<Grant<ModId>>,
    pub(crate) spawn_points: Vec<SpawnPoint>,
    /// By [`Bus`]. All are zero if audio is off.
    pub(crate) gains: [f32; Bus::ALL.len()],
}

pub(crate) struct Mod {
    pub(crate) id: String,
    /// The index of its server program.
    pub(crate) server: Option<u16>,
    pub(crate) is_muted: bool,
}

/// A half's code, which each realm that runs it instantiates.
pub(crate) struct Program {
    pub(crate) owner: ModId,
    pub(crate) revision: &'static dyn Revision,
    pub(crate) linked: Linked<Handler>,
    /// By [`Hook`], for those that can be called.
    pub(crate) exports: [Option<Export>; Hook::ALL.len()],
    pub(crate) hooks: Hooks,
    pub(crate) inputs: Vec<InputHook>,
    pub(crate) uses: Uses,
    /// Its row among the session's reports.
    pub(crate) report: usize,
}

/// What a half imports. It is given memory for nothing else.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Uses {
    pub(crate) signals: bool,
    pub(crate) requests: bool,
    pub(crate) overlay: bool,
    pub(crate) streams: bool,
    pub(crate) entities: bool,
    pub(crate) entity_handles: bool,
    pub(crate) ids: bool,
    pub(crate) fields: bool,
}

impl Uses {
    /// The size of its handle table.
    pub(crate) fn handles_max(self, limits: &Limits) -> u32 {
        HANDLES_KEPT_FREE + if self.entity_handles { limits.handles_max } else { 0 }
    }
}

pub(crate) struct InputHook {
    pub(crate) name: String,
    pub(crate) default_bindings: Controls,
    pub(crate) is_disabled: bool,
}

pub(crate) struct Declared<T> {
    /// `author:mod/kind/name`.
    pub(crate) name: String,
    pub(crate) owner: ModId,
    /// What a payload may have beyond the limit, for a name that travels with it.
    pub(crate) envelope_bytes: u32,
    pub(crate) facts: T,
}

pub(crate) struct Request {
    /// The mods that are asked, in load order, until one says yes.
    pub(crate) answerers: Vec<ModId>,
}

#[derive(Clone, Copy)]
pub(crate) struct Signal {
    pub(crate) audience: Audience,
    pub(crate) keeps_newest: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Sound {
    /// `None` on a joiner that could not load it.
    pub(crate) id: Option<SoundId>,
    /// How long it plays.
    pub(crate) ticks: u64,
}

pub(crate) struct Archetype {
    pub(crate) look: Look,
    pub(crate) scene: Option<SceneId>,
    /// The colour that it starts with, or `None` if it has no mesh.
    pub(crate) color: Option<Rgba>,
    pub(crate) collider: Option<Collider>,
    pub(crate) is_pressable: bool,
    #[cfg_attr(not(feature = "net"), expect(dead_code))]
    pub(crate) replication: Replication,
}

/// The kinds of name that a mod can ask for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NameKind {
    Signal,
    Request,
    Sound,
    Archetype,
}

impl NameKind {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Signal => "signal",
            Self::Request => "request",
            Self::Sound => "sound",
            Self::Archetype => "archetype",
        }
    }
}

impl Catalog {
    pub(crate) fn add_mod(&mut self, id: String, is_muted: bool) -> ModId {
        let index = ModId(self.mods.len() as u16);
        self.mod_ids.insert(id.clone(), index);
        self.mods.push(Mod { id, server: None, is_muted });
        index
    }

    /// Numbers a name, for an entry that the caller appends to the table of its kind.
    pub(crate) fn declare<T>(
        &mut self,
        owner: ModId,
        kind: NameKind,
        name: &str,
        facts: T,
    ) -> Declared<T> {
        let index = match kind {
            NameKind::Signal => self.signals.len(),
            NameKind::Request => self.requests.len(),
            NameKind::Sound => self.sounds.len(),
            NameKind::Archetype => self.archetypes.len(),
        };
        let name = format!("{}/{}/{name}", self[owner].id, kind.word());
        self.names.insert(name.clone(), index as u32);
        Declared { name, owner, envelope_bytes: 0, facts }
    }

    /// A name without `:` is the caller's own.
    pub(crate) fn resolve(&self, caller: ModId, kind: NameKind, name: &str) -> Option<u32> {
        if name.contains(':') {
            return self
                .names
                .get(name)
                .copied()
                .filter(|_| name.rsplit('/').nth(1) == Some(kind.word()));
        }
        let mut full = heapless::String::<{ 2 * Limits::NAME_BYTES_MAX }>::new();
        append(&mut full, format_args!("{}/{}/{name}", self[caller].id, kind.word()));
        self.names.get(full.as_str()).copied()
    }

    pub(crate) fn find_mod(&self, id: &str) -> Option<ModId> {
        self.mod_ids.get(id).copied()
    }

    pub(crate) fn programs(&self, side: Side) -> &[Program] {
        &self.programs[side as usize]
    }
}

impl Index<ModId> for Catalog {
    type Output = Mod;

    fn index(&self, id: ModId) -> &Mod {
        &self.mods[usize::from(id.0)]
    }
}
