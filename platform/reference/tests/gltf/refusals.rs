//! Files that are refused, and what their authors are told.

use allocation_counter::measure;
use pipit_core::platform::{Capacity, SceneId, Scenes};
use serde_json::{Value, json};

use crate::gltf_files::{Files, Gltf, PATH, floor, terrain};
use crate::{SCENE, height_at, load, open};

fn square() -> Gltf {
    Gltf::of(&floor(1.0, 2.0)).indexed(&[0, 1, 2, 3, 4, 5], 2)
}

#[track_caller]
fn assert_refused(files: &Files, words: &str) {
    let error = load(files).err().unwrap_or_else(|| panic!("it loaded, despite `{words}`"));
    assert!(error.contains(words), "`{error}` does not say `{words}`");
}

#[test]
fn an_unsupported_feature_is_named() {
    for name in ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "ACME_unheard_of"] {
        assert_refused(&square().set("/extensionsRequired", [name]).files(), name);
    }
    for (pointer, value, words) in [
        ("/extensionsUsed", json!(["EXT_mesh_gpu_instancing"]), "EXT_mesh_gpu_instancing"),
        ("/accessors/0/componentType", json!(5122), "KHR_mesh_quantization"),
        ("/accessors/0/sparse", json!({ "count": 1 }), "sparse accessor"),
        ("/meshes/0/primitives/0/mode", json!(7), "primitive mode 7"),
        ("/asset/version", json!("1.0"), "version 1.0"),
    ] {
        assert_refused(&square().set(pointer, value).files(), words);
    }
}

#[test]
fn a_file_cut_off_anywhere_says_so() {
    for (file, shortest) in [(square().glb(), 4), (square().embedded().into_bytes(), 0)] {
        for length in shortest..file.len() {
            assert_refused(&Files::model(&file[..length]), "cut off");
        }
    }
    let text = Files::model(square().text_with_uri("mesh.bin"));
    assert_refused(&text, "`workshop/ada/yard/models/mesh.bin` cannot be read");
    assert_refused(&text.with("workshop/ada/yard/models/mesh.bin", [0; 9]), "cut off");
}

#[test]
fn a_broken_reference_or_range_is_named() {
    for (pointer, value, words) in [
        ("/nodes/0/children", json!([0]), "node 0 is its own ancestor"),
        ("/nodes", json!([{}, { "children": [2] }, { "children": [1] }]), "its own ancestor"),
        ("/nodes", json!([{ "children": [1, 2] }, { "children": [2] }, {}]), "only one parent"),
        ("/scenes/0/nodes", json!([0, 0]), "only one parent"),
        ("/nodes/0/children", json!([5]), "refers to node 5"),
        ("/nodes/0/mesh", json!(5), "refers to mesh 5"),
        ("/scene", json!(5), "refers to scene 5"),
        ("/meshes/0/primitives/0/material", json!(5), "refers to material 5"),
        ("/bufferViews/0/buffer", json!(5), "refers to buffer 5"),
        ("/accessors/0/count", json!(u32::MAX), "accessor 0 needs"),
        ("/accessors/0/count", json!(5), "fewer vertices"),
        ("/accessors/0/byteOffset", json!(u64::MAX), "accessor 0 needs"),
        ("/bufferViews/0/byteStride", json!(0), "stride"),
        ("/nodes/0/scale", json!([1e7, 1, 1]), "over 1000 km"),
        ("/nodes/0/scale", json!([1e300, 1, 1]), "not finite"),
        ("/nodes/0/scale", json!("large"), "not valid glTF"),
    ] {
        assert_refused(&square().set(pointer, value).files(), words);
    }
}

#[test]
fn a_buffer_may_not_leave_the_mod() {
    for uri in [
        "../../other/mesh.bin",
        "../../yard/mesh.bin",
        "%2e%2e%2f%2e%2e/other/mesh.bin",
        "/workshop/ada/other/mesh.bin",
        "C:/mesh.bin",
        "file:///mesh.bin",
    ] {
        assert_refused(&Files::model(square().text_with_uri(uri)), "outside the mod's folder");
    }
    assert_refused(&Files::model(square().text_with_uri("..%5C..%5Cmesh.bin")), "backslash");
    assert_refused(&Files::model(square().text_with_uri("mesh.bin.")), "dot or space");
    assert_refused(&Files::model(square().text_with_uri(".. /.. /mesh.bin")), "dot or space");
}

