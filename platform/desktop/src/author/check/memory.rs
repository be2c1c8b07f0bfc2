//! What each mod takes of a profile's memory.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use indicatif::BinaryBytes;
use pipit_core::{Limits, MemorySum, Session, Side};
use serde::Serialize;

use crate::author::console::HEADING;
use crate::author::problem::Problem;

#[derive(Serialize)]
pub(super) struct Memory {
    mods: BTreeMap<String, Share>,
    sum_bytes: u64,
    sum_bytes_max: u64,
    pool_bytes: u64,
    /// What the pool's block has besides, for the gaps between guests.
    gap_bytes: u64,
    guest_bytes_max: u64,
    #[serde(skip)]
    needed_bytes: u64,
    #[serde(skip)]
    seats: u64,
}

#[derive(Default, Serialize)]
struct Share {
    /// Its manifest, assets, compiled code and instances, with every seat taken.
    host_bytes: u64,
    /// What a guest's own memory takes of the pool before its `init`.
    server_guest_bytes: u64,
    client_guest_bytes: u64,
    /// What a half keeps of its stack, if that is cut.
    server_cut_stack_bytes: Option<u32>,
    client_cut_stack_bytes: Option<u32>,
}

impl Memory {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            mods: BTreeMap::new(),
            sum_bytes: 0,
            sum_bytes_max: limits.memory_bytes_max,
            pool_bytes: limits.pool_bytes,
            gap_bytes: 0,
            needed_bytes: 0,
            guest_bytes_max: 0,
            seats: limits.players_max.into(),
        }
    }

    /// Puts what one step of loading has added to the sum down to the mod that it was for.
    pub(super) fn book(&mut self, subject: Option<String>, sum: &MemorySum) {
        if let Some(share) = subject.map(|id| self.mods.entry(id).or_default()) {
            share.host_bytes += sum.total_bytes().saturating_sub(self.sum_bytes);
        }
        self.sum_bytes = sum.total_bytes();
        self.needed_bytes = sum.needed_bytes();
        self.gap_bytes = sum.parts().find(|it| it.0 == "gaps").map_or(0, |it| it.1);
    }

    pub(super) fn finish(&mut self, session: &Session) {
        // The content and the configuration can lower these.
        self.pool_bytes = session.limits().pool_bytes;
        self.guest_bytes_max = session.limits().half_memory_bytes_max;
        for half in session.reports() {
            let share = self.mods.entry(half.mod_id.clone()).or_default();
            let figures = (half.memory_bytes, half.cut_stack_bytes);
            match half.side {
                Side::Server => (share.server_guest_bytes, share.server_cut_stack_bytes) = figures,
                Side::Client => (share.client_guest_bytes, share.client_cut_stack_bytes) = figures,
            }
        }
    }

    pub(super) fn problems(&self) -> impl Iterator<Item = Problem> {
        let &Self { sum_bytes, sum_bytes_max, pool_bytes, seats, .. } = self;
        let guests =
            self.mods.values().map(|it| it.server_guest_bytes + seats * it.client_guest_bytes);
        let guest_bytes: u64 = guests.sum();
        let past_sum = (sum_bytes > sum_bytes_max).then(|| {
            if self.needed_bytes <= sum_bytes_max {
                return Problem::warning(format_args!(
                    "on a fixed heap the session needs {sum_bytes} bytes, and the profile has {sum_bytes_max}; make the largest half smaller"
                ));
            }
            Problem::error(format_args!(
                "the session needs {sum_bytes} bytes, and the profile has {sum_bytes_max}; enable fewer mods, or make them smaller"
            ))
        });
        let past_pool = (guest_bytes > pool_bytes).then(|| {
            Problem::warning(format_args!(
                "with all {seats} seats taken the guests start at {guest_bytes} bytes, and their pool has {pool_bytes}; enable fewer mods, or link them with small stacks as `pipit build --profile micro` does"
            ))
        });
        past_sum.into_iter().chain(past_pool)
    }
}

impl Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHARED: &str = "world and queues";
        let size = |bytes| if bytes == 0 { String::new() } else { BinaryBytes(bytes).to_string() };
        let width = self.mods.keys().map(String::len).fold(SHARED.len(), usize::max);
        let line = |name: &str, [host, share, server, client]: [String; 4]| {
            format!("{name:<width$} {host:>12} {share:>6} {server:>13} {client:>13}")
        };
        let titles = ["host", "share", "server guest", "client guest"].map(String::from);
        writeln!(f, "{HEADING}{}{HEADING:#}", line("mod", titles))?;

        let of_mods: u64 = self.mods.values().map(|share| share.host_bytes).sum();
        let shared = self.sum_bytes.saturating_sub(of_mods + self.pool_bytes + self.gap_bytes);
        let mods = self.mods.iter().map(|(id, it)| {
            (id.as_str(), it.host_bytes, it.server_guest_bytes, it.client_guest_bytes)
        });
        let rest = [
            (SHARED, shared),
            ("pool for guests", self.pool_bytes),
            ("gaps in the pool", self.gap_bytes),
            ("in all", self.sum_bytes),
        ];
        for (name, host, server, client) in mods.chain(rest.map(|(name, host)| (name, host, 0, 0)))
        {
            let share = format!("{:.1}%", 100.0 * host as f64 / self.sum_bytes_max as f64);
            writeln!(
                f,
                "{}",
                line(name, [size(host), share, size(server), size(client)]).trim_end()
            )?;
        }
        for (id, it) in &self.mods {
            let halves = [
                (Side::Server, it.server_cut_stack_bytes),
                (Side::Client, it.client_cut_stack_bytes),
            ]
            .into_iter();
            let cuts: Vec<_> = halves
                .filter_map(|(side, bytes)| {
                    Some(format!("{} in its {side} half", size(bytes?.into())))
                })
                .collect();
            if !cuts.is_empty() {
                writeln!(f, "to fit, the stack of {id} is cut to {}", cuts.join(" and "))?;
            }
        }
        let (all, guest) = (size(self.sum_bytes_max), size(self.guest_bytes_max));
        write!(f, "the profile has {all} in all, and one guest may grow to {guest}")
    }
}
