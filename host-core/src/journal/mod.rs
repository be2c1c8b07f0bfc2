//! Recording a session, and reading the recording. `docs/recordings.md` has the format.

mod entry;
mod files;
mod pen;
mod playback;
mod record;
mod settings;

pub(crate) use entry::{Command, Entry, LEAVE_REASONS, aim_of, digest, points_of};
pub(crate) use files::Files;
pub(crate) use pen::Pen;
pub(crate) use playback::Playback;
pub(crate) use record::recording;
pub(crate) use settings::{each_limit, set_limit};

use alloc::vec::Vec;

use entry::Setting;
use pipit_interp::FuelModel;
use pipit_interp::room::{NoRoom, reserved};
use xxhash_rust::xxh64::xxh64;

use crate::base::Limits;
use crate::base::cost::FUEL_MODEL;
use crate::options::Options;
use crate::platform::RECORDING_END;

/// Version 1 has no checks.
const VERSION: u32 = 2;
/// The magic number, the version and the fuel model.
const HEADER_BYTES: usize = 16;
/// Settings and files are kept in memory for a replay, unlike the other entries.
const KEPT_ENTRIES_MAX: usize = 1 << 20;

/// A checked view of the bytes that a [`Journal`](crate::platform::Journal) was given: a session's
/// options, content, inputs, budgets and platform answers.
///
/// ```
/// use pipit_core::{Recording, platform::Log};
///
/// fn replay(bytes: &[u8], log: &mut dyn Log) -> Result<u64, Box<dyn std::error::Error>> {
///     Ok(Recording::open(bytes)?.replay(None, log, None)?.session.transcript())
/// }
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Recording<'a> {
    fuel_model: u32,
    /// Whole entries only.
    body: &'a [u8],
    is_whole: bool,
}

/// Why some bytes are not a recording.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RecordingError {
    /// They do not start with the magic number.
    #[error("it is not a recording; make one with `pipit run --record FILE`")]
    NotARecording,
    /// A later release wrote it.
    #[error(
        "it is a recording of version {0}, and this release reads up to version {VERSION}; update Pipit"
    )]
    Version(u32),
    /// From this offset on, it is not as it was written.
    #[error(
        "the recording is damaged at byte {0}; what comes before that replays if you cut it there"
    )]
    Damaged(usize),
    /// It has too many settings and files.
    #[error("the recording is past the limit of {KEPT_ENTRIES_MAX} settings and pieces of content")]
    TooMuchContent,
    /// Its machines spoke this version of the protocol, and this build cannot.
    #[error(
        "it is of a session across machines that spoke version {0} of the protocol, and this build cannot read what they said"
    )]
    Protocol(u8),
}

impl<'a> Recording<'a> {
    /// The bytes that every recording starts with.
    pub const MAGIC: [u8; 8] = *b"PIPITREC";

