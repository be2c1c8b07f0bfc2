//! One scenario, played by several machines.
//!
//! Each has the whole file. The host's cue names the step that is due, and the machine that does
//! it cues the next. A remote player's steps are their machine's, a line or a sound can be met on
//! any, and the rest is the host's.

use alloc::{format, string::String, string::ToString, vec::Vec};

use pipit_core::Session;
use pipit_core::platform::{Content, Log};

use super::driver::{Actor, Cast, Driver, Turn, account_of};
use super::{Expectation, Scenario, Step, StepKind};
use crate::Reference;

/// How much longer every step may wait, for the network.
const SLACK_SECONDS: u64 = 5;
/// How much longer than that a host waits for another machine to do a step.
const PATIENCE_SECONDS: u64 = 60;
/// A host's cue for the step after `place` waits this part of a second, so that it follows the news.
const PLACE_PAUSES_PER_SECOND: u32 = 5;

pub(super) struct Shared {
    /// The cue of the first step. It differs between scenarios, and is never 0.
    first_cue: u64,
    /// A host's remote players, or a joiner's own.
    names: Vec<String>,
    is_host: bool,
    /// The tick before which no further step is due.
    paused_until: u64,
    has_left: bool,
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

impl Driver {
    /// On a host: leaves the steps of these players to the machines that they join from.
    pub fn leave_parts<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) {
        self.share(names.into_iter().map(String::from).collect(), true);
    }

    /// On a joiner: plays one player's steps of the scenario that the host plays. If the host has
    /// left no parts to others, it plays every step by itself.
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
        let hash = (account_of(&format!("{:?}", self.scenario.steps)) >> 96) as u64;
        let first_cue = (hash | 1) << 32;
        self.shared = Some(Shared { first_cue, names, is_host, paused_until: 0, has_left: false });
    }
}

