//! Random mods and players, with 20% loss and 200 ms of delay.
//!
//! `SIMULATOR_SEEDS=100..500` plays other seeds than the first few.

use std::fmt::Write;

use fastrand::Rng;
use pipit_core::math::Vec3;
use pipit_core::platform::Log;
use pipit_core::{Aim, Event, EventKind, LeaveReason, Realm};
use pipit_tests::{Mod, Party, random_mods};

use crate::support::*;

pub(crate) fn seeds(quick: u64) -> impl Iterator<Item = u64> {
    let seeds = std::env::var("SIMULATOR_SEEDS").map_or(0..quick, |range| {
        let (start, end) =
            range.split_once("..").expect("SIMULATOR_SEEDS is a range such as 100..500");
        start.parse().unwrap()..end.parse().unwrap()
    });
    seeds.inspect(|seed| println!("to repeat this: SIMULATOR_SEEDS={seed}..{}", seed + 1))
}

/// What the client half on a machine has logged, and when each player arrived.
#[derive(Default)]
struct Diary {
    lines: Vec<String>,
    arrivals: Vec<(String, u64)>,
    troubles: u32,
}

impl Log for Diary {
    fn event(&mut self, event: &Event<'_>) {
        match (event.kind, event.realm) {
            (EventKind::Log { text, .. }, Realm::Client { .. }) => self.lines.push(text.into()),
            (EventKind::Joined { name, .. }, _) => self.arrivals.push((name.into(), event.tick)),
            (EventKind::Shed { .. } | EventKind::Failed { .. }, _) => self.troubles += 1,
            _ => {}
        }
    }
}

impl Diary {
    /// The tick, the id and the trace of each delivery of one signal.
    fn heard(&self, signal: u32) -> Vec<(u64, String)> {
        let deliveries =
            self.lines.chunks(2).filter(|it| it[0].starts_with(&format!("signal {signal} ")));
        deliveries
            .map(|lines| {
                let (id, ticks) = lines[1].split_once(" raised=").unwrap();
                let (raised, now) = ticks.split_once(" now=").unwrap();
                let [raised, now] = [raised, now].map(|tick| tick.parse::<u64>().unwrap());
                assert!(raised <= now);
                (raised, format!("{id} {}", lines[0]))
            })
            .collect()
    }
}

const BUSY_TICKS: u32 = 400;

/// A mod that raises, and changes its world in every way that there is.
fn busy_mod(rng: &mut Rng) -> Mod {
    const CHANGES: [&str; 10] = [
        "-spawn robot % 0 %; set-id r%",
        "-spawn mover % 3 %; set material base_color=rgba:0,0,%,1",
        "by-id r%; set transform translation=%,1,% scale=1,%,1",
        "by-id r%; set material base_color=rgba:%,0,0,1",
        "by-id r%; part body; set material base_color=rgba:0,%,0,1",
        "by-id r%; part body/skin; set material base_color=rgba:0,0,%,1; set transform rotation=quat:0,%,0,1",
        "by-id r%; part hat; set label text=text:hat% fade=%",
        "by-id r%; despawn; -spawn robot % 0 0; set-id r%",
        "-spawn character % 2 %; control %; set label text=text:body",
        "-x9 raise wide #%00; -raise latest v%; -raise wide #%000",
    ];
    let mut script = String::from(
        "init: -spawn robot 0 0 0; set-id r1; -spawn robot 0 0 0; set-id r2; -spawn robot 0 0 0; set-id r3\n",
    );
    script += "tick: -raise latest _\n";
    for tick in (100..BUSY_TICKS).step_by(4) {
        // A robot that is despawned is replaced under the same id, so that `by-id` always finds one.
        let change = rng.choice(CHANGES).unwrap().replace("r%", &format!("r{}", rng.u32(1..=3)));
        let change: String =
            change.chars().map(|it| if it == '%' { rng.char('1'..='4') } else { it }).collect();
        writeln!(script, "tick@{tick}: {change}; -raise wide {tick}").unwrap();
    }
    with_robot(Mod::new(A).gamemode())
        .archetype("mover", &format!("{CUBE}; replication = 'high-frequency'; interact = true"))
        .signal("Wide", "CLIENTS")
        .signal("Latest", "CLIENTS NEWEST")
        .server(&format!("{script}tick@{BUSY_TICKS}: -raise latest last"))
        .client("init: -subscribe wide; -subscribe latest\nsignal: trace; context")
}

