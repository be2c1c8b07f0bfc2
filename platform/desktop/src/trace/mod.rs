//! `--trace`: the session's events as a timeline, with a track for each half.
//!
//! Its clock is the game's, so the same session always gives the same file. A tick starts at its own
//! time, and a step's whole budget of fuel is as wide as the tick.

mod file;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use pipit_core::{Backlog, Diagnostic, Escaped, Event, EventKind, Hook, Level, Limits, Realm};
use serde_json::json;

use crate::heap;
use crate::payloads::Payloads;
use file::{Phase, Row, TraceFile};

pub(crate) struct Trace {
    file: TraceFile,
    tick_rate: u64,
    fuel_per_second: u64,
    /// By player, with 0 for the server, and then by mod.
    realms: BTreeMap<u64, BTreeMap<String, Track>>,
    tracks_made: u64,
}

struct Track {
    row: Row,
    call: Option<Call>,
    backlog: Backlog,
}

struct Call {
    hook: Hook,
    fuel: u64,
    /// The slice inside it that is open while it does not run.
    pause: Option<&'static str>,
}

impl Trace {
    pub(crate) fn create(path: Option<&Path>, limits: &Limits) -> Result<Option<Self>, Diagnostic> {
        // A recording can claim any limits.
        let tick_rate = u64::from(limits.tick_rate.max(1));
        Ok(path.map(TraceFile::create).transpose()?.map(|file| Self {
            file,
            tick_rate,
            fuel_per_second: limits.step_fuel.max(1).saturating_mul(tick_rate),
            realms: BTreeMap::new(),
            tracks_made: 0,
        }))
    }

    /// Gives up an earlier trace now, so that a crash leaves this one.
    pub(crate) fn keep(&mut self) -> Result<(), Diagnostic> {
        self.file.draft.keep()
    }

    pub(crate) fn finish(mut self) -> Result<(), Diagnostic> {
        for track in self.realms.values_mut().flat_map(BTreeMap::values_mut) {
            track.end_call(&mut self.file, "unfinished");
        }
        self.file.finish()
    }

    pub(crate) fn event(&mut self, event: &Event<'_>, payloads: &Payloads) {
        heap::uncounted(|| self.draw(event, &payloads.text(event)));
    }

    fn draw(&mut self, event: &Event<'_>, text: &dyn Display) {
        let file = &mut self.file;
        file.micros = file.micros.max(event.tick * 1_000_000 / self.tick_rate);
        if let EventKind::Left { player, .. } = event.kind {
            let gone = self.realms.remove(&player.0).into_iter().flat_map(BTreeMap::into_values);
            gone.for_each(|mut track| track.end_call(file, "unfinished"));
        }
        let player = if let Realm::Client { player, .. } = event.realm { player.0 } else { 0 };
        let name = event.mod_id.unwrap_or("host");
        let track =
            self.realms.entry(player).or_default().entry(name.into()).or_insert_with(|| {
                self.tracks_made += 1;
                // Viewers take a thread with a process's number to be part of it.
                let row = Row { pid: 2 * player + 1, tid: 2 * self.tracks_made };
                file.name(row, event.realm, name);
                Track { row, call: None, backlog: Backlog::default() }
            });

        match event.kind {
            EventKind::HookStarted { hook, raised_at, .. } => {
                let args = json!({ "tick": event.tick, "raised_at": raised_at });
                file.add(Phase::Begin, track.row, &hook, args);
                track.call = Some(Call { hook, fuel: 0, pause: None });
            }
            EventKind::HookPaused { fuel, is_waiting, .. } => {
                track.run_to(file, fuel, self.fuel_per_second);
                track.pause(file, if is_waiting { "waiting" } else { "out of fuel" });
            }
            EventKind::HookFinished { fuel, .. } => {
                track.run_to(file, fuel, self.fuel_per_second);
                track.end_call(file, "finished");
            }
            EventKind::Queued { backlog, .. } => track.count(file, name, backlog),
            // Past a few a second these are of the lowest level, and a trace wants them all.
            EventKind::Shed { .. } | EventKind::Refused { .. } => track.mark(file, event, text),
            EventKind::Failed { .. } => {
                track.mark(file, event, text);
                track.end_call(file, "failed");
            }
            EventKind::Log { .. } => track.mark(file, event, text),
            _ if event.level >= Level::Debug => track.mark(file, event, text),
            _ => {}
        }
    }
}

impl Track {
    /// Halves take turns, so what a call has used since it was last heard of was used just now.
    fn run_to(&mut self, file: &mut TraceFile, fuel: u64, fuel_per_second: u64) {
        if let Some(call) = self.call.as_mut().filter(|call| fuel > call.fuel) {
            call.resume(file, self.row);
            file.micros += ((fuel - call.fuel) * 1_000_000).div_ceil(fuel_per_second);
            call.fuel = fuel;
        }
    }

    fn pause(&mut self, file: &mut TraceFile, why: &'static str) {
        if let Some(call) = self.call.as_mut().filter(|call| call.pause != Some(why)) {
            call.resume(file, self.row);
            file.add(Phase::Begin, self.row, &why, json!({}));
            call.pause = Some(why);
        }
    }

    fn end_call(&mut self, file: &mut TraceFile, outcome: &str) {
        if let Some(mut call) = self.call.take() {
            call.resume(file, self.row);
            let args = json!({ "fuel": call.fuel, "outcome": outcome });
            file.add(Phase::End, self.row, &call.hook, args);
        }
    }

    fn count(&mut self, file: &mut TraceFile, name: &str, backlog: Backlog) {
        let depths = |Backlog { signals, requests, roster, world, inputs, .. }| {
            [
                ("signals", signals),
                ("requests", requests),
                ("joins and leaves", roster),
                ("presses and touches", world),
                ("input edges", inputs),
            ]
        };
        for ((queue, depth), (_, before)) in depths(backlog).into_iter().zip(depths(self.backlog)) {
            if depth != before {
                file.add(Phase::Counter, self.row, &name, json!({ queue: depth }));
            }
        }
        self.backlog = backlog;
    }

    fn mark(&self, file: &mut TraceFile, event: &Event<'_>, text: &dyn Display) {
        let args =
            json!({ "tick": event.tick, "level": event.level.name(), "by": event.speaker() });
        file.add(Phase::Instant, self.row, &Escaped(text), args);
    }
}

impl Call {
    fn resume(&mut self, file: &mut TraceFile, row: Row) {
        if let Some(why) = self.pause.take() {
            file.add(Phase::End, row, &why, json!({}));
        }
    }
}
