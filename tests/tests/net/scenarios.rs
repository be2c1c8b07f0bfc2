//! One scenario, played by a host and its joiners together.

use pipit_core::Level;
use pipit_core::platform::PeerId;
use pipit_reference::{Conditions, Connected, Driver, JoinerError, Scenario};
use pipit_tests::{Mod, Party, assert_has};

use crate::support::*;

fn parse(steps: &str) -> Scenario {
    // It covers no call on a joiner, and none at all where there is no mod.
    let budget = r#"budgets = [{ hook = "on_interact", fuel = 9000000 }]"#;
    Scenario::parse("scenario.toml", format!("{budget}\nsteps = [{steps}]").as_bytes()).unwrap()
}

/// Plays until the host's part is over. Each of its joins is a machine that has the steps `theirs`.
fn play(party: &mut Party, steps: &str, theirs: &str) -> Result<(), String> {
    let (scenario, mut last_join) = (parse(steps), None);
    let mut driver = Driver::new(scenario.clone());
    driver.delegate_players(scenario.players().filter(|&name| name != "hal"));
    while driver.advance(&mut party.host, &mut party.platform).map_err(|it| it.message)? {
        if let Some((step, name, _)) = driver.awaited().filter(|it| last_join != Some(it.0)) {
            last_join = Some(step);
            connect(party, name, theirs);
        }
        let port = &mut party.network.port(PeerId::HOST);
        party
            .host
            .step(&mut Connected(&mut driver.watching(&mut party.platform), port), party.fuel);
        party.step_guests();
    }
    Ok(())
}

fn connect(party: &mut Party, name: &str, steps: &str) {
    party.connect(name, None);
    let guest = party.guests.pop().unwrap();
    party.guests.push(pipit_tests::Guest { joiner: guest.joiner.playing(parse(steps)), ..guest });
}

fn failure(party: &Party, index: usize) -> &str {
    match &party.guests[index].outcome {
        Some(Err(JoinerError::Scenario(failure))) => &failure.message,
        other => panic!("it ended with {other:?}"),
    }
}

#[test]
fn each_step_is_done_where_it_belongs_and_a_player_can_come_back() {
    let it = Mod::new(A)
        .archetype("button", &format!("{CUBE}; interact = true"))
        .server("init: spawn button 40 1 -2\ninteract: log pressed by $player")
        .client("input@0: log tapped; overlay hello")
        .input("go", &["key:f"]);
    let steps = r#"{ join = "hal" }, { join = "ada" }, { player = "ada", place = [38, 0, 0] },
        { player = "ada", walk = [40, 0, 0] }, { player = "ada", use = [40, 1, -2] }, { expect-log = "pressed by 2" },
        { player = "ada", walk = [40, 0, -9] },
        { player = "ada", expect-row = "transform.translation", value = [40, 0.9, -1.1], tolerance = 0.05 },
        { leave = "ada" }, { join = "ada" }, { player = "ada", press = "key:f" }, { expect-log = "tapped" },
        { player = "ada", expect-overlay = "hello" }, { player = "hal", expect-overlay = "" }"#;
    let mut party = Party::new(handheld([it]), bad(), None);
    assert_eq!(play(&mut party, steps, steps), Ok(()));
    assert_eq!(
        [party.guests[0].outcome.clone(), party.guests[1].outcome.clone()],
        [Some(Ok(())), None]
    );
}

#[test]
fn a_step_that_fails_on_one_machine_fails_the_host_too() {
    let steps = r#"{ join = "ada" }, { player = "ada", expect-overlay = "never", within = 0 }"#;
    let mut party = Party::new(handheld([]), Conditions::default(), None);
    assert_eq!(
        play(&mut party, steps, steps).unwrap_err(),
        "the machine of ada left during this step"
    );
    assert!(failure(&party, 0).contains("should show \"never\""));

    let error =
        play(&mut party, r#"{ join = "bo" }"#, r#"{ join = "bo" }, { wait = 1 }"#).unwrap_err();
    assert!(error.ends_with("no machine has done this step for bo"), "{error}");
    assert_eq!(failure(&party, 1), "the host's scenario is not the same file as this one");
}

#[test]
fn the_machines_files_may_differ_in_their_line_endings() {
    let steps = "{ join = \"ada\" },\n{ leave = \"ada\" }";
    let mut party = Party::new(handheld([]), Conditions::default(), None);
    assert_eq!(play(&mut party, steps, &steps.replace('\n', "\r\n")), Ok(()));
}

#[test]
fn a_joiner_plays_a_scenario_by_itself_if_the_host_has_none() {
    let mut party = host([]);
    connect(
        &mut party,
        "ada",
        r#"{ join = "ada" }, { player = "ada", walk = [1, 0, 0] }, { player = "ada", place = [9, 0, 9] }"#,
    );
    party.until(|it| it.guests[0].outcome.is_some());
    assert!(failure(&party, 0).starts_with("only the host can place"));
    assert!((centre(&party.host, pipit_core::PlayerId(1)).x - 1.0).abs() < 0.03);
    assert_has(&party.host_said(Level::Info), &["ada joined"]);
}
