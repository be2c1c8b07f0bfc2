//! Plays random mods, players, faults and budgets, and checks the invariants after every step.
//!
//! `SIMULATOR_SEEDS=100..5000` plays other seeds than the first few, for as long as you like.

mod content;
mod ledger;

use std::mem::take;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use fastrand::Rng;
use ledger::Ledger;
use pipit_core::math::Vec3;
use pipit_core::{Aim, HalfReport, LeaveReason, Loader, PlayerId, Save, Session};
use pipit_reference::{MemoryContent, Reference};
use pipit_tests::Workshop;

const QUICK_SEEDS: Range<u64> = 0..24;
/// Resuming at every step is slow, so only some of those do. Every other seed does.
const QUICK_SEEDS_PER_RESUMED: u64 = 4;
const STEPS: u32 = 300;

struct Simulation {
    rng: Rng,
    session: Session,
    platform: Reference<MemoryContent, Ledger>,
    players: Vec<PlayerId>,
    fuel: u64,
}

/// What two plays of a seed must agree on: the transcript, all the fuel, and each half's counters.
type Outcome = (u64, u64, Vec<HalfReport>);

#[test]
fn random_sessions_keep_every_invariant_and_go_the_same_way_if_saved_at_every_step() {
    let seeds = std::env::var("SIMULATOR_SEEDS").map_or(QUICK_SEEDS, |range| {
        let (start, end) =
            range.split_once("..").expect("SIMULATOR_SEEDS is a range such as 100..5000");
        start.parse().unwrap()..end.parse().unwrap()
    });
    let mut seen = ledger::Coverage::default();
    for seed in seeds.clone() {
        let both = || {
            let (plain, mut coverage) = simulate(seed, false);
            if !QUICK_SEEDS.contains(&seed) || seed % QUICK_SEEDS_PER_RESUMED == 0 {
                let resumed;
                (resumed, coverage) = simulate(seed, true);
                assert_eq!(plain, resumed);
            }
            coverage
        };
        match catch_unwind(AssertUnwindSafe(both)) {
            Ok(coverage) => seen.extend(coverage),
            Err(panic) => {
                println!("to repeat this failure: SIMULATOR_SEEDS={seed}..{}", seed + 1);
                resume_unwind(panic)
            }
        }
    }
    // A simulator whose mods never got to do anything would pass too.
    if seeds.count() >= QUICK_SEEDS.count() {
        let missing: Vec<_> =
            ledger::WORTH_SEEING.iter().filter(|&it| !seen.contains(it)).collect();
        assert!(missing.is_empty(), "no seed came to {missing:?}");
    }
}

#[test]
fn a_seed_always_gives_the_same_transcript_and_another_seed_another() {
    let hash = |seed| simulate(seed, false).0.0;
    assert_eq!(hash(3), hash(3));
    assert_ne!(hash(3), hash(4));
}

fn simulate(seed: u64, resumes: bool) -> (Outcome, ledger::Coverage) {
    let mut rng = Rng::with_seed(seed);
    let mut workshop = content::workshop(&mut rng);
    (workshop.options.seed, workshop.options.is_savable) = (seed, resumes);
    let mut platform =
        Reference::new(workshop.content.clone(), Ledger::default(), &workshop.options.limits);
    let session = Loader::new(workshop.options.clone()).finish(&mut platform).unwrap();
    let mut simulation = Simulation { rng, session, platform, players: Vec::new(), fuel: 0 };
    for _ in 0..STEPS {
        simulation.come_and_go();
        simulation.step();
        if resumes && simulation.session.open_calls().next().is_none() {
            simulation = simulation.resumed(&workshop);
        }
    }
    let Simulation { session, mut platform, fuel, .. } = simulation;
    ((session.transcript(), fuel, session.reports().to_vec()), platform.log().coverage.clone())
}

impl Simulation {
    /// Only one resume, past the middle, loads afresh, since compiling at every step would take minutes.
    fn resumed(mut self, Workshop { content, options }: &Workshop) -> Self {
        let mut bytes = Vec::with_capacity(1 << 20);
        let saving = allocation_counter::measure(|| {
            self.session.save(&mut self.platform, &mut |piece| bytes.extend(piece)).unwrap()
        });
        assert_eq!(saving.count_total, 0, "a save allocated");
        let save = Save::open(&bytes).unwrap();
        if self.session.now() > u64::from(STEPS / 2)
            && self.platform.log().coverage.insert("a resume")
        {
            self.platform =
                Reference::new(content.clone(), take(self.platform.log()), &options.limits);
            self.session = save.resume(options.clone()).finish(&mut self.platform).unwrap();
        } else {
            let outcome;
            (self.session, outcome) = save.resume_over(self.session, &mut self.platform);
            outcome.unwrap();
        }
        assert_eq!(self.session.audit(), Ok(()));
        self
    }

    fn come_and_go(&mut self) {
        if self.rng.u32(..12) == 0 {
            let name = format!("p{}", self.session.now());
            self.players.extend(self.session.join(
                &mut self.platform,
                &name,
                self.rng.bool().then_some(7),
            ));
        }
        if self.rng.u32(..30) == 0 && !self.players.is_empty() {
            let player = self.players.swap_remove(self.rng.usize(..self.players.len()));
            self.session.leave(player, LeaveReason::Kicked);
        }
        self.session.restart_failed(&mut self.platform);
    }

    fn step(&mut self) {
        let guests_before = self.session.guest_allocations();
        let allocations = allocation_counter::measure(|| {
            self.session.tick(&mut self.platform);
            (0..self.players.len()).for_each(|index| self.act(self.players[index]));
            // A game's frames do not line up with its ticks.
            (0..self.rng.u32(..3)).for_each(|_| self.run());
        });
        assert_eq!(
            allocations.count_total,
            self.session.guest_allocations() - guests_before,
            "the host allocated"
        );
        assert_eq!(self.session.audit(), Ok(()));
        self.platform.log().check(&self.session, self.fuel);
    }

    fn act(&mut self, player: PlayerId) {
        let Self { rng, session, platform, .. } = self;
        let near = Vec3::new(rng.f32() * 6.0 - 3.0, 0.0, rng.f32() * 6.0 - 3.0);
        match rng.u32(..10) {
            0 | 1 => {
                session.set_control(platform, player, content::KEYS[rng.usize(..2)], rng.bool())
            }
            2 => _ = session.place(platform, player, near),
            3 => session.steer(platform, player, near),
            4 | 5 => {
                let aim = Aim::new(near + Vec3::UP * 3.0, Vec3::UP * -1.0);
                session.set_aim(player, Some(aim));
                session.press_use(platform, player, aim);
            }
            _ => {}
        }
    }

    fn run(&mut self) {
        let limits = *self.session.limits();
        let budget = limits.step_fuel >> self.rng.u32(..4).pow(2);
        let spent = self.session.run(&mut self.platform, budget);
        assert!(
            spent.fuel <= budget + limits.overdraft_fuel_max(),
            "{} fuel was spent of {budget}",
            spent.fuel
        );
        assert!(spent.is_idle || spent.fuel >= budget, "a run stopped with work and fuel left");
        self.fuel += spent.fuel;
    }
}
