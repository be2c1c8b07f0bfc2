//! What a session knows once it has loaded, and never changes: its mods, their halves, and the
//! number of every name. It is data only.

use alloc::{format, string::String, vec::Vec};
use core::ops::Index;

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use crate::base::math::Rgba;
use crate::base::text::append;
use crate::base::{Bus, Controls, HalfId, Hooks, Limits, ModId, Refusal, Side, refusal, refuse};
use crate::content::{Audience, Grant, Replication, SpawnPoint};
use crate::event::transcript::Origin;
use crate::platform::{Capacity, Collider, HAS_GAME, Look, SceneId, SoundId};

pub(crate) struct Catalog {
    pub(crate) limits: Limits,
    pub(crate) seed: u64,
    /// How many players can have their client realm on this machine.
    pub(crate) realms_max: u32,
    /// What the physics was opened with. The core shares contacts out by the same numbers.
    pub(crate) capacity: Capacity,
    pub(crate) arena_share: ShareSize,
    pub(crate) mods: Vec<Mod>,
    /// The halves that loaded, by [`Side`], in load order.
    halves: [Vec<HalfFacts>; 2],
    /// Indices of the client halves, by mod id.
    pub(crate) overlay_order: Vec<u16>,
    mod_ids: HashMap<String, ModId, FixedState>,
    /// A full name to its index in the table of its kind.
    names: HashMap<String, u32, FixedState>,
    pub(crate) signals: Vec<Declared<SignalFacts>>,
    pub(crate) requests: Vec<Declared<RequestFacts>>,
    pub(crate) sounds: Vec<Declared<SoundFacts>>,
    pub(crate) archetypes: Vec<Declared<ArchetypeFacts>>,
    pub(crate) gamemode: Option<ModId>,
    /// The mod that may label any player's body.
    pub(crate) label_holder: Option<ModId>,
    pub(crate) grants: Vec<Grant<ModId>>,
    pub(crate) spawn_points: Vec<SpawnPoint>,
    /// By [`Bus`]. All are zero if audio is off.
    pub(crate) gains: [f32; Bus::ALL.len()],
}

/// How many bytes of an arena one raiser can have.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ShareSize {
    /// Whatever the others do.
    pub(crate) own: u32,
    /// While the common part lasts.
    pub(crate) max: u32,
    /// The common part is enough for this many raisers of a realm to have their `max`.
    pub(crate) at_max_at_once: u32,
}

impl ShareSize {
    /// With no common part.
    pub(crate) fn whole(bytes: u32) -> Self {
        Self { own: bytes, max: bytes, at_max_at_once: 2 }
    }
}

pub(crate) struct Mod {
    pub(crate) id: String,
    pub(crate) version: String,
    /// The index of its server half.
    pub(crate) server: Option<u16>,
    pub(crate) is_muted: bool,
    /// Those of its needs that are in the session.
    pub(crate) needs: Vec<ModId>,
}

impl Mod {
    /// Where an event about it comes from, unless it is of a player's realm.
    #[inline]
    pub(crate) fn origin(&self) -> Origin<'_> {
        Origin { mod_version: Some(&self.version), ..Origin::server(&self.id) }
    }
}

/// A half that has loaded. Each realm of its side has an instance of it.
pub(crate) struct HalfFacts {
    pub(crate) owner: ModId,
    pub(crate) hooks: Hooks,
    pub(crate) inputs: Vec<InputHook>,
    /// Whether its input hooks hear a control go up.
    pub(crate) hears_releases: bool,
    pub(crate) uses: Uses,
    /// The game supplies it, so it has no guest.
    pub(crate) is_games: bool,
    /// What a guest's memories start with.
    pub(crate) memory_bytes: u64,
    /// Its row among the session's reports.
    pub(crate) report: usize,
}

/// What a half imports. It is given memory for nothing else.
#[derive(Debug, Clone, Copy, Default)]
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

pub(crate) struct RequestFacts {
    /// The mods that are asked, in load order, until one says yes.
    pub(crate) answerers: Vec<ModId>,
}

#[derive(Clone, Copy)]
pub(crate) struct SignalFacts {
    pub(crate) audience: Audience,
    pub(crate) keeps_newest: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct SoundFacts {
    /// `None` on a joiner that could not load it.
    pub(crate) id: Option<SoundId>,
    /// How long it plays.
    pub(crate) ticks: u64,
}

pub(crate) struct ArchetypeFacts {
    pub(crate) look: Look,
    pub(crate) scene: Option<SceneId>,
    /// The colour that it starts with, or `None` if it has no mesh.
    pub(crate) color: Option<Rgba>,
    pub(crate) collider: Option<Collider>,
    pub(crate) is_pressable: bool,

