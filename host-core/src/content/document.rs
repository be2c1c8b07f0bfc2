//! Reads a TOML file into typed values, with errors that name the line and the cure.
//!
//! Pipit's own crates share this. It is not part of the stable interface.
#![allow(missing_docs)]

use alloc::{borrow::Cow, boxed::Box, format, string::String, vec::Vec};
use core::fmt;
use core::ops::RangeInclusive;

use lexical_parse_float::FromLexical;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use xxhash_rust::xxh64::xxh64;

use super::diagnostic::{Diagnostic, Position};
use crate::base::math::Vec3;
use crate::base::text::{Listed, closest};
use crate::platform::ensure_room;

/// The fault is boxed, since moving it through each `?` would take kilobytes of flash.
pub type Parsed<T> = Result<T, Box<Diagnostic>>;

/// Parses `bytes`, and gives the top-level table to `interpret`.
pub fn read<T>(
    path: &str,
    bytes: &[u8],
    interpret: impl FnOnce(TomlNode<'_>) -> Parsed<T>,
) -> Parsed<T> {
    ensure_room(parsing_bytes(bytes)).map_err(|no_room| Diagnostic::unread(path, no_room))?;
    let text = decode(bytes);
    let table = DeTable::parse(&text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let hint = match text.get(offset..).and_then(|rest| rest.lines().next()) {
            Some(line) if line.contains(['“', '”', '‘', '’']) => {
                "; use straight quotes, not curly ones"
            }
            _ if text.lines().any(|line| line.starts_with("```")) => "; remove the Markdown fence",
            _ => "",
        };
        let message = match error.message() {
            // The parser has no error kinds, and speaks of its own recursion.
            cause if cause.contains("recursion") => {
                "this nests too deep; keep lists, tables and dotted keys under 80 levels".into()
            }
            cause => format!("this is not valid TOML: {cause}{hint}"),
        };
        let fault = Diagnostic::new(path, message);
        if error.span().is_some() { fault.at(&text, offset) } else { fault }
    })?;
    let value = DeValue::Table(table.into_inner());
    interpret(TomlNode {
        path,
        text: &text,
        key: "the file",
        key_offset: 0,
        offset: 0,
        value: &value,
    })
}

/// More than parsing and interpreting a file can take. One byte can open a whole table.
fn parsing_bytes(bytes: &[u8]) -> usize {
    let bytes_for = |byte: &u8| match byte {
        b'{' | b'[' | b'.' => 1536,
        b',' | b'=' => 384,
        _ => 96,
    };
    bytes.iter().map(bytes_for).fold(0, usize::saturating_add)
}

/// The text of a file as editors really save it: with a byte-order mark, in UTF-16, with any line
/// ending, or with no-break spaces pasted in from a page.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |units: &[u8], unit: fn([u8; 2]) -> u16| {
        let characters = char::decode_utf16(units.as_chunks().0.iter().map(|&pair| unit(pair)));
        characters.map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    };
    let mut text = match bytes {
        [0xff, 0xfe, units @ ..] => utf16(units, u16::from_le_bytes),
        [0xfe, 0xff, units @ ..] => utf16(units, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest),
    };
    for (pasted, meant) in [("\r\n", "\n"), ("\r", "\n"), ("\u{a0}", " ")] {
        if text.contains(pasted) {
            text = text.replace(pasted, meant).into();
        }
    }
    text
}

/// One value, and the key that it stands under.
#[derive(Clone, Copy)]
pub struct TomlNode<'a> {
    path: &'a str,
    text: &'a str,
    pub key: &'a str,
    key_offset: usize,
    offset: usize,
    value: &'a DeValue<'a>,
}

impl<'a> TomlNode<'a> {
    pub fn error(self, message: impl fmt::Display) -> Box<Diagnostic> {
        self.error_at(self.offset, &message)
    }

    pub fn key_error(self, message: impl fmt::Display) -> Box<Diagnostic> {
        self.error_at(self.key_offset, &message)
    }

    fn error_at(&self, offset: usize, message: &dyn fmt::Display) -> Box<Diagnostic> {
        Diagnostic::new(self.path, message).at(self.text, offset).into()
    }

