//! Follows the event stream from outside, and holds it to the promises of order and pairing.

use std::collections::{BTreeMap, BTreeSet};

use pipit_core::platform::Log;
use pipit_core::{Event, EventKind, Hook, Realm, Session, Side};

/// The kinds of thing that have happened.
pub(crate) type Coverage = BTreeSet<&'static str>;

pub(crate) const WORTH_SEEING: &[&str] = &[
    "on_join",
    "on_leave",
    "on_tick",
    "on_interact",
    "on_contact",
    "on_request",
    "on_signal",
    "on_input",
    "a restart",
    "a half out",
    "a refusal",
    "a shed",
    "a touch that ended",
    "a resume",
];

/// How the puppet's own faults read. A half that fails in any other way has met a fault of the host's.
const SCRIPTED_CAUSES: &[&str] = &[
    "on purpose",
    "no current entity",
    "past the budget",
    "stack overflowed",
    "past the ceiling",
    "`exit`",
    "`init` waited",
];

#[derive(Default)]
pub(crate) struct Ledger {
    /// By mod and realm, until the half fails.
    instances: BTreeMap<(String, String), Instance>,
    counts: BTreeMap<(String, Side), Counts>,
    pub(crate) coverage: Coverage,
}

#[derive(Default)]
struct Instance {
    hook: Option<Hook>,
    has_begun: bool,
    last_tick: u64,
    /// When the last event of each queue was raised.
    last_raised: BTreeMap<&'static str, u64>,
    players: BTreeSet<String>,
    /// The edge that its contact hook has just traced.
    edge: Option<(bool, String)>,
    /// Open touches, by instance and toucher. Entities with no id look alike, so they are counted.
    touches: BTreeMap<(String, String), u32>,
}

#[derive(Debug, Default, PartialEq)]
struct Counts {
    calls: u64,
    failures: u64,
    refusals: u64,
    sheds: u64,
}

impl Log for Ledger {
    fn event(&mut self, event: &Event<'_>) {
        allocation_counter::opt_out(|| self.follow(event));
    }
}

impl Ledger {
    /// The session's counters add up to the events that it has sent.
    pub(crate) fn check(&self, session: &Session, fuel: u64) {
        for it in session.reports() {
            let reported = Counts {
                calls: it.calls,
                failures: it.failures,
                refusals: it.refusals,
                sheds: it.sheds,
            };
            assert_eq!(
                &reported,
                self.counts.get(&(it.mod_id.clone(), it.side)).unwrap_or(&Counts::default()),
                "{it:?}"
            );
        }
        assert!(
            session.reports().iter().map(|it| it.fuel).sum::<u64>() <= fuel,
            "halves used fuel that no run spent"
        );
    }

    fn follow(&mut self, event: &Event<'_>) {
        let Some(mod_id) = event.mod_id else { return };
        let side = if event.realm == Realm::Server { Side::Server } else { Side::Client };
        let key = (mod_id.to_owned(), event.realm.to_string());
        let counts = self.counts.entry((mod_id.into(), side)).or_default();
        let instance = self.instances.entry(key.clone()).or_default();
        let seen = match event.kind {
            EventKind::HookStarted { hook, raised_at, .. } => {
                counts.calls += 1;
                instance.begin(hook, raised_at, side, event);
                hook.name()
            }
            EventKind::HookFinished { hook, .. } => {
                return assert_eq!(instance.hook.take(), Some(hook), "{event}");
            }
            EventKind::Failed { is_final, cause, .. } => {
                assert!(
                    SCRIPTED_CAUSES.iter().any(|scripted| cause.to_string().contains(scripted)),
                    "{event}"
                );
                counts.failures += 1;
                self.instances.remove(&key);
                if is_final { "a half out" } else { "a restart" }
            }
            EventKind::Refused { .. } => {
                counts.refusals += 1;
                "a refusal"
            }
            EventKind::Shed { .. } => {
                counts.sheds += 1;
                "a shed"
            }
            EventKind::Log { text, .. } if instance.hear(text, event) => "a touch that ended",
            _ => return,
        };
        self.coverage.insert(seen);
    }
}

impl Instance {
    fn begin(&mut self, hook: Hook, raised_at: u64, side: Side, event: &Event<'_>) {
        assert_eq!(self.hook.replace(hook), None, "two hooks overlap: {event}");
        assert_eq!(
            hook == Hook::Init,
            !std::mem::replace(&mut self.has_begun, true),
            "`init` is not first, or not once: {event}"
        );
        assert!(raised_at <= event.tick, "{event}");
        match (hook, side) {
            (Hook::Init, _) => {}
            (Hook::Tick, _) => assert!(
                raised_at > std::mem::replace(&mut self.last_tick, raised_at),
                "a tick repeats: {event}"
            ),
            _ => {
                // A raise that was held while halves started joins its queue behind newer events of others.
                let queue = if side == Side::Server && hook != Hook::Signal {
                    "server"
                } else {
                    hook.name()
                };
                assert!(
                    self.last_raised.insert(queue, raised_at) <= Some(raised_at),
                    "events are out of order: {event}"
                );
            }
        }
    }

    /// Follows what the puppet traces, and gives whether that was the end of a touch.
    fn hear(&mut self, line: &str, event: &Event<'_>) -> bool {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["join", player] => {
                assert!(self.players.insert(player.into()), "a player joins twice: {event}")
            }
            ["leave", player, _] => {
                assert!(self.players.remove(player), "a stranger leaves: {event}")
            }
            ["contact", edge, _, "by", kind, who, ..] => {
                self.edge = Some((
                    edge == "started",
                    format!("{kind} {}", if kind == "player" { who } else { "" }),
                ));
            }
            ["instance", "->", "ok", instance] => {
                let (is_start, toucher) = self.edge.take().expect("the edge is traced first");
                let is_unique = !toucher.starts_with("entity");
                let open = self.touches.entry((instance.into(), toucher)).or_default();
                assert!(
                    if is_start { *open == 0 || !is_unique } else { *open > 0 },
                    "an edge has no partner: {event}"
                );
                *open = if is_start { *open + 1 } else { *open - 1 };
                return !is_start;
            }
            _ => {}
        }
        false
    }
}
