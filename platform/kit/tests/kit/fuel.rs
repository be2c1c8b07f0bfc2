//! Measuring fuel against a clock.

use pipit_kit::{MeasureError, fuel_per_millisecond};

#[test]
fn the_rate_is_the_fuel_that_was_burnt_over_the_clocks_time() {
    // The clock is read after each 50,000 fuel.
    for (microseconds_a_slice, expected) in [(1000, 50_000), (25_000, 2000)] {
        let mut readings = (7..).step_by(microseconds_a_slice);
        let rate = fuel_per_millisecond(&mut || readings.next().unwrap()).unwrap();
        assert!(rate.abs_diff(expected) <= expected / 100, "{rate}");
    }
}

#[test]
fn a_clock_that_stands_still_is_an_error() {
    assert_eq!(fuel_per_millisecond(&mut || 7), Err(MeasureError::Clock));
}

#[test]
fn the_component_is_its_source() {
    let source = wat::parse_str(include_str!("../../src/fixtures/arithmetic.wat")).unwrap();
    assert_eq!(source, include_bytes!("../../src/fixtures/arithmetic.wasm"));
}
