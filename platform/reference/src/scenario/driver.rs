//! Plays a scenario's steps against a session, a tick at a time.

use alloc::{format, string::String, string::ToString, vec::Vec};

use pipit_core::math::Vec3;
use pipit_core::platform::{Content, Log, body};
use pipit_core::{Aim, Control, JoinError, LeaveReason, PlayerId, Session, Value};

use super::expect::View;
use super::{Expectation, Failure, Gaze, Scenario, Step, StepKind};
use crate::Reference;

/// A walk is over this near to its goal, in metres.
const ARRIVAL_METRES: f32 = 0.02;
/// A walk that has come no nearer for this many ticks is blocked.
const BLOCKED_TICKS: u64 = 10;
/// On a joiner, a walk waits for the host once it is this far ahead of the body, in metres.
const LEAD_METRES_MAX: f32 = 1.8;

/// The players of a scenario, and how far they have come.
pub struct Driver {
    pub(super) scenario: Scenario,
    cast: Cast,
    pub(super) next: usize,
    #[cfg(feature = "net")]
    pub(super) shared: Option<super::shared::Shared>,
    /// The step that the latest tick was for.
    acting: usize,
}

#[derive(Default)]
pub(super) struct Cast {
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

impl Driver {
    /// Make it before the session loads, so that it sees what is logged then.
    pub fn new<C, L>(scenario: Scenario, platform: &mut Reference<C, L>) -> Self {
        Self::following(scenario, platform, false)
    }

    /// The same, but the scenario also fails if a half fails, or a mod is skipped, and no
    /// `expect-failure` step is for that.
    pub fn strict<C, L>(scenario: Scenario, platform: &mut Reference<C, L>) -> Self {
        Self::following(scenario, platform, true)
    }

    fn following<C, L>(
        scenario: Scenario,
        platform: &mut Reference<C, L>,
        is_strict: bool,
    ) -> Self {
        platform.watch.follow(&scenario, is_strict);
        Self {
            scenario,
            cast: Cast::default(),
            next: 0,
            acting: 0,
            #[cfg(feature = "net")]
            shared: None,
        }
    }

    /// Fails if a hook has passed its budget, or something has failed that a strict driver did not
    /// expect. [`advance`](Self::advance) begins with this.
    pub fn verify<C, L>(&self, platform: &Reference<C, L>) -> Result<(), Failure> {
        let Some((line, message)) = platform.watch.foul.clone() else { return Ok(()) };
        let step = self.scenario.steps.get(self.acting).map_or(1, |step| step.line);
        Err(self.failure(line.unwrap_or(step), message))
    }

    fn failure(&self, line: u32, message: String) -> Failure {
        Failure { path: self.scenario.path.clone(), line, message, last_lines: Vec::new() }
    }

    /// Joins a player whom the scenario can then name, as its `join` step does.
    pub fn join<C: Content, L: Log>(
        &mut self,
        session: &mut Session,
        platform: &mut Reference<C, L>,
        name: &str,
    ) -> Result<PlayerId, JoinError> {
        self.cast.join(session, platform, name, false)
    }

    /// Does what is due before the next tick, and gives whether the scenario needs that tick.
    ///
    /// Nothing is due until the session [is ready](Session::is_ready). Only a `join` and a failure
    /// allocate.
    pub fn advance<C: Content, L: Log>(
        &mut self,
        session: &mut Session,
        platform: &mut Reference<C, L>,
    ) -> Result<bool, Failure> {
        self.verify(platform)?;
        let released = self.cast.held.take();
        if let Some((player, control)) = released {
            session.set_control(platform, player, control, false);
        }
        let mut needs_tick = released.is_some();
        while let Some(step) = self.scenario.steps.get(self.next) {
            let turn = if session.is_ready() || session.is_over() {
                cfg_select! {
                    feature = "net" => {{
                        let (index, cast) = (self.next, &mut self.cast);
                        let due = &mut super::shared::Due { step, index, cast, session, platform };
                        match &mut self.shared {
                            Some(shared) => shared.play(due),
                            None => due.play(),
                        }
                    }}
                    _ => self.cast.play(step, self.next, session, platform),
                }
            } else {
                Ok(Turn::Waiting)
            };
            let turn = turn.map_err(|message| Failure {
                last_lines: if let StepKind::Expect(
                    Expectation::Log(_) | Expectation::Failure { .. },
                ) = step.kind
                {
                    platform.watch.last_lines()
                } else {
                    Vec::new()
                },
                ..self.failure(step.line, message)
            })?;
            self.acting = self.next;
            if !matches!(turn, Turn::Waiting) {
                (self.next, self.cast.ticks, self.cast.nearest) = (self.next + 1, 0, None);
            }
            if !matches!(turn, Turn::Passed) {
                needs_tick = true;
                break;
            }
        }
        #[cfg(feature = "net")]
        self.shared.iter().for_each(|shared| shared.cue(self.next, session));
        for actor in &self.cast.actors {
            session.set_aim(actor.id, actor.gaze.and_then(|gaze| aim(session, actor.id, gaze)));
        }
        // A budget that covers no call here may cover one on another machine.
        #[cfg(feature = "net")]
        if self.shared.is_some() {
            return Ok(needs_tick);
        }
        let mut budgets = platform.watch.budgets.iter().filter(|_| !needs_tick);
        let idle = budgets.find_map(|budget| Some(self.failure(budget.line, budget.idleness()?)));
        idle.map_or(Ok(needs_tick), Err)
    }
}

impl Cast {
    fn join<C: Content, L: Log>(
        &mut self,
        session: &mut Session,
        platform: &mut Reference<C, L>,
        name: &str,
        is_bot: bool,
    ) -> Result<PlayerId, JoinError> {
        let id = session.join(platform, name, (!is_bot).then(|| account_of(name)))?;
        self.actors.push(Actor::new(name, id));
        Ok(id)
    }

    pub(super) fn play<C: Content, L: Log>(
        &mut self,
        step: &Step,
        index: usize,
        session: &mut Session,
        platform: &mut Reference<C, L>,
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
                let view = View { session, platform, step: index, player };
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
                _ = self.join(session, platform, name, is_bot).map_err(|cause| cause.to_string())?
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
    Some(Aim { eye, direction: gaze.at - eye })
}

/// The same name has the same account in every run: its 128-bit FNV-1a hash.
pub(super) fn account_of(name: &str) -> u128 {
    const BASIS: u128 = 0x6c62272e_07bb0142_62b82175_6295c58d;
    const PRIME: u128 = (1 << 88) + 0x13b;
    name.bytes().fold(BASIS, |hash, byte| (hash ^ u128::from(byte)).wrapping_mul(PRIME))
}
