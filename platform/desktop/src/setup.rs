//! From the command line to the content, the configuration and the scenario of a run.

use std::path::Path;
use std::rc::Rc;

use pipit_core::platform::{Content, ContentError};
use pipit_core::{Config, Diagnostic, Options, Pack};
use pipit_reference::Scenario;

use crate::args::RunArgs;
use crate::demo;
use crate::folder::{Folder, read_named};
use crate::schemas::WithSchemas;

pub(crate) struct Setup {
    pub(crate) content: WithSchemas,
    pub(crate) options: Options,
    pub(crate) scenario: Option<Scenario>,
}

impl Setup {
    pub(crate) fn new(args: &RunArgs) -> Result<Self, Diagnostic> {
        let mut options = Options::new(args.profile);
        options.seed = args.seed;
        let named = args.content.as_deref().map(open_content).transpose()?;
        options.config = config(args, named.as_deref())?;
        options.config.map = args.map.clone().or(options.config.map);
        options.config.gamemode = args.gamemode.clone().or(options.config.gamemode);

        let mut scenario = args
            .scenario
            .as_deref()
            .map(|path| parse_file(path, Scenario::BYTES_MAX, Scenario::parse))
            .transpose()?;
        let content: Rc<dyn Content> = match (named, &options.config.content_root) {
            (Some(named), _) => named,
            (None, Some(root)) => open_content(Path::new(root))?,
            _ if Path::new("workshop").is_dir() => Rc::new(Folder(".".into())),
            _ => {
                scenario = Some(scenario.map_or_else(demo::scenario, Ok)?);
                Rc::new(demo::content())
            }
        };
        Ok(Self { content: WithSchemas::new(content, &args.profile), options, scenario })
    }
}

/// The file that was named, or else the content's own, or else the current folder's.
fn config(args: &RunArgs, content: Option<&dyn Content>) -> Result<Config, Diagnostic> {
    if let Some(path) = &args.config {
        return parse_file(path, args.profile.text_file_bytes_max, Config::parse);
    }
    let here = Folder(".".into());
    let own = content.filter(|it| it.size(Config::PATH) != Err(ContentError::Missing));
    let (root, content) = args.content.as_deref().zip(own).unwrap_or((Path::new(""), &here));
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
    let absolute = root.canonicalize().unwrap_or_default();
    let above =
        absolute.ancestors().find(|folder| folder.ends_with("workshop")).and_then(Path::parent);
    let cause = match above {
        _ if !root.is_dir() => "there is no such folder or pack".into(),
        Some(above) => format!("it holds no `workshop/`; did you mean `{}`?", above.display()),
        None => "it holds no `workshop/`; mods go in `workshop/<author>/<mod>/`".into(),
    };
    Err(Diagnostic::new(&name, cause))
}
