//! From the command line to the content, the configuration and the scenario of a run.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use pipit_core::platform::{Content, ContentError};
use pipit_core::{Config, Diagnostic, Limits, Options};
use pipit_reference::Scenario;

use crate::args::RunArgs;
use crate::demo;
use crate::folder::{Folder, read_named};
use crate::schemas::WithSchemas;

const CONFIG: &str = "config/server.toml";

pub(crate) struct Setup {
    pub(crate) content: WithSchemas,
    pub(crate) options: Options,
    pub(crate) scenario: Option<Scenario>,
}

impl Setup {
    pub(crate) fn new(args: &RunArgs) -> Result<Self, Diagnostic> {
        let mut options = Options::new(args.profile);
        options.seed = args.seed;
        options.config = config(args)?;
        options.config.map = args.map.clone().or(options.config.map);
        options.config.gamemode = args.gamemode.clone().or(options.config.gamemode);

        let mut scenario = args
            .scenario
            .as_deref()
            .map(|path| parse_file(path, Scenario::BYTES_MAX, Scenario::parse))
            .transpose()?;
        let named_root = args
            .content
            .clone()
            .or_else(|| options.config.content_root.as_ref().map(PathBuf::from));
        let content: Rc<dyn Content> = match named_root {
            Some(root) => Rc::new(content_folder(root)?),
            None if Path::new("workshop").is_dir() => Rc::new(Folder(".".into())),
            None => {
                scenario = Some(scenario.map_or_else(demo::scenario, Ok)?);
                Rc::new(demo::content())
            }
        };
        Ok(Self { content: WithSchemas::new(content, &args.profile), options, scenario })
    }
}

fn config(args: &RunArgs) -> Result<Config, Diagnostic> {
    let usual = args
        .content
        .iter()
        .map(|root| root.join(CONFIG))
        .chain([CONFIG.into()])
        .find(|path| path.exists());
    let Some(path) = args.config.clone().or(usual) else { return Ok(Config::default()) };
    parse_file(&path, Limits::DESKTOP.text_file_bytes_max, Config::parse)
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

/// A folder that was asked for by name must hold content: playing the demo instead would hide the slip.
fn content_folder(root: PathBuf) -> Result<Folder, Diagnostic> {
    if root.join("workshop").is_dir() {
        return Ok(Folder(root));
    }
    let absolute = root.canonicalize().unwrap_or_default();
    let above =
        absolute.ancestors().find(|folder| folder.ends_with("workshop")).and_then(Path::parent);
    let cause = match above {
        _ if !root.is_dir() => "there is no such folder".into(),
        Some(above) => format!("it holds no `workshop/`; did you mean `{}`?", above.display()),
        None => "it holds no `workshop/`; mods go in `workshop/<author>/<mod>/`".into(),
    };
    Err(Diagnostic::new(&root.to_string_lossy(), cause))
}
