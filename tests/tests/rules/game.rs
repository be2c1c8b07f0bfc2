//! Halves that the game supplies itself, beside unchanged mods.

use std::sync::{Arc, Mutex};

use pipit_core::platform::{AssetError, Game, GameEvent, GameHalf};
use pipit_core::{HalfStatus, Level, Limits, Loader, Recording, Save, Side};
use pipit_reference::{Conditions, Reference};
use pipit_tests::{Mod, Party, Record, Tape, Workshop, assert_has};

const STUDIO: &str = "test:studio";
const USER: &str = "test:user";

/// Logs all that it hears. It answers `now` at once, `later` in the next tick, and `never` never.
#[derive(Default)]
struct Studio {
    has_client: bool,
    owed: Vec<u64>,
    fuel_per_tick: Arc<Mutex<u64>>,
}

impl Game for Studio {
    fn supplies(&self, mod_id: &str, side: Side) -> bool {
        mod_id == STUDIO && (side == Side::Server || self.has_client)
    }

    fn hear(&mut self, half: &mut GameHalf<'_>, event: GameEvent<'_>) {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let line = match event {
            GameEvent::Init => {
                format!("init {:?}", half.subscribe("test:user/signal/cheer").is_ok())
            }
            GameEvent::Tick { .. } => {
                half.charge(*self.fuel_per_tick.lock().unwrap());
                return self.owed.drain(..).for_each(|ticket| half.answer(ticket, Ok(b"at last")));
            }
            GameEvent::Join { player, .. } => {
                format!("{player} joined: {:?}", half.raise("boss", b"woken", Some(player)))
            }
            GameEvent::Leave { player, reason, .. } => format!("{player} left: {reason:?}"),
            GameEvent::Signal { name, source, payload, .. } => {
                let raised = (0..20).filter(|_| half.raise("boss", payload, None).is_ok()).count();
                format!("{name} from {source}: {} bytes, {raised} raised", payload.len())
            }
            GameEvent::Request { ticket, payload, .. } => {
                return match payload {
                    b"now" => half.answer(ticket, Ok(b"here")),
                    b"later" => self.owed.push(ticket),
                    b"never" => {}
                    _ => half.answer(ticket, Err("no such item")),
                };
            }
            GameEvent::Input { hook, is_pressed: true, .. } => {
                format!("{hook}: {:?}", half.request("test:user/request/ask", b"?").is_ok())
            }
            GameEvent::Answer { result, .. } => {
                format!("{:?}", result.map(text).map_err(|it| it.code))
            }
            _ => return,
        };
        half.log(Level::Info, &line);
    }

    fn save(&self, out: &mut dyn FnMut(&[u8])) {
        self.owed.iter().for_each(|ticket| out(&ticket.to_le_bytes()));
    }

    fn resume(&mut self, saved: &[u8]) -> Result<(), AssetError> {
        self.owed = saved.as_chunks().0.iter().map(|&it| u64::from_le_bytes(it)).collect();
        Ok(())
    }
}

/// Its manifest and schema, and no code.
fn studio() -> Mod {
    let it = Mod::new(STUDIO).signal("Boss", "CLIENTS").request("Item");
    it.hooks(Side::Server, &["on_tick", "on_join", "on_leave"])
}

fn user(client: &str) -> Mod {
    Mod::new(USER).needs(STUDIO, "*").signal("Cheer", "SERVER_MODS").request("Ask").client(client)
}

fn workshop(mods: impl IntoIterator<Item = Mod>) -> Workshop {
    Workshop::of(mods).savable().limits(|it| *it = Limits::HANDHELD)
}

fn start(mods: impl IntoIterator<Item = Mod>, studio: Studio, tape: &Tape) -> pipit_tests::Game {
    let Workshop { content, options } = workshop(mods);
    let mut platform = Reference::new(content, Record::default(), &options.limits);
    platform.game = Some(Box::new(studio));
    platform.journal = Some(Box::new(tape.clone()));
    let session = Loader::new(options).finish(&mut platform).unwrap();
    let mut game = pipit_tests::Game { session, platform };
    game.run();
    game
}

const ASKS: &str = "init: -subscribe test:studio/signal/boss\nsignal/1: trace
tick/1: request test:studio/request/item now; request test:studio/request/item later; request test:studio/request/item x";

#[track_caller]
fn assert_answered(lines: &[String]) {
    for parts in [
        ["now", "ok here"],
        ["later", "ok at last"],
        ["item x", "no such item"],
        ["signal", "woken"],
    ] {
        assert_has(lines, &parts);
    }
}

