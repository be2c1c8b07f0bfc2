//! The committed header is the one that the sources generate, and keeps what releases declared.

mod declarations;

use std::path::Path;
use std::{env, fs};

use declarations::breaches;

/// The header of release 0.1, without its comments. It never changes.
const RELEASED: &str = include_str!("pipit-0.1.h");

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

#[test]
fn the_header_keeps_all_that_was_released() {
    assert_eq!(breaches(RELEASED, &generate(Path::new(env!("CARGO_MANIFEST_DIR")))), [""; 0]);
}

#[test]
fn only_growth_past_the_end_and_its_padding_keeps_a_release() {
    let cases = [
        ("} PipitLimits;", "uint64_t more; uint32_t again; } PipitLimits;", true),
        ("} PipitLimits;", "uint32_t more; } PipitLimits;", false),
        ("} PipitOptions;", "const char *const *baseline; } PipitOptions;", true),
        ("} PipitSpent;", "void *more; } PipitSpent;", false),
        ("} PipitVec3;", "float w; } PipitVec3;", false),
        ("uint64_t step_fuel;", "uint32_t step_fuel;", false),
        ("PIPIT_BUS_INTERFACE,", "PIPIT_BUS_INTERFACE, PIPIT_BUS_VOICE,", true),
        ("PIPIT_BUS_INTERFACE,", "PIPIT_BUS_VOICE, PIPIT_BUS_INTERFACE,", false),
        ("pipit_tick(", "pipit_tick(float seconds, ", false),
    ];
    for (old, new, is_kept) in cases {
        assert!(RELEASED.contains(old), "{old}");
        assert_eq!(breaches(RELEASED, &RELEASED.replace(old, new)).is_empty(), is_kept, "{new}");
    }
}
