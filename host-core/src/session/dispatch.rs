//! Calls the hook for a half's next event, and serves the imports that it calls.

use pipit_interp::{Borrow, Import, Instance, Lower, Text};

use super::half::{Call, Cause, HalfId, Phase, Stamp};
use super::host::Host;
use super::inbox::{Due, RosterEvent, Toucher, WorldEvent};
use super::roster::Member;
use crate::interfaces::{Caller, api};
use crate::refusal::Fault;
use crate::{EventKind, Hook, Level, cost};

impl Host<'_> {
    pub(super) fn queue_ticks(&mut self) {
        let stamp = self.stamp();
        let mut position = 0;
        while let Some(realm) = self.state.realm_at(position) {
            position += 1;
            for ticker in 0..self.state[realm].tickers.len() {
                let id = HalfId { realm, index: self.state[realm].tickers[ticker] };
                if self.state[id].phase == Phase::Up {
                    let is_dropped = self.state[id].inbox.tick.replace(stamp).is_some();
                    self.report(id).ticks_dropped += u64::from(is_dropped);
                    self.wake(id);
                }
            }
        }
    }

    pub(super) fn begin_hook(&mut self, id: HalfId, guest: &mut Instance) -> Result<(), Fault> {
        let half = &mut self.state[id];
        if half.phase == Phase::InitDue {
            half.phase = Phase::InInit;
            self.open_call(id, guest, Hook::Init, None, None);
            return self.enter(id, guest, &());
        }
        let Some(due) = half.inbox.take_next() else { return Ok(()) };
        match due {
            Due::Tick(stamp) => {
                let ticks =
                    stamp.tick - half.inbox.last_tick.replace(stamp.tick).unwrap_or(stamp.tick - 1);
                self.open_call(id, guest, Hook::Tick, Some(stamp), Some(Cause::Engine));
                let arguments: api::OnTick =
                    (self.context(stamp), ticks as f32 / self.catalog.limits.tick_rate as f32);
                self.enter(id, guest, &arguments)
            }
            Due::Signal(raise) => {
                self.open_call(
                    id,
                    guest,
                    Hook::Signal,
                    Some(raise.stamp),
                    Some(Cause::Mod(raise.source)),
                );
                let payload = self.state[raise.home].bus.arena.get(raise.payload);
                let arguments: api::OnSignal<'_> =
                    (self.context(raise.stamp), raise.signal, raise.source.0.into(), payload);
                let entered = self.enter(id, guest, &arguments);
                self.release(raise);
                entered
            }
            Due::Request(request) => {
                let (asker, realm) = (request.asker, request.asker.half.realm);
                self.open_player_call(id, guest, Hook::Request, asker.stamp, asker.member).asker =
                    Some(asker);
                let payload = self.state[realm].bus.arena.get(request.payload);
                let arguments: api::OnRequest<'_> = (
                    self.context(asker.stamp),
                    Borrow::new(asker.member.id.0),
                    asker.request,
                    payload,
                );
                let entered = self.enter(id, guest, &arguments);
                self.state[realm].bus.arena.release(request.payload);
                entered
            }
            Due::Input(edge) => {
                self.open_call(id, guest, Hook::Input, Some(edge.stamp), None);
                let side = if edge.is_pressed {
                    api::InputEdge::Pressed
                } else {
                    api::InputEdge::Released
                };
                let arguments: api::OnInput = (self.context(edge.stamp), edge.hook, side);
                self.enter(id, guest, &arguments)
            }
            Due::Roster(event) => self.begin_roster_hook(id, guest, event),
            Due::World(event) => self.begin_world_hook(id, guest, event),
        }
    }

    fn begin_roster_hook(
        &mut self,
        id: HalfId,
        guest: &mut Instance,
        event: RosterEvent,
    ) -> Result<(), Fault> {
        let RosterEvent { stamp, member, left } = event;
        self.tell_joins(id);
        self.open_player_call(
            id,
            guest,
            if left.is_some() { Hook::Leave } else { Hook::Join },
            stamp,
            member,
        );
        let (context, player) = (self.context(stamp), Borrow::new(member.id.0));
        match left {
            None => {
                self.enter::<api::OnJoin<'_>>(id, guest, &(context, player, api::Arrival::Fresh))
            }
            Some(reason) => self.enter::<api::OnLeave>(id, guest, &(context, player, reason)),
        }
    }

    fn begin_world_hook(
        &mut self,
        id: HalfId,
        guest: &mut Instance,
        event: WorldEvent,
    ) -> Result<(), Fault> {
        let owner = self.catalog[id].owner;
        let (WorldEvent::Press { stamp, entity, point, .. }
        | WorldEvent::Touch { stamp, entity, point, .. }) = event;
        let (hook, cause) = match event {
            WorldEvent::Press { player, .. } => (Hook::Interact, Cause::Player(player)),
            WorldEvent::Touch { toucher: Toucher::Player(player), .. } => {
                (Hook::Contact, Cause::Player(player))
            }
            WorldEvent::Touch { .. } => (Hook::Contact, Cause::Engine),
        };
        let member = match event {
            WorldEvent::Press { player, .. } => {
                self.state.seat_of(player).map(|seat| self.state[seat].member)
            }
            WorldEvent::Touch { .. } => None,
        };
        let call = self.open_call(id, guest, hook, Some(stamp), Some(cause));
        (call.subject, call.member) = (Some(entity), member);

        let (context, world) = (self.context(stamp), &self.state.world);
        let target = api::Target {
            entity: Some(Borrow::new(entity.to_bits())),
            id: Text::from(world.id_of(entity, owner)),
        };
        match event {
            WorldEvent::Press { player, distance, .. } => self.enter::<api::OnInteract<'_>>(
                id,
                guest,
                &(context, Borrow::new(player.0), target, point, distance),
            ),
            WorldEvent::Touch { toucher, ends, .. } => {
                let edge = if ends.is_some() {
                    api::ContactEdge::Ended
                } else {
                    api::ContactEdge::Started
                };
                let other = api::Touched { toucher, world, catalog: self.catalog };
                self.enter::<api::OnContact<'_>>(id, guest, &(context, target, other, point, edge))
            }
        }
    }

    #[inline]
    fn open_call(
        &mut self,
        id: HalfId,
        guest: &mut Instance,
        hook: Hook,
        event: Option<Stamp>,
        cause: Option<Cause>,
    ) -> &mut Call {
        let raised_at = event.map_or(self.now(), |stamp| stamp.tick);
        self.emit(Level::Trace, id, EventKind::HookStarted { hook, raised_at });
        self.report(id).calls += 1;
        let call = Call::new(hook, event, cause, guest.fuel_spent());
        guest.charge(cost::HOOK);
        self.state[id].call.insert(call)
    }

    fn open_player_call(
        &mut self,
        id: HalfId,
        guest: &mut Instance,
        hook: Hook,
        stamp: Stamp,
        member: Member,
    ) -> &mut Call {
        let call = self.open_call(id, guest, hook, Some(stamp), Some(Cause::Player(member.id)));
        call.member = Some(member);
        call
    }

    /// Starts the export of the call that has just been opened.
    #[inline]
    fn enter<T: Lower>(
        &self,
        id: HalfId,
        guest: &mut Instance,
        arguments: &T,
    ) -> Result<(), Fault> {
        let export = self.state[id]
            .call
            .as_ref()
            .and_then(|call| self.catalog[id].exports[call.hook as usize]);
        Ok(guest.call(
            export
                .ok_or(pipit_interp::Trap::Misuse("an event came for a hook that is not routed"))?,
            arguments,
        )?)
    }

    #[inline]
    fn context(&self, stamp: Stamp) -> api::Context {
        api::Context {
            id: api::Uuid::of_event(stamp, self.catalog),
            raised_at: stamp.tick,
            now: self.now(),
        }
    }

    #[inline]
    pub(super) fn end_hook(&mut self, id: HalfId, guest: &Instance) {
        self.flush_output(id);
        let Some(call) = self.state[id].call.take() else { return };
        self.emit(
            Level::Trace,
            id,
            EventKind::HookFinished {
                hook: call.hook,
                fuel: guest.fuel_spent() - call.fuel_before,
            },
        );
        if call.hook == Hook::Init {
            self.state[id].phase = Phase::Up;
            self.note_outcome(id);
        }
    }

    #[inline]
    pub(super) fn serve(
        &mut self,
        half: HalfId,
        guest: &mut Instance,
        import: Import,
    ) -> Result<(), Fault> {
        let program = &self.catalog[half];
        let function = program.linked.function(import);
        let caller = Caller {
            half,
            owner: program.owner,
            function: function.name(),
            handles_free: guest.handles_free(),
        };
        self.work += cost::IMPORT;
        function.handler()(self, caller, guest)
    }
}
