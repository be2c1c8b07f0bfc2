//! Has cargo compile one half, wherever its package and its target folder are.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use pipit_core::{Escaped, Side};
use serde::Deserialize;

const TARGET: &str = "wasm32-wasip2";
const SMALL_STACK: &str = "-Clink-arg=-zstack-size=16384";
/// The least that has the full names of inlined functions. It outranks the author's `Cargo.toml`.
const LINE_TABLES: &str = "profile.release.debug='limited'";
/// For the half's own crate alone, since a change to the profile's `strip` would rebuild the macros too.
const UNSTRIPPED: &str = "-Cstrip=none";

#[derive(Debug, thiserror::Error)]
pub(super) enum Unbuilt {
    #[error("`{0}` cannot be run: {1}; install Rust from https://rustup.rs")]
    NoTool(&'static str, io::Error),
    #[error("`{0}` failed, for the errors above")]
    Failed(&'static str),
    #[error("Rust has no {TARGET} target; install it with `rustup target add {TARGET}`")]
    NoTarget,
    #[error("it has no `{0}/Cargo.toml`, and no other package makes a library `{1}`")]
    NoPackage(Side, String),
    #[error("cargo made no .wasm file; put `crate-type = [\"cdylib\"]` under `[lib]`")]
    NoComponent,
    #[error("`{path}` cannot be read: {1}", path = Escaped(.0.display()))]
    Unreadable(PathBuf, io::Error),
}

pub(super) struct Built {
    pub(super) component: Vec<u8>,
    /// The files that it was built from, apart from those of published crates. They may be unknown.
    pub(super) sources: Vec<PathBuf>,
}

/// Builds a half of the mod `name`, which is in `folder`.
pub(super) fn build_half(
    folder: &Path,
    name: &str,
    side: Side,
    has_small_stack: bool,
) -> Result<Built, Unbuilt> {
    #[derive(Deserialize)]
    struct Artifact {
        filenames: Vec<PathBuf>,
        #[serde(default)]
        package_id: String,
        #[serde(default)]
        manifest_path: PathBuf,
    }

    let manifest = find_package(folder, name, side)?;
    ensure_target(folder)?;
    // Unlike RUSTFLAGS, a flag given to `cargo rustc` keeps the author's own and rebuilds one crate.
    let messages = run("cargo", folder, |cargo| {
        cargo.args(["rustc", "--lib", "--release", "--target", TARGET]);
        cargo.args(["--config", LINE_TABLES]);
        cargo.args(["--message-format", "json-render-diagnostics", "--manifest-path"]);
        cargo.arg(manifest).args(["--", UNSTRIPPED]).args(has_small_stack.then_some(SMALL_STACK));
    })?;
    // What was asked for comes after all that it depends on.
    let artifacts: Vec<Artifact> = messages.lines().flat_map(serde_json::from_str).collect();
    let mut files = artifacts.last().into_iter().flat_map(|artifact| &artifact.filenames);
    let path = files.find(|path| path.extension().is_some_and(|it| it == "wasm"));
    let path = path.ok_or(Unbuilt::NoComponent)?;
    let component = fs::read(path).map_err(|cause| Unbuilt::Unreadable(path.clone(), cause))?;

    let mut sources =
        dependencies(&fs::read_to_string(path.with_extension("d")).unwrap_or_default());
    // What a build script writes and the standard library are no author's.
    let toolchain = |it: &Path| it.iter().any(|step| step == "rustlib");
    sources.retain(|it| {
        !toolchain(it) && !path.ancestors().nth(3).is_some_and(|target| it.starts_with(target))
    });
    if !sources.is_empty() {
        let own = artifacts.into_iter().filter(|it| it.package_id.contains("path+file:"));
        sources.extend(own.map(|it| it.manifest_path).filter(|it| !toolchain(it)));
    }
    Ok(Built { component, sources })
}

/// The files in cargo's dep-info, which is one rule of a makefile.
fn dependencies(rule: &str) -> Vec<PathBuf> {
    let (_, files) = rule.lines().next().and_then(|it| it.split_once(": ")).unwrap_or_default();
    let files = files.replace("\\ ", "\0");
    files.split_whitespace().map(|file| file.replace('\0', " ").into()).collect()
}

/// The manifest in the half's own folder, or else that of the library that the host would look for.
fn find_package(folder: &Path, name: &str, side: Side) -> Result<PathBuf, Unbuilt> {
    #[derive(Deserialize)]
    struct Workspace {
        packages: Vec<Package>,
    }
    #[derive(Deserialize)]
    struct Package {
        manifest_path: PathBuf,
        targets: Vec<Target>,
    }
    #[derive(Deserialize)]
    struct Target {
        name: String,
    }

    let own = Path::new(side.name()).join("Cargo.toml");
    if folder.join(&own).is_file() {
        return Ok(own);
    }
    let library = format!("{name}_{side}").replace('-', "_");
    if !folder.join("Cargo.toml").is_file() {
        return Err(Unbuilt::NoPackage(side, library));
    }
    let metadata = run("cargo", folder, |cargo| {
        cargo.args(["metadata", "--no-deps", "--format-version", "1"]);
    })?;
    let mut packages =
        serde_json::from_str(&metadata).into_iter().flat_map(|it: Workspace| it.packages);
    let package = packages.find(|it| it.targets.iter().any(|target| target.name == library));
    package.map(|it| it.manifest_path).ok_or(Unbuilt::NoPackage(side, library))
}

/// Cargo would find out too, but only after its downloads, and once for every crate.
fn ensure_target(folder: &Path) -> Result<(), Unbuilt> {
    if env::var_os("CARGO_UNSTABLE_BUILD_STD").is_some() {
        return Ok(());
    }
    let libraries = run("rustc", folder, |rustc| {
        rustc.args(["--print", "target-libdir", "--target", TARGET]);
    })?;
    // Removing a target can leave its folder behind.
    let is_installed = fs::read_dir(libraries.trim_end()).is_ok_and(|mut it| it.next().is_some());
    if is_installed { Ok(()) } else { Err(Unbuilt::NoTarget) }
}

/// Gives a tool's standard output. It runs in the mod's folder, so that a `rust-toolchain.toml` or
/// a `.cargo/config.toml` there counts, and `CARGO` or `RUSTC` can name another program.
fn run(
    tool: &'static str,
    folder: &Path,
    arguments: impl FnOnce(&mut Command),
) -> Result<String, Unbuilt> {
    let mut command = Command::new(env::var_os(tool.to_uppercase()).unwrap_or(tool.into()));
    arguments(command.current_dir(folder).stderr(Stdio::inherit()));
    let output = command.output().map_err(|cause| Unbuilt::NoTool(tool, cause))?;
    if !output.status.success() {
        return Err(Unbuilt::Failed(tool));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
