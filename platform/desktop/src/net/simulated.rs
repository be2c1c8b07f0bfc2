//! The players of `pipit run`, each on a machine of their own inside this process.

use pipit_core::platform::{Log, PeerId, Platform};
use pipit_core::{Event, HalfReport, Level, Options, Realm, Session};
use pipit_reference::{Conditions, Connected, Driver, Joiner, JoinerError, Network, Scenario};

use super::Others;
use crate::args::{RunArgs, host_level};
use crate::error::Error;
use crate::heap::ThreadHeap;
use crate::lens::Lens;
use crate::output::Printer;
use crate::run::idle_name;
use crate::schemas::WithSchemas;
use crate::setup::Setup;

pub(super) struct Simulated {
    network: Network,
    machines: Vec<Machine>,
    /// Those of the machines that have left.
    reports: Vec<HalfReport>,
    idle_players: usize,
    /// The latest `join` step that has been given a machine.
    last_join: Option<usize>,
    content: WithSchemas,
    options: Options,
    scenario: Scenario,
    printing: (bool, Level),
    lens: Lens,
}

struct Machine {
    id: PeerId,
    name: String,
    joiner: Joiner<WithSchemas, OwnLines>,
}

/// Leaves out what a joiner only repeats after the host.
struct OwnLines(Printer);

impl Log for OwnLines {
    fn event(&mut self, event: &Event<'_>) {
        if event.realm != Realm::Server || event.level >= Level::Warn {
            self.0.event(event);
        }
    }
}

impl Simulated {
    pub(super) fn new(
        args: &RunArgs,
        setup: &Setup,
        conditions: Conditions,
    ) -> Result<Self, Error> {
        if args.players > args.profile.players_max {
            return Err(pipit_core::JoinError::Full(args.profile.players_max).into());
        }
        let mut simulated = Self {
            network: Network::new(conditions, args.seed),
            machines: Vec::new(),
            reports: Vec::new(),
            idle_players: args.players as usize,
            last_join: None,
            content: setup.content.clone(),
            options: setup.options.clone(),
            scenario: setup.scenario.clone().unwrap_or_default(),
            printing: (args.json, host_level().map_err(Error::Usage)?),
            lens: setup.lens.clone(),
        };
        (1..=args.players).for_each(|number| simulated.connect(&idle_name(number), None, false));
        Ok(simulated)
    }

    fn connect(&mut self, name: &str, account: Option<u128>, is_scripted: bool) {
        let mut log = OwnLines(Printer::new(self.printing.0, self.printing.1));
        log.0.lens = self.lens.clone();
        let mut joiner = Joiner::new(self.content.clone(), log, self.options.clone(), name);
        // Probes take heap that no device gives.
        joiner.platform.heap = self.options.probe.is_none().then_some(&ThreadHeap);
        if is_scripted {
            joiner = joiner.playing(self.scenario.clone());
        }
        self.machines.push(Machine {
            id: self.network.connect(account),
            name: name.into(),
            joiner,
        });
    }
}

impl Machine {
    fn reports(&self) -> &[HalfReport] {
        self.joiner.session.as_ref().map_or(&[], Session::reports)
    }
}

impl Others for Simulated {
    fn lend(&mut self, platform: &mut dyn Platform, call: &mut dyn FnMut(&mut dyn Platform)) {
        call(&mut Connected(platform, &mut self.network.port(PeerId::HOST)));
    }

    fn before_step(&mut self, session: &Session, driver: &Driver) -> Result<bool, Error> {
        // Idle players come first, as they do on one machine.
        self.idle_players *=
            usize::from(session.players().count() < self.idle_players && !session.is_over());
        if let Some((step, name, account)) = driver.awaited().filter(|_| self.idle_players == 0)
            && self.last_join.replace(step) != Some(step)
        {
            self.connect(name, account, true);
        }
        self.network.tick();
        for index in (0..self.machines.len()).rev() {
            let Machine { id, name, joiner } = &mut self.machines[index];
            let goes_on = joiner.step(&mut self.network.port(*id));
            joiner.platform.log().0.flush();
            match goes_on {
                Ok(true) => {}
                Ok(false) => self.reports.extend_from_slice(self.machines.remove(index).reports()),
                Err(JoinerError::Scenario(failure)) => return Err(failure.into()),
                Err(cause) => {
                    return Err(Error::Network(format!("the machine of {name:?}: {cause}")));
                }
            }
        }
        Ok(self.idle_players == 0)
    }

    fn close(&mut self) {
        self.machines.clear();
    }

    fn share_stdout(&self) -> bool {
        true
    }

    fn add_reports(&self, reports: &mut [HalfReport]) {
        for theirs in self.reports.iter().chain(self.machines.iter().flat_map(Machine::reports)) {
            let is_same =
                |it: &&mut HalfReport| it.mod_id == theirs.mod_id && it.side == theirs.side;
            let Some(sum) = reports.iter_mut().find(is_same) else { continue };
            sum.status = sum.status.max(theirs.status);
            sum.memory_bytes = sum.memory_bytes.max(theirs.memory_bytes);
            sum.calls += theirs.calls;
            sum.fuel += theirs.fuel;
            sum.failures += theirs.failures;
            sum.refusals += theirs.refusals;
            sum.sheds += theirs.sheds;
            sum.ticks_dropped += theirs.ticks_dropped;
        }
    }
}
