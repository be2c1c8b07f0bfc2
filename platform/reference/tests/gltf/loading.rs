//! Files that load.

use std::f32::consts::FRAC_1_SQRT_2;

use pipit_core::math::{Rgba, Transform, Vec3};
use pipit_core::platform::{Capacity, PartId, SceneId, Scenes};
use serde_json::json;

use crate::gltf_files::{Files, Gltf, PATH, floor};
use crate::{SCENE, height_at, load, open};

const SQUARE: [[f32; 3]; 4] =
    [[-1.0, 2.0, -1.0], [-1.0, 2.0, 1.0], [1.0, 2.0, 1.0], [1.0, 2.0, -1.0]];

#[track_caller]
fn assert_is_the_square(files: &Files) {
    let mut world = load(files).unwrap();
    for (x, z) in [(0.9, 0.0), (-0.9, 0.0), (0.0, 0.9), (0.0, -0.9)] {
        assert_eq!(height_at(&mut world, x, z), Some(2.0));
        assert_eq!(height_at(&mut world, x * 1.2, z * 1.2), None);
    }
}

#[test]
fn buffers_come_from_a_chunk_from_base64_or_from_a_file() {
    let gltf = Gltf::of(&floor(1.0, 2.0));
    assert_is_the_square(&gltf.files());
    assert_is_the_square(&Files::model(gltf.embedded()));
    assert_is_the_square(&Files::model(gltf.embedded().replace('/', "\\/")));
    assert_is_the_square(&Files::model(format!("\u{feff}{}\r\n", gltf.embedded())));
    for (uri, path) in [
        ("mesh.bin", "workshop/ada/yard/models/mesh.bin"),
        ("./my%20m%C3%A9sh.bin", "workshop/ada/yard/models/my mésh.bin"),
        ("../data/mesh.bin", "workshop/ada/yard/data/mesh.bin"),
    ] {
        assert_is_the_square(&Files::model(gltf.text_with_uri(uri)).with(path, &gltf.buffer[..]));
    }
}

#[test]
fn indices_have_any_width() {
    for bytes_each in [1, 2, 4] {
        let padding = [0, 300, 70_000][bytes_each / 2];
        let vertices = [&vec![[0.0; 3]; padding][..], &SQUARE].concat();
        let indices = [0, 1, 2, 0, 2, 3].map(|index| index + padding as u32);
        assert_is_the_square(&Gltf::of_vertices(&vertices).indexed(&indices, bytes_each).files());
    }
}

#[test]
fn strips_and_fans_collide_and_lines_do_not() {
    let mode = "/meshes/0/primitives/0/mode";
    let square = Gltf::of_vertices(&SQUARE);
    assert_is_the_square(&square.clone().set(mode, 6).files());
    assert_is_the_square(&square.clone().indexed(&[0, 1, 3, 2], 2).set(mode, 5).files());
    assert_eq!(height_at(&mut load(&square.set(mode, 2).files()).unwrap(), 0.0, 0.0), None);
}

#[test]
fn positions_may_be_interleaved() {
    let vertices: Vec<_> = SQUARE.into_iter().flat_map(|corner| [[7.0; 3], corner]).collect();
    let gltf = Gltf::of_vertices(&vertices)
        .set("/bufferViews/0/byteStride", 24)
        .set("/accessors/0/byteOffset", 12)
        .set("/accessors/0/count", 4)
        .set("/meshes/0/primitives/0/mode", 6);
    assert_is_the_square(&gltf.files());
}

#[test]
fn transforms_nest() {
    let quarter_turn = [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];
    let nodes = json!([
        { "translation": [10, 1, 0], "rotation": quarter_turn, "children": [1] },
        { "matrix": [1, 0, 0, 0,  0, 3, 0, 0,  0, 0, 1, 0,  5, 0, 0, 1], "children": [2] },
        { "scale": [-2, 1, 0.5], "mesh": 0 },
        { "name": "in no scene", "mesh": 0 },
    ]);
    let mut world = load(&Gltf::of(&floor(1.0, 2.0)).set("/nodes", nodes).files()).unwrap();
    assert_eq!(height_at(&mut world, 10.4, -6.9), Some(7.0));
    assert_eq!(height_at(&mut world, 10.6, -5.0), None);
    assert_eq!(height_at(&mut world, 0.0, 0.0), None);
}

