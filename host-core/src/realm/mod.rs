//! The halves that are running, the players that they run for, and all that waits for them.
//!
//! Nothing here runs a guest. It only keeps what a guest is owed, and says who has work.

mod arena;
mod asks;
mod bus;
mod context;
mod half;
mod held;
mod inbox;
mod output;
mod realms;
mod report;
mod requests;
mod save;
mod scheduler;
mod seats;
mod signals;
mod sounds;
mod starting;
mod tally;
mod timers;
mod world_inboxes;

pub(crate) use arena::{Arena, Payload, Stored};
pub(crate) use asks::Ask;
pub(crate) use bus::{Filter, Raise};
pub(crate) use context::Context;
pub(crate) use half::{Call, Cause, Half, Phase};
pub(crate) use inbox::{Due, InputEdge, RosterEvent, Toucher, WorldEvent};
pub(crate) use output::Stream;
pub(crate) use realms::{RealmState, Realms};
pub use report::{HalfReport, HalfStatus};
pub(crate) use requests::{Asker, Request, check_request};
pub(crate) use scheduler::{Budget, Turn};
pub(crate) use seats::{Member, Player, Seats};
pub(crate) use signals::{arena_is_full, check_payload, check_size};
pub(crate) use sounds::{Sounding, Voices};
pub(crate) use world_inboxes::WorldInboxes;
