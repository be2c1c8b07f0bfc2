//! A collider that is made of a scene does all that one made of a shape does.

use pipit_core::platform::Object::{Entity, Map};
use pipit_core::platform::SceneId;

use super::bodies::{WALKING, expect_walk};
use super::contacts::{expect_pair, expect_touch};
use super::props::*;
use super::*;

const STEPS: &[Need] = &[Need::Models, Need::Time];
const MOVES: &[Need] = &[Need::Models, Need::Time, Need::Movement];

pub(super) const CHECKS: &[Check] = &[
    timed("scene.collides", "all of a scene's meshes collide, as one entity", SCENES, |it| {
        with(it, &[DOLL], collides)
    }),
    timed("scene.rotation", "a scene is turned by its pose", SCENES, |it| {
        with(it, &[DOLL], rotation)
    }),
    timed("scene.set-pose", "`set_pose` moves and turns a scene at once", SCENES, |it| {
        with(it, &[DOLL], set_pose)
    }),
    timed("scene.copies", "each collider of one scene has its own place and life", SCENES, |it| {
        with(it, &[DOLL], copies)
    }),
    timed("scene.ray-flag", "a ray hits a scene only if it has `blocks_rays`", SCENES, |it| {
        with(it, &[DOLL], ray_flag)
    }),
    timed("scene.node-rotation", "a node is scaled, turned and then moved", SCENES, |it| {
        with(it, &[CRANE], |bench| plank(bench, -10.0))
    }),
    timed("scene.node-matrix", "a node may give its place as a matrix", SCENES, |it| {
        with(it, &[CRANE], |bench| plank(bench, 10.0))
    }),
    timed("scene.node-parent", "a node is scaled and turned with its parent", SCENES, |it| {
        with(it, &[CRANE], parent)
    }),
    timed("scene.normal", "a mesh has two sides, and its normal faces the ray's", SCENES, |it| {
        with(it, &[CRANE], normal)
    }),
    timed("scene.ids", "each id names its own scene", SCENES, |it| with(it, &[CRANE, DOLL], ids)),
    timed("scene.forget", "after `forget_from`, an id can name another scene", SCENES, forget),
    timed("scene.kept", "`forget_from` keeps the scenes before `first`", SCENES, |it| {
        with(it, &[DOLL, CRANE], kept)
    }),
    timed("scene.close", "`close` forgets the scenes", SCENES, close),
    timed("scene.solid", "a scene with `blocks_bodies` stops a body", MOVES, |it| {
        with(it, &[DOLL], |bench| walk_into(bench, true, RIGHT * (2.0 - body::RADIUS), 0.1))
    }),
    timed("scene.passable", "a scene without `blocks_bodies` stops no body", MOVES, |it| {
        with(it, &[DOLL], |bench| walk_into(bench, false, WALKING, 0.5))
    }),
    timed("scene.contact-body", "a scene with `reports_contacts` touches a body", STEPS, |it| {
        with(it, &[DOLL], with_body)
    }),
    timed("scene.contact-shape", "a scene touches a shape, whichever reports", STEPS, |it| {
        with(it, &[DOLL], with_shape)
    }),
    timed("scene.contact-scene", "a scene touches another scene, and parts", STEPS, |it| {
        with(it, &[DOLL], with_scene)
    }),
    timed("scene.contact-map", "a scene with `reports_contacts` touches the map", STEPS, |it| {
        open_map(it)?;
        with(it, &[DOLL], with_map)
    }),
];

fn expect_doll(bench: &mut Bench<'_>, scene: SceneId) -> Checked {
    let doll = bench.add(solid_scene(scene), Pose::at(ALOFT));
    bench.expect_hit(ray_at(ALOFT + RIGHT * 2.0, DOWN), doll, 3.5)?;
    bench.expect_hit(ray_at(ALOFT - RIGHT * 2.0, DOWN), doll, 3.5)?;
    bench.expect_miss(ray_at(ALOFT, DOWN))?;
    bench.expect_overlap(cuboid(4.0, 0.5, 0.5), aloft(0.0, 1.0, 0.0), &[Entity(doll)])?;
    bench.expect_overlap(BALL, aloft(0.0, 1.0, 0.0), &[])
}

fn collides(bench: &mut Bench<'_>) -> Checked {
    expect_doll(bench, FIRST)
}

/// Expects a doll to be at [`ALOFT`], and [half turned](half_turned).
fn expect_turned(bench: &mut Bench<'_>, doll: EntityId) -> Checked {
    bench.expect_hit(ray_at(ALOFT + Vec3::new(1.4, 0.0, -1.4), DOWN), doll, 3.5)?;
    bench.expect_miss(ray_at(ALOFT + Vec3::new(1.4, 0.0, 1.4), DOWN))?;
    bench.expect_overlap(PEA, aloft(1.4, 1.5, -1.4), &[Entity(doll)])
}

fn rotation(bench: &mut Bench<'_>) -> Checked {
    let doll = bench.add(solid_scene(FIRST), half_turned(Pose::at(ALOFT)));
    expect_turned(bench, doll)
}

fn set_pose(bench: &mut Bench<'_>) -> Checked {
    let doll = bench.add(solid_scene(FIRST), aloft(20.0, 0.0, 0.0));
    bench.set_pose(doll, half_turned(Pose::at(ALOFT)));
    bench.expect_miss(ray_at(ALOFT + RIGHT * 22.0, DOWN))?;
    expect_turned(bench, doll)
}

