//! Any bytes as a WAV file and as an Ogg file.
#![no_main]

use pipit_fuzz::content::load;

const MANIFEST: &[u8] = b"mod.version = '0.1.0'\ndeclares.sounds = ['x']";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    load(
        &[("mod.toml", MANIFEST), (if bytes.starts_with(b"O") { "x.ogg" } else { "x.wav" }, bytes)],
        |_, _| {},
    );
});
