//! Loads the glTF files in [`fixtures`](crate::fixtures), and says in the story what they hold.

use pipit_core::platform::{PartId, SceneId};

use super::*;
use crate::fixtures::{self, Fixtures};

/// A file, and what is in it.
pub(super) struct Prop {
    pub(super) path: &'static str,
    holds: &'static str,
}

pub(super) const MAP: Prop = Prop {
    path: fixtures::MAP,
    holds: "the boxes `col_floor`, 20 m wide with its top at y = 2, `col_wall` on it from x = 4 to 5, `bush` at x = -5, and `col_plank` at y = 20, 8 m long and turned 45° from +X towards -Z",
};
pub(super) const DOLL: Prop = Prop {
    path: fixtures::DOLL,
    holds: "`body` at [0, 1, 0], below it an unnamed node and then the 1 m cube `skin` at [2, 0, 0], the cube `hat` at [-2, 1, 0], and the empty `socket`",
};
pub(super) const CRANE: Prop = Prop {
    path: fixtures::CRANE,
    holds: "`arm`, scaled by 2 and turned 90° from +X towards -Z, below it the 1 m cubes `hook` at [2, 0, 0] and `weight` at [4, 0, 0], `plank` at x = -10 and by a matrix `beam` at x = 10, both 8 m long and turned 45° that way, and the square `sail` at z = 8, facing -X",
};
pub(super) const CRATE: Prop =
    Prop { path: fixtures::CRATE, holds: "a 1 m cube, whose buffer is in crate.bin" };

pub(super) const FIRST: SceneId = SceneId(0);
pub(super) const SECOND: SceneId = SceneId(1);
pub(super) const SCENES: &[Need] = &[Need::Models];

/// How long a scene may take to stream in.
const STREAMING_TICKS: u32 = 600;

pub(super) fn open_map(bench: &mut Bench<'_>) -> Checked {
    bench.open(Some(MAP.path))?;
    bench.note(format_args!("load a map of {}", MAP.holds));
    Ok(())
}

pub(super) fn load_flat_ground(bench: &mut Bench<'_>) -> Checked {
    let loaded = bench.physics().load_map(None, &Fixtures);
    loaded.map_err(|cause| bench.fail("load flat ground", "it loads", cause))?;
    bench.note(format_args!("load flat ground"));
    Ok(())
}

pub(super) fn load(bench: &mut Bench<'_>, scene: SceneId, Prop { path, holds }: &Prop) -> Checked {
    let loaded = bench.physics().load_scene(scene, path, &Fixtures);
    let asked = format_args!("load {path} as scene {}", scene.0);
    loaded.map_err(|cause| bench.fail(asked, "it loads", cause))?;
    bench.note(format_args!("load scene {}: {holds}", scene.0));
    Ok(())
}

/// Loads `props` as the first scenes, and goes on with `rest` once they have streamed in.
pub(super) fn with<T: Into<Next> + 'static>(
    bench: &mut Bench<'_>,
    props: &[Prop],
    rest: fn(&mut Bench<'_>) -> Checked<T>,
) -> Checked<Next> {
    (0..).zip(props).try_for_each(|(id, prop)| load(bench, SceneId(id), prop))?;
    streamed(bench, props.len() as u32, STREAMING_TICKS, rest)
}

/// Goes on in the end even without a root, since a physics may have no parts at all.
fn streamed<T: Into<Next> + 'static>(
    bench: &mut Bench<'_>,
    count: u32,
    ticks: u32,
    rest: fn(&mut Bench<'_>) -> Checked<T>,
) -> Checked<Next> {
    let are_in = (0..count).all(|id| bench.physics().part(SceneId(id), PartId::ROOT, "").is_some());
    if are_in || ticks == 0 {
        return rest(bench).map(T::into);
    }
    let again = move |bench: &mut Bench<'_>| streamed(bench, count, ticks - 1, rest);
    Ok(Next(Some(Wait::new(1, TICK_SECONDS, again))))
}

pub(super) fn solid_scene(scene: SceneId) -> Collider {
    Collider::solid(Model::Scene(scene))
}

/// The pose of a doll whose `hat` is centred on `point`. Its `skin` is 4 m further along +X.
pub(super) fn hat_at(point: Vec3) -> Pose {
    Pose::at(point + Vec3::new(2.0, -1.0, 0.0))
}
