//! Puppets whose scripts also say what each command should answer.
//!
//! ```text
//! init: spawn crate 1 2 3; get transform translation => ok 1,2,3
//!       spawn nothing 0 0 0 => error 6 *`nothing`
//! tick@2: despawn
//! ```
//!
//! A line with no trigger goes on from the one before. What follows `=>` is the answer to the line's
//! last command, or the line that a `trace` logs, and `*` stands for any text. Every other command
//! must succeed.

use std::ops::{Deref, DerefMut};

use pipit_core::math::Vec3;
use pipit_core::platform::{EntityId, body};
use pipit_core::{Aim, Limits, PlayerId, Session, Value};
use pipit_tests::{Game, Line, Mod, Workshop};

pub(crate) const CUBE: &str = r#"shape = { kind = "box", size = [1, 1, 1] }"#;
/// The height of the centre of a body that stands at y = 0.
pub(crate) const STANDING: f32 = body::HEIGHT / 2.0;

pub(crate) fn v(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

/// A mod with a one-metre cube of each kind.
pub(crate) fn props(id: &str) -> Mod {
    [
        ("crate", ""),
        ("button", "interact = true"),
        ("ghost", "interact = true; solid = false"),
        ("block", "contact = true"),
        ("zone", "contact = true; solid = false"),
    ]
    .into_iter()
    .fold(Mod::new(id), |it, (name, keys)| it.archetype(name, &format!("{CUBE}; {keys}")))
}

/// Adds a glTF file of these nodes, of which the first is the root. Mesh 0 is a red one-metre cube.
pub(crate) fn with_model(it: Mod, file: &str, nodes: &str) -> Mod {
    let faces =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corners = faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]);
    let numbers = corners.flat_map(|bits| [0, 1, 2].map(|axis| (bits >> axis & 1) as f32 - 0.5));
    let json = format!(
        r#"{{ "asset": {{ "version": "2.0" }}, "scenes": [{{ "nodes": [0] }}], "nodes": [{nodes}],
        "meshes": [{{ "primitives": [{{ "attributes": {{ "POSITION": 0 }}, "material": 0 }}] }}],
        "materials": [{{ "pbrMetallicRoughness": {{ "baseColorFactor": [1, 0, 0, 1] }} }}],
        "accessors": [{{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 36 }}],
        "bufferViews": [{{ "buffer": 0, "byteLength": 432 }}],
        "buffers": [{{ "byteLength": 432, "uri": "cube.bin" }}] }}"#
    );
    it.file(file, json).file("cube.bin", numbers.flat_map(f32::to_le_bytes).collect::<Vec<_>>())
}

