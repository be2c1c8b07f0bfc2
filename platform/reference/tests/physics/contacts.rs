//! What is reported as touching.

use pipit_core::math::{Pose, Quat, Shape, Vec3};
use pipit_core::platform::{Capacity, EntityId, Model, Object, Physics};

use crate::gltf_files::{block, floor, terrain};
use crate::yard::{STANDING, Yard, assert_near, ball, cuboid, reporting, v, zone};

/// One of each kind, all reaching one metre from their centre along every axis.
fn models(yard: &mut Yard) -> [Model; 5] {
    [
        cuboid(2.0, 2.0, 2.0),
        ball(1.0),
        Model::Shape(Shape::Capsule { radius: 1.0, length: 0.001 }),
        Model::Shape(Shape::Cylinder { radius: 1.0, height: 2.0 }),
        yard.scene(&block([-1.0; 3], [1.0; 3])),
    ]
}

#[test]
fn every_kind_touches_every_other_whichever_moves() {
    for (first, second) in (0..25).map(|pair| (pair / 5, pair % 5)) {
        let mut yard = Yard::flat();
        let models = models(&mut yard);
        let a = yard.add(zone(models[first]), v(0.0, 5.0, 0.0));
        let b = yard.solid(models[second], v(2.1, 5.0, 0.0));
        let moves = [
            (b, 2.02, false),
            (b, 2.0, true),
            (b, 2.02, true),
            (a, -0.1, false),
            (a, 0.5, true),
            (b, 9.0, false),
        ];
        for (mover, x, is_touching) in moves {
            yard.world.set_pose(mover, Pose::at(v(x, 5.0, 0.0)));
            yard.run(1);
            assert_eq!(yard.are_touching(a, b), is_touching, "{first} and {second} at {x}");
        }
        assert!((yard.log.points[0].x - 1.0).abs() < 1e-3);
        let deep = yard.log.points[1] - v(0.0, 5.0, 0.0);
        assert!((1.0..=1.51).contains(&deep.x) && deep.y.abs().max(deep.z.abs()) <= 1.001);
    }
}

#[test]
fn every_kind_rests_on_the_map_once() {
    for mut yard in [Yard::flat(), Yard::mapped(&terrain(60, 1.0, |_, _| 0.0))] {
        let things = models(&mut yard).into_iter().zip(0..).map(|(model, place)| {
            (yard.add(reporting(model), v(place as f32 * 3.0, 1.0, 0.0)), place as f32 * 3.0)
        });
        let things: Vec<_> = things.collect();
        for tick in 0..60 {
            yard.run(1);
            assert_eq!((yard.log.points.len(), yard.log.partings), (5, 0));
            for &(thing, x) in &things {
                let position = v(x, 1.0 + (tick % 2) as f32 * 0.02, tick as f32 * 0.1);
                yard.world.set_pose(thing, Pose { position, rotation: Quat::from_yaw(position.z) });
            }
        }
        assert!(yard.log.touching.iter().all(|pair| pair.0 == Object::Map));
        assert!(yard.log.points.iter().all(|point| point.y.abs() < 1e-3));
        things.iter().for_each(|&(thing, x)| yard.world.set_pose(thing, Pose::at(v(x, 2.0, 0.0))));
        yard.run(1);
        assert_eq!(yard.log.partings, 5);
    }
}

#[test]
fn nothing_is_said_of_pairs_that_do_not_ask() {
    let mut yard = Yard::flat();
    yard.solid(ball(1.0), Vec3::ZERO);
    yard.solid(ball(1.0), Vec3::UP);
    yard.body(v(1.0, STANDING, 0.0));
    yard.run(10);
    assert!(yard.log.points.is_empty());
}

#[test]
fn a_body_pushing_at_a_solid_touches_it_once() {
    for kind in 0..5 {
        let mut yard = Yard::flat();
        let model = models(&mut yard)[kind];
        let solid = yard.add(reporting(model), v(3.0, 1.1, 0.0));
        let body = yard.body(v(0.0, STANDING, 0.0));
        yard.walk(body, v(4.0, 0.0, 0.0), 120);
        yard.walk(body, v(1.0, 0.0, 0.1), 30);
        yard.walk(body, Vec3::ZERO, 30);
        assert!(yard.are_touching(solid, body));
        assert_eq!((yard.log.points.len(), yard.log.partings), (1, 0));
        assert!((yard.log.points[0].x - 2.0).abs() < 0.01);
        yard.walk(body, v(-4.0, 0.0, 0.0), 1);
        assert!(!yard.are_touching(solid, body));
    }
}

