//! Plays a scenario's steps against a session, a tick at a time.

use alloc::string::String;

use pipit_core::Session;
use pipit_core::platform::Platform;

use super::players::{Actor, ScriptedPlayers, Turn};
use super::watch::{Watch, Watched};
use super::{Expectation, Failure, Scenario, StepKind};

/// Plays a scenario on any platform.
///
/// It must hear the session's events. So load and step the session on the platform that
/// [`watching`](Self::watching) gives, as the [crate's example](crate) does.
pub struct Driver {
    pub(super) scenario: Scenario,
    players: ScriptedPlayers,
    watch: Watch,
    pub(super) next: usize,
    #[cfg(feature = "net")]
    pub(super) shared: Option<super::shared::Shared>,
    /// The step that the latest tick was for.
    acting: usize,
}

impl Driver {
    /// A driver at the scenario's first step.
    pub fn new(scenario: Scenario) -> Self {
        Self::following(scenario, false)
    }

    /// The same, but the scenario also fails if a half fails, or a mod is skipped, and no
    /// `expect-failure` step is for that.
    pub fn strict(scenario: Scenario) -> Self {
        Self::following(scenario, true)
    }

    fn following(scenario: Scenario, is_strict: bool) -> Self {
        Self {
            watch: Watch::new(&scenario, is_strict),
            scenario,
            players: ScriptedPlayers::default(),
            next: 0,
            acting: 0,
            #[cfg(feature = "net")]
            shared: None,
        }
    }

    /// Has the steps speak for the players of a resumed session. A `join` step for one of them passes.
    #[doc(hidden)]
    pub fn adopt_players(&mut self, session: &Session) {
        for (id, name) in session.local_players() {
            self.players.actors.push_mut(Actor::new(name, id)).is_adopted = true;
        }
    }

    /// The same platform, with this driver hearing all that its log does. It allocates nothing.
    pub fn watching<'a>(&'a mut self, platform: &'a mut dyn Platform) -> impl Platform + 'a {
        Watched::new(platform, &mut self.watch)
    }

    /// Fails if a hook has passed its budget, or something has failed that a strict driver did not
    /// expect. [`advance`](Self::advance) begins with this.
    pub fn verify(&self) -> Result<(), Failure> {
        let Some((line, message)) = self.watch.foul.clone() else { return Ok(()) };
        let step = self.scenario.steps.get(self.acting).map_or(1, |step| step.line);
        Err(self.scenario.failure(line.unwrap_or(step), message))
    }

    /// Does what is due before the next tick, and gives whether the scenario needs that tick.
    ///
    /// Nothing is due until the session [is ready](Session::is_ready). Only a `join` and a failure
    /// allocate.
    pub fn advance(
        &mut self,
        session: &mut Session,
        platform: &mut dyn Platform,
    ) -> Result<bool, Failure> {
        self.verify()?;
        self.watch.look_for_entities(session);
        let mut needs_tick =
            self.players.begin_tick(session, &mut Watched::new(platform, &mut self.watch));
        while self.next < self.scenario.steps.len() {
            let turn = self.try_step(session, platform).map_err(|it| self.step_failure(it))?;
            self.acting = self.next;
            if turn != Turn::Waiting {
                self.next += 1;
                self.players.end_step();
            }
            if turn != Turn::Passed {
                needs_tick = true;
                break;
            }
        }
        self.players.hold_gazes(session);
        #[cfg(feature = "net")]
        if let Some(shared) = &mut self.shared {
            shared.cue(self.next, self.scenario.steps.get(self.next), session);
            // A budget that covers no call here may cover one on another machine.
            return Ok(needs_tick);
        }
        let mut budgets = self.watch.budgets.iter().filter(|_| !needs_tick);
        let idle =
            budgets.find_map(|budget| Some(self.scenario.failure(budget.line, budget.idleness()?)));
        idle.map_or(Ok(needs_tick), Err)
    }

    fn try_step(
        &mut self,
        session: &mut Session,
        platform: &mut dyn Platform,
    ) -> Result<Turn, String> {
        if !session.is_ready() && !session.is_over() {
            return Ok(Turn::Waiting);
        }
        let (step, index, players) =
            (&self.scenario.steps[self.next], self.next, &mut self.players);
        let platform = &mut Watched::new(platform, &mut self.watch);
        #[cfg(feature = "net")]
        if let Some(shared) = &mut self.shared {
            return shared.play(&mut super::shared::Due {
                step,
                index,
                players,
                session,
                platform,
            });
        }
        players.play(step, index, session, platform)
    }

    fn step_failure(&self, message: String) -> Failure {
        let step = &self.scenario.steps[self.next];
        let mut failure = self.scenario.failure(step.line, message);
        if let StepKind::Expect(Expectation::Log(_) | Expectation::Failure { .. })
        | StepKind::Forbid(Expectation::Log(_)) = step.kind
        {
            failure.last_lines = self.watch.last_lines.to_vec();
        }
        failure
    }
}
