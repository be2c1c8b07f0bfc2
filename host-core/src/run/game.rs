//! Gives a turn to a half that the game supplies, and does what that asks for.

use super::answers::{give_answer, result_of};
use super::state::Runner;
use crate::base::{HalfId, Hook, Limits, MESSAGE_BYTES_MAX, PlayerId, Refusal, Side, cost, refuse};
use crate::catalog::NameKind;
use crate::contract::Host;
use crate::event::{EventKind, Level};
use crate::platform::{Deed, GameEvent, GameHalf};
use crate::realm::{Ask, Call, Due, Phase, RosterEvent};

impl Runner<'_> {
    /// Runs hooks until so much fuel is spent. Gives what was, and whether the half has more to do.
    pub(super) fn take_game_turn(&mut self, id: HalfId, fuel: u64) -> (u64, bool) {
        let mut spent = cost::TURN;
        let has_more = loop {
            self.host.realms.note_backlog(&mut self.host.cx, id);
            let half = &self.host.realms[id];
            let has_work = half.phase == Phase::InitDue
                || half.phase == Phase::Up && (half.has_answer() || !half.inbox.is_empty());
            if !has_work || spent - cost::TURN >= fuel {
                break has_work;
            }
            // A payload lies in pieces, and the game is lent it in one.
            let mut buffer = core::mem::take(self.payload_buffer);
            self.host.cx.work = cost::HOOK;
            self.run_game_hook(id, &mut buffer);
            *self.payload_buffer = buffer;
            spent = spent.saturating_add(core::mem::take(&mut self.host.cx.work));
        };
        let Host { cx, realms, .. } = &mut self.host;
        realms.report(cx.catalog, id).fuel += spent;
        realms[id].account.owe((spent - cost::TURN).saturating_sub(fuel), false);
        (spent, has_more)
    }

    fn run_game_hook(&mut self, id: HalfId, buffer: &mut [u8]) {
        let Host { cx, realms, network, .. } = &mut self.host;
        let catalog = cx.catalog;
        if realms[id].phase == Phase::InitDue {
            self.tell_game(id, Hook::Init, GameEvent::Init);
            self.host.realms[id].phase = Phase::Up;
            return self.note_outcome(id);
        }
        if let Some((ask, answer)) = realms[id].first_answer() {
            let result = result_of(catalog, &realms[id.realm].bus.arena, ask.request, answer);
            let result = result.map(|payload| payload.copy_into(buffer));
            if let Err(refusal) = &result {
                realms.note_refusal(cx, id, "request", refusal);
            }
            realms.withdraw(cx, id, &|it| it.stamp == ask.stamp);
            let (ticket, result) = (ask.stamp.serial, result.as_deref());
            return self.tell_game(id, Hook::Request, GameEvent::Answer { ticket, result });
        }
        let (hook, event) = match realms[id].inbox.take_next() {
            Some(Due::Tick(_, ticks)) => {
                let seconds = ticks as f32 / catalog.limits.tick_rate as f32;
                (Hook::Tick, GameEvent::Tick { seconds })
            }
            Some(Due::Signal(raise)) => {
                let payload = realms.payload_of(raise).copy_into(buffer);
                realms.release(raise);
                let name = &catalog.signals[raise.signal as usize].name;
                (
                    Hook::Signal,
                    GameEvent::Signal { name, source: &catalog[raise.source].id, payload },
                )
            }
            Some(Due::Request(request)) => {
                let (asker, arena) = (request.asker, &realms[request.asker.half.realm].bus.arena);
                let payload = arena.get(request.payload).copy_into(buffer);
                if !realms.keep_unanswered(cx, network, id, request) {
                    return;
                }
                let (ticket, player) = (asker.stamp.serial, asker.member.id);
                let name = &catalog.requests[asker.request as usize].name;
                (Hook::Request, GameEvent::Request { ticket, name, player, payload })
            }
            Some(Due::Input(edge)) => {
                let hook = &catalog[id].inputs[edge.hook as usize].name;
                (Hook::Input, GameEvent::Input { hook, is_pressed: edge.is_pressed })
            }
            Some(Due::Roster(RosterEvent { member, left, .. })) => {
                self.replay_joins(id);
                match left {
                    None => (Hook::Join, GameEvent::Join { player: member.id }),
                    Some(reason) => (Hook::Leave, GameEvent::Leave { player: member.id, reason }),
                }
            }
            Some(Due::World(_)) | None => return,
        };
        self.tell_game(id, hook, event);
    }

    fn tell_game(&mut self, id: HalfId, hook: Hook, event: GameEvent<'_>) {
        let Self { host, game, .. } = self;
        let (catalog, raised_at) = (host.cx.catalog, host.cx.now());
        let player = id.realm.seat().map(|seat| host.realms.seats[seat].member.id);
        host.realms.emit(
            &mut host.cx,
            Level::Trace,
            id,
            EventKind::HookStarted { hook, raised_at },
        );
        host.realms.report(catalog, id).calls += 1;
        host.realms[id].call = Some(Call::new(hook, None, None, 0));
        let perform = &mut |deed: Deed<'_>| {
            host.cx.work += cost::IMPORT;
            perform(host, id, deed).inspect_err(|refusal| {
                host.realms.note_refusal(&mut host.cx, id, call_of(deed), refusal);
            })
        };
        if let Some(game) = game {
            game.hear(&mut GameHalf { mod_id: catalog.mod_id(id), player, perform }, event);
        }
        host.realms[id].call = None;
        let fuel = host.cx.work;
        host.realms.emit(&mut host.cx, Level::Trace, id, EventKind::HookFinished { hook, fuel });
    }
}

