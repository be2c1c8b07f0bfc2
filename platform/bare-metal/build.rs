//! Gives the linker the board's memory map.

use std::env;

fn main() {
    let scripts: &[_] = match env::var("CARGO_CFG_TARGET_ARCH").as_deref() {
        // `link.x` includes `memory.x`.
        Ok("arm") => &["link.x"],
        _ => &["image.ld", "virt.ld"],
    };
    println!("cargo::rerun-if-changed=link");
    println!("cargo::rustc-link-search={}/link", env!("CARGO_MANIFEST_DIR"));
    // Generic code is often the same for several types.
    println!("cargo::rustc-link-arg=--icf=all");
    for script in scripts.iter().chain(&["defmt.x"]) {
        println!("cargo::rustc-link-arg=-T{script}");
    }
}
