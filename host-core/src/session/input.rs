//! What a local player does: controls, aim, the use key and walking.

use super::Session;
use super::half::HalfId;
use super::host::Host;
use super::inbox::InputEdge;
use super::roster::{Player, Seat};
use crate::control::Controls;
use crate::journal::{Call, points_of};
use crate::math::Vec3;
use crate::platform::{EntityId, Platform, body};
use crate::{Control, EventKind, Level, Limits, PlayerId, Queue, Side};

/// The shortest time between two presses of one player that are considered.
const PRESS_INTERVAL_MS: u64 = 100;

/// Where a player looks from, and towards.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Aim {
    /// The camera's position, which may be well behind the body.
    pub eye: Vec3,
    /// The way that it looks. Its length does not matter.
    pub direction: Vec3,
}

impl Aim {
    /// An aim from its fields.
    pub const fn new(eye: Vec3, direction: Vec3) -> Self {
        Self { eye, direction }
    }
}

/// What one player has bound an input hook to.
pub(super) struct Binding {
    controls: Controls,
    is_held: bool,
}

impl Binding {
    pub(super) fn new(controls: Controls) -> Self {
        Self { controls, is_held: false }
    }
}

/// Each of these ignores a player who is not in the session, and all but `place` one who is on
/// another machine.
impl Session {
    /// Says that a key or button has gone down or up. A repeat changes nothing.
    pub fn set_control(
        &mut self,
        platform: &mut dyn Platform,
        player: PlayerId,
        control: Control,
        is_down: bool,
    ) {
        let Some(seat) = self.state.local_seat(player) else { return };
        self.state[seat].controls_down.set(control, is_down);
        let call = Call::SetControl { player: player.0, control: control.name(), is_down };
        self.serve(platform, call, |session, services| session.host(services).queue_edges(seat));
    }

    /// Binds an input hook, named as in `ada:door/hook/knock`, to other controls for one player.
    /// Gives whether there is such a hook and such a player.
    pub fn rebind(
        &mut self,
        platform: &mut dyn Platform,
        player: PlayerId,
        hook: &str,
        controls: &[Control],
    ) -> bool {
        let mut programs = (0..).zip(self.catalog.programs(Side::Client));
        let found = programs.find_map(|(index, it)| {
            Some((index, it.inputs.iter().position(|input| input.name == hook)?))
        });
        let (Some(seat), Some((index, input))) = (self.state.local_seat(player), found) else {
            return false;
        };
        let controls: Controls = controls.iter().copied().collect();
        self.state[HalfId { realm: seat.into(), index }].bindings[input].controls = controls;
        let call = Call::Rebind { player: player.0, hook, controls: controls.0 };
        self.serve(platform, call, |session, services| session.host(services).queue_edges(seat));
        true
    }

    /// Says where a player is looking from now on. Each tick then casts a ray for their use hint.
    pub fn set_aim(&mut self, player: PlayerId, aim: Option<Aim>) {
        if let Some(seat) = self.state.local_seat(player) {
            self.state[seat].aim = aim;
        }
    }

    /// Says that a player has pressed the use key, and gives the entity if the press is accepted. On a
    /// joiner that is only a forecast, and the host decides.
    pub fn press_use(
        &mut self,
        platform: &mut dyn Platform,
        player: PlayerId,
        aim: Aim,
    ) -> Option<EntityId> {
        let seat = self.state.participant(player).and(self.state.local_seat(player))?;
        if !self.state[seat].may_press(self.tick, &self.catalog.limits) {
            return None;
        }
        let call = Call::PressUse { player: player.0, aim: points_of(aim) };
        self.serve(platform, call, |session, services| {
            let host = &mut session.host(services);
            #[cfg(feature = "net")]
            if host.state.is_joiner() {
                host.state.net.forward_press(aim);
                return host.pressable(seat, aim).map(|target| target.entity);
            }
            host.press(seat, aim)
        })
    }

