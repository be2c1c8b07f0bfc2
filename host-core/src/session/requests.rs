//! Requests: from a client half to a server half, and the answer back.
//!
//! The question and the answer both lie in the asker's share of its arena, so a server half spends
//! nothing on a client that is slow to listen.

use pipit_interp::{Instance, Ticket};

use super::answer::Answer;
use super::arena::Payload;
use super::bus::{arena_is_full, check_size};
use super::half::{Half, HalfId, Stamp};
use super::host::Host;
use super::roster::Member;
use crate::catalog::ModId;
use crate::refusal::{Fault, MESSAGE_BYTES_MAX, Refusal, refusal, refuse};
use crate::revision::Refused;
use crate::text::Lossy;
use crate::{EventKind, Level, Limits, Side, cost};

/// How long a request waits in one half's queue while another could answer it.
const OFFER_SECONDS: u32 = 1;

/// A request that waits for its server half, or that one has in hand.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub(super) asker: Asker,
    pub(super) payload: Payload,
    /// The tick on which it goes to its next answerer, unless this one has taken it up.
    passes_on_at: u64,
}

/// Where an answer goes. By then the asker may be gone, and the serial is what tells.
#[derive(Clone, Copy)]
pub(super) struct Asker {
    pub(super) stamp: Stamp,
    /// The serial that it has on the asker's machine.
    pub(super) ask: u64,
    pub(super) request: u32,
    /// Of a remote player's, only the realm means anything.
    pub(super) half: HalfId,
    pub(super) member: Member,
}

/// A request that its client half has open.
pub(super) struct Ask {
    stamp: Stamp,
    request: u32,
    pub(super) ticket: Ticket,
    answer: Option<Answer<Payload>>,
}

impl Ask {
    pub(super) fn stored_answer(&self) -> Option<Payload> {
        self.answer?.payload()
    }
}

impl Half {
    #[inline]
    pub(super) fn has_answer(&self) -> bool {
        self.asks.iter().any(|ask| ask.answer.is_some())
    }
}

