//! Where each session's content and options come from, and when they have changed.

use std::sync::mpsc::{self, Receiver, TrySendError};
use std::thread;

use clap::Parser;
use pipit_core::platform::Content;
use pipit_core::{Diagnostic, Options};

use super::warn;
use crate::args::{PlayArgs, RunArgs};
use crate::author::files::{self, Files};
use crate::error::Error;
use crate::folder::Folder;
use crate::lens::Lens;
use crate::save::SaveFile;
use crate::schemas::WithSchemas;
use crate::setup::Setup;

/// Where the core finds a half that cargo has built and nobody has staged, in a mod's folder.
const BUILD_FOLDER: &str = "target/wasm32-wasip2/release";

pub(super) struct Source {
    args: RunArgs,
    is_joining: bool,
    setup: Setup,
    /// `None` for the demo and for a pack, which are read once.
    changes: Option<Receiver<()>>,
}

impl Source {
    pub(super) fn open(args: &PlayArgs) -> Result<Self, Error> {
        let is_joining = args.join.is_some();
        let args = RunArgs {
            content: args.content.clone(),
            config: args.config.clone(),
            map: args.map.clone(),
            gamemode: args.gamemode.clone(),
            profile: args.profile.clone(),
            seed: args.seed,
            saves: args.saves.clone(),
            ..RunArgs::parse_from(["run"])
        };
        let setup = Setup::to_play(&args, is_joining)?;
        let folder = setup.root.clone().filter(|root| root.join("workshop").is_dir());
        let changes = folder.map(|root| watch(Folder(root))).transpose()?;
        Ok(Self { args, is_joining, setup, changes })
    }

    /// Whether a file has changed since this was last asked.
    pub(super) fn has_changed(&self) -> bool {
        self.changes.as_ref().is_some_and(|changes| changes.try_recv().is_ok())
    }

    /// Reads the configuration and compiles the schemas again.
    pub(super) fn refresh(&mut self) -> Result<(), Error> {
        // Only the first session goes on from the save, which changed mods would not fit.
        (self.args.saves.resume, self.setup.resumed) = (None, None);
        if self.changes.is_some() {
            self.setup = Setup::to_play(&self.args, self.is_joining)?;
        }
        Ok(())
    }

    pub(super) fn content(&self) -> WithSchemas {
        self.setup.content.clone()
    }

    pub(super) fn lens(&self) -> Lens {
        self.setup.lens.clone()
    }

    pub(super) fn options(&self) -> Options {
        self.setup.options.clone()
    }

    pub(super) fn resumed(&self) -> Option<&SaveFile> {
        self.setup.resumed.as_ref()
    }
}

fn watch(root: Folder) -> Result<Receiver<()>, Diagnostic> {
    let (sender, changes) = mpsc::sync_channel(1);
    let mut known = snapshot(&root)?;
    thread::spawn(move || {
        loop {
            match files::next_change(&known, || snapshot(&root)) {
                Ok(now) => known = now,
                Err(cause) => return warn(format_args!("mods no longer reload: {cause}")),
            }
            if sender.try_send(()) == Err(TrySendError::Disconnected(())) {
                return;
            }
        }
    });
    Ok(changes)
}

/// The files that a session may read. Saving a source changes nothing until it is built.
fn snapshot(root: &Folder) -> Result<Files, Diagnostic> {
    let mut all = files::under(root, "workshop")?;
    all.extend(files::under(root, "config")?);
    let kinds = ["toml", "proto", "pb", "wasm", "glb", "gltf", "bin", "wav", "ogg"];
    all.retain(|path, _| {
        let is_read = path.rsplit_once('.').is_some_and(|(_, kind)| kinds.contains(&kind));
        is_read && !path.ends_with("/Cargo.toml") && !path.contains("/scenarios/")
    });
    let mut built = Files::new();
    for folder in all.keys().filter_map(|path| path.strip_suffix("/mod.toml")) {
        // Most mods have no such folder.
        let _ = root.list(&format!("{folder}/{BUILD_FOLDER}"), &mut |name, _| {
            let path = format!("{folder}/{BUILD_FOLDER}/{name}");
            built.extend(name.ends_with(".wasm").then(|| (path.clone(), root.modified(&path))));
        });
    }
    all.append(&mut built);
    Ok(all)
}
