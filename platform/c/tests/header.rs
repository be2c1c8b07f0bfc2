//! The committed header is the one that the sources generate.

use std::path::Path;
use std::{env, fs};

fn generate(root: &Path) -> String {
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap().lines().map(|line| polish(line) + "\n").collect()
}

fn polish(line: &str) -> String {
    // A bare literal would be a double, which a small FPU does in software.
    if line.starts_with("#define PIPIT_BODY_") {
        return format!("{line}f");
    }
    // Rust shares a host behind a lock, but to C a call changes it.
    line.replace("const struct PipitHost", "struct PipitHost")
}

#[test]
fn the_header_is_fresh() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, fresh) = (root.join("include/pipit.h"), generate(root));
    if env::var_os("PIPIT_WRITE_HEADER").is_some() {
        fs::write(&path, &fresh).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap().lines().eq(fresh.lines()),
        "pipit.h is stale; run this test with PIPIT_WRITE_HEADER=1"
    );
}