impl Host<'_> {
    /// Checks and queues a request. The caller defers the import and passes its ticket to `open_ask`.
    pub(crate) fn queue_request(
        &mut self,
        half: HalfId,
        id: u32,
        bytes: &[u8],
        can_defer: bool,
    ) -> Result<Stamp, Refusal> {
        self.check_request(id, bytes)?;
        let server = (!self.state.is_joiner()).then(|| self.answerer(id)).transpose()?;
        let has_room = can_defer && self.state[half].asks.len() < Limits::OPEN_REQUESTS_MAX;
        let Some(seat) = half.realm.seat().filter(|_| has_room) else {
            refuse!(Overloaded, "the limit is {} requests open at once", Limits::OPEN_REQUESTS_MAX);
        };
        let Some(server) = server else {
            cfg_select! {
                feature = "net" => return self.forward_request(half, id, bytes),
                _ => unreachable!("only a joiner has no server halves to ask"),
            }
        };
        let share = self.state[half].share;
        let payload = self.state[half.realm]
            .bus
            .arena
            .store(share, bytes)
            .ok_or_else(|| arena_is_full(&self.catalog.limits))?;

        self.note_request(half, id, bytes);
        let (stamp, member) = (self.stamp(), self.state[seat].member);
        self.enqueue(
            server,
            Asker { stamp, ask: stamp.serial, request: id, half, member },
            payload,
        );
        Ok(stamp)
    }

    pub(super) fn check_request(&self, id: u32, bytes: &[u8]) -> Result<(), Refusal> {
        let request = self.catalog.requests.get(id as usize);
        let request = request.ok_or_else(|| refusal!(Unresolved, "no request has the id {id}"))?;
        check_size(
            &request.name,
            bytes,
            self.catalog.limits.payload_bytes_max + request.envelope_bytes,
        )
    }

    /// The server half that a request goes to first.
    pub(super) fn answerer(&mut self, id: u32) -> Result<HalfId, Refusal> {
        if let Some(server) = self.next_answerer(id, None) {
            return Ok(server);
        }
        let request = &self.catalog.requests[id as usize];
        let first = request.facts.answerers.first().copied().unwrap_or(request.owner);
        let (name, owner) = (&request.name, &self.catalog[first].id);
        if !request.facts.answerers.is_empty() && self.server_half(first).is_some() {
            let max = Limits::REQUEST_QUEUE_MAX;
            refuse!(Refused, "the request queue of {owner} is full, at its limit of {max}");
        }
        let reports = &self.state.reports;
        let is_declared = reports.iter().any(|it| it.mod_id == *owner && it.side == Side::Server);
        self.work += cost::SCAN * reports.len() as u64;
        let fate = if is_declared { "has failed" } else { "is absent" };
        refuse!(Refused, "`{name}` has nobody to answer it: the server half of {owner} {fate}")
    }

    /// The first of a request's answerers that comes `after` a mod, and has room for one more.
    fn next_answerer(&self, request: u32, after: Option<ModId>) -> Option<HalfId> {
        let answerers = self.catalog.requests[request as usize].facts.answerers.iter();
        let has_room = |&server: &HalfId| {
            self.state[server].inbox.requests.as_ref().is_some_and(|queue| !queue.is_full())
        };
        answerers
            .filter(|&&it| Some(it) > after)
            .filter_map(|&it| self.server_half(it))
            .find(has_room)
    }

    pub(super) fn note_request(&mut self, half: HalfId, id: u32, payload: &[u8]) {
        let request = &self.catalog.requests[id as usize].name;
        self.work += cost::EVENT + cost::DELIVERY + payload.len() as u64 * cost::PAYLOAD_BYTE;
        self.emit(Level::Debug, half, EventKind::Requested { request, payload });
    }

    pub(super) fn enqueue(&mut self, server: HalfId, asker: Asker, payload: Payload) {
        let last = self.catalog.requests[asker.request as usize].facts.answerers.last();
        let passes_on_at = match last == Some(&self.catalog[server].owner) {
            true => u64::MAX,
            false => self.now() + self.catalog.limits.ticks_in(OFFER_SECONDS),
        };
        self.state.next_timer = self.state.next_timer.min(passes_on_at);
        if let Some(queue) = &mut self.state[server].inbox.requests {
            let _has_room = queue.push_back(Request { asker, payload, passes_on_at });
        }
        self.wake(server);
    }

    /// Takes from a stuck half the requests that others may answer, and gives the next such tick.
    pub(super) fn pass_on_requests(&mut self, server: HalfId) -> u64 {
        let Some(mut queue) = self.state[server].inbox.requests.take() else { return u64::MAX };
        let (now, owner) = (self.now(), Some(self.catalog[server].owner));
        queue.retain(|&Request { asker, payload, passes_on_at }| {
            let next = (passes_on_at <= now).then(|| self.next_answerer(asker.request, owner));
            next.flatten().map(|next| self.enqueue(next, asker, payload)).is_none()
        });
        let next = queue.iter().map(|it| it.passes_on_at).filter(|&tick| tick > now).min();
        self.state[server].inbox.requests = Some(queue);
        next.unwrap_or(u64::MAX)
    }

    pub(crate) fn open_ask(&mut self, half: HalfId, request: u32, stamp: Stamp, ticket: Ticket) {
        self.state[half].asks.push(Ask { stamp, request, ticket, answer: None });
        self.state.next_timer = self.state.next_timer.min(self.deadline(stamp));
    }

    /// Takes the result of a server half's `on_request`.
    pub(super) fn take_answer(&mut self, server: HalfId, guest: &Instance) -> Result<(), Fault> {
        let revision = self.catalog[server].revision;
        let mut buffer = [0; MESSAGE_BYTES_MAX];
        let result = match revision.answer(guest)? {
            Ok(bytes) => Ok(bytes),
            Err(message) => Err(message.read(&mut buffer)?.text.as_bytes()),
        };
        let Some(taken) = self.state[server].call.as_mut().and_then(|call| call.request.take())
        else {
            return Ok(());
        };
        let fits = |bytes: &&[u8]| bytes.len() <= self.catalog.limits.payload_bytes_max as usize;
        let (request, payload) =
            (&self.catalog.requests[taken.asker.request as usize].name, result.ok().filter(fits));
        self.work +=
            cost::EVENT + payload.map_or(0, |bytes| bytes.len() as u64 * cost::PAYLOAD_BYTE);
        self.emit(Level::Debug, server, EventKind::Answered { request, payload });
        let answer = match result {
            Ok(bytes) if payload.is_none() => Answer::TooLarge(bytes.len() as u32),
            Ok(bytes) => Answer::Given(bytes),
            Err(message) => Answer::Declined(message),
        };
        self.conclude(server, taken, answer);
        Ok(())
    }

    /// The half that had a request has failed.
    pub(super) fn abandon(&mut self, server: HalfId, request: Request) {
        self.conclude(server, request, Answer::HalfFailed);
    }

    /// Gives the asker the answer, unless it is no and another half has yet to be asked.
    fn conclude(&mut self, server: HalfId, request: Request, answer: Answer<&[u8]>) {
        let Request { asker, payload, .. } = request;
        if matches!(answer, Answer::Declined(_) | Answer::HalfFailed)
            && let Some(next) = self.next_answerer(asker.request, Some(self.catalog[server].owner))
        {
            return self.enqueue(next, asker, payload);
        }
        self.state[asker.half.realm].bus.arena.release(payload);
        match self.state.local_seat(asker.member.id) {
            Some(_) => self.settle(asker.half, |ask| ask == asker.ask, answer),
            #[cfg(feature = "net")]
            None => self.forward_answer(asker, answer),
            #[cfg(not(feature = "net"))]
            None => {}
        }
    }

    /// Answers the requests that `which` picks by number, unless they were withdrawn or answered before.
    pub(super) fn settle(
        &mut self,
        half: HalfId,
        which: impl Fn(u64) -> bool,
        answer: Answer<&[u8]>,
    ) {
        let is_open = |ask: &Ask| which(ask.stamp.serial) && ask.answer.is_none();
        while let Some(index) = self.state[half].asks.iter().position(is_open) {
            let (share, arena) = (self.state[half].share, &mut self.state[half.realm].bus.arena);
            let stored = answer.map(|bytes| arena.store(share, bytes));
            self.state[half].asks[index].answer = Some(stored);
            self.wake(half);
        }
    }

    /// Writes the oldest answer into a guest that is at rest.
    pub(super) fn deliver_answer(
        &mut self,
        half: HalfId,
        guest: &mut Instance,
    ) -> Result<(), Fault> {
        let mut asks = self.state[half].asks.iter();
        let Some((stamp, request, ticket, answer)) =
            asks.find_map(|ask| Some((ask.stamp, ask.request, ask.ticket, ask.answer?)))
        else {
            return Ok(());
        };
        let (limits, request) = (&self.catalog.limits, &self.catalog.requests[request as usize]);
        let (name, arena) = (&request.name, &self.state[half.realm].bus.arena);
        let text = |message| -> heapless::Vec<u8, MESSAGE_BYTES_MAX> {
            arena.get(message).chunks().flat_map(|(_, bytes)| bytes).copied().collect()
        };
        let result = match answer {
            Answer::Given(payload) => Ok(arena.get(payload)),
            Answer::Declined(message) => {
                Err(refusal!(Refused, "the handler refused: {}", Lossy(&text(message))))
            }
            Answer::Unheard(message) => Err(refusal!(Refused, "{}", Lossy(&text(message)))),
            Answer::HostGone => Err(refusal!(
                Refused,
                "the connection to the host ended before it answered `{name}`"
            )),
            Answer::TooLarge(bytes) => Err(refusal!(
                TooLarge,
                "the answer to `{name}` is {bytes} bytes, and the limit is {}",
                limits.payload_bytes_max
            )),
            Answer::NoRoom => Err(arena_is_full(limits)),
            Answer::HalfFailed => Err(match request.facts.answerers[..] {
                [only] => refusal!(
                    Refused,
                    "the server half of {} failed before it answered `{name}`",
                    self.catalog[only].id
                ),
                _ => {
                    refusal!(Refused, "the last server half to be asked failed before it answered")
                }
            }),
            Answer::TimedOut => Err(refusal!(
                Declined,
                "`{name}` got no answer within the limit of {} s",
                Limits::ANSWER_WAIT_SECONDS
            )),
        };
        let revision = self.catalog[half].revision;
        guest.resolve(ticket, &result.as_ref().map_err(|refusal| Refused(revision, refusal)))?;
        if let Err(refusal) = &result.map(drop) {
            self.note_refusal(half, "request", refusal);
        }
        self.withdraw(half, |ask| ask.ticket == ticket);
        guest.charge(cost::IMPORT + core::mem::take(&mut self.work));
        self.note_wait(half, stamp.tick..self.now())
    }

    /// Forgets those of a half's requests that `which` picks, wherever they have got to.
    pub(super) fn withdraw(&mut self, half: HalfId, which: impl Fn(&Ask) -> bool) {
        while let Some(index) = self.state[half].asks.iter().position(&which) {
            let ask = self.state[half].asks.remove(index);
            if let Some(payload) = ask.stored_answer() {
                self.state[half.realm].bus.arena.release(payload);
            } else if ask.answer.is_none() {
                self.unqueue(ask.request, ask.stamp);
            }
        }
    }

    fn unqueue(&mut self, request: u32, stamp: Stamp) {
        for &answerer in &self.catalog.requests[request as usize].facts.answerers {
            if let Some(server) = self.server_half(answerer) {
                self.forget_requests(server, |asker| asker.stamp == stamp);
            }
        }
    }

    /// Takes requests from a server half, whether they are in its queue or in its hands.
    pub(super) fn forget_requests(&mut self, server: HalfId, which: impl Fn(&Asker) -> bool) {
        let half = &mut self.state[server];
        let Some(mut queue) = half.inbox.requests.take() else { return };
        let in_hand = half.call.as_mut().and_then(|it| it.request.take_if(|it| which(&it.asker)));
        self.work += cost::SCAN * queue.len() as u64;
        for Request { asker, payload, .. } in
            queue.iter().filter(|it| which(&it.asker)).chain(&in_hand)
        {
            self.state[asker.half.realm].bus.arena.release(*payload);
        }
        queue.retain(|it| !which(&it.asker));
        self.state[server].inbox.requests = Some(queue);
    }

    /// Times out those of a half's requests that are due, and gives the next deadline.
    pub(super) fn time_out_requests(&mut self, half: HalfId) -> u64 {
        let mut next = u64::MAX;
        for index in 0..self.state[half].asks.len() {
            let Ask { stamp, request, answer: None, .. } = self.state[half].asks[index] else {
                continue;
            };
            if self.deadline(stamp) > self.now() {
                next = next.min(self.deadline(stamp));
                continue;
            }
            self.unqueue(request, stamp);
            self.state[half].asks[index].answer = Some(Answer::TimedOut);
            self.wake(half);
        }
        next
    }

    fn deadline(&self, asked: Stamp) -> u64 {
        asked.tick + self.catalog.limits.ticks_in(Limits::ANSWER_WAIT_SECONDS)
    }
}
