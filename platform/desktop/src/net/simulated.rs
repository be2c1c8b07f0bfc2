//! Players on machines of their own, inside this process.

use pipit_core::net::Parting;
use pipit_core::platform::{Log, PeerId, Platform};
use pipit_core::{Event, HalfReport, Level, Realm, Session};
use pipit_reference::{Conditions, Connected, Driver, Joiner, JoinerError, Network, Scenario};

use super::Others;
use crate::error::Error;
use crate::run::idle_name;
use crate::schemas::WithSchemas;
use crate::setup::Setup;

pub(crate) struct Simulated<L> {
    network: Network,
    machines: Vec<Machine<L>>,
    /// Those of the machines that have left.
    reports: Vec<HalfReport>,
    idle_players: usize,
    /// The latest `join` step that has been given a machine.
    last_join: Option<usize>,
    setup: Setup,
    log: L,
    drive: fn(Scenario) -> Driver,
}

struct Machine<L> {
    id: PeerId,
    name: String,
    joiner: Joiner<WithSchemas, OwnLines<L>>,
}

/// Leaves out what a joiner only repeats after the host.
struct OwnLines<L>(L);

impl<L: Log> Log for OwnLines<L> {
    fn event(&mut self, event: &Event<'_>) {
        if event.realm != Realm::Server || event.level >= Level::Warn {
            self.0.event(event);
        }
    }
}

impl<L: Log + Clone> Simulated<L> {
    /// Each machine gets a copy of `log`, and `drive` makes its driver.
    pub(crate) fn new(
        setup: &Setup,
        conditions: Conditions,
        log: L,
        drive: fn(Scenario) -> Driver,
    ) -> Self {
        Self {
            network: Network::new(conditions, setup.options.seed),
            machines: Vec::new(),
            reports: Vec::new(),
            idle_players: 0,
            last_join: None,
            setup: setup.clone(),
            log,
            drive,
        }
    }

    pub(super) fn add_idle_players(&mut self, count: u32) {
        self.idle_players = count as usize;
        (1..=count).for_each(|number| self.connect(&idle_name(number), None, false));
    }

    fn connect(&mut self, name: &str, account: Option<u128>, is_scripted: bool) {
        let Setup { options, scenario, .. } = &self.setup;
        let mut joiner =
            Joiner::on(self.setup.platform(OwnLines(self.log.clone())), options.clone(), name);
        if is_scripted {
            joiner = joiner.driven_by((self.drive)(scenario.clone().unwrap_or_default()));
        }
        self.machines.push(Machine {
            id: self.network.connect(account),
            name: name.into(),
            joiner,
        });
    }
}

impl<L> Machine<L> {
    fn reports(&self) -> &[HalfReport] {
        self.joiner.session.as_ref().map_or(&[], Session::reports)
    }
}

impl<L: Log + Clone> Others for Simulated<L> {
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
            match joiner.step(&mut self.network.port(*id)) {
                Ok(true) => {}
                Ok(false) | Err(JoinerError::Parted(Parting::Kicked)) => {
                    self.reports.extend_from_slice(self.machines.remove(index).reports())
                }
                Err(JoinerError::Scenario(failure)) => return Err(failure.into()),
                Err(cause) => {
                    return Err(Error::Network(format!("the machine of {name:?}: {cause}")));
                }
            }
        }
        Ok(self.idle_players == 0)
    }

    fn sessions(&self) -> Vec<&Session> {
        self.machines.iter().filter_map(|it| it.joiner.session.as_ref()).collect()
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
