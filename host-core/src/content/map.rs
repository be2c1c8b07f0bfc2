//! `map.toml`: a map's geometry, spawn points and light.

use alloc::{string::String, vec::Vec};

use super::document::{Parsed, TomlNode};
use super::findings::Findings;
use super::{document, names};
use crate::base::Limits;
use crate::base::math::Vec3;
use crate::platform::Environment;

pub(crate) struct MapFile {
    /// A path inside the mod's folder.
    pub(crate) gltf: String,
    pub(crate) spawn_points: Vec<SpawnPoint>,
    pub(crate) environment: Environment,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct SpawnPoint {
    pub(crate) position: Vec3,
    /// In radians.
    pub(crate) yaw: f32,
}

impl SpawnPoint {
    /// For a map that has none. A body that is centred here stands just clear of y = 0.
    pub(crate) const FALLBACK: Self = Self { position: Vec3::UP, yaw: 0.0 };
}

/// How a revision of the contract spells `[map]`.
pub(crate) struct MapKeys {
    pub(crate) all: &'static [&'static str],
    pub(crate) spawn_points: &'static str,
}

impl MapKeys {
    pub(crate) const CURRENT: Self =
        Self { all: &["gltf", "spawn_points"], spawn_points: "spawn_points" };
}

impl MapFile {
    /// What `findings` lets it go past is left out of the result, which is `None` with no `gltf`.
    pub(crate) fn parse(
        path: &str,
        bytes: &[u8],
        keys: &MapKeys,
        findings: &mut Findings,
    ) -> Parsed<Option<Self>> {
        document::read(path, bytes, |file| {
            admit(file, &["map", "environment"], findings)?;
            let map = file.require("map").and_then(|map| geometry(map, keys, findings));
            let map = findings.past(map)?.flatten();
            let environment = file.optional("environment", |it| environment(it, findings));
            let environment = findings.past(environment)?.flatten().unwrap_or_default();
            Ok(map.map(|map| Self { environment, ..map }))
        })
    }
}

fn admit(table: TomlNode<'_>, keys: &[&'static str], findings: &mut Findings) -> Parsed<()> {
    let mut entries = table.entries()?.into_iter();
    entries.try_for_each(|entry| findings.past(table.admit(entry, keys)).map(drop))
}

fn geometry(map: TomlNode<'_>, keys: &MapKeys, findings: &mut Findings) -> Parsed<Option<MapFile>> {
    admit(map, keys.all, findings)?;
    let gltf = findings.past(map.require("gltf").and_then(names::model_path))?;
    let points = map.each(keys.spawn_points, Limits::RESULTS_MAX, |table| {
        let point = spawn_point(table, findings);
        findings.past(point)
    });
    let spawn_points = findings.past(points)?.into_iter().flatten().flatten().collect();
    Ok(gltf.map(|gltf| MapFile { gltf, spawn_points, environment: Environment::default() }))
}

fn spawn_point(table: TomlNode<'_>, findings: &mut Findings) -> Parsed<SpawnPoint> {
    admit(table, &["position", "yaw"], findings)?;
    let position = findings.past(table.require("position").and_then(TomlNode::vec3))?;
    Ok(SpawnPoint {
        position: position.unwrap_or_default(),
        yaw: table.optional("yaw", TomlNode::number)?.unwrap_or(0.0).to_radians(),
    })
}

fn environment(table: TomlNode<'_>, findings: &mut Findings) -> Parsed<Environment> {
    admit(table, &["sun_direction", "sun_illuminance", "shadows"], findings)?;
    Ok(Environment {
        sun_direction: findings.past(table.optional("sun_direction", TomlNode::vec3))?.flatten(),
        sun_illuminance: findings
            .past(table.optional("sun_illuminance", TomlNode::number))?
            .flatten(),
        shadows: findings.past(table.optional("shadows", TomlNode::bool))?.flatten(),
    })
}
