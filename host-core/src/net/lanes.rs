//! The messages that wait for one connection, in a lane for each mod, and whose turn it is.
//!
//! The oldest message goes first, unless its lane has had more than the others that wait. So the
//! order is that of raising until a mod sends more than the connection carries, and then only that
//! mod waits.

use alloc::{collections::VecDeque, vec::Vec};

use pipit_interp::room::{NoRoom, filled, reserved};

use crate::base::{Limits, ModId};

const BLOCK_BYTES: usize = 128;
/// A message's serial, its length and the send that it came before, which go in front of it.
const HEAD_BYTES: usize = 12;
/// How far a lane can be ahead of another that waits.
const LEAD_BYTES_MAX: u64 = 4 << 10;
/// A host takes only a few messages in a tick, so none that goes to one counts as shorter than this.
const REQUEST_BYTES_MIN: usize = 128;

/// Whose message it is: a mod's, or with `None` Pipit's own, which no later message overtakes.
pub(crate) type Sender = Option<ModId>;

struct Block {
    bytes: [u8; BLOCK_BYTES],
    next: u32,
}

/// A queue of bytes in a chain of blocks.
#[derive(Clone, Copy, Default)]
struct Lane {
    first: u32,
    last: u32,
    /// Where it starts in its first block.
    start: usize,
    bytes: usize,
    /// The head of its first message, which has been read.
    front: [u32; 3],
    /// The last send whose messages may go in this one.
    due: u32,
    was_served: bool,
    /// What it has been let send. Only the differences between lanes mean anything.
    served: u64,
}

pub(super) struct Lanes {
    blocks: Vec<Block>,
    /// The head of a chain of `freed` blocks.
    first_freed: u32,
    freed: u32,
    /// Pipit's own, and then one for each mod.
    lanes: Vec<Lane>,
    /// The lanes that are not empty.
    waiting: Vec<u32>,
    bytes: usize,
    bytes_max: usize,
    /// The part of that which mods leave for Pipit's own messages.
    own_bytes: usize,
    spare_bytes: usize,
    is_to_host: bool,
    sends: u32,
    last_serial: u32,
    /// What a lane that begins to wait counts as having had.
    least_served: u64,
    most_served: u64,
}

impl Lanes {
    pub(super) fn new(limits: &Limits, mods: usize, is_to_host: bool) -> Result<Self, NoRoom> {
        let own_bytes = limits.news_bytes_max() + 128 * (limits.players_max as usize + 8);
        let spare_bytes = limits.message_bytes_max();
        let bytes_max =
            (limits.backlog_bytes() / 2).saturating_mul(3).saturating_add(own_bytes + spare_bytes);
        Ok(Self {
            // A lane may use only part of its first block and of its last.
            blocks: reserved(bytes_max / BLOCK_BYTES + 2 * (mods + 1))?,
            first_freed: 0,
            freed: 0,
            lanes: filled(Lane::default(), mods + 1)?,
            waiting: reserved(mods + 1)?,
            bytes: 0,
            bytes_max,
            own_bytes,
            spare_bytes,
            is_to_host,
            sends: 0,
            last_serial: 0,
            least_served: 0,
            most_served: 0,
        })
    }

