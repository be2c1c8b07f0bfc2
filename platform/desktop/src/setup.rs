//! From the command line to the content, the configuration and the scenario of a run.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use pipit_core::platform::{Content, ContentError, Log, Platform};
use pipit_core::{Config, Diagnostic, Loader, Options, Pack, Session};
use pipit_reference::{Failure, Reference, Scenario};

use crate::args::RunArgs;
use crate::author::console::note;
use crate::error::Error;
use crate::folder::{ASSETS, Folder, SharedContent, absence, read_kind, read_named};
use crate::heap::ThreadHeap;
use crate::lens::Lens;
use crate::payloads::Payloads;
use crate::post::{self, Post};
use crate::save::SaveFile;
use crate::schemas::WithSchemas;
use crate::{demo, near_miss, stand_ins};

#[derive(Clone)]
pub(crate) struct Setup {
    /// The folder or the pack. `None` for the demo.
    pub(crate) root: Option<PathBuf>,
    pub(crate) content: WithSchemas,
    pub(crate) options: Options,
    pub(crate) scenario: Option<Scenario>,
    pub(crate) lens: Lens,
    /// What the session goes on from, if it is no new one.
    pub(crate) resumed: Option<SaveFile>,
    /// Has the halves that send the scenario's messages.
    post: Option<Post>,
}

impl Setup {
    pub(crate) fn of(content: WithSchemas, options: Options, scenario: Option<Scenario>) -> Self {
        Self {
            root: None,
            content,
            options,
            scenario,
            lens: Lens::default(),
            resumed: None,
            post: None,
        }
    }

    /// With all that the command adds for a session. A joiner can have whatever its host might.
    pub(crate) fn to_play(args: &RunArgs, is_joining: bool) -> Result<Self, Error> {
        let mut setup = Self::new(args)?;
        setup.resumed = args.saves.resume.as_deref().map(SaveFile::open).transpose()?;
        setup.options.is_savable = args.saves.save.is_some() || setup.resumed.is_some();
        // The demo's own scenario is for a session that starts afresh.
        setup.scenario.take_if(|_| setup.resumed.is_some() && args.scenario.is_none());
        if is_joining {
            stand_ins::supply_all(&mut setup.content);
            setup.content.cover_with(Post::files());
            setup.post = Some(Post::new(Payloads::default()));
        }
        setup.complete()?.iter().for_each(|it| note(format_args!("note: {it}")));
        setup.with_lens(args)
    }

    /// Adds the stand-ins that are needed, and the scenario's own mod. Gives a sentence for each stand-in.
    pub(crate) fn complete(&mut self) -> Result<Vec<String>, Failure> {
        let notes = stand_ins::supply(&mut self.content, &self.options);
        let make =
            || Arc::new(self.post.insert(Post::new(Payloads::of(&self.content))).clone()) as _;
        self.scenario = self.scenario.take().map(|it| it.with_courier(make)).transpose()?;
        let mut saved_mods = self.resumed.iter().flat_map(|file| file.save.mod_ids());
        if saved_mods.any(|id| id == post::MOD_ID)
            || self.scenario.as_ref().is_some_and(Scenario::sends_messages)
        {
            self.post.get_or_insert_with(|| Post::new(Payloads::default()));
            self.content.cover_with(Post::files());
            self.options.baseline.push(post::MOD_ID.into());
        }
        Ok(notes)
    }

    /// Probes take heap that no device gives, so a session that has them is not measured.
    pub(crate) fn platform<L: Log>(&self, log: L) -> Reference<WithSchemas, L> {
        let mut platform = Reference::new(self.content.clone(), log, &self.options.limits);
        platform.heap = self.options.probe.is_none().then_some(&ThreadHeap);
        platform.game = self.post.clone().map(|post| Box::new(post) as _);
        platform
    }

    /// A new session, or the saved one.
    pub(crate) fn load(&self, platform: &mut dyn Platform) -> Result<Session, Error> {
        let options = self.options.clone();
        match &self.resumed {
            None => Ok(Loader::new(options).finish(platform)?),
            Some(file) => {
                let resumed = file.save.resume(options).finish(platform);
                resumed.map_err(|error| file.explain(error, &self.options.limits))
            }
        }
    }

