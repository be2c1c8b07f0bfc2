//! What drives the guests: turns, hooks, starts and failures, and the players and machines that
//! give them work.

mod answers;
mod audit;
mod dispatch;
mod game;
mod hosting;
mod input;
mod joined;
mod lifecycle;
mod measure;
mod pool;
mod remote;
mod roster;
mod save;
mod state;
mod turns;

pub(crate) use measure::measure_client_realm;
pub(crate) use state::{Runner, State};
pub use turns::Spent;