/// Gives a request's ticket, and else 0.
fn perform(host: &mut Host<'_>, half: HalfId, deed: Deed<'_>) -> Result<u64, Refusal> {
    let catalog = host.cx.catalog;
    let find = |kind, name| catalog.find_name(catalog[half].owner, kind, name);
    match deed {
        Deed::Subscribe { signal } => host.subscribe(half, find(NameKind::Signal, signal)?)?,
        Deed::Raise { signal, payload, to } => {
            host.raise(half, find(NameKind::Signal, signal)?, payload, to.map(PlayerId))?
        }
        Deed::Request { .. } if half.realm.side() == Side::Server => {
            refuse!(Refused, "only a client half makes requests")
        }
        Deed::Request { request, payload } => {
            let (Host { cx, realms, network, .. }, request) =
                (host, find(NameKind::Request, request)?);
            let stamp = realms.queue_request(cx, network, half, request, payload, true)?;
            realms.open_ask(
                &catalog.limits,
                half,
                Ask { stamp, request, ticket: None, answer: None },
            );
            return Ok(stamp.serial);
        }
        Deed::Answer { ticket, result } => {
            if let Some(request) = host.realms.take_unanswered(half, ticket) {
                let result = result.map_err(|it| cut(it, MESSAGE_BYTES_MAX).as_bytes());
                give_answer(host, half, request, result);
            }
        }
        Deed::Log { level, text } => {
            const LEVELS: [Level; 4] = [Level::Trace, Level::Debug, Level::Info, Level::Warn];
            let level = LEVELS.get(usize::from(level)).copied().unwrap_or(Level::Error);
            let line = cut(text, Limits::LOG_LINE_BYTES_MAX);
            host.realms.log(&mut host.cx, half, level, line, line.len() == text.len());
        }
        Deed::Charge { fuel } => host.cx.work += fuel.min(catalog.limits.piece_fuel_max),
    }
    Ok(0)
}

fn cut(text: &str, bytes_max: usize) -> &str {
    &text[..text.floor_char_boundary(bytes_max)]
}

/// The name of the import that does the same.
fn call_of(deed: Deed<'_>) -> &'static str {
    match deed {
        Deed::Subscribe { .. } => "subscribe",
        Deed::Raise { .. } => "signal",
        _ => "request",
    }
}
