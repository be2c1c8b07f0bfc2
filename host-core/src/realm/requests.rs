//! The way of a request, from a client half through the queues of those who may answer it.
//!
//! The question and the answer both lie in the asker's share of its arena, so a server half spends
//! nothing on a client that is slow to listen.

use super::arena::Payload;
use super::context::Context;
use super::realms::Realms;
use super::seats::Member;
use super::signals::{arena_is_full, check_size};
use crate::base::{
    Answer, HalfId, Limits, ModId, RealmId, Refusal, Side, Stamp, cost, refusal, refuse,
};
use crate::catalog::Catalog;
use crate::event::{EventKind, Level};
use crate::net::Network;
use crate::platform::HAS_GAME;

/// How long a request waits in one half's queue while another could answer it.
const OFFER_SECONDS: u32 = 1;

/// A request that waits for its server half, or that one has in hand.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub(crate) asker: Asker,
    pub(crate) payload: Payload,
    /// The tick on which it goes to its next answerer, unless this one has taken it up.
    pub(super) passes_on_at: u64,
}

/// Where an answer goes. By then the asker may be gone, and the serial is what tells.
#[derive(Clone, Copy)]
pub(crate) struct Asker {
    pub(crate) stamp: Stamp,
    /// The serial that it has on the asker's machine.
    pub(crate) ask: u64,
    pub(crate) request: u32,
    /// The mod that asks.
    pub(crate) owner: ModId,
    /// Of a remote player's, only the realm means anything.
    pub(crate) half: HalfId,
    pub(crate) member: Member,
}

pub(crate) fn check_request(catalog: &Catalog, id: u32, bytes: &[u8]) -> Result<(), Refusal> {
    let request = catalog.requests.get(id as usize);
    let request = request.ok_or_else(|| refusal!(Unresolved, "no request has the id {id}"))?;
    check_size(&request.name, bytes, catalog.limits.payload_bytes_max + request.envelope_bytes)
}

impl Realms {
    /// Checks and queues a request. The caller defers the import and passes its ticket to `open_ask`.
    pub(crate) fn queue_request(
        &mut self,
        cx: &mut Context<'_>,
        network: &mut Network,
        half: HalfId,
        request: u32,
        bytes: &[u8],
        can_defer: bool,
    ) -> Result<Stamp, Refusal> {
        let catalog = cx.catalog;
        check_request(catalog, request, bytes)?;
        // Whether a joiner's request has a half to answer it is for its host to say.
        let owner = catalog[half].owner;
        let server = (!network.is_joiner())
            .then(|| self.answerer(cx, network, request, owner))
            .transpose()?;
        let may_ask = can_defer && self[half].asks.len() < Limits::OPEN_REQUESTS_MAX;
        let Some(seat) = half.realm.seat().filter(|_| may_ask) else {
            refuse!(Overloaded, "the limit is {} requests open at once", Limits::OPEN_REQUESTS_MAX);
        };
        let stamp = if let Some(server) = server {
            let (share, member) = (self[half].share, self.seats[seat].member);
            let payload = self[half.realm].bus.arena.store(share, bytes);
            let payload = payload.ok_or_else(|| arena_is_full(catalog))?;
            let stamp = self.stamp(cx.now());
            self.enqueue(
                cx,
                server,
                Asker { stamp, ask: stamp.serial, request, owner, half, member },
                payload,
            );
            stamp
        } else {
            let stamp = self.stamp(cx.now());
            network.forward_request(catalog, owner, stamp.serial, request, bytes)?;
            stamp
        };
        let request = &catalog.requests[request as usize].name;
        cx.work += cost::EVENT + cost::DELIVERY + bytes.len() as u64 * cost::PAYLOAD_BYTE;
        self.emit(cx, Level::Debug, half, EventKind::Requested { request, payload: bytes });
        Ok(stamp)
    }

