//! Does one step of a scenario with the players that it has joined.

use alloc::{format, string::String, string::ToString, vec::Vec};

use pipit_core::platform::{EntityId, Platform};
use pipit_core::{Control, PlayerId, Session};

use super::expect::View;
use super::walk::{Gaze, Goal, Walk};
use super::watch::Watched;
use super::{Motion, Spot, Step, StepKind, text};

#[derive(Default)]
pub(super) struct ScriptedPlayers {
    pub(super) actors: Vec<Actor>,
    /// The control that went down on the last tick.
    held: Option<(PlayerId, Control)>,
    /// Ticks that the current step has taken.
    pub(super) ticks: u64,
    /// Ticks that every step may wait beyond its own.
    pub(super) slack: u64,
    /// The current step is a walk, and that has begun.
    is_walking: bool,
    /// On a joiner, which has no ids: the entity that the current step names.
    pub(super) cued_entity: Option<EntityId>,
}

pub(super) struct Actor {
    pub(super) name: String,
    pub(super) id: PlayerId,
    gaze: Option<Gaze>,
    walk: Option<Walk>,
    /// Came with a save, and no `join` step has been for them yet.
    pub(super) is_adopted: bool,
}

/// What came of trying a step.
#[derive(PartialEq)]
pub(super) enum Turn {
    /// It is done, and the next one can go in the same tick.
    Passed,
    /// It is done, and has taken this tick.
    Acted,
    /// It goes on.
    Waiting,
}

impl Actor {
    pub(super) fn new(name: &str, id: PlayerId) -> Self {
        Self { name: name.into(), id, gaze: None, walk: None, is_adopted: false }
    }

    fn steer(&mut self, session: &mut Session, platform: &mut dyn Platform) {
        let Some(walk) = &mut self.walk else { return };
        let direction = walk.heading(session, self.id);
        session.steer(platform, self.id, direction.unwrap_or_default());
        self.walk.take_if(|_| direction.is_none());
    }
}

impl ScriptedPlayers {
    /// Goes on with each walk, and lets go of the control that went down on the last tick. Gives
    /// whether one did.
    pub(super) fn begin_tick(
        &mut self,
        session: &mut Session,
        platform: &mut dyn Platform,
    ) -> bool {
        self.actors.iter_mut().for_each(|actor| actor.steer(session, platform));
        let Some((player, control)) = self.held.take() else { return false };
        session.set_control(platform, player, control, false);
        true
    }

    pub(super) fn end_step(&mut self) {
        (self.ticks, self.is_walking) = (0, false);
    }

    /// A gaze stays on its point as the body moves.
    pub(super) fn hold_gazes(&self, session: &mut Session) {
        for (player, gaze) in self.actors.iter().filter_map(|it| Some((it.id, it.gaze?))) {
            session.set_aim(player, gaze.aim(session, player));
        }
    }

