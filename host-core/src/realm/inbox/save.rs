//! An inbox in a save. Whom its signals and requests refer to is checked once every realm is there.

use super::{Inbox, InputEdge, Optional, RosterEvent, Toucher, WorldEvent};
use crate::base::save::{Got, Known, Put, Reader, Writer, saved, sound};
use crate::catalog::HalfFacts;

saved!(struct RosterEvent { stamp, member, left });
saved!(struct InputEdge { stamp, hook, is_pressed });
saved!(enum Toucher { 0 Map, 1 Player(player), 2 Entity(entity) });
saved!(enum WorldEvent {
    0 Press { stamp, entity, archetype, player, point, distance },
    1 Touch { stamp, entity, archetype, toucher, point, ends }
} if |it, known| {
    let (WorldEvent::Press { archetype, .. } | WorldEvent::Touch { archetype, .. }) = *it;
    (archetype as usize) < known.archetypes
});

impl Put for Inbox {
    fn put(&self, to: &mut Writer<'_>) {
        let Self {
            signals,
            requests,
            roster,
            inputs,
            world,
            tick,
            last_tick,
            events_since_tick,
            joins_told,
            backlog,
            side: _,
        } = self;
        to.list(items(signals));
        to.list(items(requests));
        to.list(items(roster));
        to.list(items(inputs));
        to.list(items(world));
        to.put((tick, last_tick, events_since_tick, joins_told, backlog));
    }
}

impl Inbox {
    pub(crate) fn restore(&mut self, facts: &HalfFacts, from: &mut Reader<'_>) -> Got {
        from.fill(&mut self.signals)?;
        from.fill(&mut self.requests)?;
        from.fill(&mut self.roster)?;
        from.fill(&mut self.inputs)?;
        from.fill(&mut self.world)?;
        (self.tick, self.last_tick, self.events_since_tick, self.joins_told, self.backlog) =
            from.get()?;
        let latest = self.tick.map_or(from.known.now, |it| it.tick);
        sound(self.tick.is_none_or(|it| it.tick > 0) && self.last_tick <= Some(latest))?;
        sound(items(&self.inputs).all(|it| (it.hook as usize) < facts.inputs.len()))
    }
}

fn items<T, const N: usize>(queue: &Optional<T, N>) -> impl Iterator<Item = &T> {
    queue.iter().flat_map(|queue| queue.iter())
}
