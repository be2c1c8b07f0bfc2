//! The host's memory. It is apart from the times, since counting allocations slows them.

use peak_alloc::PeakAlloc;
use pipit_speed::cast::Actor;
use pipit_speed::ours::Stage;
use pipit_speed::peer::Backend;
use pipit_speed::{Runtime, scale};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// The bytes that a runtime holds after a step. `unseen` corrects the allocator's count.
fn measure<R: Runtime>(start: impl FnOnce() -> R, unseen: impl Fn(&R) -> f64) -> f64 {
    let before = HEAP.current_usage();
    let mut runtime = start();
    runtime.step();
    HEAP.current_usage() as f64 - before as f64 + unseen(&runtime)
}

/// The stage's files are there before and after, so they do not count.
fn measure_ours(stage: Stage) -> f64 {
    measure(|| stage.start(), |it| -(it.session.pool_bytes_used() as f64))
}

fn main() {
    let pulley = Backend::pulley();
    // A guest's memory on Wasmtime is mapped too.
    let measure_peer = |cast: &[Actor]| measure(|| pulley.start(cast), |it| it.code_bytes() as f64);
    let casts = [1, 11].map(|count| Actor::new("idle").copies(count));
    measure_peer(&casts[0]);
    let ours = casts.each_ref().map(|cast| measure_ours(Stage::new(cast)));
    let peer = casts.each_ref().map(|cast| measure_peer(cast));
    let [ours, peer] = [ours, peer].map(|[one, eleven]| (eleven - one) / 10.0 / 1024.0);
    println!("One more half: Pipit {ours:.0} KiB, Pulley {peer:.0} KiB, ratio {:.2}", ours / peer);

    for (name, stages) in scale::pairs() {
        let [few, many] = stages.map(measure_ours);
        println!("{name}: {:.1} times the memory", many / few);
    }
}
