//! What a menu of mods shows, before any is loaded.

use alloc::{format, string::String, string::ToString, vec::Vec};

use crate::base::{Control, Limits, Side};
use crate::content::{Diagnostic, Findings, Installed, find_half, list_mods};
use crate::platform::{Platform, Services, ensure_room};

/// A mod's list stops at the fault after these.
const FAULTS_MAX: usize = 16;

/// A mod in the content. Its text is its author's, so [escape](crate::Escaped) it where that matters.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ModInfo {
    /// As [`Config::mods`](crate::Config::mods) takes it. Of a folder that is no mod, it is the path.
    pub id: String,
    /// From its manifest. It means nothing if that has a fault.
    pub version: String,
    /// From its manifest, or empty.
    pub description: String,
    /// The id of each mod that it needs, and the versions that will do.
    pub needs: Vec<(String, String)>,
    /// The name of each input hook as [`Session::rebind`](crate::Session::rebind) takes it, and its controls.
    pub input_hooks: Vec<(String, Vec<Control>)>,
    /// Whether it can be the gamemode.
    pub is_gamemode: bool,
    /// Whether it can be the map.
    pub is_map: bool,
    /// Faults in its manifest and schema, halves that are missing, and needs that are not met. Only a
    /// load looks inside its halves, models and sounds.
    pub faults: Vec<Diagnostic>,
}

impl ModInfo {
    /// Reads every mod's text files, in the order of their folders.
    pub fn list(platform: &mut dyn Platform, limits: &Limits) -> Result<Vec<Self>, Diagnostic> {
        let services = &platform.services();
        let mut mods = Vec::new();
        for found in list_mods(services.content, limits)? {
            make_room(2 * mods.len() * size_of::<(Self, Option<Installed>)>())?;
            let (info, installed) = match found {
                Ok(id) => Self::read(services, id, limits)?,
                Err(fault) => (
                    Self { id: fault.path.clone(), faults: [fault].into(), ..Self::default() },
                    None,
                ),
            };
            if let Some(fault) = info.faults.iter().find(|it| it.no_room.is_some()) {
                return Err(fault.clone());
            }
            mods.push((info, installed));
        }
        for index in 0..mods.len() {
            let Some(Installed { folder, manifest, .. }) = &mods[index].1 else { continue };
            let unmet = manifest.needs.iter().filter_map(|(id, wanted)| {
                let found = mods.iter().flat_map(|it| &it.1).find(|it| it.id == *id);
                let cause = match found.map(|it| &it.manifest.version) {
                    Some(version) if wanted.matches(version) => return None,
                    Some(version) => format!("it needs {id} {wanted}, and {version} is installed"),
                    None => format!("it needs {id} {wanted}, which is not installed"),
                };
                Some(Diagnostic::new(folder, cause))
            });
            make_room(manifest.needs.len() << 10)?;
            let unmet: Vec<_> = unmet.take(FAULTS_MAX).collect();
            mods[index].0.faults.extend(unmet);
        }
        make_room(mods.len() * size_of::<Self>())?;
        Ok(mods.into_iter().map(|it| it.0).collect())
    }

    fn read(
        services: &Services<'_>,
        id: String,
        limits: &Limits,
    ) -> Result<(Self, Option<Installed>), Diagnostic> {
        let mut findings = Findings::up_to(FAULTS_MAX);
        let read = Installed::read_past(services.content, &id, limits, &mut findings);
        let mut info = Self { id, faults: findings.found, ..Self::default() };
        let Ok(mut installed) = read.map_err(|last| info.faults.push(*last)) else {
            return Ok((info, None));
        };
        make_room(installed.declarations() << 10)?;
        for side in Side::BOTH.into_iter().filter(|&it| !services.supplies(&info.id, it)) {
            info.faults.extend(find_half(services.content, &installed, side, &mut drop).err());
        }
        let manifest = &mut installed.manifest;
        let inputs = manifest.halves.iter().flatten().flat_map(|half| &half.inputs);
        info.input_hooks.extend(inputs.map(|(name, bound)| {
            let controls = Control::all().filter(|&it| bound.meets([it].into_iter().collect()));
            (format!("{}/hook/{name}", info.id), controls.collect())
        }));
        info.needs.extend(manifest.needs.iter().map(|(id, it)| (id.clone(), it.to_string())));
        info.version = manifest.version.to_string();
        info.description = core::mem::take(&mut manifest.description);
        (info.is_gamemode, info.is_map) = (manifest.is_gamemode, installed.map.is_some());
        Ok((info, Some(installed)))
    }
}

fn make_room(bytes: usize) -> Result<(), Diagnostic> {
    ensure_room(bytes).map_err(|no_room| Diagnostic::unread("workshop", no_room))
}
