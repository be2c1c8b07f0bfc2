//! Loading maps and scenes, through the platform's traits.

#[path = "../gltf_files/mod.rs"]
mod gltf_files;

mod drawing;
mod loading;
mod refusals;

use gltf_files::{Files, PATH};
use pipit_core::math::{Pose, Vec3};
use pipit_core::platform::{Capacity, Collider, EntityId, Model, Physics, Ray, SceneId, Scenes};
use pipit_reference::World;

const SCENE: SceneId = SceneId(0);

fn open(capacity: Capacity) -> World {
    let mut world = World::default();
    world.open(&capacity).unwrap();
    world
}

/// A world with the file's scene as a collider at the origin.
fn load(files: &Files) -> Result<World, String> {
    let mut world = open(Capacity::new(1, 1, 1));
    world.load_scene(SCENE, PATH, files).map_err(|error| error.to_string())?;
    let entity = EntityId { index: 0, generation: 0 };
    world.add_collider(entity, &Collider::solid(Model::Scene(SCENE)), Pose::at(Vec3::ZERO));
    Ok(world)
}

/// The height of the highest surface over a point, to the millimetre.
fn height_at(world: &mut World, x: f32, z: f32) -> Option<f32> {
    let (origin, direction) = (Vec3::new(x, 100.0, z), Vec3::UP * -1.0);
    let hit = world.raycast(&Ray::new(origin, direction, 200.0))?;
    Some(((100.0 - hit.distance) * 1000.0).round() / 1000.0)
}
