//! Any bytes as `protocol.pb`.
#![no_main]

use pipit_fuzz::content::load;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    load(&[("mod.toml", b"mod.version = '0.1.0'"), ("protocol.pb", bytes)], |_, _| {});
});
