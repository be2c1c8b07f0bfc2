//! Sessions across machines: one hosts, and the others join it.
//!
//! The protocol is Pipit's own, so Pipit peers talk only to Pipit peers. A port lends a
//! [`Transport`](crate::platform::Transport) among its services, and steps its session as ever:
//! [`tick`](crate::Session::tick) receives, and [`run`](crate::Session::run) sends.
//!
//! A host loads with [`Role::Host`], and needs nothing else. A joiner first fetches the host's
//! [`Announcement`]:
//!
//! ```
//! # #[cfg(feature = "net")] {
//! use pipit_core::net::{Greeting, Role};
//! use pipit_core::{Limits, Loader, Options, platform::Platform};
//!
//! fn join(platform: &mut dyn Platform) -> Result<(), Box<dyn std::error::Error>> {
//!     let mut options = Options::read(platform.services().content, Limits::HANDHELD)?;
//!     let mut greeting = Greeting::new(&options.limits);
//!     options.role = loop {
//!         match greeting.step(platform.services().transport.ok_or("no transport")?)? {
//!             Some(announcement) => break Role::Joiner(announcement),
//!             None => { /* wait for the next frame */ }
//!         }
//!     };
//!     let mut session = Loader::new(options).finish(platform)?;
//!     session.enter(platform, "ada")?;
//!     while !session.is_over() {
//!         session.step(platform, Limits::HANDHELD.step_fuel);
//!     }
//!     println!("{:?}", session.parting());
//!     session.end(platform);
//!     Ok(())
//! }
//! # }
//! ```

mod announcement;
mod clock;
mod greeting;
mod lanes;
mod limits;
mod link;
mod network;
mod newest;
mod parting;
mod path;
mod peers;
mod stream;
mod walk;
#[doc(hidden)]
pub mod wire;

pub use announcement::Announcement;
pub(crate) use announcement::{Fingerprint, Offer, Sizes};
pub(crate) use clock::Lead;
pub use greeting::Greeting;
pub(crate) use link::{Frame, Link, say_goodbye, take_incoming};
pub(crate) use network::{Hosting, IS_BUILT, Joined, Network, Pace, Raiser, link_is_full};
pub use parting::Parting;
pub(crate) use peers::{Peer, PeerSet, Peers};
pub(crate) use walk::Walker;

/// What a machine is to its session.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub enum Role {
    /// The only one. It takes no memory for peers.
    #[default]
    Alone,
    /// It runs the server halves, and others can join.
    Host,
    /// It runs one player's client halves, in the session that a host has announced.
    Joiner(Announcement),
}
