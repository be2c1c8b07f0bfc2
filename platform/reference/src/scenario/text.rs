//! Hashes text, and keeps and searches formatted text without allocating.

use alloc::{string::String, vec::Vec};
use core::fmt::{self, Display, Write};

const RECENT_MAX: usize = 8;
const RECENT_BYTES_MAX: usize = 200;
/// What a window holds beyond its overlaps. Most lines fit in it whole.
const WINDOW_BYTES_MIN: usize = 512;

/// 128-bit FNV-1a.
pub(super) fn hash(text: &str) -> u128 {
    const BASIS: u128 = 0x6c62272e_07bb0142_62b82175_6295c58d;
    const PRIME: u128 = (1 << 88) + 0x13b;
    text.bytes().fold(BASIS, |hash, byte| (hash ^ u128::from(byte)).wrapping_mul(PRIME))
}

/// Appends what fits in the string's capacity, and gives the rest.
fn fill<'a>(string: &mut String, text: &'a str) -> &'a str {
    let (fitting, rest) = text.split_at(text.floor_char_boundary(string.capacity() - string.len()));
    string.push_str(fitting);
    rest
}

/// Gives `take` each piece of a value's text, until it says that it wants no more.
fn each_piece(value: &dyn Display, take: &mut dyn FnMut(&str) -> bool) {
    struct Pieces<'a>(&'a mut dyn FnMut(&str) -> bool);

    impl Write for Pieces<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0(text).then_some(()).ok_or(fmt::Error)
        }
    }

    // The error only stops the formatting.
    let _ = write!(Pieces(take), "{value}");
}

/// The beginnings of the latest few lines. The default keeps none.
#[derive(Default)]
pub(super) struct Recent(Vec<String>);

impl Recent {
    pub(super) fn new() -> Self {
        Self((0..RECENT_MAX).map(|_| String::with_capacity(RECENT_BYTES_MAX)).collect())
    }

    pub(super) fn push(&mut self, line: &dyn Display) {
        let Some(oldest) = self.0.first_mut() else { return };
        oldest.clear();
        each_piece(line, &mut |piece| fill(oldest, piece).is_empty());
        self.0.rotate_left(1);
    }

    pub(super) fn to_vec(&self) -> Vec<String> {
        self.0.iter().filter(|line| !line.is_empty()).cloned().collect()
    }
}

/// Slides over a line of any length. Escapes can make one six times as long as a mod wrote it.
pub(super) struct Window(String);

impl Window {
    /// A window in which any part of a line up to `sought_bytes` long is seen whole.
    pub(super) fn new(sought_bytes: usize) -> Self {
        Self(String::with_capacity(2 * sought_bytes + WINDOW_BYTES_MIN))
    }

    /// Shows `look` stretches of the line, each of which overlaps half of the one before.
    pub(super) fn slide(&mut self, line: &dyn Display, look: &mut dyn FnMut(&str)) {
        let window = &mut self.0;
        window.clear();
        each_piece(line, &mut |piece| {
            let mut rest = fill(window, piece);
            while !rest.is_empty() {
                look(window);
                window.drain(..window.floor_char_boundary(window.len() / 2));
                rest = fill(window, rest);
            }
            true
        });
        look(window);
    }
}