    /// The line that each of `nodes` is on, which must be in the file's order.
    pub fn lines(nodes: &[Self]) -> impl Iterator<Item = u32> {
        nodes.iter().scan((0, 1), |(from, line), node| {
            *line +=
                Position::of(node.text.get(*from..)?, node.offset.saturating_sub(*from)).line - 1;
            *from = node.offset.max(*from);
            Some(*line)
        })
    }

    /// A hash of what it says, whatever its comments, its spacing and the order of its keys.
    pub(crate) fn digest(self) -> u64 {
        match self.value {
            DeValue::Table(table) => table
                .iter()
                .map(|(key, value)| self.entry(key, value))
                .fold(1, |sum: u64, it| sum.wrapping_add(xxh64(it.key.as_bytes(), it.digest()))),
            DeValue::Array(items) => items
                .iter()
                .map(|it| Self { value: it.get_ref(), ..self })
                .fold(2, |hash, it| xxh64(&it.digest().to_le_bytes(), hash)),
            DeValue::String(text) => xxh64(text.trim().as_bytes(), 3),
            DeValue::Boolean(flag) => xxh64(&[u8::from(*flag)], 4),
            _ => xxh64(&self.number().unwrap_or(0.0).to_le_bytes(), 5),
        }
    }

    pub fn is_table(self) -> bool {
        self.value.is_table()
    }

    pub fn is_list(self) -> bool {
        self.value.is_array()
    }

