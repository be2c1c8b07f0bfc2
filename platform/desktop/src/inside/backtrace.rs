//! A guest's stack, as text and as JSON.

use std::env;
use std::fmt::{self, Display};

use pipit_core::Escaped;
use serde::Serialize;

use super::follower::{Cause, Stop};
use super::symbols::Frame;
use crate::author::console::{ASIDE, HEADING};

/// The longest circle of calls that is shown once, with a count.
const CIRCLE_SITES_MAX: usize = 16;
/// Of a longer stack, the middle is left out.
const ENTRIES_MAX: usize = 256;

#[derive(PartialEq, Serialize)]
pub(crate) struct Backtrace {
    r#mod: String,
    half: &'static str,
    hook: Option<&'static str>,
    cause: Cause,
    /// From the innermost.
    frames: Vec<Entry>,
    /// Why the frames have no lines, if they have none.
    note: Option<String>,
}

#[derive(PartialEq, Serialize)]
#[serde(untagged)]
enum Entry {
    Frame(Frame),
    /// So many of the frames before it come again, so often.
    Circle {
        repeated: usize,
        times: usize,
    },
    Gap {
        left_out: usize,
    },
}

impl Backtrace {
    pub(super) fn of(Stop { half, hook, cause, sites }: &Stop) -> Self {
        let sites = Vec::from_iter(sites.iter().rev().copied());
        let (mut frames, mut rest) = (Vec::new(), &sites[..]);
        let note = half.with_symbols(|symbols| {
            frames.extend(rest.first().and_then(|&site| symbols.import_at(site)).map(Entry::Frame));
            while !rest.is_empty() {
                let (length, times) = circle(rest);
                let before = frames.len();
                for &site in &rest[..length] {
                    frames.extend(symbols.frames(site).iter().cloned().map(Entry::Frame));
                }
                if times > 1 {
                    frames
                        .push(Entry::Circle { repeated: frames.len() - before, times: times - 1 });
                }
                rest = &rest[length * times..];
            }
            symbols.lack.clone()
        });
        if let Some(left_out @ 2..) = frames.len().checked_sub(ENTRIES_MAX) {
            frames.splice(ENTRIES_MAX / 2..ENTRIES_MAX / 2 + left_out, [Entry::Gap { left_out }]);
        }
        let (r#mod, half) = (half.mod_id.clone(), half.side.name());
        Self { r#mod, half, hook: *hook, cause: *cause, frames, note }
    }

    pub(crate) fn is_of_unfinished_hook(&self) -> bool {
        self.cause == Cause::Unfinished
    }

    /// Whether a frame of another's code is worth a line: it is the innermost, or the mod's own code calls it.
    fn is_shown(&self, index: usize) -> bool {
        let is_own = |index| matches!(self.frames.get(index), Some(Entry::Frame(it)) if it.is_own);
        index == 0
            || is_own(index)
            || is_own(index + 1)
            || !matches!(self.frames[index], Entry::Frame(_))
    }
}

/// The shortest run of sites at the start that comes at least three times in a row, and how often. Or else one site, once.
fn circle(sites: &[u32]) -> (usize, usize) {
    let times = |length| sites.chunks(length).take_while(|it| *it == &sites[..length]).count();
    let mut circles = (1..=CIRCLE_SITES_MAX.min(sites.len())).map(|length| (length, times(length)));
    circles.find(|&(_, times)| times >= 3).unwrap_or((1, 1))
}

impl Display for Backtrace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (id, half, hook) = (Escaped(&self.r#mod), self.half, self.hook.unwrap_or("no hook"));
        match self.cause {
            Cause::Failed => write!(f, "the {half} half of {id} failed here, in {hook}:"),
            Cause::Budget => {
                write!(f, "the {half} half of {id} passed its budget here, in {hook}:")
            }
            Cause::Unfinished => write!(f, "the {half} half of {id} is still here, in {hook}:"),
        }?;
        if self.frames.is_empty() {
            return f.write_str("\n    before any of its code had run");
        }
        let is_folded = self.frames.iter().any(|it| matches!(it, Entry::Frame(it) if it.is_own))
            && env::var_os("RUST_BACKTRACE").is_none_or(|value| value != "full");
        let indices = Vec::from_iter(0..self.frames.len());
        for run in indices.chunk_by(|&a, &b| is_folded && !self.is_shown(a) && !self.is_shown(b)) {
            match run {
                &[index] => write!(f, "\n{}", self.frames[index]),
                _ => write!(f, "\n    {ASIDE}({} frames of libraries){ASIDE:#}", run.len()),
            }?;
        }
        self.note.iter().try_for_each(|note| write!(f, "\n    {ASIDE}({}){ASIDE:#}", Escaped(note)))
    }
}

impl Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Frame(frame) if frame.is_own => write!(f, "  > {HEADING}{frame}{HEADING:#}"),
            Self::Frame(frame) => write!(f, "    {frame}"),
            Self::Circle { repeated: 1, times } => write!(f, "    (that frame {times} more times)"),
            Self::Circle { repeated, times } => {
                write!(f, "    (those {repeated} frames {times} more times)")
            }
            Self::Gap { left_out } => write!(f, "    ({left_out} more frames)"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::circle;

    #[test]
    fn a_circle_is_the_shortest_run_that_comes_three_times() {
        assert_eq!(circle(&[1, 1, 1, 1, 2]), (1, 4));
        assert_eq!(circle(&[1, 1, 2, 1, 1, 2, 1, 1, 2, 1]), (3, 3));
        assert_eq!(circle(&[1, 2, 1, 2, 3]), (1, 1));
    }
}
