//! The touches in a save, and what each mod has been told of them.

use super::{Contacts, Told, Touch, Tracked};
use crate::base::save::{Got, Known, Put, Reader, Writer, saved, sound};

saved!(struct Touch { instance, other, archetype, declarer, owners, sides, point, is_foreign } if |it, known| {
    (it.archetype as usize) < known.archetypes && matches!(it.sides, 1 | 2)
});
saved!(enum Told { 0 Nothing, 1 Owed(toucher), 2 Forgotten, 3 Started(toucher, serial) });
saved!(struct Tracked { touch, count, told });

impl Put for Contacts {
    fn put(&self, to: &mut Writer<'_>) {
        to.list(&self.touches);
        to.put(self.is_stale);
    }
}

impl Contacts {
    pub(crate) fn restore(&mut self, from: &mut Reader<'_>) -> Got {
        from.fill(&mut self.touches)?;
        sound(self.touches.is_sorted_by(|a, b| {
            (a.touch.instance, a.touch.other) < (b.touch.instance, b.touch.other)
        }))?;
        for Tracked { touch, .. } in &self.touches {
            for _ in 0..touch.sides {
                sound(self.shares.fits(touch.owners))?;
                self.shares.take(touch.owners);
            }
        }
        from.get().map(|is_stale| self.is_stale = is_stale)
    }

    /// A physics that was rebuilt reports each pair afresh. One that it finds in its first step goes on
    /// with no edge, and the others end.
    pub(crate) fn count_afresh(&mut self) {
        self.touches.iter_mut().for_each(|it| it.count = 0);
        self.is_stale = true;
    }
}
