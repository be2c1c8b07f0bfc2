//! How a character is shaped, and how it moves.

use super::*;
use crate::bench::TOLERANCE_METRES;

const MOVES: &[Need] = &[Need::Time, Need::Movement];

pub(super) const CHECKS: &[Check] = &[
    check(
        "body.size",
        "a body is a capsule 1.8 m tall and 0.8 m wide, about its centre",
        &[],
        size,
    ),
    check("body.set-pose", "`set_pose` moves a body at once, and it stays upright", &[], set_pose),
    timed("body.falls", "a body falls to the ground, and its centre is reported", MOVES, falls),
    timed("body.lifted", "a body is lifted out of the ground", MOVES, lifted),
    timed("body.walks", "a body walks at the velocity that it was steered at", MOVES, walks),
    timed("body.stops", "a body that is steered at zero stands still", MOVES, stops),
    timed("body.blocked", "a collider with `blocks_bodies` stops a body", MOVES, blocked),
    timed("body.slides", "a body slides along what blocks it", MOVES, slides),
    timed("body.steps-up", "a body walks onto a ledge of up to 0.3 m", MOVES, steps_up),
    timed("body.high-ledge", "a body does not walk onto a higher ledge", MOVES, high_ledge),
    timed("body.passes-colliders", "only `blocks_bodies` stops a body", MOVES, passes_colliders),
    timed("body.passes-bodies", "a body passes through other bodies", MOVES, passes_bodies),
    timed("body.placed", "a body carries on from where `set_pose` has put it", MOVES, placed),
    timed(
        "body.dropped",
        "a body falls when what it stands on is moved or removed",
        MOVES,
        dropped,
    ),
];

/// An engine may take a few ticks to bring a body up to speed, or to rest.
const STRIDE_METRES: f32 = 0.25;
pub(super) const WALKING: Vec3 = Vec3::new(body::WALK_SPEED, 0.0, 0.0);

/// `slack` is for the level axes. The height is always held to the usual tolerance.
pub(super) fn expect_centre(
    bench: &Bench<'_>,
    body: EntityId,
    expected: Vec3,
    slack: f32,
) -> Checked {
    let got = bench.notes.ledger.centres[&body];
    let error = got - expected;
    bench.require(
        error.y.abs() <= TOLERANCE_METRES && Vec3 { y: 0.0, ..error }.length() <= slack,
        format_args!("read where {body} was last reported"),
        format_args!("its centre at {expected}"),
        format_args!("its centre at {got}"),
    )
}

fn expect_outline(bench: &mut Bench<'_>, body: EntityId, centre: Vec3) -> Checked {
    let half = body::HEIGHT / 2.0;
    for (way, reach) in [(Vec3::UP, half), (DOWN, half), (RIGHT, body::RADIUS)] {
        let probe = |distance| Pose::at(centre + way * distance);
        bench.expect_overlap(PEA, probe(reach - 0.05), &[Object::Entity(body)])?;
        bench.expect_overlap(PEA, probe(reach + 0.15), &[])?;
    }
    // The corner of a box or cylinder of that size.
    bench.expect_overlap(PEA, Pose::at(centre + Vec3::new(body::RADIUS, half, 0.0)), &[])
}

/// Walks a new body from the origin for a second, and expects it to end `offset` from where it stood.
pub(super) fn expect_walk(
    bench: &mut Bench<'_>,
    velocity: Vec3,
    offset: Vec3,
    slack: f32,
) -> Checked<Next> {
    let body = bench.add_body(STANDING);
    bench.steer(body, velocity);
    bench.after(60, move |bench| expect_centre(bench, body, STANDING + offset, slack))
}

/// A wide block whose near face is at x = 2.
fn add_ledge(bench: &mut Bench<'_>, height: f32) {
    let mut ledge = solid(cuboid(8.0, height, 20.0));
    ledge.blocks_rays = false;
    bench.add(ledge, at(6.0, height / 2.0, 0.0));
}

fn size(bench: &mut Bench<'_>) -> Checked {
    let body = bench.add_body(ALOFT);
    expect_outline(bench, body, ALOFT)
}

fn set_pose(bench: &mut Bench<'_>) -> Checked {
    let (body, part) = (bench.add_body(STANDING), core::f32::consts::FRAC_1_SQRT_2);
    let on_its_side = Quat { x: 0.0, y: 0.0, z: part, w: part };
    bench.set_pose(body, Pose { position: ALOFT, rotation: on_its_side });
    expect_outline(bench, body, ALOFT)
}

fn settles(bench: &mut Bench<'_>, height: f32) -> Checked<Next> {
    let body = bench.add_body(STANDING + Vec3::UP * height);
    // The traits name no gravity, so this leaves time for the moon's.
    bench.after(180, move |bench| expect_centre(bench, body, STANDING, TOLERANCE_METRES))
}

fn falls(bench: &mut Bench<'_>) -> Checked<Next> {
    settles(bench, 2.0)
}