#[test]
fn a_mod_asks_and_hears_the_game_and_a_desktop_replays_that_without_it() {
    let tape = Tape::default();
    let mods = [studio(), user(ASKS).server("tick@5: raise cheer #1000")];
    let mut game = start(mods, Studio::default(), &tape);
    let ada = game.join("ada");
    assert_answered(&game.steps(9).said(USER));
    game.leave(ada);
    let heard = game.steps(1).said(STUDIO);
    let cheer = "test:user/signal/cheer from test:user: 1000 bytes, 16 raised";
    assert_eq!(heard, ["init true", "player 1 joined: Ok(())", cheer, "player 1 left: Quit"]);
    assert_eq!((game.report(STUDIO, Side::Server).refusals, game.session.audit()), (4, Ok(())));

    let (bytes, mut replayed) = (tape.0.lock().unwrap(), Record::default());
    let session =
        Recording::open(&bytes).unwrap().replay(None, &mut replayed, None).unwrap().session;
    assert_eq!((&replayed.0, session.reports()), (&game.lines().clone(), game.session.reports()));
}

#[test]
fn a_client_half_of_the_games_takes_input_and_asks_a_mod() {
    let mods = [
        studio().input("open", &["key:f"]),
        user("").server("request/1: answer yes\nrequest/2: decline no"),
    ];
    let mut game = start(mods, Studio { has_client: true, ..Studio::default() }, &Tape::default());
    let ada = game.join("ada");
    (0..2).for_each(|_| _ = game.tap(ada, "key:f").steps(2));
    let asked = "test:studio/hook/open: true";
    let wanted = ["init false", asked, r#"Ok("yes")"#, asked, "Err(Refused)"];
    assert_eq!(game.said_in("client:ada", STUDIO), wanted);
    assert_eq!(game.session.audit(), Ok(()));
}

#[test]
fn requests_that_it_never_answers_time_out_and_crowd_out_no_other_mods() {
    let hog = Mod::new("test:hog").client("tick/1: gather 32 test:studio/request/item never");
    let meek = user("tick/5: request test:studio/request/item later");
    let mut game = start([studio(), hog, meek], Studio::default(), &Tape::default());
    game.join("ada");
    assert_has(&game.steps(9).said(USER), &["ok at last"]);
    assert_has(&game.host_said(Level::Warn), &["test:hog", "has yet to answer its limit of 32"]);
    assert_has(&game.steps(600).said("test:hog"), &["0 answered"]);
    assert_eq!(game.session.audit(), Ok(()));
}

#[test]
fn what_it_charges_comes_out_of_its_own_share() {
    let (studios, mods) = (Studio::default(), [studio(), user("").server("tick: burn 1")]);
    *studios.fuel_per_tick.lock().unwrap() = u64::MAX;
    let mut game = start(mods, studios, &Tape::default());
    (0..20).for_each(|_| _ = game.session.step(&mut game.platform, 200_000));
    let dropped = [STUDIO, USER].map(|id| game.report(id, Side::Server).ticks_dropped);
    assert!(dropped[0] > 10 && dropped[1] == 0, "{dropped:?}");
}

#[test]
fn it_works_across_machines_with_a_component_standing_in_for_its_client_half() {
    let workshop = Workshop::of([studio().client("init: log a stand-in"), user(ASKS).server("")]);
    let mut party: Party = Party::prepared(workshop, Conditions::default(), |platform| {
        platform.game = Some(Box::new(Studio { has_client: true, ..Studio::default() }));
    });
    party.join("ada");
    let lines = &party.steps(30).guests[0].joiner.platform.log().0;
    let lines: Vec<_> = lines.iter().map(|it| it.text.clone()).collect();
    assert_answered(&lines);
    assert_has(&lines, &["a stand-in"]);
}

#[test]
fn without_the_game_its_half_is_one_that_is_not_built() {
    let game = Workshop::of([studio()]).start();
    assert_eq!(game.report(STUDIO, Side::Server).status, HalfStatus::NotLoaded);
}

#[test]
fn a_hook_that_waits_for_the_game_is_saved_and_gets_its_answer_from_the_resumed_one() {
    let mods = [
        studio(),
        user("input@0: request test:studio/request/item later").input("ask", &["key:f"]),
    ];
    let mut game = start(mods.clone(), Studio::default(), &Tape::default());
    let ada = game.join("ada");
    game.tap(ada, "key:f").run();
    assert_eq!((game.session.open_calls().count(), game.said(USER).len()), (0, 0));

    let Workshop { content, options } = workshop(mods);
    let mut platform = Reference::new(content, Record::default(), &options.limits);
    platform.game = Some(Box::new(Studio::default()));
    let session = Save::open(&game.save()).unwrap().resume(options).finish(&mut platform).unwrap();
    let mut resumed = pipit_tests::Game { session, platform };
    assert_has(&resumed.steps(2).said(USER), &["later", "ok at last"]);
    assert_eq!(resumed.said(STUDIO), [""; 0], "it hears no second `Init`");
    assert_eq!(resumed.session.transcript(), game.steps(2).session.transcript());
}
