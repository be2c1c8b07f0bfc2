//! A journal that keeps only the last stretch of play.

use core::ops::Range;

use super::journal::{Journal, RECORDING_END};

/// A [`Journal`] of a fixed size, which holds the last stretch of play for a crash report.
///
/// Offer it like any journal, from a loader's first step on. The session writes a save into it now and
/// then, and the oldest bytes make way. It is for a session that neither hosts nor joins.
///
/// ```
/// use pipit_core::platform::{FlightRecorder, Platform};
///
/// fn frame(session: &mut pipit_core::Session, platform: &mut dyn Platform, recorder: &mut FlightRecorder<&mut [u8]>) {
///     let failures = |session: &pipit_core::Session| session.reports().iter().map(|it| it.failures).sum::<u64>();
///     let (before, fuel) = (failures(session), session.limits().step_fuel);
///     session.step(&mut platform.services().with_journal(recorder), fuel);
///     if failures(session) > before {
///         recorder.write_out(&mut |bytes| { /* append them to the report */ });
///     }
/// }
/// ```
pub struct FlightRecorder<B> {
    buffer: B,
    ring: Ring,
}

/// The books of a buffer. What a load has said stays at its front, and the rest is a ring.
pub struct Ring {
    capacity: u64,
    /// All the bytes that have come. Every place here counts as this does.
    written: u64,
    /// Once the first save has begun.
    front: Option<u64>,
    /// Where the last two saves are, the older first.
    saves: [Option<Range<u64>>; 2],
}

impl<B: AsRef<[u8]> + AsMut<[u8]>> FlightRecorder<B> {
    /// A recorder for one session. The buffer should be at least four times as long as a save.
    pub fn new(buffer: B) -> Self {
        let capacity = buffer.as_ref().len() as u64;
        Self { buffer, ring: Ring { capacity, written: 0, front: None, saves: [None, None] } }
    }

    /// Writes what it holds as a recording, in a few pieces, and goes on holding it.
    ///
    /// Gives `false`, and writes nothing, if it holds no save to start from: the buffer is too small,
    /// the session cannot be saved, or some call has been open since before its oldest byte.
    pub fn write_out(&self, out: &mut dyn FnMut(&[u8])) -> bool {
        let Ring { written, front, saves, .. } = &self.ring;
        let is_held = |start: &u64| written - start <= self.ring.length();
        let oldest = saves.iter().flatten().map(|save| save.start).find(is_held);
        let (Some(start), &Some(front)) = (oldest, front) else { return false };
        let (front, ring) = self.buffer.as_ref().split_at(front as usize);
        let (wrapped, first) = ring.split_at(self.ring.offset(start) - front.len());
        let count = (written - start) as usize;
        let pieces = [
            front,
            &first[..count.min(first.len())],
            &wrapped[..count.saturating_sub(first.len())],
            RECORDING_END,
        ];
        pieces.into_iter().filter(|it| !it.is_empty()).for_each(out);
        true
    }
}

impl<B: AsMut<[u8]>> Journal for FlightRecorder<B> {
    fn write(&mut self, mut bytes: &[u8]) {
        let ring = &mut self.ring;
        while !bytes.is_empty() {
            let free =
                self.buffer.as_mut().get_mut(ring.offset(ring.written)..).unwrap_or_default();
            let count = if free.is_empty() { bytes.len() } else { bytes.len().min(free.len()) };
            free.iter_mut().zip(bytes).for_each(|(to, byte)| *to = *byte);
            (ring.written, bytes) = (ring.written + count as u64, &bytes[count..]);
        }
    }

    fn ring(&mut self) -> Option<&mut Ring> {
        Some(&mut self.ring)
    }
}

impl Ring {
    /// The older save is lost once the ring has gone round, and by then the newer must be there.
    pub(crate) fn wants_save(&self) -> bool {
        let Some(Range { start, end }) = self.saves[1] else { return false };
        // In a buffer that is too small, saves must not take all the time.
        let due = (start + self.length() / 2).max(end + (end - start).max(self.length() / 4));
        self.written >= due
    }

    pub(crate) fn begin_save(&mut self) {
        self.front.get_or_insert(self.written);
        self.saves = [self.saves[1].take(), Some(self.written..self.written)];
    }

    pub(crate) fn end_save(&mut self) {
        self.saves[1].iter_mut().for_each(|save| save.end = self.written);
    }

    fn length(&self) -> u64 {
        self.capacity.saturating_sub(self.front.unwrap_or(self.capacity))
    }

    /// Where in the buffer a byte goes. That is past its end if there is no place.
    fn offset(&self, position: u64) -> usize {
        let wrapped = self
            .front
            .and_then(|front| Some(front + (position - front).checked_rem(self.length())?));
        wrapped.unwrap_or(position).min(self.capacity) as usize
    }
}
