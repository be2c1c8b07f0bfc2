//! Makes programs from any bytes, and holds the fuel that they are charged to an independent count of
//! what they run. It may never be less.
#![no_main]

#[expect(dead_code, reason = "only a session needs its count as fuel")]
#[path = "../../../interp/tests/support/counter.rs"]
mod counter;
#[path = "../../../interp/tests/support/editable.rs"]
mod editable;
#[path = "../../../interp/tests/support/programs.rs"]
mod programs;
#[path = "../../../interp/tests/support/smith.rs"]
mod smith;
#[path = "../../../interp/tests/support/tally.rs"]
mod tally;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // An input of just a seed gives a program that runs for longer, and on fewer operators.
    let module = match bytes.try_into().map(u64::from_le_bytes) {
        Ok(seed) => wat::parse_str(programs::program(seed)).ok(),
        Err(_) => smith::arbitrary_program(bytes).ok(),
    };
    module.and_then(|module| tally::compare(&module, "the program"));
});