#[test]
fn the_map_and_the_scenes_share_the_triangles() {
    let mut capacity = Capacity::new(1, 1, 1);
    capacity.triangles = 4;
    let (mut world, files) = (open(capacity), square().files());
    world.load_map(Some(PATH), &files).unwrap();
    world.load_scene(SCENE, PATH, &files).unwrap();
    let error = world.load_scene(SceneId(1), PATH, &files).unwrap_err().to_string();
    assert_eq!(error, "it has 2 triangles that collide, and there is room for 0 more");
    world.forget_from(SCENE);
    assert_eq!(world.load_scene(SCENE, PATH, &files), Ok(()));
}

#[test]
fn a_triangle_with_no_area_counts_like_any_other() {
    for real in [vec![], floor(1.0, 2.0)] {
        let mut capacity = Capacity::new(1, 1, 1);
        capacity.triangles = 150;
        let mut triangles = real;
        triangles.resize(100, [[0.0; 3]; 3]);
        let (mut world, files) = (open(capacity), Gltf::of(&triangles).files());
        world.load_scene(SCENE, PATH, &files).unwrap();
        let error = world.load_scene(SceneId(1), PATH, &files).unwrap_err().to_string();
        assert_eq!(error, "it has 100 triangles that collide, and there is room for 50 more");
    }
}

#[test]
fn a_huge_file_is_refused_in_little_memory_and_stack() {
    const FILE_BYTES: usize = 256 << 10;
    let with_nodes = |gltf: Gltf, count, node: fn(usize) -> Value| {
        gltf.set("/scenes", json!([])).set("/nodes", Vec::from_iter((0..count).map(node)))
    };
    let hills = Gltf::of(&terrain(30, 1.0, |_, _| 0.0));
    let chain = with_nodes(square(), 1000, |n| json!({ "children": [n + 1] }));
    let nested = format!(r#"{{"extras":{}"#, "[".repeat(4000));
    let mut shared = square().set("/bufferViews/1/buffer", 1);
    shared = shared.set("/buffers/1", json!({ "uri": "big.bin" }));
    let shared = Files::model(shared.text_with_uri("big.bin"));
    let cases = [
        (Files::model(vec![b' '; FILE_BYTES + 1]), "the limit is 262144"),
        (with_nodes(hills, 3000, |_| json!({ "mesh": 0 })).files(), "5400000 triangles"),
        (with_nodes(square(), 80_000, |_| json!({})).files(), "too many nodes"),
        (square().set("/extensionsUsed", vec![""; 80_000]).files(), "too many nodes"),
        (square().set("/extensionsRequired", vec!["x"; 32_000]).files(), "it uses x"),
        (chain.set("/nodes/1000", json!({})).files(), "more than 256 deep"),
        (Files::model(nested), "cut off"),
        (shared.with("workshop/ada/yard/models/big.bin", vec![0; 200_000]), "long together"),
    ];
    let check = move || {
        for (files, words) in cases {
            let mut capacity = Capacity::new(1, 1, 1);
            capacity.scene_bytes = FILE_BYTES as u32;
            let mut world = open(capacity);
            let heap = measure(|| {
                let error = world.load_scene(SCENE, PATH, &files).unwrap_err().to_string();
                assert!(error.contains(words), "`{error}` does not say `{words}`");
            });
            assert!(heap.bytes_max <= 8 * FILE_BYTES as u64, "{words}: {}", heap.bytes_max);
        }
    };
    std::thread::Builder::new().stack_size(48 << 10).spawn(check).unwrap().join().unwrap();
}

#[test]
fn a_damaged_file_loads_or_is_refused() {
    let mut random = fastrand::Rng::with_seed(4);
    let identity = json!([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]);
    let file = square().set("/nodes/0/matrix", identity).glb();
    let digits: Vec<_> = (0..file.len()).filter(|&at| file[at].is_ascii_digit()).collect();
    let mut loaded = 0;
    for _ in 0..5000 {
        let mut damaged = file.clone();
        damaged[*random.choice(&digits).unwrap()] = random.u8(b'0'..=b'9');
        damaged[random.usize(..file.len())] = random.u8(..);
        if let Ok(mut world) = load(&Files::model(damaged)) {
            assert!(height_at(&mut world, 0.1, 0.2).is_none_or(f32::is_finite));
            loaded += 1;
        }
    }
    assert!((100..4900).contains(&loaded), "{loaded} loaded");
}
