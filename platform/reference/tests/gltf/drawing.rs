//! What a platform that draws is given.

use pipit_core::platform::{Asset, Environment, PartId, Scenes};
use pipit_reference::Drawing;
use serde_json::json;

use crate::gltf_files::{Gltf, PATH, floor};
use crate::{SCENE, load};

const AS_SCENE: Asset<'_> = Asset::Scene { scene: SCENE, path: PATH };

fn draw(asset: &Asset<'_>, file: &Gltf, triangles_max: u32) -> Result<Drawing, String> {
    Drawing::load(asset, &file.files(), 1 << 20, triangles_max)
}

/// A square at five heights: 0, 1 in `col_wall`, 3 and 7 in unnamed nodes below it, and 15 in `lamp`.
fn tower() -> Gltf {
    let nodes = json!([
        { "mesh": 0, "children": [1] },
        { "name": "col_wall", "mesh": 0, "translation": [0, 1, 0], "children": [2] },
        { "mesh": 0, "translation": [0, 2, 0], "children": [3] },
        { "mesh": 0, "translation": [0, 4, 0], "children": [4] },
        { "name": "lamp", "mesh": 0, "translation": [0, 8, 0] },
    ]);
    Gltf::of(&floor(1.0, 0.0)).set("/nodes", nodes)
}

#[test]
fn a_scene_has_the_parts_of_the_physics_with_unnamed_nodes_in_them() {
    let (parts, world) =
        (draw(&AS_SCENE, &tower(), 10).unwrap().parts, load(&tower().files()).unwrap());
    let heights = |part: usize| Vec::from_iter(parts[part].faces.iter().map(|it| it.corners[0][1]));
    assert_eq!([0, 1, 2].map(heights), [&[0.0; 2][..], &[0.0, 0.0, 2.0, 2.0, 6.0, 6.0], &[0.0; 2]]);

    let lamp = world.part(SCENE, PartId::ROOT, "col_wall/lamp").unwrap();
    let drawn = &parts[lamp.id.0 as usize];
    assert_eq!((drawn.parent, drawn.mount[13], drawn.transform), (PartId(1), 6.0, lamp.transform));
    assert!(draw(&AS_SCENE, &tower(), 9).unwrap_err().contains("10 triangles to draw"));
}

#[test]
fn a_map_is_one_part_without_what_collides() {
    let map = Asset::Map { path: Some(PATH), environment: Environment::default() };
    let parts = draw(&map, &tower(), 2).unwrap().parts;
    assert_eq!((parts.len(), parts[0].faces.len()), (1, 2));
}

#[test]
fn normals_follow_their_node_and_a_triangle_without_them_has_its_own() {
    // The positions serve as normals too. The second is of no length.
    let file = Gltf::of(&[[[1.0, 0.0, 0.0], [0.0; 3], [0.0, 0.0, 2.0]]])
        .set("/nodes/0", json!({ "mesh": 0, "scale": [-1, 1, 1] }))
        .set(
            "/materials",
            json!([{ "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 0.5] } }]),
        )
        .set("/meshes/0/primitives/0/material", 0);
    let face = |normals: u32| {
        let file = file.clone().set("/meshes/0/primitives/0/attributes/NORMAL", normals);
        draw(&AS_SCENE, &file, 1).unwrap().parts[0].faces[0]
    };
    assert_eq!(face(0).normals, [[-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]]);
    assert_eq!((face(7).normals, face(7).color.a), ([[0.0, 1.0, 0.0]; 3], 0.5));
}
