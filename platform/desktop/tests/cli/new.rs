//! `pipit new`, and finding the content root. `docs.rs` builds and tests what it writes.

use crate::support::{Desk, Outcome, PIPIT, files_under};

#[test]
fn a_new_mod_lacks_only_its_build_whatever_its_name() {
    let desk = Desk::empty();
    for id in ["ada:greeter", "a-b:2d-map"] {
        desk.pipit(&format!("new {id}")).exits(0).says(&["created", id]);
    }
    let mut lines = desk.pipit("check --json").exits(1).json_lines();
    assert_eq!(lines.pop().unwrap()["errors"], 4);
    assert!(lines.iter().all(|it| it["text"].as_str().unwrap().contains("not built")), "{lines:?}");

    let text = |path: &str| String::from_utf8(desk.read(path)).unwrap();
    assert!(text("workshop/ada/greeter/client/Cargo.toml").contains("\"greeter-client\""));
    assert!(text("workshop/a-b/2d-map/server/Cargo.toml").contains("\"mod-2d-map-server\""));
    for path in files_under(&desk.path("")) {
        assert!(!text(path.to_str().unwrap()).contains("{{"), "{}", path.display());
    }
}

#[test]
fn a_folder_with_anything_in_it_is_left_alone() {
    let desk = Desk::empty();
    desk.write("workshop/ada/greeter/notes.txt", "mine");
    desk.pipit("new ada:greeter").exits(1).says(&["workshop/ada/greeter", "there already"]);
    assert_eq!(files_under(&desk.path("")).len(), 1);
}

#[test]
fn an_id_that_could_not_load_is_bad_usage() {
    let desk = Desk::empty();
    for (id, cause) in [
        ("greeter", "author:mod"),
        ("Ada:Greeter", "lowercase"),
        ("ada:../../greeter", "not a mod id"),
        ("3d:greeter", "start with a letter"),
    ] {
        desk.pipit(&format!("new {id}")).exits(2).says(&[cause]);
    }
    assert!(files_under(&desk.path("")).is_empty());
}

#[test]
fn the_root_is_the_named_one_or_the_configured_one_or_the_one_above() {
    let desk = Desk::empty();
    for command in ["build", "check", "test"] {
        desk.pipit(command).exits(1).says(&["no `workshop/`", "pipit new"]);
    }
    desk.pipit("new ada:named --content game").exits(0);
    let inside = desk.path("game/workshop/ada/named/server");
    Outcome::of(desk.command(PIPIT, "new ada:above").current_dir(inside)).exits(0);
    desk.write("config/server.toml", "content.root = 'game'").pipit("new ada:configured").exits(0);
    for name in ["named", "above", "configured"] {
        assert!(desk.path(&format!("game/workshop/ada/{name}/mod.toml")).is_file(), "{name}");
    }
}
