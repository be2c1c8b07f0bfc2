//! Looks code up in a module's DWARF.

use std::collections::HashMap;
use std::sync::Arc;

use addr2line::Context;
use gimli::{EndianArcSlice, LittleEndian, Reader as _, Section as _};

use super::demangled;

/// Of a module's debug sections together.
pub(super) const BYTES_MAX: u32 = 64 << 20;
/// How deeply entries nest. `addr2line` recurses on those of inlined functions.
const DEPTH_MAX: isize = 128;
/// The bytes that reading may look at. Entries can share a table, which is then read for each.
const WORK_MAX: usize = 4 * BYTES_MAX as usize;
/// What one entry of a table counts as.
const WORK_PER_ENTRY: usize = 16;

type Reader = EndianArcSlice<LittleEndian>;

pub(super) struct Dwarf(Context<Reader>);

/// A function, and the place in its source that some code comes from.
pub(super) struct Place {
    pub(super) function: Option<Arc<str>>,
    pub(super) file: Option<String>,
    pub(super) line: Option<u32>,
    pub(super) column: Option<u32>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Unreadable {
    #[error("they are past the limit of {BYTES_MAX} bytes")]
    TooLarge,
    #[error("their entries nest deeper than the limit of {DEPTH_MAX}")]
    TooDeep,
    #[error("{0}")]
    Damaged(#[from] gimli::Error),
}

impl Dwarf {
    /// Gives `None` if there are no sections.
    pub(super) fn read(sections: HashMap<String, Arc<[u8]>>) -> Result<Option<Self>, Unreadable> {
        match sections.values().map(|section| section.len()).sum::<usize>() {
            0 => return Ok(None),
            bytes if bytes > BYTES_MAX as usize => return Err(Unreadable::TooLarge),
            _ => {}
        }
        let dwarf = gimli::Dwarf::load(|id| {
            let section = sections.get(id.name()).cloned().unwrap_or_default();
            Ok::<_, gimli::Error>(Reader::new(section, LittleEndian))
        })?;
        weigh(&dwarf)?;
        Ok(Some(Self(Context::from_dwarf(dwarf)?)))
    }

    /// From the innermost of the functions that were inlined there.
    pub(super) fn places(&self, address: u32) -> Vec<Place> {
        let Ok(mut frames) = self.0.find_frames(address.into()).skip_all_loads() else {
            return Vec::new();
        };
        let frames = std::iter::from_fn(|| frames.next().ok()?).map(|frame| {
            let (name, at) = (frame.function.as_ref(), frame.location.as_ref());
            // Code that the compiler has merged from several lines has line 0.
            let line = at.and_then(|at| at.line).filter(|&line| line > 0);
            Place {
                function: name.and_then(|name| Some(demangled(&name.raw_name().ok()?))),
                file: at.and_then(|at| at.file).map(String::from),
                line,
                column: line.and(at.and_then(|at| at.column)).filter(|&column| column > 0),
            }
        });
        frames.collect()
    }
}

/// Walks all that a lookup may, so that a small file cannot ask for unbounded time, memory or stack.
fn weigh(dwarf: &gimli::Dwarf<Reader>) -> Result<(), Unreadable> {
    let mut work_left = WORK_MAX;
    let mut spend = |work: usize| {
        work_left.checked_sub(work).map(|left| work_left = left).ok_or(Unreadable::TooLarge)
    };
    let mut headers = dwarf.units();
    while let Some(header) = headers.next()? {
        spend(dwarf.debug_abbrev.reader().len() + WORK_PER_ENTRY)?;
        let unit = dwarf.unit(header)?;
        let length_of = |value| match dwarf.attr_string(&unit, value) {
            // Each lookup would search all of the section for the end of this string.
            Err(cause @ gimli::Error::UnexpectedEof(_)) => Err(cause),
            text => Ok(text.map_or(0, |text| text.len())),
        };
        if let Some(program) = unit.line_program.as_ref().map(|program| program.header()) {
            spend(program.unit_length().saturating_mul(WORK_PER_ENTRY))?;
            let folder = unit.comp_dir.as_ref().map_or(0, |folder| folder.len());
            for file in program.file_names() {
                let inner = file.directory(program).map_or(Ok(0), length_of)?;
                spend(folder + inner + length_of(file.path_name())?)?;
            }
        }
        let mut entries = unit.entries();
        while let Some(entry) = entries.next_dfs()? {
            if entry.depth() > DEPTH_MAX {
                return Err(Unreadable::TooDeep);
            }
            for attribute in entry.attrs() {
                spend(1 + length_of(attribute.value())?)?;
                // Raw, since a lookup also passes over the ranges that are empty.
                if let Ok(Some(list)) = dwarf.attr_ranges_offset(&unit, attribute.value())
                    && let Ok(mut ranges) = dwarf.raw_ranges(&unit, list)
                {
                    while let Ok(Some(_)) = ranges.next() {
                        spend(WORK_PER_ENTRY)?;
                    }
                }
            }
        }
    }
    Ok(())
}
