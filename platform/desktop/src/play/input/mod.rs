//! The local player: what their keys, mouse and sticks do to the session and the camera.

mod camera;
mod keys;
mod pads;

use std::collections::HashSet;

use glam::{Quat, Vec2, Vec3};
use pipit_core::platform::{EntityId, Platform, body};
use pipit_core::{Aim, Control, PlayerId, Session};

pub(super) use camera::Camera;
pub(super) use keys::{key, mouse_button};
pub(super) use pads::Pads;

use super::screen::{Screen, eased, to_core, to_glam};

const USE_CONTROLS: [&str; 2] = ["key:e", "pad:west"];
/// Right, left, ahead and back.
const WALK_KEYS: [&str; 4] = ["key:d", "key:a", "key:w", "key:s"];
/// Right, left, up and down.
const LOOK_KEYS: [&str; 4] = ["key:right", "key:left", "key:up", "key:down"];
const TURN_RADIANS_PER_SECOND: f32 = 2.2;

/// Something that the player has done, on any device.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Input {
    /// A key or a button has gone down, or up.
    Control(Control, bool),
    /// The mouse has moved, by these radians to the right and upwards.
    Turn(Vec2),
    /// Where the sticks are now, to the right and ahead.
    Sticks { walk: Vec2, look: Vec2 },
    /// Whatever was held is not any more.
    LetGo,
}

#[derive(Default)]
pub(super) struct Player {
    /// Known once they have a seat.
    pub(super) id: Option<PlayerId>,
    pub(super) camera: Camera,
    held: HashSet<Control>,
    walk_stick: Vec2,
    look_stick: Vec2,
    /// The body that the camera rides, and how a mod last turned it.
    ridden: Option<(EntityId, Quat)>,
}

impl Player {
    /// Edges go to the session at once, so that a tap within one frame is not lost.
    pub(super) fn take(
        &mut self,
        input: Input,
        mut session: Option<&mut Session>,
        platform: &mut dyn Platform,
    ) {
        match input {
            Input::Turn(radians) => self.camera.turn(radians),
            Input::Sticks { walk, look } => (self.walk_stick, self.look_stick) = (walk, look),
            Input::LetGo => {
                (self.walk_stick, self.look_stick) = (Vec2::ZERO, Vec2::ZERO);
                for control in self.held.clone() {
                    self.take(Input::Control(control, false), session.as_deref_mut(), platform);
                }
            }
            Input::Control(control, is_down) => {
                _ = if is_down { self.held.insert(control) } else { self.held.remove(&control) };
                let Some((session, id)) = session.zip(self.id) else { return };
                session.set_control(platform, id, control, is_down);
                if is_down && USE_CONTROLS.contains(&control.name()) {
                    session.press_use(platform, id, self.aim());
                }
            }
        }
    }

    /// Before a frame's ticks: turns, walks and aims as what is held says.
    pub(super) fn act(&mut self, session: &mut Session, platform: &mut dyn Platform, seconds: f32) {
        let look = self.axes(LOOK_KEYS) + self.look_stick;
        self.camera.turn(look * TURN_RADIANS_PER_SECOND * seconds);
        let Some(id) = self.id else { return };
        let walk = self.axes(WALK_KEYS) + self.walk_stick;
        session.steer(platform, id, to_core(self.camera.level_way(walk)));
        session.set_aim(id, Some(self.aim()));
    }

    /// After them: brings the camera to the body's eye. With no body it stays where it is.
    pub(super) fn follow_body(&mut self, session: &Session, screen: &Screen, seconds: f32) {
        let Some((id, entity)) = self.id.and_then(|id| screen.body_of(id)) else {
            self.ridden = None;
            return;
        };
        // On a joiner the body waits for the host, and the camera should not.
        let centre = entity.place.translation + to_glam(session.walk_lead());
        let eye = centre + Vec3::Y * (body::EYE_HEIGHT - body::HEIGHT / 2.0);
        if self.ridden.replace((id, entity.place.rotation)) == Some((id, entity.place.rotation)) {
            self.camera.eye = eased(self.camera.eye, eye, seconds);
        } else {
            self.camera = Camera::facing(eye, entity.place.rotation);
        }
    }

    /// Before a session ends, since the next one's bodies may have the same ids.
    pub(super) fn stand_up(&mut self) {
        (self.id, self.ridden) = (None, None);
    }

    fn aim(&self) -> Aim {
        Aim::new(to_core(self.camera.eye), to_core(self.camera.direction()))
    }

    fn axes(&self, keys: [&str; 4]) -> Vec2 {
        let is_held = |key| f32::from(self.held.iter().any(|control| control.name() == key));
        let [right, left, ahead, back] = keys.map(is_held);
        Vec2::new(right - left, ahead - back)
    }
}
