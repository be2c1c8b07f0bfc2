//! Calls the hook for a half's next event, and serves the imports that it calls.

use pipit_interp::{Import, Instance, Trap};

use super::state::Runner;
use crate::base::{Fault, HalfId, Hook, Stamp, cost};
use crate::contract::{Caller, HANDLES_KEPT_FREE, HookArguments, Host};
use crate::event::{EventKind, Level};
use crate::realm::{
    Call, Cause, Due, Member, Phase, Raise, Request, RosterEvent, Toucher, WorldEvent,
};

impl Runner<'_> {
    pub(super) fn begin_hook(&mut self, id: HalfId, guest: &mut Instance) -> Result<(), Fault> {
        let half = &mut self.host.realms[id];
        if half.phase == Phase::InitDue {
            half.phase = Phase::InInit;
            self.open_call(id, guest, Hook::Init, None, None);
            return self.call_export(id, guest, HookArguments::Init);
        }
        let Some(due) = half.inbox.take_next() else { return Ok(()) };
        match due {
            Due::Tick(stamp, ticks) => {
                self.open_call(id, guest, Hook::Tick, Some(stamp), Some(Cause::Engine));
                let seconds = ticks as f32 / self.host.cx.catalog.limits.tick_rate as f32;
                self.call_export(id, guest, HookArguments::Tick { seconds })
            }
            Due::Signal(raise @ Raise { stamp, signal, source, .. }) => {
                self.open_call(id, guest, Hook::Signal, Some(stamp), Some(Cause::Mod(source)));
                let payload = self.host.realms.payload_of(raise);
                let called =
                    self.call_export(id, guest, HookArguments::Signal { signal, source, payload });
                self.host.realms.release(raise);
                called
            }
            Due::Request(queued @ Request { asker, payload, .. }) => {
                self.open_player_call(id, guest, Hook::Request, asker.stamp, asker.member)
                    .request = Some(queued);
                let payload = self.host.realms[asker.half.realm].bus.arena.get(payload);
                let (player, request) = (asker.member.id, asker.request);
                self.call_export(id, guest, HookArguments::Request { player, request, payload })
            }
            Due::Input(edge) => {
                self.open_call(id, guest, Hook::Input, Some(edge.stamp), None);
                self.call_export(id, guest, HookArguments::Input(edge))
            }
            Due::Roster(RosterEvent { stamp, member, left }) => {
                self.replay_joins(id);
                let (hook, arguments) = match left {
                    None => (Hook::Join, HookArguments::Join(member.id)),
                    Some(reason) => (Hook::Leave, HookArguments::Leave(member.id, reason)),
                };
                self.open_player_call(id, guest, hook, stamp, member);
                self.call_export(id, guest, arguments)
            }
            Due::World(event) => {
                self.open_world_call(id, guest, event);
                self.call_export(id, guest, HookArguments::World(event))
            }
        }
    }

    /// Opens a call for a task that has outlived its hook, if one can go on. They take turns with events.
    #[inline]
    pub(super) fn resume_task(&mut self, id: HalfId, guest: &mut Instance) -> bool {
        let half = &self.host.realms[id];
        let is_due = (!half.was_in_background || half.inbox.is_empty()) && guest.resume_task();
        if is_due {
            self.open_call(id, guest, Hook::Background, None, None);
        }
        is_due
    }

    /// Whether a call that has stopped for now can be ended. Its hook must have returned, since the
    /// SDK takes back what it has lent to one hook when the next begins.
    #[cold]
    pub(super) fn leaves_task(&self, id: HalfId, guest: &mut Instance, is_waiting: bool) -> bool {
        let half = &self.host.realms[id];
        let is_in_background = half.call.as_ref().is_some_and(|it| it.hook == Hook::Background);
        // A task that only yields stays in one call while nothing waits, so the call's budget ends it.
        (is_waiting || !is_in_background || !half.inbox.is_empty()) && guest.leave_task()
    }

    fn open_world_call(&mut self, id: HalfId, guest: &mut Instance, event: WorldEvent) {
        let (WorldEvent::Press { stamp, entity, .. } | WorldEvent::Touch { stamp, entity, .. }) =
            event;
        let seats = &self.host.realms.seats;
        let (hook, cause, member) = match event {
            WorldEvent::Press { player, .. } => {
                (Hook::Interact, Cause::Player(player), seats.of(player).map(|it| seats[it].member))
            }
            WorldEvent::Touch { toucher: Toucher::Player(player), .. } => {
                (Hook::Contact, Cause::Player(player), None)
            }
            WorldEvent::Touch { .. } => (Hook::Contact, Cause::Engine, None),
        };
        let call = self.open_call(id, guest, hook, Some(stamp), Some(cause));
        (call.subject, call.member) = (Some(entity), member);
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

    #[inline]
    fn open_call(
        &mut self,
        id: HalfId,
        guest: &mut Instance,
        hook: Hook,
        event: Option<Stamp>,
        cause: Option<Cause>,
    ) -> &mut Call {
        let Host { cx, realms, .. } = &mut self.host;
        let raised_at = event.map_or(cx.now(), |stamp| stamp.tick);
        realms.emit(cx, Level::Trace, id, EventKind::HookStarted { hook, raised_at });
        realms.report(cx.catalog, id).calls += 1;
        let call = Call::new(hook, event, cause, guest.fuel_spent());
        #[cfg(feature = "probes")]
        guest.tell(pipit_interp::probes::Moment::Began(hook.name()));
        guest.charge(cost::HOOK);
        realms[id].call.insert(call)
    }

    /// Starts the export of the call that has just been opened.
    #[inline]
    fn call_export(
        &self,
        id: HalfId,
        guest: &mut Instance,
        arguments: HookArguments<'_>,
    ) -> Result<(), Fault> {
        let (program, call) = (&self.programs[id], self.host.realms[id].call.as_ref());
        let export = call.and_then(|call| program.exports[call.hook as usize]);
        let export = export.ok_or(Trap::Misuse("an event came for a hook that is not routed"))?;
        Ok(program.revision.call(&self.host, id, guest, export, arguments)?)
    }

    #[inline]
    pub(super) fn end_hook(&mut self, id: HalfId, guest: &Instance) {
        let Host { cx, realms, .. } = &mut self.host;
        realms.flush_output(cx, id);
        let Some(Call { hook, fuel_before, .. }) = realms[id].call.take() else { return };
        let fuel = guest.fuel_spent() - fuel_before;
        realms.emit(cx, Level::Trace, id, EventKind::HookFinished { hook, fuel });
        realms[id].was_in_background = hook == Hook::Background;
        if hook == Hook::Init {
            realms[id].phase = Phase::Up;
            self.note_outcome(id);
        }
    }

    #[inline]
    pub(super) fn serve(
        &mut self,
        half: HalfId,
        guest: &mut Instance,
        import: Import,
        is_overdrawn: bool,
    ) -> Result<(), Fault> {
        let program = &self.programs[half];
        let function = program.linked.function(import);
        let caller = Caller {
            half,
            owner: self.host.cx.catalog[half].owner,
            revision: program.revision,
            function: function.name(),
            entity_handles_free: guest.handles_free().saturating_sub(HANDLES_KEPT_FREE) as usize,
            is_overdrawn,
        };
        self.host.cx.work += cost::IMPORT;
        function.handler()(&mut self.host, caller, guest)
    }
}
