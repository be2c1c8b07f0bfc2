//! What a host says of its session, which a joiner adopts or refuses.

use alloc::{format, string::String, vec::Vec};

use pipit_interp::room::ensure_room;
use serde::{Deserialize, Serialize};

use super::parting::Parting;
use super::wire;
use crate::base::Limits;

/// A host's mods in load order, its map, and the sizes that its world and payloads can reach.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Announcement {
    pub(crate) seed: u64,
    pub(crate) tick_rate: u32,
    pub(crate) sizes: Sizes,
    pub(crate) map: Option<String>,
    pub(crate) mods: Vec<Offer>,
    /// As it came to a joiner, for its recording.
    #[serde(skip)]
    pub(crate) bytes: Vec<u8>,
}

impl Announcement {
    pub(crate) fn read(bytes: Vec<u8>) -> Result<Self, Parting> {
        /// The most memory that one byte of it turns into.
        const GROWTH_MAX: usize = 64;
        ensure_room(bytes.len().saturating_mul(GROWTH_MAX)).map_err(|_| Parting::Oversized)?;
        let read: Self = wire::take(&mut bytes.as_slice())?;
        Ok(Self { bytes, ..read })
    }
}

/// One mod of a session.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub(crate) id: String,
    pub(crate) version: String,
    pub(crate) fingerprint: Fingerprint,
    /// Only its map is in the session, so nothing of it is numbered.
    pub(crate) is_skipped: bool,
    /// Only its file may tell, and a joiner need not have that.
    pub(crate) has_server_half: bool,
    pub(crate) disabled_hooks: Vec<String>,
}

/// Hashes of what two machines must agree on. A joiner needs no server half, and can do without a sound.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    pub(crate) manifest: Option<u64>,
    pub(crate) protocol: Option<u64>,
    pub(crate) client_half: Option<u64>,
    pub(crate) map: Option<u64>,
    /// `None` where they are not files, as in an engine that cooks them.
    pub(crate) models: Option<u64>,
}

impl Fingerprint {
    pub(crate) fn differences(&self, other: &Self) -> impl Iterator<Item = &'static str> {
        // A game may have its own client half, or its own form of the models.
        let differ =
            |own: Option<u64>, theirs| own.zip(theirs).is_some_and(|(a, b): (u64, u64)| a != b);
        let parts = [
            ("`mod.toml`", self.manifest != other.manifest),
            ("signals and requests", self.protocol != other.protocol),
            ("client half", differ(self.client_half, other.client_half)),
            ("`map.toml`", self.map != other.map),
            ("models", differ(self.models, other.models)),
        ];
        parts.into_iter().filter_map(|(part, differs)| differs.then_some(part))
    }
}

/// The limits that say how much a host can send.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Sizes([u32; 6]);

impl Sizes {
    fn fields(limits: &mut Limits) -> [(&'static str, &mut u32); 6] {
        [
            ("players_max", &mut limits.players_max),
            ("payload_bytes_max", &mut limits.payload_bytes_max),
            ("newest_payload_bytes_max", &mut limits.newest_payload_bytes_max),
            ("entities_max", &mut limits.entities_max),
            ("entities_per_mod_max", &mut limits.entities_per_mod_max),
            ("bodies_per_mod_max", &mut limits.bodies_per_mod_max),
        ]
    }

    pub(crate) fn of(mut limits: Limits) -> Self {
        Self(Self::fields(&mut limits).map(|(_, size)| *size))
    }

    /// Lowers a joiner's limits to these. An error names those that are lower already.
    pub(crate) fn adopt(self, limits: &mut Limits) -> Result<(), String> {
        let mut excess = Vec::new();
        for ((name, own), size) in Self::fields(limits).into_iter().zip(self.0) {
            excess.extend((size > *own).then(|| format!("`{name}` {size} against {own}")));
            *own = size.min(*own);
        }
        if excess.is_empty() {
            return Ok(());
        }
        let excess = excess.join(", ");
        Err(format!("the host's limits are higher ({excess}), so host with this machine's profile"))
    }
}
