//! A host and its joiners, on the network in memory.

use pipit_core::net::Role;
use pipit_core::platform::{Heap, Log, PeerId};
use pipit_core::{Loader, PlayerId, Session};
use pipit_reference::{
    Conditions, Connected, Joiner, JoinerError, MemoryContent, Network, Reference,
};

use crate::{Record, Workshop};

/// No wait of the protocol's is longer than this many ticks, but for that on a joiner that loads.
const PATIENCE_TICKS: u32 = 1500;

/// Machines that take their ticks together.
pub struct Party<L = Record> {
    /// What is between them.
    pub network: Network,
    /// The host's session.
    pub host: Session,
    /// The host's platform.
    pub platform: Reference<MemoryContent, L>,
    /// The host's budget for a step.
    pub fuel: u64,
    /// The joiners, in the order that they connected.
    pub guests: Vec<Guest<L>>,
    /// What the next joiner loads from. It starts as the host's.
    pub workshop: Workshop,
}

/// One joiner of a [`Party`].
pub struct Guest<L> {
    /// Its place on the network.
    pub id: PeerId,
    /// The machine.
    pub joiner: Joiner<MemoryContent, L>,
    /// How it ended, once it has. It takes no more ticks then.
    pub outcome: Option<Result<(), JoinerError>>,
}

impl<L> Guest<L> {
    /// Its session, which must have loaded.
    #[track_caller]
    pub fn session(&self) -> &Session {
        self.joiner.session.as_ref().expect("the joiner has loaded")
    }

    /// Its player, once they have a seat.
    pub fn player(&self) -> Option<PlayerId> {
        self.joiner.session.as_ref()?.own_player()
    }

    /// Gives `act` what an input needs, if the player has a seat.
    pub fn act<T>(
        &mut self,
        act: impl FnOnce(&mut Session, &mut Reference<MemoryContent, L>, PlayerId) -> T,
    ) -> Option<T> {
        let player = self.player()?;
        Some(act(self.joiner.session.as_mut()?, &mut self.joiner.platform, player))
    }
}

impl<L: Log + Default> Party<L> {
    /// Loads a host, and spends one step's fuel on `init` at tick 0.
    #[track_caller]
    pub fn new(
        workshop: Workshop,
        conditions: Conditions,
        heap: Option<&'static (dyn Heap + Sync)>,
    ) -> Self {
        Self::prepared(workshop, conditions, |platform| platform.heap = heap)
    }

    /// The same, on a platform that `prepare` has changed first.
    #[track_caller]
    pub fn prepared(
        workshop: Workshop,
        conditions: Conditions,
        prepare: impl FnOnce(&mut Reference<MemoryContent, L>),
    ) -> Self {
        let Workshop { content, mut options } = workshop.clone();
        let (network, fuel) = (Network::new(conditions, options.seed), options.limits.step_fuel);
        let mut platform = Reference::new(content, L::default(), &options.limits);
        options.role = Role::Host;
        prepare(&mut platform);
        let mut host = Loader::new(options).finish(&mut platform).expect("the host loads");
        host.run(&mut platform, fuel);
        Self { network, host, platform, fuel, guests: Vec::new(), workshop }
    }

    /// Connects a machine, and gives its place among the guests. It takes no step.
    pub fn connect(&mut self, name: &str, account: Option<u128>) -> usize {
        let Workshop { content, options } = self.workshop.clone();
        let mut joiner = Joiner::new(content, L::default(), options, name);
        joiner.platform.heap = self.platform.heap;
        self.guests.push(Guest { id: self.network.connect(account), joiner, outcome: None });
        self.guests.len() - 1
    }

    /// Connects a machine, and steps until its player has a seat or it has ended.
    #[track_caller]
    pub fn join(&mut self, name: &str) -> usize {
        let index = self.connect(name, None);
        self.until(|it| it.guests[index].player().is_some() || it.guests[index].outcome.is_some());
        index
    }

    /// One tick of the host alone.
    pub fn step_host(&mut self) {
        let port = &mut self.network.port(PeerId::HOST);
        self.host.step(&mut Connected(&mut self.platform, port), self.fuel);
    }

    /// One tick of the network, and of each joiner.
    pub fn step_guests(&mut self) {
        self.network.tick();
        for guest in self.guests.iter_mut().filter(|guest| guest.outcome.is_none()) {
            let goes_on = guest.joiner.step(&mut self.network.port(guest.id));
            guest.outcome = (goes_on != Ok(true)).then(|| goes_on.map(drop));
        }
    }

    /// This many ticks of every machine.
    pub fn steps(&mut self, count: u32) -> &mut Self {
        for _ in 0..count {
            self.step_host();
            self.step_guests();
        }
        self
    }

    /// Steps until something holds, and gives the ticks that took.
    #[track_caller]
    pub fn until(&mut self, mut holds: impl FnMut(&mut Self) -> bool) -> u32 {
        for ticks in 0..PATIENCE_TICKS {
            if holds(self) {
                return ticks;
            }
            self.steps(1);
        }
        panic!("it did not come to hold in {PATIENCE_TICKS} ticks")
    }
}
