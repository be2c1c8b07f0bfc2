//! Works out whether a test's signals and requests would fit the connection of a remote player.

use std::collections::{BTreeMap, BTreeSet};

use pipit_core::{Event, EventKind, Limits, PlayerId, Realm, Session};
use pipit_reference::Concern;

use super::warning::Warning;
use crate::author::problem::Problem;

/// What goes before a payload, roughly.
const HEAD_BYTES: u64 = 16;

/// The best connection that there can be, to and from each player.
pub(super) struct Traffic {
    limits: Limits,
    /// The signals that queue up for a connection. A NEWEST one never does.
    queued_signals: BTreeSet<String>,
    /// `None` is a player who has yet to join, so that a test without any is judged too.
    downward: BTreeMap<Option<PlayerId>, Queue>,
    upward: BTreeMap<PlayerId, Queue>,
    pub(super) warning: Option<Warning>,
}

#[derive(Default)]
struct Queue {
    bytes: u64,
    drained_at: u64,
    empty_at: u64,
    /// The bytes of each mod and name since then.
    senders: BTreeMap<(String, String), u64>,
}

impl Traffic {
    pub(super) fn of(session: &Session) -> Self {
        Self {
            limits: *session.limits(),
            queued_signals: session.queued_signals().map(String::from).collect(),
            downward: [(None, Queue::default())].into(),
            upward: BTreeMap::new(),
            warning: None,
        }
    }

    pub(super) fn event(&mut self, event: &Event<'_>) {
        let size = |payload: &[u8]| HEAD_BYTES + payload.len() as u64;
        let (queues, name, bytes): (Vec<_>, _, _) = match (event.kind, event.realm) {
            _ if self.warning.is_some() => return,
            (EventKind::Joined { player, .. }, _) => {
                self.downward.insert(Some(player), Queue::default());
                return;
            }
            (EventKind::Left { player, .. }, _) => {
                self.downward.remove(&Some(player));
                self.upward.remove(&player);
                return;
            }
            (EventKind::Raised { signal, payload, to, .. }, _)
                if self.queued_signals.contains(signal) =>
            {
                let hearers = self.downward.iter_mut().filter(|it| to.is_none() || to == *it.0);
                (hearers.map(|it| it.1).collect(), signal, size(payload))
            }
            // The event does not say who asked. Some player gets at least an equal part.
            (EventKind::Answered { request, payload, .. }, _) => {
                let queues: Vec<_> = self.downward.values_mut().skip(1).collect();
                let bytes = size(payload.unwrap_or_default()) / queues.len().max(1) as u64;
                (queues, request, bytes)
            }
            (EventKind::Requested { request, payload, .. }, Realm::Client { player, .. }) => {
                // A host takes only so many in a tick, however short they are.
                let least =
                    bytes_per_tick(&self.limits) / Limits::PEER_MESSAGES_PER_TICK_MAX as u64;
                (vec![self.upward.entry(player).or_default()], request, size(payload).max(least))
            }
            _ => return,
        };
        let sender = (event.mod_id.unwrap_or_default(), name);
        self.warning =
            queues.into_iter().find_map(|it| it.add(event.tick, sender, bytes, &self.limits));
    }
}

fn bytes_per_tick(limits: &Limits) -> u64 {
    Limits::PEER_BYTES_PER_SECOND_MAX / u64::from(limits.tick_rate)
}

impl Queue {
    /// Warns if that overfills it, or if it has not been empty for a second.
    fn add(
        &mut self,
        now: u64,
        (id, name): (&str, &str),
        bytes: u64,
        limits: &Limits,
    ) -> Option<Warning> {
        self.bytes = self.bytes.saturating_sub((now - self.drained_at) * bytes_per_tick(limits));
        if self.bytes == 0 {
            *self = Self { empty_at: now, ..Self::default() };
        }
        (self.bytes, self.drained_at) = (self.bytes + bytes, now);
        *self.senders.entry((id.into(), name.into())).or_default() += bytes;

        let (ticks, speed) = (now - self.empty_at, Limits::PEER_BYTES_PER_SECOND_MAX >> 10);
        let excess = if self.bytes > u64::from(limits.peer_backlog_bytes) {
            format!("passes `peer_backlog_bytes`, {}", limits.peer_backlog_bytes)
        } else if ticks >= u64::from(limits.tick_rate) {
            format!("has not run out for {ticks} ticks")
        } else {
            return None;
        };
        let ((id, name), _) = self.senders.iter().max_by_key(|it| it.1)?;
        let problem = Problem::warning(format_args!(
            "{id} sends more with `{name}` than a remote player's connection could carry: at tick \
            {now}, what waits {excess}. One carries at most {speed} KiB a second, and {} requests a \
            tick. Online, the mod would be late, and then refused.",
            Limits::PEER_MESSAGES_PER_TICK_MAX
        ));
        Some(Warning::new(Concern::Traffic, Some(id), problem))
    }
}
