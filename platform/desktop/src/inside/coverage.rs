//! How often each line of the mods' own sources ran, as LCOV and as a table.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Display};
use std::path::PathBuf;
use std::sync::Arc;

use pipit_core::Escaped;
use serde::Serialize;

use super::{Half, lock, percent};
use crate::author::console::note;

/// How each LCOV file that is written here starts.
pub(super) const OPENING: &str = "TN:\n";

/// By each file's path from its content root.
pub(super) struct Lines(BTreeMap<Arc<str>, Source>);

struct Source {
    path: PathBuf,
    /// Of each line that has code.
    runs: BTreeMap<u32, u64>,
}

#[derive(Serialize)]
pub(super) struct Covered {
    path: Arc<str>,
    /// Those that have code.
    lines: u64,
    lines_run: u64,
}

impl Lines {
    pub(super) fn of(halves: &[Arc<Half>]) -> Self {
        let mut lines = Self(BTreeMap::new());
        halves.iter().for_each(|half| lines.add(half));
        lines
    }

    /// A line has run as often as the busiest block that has a part of it, in each half that it is in.
    fn add(&mut self, half: &Half) {
        let mut by_block = HashMap::<u32, u64>::new();
        for (&block, runs) in lock(&half.tree).nodes.iter().flat_map(|node| &node.runs) {
            *by_block.entry(block).or_default() += runs;
        }
        half.with_symbols(|symbols| {
            if let Some(lack) = &symbols.lack {
                let (side, id, lack) = (half.side, Escaped(&half.mod_id), Escaped(lack));
                return note(format_args!("the {side} half of {id} has no coverage: {lack}"));
            }
            let (mut by_line, mut runs) = (BTreeMap::<_, u64>::new(), 0);
            for step in symbols.all_steps() {
                if step.starts_block {
                    runs = by_block.get(&step.site).copied().unwrap_or(0);
                }
                // An `end` or an `unreachable` is given the line of whatever came before it.
                let frames = if step.price > 0 { symbols.frames(step.site) } else { continue };
                for frame in frames.iter().filter(|frame| frame.is_own) {
                    if let Some(line) = frame.file.clone().zip(frame.line) {
                        let most = by_line.entry(line).or_default();
                        *most = runs.max(*most);
                    }
                }
            }
            for ((file, line), runs) in by_line {
                let new = Source { path: symbols.root().join(&*file), runs: BTreeMap::new() };
                *self.0.entry(file).or_insert(new).runs.entry(line).or_default() += runs;
            }
        });
    }

    pub(super) fn by_file(&self) -> Vec<Covered> {
        let covered = |(path, source): (&Arc<str>, &Source)| Covered {
            path: path.clone(),
            lines: source.runs.len() as u64,
            lines_run: source.lines_run(),
        };
        self.0.iter().map(covered).collect()
    }
}

impl Source {
    fn lines_run(&self) -> u64 {
        self.runs.values().filter(|&&runs| runs > 0).count() as u64
    }
}

/// As LCOV.
impl Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(OPENING)?;
        for source in self.0.values() {
            writeln!(f, "SF:{}", Escaped(plain_path(&source.path.to_string_lossy())))?;
            source.runs.iter().try_for_each(|(line, runs)| writeln!(f, "DA:{line},{runs}"))?;
            writeln!(f, "LF:{}\nLH:{}\nend_of_record", source.runs.len(), source.lines_run())?;
        }
        Ok(())
    }
}

/// Windows resolves a path to `\\?\C:\…`, which readers of LCOV do not match with their files.
fn plain_path(path: &str) -> &str {
    path.strip_prefix(r"\\?\").filter(|rest| rest.get(1..2) == Some(":")).unwrap_or(path)
}

pub(super) fn write_table(f: &mut fmt::Formatter<'_>, files: &[Covered]) -> fmt::Result {
    let (run, all) = files.iter().fold((0, 0), |sum, it| (sum.0 + it.lines_run, sum.1 + it.lines));
    writeln!(f, "{run} of {all} lines ran, or {}", percent(run, all))?;
    files.iter().try_for_each(|Covered { path, lines, lines_run }| {
        let count = format!("{lines_run}/{lines}");
        writeln!(f, "  {:>6} {count:>9}  {}", percent(*lines_run, *lines), Escaped(path))
    })
}

#[cfg(test)]
mod tests {
    use super::plain_path;

    #[test]
    fn a_path_on_a_drive_is_written_as_people_do() {
        assert_eq!(plain_path(r"\\?\C:\game\lib.rs"), r"C:\game\lib.rs");
        assert_eq!(plain_path(r"\\?\UNC\nas\lib.rs"), r"\\?\UNC\nas\lib.rs");
    }
}
