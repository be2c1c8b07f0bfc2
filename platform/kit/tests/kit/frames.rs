//! An engine with its own clock, characters and cooked assets drives the kit, and skips little.

use pipit_core::platform::*;
use pipit_kit::{Kit, Outcome, Verdict};
use pipit_reference::MemoryContent;

use crate::rig::{Collect, Rig};
use crate::{count, faults, kit, skipped};

fn cooked() -> MemoryContent {
    let mut files = MemoryContent::default();
    pipit_kit::files().for_each(|(path, bytes)| files.insert(path, bytes));
    files
}

fn console() -> (Rig, Kit<Rig>) {
    let (mut rig, mut kit) = (Rig::new(), kit());
    rig.physics.step = |it, _, news| news.append(&mut it.unreported);
    rig.physics.steer = |_, _, _| {};
    rig.physics.load_map = |it, path, _| it.world.load_map(path, &cooked());
    rig.physics.load_scene = |it, scene, path, _| it.world.load_scene(scene, path, &cooked());
    (kit.has_own_clock, kit.moves_own_characters) = (true, true);
    (kit.has_cooked_assets, kit.has_cooked_kit) = (true, true);
    kit.walk = Some(|rig, body, velocity| rig.physics.world.steer(body, velocity));
    (rig, kit)
}

/// The outcomes, in frames whose lengths go round `lengths`.
fn drive(mut rig: Rig, kit: Kit<Rig>, lengths: &[f32]) -> impl Iterator<Item = Outcome> {
    let mut run = kit.start();
    let frames = lengths.iter().cycle().map_while(move |&seconds| {
        if seconds > 0.0 {
            rig.physics.world.step(seconds, &mut Collect(&mut rig.physics.unreported));
        }
        (!run.is_finished()).then(|| run.frame(&mut rig, seconds))
    });
    frames.flatten()
}

#[test]
fn at_any_frame_rate_it_skips_only_the_reading_of_files() {
    for lengths in [&[1.0 / 144.0][..], &[0.1], &[0.016, 0.0, 0.033, 0.05]] {
        let (rig, kit) = console();
        let skipped = skipped(drive(rig, kit, lengths));
        assert_eq!((count(&skipped, "load."), skipped.len()), (6, 6), "{skipped:?}");
    }
}

#[test]
fn its_faults_in_contacts_are_caught() {
    let is_wanted = |check: &str| check.starts_with("contact.") || check.contains(".contact");
    for &(check, _, spoil) in faults::all().filter(|fault| is_wanted(fault.0)) {
        let (mut rig, kit) = console();
        spoil(&mut rig);
        let outcome = drive(rig, kit, &[1.0 / 30.0]).find(|it| it.check == check).unwrap();
        assert!(outcome.is_failure(), "{outcome}");
    }
}

#[test]
fn a_scene_may_stream_in_over_many_frames() {
    let (mut rig, kit) = console();
    rig.physics.edit = |it, _| it.count += 1;
    rig.physics.close = |it| {
        it.count = 0;
        it.world.close();
    };
    rig.physics.part =
        |it, scene, from, path| it.world.part(scene, from, path).filter(|_| it.count > 40);
    assert_eq!(count(&skipped(drive(rig, kit, &[0.05])), "part."), 0);
}

#[test]
fn a_frame_that_is_no_length_of_time_fails_the_check_that_waits() {
    let (rig, kit) = console();
    let failure = drive(rig, kit, &[f32::NAN]).find(Outcome::is_failure).unwrap();
    assert!(matches!(failure.verdict, Verdict::Failed(it) if it.got == "NaN"));
}

#[test]
fn stopping_early_closes_the_world() {
    let (mut rig, kit) = console();
    let mut run = kit.start();
    while run.frame(&mut rig, 0.01).is_some() {}
    rig.physics.close = |it| it.count = 1;
    run.stop(&mut rig);
    assert_eq!(rig.physics.count, 1);
}
