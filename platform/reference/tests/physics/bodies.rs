//! How a character moves.

use pipit_core::math::{Pose, Quat, Shape, Vec3};
use pipit_core::platform::{Capacity, Collider, Model, Physics};

use crate::gltf_files::{block, floor, quad, terrain};
use crate::yard::{STANDING, Yard, assert_near, ball, cuboid, roll, v, zone};

const EAST: Vec3 = Vec3::new(4.0, 0.0, 0.0);
const START: Vec3 = Vec3::new(0.0, STANDING, 0.0);

/// Every kind of level ground at y = 0.
fn grounds() -> Vec<Yard> {
    let slab = |size| {
        let mut yard = Yard::mapped(&floor(1.0, -100.0));
        yard.solid(cuboid(size, 1.0, size), v(3.0, -0.5, 2.0));
        yard
    };
    vec![
        Yard::flat(),
        Yard::mapped(&floor(50.0, 0.0)),
        Yard::mapped(&floor(9e5, 0.0)),
        Yard::mapped(&terrain(100, 0.25, |_, _| 0.0)),
        Yard::mapped(&block([-50.0, -0.2, -50.0], [50.0, 0.0, 50.0])),
        slab(100.0),
        slab(1e6),
    ]
}

/// A block on the ground from x = 2 on: as a shape, as a scene and as part of the map.
fn blocks(depth: f32, height: f32) -> [Yard; 3] {
    let faces = block([2.0, 0.0, -20.0], [2.0 + depth, height, 20.0]);
    let (mut shape, mut scene) = (Yard::flat(), Yard::flat());
    shape.solid(cuboid(depth, height, 40.0), v(2.0 + depth / 2.0, height / 2.0, 0.0));
    let model = scene.scene(&faces);
    scene.solid(model, Vec3::ZERO);
    [shape, scene, Yard::mapped(&[faces, floor(50.0, 0.0)].concat())]
}

/// Level ground that rises from x = 2 on.
fn slope(degrees: f32) -> Yard {
    let y = 30.0 * degrees.to_radians().tan();
    let ramp = quad([[2.0, 0.0, -9.0], [2.0, 0.0, 9.0], [32.0, y, 9.0], [32.0, y, -9.0]]);
    Yard::mapped(&[ramp, floor(50.0, 0.0)].concat())
}

#[test]
fn stays_put_with_its_feet_on_the_ground() {
    for mut yard in grounds() {
        yard.body(START);
        yard.assert_still();
    }
}

#[test]
fn walks_at_the_steered_velocity_and_stops() {
    for mut yard in grounds() {
        let body = yard.body(START);
        assert_near(yard.walk(body, v(3.0, 9.0, -2.0), 120), v(6.0, STANDING, -4.0), 1e-3);
        yard.world.steer(body, Vec3::ZERO);
        yard.assert_still();
    }
}

#[test]
fn is_lifted_out_of_the_ground() {
    for y in [0.89, 0.5, 0.0, -0.1, -0.3, -0.5, -0.8] {
        for (kind, mut yard) in grounds().into_iter().enumerate() {
            let body = yard.body(v(0.0, y, 0.0));
            yard.run(1);
            assert!((yard.position(body) - START).length() < 1e-3, "from {y} in ground {kind}");
            yard.assert_still();
        }
    }
}

#[test]
fn is_not_lifted_through_the_ceiling_of_a_room() {
    let ceiling = block([-9.0, 2.5, -9.0], [9.0, 2.6, 9.0]);
    let mut yard = Yard::mapped(&[ceiling, floor(9.0, 0.0)].concat());
    let body = yard.body(v(0.0, 1.9, 0.0));
    assert_near(yard.walk(body, Vec3::ZERO, 60), START, 1e-3);
}

#[test]
fn falls_and_lands_from_any_height() {
    for mut yard in grounds() {
        let body = yard.body(v(0.0, 500.0, 0.0));
        assert_near(yard.walk(body, Vec3::ZERO, 60), v(0.0, 500.0 - 4.9, 0.0), 0.15);
        assert_near(yard.walk(body, Vec3::ZERO, 900), START, 1e-3);
        yard.assert_still();
    }
}