#[test]
fn a_map_collides_only_in_and_below_its_collision_nodes() {
    let nodes = json!([
        { "name": "grass", "mesh": 0, "children": [1] },
        { "name": "col_ground", "mesh": 0, "translation": [5, 0, 0], "children": [2] },
        { "name": "rock", "mesh": 0, "translation": [5, 0, 0] },
    ]);
    let mut world = open(Capacity::new(1, 1, 1));
    world.load_map(Some(PATH), &Gltf::of(&floor(1.0, 2.0)).set("/nodes", nodes).files()).unwrap();
    assert_eq!(
        [0.0, 5.0, 10.0].map(|x| height_at(&mut world, x, 0.0)),
        [None, Some(2.0), Some(2.0)]
    );
}

#[test]
fn named_nodes_are_parts() {
    let nodes = json!([
        { "name": "body", "translation": [1, 2, 3], "children": [1, 3, 4] },
        { "translation": [9, 9, 9], "children": [2] },
        { "name": "skin", "mesh": 0, "matrix": [2, 0, 0, 0, 0, 3, 0, 0, 0, 0, 4, 0, 5, 6, 7, 1] },
        { "name": "socket" },
        { "name": "skin" },
    ]);
    let paint =
        json!([{ "pbrMetallicRoughness": { "baseColorFactor": [1, 0.21404114, 0, 0.25] } }]);
    let gltf = Gltf::of(&floor(1.0, 2.0)).set("/nodes", nodes);
    let painted = gltf.clone().set("/materials", paint).set("/meshes/0/primitives/0/material", 0);
    let world = load(&painted.files()).unwrap();
    let part = |path| world.part(SCENE, PartId::ROOT, path);

    let (body, skin) = (part("body").unwrap(), part("body/skin").unwrap());
    assert_eq!(world.part(SCENE, body.id, "skin"), Some(skin));
    assert_eq!(world.part(SCENE, body.id, ""), Some(body));
    assert_eq!(body.transform.translation, Vec3::new(1.0, 2.0, 3.0));
    let (translation, scale) = (Vec3::new(5.0, 6.0, 7.0), Vec3::new(2.0, 3.0, 4.0));
    assert_eq!(skin.transform, Transform { translation, scale, ..Transform::IDENTITY });
    for path in ["", "body", "body/skin"] {
        assert_eq!(part(path).unwrap().color, Some(Rgba { r: 1.0, g: 0.5, b: 0.0, a: 0.25 }));
    }
    assert_eq!(part("body/socket").unwrap().color, None);
    assert_eq!(["skin", "body/", "/body", "body//skin", "Body"].map(part), [None; 5]);
    assert_eq!(world.part(SCENE, PartId(99), ""), None);
    assert_eq!(world.part(SceneId(1), PartId::ROOT, ""), None);

    let plain = load(&gltf.files()).unwrap().part(SCENE, PartId::ROOT, "body");
    assert_eq!(plain.unwrap().color, Some(Rgba::WHITE));
}

#[test]
fn what_only_changes_the_look_is_ignored() {
    let gltf = Gltf::of(&floor(1.0, 2.0))
        .set("/extensionsRequired", ["KHR_texture_basisu", "KHR_lights_punctual"])
        .set("/extensionsUsed", ["KHR_draco_mesh_compression"])
        .set("/buffers/1", json!({ "uri": "animation-that-is-missing.bin", "byteLength": 4 }));
    assert_is_the_square(&gltf.files());
}

#[test]
fn a_skinned_mesh_goes_where_its_joint_puts_it_whatever_its_own_node_says() {
    // One exporter undoes the armature's scale in the bind matrix, and another leaves it to the vertices.
    for (vertex_scale, unbinding) in [(1.0, 100.0_f32), (100.0, 1.0)] {
        let mut gltf = Gltf::of(&floor(vertex_scale, 2.0 * vertex_scale));
        let offset = gltf.buffer.len();
        let diagonal = [unbinding, unbinding, unbinding, 1.0];
        gltf.buffer.extend(
            (0..16).flat_map(|at| if at % 5 == 0 { diagonal[at / 5] } else { 0.0 }.to_le_bytes()),
        );
        let armature = json!({ "scale": [0.01, 0.01, 0.01], "children": [1, 2] });
        let gltf = gltf
            .set("/bufferViews/1", json!({ "buffer": 0, "byteOffset": offset, "byteLength": 64 }))
            .set(
                "/accessors/1",
                json!({ "bufferView": 1, "componentType": 5126, "count": 1, "type": "MAT4" }),
            )
            .set(
                "/nodes",
                json!([armature, { "mesh": 0, "skin": 0, "translation": [900, 0, 0] }, {}]),
            )
            .set("/skins", json!([{ "joints": [2], "inverseBindMatrices": 1 }]));
        assert_is_the_square(&gltf.files());
    }
}
