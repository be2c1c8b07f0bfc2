//! What a step reports as touching and parting.

use alloc::vec::Vec;
use core::fmt::{self, Display};

use pipit_core::platform::{EntityId, Object};

use super::*;
use crate::bench::{CAPACITY, Target};
use crate::words;

const STEPS: &[Need] = &[Need::Time];
const MOVES: &[Need] = &[Need::Time, Need::Movement];

pub(super) const CHECKS: &[Check] = &[
    check("contact.body", "a collider with `reports_contacts` touches a body", STEPS, with_body),
    check("contact.collider", "one side's `reports_contacts` is enough", STEPS, with_collider),
    check("contact.map", "a collider with `reports_contacts` touches the map", STEPS, with_map),
    check("contact.apart", "things that are apart do not touch", STEPS, apart),
    check("contact.point", "a touch's point is in the world, where the two meet", STEPS, point),
    check("contact.parted", "each `touched` gets its `parted` when the two part", STEPS, parted),
    check("contact.rest", "things at rest do not part and touch again", MOVES, rest),
    check("contact.crossing", "a body that crosses a zone touches it and parts", MOVES, crossing),
    check("contact.capacity", "as many pairs can touch as `open` asked for", STEPS, capacity),
];

/// An engine may report a few steps late.
const NOTICE_TICKS: u32 = 6;

/// Expects the pair to have begun touching `starts` times, and says whether it still does.
fn expect_pair(
    bench: &Bench<'_>,
    (a, b): (EntityId, impl Into<Target>),
    starts: u32,
    is_touching: bool,
) -> Checked {
    let Target(b) = b.into();
    let pair = bench.ledger.pair(Object::Entity(a), b);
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

fn expect_touch(bench: &mut Bench<'_>, a: EntityId, b: impl Into<Target>) -> Checked {
    bench.step(NOTICE_TICKS);
    expect_pair(bench, (a, b), 1, true)
}

fn with_body(bench: &mut Bench<'_>) -> Checked {
    let (gate, body) = (bench.add(zone(BALL), at(0.0, 2.0, 0.0)), bench.add_body(STANDING));
    expect_touch(bench, gate, body)
}

fn with_collider(bench: &mut Bench<'_>) -> Checked {
    let first = bench.add(solid(BALL), aloft(-1.5, 0.0, 0.0));
    let gate = bench.add(zone(BALL), Pose::at(ALOFT));
    expect_touch(bench, gate, first)?;
    let second = bench.add(solid(BALL), aloft(1.5, 0.0, 0.0));
    expect_touch(bench, gate, second)
}

fn with_map(bench: &mut Bench<'_>) -> Checked {
    let gate = bench.add(zone(BALL), at(0.0, 0.8, 0.0));
    expect_touch(bench, gate, Object::Map)
}

fn apart(bench: &mut Bench<'_>) -> Checked {
    let gate = bench.add(zone(BALL), Pose::at(ALOFT));
    let near = bench.add(solid(BALL), aloft(1.3, 1.3, 1.3));
    bench.step(NOTICE_TICKS);
    expect_pair(bench, (gate, near), 0, false)?;
    expect_pair(bench, (gate, Object::Map), 0, false)
}

fn point(bench: &mut Bench<'_>) -> Checked {
    let gate = bench.add(zone(BALL), Pose::at(ALOFT));
    let ball = bench.add(solid(BALL), aloft(1.95, 0.0, 0.0));
    expect_touch(bench, gate, ball)?;
    let got = bench.ledger.pair(Object::Entity(gate), Object::Entity(ball)).point;
    let expected = ALOFT + RIGHT;
    // The two share a lens, whose rim is 0.22 m from its middle.
    let is_right = (got - expected).length() <= 0.3;
    bench.require(is_right, "read the touch's point", format_args!("about {expected}"), got)
}

fn parted(bench: &mut Bench<'_>) -> Checked {
    let gate = bench.add(zone(BALL), Pose::at(ALOFT));
    let ball = bench.add(solid(BALL), aloft(1.5, 0.0, 0.0));
    expect_touch(bench, gate, ball)?;
    for (x, starts, is_touching) in [(5.0, 1, false), (1.5, 2, true), (5.0, 2, false)] {
        bench.set_pose(ball, aloft(x, 0.0, 0.0));
        bench.step(NOTICE_TICKS);
        expect_pair(bench, (gate, ball), starts, is_touching)?;
    }
    Ok(())
}

fn rest(bench: &mut Bench<'_>) -> Checked {
    let mut plate = solid(cuboid(4.0, 1.0, 4.0));
    plate.reports_contacts = true;
    let plate = bench.add(plate, at(0.0, 2.0, 0.0));
    let body = bench.add_body(STANDING + Vec3::UP * 2.55);
    // It may bounce as it lands.
    bench.step(60);
    let starts = bench.ledger.pair(Object::Entity(plate), Object::Entity(body)).starts;
    bench.step(180);
    expect_pair(bench, (plate, body), starts.max(1), true)
}

fn crossing(bench: &mut Bench<'_>) -> Checked {
    let gate = bench.add(zone(cuboid(1.0, 2.0, 4.0)), at(2.0, 1.5, 0.0));
    let body = bench.add_body(STANDING);
    bench.steer(body, RIGHT * body::WALK_SPEED);
    bench.step(60);
    expect_pair(bench, (gate, body), 1, false)
}

fn capacity(bench: &mut Bench<'_>) -> Checked {
    let pairs = CAPACITY.contacts;
    let gate = bench.add(zone(cuboid(pairs as f32 + 1.0, 1.0, 1.0)), Pose::at(ALOFT));
    bench.note(format_args!("add {pairs} small spheres along its top"));
    let peas: Vec<_> = (0..pairs).map(|_| bench.next_entity()).collect();
    for &pea in &peas {
        let pose = aloft(pea.index as f32 - pairs as f32 / 2.0, 0.5, 0.0);
        bench.physics().add_collider(pea, &solid(PEA), pose);
    }
    bench.step(NOTICE_TICKS);
    peas.iter().try_for_each(|&pea| expect_pair(bench, (gate, pea), 1, true))
}