    /// The server half that a request goes to first.
    pub(crate) fn answerer(
        &mut self,
        cx: &mut Context<'_>,
        network: &mut Network,
        id: u32,
        asker: ModId,
    ) -> Result<HalfId, Refusal> {
        let catalog = cx.catalog;
        if let Some(server) = self.next_answerer(catalog, id, None) {
            return Ok(server);
        }
        let request = &catalog.requests[id as usize];
        let first = request.facts.answerers.first().copied().unwrap_or(request.owner);
        let (name, owner) = (&request.name, &catalog[first].id);
        if let Some(server) =
            self.server_half(catalog, first).filter(|_| !request.facts.answerers.is_empty())
        {
            let max = Limits::REQUEST_QUEUE_MAX;
            let refusal =
                refusal!(Refused, "the request queue of {owner} is full, at its limit of {max}");
            let mut queue = self[server].inbox.requests.take();
            let ousted = queue.as_mut().and_then(|queue| {
                self.tally.oust(cx, queue.as_mut_view(), asker, |it| it.asker.owner)
            });
            self[server].inbox.requests = queue;
            let Some(ousted) = ousted else { return Err(refusal) };
            self.conclude(cx, network, server, ousted, Answer::Unheard(refusal.message.as_bytes()));
            return Ok(server);
        }
        let is_declared =
            self.reports.iter().any(|it| it.mod_id == *owner && it.side == Side::Server);
        cx.work += cost::SCAN * self.reports.len() as u64;
        let fate = if is_declared { "has failed" } else { "is absent" };
        refuse!(Refused, "`{name}` has nobody to answer it: the server half of {owner} {fate}")
    }

    /// Stores a remote player's request. Those that wait of a mod that holds more make way for it.
    pub(crate) fn store_remote(
        &mut self,
        cx: &Context<'_>,
        network: &mut Network,
        realm: RealmId,
        owner: ModId,
        bytes: &[u8],
    ) -> Option<Payload> {
        loop {
            let arena = &mut self[realm].bus.arena;
            if let Some(payload) = arena.store(Some(owner.0.into()), bytes) {
                return Some(payload);
            }
            let greediest = ModId(arena.greedier_than(owner.0.into(), bytes.len())? as u16);
            let is_its = |it: &Request| (it.asker.half.realm, it.asker.owner) == (realm, greediest);
            let (server, ousted) = self.halves_of(RealmId::SERVER).find_map(|server| {
                let queue = self[server].inbox.requests.as_mut()?;
                let ousted = queue.iter().copied().rfind(is_its)?;
                queue.retain(|it| it.asker.stamp != ousted.asker.stamp);
                Some((server, ousted))
            })?;
            self.conclude(cx, network, server, ousted, Answer::ArenaFull);
        }
    }

    /// The first of a request's answerers that comes `after` a mod, and whose queue is not full.
    fn next_answerer(
        &self,
        catalog: &Catalog,
        request: u32,
        after: Option<ModId>,
    ) -> Option<HalfId> {
        let answerers = catalog.requests[request as usize].facts.answerers.iter();
        let takes_one = |&server: &HalfId| {
            self[server].inbox.requests.as_ref().is_some_and(|queue| !queue.is_full())
        };
        answerers
            .filter(|&&it| Some(it) > after)
            .filter_map(|&it| self.server_half(catalog, it))
            .find(takes_one)
    }

    /// `server` has just been found as an answerer.
    pub(crate) fn enqueue(
        &mut self,
        cx: &Context<'_>,
        server: HalfId,
        asker: Asker,
        payload: Payload,
    ) {
        let last = cx.catalog.requests[asker.request as usize].facts.answerers.last();
        let passes_on_at = match last == Some(&cx.catalog[server].owner) {
            true => u64::MAX,
            false => cx.now() + cx.catalog.limits.ticks_in(OFFER_SECONDS),
        };
        self.set_timer(passes_on_at);
        let queue = self[server].inbox.requests.as_mut();
        let is_queued =
            queue.is_some_and(|it| it.push_back(Request { asker, payload, passes_on_at }).is_ok());
        assert!(is_queued, "an answerer's queue is not full");
        self.wake(server);
    }

    /// Takes from a stuck half the requests that others may answer, and gives the next such tick.
    pub(super) fn pass_on_requests(&mut self, cx: &Context<'_>, server: HalfId) -> u64 {
        let Some(mut queue) = self[server].inbox.requests.take() else { return u64::MAX };
        let (now, owner) = (cx.now(), Some(cx.catalog[server].owner));
        queue.retain(|&Request { asker, payload, passes_on_at }| {
            let next =
                (passes_on_at <= now).then(|| self.next_answerer(cx.catalog, asker.request, owner));
            next.flatten().map(|next| self.enqueue(cx, next, asker, payload)).is_none()
        });
        let next = queue.iter().map(|it| it.passes_on_at).filter(|&tick| tick > now).min();
        self[server].inbox.requests = Some(queue);
        next.unwrap_or(u64::MAX)
    }

