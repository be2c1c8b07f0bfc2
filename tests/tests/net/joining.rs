//! A joiner adopts what its host announces, or refuses and says all that differs.

use pipit_core::net::Parting;
use pipit_core::{JoinError, Level, Limits, Side};
use pipit_reference::{Conditions, JoinerError};
use pipit_tests::{Mod, Party, Workshop, assert_has};

use crate::support::*;

fn refusal(party: &mut Party, name: &str) -> JoinerError {
    let index = party.join(name);
    party.guests[index].outcome.clone().expect("it was refused").unwrap_err()
}

#[test]
fn it_takes_the_hosts_set_order_and_numbering_and_loads_no_server_half() {
    let first = Mod::new("test:z").signal("One", "CLIENTS");
    let second = Mod::new(A)
        .signal("Two", "CLIENTS")
        .server("join: user; -raise two hi")
        .client("init: -subscribe two; participants; facts 1\nsignal: trace\ninput: trace")
        .input("off", &["key:f"]);
    let config = "session.mods = ['test:z', 'test:a']\nmods.'test:a'.disabled-hooks = ['off']";
    let mut party: Party = Party::new(
        handheld([first.clone(), second.clone()]).config(config),
        Conditions::default(),
        None,
    );
    party.host.join(&mut party.platform, "hal", None).unwrap();

    let others = [
        Mod::new("test:extra").signal("Zero", "CLIENTS"),
        Mod::new("test:broken").file("mod.toml", "["),
    ];
    party.workshop = handheld([first, second.without("a_server.wasm")].into_iter().chain(others))
        .config("session.mods = ['test:extra']");
    party.connect("ada", Some(0xada));
    tap(&mut party.steps(SECOND / 2).guests[0]);
    assert_has(&party.steps(2).said(), &["user -> ok 00000000000000000000000000000ada"]);

    let ada = &mut party.guests[0];
    assert_eq!(
        ada.said(),
        ["participants -> ok [1, 2]", r#"facts 1 -> ok [("name", "hal")]"#, "signal 1 from 1: hi"]
    );
    assert_has(&ada.host_said(Level::Info), &["load order: test:z@0.1.0, test:a@0.1.0"]);
    assert_eq!(ada.host_said(Level::Warn), [""; 0]);
    let sides: Vec<_> = ada.session().reports().iter().map(|it| it.side).collect();
    assert_eq!(sides, [Side::Client]);
}

#[test]
fn one_refusal_lists_everything_that_is_missing_or_differs() {
    let [gone, old, edited, renumbered, rebuilt, remodelled] =
        ["gone", "old", "edited", "renumbered", "rebuilt", "remodelled"]
            .map(|it| Mod::new(&format!("test:{it}")));
    let remodelled = with_robot(remodelled);
    let mut party = host([
        gone,
        old.clone().version("0.2.0"),
        edited.clone(),
        renumbered.clone().signal("One", "CLIENTS"),
        rebuilt.clone().half(Side::Client, "one"),
        remodelled.clone(),
    ]);
    party.workshop = handheld([
        old,
        edited.archetype("crate", CUBE),
        renumbered.signal("One", "CLIENTS NEWEST"),
        rebuilt.half(Side::Client, "two"),
        remodelled.file("robot.gltf", "{}"),
    ])
    .limits(|limits| (limits.tick_rate, limits.payload_bytes_max) = (30, 1000));
    let message = refusal(&mut party, "ada").to_string();
    for part in [
        "`test:gone` 0.1.0 is not installed",
        "`test:old` is 0.1.0 here and 0.2.0 on the host",
        "`test:edited` differs from the host's in its `mod.toml`",
        "`test:renumbered` differs from the host's in its signals and requests",
        "`test:rebuilt` differs from the host's in its client half",
        "`test:remodelled` differs from the host's in its models",
        "`tick_rate` is 30 here and 60 on the host",
        "`payload_bytes_max` 16384 against 1000",
    ] {
        assert!(message.contains(part), "no {part:?} in {message}");
    }
    assert_eq!(party.steps(2).host.players().count(), 0);
}

#[test]
fn it_loads_the_hosts_map_and_refuses_a_scene_that_does_not_load_here() {
    let map = |id: &str| with_robot(Mod::new(id)).file("map.toml", "[map]\ngltf = 'robot.gltf'");
    let mods = [map(A), map("test:b")];
    let mut party: Party = Party::new(
        handheld(mods.clone()).config("session.map = 'test:b'"),
        Conditions::default(),
        None,
    );
    party.workshop = handheld([mods[0].clone(), mods[1].clone().without("robot.gltf")]);
    assert!(
        matches!(refusal(&mut party, "ada"), JoinerError::Load(pipit_core::LoadError::Content(it)) if it.path == "workshop/test/b/robot.gltf")
    );
    party.workshop = handheld([mods[0].clone().without("robot.bin"), mods[1].clone()]);
    assert_has(
        &[refusal(&mut party, "ada").to_string()],
        &["the models of `test:a` do not load here"],
    );
}

#[test]
fn a_larger_machine_joins_a_smaller_over_a_bad_network_with_a_long_announcement() {
    let mods: Vec<_> = (0..60).map(|index| Mod::new(&format!("test:mod-number-{index}"))).collect();
    let mut party: Party = Party::new(handheld(mods.clone()), bad(), None);
    party.workshop = Workshop::of(mods);
    party.join("ada");
    assert!(
        party.network.traffic(party.guests[0].id)[0].bytes > 3 * Limits::DATAGRAM_BYTES_MAX as u64
    );
    let limits = party.guests[0].session().limits();
    assert_eq!((limits.payload_bytes_max, limits.step_fuel), (16 << 10, Limits::DESKTOP.step_fuel));
    converge(&mut party);
}

#[test]
fn a_taken_name_and_a_full_session_are_refused_and_a_joiner_has_one_player() {
    let mut party = with_ada([]);
    assert_eq!(refusal(&mut party, "ada"), Parting::Name.into());
    party.host.join(&mut party.platform, "hal", None).unwrap();
    for name in ["bo", "cy"] {
        party.join(name);
    }
    assert_eq!(refusal(&mut party, "di"), Parting::Full.into());
    assert_has(&party.host_said(Level::Warn), &["dropped peer 5: the session is full"]);

    let again = party.guests[0].act(|session, platform, _| {
        [session.enter(platform, "eve"), session.join(platform, "eve", None).map(drop)]
    });
    assert_eq!(again, Some([Err(JoinError::Role); 2]));
    assert_eq!(party.host.enter(&mut party.platform, "eve"), Err(JoinError::Role));
}

#[test]
fn a_host_that_never_answers_is_given_up_on() {
    let mut party = host([]);
    party.network.conditions.loss_percent = 100;
    assert_eq!(refusal(&mut party, "ada"), Parting::Silent.into());
}
