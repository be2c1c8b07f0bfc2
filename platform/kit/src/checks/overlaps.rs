//! What a shape finds in the world.

use core::ops::ControlFlow;

use pipit_core::platform::Object::{Entity, Map};

use super::*;

pub(super) const CHECKS: &[Check] = &[
    check("overlap.sizes", "an overlap's shape has the size that a collider's would", &[], sizes),
    check("overlap.exact", "an overlap tests shapes, not the boxes around them", &[], exact),
    check("overlap.rotation", "an overlap's shape is turned by its pose", &[], rotation),
    check("overlap.inside", "a shape is solid, so what is wholly inside it overlaps", &[], inside),
    check("overlap.kinds", "an overlap names every collider and body, once each", &[], kinds),
    check("overlap.map", "an overlap names the map when it touches it", &[], map),
    check("overlap.break", "an overlap stops when `found` breaks", &[], stop),
];

fn sizes(bench: &mut Bench<'_>) -> Checked {
    let pea = Entity(bench.add(solid(PEA), Pose::at(ALOFT)));
    let reaches = [(BRICK, 1.0, 2.0), (BALL, 1.0, 1.0), (PILL, 1.0, 2.5), (DRUM, 1.0, 1.5)];
    for (shape, sideways, upwards) in reaches {
        for (way, reach) in [(RIGHT, sideways), (Vec3::UP, upwards)] {
            bench.expect_overlap(shape, Pose::at(ALOFT - way * (reach - 0.1)), &[pea])?;
            bench.expect_overlap(shape, Pose::at(ALOFT - way * (reach + 0.2)), &[])?;
        }
    }
    Ok(())
}

fn exact(bench: &mut Bench<'_>) -> Checked {
    let ball = Entity(bench.add(solid(BALL), Pose::at(ALOFT)));
    bench.expect_overlap(BALL, aloft(1.0, 1.0, 1.0), &[ball])?;
    bench.expect_overlap(BALL, aloft(1.3, 1.3, 1.3), &[])
}

fn rotation(bench: &mut Bench<'_>) -> Checked {
    let [ahead, _] = [-2.0, 2.0].map(|z| Entity(bench.add(solid(PEA), aloft(2.0, 0.0, z))));
    bench.expect_overlap(cuboid(8.0, 1.0, 1.0), half_turned(Pose::at(ALOFT)), &[ahead])
}

fn inside(bench: &mut Bench<'_>) -> Checked {
    let brick = Entity(bench.add(solid(BRICK), Pose::at(ALOFT)));
    bench.expect_overlap(PEA, Pose::at(ALOFT), &[brick])?;
    bench.expect_overlap(Shape::Sphere { radius: 8.0 }, Pose::at(ALOFT), &[brick])
}

fn kinds(bench: &mut Bench<'_>) -> Checked {
    let all = [
        bench.add(solid(BALL), aloft(-3.0, 0.0, 0.0)),
        bench.add(zone(BALL), aloft(3.0, 0.0, 0.0)),
        bench.add_body(ALOFT),
    ];
    bench.expect_overlap(cuboid(6.0, 1.0, 1.0), Pose::at(ALOFT), &all.map(Entity))
}

fn map(bench: &mut Bench<'_>) -> Checked {
    bench.expect_overlap(BALL, at(0.0, 0.8, 0.0), &[Map])?;
    bench.expect_overlap(BALL, at(0.0, 1.2, 0.0), &[])
}

fn stop(bench: &mut Bench<'_>) -> Checked {
    for x in [-0.5, 0.5] {
        bench.add(solid(PEA), at(x, 0.5, 0.0));
    }
    let mut calls = 0;
    bench.physics().overlap(&BALL, at(0.0, 0.5, 0.0), &mut |_| {
        calls += 1;
        ControlFlow::Break(())
    });
    bench.require(
        calls == 1,
        "overlap both and the ground, and break at the first",
        "1 call of `found`",
        format_args!("{calls} calls"),
    )
}
