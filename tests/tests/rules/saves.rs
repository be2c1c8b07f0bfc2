//! A save goes on as its session would have, or is refused with the cause.
//!
//! The simulator saves and resumes random sessions at every step. `TAMPERINGS` is how many altered
//! saves to try.

use std::ops::ControlFlow;

use fastrand::Rng;
use pipit_core::math::{Pose, Shape, Vec3};
use pipit_core::platform::{
    AssetError, Capacity, Collider, Content, EntityId, Object, Part, PartId, Physics, Platform,
    Ray, RayHit, Report, SceneId, Scenes, Services,
};
use pipit_core::{HalfStatus, LoadError, Options, Pack, ResumeError, Save, SaveError, Side};
use pipit_reference::{Conditions, MemoryContent, Reference, World};
use pipit_tests::{Game, Mod, Party, Record, Tamperer, Workshop, assert_has, raw_server};

use crate::support::*;

/// Saves `game`, and plays it and the resumed one in the same way. Gives the resumed one.
#[track_caller]
pub(crate) fn assert_goes_on(workshop: Workshop, mut game: Game, play: impl Fn(&mut Game)) -> Game {
    assert_eq!(game.session.open_calls().count(), 0);
    let bytes = game.save();
    let mut resumed = workshop.resume(&bytes).unwrap();
    assert!(resumed.save() == bytes, "a resumed session saves as it was saved");
    for game in [&mut game, &mut resumed] {
        game.lines().clear();
        play(game);
    }
    assert_eq!(game.lines(), resumed.lines());
    assert_eq!(game.session.reports(), resumed.session.reports());
    assert_eq!(game.session.transcript(), resumed.session.transcript());
    resumed
}

fn zone(script: &str) -> Mod {
    let keys = r#"shape = { kind = "sphere", radius = 2 }; contact = true; solid = false"#;
    Mod::new(A).archetype("zone", keys).server(&format!("init: -spawn zone 0 1 0\n{script}"))
}

#[test]
fn random_bytes_go_on_from_the_saves_own_seed() {
    let mut workshop = unhurried([Mod::new(A).server("tick: random")]).savable();
    let mut game = workshop.clone().start();
    game.steps(3);
    workshop.options.seed = 9;
    assert_eq!(assert_goes_on(workshop, game, |it| _ = it.steps(4)).said(A).len(), 4);
}

#[test]
fn the_screen_is_told_again_and_a_held_key_comes_up() {
    let pad = r#"shape = { kind = "box", size = [3, 0.2, 3] }; interact = true"#;
    let it = Mod::new(A).archetype("pad", pad).server("init: spawn pad 0 0 0");
    let workshop =
        unhurried([it.client("init: overlay hello\ninput: trace").input("go", &["key:f"])])
            .savable();
    let (mut game, key) = (workshop.clone().start(), "key:f".parse().unwrap());
    let ada = game.join("ada");
    game.session.set_aim(ada, Some(pipit_core::Aim::new(Vec3::UP * 2.0, Vec3::UP * -1.0)));
    game.session.set_control(&mut game.platform, ada, key, true);
    let hint = game.steps(2).platform.ui.hint_of(ada);
    let mut resumed = assert_goes_on(workshop, game, |it| {
        it.session.set_control(&mut it.platform, ada, key, false);
        it.run();
    });
    assert_eq!(Vec::from_iter(resumed.platform.ui.overlay_of(ada)), ["hello"]);
    assert!(hint.is_some() && resumed.platform.ui.hint_of(ada) == hint);
    assert_lines(&resumed.said(A), &["input*"]);
}

#[test]
fn a_half_that_is_saved_in_a_call_restarts_and_has_not_failed() {
    for command in ["spin", "sleep 5000"] {
        let stuck = Mod::new(A).server(&format!("init: log starting\ntick@2: {command}"));
        let workshop =
            Workshop::of([stuck, Mod::new(B).server("init: log starting\ntick: random")]).savable();
        let mut game = workshop.clone().start();
        let open =
            Vec::from_iter(game.steps(3).session.open_calls().map(|it| (it.mod_id, it.player)));
        assert_eq!(open, [(A, None)]);

        let mut resumed = workshop.resume(&game.save()).unwrap();
        resumed.steps(2);
        assert_lines(&complaints(&mut resumed), &["the server half of test:a restarts, since*"]);
        assert_eq!(resumed.said(A), ["starting"]);
        assert_eq!(resumed.said(B), game.steps(2).said(B)[4..]);
        let report = resumed.report(A, Side::Server);
        assert_eq!((report.status, report.failures), (HalfStatus::Ok, 0));
    }
}