    /// Gives the asker the answer, unless it is no and another half has yet to be asked.
    pub(crate) fn conclude(
        &mut self,
        cx: &Context<'_>,
        network: &mut Network,
        server: HalfId,
        Request { asker, payload, .. }: Request,
        answer: Answer<&[u8]>,
    ) {
        if matches!(answer, Answer::Declined(_) | Answer::HalfFailed)
            && let Some(next) =
                self.next_answerer(cx.catalog, asker.request, Some(cx.catalog[server].owner))
        {
            return self.enqueue(cx, next, asker, payload);
        }
        self[asker.half.realm].bus.arena.release(payload);
        match self.seats.local(asker.member.id) {
            Some(_) => self.answer_asks(asker.half, |ask| ask == asker.ask, answer),
            None => network.forward_answer(asker.member.id, asker.owner, asker.ask, answer),
        }
    }

    /// Takes a request back from whichever answerer has it.
    pub(super) fn unqueue(&mut self, cx: &mut Context<'_>, request: u32, stamp: Stamp) {
        for &answerer in &cx.catalog.requests[request as usize].facts.answerers {
            if let Some(server) = self.server_half(cx.catalog, answerer) {
                self.forget_requests(cx, server, |asker| asker.stamp == stamp);
            }
        }
    }

    /// Takes requests from a server half, whether they are in its queue or in its hands.
    pub(crate) fn forget_requests(
        &mut self,
        cx: &mut Context<'_>,
        server: HalfId,
        which: impl Fn(&Asker) -> bool,
    ) {
        let half = &mut self[server];
        let Some(mut queue) = half.inbox.requests.take() else { return };
        let in_hand = half.call.as_mut().and_then(|it| it.request.take_if(|it| which(&it.asker)));
        cx.work += cost::SCAN * queue.len() as u64;
        for Request { asker, payload, .. } in
            queue.iter().filter(|it| which(&it.asker)).chain(&in_hand)
        {
            self[asker.half.realm].bus.arena.release(*payload);
        }
        queue.retain(|it| !which(&it.asker));
        self[server].inbox.requests = Some(queue);
        while let Some(index) =
            self[server].unanswered.iter().position(|it| HAS_GAME && which(&it.asker))
        {
            let Request { asker, payload, .. } = self[server].unanswered.remove(index);
            self[asker.half.realm].bus.arena.release(payload);
        }
    }

    /// Keeps a request for a half of the game's to answer, and gives whether it could. If too many are
    /// kept, those that have timed out go, or else the latest of the mod that has most.
    pub(crate) fn keep_unanswered(
        &mut self,
        cx: &mut Context<'_>,
        network: &mut Network,
        server: HalfId,
        request: Request,
    ) -> bool {
        let (max, now) = (Limits::REQUEST_QUEUE_MAX, cx.now());
        if self[server].unanswered.len() == max {
            let wait = cx.catalog.limits.ticks_in(Limits::ANSWER_WAIT_SECONDS);
            self.forget_requests(cx, server, |asker| asker.stamp.tick + wait < now);
        }
        let mut kept = core::mem::take(&mut self[server].unanswered);
        let (mut is_kept, mut refused) = (true, None);
        if kept.len() == max {
            let askers = &mut kept.iter().map(|it| it.asker.owner);
            let place = self.tally.last_of_greediest(askers, request.asker.owner);
            (is_kept, refused) =
                (place.is_some(), Some(place.map_or(request, |it| kept.remove(it))));
        }
        kept.extend(is_kept.then_some(request));
        self[server].unanswered = kept;
        if let Some(refused) = refused {
            let id = cx.catalog.mod_id(server);
            let refusal = refusal!(Refused, "{id} has yet to answer its limit of {max} requests");
            self.conclude(
                cx,
                network,
                server,
                refused,
                Answer::Unheard(refusal.message.as_bytes()),
            );
        }
        is_kept
    }

    pub(crate) fn take_unanswered(&mut self, server: HalfId, ticket: u64) -> Option<Request> {
        let kept = &mut self[server].unanswered;
        Some(kept.remove(kept.iter().position(|it| it.asker.stamp.serial == ticket)?))
    }
}
