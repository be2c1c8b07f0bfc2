//! Any bytes as a save, and as edits to a real one, which is played on if it resumes.

#![no_main]

use std::cell::RefCell;

use pipit_core::{Limits, Save};
use pipit_tests::Tamperer;

thread_local!(static TAMPERER: RefCell<Tamperer> = RefCell::default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(save) = Save::open(bytes) {
        std::hint::black_box((save.limits(), save.mod_ids().count()));
    }
    let bytes_max = Limits::HANDHELD.memory_bytes_max as usize;
    TAMPERER.with_borrow_mut(|it| pipit_fuzz::heap::with_room(bytes_max, || it.try_edits(bytes)));
});
