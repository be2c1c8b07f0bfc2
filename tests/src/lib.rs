//! Builds content out of puppets, and plays it. `mods/workshop/test/puppet/README.md` has their script.
//!
//! ```
//! use pipit_tests::{Mod, Workshop};
//!
//! let mut game = Workshop::of([Mod::new("test:greeter").server("join: log hello $player")]).start();
//! game.join("ada");
//! assert_eq!(game.said("test:greeter"), ["hello 1"]);
//! ```

mod boards;
#[expect(dead_code, reason = "a session can only give its count as fuel")]
#[path = "../../interp/tests/support/counter.rs"]
mod counter;
mod demo;
#[path = "../../interp/tests/support/editable.rs"]
mod editable;
mod game;
mod growing;
mod metering;
mod mods;
mod party;
mod random;
mod raw;
mod record;
mod tamper;

pub use boards::Boards;
pub use demo::demo;
pub use game::{Game, Workshop};
pub use growing::{GROWING_TICKS, Grower};
pub use metering::Metered;
pub use mods::{Mod, compile_schema, puppet, relic, wav};
pub use party::{Guest, Party};
pub use random::random_mods;
pub use raw::{RUNAWAYS, Runaway, raw_server, raw_server_with_realloc};
pub use record::{Line, Record, Tape, assert_has, assert_lacks};
pub use tamper::Tamperer;

#[cfg(doctest)]
#[doc = include_str!("../../docs/porting.md")]
struct PortingGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/saves.md")]
struct SavesGuide;

#[cfg(doctest)]
#[doc = include_str!("../../docs/recordings.md")]
struct RecordingsGuide;
