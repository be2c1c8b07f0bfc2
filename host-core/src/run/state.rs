//! The parts of a session together, and the order of one tick.

use alloc::{boxed::Box, vec::Vec};

use pipit_interp::Pool;
use pipit_interp::room::{NoRoom, filled};

use super::lifecycle::Lifecycle;
use super::pool::GuestMemory;
use crate::base::Limits;
use crate::catalog::Catalog;
use crate::contract::{Channels, Host, Programs};
use crate::event::transcript::{Emitter, Transcript};
use crate::net::Network;
use crate::platform::{Game, Services, Transport};
use crate::realm::{Context, HalfReport, Realms, Voices};
use crate::save::Identity;
use crate::world::World;

/// Every part of a session that has loaded.
pub(crate) struct State {
    pub(crate) catalog: Catalog,
    pub(super) programs: Programs,
    pub(crate) realms: Realms,
    pub(crate) world: World,
    pub(crate) network: Network,
    pub(crate) lifecycle: Lifecycle,
    pub(crate) memory: GuestMemory,
    pub(crate) transcript: Transcript,
    pub(crate) tick: u64,
    /// If it can be saved.
    pub(crate) identity: Option<Box<Identity>>,
    pub(super) voices: Voices,
    pub(super) channels: Channels,
    line_buffer: Vec<u8>,
    payload_buffer: Vec<u8>,
}

/// A session and its platform, borrowed for one call from the port.
pub(crate) struct Runner<'a> {
    pub(super) host: Host<'a>,
    pub(super) programs: &'a mut Programs,
    pub(super) lifecycle: &'a mut Lifecycle,
    pub(super) memory: &'a mut GuestMemory,
    pub(super) transport: Option<&'a mut dyn Transport>,
    pub(super) game: Option<&'a mut dyn Game>,
    /// For lending a payload to the game.
    pub(super) payload_buffer: &'a mut Vec<u8>,
}

impl State {
    pub(crate) fn new(
        catalog: Catalog,
        programs: Programs,
        reports: Vec<HalfReport>,
        transcript: Transcript,
        pool: Pool,
    ) -> Result<Box<Self>, NoRoom> {
        let state = Self {
            realms: Realms::new(&catalog, reports)?,
            lifecycle: Lifecycle::new(&catalog)?,
            world: World::new(&catalog)?,
            line_buffer: filled(0, Limits::LOG_LINE_BYTES_MAX)?,
            payload_buffer: filled(0, catalog.games_payload_bytes())?,
            channels: Channels::new(&catalog, &programs)?,
            network: Network::Alone,
            memory: GuestMemory {
                pool,
                allocations: 0,
                bytes_by_mod: filled(0, catalog.mods.len())?,
                greediest: None,
            },
            voices: Voices::default(),
            tick: 0,
            identity: None,
            catalog,
            programs,
            transcript,
        };
        Ok(Box::new(state))
    }

    #[inline]
    pub(crate) fn runner<'a>(&'a mut self, services: &'a mut Services<'_>) -> Runner<'a> {
        let out = Emitter { log: services.log, transcript: &mut self.transcript, tick: self.tick };
        Runner {
            host: Host {
                cx: Context { catalog: &self.catalog, out, work: 0 },
                realms: &mut self.realms,
                world: &mut self.world,
                voices: &mut self.voices,
                network: &mut self.network,
                channels: &mut self.channels,
                line_buffer: &mut self.line_buffer,
                physics: services.physics,
                audio: services.audio,
                ui: services.ui,
            },
            programs: &mut self.programs,
            lifecycle: &mut self.lifecycle,
            memory: &mut self.memory,
            transport: services.transport.as_deref_mut().map(|transport| transport as _),
            game: services.game.as_deref_mut().map(|game| game as _),
            payload_buffer: &mut self.payload_buffer,
        }
    }

    /// Goes on to the next tick, and queues what mods should hear of it.
    pub(crate) fn advance(&mut self, services: &mut Services<'_>) {
        let runner = &mut self.runner(services);
        runner.restart_next();
        runner.lifecycle.may_restart = true;
        let before = runner.host.cx.now();
        runner.host.cx.out.tick += u64::from(!runner.waits_for_host());
        runner.receive();
        runner.change_roster();
        if !runner.host.network.is_joiner() {
            let (world, stage) = &mut runner.host.stage();
            world.step(stage);
        }
        runner.update_hints();
        let Host { cx, realms, channels, .. } = &mut runner.host;
        realms.fire_timers(cx, *channels);
        if cx.now() > before {
            realms.queue_ticks(cx);
        }
        // A joiner may have jumped ahead to its host's tick.
        self.tick = cx.now();
    }
}
