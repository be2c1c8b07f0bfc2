//! `map.toml`: a map's geometry, spawn points and light.

use alloc::{string::String, vec::Vec};

use super::names;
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

impl MapFile {
    pub(crate) fn parse(path: &str, bytes: &[u8]) -> Parsed<Self> {
        document::read(path, bytes, |file| {
            let map = file
                .table(&["map", "environment"])?
                .require("map")?
                .table(&["gltf", "spawn_points"])?;
            Ok(Self {
                gltf: names::model_path(map.require("gltf")?)?,
                spawn_points: map.each("spawn_points", Limits::RESULTS_MAX, spawn_point)?,
                environment: file.optional("environment", environment)?.unwrap_or_default(),
            })
        })
    }
}

fn spawn_point(table: Node<'_>) -> Parsed<SpawnPoint> {
    let position = table.table(&["position", "yaw"])?.require("position")?.vec3()?;
    Ok(SpawnPoint {
        position,
        yaw: table.optional("yaw", Node::number)?.unwrap_or(0.0).to_radians(),
    })
}

fn environment(table: Node<'_>) -> Parsed<Environment> {
    table.table(&["sun_direction", "sun_illuminance", "shadows"])?;
    Ok(Environment {
        sun_direction: table.optional("sun_direction", Node::vec3)?,
        sun_illuminance: table.optional("sun_illuminance", Node::number)?,
        shadows: table.optional("shadows", Node::bool)?,
    })
}