#[test]
fn falls_no_faster_than_its_terminal_velocity_and_no_farther_than_the_extent() {
    let mut yard = Yard::mapped(&floor(1.0, 0.0));
    let body = yard.body(v(9.0, 0.0, 0.0));
    let before = yard.walk(body, Vec3::ZERO, 600);
    assert_near(yard.walk(body, Vec3::ZERO, 60) - before, v(0.0, -50.0, 0.0), 0.01);

    let edge = Capacity::EXTENT_MAX;
    yard.world.set_pose(body, Pose::at(v(edge - 1.0, 1.0 - edge, 0.0)));
    assert_eq!(yard.walk(body, EAST, 60), v(edge, -edge, 0.0));
    yard.assert_still();
}

#[test]
fn stops_at_a_wall_and_slides_along_it() {
    for mut yard in blocks(1.0, 3.0) {
        let body = yard.body(START);
        assert_near(yard.walk(body, EAST, 60), v(1.6, STANDING, 0.0), 1e-3);
        yard.assert_still();
        assert_near(yard.walk(body, v(3.0, 0.0, 2.0), 60), v(1.6, STANDING, 2.0), 1e-3);
    }
}

#[test]
fn comes_to_rest_in_a_sharp_corner() {
    let mut yard = Yard::flat();
    for yaw in [0.25, -0.25] {
        let pose = Pose { position: v(4.0, 1.0, 0.0), rotation: Quat::from_yaw(yaw) };
        yard.add_posed(Collider::solid(cuboid(12.0, 2.0, 0.001)), pose);
    }
    let body = yard.body(v(0.0, STANDING, 0.3));
    assert_near(yard.walk(body, EAST, 120), v(4.0 - 0.4 / 0.25_f32.sin(), STANDING, 0.0), 0.03);
    yard.assert_still();
}

#[test]
fn never_passes_through_a_thin_wall() {
    for (speed, seconds) in [(4.0, 1.0), (50.0, 0.016), (1e6, 0.016), (1e6, 1e6)] {
        for mut yard in blocks(0.001, 3.0) {
            let body = yard.body(START);
            yard.world.steer(body, v(speed, 0.0, 0.0));
            (0..5).for_each(|_| yard.world.step(seconds, &mut yard.log));
            assert_near(yard.position(body), v(1.6, STANDING, 0.0), 1e-3);
        }
    }
}

#[test]
fn steps_up_thirty_centimetres_and_no_more() {
    for velocity in [v(0.5, 0.0, 0.0), EAST, v(2.0, 0.0, 3.0), v(20.0, 0.0, 0.0)] {
        let ticks = (240.0 / velocity.x) as u32;
        for height in [0.05, 0.2, 0.3, 0.33, 0.39, 0.5] {
            for mut yard in blocks(20.0, height) {
                let body = yard.body(START);
                let end = yard.walk(body, velocity, ticks);
                let (x, y) = if height <= 0.3 { (4.0, height) } else { (1.6, 0.0) };
                assert_near(v(end.x, end.y, 0.0), v(x, y + STANDING, 0.0), 0.01);
            }
        }
    }
}

#[test]
fn climbs_stairs_and_comes_down_again() {
    let stair = |n: u8| block([1.0 + 0.3 * n as f32, 0.0, -2.0], [20.0, 0.2 * (n + 1) as f32, 2.0]);
    let mut yard =
        Yard::mapped(&(0..10).flat_map(stair).chain(floor(50.0, 0.0)).collect::<Vec<_>>());
    let body = yard.body(START);
    assert_near(yard.walk(body, EAST, 90), v(6.0, 2.0 + STANDING, 0.0), 0.01);
    assert_near(yard.walk(body, EAST * -1.0, 120), v(-2.0, STANDING, 0.0), 0.1);
}

