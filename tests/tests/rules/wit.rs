//! Finds the published WIT in the sources of the crates that carry it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// Not `--offline`: a build never fetches these crates, so the first run has to.
static METADATA: LazyLock<serde_json::Value> = LazyLock::new(|| {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--format-version=1", "--locked"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "`cargo metadata` failed; with no network, run `cargo fetch` beforehand\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
});

pub(crate) fn wit_folder(package: &str) -> PathBuf {
    let found = METADATA["packages"].as_array().unwrap().iter().find(|it| it["name"] == package);
    Path::new(found.unwrap()["manifest_path"].as_str().unwrap()).with_file_name("wit")
}