impl Shared {
    fn whose<'a>(&self, step: &'a Step) -> Whose<'a> {
        let name = step.player.as_deref().filter(|name| self.names.iter().any(|it| it == name));
        match (&step.kind, name) {
            (StepKind::Expect(Expectation::Log(_) | Expectation::Sound(_)), _) => Whose::Anyone,
            (StepKind::Place(_), _) | (_, None) => Whose::Host,
            (_, Some(name)) => Whose::Player(name),
        }
    }

    /// A host says which step is due.
    pub(super) fn cue(&self, next: usize, session: &mut Session) {
        if self.is_host && session.now() >= self.paused_until {
            session.set_cue(self.first_cue + next as u64);
        }
    }

    pub(super) fn play<C: Content, L: Log>(
        &mut self,
        cast: &mut Cast,
        (steps, index): (&[Step], usize),
        session: &mut Session,
        platform: &mut Reference<C, L>,
    ) -> Result<Turn, String> {
        cast.slack = SLACK_SECONDS * u64::from(session.limits().tick_rate);
        let turn = match self.is_host {
            true => self.lead(cast, (steps, index), session, platform)?,
            false => self.follow(cast, (steps, index), session, platform)?,
        };
        if turn != Turn::Waiting {
            platform.watch.close(index);
        }
        Ok(turn)
    }

    fn lead<C: Content, L: Log>(
        &mut self,
        cast: &mut Cast,
        (steps, index): (&[Step], usize),
        session: &mut Session,
        platform: &mut Reference<C, L>,
    ) -> Result<Turn, String> {
        let (step, tick_rate) = (&steps[index], session.limits().tick_rate);
        let is_cued = session.cue() == Some(self.first_cue + index as u64 + 1);
        let name = match self.whose(step) {
            _ if session.now() < self.paused_until && !session.is_over() => {
                return Ok(Turn::Waiting);
            }
            Whose::Player(name) => name,
            Whose::Anyone if is_cued => return Ok(Turn::Passed),
            _ => {
                let turn = cast.play(step, index, session, platform)?;
                if turn == Turn::Acted && matches!(step.kind, StepKind::Place(_)) {
                    self.paused_until =
                        session.now() + u64::from(tick_rate / PLACE_PAUSES_PER_SECOND);
                }
                return Ok(turn);
            }
        };
        let player = session.players().find(|player| player.1 == name).map(|player| player.0);
        let has_joined = cast.actors.iter().any(|actor| actor.name == name);
        cast.ticks += 1;
        match (&step.kind, player) {
            // These are the errors of a player who joins twice, or acts without having joined.
            (kind, _) if has_joined == matches!(kind, StepKind::Join { .. }) => {
                return cast.play(step, index, session, platform);
            }
            (StepKind::Join { .. }, Some(id)) if is_cued => cast.actors.push(Actor::new(name, id)),
            (StepKind::Leave, None) => cast.actors.retain(|actor| actor.name != name),
            _ if is_cued => {}
            _ if session.is_over() => return Err("the session has ended before this step".into()),
            (_, None) if has_joined => {
                return Err(format!("the machine of {name} left during this step"));
            }
            (StepKind::Walk(_), _) => return Ok(Turn::Waiting),
            _ if cast.ticks
                > step.within + cast.slack + PATIENCE_SECONDS * u64::from(tick_rate) =>
            {
                return Err(format!(
                    "after {} ticks, no machine has done this step for {name}",
                    cast.ticks
                ));
            }
            _ => return Ok(Turn::Waiting),
        }
        Ok(Turn::Passed)
    }

    fn follow<C: Content, L: Log>(
        &mut self,
        cast: &mut Cast,
        (steps, index): (&[Step], usize),
        session: &mut Session,
        platform: &mut Reference<C, L>,
    ) -> Result<Turn, String> {
        let (step, own_cue) = (&steps[index], self.first_cue + index as u64);
        let is_own = |step: &Step| matches!(self.whose(step), Whose::Player(_));
        let turn = match (session.cue(), session.parting()) {
            (Some(0), _) => return act(cast, step, index, session, platform),
            (Some(cue), _) if cue >> 32 != own_cue >> 32 => {
                return Err("the host plays another scenario than this".into());
            }
            (Some(cue), _) if cue > own_cue => return Ok(Turn::Passed),
            _ if self.has_left => return Ok(Turn::Passed),
            (_, Some(reason)) if is_own(step) => {
                return Err(format!("this step was never done: {reason}"));
            }
            (_, Some(_)) => return Ok(Turn::Passed),
            (cue, _) if cue != Some(own_cue) => Turn::Waiting,
            _ if is_own(step) => act(cast, step, index, session, platform)?,
            _ if self.whose(step) == Whose::Anyone && platform.watch.is_met(index) => Turn::Passed,
            _ => Turn::Waiting,
        };
        if turn != Turn::Waiting {
            self.has_left = matches!(step.kind, StepKind::Leave);
            session.set_cue(own_cue + 1);
        }
        Ok(turn)
    }
}

/// Does a step on a joiner, where a player enters and nobody can be placed.
fn act<C: Content, L: Log>(
    cast: &mut Cast,
    step: &Step,
    index: usize,
    session: &mut Session,
    platform: &mut Reference<C, L>,
) -> Result<Turn, String> {
    let name = step.player.as_deref().unwrap_or_default();
    match (&step.kind, session.own_player(), session.parting()) {
        (StepKind::Place(_), ..) => Err("only the host can place a player; use `walk`".into()),
        (StepKind::Join { .. }, ..) if cast.ticks == 0 => {
            cast.ticks += 1;
            session.enter(platform, name).map(|()| Turn::Waiting).map_err(|cause| cause.to_string())
        }
        (StepKind::Join { .. }, Some(id), _) => {
            cast.actors.push(Actor::new(name, id));
            Ok(Turn::Acted)
        }
        (StepKind::Join { .. }, None, Some(reason)) => Err(format!("{name} cannot join: {reason}")),
        (StepKind::Join { .. }, None, None) => Ok(Turn::Waiting),
        _ => cast.play(step, index, session, platform),
    }
}
