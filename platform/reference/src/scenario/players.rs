//! Does one step of a scenario with the players that it has joined.

use alloc::{format, string::String, string::ToString, vec::Vec};

use pipit_core::math::Vec3;
use pipit_core::platform::{Platform, body};
use pipit_core::{Aim, Control, JoinError, LeaveReason, PlayerId, Session, Value};

use super::expect::View;
use super::watch::Watched;
use super::{Gaze, Step, StepKind, text};

/// A walk is over this near to its goal, in metres.
const ARRIVAL_METRES: f32 = 0.02;
/// A walk that has come no nearer for this many ticks is blocked.
const BLOCKED_TICKS: u64 = 10;
/// On a joiner, a walk waits for the host once it is this far ahead of the body, in metres.
const LEAD_METRES_MAX: f32 = 1.8;

#[derive(Default)]
pub(super) struct ScriptedPlayers {
    pub(super) actors: Vec<Actor>,
    /// The control that went down on the last tick.
    held: Option<(PlayerId, Control)>,
    /// Ticks that the current step has taken, or has gone without progress.
    pub(super) ticks: u64,
    /// Ticks that every step may wait beyond its own.
    pub(super) slack: u64,
    /// The nearest that the current walk has come.
    nearest: Option<f32>,
}

pub(super) struct Actor {
    pub(super) name: String,
    id: PlayerId,
    gaze: Option<Gaze>,
}

impl Actor {
    pub(super) fn new(name: &str, id: PlayerId) -> Self {
        Self { name: name.into(), id, gaze: None }
    }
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

impl ScriptedPlayers {
    fn join(
        &mut self,
        session: &mut Session,
        platform: &mut dyn Platform,
        name: &str,
        is_bot: bool,
    ) -> Result<PlayerId, JoinError> {
        let id = session.join(platform, name, (!is_bot).then(|| account_of(name)))?;
        self.actors.push(Actor::new(name, id));
        Ok(id)
    }

    /// Lets go of the control that went down on the last tick, and gives whether one did.
    pub(super) fn release(&mut self, session: &mut Session, platform: &mut dyn Platform) -> bool {
        let Some((player, control)) = self.held.take() else { return false };
        session.set_control(platform, player, control, false);
        true
    }

    pub(super) fn end_step(&mut self) {
        (self.ticks, self.nearest) = (0, None);
    }

    /// A gaze stays on its point as the body moves.
    pub(super) fn hold_gazes(&self, session: &mut Session) {
        for actor in &self.actors {
            session.set_aim(actor.id, actor.gaze.and_then(|gaze| aim(session, actor.id, gaze)));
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
            (Some(_), StepKind::Join { .. }) => return Err(format!("{name} has joined already")),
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
        match step.kind {
            StepKind::Expect(ref expectation) => {
                let view = View { session, watch: platform.watch(), step: index, player };
                return match view.holds(expectation) {
                    true => Ok(Turn::Passed),
                    false if is_late => {
                        Err(format!("after {waited} ticks, {}", view.explain(expectation, name)))
                    }
                    false => Ok(Turn::Waiting),
                };
            }
            StepKind::Wait(ticks) => {
                return Ok(if waited < ticks && !is_over { Turn::Waiting } else { Turn::Passed });
            }
            _ if is_over => return Err("the session has ended before this step".into()),
            StepKind::Join { is_bot } => {
                self.join(session, platform, name, is_bot).map_err(|cause| cause.to_string())?;
            }
            StepKind::Leave => {
                session.leave(player, LeaveReason::Quit);
                self.actors.retain(|actor| actor.id != player);
            }
            StepKind::Press(control) => {
                session.set_control(platform, player, control, true);
                self.held = Some((player, control));
            }
            _ if session.body(player).is_none() => {
                return if is_late {
                    Err(format!("after {waited} ticks, {name} has no body"))
                } else {
                    Ok(Turn::Waiting)
                };
            }
            StepKind::Place(feet) => _ = session.place(platform, player, feet),
            StepKind::Walk(goal) => {
                let direction = self.heading(session, player, goal);
                session.steer(platform, player, direction.unwrap_or_default());
                return Ok(if direction.is_some() { Turn::Waiting } else { Turn::Acted });
            }
            StepKind::Look { gaze, presses_use } => {
                self.actors
                    .iter_mut()
                    .filter(|actor| actor.id == player)
                    .for_each(|actor| actor.gaze = Some(gaze));
                if let Some(aim) = aim(session, player, gaze).filter(|_| presses_use) {
                    session.press_use(platform, player, aim);
                }
            }
        }
        Ok(Turn::Acted)
    }

    /// Where to steer, slowing so as not to overshoot, or `None` once the walk is over.
    fn heading(&mut self, session: &Session, player: PlayerId, goal: Vec3) -> Option<Vec3> {
        let lead = cfg_select! {
            feature = "net" => session.walk_lead(),
            _ => Vec3::ZERO,
        };
        if lead.length() > LEAD_METRES_MAX {
            self.ticks -= 1;
            return Some(Vec3::ZERO);
        }
        let way = Vec3 { y: 0.0, ..goal - centre(session, player)? - lead };
        let stride = body::WALK_SPEED / session.limits().tick_rate as f32;
        if self.nearest.is_none_or(|nearest| way.length() < nearest - stride / 10.0) {
            (self.nearest, self.ticks) = (Some(way.length()), 0);
        }
        let goes_on = way.length() > ARRIVAL_METRES && self.ticks < BLOCKED_TICKS;
        goes_on.then(|| way * (1.0 / stride)).or((lead != Vec3::ZERO).then_some(Vec3::ZERO))
    }
}

fn centre(session: &Session, player: PlayerId) -> Option<Vec3> {
    match session.field(session.body(player)?, "transform.translation")? {
        Value::Vec3(centre) => Some(centre),
        _ => None,
    }
}

fn aim(session: &Session, player: PlayerId, gaze: Gaze) -> Option<Aim> {
    let eye = gaze
        .from
        .unwrap_or(centre(session, player)? + Vec3::UP * (body::EYE_HEIGHT - body::HEIGHT / 2.0));
    Some(Aim::new(eye, gaze.at - eye))
}

/// The same name has the same account in every run.
pub(super) fn account_of(name: &str) -> u128 {
    text::hash(name)
}
