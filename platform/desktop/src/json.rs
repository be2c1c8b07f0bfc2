//! JSON Lines that are safe to show in a terminal.

use std::fmt::Display;
use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

/// A value that goes into JSON as the string that it shows as, with no copy made.
pub(crate) struct AsText<'a>(pub(crate) &'a dyn Display);

impl Serialize for AsText<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self.0)
    }
}

pub(crate) fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, AsciiOnly))?;
    out.write_all(b"\n")
}

/// JSON lets through characters that a terminal acts on, and some that readers take for line ends.
struct AsciiOnly;

impl Formatter for AsciiOnly {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        let mut plain_from = 0;
        for (at, other) in fragment.match_indices(|character| character > '~') {
            out.write_all(&fragment.as_bytes()[plain_from..at])?;
            other.encode_utf16().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            plain_from = at + other.len();
        }
        out.write_all(&fragment.as_bytes()[plain_from..])
    }
}
