//! What a physics says that its queries cost.

use core::ops::ControlFlow;

use pipit_core::platform::UNPRICED_QUERY_FUEL;

use super::*;
use crate::Verdict;
use crate::bench::CAPACITY;

pub(super) const CHECKS: &[Check] = &[
    check("ray.fuel", "a ray costs the same fuel in every run", &[], |it| same(it, RAY)),
    check("overlap.fuel", "an overlap costs the same fuel in every run", &[], |it| {
        same(it, OVERLAP)
    }),
    check("ray.price", "a ray's fuel follows the work of that ray", &[], |it| follows(it, RAY)),
    check("overlap.price", "an overlap's fuel follows the work of that overlap", &[], |it| {
        follows(it, OVERLAP)
    }),
];

/// What it is called, and how it is made at a point.
type Query = (&'static str, fn(&mut Bench<'_>, Vec3));

const RAY: Query = ("cast a ray", |bench, point| {
    bench.physics().raycast(&ray_at(point, RIGHT));
});
const OVERLAP: Query = ("overlap a small sphere", |bench, point| {
    bench.physics().overlap(&PEA, Pose::at(point), &mut |_| ControlFlow::Continue(()));
});

/// The query is inside the box around each ball, and misses them all.
fn among_balls(bench: &mut Bench<'_>, count: u32, (_, query): Query) -> Checked<u64> {
    bench.open(None)?;
    for _ in 0..count {
        let ball = bench.next_entity();
        bench.physics().add_collider(ball, &solid(BALL), aloft(0.0, 0.9, 0.9));
    }
    query(bench, ALOFT);
    Ok(bench.physics().last_query_fuel())
}

fn same(bench: &mut Bench<'_>, query: Query) -> Checked {
    let (first, second) = (among_balls(bench, 1, query)?, among_balls(bench, 1, query)?);
    bench.require(
        first == second,
        format_args!("twice, open a world with one ball and {} beside it", query.0),
        format_args!("{first} fuel again"),
        format_args!("{second} fuel"),
    )
}

fn follows(bench: &mut Bench<'_>, query @ (name, make): Query) -> Checked {
    if bench.physics().last_query_fuel() == UNPRICED_QUERY_FUEL {
        return Err(Verdict::Skipped(
            "the physics has no `last_query_fuel`, so mods pay for each query as for a dear one",
        ));
    }
    let count = CAPACITY.entities;
    let (one, all) = (among_balls(bench, 1, query)?, among_balls(bench, count, query)?);
    bench.note(format_args!("{name} that narrowly misses one ball, and then {count} balls"));
    // No test of a shape is as cheap as one instruction. A flat price must cover the dearer case.
    let least = u64::from(count);
    bench.require(
        all >= one.max(least),
        "read the fuel of both",
        format_args!("at least {} for the second", one.max(least)),
        format_args!("{one} and {all} fuel"),
    )?;
    make(bench, ALOFT * 10.0);
    let far = bench.physics().last_query_fuel();
    bench.require(
        far <= all,
        format_args!("{name} far from them all"),
        format_args!("the fuel of that query alone, at most {all}"),
        format_args!("{far} fuel"),
    )
}
