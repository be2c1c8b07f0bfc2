//! What a step reports as touching and parting.

use alloc::vec::Vec;
use core::fmt::{self, Display};

use super::*;
use crate::bench::{CAPACITY, Target};
use crate::words;

const STEPS: &[Need] = &[Need::Time];
const MOVES: &[Need] = &[Need::Time, Need::Movement];

pub(super) const CHECKS: &[Check] = &[
    timed("contact.body", "a collider with `reports_contacts` touches a body", STEPS, with_body),
    timed("contact.collider", "one side's `reports_contacts` is enough", STEPS, with_collider),
    timed("contact.map", "a collider with `reports_contacts` touches the map", STEPS, with_map),
    timed("contact.apart", "things that are apart do not touch", STEPS, apart),
    timed("contact.point", "a touch's point is in the world, where the two meet", STEPS, point),
    timed("contact.parted", "each `touched` gets its `parted` when the two part", STEPS, parted),
    timed("contact.rest", "things at rest do not part and touch again", MOVES, rest),
    timed("contact.crossing", "a body that crosses a zone touches it and parts", MOVES, crossing),
    timed("contact.capacity", "as many pairs can touch as `open` asked for", STEPS, capacity),
    timed("contact.zones", "two colliders that block nothing touch each other", STEPS, zones),
    timed(
        "contact.placed",
        "a body that is put into a zone and out touches and parts",
        STEPS,
        placed,
    ),
    timed("contact.still", "colliders that stay together do not part", STEPS, still),
    timed("contact.blocked", "a body touches a solid collider that stops it", MOVES, blocked),
    timed(
        "contact.reused",
        "an entity with the index of a removed one touches anew",
        STEPS,
        reused,
    ),
    timed("contact.close", "`close` forgets which pairs touch", STEPS, close),
    timed("contact.shares", "one owner's contacts do not crowd out another's", STEPS, shares),
];

/// Expects the pair to have begun touching `starts` times, and says whether it still does.
pub(super) fn expect_pair(
    bench: &Bench<'_>,
    (a, b): (EntityId, impl Into<Target>),
    starts: u32,
    is_touching: bool,
) -> Checked {
    let Target(b) = b.into();
    let pair = bench.notes.ledger.pair(Object::Entity(a), b);
    bench.require(
        (pair.starts, pair.open > 0) == (starts, is_touching),
        format_args!("count the reports of {a} and {}", words::object(b)),
        history(starts, is_touching.into()),
        history(pair.starts, pair.open),
    )
}

fn history(starts: u32, open: u32) -> impl Display {
    fmt::from_fn(move |f| {
        match starts {
            0 => return f.write_str("no touch"),
            1 => f.write_str("one touch")?,
            _ => write!(f, "{starts} separate touches")?,
        }
        match open {
            0 => f.write_str(", parted now"),
            1 => f.write_str(", touching now"),
            _ => write!(f, ", with {open} more `touched` than `parted`"),
        }
    })
}

pub(super) fn expect_touch(
    bench: &mut Bench<'_>,
    a: EntityId,
    b: impl Into<Target>,
) -> Checked<Next> {
    let Target(b) = b.into();
    bench.after(NOTICE_TICKS, move |bench| expect_pair(bench, (a, b), 1, true))
}