    pub(super) fn clear(&mut self) {
        self.blocks.clear();
        self.waiting.drain(..).for_each(|lane| self.lanes[lane as usize].bytes = 0);
        (self.freed, self.bytes, self.least_served) = (0, 0, self.most_served);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Whether a message could go, if the connection carried it.
    pub(super) fn has_due(&self) -> bool {
        self.due().next().is_some()
    }

    /// A joiner delivers a mod's signals only so fast, and all others would wait behind any more. So a
    /// send takes no more than that of a lane's backlog.
    pub(super) fn end_send(&mut self) {
        self.sends = self.sends.wrapping_add(1);
        for &index in &self.waiting {
            let lane = &mut self.lanes[index as usize];
            // One that the connection has held up may make up for that.
            let from = if core::mem::take(&mut lane.was_served) {
                lane.front[2].wrapping_sub(1)
            } else {
                lane.due
            };
            lane.due = from.wrapping_add(Limits::CATCH_UP_TICKS_MAX);
        }
    }

    fn due(&self) -> impl Iterator<Item = (usize, &Lane)> + Clone {
        let lanes = self.waiting.iter().map(|&index| (index as usize, &self.lanes[index as usize]));
        lanes.filter(|&(index, lane)| {
            index == 0 || self.is_to_host || lane.due.wrapping_sub(lane.front[2]) as i32 >= 0
        })
    }

    pub(super) fn bytes_of(&self, sender: Sender) -> usize {
        self.lanes[lane_of(sender)].bytes
    }

    /// A mod may hold twice what it leaves free. Alone it gets the limit. The space of one longest
    /// message is only for a lane that is empty.
    pub(super) fn fits(&self, sender: Sender, bytes: usize) -> bool {
        let bytes = bytes + HEAD_BYTES;
        let kept = sender.map_or(0, |_| self.own_bytes.saturating_sub(self.bytes_of(None)));
        let free = self.bytes_max.checked_sub(self.bytes + kept + bytes);
        let held = sender.map_or(0, |_| self.bytes_of(sender));
        free.is_some_and(|free| {
            held == 0 || held + bytes <= 2 * free.saturating_sub(self.spare_bytes)
        })
    }

    /// Gives whether it fitted.
    pub(super) fn push(&mut self, sender: Sender, frame: &[u8]) -> bool {
        if !self.fits(sender, frame.len()) {
            return false;
        }
        self.last_serial = self.last_serial.wrapping_add(1);
        let (index, head) = (lane_of(sender), [self.last_serial, frame.len() as u32, self.sends]);
        let lane = &mut self.lanes[index];
        if lane.bytes == 0 {
            (lane.start, lane.front, lane.served) = (0, head, lane.served.max(self.least_served));
            lane.due = self.sends;
            self.waiting.push(index as u32);
        } else {
            self.write(index, head.map(u32::to_le_bytes).as_flattened());
        }
        self.write(index, frame);
        true
    }

    /// Moves the next message to the end of `stream`, if that then has at most `bytes_max`.
    pub(super) fn pop_into(&mut self, stream: &mut VecDeque<u8>, bytes_max: usize) -> bool {
        let lanes = self.due();
        let Some(least) = lanes.clone().map(|it| it.1.served).min() else { return false };
        let next = lanes
            .filter(|&(index, lane)| index == 0 || lane.served <= least + LEAD_BYTES_MAX)
            .max_by_key(|(_, lane)| self.last_serial.wrapping_sub(lane.front[0]));
        let (index, bytes) = next.map_or((0, 0), |(index, lane)| (index, lane.front[1] as usize));
        if stream.len() + bytes > bytes_max {
            return false;
        }
        self.read(index, bytes, &mut |piece| stream.extend(piece));
        let lane = &mut self.lanes[index];
        lane.served += bytes.max(if self.is_to_host { REQUEST_BYTES_MIN } else { 0 }) as u64;
        lane.was_served = true;
        self.most_served = self.most_served.max(lane.served);
        if lane.bytes == 0 {
            self.waiting.retain(|&other| other as usize != index);
        } else {
            let mut head = heapless::Vec::<u8, HEAD_BYTES>::new();
            self.read(index, HEAD_BYTES, &mut |piece| head.extend(piece.iter().copied()));
            self.lanes[index].front =
                [0, 1, 2].map(|at| u32::from_le_bytes(head.as_chunks().0[at]));
        }
        self.least_served = if self.is_empty() { self.most_served } else { least };
        true
    }

    fn write(&mut self, index: usize, mut bytes: &[u8]) {
        self.bytes += bytes.len();
        while !bytes.is_empty() {
            let mut lane = self.lanes[index];
            let end = (lane.start + lane.bytes) % BLOCK_BYTES;
            if end == 0 {
                let block = self.take_block();
                match lane.bytes {
                    0 => lane.first = block,
                    _ => self.blocks[lane.last as usize].next = block,
                }
                lane.last = block;
            }
            let piece;
            (piece, bytes) = bytes.split_at(bytes.len().min(BLOCK_BYTES - end));
            self.blocks[lane.last as usize].bytes[end..][..piece.len()].copy_from_slice(piece);
            self.lanes[index] = Lane { bytes: lane.bytes + piece.len(), ..lane };
        }
    }

    fn read(&mut self, index: usize, mut bytes: usize, take: &mut dyn FnMut(&[u8])) {
        self.bytes -= bytes;
        let lane = &mut self.lanes[index];
        while bytes > 0 {
            let (block, count) =
                (&mut self.blocks[lane.first as usize], bytes.min(BLOCK_BYTES - lane.start));
            take(&block.bytes[lane.start..][..count]);
            (bytes, lane.bytes) = (bytes - count, lane.bytes - count);
            lane.start = (lane.start + count) % BLOCK_BYTES;
            if lane.start == 0 || lane.bytes == 0 {
                let next = core::mem::replace(&mut block.next, self.first_freed);
                (self.first_freed, self.freed, lane.first) = (lane.first, self.freed + 1, next);
            }
        }
    }

    fn take_block(&mut self) -> u32 {
        if self.freed == 0 {
            assert!(self.blocks.len() < self.blocks.capacity(), "what fits has blocks");
            self.blocks.push(Block { bytes: [0; _], next: 0 });
            return self.blocks.len() as u32 - 1;
        }
        let block = self.first_freed;
        (self.first_freed, self.freed) = (self.blocks[block as usize].next, self.freed - 1);
        block
    }
}

fn lane_of(sender: Sender) -> usize {
    sender.map_or(0, |id| usize::from(id.0) + 1)
}

#[cfg(test)]
mod tests {
    use alloc::vec;

