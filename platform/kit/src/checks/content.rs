//! Whether the platform's own files agree with themselves. The kit cannot know what they hold.

use alloc::{collections::BTreeSet, format, string::String, vec, vec::Vec};

use pipit_core::platform::{ContentError, EntryKind};

use super::*;
use crate::Verdict;

pub(super) const CHECKS: &[Check] = &[
    check("content.list", "a folder lists the bare names directly inside it", &[], list),
    check("content.size", "a file that is listed has a size", &[], size),
    check("content.missing", "a path with nothing at it gives `Missing`", &[], missing),
    check("content.read", "`read` fills all of its buffer", &[], read),
    check("content.offset", "`read` starts at its offset", &[], offset),
    check("content.lend", "`lend` gives the whole file that `read` gives", &[], lend),
];

/// Enough to meet a few mods, however large the content is.
const FOLDERS_MAX: usize = 64;
const FILES_MAX: usize = 32;
const SAMPLE_BYTES_MAX: u64 = 512;

fn files(bench: &mut Bench<'_>) -> Checked<Vec<String>> {
    let (mut folders, mut files) = (vec![String::from("workshop")], Vec::new());
    for _ in 0..FOLDERS_MAX {
        let Some(folder) = folders.pop() else { break };
        for (name, kind) in entries(bench, &folder)? {
            let is_bare = !matches!(&*name, "" | "." | "..") && !name.contains('/');
            let expected = "names with no `/`, and neither `.` nor `..`";
            bench.require(
                is_bare,
                format_args!("list {folder}"),
                expected,
                format_args!("`{name}`"),
            )?;
            let paths = if kind == EntryKind::File { &mut files } else { &mut folders };
            paths.push(format!("{folder}/{name}"));
        }
        files.truncate(FILES_MAX);
    }
    if files.is_empty() {
        Err(Verdict::Skipped("no file is listed under `workshop/`"))
    } else {
        Ok(files)
    }
}

fn entries(bench: &mut Bench<'_>, folder: &str) -> Checked<BTreeSet<(String, EntryKind)>> {
    let mut entries = BTreeSet::new();
    let listed = bench.services().content.list(folder, &mut |name, kind| {
        if entries.len() < FILES_MAX {
            entries.insert((name.into(), kind));
        }
    });
    match listed {
        Ok(()) => Ok(entries),
        Err(ContentError::Missing) if folder == "workshop" => Ok(entries),
        Err(cause) => Err(bench.fail(format_args!("list {folder}"), "its entries", cause)),
    }
}

/// Runs `each` on the path and size of the files that were found.
fn each_file(
    bench: &mut Bench<'_>,
    mut each: impl FnMut(&mut Bench<'_>, &str, u64) -> Checked,
) -> Checked {
    files(bench)?.iter().try_for_each(|path| {
        let bytes = bench.services().content.size(path);
        let asked = format_args!("get the size of {path}, which is listed as a file");
        let bytes = bytes.map_err(|cause| bench.fail(asked, "a size", cause))?;
        each(bench, path, bytes)
    })
}

/// Reads from `offset` to `end`, over a buffer that holds `filler`.
fn sample(
    bench: &mut Bench<'_>,
    path: &str,
    [offset, end]: [u64; 2],
    filler: u8,
) -> Checked<Vec<u8>> {
    let mut bytes = vec![filler; (end - offset) as usize];
    let outcome = bench.services().content.read(path, offset, &mut bytes);
    let asked = format_args!("read bytes {offset}..{end} of {path}, which are within its size");
    outcome.map(|()| bytes).map_err(|cause| bench.fail(asked, "those bytes", cause))
}

fn expect_same(
    bench: &Bench<'_>,
    asked: &str,
    offset: u64,
    expected: &[u8],
    got: &[u8],
) -> Checked {
    match (offset..).zip(expected.iter().zip(got)).find(|(_, (a, b))| a != b) {
        Some((at, (a, b))) => Err(bench.fail(
            asked,
            format_args!("{a:#04x} at byte {at}"),
            format_args!("{b:#04x} at byte {at}"),
        )),
        None => Ok(()),
    }
}

fn tail(bytes: u64) -> [u64; 2] {
    [bytes.saturating_sub(SAMPLE_BYTES_MAX), bytes]
}

fn list(bench: &mut Bench<'_>) -> Checked {
    files(bench).map(drop)
}

fn size(bench: &mut Bench<'_>) -> Checked {
    each_file(bench, |_, _, _| Ok(()))
}

fn missing(bench: &mut Bench<'_>) -> Checked {
    let path = "workshop/pipit-kit/no-such-mod/mod.toml";
    let got = bench.services().content.size(path);
    let asked = format_args!("get the size of {path}");
    bench.require(got == Err(ContentError::Missing), asked, "Err(Missing)", format_args!("{got:?}"))
}

fn read(bench: &mut Bench<'_>) -> Checked {
    each_file(bench, |bench, path, bytes| {
        let range = tail(bytes);
        let (first, second) = (sample(bench, path, range, 0)?, sample(bench, path, range, 0xff)?);
        let asked = format!("read the end of {path} over zeros, and again over 0xff");
        expect_same(bench, &asked, range[0], &first, &second)
    })
}

fn offset(bench: &mut Bench<'_>) -> Checked {
    each_file(bench, |bench, path, bytes| {
        let end = bytes.min(SAMPLE_BYTES_MAX);
        let from = end / 3;
        let (all, part) = (sample(bench, path, [0, end], 0)?, sample(bench, path, [from, end], 0)?);
        let asked = format!("read {path} from byte 0, and again from byte {from}");
        expect_same(bench, &asked, from, &all[from as usize..], &part)
    })
}

fn lend(bench: &mut Bench<'_>) -> Checked {
    let mut is_any_lent = false;
    each_file(bench, |bench, path, bytes| {
        let Some(lent) = bench.services().content.lend(path) else { return Ok(()) };
        let length = lent.len() as u64;
        let range = tail(length);
        let (lent, asked) = (lent[range[0] as usize..].to_vec(), format!("borrow {path}"));
        is_any_lent = true;
        let expected = format_args!("{bytes} bytes, its size");
        bench.require(length == bytes, &asked, expected, format_args!("{length} bytes"))?;
        let read = sample(bench, path, range, 0)?;
        expect_same(bench, &asked, range[0], &read, &lent)
    })?;
    is_any_lent.then_some(()).ok_or(Verdict::Skipped("the content lends no file"))
}
