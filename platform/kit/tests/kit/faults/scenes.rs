//! Wrong maps, scenes and parts, and files that should have been refused.

use pipit_core::math::{Pose, Quat, Vec3};
use pipit_core::platform::*;
use pipit_reference::MemoryContent;

use super::Fault;
use super::motion::drop_touches;
use crate::rig::{News, RigPhysics};

/// One file with some words changed, as if the engine had mistaken or overlooked them.
pub(super) fn misread(path: &str, content: &dyn Content, [from, to]: [&str; 2]) -> MemoryContent {
    let mut file = read_file(content, path, 1 << 20).unwrap().into_owned();
    for at in 0..file.len() {
        if file[at..].starts_with(from.as_bytes()) {
            file[at..][..to.len()].copy_from_slice(to.as_bytes());
        }
    }
    let mut files = MemoryContent::default();
    files.insert(path, file);
    files
}

fn is_scene(form: &Collider) -> bool {
    matches!(form.model, Model::Scene(_))
}

/// Adds a collider, changed if it is a scene.
fn add_edited(
    it: &mut RigPhysics,
    (id, mut form, mut pose): (EntityId, Collider, Pose),
    edit: fn(&mut Collider, &mut Pose),
) {
    if is_scene(&form) {
        edit(&mut form, &mut pose);
    }
    it.world.add_collider(id, &form, pose);
}

/// Keeps the scenes in `it.kept`.
fn add_remembered(it: &mut RigPhysics, id: EntityId, form: Collider, pose: Pose) {
    it.kept.extend(is_scene(&form).then_some((id, pose.position)));
    it.world.add_collider(id, &form, pose);
}

fn is_kept(it: &RigPhysics, side: Object) -> bool {
    it.kept.iter().any(|kept| Object::Entity(kept.0) == side)
}

fn drop_pairs(news: &mut Vec<News>, is_dropped: impl Fn(Object, Object) -> bool) {
    news.retain(
        |it| !matches!(*it, News::Touched(a, b, _) if is_dropped(a, b) || is_dropped(b, a)),
    );
}

/// Counts in `it.count` whether the map is a mesh.
fn load_noted(it: &mut RigPhysics, path: Option<&str>, files: &dyn Content) -> Loaded {
    it.count = path.is_some().into();
    it.world.load_map(path, files)
}

fn open_edited(it: &mut RigPhysics, mut capacity: Capacity, edit: fn(&mut Capacity)) -> Loaded {
    edit(&mut capacity);
    it.world.open(&capacity)
}

type Loaded = Result<(), AssetError>;