fn lifted(bench: &mut Bench<'_>) -> Checked<Next> {
    settles(bench, -0.5)
}

fn walks(bench: &mut Bench<'_>) -> Checked<Next> {
    let (body, velocity) = (bench.add_body(STANDING), Vec3::new(1.2, 0.0, -1.6));
    bench.steer(body, velocity);
    bench.after(60, move |bench| {
        expect_centre(bench, body, STANDING + velocity, STRIDE_METRES)?;
        bench.note(format_args!("step for 1 s more, by 1/30 s where the kit keeps the clock"));
        Ok(Next(Some(Wait::new(30, 1.0 / 30.0, move |bench| {
            expect_centre(bench, body, STANDING + velocity * 2.0, STRIDE_METRES)
        }))))
    })
}

fn stops(bench: &mut Bench<'_>) -> Checked<Next> {
    let body = bench.add_body(STANDING);
    bench.steer(body, WALKING);
    bench.after(30, move |bench| {
        let reached = bench.notes.ledger.centres[&body];
        bench.steer(body, Vec3::ZERO);
        bench.after(30, move |bench| expect_centre(bench, body, reached, STRIDE_METRES))
    })
}

fn blocked(bench: &mut Bench<'_>) -> Checked<Next> {
    add_ledge(bench, 3.0);
    expect_walk(bench, WALKING, RIGHT * (2.0 - body::RADIUS), 2.0 * TOLERANCE_METRES)
}

fn slides(bench: &mut Bench<'_>) -> Checked<Next> {
    add_ledge(bench, 3.0);
    let along_wall = Vec3::new(2.0 - body::RADIUS, 0.0, 2.4);
    expect_walk(bench, Vec3::new(3.2, 0.0, 2.4), along_wall, 2.0 * STRIDE_METRES)
}

fn steps_up(bench: &mut Bench<'_>) -> Checked<Next> {
    let height = body::STEP_HEIGHT - 0.02;
    add_ledge(bench, height);
    expect_walk(bench, WALKING, WALKING + Vec3::UP * height, 4.0 * STRIDE_METRES)
}

fn high_ledge(bench: &mut Bench<'_>) -> Checked<Next> {
    add_ledge(bench, body::STEP_HEIGHT + 0.15);
    expect_walk(bench, WALKING, RIGHT * (2.0 - body::RADIUS), STRIDE_METRES)
}

fn passes_colliders(bench: &mut Bench<'_>) -> Checked<Next> {
    let mut curtain = solid(cuboid(1.0, 4.0, 8.0));
    curtain.blocks_bodies = false;
    bench.add(curtain, at(2.0, 2.0, 0.0));
    expect_walk(bench, WALKING, WALKING, 2.0 * STRIDE_METRES)
}

fn passes_bodies(bench: &mut Bench<'_>) -> Checked<Next> {
    let spot = STANDING + RIGHT * 2.0;
    let (bystander, body) = (bench.add_body(spot), bench.add_body(STANDING));
    bench.steer(body, WALKING);
    bench.after(60, move |bench| {
        expect_centre(bench, body, STANDING + WALKING, 2.0 * STRIDE_METRES)?;
        expect_centre(bench, bystander, spot, TOLERANCE_METRES)
    })
}

fn placed(bench: &mut Bench<'_>) -> Checked<Next> {
    add_ledge(bench, 3.0);
    let (body, beyond) = (bench.add_body(STANDING), STANDING + RIGHT * 20.0);
    bench.after(NOTICE_TICKS, move |bench| {
        bench.set_pose(body, Pose::at(beyond + Vec3::UP));
        bench.after(120, move |bench| {
            expect_centre(bench, body, beyond, TOLERANCE_METRES)?;
            expect_found(bench, body, beyond)
        })
    })
}

/// Queries must find a body where it has moved to.
fn expect_found(bench: &mut Bench<'_>, body: EntityId, centre: Vec3) -> Checked {
    bench.expect_overlap(PEA, Pose::at(centre), &[Object::Entity(body)])?;
    bench.expect_overlap(PEA, Pose::at(centre + Vec3::UP * 1.2), &[])
}

fn dropped(bench: &mut Bench<'_>) -> Checked<Next> {
    let spots = [STANDING, STANDING + RIGHT * 10.0];
    let plinths = spots.map(|spot| bench.add(solid(cuboid(2.0, 1.0, 2.0)), at(spot.x, 0.5, 0.0)));
    let bodies = spots.map(|spot| bench.add_body(spot + Vec3::UP));
    // Long enough for an engine to put them to sleep.
    bench.after(180, move |bench| {
        expect_centre(bench, bodies[0], spots[0] + Vec3::UP, TOLERANCE_METRES)?;
        bench.set_pose(plinths[0], aloft(-10.0, 0.0, 0.0));
        bench.remove(plinths[1]);
        bench.after(120, move |bench| {
            expect_centre(bench, bodies[0], spots[0], TOLERANCE_METRES)?;
            expect_centre(bench, bodies[1], spots[1], TOLERANCE_METRES)
        })
    })
}
