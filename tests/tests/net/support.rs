//! Networks, parties and ways to look at them.

use pipit_core::math::Vec3;
use pipit_core::platform::Log;
use pipit_core::{Level, Limits, PlayerId, Session, Value};
use pipit_reference::Conditions;
use pipit_tests::{Guest, Line, Mod, Party, Record, Workshop};

pub(crate) const A: &str = "test:a";
pub(crate) const CUBE: &str = r#"shape = { kind = "box", size = [1, 1, 1] }"#;
pub(crate) const SECOND: u32 = 60;

/// 20% loss and 200 ms each way, with repeats and reordering on top.
pub(crate) fn bad() -> Conditions {
    let mut conditions = Conditions::default();
    (conditions.loss_percent, conditions.duplicate_percent) = (20, 10);
    (conditions.delay_ticks, conditions.jitter_ticks) = (12, 4);
    conditions
}

pub(crate) fn handheld(mods: impl IntoIterator<Item = Mod>) -> Workshop {
    Workshop::of(mods).limits(|limits| *limits = Limits::HANDHELD)
}

/// A host on a perfect network.
pub(crate) fn host(mods: impl IntoIterator<Item = Mod>) -> Party {
    Party::new(handheld(mods), Conditions::default(), None)
}

/// The same, with ada on the first joiner and standing on the ground.
pub(crate) fn with_ada(mods: impl IntoIterator<Item = Mod>) -> Party {
    let mut party = host(mods);
    party.join("ada");
    party.steps(SECOND / 2);
    party
}

pub(crate) trait Lines {
    fn record(&mut self) -> &Record;

    fn texts(&mut self, is_wanted: impl Fn(&Line) -> bool) -> Vec<String> {
        self.record().0.iter().filter(|line| is_wanted(line)).map(|it| it.text.clone()).collect()
    }

    /// What mods have logged on this machine.
    fn said(&mut self) -> Vec<String> {
        self.texts(|line| line.speaker != "host")
    }

    fn host_said(&mut self, level: Level) -> Vec<String> {
        self.texts(|line| line.speaker == "host" && line.level >= level)
    }
}

impl Lines for Party {
    fn record(&mut self) -> &Record {
        self.platform.log()
    }
}

impl Lines for Guest<Record> {
    fn record(&mut self) -> &Record {
        self.joiner.platform.log()
    }
}

/// The tick on which each signal was raised, and that on which `signal: context` heard it.
pub(crate) fn hearings(record: &Record, hearer: &str) -> Vec<[u64; 2]> {
    let ticks = |line: &Line| {
        let (raised, now) = line.text.split_once(" raised=")?.1.split_once(" now=")?;
        Some([raised, now].map(|tick| tick.parse().unwrap()))
    };
    record.0.iter().filter(|line| line.speaker == hearer).filter_map(ticks).collect()
}

/// Of a signal that is raised in every tick, none is missing. Gives the oldest that one was when heard.
#[track_caller]
pub(crate) fn assert_unbroken(hearings: &[[u64; 2]]) -> u64 {
    let gap = hearings.windows(2).find(|pair| pair[1][0] != pair[0][0] + 1);
    assert_eq!(gap, None, "of {}", hearings.len());
    hearings.iter().map(|[raised, now]| now - raised).max().expect("some were heard")
}

/// Raises so many bytes in every tick, and hears them.
pub(crate) fn beacon(id: &str, bytes: u32) -> Mod {
    let it = Mod::new(id).signal("Beat", "CLIENTS").server(&format!("tick: -raise beat #{bytes}"));
    it.client("init: -subscribe beat\nsignal: context")
}

/// Puts F down and up again.
pub(crate) fn tap<L: Log>(guest: &mut Guest<L>) {
    guest.act(|session, platform, player| {
        for is_down in [true, false] {
            session.set_control(platform, player, "key:f".parse().unwrap(), is_down);
        }
    });
}

pub(crate) fn centre(session: &Session, player: PlayerId) -> Vec3 {
    match session.field(session.body(player).unwrap(), "transform.translation") {
        Some(Value::Vec3(centre)) => centre,
        other => panic!("a body's translation is {other:?}"),
    }
}

/// Every player with their body, and every field of every entity and part.
pub(crate) fn world_of(session: &Session) -> Vec<String> {
    const FIELDS: &str = "transform.translation transform.rotation transform.scale \
        material.base_color label.text label.offset label.max_distance label.fade label.through_walls";
    let players = session.players().map(|(id, name)| format!("{id} {name} {:?}", session.body(id)));
    let entities = session.entities().map(|entity| {
        let values = FIELDS.split(' ').map(|field| session.field(entity, field));
        format!("{entity} {:?}", values.collect::<Vec<_>>())
    });
    players.chain(entities).collect()
}

/// Steps until every joiner that is still in has the host's world.
#[track_caller]
pub(crate) fn converge<L: Log + Default>(party: &mut Party<L>) {
    let worlds = |party: &Party<L>| {
        let present = party.guests.iter().filter(|it| it.outcome.is_none());
        let worlds = present.map(|it| it.joiner.session.as_ref().map(world_of).unwrap_or_default());
        worlds.collect::<Vec<_>>()
    };
    for _ in 0..20 {
        if worlds(party.steps(SECOND / 2)).iter().all(|world| *world == world_of(&party.host)) {
            return;
        }
    }
    worlds(party).iter().for_each(|world| assert_eq!(*world, world_of(&party.host)));
}

/// Adds the archetype `robot`, with the parts `body`, `body/skin` and `hat`.
pub(crate) fn with_robot(it: Mod) -> Mod {
    let corners = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let scene = r#"{ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0, 2] }],
        "nodes": [{ "name": "body", "mesh": 0, "children": [1] }, { "name": "skin", "mesh": 0 }, { "name": "hat", "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }], "buffers": [{ "byteLength": 36, "uri": "robot.bin" }] }"#;
    it.file("robot.gltf", scene)
        .file("robot.bin", corners.map(f32::to_le_bytes).concat())
        .archetype("robot", r#"scene = "robot.gltf""#)
}
