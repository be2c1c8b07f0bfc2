//! Several machines in one process, and a bad network between them.

mod joiner;
mod network;

use pipit_core::platform::{Platform, Services, Transport};

pub use joiner::{Joiner, JoinerError};
pub use network::{Conditions, Network, Port, Traffic};

/// A platform and a transport, lent to a session together.
pub struct Connected<'a>(pub &'a mut dyn Platform, pub &'a mut dyn Transport);

impl Platform for Connected<'_> {
    fn services(&mut self) -> Services<'_> {
        self.0.services().with_transport(self.1)
    }
}