#[test]
fn a_hosts_save_resumes_without_its_remote_players_and_a_joiner_cannot_save() {
    let workshop =
        Workshop::of([Mod::new(A).server("leave: trace").client("init: overlay hello")]).savable();
    let mut party: Party = Party::new(workshop.clone(), Conditions::default(), None);
    party.host.join(&mut party.platform, "ada", None).unwrap();
    party.join("bo");
    party.steps(5);
    let refusal =
        party.guests[0].act(|session, platform, _| session.save(platform, &mut |_| panic!()));
    assert_eq!(refusal, Some(Err(SaveError::Joiner)));

    let mut resumed =
        workshop.resume(&Game { session: party.host, platform: party.platform }.save()).unwrap();
    assert_lines(&resumed.steps(2).said(A), &["leave 2 *imeout"]);
    assert_eq!(Vec::from_iter(resumed.session.players().map(|it| it.1)), ["ada"]);
    assert_eq!((resumed.session.entities().count(), resumed.session.audit()), (1, Ok(())));
}

#[test]
fn a_session_that_cannot_be_saved_says_why_and_writes_nothing() {
    let refusal =
        |mut game: Game| game.session.save(&mut game.platform, &mut |_| panic!()).unwrap_err();
    assert_eq!(refusal(start([])), SaveError::NotSavable);
    let half = raw_server("(drop (table.grow (ref.null func) (i32.const 0)))", "");
    let game = unhurried([Mod::new(A).half(Side::Server, half)]).savable().start();
    assert_like(refusal(game), "the server half of test:a changes its tables*");
}

#[test]
fn a_save_of_other_content_or_limits_names_what_differs() {
    let [a, b] = [A, B].map(|id| Mod::new(id).server("init: log hello"));
    let saved = Workshop::of([a.clone(), b.clone()]).savable();
    let bytes = saved.clone().start().save();
    let with = |other: Mod| Workshop::of([a.clone(), other]);
    for (workshop, difference) in [
        (with(b.clone().version("0.2.0")), "`test:b` is 0.2.0 here and 0.1.0 in the save"),
        (with(b.clone().server("init: log bye")), "`test:b` has changed in its server half*"),
        (with(b.clone().request("Ask")), "`test:b` has changed in its signals and requests*"),
        (with(b.clone().sound("ring", 0.1)), "`test:b` has changed in its `mod.toml`*"),
        (Workshop::of([a.clone()]), "`test:b` is in the save, and not in this session"),
        (
            Workshop::of([a.clone(), b, Mod::new(C)]),
            "`test:c` is in this session, and not in the save",
        ),
        (
            saved.clone().config("session.mods = ['test:b', 'test:a']"),
            "`test:b` has another place*",
        ),
        (
            saved.limits(|it| it.tick_rate = 30),
            "the limit `tick_rate` is 30 here and 60 in the save",
        ),
    ] {
        let error = workshop.resume(&bytes).err().unwrap();
        assert_like(error, &format!("the save is of another session: {difference}"));
    }
    let [short, long] =
        [0.1, 0.2].map(|seconds| Workshop::of([Mod::new(A).sound("ring", seconds)]).savable());
    assert_like(
        long.resume(&short.start().save()).err().unwrap(),
        "*`test:a` has changed in its sounds*",
    );
}

#[test]
fn every_cut_and_every_flipped_bit_is_noticed_and_blank_flash_may_follow() {
    let whole = Workshop::of([]).savable().start().save();
    assert!((1..whole.len()).all(|end| Save::open(&whole[..end]).err() == Some(ResumeError::Cut)));
    for at in 0..whole.len() {
        let mut bytes = whole.clone();
        bytes[at] ^= 2;
        let expected = match at {
            0..8 => ResumeError::NotASave,
            8..12 => ResumeError::Version(1 ^ 2 << (8 * (at - 8))),
            _ if at >= whole.len() - 8 => ResumeError::Cut,
            _ => ResumeError::Damaged,
        };
        assert_eq!(Save::open(&bytes).err(), Some(expected), "at {at}");
    }
    assert!(
        [0, 0xff].into_iter().all(|blank| Save::open(&[&whole[..], &[blank; 99]].concat()).is_ok())
    );
}

#[test]
fn an_altered_save_is_refused_or_plays_but_never_panics() {
    let count = std::env::var("TAMPERINGS").map_or(1500, |count| count.parse().unwrap());
    let (mut tamperer, rng) = (Tamperer::default(), &mut Rng::with_seed(0));
    assert!((0..16).all(|which| tamperer.try_edits(&[which])));
    let mut edit = || {
        let input = Vec::from_iter((0..1 + 4 * rng.usize(1..3)).map(|_| rng.u8(..)));
        println!("{input:?}");
        tamperer.try_edits(&input)
    };
    let resumed = (0..count).filter(|_| edit()).count();
    assert!((count / 20..count * 19 / 20).contains(&resumed), "{resumed}");
}

