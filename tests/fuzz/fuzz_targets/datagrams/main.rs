//! Any bytes from another machine, on a heap that has no room while a tick runs.
#![no_main]

mod play;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    play::play(input, |step| pipit_fuzz::heap::shut(step));
});