    /// What the files and the flags give.
    pub(crate) fn new(args: &RunArgs) -> Result<Self, Diagnostic> {
        let mut options = Options::new(args.profile.limits);
        options.seed = args.seed;
        let root = args.content.clone().or_else(|| above_workshop(&env::current_dir().ok()?));
        let root = root.map(in_install);
        let named = root.as_deref().map(open_content).transpose()?;
        options.config = config(args, root.as_deref().zip(named.as_deref().map(|it| it as _)))?;
        options.config.map = args.map.clone().or(options.config.map);
        options.config.gamemode = args.gamemode.clone().or(options.config.gamemode);

        let mut scenario = args
            .scenario
            .as_deref()
            .map(|path| parse_file(path, Scenario::BYTES_MAX, Scenario::parse))
            .transpose()?;
        let root =
            root.or_else(|| options.config.content_root.as_ref().map(|it| in_install(it.into())));
        let root = root
            .or_else(|| Some(in_install(PathBuf::new())).filter(|it| it.join("workshop").is_dir()));
        let content: SharedContent = match (named, &root) {
            (Some(named), _) => named,
            (None, Some(root)) => open_content(root)?,
            (None, None) => {
                refuse_near_workshop(Path::new(""))?;
                scenario = Some(scenario.map_or_else(demo::scenario, Ok)?);
                Arc::new(demo::content())
            }
        };
        let content = WithSchemas::new(content, &args.profile.limits);
        Ok(Self { root, ..Self::of(content, options, scenario) })
    }
}

/// The file that was named, or else the content's own, or else the current folder's.
fn config(args: &RunArgs, content: Option<(&Path, &dyn Content)>) -> Result<Config, Diagnostic> {
    if let Some(path) = &args.config {
        return parse_file(path, args.profile.limits.text_file_bytes_max, Config::parse);
    }
    let here = Folder(".".into());
    let own = content.filter(|(_, it)| it.size(Config::PATH) != Err(ContentError::Missing));
    let (root, content) = own.unwrap_or((Path::new(""), &here));
    Options::read(content, args.profile.limits).map(|options| options.config).map_err(
        |mut fault| {
            fault.path = Folder(root.into()).locate(Config::PATH).display().to_string();
            fault
        },
    )
}

fn parse_file<T>(
    path: &Path,
    bytes_max: u32,
    parse: fn(&str, &[u8]) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let name = path.to_string_lossy();
    parse(
        &name,
        &read_named(path, bytes_max)
            .map_err(|cause: ContentError| Diagnostic::new(&name, cause))?,
    )
}

/// A pack, or a folder. One that was asked for by name must hold content: playing the demo instead
/// would hide the slip.
pub(crate) fn open_content(root: &Path) -> Result<SharedContent, Diagnostic> {
    let root = &in_install(root.into());
    let name = root.to_string_lossy();
    if root.join("workshop").is_dir() {
        return Ok(Arc::new(Folder(root.into())));
    } else if root.is_file() {
        let bytes = read_kind(root, &Pack::MAGIC)?;
        // A command opens one pack, and uses it until it exits.
        let pack = Pack::open(bytes.leak()).map_err(|cause| Diagnostic::new(&name, cause))?;
        return Ok(Arc::new(pack));
    }
    refuse_near_workshop(root)?;
    let cause = match above_workshop(&root.canonicalize().unwrap_or_default()) {
        _ if !root.is_dir() => match absence(root) {
            ContentError::Missing => "there is no such folder or pack".into(),
            slip => slip.to_string(),
        },
        Some(above) => format!("it holds no `workshop/`; did you mean `{}`?", above.display()),
        None => "it holds no `workshop/`; mods go in `workshop/<author>/<mod>/`".into(),
    };
    Err(Diagnostic::new(&name, cause))
}

fn refuse_near_workshop(root: &Path) -> Result<(), Diagnostic> {
    let slip = near_miss::find(root, "workshop");
    slip.map_or(Ok(()), |slip| Err(Diagnostic::new(&root.join("workshop").to_string_lossy(), slip)))
}

/// The content root of an install of Ironlark, or else the folder itself.
pub(crate) fn in_install(folder: PathBuf) -> PathBuf {
    let assets = folder.join(ASSETS);
    if !folder.join("workshop").is_dir() && assets.join("workshop").is_dir() {
        assets
    } else {
        folder
    }
}

/// The content root, if `folder` is somewhere inside its `workshop/` and is no root itself.
pub(crate) fn above_workshop(folder: &Path) -> Option<PathBuf> {
    let workshop = folder.ancestors().find(|it| it.ends_with("workshop") && holds_mods(it, 2))?;
    workshop.parent().filter(|_| !folder.join("workshop").is_dir()).map(Path::to_owned)
}

/// People also call the folder of all their projects `workshop`.
fn holds_mods(folder: &Path, depth: u32) -> bool {
    let has = |file| folder.join(file).is_file();
    let mut inside = fs::read_dir(folder).into_iter().flatten().flatten();
    match depth {
        0 => has("mod.toml") || has("addon.toml"),
        _ => has("addon.toml") || inside.any(|entry| holds_mods(&entry.path(), depth - 1)),
    }
}