    pub(crate) replication: Replication,
}

impl ArchetypeFacts {
    pub(crate) fn reports_contacts(&self) -> bool {
        self.collider.is_some_and(|collider| collider.reports_contacts)
    }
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
    /// That of a session with no mods yet.
    pub(crate) fn new(limits: Limits, seed: u64) -> Self {
        Self {
            limits,
            seed,
            realms_max: limits.players_max,
            capacity: Capacity::of(&limits, 0),
            arena_share: ShareSize::whole(limits.arena_share_bytes),
            mods: Vec::new(),
            halves: Default::default(),
            overlay_order: Vec::new(),
            mod_ids: HashMap::default(),
            names: HashMap::default(),
            signals: Vec::new(),
            requests: Vec::new(),
            sounds: Vec::new(),
            archetypes: Vec::new(),
            gamemode: None,
            label_holder: None,
            grants: Vec::new(),
            spawn_points: Vec::new(),
            gains: Default::default(),
        }
    }

    pub(crate) fn add_mod(
        &mut self,
        (id, version): (String, String),
        is_muted: bool,
        needs: Vec<ModId>,
    ) -> ModId {
        let index = ModId(self.mods.len() as u16);
        self.mod_ids.insert(id.clone(), index);
        self.mods.push(Mod { id, version, server: None, is_muted, needs });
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

    /// The same, for a mod that is told why there is none.
    pub(crate) fn find_name(
        &self,
        caller: ModId,
        kind: NameKind,
        name: &str,
    ) -> Result<u32, Refusal> {
        let whose = if name.contains(':') { "any enabled mod" } else { &self[caller].id };
        self.resolve(caller, kind, name).ok_or_else(|| {
            refusal!(Unresolved, "`{name}` is not a {} that {whose} declares", kind.word())
        })
    }

    pub(crate) fn find_mod(&self, id: &str) -> Option<ModId> {
        self.mod_ids.get(id).copied()
    }

    pub(crate) fn add_half(&mut self, side: Side, facts: HalfFacts) {
        let index = self.halves(side).len() as u16;
        match side {
            Side::Server => self.mods[usize::from(facts.owner.0)].server = Some(index),
            Side::Client => {
                let id_of = |other: u16| &self[self.halves(side)[usize::from(other)].owner].id;
                let place =
                    self.overlay_order.partition_point(|&it| *id_of(it) < self[facts.owner].id);
                self.overlay_order.insert(place, index);
            }
        }
        self.halves[side as usize].push(facts);
    }

    pub(crate) fn halves(&self, side: Side) -> &[HalfFacts] {
        &self.halves[side as usize]
    }

    /// How many instances of halves there are with every seat taken.
    pub(crate) fn instances_max(&self) -> usize {
        self.halves(Side::Server).len()
            + self.limits.players_max as usize * self.halves(Side::Client).len()
    }

    /// The longest payload that a half of the game's can be lent, or 0 if there is no such half.
    pub(crate) fn games_payload_bytes(&self) -> usize {
        let Limits { payload_bytes_max, newest_payload_bytes_max, .. } = self.limits;
        let has_any = HAS_GAME && self.halves.iter().flatten().any(|it| it.is_games);
        if has_any { payload_bytes_max.max(newest_payload_bytes_max) as usize } else { 0 }
    }

    /// The id of the mod that a half belongs to.
    #[inline]
    pub(crate) fn mod_id(&self, half: HalfId) -> &str {
        &self[self[half].owner].id
    }

    /// A signal that halves on `side` can hear or raise.
    pub(crate) fn signal(&self, side: Side, id: u32) -> Result<&Declared<SignalFacts>, Refusal> {
        let signal = self.signals.get(id as usize);
        let signal = signal.ok_or_else(|| refusal!(Unresolved, "no signal has the id {id}"))?;
        match (signal.facts.audience, side) {
            (Audience::ServerMods, Side::Client) | (Audience::ClientMods, Side::Server) => {
                refuse!(
                    Unresolved,
                    "`{}` is a signal of the other realm's bus, not of the {side} realm's",
                    signal.name
                )
            }
            _ => Ok(signal),
        }
    }
}

impl Index<ModId> for Catalog {
    type Output = Mod;

    fn index(&self, id: ModId) -> &Mod {
        &self.mods[usize::from(id.0)]
    }
}

impl Index<HalfId> for Catalog {
    type Output = HalfFacts;

    #[inline]
    fn index(&self, id: HalfId) -> &HalfFacts {
        &self.halves(id.realm.side())[usize::from(id.index)]
    }
}
