//! The vocabulary that every other layer shares. It holds no state of a session.

#[cfg_attr(not(feature = "net"), expect(unreachable_pub, reason = "only `net::wire` exports it"))]
pub(crate) mod answer;
mod control;
pub(crate) mod cost;
mod hook;
mod ids;
mod limits;
pub mod math;
mod mix;
mod player;
mod rate;
mod refusal;
pub(crate) mod save;
mod sum;
pub(crate) mod text;

pub(crate) use answer::Answer;
pub(crate) use control::Controls;
pub use control::{Control, UnknownControl};
pub(crate) use hook::Hooks;
pub use hook::{Hook, Side};
pub use ids::{EntityId, Object, PlayerId};
pub(crate) use ids::{HalfId, ModId, RealmId, Seat, Stamp};
pub use limits::Limits;
pub use mix::Bus;
pub use player::{Aim, JoinError, LeaveReason};
pub(crate) use rate::Rate;
pub(crate) use refusal::{Denied, Fault, MESSAGE_BYTES_MAX, refusal, refuse};
pub use refusal::{ErrorCode, Refusal};
pub use sum::MemorySum;
pub(crate) use sum::SumPart;
pub use text::Escaped;
