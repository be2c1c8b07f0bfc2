//! Finding a scene's nodes, and what is said of them.

use pipit_core::math::Rgba;
use pipit_core::platform::{Part, PartId};

use super::props::*;
use super::*;
use crate::Verdict;

pub(super) const CHECKS: &[Check] = &[
    timed("part.root", "the empty path from the root is part 0, the whole scene", SCENES, |it| {
        with(it, &[DOLL], root)
    }),
    timed("part.path", "a part is found by the names on the way down", SCENES, |it| {
        with(it, &[DOLL], by_path)
    }),
    timed("part.missing", "a path that names no node gives no part", SCENES, |it| {
        with(it, &[DOLL], missing)
    }),
    timed("part.scene", "each scene has its own parts", SCENES, |it| {
        with(it, &[DOLL, CRANE], scene)
    }),
    timed("part.transform", "a part's transform is relative to its parent", SCENES, |it| {
        with(it, &[DOLL], transform)
    }),
    timed("part.rotation", "a part has its node's rotation and scale", SCENES, |it| {
        with(it, &[CRANE], rotation)
    }),
    timed("part.color", "a part has the sRGB colour of its mesh, or none", SCENES, |it| {
        with(it, &[DOLL], color)
    }),
    timed("part.first-color", "of several meshes, the first gives the colour", SCENES, |it| {
        with(it, &[CRANE], first_color)
    }),
];

fn expect_part(bench: &mut Bench<'_>, from: PartId, path: &str) -> Checked<Part> {
    if let Some(part) = bench.physics().part(FIRST, from, path) {
        return Ok(part);
    }
    let mut find = |path| bench.physics().part(FIRST, PartId::ROOT, path);
    if ["", "body", "arm"].into_iter().all(|path| find(path).is_none()) {
        return Err(Verdict::Skipped("the scene has no parts, or is still streaming in"));
    }
    Err(bench.fail(format_args!("find `{path}` from part {}", from.0), "a part", "none"))
}

fn root(bench: &mut Bench<'_>) -> Checked {
    let root = expect_part(bench, PartId::ROOT, "")?.id.0;
    let body = expect_part(bench, PartId::ROOT, "body")?.id.0;
    bench.require(
        root == 0 && body != 0,
        "find `` and `body` from the root",
        "part 0 and another",
        format_args!("parts {root} and {body}"),
    )
}

fn scene(bench: &mut Bench<'_>) -> Checked {
    expect_part(bench, PartId::ROOT, "hat")?;
    [(SECOND, "arm", true), (SECOND, "hat", false), (FIRST, "arm", false)].into_iter().try_for_each(
        |(scene, path, is_there)| {
            let is_found = bench.physics().part(scene, PartId::ROOT, path).is_some();
            let [expected, got] = [is_there, is_found].map(|it| if it { "a part" } else { "none" });
            let asked = format_args!("find `{path}` in scene {}", scene.0);
            bench.require(is_found == is_there, asked, expected, got)
        },
    )
}

fn rotation(bench: &mut Bench<'_>) -> Checked {
    let (turn, size) = (half_turned(Pose::at(ALOFT)).rotation, Vec3::new(8.0, 1.0, 1.0));
    let cases =
        [("plank", turn, size), ("beam", turn, size), ("arm/hook", Quat::IDENTITY, Vec3::ONE)];
    cases.into_iter().try_for_each(|(path, turn, size)| {
        let got = expect_part(bench, PartId::ROOT, path)?.transform;
        let (q, scale) = (got.rotation, got.scale);
        // A quaternion and its negative are one rotation.
        let likeness = (q.x * turn.x + q.y * turn.y + q.z * turn.z + q.w * turn.w).abs();
        bench.require(
            (likeness - 1.0).abs() < 0.001 && (scale - size).length() < 0.01,
            format_args!("read the rotation and scale of `{path}`"),
            format_args!("{turn:?} and {size}"),
            format_args!("{q:?} and {scale}"),
        )
    })
}

fn by_path(bench: &mut Bench<'_>) -> Checked {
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

fn missing(bench: &mut Bench<'_>) -> Checked {
    expect_part(bench, PartId::ROOT, "")?;
    for path in ["tail", "skin", "body/hat", "bod", "hats"] {
        if let Some(part) = bench.physics().part(FIRST, PartId::ROOT, path) {
            let got = format_args!("part {}", part.id.0);
            return Err(bench.fail(format_args!("find `{path}` from the root"), "none", got));
        }
    }
    Ok(())
}

fn transform(bench: &mut Bench<'_>) -> Checked {
    let got = expect_part(bench, PartId::ROOT, "body/skin")?.transform.translation;
    let expected = RIGHT * 2.0;
    bench.require(
        (got - expected).length() < 0.001,
        "read the translation of `body/skin`",
        expected,
        got,
    )
}

fn expect_color(bench: &mut Bench<'_>, path: &str, expected: Option<Rgba>) -> Checked {
    let got = expect_part(bench, PartId::ROOT, path)?.color;
    let is_right = match (got, expected) {
        (Some(x), Some(y)) => {
            [x.r - y.r, x.g - y.g, x.b - y.b, x.a - y.a].iter().all(|error| error.abs() < 0.02)
        }
        _ => got == expected,
    };
    let asked = format_args!("read the colour of `{path}`");
    bench.require(is_right, asked, format_args!("{expected:?}"), format_args!("{got:?}"))
}

const ORANGE: Option<Rgba> = Some(Rgba { r: 1.0, g: 0.5, b: 0.0, a: 1.0 });

fn color(bench: &mut Bench<'_>) -> Checked {
    bench.note(format_args!("`skin` has the linear factor [1, 0.214, 0, 1]"));
    expect_color(bench, "body/skin", ORANGE)?;
    expect_color(bench, "body", ORANGE)?;
    expect_color(bench, "socket", None)
}

fn first_color(bench: &mut Bench<'_>) -> Checked {
    bench.note(format_args!("`hook` is blue and half clear, and `weight` is orange"));
    expect_color(bench, "arm", Some(Rgba { r: 0.0, g: 0.0, b: 1.0, a: 0.5 }))?;
    expect_color(bench, "arm/weight", ORANGE)
}