    use super::*;

    const HOG: Sender = Some(ModId(0));
    const MEEK: Sender = Some(ModId(1));

    fn lanes() -> Lanes {
        Lanes::new(&Limits::HANDHELD, 3, false).unwrap()
    }

    fn pop(lanes: &mut Lanes) -> Option<Vec<u8>> {
        let mut stream = VecDeque::new();
        lanes.pop_into(&mut stream, usize::MAX).then(|| stream.into())
    }

    fn fill(lanes: &mut Lanes, sender: Sender, frame: &[u8]) -> usize {
        (0..).take_while(|_| lanes.push(sender, frame)).count()
    }

    #[test]
    fn short_messages_go_in_the_order_that_they_came() {
        let mut lanes = lanes();
        for (byte, sender) in (0..).zip([HOG, MEEK, None, HOG, HOG, MEEK]) {
            lanes.push(sender, &[byte; 200]);
        }
        let order: Vec<_> = core::iter::from_fn(|| pop(&mut lanes)).map(|it| it[0]).collect();
        assert_eq!(order, [0, 1, 2, 3, 4, 5]);
    }

    #[test]
    fn a_mod_alone_has_the_limit_and_leaves_the_others_space_and_the_next_turn() {
        let mut lanes = lanes();
        assert_eq!(fill(&mut lanes, HOG, &[0; 16000]), 8);
        assert!(lanes.push(MEEK, &[1; 16000]) && lanes.push(None, &[2; 8000]));
        let order = [(); 4].map(|()| pop(&mut lanes).unwrap()[0]);
        assert_eq!(order, [0, 1, 2, 0]);
    }

    #[test]
    fn however_many_fill_it_in_turn_an_empty_lane_finds_space() {
        let mut lanes = Lanes::new(&Limits::HANDHELD, 9, false).unwrap();
        (0..4).for_each(|hog| _ = fill(&mut lanes, Some(ModId(hog)), &[0; 1000]));
        assert!(lanes.push(Some(ModId(8)), &[1; 16000]));
    }

    #[test]
    fn a_backlog_of_short_messages_goes_no_faster_than_a_joiner_delivers_it() {
        let mut lanes = lanes();
        // Two come in each send, and one goes.
        for send in 0..10 {
            (0..2).for_each(|_| _ = lanes.push(HOG, &[send]));
            pop(&mut lanes);
            lanes.end_send();
        }
        lanes.push(MEEK, &[99]);
        let sent = Vec::from_iter(core::iter::from_fn(|| pop(&mut lanes)).flatten());
        assert_eq!(sent, [5, 5, 6, 6, 99]);
        assert!(!lanes.is_empty() && !lanes.has_due());
    }

    #[test]
    fn two_that_send_without_end_get_equal_bytes() {
        let (mut lanes, mut sent) = (lanes(), [0usize; 2]);
        for _ in 0..2000 {
            fill(&mut lanes, HOG, &[0; 5000]);
            fill(&mut lanes, MEEK, &[1; 200]);
            let frame = pop(&mut lanes).unwrap();
            sent[usize::from(frame[0])] += frame.len();
        }
        assert!(sent[0].abs_diff(sent[1]) < 10_000, "{sent:?}");
    }

    #[test]
    fn each_lane_gives_back_what_it_was_given_and_never_needs_more_blocks() {
        let (mut lanes, mut rng) = (lanes(), fastrand::Rng::with_seed(1));
        let (mut queues, capacity) = (vec![VecDeque::new(); 4], lanes.blocks.capacity());
        for _ in 0..20_000 {
            let lane = rng.u8(..4);
            let length = rng.choice([1, 120, 128, 129, 256, 3000]).unwrap();
            let frame: Vec<_> = (0..length).map(|it: usize| lane ^ (it << 2) as u8).collect();
            if rng.u32(..5) < 3
                && lanes.push(lane.checked_sub(1).map(|it| ModId(it.into())), &frame)
            {
                queues[usize::from(lane)].push_back(frame);
            } else if let Some(frame) = pop(&mut lanes) {
                assert_eq!(queues[usize::from(frame[0])].pop_front(), Some(frame));
            }
        }
        assert_eq!(lanes.blocks.capacity(), capacity);
    }
}
