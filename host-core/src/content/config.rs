//! `config/server.toml`: what the operator of a session chose.

use alloc::{string::String, vec::Vec};

use super::diagnostic::Diagnostic;
use super::document::{Parsed, TomlNode};
use super::{document, names};
use crate::base::Limits;
use crate::platform::{Content, ContentError, read_file};

/// The gains that the file can set. A mod plays on the first four, which are in `Bus`'s order.
const GAIN_KEYS: [&str; 5] = ["effects", "environment", "music", "interface", "voice"];
const LIST_MAX: usize = 4096;

/// An operator's choices. The default is what a missing file means.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Config {
    /// The mods to enable beside the baseline, or `None` for all that are installed.
    pub mods: Option<Vec<String>>,
    /// The mod that holds the gamemode role.
    pub gamemode: Option<String>,
    /// The mod whose map is loaded.
    pub map: Option<String>,
    /// The folder that holds `workshop/`, for a platform that has folders.
    pub content_root: Option<String>,
    /// The output to play through, for a platform that has several.
    pub audio_device: Option<String>,
    /// The gain of the platform's own voice chat.
    pub voice_gain: f32,
    pub(crate) memory_bytes_max: Option<u64>,
    pub(crate) is_audio_enabled: bool,
    pub(crate) muted_mods: Vec<String>,
    pub(crate) gains: [f32; 4],
    /// A mod's id, and the names of its input hooks that are off.
    pub(crate) disabled_hooks: Vec<(String, Vec<String>)>,
    pub(crate) grants: Vec<Grant<String>>,
}

/// Lets one mod reach another's entities. `M` names a mod.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Grant<M> {
    pub(crate) to: M,
    pub(crate) verbs: Vec<Verb>,
    /// `None` for every owner.
    pub(crate) over: Option<M>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verb {
    Read,
    Write,
    Remove,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            mods: None,
            gamemode: None,
            map: None,
            content_root: None,
            audio_device: None,
            voice_gain: 1.0,
            memory_bytes_max: None,
            is_audio_enabled: true,
            muted_mods: Vec::new(),
            gains: [1.0; 4],
            disabled_hooks: Vec::new(),
            grants: Vec::new(),
        }
    }
}

impl Config {
    /// Where the file is in a content root, and so in a pack.
    pub const PATH: &str = "config/server.toml";

    /// The content's own, or the default if it has none.
    pub(crate) fn read(content: &dyn Content, limits: &Limits) -> Result<Self, Diagnostic> {
        match read_file(content, Self::PATH, limits.text_file_bytes_max) {
            Ok(bytes) => Self::parse(Self::PATH, &bytes),
            Err(ContentError::Missing) => Ok(Self::default()),
            Err(cause) => Err(Diagnostic::unread(Self::PATH, cause)),
        }
    }

    /// Reads the bytes of a `server.toml` from elsewhere than the content, whose own is for
    /// [`Options::read`](crate::Options::read). `path` is only for errors.
    pub fn parse(path: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        // It is read before a profile is known, so the largest profile's limit holds.
        let (length, bytes_max) = (bytes.len() as u64, Limits::DESKTOP.text_file_bytes_max);
        if length > bytes_max.into() {
            return Err(Diagnostic::new(path, ContentError::TooLarge { bytes: length, bytes_max }));
        }
        document::read(path, bytes, |file| {
            let mut config = Self::default();
            file.table(&["session", "content", "limits", "audio", "mods", "grants"])?;
            if let Some(session) =
                file.optional("session", |it| it.table(&["mods", "gamemode", "map"]))?
            {
                config.mods =
                    session.optional("mods", |_| session.each("mods", LIST_MAX, names::mod_id))?;
                config.gamemode = session.optional("gamemode", names::mod_id)?;
                config.map = session.optional("map", names::mod_id)?;
            }
            if let Some(content) = file.optional("content", |it| it.table(&["root"]))? {
                config.content_root = content.optional("root", TomlNode::word)?.map(String::from);
            }
            if let Some(limits) = file.optional("limits", |it| it.table(&["memory_mb"]))? {
                config.memory_bytes_max =
                    limits.optional("memory_mb", |it| it.integer(2..=1 << 32))?.map(|mb| mb << 20);
            }
            file.optional("audio", |audio| config.read_audio(audio))?;
            for table in file.optional("mods", TomlNode::entries)?.unwrap_or_default() {
                if !names::is_mod_id(table.key.trim()) {
                    return Err(table.key_error(names::not_a_mod_id(table.key)));
                }
                let hooks = table.table(&["disabled-hooks"])?.each(
                    "disabled-hooks",
                    Limits::DECLARATIONS_MAX,
                    TomlNode::word,
                )?;
                config
                    .disabled_hooks
                    .push((table.key.trim().into(), hooks.into_iter().map(String::from).collect()));
            }
            if let Some(grants) = file.optional("grants", |it| it.table(&["rule"]))? {
                config.grants = grants.each("rule", Limits::DECLARATIONS_MAX, grant)?;
            }
            Ok(config)
        })
        .map_err(Into::into)
    }

    fn read_audio(&mut self, audio: TomlNode<'_>) -> Parsed<()> {
        audio.table(&["enabled", "muted_mods", "device", "gain"])?;
        self.is_audio_enabled = audio.optional("enabled", TomlNode::bool)?.unwrap_or(true);
        self.muted_mods = audio.each("muted_mods", LIST_MAX, names::mod_id)?;
        self.audio_device = audio.optional("device", TomlNode::word)?.map(String::from);
        let Some(table) = audio.optional("gain", |it| it.table(&GAIN_KEYS))? else { return Ok(()) };
        for (key, gain) in
            GAIN_KEYS.into_iter().zip(self.gains.iter_mut().chain([&mut self.voice_gain]))
        {
            let Some(node) = table.get(key) else { continue };
            *gain = node.number()?;
            if !(0.0..=2.0).contains(gain) {
                return Err(node.error(format_args!("the gain `{key}` must be from 0.0 to 2.0")));
            }
        }
        Ok(())
    }
}

fn grant(rule: TomlNode<'_>) -> Parsed<Grant<String>> {
    let to = names::mod_id(rule.table(&["to", "verbs", "over"])?.require("to")?)?;
    let listed = rule.require("verbs")?;
    let verbs = rule.each("verbs", LIST_MAX, |it| {
        it.choice(&[("read", Verb::Read), ("write", Verb::Write), ("remove", Verb::Remove)])
    })?;
    if verbs.is_empty() {
        return Err(
            listed.error("`verbs` is empty; list `read`, `write` or `remove`, or remove the rule")
        );
    }
    let scope = rule.require("over")?;
    let over = match scope.word()?.strip_prefix("owner:") {
        Some("*") => None,
        Some(id) if names::is_mod_id(id) => Some(id.into()),
        _ => return Err(scope.error("`over` must be \"owner:*\" or \"owner:author:mod\"")),
    };
    Ok(Grant { to, verbs, over })
}
