//! Random mods, as scripts for the puppet.

use fastrand::Rng;

use crate::Mod;

/// In a command, `@` stands for the id of a random mod, and `%` for a small number.
const COMMON: &[&str] =
    &["burn %000", "yield", "log #%0", "play tick", "sleep %0", "participants", "cause"];
const SERVER: &[&str] = &[
    "raise @/signal/local #%0",
    "x20 raise @/signal/local #%00",
    "x9 raise @/signal/wide #%00",
    "raise @/signal/latest #%",
    "raise-to % @/signal/wide _",
    "spawn @/archetype/zone % 0.5 -1; set-id z%",
    "spawn @/archetype/pad -1 0 %",
    "spawn @/archetype/zone 0 0.5 0; despawn",
    "spawn @/archetype/zone 0 0.5 0; keep k; take k; set transform translation=%,0.5,1",
    "spawn character 0 1 %; control %",
    "body-of %",
    "find _",
    "overlap sphere:% 0 0 0",
    "raycast % 5 0 0 -1 0 10",
];
const CLIENT: &[&str] = &[
    "request @/request/ask #%00",
    "gather %0 @/request/ask #%",
    "abandon @/request/ask #%00",
    "x20 raise @/signal/near #%0",
    "overlay #%",
];
const FAULTS: &[&str] = &["panic on purpose", "spin", "recurse", "grow 64", "exit"];

/// Two or three mods that use each other, and sometimes fail. Their input hooks are on F and G.
pub fn random_mods(seed: u64) -> Vec<Mod> {
    let rng = &mut Rng::with_seed(seed);
    let count = rng.usize(2..=3);
    (0..count).map(|index| random_mod(rng, index, count)).collect()
}

fn random_mod(rng: &mut Rng, index: usize, count: usize) -> Mod {
    let subscribe = |names: [&str; 2]| {
        (0..count)
            .flat_map(|it| names.map(|name| format!("-subscribe sim:m{it}/signal/{name}; ")))
            .collect::<String>()
    };
    let server = format!(
        "init: {} spawn pad 0 0 0\njoin: trace\nleave: trace\ncontact: trace\ncontact: instance\nrequest/{}: decline no\n{}",
        subscribe(["local", "local"]) + "spawn zone 1 0.5 1;",
        rng.u32(1..9),
        script(
            rng,
            count,
            SERVER,
            &["init", "join", "leave", "tick", "signal", "request", "interact", "contact"]
        ),
    );
    let client = format!(
        "init: {}{}\n{}",
        subscribe(["wide", "latest"]),
        subscribe(["near", "near"]),
        script(rng, count, CLIENT, &["init", "tick", "signal", "input", "input"]),
    );
    let declared = Mod::new(&format!("sim:m{index}"))
        .signal("Local", "SERVER_MODS")
        .signal("Wide", "CLIENTS")
        .signal("Latest", "CLIENTS NEWEST")
        .signal("Near", "CLIENT_MODS")
        .request("Ask")
        .sound("tick", 0.2)
        .archetype(
            "zone",
            r#"shape = { kind = "sphere", radius = 1.5 }; contact = true; solid = false"#,
        )
        .archetype("pad", r#"shape = { kind = "box", size = [3, 0.2, 3] }; interact = true"#)
        .server(&server)
        .client(&client)
        .input("first", &["key:f"])
        .input("second", &["key:f", "key:g"]);
    if index == 0 { declared.gamemode() } else { declared }
}

fn script(rng: &mut Rng, mods: usize, commands: &[&str], triggers: &[&str]) -> String {
    let mut script = String::new();
    for _ in 0..rng.u32(4..12) {
        let trigger = triggers[rng.usize(..triggers.len())];
        let (pool, when) = match rng.u32(..16) {
            0 => (FAULTS, format!("/{}", rng.u32(1..60))),
            1..4 => (COMMON, String::new()),
            4..10 => (commands, format!("/{}", rng.u32(1..40))),
            _ => (commands, String::new()),
        };
        script += &format!("{trigger}{when}: ");
        for character in pool[rng.usize(..pool.len())].chars() {
            match character {
                '@' => script += &format!("sim:m{}", rng.usize(..mods)),
                '%' => script.push(rng.char('1'..='5')),
                other => script.push(other),
            }
        }
        script.push('\n');
    }
    script
}
