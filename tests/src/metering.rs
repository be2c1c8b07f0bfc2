//! Holds what a session charges its mods' code to a count of what that code runs.

use std::fmt;

use pipit_core::HalfReport;
use wasm_encoder::{ComponentSectionId, RawSection};
use wasmparser::BinaryReader;

use crate::counter::{Report, counting};
use crate::{Mod, Workshop};

/// The fuel of the mods' own instructions in one session, without the host's work.
#[derive(Debug, Clone, Copy)]
pub struct Metered {
    /// What the session charged. The runtime's gates are in this, and not in the count.
    pub charged: u64,
    /// The sum of the prices of the instructions that ran.
    pub run: u64,
}

impl Metered {
    /// Plays a scenario on the mods as they are, and twice with a counter in each core module.
    #[track_caller]
    pub fn of(mods: &[Mod], scenario: &str) -> Self {
        let play = |report: Option<Report>, figure: fn(&HalfReport) -> u64| {
            let mut workshop = Workshop::of([]).limits(|limits| {
                // Nothing is paused, so that the counter changes no event.
                (limits.step_fuel, limits.slice_fuel) = (1 << 40, 1 << 40);
                (limits.call_fuel_max, limits.piece_fuel_max) = (1 << 40, 1 << 40);
                limits.component_bytes_max = 1 << 28;
            });
            for (path, bytes) in mods.iter().flat_map(Mod::files) {
                let report = report.filter(|_| path.ends_with(".wasm"));
                let counted = report.map(|report| component_counting(&bytes, report));
                workshop.content.insert(path, counted.unwrap_or(bytes));
            }
            let session = workshop.play_here(scenario.as_bytes()).unwrap().session;
            let reports = session.reports();
            assert!(reports.iter().all(|half| half.failures == 0), "{reports:?}");
            (session.transcript(), reports.iter().map(figure).sum::<u64>())
        };
        let (transcript, charged) = play(None, |half| half.code_fuel);
        let [without, with] = [0, 1].map(|times| play(Some(Report::Fuel(times)), |half| half.fuel));
        assert_eq!([without.0, with.0], [transcript; 2], "the counter has changed the session");
        Self { charged, run: with.1 - without.1 }
    }

    /// Prints it, and asserts that the charge was no less than what ran, and at most a quarter more.
    #[track_caller]
    pub fn assert_fair(&self, what: &str) {
        println!("{what}: {self}");
        assert!(
            self.run > 0 && (self.run..=self.run + self.run / 4).contains(&self.charged),
            "{what}: {self}"
        );
    }
}

impl fmt::Display for Metered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { charged, run } = *self;
        write!(f, "{charged} charged for {run}: {:.3} times", charged as f64 / run as f64)
    }
}

fn component_counting(bytes: &[u8], report: Report) -> Vec<u8> {
    let mut component = wasm_encoder::Component::new();
    let mut reader = BinaryReader::new(&bytes[wasm_encoder::Component::HEADER.len()..], 0);
    while let Ok(id) = reader.read_u8() {
        let size = reader.read_var_u32().unwrap();
        let section = reader.read_bytes(size as usize).unwrap();
        let data = &match id {
            _ if id == ComponentSectionId::CoreModule as u8 => counting(section, report),
            _ if id == ComponentSectionId::Component as u8 => component_counting(section, report),
            _ => section.to_vec(),
        };
        component.section(&RawSection { id, data });
    }
    component.finish()
}