#[test]
fn a_resume_goes_in_pieces_and_can_be_given_up() {
    let workshop = Workshop::of([zone("")]).savable();
    let bytes = workshop.clone().start().save();
    let mut platform =
        Reference::new(workshop.content, Record::default(), &workshop.options.limits);
    let resumer = || Save::open(&bytes).unwrap().resume(workshop.options.clone());
    let (mut whole, mut pieces) = (resumer(), 1);
    while whole.step(&mut platform).unwrap().is_none() {
        assert!(whole.progress().done == pieces && whole.progress().total > pieces);
        pieces += 1;
    }
    assert_eq!(whole.step(&mut platform).err(), Some(LoadError::Finished));

    let (mut partial, ray) = (resumer(), Ray::new(Vec3::UP * 9.0, Vec3::UP * -1.0, 20.0));
    (1..pieces).for_each(|_| assert!(partial.step(&mut platform).unwrap().is_none()));
    assert!(platform.world.raycast(&ray).is_some());
    partial.cancel(&mut platform);
    assert!(platform.world.raycast(&ray).is_none());
}

/// The reference platform, with a physics that knows nothing of saves.
struct Forgetful(Reference<MemoryContent, Record>, Unsaved);

#[derive(Default)]
struct Unsaved(World);

impl Platform for Forgetful {
    fn services(&mut self) -> Services<'_> {
        let mut services = self.0.services();
        services.physics = &mut self.1;
        services
    }
}

macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $output:ty)?;)*) => {
        $(fn $name(&mut self, $($argument: $type),*) $(-> $output)? { self.0.$name($($argument),*) })*
    };
}

impl Scenes for Unsaved {
    forward! {
        fn load_map(path: Option<&str>, content: &dyn Content) -> Result<(), AssetError>;
        fn load_scene(scene: SceneId, path: &str, content: &dyn Content) -> Result<(), AssetError>;
        fn forget_from(first: SceneId);
    }

    fn part(&self, scene: SceneId, from: PartId, path: &str) -> Option<Part> {
        self.0.part(scene, from, path)
    }
}

impl Physics for Unsaved {
    forward! {
        fn open(capacity: &Capacity) -> Result<(), AssetError>;
        fn close();
        fn add_collider(entity: EntityId, collider: &Collider, pose: Pose);
        fn add_body(entity: EntityId, position: Vec3);
        fn set_pose(entity: EntityId, pose: Pose);
        fn steer(entity: EntityId, velocity: Vec3);
        fn remove(entity: EntityId);
        fn step(seconds: f32, report: &mut dyn Report);
        fn raycast(ray: &Ray) -> Option<RayHit>;
        fn overlap(shape: &Shape, pose: Pose, found: &mut dyn FnMut(Object) -> ControlFlow<()>);
    }
}

#[test]
fn with_a_physics_that_is_rebuilt_a_touch_neither_starts_again_nor_fails_to_end() {
    let workshop = unhurried([zone("contact: trace")]).savable();
    let mut game = workshop.clone().start();
    let ada = game.join("ada");
    game.session.place(&mut game.platform, ada, Vec3::ZERO);
    assert_has(&game.steps(9).said(A), &["contact started", "player"]);

    let reference = Reference::new(workshop.content, Record::default(), &workshop.options.limits);
    let (platform, bytes) = (&mut Forgetful(reference, Unsaved::default()), game.save());
    let mut session =
        Save::open(&bytes).unwrap().resume(workshop.options).finish(platform).unwrap();
    (0..9).for_each(|_| _ = session.step(platform, 1 << 30));
    session.place(platform, ada, Vec3::new(9.0, 0.0, 0.0));
    (0..9).for_each(|_| _ = session.step(platform, 1 << 30));
    let said = platform.0.log().0.iter().filter(|it| it.speaker == A).map(|it| it.text.clone());
    assert_lines(&Vec::from_iter(said), &["contact ended*player*"]);
}

/// Every later release must resume it, and go on to the same events. It is of the [`Tamperer`]'s mod.
#[test]
fn the_sample_resumes() {
    let pack = Pack::open(include_bytes!("../../samples/saved.pack")).unwrap();
    let save = Save::open(include_bytes!("../../samples/v1.save")).unwrap();
    let options = Options::read(&pack, save.limits().unwrap()).unwrap();
    let platform = &mut Reference::new(pack, Record::default(), &options.limits);
    let mut session = save.resume(options).finish(platform).unwrap();
    (0..30).for_each(|_| _ = session.step(platform, session.limits().step_fuel));
    let fuel: u64 = session.reports().iter().map(|half| half.fuel).sum();
    assert_eq!(
        (session.now(), session.transcript(), fuel),
        (38, 0x7d2a_6418_583b_40b1, 10_680_683)
    );
}
