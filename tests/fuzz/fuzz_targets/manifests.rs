//! Any bytes as `mod.toml`, as `map.toml`, as each of those in an addon, and as `server.toml`.
#![no_main]

use pipit_core::Config;
use pipit_fuzz::content::load;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    load(&[("mod.toml", bytes)], |_, _| {});
    load(&[("mod.toml", b"mod.version = '0.1.0'"), ("map.toml", bytes)], |_, _| {});
    load(&[("addon.toml", b""), ("mods/c/mod.toml", bytes), ("maps/d/map.toml", bytes)], |_, _| {});
    if let Err(error) = Config::parse("server.toml", bytes) {
        assert!(!error.to_string().contains(char::is_control));
    }
});
