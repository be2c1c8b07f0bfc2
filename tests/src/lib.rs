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
mod game;
mod growing;
mod mods;
mod party;
mod random;
mod raw;
mod record;

pub use boards::Boards;
pub use game::{Game, Workshop};
pub use growing::{GROWING_TICKS, Grower};
pub use mods::{Mod, compile_schema, puppet, relic, wav};
pub use party::{Guest, Party};
pub use random::random_mods;
pub use raw::{RUNAWAYS, Runaway, raw_server};
pub use record::{Line, Record, assert_has, assert_lacks};

#[cfg(doctest)]
#[doc = include_str!("../../docs/porting.md")]
struct PortingGuide;
