//! The requests that a client half has open, until their answers are written into it.

use pipit_interp::Ticket;

use super::arena::Payload;
use super::context::Context;
use super::realms::Realms;
use crate::base::{Answer, HalfId, Limits, Stamp};

/// A request that its client half has open.
#[derive(Clone, Copy)]
pub(crate) struct Ask {
    pub(crate) stamp: Stamp,
    pub(crate) request: u32,
    /// `None` in a half of the game's.
    pub(crate) ticket: Option<Ticket>,
    pub(crate) answer: Option<Answer<Payload>>,
}

impl Ask {
    pub(crate) fn stored_answer(&self) -> Option<Payload> {
        self.answer?.payload()
    }

    fn deadline(&self, limits: &Limits) -> u64 {
        self.stamp.tick + limits.ticks_in(Limits::ANSWER_WAIT_SECONDS)
    }
}

impl Realms {
    pub(crate) fn open_ask(&mut self, limits: &Limits, half: HalfId, ask: Ask) {
        self[half].asks.push(ask);
        self.set_timer(ask.deadline(limits));
    }

    /// Answers the asks that `which` picks by serial, unless they were withdrawn or answered before.
    pub(crate) fn answer_asks(
        &mut self,
        half: HalfId,
        which: impl Fn(u64) -> bool,
        answer: Answer<&[u8]>,
    ) {
        let is_open = |ask: &Ask| which(ask.stamp.serial) && ask.answer.is_none();
        while let Some(index) = self[half].asks.iter().position(is_open) {
            let (share, arena) = (self[half].share, &mut self[half.realm].bus.arena);
            let stored = answer.map(|bytes| arena.store(share, bytes));
            self[half].asks[index].answer = Some(stored);
            self.wake(half);
        }
    }

    /// Forgets some asks of a half, wherever their requests have got to.
    pub(crate) fn withdraw(
        &mut self,
        cx: &mut Context<'_>,
        half: HalfId,
        is_meant: &dyn Fn(&Ask) -> bool,
    ) {
        while let Some(index) = self[half].asks.iter().position(is_meant) {
            let ask = self[half].asks.remove(index);
            if let Some(payload) = ask.stored_answer() {
                self[half.realm].bus.arena.release(payload);
            } else if ask.answer.is_none() {
                self.unqueue(cx, ask.request, ask.stamp);
            }
        }
    }

    /// Times out those of a half's asks that are due, and gives the next deadline.
    pub(super) fn time_out_asks(&mut self, cx: &mut Context<'_>, half: HalfId) -> u64 {
        let mut next = u64::MAX;
        for index in 0..self[half].asks.len() {
            let ask @ Ask { answer: None, .. } = self[half].asks[index] else { continue };
            let deadline = ask.deadline(&cx.catalog.limits);
            if deadline > cx.now() {
                next = next.min(deadline);
                continue;
            }
            self.unqueue(cx, ask.request, ask.stamp);
            self[half].asks[index].answer = Some(Answer::TimedOut);
            self.wake(half);
        }
        next
    }
}
