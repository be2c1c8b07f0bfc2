//! The `transform`, `material` and `label` rows, and batches of fields.

use pipit_core::{HalfStatus, Side};

use crate::cast::{cast, east_from, props, solo, with_robot};

#[test]
fn a_transform_reads_back_as_written_in_the_order_asked() {
    solo(
        "init: spawn crate 0 0 0; set transform scale=4,5,6 rotation=quat:0,1,0,0 translation=1,2,3
         get transform translation rotation scale => ok 1,2,3 0,1,0,0 4,5,6
         get transform scale translation => ok 4,5,6 1,2,3
         set transform scale=7,7,7; get transform translation scale => ok 1,2,3 7,7,7",
    )
    .check();
}

#[test]
fn a_colour_covers_the_subtree_of_one_instance() {
    cast([(
        with_robot(props("test:a")),
        "init: spawn robot 0 0 0; keep other; spawn robot 5 0 0; keep robot
         part body; set material base_color=rgba:0,0,1,1
         part skin; get material base_color => ok 0,0,1,1
         keep skin; take robot; part hat; get material base_color => ok 1,0,0,1
         take other; part body/skin; get material base_color => ok 1,0,0,1
         take robot; set material base_color=rgba:0,1,0,0.5
         take skin; get material base_color => ok 0,1,0,0.5",
    )])
    .check();
}

#[test]
fn what_has_no_mesh_has_no_material() {
    let hidden = r#"shape = { kind = "sphere", radius = 1 }; visible = false"#;
    cast([(
        with_robot(props("test:a")).archetype("hidden", hidden),
        "init: spawn hidden 0 0 0; set material base_color=rgba:1,1,1,1 => error 6 *no mesh*
         spawn robot 0 0 0; set material base_color=rgba:1,1,1,1; part socket
         set material base_color=rgba:1,1,1,1 => error 6 *no mesh*
         get material base_color => error 6 *no mesh*",
    )])
    .check();
}

#[test]
fn the_first_write_attaches_a_label_with_the_defaults() {
    solo(
        "init: spawn crate 0 0 0; get label text => error 6 *no `label` until one is written*
         set label fade=NaN => error 6 *
         get label text => error 6 *no `label`*
         set label fade=5
         get label text offset max_distance fade through_walls => ok \"\" 0,1.2,0 30 5 false
         set label text=text:hi offset=0,2,0 max_distance=9 fade=1 through_walls=true
         get label text offset max_distance fade through_walls => ok \"hi\" 0,2,0 9 1 true",
    )
    .check();
}

#[test]
fn only_its_writer_changes_a_label_but_anyone_with_reach_resets_it() {
    let (mut play, ada) = cast([
        (
            props("test:a"),
            "interact: set label text=text:mine => error 6 test:a may not change a label that test:b wrote*
             set label text=text:_ => error 6 *only its writer may*
             set label text=text:_ fade=5; set label text=text:mine",
        ),
        (
            props("test:b"),
            "init: spawn test:a/archetype/button 2 1 0; set label text=text:one fade=1; set label text=text:two
             tick@5: set label text=text:back => error 6 test:b may not change a label that test:a wrote*
             get label text fade => ok \"mine\" 5",
        ),
    ])
    .with_ada();
    play.press(ada, east_from(0.0));
    play.check();
}

#[test]
fn a_mod_that_is_taken_out_loses_its_labels() {
    let script = "join: body; set label text=text:chief\ntick/3: panic";
    let holder = props("test:a").declares(r#"body-rows = ["label"]"#).server(script);
    let (mut play, ada) = cast([(holder, "")]).with_ada();
    play.until(3);
    assert_eq!(play.report("test:a", Side::Server).status, HalfStatus::Restarted);
    assert_eq!(play.label_over(ada).unwrap(), r#""chief""#);
    play.until(10);
    assert_eq!(play.report("test:a", Side::Server).status, HalfStatus::Out);
    assert_eq!(play.label_over(ada).unwrap(), r#""""#);
}

#[test]
fn a_batch_with_one_bad_field_changes_nothing() {
    solo(
        "init: spawn crate 1 2 3
         set transform translation=9,9,9 scale=1,NaN,1 => error 6 the value for `transform.scale` is not finite
         set transform translation=9,9,9 rotation=quat:0,0,0,inf => error 6 *not finite
         set transform translation=9,9,9 scale=2 => error 6 `transform.scale` holds a vec3, not a number
         set transform translation=9,9,9 translation=9,9,9 => error 6 `transform.translation` is in the batch twice
         set transform translation=9,9,9 spin=1 => error 6 `transform` has no field `spin`
         set transform translation=9,9,9 label.fade=1 => error 3 *does not belong to `transform`
         set transform translation=9,9,9 =9999=1 => error 3 no field has the id 9999
         get transform translation => ok 1,2,3
         set material base_color=rgba:1,-inf,0,1 => error 6 *not finite
         get material base_color => ok 1,1,1,1",
    )
    .check();
}

#[test]
fn text_is_at_most_256_bytes_of_one_visible_line() {
    solo(
        "init: spawn crate 0 0 0; set label text=text:#256; set label text=text:#128é
         set label text=text:#257 => error 6 the limit is 256 bytes for a field's text
         set label text=text:#129é => error 6 the limit is 256 bytes*
         set label text=text:a\\nb => error 6 *has a control character
         set label text=text:\\e[2J => error 6 *has a control character
         set label text=text:\\s\\s => error 6 *has no visible character
         set label text=text:\u{200b} => error 6 *character
         set label text=text:\\sa; get label text => ok \" a\"
         set label text=text:_; get label text => ok \"\"",
    )
    .check();
}
