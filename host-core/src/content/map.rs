//! `map.toml`: a map's geometry, spawn points and light.

use alloc::{string::String, vec::Vec};

use super::{Faults, names};
use crate::Limits;
use crate::document::{self, Node, Parsed};
use crate::math::Vec3;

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

/// How a map wants to be lit. What it leaves out is the platform's to choose.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct Environment {
    /// The way that sunlight travels.
    pub sun_direction: Option<Vec3>,
    /// In lux.
    pub sun_illuminance: Option<f32>,
    /// Whether the sun casts shadows.
    pub shadows: Option<bool>,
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
    /// What `faults` lets it go past is left out of the result, which is `None` with no `gltf`.
    pub(crate) fn parse(
        path: &str,
        bytes: &[u8],
        keys: &MapKeys,
        faults: &mut Faults,
    ) -> Parsed<Option<Self>> {
        document::read(path, bytes, |file| {
            admit(file, &["map", "environment"], faults)?;
            let map = file.require("map").and_then(|map| geometry(map, keys, faults));
            let map = faults.past(map)?.flatten();
            let environment = file.optional("environment", |it| environment(it, faults));
            let environment = faults.past(environment)?.flatten().unwrap_or_default();
            Ok(map.map(|map| Self { environment, ..map }))
        })
    }
}

fn admit(table: Node<'_>, keys: &[&'static str], faults: &mut Faults) -> Parsed<()> {
    let mut entries = table.entries()?.into_iter();
    entries.try_for_each(|entry| faults.past(table.admit(entry, keys)).map(drop))
}

fn geometry(map: Node<'_>, keys: &MapKeys, faults: &mut Faults) -> Parsed<Option<MapFile>> {
    admit(map, keys.all, faults)?;
    let gltf = faults.past(map.require("gltf").and_then(names::model_path))?;
    let points = map.each(keys.spawn_points, Limits::RESULTS_MAX, |table| {
        let point = spawn_point(table, faults);
        faults.past(point)
    });
    let spawn_points = faults.past(points)?.into_iter().flatten().flatten().collect();
    Ok(gltf.map(|gltf| MapFile { gltf, spawn_points, environment: Environment::default() }))
}

fn spawn_point(table: Node<'_>, faults: &mut Faults) -> Parsed<SpawnPoint> {
    admit(table, &["position", "yaw"], faults)?;
    let position = faults.past(table.require("position").and_then(Node::vec3))?;
    Ok(SpawnPoint {
        position: position.unwrap_or_default(),
        yaw: table.optional("yaw", Node::number)?.unwrap_or(0.0).to_radians(),
    })
}

fn environment(table: Node<'_>, faults: &mut Faults) -> Parsed<Environment> {
    admit(table, &["sun_direction", "sun_illuminance", "shadows"], faults)?;
    Ok(Environment {
        sun_direction: faults.past(table.optional("sun_direction", Node::vec3))?.flatten(),
        sun_illuminance: faults.past(table.optional("sun_illuminance", Node::number))?.flatten(),
        shadows: faults.past(table.optional("shadows", Node::bool))?.flatten(),
    })
}
