//! Looks at one mod by itself, and goes on past each fault to find the rest.
//!
//! It is for Pipit's own tools, and no part of the stable interface.

use alloc::{format, string::String, vec::Vec};

use crate::base::math::Vec3;
use crate::base::{Limits, Side};
use crate::content::document::{self, Parsed};
use crate::content::{
    Diagnostic, Findings, Geometry, Installed, Layout, MapFile, SpawnPoint, find_half, find_sound,
};
use crate::contract::{ValidHalf, advise_on_half, advise_on_layout, read_half};
use crate::journal::{each_limit, set_limit};
use crate::platform::{
    AssetError, Capacity, Content, Physics, Platform, Ray, SceneId, Services, SoundInfo, body,
};

pub use crate::content::{
    WavHeader, check_mod_id, folder_of, half_file, is_build_folder, list_mods, mod_id,
};

/// Inspection of one mod stops at the fault after these.
const FAULTS_MAX: usize = 100;

/// One mod, as far as it could be read, and what is wrong with it.
pub struct Inspection {
    installed: Option<Installed>,
    findings: Findings,
    advice: Vec<Diagnostic>,
    limits: Limits,
}

impl Inspection {
    /// Reads the manifest, the schema and the `map.toml` of a mod.
    pub fn new(content: &dyn Content, id: &str, limits: &Limits) -> Self {
        let mut findings = Findings::up_to(FAULTS_MAX);
        let read = Installed::read_past(content, id, limits, &mut findings);
        let installed = read.map_err(|last| findings.found.push(*last)).ok();
        let advice = installed.iter().flat_map(advise_on_layout).collect();
        Self { installed, findings, advice, limits: *limits }
    }

    /// Goes on to each sound, scene and half that those name. Nothing is instantiated.
    pub fn deepen(&mut self, platform: &mut dyn Platform) {
        let Self { installed: Some(installed), findings, advice, limits } = self else { return };
        let services = &mut platform.services();
        let outcome = assets(services, installed, limits, findings, advice).and_then(|()| {
            Side::BOTH.into_iter().try_for_each(|side| {
                let outcome = linking(services.content, installed, side, limits, findings, advice);
                findings.past(outcome).map(drop)
            })
        });
        findings.found.extend(outcome.err().map(Diagnostic::from));
        services.clear();
    }

    /// What has been found so far.
    pub fn faults(&self) -> &[Diagnostic] {
        &self.findings.found
    }

    /// What loads and had better change: a map with no ground, or a mod of the earlier contract.
    pub fn advice(&self) -> &[Diagnostic] {
        &self.advice
    }

    /// The halves to build: those that the manifest declares, or in an addon those with sources.
    pub fn sides(&self, content: &dyn Content) -> impl Iterator<Item = Side> {
        let is_built = move |it: &Installed, side: Side| match it.layout {
            Layout::Workshop => it.manifest.halves[side as usize].is_some(),
            Layout::Addon(_) => content.size(&format!("{}/{side}/Cargo.toml", it.folder)).is_ok(),
        };
        Side::BOTH
            .into_iter()
            .filter(move |&side| self.installed.iter().any(|it| is_built(it, side)))
    }

    /// The ids of the mods that it needs.
    pub fn needs(&self) -> impl Iterator<Item = &str> {
        self.installed.iter().flat_map(|it| &it.manifest.needs).map(|need| need.0.as_str())
    }

    /// The path and the headers of each sound whose headers are sound.
    pub fn sounds(&self, content: &dyn Content) -> Vec<(String, SoundInfo)> {
        let Some(Installed { folder, manifest, .. }) = &self.installed else { return Vec::new() };
        manifest.sounds.iter().filter_map(|name| find_sound(content, folder, name).ok()).collect()
    }

