//! What a session was loaded from, which a save opens with, and how another session differs from it.

use alloc::{format, string::String, vec::Vec};

use pipit_interp::save::Reader;

use crate::base::Limits;
use crate::base::save::{Bits, Got, Put, Writer};
use crate::journal::{each_limit, set_limit};
use crate::net::Fingerprint;

/// A save's own text is quoted up to this, since it can be of any length.
const QUOTED_CHARS_MAX: usize = 128;

pub(crate) struct Identity {
    /// As the port gave them, before the pool was fitted.
    pub(crate) limits: Limits,
    pub(crate) map: Option<String>,
    pub(crate) gamemode: Option<String>,
    /// In load order.
    pub(crate) mods: Vec<ModPrint>,
}

pub(crate) struct ModPrint {
    pub(crate) id: String,
    pub(crate) version: String,
    pub(crate) fingerprint: Fingerprint,
    pub(crate) server_half: Option<u64>,
    /// Of their lengths, which is all that a session knows of them.
    pub(crate) sounds: u64,
}

/// A mod's id, its version, and the hashes of its parts.
type SavedPrint<'a> = (&'a str, &'a str, [Option<Bits>; 7]);

impl ModPrint {
    fn parts(&self) -> [(&'static str, Option<u64>); 7] {
        let Fingerprint { manifest, protocol, client_half, map, models } = self.fingerprint;
        [
            ("`mod.toml`", manifest),
            ("signals and requests", protocol),
            ("server half", self.server_half),
            ("client half", client_half),
            ("`map.toml`", map),
            ("models", models),
            ("sounds", Some(self.sounds)),
        ]
    }

    fn difference(&self, (_, version, hashes): SavedPrint<'_>) -> Option<String> {
        let id = &self.id;
        if version != self.version {
            return Some(format!(
                "`{id}` is {} here and {version:.QUOTED_CHARS_MAX$} in the save",
                self.version
            ));
        }
        let differs = |((part, own), saved): &((&str, Option<u64>), Option<Bits>)| {
            // A game may have its own form of the models.
            *own != saved.map(|it| it.0) && (*part != "models" || own.and(*saved).is_some())
        };
        let ((part, _), _) = self.parts().into_iter().zip(hashes).find(differs)?;
        Some(format!("`{id}` has changed in its {part} since it was saved"))
    }
}

/// Limits go by name, so that more can be added.
impl Put for Identity {
    fn put(&self, to: &mut Writer<'_>) {
        each_limit(&self.limits, |name, value| to.put(Some((name, Bits(value)))));
        to.put(false);
        to.each(&self.mods, |to, it| {
            to.put((&*it.id, &*it.version, it.parts().map(|it| it.1.map(Bits))))
        });
        for role in [&self.map, &self.gamemode] {
            to.put(role.as_deref().unwrap_or_default());
        }
    }
}

impl Identity {
    /// Reads what a save says of the limits, and names the first that differs.
    pub(crate) fn compare_limits<K>(
        limits: &Limits,
        from: &mut Reader<'_, K>,
    ) -> Got<Option<String>> {
        let (saved, mut difference) = (read_limits(*limits, from)?, None);
        each_limit(limits, |name, own| {
            each_limit(&saved, |other, theirs| {
                if name == other && own != theirs {
                    difference.get_or_insert(format!(
                        "the limit `{name}` is {own} here and {theirs} in the save"
                    ));
                }
            })
        });
        Ok(difference)
    }

    /// The same for the content, which follows.
    pub(crate) fn compare_content<K>(&self, from: &mut Reader<'_, K>) -> Got<Option<String>> {
        let (mut own, all) = (self.mods.iter(), from.rest);
        if let Some(id) = ids_from(all).find(|id| self.mods.iter().all(|it| it.id != *id)) {
            return Ok(Some(format!(
                "`{id:.QUOTED_CHARS_MAX$}` is in the save, and not in this session"
            )));
        }
        loop {
            let difference = match (own.next(), read_print(from)?) {
                (None, None) => break,
                (Some(own), Some(saved)) if own.id == saved.0 => own.difference(saved),
                (Some(own), _) if ids_from(all).all(|id| id != own.id) => {
                    Some(format!("`{}` is in this session, and not in the save", own.id))
                }
                (own, saved) => Some(format!(
                    "`{}` has another place in the load order",
                    own.map(|it| &*it.id).or(saved.map(|it| it.0)).unwrap_or_default()
                )),
            };
            if difference.is_some() {
                return Ok(difference);
            }
        }
        for (role, own) in [("map", &self.map), ("gamemode", &self.gamemode)] {
            let [own, saved] = [own.as_deref().unwrap_or_default(), from.text()?]
                .map(|it| if it.is_empty() { "none" } else { it });
            if own != saved {
                return Ok(Some(format!(
                    "the {role} is {own} here and {saved:.QUOTED_CHARS_MAX$} in the save"
                )));
            }
        }
        Ok(None)
    }
}

pub(super) fn limits_in(session: &[u8]) -> Option<Limits> {
    read_limits(Limits::DESKTOP, &mut Reader { rest: session, known: () }).ok()
}

pub(super) fn mod_ids_in(session: &[u8]) -> impl Iterator<Item = &str> {
    let mut from = Reader { rest: session, known: () };
    ids_from(read_limits(Limits::DESKTOP, &mut from).map_or(&[], |_| from.rest))
}

fn ids_from(rest: &[u8]) -> impl Iterator<Item = &str> {
    let mut from = Reader { rest, known: () };
    core::iter::from_fn(move || Some(read_print(&mut from).ok()??.0))
}

/// One that the save does not name stays as it is in `limits`.
fn read_limits<K>(mut limits: Limits, from: &mut Reader<'_, K>) -> Got<Limits> {
    while from.get()? {
        set_limit(&mut limits, from.text()?, from.get::<Bits>()?.0);
    }
    Ok(limits)
}

fn read_print<'a, K>(from: &mut Reader<'a, K>) -> Got<Option<SavedPrint<'a>>> {
    from.get::<bool>()?.then(|| Ok((from.text()?, from.text()?, from.get()?))).transpose()
}
