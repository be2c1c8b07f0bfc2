//! Where a recording goes.

use super::flight::Ring;

/// Stores the bytes of a [`Recording`](crate::Recording), in order.
///
/// Offer it through [`Services::with_journal`](super::Services::with_journal) from a loader's first
/// step to the session's end. Recording allocates nothing. A journal that fills up or fails should
/// drop everything from there on, since a recording that is cut short still replays.
///
/// ```
/// /// A region of RAM that survives a reset.
/// struct BlackBox { bytes: [u8; 1 << 20], length: usize }
///
/// impl pipit_core::platform::Journal for BlackBox {
///     fn write(&mut self, bytes: &[u8]) {
///         let free = &mut self.bytes[self.length..];
///         let count = bytes.len().min(free.len());
///         free[..count].copy_from_slice(&bytes[..count]);
///         self.length += count;
///     }
/// }
/// ```
pub trait Journal {
    /// Appends some bytes. Most calls bring only a few.
    fn write(&mut self, bytes: &[u8]);

    /// The session is about to act on an input. What is stored by now is enough to replay a crash
    /// in it.
    fn flush(&mut self) {}

    /// If it is a flight recorder, its books.
    #[doc(hidden)]
    fn ring(&mut self) -> Option<&mut Ring> {
        None
    }
}

impl Journal for alloc::vec::Vec<u8> {
    fn write(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

/// The last entry of a whole recording. It is long enough to tell one that is damaged from one that is cut.
pub(crate) const RECORDING_END: &[u8] = b"\x08PLAY-END";
