//! `mod.toml`: what a mod is, what it needs and what it declares.

use alloc::{collections::BTreeSet, format, string::String, vec::Vec};

use semver::{Op, Version, VersionReq};

use super::archetype::{Archetype, Geometry};
use super::document::{Parsed, TomlNode};
use super::findings::Findings;
use super::{document, names};
use crate::base::text::{Listed, closest};
use crate::base::{Control, Controls, Hook, Hooks, Limits, Side};

const DECLARES_KEYS: &[&str] = &["roles", "sounds", "body-rows", "archetype", "server", "client"];

/// Keys of `[declares]` that older mods have, and what took their place.
const RETIRED_KEYS: &[(&str, &str)] = &[
    (
        "channels",
        "declare a signal in `protocol.proto`, as a message with `option (ironlark.signal)`",
    ),
    ("methods", "declare a request in `protocol.proto`, as an `rpc` of `service Server`"),
    (
        "actions",
        "list an input hook under `[declares.client]`, as `{ name = \"jump\", default-bindings = [\"key:space\"] }`",
    ),
];

pub(crate) struct Manifest {
    pub(crate) version: Version,
    pub(crate) description: String,
    pub(crate) is_pack: bool,
    pub(crate) needs: Vec<(String, VersionReq)>,
    pub(crate) is_gamemode: bool,
    pub(crate) wants_body_label: bool,
    pub(crate) sounds: Vec<String>,
    pub(crate) archetypes: Vec<Archetype>,
    /// By [`Side`].
    pub(crate) halves: [Option<HalfDeclaration>; 2],
}

#[derive(Clone, Default)]
pub(crate) struct HalfDeclaration {
    pub(crate) hooks: Hooks,
    /// An input hook's id is its index here.
    pub(crate) inputs: Vec<(String, Controls)>,
}

impl Default for Manifest {
    fn default() -> Self {
        Self {
            version: Version::new(0, 0, 0),
            description: String::new(),
            is_pack: false,
            needs: Vec::new(),
            is_gamemode: false,
            wants_body_label: false,
            sounds: Vec::new(),
            archetypes: Vec::new(),
            halves: [None, None],
        }
    }
}

impl Manifest {
    /// What `findings` lets it go past is left out of the result.
    pub(crate) fn parse(
        id: &str,
        path: &str,
        bytes: &[u8],
        findings: &mut Findings,
    ) -> Parsed<Self> {
        let mut manifest = Self::default();
        let read = document::read(path, bytes, |file| {
            for entry in file.entries()? {
                findings.past(match entry.key {
                    "provides" => Err(entry.key_error(
                        "`provides` is for a mod in an addon, beneath an `addon.toml`; here it is `declares`",
                    )),
                    _ => file.admit(entry, &["mod", "needs", "declares"]),
                })?;
            }
            findings.past(file.require("mod").and_then(|about| manifest.describe(about)))?;
            let needs = file.optional("needs", |it| needs(it, id, manifest.is_pack, findings));
            manifest.needs = findings.past(needs)?.flatten().unwrap_or_default();
            file.optional("declares", |declares| manifest.declare(declares, findings))
        });
        findings.past(read)?;
        Ok(manifest)
    }

    /// The files of its archetypes' scenes, each once.
    pub(crate) fn scenes(&self) -> BTreeSet<&str> {
        let scenes = self.archetypes.iter().filter_map(|archetype| match &archetype.geometry {
            Geometry::Scene(file) => Some(file.as_str()),
            Geometry::Shape(..) => None,
        });
        scenes.collect()
    }

    pub(crate) fn describe(&mut self, about: TomlNode<'_>) -> Parsed<()> {
        self.description =
            about.optional("description", TomlNode::text)?.unwrap_or_default().into();
        self.is_pack = about.optional("kind", |kind| kind.choice(&[("pack", ())]))?.is_some();
        self.version = version(about.require("version")?)?;
        Ok(())
    }

    fn declare(&mut self, declares: TomlNode<'_>, findings: &mut Findings) -> Parsed<()> {
        let entries = declares.entries()?;
        for &entry in &entries {
            findings.past(match RETIRED_KEYS.iter().find(|(key, _)| *key == entry.key) {
                Some((key, instead)) => {
                    Err(entry.key_error(format_args!("`{key}` is retired; {instead}")))
                }
                None => declares.admit(entry, DECLARES_KEYS),
            })?;
        }
        if let Some(entry) = entries.first().filter(|_| self.is_pack) {
            return Err(
                entry.key_error("a pack declares nothing; remove this, or `kind = \"pack\"`")
            );
        }
        self.is_gamemode = names::lists(declares, "roles", "gamemode", findings)?;
        self.wants_body_label = names::lists(declares, "body-rows", "label", findings)?;
        self.sounds = names::distinct(declares, "sounds", names::name, |name| name, findings)?;
        self.archetypes =
            names::distinct(declares, "archetype", Archetype::parse, |it| &it.name, findings)?;
        for side in Side::BOTH {
            self.halves[side as usize] =
                declares.optional(side.name(), |it| HalfDeclaration::parse(it, side, findings))?;
        }
        Ok(())
    }
}

fn version(node: TomlNode<'_>) -> Parsed<Version> {
    let written = node.word()?;
    Version::parse(written).map_err(|cause| {
        node.error(format_args!("`{written}` is not a version ({cause}); write one like \"0.1.0\""))
    })
}