    pub(super) fn play(
        &mut self,
        step: &Step,
        index: usize,
        session: &mut Session,
        platform: &mut Watched<'_>,
    ) -> Result<Turn, String> {
        let name = step.player.as_deref().unwrap_or_default();
        let actor = self.actors.iter().position(|actor| actor.name == name);
        let player = match (actor, &step.kind) {
            (Some(actor), StepKind::Join { .. }) => {
                let was_adopted = core::mem::take(&mut self.actors[actor].is_adopted);
                return was_adopted
                    .then_some(Turn::Passed)
                    .ok_or_else(|| format!("{name} has joined already"));
            }
            (Some(actor), _) => self.actors[actor].id,
            (None, StepKind::Join { .. }) => PlayerId(0),
            (None, _) if step.player.is_some() => {
                return Err(format!(
                    "{name} is not here; put `{{ join = \"{name}\" }}` before this step"
                ));
            }
            (None, _) => PlayerId(0),
        };
        let (waited, is_over) = (self.ticks, session.is_over());
        self.ticks += 1;
        let is_late = waited >= step.within + self.slack || is_over;
        let wait_unless_late = |lack: &dyn Fn() -> String| match is_late {
            true => Err(format!("after {waited} ticks, {}", lack())),
            false => Ok(Turn::Waiting),
        };
        let view = View { session, watch: platform.watch(), step: index, player };
        match step.kind {
            StepKind::Expect(ref it) if view.holds(it) => return Ok(Turn::Passed),
            StepKind::Expect(ref it) => return wait_unless_late(&|| view.explain(it, name)),
            StepKind::Forbid(ref it) => {
                view.watch.require_unmet(index, it)?;
                if waited < step.within && !is_over {
                    return Ok(Turn::Waiting);
                }
                platform.watch().close(index);
                return Ok(Turn::Passed);
            }
            StepKind::Wait(ticks) => {
                return Ok(if waited < ticks && !is_over { Turn::Waiting } else { Turn::Passed });
            }
            _ if is_over => return Err("the session has ended before this step".into()),
            StepKind::Send(ref message) => {
                let sent = view.watch.courier()?.send(message, actor.map(|_| player));
                let unsent = || "it has not been sent".into();
                return sent
                    .map_or_else(|| wait_unless_late(&unsent), |it| it.map(|()| Turn::Passed));
            }
            StepKind::Join { is_bot } => {
                let joined = session.join(platform, name, (!is_bot).then(|| account_of(name)));
                self.actors.push(Actor::new(name, joined.map_err(|cause| cause.to_string())?));
            }
            StepKind::Leave(reason) => {
                session.leave(player, reason);
                self.actors.retain(|actor| actor.id != player);
            }
            StepKind::Press(control) => {
                session.set_control(platform, player, control, true);
                self.held = Some((player, control));
            }
            StepKind::Hold(control, is_down) => {
                session.set_control(platform, player, control, is_down)
            }
            _ if session.body(player).is_none() => {
                self.is_walking = false;
                return wait_unless_late(&|| format!("{name} has no body"));
            }
            StepKind::Move(ref spot, how) => {
                let goal = match spot {
                    Spot::Point(point) => Some(Goal::Point(*point)),
                    Spot::Entity(id) => session.entity(id).or(self.cued_entity).map(Goal::Entity),
                };
                let moved = actor.and_then(|it| self.make_move(it, goal, how, session, platform));
                return moved
                    .map_or_else(|| wait_unless_late(&|| "no entity has that id".into()), Ok);
            }
        }
        Ok(Turn::Acted)
    }

    /// Gives `None` if the goal is not in the world.
    fn make_move(
        &mut self,
        actor: usize,
        goal: Option<Goal>,
        how: Motion,
        session: &mut Session,
        platform: &mut dyn Platform,
    ) -> Option<Turn> {
        let actor = &mut self.actors[actor];
        match how {
            Motion::Place => _ = session.place(platform, actor.id, goal?.point(session)?),
            Motion::Walk { is_meanwhile } => {
                if !self.is_walking {
                    actor.walk = Some(Walk::to(goal?));
                    actor.steer(session, platform);
                }
                (self.is_walking, self.ticks) = (true, 1);
                if is_meanwhile {
                    return Some(Turn::Passed);
                } else if actor.walk.is_some() {
                    return Some(Turn::Waiting);
                }
            }
            Motion::Look { from, presses_use } => {
                let mut gaze = Gaze { at: goal?.point(session)?, from };
                if let Some(Goal::Entity(entity)) = goal {
                    gaze = gaze.onto(entity, session, platform, actor.id);
                }
                actor.gaze = Some(gaze);
                if let Some(aim) = gaze.aim(session, actor.id).filter(|_| presses_use) {
                    session.press_use(platform, actor.id, aim);
                }
            }
        }
        Some(Turn::Acted)
    }
}

/// The same name has the same account in every run.
pub(super) fn account_of(name: &str) -> u128 {
    text::hash(name)
}