fn act(party: &mut Party<Diary>, rng: &mut Rng) {
    for guest in &mut party.guests {
        let way = Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 3.0;
        match rng.u32(..20) {
            0 => tap(guest),
            1 => _ = guest.act(|session, platform, player| session.steer(platform, player, way)),
            2 => {
                let aim = Aim::new(way + Vec3::UP * 3.0, Vec3::UP * -1.0);
                guest.act(|session, platform, player| session.press_use(platform, player, aim));
            }
            _ => {}
        }
    }
    party.steps(1);
    let seated = party.guests.iter().filter(|guest| guest.player().is_some());
    seated
        .map(|guest| guest.session())
        .chain([&party.host])
        .for_each(|it| assert_eq!(it.audit(), Ok(())));
}

/// The server halves get no more fuel and the players stand still, so that the world comes to rest.
fn play_out(party: &mut Party<Diary>) {
    party.fuel = 0;
    for guest in &mut party.guests {
        guest.act(|session, platform, player| session.steer(platform, player, Vec3::ZERO));
    }
    converge(party.steps(4 * SECOND));
}

#[test]
fn every_machine_hears_what_a_local_player_does_and_ends_with_the_hosts_world() {
    for seed in seeds(2) {
        let rng = &mut Rng::with_seed(seed);
        let mut workshop = handheld([busy_mod(rng)]);
        workshop.options.seed = seed;
        let mut party = Party::<Diary>::new(workshop, bad(), None);
        party.host.join(&mut party.platform, "hal", None).unwrap();
        for tick in 0..BUSY_TICKS {
            if tick == 0 || tick == 150 {
                party.connect(&format!("guest{tick}"), None);
            }
            act(&mut party, rng);
        }
        party.fuel = 0;
        party.connect("late", None);
        play_out(&mut party);

        let local = party.platform.log();
        assert!(local.troubles == 0 && local.heard(0).len() > 75);
        for (name, guest) in ["guest0", "guest150"].into_iter().zip(&mut party.guests) {
            let arrival = local.arrivals.iter().find(|it| it.0 == name).unwrap().1;
            let since_arrival = |signal| {
                local.heard(signal).into_iter().filter(|it| it.0 >= arrival).collect::<Vec<_>>()
            };
            let remote = guest.joiner.platform.log();
            assert_eq!(remote.heard(0), since_arrival(0), "KEEP_ALL, once each and in order");
            let newest = remote.heard(1);
            assert!(newest.is_sorted_by(|a, b| a < b), "NEWEST never repeats or goes back");
            assert!(newest.last().unwrap().1.ends_with("last"));
            assert_eq!((remote.troubles, &guest.outcome), (0, &None));
        }
    }
}

#[test]
fn random_mods_that_fail_and_players_who_leave_keep_the_books_and_the_worlds_equal() {
    for seed in seeds(2) {
        let rng = &mut Rng::with_seed(seed);
        let mut workshop = handheld(random_mods(seed)).limits(|limits| {
            (limits.call_fuel_max, limits.step_fuel) = (3_000_000, 400_000);
        });
        workshop.options.seed = seed;
        let mut party = Party::<Diary>::new(workshop, bad(), None);
        for tick in 0..300 {
            match tick {
                0 | 20 | 160 => _ = party.connect(&format!("guest{tick}"), None),
                250 => {
                    _ = party.guests[0]
                        .act(|session, _, player| session.leave(player, LeaveReason::Quit))
                }
                _ => act(&mut party, rng),
            }
        }
        play_out(&mut party);
        assert!(party.guests.iter().all(|guest| guest.outcome.as_ref().is_none_or(Result::is_ok)));
    }
}
