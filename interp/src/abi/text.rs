//! Strings in the three encodings of the canonical ABI.

use crate::Trap;
use crate::plan::Encoding;

/// Set in a `latin1+utf16` length when the string is UTF-16.
pub(super) const UTF16_TAG: u32 = 1 << 31;

const NOT_UNICODE: Trap = Trap::Abi("a string is not valid in its encoding");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Utf8,
    Utf16,
    Latin1,
}

impl Form {
    pub(super) fn unit_bytes(self) -> u32 {
        if self == Self::Utf16 { 2 } else { 1 }
    }

    fn encode(self, character: char, into: &mut [u8; 4]) -> usize {
        match self {
            Self::Utf8 => character.encode_utf8(into).len(),
            Self::Latin1 => {
                into[0] = character as u8;
                1
            }
            Self::Utf16 => {
                let mut units = [0; 2];
                let count = character.encode_utf16(&mut units).len();
                into[..2].copy_from_slice(&units[0].to_le_bytes());
                into[2..].copy_from_slice(&units[1].to_le_bytes());
                count * 2
            }
        }
    }
}

/// A string where it lies, in whichever encoding its owner uses.
///
/// It is checked only as far as it is read, so that a huge one costs the host nothing.
#[derive(Debug, Clone, Copy)]
pub struct Text<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) form: Form,
}

/// The start of a [`Text`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Excerpt<'a> {
    /// As many whole characters as fit.
    pub text: &'a str,
    /// Whether that is all of them.
    pub is_whole: bool,
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self { bytes: text.as_bytes(), form: Form::Utf8 }
    }
}

impl<'a> Text<'a> {
    /// Its size in its own encoding. As UTF-8 it is at most twice that.
    pub fn encoded_bytes(&self) -> usize {
        self.bytes.len()
    }

    /// Reads at most `buffer.len()` bytes of it as UTF-8. Only other encodings write to `buffer`.
    #[inline]
    pub fn read(self, buffer: &'a mut [u8]) -> Result<Excerpt<'a>, Trap> {
        let (utf8, is_whole) = if self.form == Form::Utf8 {
            let is_continuation =
                |at: usize| self.bytes.get(at).is_some_and(|byte| byte & 0xc0 == 0x80);
            let most = buffer.len().min(self.bytes.len());
            let end = (most.saturating_sub(3)..=most).rfind(|&at| !is_continuation(at));
            (&self.bytes[..end.ok_or(NOT_UNICODE)?], most == self.bytes.len())
        } else {
            let (read, written) = self.convert(Form::Utf8, buffer)?;
            (&buffer[..written], read == self.bytes.len())
        };
        Ok(Excerpt { text: core::str::from_utf8(utf8).map_err(|_| NOT_UNICODE)?, is_whole })
    }

    /// Checks all of it, and gives the form and the size that it will have under `encoding`.
    pub(super) fn measure(self, encoding: Encoding) -> Result<(Form, usize), Trap> {
        if self.form == Form::Utf8 && encoding == Encoding::Utf8 {
            core::str::from_utf8(self.bytes).map_err(|_| NOT_UNICODE)?;
            return Ok((Form::Utf8, self.bytes.len()));
        }
        let (mut rest, mut utf8, mut utf16, mut is_latin1) = (self, 0, 0, true);
        while let Some((character, size)) = rest.first()? {
            rest.bytes = &rest.bytes[size..];
            utf8 += character.len_utf8();
            utf16 += character.len_utf16();
            is_latin1 &= character <= '\u{ff}';
        }
        Ok(match encoding {
            Encoding::Utf8 => (Form::Utf8, utf8),
            Encoding::Latin1OrUtf16 if is_latin1 => (Form::Latin1, utf16),
            Encoding::Utf16 | Encoding::Latin1OrUtf16 => (Form::Utf16, utf16 * 2),
        })
    }

    /// Converts as many whole characters as fit, and gives the bytes read and the bytes written.
    pub(super) fn convert(self, form: Form, into: &mut [u8]) -> Result<(usize, usize), Trap> {
        let (mut read, mut written) = (0, 0);
        while let Some((character, size)) = (Self { bytes: &self.bytes[read..], ..self }).first()? {
            let mut encoded = [0; 4];
            let length = form.encode(character, &mut encoded);
            let Some(place) = into.get_mut(written..written + length) else { break };
            place.copy_from_slice(&encoded[..length]);
            read += size;
            written += length;
        }
        Ok((read, written))
    }

    /// The first character and its size in bytes.
    fn first(self) -> Result<Option<(char, usize)>, Trap> {
        let Some(&byte) = self.bytes.first() else { return Ok(None) };
        let first = match self.form {
            Form::Latin1 => Some((char::from(byte), 1)),
            Form::Utf8 => {
                let size = byte.leading_ones().max(1) as usize;
                let text =
                    self.bytes.get(..size).and_then(|bytes| core::str::from_utf8(bytes).ok());
                text.and_then(|text| text.chars().next()).map(|character| (character, size))
            }
            Form::Utf16 => {
                let units = self.bytes.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit));
                let character = char::decode_utf16(units).next().and_then(Result::ok);
                character.map(|character| (character, character.len_utf16() * 2))
            }
        };
        first.map(Some).ok_or(NOT_UNICODE)
    }
}
