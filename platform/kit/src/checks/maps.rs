//! What a map that was loaded gets in the way of.

use pipit_core::platform::Object::Map;

use super::bodies::{WALKING, expect_centre};
use super::contacts::expect_touch;
use super::props::*;
use super::*;

pub(super) const CHECKS: &[Check] = &[
    check("map.collides", "a map's nodes named `col_*` collide, as one object", SCENES, collides),
    check("map.decor", "nothing else of a map collides", SCENES, decor),
    check("map.node-rotation", "a map's node is scaled, turned and then moved", SCENES, rotation),
    check("map.replaced", "flat ground replaces a map that has loaded", SCENES, replaced),
    timed(
        "map.solid",
        "a body stands on a map's floor, and its wall stops one",
        &[Need::Models, Need::Time, Need::Movement],
        is_solid,
    ),
    timed(
        "map.contact",
        "a collider with `reports_contacts` touches a map that was loaded",
        &[Need::Models, Need::Time],
        contact,
    ),
];

fn collides(bench: &mut Bench<'_>) -> Checked {
    open_map(bench)?;
    bench.expect_hit(ray_at(Vec3::ZERO, DOWN), Map, 3.0)?;
    bench.expect_hit(ray_at(Vec3::new(4.0, 3.0, 0.0), RIGHT), Map, 5.0)?;
    bench.expect_overlap(BALL, at(3.5, 2.5, 0.0), &[Map])
}

fn decor(bench: &mut Bench<'_>) -> Checked {
    open_map(bench)?;
    bench.expect_miss(ray_at(Vec3::new(-5.0, 3.0, 0.0), FORWARD))?;
    bench.expect_miss(ray_at(RIGHT * 30.0, DOWN))?;
    bench.expect_overlap(BALL, at(-5.0, 4.0, 0.0), &[])
}

fn rotation(bench: &mut Bench<'_>) -> Checked {
    open_map(bench)?;
    expect_plank(bench, Vec3::UP * 20.0, Map)
}

fn replaced(bench: &mut Bench<'_>) -> Checked {
    open_map(bench)?;
    load_flat_ground(bench)?;
    bench.expect_hit(ray_at(Vec3::ZERO, DOWN), Map, 5.0).map(drop)
}

fn is_solid(bench: &mut Bench<'_>) -> Checked<Next> {
    open_map(bench)?;
    let start = STANDING + Vec3::UP * 2.0;
    let body = bench.add_body(start);
    bench.steer(body, WALKING);
    let end = start + RIGHT * (4.0 - body::RADIUS);
    bench.after(90, move |bench| expect_centre(bench, body, end, 0.1))
}

fn contact(bench: &mut Bench<'_>) -> Checked<Next> {
    open_map(bench)?;
    let gate = bench.add(zone(BALL), at(0.0, 2.8, 0.0));
    expect_touch(bench, gate, Map)
}
