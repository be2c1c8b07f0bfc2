//! What a player does: controls, aim, the use key and walking.

use super::state::{Runner, State};
use crate::base::math::Vec3;
use crate::base::{Aim, Control, Controls, EntityId, PlayerId, RealmId, Seat, Side};
use crate::contract::Host;
use crate::event::transcript::Origin;
use crate::event::{EventKind, Level, Queue};
use crate::journal::{Command, Pen, points_of};
use crate::net::wire::Message;
use crate::platform::body;
use crate::realm::{InputEdge, Member, Player};

/// The shortest time between two presses of one player that are considered.
const PRESS_INTERVAL_MS: u64 = 100;

impl Runner<'_> {
    pub(crate) fn press_local(&mut self, player: PlayerId, aim: Aim) -> Option<EntityId> {
        let seats = &self.host.realms.seats;
        self.press(seats.participant(player).and(seats.local(player))?, aim)
    }

    /// A joiner sends the press on, and gives what its host will likely find.
    pub(super) fn press(&mut self, seat: Seat, aim: Aim) -> Option<EntityId> {
        let Host { cx, realms, world, network, physics, .. } = &mut self.host;
        let Player { member: Member { id: player, .. }, ref mut last_press, .. } =
            realms.seats[seat];
        let interval = (PRESS_INTERVAL_MS * u64::from(cx.catalog.limits.tick_rate)).div_ceil(1000);
        if last_press.is_some_and(|last| cx.now() - last < interval) {
            return None;
        }
        *last_press = Some(cx.now());
        if let Some(joined) = network.joined() {
            joined.tell(&Message::Press { eye: aim.eye.into(), direction: aim.direction.into() });
            return world.pressable(cx.catalog, *physics, player, aim).map(|it| it.entity);
        }
        let (world, stage) = &mut self.host.stage();
        world.press(stage, player, aim)
    }

    pub(crate) fn steer_local(&mut self, player: PlayerId, direction: Vec3) {
        if self.host.realms.seats.local(player).is_some() {
            self.steer(player, direction);
        }
    }

    pub(super) fn steer(&mut self, player: PlayerId, direction: Vec3) {
        let level = Vec3 { y: 0.0, ..direction };
        let speed = level.length().min(1.0) * body::WALK_SPEED;
        let velocity = level.normalized().map_or(Vec3::ZERO, |way| way * speed);
        match self.host.network.joined() {
            Some(joined) => joined.walker.steer(velocity * (1.0 / body::WALK_SPEED)),
            None => self.host.world.steer(self.host.physics, player, velocity),
        }
    }

    pub(crate) fn place(&mut self, player: PlayerId, feet: Vec3) -> bool {
        let may_place = feet.is_finite() && !self.host.network.is_joiner();
        let (world, stage) = &mut self.host.stage();
        let Some(body) = world.body_of(player).filter(|_| may_place) else { return false };
        world.teleport(stage, body, feet + Vec3::UP * (body::HEIGHT / 2.0));
        true
    }

    pub(crate) fn set_control(&mut self, player: PlayerId, control: Control, is_down: bool) {
        let Some(seat) = self.host.realms.seats.local(player) else { return };
        self.host.realms.seats[seat].controls_down.set(control, is_down);
        self.queue_edges(seat);
    }

    pub(crate) fn rebind(&mut self, player: PlayerId, hook: &str, controls: Controls) -> bool {
        let mut halves = (0..).zip(self.host.cx.catalog.halves(Side::Client));
        let found = halves.find_map(|(index, it)| {
            Some((index, it.inputs.iter().position(|input| input.name == hook)?))
        });
        let (Some(seat), Some((index, input))) = (self.host.realms.seats.local(player), found)
        else {
            return false;
        };
        self.host.realms[RealmId::from(seat).half(index)].bindings[input].controls = controls;
        self.queue_edges(seat);
        true
    }

    /// A hook is held while any of its controls is down, so two controls make one pair of edges.
    fn queue_edges(&mut self, seat: Seat) {
        let Host { cx, realms, .. } = &mut self.host;
        let down = realms.seats[seat].controls_down;
        for id in realms.halves_of(seat.into()) {
            let facts = &cx.catalog[id];
            for (hook, input) in facts.inputs.iter().enumerate().filter(|(_, it)| !it.is_disabled) {
                let binding = &mut realms[id].bindings[hook];
                let is_pressed = binding.controls.meets(down);
                if core::mem::replace(&mut binding.is_held, is_pressed) == is_pressed
                    || realms[id].is_out()
                    || !is_pressed && !facts.hears_releases
                {
                    continue;
                }
                realms.emit(
                    cx,
                    Level::Debug,
                    id,
                    EventKind::Input { hook: &input.name, is_pressed },
                );
                let edge =
                    InputEdge { stamp: realms.stamp(cx.now()), hook: hook as u32, is_pressed };
                match realms[id].inbox.inputs.as_mut().map(|queue| queue.push_back(edge)) {
                    Some(Ok(())) => realms.wake(id),
                    _ => realms.note_shed(cx, id, Queue::Inputs),
                }
            }
        }
    }

    pub(super) fn update_hints(&mut self) {
        for position in 0..self.host.realms.seats.roster().len() {
            let Host { cx, realms, world, physics, .. } = &mut self.host;
            let seat = realms.seats.roster()[position];
            let Player { member, aim, .. } = realms.seats[seat];
            let target = aim.and_then(|aim| world.pressable(cx.catalog, *physics, member.id, aim));
            self.set_hint(seat, target.map(|it| it.entity));
        }
    }

    pub(super) fn set_hint(&mut self, seat: Seat, target: Option<EntityId>) {
        let Host { cx, realms, ui, .. } = &mut self.host;
        if core::mem::replace(&mut realms.seats[seat].hint, target) != target {
            ui.use_hint(realms.seats[seat].member.id, target);
            cx.out.emit(
                Level::Debug,
                realms.origin(seat.into(), Origin::HOST),
                EventKind::Hint { target },
            );
        }
    }
}

impl State {
    pub(crate) fn set_aim(&mut self, player: PlayerId, aim: Option<Aim>) {
        if let Some(seat) = self.realms.seats.local(player) {
            self.realms.seats[seat].aim = aim;
        }
    }

    /// Aims and leaves come with no platform, and so with no journal. Both wait for a tick anyway.
    pub(crate) fn record_tick(&mut self, pen: &Pen<'_>) {
        // By bits, since a ray towards -0 is another question than one towards 0.
        let bits = |aim: Option<Aim>| aim.map(|aim| points_of(aim).map(|it| it.map(f32::to_bits)));
        for Player { member, aim, recorded_aim, leaving, .. } in self.realms.seats.players_mut() {
            let player = member.id.0;
            if bits(core::mem::replace(recorded_aim, *aim)) != bits(*aim) {
                pen.command(Command::SetAim { player, aim: aim.map(points_of) });
            }
            if let Some(reason) = *leaving {
                pen.command(Command::Leave { player, reason: reason as u8 });
            }
        }
        if pen.wants_save() && self.open_halves().next().is_none() {
            self.record_save(pen);
        }
        self.record(pen, Command::Tick);
    }
}
