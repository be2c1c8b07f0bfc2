//! One scenario, played by several machines.
//!
//! Each has the whole file. The host's cue names the step that is due, and the machine that does
//! it cues the next. A remote player's steps are their machine's, a line, a sound or a failure can be
//! met on any, and the rest is the host's.

use alloc::{format, string::String, string::ToString, vec::Vec};

use pipit_core::{LeaveReason, Session};

use super::players::{Actor, ScriptedPlayers, Turn, account_of};
use super::watch::Watched;
use super::{Driver, Expectation, Motion, Scenario, Spot, Step, StepKind};

/// How much longer every step may wait, for the network.
const SLACK_SECONDS: u64 = 5;
const SLACK_ROUND_TRIPS: u64 = 4;
/// How much longer than that a host waits for another machine to do a step.
const PATIENCE_SECONDS: u64 = 60;
/// A host's cue for the step after `place` waits this part of a second, so that it follows the news.
const PLACE_PAUSES_PER_SECOND: u32 = 5;
/// A cue has its step's number in so many low bits. The rest of its low half is one more than the
/// index of the entity that the step names, since only a host has ids.
const STEP_BITS: u32 = 14;
const _: () = assert!(super::parse::STEPS_MAX < 1 << STEP_BITS);

pub(super) struct Shared {
    /// The cue of the first step. It differs between scenarios, and is never 0.
    first_cue: u64,
    /// A host's remote players, or a joiner's own.
    names: Vec<String>,
    is_host: bool,
    /// The tick before which no further step is due.
    paused_until: u64,
    has_left: bool,
    /// A host's latest.
    cue: u64,
}

#[derive(PartialEq)]
enum Whose<'a> {
    Host,
    Player(&'a str),
    Anyone,
}

impl Scenario {
    /// The name in each `join` step, in order.
    pub fn players(&self) -> impl Iterator<Item = &str> {
        let joins = self.steps.iter().filter(|step| matches!(step.kind, StepKind::Join { .. }));
        joins.filter_map(|step| step.player.as_deref())
    }
}

/// For Pipit's own tools and tests, and no part of the stable interface.
#[doc(hidden)]
impl Driver {
    /// On a host: leaves the steps of these players to the machines that they join from.
    pub fn delegate_players<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) {
        self.share(names.into_iter().map(String::from).collect(), true);
    }

    /// On a joiner: plays one player's steps of the scenario that the host plays. If the host has
    /// delegated no player, it plays every step by itself.
    pub fn play_part(&mut self, name: &str) {
        self.share([name.into()].into(), false);
    }

    /// On a host: if the step that is due waits for a player's machine to join, that step's number,
    /// the player's name, and the account that they would have had here.
    pub fn awaited(&self) -> Option<(usize, &str, Option<u128>)> {
        let step = self.scenario.steps.get(self.next)?;
        match (&step.kind, self.shared.as_ref()?.whose(step)) {
            (StepKind::Join { is_bot }, Whose::Player(name)) => {
                Some((self.next, name, (!is_bot).then(|| account_of(name))))
            }
            _ => None,
        }
    }

    fn share(&mut self, names: Vec<String>, is_host: bool) {
        let first_cue = u64::from(self.scenario.digest | 1) << 32;
        self.shared =
            Some(Shared { first_cue, names, is_host, paused_until: 0, has_left: false, cue: 0 });
    }
}

