//! The frame of a save, and what it must agree with to resume. `docs/saves.md` has the format.

mod identity;

use alloc::string::String;

use xxhash_rust::xxh64::{Xxh64, xxh64};

pub(crate) use identity::{Identity, ModPrint};

use crate::base::text::Escaped;
use crate::base::{Limits, PlayerId, Side};

const VERSION: u32 = 1;
/// The magic number and the version.
const HEADER_BYTES: usize = 12;
/// The lengths of two sections, the checksum, and [`END`].
const TRAILER_BYTES: usize = 32;
const END: [u8; 8] = *b"SAVE-END";

/// A checked view of the bytes that [`Session::save`](crate::Session::save) wrote.
///
/// ```
/// use pipit_core::{Limits, Options, Save, Session, platform::Platform};
///
/// fn resume(bytes: &[u8], platform: &mut dyn Platform) -> Result<Session, Box<dyn std::error::Error>> {
///     let options = Options::read(platform.services().content, Limits::HANDHELD)?;
///     Ok(Save::open(bytes)?.resume(options).finish(platform)?)
/// }
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Save<'a> {
    pub(crate) session: &'a [u8],
    pub(crate) game: &'a [u8],
    pub(crate) physics: &'a [u8],
}

/// Why a session is not saved. Nothing has been written.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// It was loaded without [`Options::is_savable`](crate::Options).
    #[error("the session was not loaded to be saved; set `is_savable` in its options")]
    NotSavable,
    /// Its server halves and its world are on another machine.
    #[error("a joiner cannot save, since the session is its host's")]
    Joiner,
    /// A guest has state that the interpreter does not show.
    #[error(
        "the {side} half of {mod_id} changes its tables or drops a segment, which no save can hold"
    )]
    #[non_exhaustive]
    Tables {
        /// Its mod.
        mod_id: String,
        /// Which half it is.
        side: Side,
    },
}

/// Why some bytes do not resume.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ResumeError {
    /// They do not start with the magic number.
    #[error("it is not a save; make one with `pipit run --save FILE`")]
    NotASave,
    /// A later release wrote it.
    #[error("it is a save of version {0}, and this release reads version {VERSION}; update Pipit")]
    Version(u32),
    /// Its end is missing.
    #[error("the save is cut short")]
    Cut,
    /// Its checksum is wrong.
    #[error("the save is damaged: its checksum is wrong")]
    Damaged,
    /// Its checksum is right, and yet no session can be as it says, near this byte.
    #[error("the save has been altered: no session can be as it says near byte {0}")]
    Unsound(usize),
    /// It is of other content or other limits. This names the first difference.
    #[error("the save is of another session: {}", Escaped(.0))]
    Differs(String),
    /// The physics or the game has refused its part, and says why.
    #[error("the save cannot resume on this platform: {}", Escaped(.0))]
    Platform(String),
}

/// A call of a hook that cannot be written down: fuel has paused it, or it sleeps or blocks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenCall<'a> {
    /// Its mod.
    pub mod_id: &'a str,
    /// The player whose client half it is in, or `None` for a server half.
    pub player: Option<PlayerId>,
}

impl<'a> Save<'a> {
    /// The bytes that every save starts with.
    pub const MAGIC: [u8; 8] = *b"PIPITSAV";

    /// Checks that it is whole and undamaged. Blank flash may follow it.
    pub fn open(bytes: &'a [u8]) -> Result<Self, ResumeError> {
        if bytes.is_empty()
            || !Self::MAGIC.starts_with(&bytes[..bytes.len().min(Self::MAGIC.len())])
        {
            return Err(ResumeError::NotASave);
        }
        let header = bytes.first_chunk::<HEADER_BYTES>().ok_or(ResumeError::Cut)?;
        let version = u32::from_le_bytes(header.as_chunks().0[2]);
        if version != VERSION {
            return Err(ResumeError::Version(version));
        }
        let written =
            bytes.iter().rposition(|byte| !matches!(byte, 0 | 0xff)).map_or(0, |at| at + 1);
        let parts =
            bytes.get(HEADER_BYTES..written).and_then(<[u8]>::split_last_chunk::<TRAILER_BYTES>);
        let (body, trailer) = parts.filter(|it| it.1.ends_with(&END)).ok_or(ResumeError::Cut)?;
        let word = |index: usize| u64::from_le_bytes(trailer.as_chunks().0[index]);
        let split = |bytes: &'a [u8], index| bytes.split_at_checked(word(index).try_into().ok()?);
        let sections = split(body, 0).and_then(|(session, rest)| Some((session, split(rest, 1)?)));
        let is_intact = xxh64(&bytes[..written - TRAILER_BYTES / 2], 0) == word(2);
        let (session, (game, physics)) =
            sections.filter(|_| is_intact).ok_or(ResumeError::Damaged)?;
        Ok(Self { session, game, physics })
    }

    /// The limits that it was saved under, and must resume under, as it claims them.
    pub fn limits(&self) -> Option<Limits> {
        identity::limits_in(self.session)
    }

    /// The ids of its mods, as far as they can be read.
    #[doc(hidden)]
    pub fn mod_ids(&self) -> impl Iterator<Item = &'a str> {
        identity::mod_ids_in(self.session)
    }

    /// Where a reader of its session has come to, from the start of the save.
    pub(crate) fn offset_of(&self, rest: &[u8]) -> usize {
        HEADER_BYTES + self.session.len() - rest.len()
    }
}

/// Writes one part of a save, in pieces.
pub(crate) type Section<'a> = &'a dyn Fn(&mut dyn FnMut(&[u8]));

/// Frames the session's, the game's and the physics' sections. Their lengths come last, since no
/// byte is kept or written twice.
pub(crate) fn write(sections: [Section<'_>; 3], out: &mut dyn FnMut(&[u8])) {
    let mut checksum = Xxh64::default();
    let mut write = |bytes: &[u8]| {
        checksum.update(bytes);
        out(bytes);
        bytes.len() as u64
    };
    write(&Save::MAGIC);
    write(&VERSION.to_le_bytes());
    let [session, game, _] = sections.map(|section| {
        let mut length = 0;
        section(&mut |bytes| length += write(bytes));
        length.to_le_bytes()
    });
    write([session, game].as_flattened());
    out([checksum.digest().to_le_bytes(), END].as_flattened());
}
