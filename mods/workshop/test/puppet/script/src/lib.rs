//! The puppet's script, and the commands that both halves have.
#![cfg(target_arch = "wasm32")]

mod commands;
mod misbehave;
mod words;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hint::black_box;

pub use commands::{Outcome, done, id_of, run_common, say};
pub use ironlark::bindings::server::ironlark::host;
pub use words::{Words, shorten};

const MARKER: &[u8] = b"# puppet script\n";

/// A test finds this by its first line, and writes over the spaces after it.
static SCRIPT: [u8; 8192] = {
    let mut script = [b' '; _];
    script.split_at_mut(MARKER.len()).0.copy_from_slice(MARKER);
    script
};

struct Line {
    hook: &'static str,
    filter: Option<&'static str>,
    only_match: Option<u32>,
    commands: &'static str,
}

thread_local! {
    static LINES: Vec<Line> = str::from_utf8(black_box(&SCRIPT)).unwrap().trim_end().lines().filter_map(parse).collect();
    static MATCHES: RefCell<BTreeMap<usize, u32>> = RefCell::default();
}

fn parse(line: &'static str) -> Option<Line> {
    let (trigger, commands) = line.split_once(": ")?;
    let trigger = trigger.trim();
    let (trigger, only_match) =
        match trigger.rsplit_once('/').map(|(rest, count)| (rest, count.parse())) {
            Some((rest, Ok(count))) => (rest, Some(count)),
            _ => (trigger, None),
        };
    let (hook, filter) =
        trigger.split_once('@').map_or((trigger, None), |(hook, filter)| (hook, Some(filter)));
    Some(Line { hook, filter, only_match, commands })
}

/// One call of a hook, as the script sees it.
pub struct Occasion<'a> {
    /// The trigger's word.
    pub hook: &'static str,
    /// `None` for `init`.
    pub context: Option<host::types::Context>,
    /// What `$player` stands for.
    pub player: Option<u64>,
    /// Whether what follows a trigger's `@` picks this call.
    pub matches: &'a dyn Fn(&str) -> bool,
    /// What `trace` logs after the hook's word.
    pub describe: &'a dyn Fn() -> String,
}

impl Occasion<'_> {
    /// A call that no `@` picks, and that has nothing to describe.
    pub fn plain(hook: &'static str, context: Option<host::types::Context>) -> Self {
        Self { hook, context, player: None, matches: &|_| false, describe: &String::new }
    }

    /// Runs the commands of each line that this call triggers.
    pub async fn perform(&self, mut run: impl AsyncFnMut(&str, &mut Words<'_>) -> Option<Outcome>) {
        for commands in LINES.with(|lines| self.triggered(lines)) {
            for written in commands.split(';').map(str::trim).filter(|command| !command.is_empty())
            {
                self.perform_one(written, &mut run).await;
            }
        }
    }

    fn triggered(&self, lines: &[Line]) -> Vec<&'static str> {
        let is_due = |&(index, line): &(usize, &Line)| {
            line.hook == self.hook
                && line.filter.is_none_or(self.matches)
                && line.only_match.is_none_or(|only| {
                    only == MATCHES.with_borrow_mut(|counts| {
                        *counts.entry(index).and_modify(|count| *count += 1).or_insert(1)
                    })
                })
        };
        lines.iter().enumerate().filter(is_due).map(|(_, line)| line.commands).collect()
    }

    async fn perform_one(
        &self,
        written: &str,
        run: &mut impl AsyncFnMut(&str, &mut Words<'_>) -> Option<Outcome>,
    ) {
        let command = written.trim_start_matches('-');
        let repeat = command.strip_prefix('x').and_then(|rest| rest.split_once(' '));
        let repeat = repeat.and_then(|(times, rest)| Some((times.parse::<u32>().ok()?, rest)));
        let (times, command) = repeat.unwrap_or((1, command));

        let (mut successes, mut value, mut error) = (0, None, None);
        for index in 0..times {
            let mut words = Words::new(command, index, self.player);
            let name = words.raw();
            let outcome = match run(name, &mut words).await {
                None => run_common(name, &mut words, self).await,
                Some(outcome) => outcome,
            };
            match outcome {
                Ok(reported) => (successes, value) = (successes + 1, reported),
                Err(first) => error = error.or(Some(first)),
            }
        }
        let error = error.map(|error| format!("error {} {}", error.code, error.message));
        let report = match (error, value) {
            (Some(error), _) if repeat.is_some() => format!("{successes} ok, {error}"),
            (Some(error), _) => error,
            (None, Some(_)) if written.starts_with('-') => return,
            (None, Some(_)) if repeat.is_some() => format!("{successes} ok"),
            (None, Some(value)) => format!("ok {value}"),
            (None, None) => return,
        };
        say(format!("{} -> {report}", written.trim_start_matches('-')).trim_end());
    }
}

/// The tick hook of either half.
pub async fn on_tick(
    context: host::types::Context,
    dt: f32,
    run: impl AsyncFnMut(&str, &mut Words<'_>) -> Option<Outcome>,
) {
    let matches = &|filter: &str| filter.parse() == Ok(context.raised_at);
    let describe = &|| format!("{} dt={dt:.4}", context.raised_at);
    Occasion { matches, describe, ..Occasion::plain("tick", Some(context)) }.perform(run).await;
}

/// The signal hook of either half.
pub async fn on_signal(
    context: host::types::Context,
    signal: u32,
    source: u32,
    payload: &[u8],
    run: impl AsyncFnMut(&str, &mut Words<'_>) -> Option<Outcome>,
) {
    let matches = &|filter: &str| host::resolve::signal(filter).is_ok_and(|id| id == signal);
    let describe = &|| format!("{signal} from {source}: {}", shorten(payload));
    Occasion { matches, describe, ..Occasion::plain("signal", Some(context)) }.perform(run).await;
}
