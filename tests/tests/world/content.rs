//! Archetypes, sound files, scenes and maps, as a mod's files declare them.

use pipit_core::{Level, Value, math::Quat};
use pipit_tests::{Mod, Workshop, assert_has, wav};

use crate::cast::{CUBE, STANDING, assert_near, cast, centre, props, solo, v, with_model};

/// Asserts that each faulty mod is skipped for its cause, and that each sound one is not.
#[track_caller]
fn assert_skipped(cases: impl IntoIterator<Item = (Mod, &'static str)>) {
    for (it, cause) in cases {
        let mut game = Workshop::of([it, Mod::new("test:bystander")]).start();
        let skipped: Vec<_> = game.session.skipped().collect();
        if cause.is_empty() {
            assert_eq!(skipped, [""; 0]);
        } else {
            assert_eq!(skipped, ["test:a"], "{cause}");
            assert_has(&game.host_said(Level::Warn), &["workshop/test/a/", cause]);
        }
    }
}

fn thing(keys: &str) -> Mod {
    Mod::new("test:a").archetype("thing", keys)
}

fn map(toml: &str) -> Mod {
    let nodes = r#"{ "children": [1, 2, 3] },
        { "name": "col_floor", "mesh": 0, "translation": [0, -2.5, 0], "scale": [40, 1, 40] },
        { "name": "col_wall", "mesh": 0, "translation": [5, 0, 0], "scale": [1, 4, 4] },
        { "name": "curtain", "mesh": 0, "translation": [2, 0, 0], "scale": [1, 4, 4] }"#;
    with_model(Mod::new("test:a"), "yard.gltf", nodes).file("map.toml", toml)
}

fn ogg(sample_rate: u32, channels: u8, frames: i64) -> Vec<u8> {
    cut_ogg(sample_rate, channels, 0, frames)
}

/// The header of an Ogg Vorbis file, its first packet of 4 frames, and its last page.
fn cut_ogg(sample_rate: u32, channels: u8, start: i64, frames: i64) -> Vec<u8> {
    let page = |position: i64, packet: &[u8]| {
        [b"OggS\0\0", &position.to_le_bytes()[..], &[0; 12], &[1, packet.len() as u8], packet]
            .concat()
    };
    let header = [b"\x01vorbis\0\0\0\0", &[channels][..], &sample_rate.to_le_bytes(), &[0x33; 14]];
    let mut last = page(start + frames, &[0]);
    last[5] = 4;
    [page(0, &header.concat()), page(start + 4, &[0]), last].concat()
}

#[test]
fn an_archetype_is_refused_for_a_key_or_a_value_that_it_cannot_have() {
    let cube = |keys: &str| thing(&format!("{CUBE}; {keys}"));
    assert_skipped([
        (cube(r#"replication = "static""#), ""),
        (cube(r#"replication = "dynamic""#), ""),
        (cube(r#"replication = "high-frequency""#), ""),
        (cube(r#"replication = "often""#), "`often` is not known in `replication`"),
        (thing("interact = true"), "exactly one of `scene` and `shape`"),
        (cube(r#"scene = "a.glb""#), "exactly one of `scene` and `shape`"),
        (cube("interact = 1"), "`interact` must be true or false"),
        (cube("soild = false"), "did you mean `solid`?"),
        (cube(r#"material = { color = "red" }"#), "`red` is not a colour"),
        (cube(r##"material = { color = "#fff" }"##), "`#fff` is not a colour"),
        (cube(r##"material = { color = "#+fffff" }"##), "is not a colour"),
        (thing(r#"scene = "a.glb"; visible = false"#), "`visible` is for shapes only"),
        (
            thing(r##"scene = "a.glb"; material = { color = "#ffffff" }"##),
            "`material` is for shapes only",
        ),
        (thing(r#"scene = "a.obj""#), "does not end in `.glb` or `.gltf`"),
        (thing(r#"scene = "a.glb""#), "a.glb"),
        (thing(CUBE).archetype("thing", CUBE), "`thing` is in `archetype` twice"),
    ]);
}

#[test]
fn a_shape_needs_the_sizes_of_its_kind_positive_and_finite() {
    let shapes = [
        (r#"kind = "cone", radius = 1"#, "`cone` is not known in `kind`"),
        (r#"kind = "box", size = [1, 0, 1]"#, "`size` must be positive"),
        (r#"kind = "box", size = [1, 1]"#, "`size` must be three numbers"),
        (r#"kind = "sphere", radius = -1"#, "`radius` must be positive"),
        (r#"kind = "sphere", radius = inf"#, "`radius` must be finite"),
        (r#"kind = "capsule", radius = 1, length = nan"#, "`length` must be finite"),
        (r#"kind = "capsule", radius = 1, height = 1"#, "`height` is not a key of `shape`"),
        (r#"kind = "cylinder", radius = 1"#, "`shape` needs `height`"),
    ];
    assert_skipped(shapes.map(|(keys, cause)| (thing(&format!("shape = {{ {keys} }}")), cause)));
}

#[test]
fn sizes_are_full_extents_and_a_capsules_length_is_its_straight_part() {
    let shapes = [
        (r#"kind = "box", size = [2, 4, 6]"#, "12", "1"),
        (r#"kind = "sphere", radius = 1.5"#, "11.5", "1.5"),
        (r#"kind = "capsule", radius = 0.5, length = 4"#, "12.5", "0.5"),
        (r#"kind = "cylinder", radius = 0.5, height = 4"#, "12", "0.5"),
    ];
    let (mut shelf, mut script) = (Mod::new("test:a"), "init: drop".to_owned());
    for (index, (keys, top, side)) in shapes.into_iter().enumerate() {
        shelf = shelf
            .archetype(&format!("s{index}"), &format!("shape = {{ {keys} }}; interact = true"));
        script += &format!(
            "\nspawn s{index} 0 10 0; raycast 0 20 0 0 -1 0 20 => ok at 0,{top},0 *
             raycast 9 10 0 -1 0 0 20 => ok at {side},10,0 *\ndespawn"
        );
    }
    cast([(shelf, &script)]).check();
}

#[test]
fn a_shape_has_the_colour_of_its_material_or_else_white() {
    let coloured = |color: &str| format!("{CUBE}; material = {{ color = \"{color}\" }}");
    cast([(
        props("test:a")
            .archetype("red", &coloured("#FF3300"))
            .archetype("glass", &coloured("#0000ff80")),
        "init: spawn red 0 0 0; get material base_color => ok 1,0.2,0,1
         spawn glass 0 0 0; get material base_color => ok 0,0,1,0.5
         spawn crate 0 0 0; get material base_color => ok 1,1,1,1",
    )])
    .check();
}

#[test]
fn a_sound_file_is_admitted_at_each_limit_and_takes_its_mod_out_past_it() {
    let declared = || Mod::new("test:a").sound("x", 0.1).without("x.wav");
    let padded = |bytes| {
        let mut file = wav(8000, 1, 8);
        file.resize(bytes, 0);
        file
    };
    let tag = [&b"ID3\x03\0\0\0\0\x01\x02"[..], &[0; 130]].concat();
    let files = [
        ("x.wav", wav(48_000, 2, 15 * 48_000), ""),
        ("x.wav", wav(48_000, 2, 15 * 48_000 + 1), "it lasts 15001 ms, and a sound may last 15 s"),
        ("x.wav", wav(48_001, 1, 8), "48001 Hz"),
        ("x.wav", wav(8000, 3, 8), "3 channels"),
        ("x.wav", padded(4 << 20), ""),
        ("x.wav", padded((4 << 20) + 1), "a sound may have 4 MiB"),
        ("x.wav", wav(8000, 1, 8)[..30].to_vec(), "cut short"),
        ("x.wav", ogg(8000, 1, 8), "not a WAV file"),
        ("x.ogg", ogg(48_000, 2, 15 * 48_000), ""),
        ("x.ogg", ogg(48_000, 2, 15 * 48_000 + 1), "a sound may last 15 s"),
        ("x.ogg", cut_ogg(8000, 1, -70_000, 15 * 8000), ""),
        ("x.ogg", cut_ogg(8000, 1, -70_000, 16 * 8000), "it lasts 16000 ms"),
        ("x.ogg", cut_ogg(8000, 1, 1 << 40, 16 * 8000), "it lasts 16000 ms"),
        ("x.ogg", [&ogg(8000, 1, 8)[..], b"APETAGEX"].concat(), ""),
        ("x.ogg", [&tag[..], &ogg(8000, 1, 16 * 8000), b"TAG"].concat(), "it lasts 16000 ms"),
        ("x.ogg", [&ogg(8000, 1, 8)[..58], b"junk"].concat(), "it is damaged at byte 58"),
        ("x.wav", [&tag[..], &wav(8000, 1, 16 * 8000)].concat(), "it lasts 16000 ms"),
        ("x.wav", [wav(8000, 1, 0), vec![128; 16 * 8000]].concat(), "it lasts 16000 ms"),
        ("x.wav", [&wav(8000, 1, 0)[..], b"LIST\0\0\x02\0", &[0; 2 << 16]].concat(), ""),
        ("x.ogg", ogg(48_001, 1, 8), "48001 Hz"),
        ("x.ogg", ogg(8000, 3, 8), "3 channels"),
        ("x.ogg", wav(8000, 1, 8), "not Ogg Vorbis"),
        ("x.mp3", vec![0; 64], "put `x.wav` or `x.ogg` beside the manifest"),
    ];
    assert_skipped(files.map(|(name, bytes, cause)| (declared().file(name, bytes), cause)));
}

#[test]
fn a_map_is_refused_for_a_key_that_it_cannot_have_or_a_model_that_it_lacks() {
    let yard = |more: &str| map(&format!("[map]\ngltf = \"yard.gltf\"\n{more}"));
    assert_skipped([
        (
            yard(
                "[environment]\nsun_direction = [0, -1, 0]\nsun_illuminance = 9000\nshadows = true",
            ),
            "",
        ),
        (map("[map]"), "`map` needs `gltf`"),
        (yard("sky = 1"), "`sky` is not a key of `map`"),
        (yard("[weather]"), "`weather` is not a key"),
        (yard("[environment]\nfog = 1"), "`fog` is not a key of `environment`"),
        (yard("spawn_points = [{ position = [0, 1, 0], pitch = 1 }]"), "`pitch` is not a key"),
        (yard("spawn_points = [{ yaw = 1 }]"), "needs `position`"),
        (yard("").without("yard.gltf"), "yard.gltf"),
    ]);
}

#[test]
fn only_a_maps_col_nodes_collide_and_it_has_a_spawn_point_if_it_names_none() {
    cast([
        (map("[map]\ngltf = \"yard.gltf\""), ""),
        (
            props("test:b"),
            "init: raycast 0 0.5 0.2 1 0 0 20 => ok at 4.5,0.5,0.2 *
             raycast 0 5 1 0 -1 0 20 => ok at 0,-2,1 *
             raycast 50 5 0 0 -1 0 20 => ok none
             spawn-points => ok 0,1,0 yaw=0.00",
        ),
    ])
    .check();
}

#[test]
fn arrivals_take_a_maps_spawn_points_in_turn_and_mods_get_its_degrees_as_radians() {
    let points = "[{ position = [-3, 1, 0], yaw = 90 }, { position = [0, 1, 7], yaw = -180 }]";
    let mut play = cast([
        (map(&format!("[map]\ngltf = \"yard.gltf\"\nspawn_points = {points}")), ""),
        (props("test:b"), "init: spawn-points => ok -3,1,0 yaw=1.57, 0,1,7 yaw=-3.14"),
    ])
    .check();
    let players = ["ada", "bo", "cy"].map(|name| play.join(name));
    play.steps(60);
    for (player, (x, z)) in players.into_iter().zip([(-3.0, 0.0), (0.0, 7.0), (-3.0, 0.0)]) {
        assert_near(centre(&play.session, player), v(x, STANDING - 2.0, z));
    }
    let facing = play.session.field(play.session.body(players[0]).unwrap(), "transform.rotation");
    assert_eq!(facing, Some(Value::Quat(Quat::from_yaw(std::f32::consts::FRAC_PI_2))));
}

#[test]
fn with_no_map_there_is_flat_ground_and_a_spawn_point_above_it() {
    solo(
        "init: raycast 5000 3 -7000 0 -1 0 9 => ok at 5000,0,-7000 normal=0,1,0 *
         spawn-points => ok 0,1,0 yaw=0.00",
    )
    .check();
}
