//! What saving and resuming take, as ratios to a step and a load in the same run. Each is a median.

use std::hint::black_box;
use std::time::Instant;

use pipit_core::platform::{Content, Log};
use pipit_core::{Event, Limits, Loader, Options, Save, Side};
use pipit_reference::Reference;
use pipit_tests::{Mod, RUNAWAYS, Workshop, raw_server};

const ROUNDS: usize = 15;

struct Quiet;

impl Log for Quiet {
    fn event(&mut self, _: &Event<'_>) {}
}

/// Bytes, and the microseconds of a save, a fresh load and a resume.
fn measure(content: impl Content, limits: Limits) -> (usize, [f64; 3]) {
    let (platform, mut bytes) = (&mut Reference::new(content, Quiet, &limits), Vec::new());
    let plain = Options::read(&platform.content, limits).unwrap();
    let mut savable = plain.clone();
    savable.is_savable = true;
    let rounds = [(); ROUNDS].map(|()| {
        let mut session = Loader::new(savable.clone()).finish(platform).unwrap();
        ["ada", "bo"].into_iter().for_each(|name| _ = session.join(platform, name, None).unwrap());
        (0..60).for_each(|_| _ = session.step(platform, limits.step_fuel));
        assert!(
            session.open_calls().count() == 0
                && session.reports().iter().all(|it| it.failures == 0)
        );
        bytes.clear();
        let save =
            timed(|| session.save(platform, &mut |piece| bytes.extend_from_slice(piece)).unwrap());
        session.end(platform);
        // A resumed session has its players' halves, so the fresh one is given them too.
        let load = timed(|| {
            let mut session = Loader::new(plain.clone()).finish(platform).unwrap();
            ["ada", "bo"]
                .into_iter()
                .for_each(|name| _ = session.join(platform, name, None).unwrap());
            session
        });
        Loader::new(plain.clone()).cancel(platform);
        [
            save,
            load,
            timed(|| Save::open(&bytes).unwrap().resume(plain.clone()).finish(platform).unwrap()),
        ]
    });
    (bytes.len(), [0, 1, 2].map(|index| median(rounds.map(|round| round[index]))))
}

fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let (started, outcome) = (Instant::now(), work());
    let microseconds = started.elapsed().as_secs_f64() * 1e6;
    black_box(outcome);
    microseconds
}

fn median(mut samples: [f64; ROUNDS]) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[ROUNDS / 2]
}

/// The microseconds of a step that spends its whole budget on arithmetic.
fn full_step(Limits { step_fuel, .. }: Limits) -> f64 {
    let (content, mut limits) =
        (Workshop::of([RUNAWAYS[0].as_mod("test:runaway")]).content, Limits::DESKTOP);
    (limits.step_fuel, limits.call_fuel_max) = (step_fuel, u64::MAX);
    let platform = &mut Reference::new(content, Quiet, &limits);
    let mut session = Loader::new(Options::new(limits)).finish(platform).unwrap();
    // Its `init` comes first.
    while session.step(platform, step_fuel).is_idle && session.now() < 9 {}
    median([(); ROUNDS].map(|()| timed(|| assert!(!session.step(platform, step_fuel).is_idle))))
}

fn main() {
    let demo = || Workshop::of(pipit_tests::demo()).content;
    let mods = |count| {
        Workshop::of((0..count).map(|it| Mod::new(&format!("test:m{it}")).server("tick: random")))
            .content
    };
    let crates = |count| {
        let it =
            Mod::new("test:a").archetype("crate", r#"shape = { kind = "box", size = [1, 1, 1] }"#);
        Workshop::of([
            it.half(Side::Server, raw_server(&format!("(call $scatter (i32.const {count}))"), ""))
        ])
        .content
    };
    let desktop = Limits::DESKTOP;
    println!(
        "{:<20}{:>9}{:>10}{:>9}{:>12}{:>9}",
        "session", "bytes", "save, us", "/ step", "resume, us", "/ load"
    );
    for (name, limits, (bytes, [save, load, resume])) in [
        ("the demo, micro", Limits::MICRO, measure(demo(), Limits::MICRO)),
        ("the demo, handheld", Limits::HANDHELD, measure(demo(), Limits::HANDHELD)),
        ("the demo, desktop", desktop, measure(demo(), desktop)),
        ("2 mods", desktop, measure(mods(2), desktop)),
        ("20 mods", desktop, measure(mods(20), desktop)),
        ("200 entities", desktop, measure(crates(200), desktop)),
        ("2000 entities", desktop, measure(crates(2000), desktop)),
    ] {
        println!(
            "{name:<20}{bytes:>9}{save:>10.0}{:>9.2}{resume:>12.0}{:>9.2}",
            save / full_step(limits),
            resume / load
        );
    }
}
