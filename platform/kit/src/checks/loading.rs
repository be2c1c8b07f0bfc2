//! What a physics that reads glTF itself must follow, and must refuse.

use pipit_core::platform::{AssetError, Capacity, Content, Object, SceneId};

use super::props::*;
use super::*;
use crate::bench::CAPACITY;
use crate::fixtures::{BROKEN, Fixtures, MISSING};

const FILES: &[Need] = &[Need::Files];

pub(super) const CHECKS: &[Check] = &[
    timed("load.buffer", "a file that a model names is read through the content", FILES, |it| {
        with(it, &[CRATE], buffer)
    }),
    timed(
        "load.bad-scene",
        "a faulty scene is refused, and its id is used again",
        FILES,
        bad_scene,
    ),
    check("load.bad-map", "a faulty map is refused, and flat ground replaces it", FILES, bad_map),
    check("load.bytes", "a file that is larger than `scene_bytes` is refused", FILES, bytes),
    check("load.triangles", "`triangles` limits the map and all scenes together", FILES, triangles),
    check("load.given-back", "triangles that are forgotten no longer count", FILES, given_back),
];

/// The map has 36 that collide and 12 that do not, which an engine may count. The doll has 24.
const MAP_AND_DOLL_TRIANGLES: u32 = 72;

fn expect_refusal(bench: &mut Bench<'_>, scene: Option<SceneId>, path: &str) -> Checked {
    let (what, loaded) = match scene {
        Some(scene) => ("a scene", bench.physics().load_scene(scene, path, &Fixtures)),
        None => ("the map", bench.physics().load_map(Some(path), &Fixtures)),
    };
    let asked = format_args!("load {path} as {what}");
    let got = match loaded {
        Err(AssetError::Refused(cause)) if !cause.is_empty() => {
            bench.note(format_args!("{asked}, which is refused"));
            return Ok(());
        }
        Err(AssetError::Refused(_)) => "an empty sentence",
        Err(_) => "out of memory, which stops the whole load",
        Ok(()) => "it loads",
    };
    Err(bench.fail(asked, "a sentence that refuses it", got))
}

fn open_for(bench: &mut Bench<'_>, triangles: u32, map: Option<&str>) -> Checked {
    let mut capacity: Capacity = CAPACITY;
    capacity.triangles = triangles;
    let name = map.unwrap_or("flat ground");
    bench.note(format_args!("open with `triangles` at {triangles}, on {name}"));
    bench.open_with(capacity, map)
}

fn buffer(bench: &mut Bench<'_>) -> Checked {
    let cube = bench.add(solid_scene(FIRST), Pose::at(ALOFT));
    bench.expect_hit(ray_at(ALOFT, DOWN), cube, 4.5).map(drop)
}

fn bad_scene(bench: &mut Bench<'_>) -> Checked<Next> {
    [BROKEN, MISSING].into_iter().try_for_each(|path| expect_refusal(bench, Some(FIRST), path))?;
    bench.forget_from(FIRST);
    with(bench, &[DOLL], |bench| {
        let doll = bench.add(solid_scene(FIRST), hat_at(ALOFT));
        bench.expect_hit(ray_at(ALOFT, DOWN), doll, 4.5).map(drop)
    })
}

fn bad_map(bench: &mut Bench<'_>) -> Checked {
    [BROKEN, MISSING].into_iter().try_for_each(|path| expect_refusal(bench, None, path))?;
    load_flat_ground(bench)?;
    bench.expect_hit(ray_at(Vec3::ZERO, DOWN), Object::Map, 5.0).map(drop)
}

fn bytes(bench: &mut Bench<'_>) -> Checked {
    [(Some(FIRST), DOLL.path), (None, MAP.path)].into_iter().try_for_each(|(scene, path)| {
        let mut capacity = CAPACITY;
        capacity.scene_bytes = Fixtures.size(path).map_or(0, |bytes| bytes as u32 - 1);
        bench.note(format_args!("open with `scene_bytes` one less than the size of {path}"));
        bench.open_with(capacity, None)?;
        expect_refusal(bench, scene, path)
    })
}

fn triangles(bench: &mut Bench<'_>) -> Checked {
    bench.note(format_args!("the map has 36 triangles that collide, and the doll 24"));
    open_for(bench, 35, None)?;
    expect_refusal(bench, None, MAP.path)?;
    open_for(bench, 23, None)?;
    expect_refusal(bench, Some(FIRST), DOLL.path)?;
    open_for(bench, MAP_AND_DOLL_TRIANGLES, Some(MAP.path))?;
    load(bench, FIRST, &DOLL)?;
    expect_refusal(bench, Some(SECOND), DOLL.path)
}

fn given_back(bench: &mut Bench<'_>) -> Checked {
    open_for(bench, MAP_AND_DOLL_TRIANGLES, Some(MAP.path))?;
    load_flat_ground(bench)?;
    load(bench, FIRST, &CRANE)?;
    bench.forget_from(FIRST);
    load(bench, FIRST, &CRANE)
}
