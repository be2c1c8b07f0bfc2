//! Calls the hook for a half's next event, and serves the imports that it calls.

use pipit_interp::{Import, Instance, Trap};

use super::half::{Call, Cause, HalfId, Phase, Stamp};
use super::host::Host;
use super::inbox::{Due, RosterEvent, Toucher, WorldEvent};
use super::roster::Member;
use crate::interfaces::{Caller, HANDLES_KEPT_FREE};
use crate::refusal::Fault;
use crate::revision::Occasion;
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
                    self.state[id].inbox.last_tick.get_or_insert(stamp.tick - 1);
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
            return self.enter(id, guest, Occasion::Init);
        }
        let Some(due) = half.inbox.take_next() else { return Ok(()) };
        match due {
            Due::Tick(stamp) => {
                let ticks =
                    stamp.tick - half.inbox.last_tick.replace(stamp.tick).unwrap_or(stamp.tick - 1);
                self.open_call(id, guest, Hook::Tick, Some(stamp), Some(Cause::Engine));
                let seconds = ticks as f32 / self.catalog.limits.tick_rate as f32;
                self.enter(id, guest, Occasion::Tick { seconds })
            }
            Due::Signal(raise) => {
                let (signal, source) = (raise.signal, raise.source);
                self.open_call(
                    id,
                    guest,
                    Hook::Signal,
                    Some(raise.stamp),
                    Some(Cause::Mod(source)),
                );
                let payload = self.payload_of(raise);
                let entered = self.enter(id, guest, Occasion::Signal { signal, source, payload });
                self.release(raise);
                entered
            }
            Due::Request(queued) => {
                let asker = queued.asker;
                self.open_player_call(id, guest, Hook::Request, asker.stamp, asker.member)
                    .request = Some(queued);
                let payload = self.state[asker.half.realm].bus.arena.get(queued.payload);
                let (player, request) = (asker.member.id, asker.request);
                self.enter(id, guest, Occasion::Request { player, request, payload })
            }
            Due::Input(edge) => {
                self.open_call(id, guest, Hook::Input, Some(edge.stamp), None);
                self.enter(id, guest, Occasion::Input(edge))
            }
            Due::Roster(RosterEvent { stamp, member, left }) => {
                self.tell_joins(id);
                let (hook, occasion) = match left {
                    None => (Hook::Join, Occasion::Join(member.id)),
                    Some(reason) => (Hook::Leave, Occasion::Leave(member.id, reason)),
                };
                self.open_player_call(id, guest, hook, stamp, member);
                self.enter(id, guest, occasion)
            }
            Due::World(event) => {
                self.open_world_call(id, guest, event);
                self.enter(id, guest, Occasion::World(event))
            }
        }
    }

    fn open_world_call(&mut self, id: HalfId, guest: &mut Instance, event: WorldEvent) {
        let (WorldEvent::Press { stamp, entity, .. } | WorldEvent::Touch { stamp, entity, .. }) =
            event;
        let (hook, cause, member) = match event {
            WorldEvent::Press { player, .. } => {
                let member = self.state.seat_of(player).map(|seat| self.state[seat].member);
                (Hook::Interact, Cause::Player(player), member)
            }
            WorldEvent::Touch { toucher: Toucher::Player(player), .. } => {
                (Hook::Contact, Cause::Player(player), None)
            }
            WorldEvent::Touch { .. } => (Hook::Contact, Cause::Engine, None),
        };
        let call = self.open_call(id, guest, hook, Some(stamp), Some(cause));
        (call.subject, call.member) = (Some(entity), member);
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
    fn enter(&self, id: HalfId, guest: &mut Instance, occasion: Occasion<'_>) -> Result<(), Fault> {
        let (program, call) = (&self.catalog[id], self.state[id].call.as_ref());
        let export = call.and_then(|call| program.exports[call.hook as usize]);
        let export = export.ok_or(Trap::Misuse("an event came for a hook that is not routed"))?;
        Ok(program.revision.call(self, id, guest, export, occasion)?)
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
            entity_handles_free: guest.handles_free().saturating_sub(HANDLES_KEPT_FREE) as usize,
        };
        self.work += cost::IMPORT;
        function.handler()(self, caller, guest)
    }
}
