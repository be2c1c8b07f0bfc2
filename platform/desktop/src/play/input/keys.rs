//! The controls that the window's keys and mouse buttons stand for.

use miniquad::KeyCode::{self, *};
use miniquad::MouseButton;
use pipit_core::Control;

#[rustfmt::skip]
const KEYS: &[(KeyCode, &str)] = &[
    (A, "a"), (B, "b"), (C, "c"), (D, "d"), (E, "e"), (F, "f"), (G, "g"), (H, "h"), (I, "i"),
    (J, "j"), (K, "k"), (L, "l"), (M, "m"), (N, "n"), (O, "o"), (P, "p"), (Q, "q"), (R, "r"),
    (S, "s"), (T, "t"), (U, "u"), (V, "v"), (W, "w"), (X, "x"), (Y, "y"), (Z, "z"), (Key0, "0"),
    (Key1, "1"), (Key2, "2"), (Key3, "3"), (Key4, "4"), (Key5, "5"), (Key6, "6"), (Key7, "7"),
    (Key8, "8"), (Key9, "9"), (F1, "f1"), (F2, "f2"), (F3, "f3"), (F4, "f4"), (F5, "f5"),
    (F6, "f6"), (F7, "f7"), (F8, "f8"), (F9, "f9"), (F10, "f10"), (F11, "f11"), (F12, "f12"),
    (Escape, "escape"), (Space, "space"), (Enter, "enter"), (Tab, "tab"), (Backspace, "backspace"),
    (Delete, "delete"), (Up, "up"), (Down, "down"), (Left, "left"), (Right, "right"),
    (LeftShift, "shift-left"), (RightShift, "shift-right"), (LeftControl, "ctrl-left"),
    (RightControl, "ctrl-right"), (LeftAlt, "alt-left"), (RightAlt, "alt-right"),
];

pub(crate) fn key(code: KeyCode) -> Option<Control> {
    let (_, name) = KEYS.iter().find(|(known, _)| *known == code)?;
    format!("key:{name}").parse().ok()
}

pub(crate) fn mouse_button(button: MouseButton) -> Option<Control> {
    let name = match button {
        MouseButton::Left => "mouse:left",
        MouseButton::Right => "mouse:right",
        MouseButton::Middle => "mouse:middle",
        MouseButton::Unknown => return None,
    };
    name.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_control_but_a_pads_has_one_key_or_button() {
        let buttons =
            [MouseButton::Left, MouseButton::Right, MouseButton::Middle].map(mouse_button);
        let reached = KEYS.iter().map(|&(code, _)| key(code)).chain(buttons);
        assert!(reached.eq(Control::all().filter(|it| !it.name().starts_with("pad:")).map(Some)));
    }
}
