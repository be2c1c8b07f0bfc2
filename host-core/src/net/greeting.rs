//! Fetches a host's announcement, before there is a session to do it.

use alloc::vec::Vec;

use super::announcement::Announcement;
use super::link::say;
use super::parting::Parting;
use super::wire::{self, Head, require};
use super::{say_goodbye, take_incoming};
use crate::base::Limits;
use crate::platform::{PeerId, Transport};

/// An announcement may take this for each mod that the joiner could load, and for one more.
const BYTES_PER_MOD_MAX: usize = 1 << 10;
/// How often a question is asked again.
const HELLOS_PER_SECOND: u32 = 5;

/// Asks the host at the other end of a transport what its session is made of.
pub struct Greeting {
    limits: Limits,
    bytes: Vec<u8>,
    /// Ticks since the last piece came.
    waited: u64,
}

impl Greeting {
    /// A greeting that has sent nothing yet.
    pub fn new(limits: &Limits) -> Self {
        Self { limits: *limits, bytes: Vec::new(), waited: 0 }
    }

    /// Call this once a tick, until it gives the announcement. After an error the connection is closed.
    pub fn step(&mut self, transport: &mut dyn Transport) -> Result<Option<Announcement>, Parting> {
        self.listen(transport).inspect_err(|&reason| say_goodbye(transport, PeerId::HOST, reason))
    }

    fn listen(&mut self, transport: &mut dyn Transport) -> Result<Option<Announcement>, Parting> {
        let buffer = &mut [0; _];
        for _ in 0..Limits::DATAGRAMS_PER_TICK_MAX {
            let Some((_, heard)) = take_incoming(transport, buffer) else { break };
            match heard?.head {
                Head::Announcement { offset, .. } if offset as usize != self.bytes.len() => {}
                Head::Announcement { total, bytes, .. } => {
                    if let Some(announcement) = self.add(total as usize, bytes.0)? {
                        return Ok(Some(announcement));
                    }
                }
                Head::Bye(reason) => return Err(reason),
                _ => return Err(Parting::Forbidden),
            }
        }
        if self.waited > self.limits.ticks_in(Limits::FIRST_WAIT_SECONDS) {
            return Err(Parting::Silent);
        } else if self.waited.is_multiple_of(self.limits.ticks_between(HELLOS_PER_SECOND)) {
            say(transport, PeerId::HOST, &Head::Hello { offset: self.bytes.len() as u32 });
        }
        self.waited += 1;
        Ok(None)
    }

    fn add(&mut self, total: usize, piece: &[u8]) -> Result<Option<Announcement>, Parting> {
        if total > (self.limits.mods_max as usize + 1) * BYTES_PER_MOD_MAX {
            return Err(Parting::Oversized);
        }
        require(
            piece.len() == total.saturating_sub(self.bytes.len()).min(wire::SEGMENT_BYTES_MAX),
        )?;
        self.bytes.try_reserve(piece.len()).map_err(|_| Parting::Oversized)?;
        self.bytes.extend_from_slice(piece);
        self.waited = 0;
        if self.bytes.len() < total {
            return Ok(None);
        }
        Announcement::read(core::mem::take(&mut self.bytes)).map(Some)
    }
}
