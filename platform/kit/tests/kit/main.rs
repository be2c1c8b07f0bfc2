//! The kit passes platforms that are right, and names the fault of each that is wrong.

mod faults;
mod frames;
mod fuel;
mod rig;

use pipit_core::Limits;
use pipit_core::math::Vec3;
use pipit_core::platform::{Content, ContentError, Physics, Scenes, UNPRICED_QUERY_FUEL};
use pipit_kit::{Kit, Outcome, Verdict};
use pipit_reference::{MemoryContent, Reference};

use rig::{News, Quiet, Rig};

fn kit() -> Kit<Rig> {
    let mut kit = Kit::<Rig>::default();
    kit.playing = Some(|rig| rig.audio.voices.clone());
    kit
}

/// The checks that were skipped, of outcomes among which none may have failed.
fn skipped(outcomes: impl Iterator<Item = Outcome>) -> Vec<&'static str> {
    let not_passed = outcomes.filter(|outcome| outcome.verdict != Verdict::Passed);
    not_passed.inspect(|it| assert!(!it.is_failure(), "{it}")).map(|it| it.check).collect()
}

fn count(checks: &[&str], group: &str) -> usize {
    checks.iter().filter(|check| check.starts_with(group)).count()
}

#[test]
fn the_reference_platform_passes() {
    let mut platform = Reference::new(rig::files(), Quiet, &Limits::MICRO);
    let unmeasured = ["world.allocation", "world.release"];
    let unheard = ["audio.play", "audio.gain", "audio.voices", "audio.clear"];
    assert_eq!(skipped(Kit::default().run(&mut platform)), [&unmeasured[..], &unheard].concat());
}

#[test]
fn with_a_mixer_and_a_heap_nothing_is_skipped() {
    assert_eq!(skipped(kit().run(&mut Rig::new())), [""; 0]);
}

#[test]
fn each_fault_is_named_by_its_check() {
    let unnamed: Vec<_> = faults::all()
        .filter_map(|&(check, got, spoil)| {
            let mut rig = Rig::new();
            spoil(&mut rig);
            let outcome = kit().run(&mut rig).find(|it| it.check == check).expect(check);
            let is_named = matches!(&outcome.verdict, Verdict::Failed(it) if it.got.contains(got));
            (!is_named).then(|| format!("wanted `{got}` of {outcome}"))
        })
        .collect();
    assert!(unnamed.is_empty(), "{}", unnamed.join("\n"));
}

#[test]
fn every_check_has_a_fault_that_fails_it() {
    for outcome in kit().run(&mut Rig::new()) {
        assert!(faults::all().any(|fault| fault.0 == outcome.check), "{}", outcome.check);
    }
}

#[test]
fn a_failure_tells_the_whole_story() {
    let mut rig = Rig::new();
    rig.physics.set_pose = |_, _, _| {};
    let failure = kit().run(&mut rig).find(Outcome::is_failure).unwrap();
    assert_eq!(
        failure.to_string(),
        "FAILED  world.set-pose: `set_pose` moves a collider at once
  asked:    add entity 0.0, a box of size [2, 4, 6] (blocks_bodies, blocks_rays) at [0, 10, 0]; \
put entity 0.0 at [20, 10, 0] turned by xyzw [0, 0.38268346, 0, 0.9238795]; \
cast a ray from [0, 15, 0] along [0, -1, 0] for 8 m
  expected: no hit
  got:      entity 0.0 at 3 m"
    );
}

#[test]
fn what_the_traits_leave_open_is_not_a_fault() {
    let mut rig = Rig::new();
    // Each report twice, as for two shapes, and the second time the other way round.
    rig.physics.edit = |_, news| {
        let mirror = |item| match item {
            News::Touched(a, b, point) => News::Touched(b, a, point),
            News::Parted(a, b) => News::Parted(b, a),
            moved @ News::Moved(..) => moved,
        };
        *news = news.iter().flat_map(|&item| [item, mirror(item)]).collect();
    };
    rig.physics.add_collider = |it, entity, mut collider, pose| {
        collider.reports_contacts = true;
        it.world.add_collider(entity, &collider, pose);
    };
    rig.physics.raycast = |it, ray| {
        let mut hit = it.world.raycast(&ray)?;
        hit.normal = if hit.distance == 0.0 { Vec3::UP } else { hit.normal };
        Some(hit)
    };
    rig.physics.fuel = |_| UNPRICED_QUERY_FUEL;
    rig.content.list = |files, folder, visit| (0..2).try_for_each(|_| files.list(folder, visit));
    rig.content.lend = |_, _| None;
    assert_eq!(skipped(kit().run(&mut rig)), ["ray.price", "overlap.price", "content.lend"]);
}

#[test]
fn an_engine_that_moves_its_own_characters_can_say_so() {
    let (mut rig, mut kit) = (Rig::new(), kit());
    rig.physics.steer = |_, _, _| {};
    kit.moves_own_characters = true;
    let skipped = skipped(kit.run(&mut rig));
    assert_eq!((count(&skipped, "body."), count(&skipped, "contact."), skipped.len()), (12, 3, 18));
}

#[test]
fn an_engine_with_its_own_clock_can_say_so() {
    let (mut rig, mut kit) = (Rig::new(), kit());
    rig.physics.step = |_, _, _| {};
    kit.has_own_clock = true;
    let skipped = skipped(kit.run(&mut rig));
    assert_eq!(
        (count(&skipped, "body."), count(&skipped, "contact."), skipped.len()),
        (12, 16, 37)
    );
}

#[test]
fn an_engine_with_cooked_assets_can_say_so() {
    let (mut rig, mut kit) = (Rig::new(), kit());
    rig.audio.load = |_, _| Err("not cooked".into());
    rig.physics.load_map = |it, path, content| match path {
        Some(_) => Err("not cooked".into()),
        None => it.world.load_map(None, content),
    };
    kit.has_cooked_assets = true;
    let skipped = skipped(kit.run(&mut rig));
    assert_eq!((count(&skipped, "map."), count(&skipped, "audio."), skipped.len()), (6, 6, 45));
}

#[test]
fn a_streaming_scene_and_empty_content_are_skipped() {
    let mut rig = Rig::new();
    rig.physics.part = |_, _, _, _| None;
    rig.content.list = |_: &MemoryContent, _, _| Err(ContentError::Missing);
    let skipped = skipped(kit().run(&mut rig));
    assert_eq!((count(&skipped, "part."), count(&skipped, "content."), skipped.len()), (8, 5, 13));
}
