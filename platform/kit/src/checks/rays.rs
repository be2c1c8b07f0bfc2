//! What a ray hits, and where.

use super::*;

pub(super) const CHECKS: &[Check] = &[
    check("ray.ground", "flat ground is endless, and at y = 0", &[], ground),
    check("ray.box", "a box's size is its full extent along each axis", &[], brick),
    check("ray.sphere", "a sphere is round, and its radius is half its width", &[], sphere),
    check(
        "ray.capsule",
        "a capsule lies along Y, and its length is the straight part",
        &[],
        capsule,
    ),
    check("ray.cylinder", "a cylinder lies along Y, with flat ends `height` apart", &[], cylinder),
    check("ray.rotation", "rotations are right-handed", &[], rotation),
    check("ray.nearest", "a ray gives the nearest surface", &[], nearest),
    check("ray.range", "a ray goes no further than `distance_max`", &[], range),
    check("ray.normal", "a normal has length one, and faces the ray's side", &[], normal),
    check("ray.inside", "a ray that starts inside a shape hits it at distance 0", &[], inside),
    check("ray.bodies", "a ray never hits a body", &[], bodies),
    check("ray.flag", "`blocks_rays` alone decides whether a collider is hit", &[], flag),
    check("ray.occluded", "the map hides what is behind it, and not what is before", &[], occluded),
];

fn ground(bench: &mut Bench<'_>) -> Checked {
    bench.expect_hit(ray_at(Vec3::ZERO, DOWN), Object::Map, 5.0)?;
    bench.expect_hit(ray_at(Vec3::new(9000.0, 0.0, -9000.0), DOWN), Object::Map, 5.0)?;
    bench.expect_miss(ray_at(ALOFT, Vec3::UP))
}

/// Each of `probes` is an offset from the shape's centre, a direction, and how far before that
/// offset the surface is.
fn measure(bench: &mut Bench<'_>, shape: Shape, probes: &[(Vec3, Vec3, f32)]) -> Checked {
    let entity = bench.add(solid(shape), Pose::at(ALOFT));
    probes.iter().try_for_each(|&(offset, direction, depth)| {
        bench.expect_hit(ray_at(ALOFT + offset, direction), entity, 5.0 - depth).map(drop)
    })
}

fn brick(bench: &mut Bench<'_>) -> Checked {
    let centre = Vec3::ZERO;
    measure(bench, BRICK, &[(centre, RIGHT, 1.0), (centre, DOWN, 2.0), (centre, FORWARD, 3.0)])
}

fn sphere(bench: &mut Bench<'_>) -> Checked {
    measure(bench, BALL, &[(Vec3::ZERO, RIGHT, 1.0), (RIGHT * 0.6, DOWN, 0.8)])
}

fn capsule(bench: &mut Bench<'_>) -> Checked {
    let centre = Vec3::ZERO;
    measure(bench, PILL, &[(centre, RIGHT, 1.0), (centre, DOWN, 2.5), (RIGHT * 0.6, DOWN, 2.3)])
}

fn cylinder(bench: &mut Bench<'_>) -> Checked {
    measure(bench, DRUM, &[(RIGHT * 0.6, FORWARD, 0.8), (RIGHT * 0.6, DOWN, 1.5)])
}

fn rotation(bench: &mut Bench<'_>) -> Checked {
    let plank = bench.add(solid(cuboid(8.0, 1.0, 1.0)), half_turned(Pose::at(ALOFT)));
    expect_plank(bench, ALOFT, Object::Entity(plank))?;
    // A third of a turn about the diagonal takes +X to +Y, for an engine that keeps only the yaw.
    let rotation = Quat { x: 0.5, y: 0.5, z: 0.5, w: 0.5 };
    let pose = Pose { rotation, ..aloft(20.0, 0.0, 0.0) };
    let post = bench.add(solid(BRICK), pose);
    bench.expect_hit(ray_at(pose.position, DOWN), post, 4.0).map(drop)
}

fn nearest(bench: &mut Bench<'_>) -> Checked {
    // The nearest is neither the first nor the last to be added.
    let [_, top, _] = [5.0, 8.0, 2.0].map(|y| bench.add(solid(BALL), at(0.0, y, 0.0)));
    bench.expect_hit(Ray::new(ALOFT, DOWN, 20.0), top, 1.0).map(drop)
}

fn range(bench: &mut Bench<'_>) -> Checked {
    let ball = bench.add(solid(BALL), Pose::at(ALOFT));
    let cut = |ray: Ray, metres| Ray::new(ray.origin, ray.direction, metres);
    bench.expect_hit(cut(ray_at(ALOFT, RIGHT), 4.2), ball, 4.0)?;
    bench.expect_miss(cut(ray_at(ALOFT, RIGHT), 3.8))?;
    bench.expect_miss(cut(ray_at(Vec3::ZERO, DOWN), 4.8))
}

fn normal(bench: &mut Bench<'_>) -> Checked {
    let cube = bench.add(solid(cuboid(2.0, 2.0, 2.0)), half_turned(Pose::at(ALOFT)));
    let part = core::f32::consts::FRAC_1_SQRT_2;
    let slanted = Vec3::new(part, 0.0, -part);
    let cases = [
        (ray_at(Vec3::ZERO, Vec3::new(0.6, -0.8, 0.0)), Object::Map, 5.0, Vec3::UP),
        (ray_at(ALOFT, slanted), Object::Entity(cube), 4.0, slanted * -1.0),
    ];
    cases.into_iter().try_for_each(|(ray, object, distance, expected)| {
        bench.expect_normal(ray, object, distance, expected)
    })
}

fn inside(bench: &mut Bench<'_>) -> Checked {
    [BRICK, BALL, PILL, DRUM].into_iter().zip([0.0, 10.0, 20.0, 30.0]).try_for_each(|(shape, z)| {
        let pose = aloft(0.0, 0.0, z);
        let entity = bench.add(solid(shape), pose);
        let ray = Ray::new(pose.position, RIGHT, 5.0);
        bench.expect_hit(ray, entity, 0.0).map(drop)
    })
}

fn bodies(bench: &mut Bench<'_>) -> Checked {
    bench.add_body(STANDING);
    bench.expect_hit(ray_at(Vec3::ZERO, DOWN), Object::Map, 5.0).map(drop)
}

fn flag(bench: &mut Bench<'_>) -> Checked {
    let (mut pane, mut button) = (solid(BALL), zone(BALL));
    (pane.blocks_rays, button.blocks_rays) = (false, true);
    bench.add(pane, aloft(-3.0, 0.0, 0.0));
    let button = bench.add(button, Pose::at(ALOFT));
    bench.expect_hit(ray_at(ALOFT, RIGHT), button, 4.0).map(drop)
}

fn occluded(bench: &mut Bench<'_>) -> Checked {
    bench.add(solid(BALL), at(0.0, -2.0, 0.0));
    bench.expect_hit(ray_at(Vec3::ZERO, DOWN), Object::Map, 5.0)?;
    let ball = bench.add(solid(BALL), at(0.0, 2.0, 0.0));
    bench.expect_hit(ray_at(Vec3::ZERO, DOWN), ball, 2.0).map(drop)
}
