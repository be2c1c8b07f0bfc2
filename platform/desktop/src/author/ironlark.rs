//! Finds what in a mod's files works here and, by Ironlark's documentation, not in the game.

use pipit_core::Limits;
use pipit_core::inspect::Inspection;
use pipit_core::platform::{SoundFormat, read_file};
use pipit_reference::collider_without_normals;

use super::problem::Problem;
use super::root::Root;
use crate::schemas::{SOURCE, package_of, schema_of};
use crate::vorbis;

pub(super) fn warnings(root: &Root, id: &str) -> Vec<Problem> {
    let (content, folder) = (&root.content, root.folder_of(id));
    let (inspection, mut warnings) = (Inspection::new(content, id, &Limits::DESKTOP), Vec::new());
    let mut warn = |path: &str, text: String| {
        warnings.push(Problem { path: Some(path.into()), ..Problem::warning(text) })
    };
    for (path, info) in inspection.sounds(content) {
        let is_vorbis = info.format == SoundFormat::Vorbis;
        let Some(Ok(file)) = is_vorbis.then(|| read_file(content, &path, vorbis::FILE_BYTES_MAX))
        else {
            continue;
        };
        let samples = info.frames as usize * usize::from(info.channels);
        if let Err(cause) = vorbis::decode(&file, info.channels, samples) {
            warn(
                &path,
                format!(
                    "Ironlark would drop {id}, since a sound cannot be decoded: {cause}; export it again"
                ),
            );
        }
    }
    for (path, is_map) in inspection.colliders() {
        if let Some(node) = collider_without_normals(&path, content, is_map) {
            warn(
                &path,
                format!(
                    "Ironlark would reject a collider of {id}, since the mesh of `{node}` has no normals; export it with them"
                ),
            );
        }
    }

    let (built, cure) = (format!("{folder}/protocol.pb"), format!("run `pipit build {id}`"));
    let name = format!("{}/{SOURCE}", id.replace(':', "/"));
    let is_own = |it: prost_reflect::FileDescriptor| it.package_name() == package_of(id);
    if content.is_compiled_here(&built) {
        warn(
            &built,
            format!(
                "Ironlark reads no `.proto`, and the `protocol.pb` of {id} is missing or stale; {cure}"
            ),
        );
    } else if schema_of(content, id)
        .is_some_and(|it| it.files().any(is_own) && it.get_file_by_name(&name).is_none())
    {
        warn(
            &built,
            format!(
                "Ironlark knows the schema of {id} as `{name}`, and this calls it otherwise; {cure}"
            ),
        );
    }
    warnings
}
