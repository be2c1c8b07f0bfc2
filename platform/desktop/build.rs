//! `include_dir!` cannot tell cargo which files it reads.

fn main() {
    println!("cargo::rerun-if-changed=demo");
}
