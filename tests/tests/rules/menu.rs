//! What a game's menu of mods needs: layers of content, a list, and putting a mod out.

use pipit_core::platform::Layers;
use pipit_core::{HalfStatus, Limits, Loader, ModInfo, Options, Pack, Recording, Side};
use pipit_reference::{Conditions, Reference};
use pipit_tests::{Mod, Party, Record, Tape, Workshop, assert_has};

#[test]
fn a_mod_comes_whole_from_the_last_layer_that_has_it() {
    let says = |id, word| Mod::new(id).server(&format!("init: log {word}"));
    let base = [
        says("test:a", "old").file("map.toml", "[map]\ngltf = \"gone.gltf\""),
        says("test:b", "kept"),
    ];
    let download = [says("test:a", "new").version("0.2.0"), says("other:c", "added")];
    let bytes = [base, download].map(|mods| Pack::build(&Workshop::of(mods).content).unwrap());
    let packs = bytes.each_ref().map(|it| Pack::open(it).unwrap());
    let mut platform =
        Reference::new(Layers(packs.iter().collect()), Record::default(), &Limits::HANDHELD);
    let mut session = Loader::new(Options::new(Limits::HANDHELD)).finish(&mut platform).unwrap();
    session.step(&mut platform, u64::MAX);
    let said = platform.log().0.iter().filter(|it| it.speaker != "host").map(|it| &*it.text);
    assert_eq!(said.collect::<Vec<_>>(), ["added", "new", "kept"]);
}

#[test]
fn the_list_has_what_each_manifest_says_and_what_is_wrong() {
    let about =
        "[mod]\nversion = \"1.2.3\"\ndescription = \"Doors.\"\n[declares]\nroles = [\"gamemode\"]";
    let Workshop { content, options } = Workshop::of([
        Mod::new("test:a")
            .needs("test:b", "^2")
            .needs("test:gone", "*")
            .input("jump", &["key:f", "pad:south"]),
        Mod::new("test:b").without("mod.toml").file("mod.toml", about),
        Mod::new("test:c").without("mod.toml").file("Mod.toml", about),
    ]);
    let platform = &mut Reference::new(content, Record::default(), &options.limits);
    let [a, b, c] = &ModInfo::list(platform, &options.limits).unwrap()[..] else { panic!() };
    assert_eq!((&*b.id, &*b.version, &*b.description), ("test:b", "1.2.3", "Doors."));
    assert!(b.is_gamemode && !b.is_map && b.faults.is_empty() && !a.is_gamemode);
    assert_eq!(a.needs, [("test:b".into(), "^2".into()), ("test:gone".into(), "*".into())]);
    let controls = ["key:f", "pad:south"].map(|it| it.parse().unwrap());
    assert_eq!(a.input_hooks, [("test:a/hook/jump".into(), controls.into())]);
    let faults: Vec<_> = a.faults.iter().chain(&c.faults).map(ToString::to_string).collect();
    for cause in
        ["it is not built", "1.2.3 is installed", "test:gone *, which is not", "`Mod.toml`"]
    {
        assert_has(&faults, &[cause]);
    }
}

#[test]
fn a_mod_that_is_put_out_stops_on_every_machine_also_for_those_who_come_later() {
    let ticking = |id| {
        let it = Mod::new(id).archetype("crate", r#"shape = { kind = "box", size = [1, 1, 1] }"#);
        it.server("init: -spawn crate 9 9 9\ntick: log tick")
            .client("init: -overlay hello\ntick: log tick")
    };
    let (workshop, tape) = (Workshop::of(["test:a", "test:b"].map(ticking)), Tape::default());
    let mut party: Party = Party::prepared(workshop, Conditions::default(), |it| {
        it.journal = Some(Box::new(tape.clone()))
    });
    let hal = party.host.join(&mut party.platform, "hal", None).unwrap();
    party.join("ada");
    let entities = party.steps(5).host.entities().count();
    assert!(
        party.host.put_out(&mut party.platform, "test:a")
            && !party.host.put_out(&mut party.platform, "test:z")
    );
    assert_eq!(party.host.overlay_of(hal).count(), 1);
    let put_out_at = party.host.now();
    assert_eq!(party.steps(5).host.entities().count(), entities - 1);
    party.host.join(&mut party.platform, "ida", None).unwrap();
    party.join("bo");
    party.steps(20);

    let last =
        |record: &Record, id| record.0.iter().rfind(|it| it.speaker == id).map_or(0, |it| it.tick);
    let guests = party.guests.iter_mut().map(|it| (it.joiner.platform.log(), 4));
    for (record, delay) in guests.chain([(party.platform.log(), 0)]) {
        assert!(
            last(record, "test:a") <= put_out_at + delay
                && last(record, "test:b") > put_out_at + 20
        );
    }
    let statuses =
        party.host.reports().iter().filter(|it| it.side == Side::Client).map(|it| it.status);
    assert_eq!(statuses.collect::<Vec<_>>(), [HalfStatus::Out, HalfStatus::Ok]);
    assert_eq!(party.host.audit(), Ok(()));
    let bytes = tape.0.lock().unwrap();
    let replayed = Recording::open(&bytes).unwrap().replay(None, &mut Record::default(), None);
    assert_eq!(replayed.unwrap().session.transcript(), party.host.transcript());
}
