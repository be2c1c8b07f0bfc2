//! Who may read, write and remove an entity.

use pipit_core::Level;
use pipit_tests::{Mod, assert_has};

use crate::cast::{Cast, cast, centre, east_from, props, solo, v};

const SPAWNS_THEIR_BUTTON: &str = "init: spawn test:a/archetype/button 2 1 0; set-id it";

fn holder(id: &str) -> Mod {
    props(id).declares(r#"body-rows = ["label"]"#)
}

fn grant(verbs: &str, over: &str) -> String {
    format!("[[grants.rule]]\nto = \"test:a\"\nverbs = [{verbs}]\nover = \"owner:{over}\"\n")
}

#[track_caller]
fn check_after_a_press(cast: Cast) {
    let (mut play, ada) = cast.with_ada();
    assert!(play.press(ada, east_from(0.0)));
    play.check();
}

#[test]
fn the_spawner_and_the_declarer_both_read_and_write() {
    check_after_a_press(cast([
        (props("test:a"), "interact: get transform scale => ok 2,2,2\nset transform scale=3,3,3"),
        (
            props("test:b"),
            &format!(
                "{SPAWNS_THEIR_BUTTON}; set transform scale=2,2,2\ntick@5: get transform scale => ok 3,3,3"
            ),
        ),
    ]));
}

#[test]
fn a_body_is_in_reach_only_while_its_players_press_is_handled() {
    let (mut play, ada) = solo(
        "init: spawn button 2 1 0
         join@1: body; keep ada; get transform scale => error 6 test:a may not read an entity of the host: a body is in reach only *
         interact: take ada; get transform translation => ok 0,0.9,0
         set transform translation=0,0.9,4
         body-of 2; get transform scale => error 6 *may not read*
         tick@5: take ada; set transform translation=0,0,0 => error 6 test:a may not write an entity of the host: *",
    )
    .with_ada();
    play.join("bo");
    play.press(ada, east_from(0.0));
    play.check();
    assert_eq!(centre(&play.session, ada).z, 4.0);
}

#[test]
fn a_touch_gives_reach_over_the_body_of_the_player_who_touches() {
    let (mut play, ada) = solo(
        "init: spawn zone 5 1 0
         contact@started: body-of $player; get transform translation => ok 5,0.9,0",
    )
    .with_ada();
    play.put(ada, v(5.0, 0.0, 0.0));
    play.steps(2);
    play.check();
}

#[test]
fn a_touch_gives_reach_for_16_ticks_and_not_for_17() {
    let (mut play, ada) = solo(
        "init: spawn zone 5 1 0
         contact/1: body-of 1; get transform scale => ok 1,1,1
         contact/2: body-of 1; get transform scale => error 6 *16 ticks*",
    )
    .with_ada();
    for (x, ticks) in [(5.0, 16), (0.0, 17)] {
        play.put(ada, v(x, 0.0, 0.0));
        play.stall(1 + ticks);
        play.run();
    }
    play.check();
}

#[test]
fn a_press_gives_reach_for_16_ticks_and_not_for_17() {
    let (mut play, ada) = solo(
        "init: spawn button 2 1 0
         interact/1: body; get transform scale => ok 1,1,1
         interact/2: body; get transform scale => error 6 *16 ticks*
         interact/3: body; get transform scale; sleep 300; get transform scale => error 6 *16 ticks*",
    )
    .with_ada();
    for ticks in [16, 17, 0] {
        play.press_only(ada, east_from(0.0));
        play.stall(ticks);
        play.run();
    }
    play.steps(20);
    play.check();
}

#[test]
fn the_first_mod_to_claim_a_body_row_can_write_that_row_and_do_no_more() {
    let (mut play, ada) = cast([
        (
            holder("test:a"),
            "join: body; set label text=text:chief
             get label text => error 6 *may not read*
             set transform scale=2,2,2 => error 6 *may not write*",
        ),
        (
            holder("test:b"),
            "join: body; set label text=text:usurper => error 6 test:b may not write*",
        ),
    ])
    .with_ada();
    play.check();
    assert_eq!(play.label_over(ada).unwrap(), r#""chief""#);
    assert_has(&play.host_said(Level::Warn), &["test:b does not get", "test:a holds it"]);
}

#[test]
fn a_body_row_is_out_of_reach_once_nobody_possesses_the_body() {
    let (mut play, _) = cast([
        (
            holder("test:a"),
            "join: body; set label text=text:one
             tick@3: set label text=text:two => error 6 *may not write*",
        ),
        (props("test:b").gamemode(), "tick@2: body-of 1; release"),
    ])
    .with_ada();
    play.check();
}

#[test]
fn a_declarer_despawns_only_under_a_remove_grant_over_the_spawner() {
    let refused = "error 6 test:a may not despawn an entity of test:b: only its spawner may*";
    let cases = [
        (String::new(), refused, "found"),
        (grant(r#""read", "write""#, "*") + &grant(r#""remove""#, "test:a"), refused, "found"),
        (grant(r#""remove""#, "test:b"), "ok", "none"),
        (grant(r#""remove""#, "*"), "ok", "none"),
    ];
    for (config, answer, afterwards) in cases {
        let declarer = format!("interact: part _; despawn => {answer}");
        let spawner = format!("{SPAWNS_THEIR_BUTTON}\ntick@5: by-id it => ok {afterwards}");
        check_after_a_press(
            cast([(props("test:a"), &declarer), (props("test:b"), &spawner)]).config(&config),
        );
    }
}

#[test]
fn the_gamemode_despawns_what_any_mod_spawned() {
    check_after_a_press(cast([
        (props("test:a").gamemode(), "interact: part _; despawn => ok"),
        (props("test:b"), &format!("{SPAWNS_THEIR_BUTTON}\ntick@5: by-id it => ok none")),
    ]));
}

#[test]
fn no_grant_reaches_a_players_body_whoever_spawned_it() {
    let attempts = |player, owner| {
        format!(
            "body-of {player}; get transform scale => error 6 test:a may not read an entity of {owner}: *
             set transform scale=2,2,2 => error 6 *may not write*
             despawn => error 6 *no grant reaches a player's body"
        )
    };
    let (mut play, _) = cast([
        (
            props("test:a"),
            &format!("tick@3: {}\n{}", attempts(1, "the host"), attempts(2, "test:b")),
        ),
        (
            props("test:b").gamemode(),
            "join@1: body; get transform scale => error 6 *may not read*
             despawn => error 6 *may not despawn*
             join@2: spawn character 0 1 0; control 2",
        ),
    ])
    .config(&grant(r#""read", "write", "remove""#, "*"))
    .with_ada();
    play.join("bo");
    play.check();
}

/// `test:a` keeps a handle to ada's body, and uses it once the gamemode `test:b` has released that.
fn check_after_a_release(on_join: &str, config: &str, attempts: &str) {
    let (mut play, _) = cast([
        (props("test:a"), &format!("tick@2: body-of 1\ntick@4: {attempts}")),
        (props("test:b").gamemode(), &format!("join: {on_join}\ntick@3: body-of 1; release")),
    ])
    .config(config)
    .with_ada();
    play.check();
}

#[test]
fn a_grant_covers_its_own_verbs_over_its_own_owner_and_attaches_no_row() {
    let (no_read, no_write) = ("error 6 *may not read*", "error 6 *may not write*");
    let cases = [
        (grant(r#""read", "write""#, "test:a"), no_read, no_write, no_write),
        (grant(r#""read""#, "test:b"), "ok 1,1,1", no_write, no_write),
        (grant(r#""write""#, "*"), no_read, "ok", "error 6 *a grant writes none"),
    ];
    for (config, read, write, attach) in cases {
        let attempts = format!(
            "get transform scale => {read}
             set transform scale=2,2,2 => {write}
             set label text=text:mine => {attach}
             despawn => error 6 *may not despawn*"
        );
        check_after_a_release("spawn character 0 1 0; control 1", &config, &attempts);
    }
}

#[test]
fn no_grant_reaches_what_the_host_made() {
    check_after_a_release(
        "body",
        &grant(r#""read", "write", "remove""#, "*"),
        "get transform scale => error 6 test:a may not read an entity of the host: *
         set transform scale=2,2,2 => error 6 *may not write*
         despawn => error 6 *may not despawn*",
    );
}
