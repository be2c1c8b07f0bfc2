//! Shares the limit on contacts out among the mods.

use alloc::{vec, vec::Vec};

use super::physics::Capacity;

/// Counts touching pairs, so that no mod can take the contacts that the others need.
///
/// The core holds every physics to it. One whose own table of pairs can fill up should keep the
/// same count, and one that reports every pair has no use for it.
///
/// Half of [`Capacity::contacts`] is set aside in equal shares, and the rest goes to whoever comes
/// first. Each [owner](super::Collider::owner) has a share for what its colliders do with each
/// other, with bodies and with the map. Pairs of two owners' colliders have shares of their own.
///
/// ```
/// use pipit_core::platform::{Capacity, ContactRoom};
///
/// let mut capacity = Capacity::new(64, 4, 12);
/// capacity.owners = 2;
/// let mut shares = ContactRoom::new(&capacity);
/// let (heap, zone_and_body) = ([Some(0), Some(0)], [Some(1), None]);
/// while shares.fits(heap) {
///     shares.take(heap);
/// }
/// assert!(shares.fits(zone_and_body));
/// ```
#[derive(Debug, Clone)]
pub struct ContactRoom {
    /// By share. What is past `share_max` comes out of the common half.
    used: Vec<u32>,
    share_max: u32,
    common_free: u32,
}

/// The owners of the two sides of a pair, in either order. A body and the map have none.
pub type Owners = [Option<u16>; 2];

impl ContactRoom {
    /// Shares in which nothing touches yet.
    pub fn new(capacity: &Capacity) -> Self {
        let (shares, common) = (2 * capacity.owners.max(1) - 1, capacity.contacts / 2);
        Self {
            used: vec![0; shares as usize],
            share_max: (capacity.contacts - common) / shares,
            common_free: common,
        }
    }

    /// The same shares, counted in the two sides of each pair.
    pub(crate) fn in_sides(self) -> Self {
        Self { share_max: 2 * self.share_max, common_free: 2 * self.common_free, ..self }
    }

    /// Whether one more such pair is within its share.
    pub fn fits(&self, pair: Owners) -> bool {
        self.common_free > 0 || self.used[self.share(pair)] < self.share_max
    }

    /// Counts a pair that [fits](Self::fits).
    pub fn take(&mut self, pair: Owners) {
        let share = self.share(pair);
        self.used[share] += 1;
        self.common_free -= u32::from(self.used[share] > self.share_max);
    }

    /// Stops counting a pair that was taken.
    pub fn give_back(&mut self, pair: Owners) {
        let share = self.share(pair);
        self.common_free += u32::from(self.used[share] > self.share_max);
        self.used[share] -= 1;
    }

    fn share(&self, pair: Owners) -> usize {
        let share = match pair {
            [Some(a), Some(b)] if a != b => self.used.len().div_ceil(2) + usize::from(a.min(b)),
            [a, b] => a.or(b).unwrap_or(0).into(),
        };
        share.min(self.used.len() - 1)
    }
}
