//! Streams with no payload and with both ends in one component, by which one task wakes another.

use super::handles::Entry;
use super::save::Known;
use super::slab::Key;
use super::state::State;
use crate::error::require;
use crate::plan::{ComponentId, StreamEnd, StreamVerb};
use crate::{Trap, saved};

/// What a read or a write gives if it has to wait.
const BLOCKED: u32 = 0xffff_ffff;
/// The low four bits of how one ends. The rest is the count of elements.
const COMPLETED: u32 = 0;
const DROPPED: u32 = 1;
const CANCELLED: u32 = 2;
const COUNT_MAX: u32 = (1 << 28) - 1;

pub(super) type EndId = Key<End>;

/// One end of a stream.
pub(super) struct End {
    which: StreamEnd,
    pub(super) component: ComponentId,
    pub(super) handle: u32,
    /// `None` once the other end is dropped.
    pub(super) peer: Option<EndId>,
    /// The waitable set that it has joined, or 0.
    pub(super) set: u32,
    /// How many more elements its open read or write takes.
    wanted: u32,
    phase: Phase,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Idle,
    /// A read or a write waits for the other end.
    Open,
    /// It has this result, which the guest has yet to learn. Until then the count can still rise.
    Over(u32),
    /// The guest has learnt that the other end is dropped.
    Closed,
}

impl End {
    pub(super) fn has_event(&self) -> bool {
        matches!(self.phase, Phase::Over(_))
    }

    /// The code and the two words of its event.
    pub(super) fn take_event(&mut self) -> [u64; 3] {
        [self.which as u64, self.handle.into(), self.conclude().into()]
    }

    /// Ends its read or write, and gives the result.
    fn conclude(&mut self) -> u32 {
        let result = if let Phase::Over(result) = self.phase { result } else { CANCELLED };
        self.phase = if result & 0xf == DROPPED { Phase::Closed } else { Phase::Idle };
        self.wanted = 0;
        result
    }

    /// The other end has taken or given elements, or has gone.
    fn advance(&mut self, count: u32, code: u32) {
        let earlier = if let Phase::Over(result) = self.phase { result } else { 0 };
        self.phase = Phase::Over((earlier + (count << 4)) | code);
        self.wanted -= count;
    }
}

impl State {
    /// Gives the writer's handle over the reader's.
    pub(super) fn new_stream(&mut self, component: ComponentId) -> Result<u64, Trap> {
        let mut add = |which, peer| {
            let end =
                End { which, component, handle: 0, peer, set: 0, wanted: 0, phase: Phase::Idle };
            let id = self.ends.insert(end)?;
            let handle = self.handles.get_mut().add(component, Entry::Stream(id))?;
            self.ends[id].handle = handle;
            Ok::<_, Trap>((id, u64::from(handle)))
        };
        let (reader, low) = add(StreamEnd::Reader, None)?;
        let (writer, high) = add(StreamEnd::Writer, Some(reader))?;
        self.ends[reader].peer = Some(writer);
        Ok(high << 32 | low)
    }

    pub(super) fn use_stream(
        &mut self,
        component: ComponentId,
        which: StreamEnd,
        verb: StreamVerb,
    ) -> Result<u32, Trap> {
        let (handle, count) = (self.arguments[0] as u32, self.arguments[2] as u32);
        let id = self.handles.get_mut().stream_end(component, handle)?;
        let end = &mut self.ends[id];
        let is_busy = end.phase == Phase::Open || end.has_event();
        let is_allowed = match verb {
            StreamVerb::Copy => end.phase == Phase::Idle && count <= COUNT_MAX,
            StreamVerb::Cancel => is_busy && end.set == 0,
            StreamVerb::CancelAsync => is_busy,
            StreamVerb::Drop => !is_busy,
        };
        require(is_allowed && end.which == which, "an end of a stream is used out of turn")?;
        Ok(match verb {
            StreamVerb::Copy => self.meet_peer(id, count),
            StreamVerb::Cancel | StreamVerb::CancelAsync => end.conclude(),
            StreamVerb::Drop => {
                if let Some(peer) = end.peer.map(|peer| &mut self.ends[peer]) {
                    peer.peer = None;
                    if peer.phase != Phase::Idle {
                        peer.advance(0, DROPPED);
                    }
                }
                self.ends.remove(id);
                self.handles.get_mut().remove(component, handle);
                0
            }
        })
    }

    /// Reads or writes. A count of zero only asks whether the other end is ready.
    fn meet_peer(&mut self, id: EndId, count: u32) -> u32 {
        let which = self.ends[id].which;
        let Some(peer) = self.ends[id].peer.map(|peer| &mut self.ends[peer]) else {
            self.ends[id].phase = Phase::Closed;
            return DROPPED;
        };
        let moved = count.min(peer.wanted);
        if peer.wanted > 0 {
            if moved > 0 {
                peer.advance(moved, COMPLETED);
            }
            return COMPLETED | moved << 4;
        } else if peer.phase == Phase::Open {
            if count == 0 && which == StreamEnd::Writer {
                return COMPLETED;
            }
            peer.advance(0, COMPLETED);
        }
        (self.ends[id].phase, self.ends[id].wanted) = (Phase::Open, count);
        BLOCKED
    }
}

saved!(enum StreamEnd { 2 Reader, 3 Writer });
saved!(enum Phase { 0 Idle, 1 Open, 2 Over(result), 3 Closed });
saved!(struct End { which, component, handle, peer, set, wanted, phase } if |it, _| {
    let moved = if let Phase::Over(result) = it.phase { result >> 4 } else { 0 };
    it.wanted <= COUNT_MAX - moved
});