/// Expects the two to touch, and goes on with `rest`.
fn once_touching<T: Into<Next>>(
    bench: &mut Bench<'_>,
    pair: (EntityId, EntityId),
    rest: impl FnOnce(&mut Bench<'_>) -> Checked<T> + Send + 'static,
) -> Checked<Next> {
    bench.after(NOTICE_TICKS, move |bench| {
        expect_pair(bench, pair, 1, true)?;
        rest(bench)
    })
}

/// A zone, and a ball that is `x` from its centre.
fn add_pair(bench: &mut Bench<'_>, x: f32) -> (EntityId, EntityId) {
    (bench.add(zone(BALL), Pose::at(ALOFT)), bench.add(solid(BALL), aloft(x, 0.0, 0.0)))
}

fn with_body(bench: &mut Bench<'_>) -> Checked<Next> {
    let (gate, body) = (bench.add(zone(BALL), at(0.0, 2.0, 0.0)), bench.add_body(STANDING));
    expect_touch(bench, gate, body)
}

fn with_collider(bench: &mut Bench<'_>) -> Checked<Next> {
    let first = bench.add(solid(BALL), aloft(-1.5, 0.0, 0.0));
    let gate = bench.add(zone(BALL), Pose::at(ALOFT));
    once_touching(bench, (gate, first), move |bench| {
        let second = bench.add(solid(BALL), aloft(1.5, 0.0, 0.0));
        expect_touch(bench, gate, second)
    })
}

fn with_map(bench: &mut Bench<'_>) -> Checked<Next> {
    let gate = bench.add(zone(BALL), at(0.0, 0.8, 0.0));
    expect_touch(bench, gate, Object::Map)
}

fn apart(bench: &mut Bench<'_>) -> Checked<Next> {
    let gate = bench.add(zone(BALL), Pose::at(ALOFT));
    let near = bench.add(solid(BALL), aloft(1.3, 1.3, 1.3));
    bench.after(NOTICE_TICKS, move |bench| {
        expect_pair(bench, (gate, near), 0, false)?;
        expect_pair(bench, (gate, Object::Map), 0, false)
    })
}

fn point(bench: &mut Bench<'_>) -> Checked<Next> {
    let (gate, ball) = add_pair(bench, 1.95);
    once_touching(bench, (gate, ball), move |bench| {
        let got = bench.notes.ledger.pair(Object::Entity(gate), Object::Entity(ball)).point;
        let expected = ALOFT + RIGHT;
        // The two share a lens, whose rim is 0.22 m from its middle.
        let is_right = (got - expected).length() <= 0.3;
        bench.require(is_right, "read the touch's point", format_args!("about {expected}"), got)
    })
}

/// Puts the second of the pair at each pose, and expects so many starts and whether they touch then.
fn visit(
    bench: &mut Bench<'_>,
    pair: (EntityId, EntityId),
    mut stops: impl Iterator<Item = (Pose, u32, bool)> + Send + 'static,
) -> Checked<Next> {
    let Some((pose, starts, is_touching)) = stops.next() else { return Ok(().into()) };
    bench.set_pose(pair.1, pose);
    bench.after(NOTICE_TICKS, move |bench| {
        expect_pair(bench, pair, starts, is_touching)?;
        visit(bench, pair, stops)
    })
}

fn parted(bench: &mut Bench<'_>) -> Checked<Next> {
    let pair = add_pair(bench, 1.5);
    let [near, far] = [1.5, 5.0].map(|x| aloft(x, 0.0, 0.0));
    let stops = [(far, 1, false), (near, 2, true), (far, 2, false)];
    once_touching(bench, pair, move |bench| visit(bench, pair, stops.into_iter()))
}

fn rest(bench: &mut Bench<'_>) -> Checked<Next> {
    let plate = bench.add(reporting(cuboid(4.0, 1.0, 4.0)), at(0.0, 2.0, 0.0));
    let body = bench.add_body(STANDING + Vec3::UP * 2.55);
    // It may bounce as it lands.
    bench.after(60, move |bench| {
        let starts = bench.notes.ledger.pair(Object::Entity(plate), Object::Entity(body)).starts;
        bench.after(180, move |bench| expect_pair(bench, (plate, body), starts.max(1), true))
    })
}

fn reporting(shape: Shape) -> Collider {
    let mut collider = solid(shape);
    collider.reports_contacts = true;
    collider
}

/// Walks a body at `collider` for a second.
fn walk_at(bench: &mut Bench<'_>, collider: Collider, is_touching: bool) -> Checked<Next> {
    let gate = bench.add(collider, at(2.0, 1.5, 0.0));
    let body = bench.add_body(STANDING);
    bench.steer(body, RIGHT * body::WALK_SPEED);
    bench.after(60, move |bench| expect_pair(bench, (gate, body), 1, is_touching))
}

fn crossing(bench: &mut Bench<'_>) -> Checked<Next> {
    walk_at(bench, zone(cuboid(1.0, 2.0, 4.0)), false)
}

fn blocked(bench: &mut Bench<'_>) -> Checked<Next> {
    walk_at(bench, reporting(cuboid(1.0, 2.0, 4.0)), true)
}

/// A zone of owner 0, and `count` small spheres that touch it.
fn add_crowd(bench: &mut Bench<'_>, count: u32) -> (EntityId, Vec<EntityId>) {
    let gate = bench.add(zone(cuboid(count as f32 + 1.0, 1.0, 1.0)), Pose::at(ALOFT));
    bench.note(format_args!("add {count} small spheres along its top"));
    let peas: Vec<_> = (0..count).map(|_| bench.next_entity()).collect();
    for &pea in &peas {
        let pose = aloft(pea.index as f32 - count as f32 / 2.0, 0.5, 0.0);
        bench.physics().add_collider(pea, &solid(PEA), pose);
    }
    (gate, peas)
}

fn capacity(bench: &mut Bench<'_>) -> Checked<Next> {
    let (gate, peas) = add_crowd(bench, CAPACITY.contacts);
    bench.after(NOTICE_TICKS, move |bench| {
        peas.iter().try_for_each(|&pea| expect_pair(bench, (gate, pea), 1, true))
    })
}

fn shares(bench: &mut Bench<'_>) -> Checked<Next> {
    let mut capacity = CAPACITY;
    capacity.owners = 2;
    bench.note(format_args!("open for {} contacts and 2 owners", capacity.contacts));
    bench.open_with(capacity, None)?;
    add_crowd(bench, capacity.contacts + 8);
    bench.after(NOTICE_TICKS, |bench| {
        let mut gate = zone(BALL);
        gate.owner = 1;
        let gate = bench.add(gate, at(0.0, 0.8, 0.0));
        expect_touch(bench, gate, Object::Map)
    })
}

fn zones(bench: &mut Bench<'_>) -> Checked<Next> {
    let [a, b] = [0.0, 1.5].map(|x| bench.add(zone(BALL), aloft(x, 0.0, 0.0)));
    expect_touch(bench, a, b)
}

fn placed(bench: &mut Bench<'_>) -> Checked<Next> {
    let (gate, away) = (bench.add(zone(BALL), at(0.0, 2.0, 0.0)), STANDING + RIGHT * 5.0);
    let body = bench.add_body(away);
    let stops = [(Pose::at(STANDING), 1, true), (Pose::at(away), 1, false)];
    visit(bench, (gate, body), stops.into_iter())
}

fn still(bench: &mut Bench<'_>) -> Checked<Next> {
    let pair = add_pair(bench, 1.5);
    // Long enough for an engine to put them to sleep.
    bench.after(180, move |bench| {
        expect_pair(bench, pair, 1, true)?;
        visit(bench, pair, [(aloft(1.4, 0.0, 0.0), 1, true)].into_iter())
    })
}

fn reused(bench: &mut Bench<'_>) -> Checked<Next> {
    let (gate, old) = add_pair(bench, 1.5);
    once_touching(bench, (gate, old), move |bench| {
        bench.remove(old);
        let new = EntityId { generation: 1, ..old };
        bench.add_as(new, solid(BALL), aloft(1.5, 0.0, 0.0));
        expect_touch(bench, gate, new)
    })
}

fn close(bench: &mut Bench<'_>) -> Checked<Next> {
    let pair = add_pair(bench, 1.5);
    once_touching(bench, pair, |bench| {
        bench.note(format_args!("close and open"));
        bench.open(None)?;
        let (gate, ball) = add_pair(bench, 1.5);
        expect_touch(bench, gate, ball)
    })
}