#[test]
fn walks_up_and_down_slopes_and_stands_on_them() {
    for degrees in [10.0_f32, 30.0, 45.0] {
        let mut yard = slope(degrees);
        let (sin, cos) = degrees.to_radians().sin_cos();
        let standing_at = |x| v(x, (x - 2.0) * sin / cos + 0.5 + 0.4 / cos, 0.0);
        let body = yard.body(START);
        assert_near(yard.walk(body, EAST, 120), standing_at(8.0), 0.01);
        yard.world.steer(body, Vec3::ZERO);
        yard.assert_still();
        assert_near(yard.walk(body, EAST * -1.0, 30), standing_at(6.0), 0.01);
    }
}

#[test]
fn cannot_climb_a_steep_slope_and_slides_off_it() {
    for degrees in [55.0, 65.0, 80.0] {
        let mut yard = slope(degrees);
        let (climber, slider) = (yard.body(START), yard.body(v(3.0, 9.0, 0.0)));
        yard.walk(climber, EAST, 180);
        for body in [climber, slider] {
            assert_near(yard.position(body), v(1.75, STANDING, 0.0), 0.1);
        }
        yard.assert_still();
    }
}

#[test]
fn rests_in_a_crevice_and_can_walk_along_it() {
    let mut yard = Yard::mapped(&terrain(2, 9.0, |x, _| 2.0 * x.abs()));
    let body = yard.body(v(1.0, 5.0, 0.0));
    let rest = yard.walk(body, Vec3::ZERO, 120);
    assert_near(rest, v(0.0, 0.5 + 0.4 * 5.0_f32.sqrt(), 0.0), 0.1);
    yard.assert_still();
    assert_near(yard.walk(body, v(0.0, 0.0, 2.0), 60), rest + v(0.0, 0.0, 2.0), 0.1);
}

#[test]
fn crosses_hills_without_leaving_the_ground() {
    let height = |x: f32, z: f32| (x / 2.0).sin() + (z / 3.0).sin();
    let mut yard = Yard::mapped(&terrain(80, 0.5, height));
    let body = yard.body(START);
    for tick in 1..=240 {
        let at = yard.walk(body, v(4.0, 0.0, 1.0), 1);
        assert_near(at, v(tick as f32 / 15.0, height(at.x, at.z) + 0.93, tick as f32 / 60.0), 0.06);
    }
}

#[test]
fn is_stopped_by_a_ceiling_that_comes_too_low() {
    let mut yard = Yard::flat();
    let pose = Pose { position: v(3.0, 1.8, 0.0), rotation: roll(-10.0) };
    yard.add_posed(Collider::solid(cuboid(20.0, 0.001, 9.0)), pose);
    let body = yard.body(START);
    assert_near(yard.walk(body, EAST, 120), v(2.96, STANDING, 0.0), 0.05);
    yard.assert_still();
}

#[test]
fn is_blocked_by_round_shapes_but_not_by_zones_or_bodies() {
    let capsule = Model::Shape(Shape::Capsule { radius: 1.0, length: 2.0 });
    let cylinder = Model::Shape(Shape::Cylinder { radius: 1.0, height: 2.0 });
    for model in [ball(1.0), capsule, cylinder] {
        let mut yard = Yard::flat();
        yard.add(zone(cuboid(1.0, 9.0, 9.0)), v(1.0, 0.0, 0.0));
        yard.body(v(2.0, STANDING, 0.0));
        yard.solid(model, v(5.0, 1.0, 0.0));
        let body = yard.body(START);
        assert_near(yard.walk(body, EAST, 70), v(3.6, STANDING, 0.0), 0.01);
    }
}

#[test]
fn is_pushed_by_a_moving_door() {
    for is_scene in [false, true] {
        let mut yard = Yard::flat();
        let panel = yard.scene(&block([-0.05, -1.0, -1.0], [0.05, 1.0, 1.0]));
        let model = if is_scene { panel } else { cuboid(0.1, 2.0, 2.0) };
        let door = yard.solid(model, v(-1.0, 1.0, 0.0));
        let body = yard.body(START);
        yard.assert_still();
        for tick in 1..=60 {
            yard.world.set_pose(door, Pose::at(v(tick as f32 / 20.0 - 1.0, 1.0, 0.0)));
            yard.run(1);
        }
        assert_near(yard.position(body), v(2.45, STANDING, 0.0), 1e-3);
    }
}

