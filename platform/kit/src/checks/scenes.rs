//! What comes of the glTF files in [`fixtures`](crate::fixtures).

use pipit_core::math::Rgba;
use pipit_core::platform::{Object, Part, PartId, SceneId};

use super::*;
use crate::Verdict;
use crate::fixtures::{Fixtures, MAP, SCENE};

const FILES: &[Need] = &[Need::Files];

pub(super) const CHECKS: &[Check] = &[
    check(
        "map.collides",
        "a map's nodes named `col_*` collide, as one object",
        FILES,
        map_collides,
    ),
    check("map.decor", "nothing else of a map collides", FILES, map_decor),
    check(
        "scene.collides",
        "all of a scene's meshes collide, as one entity",
        FILES,
        scene_collides,
    ),
    check("scene.forget", "after `forget_from`, an id can name another scene", FILES, scene_forget),
    check("part.path", "a part is found by the names on the way down", FILES, part_path),
    check("part.missing", "a path that names no node gives no part", FILES, part_missing),
    check("part.transform", "a part's transform is relative to its parent", FILES, part_transform),
    check("part.color", "a part has the sRGB colour of its first mesh, or none", FILES, part_color),
];

const DOLL: SceneId = SceneId(0);

fn open_map(bench: &mut Bench<'_>) -> Checked {
    bench.open(Some(MAP))?;
    bench.note(format_args!(
        "load a map of boxes: `col_floor`, 20 m wide with its top at y = 2, `col_wall` on it from x = 4 to 5, and `bush` at x = -5"
    ));
    Ok(())
}

fn load_scene(bench: &mut Bench<'_>) -> Checked {
    let loaded = bench.physics().load_scene(DOLL, SCENE, &Fixtures);
    loaded
        .map_err(|cause| bench.fail(format_args!("load the scene {SCENE}"), "it loads", cause))?;
    bench.note(format_args!(
        "load scene 0: `body` at [0, 1, 0], below it an unnamed node and then the 1 m cube `skin` at [2, 0, 0]; the cube `hat` at [-2, 1, 0]; the empty `socket`"
    ));
    let root = bench.physics().part(DOLL, PartId::ROOT, "");
    root.map(drop).ok_or(Verdict::Skipped("the scene is still streaming in"))
}

fn expect_part(bench: &mut Bench<'_>, from: PartId, path: &str) -> Checked<Part> {
    let part = bench.physics().part(DOLL, from, path);
    part.ok_or_else(|| {
        bench.fail(format_args!("find `{path}` from part {}", from.0), "a part", "none")
    })
}

fn map_collides(bench: &mut Bench<'_>) -> Checked {
    open_map(bench)?;
    bench.expect_hit(ray_at(Vec3::ZERO, DOWN), Object::Map, 3.0)?;
    bench.expect_hit(ray_at(Vec3::new(4.0, 3.0, 0.0), RIGHT), Object::Map, 5.0)?;
    bench.expect_overlap(BALL, at(3.5, 2.5, 0.0), &[Object::Map])
}

fn map_decor(bench: &mut Bench<'_>) -> Checked {
    open_map(bench)?;
    bench.expect_miss(ray_at(Vec3::new(-5.0, 3.0, 0.0), FORWARD))?;
    bench.expect_miss(ray_at(RIGHT * 30.0, DOWN))
}

fn scene_collides(bench: &mut Bench<'_>) -> Checked {
    load_scene(bench)?;
    let doll = bench.add(Collider::solid(Model::Scene(DOLL)), Pose::at(ALOFT));
    bench.expect_hit(ray_at(ALOFT + RIGHT * 2.0, DOWN), doll, 3.5)?;
    bench.expect_hit(ray_at(ALOFT - RIGHT * 2.0, DOWN), doll, 3.5)?;
    bench.expect_miss(ray_at(ALOFT, DOWN))?;
    bench.expect_overlap(cuboid(4.0, 0.5, 0.5), aloft(0.0, 1.0, 0.0), &[Object::Entity(doll)])
}

fn scene_forget(bench: &mut Bench<'_>) -> Checked {
    let loaded = bench.physics().load_scene(DOLL, MAP, &Fixtures);
    loaded.map_err(|cause| bench.fail(format_args!("load {MAP} as a scene"), "it loads", cause))?;
    bench.physics().forget_from(DOLL);
    bench.note(format_args!("load a map of boxes as scene 0; forget from scene 0"));
    scene_collides(bench)
}

fn part_path(bench: &mut Bench<'_>) -> Checked {
    load_scene(bench)?;
    let body = expect_part(bench, PartId::ROOT, "body")?.id;
    let skin = expect_part(bench, PartId::ROOT, "body/skin")?.id;
    let both = format_args!("part {} for both", skin.0);
    bench.require(body != skin, "find `body` and `body/skin`", "two parts", both)?;
    [(body, "skin"), (skin, "")].into_iter().try_for_each(|(from, path)| {
        let got = expect_part(bench, from, path)?.id;
        bench.require(
            got == skin,
            format_args!("find `{path}` from part {}", from.0),
            format_args!("part {}, as for `body/skin`", skin.0),
            format_args!("part {}", got.0),
        )
    })
}

fn part_missing(bench: &mut Bench<'_>) -> Checked {
    load_scene(bench)?;
    for path in ["tail", "skin", "body/hat"] {
        if let Some(part) = bench.physics().part(DOLL, PartId::ROOT, path) {
            let got = format_args!("part {}", part.id.0);
            return Err(bench.fail(format_args!("find `{path}` from the root"), "none", got));
        }
    }
    Ok(())
}

fn part_transform(bench: &mut Bench<'_>) -> Checked {
    load_scene(bench)?;
    let got = expect_part(bench, PartId::ROOT, "body/skin")?.transform.translation;
    let expected = RIGHT * 2.0;
    bench.require(
        (got - expected).length() < 0.001,
        "read the translation of `body/skin`",
        expected,
        got,
    )
}

fn part_color(bench: &mut Bench<'_>) -> Checked {
    load_scene(bench)?;
    let orange = Rgba { r: 1.0, g: 0.5, b: 0.0, a: 1.0 };
    for (path, expected) in [("body/skin", Some(orange)), ("body", Some(orange)), ("socket", None)]
    {
        let got = expect_part(bench, PartId::ROOT, path)?.color;
        let is_right = match (got, expected) {
            (Some(x), Some(y)) => {
                [x.r - y.r, x.g - y.g, x.b - y.b, x.a - y.a].iter().all(|error| error.abs() < 0.02)
            }
            _ => got == expected,
        };
        bench.require(
            is_right,
            format_args!(
                "read the colour of `{path}`; `skin` has the linear factor [1, 0.214, 0, 1]"
            ),
            format_args!("{expected:?}"),
            format_args!("{got:?}"),
        )?;
    }
    Ok(())
}
