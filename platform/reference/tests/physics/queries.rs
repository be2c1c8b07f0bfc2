//! Rays and overlaps.

use std::ops::ControlFlow;

use pipit_core::math::{Pose, Quat, Shape, Vec3};
use pipit_core::platform::{Capacity, Collider, Model, Object, Physics, Ray};

use crate::gltf_files::{block, terrain};
use crate::yard::{STANDING, Yard, assert_near, ball, cuboid, roll, v, zone};

const DOWN: Vec3 = Vec3::new(0.0, -1.0, 0.0);
const SHAPES: [Shape; 4] = [
    Shape::Box { size: Vec3::new(1.0, 4.0, 3.0) },
    Shape::Sphere { radius: 2.0 },
    Shape::Capsule { radius: 0.5, length: 3.0 },
    Shape::Cylinder { radius: 0.5, height: 4.0 },
];

#[test]
fn a_ray_meets_each_model_where_it_is_turned_to() {
    let mut yard = Yard::flat();
    let scene = yard.scene(&block([-0.5, -2.0, -1.0], [0.5, 2.0, 1.0]));
    for model in SHAPES.map(Model::Shape).into_iter().chain([scene]) {
        let pose = Pose { position: v(10.0, 5.0, 0.0), rotation: roll(90.0) };
        let thing = yard.add_posed(Collider::solid(model), pose);
        let hit = yard.cast(v(0.0, 5.0, 0.0), v(1.0, 0.0, 0.0)).unwrap();
        assert_eq!(hit.object, Object::Entity(thing));
        assert!((hit.distance - 8.0).abs() < 1e-4);
        assert_near(hit.normal, v(-1.0, 0.0, 0.0), 1e-4);
        assert_eq!(yard.cast(v(0.0, 7.1, 0.0), v(1.0, 0.0, 0.0)), None);
        assert_eq!(yard.cast(v(0.0, 5.0, 0.0), v(-1.0, 0.0, 0.0)), None);
        yard.world.remove(thing);
    }
}

#[test]
fn rays_and_overlaps_agree_on_where_a_surface_is() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut spread = || v(random.f32() - 0.5, random.f32() - 0.5, random.f32() - 0.5);
    let speck = Shape::Sphere { radius: 0.001 };
    for shape in SHAPES {
        let mut yard = Yard::flat();
        let position = Vec3::UP * 100.0;
        let thing = yard.solid(Model::Shape(shape), position);
        for _ in 0..300 {
            let Vec3 { x, y, z } = spread();
            let rotation = Quat { x, y, z, w: 0.3 }.normalized().unwrap();
            yard.world.set_pose(thing, Pose { position, rotation });
            let origin = position + spread().normalized().unwrap() * 9.0;
            let direction = (position + spread() * 0.5 - origin).normalized().unwrap();
            let hit = yard.cast(origin, direction).unwrap();
            let point = origin + direction * hit.distance;
            assert_eq!(yard.overlap(speck, point), [hit.object]);
            assert_eq!(yard.overlap(speck, point + hit.normal * 0.002), []);
        }
    }
}

#[test]
fn a_ray_from_inside_hits_at_once() {
    for shape in SHAPES {
        let mut yard = Yard::flat();
        yard.solid(Model::Shape(shape), Vec3::UP * 5.0);
        let hit = yard.cast(v(0.1, 5.2, 0.0), DOWN).unwrap();
        assert_eq!((hit.distance, hit.normal), (0.0, Vec3::UP));
    }
}

#[test]
fn a_ray_passes_bodies_and_zones_and_ends_at_its_length() {
    let mut yard = Yard::flat();
    yard.body(v(0.0, STANDING, 0.0));
    yard.add(zone(ball(1.0)), Vec3::UP * 3.0);
    let ray = |distance_max| Ray::new(Vec3::UP * 5.0, DOWN, distance_max);
    let hit = yard.world.raycast(&ray(5.0)).unwrap();
    assert_eq!((hit.object, hit.distance, hit.normal), (Object::Map, 5.0, Vec3::UP));
    assert_eq!(yard.world.raycast(&ray(4.99)), None);
}