fn needs(
    table: TomlNode<'_>,
    own_id: &str,
    is_pack: bool,
    findings: &mut Findings,
) -> Parsed<Vec<(String, VersionReq)>> {
    let entries = table.entries()?;
    if entries.len() > Limits::DECLARATIONS_MAX {
        return Err(
            table.error(format_args!("a mod can need at most {} others", Limits::DECLARATIONS_MAX))
        );
    }
    let need = |node: TomlNode<'_>| {
        let id = node.key.trim();
        if !names::is_mod_id(id) {
            return Err(node.key_error(names::not_a_mod_id(id)));
        } else if id == own_id {
            return Err(node.key_error(format_args!("`{id}` needs itself; remove this line")));
        }
        let written = node.word()?;
        let requirement = VersionReq::parse(written).map_err(|cause| {
            node.error(format_args!(
                "`{written}` is not a version requirement ({cause}); write one like \"^1.2\""
            ))
        })?;
        if is_pack
            && !matches!(&requirement.comparators[..], [pin] if pin.op == Op::Exact && pin.patch.is_some())
        {
            return Err(node.error(format_args!(
                "a pack pins each need to one version; write `{id}` as \"=1.2.3\""
            )));
        }
        Ok((id.into(), requirement))
    };
    entries.into_iter().filter_map(|entry| findings.past(need(entry)).transpose()).collect()
}

impl HalfDeclaration {
    fn parse(table: TomlNode<'_>, side: Side, findings: &mut Findings) -> Parsed<Self> {
        let mut half = Self::default();
        let entries =
            table.table(&["hooks"]).and_then(|it| it.each("hooks", Limits::DECLARATIONS_MAX, Ok));
        for entry in findings.past(entries)?.unwrap_or_default() {
            findings.past(half.list(entry, side))?;
        }
        // A mod that keeps a roster needs both, whichever it thought to list.
        if half.hooks.has(Hook::Join) || half.hooks.has(Hook::Leave) {
            half.hooks.add(Hook::Join);
            half.hooks.add(Hook::Leave);
        }
        Ok(half)
    }

    fn list(&mut self, entry: TomlNode<'_>, side: Side) -> Parsed<()> {
        let (name, is_repeat) = if entry.is_table() {
            let (name, controls) = input_hook(entry, side)?;
            let is_repeat = self.inputs.iter().any(|(earlier, _)| earlier == name);
            self.inputs.push((name.into(), controls));
            (name, is_repeat)
        } else {
            let hook = engine_hook(entry, side)?;
            let is_repeat = self.hooks.has(hook);
            self.hooks.add(hook);
            (hook.name(), is_repeat)
        };
        if is_repeat {
            return Err(entry.error(format_args!("the hook `{name}` is listed twice; remove one")));
        }
        Ok(())
    }
}

fn engine_hook(entry: TomlNode<'_>, side: Side) -> Parsed<Hook> {
    let listable: &[Hook] = match side {
        Side::Server => &[Hook::Join, Hook::Leave, Hook::Tick, Hook::Interact, Hook::Contact],
        Side::Client => &[Hook::Tick],
    };
    let word = entry.word()?;
    let unknown = |advice: &str| {
        entry.error(format_args!("`{word}` is not a hook of a {side} half; {advice}"))
    };
    let Some(hook) = closest(word, Hook::ALL.map(Hook::name)).and_then(Hook::named) else {
        return Err(unknown(&match side {
            Side::Server => format!("use one of {}", Listed(listable.iter())),
            Side::Client => format!(
                "use `on_tick`, or write an input hook as `{{ name = \"{word}\", default-bindings = [] }}`"
            ),
        }));
    };
    let cause = match hook {
        _ if listable.contains(&hook) && hook.name() == word => return Ok(hook),
        _ if listable.contains(&hook) => return Err(unknown(&format!("did you mean `{hook}`?"))),
        Hook::Init => "always runs; remove it from the list",
        Hook::Signal => "follows a subscription; remove it from the list",
        Hook::Request => "follows an rpc in `protocol.proto`; remove it from the list",
        Hook::Input => {
            "follows the client half's input hooks; list those, as `{ name = \"jump\", default-bindings = [] }`"
        }
        _ => "is a hook of the server half; list it under `[declares.server]`",
    };
    Err(if hook.name() == word {
        entry.error(format_args!("`{word}` {cause}"))
    } else {
        entry.error(format_args!("`{word}` is not a hook, and `{hook}` {cause}"))
    })
}

fn input_hook(entry: TomlNode<'_>, side: Side) -> Parsed<(&str, Controls)> {
    if side == Side::Server {
        return Err(entry
            .error("an input hook belongs to the client half; list it under `[declares.client]`"));
    }
    let node = entry.table(&["name", "default-bindings"])?.require("name")?;
    let name = node.word()?;
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
    if !name.starts_with(|first: char| first.is_ascii_lowercase())
        || !name.bytes().all(is_allowed)
        || name.len() > names::WORD_BYTES_MAX
    {
        let rule = "use up to 64 lowercase letters, digits and `_`, and start with a letter";
        return Err(node.error(format_args!("`{name}` is not a name for an input hook; {rule}")));
    } else if Hook::named(name).is_some() {
        return Err(node
            .error(format_args!("`{name}` is an engine hook; give the input hook another name")));
    }
    let bindings = entry.require("default-bindings")?.list(Limits::DECLARATIONS_MAX)?;
    let control =
        |node: TomlNode<'_>| node.word()?.parse::<Control>().map_err(|cause| node.error(cause));
    Ok((name, bindings.into_iter().map(control).collect::<Parsed<_>>()?))
}