/// Adds the archetype `robot`, whose `body/skin` lies below a node with no name.
pub(crate) fn with_robot(it: Mod) -> Mod {
    let nodes = r#"{ "children": [1, 4, 5] },
        { "name": "body", "mesh": 0, "children": [2] },
        { "children": [3] },
        { "name": "skin", "mesh": 0, "translation": [0, 0.25, 0] },
        { "name": "hat", "mesh": 0, "translation": [0, 2, 0] },
        { "name": "socket" }"#;
    with_model(it, "robot.gltf", nodes)
        .archetype("robot", r#"scene = "robot.gltf"; interact = true"#)
}

/// What each mod should have logged by the end, and the last tick that a script names.
#[derive(Default)]
pub(crate) struct Expected {
    lines: Vec<(String, Vec<String>)>,
    pub(crate) last_tick: u64,
}

impl Expected {
    /// Gives the script as the puppet reads it.
    fn note(&mut self, mod_id: String, script: &str) -> String {
        let (mut plain, mut trigger, mut wanted) = (String::new(), "", Vec::new());
        for mut line in script.lines().map(str::trim) {
            if let Some(parts) = line.split_once(": ").filter(|(first, _)| !first.contains(' ')) {
                (trigger, line) = parts;
            }
            let tick = trigger.strip_prefix("tick@").map_or(0, |tick| tick.parse().unwrap());
            self.last_tick = self.last_tick.max(tick);
            let (commands, answer) = line.split_once(" => ").unwrap_or((line, ""));
            let mut commands: Vec<_> = commands.split("; ").map(|it| format!("-{it}")).collect();
            if let Some(last) = commands.last_mut().filter(|_| !answer.is_empty()) {
                last.remove(0);
                wanted.push(if last == "trace" {
                    answer.into()
                } else {
                    format!("{last} -> {answer}")
                });
            }
            plain += &format!("{trigger}: {}\n", commands.join("; "));
        }
        self.lines.push((mod_id, wanted));
        plain
    }

    #[track_caller]
    pub(crate) fn assert_met(&self, lines: &[Line]) {
        for (mod_id, wanted) in &self.lines {
            let said = lines.iter().filter(|it| it.speaker == *mod_id && it.realm == "server");
            assert_lines(&said.map(|it| it.text.clone()).collect::<Vec<_>>(), wanted);
        }
    }
}

/// Asserts that the lines are just these, where `*` stands for any text.
#[track_caller]
pub(crate) fn assert_lines(lines: &[String], patterns: &[impl AsRef<str>]) {
    fn fits(line: &str, pattern: &str) -> bool {
        let Some((start, rest)) = pattern.split_once('*') else { return line == pattern };
        line.strip_prefix(start).is_some_and(|line| {
            (0..=line.len()).any(|at| line.get(at..).is_some_and(|line| fits(line, rest)))
        })
    }
    for index in 0..lines.len().max(patterns.len()) {
        let (line, pattern) = (lines.get(index), patterns.get(index).map(AsRef::as_ref));
        let is_same = line.zip(pattern).is_some_and(|(line, pattern)| fits(line, pattern));
        assert!(is_same, "line {index}\n    is {line:?}\n   not {pattern:?}");
    }
}

/// The mods of a session, each with the script of its server half. An empty script gives it none.
pub(crate) struct Cast {
    pub(crate) workshop: Workshop,
    pub(crate) expected: Expected,
}

pub(crate) fn cast<const N: usize>(mods: [(Mod, &str); N]) -> Cast {
    let mut expected = Expected::default();
    let mods = mods.map(|(it, script)| {
        if script.is_empty() {
            return it;
        }
        let (path, _) = it.files().next().unwrap();
        let id = path.split('/').skip(1).take(2).collect::<Vec<_>>().join(":");
        it.server(&expected.note(id, script))
    });
    // So much that each step finishes all that is waiting, whatever the prices are.
    let workshop = Workshop::of(mods).limits(|it| {
        (it.step_fuel, it.slice_fuel, it.call_fuel_max) = (1 << 40, 1 << 40, 1 << 40);
    });
    Cast { workshop, expected }
}

/// The mod `test:a`, which has the [`props`], alone.
pub(crate) fn solo(script: &str) -> Cast {
    cast([(props("test:a"), script)])
}

impl Cast {
    pub(crate) fn config(self, toml: &str) -> Self {
        Self { workshop: self.workshop.config(toml), ..self }
    }

    pub(crate) fn limits(self, change: impl FnOnce(&mut Limits)) -> Self {
        Self { workshop: self.workshop.limits(change), ..self }
    }

    #[track_caller]
    pub(crate) fn start(self) -> Play {
        Play { game: self.workshop.start(), expected: self.expected }
    }

    /// Starts, and has ada arrive on tick 1 and stand at the origin.
    #[track_caller]
    pub(crate) fn with_ada(self) -> (Play, PlayerId) {
        let mut play = self.start();
        let ada = play.join("ada");
        play.put(ada, Vec3::ZERO);
        (play, ada)
    }

    /// Plays the scripts through with no player.
    #[track_caller]
    pub(crate) fn check(self) -> Play {
        let mut play = self.start();
        play.check();
        play
    }
}

pub(crate) struct Play {
    game: Game,
    expected: Expected,
}

impl Deref for Play {
    type Target = Game;

    fn deref(&self) -> &Game {
        &self.game
    }
}

impl DerefMut for Play {
    fn deref_mut(&mut self) -> &mut Game {
        &mut self.game
    }
}

impl Play {
    /// Steps to the scripts' last tick, and asserts that each mod has logged just what it should.
    #[track_caller]
    pub(crate) fn check(&mut self) {
        self.until(self.expected.last_tick);
        self.expected.assert_met(self.game.lines());
    }

    pub(crate) fn until(&mut self, tick: u64) {
        let left = tick.saturating_sub(self.session.now());
        self.steps(left);
    }

    /// Ticks pass and no hook runs, as for mods that have fallen behind.
    pub(crate) fn stall(&mut self, ticks: u64) {
        (0..ticks).for_each(|_| self.game.session.tick(&mut self.game.platform));
    }

    /// Puts a player's feet somewhere, and takes no step. It gives whether they have a body.
    pub(crate) fn put(&mut self, player: PlayerId, feet: Vec3) -> bool {
        self.game.session.place(&mut self.game.platform, player, feet)
    }

    /// Walks for some ticks, and gives where the body's centre is then.
    pub(crate) fn walk(&mut self, player: PlayerId, direction: Vec3, ticks: u64) -> Vec3 {
        self.game.session.steer(&mut self.game.platform, player, direction);
        self.steps(ticks);
        self.game.session.steer(&mut self.game.platform, player, Vec3::ZERO);
        centre(&self.session, player)
    }

    /// Presses the use key, and takes no step.
    pub(crate) fn press_only(&mut self, player: PlayerId, aim: Aim) -> Option<EntityId> {
        self.game.session.press_use(&mut self.game.platform, player, aim)
    }

    /// Presses, and steps until the next press counts. It gives whether the host accepted this one.
    pub(crate) fn press(&mut self, player: PlayerId, aim: Aim) -> bool {
        let pressed = self.press_only(player, aim);
        self.steps(6);
        pressed.is_some()
    }

    /// The text over a player's body, if it has a label.
    pub(crate) fn label_over(&self, player: PlayerId) -> Option<String> {
        Some(self.session.field(self.session.body(player)?, "label.text")?.to_string())
    }
}

#[track_caller]
pub(crate) fn centre(session: &Session, player: PlayerId) -> Vec3 {
    match session.body(player).and_then(|body| session.field(body, "transform.translation")) {
        Some(Value::Vec3(centre)) => centre,
        _ => panic!("{player} has no body"),
    }
}

/// Looks along +X from this far along it, at the height of a standing body's centre.
pub(crate) fn east_from(x: f32) -> Aim {
    Aim::new(v(x, STANDING, 0.0), v(1.0, 0.0, 0.0))
}

#[track_caller]
pub(crate) fn assert_near(found: Vec3, wanted: Vec3) {
    assert!((found - wanted).length() < 0.03, "{found} is not {wanted}");
}
