//! Wrong assets: models, audio and content.

use pipit_core::math::{Pose, Rgba, Shape, Vec3};
use pipit_core::platform::*;

use super::{Fault, scenes::misread};
use crate::rig::RigPhysics;

/// Loads a map with a node renamed, as if the engine had mistaken what it is for.
fn load_renamed(
    it: &mut RigPhysics,
    path: Option<&str>,
    content: &dyn Content,
    names: [&str; 2],
) -> Result<(), AssetError> {
    let files = path.map(|path| misread(path, content, names));
    it.world.load_map(path, &files.unwrap_or_default())
}

pub(super) const FAULTS: &[Fault] = &[
    ("map.collides", "no hit", |rig| {
        rig.physics.load_map =
            |it, path, files| load_renamed(it, path, files, ["col_wall", "art_wall"]);
    }),
    ("map.decor", "the map at 4 m", |rig| {
        rig.physics.load_map = |it, path, files| load_renamed(it, path, files, ["bush", "col_"]);
    }),
    ("scene.collides", "entity 0.0 at 3.5 m", |rig| {
        rig.physics.add_collider = |it, id, mut form, pose| {
            form.model = Model::Shape(Shape::Box { size: Vec3::new(5.0, 1.0, 1.0) });
            it.world.add_collider(id, &form, Pose::at(pose.position + Vec3::UP));
        };
    }),
    ("scene.forget", "entity 0.0 at", |rig| {
        // It appends each scene, whatever its id.
        rig.physics.load_map = |it, path, files| {
            it.count = 0;
            it.world.load_map(path, files)
        };
        rig.physics.load_scene = |it, _, path, files| {
            it.count += 1;
            it.world.load_scene(SceneId(it.count as u32 - 1), path, files)
        };
        rig.physics.forget_from = |_, _| {};
    }),
    ("part.path", "none", |rig| {
        rig.physics.part = |it, scene, _, path| it.world.part(scene, PartId::ROOT, path);
    }),
    ("part.missing", "part 0", |rig| {
        rig.physics.part = |it, scene, from, path| {
            it.world.part(scene, from, path).or(it.world.part(scene, from, ""))
        };
    }),
    ("part.transform", "[2, 1, 0]", |rig| {
        rig.physics.part = |it, scene, from, path| {
            let mut part = it.world.part(scene, from, path)?;
            part.transform.translation.y += 1.0;
            Some(part)
        };
    }),
    ("part.color", "g: 0.21", |rig| {
        rig.physics.part = |it, scene, from, path| {
            let mut part = it.world.part(scene, from, path)?;
            part.color = part.color.map(|color| Rgba { g: color.g.powf(2.2), ..color });
            Some(part)
        };
    }),
    ("audio.wav", "integers only", |rig| {
        rig.audio.load = |_, file| if file[20] == 3 { Err("integers only".into()) } else { Ok(()) };
    }),
    ("audio.vorbis", "no decoder", |rig| {
        rig.audio.load =
            |_, file| file.starts_with(b"RIFF").then_some(()).ok_or("no decoder".into());
    }),
    ("audio.play", "Interface at gain 1 for everyone", |rig| {
        rig.audio.play = |voices, it| voices.push(Play::new(it.sound, it.bus, it.gain, None));
    }),
    ("audio.gain", "at gain 1 for", |rig| {
        rig.audio.play = |voices, mut play| {
            play.gain = play.gain.min(1.0);
            voices.push(play);
        };
    }),
    ("audio.voices", "0 on Music", |rig| {
        rig.audio.play = |voices, play| voices.extend((voices.len() < 64).then_some(play));
    }),
    ("audio.clear", "sound 0 on Music", |rig| {
        rig.audio.clear = |voices| voices.retain(|voice| voice.bus == Bus::Music);
    }),
    ("content.list", "`workshop/ada`", |rig| {
        rig.content.list = |files, folder, visit| {
            files.list(folder, &mut |name, kind| visit(&format!("{folder}/{name}"), kind))
        };
    }),
    ("content.list", "`..`", |rig| {
        rig.content.list = |files, folder, visit| {
            visit("..", EntryKind::Folder);
            files.list(folder, visit)
        };
    }),
    ("content.size", "no such file", |rig| {
        rig.content.list =
            |files, folder, visit| files.list(folder, &mut |it, _| visit(it, EntryKind::File));
    }),
    ("content.missing", "Ok(0)", |rig| rig.content.size = |files, path| files.size(path).or(Ok(0))),
    ("content.read", "0xff at byte 1744", |rig| {
        rig.content.read = |files, path, offset, into| {
            let sector = into.len().min(256);
            files.read(path, offset, &mut into[..sector])
        };
    }),
    ("content.offset", "0x00 at byte 170", |rig| {
        rig.content.read = |files, path, _, into| files.read(path, 0, into);
    }),
    ("content.lend", "1024 bytes", |rig| {
        rig.content.lend = |files, path| files.lend(path).map(|file| &file[..file.len().min(1024)]);
    }),
];
