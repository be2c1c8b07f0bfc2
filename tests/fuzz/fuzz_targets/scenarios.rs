//! Any bytes as a scenario, which is played for a while if it parses.
#![no_main]

use pipit_core::{Limits, Loader, Options};
use pipit_reference::{Driver, Scenario};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(scenario) = Scenario::parse("scenario.toml", bytes) else { return };
    let mut platform = pipit_fuzz::content::platform(&[]);
    let mut driver = Driver::new(scenario);
    let loader = Loader::new(Options::new(Limits::HANDHELD));
    let mut session = loader.finish(&mut driver.watching(&mut platform)).unwrap();
    while session.now() < 150 {
        match driver.advance(&mut session, &mut platform) {
            Ok(true) => _ = session.step(&mut driver.watching(&mut platform), 0),
            Ok(false) => break,
            Err(failure) => return assert!(!failure.to_string().contains(char::is_control)),
        }
    }
});
