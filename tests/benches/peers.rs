//! What a host with 64 peers sends each of them, and how long its step takes.
//!
//! The peers are whole joiners on the network in memory. Only the host's step is timed, with its
//! copying into that network, and the same 64 players on one machine are timed beside it.

use std::time::{Duration, Instant};

use pipit_core::math::Vec3;
use pipit_core::platform::{Log, Platform};
use pipit_core::{Event, Limits, Loader, PlayerId, Session};
use pipit_reference::{Conditions, Reference};
use pipit_tests::{Mod, Party, Workshop};

const PEERS: usize = 64;
const WARM_UP_TICKS: u32 = 180;
const SECONDS: u32 = 10;

#[derive(Default)]
struct Quiet;

impl Log for Quiet {
    fn event(&mut self, _: &Event<'_>) {}
}

struct Case {
    name: &'static str,
    walkers: usize,
    /// A line of the server half's script.
    script: &'static str,
    loss_percent: u8,
}

const SIGNALS: &str = "tick: raise wide #100";
const CASES: [Case; 5] = [
    Case { name: "at rest", walkers: 0, script: "", loss_percent: 0 },
    Case { name: "8 walk", walkers: 8, script: "", loss_percent: 0 },
    Case { name: "all walk", walkers: PEERS, script: "", loss_percent: 0 },
    Case { name: "all walk, signals", walkers: PEERS, script: SIGNALS, loss_percent: 0 },
    Case { name: "the same, bad network", walkers: PEERS, script: SIGNALS, loss_percent: 20 },
];

impl Case {
    fn workshop(&self) -> Workshop {
        Workshop::of([Mod::new("test:a")
            .signal("Wide", "CLIENTS")
            .archetype("crate", r#"shape = { kind = "sphere", radius = 1 }"#)
            .server(&format!("init: x1000 spawn crate $i 9 0\n{}", self.script))])
    }

    fn steer(&self, session: &mut Session, platform: &mut dyn Platform, player: PlayerId) {
        let angle = player.0 as f32;
        if player.0 <= self.walkers as u64 {
            session.steer(platform, player, Vec3::new(angle.cos(), 0.0, angle.sin()));
        }
    }

    fn alone(&self) -> f64 {
        let Workshop { content, options } = self.workshop();
        let platform = &mut Reference::new(content, Quiet, &options.limits);
        let mut session = Loader::new(options).finish(platform).unwrap();
        let players: Vec<_> =
            (0..PEERS).map(|_| session.join(platform, "ada", None).unwrap()).collect();
        let step = |session: &mut Session, platform: &mut dyn Platform| {
            _ = session.step(platform, Limits::DESKTOP.step_fuel)
        };
        (0..WARM_UP_TICKS).for_each(|_| step(&mut session, platform));
        players.into_iter().for_each(|player| self.steer(&mut session, platform, player));
        microseconds_a_step(|| timed(|| step(&mut session, platform)))
    }

    /// Microseconds a step, and bytes a second to and from each peer.
    fn hosted(&self) -> (f64, [u64; 2]) {
        let mut conditions = Conditions::default();
        (conditions.loss_percent, conditions.delay_ticks) =
            (self.loss_percent, if self.loss_percent > 0 { 12 } else { 0 });
        let mut party = Party::<Quiet>::new(self.workshop(), conditions, None);
        (0..PEERS).for_each(|index| _ = party.connect(&format!("guest{index}"), None));
        party.until(|it| it.guests.iter().all(|guest| guest.player().is_some()));
        for guest in &mut party.steps(WARM_UP_TICKS).guests {
            guest.act(|session, platform, player| self.steer(session, platform, player));
        }
        let sent = |party: &Party<Quiet>, end: usize| {
            party.guests.iter().map(|it| party.network.traffic(it.id)[end].bytes).sum::<u64>()
        };
        party.steps(WARM_UP_TICKS);
        let before = [0, 1].map(|end| sent(&party, end));
        let microseconds = microseconds_a_step(|| {
            party.step_guests();
            timed(|| party.step_host())
        });
        assert_eq!(party.host.players().count(), PEERS);
        (
            microseconds,
            [0, 1].map(|end| (sent(&party, end) - before[end]) / u64::from(SECONDS) / PEERS as u64),
        )
    }
}

fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

/// A host sends in every second tick, so this is half of the median pair of steps.
fn microseconds_a_step(mut step: impl FnMut() -> Duration) -> f64 {
    let mut pairs: Vec<_> =
        (0..SECONDS * Limits::DESKTOP.tick_rate / 2).map(|_| step() + step()).collect();
    pairs.sort();
    pairs[pairs.len() / 2].as_secs_f64() * 1e6 / 2.0
}

fn main() {
    println!(
        "{:<24}{:>14}{:>14}{:>12}{:>12}",
        "case", "B/s to each", "B/s from each", "us a step", "us alone"
    );
    for case in CASES {
        let ((hosted, [down, up]), alone) = (case.hosted(), case.alone());
        println!("{:<24}{down:>14}{up:>14}{hosted:>12.1}{alone:>12.1}", case.name);
    }
}
