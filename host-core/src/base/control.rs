//! The keys and buttons that an input hook can be bound to.

use alloc::{format, string::String};
use core::fmt;
use core::str::FromStr;

use crate::base::text::closest;

/// Recordings store positions in this list, so it only grows at its end.
#[rustfmt::skip]
const NAMES: &[&str] = &[
    "key:a", "key:b", "key:c", "key:d", "key:e", "key:f", "key:g", "key:h", "key:i", "key:j", "key:k",
    "key:l", "key:m", "key:n", "key:o", "key:p", "key:q", "key:r", "key:s", "key:t", "key:u", "key:v",
    "key:w", "key:x", "key:y", "key:z",
    "key:0", "key:1", "key:2", "key:3", "key:4", "key:5", "key:6", "key:7", "key:8", "key:9",
    "key:f1", "key:f2", "key:f3", "key:f4", "key:f5", "key:f6", "key:f7", "key:f8", "key:f9", "key:f10",
    "key:f11", "key:f12",
    "key:escape", "key:space", "key:enter", "key:tab", "key:backspace", "key:delete",
    "key:up", "key:down", "key:left", "key:right",
    "key:shift-left", "key:shift-right", "key:ctrl-left", "key:ctrl-right", "key:alt-left", "key:alt-right",
    "pad:south", "pad:east", "pad:north", "pad:west", "pad:select", "pad:start",
    "pad:left-bumper", "pad:left-trigger", "pad:left-thumb",
    "pad:right-bumper", "pad:right-trigger", "pad:right-thumb",
    "pad:dpad-up", "pad:dpad-down", "pad:dpad-left", "pad:dpad-right",
    "mouse:left", "mouse:right", "mouse:middle",
];

const _: () = assert!(NAMES.len() <= u128::BITS as usize);

/// A key, a pad button or a mouse button, parsed from a name such as `key:f` or `pad:south`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Control(u8);

impl Control {
    /// Every control.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..NAMES.len() as u8).map(Self)
    }

    /// The name that it is parsed from.
    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0)]
    }
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A name that is no [`Control`]'s.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct UnknownControl(String);

impl FromStr for Control {
    type Err = UnknownControl;

    fn from_str(name: &str) -> Result<Self, UnknownControl> {
        Self::all().find(|control| control.name() == name).ok_or_else(|| {
            let advice = match meant_by(name) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "they look like `key:f`, `pad:south` and `mouse:left`".into(),
            };
            UnknownControl(format!("`{name}` is not a control; {advice}"))
        })
    }
}

/// The control that differs from `name` in case, punctuation or a missing device, or by a slip.
fn meant_by(name: &str) -> Option<&'static str> {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
    }
    let is_same = |known: &&str| {
        known.split(':').skip(1).chain([*known]).any(|form| letters(form).eq(letters(name)))
    };
    // Short names are all one edit apart, so only a long one is guessed at.
    let slip = || closest(name, NAMES.iter().copied().filter(|known| known.len() > 7));
    NAMES.iter().copied().find(is_same).or_else(slip)
}

/// Any number of controls.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Controls(pub(crate) u128);

impl Controls {
    pub(crate) fn set(&mut self, control: Control, is_member: bool) {
        self.0 = self.0 & !(1 << control.0) | u128::from(is_member) << control.0;
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl FromIterator<Control> for Controls {
    fn from_iter<I: IntoIterator<Item = Control>>(controls: I) -> Self {
        Self(controls.into_iter().fold(0, |bits, control| bits | 1 << control.0))
    }
}