    /// Has a player's body walk from now on. `direction` is level, and length one is full speed.
    pub fn steer(&mut self, platform: &mut dyn Platform, player: PlayerId, direction: Vec3) {
        if let Some(seat) = self.state.local_seat(player) {
            self.host(&mut platform.services()).steer(seat, direction);
        }
    }

    /// Puts the feet of a player's body at a point. Gives whether they have a body to put there.
    /// A joiner can place nobody.
    pub fn place(&mut self, platform: &mut dyn Platform, player: PlayerId, feet: Vec3) -> bool {
        let Some(body) = self.body(player).filter(|_| feet.is_finite() && !self.state.is_joiner())
        else {
            return false;
        };
        let centre = feet + Vec3::UP * (body::HEIGHT / 2.0);
        let call = Call::Place { player: player.0, feet: feet.into() };
        self.serve(platform, call, |session, services| {
            session.host(services).teleport(body, centre)
        });
        true
    }
}

impl Player {
    /// Whether a press is considered, which starts the wait for the next.
    pub(super) fn may_press(&mut self, now: u64, limits: &Limits) -> bool {
        let interval = (PRESS_INTERVAL_MS * u64::from(limits.tick_rate)).div_ceil(1000);
        let is_due = self.last_press.is_none_or(|last| now - last >= interval);
        if is_due {
            self.last_press = Some(now);
        }
        is_due
    }
}

impl Host<'_> {
    pub(super) fn steer(&mut self, seat: Seat, direction: Vec3) {
        let level = Vec3 { y: 0.0, ..direction };
        let velocity = level
            .normalized()
            .map_or(Vec3::ZERO, |way| way * (level.length().min(1.0) * body::WALK_SPEED));
        #[cfg(feature = "net")]
        self.state.net.forward_steering(velocity * (1.0 / body::WALK_SPEED));
        self.state[seat].velocity = velocity;
        if let Some(body) = self.state[seat].body.filter(|_| !self.state.is_joiner()) {
            self.physics.steer(body, velocity);
        }
    }

    /// A hook is held while any of its controls is down, so two controls make one pair of edges.
    fn queue_edges(&mut self, seat: Seat) {
        let down = self.state[seat].controls_down;
        for (index, program) in (0..).zip(self.catalog.programs(Side::Client)) {
            let id = HalfId { realm: seat.into(), index };
            for (hook, input) in
                program.inputs.iter().enumerate().filter(|(_, input)| !input.is_disabled)
            {
                let binding = &mut self.state[id].bindings[hook];
                let is_pressed = binding.controls.meets(down);
                if core::mem::replace(&mut binding.is_held, is_pressed) == is_pressed
                    || self.state[id].is_out()
                    || !is_pressed && !program.revision.hears_releases()
                {
                    continue;
                }
                self.emit(Level::Debug, id, EventKind::Input { hook: &input.name, is_pressed });
                let edge = InputEdge { stamp: self.stamp(), hook: hook as u32, is_pressed };
                match self.state[id].inbox.inputs.as_mut().map(|queue| queue.push_back(edge)) {
                    Some(Ok(())) => self.wake(id),
                    _ => self.note_shed(id, Queue::Inputs),
                }
            }
        }
    }

    pub(super) fn update_hints(&mut self) {
        for position in 0..self.state.roster.len() {
            let seat = self.state.roster[position];
            let target = self.state[seat].aim.and_then(|aim| self.pressable(seat, aim));
            self.set_hint(seat, target.map(|target| target.entity));
        }
    }

    pub(super) fn set_hint(&mut self, seat: Seat, target: Option<EntityId>) {
        if core::mem::replace(&mut self.state[seat].hint, target) != target {
            self.ui.use_hint(self.state[seat].member.id, target);
            self.out.emit(
                Level::Debug,
                self.state.realm_origin(seat.into()),
                EventKind::Hint { target },
            );
        }
    }
}
