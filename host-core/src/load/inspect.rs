//! Looks at one mod by itself, and goes on past each fault to find the rest.
//!
//! It is for Pipit's own tools, and no part of the stable interface.

use alloc::{format, vec::Vec};

use super::clear;
use super::program::{Unfit, explain, load_component};
use crate::content::{Faults, Installed, find_half, find_sound};
use crate::document::Parsed;
use crate::platform::{AssetError, Content, Platform, SceneId, Services};
use crate::revision::Revision;
use crate::{Diagnostic, Hook, Limits, Side, legacy};

pub use crate::content::{check_mod_id, folder_of, half_file, list_mods, mod_id};

/// Inspection of one mod stops at the fault after these.
const FAULTS_MAX: usize = 100;

/// One mod, as far as it could be read, and what is wrong with it.
pub struct Inspection {
    installed: Option<Installed>,
    faults: Faults,
    advice: Vec<Diagnostic>,
    limits: Limits,
}

impl Inspection {
    /// Reads the manifest, the schema and the `map.toml` of a mod.
    pub fn new(content: &dyn Content, id: &str, limits: &Limits) -> Self {
        let mut faults = Faults::up_to(FAULTS_MAX);
        let read = Installed::read_past(content, id, limits, &mut faults);
        let installed = read.map_err(|last| faults.found.push(last)).ok();
        let advice = installed.iter().flat_map(legacy::advise_on_layout).collect();
        Self { installed, faults, advice, limits: *limits }
    }

    /// Goes on to each sound, scene and half that those name. Nothing is instantiated.
    pub fn deepen(&mut self, platform: &mut dyn Platform) {
        let Self { installed: Some(installed), faults, advice, limits } = self else { return };
        let services = &mut platform.services();
        let outcome = assets(services, installed, limits, faults).and_then(|()| {
            Side::BOTH.into_iter().try_for_each(|side| {
                let outcome = linking(services.content, installed, side, limits, faults, advice);
                faults.past(outcome).map(drop)
            })
        });
        faults.found.extend(outcome.err());
        clear(services);
    }

    /// What has been found so far.
    pub fn faults(&self) -> &[Diagnostic] {
        &self.faults.found
    }

    /// What to change in a mod of the earlier contract, to move it to the current one.
    pub fn advice(&self) -> &[Diagnostic] {
        &self.advice
    }

    /// The halves to build: those that the manifest declares, or in an addon those with sources.
    pub fn sides(&self, content: &dyn Content) -> impl Iterator<Item = Side> {
        let is_built = move |it: &Installed, side: Side| match it.addon_file {
            None => it.manifest.halves[side as usize].is_some(),
            Some(_) => content.size(&format!("{}/{side}/Cargo.toml", it.folder)).is_ok(),
        };
        Side::BOTH
            .into_iter()
            .filter(move |&side| self.installed.iter().any(|it| is_built(it, side)))
    }

    /// Whether it can be the gamemode.
    pub fn is_gamemode(&self) -> bool {
        self.installed.as_ref().is_some_and(|it| it.manifest.is_gamemode)
    }

    /// Whether it can be the map.
    pub fn is_map(&self) -> bool {
        self.installed.as_ref().is_some_and(|it| it.map.is_some())
    }
}

fn assets(
    services: &mut Services<'_>,
    Installed { folder, manifest, map, .. }: &Installed,
    limits: &Limits,
    faults: &mut Faults,
) -> Parsed<()> {
    let Services { content, physics, .. } = services;
    for name in &manifest.sounds {
        faults.past(find_sound(*content, folder, name))?;
    }
    let at = |path: &str, outcome: Result<(), AssetError>| {
        outcome.map_err(|cause| Diagnostic::new(path, cause))
    };
    at(folder, physics.open(&crate::world::capacity(limits, 0)))?;
    if let Some(path) = map.as_ref().map(|map| format!("{folder}/{}", map.gltf)) {
        faults.past(at(&path, physics.load_map(Some(&path), *content)))?;
    }
    let mut next = SceneId(0);
    for path in manifest.scenes().into_iter().map(|file| format!("{folder}/{file}")) {
        let loaded = faults.past(at(&path, physics.load_scene(next, &path, *content)))?;
        next.0 += u32::from(loaded.is_some());
    }
    Ok(())
}

fn linking(
    content: &dyn Content,
    installed: &Installed,
    side: Side,
    limits: &Limits,
    faults: &mut Faults,
    advice: &mut Vec<Diagnostic>,
) -> Parsed<()> {
    let Some(path) = find_half(content, installed, side, &mut drop)? else { return Ok(()) };
    let component = load_component(content, limits, 1, &path).map_err(|unfit| match unfit {
        Unfit::File(cause) => cause,
        Unfit::Heap(no_room) => Diagnostic::new(&path, no_room),
    })?;
    let revision = <dyn Revision>::of(&component, side, installed);
    advice.extend(legacy::advise_on_half(&component, side, &path));
    let (host, hooks) =
        (revision.offered_to(side), revision.route(installed, side, &component).hooks);
    let routed = Hook::ALL.into_iter().filter(|&hook| hooks.has(hook));
    let unexported = routed.filter_map(|hook| revision.find_export(&component, side, hook).err());
    let errors = component.link_errors(&host).chain(unexported);
    for error in errors {
        // Each function of an interface that is not offered gives the same one.
        let fault = Diagnostic::new(&path, explain(&error, revision, side));
        if !faults.found.contains(&fault) {
            faults.past::<()>(Err(fault))?;
        }
    }
    Ok(())
}
