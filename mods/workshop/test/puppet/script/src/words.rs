//! The arguments of one command.

use std::fmt::Debug;
use std::str::{FromStr, SplitAsciiWhitespace};

use crate::host::types::Vec3;

/// What is left of a command.
pub struct Words<'a> {
    words: SplitAsciiWhitespace<'a>,
    index: u32,
    player: Option<u64>,
}

impl<'a> Words<'a> {
    pub(crate) fn new(command: &'a str, index: u32, player: Option<u64>) -> Self {
        Self { words: command.split_ascii_whitespace(), index, player }
    }

    /// The next word as it was written, or `""`.
    pub fn raw(&mut self) -> &'a str {
        self.words.next().unwrap_or_default()
    }

    /// The next word, with its shorthands spelt out.
    pub fn text(&mut self) -> String {
        let word = self.raw();
        self.expand(word)
    }

    /// All the words that are left, as one text.
    pub fn rest(&mut self) -> String {
        let words: Vec<_> = self.words.by_ref().collect();
        words.into_iter().map(|word| self.expand(word)).collect::<Vec<_>>().join(" ")
    }

    /// Spells out the shorthands in part of a word.
    pub fn expand(&self, word: &str) -> String {
        if let Some(repeat) = word.strip_prefix('#') {
            let (count, unit) =
                repeat.split_at(repeat.bytes().take_while(u8::is_ascii_digit).count());
            return if unit.is_empty() { "a".into() } else { self.expand(unit) }
                .repeat(count.parse().unwrap());
        } else if !word.contains(['$', '\\']) {
            return if word == "_" { "" } else { word }.into();
        }
        let word = word
            .replace("$i", &self.index.to_string())
            .replace("$player", &self.player.unwrap_or(0).to_string());
        word.replace("\\n", "\n").replace("\\e", "\x1b").replace("\\s", " ")
    }

    /// The next word as a number.
    pub fn number<T: FromStr<Err: Debug>>(&mut self) -> T {
        self.optional().expect("the command lacks a number")
    }

    /// The next word as a number, if there is one.
    pub fn optional<T: FromStr<Err: Debug>>(&mut self) -> Option<T> {
        Some(self.text()).filter(|word| !word.is_empty()).map(|word| word.parse().unwrap())
    }

    /// The next three words.
    pub fn vec3(&mut self) -> Vec3 {
        Vec3 { x: self.number(), y: self.number(), z: self.number() }
    }
}

/// A payload as text, or as `#` and its length if it is long.
pub fn shorten(payload: &[u8]) -> String {
    if payload.len() > 64 {
        format!("#{}", payload.len())
    } else {
        String::from_utf8_lossy(payload).into()
    }
}
