//! What an author changes to move a mod to the current contract.

use alloc::{format, string::String, vec::Vec};

use pipit_interp::Component;

use super::Earlier;
use crate::base::{Hook, Side};
use crate::content::{Diagnostic, Installed, Layout, Replication};
use crate::contract::revision::Revision;

/// An interface, some of its functions, and what has taken their place.
const IMPORTS: &[(&str, &[&str], &str)] = &[
    (
        "broadcast",
        &["send", "send-to"],
        "declare each channel as a CLIENTS signal in `protocol.proto`, and raise it with `signal` or `signal-to`",
    ),
    (
        "rpc-out",
        &["call"],
        "declare each method as an `rpc` of `service Server` in `protocol.proto`, and send it with `request`",
    ),
    (
        "signal",
        &["emit", "subscribe"],
        "declare each channel as a SERVER_MODS signal in `protocol.proto`; a raiser then hears itself too",
    ),
    ("gamemode", &["set-default-spawn"], "call `spawn.enable-auto` or `spawn.disable-auto`"),
    ("map-api", &["list-spawns"], "call `map-api.spawn-points`"),
    (
        "spatial",
        &["overlap"],
        "call `spatial.intersections`, which gives players and full ids instead of handles",
    ),
    (
        "entity",
        &["spawn"],
        "name an archetype `<id>` or `author:mod/archetype/<id>`, and a body `character`",
    ),
    ("entity", &["identify"], "call `entity.set-id`"),
    (
        "entity",
        &["set-component", "get-component"],
        "pass the numbers that `resolve.component` and `resolve.field` give, instead of names",
    ),
    ("entity", &["control", "body-of"], "pass the player's session id as a number"),
];

const SERVER_EXPORTS: &str = "`update` is `on_tick`, `on-player-join` and `on-player-leave` are \
    `on_join` and `on_leave`, and `handle-rpc` is `on_request`; list the first three under `hooks`";
const CLIENT_EXPORTS: &str = "`on-message` is `on_signal`, after a subscription, and `on-input` is \
    an input hook such as `{ name = \"echo\", default-bindings = [\"key:f\"] }` under `hooks`";

pub(crate) fn advise_on_layout(installed: &Installed) -> Vec<Diagnostic> {
    let Installed { id, folder, manifest, map, layout: Layout::Addon(_), .. } = installed else {
        return Vec::new();
    };
    let (author, name) = (id.split(':').next(), folder.rsplit('/').next());
    let home = format!("workshop/{}/{}/", author.unwrap_or_default(), name.unwrap_or_default());
    let mut changes =
        Vec::from([format!("move this folder to `{home}`, with no `addon.toml` above it")]);
    if map.is_some() {
        changes.push(
            "add a `mod.toml` with a version, rename `spawns` to `spawn_points`, and remove `id`"
                .into(),
        );
    }
    if manifest.is_gamemode || !manifest.archetypes.is_empty() {
        changes.push("rename `provides` to `declares` in `mod.toml`".into());
    }
    if manifest.archetypes.iter().any(|it| it.replication == Replication::Static) {
        changes.push(
            "write `replication = \"static\"` where it is meant, since the default is now dynamic"
                .into(),
        );
    }
    let sides = Side::BOTH.into_iter().filter(|&side| manifest.halves[side as usize].is_some());
    changes.extend(sides.map(|side| format!("add `[declares.{side}]` to `mod.toml`")));
    changes.into_iter().map(|change| advice(folder, change)).collect()
}

pub(crate) fn advise_on_half(half: &Component, side: Side, path: &str) -> Vec<Diagnostic> {
    let earlier: &dyn Revision = &Earlier;
    // Both contracts have `init`, and each other export differs in its name or its type.
    if !cfg!(feature = "legacy")
        || !Hook::ALL[1..].iter().any(|&hook| earlier.find_export(half, side, hook).is_ok())
    {
        return Vec::new();
    }
    let exports = if side == Side::Server { SERVER_EXPORTS } else { CLIENT_EXPORTS };
    let imports = IMPORTS.iter().filter_map(|(interface, functions, instead)| {
        let package = format!("ironlark:host/{interface}@0.1.0");
        let used = functions.iter().filter(|function| half.imports(&package, function));
        let used: Vec<_> = used.map(|function| format!("`{interface}.{function}`")).collect();
        (!used.is_empty()).then(|| format!("for {}, {instead}", used.join(" and ")))
    });
    let first = format!("build it with the `ironlark` crate, where {exports}");
    [first].into_iter().chain(imports).map(|change| advice(path, change)).collect()
}

fn advice(path: &str, change: String) -> Diagnostic {
    Diagnostic::new(path, format_args!("to move to the current contract, {change}"))
}
