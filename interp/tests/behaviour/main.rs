//! What a host can count on, shown through the public API with small components written as text.

mod chaos;
mod charges;
mod composition;
#[expect(dead_code, reason = "only a session needs its count as fuel")]
#[path = "../support/counter.rs"]
mod counter;
#[path = "../support/differential.rs"]
mod differential;
#[path = "../support/editable.rs"]
mod editable;
mod fitting;
mod footprint;
mod fuel;
mod guest;
mod limits;
mod linking;
mod loading;
#[cfg(feature = "probes")]
mod probes;
#[path = "../support/programs.rs"]
mod programs;
#[path = "../support/relink.rs"]
mod relink;
mod resources;
#[path = "../support/smith.rs"]
mod smith;
mod source;
mod splitting;
mod streams;
#[path = "../support/tally.rs"]
mod tally;
#[path = "../support/value.rs"]
mod value;
mod values;
mod waiting;
