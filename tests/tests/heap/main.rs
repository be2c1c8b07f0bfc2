//! On a heap of any size, loading and joining give an error or succeed. A failure here is an abort.

mod costly;

use std::alloc::System;
use std::iter::successors;

use cap::Cap;
use pipit_core::platform::Log;
use pipit_core::{Event, EventKind, JoinError, Level, Limits, LoadError, Loader, Options, Side};
use pipit_reference::{MemoryContent, Reference};
use pipit_tests::{Mod, Workshop};

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

/// A `Loader` and the text of its first error take this much without asking.
const HEAP_BYTES_MIN: usize = 8 << 10;

/// Notes whether a half was stopped for want of heap. No mod may be left out for that.
#[derive(Default)]
struct Shortage(bool);

impl Log for Shortage {
    fn event(&mut self, event: &Event<'_>) {
        if event.level == Level::Error {
            let mut text = heapless::String::<512>::new();
            let _ = std::fmt::write(&mut text, format_args!("{}", event.text()));
            let is_short = text.contains("no room") || text.contains("no memory");
            assert!(!is_short || !matches!(event.kind, EventKind::Skipped { .. }), "{text}");
            self.0 |= is_short;
        }
    }
}

fn main() {
    let game = Mod::new("test:game")
        .signal("Wide", "CLIENTS")
        .request("Ask")
        .sound("tick", 0.1)
        .archetype("zone", r#"shape = { kind = "sphere", radius = 1 }; contact = true"#)
        .server("init: spawn zone 0 1 0; set-id zone\ntick@2: panic\nrequest: raise wide #9")
        .client("init: subscribe wide; request ask _\nsignal: overlay hi");
    let halves = sweep("a whole game", game, 1.05);
    assert_eq!(halves, 2, "the largest heap ran both halves");

    for (name, file, bytes) in costly::files() {
        sweep(
            name,
            Mod::new("test:costly").archetype("it", r#"scene = "it.gltf""#).file(file, bytes),
            1.1,
        );
    }
    for (name, file) in costly::heavy_scenes() {
        let it = Mod::new("test:costly").archetype("it", r#"scene = "it.gltf""#);
        // Only a heap that the triangles just fit is at risk.
        sweep(name, it.file("it.gltf", file), 1.015);
    }
    for (name, text) in costly::components() {
        let bytes = wat::parse_str(format!("(component {text} {})", costly::API)).unwrap();
        let halves = sweep(name, Mod::new("test:costly").half(Side::Client, bytes), 1.1);
        assert_eq!(halves, 1, "{name}: the largest heap ran it");
    }
    for (name, bytes) in costly::false_claims() {
        let halves = sweep(name, Mod::new("test:costly").half(Side::Client, bytes), 1.1);
        assert_eq!(halves, 0, "{name}: it was refused");
    }
}

/// Where a session meets the end of its heap.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Tight {
    Loading,
    Joining,
}

/// Plays a mod on ever larger heaps until one is enough, and gives how many halves ran on that.
fn sweep(name: &str, subject: Mod, growth: f64) -> usize {
    let content = Workshop::of([subject]).content;
    // An abort prints no name of its own.
    eprint!("{name}:");
    let [halves, _] = [Tight::Loading, Tight::Joining].map(|tight| {
        let sizes =
            successors(Some(HEAP_BYTES_MIN), |&bytes| Some((bytes as f64 * growth) as usize));
        let enough = |bytes| Some((bytes, play(content.clone(), tight, bytes)?));
        let (bytes, halves) = sizes.take_while(|&bytes| bytes < 1 << 30).find_map(enough).unwrap();
        eprint!(" {tight:?} needs {bytes} bytes.");
        halves
    });
    eprintln!();
    halves
}

/// `None` if the heap was too small for any of it.
fn play(content: MemoryContent, tight: Tight, heap_bytes: usize) -> Option<usize> {
    let mut limits = Limits::HANDHELD;
    (limits.definitions_max, limits.players_max) = (100_000, 2);
    // The first piece asks for room for the pool, which would hide every smaller request after it.
    let has_pool = tight == Tight::Joining || heap_bytes > 1 << 20;
    limits.pool_bytes *= u64::from(has_pool);
    let platform = &mut Reference::new(content, Shortage::default(), &limits);
    let options = Options::new(limits);
    let tighten =
        |now| (now == tight).then(|| HEAP.set_limit(HEAP.allocated() + heap_bytes).unwrap());
    tighten(Tight::Loading);
    let halves = match Loader::new(options).finish(platform) {
        Ok(mut session) => {
            tighten(Tight::Joining);
            let joined = session.join(platform, "ada", None);
            (0..5).for_each(|_| _ = session.step(platform, limits.step_fuel));
            let is_short = matches!(joined, Err(JoinError::Heap(_) | JoinError::Pool { .. }));
            (!is_short).then(|| session.reports().iter().filter(|half| half.calls > 0).count())
        }
        Err(LoadError::Heap(_) | LoadError::PlatformMemory(_)) => None,
        Err(other) => panic!("{other}"),
    };
    HEAP.set_limit(usize::MAX).unwrap();
    halves.filter(|_| has_pool && !platform.log().0)
}
