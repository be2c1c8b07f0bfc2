//! Gamepads, all of which play as the one local player.

use gilrs::{Axis, Button, EventType, Gilrs};
use glam::Vec2;
use pipit_core::Control;

use super::Input;
use crate::play::warn;

/// The most that one frame reads. The rest wait.
const EVENTS_PER_FRAME_MAX: usize = 1024;

const BUTTONS: [(Button, &str); 16] = [
    (Button::South, "pad:south"),
    (Button::East, "pad:east"),
    (Button::North, "pad:north"),
    (Button::West, "pad:west"),
    (Button::Select, "pad:select"),
    (Button::Start, "pad:start"),
    (Button::LeftTrigger, "pad:left-bumper"),
    (Button::LeftTrigger2, "pad:left-trigger"),
    (Button::LeftThumb, "pad:left-thumb"),
    (Button::RightTrigger, "pad:right-bumper"),
    (Button::RightTrigger2, "pad:right-trigger"),
    (Button::RightThumb, "pad:right-thumb"),
    (Button::DPadUp, "pad:dpad-up"),
    (Button::DPadDown, "pad:dpad-down"),
    (Button::DPadLeft, "pad:dpad-left"),
    (Button::DPadRight, "pad:dpad-right"),
];

/// `None` on a system that gives no access to any.
pub(crate) struct Pads(Option<Gilrs>);

impl Pads {
    pub(crate) fn open() -> Self {
        let pads = Gilrs::new();
        match &pads {
            Ok(pads) if pads.gamepads().next().is_some() => {}
            Ok(_) => warn("no gamepad is connected; one can be plugged in at any time"),
            Err(cause) => warn(format_args!("no gamepad can be used: {cause}")),
        }
        Self(pads.ok())
    }

    /// Gives what has happened since the last call. The library has applied each stick's dead zone.
    pub(crate) fn poll(&mut self, mut take: impl FnMut(Input)) {
        let Some(pads) = &mut self.0 else { return };
        for event in std::iter::from_fn(|| pads.next_event()).take(EVENTS_PER_FRAME_MAX) {
            let input = match event.event {
                EventType::ButtonPressed(it, _) => control(it).map(|it| Input::Control(it, true)),
                EventType::ButtonReleased(it, _) => control(it).map(|it| Input::Control(it, false)),
                EventType::Disconnected => Some(Input::LetGo),
                _ => None,
            };
            input.into_iter().for_each(&mut take);
        }
        let stick = |right, ahead| -> Vec2 {
            pads.gamepads().map(|(_, pad)| Vec2::new(pad.value(right), pad.value(ahead))).sum()
        };
        let walk = stick(Axis::LeftStickX, Axis::LeftStickY);
        take(Input::Sticks { walk, look: stick(Axis::RightStickX, Axis::RightStickY) });
    }
}

fn control(button: Button) -> Option<Control> {
    BUTTONS.iter().find(|(known, _)| *known == button)?.1.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_control_of_a_pad_has_one_button() {
        let reached = BUTTONS.iter().map(|&(button, _)| control(button));
        assert!(reached.eq(Control::all().filter(|it| it.name().starts_with("pad:")).map(Some)));
    }
}