fn copies(bench: &mut Bench<'_>) -> Checked {
    let places = [ALOFT, ALOFT + FORWARD * 5.0];
    let dolls = places.map(|place| bench.add(solid_scene(FIRST), hat_at(place)));
    bench.expect_hit(ray_at(places[0], DOWN), dolls[0], 4.5)?;
    bench.remove(dolls[0]);
    bench.expect_miss(ray_at(places[0], DOWN))?;
    bench.expect_hit(ray_at(places[1], DOWN), dolls[1], 4.5).map(drop)
}

fn ray_flag(bench: &mut Bench<'_>) -> Checked {
    let mut pane = solid_scene(FIRST);
    pane.blocks_rays = false;
    let pane = bench.add(pane, hat_at(ALOFT));
    bench.expect_miss(ray_at(ALOFT, DOWN))?;
    bench.expect_overlap(PEA, aloft(0.0, 0.5, 0.0), &[Entity(pane)])
}

fn plank(bench: &mut Bench<'_>, x: f32) -> Checked {
    let crane = bench.add(solid_scene(FIRST), Pose::at(ALOFT));
    expect_plank(bench, ALOFT + RIGHT * x, Entity(crane))
}

fn parent(bench: &mut Bench<'_>) -> Checked {
    let crane = bench.add(solid_scene(FIRST), Pose::at(ALOFT));
    bench.expect_hit(ray_at(ALOFT + FORWARD * 4.0, DOWN), crane, 4.0).map(drop)
}

fn normal(bench: &mut Bench<'_>) -> Checked {
    let crane = bench.add(solid_scene(FIRST), half_turned(Pose::at(ALOFT)));
    let part = core::f32::consts::FRAC_1_SQRT_2;
    let sail = ALOFT + Vec3::new(8.0 * part, 0.2, 8.0 * part);
    [1.0, -1.0].into_iter().try_for_each(|side| {
        let way = Vec3::new(part, 0.0, -part) * side;
        bench.expect_normal(ray_at(sail, way), crane, 5.0, way * -1.0)
    })
}

fn ids(bench: &mut Bench<'_>) -> Checked {
    expect_doll(bench, SECOND)?;
    parent(bench)
}

fn forget(bench: &mut Bench<'_>) -> Checked<Next> {
    load(bench, FIRST, &MAP)?;
    bench.forget_from(FIRST);
    with(bench, &[DOLL], collides)
}

fn kept(bench: &mut Bench<'_>) -> Checked {
    bench.forget_from(SceneId(2));
    bench.forget_from(SECOND);
    collides(bench)
}

fn close(bench: &mut Bench<'_>) -> Checked<Next> {
    load(bench, FIRST, &MAP)?;
    bench.note(format_args!("close and open"));
    bench.open(None)?;
    with(bench, &[DOLL], collides)
}

/// Walks at a hat whose near face is at x = 2.
fn walk_into(bench: &mut Bench<'_>, blocks: bool, offset: Vec3, slack: f32) -> Checked<Next> {
    let mut doll = solid_scene(FIRST);
    (doll.blocks_bodies, doll.blocks_rays) = (blocks, !blocks);
    bench.add(doll, hat_at(Vec3::new(2.5, 1.0, 0.0)));
    expect_walk(bench, WALKING, offset, slack)
}

fn add_reporting(bench: &mut Bench<'_>, hat: Vec3) -> EntityId {
    let mut doll = zone(BALL);
    doll.model = Model::Scene(FIRST);
    bench.add(doll, hat_at(hat))
}

fn with_body(bench: &mut Bench<'_>) -> Checked<Next> {
    let (doll, body) = (add_reporting(bench, Vec3::new(0.7, 1.0, 0.0)), bench.add_body(STANDING));
    expect_touch(bench, doll, body)
}

fn with_shape(bench: &mut Bench<'_>) -> Checked<Next> {
    let loud = add_reporting(bench, ALOFT);
    let ball = bench.add(solid(BALL), aloft(0.0, 1.3, 0.0));
    let between = bench.add(solid(BALL), aloft(2.0, 0.0, 0.0));
    let quiet = bench.add(solid_scene(FIRST), hat_at(ALOFT + FORWARD * 9.0));
    let gate = bench.add(zone(BALL), aloft(0.0, 1.3, -9.0));
    bench.after(NOTICE_TICKS, move |bench| {
        expect_pair(bench, (loud, ball), 1, true)?;
        expect_pair(bench, (loud, between), 0, false)?;
        expect_pair(bench, (gate, quiet), 1, true)
    })
}

fn with_scene(bench: &mut Bench<'_>) -> Checked<Next> {
    let doll = add_reporting(bench, ALOFT);
    let other = bench.add(solid_scene(FIRST), hat_at(ALOFT + Vec3::new(0.6, 0.7, 0.8)));
    bench.after(NOTICE_TICKS, move |bench| {
        expect_pair(bench, (doll, other), 1, true)?;
        // The boxes around the two still meet.
        bench.set_pose(other, hat_at(ALOFT + RIGHT * 2.0));
        bench.after(NOTICE_TICKS, move |bench| expect_pair(bench, (doll, other), 1, false))
    })
}

fn with_map(bench: &mut Bench<'_>) -> Checked<Next> {
    let doll = add_reporting(bench, Vec3::new(-2.0, 2.3, 0.0));
    expect_touch(bench, doll, Map)
}