impl Shared {
    fn whose<'a>(&self, step: &'a Step) -> Whose<'a> {
        let name = step.player.as_deref().filter(|name| self.names.iter().any(|it| it == name));
        match (&step.kind, name) {
            (
                StepKind::Forbid(_)
                | StepKind::Expect(
                    Expectation::Log(_)
                    | Expectation::Sound(_)
                    | Expectation::Failure { .. }
                    | Expectation::Message(_),
                ),
                _,
            ) => Whose::Anyone,
            (StepKind::Move(_, Motion::Place) | StepKind::Leave(LeaveReason::Kicked), _)
            | (_, None) => Whose::Host,
            (_, Some(name)) => Whose::Player(name),
        }
    }

    /// A host says which step is due.
    pub(super) fn cue(&mut self, next: usize, step: Option<&Step>, session: &mut Session) {
        let plain = self.first_cue + next as u64;
        // A joiner answers the cue that it has heard, so an entity that is in it stays.
        let is_settled = without_entity(self.cue) == plain && self.cue != plain;
        if self.is_host && session.now() >= self.paused_until && !is_settled {
            let entity = step.and_then(|step| match &step.kind {
                StepKind::Move(Spot::Entity(id), _) => session.entity(id),
                _ => None,
            });
            let entity = entity.and_then(|it| (it.index + 1).checked_mul(1 << STEP_BITS));
            self.cue = plain + u64::from(entity.unwrap_or(0));
            session.set_cue(self.cue);
        }
    }

    pub(super) fn play(&mut self, due: &mut Due<'_, '_>) -> Result<Turn, String> {
        due.players.slack = SLACK_SECONDS * u64::from(due.session.limits().tick_rate)
            + SLACK_ROUND_TRIPS * due.session.patience_ticks();
        let turn = if self.is_host { self.lead(due)? } else { self.follow(due)? };
        if turn != Turn::Waiting {
            due.platform.watch().close(due.index);
        }
        Ok(turn)
    }

    fn lead(&mut self, due: &mut Due<'_, '_>) -> Result<Turn, String> {
        let (step, now, tick_rate) = (due.step, due.session.now(), due.session.limits().tick_rate);
        let cue = due.session.cue().map(without_entity);
        let is_cued = cue == Some(self.first_cue + due.index as u64 + 1);
        match self.whose(step) {
            _ if now < self.paused_until && !due.session.is_over() => Ok(Turn::Waiting),
            Whose::Player(name) => due.wait_for(name, is_cued),
            Whose::Anyone if is_cued => Ok(Turn::Passed),
            _ => due.play().inspect(|turn| {
                if *turn == Turn::Acted && matches!(step.kind, StepKind::Move(_, Motion::Place)) {
                    self.paused_until = now + u64::from(tick_rate / PLACE_PAUSES_PER_SECOND);
                }
            }),
        }
    }

    fn follow(&mut self, due: &mut Due<'_, '_>) -> Result<Turn, String> {
        let (whose, own_cue) = (self.whose(due.step), self.first_cue + due.index as u64);
        let is_own = matches!(whose, Whose::Player(_));
        let heard = due.session.cue();
        let entity = heard.and_then(|cue| (cue as u32 >> STEP_BITS).checked_sub(1));
        due.players.cued_entity =
            entity.and_then(|index| due.session.entities().find(|it| it.index == index));
        self.has_left |= self.is_kicked_by(due.step) && due.session.own_player().is_some();
        if let (StepKind::Forbid(forbidden), true) = (&due.step.kind, heard == Some(own_cue)) {
            due.platform.watch().require_unmet(due.index, forbidden)?;
        }
        let turn = match (heard.map(without_entity), due.session.parting()) {
            (Some(0), _) => return due.play_on_joiner(),
            (Some(cue), _) if cue >> 32 != own_cue >> 32 => {
                return Err("the host's scenario is not the same file as this one".into());
            }
            (Some(cue), _) if cue > own_cue => return Ok(Turn::Passed),
            _ if self.has_left => return Ok(Turn::Passed),
            (_, Some(reason)) if is_own => {
                return Err(format!("this step was never done: {reason}"));
            }
            (_, Some(_)) => return Ok(Turn::Passed),
            (cue, _) if cue != Some(own_cue) => Turn::Waiting,
            _ if is_own => due.play_on_joiner()?,
            _ if whose == Whose::Anyone && due.platform.watch().is_met(due.index) => Turn::Passed,
            _ => Turn::Waiting,
        };
        if turn != Turn::Waiting {
            self.has_left = matches!(due.step.kind, StepKind::Leave(_));
            due.session.set_cue(heard.unwrap_or(own_cue) + 1);
        }
        Ok(turn)
    }

    fn is_kicked_by(&self, step: &Step) -> bool {
        matches!(step.kind, StepKind::Leave(LeaveReason::Kicked))
            && step.player.as_ref().is_some_and(|name| self.names.contains(name))
    }
}

fn without_entity(cue: u64) -> u64 {
    cue & !u64::from(u32::MAX << STEP_BITS)
}

/// The step that is due, and what this machine has to do it with.
pub(super) struct Due<'a, 'p> {
    pub(super) step: &'a Step,
    pub(super) index: usize,
    pub(super) players: &'a mut ScriptedPlayers,
    pub(super) session: &'a mut Session,
    pub(super) platform: &'a mut Watched<'p>,
}

impl Due<'_, '_> {
    fn play(&mut self) -> Result<Turn, String> {
        self.players.play(self.step, self.index, self.session, self.platform)
    }

    /// There a player enters instead of joining, and nobody can be placed.
    fn play_on_joiner(&mut self) -> Result<Turn, String> {
        let name = self.step.player.as_deref().unwrap_or_default();
        match (&self.step.kind, self.session.own_player(), self.session.parting()) {
            (StepKind::Move(_, Motion::Place), ..) => {
                Err("only the host can place a player; use `walk`".into())
            }
            (StepKind::Join { .. }, ..) if self.players.ticks == 0 => {
                self.players.ticks += 1;
                self.session.enter(self.platform, name).map_err(|cause| cause.to_string())?;
                Ok(Turn::Waiting)
            }
            (StepKind::Join { .. }, Some(id), _) => {
                self.players.actors.push(Actor::new(name, id));
                Ok(Turn::Acted)
            }
            (StepKind::Join { .. }, None, Some(reason)) => {
                Err(format!("{name} cannot join: {reason}"))
            }
            (StepKind::Join { .. }, None, None) => Ok(Turn::Waiting),
            _ => self.play(),
        }
    }

    /// A host waits for a remote player's machine to do the step.
    fn wait_for(&mut self, name: &str, is_cued: bool) -> Result<Turn, String> {
        let Self { step, players, session, .. } = self;
        let player = session.players().find(|player| player.1 == name).map(|player| player.0);
        let has_joined = players.actors.iter().any(|actor| actor.name == name);
        let patience = PATIENCE_SECONDS * u64::from(session.limits().tick_rate);
        players.ticks += 1;
        match (&step.kind, player) {
            // These are the errors of a player who joins twice, or acts without having joined.
            (kind, _) if has_joined == matches!(kind, StepKind::Join { .. }) => return self.play(),
            (StepKind::Join { .. }, Some(id)) if is_cued => {
                players.actors.push(Actor::new(name, id))
            }
            (StepKind::Leave(_), None) => players.actors.retain(|actor| actor.name != name),
            (kind, _) if is_cued && !matches!(kind, StepKind::Leave(_)) => {}
            _ if session.is_over() => return Err("the session has ended before this step".into()),
            (_, None) if has_joined => {
                return Err(format!("the machine of {name} left during this step"));
            }
            (StepKind::Move(_, Motion::Walk { .. }), _) => return Ok(Turn::Waiting),
            _ if players.ticks > step.within + players.slack + patience => {
                return Err(format!(
                    "after {} ticks, no machine has done this step for {name}",
                    players.ticks
                ));
            }
            _ => return Ok(Turn::Waiting),
        }
        Ok(Turn::Passed)
    }
}