pub(super) const FAULTS: &[Fault] = &[
    ("map.node-rotation", "no hit", |rig| {
        rig.physics.load_map = |it, path, files| match path {
            Some(name) => it.world.load_map(path, &misread(name, files, ["rotation", "x"])),
            None => it.world.load_map(None, files),
        };
    }),
    ("map.replaced", "the map at 3 m", |rig| {
        // The ground is added to what is there.
        rig.physics.close = |it| it.count = 0;
        rig.physics.load_map =
            |it, path, files| if it.count > 0 { Ok(()) } else { load_noted(it, path, files) };
    }),
    ("map.solid", ", 0.9", |rig| {
        // Characters know only of flat ground.
        rig.physics.add_body = |it, id, centre| {
            it.world.load_map(None, &MemoryContent::default()).unwrap();
            it.world.add_body(id, centre);
        };
    }),
    ("map.contact", "no touch", |rig| {
        rig.physics.load_map = load_noted;
        rig.physics.edit =
            |it, news| drop_touches(news, |side| side == Object::Map && it.count > 0);
    }),
    ("scene.collides", "no hit", |rig| {
        // Having no parts is no excuse.
        rig.physics.part = |_, _, _, _| None;
        rig.physics.load_scene = |_, _, _, _| Ok(());
    }),
    ("scene.rotation", "no hit", |rig| {
        rig.physics.add_collider = |it, id, form, pose| {
            add_edited(it, (id, form, pose), |_, pose| pose.rotation = Quat::IDENTITY);
        };
    }),
    ("scene.set-pose", "entity 0.0 at 3.5 m", |rig| {
        rig.physics.add_collider = add_remembered;
        rig.physics.set_pose = |it, id, pose| {
            if !is_kept(it, Object::Entity(id)) {
                it.world.set_pose(id, pose);
            }
        };
    }),
    ("scene.copies", "no hit", |rig| {
        // Removing one frees the mesh of all.
        rig.physics.remove = |it, id| {
            it.world.remove(id);
            it.world.forget_from(SceneId(0));
        };
    }),
    ("scene.ray-flag", "entity 0.0 at 4.5 m", |rig| {
        rig.physics.add_collider =
            |it, id, form, pose| add_edited(it, (id, form, pose), |it, _| it.blocks_rays = true);
    }),
    ("scene.node-rotation", "no hit", |rig| {
        rig.physics.load_scene = |it, id, path, files| {
            it.world.load_scene(id, path, &misread(path, files, ["rotation", "x"]))
        };
    }),
    ("scene.node-matrix", "no hit", |rig| {
        rig.physics.load_scene = |it, id, path, files| {
            it.world.load_scene(id, path, &misread(path, files, ["matrix", "x"]))
        };
    }),
    ("scene.node-parent", "entity 0.0 at 4.5 m", |rig| {
        rig.physics.load_scene = |it, id, path, files| {
            it.world.load_scene(id, path, &misread(path, files, [r#"scale": [2"#, "x"]))
        };
    }),
    ("scene.normal", "the normal [-0.7", |rig| {
        // A triangle's own normal, whichever side was hit.
        rig.physics.raycast = |it, ray| {
            let mut hit = it.world.raycast(&ray)?;
            hit.normal = hit.normal * -hit.normal.x.signum();
            Some(hit)
        };
    }),
    ("scene.ids", "no hit", |rig| {
        rig.physics.add_collider = |it, id, form, pose| {
            add_edited(it, (id, form, pose), |it, _| it.model = Model::Scene(SceneId(0)));
        };
    }),
    ("scene.kept", "no hit", |rig| {
        rig.physics.forget_from = |it, _| it.world.forget_from(SceneId(0));
    }),
    ("scene.close", "no hit", |rig| {
        // It numbers scenes itself, and `close` does not start the count again.
        rig.physics.forget_from = |it, first| it.count = first.0.into();
        rig.physics.load_scene = |it, _, path, files| {
            it.count += 1;
            it.world.load_scene(SceneId(it.count as u32 - 1), path, files)
        };
    }),
    ("scene.solid", "[4", |rig| {
        rig.physics.add_collider =
            |it, id, form, pose| add_edited(it, (id, form, pose), |it, _| it.blocks_bodies = false);
    }),
    ("scene.passable", "[1.", |rig| {
        rig.physics.add_collider =
            |it, id, form, pose| add_edited(it, (id, form, pose), |it, _| it.blocks_bodies = true);
    }),
    ("scene.contact-body", "no touch", |rig| {
        rig.physics.add_collider = |it, id, form, pose| {
            add_edited(it, (id, form, pose), |it, _| it.reports_contacts = false);
        };
    }),
    ("scene.contact-shape", "no touch", |rig| {
        rig.physics.add_collider = add_remembered;
        rig.physics.edit = |it, news| drop_touches(news, |side| is_kept(it, side));
    }),
    ("scene.contact-scene", "no touch", |rig| {
        // As in the many engines that cannot test one mesh against another.
        rig.physics.add_collider = add_remembered;
        rig.physics.edit = |it, news| drop_pairs(news, |a, b| is_kept(it, a) && is_kept(it, b));
    }),
    ("scene.contact-map", "no touch", |rig| {
        rig.physics.add_collider = add_remembered;
        rig.physics.edit = |it, news| drop_pairs(news, |a, b| is_kept(it, a) && b == Object::Map);
    }),
    ("part.root", "parts 1 and", |rig| {
        rig.physics.part = |it, scene, from, path| {
            let mut part = it.world.part(scene, from, path)?;
            part.id.0 += 1;
            Some(part)
        };
    }),
    ("part.root", "none", |rig| {
        rig.physics.part =
            |it, scene, from, path| it.world.part(scene, from, path).filter(|_| !path.is_empty());
    }),
    ("part.scene", "none", |rig| {
        rig.physics.part = |it, _, from, path| it.world.part(SceneId(0), from, path);
    }),
    ("part.rotation", "w: 1.0", |rig| {
        rig.physics.part = |it, scene, from, path| {
            let mut part = it.world.part(scene, from, path)?;
            part.transform.rotation = Quat::IDENTITY;
            Some(part)
        };
    }),
    ("part.rotation", "and [1, 1, 1]", |rig| {
        rig.physics.part = |it, scene, from, path| {
            let mut part = it.world.part(scene, from, path)?;
            part.transform.scale = Vec3::ONE;
            Some(part)
        };
    }),
    ("part.first-color", "r: 1.0", |rig| {
        rig.physics.load_scene = |it, id, path, files| {
            it.world.load_scene(id, path, &misread(path, files, ["[4, 5]", "[5, 4]"]))
        };
    }),
    ("load.buffer", "crate.bin", |rig| {
        rig.physics.load_scene =
            |it, id, path, files| it.world.load_scene(id, path, &misread(path, files, [""; 2]));
    }),
    ("load.bad-scene", "it loads", |rig| {
        rig.physics.load_scene =
            |it, id, path, files| it.world.load_scene(id, path, files).or(Ok(()));
    }),
    ("load.bad-scene", "an empty sentence", |rig| {
        rig.physics.load_scene =
            |it, id, path, files| it.world.load_scene(id, path, files).or(Err("".into()));
    }),
    ("load.bad-map", "out of memory", |rig| {
        rig.physics.load_map =
            |it, path, files| it.world.load_map(path, files).or(Err(AssetError::OutOfMemory));
    }),
    ("load.bytes", "it loads", |rig| {
        rig.physics.open = |it, capacity| open_edited(it, capacity, |it| it.scene_bytes = 1 << 20);
    }),
    ("load.triangles", "it loads", |rig| {
        rig.physics.open = |it, capacity| open_edited(it, capacity, |it| it.triangles = u32::MAX);
    }),
    ("load.triangles", "it loads", |rig| {
        // Each scene is held to the limit by itself.
        rig.physics.load_scene = |it, _, path, files| {
            it.world.forget_from(SceneId(0));
            it.world.load_scene(SceneId(0), path, files)
        };
    }),
    ("load.given-back", "there is room for 22 more", |rig| rig.physics.forget_from = |_, _| {}),
];
