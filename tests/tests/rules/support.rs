//! Short words for the sessions and the assertions that every topic needs.

use pipit_core::{HalfStatus, Level, PlayerId, Side};
use pipit_tests::{Game, Mod, Workshop};

/// Mods load by id unless they are told otherwise, so these are also the sources 0, 1 and 2.
pub(crate) const A: &str = "test:a";
pub(crate) const B: &str = "test:b";
pub(crate) const C: &str = "test:c";

/// Two lines that make a manifest.
pub(crate) const HEAD: &str = "[mod]\nversion = \"0.1.0\"\n";

/// A session with so much fuel that a step ends only when no half has work left. What happens in
/// which tick then does not depend on what anything costs.
pub(crate) fn unhurried(mods: impl IntoIterator<Item = Mod>) -> Workshop {
    const AMPLE: u64 = 1 << 32;
    Workshop::of(mods)
        .limits(|it| (it.step_fuel, it.slice_fuel, it.call_fuel_max) = (AMPLE * 4, AMPLE, AMPLE))
}

#[track_caller]
pub(crate) fn start(mods: impl IntoIterator<Item = Mod>) -> Game {
    unhurried(mods).start()
}

/// A session after tick 1, in which `ada` has arrived.
#[track_caller]
pub(crate) fn with_ada(mods: impl IntoIterator<Item = Mod>) -> (Game, PlayerId) {
    let mut game = start(mods);
    let ada = game.join("ada");
    (game, ada)
}

/// Seats players, and takes no step.
pub(crate) fn seat(game: &mut Game, count: usize) -> Vec<PlayerId> {
    (0..count).map(|_| game.session.join(&mut game.platform, "bot", None).unwrap()).collect()
}

/// A mod whose client half asks its server half, through the request `ask`.
pub(crate) fn asking(server: &str, client: &str) -> Mod {
    Mod::new(A).request("Ask").server(server).client(client)
}

/// The puppet's command that holds its hook for so many ticks, whatever fuel costs.
pub(crate) fn pause(ticks: u64) -> String {
    format!("sleep {}", ticks * 1000 / 60)
}

/// What a mod has logged, with the tick before each line.
pub(crate) fn timeline(game: &mut Game, mod_id: &str) -> Vec<String> {
    let own = game.lines().iter().filter(|line| line.speaker == mod_id);
    own.map(|line| format!("{} {}", line.tick, line.text)).collect()
}

/// The host's warnings and errors.
pub(crate) fn complaints(game: &mut Game) -> Vec<String> {
    game.host_said(Level::Warn)
}

#[track_caller]
pub(crate) fn status(game: &Game, mod_id: &str, side: Side) -> HalfStatus {
    game.report(mod_id, side).status
}

/// What the one line that gives the load order lists.
#[track_caller]
pub(crate) fn load_order(game: &mut Game) -> String {
    let said = game.host_said(Level::Info);
    let orders: Vec<_> = said.iter().filter_map(|line| line.strip_prefix("load order: ")).collect();
    assert_eq!(orders.len(), 1, "{said:#?}");
    orders[0].replace("@0.1.0", "")
}

/// Asserts that a mod is skipped whole with a line like `pattern`, and that another goes on.
#[track_caller]
pub(crate) fn assert_skipped(faulty: Mod, pattern: &str) {
    let mut game = start([faulty, Mod::new("test:sound")]);
    assert_lines(&game.host_said(Level::Error), &[&format!("skipped *{pattern}*")]);
    assert_eq!(load_order(&mut game), "test:sound");
    assert_eq!(game.session.skipped().len(), 1);
}

/// Asserts that there is one line for each pattern, in order. `*` stands for any text.
#[track_caller]
pub(crate) fn assert_lines(lines: &[String], patterns: &[&str]) {
    let all_match = lines.iter().zip(patterns).all(|(line, pattern)| is_like(line, pattern));
    assert!(all_match && lines.len() == patterns.len(), "{lines:#?}\nare not like {patterns:#?}");
}

#[track_caller]
pub(crate) fn assert_like(text: impl ToString, pattern: &str) {
    assert_lines(&[text.to_string()], &[pattern]);
}

fn is_like(text: &str, pattern: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return text == pattern };
    text.strip_prefix(head).is_some_and(|text| {
        (0..=text.len()).any(|skip| text.get(skip..).is_some_and(|tail| is_like(tail, rest)))
    })
}