    /// The path of each model that gives a collider, and whether that is the map.
    pub fn colliders(&self) -> Vec<(String, bool)> {
        let Some(Installed { folder, manifest, map, .. }) = &self.installed else {
            return Vec::new();
        };
        let scenes = manifest.archetypes.iter().filter_map(|it| match &it.geometry {
            Geometry::Scene(file) if it.interact || it.contact => Some((file, false)),
            _ => None,
        });
        let files = map.iter().map(|map| (&map.gltf, true)).chain(scenes);
        files.map(|(file, is_map)| (format!("{folder}/{file}"), is_map)).collect()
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

/// Reads a porter's own limits: the profile that `base` names, and the fields that differ from it.
pub fn read_limits(path: &str, bytes: &[u8]) -> Parsed<Limits> {
    let mut keys = Vec::from(["base"]);
    each_limit(&Limits::DESKTOP, |name, _| keys.push(name));
    document::read(path, bytes, |file| {
        let mut limits = file.table(&keys)?.require("base")?.choice(Limits::PROFILES)?;
        for entry in file.entries()?.into_iter().filter(|entry| entry.key != "base") {
            // A field that is narrower keeps only its own width of this.
            let mut most = 0;
            set_limit(&mut limits, entry.key, i64::MAX as u64);
            each_limit(&limits, |name, value| most = if name == entry.key { value } else { most });
            set_limit(&mut limits, entry.key, entry.integer(0..=most)?);
        }
        let Some(field) = limits.unusable_field() else { return Ok(limits) };
        let cause = format_args!("no session can run with that `{field}`");
        Err(file.get(field).unwrap_or(file).error(cause))
    })
}

fn assets(
    services: &mut Services<'_>,
    Installed { folder, manifest, map, .. }: &Installed,
    limits: &Limits,
    findings: &mut Findings,
    advice: &mut Vec<Diagnostic>,
) -> Parsed<()> {
    let Services { content, physics, .. } = services;
    for name in &manifest.sounds {
        findings.past(find_sound(*content, folder, name))?;
    }
    let at = |path: &str, outcome: Result<(), AssetError>| {
        outcome.map_err(|cause| Diagnostic::new(path, cause))
    };
    at(folder, physics.open(&Capacity::of(limits, 0)))?;
    if let Some(map) = map {
        let path = format!("{folder}/{}", map.gltf);
        if findings.past(at(&path, physics.load_map(Some(&path), *content)))?.is_some() {
            advice.extend(advise_on_ground(*physics, map, &path));
        }
    }
    let mut next = SceneId(0);
    for path in manifest.scenes().into_iter().map(|file| format!("{folder}/{file}")) {
        let loaded = findings.past(at(&path, physics.load_scene(next, &path, *content)))?;
        next.0 += u32::from(loaded.is_some());
    }
    Ok(())
}

/// Names the first spawn point that has nothing beneath it.
fn advise_on_ground(physics: &mut dyn Physics, map: &MapFile, path: &str) -> Option<Diagnostic> {
    let fallback = map.spawn_points.is_empty().then_some(&SpawnPoint::FALLBACK);
    let mut points = map.spawn_points.iter().chain(fallback).map(|point| point.position);
    // A body that starts in the ground is lifted out of it.
    let down =
        |point| Ray::new(point + Vec3::UP * body::HEIGHT, Vec3::UP * -1.0, Capacity::EXTENT_MAX);
    let Vec3 { x, y, z } = points.find(|&point| physics.raycast(&down(point)).is_none())?;
    let cause = format_args!(
        "a player who starts at [{x}, {y}, {z}] has nothing to stand on; only nodes whose names start with `col_` collide"
    );
    Some(Diagnostic::new(path, cause))
}

fn linking(
    content: &dyn Content,
    installed: &Installed,
    side: Side,
    limits: &Limits,
    findings: &mut Findings,
    advice: &mut Vec<Diagnostic>,
) -> Parsed<()> {
    let Some(path) = find_half(content, installed, side, &mut drop)? else { return Ok(()) };
    let bytes = read_half(content, limits, &path)?;
    let half = ValidHalf::new(&bytes, limits, installed, side, &path, 1)?;
    advice.extend(advise_on_half(half.component(), side, &path));
    let faults = half.link_faults(usize::MAX);
    if faults.is_empty() {
        half.compile(&mut None, limits, Default::default())?;
    }
    for fault in faults {
        // Each function of an interface that is not offered gives the same one.
        if !findings.found.contains(&fault) {
            findings.past::<()>(Err(fault))?;
        }
    }
    Ok(())
}
