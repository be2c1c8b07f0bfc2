//! Adding, moving and removing things, and the memory that it takes.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use pipit_core::platform::{Capacity, Report};

use super::*;
use crate::bench::{CAPACITY, cast};
use crate::{Verdict, words};

pub(super) const CHECKS: &[Check] = &[
    check("world.set-pose", "`set_pose` moves a collider at once", &[], set_pose),
    timed("world.still", "a collider moves only when the core moves it", &[Need::Time], still),
    check("world.remove", "what is removed is gone", &[], remove),
    check("world.generation", "an entity is named by its index and generation", &[], generation),
    check("world.capacity", "the world holds all that `open` asked for", &[], capacity),
    check("world.extent", "coordinates, sizes and rays can be up to 1000 km", &[], extent),
    check("world.close", "a world that is closed and opened is empty", &[], close),
    check("world.allocation", "only `open` and loading allocate", &[], allocation),
    check("world.release", "`close` gives the world's memory back", &[], release),
];

fn set_pose(bench: &mut Bench<'_>) -> Checked {
    let (brick, moved) = (bench.add(solid(BRICK), Pose::at(ALOFT)), aloft(20.0, 0.0, 0.0));
    bench.set_pose(brick, half_turned(moved));
    bench.expect_miss(ray_at(ALOFT, DOWN))?;
    bench.expect_hit(ray_at(moved.position + Vec3::new(1.8, 0.0, 1.8), DOWN), brick, 3.0).map(drop)
}

fn still(bench: &mut Bench<'_>) -> Checked<Next> {
    let ball = bench.add(solid(BALL), Pose::at(ALOFT));
    bench.after(30, move |bench| bench.expect_hit(ray_at(ALOFT, DOWN), ball, 4.0).map(drop))
}

fn remove(bench: &mut Bench<'_>) -> Checked {
    let ball = bench.add(solid(BALL), aloft(0.0, 0.0, -2.0));
    let body = bench.add_body(ALOFT);
    let kept = bench.add(solid(BALL), aloft(0.0, 0.0, 2.0));
    bench.remove(ball);
    bench.remove(body);
    bench.expect_miss(ray_at(ALOFT + FORWARD * 2.0, RIGHT))?;
    bench.expect_overlap(BRICK, Pose::at(ALOFT), &[Object::Entity(kept)])
}

fn generation(bench: &mut Bench<'_>) -> Checked {
    let old = bench.add(solid(BRICK), Pose::at(ALOFT));
    bench.remove(old);
    let new = EntityId { generation: 0x8001_0001, ..old };
    bench.add_as(new, solid(BALL), Pose::at(ALOFT));
    bench.expect_hit(ray_at(ALOFT, DOWN), new, 4.0)?;
    bench.expect_overlap(BALL, Pose::at(ALOFT), &[Object::Entity(new)])
}

fn capacity(bench: &mut Bench<'_>) -> Checked {
    let (entities, bodies) = (CAPACITY.entities, CAPACITY.bodies);
    bench.note(format_args!("add all {entities} entities, {bodies} of them bodies, along +X"));
    let all: Vec<_> = (0..entities).map(|_| bench.next_entity()).collect();
    let place = |entity: EntityId| aloft(3.0 * entity.index as f32, 0.0, 0.0);
    for &entity in &all {
        if entity.index < bodies {
            bench.physics().add_body(entity, place(entity).position);
        } else {
            bench.physics().add_collider(entity, &solid(BALL), place(entity));
        }
    }
    all.iter().try_for_each(|&it| bench.expect_overlap(BALL, place(it), &[Object::Entity(it)]))
}

fn extent(bench: &mut Bench<'_>) -> Checked {
    let far = Capacity::EXTENT_MAX;
    let block = bench.add(solid(cuboid(100.0, 100.0, 100.0)), at(far, 200.0, -far));
    bench.expect_overlap(BRICK, at(far, 200.0, -far), &[Object::Entity(block)])?;
    let slab = bench.add(solid(cuboid(far, 2.0, far)), Pose::at(ALOFT));
    bench.expect_overlap(BALL, aloft(0.4 * far, 0.0, 0.0), &[Object::Entity(slab)])?;
    // Single precision is too coarse out here to ask how far.
    let ray = Ray::new(Vec3::UP * (0.9 * far), DOWN, far);
    let got = bench.physics().raycast(&ray).map(|hit| hit.object);
    let got = got.as_slice();
    bench.require(got == [Object::Entity(slab)], cast(ray), slab, words::objects(got))
}

fn close(bench: &mut Bench<'_>) -> Checked {
    bench.add(solid(BALL), aloft(0.0, 0.0, -2.0));
    bench.add_body(ALOFT);
    bench.note(format_args!("close and open"));
    bench.open(None)?;
    bench.expect_overlap(BRICK, Pose::at(ALOFT), &[])
}

fn used_bytes(bench: &mut Bench<'_>) -> Checked<u64> {
    let heap = bench.services().heap;
    heap.map(|heap| heap.used_bytes()).ok_or(Verdict::Skipped("the platform gives no `Heap`"))
}

fn expect_used_bytes(bench: &mut Bench<'_>, asked: &str, before: u64) -> Checked {
    let after = used_bytes(bench)?;
    let expected = format_args!("{before} bytes in use, as before");
    bench.require(after <= before, asked, expected, format_args!("{after} bytes"))
}

/// Takes reports without allocating, as the bench's own methods would.
struct Deaf;

impl Report for Deaf {
    fn moved(&mut self, _: EntityId, _: Vec3) {}
    fn touched(&mut self, _: Object, _: Object, _: Vec3) {}
    fn parted(&mut self, _: Object, _: Object) {}
}

fn allocation(bench: &mut Bench<'_>) -> Checked {
    let (gate, body, before) = (bench.next_entity(), bench.next_entity(), used_bytes(bench)?);
    let physics = bench.physics();
    physics.add_collider(gate, &zone(BALL), Pose::at(ALOFT));
    physics.add_body(body, STANDING);
    physics.set_pose(gate, Pose::at(STANDING));
    physics.steer(body, RIGHT);
    physics.step(TICK_SECONDS, &mut Deaf);
    physics.raycast(&ray_at(Vec3::ZERO, DOWN));
    physics.overlap(&BALL, Pose::at(STANDING), &mut |_| ControlFlow::Continue(()));
    expect_used_bytes(bench, "add a collider and a body, move both, step, cast and overlap", before)
}

fn release(bench: &mut Bench<'_>) -> Checked {
    bench.physics().close();
    let before = used_bytes(bench)?;
    bench.open(None)?;
    bench.physics().close();
    expect_used_bytes(bench, "open a world and close it", before)
}