#[test]
fn a_body_walking_on_a_solid_touches_it_once() {
    let mut yard = Yard::mapped(&floor(1.0, -99.0));
    let hills = yard.scene(&terrain(60, 0.5, |x, _| (x / 2.0).sin()));
    yard.add(reporting(hills), Vec3::ZERO);
    let body = yard.body(v(0.0, 2.0, 0.0));
    yard.walk(body, v(4.0, 0.0, 1.0), 200);
    assert_eq!((yard.log.points.len(), yard.log.partings), (1, 0));
}

#[test]
fn a_zone_is_told_of_a_sleeping_body_that_it_appears_around() {
    let mut yard = Yard::flat();
    let body = yard.body(v(5.0, STANDING, 0.0));
    yard.assert_still();
    let zone = yard.add(zone(cuboid(9.0, 4.0, 9.0)), v(4.0, 2.1, 0.0));
    yard.run(1);
    assert!(yard.are_touching(zone, body));
    assert_near(yard.log.points[0], v(5.0, STANDING, 0.0), 0.51);
}

#[test]
fn a_thin_zone_is_told_of_a_body_that_crosses_it_within_one_step() {
    let mut yard = Yard::flat();
    yard.add(zone(cuboid(0.001, 1.0, 4.0)), v(2.0, 1.0, 0.0));
    let body = yard.body(v(0.0, STANDING, 0.0));
    yard.run(1);
    yard.world.steer(body, v(4.0, 0.0, 0.0));
    yard.world.step(1.0, &mut yard.log);
    assert_eq!((yard.log.points.len(), yard.log.partings), (1, 1));

    yard.world.set_pose(body, Pose::at(v(-9.0, STANDING, 0.0)));
    yard.run(2);
    assert_eq!(yard.log.points.len(), 1, "a body that is put somewhere crosses nothing");
}

#[test]
fn a_new_entity_inherits_no_contact_from_its_index() {
    let mut yard = Yard::flat();
    let zone = yard.add(zone(ball(1.0)), Vec3::UP * 5.0);
    let old = yard.solid(ball(1.0), Vec3::UP * 6.0);
    yard.run(1);
    yard.world.remove(old);
    let new = EntityId { generation: old.generation + 1, ..old };
    yard.world.add_body(new, Vec3::UP * 6.0);
    yard.run(1);
    assert!(yard.are_touching(zone, new));
    assert_eq!(yard.log.partings, 0);
}

#[test]
fn a_zone_over_a_crowd_learns_of_all_of_it_in_time() {
    let mut yard = Yard::with_capacity(Capacity::new(4000, 4, 4096));
    for place in 0..3000 {
        yard.solid(ball(0.1), v((place % 60) as f32, 5.0, (place / 60) as f32));
    }
    yard.run(5);
    let zone = yard.add(zone(cuboid(200.0, 2.0, 200.0)), Vec3::UP * 5.0);
    for tick in 0..20 {
        yard.world.set_pose(zone, Pose::at(v(tick as f32, 5.0, 0.0)));
        yard.run(1);
    }
    assert_eq!((yard.log.touching.len(), yard.log.partings), (3000, 0));
    yard.world.set_pose(zone, Pose::at(Vec3::UP * 50.0));
    yard.run(10);
    assert!(yard.log.touching.is_empty());
}

#[test]
fn a_restless_heap_does_not_keep_others_from_their_contacts() {
    let mut yard = Yard::with_capacity(Capacity::new(1024, 4, 4096));
    // Every zone's box meets every ball's, but no zone touches a ball, so no search ends early.
    (0..40).for_each(|_| _ = yard.add(zone(ball(1.0)), v(1.6, 10.6, 0.0)));
    let heap: Vec<_> = (0..900).map(|_| yard.solid(ball(1.0), Vec3::UP * 9.0)).collect();
    let gate = yard.add(zone(ball(1.0)), v(50.0, 1.5, 0.0));
    let parcel = yard.solid(ball(0.1), v(50.0, 2.0, 0.0));
    let body = yard.body(v(48.0, STANDING, 0.0));
    yard.world.steer(body, v(4.0, 0.0, 0.0));
    for tick in 0..60 {
        let pose = Pose::at(v(0.0, 9.0, tick as f32 / 100.0));
        heap.iter().for_each(|&ball| yard.world.set_pose(ball, pose));
        yard.run(1);
        assert!(tick != 12 || yard.are_touching(gate, body), "a body does not wait in line");
        assert!(tick != 0 || !yard.are_touching(gate, parcel), "one step does not do it all");
    }
    assert!(yard.are_touching(gate, parcel));
}

#[test]
fn no_more_pairs_are_reported_than_there_is_room_for() {
    let mut yard = Yard::flat();
    (0..60).for_each(|_| _ = yard.add(zone(ball(1.0)), Vec3::UP * 5.0));
    yard.run(20);
    assert_eq!(yard.log.touching.len(), 64);
}