#[test]
fn a_ray_finds_no_crack_in_a_mesh_from_either_side() {
    let mut yard = Yard::mapped(&terrain(20, 1.0, |x, z| 0.1 * x + 0.3 * z));
    for (x, z) in (0..900).map(|n| ((n % 30) as f32 / 2.0 - 7.0, (n / 30) as f32 / 2.0 - 7.0)) {
        for side in [1.0, -1.0] {
            let hit = yard.cast(v(x, 9.0 * side, z), DOWN * side).unwrap();
            assert!(hit.normal.y * side > 0.9);
        }
    }
}

#[test]
fn queries_among_many_agree_with_looking_at_each() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut somewhere = || v(random.f32(), random.f32() + 0.2, random.f32()) * 40.0;
    let mut yard = Yard::with_capacity(Capacity::new(500, 1, 1));
    let mut balls: Vec<_> = (0..500).map(|_| (yard.solid(ball(1.0), DOWN), DOWN)).collect();
    for _ in 0..3 {
        for (entity, centre) in &mut balls {
            *centre = somewhere();
            yard.world.set_pose(*entity, Pose::at(*centre));
        }
        balls.drain(..50).for_each(|(entity, _)| yard.world.remove(entity));
        for at in (0..50).map(|_| somewhere()) {
            let near = balls.iter().filter(|(_, centre)| (*centre - at).length() <= 6.0);
            let near: Vec<_> = near.map(|(entity, _)| Object::Entity(*entity)).collect();
            assert_eq!(yard.overlap(Shape::Sphere { radius: 5.0 }, at), near);

            let top = |c: Vec3| c.y + (1.0 - (c.x - at.x).powi(2) - (c.z - at.z).powi(2)).sqrt();
            let highest = balls.iter().map(|(_, centre)| top(*centre)).fold(0.0, f32::max);
            let hit = yard.cast(v(at.x, 60.0, at.z), DOWN).unwrap();
            assert!((60.0 - hit.distance - highest).abs() < 1e-3);
        }
    }
}

#[test]
fn an_overlap_names_the_map_bodies_and_zones_until_told_to_stop() {
    let mut yard = Yard::mapped(&terrain(10, 1.0, |_, _| 0.0));
    let body = yard.body(v(1.0, STANDING, 0.0));
    let zone = yard.add(zone(cuboid(1.0, 1.0, 1.0)), v(-1.0, 1.0, 0.0));
    yard.solid(ball(1.0), v(2.5, 2.5, 0.0));
    let probe = Shape::Sphere { radius: 2.0 };
    let all = [Object::Map, Object::Entity(body), Object::Entity(zone)];
    assert_eq!(yard.overlap(probe, Vec3::ZERO), all);
    for wanted in 1..=3 {
        let mut count = 0;
        yard.world.overlap(&probe, Pose::at(Vec3::ZERO), &mut |_| {
            count += 1;
            if count == wanted { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        assert_eq!(count, wanted);
    }
}

#[test]
fn an_overlap_has_the_work_for_1024_results_and_stops_short_of_a_heap() {
    for shape in SHAPES {
        let mut yard = Yard::with_capacity(Capacity::new(4096, 1, 1));
        for place in 0..4096 {
            yard.solid(Model::Shape(shape), v((place % 64) as f32, 200.0, (place / 64) as f32));
        }
        for probe in [Shape::Sphere { radius: 150.0 }, Shape::Box { size: Vec3::ONE * 300.0 }] {
            let found = yard.overlap(probe, Vec3::UP * 210.0).len();
            assert!((1024..4096).contains(&found), "{found} of {shape:?} in {probe:?}");
        }
    }
}