    /// Checks every entry. The bytes may stop anywhere after the header, and blank flash may follow.
    pub fn open(bytes: &'a [u8]) -> Result<Self, RecordingError> {
        let (header, body) = bytes
            .split_first_chunk::<HEADER_BYTES>()
            .filter(|(header, _)| header.starts_with(&Self::MAGIC))
            .ok_or(RecordingError::NotARecording)?;
        let word = |index: usize| u32::from_le_bytes(header.as_chunks().0[index]);
        if !(1..=VERSION).contains(&word(2)) {
            return Err(RecordingError::Version(word(2)));
        }

        let written =
            body.iter().rposition(|byte| !matches!(byte, 0 | 0xff)).map_or(0, |at| at + 1);
        let (mut length, mut kept, mut is_whole) = (0, 0, false);
        // Up to here it is known to be sound.
        let (mut checked, mut foreign_protocol) = (0, None);
        while !is_whole {
            let (entry, rest) = match postcard::take_from_bytes(&body[length..written]) {
                Ok(taken) => taken,
                Err(postcard::Error::DeserializeUnexpectedEnd) => break,
                Err(_) => return Err(RecordingError::Damaged(HEADER_BYTES + checked)),
            };
            match entry {
                Entry::Setting(Setting::Role { protocol, announcement }) => {
                    foreign_protocol =
                        settings::role(protocol, announcement).is_none().then_some(protocol)
                }
                Entry::Check(sum) if sum != digest(xxh64(&body[checked..length], 0)) => {
                    return Err(RecordingError::Damaged(HEADER_BYTES + checked));
                }
                _ => {}
            }
            kept += usize::from(matches!(entry, Entry::Setting(_) | Entry::File(..)));
            (length, is_whole) =
                (written - rest.len(), matches!(entry, Entry::End | Entry::Last(_)));
            if matches!(entry, Entry::Check(_)) || word(2) == 1 {
                checked = length;
            }
        }
        let is_sound = match word(2) {
            1 => !is_whole || length == written,
            _ if is_whole => body[checked..written] == *RECORDING_END,
            _ => !body[..written].ends_with(RECORDING_END),
        };
        if !is_sound {
            return Err(RecordingError::Damaged(HEADER_BYTES + checked));
        } else if let Some(protocol) = foreign_protocol {
            return Err(RecordingError::Protocol(protocol));
        } else if kept > KEPT_ENTRIES_MAX {
            return Err(RecordingError::TooMuchContent);
        }
        Ok(Self { fuel_model: word(3), body: &body[..length], is_whole })
    }

    /// Whether it goes on to [`Session::end`](crate::Session::end), and was not cut short.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Whether a replay charges the same fuel as the release that recorded it. If not, a hook that
    /// was paused may end in another tick, and the replay differs from there. Fuel model 1 needs the
    /// feature `fuel-model-1`.
    pub fn has_same_fuel_model(&self) -> bool {
        self.fuel_model == FUEL_MODEL || self.fuel_model().is_first()
    }

    /// The one that it is replayed with.
    pub(crate) fn fuel_model(&self) -> FuelModel {
        match self.fuel_model {
            #[cfg(feature = "fuel-model-1")]
            1 => FuelModel::First,
            _ => FuelModel::Current,
        }
    }

    /// The limits that it was recorded under, as it claims them. Any of them may be 0.
    pub fn limits(&self) -> Limits {
        self.options().limits
    }

    /// More than a replay allocates to look up its settings and files, which it cannot do without.
    #[doc(hidden)]
    pub fn index_bytes_max(&self) -> usize {
        let bytes = |entry| match entry {
            Entry::Setting(_) => 1024,
            Entry::File(..) => 256,
            _ => 0,
        };
        self.entries().map(bytes).sum()
    }

    pub(crate) fn options(&self) -> Options {
        settings::options(self.entries())
    }

    /// Whether it was made by a flight recorder, which leaves the files out.
    pub(crate) fn lacks_content(&self) -> bool {
        let mut settings = self.entries().take_while(|it| matches!(it, Entry::Setting(_)));
        settings.any(|it| matches!(it, Entry::Setting(Setting::LacksContent)))
    }

    /// The save that it starts from, if any, and the entries after that.
    pub(crate) fn start(&self) -> Result<Option<(Vec<u8>, Entries<'a>)>, NoRoom> {
        let piece = |entry| if let Entry::Saved(bytes) = entry { Some(bytes) } else { None };
        let mut rest = self.entries();
        let first = rest.find(|it| matches!(it, Entry::Saved(_) | Entry::Command(_)));
        let Some(first) = first.and_then(piece) else { return Ok(None) };
        let pieces = core::iter::once(first).chain(rest.map_while(piece));
        let mut save = reserved(pieces.clone().map(<[u8]>::len).sum())?;
        pieces.for_each(|piece| save.extend_from_slice(piece));
        Ok(Some((save, rest)))
    }

    pub(crate) fn entries(&self) -> Entries<'a> {
        Entries(self.body)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Entries<'a>(&'a [u8]);

impl<'a> Iterator for Entries<'a> {
    type Item = Entry<'a>;

    fn next(&mut self) -> Option<Entry<'a>> {
        let entry;
        (entry, self.0) = postcard::take_from_bytes(self.0).ok()?;
        Some(entry)
    }
}
