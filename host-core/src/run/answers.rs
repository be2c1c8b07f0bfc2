//! Takes an answer out of a server half's guest, and writes it into the asker's.

use pipit_interp::Instance;

use super::state::Runner;
use crate::base::text::Lossy;
use crate::base::{Answer, Fault, HalfId, Limits, MESSAGE_BYTES_MAX, Refusal, cost, refusal};
use crate::catalog::{Catalog, Declared};
use crate::contract::{Host, Refused};
use crate::event::{EventKind, Level};
use crate::net::link_is_full;
use crate::realm::{Arena, Ask, Payload, Request, Stored, arena_is_full};

impl Runner<'_> {
    /// Takes the result of a server half's `on_request`.
    pub(super) fn take_answer(&mut self, server: HalfId, guest: &Instance) -> Result<(), Fault> {
        let mut buffer = [0; MESSAGE_BYTES_MAX];
        let result = match self.programs[server].revision.answer(guest)? {
            Ok(bytes) => Ok(bytes),
            Err(message) => Err(message.read(&mut buffer)?.text.as_bytes()),
        };
        if let Some(request) =
            self.host.realms[server].call.as_mut().and_then(|it| it.request.take())
        {
            give_answer(&mut self.host, server, request, result);
        }
        Ok(())
    }

    /// Writes the oldest answer into a guest that is at rest.
    pub(super) fn deliver_answer(
        &mut self,
        half: HalfId,
        guest: &mut Instance,
    ) -> Result<(), Fault> {
        let Host { cx, realms, .. } = &mut self.host;
        let Some((ask @ Ask { ticket: Some(ticket), .. }, answer)) = realms[half].first_answer()
        else {
            return Ok(());
        };
        let result = result_of(cx.catalog, &realms[half.realm].bus.arena, ask.request, answer);
        let revision = self.programs[half].revision;
        guest.resolve(ticket, &result.as_ref().map_err(|refusal| Refused(revision, refusal)))?;
        if let Err(refusal) = &result.map(drop) {
            realms.note_refusal(cx, half, "request", refusal);
        }
        realms.withdraw(cx, half, &|it| it.stamp == ask.stamp);
        guest.charge(cost::IMPORT + core::mem::take(&mut cx.work));
        realms[half].note_wait(&cx.catalog.limits, ask.stamp.tick..cx.now())
    }
}

/// Ends a request that a server half has in hand: with its answer, or with why there is none.
pub(super) fn give_answer(
    Host { cx, realms, network, .. }: &mut Host<'_>,
    server: HalfId,
    taken: Request,
    result: Result<&[u8], &[u8]>,
) {
    let fits = |bytes: &&[u8]| bytes.len() <= cx.catalog.limits.payload_bytes_max as usize;
    let (request, payload) =
        (&cx.catalog.requests[taken.asker.request as usize].name, result.ok().filter(fits));
    cx.work += cost::EVENT + payload.map_or(0, |bytes| bytes.len() as u64 * cost::PAYLOAD_BYTE);
    realms.emit(cx, Level::Debug, server, EventKind::Answered { request, payload });
    let answer = match result {
        Ok(bytes) if payload.is_none() => Answer::TooLarge(bytes.len() as u32),
        Ok(bytes) => Answer::Given(bytes),
        Err(message) => Answer::Declined(message),
    };
    realms.conclude(cx, network, server, taken, answer);
}

/// What the asker is told.
pub(super) fn result_of<'a>(
    catalog: &Catalog,
    arena: &'a Arena,
    request: u32,
    answer: Answer<Payload>,
) -> Result<Stored<'a>, Refusal> {
    let (limits, Declared { name, facts, .. }) =
        (&catalog.limits, &catalog.requests[request as usize]);
    let text = |message| -> heapless::Vec<u8, MESSAGE_BYTES_MAX> {
        arena.get(message).chunks().flat_map(|(_, bytes)| bytes).copied().collect()
    };
    Err(match answer {
        Answer::Given(payload) => return Ok(arena.get(payload)),
        Answer::Declined(message) => {
            refusal!(Refused, "the handler refused: {}", Lossy(&text(message)))
        }
        Answer::Unheard(message) => refusal!(Refused, "{}", Lossy(&text(message))),
        Answer::HostGone => {
            refusal!(Refused, "the connection to the host ended before it answered `{name}`")
        }
        Answer::TooLarge(bytes) => refusal!(
            TooLarge,
            "the answer to `{name}` is {bytes} bytes, and the limit is {}",
            limits.payload_bytes_max
        ),
        Answer::ArenaFull => arena_is_full(catalog),
        Answer::LinkFull => link_is_full(limits),
        Answer::HalfFailed => match facts.answerers[..] {
            [only] => refusal!(
                Refused,
                "the server half of {} failed before it answered `{name}`",
                catalog[only].id
            ),
            _ => refusal!(Refused, "the last server half to be asked failed before it answered"),
        },
        Answer::TimedOut => refusal!(
            Declined,
            "`{name}` got no answer within the limit of {} s",
            Limits::ANSWER_WAIT_SECONDS
        ),
    })
}