    /// A string as it was written.
    pub fn text(self) -> Parsed<&'a str> {
        self.value.as_str().ok_or_else(|| self.expected("a string in quotes"))
    }

    /// A string, without the stray spaces around it.
    pub fn word(self) -> Parsed<&'a str> {
        self.text().map(str::trim)
    }

    /// The meaning of one of a few known words.
    pub fn choice<T: Copy>(self, choices: &[(&'static str, T)]) -> Parsed<T> {
        let word = self.word()?;
        let chosen = choices.iter().find(|(name, _)| *name == word).map(|&(_, meaning)| meaning);
        let names = choices.iter().map(|&(name, _)| name);
        chosen.ok_or_else(|| {
            self.error(format_args!(
                "`{word}` is not known in `{}`; {}",
                self.key,
                advice(word, names)
            ))
        })
    }

    pub fn bool(self) -> Parsed<bool> {
        self.value.as_bool().ok_or_else(|| self.expected("true or false"))
    }

    pub fn integer(self, range: RangeInclusive<u64>) -> Parsed<u64> {
        let written = self.value.as_integer().ok_or_else(|| self.expected("a whole number"))?;
        let value = u64::from_str_radix(written.as_str(), written.radix())
            .ok()
            .filter(|it| range.contains(it));
        value.ok_or_else(|| {
            self.error(format_args!(
                "`{}` must be from {} to {}",
                self.key,
                range.start(),
                range.end()
            ))
        })
    }

    pub fn number(self) -> Parsed<f32> {
        let value = match self.value {
            DeValue::Integer(it) => {
                i64::from_str_radix(it.as_str(), it.radix()).ok().map(|it| it as f32)
            }
            DeValue::Float(it) => f32::from_lexical(it.as_str().as_bytes()).ok(),
            _ => return Err(self.expected("a number")),
        };
        value
            .filter(|it: &f32| it.is_finite())
            .ok_or_else(|| self.error(format_args!("`{}` must be finite", self.key)))
    }

    /// A number of either kind, in decimal and at its full precision.
    pub fn numeral(self) -> Option<String> {
        match self.value {
            DeValue::Integer(it) => {
                i128::from_str_radix(it.as_str(), it.radix()).ok().map(|it| format!("{it}"))
            }
            DeValue::Float(it) => Some(it.as_str().into()),
            _ => None,
        }
    }

    pub fn vec3(self) -> Parsed<Vec3> {
        match self.value.as_array().map(|_| self.list(usize::MAX)).transpose()?.as_deref() {
            Some(&[x, y, z]) => Ok(Vec3::new(x.number()?, y.number()?, z.number()?)),
            _ => {
                Err(self
                    .error(format_args!("`{}` must be three numbers, as in [0, 1, 0]", self.key)))
            }
        }
    }

    pub fn list(self, len_max: usize) -> Parsed<Vec<Self>> {
        let items = self.value.as_array().ok_or_else(|| self.expected("a list in [brackets]"))?;
        if items.len() > len_max {
            return Err(self.error(format_args!(
                "`{}` has {} entries, and the limit is {len_max}",
                self.key,
                items.len()
            )));
        }
        Ok(items
            .iter()
            .map(|item| Self { offset: item.span().start, value: item.get_ref(), ..self })
            .collect())
    }

    /// The entries of a table with any keys, in the file's order.
    pub fn entries(self) -> Parsed<Vec<Self>> {
        let table = self.value.as_table().ok_or_else(|| self.expected("a table"))?;
        let mut entries: Vec<_> = table.iter().map(|(key, value)| self.entry(key, value)).collect();
        entries.sort_unstable_by_key(|entry| entry.key_offset);
        Ok(entries)
    }

    /// This node, once it is known to be a table with no keys but these.
    pub fn table(self, keys: &[&'static str]) -> Parsed<Self> {
        self.entries()?.into_iter().try_for_each(|entry| self.admit(entry, keys))?;
        Ok(self)
    }

    /// Refuses an entry of this table whose key is none of these.
    pub fn admit(self, entry: Self, keys: &[&'static str]) -> Parsed<()> {
        if keys.contains(&entry.key) {
            return Ok(());
        }
        let (key, advice) = (entry.key, advice(entry.key, keys.iter().copied()));
        Err(entry.key_error(format_args!("`{key}` is not a key of {}; {advice}", self.name())))
    }

    pub fn get(self, key: &str) -> Option<Self> {
        let (key, value) = self.value.as_table()?.iter().find(|(name, _)| name.get_ref() == key)?;
        Some(self.entry(key, value))
    }

    /// Reads the value under `key`, if there is one.
    pub fn optional<T>(self, key: &str, read: impl FnOnce(Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Reads each entry of the list under `key`, which may be absent.
    pub fn each<T>(
        self,
        key: &str,
        len_max: usize,
        read: impl FnMut(Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.optional(key, |list| list.list(len_max))?
            .unwrap_or_default()
            .into_iter()
            .map(read)
            .collect()
    }

    pub fn require(self, key: &str) -> Parsed<Self> {
        let entries = self.entries()?;
        self.get(key).ok_or_else(|| {
            match entries.iter().find(|entry| closest(entry.key, [key]).is_some()) {
                Some(slip) => slip.key_error(format_args!(
                    "{} needs `{key}`; is `{}` meant to be that?",
                    self.name(),
                    slip.key
                )),
                None => self.error(format_args!("{} needs `{key}`; add it", self.name())),
            }
        })
    }

    fn entry(self, key: &'a Spanned<Cow<'a, str>>, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self {
            key: key.get_ref(),
            key_offset: key.span().start,
            offset: value.span().start,
            value: value.get_ref(),
            ..self
        }
    }

    fn name(self) -> String {
        if self.key == "the file" { self.key.into() } else { format!("`{}`", self.key) }
    }

    fn expected(self, what: &str) -> Box<Diagnostic> {
        self.error(format_args!(
            "{} must be {what}, but its type is {}",
            self.name(),
            self.value.type_str()
        ))
    }
}

/// What to write instead of an unknown word.
pub fn advice<'a>(word: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    match closest(word, known.clone()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("use one of {}", Listed(known)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(written: &str) -> Option<u32> {
        let file = format!("n = {written}");
        read("", file.as_bytes(), |it| it.require("n")?.number()).ok().map(f32::to_bits)
    }

    #[test]
    fn a_float_has_the_bits_that_the_parser_in_core_gives_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        let random =
            (0..2000).map(|_| format!("{}.{}e{}", rng.i8(..), rng.u128(..), rng.i8(-50..40)));
        let chosen = ["+1.5", "-0.0", "1E+3", "1_0.2_5", "16777217.0", "inf", "-nan", "1e39"];
        for written in random.chain(chosen.map(String::from)) {
            let wanted = written.replace('_', "").parse::<f32>().ok().filter(|it| it.is_finite());
            assert_eq!(number(&written), wanted.map(f32::to_bits), "{written}");
        }
    }
}
