//! A memory as the runs of bytes in which it differs from a new one.

use core::ops::Range;

use crate::fit::Patch;
use crate::save::{Flaw, Got, Reader, Writer};

/// Zeroes are looked for in words of this size.
const WORD_BYTES: usize = size_of::<u128>();

/// Without `data`, it is held against zeroes alone.
pub(super) fn save(memory: &[u8], data: Option<&[Patch]>, to: &mut Writer<'_>) {
    to.put(data.is_some());
    let mut end = 0;
    let mut write = |run: Range<usize>| {
        to.put(Some((run.start - end, &memory[run.clone()])));
        end = run.end;
    };
    let mut looked_at = 0;
    for patch in data.unwrap_or_default() {
        let range = patch.address as usize..patch.address as usize + usize::from(patch.length);
        each_run(memory, looked_at..range.start, &mut write);
        looked_at = range.end;
        if !patch.is_still(&memory[range.clone()]) {
            write(range);
        }
    }
    each_run(memory, looked_at..memory.len(), &mut write);
    to.put(false);
}

/// `memory` holds its data, and zeroes.
pub(super) fn restore<K>(mut memory: &mut [u8], from: &mut Reader<'_, K>) -> Got {
    if !from.get::<bool>()? {
        memory.fill(0);
    }
    while let Some(gap) = from.get()? {
        let run = from.bytes()?;
        let place = memory.split_off_mut(..gap).and_then(|_| memory.split_off_mut(..run.len()));
        place.ok_or(Flaw::Unsound)?.copy_from_slice(run);
    }
    Ok(())
}

/// Visits each run of words in a range that are not zero.
fn each_run(memory: &[u8], range: Range<usize>, visit: &mut dyn FnMut(Range<usize>)) {
    let (words, tail) = memory[range.clone()].as_chunks::<WORD_BYTES>();
    let is_used = |word: &[u8; WORD_BYTES]| u128::from_ne_bytes(*word) != 0;
    let (address, mut next) = (|word| range.start + word * WORD_BYTES, 0);
    while let Some(first) = words[next..].iter().position(is_used).map(|it| next + it) {
        next = first + words[first..].iter().take_while(|it| is_used(it)).count();
        visit(address(first)..address(next));
    }
    if tail.iter().any(|&byte| byte != 0) {
        visit(address(words.len())..range.end);
    }
}
