//! From the command line to the content, the configuration and the scenario of a run.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, fs};

use pipit_core::platform::{Content, ContentError};
use pipit_core::{Config, Diagnostic, Options, Pack};
use pipit_reference::Scenario;

use crate::args::RunArgs;
use crate::demo;
use crate::folder::{Folder, read_named};
use crate::lens::Lens;
use crate::schemas::WithSchemas;

pub(crate) struct Setup {
    /// The folder or the pack. `None` for the demo.
    pub(crate) root: Option<PathBuf>,
    pub(crate) content: WithSchemas,
    pub(crate) options: Options,
    pub(crate) scenario: Option<Scenario>,
    pub(crate) lens: Lens,
}

impl Setup {
    pub(crate) fn new(args: &RunArgs) -> Result<Self, Diagnostic> {
        let mut options = Options::new(args.profile);
        options.seed = args.seed;
        let root = args.content.clone().or_else(|| above_workshop(&env::current_dir().ok()?));
        let named = root.as_deref().map(open_content).transpose()?;
        options.config = config(args, root.as_deref().zip(named.as_deref()))?;
        options.config.map = args.map.clone().or(options.config.map);
        options.config.gamemode = args.gamemode.clone().or(options.config.gamemode);

        let mut scenario = args
            .scenario
            .as_deref()
            .map(|path| parse_file(path, Scenario::BYTES_MAX, Scenario::parse))
            .transpose()?;
        let root = root.or_else(|| options.config.content_root.as_ref().map(PathBuf::from));
        let root = root.or_else(|| Path::new("workshop").is_dir().then(PathBuf::new));
        let content: Rc<dyn Content> = match (named, &root) {
            (Some(named), _) => named,
            (None, Some(root)) => open_content(root)?,
            (None, None) => {
                scenario = Some(scenario.map_or_else(demo::scenario, Ok)?);
                Rc::new(demo::content())
            }
        };
        let content = WithSchemas::new(content, &args.profile);
        Ok(Self { root, content, options, scenario, lens: Lens::default() })
    }
}

/// The file that was named, or else the content's own, or else the current folder's.
fn config(args: &RunArgs, content: Option<(&Path, &dyn Content)>) -> Result<Config, Diagnostic> {
    if let Some(path) = &args.config {
        return parse_file(path, args.profile.text_file_bytes_max, Config::parse);
    }
    let here = Folder(".".into());
    let own = content.filter(|(_, it)| it.size(Config::PATH) != Err(ContentError::Missing));
    let (root, content) = own.unwrap_or((Path::new(""), &here));
    Options::read(content, args.profile).map(|options| options.config).map_err(|mut fault| {
        fault.path = root.join(Config::PATH).display().to_string();
        fault
    })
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
pub(crate) fn open_content(root: &Path) -> Result<Rc<dyn Content>, Diagnostic> {
    let name = root.to_string_lossy();
    if root.join("workshop").is_dir() {
        return Ok(Rc::new(Folder(root.into())));
    } else if root.is_file() {
        let bytes = read_named(root, u32::MAX).map_err(|cause| Diagnostic::new(&name, cause))?;
        // A command opens one pack, and uses it until it exits.
        let pack = Pack::open(bytes.leak()).map_err(|cause| Diagnostic::new(&name, cause))?;
        return Ok(Rc::new(pack));
    }
    let cause = match above_workshop(&root.canonicalize().unwrap_or_default()) {
        _ if !root.is_dir() => "there is no such folder or pack".into(),
        Some(above) => format!("it holds no `workshop/`; did you mean `{}`?", above.display()),
        None => "it holds no `workshop/`; mods go in `workshop/<author>/<mod>/`".into(),
    };
    Err(Diagnostic::new(&name, cause))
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
