//! Handling text that comes from a mod or a player.

use core::fmt::{self, Write};

/// Shows a value with every character escaped that could break a line or drive a terminal.
#[derive(Debug, Clone, Copy)]
pub struct Escaped<T>(pub T);

impl<T: fmt::Display> fmt::Display for Escaped<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        struct Escaper<'a, 'b>(&'a mut fmt::Formatter<'b>);

        impl Write for Escaper<'_, '_> {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                let mut clean_from = 0;
                for (at, unsafe_text) in text.match_indices(is_unsafe) {
                    write!(self.0, "{}{}", &text[clean_from..at], unsafe_text.escape_default())?;
                    clean_from = at + unsafe_text.len();
                }
                self.0.write_str(&text[clean_from..])
            }
        }

        write!(Escaper(f), "{}", self.0)
    }
}

/// Control characters, line separators, and the marks that reorder the text around them.
pub(crate) fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether a character leaves a mark on a screen.
pub(crate) fn is_visible(character: char) -> bool {
    !(character.is_whitespace()
        || is_unsafe(character)
        || matches!(
            character,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{206f}' | '\u{2800}'
            | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{e0000}'..='\u{e0fff}'
        ))
}

/// Appends as much of a message as fits.
pub(crate) fn append<const N: usize>(to: &mut heapless::String<N>, message: fmt::Arguments<'_>) {
    struct Cutter<'a, const N: usize>(&'a mut heapless::String<N>);

    impl<const N: usize> Write for Cutter<'_, N> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let fitting = &text[..text.floor_char_boundary(N - self.0.len())];
            self.0.push_str(fitting).ok().filter(|()| fitting.len() == text.len()).ok_or(fmt::Error)
        }
    }

    // The error only stops the formatting once the buffer is full.
    let _ = Cutter(to).write_fmt(message);
}

/// Shows bytes as text, with U+FFFD for what is not UTF-8.
pub(crate) struct Lossy<'a>(pub(crate) &'a [u8]);

impl fmt::Display for Lossy<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.utf8_chunks().try_for_each(|chunk| {
            write!(
                f,
                "{}{}",
                chunk.valid(),
                if chunk.invalid().is_empty() { "" } else { "\u{fffd}" }
            )
        })
    }
}

/// Shows words in backticks, with commas between them.
pub(crate) struct Listed<I>(pub(crate) I);

impl<I: Iterator<Item: fmt::Display> + Clone> fmt::Display for Listed<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = |index| if index == 0 { "" } else { ", " };
        self.0
            .clone()
            .enumerate()
            .try_for_each(|(index, word)| write!(f, "{}`{word}`", separator(index)))
    }
}

/// The candidate that `word` is most likely a slip for. Two swapped letters are one slip.
pub(crate) fn closest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    const WORD_BYTES_MAX: usize = 64;
    let fold = |text: &str| -> heapless::Vec<u8, WORD_BYTES_MAX> {
        text.bytes()
            .filter(u8::is_ascii_alphanumeric)
            .map(|byte| byte.to_ascii_lowercase())
            .take(WORD_BYTES_MAX)
            .collect()
    };
    let word = fold(word);
    let edits_to = |candidate: &str| {
        let mut row: [usize; WORD_BYTES_MAX + 1] = core::array::from_fn(|column| column);
        let (letters, mut above) = (fold(candidate), row);
        for (line, &letter) in letters.iter().enumerate() {
            let two_above = core::mem::replace(&mut above, row);
            row[0] = line + 1;
            for (column, &other) in word.iter().enumerate() {
                let mut edits = (above[column] + usize::from(letter != other))
                    .min(row[column].min(above[column + 1]) + 1);
                if line.min(column) > 0 && [letters[line - 1], letter] == [other, word[column - 1]]
                {
                    edits = edits.min(two_above[column - 1] + 1);
                }
                row[column + 1] = edits;
            }
        }
        row[word.len()]
    };
    let scored = candidates.into_iter().map(|candidate| (edits_to(candidate), candidate));
    scored
        .filter(|&(edits, _)| edits <= (word.len() / 3).min(2))
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, it)| it)
}