#[test]
fn is_never_pressed_through_the_map() {
    let wall = quad([[1.0, 0.0, -9.0], [1.0, 0.0, 9.0], [1.0, 9.0, 9.0], [1.0, 9.0, -9.0]]);
    let mut yard = Yard::mapped(&[wall, floor(9.0, 0.0)].concat());
    let door = yard.solid(cuboid(0.5, 9.0, 9.0), v(-1.0, 1.0, 0.0));
    let body = yard.body(START);
    for tick in 1..=80 {
        yard.world.set_pose(door, Pose::at(v(tick as f32 / 20.0 - 1.0, 1.0, 0.0)));
        let at = yard.walk(body, Vec3::ZERO, 1);
        assert!(at.x < 0.61 && (at.y - STANDING).abs() < 0.01, "{at:?}");
    }
}

#[test]
fn walks_out_of_a_gap_that_is_too_narrow() {
    let mut yard = Yard::flat();
    for z in [-0.8, 0.8] {
        yard.solid(cuboid(2.0, 9.0, 1.0), v(0.0, 0.0, z));
    }
    let body = yard.body(START);
    yard.assert_still();
    assert_near(yard.walk(body, EAST, 60), v(4.0, STANDING, 0.0), 0.2);
}

#[test]
fn leaves_a_solid_that_it_is_put_into() {
    let mut yard = Yard::flat();
    yard.solid(cuboid(2.0, 9.0, 9.0), v(-0.2, 0.0, 0.0));
    let body = yard.body(START);
    assert_near(yard.walk(body, Vec3::ZERO, 1), v(1.2, STANDING, 0.0), 1e-3);
}

#[test]
fn rides_a_lift_and_falls_when_it_goes() {
    let mut yard = Yard::flat();
    let lift = yard.solid(cuboid(2.0, 1.0, 2.0), v(0.0, 0.5, 0.0));
    let body = yard.body(START + Vec3::UP);
    yard.assert_still();
    for tick in 1..=40 {
        yard.world.set_pose(lift, Pose::at(v(0.0, 0.5 + tick as f32 / 20.0, 0.0)));
        yard.run(1);
    }
    assert_near(yard.position(body), START + Vec3::UP * 3.0, 1e-3);
    yard.assert_still();
    yard.world.remove(lift);
    assert_near(yard.walk(body, Vec3::ZERO, 90), START, 1e-3);
}

#[test]
fn wandering_through_clutter_stays_in_the_room_and_ends_at_rest() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut within = |low: f32, high: f32| low + random.f32() * (high - low);
        let mut yard = Yard::mapped(&block([-5.0, 0.0, -5.0], [5.0, 9.0, 5.0]));
        let rock = yard.scene(&block([-0.7, -0.3, -0.5], [0.7, 0.3, 0.5]));
        for kind in 0..16 {
            let (radius, height) = (within(0.1, 1.0), within(0.1, 2.0));
            let drum = Model::Shape(Shape::Cylinder { radius, height });
            let model = [rock, drum, ball(radius), cuboid(radius, height, 2.0)][kind % 4];
            let [x, y, z, w] = [(); 4].map(|()| within(-1.0, 1.0));
            let rotation = Quat { x, y, z, w }.normalized().unwrap();
            let position = v(within(-4.0, 4.0), within(-0.5, 1.0), within(-4.0, 4.0));
            yard.add_posed(Collider::solid(model), Pose { position, rotation });
        }
        let body = yard.body(Vec3::UP * 5.0);
        for _ in 0..10 {
            let velocity = v(within(-4.0, 4.0), 0.0, within(-4.0, 4.0));
            for _ in 0..40 {
                let (before, at) = (yard.position(body), yard.walk(body, velocity, 1));
                assert!(at.x.abs().max(at.z.abs()) < 4.601 && at.y > 0.899, "{seed}: {at:?}");
                assert!((at - before).length() < 0.45, "{seed}: leapt from {before:?} to {at:?}");
            }
        }
        let rest = yard.walk(body, Vec3::ZERO, 300);
        assert_eq!(yard.walk(body, Vec3::ZERO, 7), rest, "{seed}");
    }
}
