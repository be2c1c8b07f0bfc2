//! Finds the halves that pass a test and are unwell.

use std::collections::BTreeMap;
use std::fmt::Display;

use indicatif::BinaryBytes;
use pipit_core::{Event, EventKind, HalfReport, Hook, Level, PlayerId, Realm, Session};
use pipit_reference::Concern;
use serde::Serialize;

use super::warning::Warning;
use crate::author::console::counted;
use crate::author::problem::Problem;

/// Memory keeps growing if it has grown in so many ticks, of which one is in the test's second half.
const GROWTHS_MIN: u32 = 3;
/// More of a mod's line is cut from a warning.
const QUOTE_CHARS_MAX: usize = 300;

/// By mod and half.
#[derive(Default)]
pub(super) struct Health(BTreeMap<String, BTreeMap<&'static str, Notes>>);

#[derive(Default)]
struct Notes {
    /// The first occurrence of each kind, in words.
    firsts: BTreeMap<Concern, String>,
    error_lines: u64,
    /// Calls that would fail in Ironlark, by their words: the first tick, and how many.
    unportable: BTreeMap<String, (u64, u64)>,
    /// Each instance's call that is under way, and the tick at which it began.
    open: BTreeMap<Option<PlayerId>, (Hook, u64)>,
    growth: Growth,
}

/// That of a half's largest instance.
#[derive(Default)]
struct Growth {
    bytes: Option<u64>,
    gained_bytes: u64,
    times: u32,
    last_tick: u64,
}

/// One half, over all the players.
#[derive(Serialize)]
pub(super) struct HalfHealth {
    r#mod: String,
    half: &'static str,
    ticks_dropped: u64,
    refusals: u64,
    sheds: u64,
    error_lines: u64,
    unfinished_hooks: u64,
    /// 0 unless it keeps growing.
    memory_growth_bytes: u64,
}

impl Health {
    fn notes(&mut self, id: &str, half: &'static str) -> &mut Notes {
        if !self.0.contains_key(id) {
            self.0.insert(id.into(), BTreeMap::new());
        }
        self.0.get_mut(id).expect("it is there by now").entry(half).or_default()
    }

    pub(super) fn event(&mut self, event: &Event<'_>) {
        let (Some(id), tick) = (event.mod_id, event.tick) else { return };
        let notes = self.notes(id, event.realm.side().name());
        let player =
            if let Realm::Client { player, .. } = event.realm { Some(player) } else { None };
        match event.kind {
            EventKind::HookStarted { hook, .. } => _ = notes.open.insert(player, (hook, tick)),
            EventKind::HookFinished { .. } | EventKind::Failed { .. } => {
                _ = notes.open.remove(&player)
            }
            EventKind::Refused { call, message, .. } => {
                notes.first(Concern::Refusals, tick, format_args!(" was `{call}`: {message}"))
            }
            EventKind::Shed { .. } => {
                notes.first(Concern::Sheds, tick, format_args!(" {}", event.text()))
            }
            EventKind::Log { text, .. } if event.level == Level::Error => {
                notes.error_lines += 1;
                notes.first(Concern::ErrorLines, tick, format_args!(" was: {text}"));
            }
            EventKind::Unportable { .. } => {
                notes.unportable.entry(event.text().to_string()).or_insert((tick, 0)).1 += 1
            }
            _ => {}
        }
    }

    /// Looks at every machine's session after a step, for what has no event.
    pub(super) fn look(&mut self, sessions: &[&Session]) {
        let mut sizes = BTreeMap::<_, u64>::new();
        for session in sessions.iter().filter(|it| it.is_ready()) {
            for report in session.reports().iter().filter(|it| it.ticks_dropped > 0) {
                let notes = self.notes(&report.mod_id, report.side.name());
                let hook = notes.open.values().next().map(|it| format!(" came during {}", it.0));
                let cause = hook.unwrap_or(" came while it was behind".into());
                notes.first(Concern::DroppedTicks, session.now(), cause);
            }
            for (index, bytes) in session.guest_sizes() {
                let HalfReport { mod_id, side, .. } = &session.reports()[index];
                let most = sizes.entry((mod_id, side.name())).or_default();
                *most = bytes.max(*most);
            }
        }
        for ((id, half), bytes) in sizes {
            let (notes, now) = (self.notes(id, half), sessions[0].now());
            let growth = &mut notes.growth;
            if let Some(before) = growth.bytes.replace(bytes).filter(|&before| before < bytes) {
                growth.gained_bytes += bytes - before;
                (growth.times, growth.last_tick) = (growth.times + 1, now);
                notes.first(
                    Concern::GrowingMemory,
                    now,
                    format_args!(" was to {}", BinaryBytes(bytes)),
                );
            }
        }
    }

    /// `reports` cover every machine, and `host` is the session that the others have joined.
    pub(super) fn conclude(
        &mut self,
        host: &Session,
        reports: &[HalfReport],
    ) -> (Vec<HalfHealth>, Vec<Warning>) {
        let (mut halves, mut warnings) = (Vec::new(), Vec::new());
        for report in reports.iter().filter(|it| it.mod_id != crate::post::MOD_ID) {
            let (id, half) = (&report.mod_id, report.side.name());
            let notes = self.notes(id, half);
            notes.open.retain(|player, _| {
                player.is_none_or(|it| host.players().any(|here| here.0 == it))
            });
            if let Some((hook, tick)) = notes.open.values().copied().min_by_key(|it| it.1) {
                notes.first(Concern::UnfinishedHooks, tick, format_args!(" is {hook}"));
            }
            let Growth { gained_bytes, times, last_tick, .. } = notes.growth;
            let keeps_growing = times >= GROWTHS_MIN && 2 * last_tick >= host.now();
            let health = HalfHealth {
                r#mod: id.clone(),
                half,
                ticks_dropped: report.ticks_dropped,
                refusals: report.refusals,
                sheds: report.sheds,
                error_lines: notes.error_lines,
                unfinished_hooks: notes.open.len() as u64,
                memory_growth_bytes: if keeps_growing { gained_bytes } else { 0 },
            };
            let mut warn = |kind, count, text: String| {
                let warning = Warning::new(kind, Some(id), Problem::warning(text));
                warnings.push(Warning { half: Some(half), count, ..warning });
            };
            for (kind, count, words) in health.complaints().into_iter().filter(|it| it.1 > 0) {
                let first = notes.firsts.get(&kind).map_or("", String::as_str);
                warn(kind, count, format!("the {half} half of {id} {words}{first}"));
            }
            for (words, &(tick, count)) in &notes.unportable {
                warn(Concern::Ironlark, count, format!("at tick {tick}, {words}"));
            }
            halves.push(health);
        }
        (halves, warnings)
    }
}

impl Notes {
    fn first(&mut self, kind: Concern, tick: u64, words: impl Display) {
        self.firsts.entry(kind).or_insert_with(|| {
            format!("; the first, at tick {tick},{:.QUOTE_CHARS_MAX$}", words.to_string())
        });
    }
}

impl HalfHealth {
    pub(super) fn is_in_a_hook(&self) -> bool {
        self.unfinished_hooks > 0
    }

    fn complaints(&self) -> [(Concern, u64, String); 6] {
        let of = |kind, count: u64, verb, noun, rest| {
            (kind, count, format!("{verb} {}{rest}", counted(count as usize, noun)))
        };
        let bytes = self.memory_growth_bytes;
        [
            of(Concern::DroppedTicks, self.ticks_dropped, "dropped", "tick", ""),
            of(Concern::Refusals, self.refusals, "had", "call", " refused"),
            of(Concern::Sheds, self.sheds, "lost", "event", " to full queues"),
            of(Concern::ErrorLines, self.error_lines, "logged", "error", ""),
            of(Concern::UnfinishedHooks, self.unfinished_hooks, "has", "hook", " that never ended"),
            (
                Concern::GrowingMemory,
                bytes,
                format!("keeps taking more memory, {} in all", BinaryBytes(bytes)),
            ),
        ]
    }
}
